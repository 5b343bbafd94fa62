"""Page 8: special tokens, in training and in encoding."""

from collections.abc import Callable

import regex

from bpe.minimal import Pair, train

Encoder = Callable[[str], list[int]]


def split_at_special_tokens(text: str, special_tokens: list[str]) -> list[str]:
    """Split `text` into special tokens and the text between them, by leftmost-longest matching."""
    if not special_tokens:
        return [text] if text else []
    branches = map(regex.escape, sorted(special_tokens, key=len, reverse=True))
    return [segment for segment in regex.split(f"({'|'.join(branches)})", text) if segment]


def train_with_special_tokens(
    texts: list[str], vocab_size: int, pattern: str, special_tokens: list[str]
) -> list[Pair]:
    """Return the merges of `train`, with no pair counted inside a special token or across its boundaries."""
    segments = [segment for text in texts for segment in split_at_special_tokens(text, special_tokens)]
    return train([segment for segment in segments if segment not in special_tokens], vocab_size, pattern)


def encode_with_special_tokens(
    text: str, encode_ordinary: Encoder, special_ids: dict[str, int], allowed_tokens: set[str]
) -> list[int]:
    """Encode each special token in `allowed_tokens` as its id, and all other text with `encode_ordinary`."""
    ids = []
    for segment in split_at_special_tokens(text, list(allowed_tokens)):
        ids += [special_ids[segment]] if segment in allowed_tokens else encode_ordinary(segment)
    return ids
