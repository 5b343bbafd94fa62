"""Read the text column of a Parquet file."""

import re
from collections.abc import Iterator
from typing import IO, Any

from .corpus import CorpusError, RecordBatch
from .fields import LIST_FIELD_REASON, SAMPLE_RECORD_COUNT, build_field_error, select_field

STRING_TYPES = ("STRING", "NIL", "UNKNOWN")  # A column whose values are all null has the type UNKNOWN.
# The levels that Parquet's writers insert into the path of a column inside a list.
LIST_LEVELS = re.compile(r"\.list\.(element|item)\b|\.bag\.array(_element)?\b")


def read_parquet(file: IO[bytes], source_name: str, text_field: str | None) -> Iterator[RecordBatch]:
    try:
        import pyarrow.parquet
    except ImportError:
        raise CorpusError(f"{source_name}: reading Parquet requires pyarrow (pip install pyarrow)") from None
    try:
        # With a buffer, a row group is streamed instead of loaded whole.
        parquet_file = pyarrow.parquet.ParquetFile(
            file, buffer_size=1 << 20, pre_buffer=False, page_checksum_verification=True
        )
        yield from _read_text_column(parquet_file, source_name, text_field)
    except (pyarrow.ArrowException, OSError, UnicodeError) as error:
        raise CorpusError(f"{source_name}: not a readable Parquet file ({str(error)!r})") from None


def _read_text_column(parquet_file: Any, source_name: str, text_field: str | None) -> Iterator[RecordBatch]:
    """Yield the text column in batches. Only string columns are converted to Python values."""
    columns = [column for column in parquet_file.schema if column.logical_type.type in STRING_TYPES]
    field_names = tuple(LIST_LEVELS.sub("", column.path) for column in columns)
    sampled_columns = columns if text_field is None else []
    field_samples = [next(_read_column(parquet_file, column), []) for column in sampled_columns]
    column_index = select_field(field_names, field_samples, text_field, source_name)
    if text_field is None and columns[column_index].max_repetition_level:
        raise build_field_error(field_names, text_field, source_name, LIST_FIELD_REASON)
    for texts in _read_column(parquet_file, columns[column_index]):
        if any("\0" in text for text in texts):
            raise CorpusError(f"{source_name}: column {field_names[column_index]!r} contains a NUL character")
        yield RecordBatch(texts, "Parquet", field_names[column_index], field_names)


def _read_column(parquet_file: Any, column: Any) -> Iterator[list[str]]:
    for batch in parquet_file.iter_batches(SAMPLE_RECORD_COUNT, columns=[column.path], use_threads=False):
        yield _flatten_texts(batch.column(0).to_pylist())


def _flatten_texts(cell_value: Any) -> list[str]:
    """Return the strings in the nested lists and structs of `cell_value`, with "" for null or []."""
    if isinstance(cell_value, dict | list):
        elements = cell_value.values() if isinstance(cell_value, dict) else cell_value
        return [text for element in elements for text in _flatten_texts(element)] or [""]
    return [cell_value or ""]
