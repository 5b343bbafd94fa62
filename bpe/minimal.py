"""Byte-level BPE in plain Python: the whole algorithm. Copy this file anywhere, run it, change it.

Training starts from single bytes, and repeatedly merges the most frequent pair of adjacent tokens.
Encoding repeats those merges on a new text. The rest of bpelab gives the same results, only faster.
This file needs `pip install regex`. Here a pattern is always a regex, never a name such as "gpt2".
"""

from collections import Counter
from collections.abc import Callable
from itertools import pairwise

import regex

Token = bytes
Pair = tuple[Token, Token]
Score = Callable[[Token, Token, int], float]  # score(left, right, count)


def split(text: str, pattern: str) -> list[str]:
    """Split `text` into matches of `pattern` and the gaps: split("a, b", "[a-z]") == ["a", ", ", "b"]."""
    bounds = {0, len(text)}
    for match in regex.finditer(pattern, text):
        bounds.update(match.span())
    return [text[start:end] for start, end in pairwise(sorted(bounds))]


def to_tokens(chunk: str) -> list[Token]:
    """Return a one-byte token for each UTF-8 byte of `chunk`: "hi" gives [b"h", b"i"]."""
    return [bytes([byte]) for byte in chunk.encode("utf-8")]


def count_pairs(chunks: list[list[Token]]) -> Counter[Pair]:
    """Count the pairs of adjacent tokens: [[b"z", b"z", b"z"]] gives {(b"z", b"z"): 2}."""
    return Counter(pair for tokens in chunks for pair in pairwise(tokens))


def merge(tokens: list[Token], pair: Pair) -> list[Token]:
    """Join each occurrence of `pair` in `tokens`, left to right: [b"z", b"z", b"z"] gives [b"zz", b"z"]."""
    merged_tokens: list[Token] = []
    for token in tokens:
        if merged_tokens and (merged_tokens[-1], token) == pair:
            merged_tokens[-1] += token
        else:
            merged_tokens.append(token)
    return merged_tokens


def build_vocabulary(merges: list[Pair]) -> dict[Token, int]:
    """Map each token to its id. A byte's id is its value, and each merge adds the next id."""
    tokens = [bytes([byte]) for byte in range(256)] + [left + right for left, right in merges]
    return {token: token_id for token_id, token in enumerate(tokens)}


def train(texts: list[str], vocab_size: int, pattern: str, score: Score | None = None) -> list[Pair]:
    """Repeatedly merge the pair with the highest `score`, by default its count, up to `vocab_size`."""
    chunks = [to_tokens(chunk) for text in texts for chunk in split(text, pattern)]
    merges: list[Pair] = []
    while 256 + len(merges) < vocab_size:
        scores = {
            pair: score(*pair, count) if score else count for pair, count in count_pairs(chunks).items()
        }
        candidates = [pair for pair in scores if scores[pair] > 0]
        if not candidates:
            break
        ids = build_vocabulary(merges)  # Ties are broken by the lowest ids.
        best_pair = max(candidates, key=lambda pair: (scores[pair], -ids[pair[0]], -ids[pair[1]]))
        chunks = [merge(tokens, best_pair) for tokens in chunks]
        merges.append(best_pair)
    return merges


def encode_chunk(chunk: str, ranks: dict[Pair, int]) -> list[Token]:
    """Encode `chunk` by repeatedly merging the pair with the lowest rank, which is the earliest learned."""
    tokens = to_tokens(chunk)
    while mergeable_pairs := [pair for pair in pairwise(tokens) if pair in ranks]:
        tokens = merge(tokens, min(mergeable_pairs, key=ranks.__getitem__))
    return tokens


def encode(text: str, merges: list[Pair], vocabulary: dict[Token, int], pattern: str) -> list[int]:
    """Split `text`, encode each chunk, and return the token ids. A pair's rank is its index in `merges`."""
    ranks = {pair: rank for rank, pair in enumerate(merges)}
    return [vocabulary[token] for chunk in split(text, pattern) for token in encode_chunk(chunk, ranks)]


def decode(ids: list[int], vocabulary: dict[Token, int]) -> str:
    """Return the text of `ids`. Bytes that are not valid UTF-8 become U+FFFD."""
    tokens = {token_id: token for token, token_id in vocabulary.items()}
    return b"".join(tokens[token_id] for token_id in ids).decode("utf-8", errors="replace")


if __name__ == "__main__":
    pattern = r" ?[\p{L}\p{M}]+"  # A word, with the space before it.
    merges = train(["low lower lowest, slow slower slowest"], 256 + 6, pattern)
    vocabulary = build_vocabulary(merges)
    ids = encode("lowest glow", merges, vocabulary, pattern)
    print(f"merges: {merges}\nids: {ids}\ndecoded: {decode(ids, vocabulary)}")
