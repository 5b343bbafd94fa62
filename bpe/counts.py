"""Count each distinct chunk. These counts are the trainer's only input, whatever the text's length."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property, partial
from itertools import chain
from numbers import Real
from typing import Any

import numpy as np

from bpe.batches import Array, Pieces, encode_utf8, pack_bytes, reject_data_frame
from bpe.engine.runtime.threads import iter_batches, map_in_order
from bpe.engine.training.chunk_counting import accumulate_chunk_counts, check_distinct_chunk_bytes
from bpe.errors import BPEError, PatternError, TextError
from bpe.patterns import DEFAULT_PATTERN, Pattern, resolve_stages
from bpe.pretokenization.pretokenizer import Pretokenizer
from bpe.pretokenization.stages import is_compiled


class ChunkCounts(Mapping[str, int]):
    """Maps each chunk to its count, in order of first occurrence. `+` adds the counts of two shards."""

    def __init__(self, chunks: Pieces, counts: Array, stages: tuple[str, ...]) -> None:
        chunk_count = len(chunks.bounds) - 1
        if counts.shape != (chunk_count,) or counts.dtype != np.int64 or (counts <= 0).any():
            raise TextError(
                f"counts must be {chunk_count:,} positive int64 values, one per chunk, not {counts!r:.60}. "
                "Use count_chunks to create ChunkCounts."
            )
        self.chunks = chunks
        self.counts = counts
        self.stages = stages

    @cached_property
    def as_dict(self) -> dict[str, int]:
        """The counts as a dict from chunk to count, built on first access."""
        return dict(zip(map(bytes.decode, self.chunks.to_list()), self.counts.tolist(), strict=True))

    def __getitem__(self, chunk: str) -> int:
        return self.as_dict[chunk]

    def __iter__(self) -> Iterator[str]:
        return iter(self.as_dict)

    def __len__(self) -> int:
        return len(self.counts)

    def __repr__(self) -> str:
        return f"<ChunkCounts: {self.total():,} chunks, {len(self):,} distinct>"

    def total(self) -> int:
        """Return the sum of the counts, like `Counter.total`."""
        return int(self.counts.sum())

    def __add__(self, other: ChunkCounts) -> ChunkCounts:
        if not isinstance(other, ChunkCounts):
            return NotImplemented
        if other.stages != self.stages:
            raise PatternError(
                f"Cannot add ChunkCounts with different stages: {self.stages!r} != {other.stages!r}."
            )
        chunks, counts = accumulate_chunk_counts([(self.chunks, self.counts), (other.chunks, other.counts)])
        return ChunkCounts(chunks, counts, self.stages)

    def __radd__(self, other: int) -> ChunkCounts:
        return self if other == 0 else NotImplemented  # Supports `sum`, whose initial value is 0.


type Texts = str | Iterable[str] | Mapping[str, int]  # One text, a stream of texts, or each chunk's count.


def count_chunks(texts: str | Iterable[str], pattern: Pattern = DEFAULT_PATTERN) -> ChunkCounts:
    """Count the chunks of `texts`: "to be to be" gives `{"to": 1, " be": 2, " to": 1}`."""
    return resolve_chunk_counts(Pretokenizer(resolve_stages(pattern)), texts)


def resolve_chunk_counts(pretokenizer: Pretokenizer, texts: Texts) -> ChunkCounts:
    """Count the chunks of `texts`, or validate `texts` if it is already a mapping from chunk to count."""
    stages = pretokenizer.stages
    if not isinstance(texts, Mapping):
        # Worker threads split the batches. This thread counts the chunks in order, for determinism.
        # An uncompiled stage runs in `regex`, which holds the GIL: threads would only delay its timeout.
        map_batches: Any = map_in_order if all(map(is_compiled, stages)) else map
        split_batch = partial(pretokenizer.pretokenize_batch, allow_special=True)
        batches = map_batches(split_batch, iter_batches(texts))
        return ChunkCounts(*accumulate_chunk_counts((batch.chunks, None) for batch in batches), stages)
    counts = texts if isinstance(texts, ChunkCounts) else convert_count_mapping(texts, stages)
    if counts.stages != stages:
        raise PatternError(
            f"texts was counted with the stages {counts.stages!r}, but pattern has {stages!r}."
        )
    check_distinct_chunk_bytes(len(counts.chunks.data))
    return counts


def count_weighted_chunks(
    pretokenizer: Pretokenizer, texts: Any, mix_exponent: float | None
) -> tuple[ChunkCounts, Array | None]:
    """Return the weighted chunk counts of `texts`, and the unweighted counts if weighting applies.

    If `texts` maps labels to corpora, each corpus's weight is its byte count to the power `mix_exponent`.
    """
    is_mapping = isinstance(texts, Mapping) and not isinstance(texts, ChunkCounts)
    has_corpora = is_mapping and texts and all(isinstance(corpus, Iterable) for corpus in texts.values())
    if not has_corpora:
        if mix_exponent is not None:
            raise BPEError(f"With mix={mix_exponent!r}, texts must map each corpus label to its documents.")
        return resolve_chunk_counts(pretokenizer, texts), None
    for corpus in texts.values():
        reject_data_frame(corpus)
    if mix_exponent is None:
        if not any(isinstance(corpus, Mapping | str) for corpus in texts.values()):
            return resolve_chunk_counts(pretokenizer, chain(*texts.values())), None
        mix_exponent = 1
    if not isinstance(mix_exponent, Real) or not 0 <= float(mix_exponent) <= 1:
        raise BPEError(f"mix must be a number from 0 (equal shares) to 1 (unweighted), not {mix_exponent!r}.")

    corpora = [resolve_chunk_counts(pretokenizer, corpus) for corpus in texts.values()]
    byte_counts = [max(1, int(np.diff(corpus.chunks.bounds) @ corpus.counts)) for corpus in corpora]
    # The largest corpus keeps its counts and the others are scaled up, so no count is rounded to zero.
    # Rounding the cumulative sum preserves the total, which rounding each count would not.
    scaled_corpora = []
    for corpus, byte_count in zip(corpora, byte_counts, strict=True):
        scale_factor = (max(byte_counts) / byte_count) ** (1 - float(mix_exponent))
        extra_counts = np.diff(np.rint(corpus.counts.cumsum() * (scale_factor - 1)), prepend=0)
        scaled_corpora.append((corpus.chunks, corpus.counts + extra_counts.astype(np.int64)))
    unweighted_counts = None
    if mix_exponent != 1:
        _, unweighted_counts = accumulate_chunk_counts((corpus.chunks, corpus.counts) for corpus in corpora)
    return ChunkCounts(*accumulate_chunk_counts(scaled_corpora), pretokenizer.stages), unweighted_counts


def convert_count_mapping(counts_by_chunk: Mapping[str, int], stages: tuple[str, ...]) -> ChunkCounts:
    """Validate `counts_by_chunk`, such as a `Counter` of chunks, and convert it to ChunkCounts."""
    for chunk, count in counts_by_chunk.items():
        if not isinstance(count, int | np.integer) or count < 0:
            raise TextError(f"The count of {chunk!r:.60} must be a non-negative integer, not {count!r:.60}.")
    counts = {encode_utf8(chunk): int(count) for chunk, count in counts_by_chunk.items() if chunk and count}
    total_bytes = sum(len(chunk) * count for chunk, count in counts.items())
    if total_bytes >= 2**63:
        raise TextError(
            f"The chunk counts total at least 2**{total_bytes.bit_length() - 1} bytes, which overflows int64."
        )
    return ChunkCounts(pack_bytes(list(counts)), np.array(list(counts.values()), np.int64), stages)
