"""Read tokenizer files. A defect in a file becomes a one-line FormatError that names the file."""

import codecs
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from bpe import limits
from bpe.errors import BPEError, FormatError, format_error
from bpe.formats.schema import check_schema


class SourceError(FormatError):
    """A FormatError whose message already starts with the name of the source."""


def read_file(path: Path) -> bytes:
    """Return the content of `path` without a UTF-8 BOM."""
    max_bytes = limits.MAX_TOKENIZER_FILE_BYTES
    if path.stat().st_size <= max_bytes:
        with path.open("rb") as file:
            content = file.read(-1 if path.is_file() else max_bytes + 1)  # `stat` gives no size for a pipe.
        if len(content) <= max_bytes:
            return content.removeprefix(codecs.BOM_UTF8)
    raise FormatError(f"The file is larger than the limit of {max_bytes:,} bytes.")


def read_text(path: Path) -> str:
    with wrap_format_errors(path):
        return read_file(path).decode()


def parse_json(content: bytes | str) -> dict[str, Any]:
    try:
        document = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise FormatError(f"The file is malformed or truncated: it is not valid JSON ({error}).") from None
    if not isinstance(document, dict):
        raise FormatError(f"The file must contain a JSON object, not {type(document).__name__}.")
    return document


def read_json(path: Path, schema: object = dict) -> dict[str, Any]:
    with wrap_format_errors(path):
        document = parse_json(read_file(path))
        check_schema(document, schema)
        return document


@contextmanager
def wrap_format_errors(source_name: object) -> Iterator[None]:
    """Re-raise content errors as SourceError, prefixed with `source_name`. Other exceptions propagate."""
    try:
        yield
    except SourceError:
        raise
    except BPEError as error:
        raise SourceError(f"{source_name}: {format_error(error)}") from None
    except (UnicodeError, RecursionError) as error:
        raise SourceError(f"{source_name}: The file is malformed: {format_error(error)}.") from None
