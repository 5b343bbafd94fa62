"""A cuckoo hash table from a pair of ids to its rank, the most frequent lookup in the merge loop.

Each pair is in one of two slots, so a lookup reads both and never probes further. It has no branch to
mispredict, which makes it much faster than linear probing.
"""

import numpy as np

from bpe.batches import Array
from bpe.engine.runtime.jit import inline, kernel
from bpe.engine.runtime.string_table import HASH_MULTIPLIER, SECOND_HASH_MULTIPLIER
from bpe.errors import VocabularyError
from bpe.limits import ID_BITS, MAX_MERGES, RANK_BITS

NO_RANK = MAX_MERGES  # Greater than every valid rank.
EMPTY_SLOT = -1  # An occupied slot packs a left id, a right id and their rank.
MAX_EVICTIONS = 500
MAX_SLOTS = 1 << 26  # The hashes have 26 bits.


def build_rank_table(merge_ids: Array) -> Array:
    """Return the slots of a hash table from pair to rank. Row `rank` of `merge_ids` starts with the pair."""
    slots = np.full(2 << (len(merge_ids) * 9 // 8).bit_length(), EMPTY_SLOT, np.int64)
    while not fill_rank_table(slots, merge_ids):  # In rare cases the evictions form a cycle.
        if len(slots) >= MAX_SLOTS:
            raise VocabularyError(
                f"The {len(merge_ids):,} merges have too many hash collisions for {len(slots):,} slots."
            )
        slots = np.full(2 * len(slots), EMPTY_SLOT, np.int64)
    return slots


@inline
def make_pair_key(left_id: int, right_id: int) -> np.int64:
    return np.int64(left_id) << ID_BITS | np.int64(right_id)


@inline
def compute_candidate_slots(slots: Array, key: np.int64) -> tuple[np.uint64, np.uint64]:
    """Return the indexes of the two slots that may hold the pair key `key`."""
    slot_mask = len(slots) - 1
    return (
        np.uint64(key * HASH_MULTIPLIER >> 38 & slot_mask),
        np.uint64(key * SECOND_HASH_MULTIPLIER >> 38 & slot_mask),
    )


@inline
def get_pair_rank(slots: Array, left_id: int, right_id: int) -> np.int64:
    """Return the rank of the merge of `left_id` and `right_id`, or NO_RANK."""
    key = make_pair_key(left_id, right_id)
    first_slot, second_slot = compute_candidate_slots(slots, key)
    # The XOR cancels a matching key and leaves the rank. Any other slot gives at least NO_RANK,
    # and so does the negative key of a pair that contains NO_TOKEN.
    shifted_key = key << RANK_BITS
    first_rank = np.uint64(slots[first_slot] ^ shifted_key)
    second_rank = np.uint64(slots[second_slot] ^ shifted_key)
    return np.int64(min(first_rank, second_rank, np.uint64(NO_RANK)))


@kernel
def fill_rank_table(slots: Array, merge_ids: Array) -> bool:
    """Insert each row of `merge_ids` into `slots`. Return False if `slots` is too small."""
    for rank in range(len(merge_ids) - 1, -1, -1):  # In reverse, so that a duplicate pair gets its last rank.
        left_id, right_id = merge_ids[rank, 0], merge_ids[rank, 1]
        packed_merge = make_pair_key(left_id, right_id) << RANK_BITS | rank
        if get_pair_rank(slots, left_id, right_id) == NO_RANK and not insert_merge(slots, packed_merge):
            return False
    return True


@inline
def insert_merge(slots: Array, packed_merge: np.int64) -> bool:
    """Insert `packed_merge`, moving each evicted merge to its other slot. Return False at MAX_EVICTIONS."""
    first_slot, second_slot = compute_candidate_slots(slots, packed_merge >> RANK_BITS)
    slot = first_slot if slots[first_slot] == EMPTY_SLOT else second_slot
    for _ in range(MAX_EVICTIONS):
        slots[slot], packed_merge = packed_merge, slots[slot]
        if packed_merge == EMPTY_SLOT:
            return True
        first_slot, second_slot = compute_candidate_slots(slots, packed_merge >> RANK_BITS)
        slot = second_slot if slot == first_slot else first_slot
    return False
