"""Page 5: reduce a failing text to a minimal failing example."""

from collections.abc import Callable


def shrink(text: str, fails: Callable[[str], bool]) -> str:
    """Delete characters from `text` while the predicate `fails` stays true, and return the result."""
    for index in range(len(text)):
        shorter_text = text[:index] + text[index + 1 :]
        if fails(shorter_text):
            return shrink(shorter_text, fails)
    return text
