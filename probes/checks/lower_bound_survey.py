"""Count the chunks of corpora under one or two patterns. A chunk count is a lower bound on tokens."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from math import log
from operator import itemgetter
from typing import NamedTuple

import numpy as np

import bpe
from bpe.batches import Array
from bpe.engine.runtime.threads import map_in_order
from probes.corpora import Corpus, batch_documents
from probes.measures.characters import count_by_script, get_main_script
from probes.measures.measured_corpus import find_grapheme_starts

MIN_EFFECT = 0.05  # A corpus is affected if the magnitude of its `effect_size` exceeds this.
MIN_DECOMPOSED_SHARE = 0.001  # A corpus is decomposed if NFC removes more than this share of its characters.
# NFC normalization is slow, so it is applied only to evenly spaced windows of each block.
WINDOW_COUNT, WINDOW_LENGTH = 32, 256


@dataclass(frozen=True)
class LowerBound:
    """The chunk counts of one corpus. The field names are JSON keys."""

    corpus: str
    language: str | None
    script: str
    chunk_count: int
    other_chunk_count: int | None  # The count under the second pattern, if there is one.
    ratio: float | None  # chunk_count / other_chunk_count
    grapheme_cut_share: float | None  # The share of boundaries inside a grapheme; None for two patterns.
    decomposed: bool  # Whether NFC would shorten the text by more than MIN_DECOMPOSED_SHARE.
    note: str | None

    @property
    def effect_size(self) -> float:
        """The relative change from `chunk_count` to `other_chunk_count`, or else `grapheme_cut_share`."""
        if self.other_chunk_count is None:
            return self.grapheme_cut_share or 0.0
        return (self.other_chunk_count - self.chunk_count) / self.chunk_count

    @property
    def is_affected(self) -> bool:
        return abs(self.effect_size) > MIN_EFFECT


class BlockCounts(NamedTuple):
    """Counts that can be summed over the blocks of a corpus."""

    document_count: int
    chunk_count: int
    other_chunk_count: int
    inside_grapheme_count: int
    script_counts: Array
    sample_length: int
    composed_sample_length: int


def survey_corpora(
    corpora: Sequence[Corpus], pattern: bpe.Pattern, other_pattern: bpe.Pattern | None = None
) -> tuple[LowerBound, ...]:
    """Count the chunks of each of `corpora` in parallel. Return the results, largest effect first."""
    tokenizer = bpe.from_merges([], pattern)
    other_tokenizer = None if other_pattern is None else bpe.from_merges([], other_pattern)

    def compute_indexed_counts(indexed_block: tuple[int, list[str]]) -> tuple[int, BlockCounts]:
        corpus_index, block = indexed_block
        try:
            return corpus_index, compute_block_counts(block, tokenizer, other_tokenizer)
        except bpe.BPEError as error:
            raise type(error)(f"In corpus {corpora[corpus_index].label!r}: {error}") from None

    indexed_blocks = (
        (corpus_index, block)
        for corpus_index, corpus in enumerate(corpora)
        for block in batch_documents(corpus)
    )
    lower_bounds = []
    indexed_counts = map_in_order(compute_indexed_counts, indexed_blocks)
    for corpus_index, block_results in groupby(indexed_counts, itemgetter(0)):
        total_counts = BlockCounts._make(map(sum, zip(*(counts for _, counts in block_results), strict=True)))
        lower_bounds.append(build_lower_bound(corpora[corpus_index], total_counts, other_pattern is not None))
    # Sort by the absolute log ratio, so that swapping the patterns does not change the order.
    return tuple(sorted(lower_bounds, key=lambda lower_bound: -abs(log(1 + lower_bound.effect_size))))


def compute_block_counts(
    documents: list[str], tokenizer: bpe.Tokenizer, other_tokenizer: bpe.Tokenizer | None
) -> BlockCounts:
    chunk_starts = find_chunk_starts(tokenizer, documents)
    other_chunk_count = inside_grapheme_count = 0
    if other_tokenizer is None:
        inside_grapheme_count = int(np.count_nonzero(~find_grapheme_starts(documents)[chunk_starts]))
    else:
        other_chunk_count = len(find_chunk_starts(other_tokenizer, documents))
    text = "\n".join(documents)
    stride = max(WINDOW_LENGTH, len(text) // WINDOW_COUNT)
    sample_text = "\n".join(text[start : start + WINDOW_LENGTH] for start in range(0, len(text), stride))
    return BlockCounts(
        document_count=len(documents),
        chunk_count=len(chunk_starts),
        other_chunk_count=other_chunk_count,
        inside_grapheme_count=inside_grapheme_count,
        script_counts=count_by_script(text),
        sample_length=len(sample_text),
        composed_sample_length=len(unicodedata.normalize("NFC", sample_text)),
    )


def find_chunk_starts(tokenizer: bpe.Tokenizer, documents: list[str]) -> Array:
    """Return the byte offset of each chunk in the concatenated `documents`."""
    return tokenizer.pretokenizer.pretokenize_batch(documents)[0].bounds[:-1]


def build_lower_bound(corpus: Corpus, total_counts: BlockCounts, has_other_pattern: bool) -> LowerBound:
    boundary_count = total_counts.chunk_count - total_counts.document_count
    inside_grapheme_share = total_counts.inside_grapheme_count / max(boundary_count, 1)
    decomposed_share = 1 - total_counts.composed_sample_length / total_counts.sample_length
    return LowerBound(
        corpus=corpus.label,
        language=corpus.language_name,
        script=get_main_script(total_counts.script_counts),
        chunk_count=total_counts.chunk_count,
        other_chunk_count=total_counts.other_chunk_count if has_other_pattern else None,
        ratio=total_counts.chunk_count / total_counts.other_chunk_count if has_other_pattern else None,
        grapheme_cut_share=None if has_other_pattern else inside_grapheme_share,
        decomposed=decomposed_share > MIN_DECOMPOSED_SHARE,
        note=corpus.note,
    )
