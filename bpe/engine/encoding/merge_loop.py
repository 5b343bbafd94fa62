"""The encoder's merge loop, which converts each chunk's initial tokens to its final tokens.

As in `minimal.encode_chunk`, it merges the pair of lowest rank, and repeats. Here it merges one occurrence
at a time, leftmost first, and looks up only the two pairs that contain the new token.

The tokens form a doubly linked list in an array. Each *position* holds a token and the rank of the pair that
starts there. A merged token keeps the position of its left half, and the right half is unlinked.

    token     t    h    e    m    -             after h+e:     t    he        m    -
    rank      7    2    9    -    -                            4    -    -    -    -

Each merge depends on the previous one in its chunk, but not on other chunks. So a *group* of chunks is merged
in rounds of one merge per chunk, and the CPU can overlap their instructions.
"""

from typing import NamedTuple

import numpy as np

from bpe.batches import Array
from bpe.engine.encoding.block_minimum import RANK_BLOCK_SIZE, find_block_minimum
from bpe.engine.encoding.rank_table import NO_RANK, get_pair_rank
from bpe.engine.encoding.segment_tree import (
    build_segment_tree,
    count_tree_nodes,
    find_minimum_leaf,
    update_ancestors,
)
from bpe.engine.runtime import buffer_sizes
from bpe.engine.runtime.jit import Record, inline, kernel, make_record_dtype

# The token of the sentinel: an extra list node that follows a chunk's last token and precedes its first.
NO_TOKEN = -1
LINK_DTYPE = make_record_dtype(token=np.int32, previous=np.uint32, next=np.uint32)
# `start` is the chunk's first position. `root` is the block to search for the minimum rank: the root of a
# long chunk's tree, and otherwise equal to `start`. `rank` and `position` identify the chunk's next merge.
ACTIVE_CHUNK_DTYPE = make_record_dtype(root=np.int32, start=np.int32, rank=np.uint32, position=np.uint32)


class MergeTable(NamedTuple):
    """A vocabulary's merges, in the form that the kernels read."""

    rank_table: Array
    merged_ids: Array  # [rank] -> the id that this merge produces


class ChunkGroup(NamedTuple):
    """The merge buffers for a batch of chunks, whose merges are interleaved."""

    links: Array  # [position] -> a LINK_DTYPE record
    ranks: Array  # [position] -> the rank of the pair that starts there
    chunk_starts: Array  # [chunk] -> its first position
    active_chunks: Array  # The chunks that may still have a pair to merge.


def allocate_chunk_group(max_chunk_length: int) -> ChunkGroup:
    """Allocate the merge buffers for chunks of up to `max_chunk_length` tokens."""
    max_chunk_positions = count_tree_nodes(max_chunk_length) + max_chunk_length + RANK_BLOCK_SIZE
    position_count = buffer_sizes.GROUP_CAPACITY_POSITIONS + max_chunk_positions
    return ChunkGroup(
        links=np.empty(position_count, LINK_DTYPE),
        ranks=np.empty(position_count, np.int32),
        chunk_starts=np.empty(buffer_sizes.GROUP_CAPACITY_CHUNKS, np.uint32),
        active_chunks=np.empty(buffer_sizes.GROUP_CAPACITY_CHUNKS, ACTIVE_CHUNK_DTYPE),
    )


@kernel
def merge_chunks(
    merge_table: MergeTable,
    group: ChunkGroup,
    tokens: Array,
    token_bounds: Array,
    ids: Array,
    id_bounds: Array,
    merge_log: Array | None,
) -> None:
    """Merge `tokens[token_bounds[i]:token_bounds[i + 1]]` into `ids[id_bounds[i]:id_bounds[i + 1]]`.

    The caller sets `id_bounds[0]`. Merging never lengthens a chunk, so `ids` may alias `tokens`.
    If `merge_log` is not None, write a row for each merge: its rank and its position within the chunk.
    """
    finished_count = log_length = 0
    while finished_count < len(token_bounds) - 1:
        chunk_count = active_count = fill_group(merge_table, group, tokens, token_bounds[finished_count:])
        while active_count:
            active_count = select_next_merges(group, active_count)
            for chunk in group.active_chunks[:active_count]:
                apply_next_merge(merge_table, group, chunk)
                if merge_log is not None:
                    merge_log[log_length, 0] = chunk.rank
                    merge_log[log_length, 1] = chunk.position - chunk.start
                    log_length += 1
        for start in group.chunk_starts[:chunk_count]:
            id_bounds[finished_count + 1] = write_chunk_ids(group, start, ids, id_bounds[finished_count])
            finished_count += 1


