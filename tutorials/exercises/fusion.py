"""Page 6: a custom tokenizer metric."""
# ruff: noqa: F401, RUF100

import regex


def count_fused(tokens: list[bytes]) -> int:
    """Return the number of marks that are in the same token as all the bytes of their base letter."""
    raise NotImplementedError
