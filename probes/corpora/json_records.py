"""Read the text field of JSON Lines, or of one JSON array or object."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import batched, chain, islice
from typing import Any

from .corpus import CorpusError, RecordBatch
from .decoding import BOM, iter_lines, join_blocks
from .fields import (
    LIST_FIELD_REASON,
    SAMPLE_RECORD_COUNT,
    build_field_error,
    match_fields,
    normalize_name,
    select_field,
)

# Matches a single JSON value: the first line is incomplete, or it starts an array but line 2 does not.
SINGLE_VALUE_REGEX = re.compile(r"\s*+(.*[\[{,][ \t]*\n|\[.*+(?!\s*\[))")

type KeyPath = tuple[str, ...]  # ("translation", "hi") is --field translation.hi.
type NumberedRecords = Iterable[tuple[int, Any]]

_decode_json = json.JSONDecoder(strict=False).decode  # Accepts a raw tab inside a string.


def read_json(
    blocks: Iterable[str], text_prefix: str, source_name: str, text_field: str | None
) -> Iterator[RecordBatch]:
    """Read the text field of each record. `text_prefix` distinguishes JSON Lines from a single value."""
    if SINGLE_VALUE_REGEX.match(text_prefix):
        json_text = join_blocks(blocks, source_name, "convert the file to JSON Lines")
        table_records = _split_into_records(_parse_json(json_text, source_name, 1), text_field)
        return _read_records(enumerate(table_records, 1), "JSON", f"{source_name}, record", text_field)
    lines = enumerate((line.removeprefix(BOM) for line in iter_lines(blocks, source_name)), 1)
    # A blank line becomes a null record, so that the alignment of parallel files can be checked.
    records = (
        (line_number, _parse_json(line, source_name, line_number) if line.strip() else None)
        for line_number, line in lines
    )
    first_records = list(islice(records, SAMPLE_RECORD_COUNT))
    json_values = [json_value for _, json_value in first_records if json_value is not None]
    is_single_line = len(json_values) == 1 and len(first_records) < SAMPLE_RECORD_COUNT
    if is_single_line and (table_records := _split_into_records(json_values[0], text_field)) != json_values:
        return _read_records(enumerate(table_records, 1), "JSON", f"{source_name}, record", text_field)
    return _read_records(chain(first_records, records), "JSON Lines", f"{source_name}, line", text_field)


def _parse_json(json_text: str, source_name: str, line_number: int) -> Any:
    try:
        return _decode_json(json_text)
    except json.JSONDecodeError as error:
        line_number, cause = line_number + error.lineno - 1, f"{error.msg}: column {error.colno}"
    except ValueError, RecursionError:
        cause = "a number is too long or the nesting too deep"
    advice = "each record needs its own line, and --whole-files reads the file as text"
    raise CorpusError(f"{source_name}, line {line_number}: not a valid JSON record ({cause})", advice=advice)


def _split_into_records(json_value: Any, text_field: str | None) -> list[Any]:
    """Return the records in `json_value`, which is an array, a table written by pandas, or one record."""
    if not (isinstance(json_value, dict) and json_value):
        return json_value if isinstance(json_value, list) else [json_value]
    field_names, rows = json_value.get("columns"), json_value.get("data", ())
    has_list_rows = isinstance(rows, list) and all(isinstance(row, list) for row in rows)
    if isinstance(field_names, list) and has_list_rows:
        return [dict(zip(map(str, field_names), row, strict=False)) for row in rows]  # orient="split"
    members, has_row_numbers = list(json_value.values()), all(map(str.isdecimal, json_value))
    is_key_path = text_field and text_field not in json_value and text_field.partition(".")[0] in json_value
    if all(isinstance(member, dict) for member in members) and not is_key_path:
        row_keys = members[0].keys()
        has_records = has_row_numbers or all(match_fields(list(member), text_field) for member in members)
        if has_records and not all(map(str.isdecimal, row_keys)):
            return members  # orient="index"
        if all(member.keys() == row_keys for member in members):  # orient="columns", the default
            return [{key: json_value[key][row_key] for key in json_value} for row_key in row_keys]
    return members if has_row_numbers else [json_value]


def _read_records(
    records: NumberedRecords, format_name: str, location: str, text_field: str | None
) -> Iterator[RecordBatch]:
    """Yield the texts of `records` in batches. `location` precedes the record number in error messages."""
    key_path: KeyPath = ()
    field_names: tuple[str, ...] = ()
    for batch in batched(records, SAMPLE_RECORD_COUNT, strict=False):
        if not key_path:
            key_path, field_names = _select_key_path(batch, location, text_field)
        texts: list[str] = []
        for record_number, record in batch:
            try:
                if text_field is None and isinstance(record, dict | list):
                    _check_default_field(record, key_path, f"{location} {record_number}")
                texts += _extract_texts(record, key_path if isinstance(record, dict | list) else ())
            except KeyError:
                record_location, reason = f"{location} {record_number}", f"no field {'.'.join(key_path)!r}"
                raise build_field_error(_list_fields(record), text_field, record_location, reason) from None
            except TypeError as error:
                record_location = f"{location} {record_number}"
                raise build_field_error(field_names, text_field, record_location, str(error)) from None
            except (UnicodeError, RecursionError) as error:
                raise CorpusError(f"{location} {record_number}: {error}") from None
        yield RecordBatch(texts, format_name, ".".join(key_path) if key_path else None, field_names)


def _select_key_path(
    records: NumberedRecords, location: str, text_field: str | None
) -> tuple[KeyPath, tuple[str, ...]]:
    """Return the text field's key path and the names of all fields. Both are empty for string records."""
    container_records = [
        (record_number, record)
        for record_number, record in records
        if record and isinstance(record, dict | list)
    ]
    if not container_records:
        return (), ()
    location = f"{location} {container_records[0][0]}"
    samples_by_path = _sample_fields([record for _, record in container_records])
    if not samples_by_path:
        reason = f"{location}: the record has no field names"
        raise CorpusError(reason, advice="save each record as an object")
    field_names = tuple(map(".".join, samples_by_path))
    field_index = select_field(field_names, list(samples_by_path.values()), text_field, location)
    return list(samples_by_path)[field_index], field_names


