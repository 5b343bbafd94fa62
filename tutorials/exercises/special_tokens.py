"""Page 8: special tokens, in training and in encoding."""
# ruff: noqa: F401, RUF100

from collections.abc import Callable

import regex

from bpe.minimal import Pair, train

Encoder = Callable[[str], list[int]]


def split_at_special_tokens(text: str, special_tokens: list[str]) -> list[str]:
    """Split `text` into special tokens and the text between them, by leftmost-longest matching."""
    raise NotImplementedError


def train_with_special_tokens(
    texts: list[str], vocab_size: int, pattern: str, special_tokens: list[str]
) -> list[Pair]:
    """Return the merges of `train`, with no pair counted inside a special token or across its boundaries."""
    raise NotImplementedError


def encode_with_special_tokens(
    text: str, encode_ordinary: Encoder, special_ids: dict[str, int], allowed_tokens: set[str]
) -> list[int]:
    """Encode each special token in `allowed_tokens` as its id, and all other text with `encode_ordinary`."""
    raise NotImplementedError
