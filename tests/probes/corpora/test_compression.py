import bz2
import gzip
import lzma
import random
import tracemalloc
from compression import zstd
from functools import partial

import pytest

from probes.corpora import CorpusError, compression, open_corpus

COMPRESSORS = {
    "gz": partial(gzip.compress, mtime=0),
    "bz2": bz2.compress,
    "xz": partial(lzma.compress, preset=0),
    "zst": partial(zstd.compress, options={zstd.CompressionParameter.checksum_flag: 1}),
}
DOCUMENTS = [f"पंक्ति {line_number}" for line_number in range(300)]
SKIPPABLE_FRAME = b"\x50\x2a\x4d\x18\x04\0\0\0data"


def compress_streams(extension):
    texts = ["\n".join(DOCUMENTS[start : start + 100]) + "\n" for start in (0, 100, 200)]
    return [COMPRESSORS[extension](text.encode()) for text in texts]


@pytest.mark.parametrize("extension", COMPRESSORS)
@pytest.mark.parametrize("padding_length", [0, 4, 512])
@pytest.mark.parametrize("block_bytes", [1, 100, compression.BLOCK_BYTES])
def test_all_streams_are_read(read_documents, monkeypatch, extension, padding_length, block_bytes):
    monkeypatch.setattr(compression, "BLOCK_BYTES", block_bytes)
    streams = [COMPRESSORS[extension](b""), *compress_streams(extension)]
    content = b"".join(stream + bytes(padding_length) for stream in streams)
    assert read_documents(f"a.txt.{extension}", content) == DOCUMENTS


def test_zstandard_skippable_frames_are_ignored(read_documents):
    assert read_documents("a.zst", SKIPPABLE_FRAME.join([b"", *compress_streams("zst"), b""])) == DOCUMENTS


@pytest.mark.parametrize("extension", COMPRESSORS)
def test_bit_flip_raises_or_leaves_documents_unchanged(read_documents, extension):
    streams = compress_streams(extension)
    content = b"".join(streams)
    rng = random.Random(0)
    second_header_offsets = range(len(streams[0]), len(streams[0]) + 16)
    error_count = 0
    for byte_offset in [*second_header_offsets, *rng.sample(range(len(content)), 100)]:
        corrupted_content = bytearray(content)
        corrupted_content[byte_offset] ^= 1 << rng.randrange(8)
        try:
            assert read_documents(f"a.{extension}", bytes(corrupted_content)) == DOCUMENTS
        except CorpusError:
            error_count += 1
    assert error_count > 90


@pytest.mark.parametrize("extension", COMPRESSORS)
@pytest.mark.parametrize("truncated_length", [1, 3, 20, -1])
def test_truncated_last_stream_is_rejected(capture_read_error, extension, truncated_length):
    first_stream, second_stream, _ = compress_streams(extension)
    error = capture_read_error(f"a.{extension}", first_stream + second_stream[:truncated_length])
    assert ("truncated" in error.reason, error.option) == (True, None)


def test_compression_is_detected_from_content_not_extension(read_documents):
    assert read_documents("a.txt.gz", "BZh is text") == ["BZh is text"]
    assert read_documents("a.txt", lzma.compress(b"text")) == ["text"]


@pytest.mark.parametrize("extension", ["gz", "xz", "zst"])
def test_memory_is_bounded_at_high_compression_ratio(write_file, extension):
    corpus = open_corpus(write_file("a", COMPRESSORS[extension]((b"word " * 200 + b"\n") * 20_000)))
    next(iter(corpus))  # Import the decompression libraries before tracing allocations.
    tracemalloc.start()
    document_count = sum(1 for _ in corpus)
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert document_count == 20_000
    assert peak_bytes < 4_000_000
