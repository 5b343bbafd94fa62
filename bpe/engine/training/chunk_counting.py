"""Count the occurrences of each distinct chunk in a hash table."""

from collections.abc import Iterable

import numpy as np

from bpe import limits
from bpe.batches import Array, Pieces, pack_bytes
from bpe.engine.runtime import buffer_sizes
from bpe.engine.runtime.jit import resize_array
from bpe.engine.runtime.string_table import (
    build_string_table,
    count_used_bytes,
    get_strings,
    has_capacity,
    intern_strings,
)
from bpe.errors import TextError


def accumulate_chunk_counts(batches: Iterable[tuple[Pieces, Array | None]]) -> tuple[Pieces, Array]:
    """Return the distinct chunks in order of first occurrence, and their counts.

    Each batch holds chunks and their weights. If the weights are None, each chunk counts once.
    """
    table = build_string_table(pack_bytes([]), extra_string_count=0, extra_byte_count=0)
    counts = np.zeros(0, np.int64)
    for (chunk_bytes, chunk_bounds), weights in batches:
        for start in range(0, len(chunk_bounds) - 1, buffer_sizes.COUNTING_WINDOW_CHUNKS):
            window_bounds = chunk_bounds[start : start + buffer_sizes.COUNTING_WINDOW_CHUNKS + 1]
            chunk_count, byte_count = len(window_bounds) - 1, int(window_bounds[-1] - window_bounds[0])
            if not has_capacity(table, chunk_count, byte_count):
                distinct_count = int(table.string_count[0])
                table = build_string_table(
                    get_strings(table),
                    extra_string_count=2 * distinct_count + chunk_count,
                    extra_byte_count=4 * count_used_bytes(table) + byte_count,
                )
                counts = resize_array(counts[:distinct_count], len(table.bounds))
            indexes = np.empty(chunk_count, np.uint32)
            intern_strings(table, chunk_bytes, window_bounds, indexes)
            np.add.at(counts, indexes, 1 if weights is None else weights[start : start + chunk_count])
            check_distinct_chunk_bytes(count_used_bytes(table))
    return get_strings(table), counts[: table.string_count[0]].copy()


def check_distinct_chunk_bytes(byte_count: int) -> None:
    if byte_count > limits.MAX_DISTINCT_CHUNK_BYTES:
        raise TextError(
            f"The distinct chunks total at least {byte_count:,} bytes, over the limit of "
            f"{limits.MAX_DISTINCT_CHUNK_BYTES:,}. Train on less text, or with a pattern that splits words."
        )
