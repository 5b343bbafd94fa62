"""Page 10: a custom merge score, and a training function for an A/B test."""
# ruff: noqa: F401, RUF100

import regex

import bpe
from bpe import rules


def no_leading_mark(left: bytes, right: bytes, count: int) -> int:
    """Return 0 if `left + right` starts with a mark and contains a letter, and otherwise `count`."""
    raise NotImplementedError


def recipe(texts: dict[str, list[str]], vocab_size: int) -> bpe.Tokenizer:
    """Train a cl100k+marks tokenizer with the merges that `no_leading_mark` and `whole_characters` allow."""
    raise NotImplementedError
