"""A hash table that interns byte strings: it assigns the indexes 0, 1, 2... in insertion order.

It uses open addressing with linear probing. The trainer counts chunks with it, and the encoder caches them.
"""

from typing import NamedTuple

import numpy as np

from bpe.batches import BUFFER_PADDING, Array, Pieces
from bpe.engine.runtime.cache_prefetch import prefetch_element
from bpe.engine.runtime.jit import inline, inline_if_compiled, kernel

# Multiplying by a large odd constant mixes every input bit into the high bits of the product.
HASH_MULTIPLIER = 0x4F1BBCDCBFA53E0B
SECOND_HASH_MULTIPLIER = 0x2545F4914F6CDD1D
LOW_32_BITS = 0xFFFFFFFF
NOT_FOUND = -1

# Strings are hashed and compared in blocks of three 64-bit words. Most chunks fit in one block.
HASH_BLOCK_BYTES = len(BUFFER_PADDING)
# [length] -> three words that select the first `length` bytes of a block
PREFIX_MASKS = np.array(
    [
        np.frombuffer((b"\xff" * length).ljust(HASH_BLOCK_BYTES, b"\0"), "<i8")
        for length in range(HASH_BLOCK_BYTES + 1)
    ]
)


class StringTable(NamedTuple):
    slots: Array  # 0 if empty, else a hash in the high 32 bits, and the string's index + 1 in the low 32.
    bounds: Array  # String `i` is `buffer[bounds[i]:bounds[i + 1]]`.
    buffer: Array
    string_count: Array  # An array of one element, so that kernels can update it.


def build_string_table(strings: Pieces, extra_string_count: int, extra_byte_count: int) -> StringTable:
    """Return a hash table of the distinct `strings` with spare capacity, at a load factor of at most 0.5."""
    capacity = len(strings.bounds) - 1 + extra_string_count
    table = StringTable(
        slots=np.zeros(1 << (2 * capacity - 1).bit_length(), np.int64),
        bounds=np.zeros(capacity + 1, np.uint32),
        buffer=np.empty(len(strings.data) + extra_byte_count, np.uint8),
        string_count=np.zeros(1, np.int64),
    )
    intern_strings(table, strings.data, strings.bounds, np.empty(len(strings.bounds), np.uint32))
    return table


def get_strings(table: StringTable) -> Pieces:
    """Return a copy of the strings in `table`, in index order."""
    return Pieces(
        table.buffer[: count_used_bytes(table)].tobytes() + BUFFER_PADDING,
        table.bounds[: table.string_count[0] + 1].astype(np.int64),
    )


@inline_if_compiled
def count_used_bytes(table: StringTable) -> int:
    return int(np.int64(table.bounds[table.string_count[0]]))


@inline_if_compiled
def has_capacity(table: StringTable, extra_string_count: int, extra_byte_count: int) -> bool:
    has_byte_capacity = count_used_bytes(table) + extra_byte_count + len(BUFFER_PADDING) <= len(table.buffer)
    return bool(has_byte_capacity and table.string_count[0] + extra_string_count < len(table.bounds))


@kernel
def intern_strings(table: StringTable, buffer: bytes, bounds: Array, indexes: Array) -> None:
    """Insert each new string of `buffer` into `table`, and write every string's table index to `indexes`.

    The caller must ensure that `table` has the capacity for every string in `buffer`.
    """
    hashes = indexes  # The second loop overwrites each hash with the string's index.
    for input_index in range(len(bounds) - 1):  # Hashing first gives the prefetches time to complete.
        hashes[input_index] = hash_bytes(buffer, bounds[input_index], bounds[input_index + 1])
        prefetch_element(table.slots, hashes[input_index] & (len(table.slots) - 1))
    for input_index in range(len(bounds) - 1):
        indexes[input_index] = intern_string(
            table, buffer, bounds[input_index], bounds[input_index + 1], hashes[input_index]
        )


@inline
def find_slot(table: StringTable, buffer: bytes, start: int, end: int, string_hash: int) -> np.uint32:
    """Return the slot that holds `buffer[start:end]`, or the first empty slot of its probe sequence."""
    slot_mask = len(table.slots) - 1
    slot = np.uint32(string_hash & slot_mask)
    while table.slots[slot]:
        slot_value = table.slots[slot]
        if slot_value >> 32 == string_hash and is_string_equal(
            table, (slot_value & LOW_32_BITS) - 1, buffer, start, end
        ):
            break
        slot = np.uint32((slot + 1) & slot_mask)
    return slot


