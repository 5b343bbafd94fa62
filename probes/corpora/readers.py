"""Detect the format of one file, and read it with that format's reader."""

import re
import tempfile
from collections.abc import Iterable, Iterator
from io import BufferedReader
from itertools import chain

from .compression import detect_compression, read_blocks
from .conllu import read_conllu
from .corpus import PLAIN_TEXT, SEPARATED_TEXT, CorpusError, ReadOptions, RecordBatch
from .csv_reader import has_columns, read_table
from .decoding import decode_blocks, join_blocks, split_blocks
from .json_records import read_json
from .parquet import read_parquet
from .unsupported_formats import reject_binary, reject_markup

TABLE_EXTENSIONS = (".csv", ".tsv", ".tab", ".psv")
JSON_EXTENSIONS = (".jsonl", ".ndjson", ".jl", ".json")
PARQUET_EXTENSIONS = (".parquet", ".pq")
CONLLU_EXTENSIONS = (".conllu", ".conll", ".conllx", ".conllup")
RECORD_EXTENSIONS = (*TABLE_EXTENSIONS, *JSON_EXTENSIONS, *PARQUET_EXTENSIONS, *CONLLU_EXTENSIONS)

PREFIX_LENGTH = 1 << 12  # Formats are detected from at least this many bytes or characters.
PARQUET_SIGNATURE = b"PAR1\x15"
# Matches an object, an array of objects or strings, or a string with an escape such as \u0915.
JSON_SIGNATURE = re.compile(
    r'\s*+((\[\s*)?\{\s*"[^"\n]*"\s*:|\[\s*"([^"\\\n]|\\.)*"\s*[,\]]|"[^"\n]*\\u[0-9a-f]{4})'
)
# Matches comment lines followed by the first token's row of ten cells.
CONLLU_SIGNATURE = re.compile(r"\s*+(?=(#.*\n)*# *(text|sent_id) *=)(#.*\n)++1\S*(\t[^\t\n]+){9}")


def read_file(
    file: BufferedReader, source_name: str, extension: str, options: ReadOptions
) -> Iterator[RecordBatch]:
    """Yield the records of `file` in batches. `extension` is lowercase, without a compression suffix."""
    is_seekable = file.seekable() and not detect_compression(file)
    byte_prefix, blocks = _peek_prefix(read_blocks(file, source_name), b"")
    reject_binary(byte_prefix, source_name, extension)
    separator = (options.document_separator or "").replace("\\n", "\n").replace("\r\n", "\n")
    if extension not in PARQUET_EXTENSIONS and not byte_prefix.startswith(PARQUET_SIGNATURE):
        text_blocks = decode_blocks(blocks, source_name, options.encoding)
        yield from _read_text(text_blocks, source_name, extension, options, separator)
    elif is_seekable:
        yield from _split_records(read_parquet(file, source_name, options.field), separator)
    else:  # Parquet's metadata is at the end of the file.
        with tempfile.TemporaryFile() as seekable_copy:
            seekable_copy.writelines(blocks)
            yield from _split_records(read_parquet(seekable_copy, source_name, options.field), separator)


def _read_text(
    blocks: Iterator[str], source_name: str, extension: str, options: ReadOptions, separator: str
) -> Iterable[RecordBatch]:
    if options.whole_files:
        if options.field is not None and extension in (*JSON_EXTENSIONS, *TABLE_EXTENSIONS):
            reason = f"{source_name}: --whole-files would ignore --field {options.field!r}"
            raise CorpusError(reason, advice="omit one of the two options")
        if not separator:
            file_text = join_blocks(blocks, source_name, "split the file, or omit --whole-files")
            return [RecordBatch([file_text], "whole files")]
    else:
        # Check the extension before decoding, so that a markup error precedes an encoding error.
        reject_markup("", source_name, extension)
        text_prefix, blocks = _peek_prefix(blocks, "")
        reject_markup(text_prefix, source_name, extension)
        if extension in CONLLU_EXTENSIONS or CONLLU_SIGNATURE.match(text_prefix):
            return _split_records(read_conllu(blocks, source_name), separator)
        if extension in JSON_EXTENSIONS or JSON_SIGNATURE.match(text_prefix):
            return _split_records(read_json(blocks, text_prefix, source_name, options.field), separator)
        if extension in TABLE_EXTENSIONS or has_columns(text_prefix, options.field):
            return _split_records(read_table(blocks, source_name, options.field), separator)
        if not separator:
            return (RecordBatch(lines, PLAIN_TEXT) for lines in split_blocks(blocks, source_name))
    batches = split_blocks(blocks, source_name, separator)
    return (
        RecordBatch([document.strip("\n") for document in documents], SEPARATED_TEXT) for documents in batches
    )


def _split_records(batches: Iterable[RecordBatch], separator: str) -> Iterator[RecordBatch]:
    for batch in batches:
        documents = (document.strip("\n") for record in batch.records for document in record.split(separator))
        yield batch._replace(records=list(documents)) if separator else batch


def _peek_prefix[Block: (str, bytes)](
    blocks: Iterator[Block], prefix: Block
) -> tuple[Block, Iterator[Block]]:
    """Extend the empty `prefix` from `blocks` to PREFIX_LENGTH. Return `prefix` and all of `blocks`."""
    first_blocks = []
    while len(prefix) < PREFIX_LENGTH and (block := next(blocks, None)) is not None:
        first_blocks.append(block)
        prefix += block
    return prefix, chain(first_blocks, blocks)
