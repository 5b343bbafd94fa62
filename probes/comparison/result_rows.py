"""The rows of a comparison: one for each corpus, vocabulary size and variant."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

import bpe
from bpe.batches import Array
from probes.comparison.holdout import HoldoutSplit
from probes.comparison.statistics import Interval, compute_bootstrap_intervals, compute_change_percent
from probes.comparison.token_counts import TokenCounts
from probes.comparison.variants import Variant
from probes.comparison.verdicts import Verdict, classify_change
from probes.measures.encoded_corpus import EncodedCorpus
from probes.measures.measured_corpus import MeasuredCorpus

MIN_BOUND_DECREASE = 0.05


@dataclass(frozen=True)
class TokenRow:
    """The counts of one variant on one corpus at one size. The field names are the JSON keys."""

    pattern: str  # The variant's name.
    vocab_size: int | None  # As requested. None if all variants keep their own size.
    vocab_size_reached: int | None  # None if the tokenizer does not declare its size.
    corpus: str
    distinct_documents: int
    bytes: int
    words: int
    characters: int  # Without whitespace.
    chunks: int | None  # The lower bound. None for a tokenizer that is not byte-level BPE.
    tokens: int
    tokens_per_word: float | None  # None for scripts written without spaces.
    change_percent: float  # Against the baseline at the same size.
    change_interval: Interval | None  # None if a single document was evaluated.
    change_range: Interval | None  # Over the repeated trainings, if there were any.
    verdict: Verdict | None  # None for the baseline.
    loses_text: bool
    held_out: bool = field(compare=False)  # False if the variant may have been trained on this text.
    training_share: float | None = field(compare=False)  # The corpus's share of the training bytes.

    @property
    def unit(self) -> str:
        """The unit that the reports divide `tokens` by: "word" or "character"."""
        return "character" if self.tokens_per_word is None else "word"

    @property
    def unit_count(self) -> int:
        return self.characters if self.tokens_per_word is None else self.words


def build_rows(
    split: HoldoutSplit,
    variants: Sequence[Variant],
    runs: Sequence[Sequence[TokenCounts]],
    vocab_sizes: Sequence[int],
) -> Iterator[TokenRow]:
    """Yield the rows at `vocab_sizes`. `runs` has the run on `split`, then one run per repeat."""
    has_requested_size = not all(variant.has_fixed_size for variant in variants)
    has_training = any(variant.kind != "pretrained" for variant in variants)
    for corpus, text in split.evaluation_corpora.items():
        counts = np.array([[variant_counts[corpus] for variant_counts in run] for run in runs])
        token_totals = counts.sum(axis=-1)  # [run, variant, size]
        distinct_counts = sum_duplicates(counts[0], split.duplicate_groups[corpus])
        document_count = distinct_counts.shape[-1]
        intervals = compute_bootstrap_intervals(distinct_counts, split.seed).tolist()
        inspections = [inspect_tokenizers(variant, text, vocab_sizes) for variant in variants]
        for size_index, variant_index in np.ndindex(len(vocab_sizes), len(variants)):
            variant, vocab_size = variants[variant_index], vocab_sizes[size_index]
            baseline_totals = token_totals[:, 0, size_index].tolist()
            totals = token_totals[:, variant_index, size_index].tolist()
            changes = list(map(compute_change_percent, baseline_totals, totals, strict=True))
            interval, change_range = tuple(intervals[variant_index][size_index]), (min(changes), max(changes))
            chunk_count, loses_text = inspections[variant_index][size_index]
            verdict = classify_change(changes[0], document_count, interval, change_range)
            if loses_text or inspections[0][size_index][1]:
                verdict = Verdict.LOSES_TEXT
            yield TokenRow(
                pattern=variant.name,
                vocab_size=vocab_size if has_requested_size else None,
                vocab_size_reached=variant.get_size_reached(vocab_size) or None,
                corpus=corpus,
                distinct_documents=document_count,
                bytes=text.byte_count,
                words=text.word_count,
                characters=text.character_count,
                chunks=chunk_count,
                tokens=totals[0],
                tokens_per_word=None if text.is_unspaced else totals[0] / text.word_count,
                change_percent=changes[0],
                change_interval=interval if document_count > 1 else None,
                change_range=change_range if len(runs) > 1 else None,
                verdict=verdict if variant_index else None,
                loses_text=loses_text,
                held_out=variant.is_held_out,
                training_share=split.training_shares.get(corpus) if has_training else None,
            )


def has_unrealized_gain(baseline: TokenRow, row: TokenRow) -> bool:
    """Whether a trained variant's lower bound falls without a gain in tokens."""
    if not (row.held_out and row.chunks and baseline.chunks):
        return False
    is_bound_lower = row.chunks < (1 - MIN_BOUND_DECREASE) * baseline.chunks
    return is_bound_lower and row.verdict in (Verdict.LOSS, Verdict.NO_CLEAR_DIFFERENCE)


def sum_duplicates(counts: Array, duplicate_groups: Array) -> Array:
    """Sum counts[..., document] within each group: copies of a document are not independent samples."""
    order = np.argsort(duplicate_groups, kind="stable")
    group_starts = np.unique(duplicate_groups[order], return_index=True)[1]
    return np.add.reduceat(counts[..., order], group_starts, axis=-1)


def inspect_tokenizers(
    variant: Variant, text: MeasuredCorpus, vocab_sizes: Sequence[int]
) -> list[tuple[int | None, bool]]:
    """Return, for each of `vocab_sizes`, the chunk count of `text` and whether text is lost."""
    inspections = {}
    for vocab_size, tokenizer in variant.tokenizers.items():  # Truncation changes neither value.
        chunk_count = None
        if isinstance(tokenizer, bpe.Tokenizer):
            chunk_count = int(bpe.floors(tokenizer, text.documents).sum())
        loses_text = tokenizer.alters_text and EncodedCorpus(tokenizer, text).loses_text
        inspections[vocab_size] = chunk_count, loses_text
    return [inspections.get(vocab_size, inspections[max(inspections)]) for vocab_size in vocab_sizes]
