"""Read a file as blocks of bytes, decompressing it if it starts with a known magic number."""

import bz2
import lzma
import re
from collections.abc import Callable, Iterator
from functools import partial
from io import BufferedReader
from typing import Any

from .corpus import CorpusError

BLOCK_BYTES = 1 << 16
COMPRESSED_EXTENSIONS = (".gz", ".gzip", ".bz2", ".xz", ".zst", ".zstd")
# The extension is unreliable: a browser may decompress x.gz and keep the file name.
MAGIC_NUMBER = re.compile(
    rb"(?P<gzip>\x1f\x8b)|(?P<bzip2>BZh[1-9])|(?P<xz>\xfd7zXZ\x00)"
    rb"|(?P<Zstandard>\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18)"  # A data frame or a skippable frame.
)


def detect_compression(file: BufferedReader) -> str | None:
    """Return the compression format that the magic number of `file` identifies, or None."""
    match = MAGIC_NUMBER.match(file.peek())
    return match.lastgroup if match else None


def read_blocks(file: BufferedReader, source_name: str) -> Iterator[bytes]:
    """Yield the decompressed content of `file` in nonempty blocks of at most BLOCK_BYTES."""
    format_name = detect_compression(file)
    if format_name is None:
        yield from iter(partial(file.read, BLOCK_BYTES), b"")
        return
    from compression import zstd

    from xopen import xopen

    zstd_options: dict[int, int] = {zstd.DecompressionParameter.window_log_max: 31}  # For `zstd --long=31`.
    decompressor_factories: dict[str, Callable[[], Any]] = {
        "bzip2": bz2.BZ2Decompressor,
        "xz": partial(lzma.LZMADecompressor, lzma.FORMAT_XZ),
        "Zstandard": partial(zstd.ZstdDecompressor, options=zstd_options),
    }
    try:
        if format_name == "gzip":
            yield from iter(partial(xopen(file, "rb", threads=0, format="gz").read, BLOCK_BYTES), b"")
        else:
            yield from filter(None, _decompress_streams(file, decompressor_factories[format_name]))
    except MemoryError:
        raise
    except Exception as error:  # Each decompression library has its own exception types.
        reason = f"{source_name}: the {format_name} data is corrupt or truncated ({error})"
        raise CorpusError(reason) from None


def _decompress_streams(file: BufferedReader, create_decompressor: Callable[[], Any]) -> Iterator[bytes]:
    """Yield the content of the concatenated streams in `file`, which NUL padding may separate.

    `bz2.open` and `lzma.open` treat padding or a corrupt later stream as the end of the file, with no error.
    """
    unused_bytes = b""
    while compressed_bytes := unused_bytes or file.read(BLOCK_BYTES):
        unused_bytes = b""
        if compressed_bytes := compressed_bytes.lstrip(b"\0"):
            decompressor = create_decompressor()
            yield decompressor.decompress(compressed_bytes, BLOCK_BYTES)
            while not decompressor.eof:
                compressed_bytes = file.read(BLOCK_BYTES) if decompressor.needs_input else b""
                if decompressor.needs_input and not compressed_bytes:
                    raise EOFError("the compressed stream is truncated")
                yield decompressor.decompress(compressed_bytes, BLOCK_BYTES)
            unused_bytes = decompressor.unused_data
