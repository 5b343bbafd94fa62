"""Encode chunks to ids. Most chunks repeat, so each thread keeps a cache from chunk to ids."""

from typing import NamedTuple

import numpy as np

from bpe.batches import BUFFER_PADDING, Array, Pieces, pack_bytes
from bpe.engine.encoding.character_premerge import write_initial_tokens
from bpe.engine.encoding.encoder_tables import EncoderTables, build_encoder_tables
from bpe.engine.encoding.merge_loop import ChunkGroup, allocate_chunk_group, merge_chunks
from bpe.engine.regex.dfa import DFA
from bpe.engine.regex.dfa_matcher import write_dfa_chunk_bounds
from bpe.engine.runtime import buffer_sizes
from bpe.engine.runtime.jit import call_without_dispatch, inline, kernel
from bpe.engine.runtime.string_table import (
    StringTable,
    build_string_table,
    has_capacity,
    intern_strings,
    truncate_table,
)
from bpe.vocabulary import Vocabulary

MIN_COPIED_IDS = 8  # `copy_cached_ids` always copies at least 8 ids. Most chunks have fewer.


class ChunkCache(NamedTuple):
    """A cache from a chunk to its ids, queried in batches of consecutive chunks called *windows*."""

    chunks: StringTable
    ids: Array
    id_bounds: Array  # Chunk `i` has the ids `ids[id_bounds[i]:id_bounds[i + 1]]`.
    pinned_count: int  # The number of leading chunks that are never evicted.
    window_indexes: Array  # [chunk index in the window] -> its index in `chunks`
    initial_token_bounds: Array  # The start and end of each uncached chunk in the merge loop's input.


class EncoderWorkspace(NamedTuple):
    """The reusable encoding buffers of one thread."""

    cache: ChunkCache
    group: ChunkGroup
    short_text_bounds: Array  # Three consecutive lists: text bounds, id bounds and chunk bounds.
    short_text_ids: Array


