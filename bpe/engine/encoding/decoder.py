"""Decode ids to bytes."""

import struct
from collections.abc import Iterable, Mapping
from itertools import filterfalse

import numpy as np

from bpe.batches import BUFFER_PADDING, Array, pack_bytes
from bpe.engine.runtime.jit import kernel
from bpe.engine.runtime.string_table import copy_bytes
from bpe.errors import VocabularyError

type Ids = Iterable[int] | Array


class Decoder:
    """Concatenates the bytes of tokens, given their ids."""

    def __init__(self, tokens: Mapping[int, bytes]) -> None:
        self.token_bytes, bounds = pack_bytes(list(tokens.values()))
        # [id] -> the token's start in `token_bytes` and its length, or -1 for an unassigned id
        self.token_spans = np.full((max(tokens, default=0) + 1, 2), -1, np.int32)
        self.token_spans[list(tokens)] = np.column_stack([bounds[:-1], np.diff(bounds)])

    def decode(self, ids: Ids) -> Array:
        """Return the bytes of `ids` as a uint8 array."""
        id_array = convert_ids_to_array(ids)
        byte_count = count_decoded_bytes(self.token_spans, id_array)
        if byte_count < 0:
            raise make_invalid_id_error(id_array[~byte_count])
        output_buffer = np.empty(byte_count + len(BUFFER_PADDING), np.uint8)
        concatenate_tokens(self.token_bytes, self.token_spans, id_array, output_buffer)
        return output_buffer[:byte_count]


def convert_ids_to_array(ids: Ids) -> Array:
    """Convert `ids` to a read-only int64 array. Raise VocabularyError if an id is not an integer."""
    if isinstance(ids, np.ndarray) and ids.ndim != 1:
        raise VocabularyError(f"ids must be one-dimensional, not an array of shape {ids.shape}.")
    if isinstance(ids, np.ndarray) and np.can_cast(ids.dtype, np.int64):
        return np.frombuffer(ids.astype(np.int64, copy=False).tobytes(), np.int64)
    if not isinstance(ids, Iterable) or isinstance(ids, str | bytes):
        raise VocabularyError(f"ids must be a list or array of integers, not {type(ids).__name__}.")
    ids = ids if isinstance(ids, list) else list(ids)
    try:
        return np.frombuffer(struct.Struct(f"{len(ids)}q").pack(*ids), np.int64)
    except struct.error, TypeError:
        raise make_invalid_id_error(next(filterfalse(is_int64, ids))) from None


def is_int64(token_id: object) -> bool:
    return isinstance(token_id, int | np.integer) and -(2**63) <= int(token_id) < 2**63


def make_invalid_id_error(token_id: object) -> VocabularyError:
    if isinstance(token_id, int | np.integer):
        return VocabularyError(f"The id {token_id} is not in this vocabulary.")
    return VocabularyError(f"An id must be an integer, not the {type(token_id).__name__} {token_id!r:.60}.")


@kernel
def count_decoded_bytes(token_spans: Array, ids: Array) -> int:
    """Return the total length of the tokens, or `~index` (a negative number) if `ids[index]` is unknown."""
    byte_count = 0
    for index in range(len(ids)):
        if not 0 <= ids[index] < len(token_spans) or token_spans[ids[index], 1] < 0:
            return ~index
        byte_count += int(token_spans[ids[index], 1])
    return byte_count


@kernel
def concatenate_tokens(token_bytes: bytes, token_spans: Array, ids: Array, output_buffer: Array) -> None:
    """Write the bytes of `ids` to `output_buffer`."""
    offset = 0
    for token_id in ids:
        start, length = int(token_spans[token_id, 0]), int(token_spans[token_id, 1])
        copy_bytes(token_bytes, start, length, output_buffer, offset)
        offset += length
