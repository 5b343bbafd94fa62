"""Compare token boundaries with morpheme boundaries, as in MorphScore (Arnett and Bergen)."""

from typing import NamedTuple

import bpe
from probes.measures.adapters import TokenizerAdapter
from probes.measures.catalog import MeasureSubject, compute_measures
from probes.measures.results import MorphologyScores
from probes.measures.segmentations import SegmentationFile
from probes.measures.tokenizer_loading import AnyTokenizer


class BoundaryCounts(NamedTuple):
    """Word-internal boundary counts, summed over words. None if a word's tokens cannot be aligned."""

    correct_count: int | None
    predicted_count: int | None
    gold_count: int


def measure_morphology(tokenizer: AnyTokenizer, segmentations: SegmentationFile) -> MorphologyScores:
    scores = compute_measures(MeasureSubject.MORPHOLOGY, count_boundaries(tokenizer, segmentations))
    return MorphologyScores(segmentations.source, len(segmentations.words), **scores)


def count_boundaries(tokenizer: AnyTokenizer, segmentations: SegmentationFile) -> BoundaryCounts:
    gold_count = sum(len(boundaries) for _, boundaries in segmentations.words)
    correct_count = predicted_count = 0
    for word, gold_boundaries in segmentations.words:
        if (boundaries := find_boundaries(tokenizer, word)) is None:
            return BoundaryCounts(None, None, gold_count)
        correct_count += len(gold_boundaries.intersection(boundaries))
        predicted_count += len(boundaries)
    return BoundaryCounts(correct_count, predicted_count, gold_count)


def find_boundaries(tokenizer: AnyTokenizer, word: str) -> list[int] | None:
    """Encode `word` after a space. Return the byte offsets in `word` of its inner token boundaries."""
    if isinstance(tokenizer, TokenizerAdapter):
        return tokenizer.find_boundaries(word)
    try:
        spans = bpe.offsets(tokenizer, f" {word}", unit="byte")
    except bpe.TextError as error:
        raise bpe.TextError(f"cannot encode the segmented word {word!r}. {error}") from None
    return [start - 1 for start, _ in spans if start > 1]
