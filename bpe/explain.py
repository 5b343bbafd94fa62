"""Inspect an encoding: its chunks, its lower bound, each merge step, and the offsets of its tokens.

Offsets index the original text. The other functions describe the text after normalization.
"""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from itertools import pairwise
from typing import Literal

import numpy as np

from bpe import limits
from bpe.added import AddedToken, AllowSpecial
from bpe.batches import BUFFER_PADDING, Array, Pieces, compute_bounds, pack_bytes
from bpe.engine.encoding.encoder_tables import trace_merges
from bpe.engine.runtime.threads import iter_batches, map_in_order
from bpe.errors import BPEError, TextError
from bpe.minimal import Pair
from bpe.pretokenization.offset_alignment import compute_byte_spans
from bpe.pretokenization.pretokenizer import insert_added_tokens
from bpe.tokenizer import Tokenizer


@dataclass(frozen=True)
class MergeStep:
    """One merge: the tokens at `index` and `index + 1` of a chunk became the token `id`."""

    index: int
    pair: Pair
    rank: int
    id: int


@dataclass(frozen=True)
class ChunkSteps:
    """The merges that convert one chunk's bytes to its tokens. An added token is a chunk with no merges."""

    text: str
    initial_tokens: tuple[bytes, ...]  # The tokens before the first merge.
    steps: tuple[MergeStep, ...]
    tokens: tuple[bytes, ...]  # The final tokens: the chunk itself if `whole_chunks` applies to it.
    ids: tuple[int, ...]  # The id of each final token.

    def rows(self) -> Iterator[tuple[bytes, ...]]:
        """Yield the tokens before the first merge, and after each merge."""
        tokens = self.initial_tokens
        yield tokens
        for step in self.steps:
            tokens = (*tokens[: step.index], b"".join(step.pair), *tokens[step.index + 2 :])
            yield tokens


def chunks(tokenizer: Tokenizer, text: str, *, allow_special: AllowSpecial = False) -> list[str]:
    """Return the chunks of `text` after applying the added tokens, normalizer and prefix space."""
    pretokens = pretokenize_text(tokenizer, text, allow_special)
    return [chunk.text if isinstance(chunk, AddedToken) else chunk.decode() for chunk in pretokens]


def floors(tokenizer: Tokenizer, texts: Iterable[str], *, allow_special: AllowSpecial = False) -> Array:
    """Return the chunk count of each text, which is a lower bound on its token count for any vocabulary."""
    pretokenizer = tokenizer.pretokenizer

    def count_batch_chunks(batch: list[str]) -> Array:
        chunks, segment_bounds, segments_by_text = pretokenizer.pretokenize_batch(batch, allow_special)
        bounds = np.searchsorted(chunks.bounds, segment_bounds)  # Converts byte offsets to chunk indexes.
        if segments_by_text is not None:  # Count each added token as one chunk.
            _, bounds = insert_added_tokens(segments_by_text, chunks.bounds, bounds, lambda _: 0)
        return np.diff(bounds)

    return np.concatenate([np.empty(0, np.int64), *map_in_order(count_batch_chunks, iter_batches(texts))])


def merge_steps(tokenizer: Tokenizer, text: str, *, allow_special: AllowSpecial = False) -> list[ChunkSteps]:
    """Return each chunk's merges, as recorded by running the encoder's merge loop on its bytes."""
    trace_cached_chunk = cache(partial(trace_chunk, tokenizer))
    return [
        trace_added_token(pretoken) if isinstance(pretoken, AddedToken) else trace_cached_chunk(pretoken)
        for pretoken in pretokenize_text(tokenizer, text, allow_special)
    ]


def offsets(
    tokenizer: Tokenizer,
    text: str,
    *,
    unit: Literal["char", "byte"] = "char",
    allow_special: AllowSpecial = False,
) -> list[tuple[int, int]]:
    """Return the (start, end) of each token in `text`. `unit="char"` expands spans to whole characters."""
    if unit not in ("char", "byte"):
        raise BPEError(f"unit must be 'char' or 'byte', not {unit!r}.")
    buffer, bounds = pack_bytes(tokenizer.tokens(text, allow_special=allow_special))
    starts, ends = bounds[:-1], bounds[1:]
    if tokenizer.alters_text:
        spans = compute_byte_spans(tokenizer.pretokenizer, text, allow_special)
        starts, ends = spans[starts, 0], spans[ends - 1, 1]
        buffer = text.encode() + BUFFER_PADDING
    if unit == "char":
        # For each byte offset, the number of characters that start before that offset.
        character_counts = compute_bounds(np.frombuffer(buffer, np.uint8) & 0xC0 != 0x80)
        starts, ends = character_counts[starts + 1] - 1, character_counts[ends]
    return list(zip(starts.tolist(), ends.tolist(), strict=True))


def pretokenize_text(
    tokenizer: Tokenizer, text: str, allow_special: AllowSpecial
) -> list[bytes | AddedToken]:
    """Return the chunks and added tokens of `text`, in order."""
    batch = tokenizer.pretokenizer.pretokenize_batch([text], allow_special)
    buffer, bounds = batch.chunks
    chunk_ranges = pairwise(np.searchsorted(bounds, batch.segment_bounds).tolist())
    pretokens: list[bytes | AddedToken] = []
    for segment in [text] if batch.segments_by_text is None else batch.segments_by_text[0]:
        if isinstance(segment, AddedToken):
            pretokens.append(segment)
        else:
            start, end = next(chunk_ranges)
            pretokens += Pieces(buffer, bounds[start : end + 1]).to_list()
    return pretokens


def trace_added_token(token: AddedToken) -> ChunkSteps:
    tokens = (token.text.encode(),)
    return ChunkSteps(token.text, initial_tokens=tokens, steps=(), tokens=tokens, ids=(token.id,))


def trace_chunk(tokenizer: Tokenizer, chunk: bytes) -> ChunkSteps:
    """Run the encoder's merge loop on `chunk`, and convert the merge log to a ChunkSteps."""
    if len(chunk) > limits.MAX_TRACED_CHUNK_BYTES:
        raise TextError(
            f"merge_steps supports chunks of up to {limits.MAX_TRACED_CHUNK_BYTES:,} bytes, "
            f"but text has a chunk of {len(chunk):,} bytes."
        )
    vocabulary = tokenizer.vocabulary
    packed_chunk = pack_bytes([chunk])
    vocabulary.reject_missing_bytes(packed_chunk.data)
    encoder = tokenizer._encoder
    _, merge_log = trace_merges(encoder.tables.merges, vocabulary.byte_ids, packed_chunk)
    ranks = encoder.original_ranks[merge_log[:, 0]].tolist()

    initial_tokens = tuple(bytes([byte]) for byte in chunk)
    tokens = list(initial_tokens)
    token_offsets = list(range(len(chunk)))  # The log identifies a token by its byte offset in the chunk.
    steps = []
    for rank, offset in zip(ranks, merge_log[:, 1].tolist(), strict=True):
        index = bisect_left(token_offsets, offset)
        pair = tokens[index], tokens.pop(index + 1)
        del token_offsets[index + 1]
        tokens[index] = b"".join(pair)
        steps.append(MergeStep(index, pair, rank, vocabulary.ids[tokens[index]]))
    if vocabulary.whole_chunks and chunk in vocabulary.ids:
        tokens = [chunk]
    ids = tuple(vocabulary.ids[token] for token in tokens)
    return ChunkSteps(chunk.decode(), initial_tokens, tuple(steps), tuple(tokens), ids)
