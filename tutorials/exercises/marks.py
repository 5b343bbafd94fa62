"""Page 7: match marks as part of a word, without losing text."""
# ruff: noqa: F401, RUF100

import regex


def lost_text(text: str, pattern: str) -> str:
    """Return the characters of `text` outside all matches of `pattern`: ", " for "a, b" and "[a-z]"."""
    raise NotImplementedError


def gpt2_with_marks() -> str:
    """Return GPT-2's pattern, changed so that a mark counts as a letter everywhere."""
    raise NotImplementedError
