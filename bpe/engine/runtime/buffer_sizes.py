"""Batch sizes and buffer capacities. No result depends on them: the tests also run with tiny values."""

# Texts
TEXT_BATCH_CHARACTERS = 1 << 17  # Large enough to amortize a kernel call, small enough for the CPU cache.
SECTION_CHARACTERS = 1 << 16  # A longer text is normalized and encoded in sections of about this length.
MAX_SHORT_TEXT_BYTES = 1 << 12  # A text up to this length is encoded in reusable buffers.

# Training
COUNTING_WINDOW_CHUNKS = 1 << 15  # Chunks per kernel call. The hash table reserves capacity for each.
MERGE_BATCH_SIZE = 256  # Merges per kernel call. Between calls, Python reports progress and handles Ctrl-C.
MERGE_BATCH_POSITIONS = 4_000_000  # Early merges are slow, so a call also ends after this many new positions.
EXTRA_PAIRS_PER_TOKEN = 0.5  # The initial capacity for the pairs that merges create, per initial token.

# Encoding. Two invariants must hold:
#     MAX_SHORT_TEXT_BYTES <= MAX_PREALLOCATED_CHUNK_BYTES <= CACHE_CAPACITY_BYTES
#     ENCODING_WINDOW_CHUNKS <= CACHE_CAPACITY_CHUNKS
TOKEN_BATCH_SIZE = 1 << 14  # Tokens per thread pool task while an encoder's tables are built.
CACHE_CAPACITY_CHUNKS = 1 << 17  # A full cache is cleared, which limits an encoder to about 35 MB per thread.
CACHE_CAPACITY_BYTES = 1 << 22
ENCODING_WINDOW_CHUNKS = 1024  # Chunks per batch of cache lookups, so that cache misses fill a ChunkGroup.
GROUP_CAPACITY_CHUNKS = 64
GROUP_CAPACITY_POSITIONS = 1 << 16  # Long chunks reach this capacity first.
MAX_PREALLOCATED_CHUNK_BYTES = 1 << 19  # For a longer chunk, a larger group is allocated.
