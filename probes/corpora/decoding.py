"""Decode blocks of bytes, and split the text into lines or documents, in bounded memory."""

import codecs
import io
from collections.abc import Iterable, Iterator
from itertools import chain

import webencodings

from .corpus import CorpusError

BOM = "\ufeff"
MAX_DOCUMENT_CHARACTERS = 128_000_000


def decode_blocks(blocks: Iterable[bytes], source_name: str, encoding: str | None) -> Iterator[str]:
    r"""Decode nonempty `blocks`, remove the byte-order mark, and translate every line ending to \n."""
    codec = codecs.lookup(encoding or "utf-8")
    decoder = webencodings.IncrementalDecoder(webencodings.Encoding(codec.name, codec), errors="strict")
    if codec.name.startswith("utf-32"):  # webencodings reads a UTF-32 byte-order mark as UTF-16.
        decoder = codec.incrementaldecoder()
    newline_decoder = io.IncrementalNewlineDecoder(None, translate=True)
    line_number, bom_prefix = 1, BOM
    for block in chain(blocks, [b""]):
        is_final = not block
        try:
            text = newline_decoder.decode(decoder.decode(block, is_final), is_final)
        except UnicodeDecodeError as error:
            valid_text = error.object[: error.start].decode(error.encoding, "replace")
            line_number += newline_decoder.decode(valid_text, True).count("\n")
            reason = f"not valid {getattr(decoder, 'encoding', codec).name}"
            example_encodings = "cp1252, cp1256 or utf-16-le"
            raise _build_encoding_error(source_name, line_number, reason, example_encodings) from None
        except UnicodeError as error:
            raise _build_encoding_error(source_name, line_number, str(error), "utf-16-le") from None
        if b"\0" in block and "\0" in text:
            line_number += text.count("\n", 0, text.index("\0"))
            reason = "contains a NUL character"
            raise _build_encoding_error(source_name, line_number, reason, "utf-16-le or utf-32")
        line_number += text.count("\n")
        yield text.removeprefix(bom_prefix)
        bom_prefix = ""


def split_blocks(blocks: Iterable[str], source_name: str, separator: str = "\n") -> Iterator[list[str]]:
    """Yield, in batches, the records between occurrences of `separator`, including blank records."""
    pending_segments: list[str] = []  # The start of a record that spans several blocks.
    pending_length = record_count = 0
    overlap = ""  # The end of the previous block, where a separator may have started.
    for block in blocks:
        records = (overlap + block).split(separator)
        if pending_length + len(records[0]) > MAX_DOCUMENT_CHARACTERS:
            location = f"{source_name}, {'line' if separator == '\n' else 'document'} {record_count + 1}"
            raise _build_length_error(location, f"the separator {separator!r} was not found")
        remainder = records.pop()
        if records:
            records[0] = "".join([*pending_segments, records[0]])
            pending_segments, pending_length = [], 0
            record_count += len(records)
            yield records
        overlap_start = max(len(remainder) - len(separator) + 1, 0)
        pending_segments.append(remainder[:overlap_start])
        pending_length += overlap_start
        overlap = remainder[overlap_start:]
    if last_record := "".join([*pending_segments, overlap]):
        yield [last_record]


def iter_lines(blocks: Iterable[str], source_name: str) -> Iterator[str]:
    return chain.from_iterable(split_blocks(blocks, source_name))


def join_blocks(blocks: Iterable[str], source_name: str, advice: str) -> str:
    """Concatenate `blocks`. Raise CorpusError with `advice` if they exceed MAX_DOCUMENT_CHARACTERS."""
    buffered_blocks, character_count = [], 0
    for block in blocks:
        buffered_blocks.append(block)
        character_count += len(block)
        if character_count > MAX_DOCUMENT_CHARACTERS:
            raise _build_length_error(source_name, advice)
    return "".join(buffered_blocks)


def _build_encoding_error(
    source_name: str, line_number: int, reason: str, example_encodings: str
) -> CorpusError:
    advice = f"either the file is binary, or it needs --encoding (such as {example_encodings})"
    return CorpusError(f"{source_name}, line {line_number}: {reason}", option="encoding", advice=advice)


def _build_length_error(location: str, advice: str) -> CorpusError:
    reason = f"{location}: longer than the limit of {MAX_DOCUMENT_CHARACTERS:,} characters"
    return CorpusError(reason, advice=advice)
