"""The playground's resource limits, as documented in docs/playground.md."""

MB = 1_000_000

# The slider's values: the powers of two from 256 to 32,768, and the sizes halfway between them.
VOCAB_SIZES = tuple(
    sorted({*(256 << exponent for exponent in range(8)), *(384 << exponent for exponent in range(7))})
)
MAX_TYPED_CHARACTERS = 5_000
MAX_REQUEST_BYTES = MB

MAX_UPLOAD_COUNT = 8
MAX_UPLOAD_BYTES = 20 * MB  # Per file, both as uploaded and after decompression.
MAX_COMMAND_LINE_CORPUS_BYTES = 200 * MB  # Per corpus.

MAX_CACHED_SPLITS = 4
MAX_CACHED_TOKENIZERS = 16
CHECK_TIMEOUT_SECONDS = 30
