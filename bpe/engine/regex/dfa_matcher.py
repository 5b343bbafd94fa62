"""Split text into chunks by running a DFA. Unmatched text between two matches is also a chunk."""

import numpy as np

from bpe.batches import Array, Pieces
from bpe.engine.regex.dfa import DEAD_STATE, START_STATE, compile_dfa
from bpe.engine.regex.errors import make_timeout_error
from bpe.engine.regex.utf8 import decode_character
from bpe.engine.runtime.jit import call_without_dispatch, inline, kernel

# A pattern such as `a*b|a` reads to the end of "aaa..." for every chunk, which takes quadratic time.
# The read limit bounds the number of bytes that are read more than once.
BASE_READ_LIMIT, READ_LIMIT_PER_BYTE = 200_000_000, 100
OVER_READ_LIMIT = -1


def split_with_dfa(stage_regex: str, pieces: Pieces) -> Array | None:
    """Split `pieces` with `stage_regex` and return the chunk bounds, or None if the regex has no DFA."""
    dfa = compile_dfa(stage_regex)
    if dfa is None:
        return None
    text_bytes, piece_bounds = pieces
    chunk_bounds = np.empty(len(text_bytes), np.int64)
    bound_count = call_without_dispatch(
        write_dfa_chunk_bounds,
        dfa.code_point_classes,
        dfa.transitions,
        text_bytes,
        piece_bounds,
        chunk_bounds,
    )
    if bound_count == OVER_READ_LIMIT:
        raise make_timeout_error(stage_regex)
    return chunk_bounds[:bound_count]


@kernel
def write_dfa_chunk_bounds(
    code_point_classes: Array, transitions: Array, text_bytes: bytes, piece_bounds: Array, chunk_bounds: Array
) -> int:
    """Split each piece of `text_bytes` into `chunk_bounds`. Return the bound count, or OVER_READ_LIMIT."""
    chunk_bounds[0] = 0
    bound_count = 1
    remaining_reads = BASE_READ_LIMIT + READ_LIMIT_PER_BYTE * len(text_bytes)
    for piece_end in piece_bounds[1:]:
        gap_bound_count = 0  # The value of `bound_count` directly after a chunk of unmatched text.
        while chunk_bounds[bound_count - 1] < piece_end:
            bound_count, match_end, scan_end = run_dfa(
                code_point_classes, transitions, text_bytes, piece_end, chunk_bounds, bound_count
            )
            start = chunk_bounds[bound_count - 1]
            remaining_reads -= scan_end - start
            if remaining_reads < 0:
                return OVER_READ_LIMIT
            if match_end <= start:  # No match starts here, so this character is part of a gap.
                match_end = start + decode_character(text_bytes, start)[1]
                if gap_bound_count == bound_count:
                    bound_count -= 1
                gap_bound_count = bound_count + 1
            chunk_bounds[bound_count] = match_end
            bound_count += 1
    return bound_count


@inline
def run_dfa(
    code_point_classes: Array,
    transitions: Array,
    text_bytes: bytes,
    piece_end: int,
    chunk_bounds: Array,
    bound_count: int,
) -> tuple[int, int, int]:
    """Append to `chunk_bounds` until the DFA reaches the dead state or `piece_end`.

    Return the new `bound_count`, the last offset at which the DFA accepted, and the offset where it stopped.
    """
    state = np.uint32(START_STATE)
    match_end = offset = chunk_bounds[bound_count - 1]
    while offset < piece_end:
        code_point, byte_count = decode_character(text_bytes, offset)
        transition = transitions[code_point_classes[np.uint32(code_point)]][state]
        if transition.is_accepting:
            match_end = offset
        # Append without a branch, for speed: `bound_count` increases only if a chunk ends at `offset`.
        chunk_bounds[np.uint64(bound_count)] = offset
        bound_count += transition.is_chunk_end
        state = transition.next_state
        if state == DEAD_STATE:
            return bound_count, match_end, offset
        offset += byte_count
    return bound_count, (piece_end if transitions[-1, state].is_accepting else match_end), piece_end
