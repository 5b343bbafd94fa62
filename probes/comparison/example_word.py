"""Select the word with which a report opens."""

from itertools import chain
from typing import NamedTuple

import regex

import bpe
from probes.comparison.result_rows import TokenRow
from probes.comparison.results import Comparison
from probes.comparison.token_counts import count_tokens

CANDIDATE_WORD_COUNT = 150
MAX_WORD_LENGTH = 10


class ExampleWord(NamedTuple):
    """A word of `corpus` that shows how the variant `variant_name` differs from the baseline."""

    variant_name: str
    corpus: str
    word: str
    split_at_marks_by: str | None  # The variant that starts more of the word's chunks with a mark.


def find_example(comparison: Comparison) -> ExampleWord | None:
    """Return a short, common word that changes in the same direction as the corpus that changes most."""
    tokenizers, baseline_name = comparison.byte_level_tokenizers, comparison.baseline_name
    if baseline_name not in tokenizers:
        return None

    def get_sort_key(row: TokenRow) -> tuple[bool, float, int]:
        """Sort held-out rows first, then by the change in tokens and in chunks."""
        chunk_change = (row.chunks or 0) - (comparison.row(baseline_name, row.corpus).chunks or 0)
        return not row.held_out, -abs(row.change_percent), -abs(chunk_change)

    fallback_example = None
    for row in sorted(chain(*map(comparison.get_rows, list(tokenizers)[1:])), key=get_sort_key):
        common_words = comparison.split.evaluation_corpora[row.corpus].common_words
        words = [" " + word for word in common_words if len(word) <= MAX_WORD_LENGTH][:CANDIDATE_WORD_COUNT]
        if not words:
            continue
        baseline, tokenizer = tokenizers[baseline_name], tokenizers[row.pattern]
        saved_counts = count_tokens(baseline, words) - count_tokens(tokenizer, words)
        scores = saved_counts if row.change_percent <= 0 else -saved_counts
        is_split_differently = bpe.floors(baseline, words) != bpe.floors(tokenizer, words)
        sort_keys = list(zip(scores > 0, is_split_differently, scores, strict=True))
        word = words[sort_keys.index(max(sort_keys))]
        split_change = count_mark_splits(tokenizer, word) - count_mark_splits(baseline, word)
        splitting_variant = row.pattern if split_change > 0 else baseline_name if split_change else None
        example = ExampleWord(row.pattern, row.corpus, word.lstrip(), splitting_variant)
        if scores.max() > 0:
            return example
        fallback_example = fallback_example or example
    return fallback_example


def count_mark_splits(tokenizer: bpe.Tokenizer, word: str) -> int:
    return sum(bool(regex.match(r"\p{M}", chunk)) for chunk in bpe.chunks(tokenizer, word))
