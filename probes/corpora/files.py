"""Open files, a directory, a pipe or standard input as a corpus."""

import logging
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from io import BufferedReader
from pathlib import Path
from typing import cast

from .compression import COMPRESSED_EXTENSIONS
from .corpus import PLAIN_TEXT, SEPARATED_TEXT, Corpus, CorpusError, ReadOptions, RecordBatch, escape_name
from .readers import RECORD_EXTENSIONS, read_file

IGNORED_NAMES = ("__pycache__", "__MACOSX", "Thumbs.db", "desktop.ini")
DOCUMENTATION_NAME = re.compile(
    r"(readme|licen[cs]e|copying)([._-][a-z]{2})?(\.(md|txt|rst))?", re.IGNORECASE
)

logger = logging.getLogger(__name__)


def open_path(path: Path, source: str, options: ReadOptions) -> Corpus:
    if path.is_dir():
        return replace(concatenate_paths(path.resolve().name, source, [path], options), directory=path)
    label = _strip_compression_extension(path).stem
    if path.is_file() or not path.exists():
        return concatenate_paths(label, source, [path], options)
    read_batches = _guard_single_use(partial(_read_files, (path,), options), f"the pipe {escape_name(path)}")
    return Corpus(label, source, read_batches, paths=(path,))


def concatenate_paths(label: str, source: str, paths: Sequence[Path], options: ReadOptions) -> Corpus:
    """Open `paths` as one corpus. Each directory in `paths` is read recursively."""
    files = [file for path in paths for file in (_walk_directory(path, set()) if path.is_dir() else [path])]
    if not options.whole_files:
        files = _skip_documentation(files)
    byte_count = sum(file.stat().st_size for file in files)
    return Corpus(label, source, partial(_read_files, files, options), paths=tuple(files), size=byte_count)


def open_stdin(options: ReadOptions) -> Corpus:
    def read_stdin() -> Iterator[RecordBatch]:
        if sys.stdin is None:
            raise CorpusError("standard input is closed")
        return read_file(cast(BufferedReader, sys.stdin.buffer), "standard input", "", options)

    return Corpus("stdin", "-", _guard_single_use(read_stdin, "standard input"))


def _guard_single_use(
    read_batches: Callable[[], Iterator[RecordBatch]], source_name: str
) -> Callable[[], Iterator[RecordBatch]]:
    is_consumed = False

    def read_batches_once() -> Iterator[RecordBatch]:
        nonlocal is_consumed
        if is_consumed:
            reason = f"{source_name} can be read only once, but a second pass is required"
            raise CorpusError(reason, advice="save it to a file first")
        is_consumed = True
        return read_batches()

    return read_batches_once


def _skip_documentation(files: list[Path]) -> list[Path]:
    """Return `files` without READMEs and licenses, unless there are no other files."""
    documentation_files = {file for file in files if DOCUMENTATION_NAME.fullmatch(file.name)}
    if not 0 < len(documentation_files) < len(files):
        return files
    count_suffix = f" and {len(documentation_files) - 1} more" if len(documentation_files) > 1 else ""
    logger.warning("Skipped documentation: %s%s", escape_name(min(documentation_files)), count_suffix)
    return [file for file in files if file not in documentation_files]


def _walk_directory(directory: Path, visited_directories: set[Path]) -> Iterator[Path]:
    visited_directories.add(directory.resolve())  # A symbolic link may point to an ancestor.
    for path in sorted(directory.iterdir(), key=lambda path: path.name):
        if path.name.startswith(".") or path.name in IGNORED_NAMES:
            continue
        if path.is_file() or not path.exists():  # Yield a broken link, so that opening it raises.
            yield path
        elif path.is_dir() and path.resolve() not in visited_directories:
            yield from _walk_directory(path, visited_directories)


def _strip_compression_extension(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() in COMPRESSED_EXTENSIONS else path


def _read_files(paths: Sequence[Path], options: ReadOptions) -> Iterator[RecordBatch]:
    """Yield the batches of `paths`. Raise CorpusError if a script or log is mixed with record files."""
    extensions = [_strip_compression_extension(path).suffix.lower() for path in paths]
    has_records = not options.whole_files and any(extension in RECORD_EXTENSIONS for extension in extensions)
    for path, extension in zip(paths, extensions, strict=True):
        is_data_file = extension in RECORD_EXTENSIONS or (extension == ".txt" and options.field is None)
        source_name = escape_name(path)
        with path.open("rb") as file:
            for batch in read_file(file, source_name, extension, options):
                is_plain_text = batch.format_name in (PLAIN_TEXT, SEPARATED_TEXT) or extension == ".md"
                if has_records and not is_data_file and is_plain_text and "".join(batch.records).strip():
                    reason = f"{source_name} is plain text, but other files of its corpus contain records"
                    raise CorpusError(reason, advice="select the data with LABEL=GLOB, as in 'x=data/*.csv'")
                yield batch
