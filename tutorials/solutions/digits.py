"""Page 4: two other ways to cut numbers."""

import bpe

CL100K = bpe.PATTERNS["cl100k"]


def single_digits() -> str:
    """cl100k's pattern, but "2024" is cut into "2", "0", "2", "4"."""
    return CL100K.replace(r"\p{N}{1,3}+", r"\p{N}")


def thousands() -> str:
    """cl100k's pattern, but "1234567" is cut into "1", "234", "567"."""
    return CL100K.replace(r"\p{N}{1,3}+", r"\p{N}{1,3}(?=(?:\p{N}{3})*(?!\p{N}))")