class Encoder:
    """A thread-safe encoder that runs the encoding kernels for one vocabulary."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.tables, self.original_ranks, merged_lengths = build_encoder_tables(vocabulary)
        # Under `whole_chunks`, a chunk that is a token encodes to that token, even if merging its bytes
        # would give several tokens. Such tokens are pinned in every cache, so they bypass the merge loop.
        self.pinned_token_indexes = np.flatnonzero((merged_lengths > 1) & vocabulary.whole_chunks)
        self.workspace_pool: list[EncoderWorkspace] = []  # No lock is needed: `pop` and `append` are atomic.

    def encode_pieces(self, chunks: Pieces, text_bounds: Array) -> tuple[Array, Array]:
        """Return the ids of the UTF-8 `chunks`, and the bounds of each text in the id array.

        `text_bounds` holds the bounds of each text in `chunks.data`.
        """
        chunk_bytes, chunk_bounds = chunks
        self.vocabulary.reject_missing_bytes(chunk_bytes)
        workspace = self.acquire_workspace()
        cache, group = workspace.cache, workspace.group
        # Very long chunks get larger buffers, for this call only.
        if len(chunk_bytes) > buffer_sizes.MAX_PREALLOCATED_CHUNK_BYTES:
            window_starts = chunk_bounds[:: buffer_sizes.ENCODING_WINDOW_CHUNKS]
            max_window_bytes = int(np.diff(window_starts, append=chunk_bounds[-1]).max())
            if max_window_bytes > buffer_sizes.MAX_PREALLOCATED_CHUNK_BYTES:
                group = allocate_chunk_group(int(np.diff(chunk_bounds).max()))
            if max_window_bytes > buffer_sizes.CACHE_CAPACITY_BYTES:
                cache = self.allocate_cache(max_window_bytes)
        ids = np.empty(len(chunk_bytes), np.int32)
        id_bounds = np.empty(len(text_bounds), np.int64)
        id_count = call_without_dispatch(
            encode_chunks, self.tables, cache, group, chunk_bytes, chunk_bounds, text_bounds, ids, id_bounds
        )
        self.workspace_pool.append(workspace)
        ids.resize(id_count, refcheck=False)  # Frees the unused memory without a copy.
        return ids, id_bounds

    def encode_short_text(self, dfa: DFA, text_bytes: bytes) -> list[int]:
        """Split and encode `text_bytes` in one kernel call, in preallocated buffers.

        The length of `text_bytes` must not exceed MAX_SHORT_TEXT_BYTES.
        """
        workspace = self.acquire_workspace()
        buffer = text_bytes + BUFFER_PADDING
        id_count = call_without_dispatch(
            split_and_encode_text, dfa.code_point_classes, dfa.transitions, self.tables, workspace, buffer
        )
        ids: list[int] = workspace.short_text_ids[:id_count].tolist()
        self.workspace_pool.append(workspace)
        return ids

    def acquire_workspace(self) -> EncoderWorkspace:
        """Pop a workspace from `workspace_pool`, or allocate a new one. The caller must append it again."""
        try:
            return self.workspace_pool.pop()
        except IndexError:
            return EncoderWorkspace(
                cache=self.allocate_cache(buffer_sizes.CACHE_CAPACITY_BYTES),
                group=allocate_chunk_group(buffer_sizes.MAX_PREALLOCATED_CHUNK_BYTES),
                # Up to one chunk bound per byte, plus a start and an end for each of the three lists.
                short_text_bounds=np.zeros(buffer_sizes.MAX_SHORT_TEXT_BYTES + 6, np.int64),
                short_text_ids=np.empty(buffer_sizes.MAX_SHORT_TEXT_BYTES + MIN_COPIED_IDS, np.int32),
            )

    def allocate_cache(self, capacity_bytes: int) -> ChunkCache:
        """Return a cache that can store `capacity_bytes` of chunks, initialized with the pinned tokens."""
        tokens = list(map(self.vocabulary.packed_tokens.get_piece, self.pinned_token_indexes.tolist()))
        pinned_count = len(tokens)
        chunks = build_string_table(pack_bytes(tokens), buffer_sizes.CACHE_CAPACITY_CHUNKS, capacity_bytes)
        ids = np.empty(len(chunks.buffer), np.int32)
        ids[:pinned_count] = self.vocabulary.token_ids[self.pinned_token_indexes]
        id_bounds = np.empty_like(chunks.bounds)
        id_bounds[: pinned_count + 1] = range(pinned_count + 1)
        window_indexes, token_bounds = np.empty((2, buffer_sizes.ENCODING_WINDOW_CHUNKS + 1), np.uint32)
        return ChunkCache(chunks, ids, id_bounds, pinned_count, window_indexes, token_bounds)


@kernel
def encode_chunks(
    tables: EncoderTables,
    cache: ChunkCache,
    group: ChunkGroup,
    chunk_bytes: bytes,
    chunk_bounds: Array,
    text_bounds: Array,
    ids: Array,
    id_bounds: Array,
) -> int:
    """Write the chunks' ids to `ids` and each text's bounds to `id_bounds`. Return the id count.

    For each window of chunks: query the cache, merge the uncached chunks, and copy the cached ids.
    """
    id_count = text_index = 0
    for window_start in range(0, len(chunk_bounds) - 1, buffer_sizes.ENCODING_WINDOW_CHUNKS):
        window_bounds = chunk_bounds[window_start : window_start + buffer_sizes.ENCODING_WINDOW_CHUNKS + 1]
        if not has_capacity(cache.chunks, len(window_bounds) - 1, window_bounds[-1] - window_bounds[0]):
            truncate_table(cache.chunks, cache.pinned_count)
        first_new_index = cache.chunks.string_count[0]
        intern_strings(cache.chunks, chunk_bytes, window_bounds, cache.window_indexes)
        merge_new_chunks(tables, cache, group, first_new_index)
        for chunk_index, cache_index in enumerate(cache.window_indexes[: len(window_bounds) - 1]):
            while text_bounds[text_index] <= window_bounds[chunk_index]:
                id_bounds[text_index] = id_count
                text_index += 1
            id_count += copy_cached_ids(cache, cache_index, ids, id_count)
    for trailing_index in range(text_index, len(text_bounds)):
        id_bounds[trailing_index] = id_count
    return id_count


@inline
def merge_new_chunks(tables: EncoderTables, cache: ChunkCache, group: ChunkGroup, first_index: int) -> None:
    """Merge the chunks of `cache` from `first_index` on, and store their ids in `cache.ids`."""
    bounds = cache.chunks.bounds[first_index : cache.chunks.string_count[0] + 1]
    tokens = cache.ids[cache.id_bounds[first_index] :]
    token_bounds = cache.initial_token_bounds[: len(bounds)]
    write_initial_tokens(tables.byte_ids, tables.premerges, cache.chunks.buffer, bounds, tokens, token_bounds)
    merge_chunks(tables.merges, group, tokens, token_bounds, cache.ids, cache.id_bounds[first_index:], None)


@inline
def copy_cached_ids(cache: ChunkCache, cache_index: int, ids: Array, output_start: int) -> int:
    """Copy the cached ids of the chunk at `cache_index` to `ids[output_start:]`. Return the id count.

    A fixed-length copy is faster than a variable-length loop. The next chunk overwrites any excess.
    """
    start, end = np.int64(cache.id_bounds[cache_index]), np.int64(cache.id_bounds[cache_index + 1])
    for offset in range(MIN_COPIED_IDS):
        ids[np.uint64(output_start + offset)] = cache.ids[np.uint64(start + offset)]
    for offset in range(MIN_COPIED_IDS, end - start):
        ids[output_start + offset] = cache.ids[start + offset]
    return int(end - start)


@kernel
def split_and_encode_text(
    class_table: Array, transitions: Array, tables: EncoderTables, workspace: EncoderWorkspace, buffer: bytes
) -> int:
    """Split and encode the padded text in `buffer` into `workspace.short_text_ids`. Return the id count."""
    cache, group, bounds, ids = workspace
    text_bounds, id_bounds, chunk_bounds = bounds[:2], bounds[2:4], bounds[4:]
    text_bounds[1] = len(buffer) - len(BUFFER_PADDING)
    # A short text cannot exceed the read limit, so `bound_count` is never an error code.
    bound_count = write_dfa_chunk_bounds(class_table, transitions, buffer, text_bounds, chunk_bounds)
    return encode_chunks(
        tables, cache, group, buffer, chunk_bounds[:bound_count], text_bounds, ids, id_bounds
    )
