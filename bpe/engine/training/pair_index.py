"""An inverted index from each pair to its positions. It applies a merge and updates the counts incrementally.

`minimal.train` recounts all pairs after every merge. Here each distinct chunk is stored once, and each pair
has a list of its *positions*, so a merge visits only the occurrences of its own pair. Position `p` is the
boundary between the initial tokens `p - 1` and `p`, and its *cell* holds the pair that now meets there. Cells
never move: the previous pair is at `p` minus the length of the left token, and the next pair is at `p` plus
the length of the right token.

    bytes                t         h         e         m
    initial cells    -      t+h       h+e       e+m       -
    after h+e        -      t+he       -        he+m      -

All occurrences of a pair are created together: initially, or by the merge that creates the newer of its two
tokens. So its position list is written once, and afterwards its count can only decrease.
"""

from typing import NamedTuple

import numpy as np

from bpe.batches import Array
from bpe.engine.runtime import buffer_sizes
from bpe.engine.runtime.cache_prefetch import prefetch_element
from bpe.engine.runtime.jit import Record, inline, kernel, make_record_dtype
from bpe.engine.runtime.string_table import HASH_MULTIPLIER
from bpe.limits import ID_BITS

NO_PAIR = -1
PREFETCH_DISTANCE = 32

# `pair_id` is NO_PAIR between two chunks and inside a token.
CELL_DTYPE = make_record_dtype(pair_id=np.int32, chunk_index=np.uint32)
# A pair's position list is `positions[list_start:list_start + list_length]`, in ascending order.
# It includes stale positions, where a later merge has replaced the pair.
PAIR_DTYPE = make_record_dtype(
    count=np.int64, left=np.int32, right=np.int32, list_start=np.uint32, list_length=np.uint32
)
OCCURRENCE_DTYPE = make_record_dtype(pair_id=np.uint32, position=np.uint32)
INDEX_COUNTERS_DTYPE = make_record_dtype(
    pair_count=np.int64,  # The elements of `pairs` in use.
    position_count=np.int64,  # The elements of `positions` in use.
    listed_pair_count=np.int64,  # The pairs that have a position list: all but those of the current merge.
    token_count=np.int64,  # The length of the corpus in tokens.
)


class PairIndex(NamedTuple):
    cells: Array  # [position] -> a CELL_DTYPE record
    chunk_counts: Array  # [chunk] -> its number of occurrences
    token_lengths: Array  # [token] -> its length in initial tokens
    pair_id_ranges: Array  # [token] -> the range of the pair ids that its merge created
    pairs: Array  # [pair id] -> a PAIR_DTYPE record. Pair ids are assigned in order of creation.
    positions: Array  # The concatenated position lists of all pairs.
    new_occurrences: Array  # The occurrences that the current merge has created.
    new_pair_slots: Array  # A hash table of the pair ids that the current merge has created.
    counters: Array  # One INDEX_COUNTERS_DTYPE record.


def build_pair_index(tokens: Array, bounds: Array, chunk_counts: Array, token_capacity: int) -> PairIndex:
    """Index the pairs of each chunk `tokens[bounds[i]:bounds[i + 1]]`, weighted by `chunk_counts[i]`."""
    token_count = len(tokens)
    alphabet_size = int(tokens.max(initial=0)) + 1
    max_initial_pairs = min(token_count, alphabet_size**2)
    max_new_pairs = max(max_initial_pairs, min(token_count, 2 * token_capacity))
    pair_index = PairIndex(
        cells=np.empty(token_count + 1, CELL_DTYPE),
        chunk_counts=np.ascontiguousarray(chunk_counts),
        token_lengths=np.ones(token_capacity, np.int32),
        pair_id_ranges=np.zeros((token_capacity, 2), np.int64),
        pairs=np.empty(max_initial_pairs + int(token_count * buffer_sizes.EXTRA_PAIRS_PER_TOKEN), PAIR_DTYPE),
        # Each position is stored once initially, and its merge stores its two neighbors again.
        positions=np.empty(3 * token_count, np.uint32),
        new_occurrences=np.empty(token_count, OCCURRENCE_DTYPE),
        # The slot count is a power of two, for a load factor of at most 0.5.
        new_pair_slots=np.full(2 << max_new_pairs.bit_length(), NO_PAIR, np.int32),
        counters=np.zeros(1, INDEX_COUNTERS_DTYPE),
    )
    index_initial_pairs(pair_index, tokens, bounds)
    pair_index.pair_id_ranges[:alphabet_size, 1] = pair_index.counters[0].pair_count
    return pair_index


