"""Decode UTF-8 in a kernel. The input is always valid, because it comes from a `str`."""

import numpy as np

from bpe.batches import Array
from bpe.engine.runtime.jit import inline


@inline
def decode_character(buffer: bytes | Array, offset: int) -> tuple[int, int]:
    """Return the code point at `offset`, and the length of its UTF-8 encoding."""
    lead_byte = read_byte(buffer, offset)
    if lead_byte < 0x80:
        return lead_byte & 0x7F, 1
    second_byte = read_byte(buffer, offset + 1) & 0x3F
    if lead_byte < 0xE0:
        return (lead_byte & 0x1F) << 6 | second_byte, 2
    third_byte = read_byte(buffer, offset + 2) & 0x3F
    if lead_byte < 0xF0:
        return (lead_byte & 0x0F) << 12 | second_byte << 6 | third_byte, 3
    return (lead_byte & 0x07) << 18 | second_byte << 12 | third_byte << 6 | read_byte(
        buffer, offset + 3
    ) & 0x3F, 4


@inline
def read_byte(buffer: bytes | Array, offset: int) -> int:
    """Return `buffer[offset]` widened to 64 bits. In uncompiled code, shifting a uint8 would overflow."""
    return int(np.int64(buffer[np.uint64(offset)]))
