"""Page 10: a custom merge score, and a training function for an A/B test."""

import regex

import bpe
from bpe import rules


def no_leading_mark(left: bytes, right: bytes, count: int) -> int:
    """Return 0 if `left + right` starts with a mark and contains a letter, and otherwise `count`."""
    token_text = (left + right).decode("utf-8", errors="replace")
    return 0 if regex.match(r"\p{M}", token_text) and regex.search(r"\p{L}", token_text) else count


def recipe(texts: dict[str, list[str]], vocab_size: int) -> bpe.Tokenizer:
    """Train a cl100k+marks tokenizer with the merges that `no_leading_mark` and `whole_characters` allow."""
    score = rules.combine(no_leading_mark, rules.whole_characters)
    return bpe.train(texts, vocab_size, "cl100k+marks", score=score)
