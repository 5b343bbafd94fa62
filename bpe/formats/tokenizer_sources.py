"""Identify the kind of a source, and read it into plain data. `bpe.loading` builds the tokenizer."""

# ruff: noqa: PTH110, PTH113 (FILE:PATTERN can be too long for a file name, and then pathlib raises)

import difflib
import errno
import os
import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from bpe.errors import FormatError
from bpe.formats import native
from bpe.formats.huggingface import hub
from bpe.formats.huggingface.model_files import (
    SETTINGS_FILES,
    TOKENIZER,
    read_settings_files,
    save_model_files,
    serialize_backend,
)
from bpe.formats.huggingface.model_settings import merge_configs
from bpe.formats.huggingface.vocab_merges import FILENAME_PAIRS, find_vocab_merges_paths, read_vocab_merges
from bpe.formats.input_files import parse_json, read_file, wrap_format_errors
from bpe.formats.interfaces import Json
from bpe.formats.tiktoken import reader as tiktoken_reader
from bpe.patterns import PATTERNS, is_rewrite

FILE_AND_PATTERN = re.compile(r"(..+?):(.+)", re.DOTALL)  # One letter before the colon is a drive, as in C:.
FILE_SUFFIXES = (".json", ".txt", ".tiktoken", ".model", ".bpe")  # These mark a name as a path.


@dataclass(frozen=True)
class Source:
    """An opened source. `content` is a parsed bpelab file, `EncodingArguments` or `ModelFiles`."""

    display_name: str  # For error messages.
    format_name: Literal["bpelab", "tiktoken", "huggingface_object", "tokenizer_json", "vocab_merges"]
    content: Json
    paths: tuple[Path, ...] = ()
    config: Json = field(default_factory=dict)  # The tokenizer config beside a Tekken file.
    pattern: str | None = None  # Given as FILE:PATTERN.


def open_source(source: object, *, has_pattern: bool) -> Source:
    if not isinstance(source, str | os.PathLike):
        return (
            open_encoding(source)
            if hasattr(source, "_mergeable_ranks")
            else open_huggingface_tokenizer(source)
        )
    if isinstance(source, str) and not os.path.exists(source):
        if match := match_file_and_pattern(source):
            return replace(open_file(Path(match[1]), not is_rewrite(match[2])), pattern=match[2])
        if match_hub_name(source):
            return open_file(find_source_file(source), has_pattern, source_name=source)
        is_plain_name = Path(source).name == source and not source.lower().endswith(FILE_SUFFIXES)
        if is_plain_name and (encoding_name := tiktoken_reader.find_encoding_name(source)):
            return Source(source, "tiktoken", tiktoken_reader.download_encoding(encoding_name))
    return open_file(find_source_file(source), has_pattern)


def match_file_and_pattern(source: str) -> re.Match[str] | None:
    match = FILE_AND_PATTERN.fullmatch(source)
    return match if match and os.path.isfile(match[1]) else None


def match_hub_name(source: str) -> re.Match[str] | None:
    """Match `source` against HUB_NAME. Return None if it is more likely a mistyped path."""
    match = hub.HUB_NAME.fullmatch(source)
    is_path = not match or source.lower().endswith(FILE_SUFFIXES) or os.path.exists(match["repo_id"])
    return None if is_path else match


def find_source_file(source: str | os.PathLike[str]) -> Path:
    """Return the main file of a path or a Hub name."""
    path, hint = Path(source), ""
    if os.path.exists(source):
        return find_main_file(path, path) if path.is_dir() else path
    if isinstance(source, str) and (hub_name := match_hub_name(source)):
        return find_main_file(hub.download_model(hub_name), source)
    if isinstance(source, str) and path.name == source and not path.suffix:
        similar_names = difflib.get_close_matches(source, tiktoken_reader.list_encoding_names(), n=1)
        hint = (
            f" (did you mean {similar_names[0]}?)"
            if similar_names
            else " (a Hugging Face name is OWNER/NAME)"
        )
    raise FileNotFoundError(errno.ENOENT, f"No such file or directory{hint}", os.fspath(source))


