"""A completed exercises/textbook.py. Tests patch this source text, so it must not import bpe.minimal."""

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
    """Return one token per UTF-8 byte of `chunk`."""
    return [bytes([byte]) for byte in chunk.encode("utf-8")]


def count_pairs(chunks: list[list[Token]]) -> Counter[Pair]:
    return Counter(pair for tokens in chunks for pair in pairwise(tokens))


def merge(tokens: list[Token], pair: Pair) -> list[Token]:
    """Join each occurrence of `pair` in `tokens` into one token, left to right."""
    merged_tokens: list[Token] = []
    for token in tokens:
        if merged_tokens and (merged_tokens[-1], token) == pair:
            merged_tokens[-1] += token
        else:
            merged_tokens.append(token)
    return merged_tokens


def build_vocabulary(merges: list[Pair]) -> dict[Token, int]:
    tokens = [bytes([byte]) for byte in range(256)] + [left + right for left, right in merges]
    return {token: token_id for token_id, token in enumerate(tokens)}


def train(texts: list[str], vocab_size: int, pattern: str) -> list[Pair]:
    """Merge the most frequent pair until there are `vocab_size` tokens, and return the merges."""
    chunks = [to_tokens(chunk) for text in texts for chunk in split(text, pattern)]
    merges: list[Pair] = []
    while 256 + len(merges) < vocab_size:
        pair_counts = count_pairs(chunks)
        candidates = [pair for pair in pair_counts if pair_counts[pair] > 0]
        if not candidates:
            break
        ids = build_vocabulary(merges)  # Ties are broken by the lowest ids.
        best_pair = max(candidates, key=lambda pair: (pair_counts[pair], -ids[pair[0]], -ids[pair[1]]))
        chunks = [merge(tokens, best_pair) for tokens in chunks]
        merges.append(best_pair)
    return merges


def encode_chunk(chunk: str, ranks: dict[Pair, int]) -> list[Token]:
    tokens = to_tokens(chunk)
    while ranked_pairs := [pair for pair in pairwise(tokens) if pair in ranks]:
        tokens = merge(tokens, min(ranked_pairs, key=ranks.__getitem__))
    return tokens


def encode(text: str, merges: list[Pair], vocabulary: dict[Token, int], pattern: str) -> list[int]:
    ranks = {pair: rank for rank, pair in enumerate(merges)}
    return [vocabulary[token] for chunk in split(text, pattern) for token in encode_chunk(chunk, ranks)]


def decode(ids: list[int], vocabulary: dict[Token, int]) -> str:
    tokens_by_id = {token_id: token for token, token_id in vocabulary.items()}
    return b"".join(tokens_by_id[token_id] for token_id in ids).decode("utf-8", errors="replace")