@inline
def fill_group(merge_table: MergeTable, group: ChunkGroup, tokens: Array, token_bounds: Array) -> int:
    """Add chunks to `group`, each padded to whole blocks, until `group` is full. Return the chunk count."""
    chunk_count = root = 0
    max_chunk_count = min(len(token_bounds) - 1, buffer_sizes.GROUP_CAPACITY_CHUNKS)
    while chunk_count < max_chunk_count and root < buffer_sizes.GROUP_CAPACITY_POSITIONS:
        chunk_tokens = tokens[token_bounds[chunk_count] : token_bounds[chunk_count + 1]]
        start = root + count_tree_nodes(len(chunk_tokens))
        end = start + (len(chunk_tokens) // RANK_BLOCK_SIZE + 1) * RANK_BLOCK_SIZE
        for position in range(end - RANK_BLOCK_SIZE, end):  # The padding must never hold the minimum.
            group.ranks[np.uint64(position)] = NO_RANK
        link_tokens(merge_table, group, chunk_tokens, start)
        if len(chunk_tokens) >= RANK_BLOCK_SIZE:
            build_segment_tree(group.ranks, root, start, end)
        group.active_chunks[chunk_count].root = root
        group.active_chunks[chunk_count].start = start
        group.chunk_starts[chunk_count] = start
        chunk_count += 1
        root = end
    return chunk_count


@inline
def link_tokens(merge_table: MergeTable, group: ChunkGroup, tokens: Array, start: int) -> None:
    """Store one chunk's `tokens` as a linked list from position `start`, with the rank of each pair."""
    previous_position = sentinel_position = start + len(tokens)
    group.links[sentinel_position].token = previous_token = NO_TOKEN
    for offset, token in enumerate(tokens):
        position = start + offset
        link = group.links[position]
        link.token, link.previous, link.next = token, previous_position, position + 1
        group.ranks[previous_position] = get_pair_rank(merge_table.rank_table, previous_token, token)
        previous_position, previous_token = position, token
    group.ranks[previous_position] = NO_RANK


@inline
def select_next_merges(group: ChunkGroup, active_count: int) -> int:
    """Find each active chunk's lowest-ranked pair, drop finished chunks, and return the new active count."""
    kept_count = 0
    for chunk in group.active_chunks[:active_count]:
        rank, position = find_block_minimum(group.ranks, chunk.root)
        if has_segment_tree(chunk):
            position = find_minimum_leaf(group.ranks, chunk.root, chunk.start, position)
        # Filter without a branch, for speed: the next chunk overwrites a finished chunk.
        output_chunk = group.active_chunks[kept_count]
        output_chunk.root, output_chunk.start, output_chunk.rank, output_chunk.position = (
            chunk.root,
            chunk.start,
            rank,
            position,
        )
        kept_count += rank != NO_RANK
    return kept_count


@inline
def apply_next_merge(merge_table: MergeTable, group: ChunkGroup, chunk: Record) -> None:
    """Replace `x a b y` with `x ab y` at `chunk.position`, and look up the ranks of `x ab` and `ab y`."""
    links, ranks = group.links, group.ranks
    merged_id = merge_table.merged_ids[chunk.rank]
    left_position = chunk.position  # The previous, left, right and next tokens are x, a, b and y.
    prev_position, right_position = links[left_position].previous, links[left_position].next
    next_position = links[right_position].next
    links[left_position].token = merged_id
    links[left_position].next = next_position
    links[next_position].previous = left_position
    ranks[prev_position] = get_pair_rank(merge_table.rank_table, links[prev_position].token, merged_id)
    ranks[left_position] = get_pair_rank(merge_table.rank_table, merged_id, links[next_position].token)
    ranks[right_position] = NO_RANK
    if has_segment_tree(chunk):
        update_ancestors(ranks, chunk.root, prev_position, left_position, right_position)


@inline
def has_segment_tree(chunk: Record) -> bool:
    return bool(chunk.root < chunk.start)


@inline
def write_chunk_ids(group: ChunkGroup, position: int, ids: Array, id_count: int) -> int:
    """Append the linked list that starts at `position` to `ids[:id_count]`, and return the new count."""
    while group.links[position].token != NO_TOKEN:
        ids[id_count] = group.links[position].token
        position = group.links[position].next
        id_count += 1
    return id_count
