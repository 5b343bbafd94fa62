"""Write a tokenizer for another library. No file is written until that library has verified the content."""

import json
from collections.abc import Collection
from contextlib import ExitStack, suppress
from pathlib import Path

from bpe.errors import FormatError
from bpe.formats.huggingface.export import build_export_files, is_huggingface_export
from bpe.formats.huggingface.model_files import CONFIG, TOKENIZER
from bpe.formats.input_files import read_file
from bpe.formats.interfaces import Exportable, ModelFiles
from bpe.formats.output_files import atomic_write, check_output_path
from bpe.formats.tiktoken.reader import get_settings_path, parse_ranks, read_export_settings, read_rank_file
from bpe.formats.tiktoken.writer import build_settings, build_verified_encoding, format_rank_file


def check_export_path(library: str, path: Path, input_paths: Collection[Path], force: bool) -> None:
    """Raise FormatError if the export would replace an input or, without `force`, a non-export file."""
    if library == "tiktoken":
        rank_path = get_rank_path(path)
        check_output_path(rank_path, input_paths, is_replaceable=is_exported_rank_file, force=force)
        check_output_path(
            get_settings_path(rank_path), input_paths, is_replaceable=is_settings_file, force=force
        )
    elif path.exists() and not path.is_dir():
        raise FormatError(f"Cannot write the directory {path}: it is a file.")
    else:
        for output_path in (path / TOKENIZER, path / CONFIG) if path.exists() else (path,):
            check_output_path(output_path, input_paths, is_replaceable=is_huggingface_export, force=force)


def write_export(tokenizer: Exportable, library: str, path: Path, source_files: ModelFiles) -> list[Path]:
    if library == "tiktoken":
        content_by_path = build_tiktoken_files(tokenizer, get_rank_path(path))
    else:
        content_by_path = build_export_files(tokenizer, path, source_files)
        path.mkdir(exist_ok=True)
    with ExitStack() as stack:  # No file is renamed until all are written.
        for output_path, content in content_by_path.items():
            file = stack.enter_context(atomic_write(output_path))
            file.write(content)
            file.flush()
    return list(content_by_path)


def build_tiktoken_files(tokenizer: Exportable, rank_path: Path) -> dict[Path, bytes]:
    settings, rank_file_content = build_settings(tokenizer), format_rank_file(tokenizer.vocabulary)
    build_verified_encoding(tokenizer, settings, parse_ranks(rank_file_content))
    return {
        rank_path: rank_file_content,
        get_settings_path(rank_path): json.dumps(settings, indent=1).encode() + b"\n",
    }


def get_rank_path(path: Path) -> Path:
    return path / "tokenizer.tiktoken" if path.is_dir() else path


def is_exported_rank_file(path: Path) -> bool:
    with suppress(FormatError):
        return "pat_str" in read_rank_file(path, read_file(path))
    return False


def is_settings_file(path: Path) -> bool:
    with suppress(FormatError):
        return bool(read_export_settings(path))
    return False
