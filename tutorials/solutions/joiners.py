"""Page 8, extra exercise: a pattern for Persian and emoji."""

import bpe

START = bpe.with_marks("cl100k")  # The regex of cl100k+marks.


def keep_whole() -> str:
    """Return the cl100k+marks regex, modified to keep each emoji and each word with a ZWNJ in one chunk."""
    letters, symbol = r"[\p{L}\p{M}]++", r"[^\s\p{L}\p{M}\p{N}]"
    keycap = r"\p{N}\ufe0f\u20e3?"
    marked_symbols = rf" ?{symbol}++\ufe0f(?:{symbol}|[\ufe0f\u20e3])*+"
    pattern = START.replace(letters, rf"{letters}(?:\u200c{letters})*")
    pattern = pattern.replace(r"\p{N}{1,3}+", r"(?:\p{N}(?!\ufe0f)){1,3}")  # Exclude a keycap's digit.
    return f"{keycap}|{marked_symbols}|{pattern}"
