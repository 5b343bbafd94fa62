"""The training loop: take the highest-scoring pair from the heap, merge it, and repeat.

`run_training_loop` is that loop as one kernel. When Python must run between merges, as for a score function
or parity, `merge_selection` takes the same steps through `find_best_pairs` and `apply_merge`.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bpe.batches import Array
from bpe.engine.runtime import buffer_sizes
from bpe.engine.runtime.jit import call_without_dispatch, kernel, resize_array
from bpe.engine.training.heap import (
    HEAP_COUNTERS_DTYPE,
    HEAP_ENTRY_DTYPE,
    Heap,
    collect_unscored_entries,
    pop_root,
    push_entries,
)
from bpe.engine.training.pair_index import NO_PAIR, PairIndex, build_pair_index, find_pair_id, merge_pair
from bpe.engine.training.scoring import PairScorer
from bpe.engine.training.tie_breaking import TrainingVocabulary
from bpe.minimal import Score

type CountedPair = Sequence[int]  # The left token, the right token and the pair's count.


@kernel
def run_training_loop(pair_index: PairIndex, heap: Heap, first_new_token: int, merges: Array) -> int:
    """Merge the most frequent pairs, writing (left, right, count) rows to `merges`. Return the row count.

    The row count is 0 only if `heap` is empty or `pair_index.pairs` is too small.
    """
    # Return early after MERGE_BATCH_POSITIONS new positions, so that Python can handle KeyboardInterrupt.
    max_position_count = pair_index.counters[0].position_count + buffer_sizes.MERGE_BATCH_POSITIONS
    for merge_count in range(len(merges)):
        unscored_count = collect_unscored_entries(pair_index, heap)
        push_entries(heap, heap.unscored_entries[:unscored_count])
        if heap.counters[0].entry_count == 0 or pair_index.counters[0].position_count > max_position_count:
            return merge_count
        best_entry = heap.entries[0]  # The merge makes this entry stale, so the next iteration removes it.
        merges[merge_count, 0] = best_entry.left
        merges[merge_count, 1] = best_entry.right
        merges[merge_count, 2] = best_entry.count
        if not merge_pair(pair_index, best_entry.pair_id, first_new_token + merge_count):
            return merge_count
    return len(merges)


class TokenizedChunks(NamedTuple):
    """Chunks as token ids: chunk `i` is `tokens[bounds[i]:bounds[i + 1]]` and occurs `counts[i]` times."""

    tokens: Array
    bounds: Array
    counts: Array


class MergeLearner:
    """Learns merges from one corpus, in batches or one at a time, using a pair index and a heap."""

    def __init__(
        self,
        chunks: TokenizedChunks,
        vocabulary: TrainingVocabulary,
        score_function: Score | None = None,
        unweighted_counts: Array | None = None,
    ) -> None:
        self.vocabulary = vocabulary
        self.scorer = None if score_function is None else PairScorer(score_function, vocabulary)
        self.merge_count = 0
        self.pair_index = build_pair_index(*chunks, vocabulary.capacity)
        heap_entries, unscored_entries = np.empty((2, len(self.pair_index.pairs)), HEAP_ENTRY_DTYPE)
        self.heap = Heap(
            heap_entries,
            unscored_entries,
            counters=np.zeros(1, HEAP_COUNTERS_DTYPE),
            tie_order=vocabulary.tie_order,
            is_first_seen_rule=vocabulary.tie_rule == "first-seen",
        )
        # `unweighted_learner` applies the same merges to the same chunks, so it assigns the same pair ids.
        self.unweighted_learner: MergeLearner | None = None
        if score_function is not None and unweighted_counts is not None:
            self.unweighted_learner = MergeLearner(chunks._replace(counts=unweighted_counts), vocabulary)

    def merge_most_frequent_pairs(self, max_merges: int) -> list[CountedPair]:
        """Apply up to `max_merges` merges, and return the merged pairs: an empty list if no pair remains."""
        merges = np.empty((max_merges, 3), np.int64)
        first_new_token = len(self.vocabulary.tokens)
        while not (merge_count := run_training_loop(self.pair_index, self.heap, first_new_token, merges)):
            if self.heap.counters[0].entry_count == 0:
                return []
            self.double_pair_capacity()
        merged_pairs: list[CountedPair] = merges[:merge_count].tolist()
        self.vocabulary.add_merged_tokens(merged_pairs)
        return merged_pairs

    def find_best_pairs(self, max_pair_count: int) -> list[CountedPair]:
        """Return up to `max_pair_count` pairs, highest score first, without applying a merge."""
        heap = self.heap
        unscored_count = call_without_dispatch(collect_unscored_entries, self.pair_index, heap)
        unscored_entries = heap.unscored_entries[:unscored_count]
        if self.scorer:
            self.scorer.score_entries(unscored_entries)
            if self.unweighted_learner:
                self.scorer.apply_unweighted_counts(unscored_entries, self.unweighted_learner.pair_index)
        call_without_dispatch(push_entries, heap, unscored_entries)
        if heap.counters["entry_count"][0] == 0:
            return []
        _, count, _, left_token, right_token, _ = heap.entries.item(0)
        if max_pair_count == 1:
            return [(left_token, right_token, count)]
        # A heap exposes only its root, so pop the root to find the next best pairs, then push it back.
        root_entry = heap.entries[:1].copy()
        call_without_dispatch(pop_root, heap)
        next_best_pairs = self.find_best_pairs(max_pair_count - 1)
        call_without_dispatch(push_entries, heap, root_entry)
        return [(left_token, right_token, count), *next_best_pairs]

    def apply_merge(self, left_id: int, right_id: int, new_id: int) -> None:
        """Merge `left_id` and `right_id` into `new_id`, if the pair occurs in this corpus."""
        pair_id = call_without_dispatch(find_pair_id, self.pair_index, left_id, right_id)
        while pair_id != NO_PAIR and not call_without_dispatch(merge_pair, self.pair_index, pair_id, new_id):
            self.double_pair_capacity()
        if self.unweighted_learner:
            self.unweighted_learner.apply_merge(left_id, right_id, new_id)
        self.merge_count += 1
        if self.scorer and self.merge_count.bit_count() == 1:  # After 1, 2, 4, 8... merges.
            self.scorer.check_monotonicity(self.pair_index)

    def get_token_count(self) -> int:
        """Return the length of the corpus in tokens, after the merges so far."""
        return int(self.pair_index.counters["token_count"][0])

    def double_pair_capacity(self) -> None:
        """Reallocate the arrays of `pair_index` and `heap` to hold twice as many pairs."""
        capacity = 2 * len(self.pair_index.pairs) + 1
        self.pair_index = self.pair_index._replace(pairs=resize_array(self.pair_index.pairs, capacity))
        self.heap = self.heap._replace(
            entries=resize_array(self.heap.entries, capacity),
            unscored_entries=np.empty(capacity, HEAP_ENTRY_DTYPE),
        )
