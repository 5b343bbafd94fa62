"""Count a text's tokens at many vocabulary sizes while encoding it only once.

A trained tokenizer applies its merges in rank order, so a smaller vocabulary stops earlier in the same
sequence of merges. Undoing the later merges of each token gives the smaller vocabulary's count.
"""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

import bpe
from bpe.batches import Array
from probes.comparison.variants import BYTE_COUNT, Variant
from probes.measures.measured_corpus import MeasuredCorpus
from probes.measures.tokenizer_loading import AnyTokenizer

type TokenCounts = dict[str, Array]  # By corpus, counts[size, document].


def count_tokens_by_size(
    variant: Variant, texts: Mapping[str, MeasuredCorpus], vocab_sizes: Sequence[int]
) -> TokenCounts:
    """Count the tokens of each document in `texts` under `variant` at each of `vocab_sizes`."""
    tokenizer = variant.largest_tokenizer
    is_truncated = len(variant.tokenizers) == 1 and not variant.has_fixed_size
    if is_truncated and isinstance(tokenizer, bpe.Tokenizer) and has_sequential_ids(tokenizer):
        count_block = partial(
            count_expanded_tokens, tokenizer, compute_expansion_lengths(tokenizer, vocab_sizes)
        )
    else:
        count_block = partial(count_tokens_separately, list(map(variant.get_tokenizer, vocab_sizes)))
    return {label: np.hstack(list(map(count_block, text.blocks))) for label, text in texts.items()}


def count_tokens(tokenizer: AnyTokenizer, documents: Sequence[str]) -> Array:
    return np.fromiter(map(len, tokenizer.encode_batch(documents)), np.int64)


def count_tokens_separately(tokenizers: list[AnyTokenizer], documents: list[str]) -> Array:
    """Return counts[tokenizer, document]. A tokenizer that is listed repeatedly encodes only once."""
    distinct_tokenizers = {id(tokenizer): tokenizer for tokenizer in tokenizers}
    counts = {key: count_tokens(tokenizer, documents) for key, tokenizer in distinct_tokenizers.items()}
    return np.array([counts[id(tokenizer)] for tokenizer in tokenizers])


def count_expanded_tokens(tokenizer: bpe.Tokenizer, expansion_lengths: Array, documents: list[str]) -> Array:
    id_lists = tokenizer.encode_batch(documents)
    ids, document_offsets = np.concatenate(id_lists, dtype=np.intp), np.cumsum([0, *map(len, id_lists)])
    running_totals = (np.append(0, lengths.take(ids).cumsum()) for lengths in expansion_lengths)
    return np.array([np.diff(running_total[document_offsets]) for running_total in running_totals])


def has_sequential_ids(tokenizer: bpe.Tokenizer) -> bool:
    """Whether each merge creates the next id from two earlier ids, as after training from scratch."""
    vocabulary = tokenizer.vocabulary
    left_ids, right_ids, merged_ids = vocabulary.merge_ids.T
    return bool(
        not vocabulary.whole_chunks
        and np.array_equal(np.sort(vocabulary.byte_ids), np.arange(BYTE_COUNT))
        and np.array_equal(merged_ids, np.arange(BYTE_COUNT, len(vocabulary)))
        and (np.maximum(left_ids, right_ids) < merged_ids).all()
    )


def compute_expansion_lengths(tokenizer: bpe.Tokenizer, vocab_sizes: Sequence[int]) -> Array:
    """Return lengths[size, id]: the number of tokens that each id expands to at each size."""
    merges, lengths_by_size = tokenizer.vocabulary.merge_ids.tolist(), []
    for vocab_size in vocab_sizes:
        lengths = [1] * tokenizer.id_limit
        for left_id, right_id, merged_id in merges[vocab_size - BYTE_COUNT :]:
            lengths[merged_id] = lengths[left_id] + lengths[right_id]
        lengths_by_size.append(lengths)
    return np.array(lengths_by_size)
