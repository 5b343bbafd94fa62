"""Page 6: a custom tokenizer metric."""

import regex


def count_fused(tokens: list[bytes]) -> int:
    """Return the number of marks that are in the same token as all the bytes of their base letter."""
    token_texts = [token.decode("utf-8", errors="replace") for token in tokens]
    return sum(len(marks) for text in token_texts for marks in regex.findall(r"\p{L}(\p{M}+)", text))
