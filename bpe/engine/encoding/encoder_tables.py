"""Build the lookup tables that the encoder reads from a vocabulary.

Invariant: in any text, a token is produced by the same merges as from its own bytes alone.
So encoding the bytes of every token shows which tokens and which merges are *reachable*. The merges that are
reconstructed from a rank file include every split of a token, and about half of them are unreachable. The
tables omit unreachable merges.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from bpe.batches import Array, Pieces
from bpe.engine.encoding.character_premerge import build_premerge_table
from bpe.engine.encoding.merge_loop import MergeTable, allocate_chunk_group, merge_chunks
from bpe.engine.encoding.rank_table import build_rank_table
from bpe.engine.runtime import buffer_sizes
from bpe.engine.runtime.threads import map_in_order
from bpe.vocabulary import Vocabulary


class EncoderTables(NamedTuple):
    byte_ids: Array  # [byte] -> its id
    premerges: Array  # [code point] -> a PREMERGE_DTYPE record
    merges: MergeTable  # The reachable merges, with their ranks renumbered from 0.


def build_encoder_tables(vocabulary: Vocabulary) -> tuple[EncoderTables, Array, Array]:
    """Return the tables, the original rank of each reachable merge, and each token's merged length.

    A token's merged length is the number of tokens that its bytes merge into: 1 if it is reachable.
    """
    token_bytes, bounds = vocabulary.packed_tokens
    batch_size = buffer_sizes.TOKEN_BATCH_SIZE
    batch_starts = range(0, len(bounds), batch_size)
    batches = (Pieces(token_bytes, bounds[start : start + batch_size + 1]) for start in batch_starts)
    trace_batch = partial(trace_merges, build_merge_table(vocabulary.merge_ids), vocabulary.byte_ids)
    merged_lengths, merge_log = map(np.concatenate, zip(*map_in_order(trace_batch, batches), strict=True))

    reachable_ranks = np.flatnonzero(np.bincount(merge_log[:, 0]))
    reachable_merges = vocabulary.merge_ids[reachable_ranks]
    premerges = build_premerge_table(vocabulary.packed_tokens, vocabulary.token_ids, reachable_merges)
    tables = EncoderTables(vocabulary.byte_ids, premerges, build_merge_table(reachable_merges))
    return tables, reachable_ranks, merged_lengths


def build_merge_table(merge_ids: Array) -> MergeTable:
    return MergeTable(build_rank_table(merge_ids), merge_ids[:, 2].copy())


def trace_merges(merge_table: MergeTable, byte_ids: Array, chunks: Pieces) -> tuple[Array, Array]:
    """Merge `chunks` from bytes. Return each chunk's token count, and each merge's (rank, position)."""
    chunk_bytes = np.frombuffer(chunks.data, np.uint8)[chunks.bounds[0] : chunks.bounds[-1]]
    ids = byte_ids[chunk_bytes]  # A byte missing from the vocabulary becomes NO_TOKEN, which ends its chunk.
    id_bounds = np.zeros_like(chunks.bounds)
    merge_log = np.full((len(ids) + 1, 2), -1, np.int32)
    group = allocate_chunk_group(int(np.diff(chunks.bounds).max(initial=0)))
    merge_chunks(merge_table, group, ids, chunks.bounds - chunks.bounds[0], ids, id_bounds, merge_log)
    log_length = merge_log[:, 0].argmin()  # The index of the first unused row, whose rank is still -1.
    return np.diff(id_bounds), merge_log[:log_length]
