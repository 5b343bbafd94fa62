"""*Premerge* a multibyte character into one token before the merge loop, wherever that cannot change the ids.

In scripts such as Chinese and Thai, most merges only reassemble a character from its bytes. Those merges can
be skipped if no neighboring byte could merge with one of the character's bytes first. For example, suppose
that space + D8 has rank 5, and that D8 + A7 (the letter alef) has rank 9. After a space, alef must enter the
merge loop as two bytes. Anywhere else it can be premerged.

A set of neighboring bytes is stored as a 64-bit mask, with bit `byte % 64` for each byte. If two bytes share
a bit, fewer characters are premerged, but the ids do not change.
"""

import numpy as np

from bpe.batches import Array, Pieces
from bpe.engine.regex.utf8 import decode_character
from bpe.engine.runtime.jit import inline, kernel, make_record_dtype

PREMERGE_TABLE_SIZE = 0x10000  # Higher code points have four bytes, are rare, and are never premerged.
ALL_BYTES_MASK = -1

# A token, and the masks of the left and right neighbor bytes that cannot prevent its formation.
PREMERGE_DTYPE = make_record_dtype(token=np.int32, safe_left_mask=np.int64, safe_right_mask=np.int64)
# A token's first and last byte, and the masks of the adjacent bytes that lower-ranked merges join it to.
TOKEN_EDGES_DTYPE = make_record_dtype(
    first_byte=np.uint8, last_byte=np.uint8, merged_left_mask=np.int64, merged_right_mask=np.int64
)


def build_premerge_table(tokens: Pieces, token_ids: Array, merge_ids: Array) -> Array:
    """Return a PREMERGE_DTYPE record for each code point.

    `merge_ids` must hold only reachable merges, so that at most one merge produces each token.
    """
    token_bytes = np.frombuffer(tokens.data, np.uint8)
    starts, lengths = tokens.bounds[:-1], np.diff(tokens.bounds)
    token_edges = np.zeros(token_ids.max(initial=0) + 1, TOKEN_EDGES_DTYPE)
    token_edges["first_byte"][token_ids] = token_bytes[starts]
    token_edges["last_byte"][token_ids] = token_bytes[starts + lengths - 1]
    premerges_by_id = np.zeros(len(token_edges), PREMERGE_DTYPE)
    premerges_by_id[token_ids[lengths == 1]] = 0, ALL_BYTES_MASK, ALL_BYTES_MASK
    compute_safe_neighbors(merge_ids, token_edges, premerges_by_id)

    premerge_table = np.zeros(PREMERGE_TABLE_SIZE, PREMERGE_DTYPE)
    is_candidate = (token_bytes[starts] >= 0xC0) & (lengths > 1) & (lengths <= 3)
    for token_index in np.flatnonzero(is_candidate).tolist():
        token_text = tokens.get_piece(token_index).decode(errors="surrogateescape")
        if len(token_text) == 1:  # Invalid UTF-8 decodes to one surrogate per byte, so it is longer.
            premerge_table[ord(token_text)] = premerges_by_id[token_ids[token_index]]
    return premerge_table


@kernel
def compute_safe_neighbors(merge_ids: Array, edges: Array, premerges: Array) -> None:
    """Write to `premerges[id]` the masks of the neighboring bytes that allow premerging the token `id`.

    Merges are visited in rank order. The merge space + D8 adds the space to `merged_left_mask` of D8. The
    later merge D8 + A7 then omits the space from `safe_left_mask` of the resulting token.
    """
    for rank in range(len(merge_ids)):
        left_id, right_id, merged_id = merge_ids[rank, 0], merge_ids[rank, 1], merge_ids[rank, 2]
        edges[left_id].merged_right_mask |= make_byte_mask(edges[right_id].first_byte)
        edges[right_id].merged_left_mask |= make_byte_mask(edges[left_id].last_byte)
        # If a lower-ranked merge uses `merged_id`, premerging would run it early, so the masks stay empty.
        if not (edges[merged_id].merged_left_mask or edges[merged_id].merged_right_mask):
            premerge = premerges[merged_id]
            premerge.token = merged_id
            premerge.safe_left_mask = premerges[left_id].safe_left_mask & ~edges[left_id].merged_left_mask
            premerge.safe_right_mask = (
                premerges[right_id].safe_right_mask & ~edges[right_id].merged_right_mask
            )


@inline
def write_initial_tokens(
    byte_ids: Array, premerges: Array, utf8_bytes: Array, bounds: Array, tokens: Array, token_bounds: Array
) -> None:
    """Write each chunk's unmerged ids to `tokens`: one per byte, or one per premerged character."""
    token_count = token_bounds[0] = previous_byte = 0
    for chunk_index in range(len(bounds) - 1):
        offset = bounds[chunk_index]
        while offset < bounds[chunk_index + 1]:
            code_point, byte_count = decode_character(utf8_bytes, offset)
            next_byte = utf8_bytes[offset + byte_count]
            if byte_count > 1 and can_premerge(premerges, previous_byte, code_point, next_byte):
                tokens[token_count] = premerges[code_point].token
                token_count += 1
            else:
                for byte_index in range(byte_count):
                    tokens[token_count] = byte_ids[utf8_bytes[offset + byte_index]]
                    token_count += 1
            offset += byte_count
            previous_byte = utf8_bytes[offset - 1]
        token_bounds[chunk_index + 1] = token_count


@inline
def can_premerge(premerges: Array, previous_byte: int, code_point: int, next_byte: int) -> bool:
    """Return whether `code_point` always merges into one token between `previous_byte` and `next_byte`."""
    if code_point >= PREMERGE_TABLE_SIZE:
        return False
    premerge = premerges[code_point]
    return bool(
        premerge.safe_left_mask & make_byte_mask(previous_byte)
        and premerge.safe_right_mask & make_byte_mask(next_byte)
    )


@inline
def make_byte_mask(byte: int) -> np.int64:
    """Return a 64-bit mask in which only bit `byte % 64` is set."""
    return np.int64(1) << np.int64(byte & 63)