@inline
def find_string(table: StringTable, buffer: bytes, start: int, end: int) -> int:
    """Return the index of `buffer[start:end]`, or NOT_FOUND."""
    slot = find_slot(table, buffer, start, end, hash_bytes(buffer, start, end))
    return int(table.slots[slot] & LOW_32_BITS) - 1


@inline
def intern_string(table: StringTable, buffer: bytes, start: int, end: int, string_hash: int) -> int:
    """Return the index of `buffer[start:end]`, inserting the string if it is new."""
    slot = find_slot(table, buffer, start, end, string_hash)
    if table.slots[slot]:
        return int(table.slots[slot] & LOW_32_BITS) - 1
    string_index = int(table.string_count[0])
    copy_bytes(buffer, start, end - start, table.buffer, count_used_bytes(table))
    table.bounds[string_index + 1] = count_used_bytes(table) + end - start
    table.slots[slot] = np.int64(string_hash) << 32 | (string_index + 1)
    table.string_count[0] += 1
    return string_index


@inline
def truncate_table(table: StringTable, string_count: int) -> None:
    """Remove all but the first `string_count` strings from `table`.

    The retained strings were inserted first, so their probe sequences never cross a cleared slot.
    """
    for slot in range(len(table.slots)):
        if table.slots[slot] & LOW_32_BITS > string_count:
            table.slots[slot] = 0
    table.string_count[0] = string_count


@inline
def is_string_equal(table: StringTable, string_index: int, buffer: bytes, start: int, end: int) -> bool:
    """Return whether string `string_index` of `table` equals `buffer[start:end]`."""
    stored_start = np.int64(table.bounds[np.uint64(string_index)])
    length = end - start
    difference = (table.bounds[np.uint64(string_index + 1)] - stored_start) ^ length
    while True:
        stored_block = read_block(table.buffer, stored_start, length)
        query_block = read_block(buffer, start, length)
        difference |= (
            (stored_block[0] ^ query_block[0])
            | (stored_block[1] ^ query_block[1])
            | (stored_block[2] ^ query_block[2])
        )
        if difference or length <= HASH_BLOCK_BYTES:
            return bool(difference == 0)
        stored_start += HASH_BLOCK_BYTES
        start += HASH_BLOCK_BYTES
        length -= HASH_BLOCK_BYTES


@inline
def hash_bytes(buffer: bytes, start: int, end: int) -> int:
    """Return a 31-bit hash of `buffer[start:end]`."""
    hash_state = hash_block(np.int64(end - start), buffer, start, end)
    for offset in range(start + HASH_BLOCK_BYTES, end, HASH_BLOCK_BYTES):
        hash_state = hash_block(hash_state, buffer, offset, end)
    return int((hash_state * HASH_MULTIPLIER) >> 32 & 0x7FFFFFFF)


@inline
def hash_block(hash_state: np.int64, buffer: bytes, offset: int, end: int) -> np.int64:
    """Return the hash state after the block at `offset`."""
    first_word, second_word, third_word = read_block(buffer, offset, end - offset)
    return mix_bits(mix_bits(hash_state ^ first_word) ^ second_word * SECOND_HASH_MULTIPLIER ^ third_word)


@inline
def mix_bits(hash_state: np.int64) -> np.int64:
    product = hash_state * HASH_MULTIPLIER
    return product ^ (product >> 32)


@inline
def read_block(
    buffer: bytes | Array, offset: int | np.int64, length: int
) -> tuple[np.int64, np.int64, np.int64]:
    """Return the block at `offset` as three words, with the bytes after the first `length` set to zero."""
    masks = PREFIX_MASKS[np.uint64(min(length, HASH_BLOCK_BYTES))]
    return (
        read_word(buffer, offset) & masks[0],
        read_word(buffer, offset + 8) & masks[1],
        read_word(buffer, offset + 16) & masks[2],
    )


@inline
def read_word(buffer: bytes | Array, offset: int | np.int64) -> np.int64:
    """Return the eight bytes at `offset` as a little-endian integer. The loop compiles to a single load."""
    word = np.int64(0)
    for byte_index in range(8):
        word |= np.int64(buffer[np.uint64(offset) + np.uint64(byte_index)]) << (8 * byte_index)
    return word


@inline
def copy_bytes(
    source: bytes | Array, source_offset: int, length: int, destination: Array, destination_offset: int
) -> None:
    """Copy `length` bytes from `source` to `destination` in 64-bit words, writing up to 7 extra bytes."""
    while length > 0:
        word = read_word(source, source_offset)
        for byte_index in range(8):
            destination[np.uint64(destination_offset) + np.uint64(byte_index)] = (
                word >> (8 * byte_index) & 0xFF
            )
        source_offset += 8
        destination_offset += 8
        length -= 8
