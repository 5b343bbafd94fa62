"""Pages 1 to 3: your own byte-level BPE tokenizer. Each page says which functions to write."""
# ruff: noqa: F401, RUF100

from collections import Counter
from itertools import pairwise

import regex

Token = bytes
Pair = tuple[Token, Token]


def split(text: str, pattern: str) -> list[str]:
    """Split `text` into the matches of `pattern` and the unmatched text between those matches."""
    boundaries = {0, len(text)}
    for match in regex.finditer(pattern, text):
        boundaries.update(match.span())
    return [text[start:end] for start, end in pairwise(sorted(boundaries))]


def to_tokens(chunk: str) -> list[Token]:
    """Return one token per UTF-8 byte of `chunk`: "hi" gives [b"h", b"i"]."""
    raise NotImplementedError


def count_pairs(chunks: list[list[Token]]) -> Counter[Pair]:
    """Count the adjacent token pairs in `chunks`: [[b"z", b"z", b"z"]] gives {(b"z", b"z"): 2}."""
    raise NotImplementedError


def merge(tokens: list[Token], pair: Pair) -> list[Token]:
    """Join each occurrence of `pair` in `tokens`, left to right: [b"z", b"z", b"z"] gives [b"zz", b"z"]."""
    raise NotImplementedError


def build_vocabulary(merges: list[Pair]) -> dict[Token, int]:
    """Map each token to its id. A byte's id is its value, and each merge takes the next id."""
    raise NotImplementedError


def train(texts: list[str], vocab_size: int, pattern: str) -> list[Pair]:
    """Merge the most frequent pair until there are `vocab_size` tokens. Break ties by the lowest ids."""
    raise NotImplementedError


def encode_chunk(chunk: str, ranks: dict[Pair, int]) -> list[Token]:
    """Return the tokens of `chunk`, by repeatedly merging the pair with the lowest rank in `ranks`."""
    raise NotImplementedError


def encode(text: str, merges: list[Pair], vocabulary: dict[Token, int], pattern: str) -> list[int]:
    """Split `text`, encode each chunk, and return the ids. A pair's rank is its index in `merges`."""
    raise NotImplementedError


def decode(ids: list[int], vocabulary: dict[Token, int]) -> str:
    """Return the text of `ids`. Bytes that are not valid UTF-8 become U+FFFD."""
    raise NotImplementedError
