"""Measure a vocabulary: its token counts by script, and its token usage in the training text."""

from collections import Counter
from collections.abc import Iterable
from functools import reduce

import numpy as np

import bpe
from bpe.batches import Array
from bpe.engine.runtime.threads import iter_batches, map_in_order
from probes.measures.catalog import MeasureSubject, compute_measures, compute_ratio
from probes.measures.characters import SCRIPTS, get_script_specific_mask, get_script_table
from probes.measures.encoded_corpus import add_id_counts
from probes.measures.results import VocabularyProfile, VocabularyUsage
from probes.measures.token_table import get_token_table
from probes.measures.tokenizer_loading import AnyTokenizer

# The categories that are not scripts.
MIXED_SCRIPTS = "Mixed scripts"
MARKS_ONLY = "Marks only"  # Such as a lone haraka, which inherits its script from a letter in another token.
OTHER = "Other"  # Digits, punctuation, symbols and whitespace.
FRAGMENTS = "Fragments"
CATEGORIES = [*SCRIPTS, MIXED_SCRIPTS, MARKS_ONLY, OTHER, FRAGMENTS]


def get_ordinary_ids(tokenizer: AnyTokenizer) -> Array:
    """Return the ids of `tokenizer`, excluding those of added tokens."""
    ids = tokenizer.vocabulary.tokens if isinstance(tokenizer, bpe.Tokenizer) else tokenizer.ordinary_ids
    return np.fromiter(ids, np.intp, len(ids))


def vocabulary_by_script(tokenizer: bpe.Tokenizer) -> dict[str, int]:
    """Count the ordinary tokens of each script, in descending order, then of the non-script categories."""
    token_table = get_token_table(tokenizer)
    strings = token_table.strings
    script_ids = get_script_table()[strings.code_points]
    is_specific = get_script_specific_mask()[strings.code_points]
    max_script = strings.reduce_per_string(np.maximum, np.where(is_specific, script_ids, 0))
    min_script = strings.reduce_per_string(np.minimum, np.where(is_specific, script_ids, len(SCRIPTS)))
    has_script = strings.reduce_per_string(np.logical_or, is_specific)
    categories = np.full(len(has_script), CATEGORIES.index(OTHER))  # Later assignments take precedence.
    categories[strings.has_only_marks()] = CATEGORIES.index(MARKS_ONLY)
    categories[has_script] = CATEGORIES.index(MIXED_SCRIPTS)
    categories = np.where(has_script & (min_script == max_script), max_script, categories)
    categories[token_table.is_fragment] = CATEGORIES.index(FRAGMENTS)
    histogram = np.bincount(categories[get_ordinary_ids(tokenizer)], minlength=len(CATEGORIES))
    category_counts = dict(zip(CATEGORIES, histogram.tolist(), strict=True))
    category_order = sorted(SCRIPTS, key=lambda script: -category_counts[script]) + CATEGORIES[len(SCRIPTS) :]
    return {category: category_counts[category] for category in category_order if category_counts[category]}


def profile_vocabulary(tokenizer: bpe.Tokenizer, script: str) -> VocabularyProfile:
    token_table, ids = get_token_table(tokenizer), get_ordinary_ids(tokenizer)
    counts_by_script = vocabulary_by_script(tokenizer)
    fragment_count = counts_by_script.get(FRAGMENTS, 0)
    has_letter = token_table.strings.has_script_letter(script) & ~token_table.is_fragment
    run_lengths = token_table.strings.find_longest_runs(script)[ids[has_letter[ids]]]
    return VocabularyProfile(
        entries=tokenizer.vocab_size,
        added=len(tokenizer.added_tokens),
        fragments=fragment_count,
        fragment_share=compute_ratio(fragment_count, tokenizer.vocab_size),
        by_script=counts_by_script,
        script=script,
        entries_with_letter=len(run_lengths),
        run_histogram=dict(sorted(Counter(run_lengths.tolist()).items())),
        mean_run=compute_ratio(int(run_lengths.sum()), len(run_lengths)),
        longest_run=int(run_lengths.max(initial=0)),
    )


def measure_vocabulary_usage(tokenizer: AnyTokenizer, documents: Iterable[str]) -> VocabularyUsage:
    """Count the ordinary tokens that are unused or rare in the encoding of `documents`, the training text."""
    ids = get_ordinary_ids(tokenizer)
    if not len(ids):
        return VocabularyUsage(None, None)
    if isinstance(tokenizer, bpe.Tokenizer):  # One array per batch is cheaper than one per document.
        id_arrays = map_in_order(
            lambda batch: tokenizer.encode_concatenated(batch, False)[0], iter_batches(documents)
        )
    else:
        id_arrays = (np.concatenate(tokenizer.encode_batch(batch)) for batch in iter_batches(documents))
    id_counts = reduce(add_id_counts, id_arrays, np.zeros(ids.max() + 1, np.int64))
    return VocabularyUsage(**compute_measures(MeasureSubject.USAGE, id_counts[ids]))