def _sample_fields(records: list[Any]) -> dict[KeyPath, list[str]]:
    """Collect the string values of every leaf field of `records`, in breadth-first order."""
    samples_by_path: dict[KeyPath, list[str]] = {}
    queue: list[tuple[KeyPath, Any]] = [((), record) for record in records]
    for key_path, json_value in queue:
        if isinstance(json_value, dict):
            queue += (((*key_path, key), child_value) for key, child_value in json_value.items())
        elif isinstance(json_value, list) and json_value:
            queue += ((key_path, child_value) for child_value in json_value[:SAMPLE_RECORD_COUNT])
        elif key_path:
            samples_by_path.setdefault(key_path, []).append(json_value if isinstance(json_value, str) else "")
    return samples_by_path


def _list_fields(record: Any) -> list[str]:
    return list(map(".".join, _sample_fields([record])))


def _check_default_field(record: Any, key_path: KeyPath, location: str) -> None:
    """Raise CorpusError if `record` conflicts with `key_path`, the field inferred from earlier records."""
    if not key_path:
        return
    if isinstance(record, list) or isinstance(record.get(key_path[0]), list):
        raise build_field_error(_list_fields(record), None, location, LIST_FIELD_REASON)
    if normalize_name(key_path[0]) != "text" and "text" in map(normalize_name, record):
        reason = f"a field 'text' appears, but earlier records were read from {key_path[0]!r}"
        raise build_field_error(_list_fields(record), None, location, reason)


def _is_missing_key(json_value: Any, key_path: KeyPath) -> bool:
    return isinstance(json_value, dict) and bool(key_path) and key_path[0] not in json_value


def _extract_texts(json_value: Any, key_path: KeyPath) -> list[str]:
    """Return the strings at `key_path` in `json_value`: one per list element, and "" for null."""
    if isinstance(json_value, list):
        # Skip objects without the field, such as tool calls in a chat log, unless no other element remains.
        elements = [element for element in json_value if not _is_missing_key(element, key_path)] or json_value
        return [text for element in elements for text in _extract_texts(element, key_path)] or [""]
    if json_value is None:
        return [""]
    if key_path:
        return _extract_texts((json_value if isinstance(json_value, dict) else {})[key_path[0]], key_path[1:])
    if not isinstance(json_value, str):
        raise TypeError(f"expected a string, found {type(json_value).__name__}")
    if "\0" in json_value:
        raise UnicodeError("the text contains a NUL character")
    try:
        json_value.encode()
    except UnicodeEncodeError as error:
        code_point = ord(json_value[error.start])
        raise UnicodeError(f"the text contains a lone surrogate, U+{code_point:04X}") from None
    return [json_value]
