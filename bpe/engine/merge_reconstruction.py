"""Reconstruct the merges of a rank file, which lists only tokens, from the splits of its tokens."""

import numpy as np

from bpe.batches import Array, Pieces
from bpe.engine.runtime.jit import kernel
from bpe.engine.runtime.string_table import NOT_FOUND, StringTable, build_string_table, find_string


def find_token_splits(tokens: Pieces) -> Array:
    """Return a (left index, right index, token index) row for each split of a token into two tokens."""
    table = build_string_table(tokens, extra_string_count=0, extra_byte_count=0)
    splits = np.empty((len(tokens.data), 3), np.int32)
    split_count = write_token_splits(table, tokens.data, tokens.bounds, splits)
    return splits[:split_count]


@kernel
def write_token_splits(table: StringTable, buffer: bytes, bounds: Array, splits: Array) -> int:
    """Write a row to `splits` for each split of a token into two tokens of `table`. Return the row count."""
    split_count = 0
    for token_index in range(len(bounds) - 1):
        start, end = bounds[token_index], bounds[token_index + 1]
        for offset in range(start + 1, end):
            left_index = find_string(table, buffer, start, offset)
            right_index = NOT_FOUND if left_index == NOT_FOUND else find_string(table, buffer, offset, end)
            if right_index != NOT_FOUND:
                splits[split_count, 0] = left_index
                splits[split_count, 1] = right_index
                splits[split_count, 2] = token_index
                split_count += 1
    return split_count
