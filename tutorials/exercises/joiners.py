"""Page 8, extra exercise: a pattern for Persian and emoji."""
# ruff: noqa: F401, RUF100

import bpe

START = bpe.with_marks("cl100k")  # The regex of cl100k+marks.


def keep_whole() -> str:
    """Return the cl100k+marks regex, modified to keep each emoji and each word with a ZWNJ in one chunk."""
    raise NotImplementedError
