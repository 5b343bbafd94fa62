"""Page 7: match marks as part of a word, without losing text."""

import regex


def lost_text(text: str, pattern: str) -> str:
    """Return the characters of `text` outside all matches of `pattern`: ", " for "a, b" and "[a-z]"."""
    return regex.sub(pattern, "", text)


def gpt2_with_marks() -> str:
    """Return GPT-2's pattern, changed so that a mark counts as a letter everywhere."""
    return r"'(?:[sdmt]|ll|ve|re)| ?[\p{L}\p{M}]++| ?\p{N}++| ?[^\s\p{L}\p{M}\p{N}]++|\s++$|\s+(?!\S)|\s"
