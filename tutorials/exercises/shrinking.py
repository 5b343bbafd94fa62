"""Page 5: reduce a failing text to a minimal failing example."""
# ruff: noqa: F401, RUF100

from collections.abc import Callable


def shrink(text: str, fails: Callable[[str], bool]) -> str:
    """Delete characters from `text` while the predicate `fails` stays true, and return the result."""
    raise NotImplementedError