def list_source_files(source: str | os.PathLike[str]) -> tuple[Path, ...]:
    """Return the local files of a tokenizer, which no output may overwrite."""
    try:
        is_local = os.path.exists(source) or match_file_and_pattern(os.fspath(source))
        return open_source(source, has_pattern=True).paths if is_local else ()
    except FormatError:  # Loading reports the error.
        return (Path(source),) if os.path.exists(source) else ()


def open_encoding(encoding: Any) -> Source:
    if not hasattr(encoding, "_mergeable_ranks"):
        raise FormatError(f"A {type(encoding).__name__} is not a tiktoken.Encoding.")
    keys = ("pat_str", "mergeable_ranks", "special_tokens")
    return Source(encoding.name, "tiktoken", {key: getattr(encoding, f"_{key}") for key in keys})


def open_huggingface_tokenizer(tokenizer: Any) -> Source:
    class_name, backend = type(tokenizer).__name__, getattr(tokenizer, "backend_tokenizer", tokenizer)
    if not hasattr(backend, "to_str"):
        raise FormatError(f"A {class_name} is not a path, a name, or a tokenizer of tiktoken or tokenizers.")
    with wrap_format_errors(class_name):
        files = (
            {TOKENIZER: serialize_backend(backend)} if backend is tokenizer else save_model_files(tokenizer)
        )
    return Source(class_name, "huggingface_object", files)


def find_main_file(directory: Path, source_name: object) -> Path:
    merges_globs = (f"*{filename}" for filename in FILENAME_PAIRS.values())
    for pattern in (TOKENIZER, *merges_globs, "*.tiktoken", "tekken*.json"):
        paths = sorted(directory.glob(pattern))
        if len(paths) > 1:
            raise FormatError(
                f"{source_name}: The directory holds {paths[0].name} and {paths[1].name}. Name one."
            )
        if paths:
            return paths[0]
    raise FormatError(
        f"{source_name}: There is no tokenizer.json, vocab.json with merges.txt, .tiktoken or Tekken file."
    )


def open_file(path: Path, has_pattern: bool, source_name: str = "") -> Source:
    source_name, vocab_merges_paths = source_name or str(path), find_vocab_merges_paths(path)
    settings_paths = tuple(map(path.with_name, SETTINGS_FILES))
    with wrap_format_errors(source_name):
        content = read_file(path)
        is_json = b"{" in content[:100].replace(b"\0", b"").lstrip()[:3]  # Base64 has no braces.
        document = (
            parse_json(content)
            if is_json and not (vocab_merges_paths and path == vocab_merges_paths[1])
            else {}
        )
        if document.get("format") == native.FORMAT_NAME:
            return Source(source_name, "bpelab", document, (path,))
        if document.get("format") == tiktoken_reader.SETTINGS_FORMAT and path.suffix == ".json":
            return open_file(path.with_suffix(""), has_pattern)
        if isinstance(document.get("config"), dict) and isinstance(document.get("vocab"), list):
            config = merge_configs(read_settings_files(path.parent))
            return Source(
                source_name,
                "tiktoken",
                tiktoken_reader.read_tekken(document),
                (path, *settings_paths),
                config,
            )
        if isinstance(document.get("model"), dict):
            # If the directory has a tokenizer.json, the settings files apply only to that file.
            has_settings = path.name == TOKENIZER or not path.with_name(TOKENIZER).exists()
            files = read_settings_files(path.parent) if has_settings else {}
            return Source(
                source_name, "tokenizer_json", files | {TOKENIZER: document}, (path, *settings_paths)
            )
        if vocab_merges_paths:
            paths = (*vocab_merges_paths, path.with_name(TOKENIZER), *settings_paths)
            return Source(source_name, "vocab_merges", read_vocab_merges(*vocab_merges_paths), paths)
        if is_json:
            raise FormatError(
                "This JSON is not a tokenizer: neither bpelab's, nor a tokenizer.json or vocab.json."
            )
        arguments = tiktoken_reader.read_rank_file(path, content)
        if "pat_str" not in arguments and not has_pattern:
            raise FormatError(
                "A rank file holds no pattern, and a wrong one gives wrong ids. Give the model's pattern: "
                f"{path.name}:PATTERN takes a regex, or one of {', '.join(PATTERNS)}."
            )
        return Source(source_name, "tiktoken", arguments, (path, tiktoken_reader.get_settings_path(path)))