@kernel
def index_initial_pairs(pair_index: PairIndex, tokens: Array, bounds: Array) -> None:
    """Fill the cells, pair counts and position lists of the empty `pair_index` from `tokens`."""
    cells = pair_index.cells
    for chunk_index, weight in enumerate(pair_index.chunk_counts):
        pair_index.counters[0].token_count += weight * (bounds[chunk_index + 1] - bounds[chunk_index])
        cells[bounds[chunk_index]].pair_id = NO_PAIR
        for position in range(bounds[chunk_index] + 1, bounds[chunk_index + 1]):
            cell = cells[np.uint64(position)]
            cell.pair_id = increment_new_pair(pair_index, tokens[position - 1], tokens[position], weight)
            cell.chunk_index = chunk_index
    cells[-1].pair_id = NO_PAIR
    reserve_position_lists(pair_index)
    for position in range(len(cells) - 1, -1, -1):
        if cells[np.uint64(position)].pair_id != NO_PAIR:
            prepend_position(pair_index, cells[np.uint64(position)].pair_id, position)


@kernel
def merge_pair(pair_index: PairIndex, pair_id: int, new_token: int) -> bool:
    """Replace `x a b y` with `x ab y` at each position of the pair `a b`, where `ab` is `new_token`.

    Return False, without modifying `pair_index`, if `pair_index.pairs` is too small.
    """
    cells, pair, counters = pair_index.cells, pair_index.pairs[pair_id], pair_index.counters[0]
    # A merge creates at most two pairs per position, and at most two per token `x`: `x ab` and `ab x`.
    if counters.pair_count + 2 * min(int(pair.list_length), new_token + 1) > len(pair_index.pairs):
        return False
    left_length, right_length = pair_index.token_lengths[pair.left], pair_index.token_lengths[pair.right]
    pair_index.token_lengths[new_token] = left_length + right_length
    positions = pair_index.positions[pair.list_start : pair.list_start + pair.list_length]
    occurrence_count = 0
    for list_index, position in enumerate(positions):
        prefetch_next_positions(pair_index, positions, list_index, left_length, right_length)
        if cells[position].pair_id != pair_id:  # A stale position, or an overlap as in `a a a`.
            continue
        weight = pair_index.chunk_counts[cells[position].chunk_index]
        cells[position].pair_id = NO_PAIR
        counters.token_count -= weight
        left_position, right_position = np.uint32(position - left_length), np.uint32(position + right_length)
        if cells[left_position].pair_id != NO_PAIR:  # The pair `x a` becomes `x ab`.
            previous_token = decrement_pair(pair_index, cells[left_position].pair_id, weight).left
            cells[left_position].pair_id = increment_new_pair(pair_index, previous_token, new_token, weight)
            pair_index.new_occurrences[occurrence_count].pair_id = cells[left_position].pair_id
            pair_index.new_occurrences[occurrence_count].position = left_position
            occurrence_count += 1
        if cells[right_position].pair_id != NO_PAIR:  # The pair `b y` becomes `ab y`.
            next_token = decrement_pair(pair_index, cells[right_position].pair_id, weight).right
            cells[right_position].pair_id = increment_new_pair(pair_index, new_token, next_token, weight)
            pair_index.new_occurrences[occurrence_count].pair_id = cells[right_position].pair_id
            pair_index.new_occurrences[occurrence_count].position = right_position
            occurrence_count += 1
    pair.count = 0
    pair_index.pair_id_ranges[new_token, 0] = counters.listed_pair_count
    pair_index.pair_id_ranges[new_token, 1] = counters.pair_count
    reserve_position_lists(pair_index)
    for occurrence in pair_index.new_occurrences[:occurrence_count][::-1]:
        prepend_position(pair_index, occurrence.pair_id, occurrence.position)
    return True


