"""A 64-ary segment tree of minima, which finds the lowest rank of a long chunk without a linear scan.

A chunk that is longer than one block has its tree stored directly before its ranks. With a block size of 4
instead of 64, a chunk of eleven ranks would have this layout:

    block 0, the root     block 1      block 2      block 3
    5 2 7 -               9 5 8 6      4 2 2 3      7 9 8 -

Counting from the root, node `n` holds the minimum of block `n + 1`. A longer chunk has more levels.
"""

from bpe.batches import Array
from bpe.engine.encoding.block_minimum import RANK_BLOCK_BITS, RANK_BLOCK_SIZE, find_block_minimum
from bpe.engine.encoding.rank_table import NO_RANK
from bpe.engine.runtime.jit import inline, inline_if_compiled


@inline_if_compiled
def count_tree_nodes(token_count: int) -> int:
    """Return the tree's node count for a chunk of `token_count` tokens: 0 if they fit in one block."""
    node_count, level_size = 0, RANK_BLOCK_SIZE
    while level_size <= token_count:
        node_count += level_size
        level_size *= RANK_BLOCK_SIZE
    return node_count


@inline
def build_segment_tree(ranks: Array, root: int, start: int, end: int) -> None:
    """Fill the tree at `ranks[root:start]` bottom-up, from the chunk's ranks at `ranks[start:end]`."""
    for node_index in range(start - root - 1, -1, -1):
        child_block = root + (node_index + 1) * RANK_BLOCK_SIZE
        ranks[root + node_index] = find_block_minimum(ranks, child_block)[0] if child_block < end else NO_RANK


@inline
def find_minimum_leaf(ranks: Array, root: int, start: int, position: int) -> int:
    """Descend from the tree node at `position`, and return the position of the leaf with the lowest rank."""
    while position < start:
        position = find_block_minimum(ranks, root + (position - root + 1) * RANK_BLOCK_SIZE)[1]
    return position


@inline
def update_ancestors(ranks: Array, root: int, left_node: int, middle_node: int, right_node: int) -> None:
    """Recompute the ancestors of three changed leaves, given as positions in `ranks`."""
    left_node, middle_node, right_node = left_node - root, middle_node - root, right_node - root
    while middle_node >= RANK_BLOCK_SIZE:
        left_node = (left_node >> RANK_BLOCK_BITS) - 1
        middle_node = (middle_node >> RANK_BLOCK_BITS) - 1
        right_node = (right_node >> RANK_BLOCK_BITS) - 1
        update_node(ranks, root, middle_node)
        if left_node != middle_node or right_node != middle_node:
            update_node(ranks, root, left_node)
            update_node(ranks, root, right_node)


@inline
def update_node(ranks: Array, root: int, node_index: int) -> None:
    """Set the tree node at offset `node_index` from `root` to the minimum of its child block."""
    ranks[root + node_index] = find_block_minimum(ranks, root + (node_index + 1) * RANK_BLOCK_SIZE)[0]
