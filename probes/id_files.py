"""Read and write text files and token id files in blocks."""

import codecs
import re
from collections.abc import Iterable, Iterator
from functools import partial
from io import BufferedReader
from itertools import chain
from pathlib import Path
from typing import BinaryIO, cast

import numpy as np
import webencodings
from numpy.typing import NDArray

import bpe
from probes.base.errors import InputError
from probes.corpora import Corpus, batch_documents

BLOCK_BYTES = 1 << 18
BIN_SAMPLE_ID_COUNT = 2048
SEPARATORS_TO_SPACES = str.maketrans(",[]}", "    ")  # Accepts Python lists and `encode --json` output.
JSON_PREFIX = re.compile(r'\A\s*\{\s*"ids"\s*:')
INVALID_ID = re.compile(r"[^0-9\s,\[\]}]|[0-9]{19}")

type IdArray = NDArray[np.integer]


def iterate_byte_blocks(file: BinaryIO) -> Iterator[bytes]:
    """Yield blocks of `file` by calling `read1`, which does not delay signals while it waits for a pipe."""
    return iter(partial(cast(BufferedReader, file).read1, BLOCK_BYTES), b"")


def read_exact_text(file: BinaryIO, source_name: str) -> Iterator[str]:
    """Yield the text of the UTF-8 `file` in blocks, keeping any byte-order mark and carriage returns."""
    try:
        yield from codecs.iterdecode(iterate_byte_blocks(file), "utf-8")
    except UnicodeDecodeError as error:
        reason = f"{source_name} is not UTF-8 (it has the byte 0x{error.object[error.start]:02X})"
        raise InputError(f"{reason}. Save it as UTF-8.") from None


def iterate_documents(corpus: Corpus, eos_text: str) -> Iterator[str]:
    """Yield the documents of `corpus`. Raise InputError if `eos_text` starts or ends a line of text."""
    escaped_eos = re.escape(eos_text)
    line_edge_regex = re.compile(rf"^ *{escaped_eos} *|{escaped_eos} *$", re.MULTILINE)
    for batch, documents in corpus.iter_batches():
        # A field is already delimited, so reject its text only if it equals `eos_text`.
        find_separator = line_edge_regex.search if batch.field is None else line_edge_regex.fullmatch
        if any(find_separator(document) for document in documents if eos_text in document):
            raise InputError(
                f"{corpus.source} has the EOS token {eos_text!r} at the start or end of a line, so it "
                f"appears to separate the documents. Give --document-separator {eos_text!r}."
            )
        yield from documents


def encode_documents(
    tokenizer: bpe.Tokenizer, documents: Iterable[str], eos_id: int, allow_special: bool = False
) -> Iterator[IdArray]:
    """Encode `documents` in batches. Yield one array per batch, with `eos_id` after each document."""
    for batch in batch_documents(documents, 16 * BLOCK_BYTES):
        id_arrays = tokenizer.encode_batch(batch, allow_special=allow_special)
        yield np.insert(np.concatenate(id_arrays), np.cumsum(list(map(len, id_arrays))), eos_id)


def write_ids(batches: Iterable[IdArray], file: BinaryIO, as_json: bool = False) -> None:
    prefix, delimiter, suffix = ('{"ids": [', ", ", "]}\n") if as_json else ("", " ", "\n")
    file.write(prefix.encode())
    separator = ""
    for ids in filter(len, batches):
        file.write((separator + delimiter.join(map(str, ids.tolist()))).encode())
        separator = delimiter
    file.write(suffix.encode())


def read_ids(file: BinaryIO, source_name: str) -> Iterator[list[int]]:
    partial_id = ""
    blocks = chain([file.read(BLOCK_BYTES)], iterate_byte_blocks(file))  # JSON_PREFIX needs a full block.
    for block_index, block in enumerate(webencodings.iter_decode(blocks, "utf-8")[0]):
        text = partial_id + (block if block_index else JSON_PREFIX.sub("", block))
        if invalid_match := INVALID_ID.search(text):
            valid_prefix = re.split(r"[\s,]", text[: invalid_match.start()])[-1]
            invalid_text = valid_prefix + text[invalid_match.start() :][:40].split()[0]
            raise InputError(f"{source_name} must contain ids, but has {invalid_text[-40:]!r}.")
        id_strings = text.translate(SEPARATORS_TO_SPACES).split()
        partial_id = id_strings.pop() if text[-1:].isdigit() else ""
        yield list(map(int, id_strings))
    yield list(map(int, partial_id.split()))


def select_id_dtype(id_limit: int) -> np.dtype[np.unsignedinteger]:
    return np.dtype("<u2" if id_limit <= 1 << 16 else "<u4")


def write_bin(batches: Iterable[IdArray], file: BinaryIO, id_limit: int) -> int:
    """Write the ids in `batches` to `file` as a binary array without a header. Return the id count."""
    dtype = select_id_dtype(id_limit)
    return sum(file.write(ids.astype(dtype).tobytes()) for ids in batches) // dtype.itemsize


def read_bin(file: BinaryIO, source_name: str, id_limit: int) -> Iterator[IdArray]:
    dtype = select_id_dtype(id_limit)
    while block := file.read(BLOCK_BYTES):
        if len(block) % dtype.itemsize:
            raise InputError(
                f"{source_name} is truncated, or does not contain ids of {dtype.itemsize} bytes each."
            )
        yield np.frombuffer(block, dtype)


def is_bin_file(path: Path, tokenizer: bpe.Tokenizer) -> bool:
    """Return whether the first ids in `path` are unchanged by decoding and encoding with `tokenizer`."""
    dtype = select_id_dtype(tokenizer.id_limit)
    ids = np.fromfile(path, dtype, BIN_SAMPLE_ID_COUNT).tolist()
    try:
        round_trip_ids = tokenizer.encode(tokenizer.decode(ids), allow_special=True)
    except bpe.BPEError:
        return False
    compared_id_count = min(len(ids), BIN_SAMPLE_ID_COUNT // 2)  # The sample may end inside a chunk.
    has_valid_length = path.stat().st_size % dtype.itemsize == 0
    return has_valid_length and round_trip_ids[:compared_id_count] == ids[:compared_id_count]


def write_npy(batches: Iterable[IdArray], file: BinaryIO, id_limit: int) -> int:
    """Write the ids in `batches` to `file` as a .npy array. Return the id count."""
    header = {"descr": select_id_dtype(id_limit).str, "fortran_order": False, "shape": (0,)}
    np.lib.format.write_array_header_1_0(file, header)
    id_count = write_bin(batches, file, id_limit)
    file.seek(0)  # The header is padded, so its length does not depend on `id_count`.
    np.lib.format.write_array_header_1_0(file, header | {"shape": (id_count,)})
    return id_count


def read_npy(path: Path) -> Iterator[IdArray]:
    try:
        ids = np.lib.format.open_memmap(path, "r")
    except (ValueError, EOFError) as error:
        raise InputError(f"{path} is not a valid NumPy file: {error}") from None
    if ids.ndim != 1 or ids.dtype.kind not in "iu":
        raise InputError(f"{path} must contain one row of integers, not {ids.dtype} of shape {ids.shape}.")
    return (ids[start : start + BLOCK_BYTES] for start in range(0, len(ids), BLOCK_BYTES))
