"""A binary max-heap of pairs by score, so that selecting a merge does not scan every count.

The heap is updated lazily. A merge lowers the counts of many pairs, but leaves their entries unchanged. Such
a *stale* entry can only have too high a score, so it is harmless until it reaches the root. Then it is
popped, scored again and pushed back.
"""

from typing import NamedTuple

import numpy as np

from bpe.batches import Array
from bpe.engine.runtime.jit import Record, inline, kernel, make_record_dtype
from bpe.engine.training.pair_index import PairIndex, find_first_position

# `count` is the pair's count when it was scored. `first_position` is 0 unless the tie rule is "first-seen".
HEAP_ENTRY_DTYPE = make_record_dtype(
    score=np.int64, count=np.int64, first_position=np.int32, left=np.int32, right=np.int32, pair_id=np.int32
)
# Pairs with an id of `next_pair_id` or higher are new: they have not been in the heap yet.
HEAP_COUNTERS_DTYPE = make_record_dtype(entry_count=np.int64, next_pair_id=np.int64)


class Heap(NamedTuple):
    entries: Array  # Entry 0 is the root, and the children of entry n are 2n + 1 and 2n + 2.
    unscored_entries: Array  # A buffer of entries that must be scored before they are pushed.
    counters: Array  # One HEAP_COUNTERS_DTYPE record.
    tie_order: Array  # [token] -> its sort key in a tie. The pair with the lower key is merged first.
    is_first_seen_rule: bool


@kernel
def collect_unscored_entries(pair_index: PairIndex, heap: Heap) -> int:
    """Fill `heap.unscored_entries` with the new pairs and the stale root entries. Return their count."""
    counters = heap.counters[0]
    unscored_count = 0
    for pair_id in range(counters.next_pair_id, pair_index.counters[0].pair_count):
        unscored_count = append_unscored_entry(pair_index, heap, unscored_count, pair_id)
    counters.next_pair_id = pair_index.counters[0].pair_count
    while counters.entry_count and heap.entries[0].count != pair_index.pairs[heap.entries[0].pair_id].count:
        unscored_count = append_unscored_entry(pair_index, heap, unscored_count, heap.entries[0].pair_id)
        pop_root(heap)
    return unscored_count


@inline
def append_unscored_entry(pair_index: PairIndex, heap: Heap, unscored_count: int, pair_id: int) -> int:
    """Append pair `pair_id` to `heap.unscored_entries` if its count is positive. Return the new length."""
    pair, heap_entry = pair_index.pairs[pair_id], heap.unscored_entries[unscored_count]
    if pair.count == 0:
        return unscored_count
    heap_entry.pair_id, heap_entry.left, heap_entry.right = pair_id, pair.left, pair.right
    heap_entry.score = heap_entry.count = pair.count
    heap_entry.first_position = find_first_position(pair_index, pair_id) if heap.is_first_seen_rule else 0
    return unscored_count + 1


@kernel
def push_entries(heap: Heap, new_entries: Array) -> None:
    """Push each of `new_entries` that has a positive score onto `heap`, using sift-up."""
    for new_entry in new_entries:
        if new_entry.score > 0:
            node_index = heap.counters[0].entry_count
            heap.counters[0].entry_count += 1
            while node_index and has_higher_priority(
                new_entry, heap.entries[(node_index - 1) // 2], heap.tie_order
            ):
                heap.entries[node_index] = heap.entries[(node_index - 1) // 2]
                node_index = (node_index - 1) // 2
            heap.entries[node_index] = new_entry


@kernel
def pop_root(heap: Heap) -> None:
    """Remove the root of `heap`: move the last entry to the root, and restore the order by sift-down."""
    heap.counters[0].entry_count -= 1
    entries = heap.entries
    entry_count = heap.counters[0].entry_count  # Also the index of the entry to sift down.
    node_index = 0
    while 2 * node_index + 1 < entry_count:
        child_index = 2 * node_index + 1
        if child_index + 1 < entry_count and has_higher_priority(
            entries[child_index + 1], entries[child_index], heap.tie_order
        ):
            child_index += 1
        if not has_higher_priority(entries[child_index], entries[entry_count], heap.tie_order):
            break
        entries[node_index] = entries[child_index]
        node_index = child_index
    entries[node_index] = entries[entry_count]


@inline
def has_higher_priority(heap_entry: Record, other_entry: Record, tie_order: Array) -> bool:
    """Return whether `heap_entry` precedes `other_entry` by score, first position, left and right token."""
    if heap_entry.score != other_entry.score:
        return bool(heap_entry.score > other_entry.score)
    if heap_entry.first_position != other_entry.first_position:
        return bool(heap_entry.first_position < other_entry.first_position)
    if heap_entry.left != other_entry.left:
        return bool(tie_order[heap_entry.left] < tie_order[other_entry.left])
    return bool(tie_order[heap_entry.right] < tie_order[other_entry.right])