@inline
def decrement_pair(pair_index: PairIndex, pair_id: int, weight: int) -> Record:
    """Subtract `weight` from the count of the pair `pair_id`, and return the pair's record."""
    pair = pair_index.pairs[np.uint32(pair_id)]
    pair.count -= weight
    return pair


@inline
def increment_new_pair(pair_index: PairIndex, left_id: int, right_id: int, weight: int) -> int:
    """Add `weight` to the count of a pair that the current merge creates, and return the pair's id."""
    slots, counters = pair_index.new_pair_slots, pair_index.counters[0]
    slot_mask = len(slots) - 1
    slot = np.uint32((np.int64(left_id) << ID_BITS | np.int64(right_id)) * HASH_MULTIPLIER >> 32 & slot_mask)
    # A slot that holds a pair from an earlier merge counts as empty, so the table is never cleared.
    while slots[slot] >= counters.listed_pair_count:
        pair = pair_index.pairs[np.uint32(slots[slot])]
        if pair.left == left_id and pair.right == right_id:
            pair.count += weight
            pair.list_length += 1
            return int(slots[slot])
        slot = np.uint32((slot + 1) & slot_mask)
    pair = pair_index.pairs[counters.pair_count]
    slots[slot] = counters.pair_count
    pair.left, pair.right, pair.count, pair.list_length = left_id, right_id, weight, 1
    counters.pair_count += 1
    return int(slots[slot])


@inline
def reserve_position_lists(pair_index: PairIndex) -> None:
    """Reserve a range of `pair_index.positions` for each new pair, for `prepend_position` to fill."""
    counters = pair_index.counters[0]
    for pair in pair_index.pairs[counters.listed_pair_count : counters.pair_count]:
        counters.position_count += pair.list_length
        pair.list_start = counters.position_count  # The end of the range, since the list is still empty.
    counters.listed_pair_count = counters.pair_count


@inline
def prepend_position(pair_index: PairIndex, pair_id: int, position: int) -> None:
    pair = pair_index.pairs[np.uint32(pair_id)]
    pair.list_start -= 1
    pair_index.positions[pair.list_start] = position


@inline
def find_first_position(pair_index: PairIndex, pair_id: int) -> int:
    """Return the first position of the pair `pair_id`, and remove earlier, stale positions from its list."""
    pair = pair_index.pairs[pair_id]
    while pair_index.cells[pair_index.positions[pair.list_start]].pair_id != pair_id:
        pair.list_start += 1
        pair.list_length -= 1
    return int(pair_index.positions[pair.list_start])


@kernel
def find_pair_id(pair_index: PairIndex, left_id: int, right_id: int) -> int:
    """Return the id of the pair of `left_id` and `right_id`, or NO_PAIR."""
    newer_id = max(left_id, right_id)  # The merge that created this token also created the pair.
    for pair_id in range(pair_index.pair_id_ranges[newer_id, 0], pair_index.pair_id_ranges[newer_id, 1]):
        if pair_index.pairs[pair_id].left == left_id and pair_index.pairs[pair_id].right == right_id:
            return pair_id
    return NO_PAIR


@inline
def prefetch_next_positions(
    pair_index: PairIndex, positions: Array, list_index: int, left_length: int, right_length: int
) -> None:
    """Prefetch the cells, pairs and chunk count that `merge_pair` reads for positions after `list_index`."""
    far_position = positions[np.uint64(min(list_index + PREFETCH_DISTANCE, len(positions) - 1))]
    near_position = positions[np.uint64(min(list_index + PREFETCH_DISTANCE // 4, len(positions) - 1))]
    prefetch_element(pair_index.cells, far_position - left_length)
    prefetch_element(pair_index.cells, far_position + right_length)
    prefetch_element(pair_index.pairs, pair_index.cells[np.uint64(near_position - left_length)].pair_id)
    prefetch_element(pair_index.pairs, pair_index.cells[np.uint64(near_position + right_length)].pair_id)
    prefetch_element(pair_index.chunk_counts, pair_index.cells[near_position].chunk_index)
