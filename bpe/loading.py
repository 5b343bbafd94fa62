"""Load a tokenizer from any source, and export one."""

from contextlib import suppress
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from bpe.errors import FormatError, wrap_library_errors
from bpe.formats.dialects.translation import get_library_title
from bpe.formats.exporting import check_export_path, write_export
from bpe.formats.huggingface import model_files, model_settings
from bpe.formats.huggingface.model_files import CONFIG, TOKENIZER, load_backend
from bpe.formats.huggingface.tokenizer_json_v2 import convert_version2
from bpe.formats.huggingface.vocab_merges import check_merges_complete, convert_vocab_merges
from bpe.formats.input_files import wrap_format_errors
from bpe.formats.interfaces import ModelFiles, TokenizerArguments
from bpe.formats.native import read_native_document
from bpe.formats.tiktoken.reader import convert_encoding_arguments
from bpe.formats.tokenizer_sources import Source, open_encoding, open_huggingface_tokenizer, open_source
from bpe.patterns import Pattern, is_rewrite, resolve_stages
from bpe.tokenizer import Tokenizer

MODEL_FORMATS = ("tokenizer_json", "vocab_merges")


def load(source: object, pattern: Pattern | None = None) -> Tokenizer:
    """Load a file, a directory, a tiktoken name, a Hub name or another library's tokenizer object.

    A bare rank file needs `pattern`. With any other source, `pattern` replaces the source's own.
    """
    if isinstance(source, Tokenizer):
        return source if pattern is None else source.with_pattern(pattern)
    return build_tokenizer(open_source(source, has_pattern=is_complete_pattern(pattern)), pattern)


def from_tiktoken(encoding: object) -> Tokenizer:
    """Convert a `tiktoken.Encoding`."""
    return build_tokenizer(open_encoding(encoding))


def from_huggingface(tokenizer: object) -> Tokenizer:
    """Convert a `tokenizers.Tokenizer`, or a tokenizer of transformers with its roles."""
    return build_tokenizer(open_huggingface_tokenizer(tokenizer))


def load_with_original(source: object, pattern: Pattern | None = None) -> tuple[Tokenizer, Any]:
    """Return the Tokenizer, and the `tiktoken.Encoding` or `tokenizers.Tokenizer` that the library loads.

    The library's object is None for bpelab's own tokenizers, and when `pattern` overrides the source's.
    """
    if isinstance(source, Tokenizer):
        return load(source, pattern), None
    opened_source = open_source(source, has_pattern=is_complete_pattern(pattern))
    tokenizer = build_tokenizer(opened_source, pattern)
    is_bare_rank_file = opened_source.format_name == "tiktoken" and "pat_str" not in opened_source.content
    if is_bare_rank_file and len(tokenizer.stages) == 1:
        opened_source = replace(
            opened_source, content={**opened_source.content, "pat_str": str(tokenizer.stages[0])}
        )
    elif opened_source.format_name == "bpelab" or (pattern or opened_source.pattern):
        return tokenizer, None
    with wrap_format_errors(opened_source.display_name):
        return tokenizer, load_library_tokenizer(opened_source)


def export(
    tokenizer: object,
    to: str,
    path: str | PathLike[str],
    pattern: Pattern | None = None,
    *,
    force: bool = False,
) -> list[Path]:
    """Write a directory for "huggingface", or a rank file and its settings for "tiktoken". Return the paths.

    `tokenizer` and `pattern` are as for `load`. Without `force`, only an earlier export is replaced.
    """
    get_library_title(to)
    if isinstance(tokenizer, Tokenizer):
        check_export_path(to, Path(path), (), force)
        return write_export(load(tokenizer, pattern), to, Path(path), {})
    source = open_source(tokenizer, has_pattern=is_complete_pattern(pattern))
    check_export_path(to, Path(path), source.paths, force)
    is_unchanged_model = source.format_name in MODEL_FORMATS and not (pattern or source.pattern)
    return write_export(
        build_tokenizer(source, pattern), to, Path(path), source.content if is_unchanged_model else {}
    )


def is_complete_pattern(pattern: Pattern | None) -> bool:
    """Return whether `pattern` is given, and is not only a rewrite such as "+marks"."""
    return pattern is not None and not is_rewrite(pattern)


def build_tokenizer(source: Source, pattern: Pattern | None = None) -> Tokenizer:
    if source.pattern is not None:
        return load(build_tokenizer(replace(source, pattern=None), source.pattern), pattern)
    # Parsed first, so that an invalid pattern is not reported as a defect of the file.
    stages = resolve_stages(pattern) if pattern is not None and is_complete_pattern(pattern) else None
    with wrap_format_errors(source.display_name):
        tokenizer = Tokenizer(**read_source(source, stages))
    return tokenizer if pattern is None else tokenizer.with_pattern(pattern)


def read_source(source: Source, pattern: Pattern | None) -> TokenizerArguments:
    if source.format_name == "bpelab":
        return read_native_document(source.content)
    if source.format_name == "tiktoken":
        config = model_settings.select_inherited_config(source.config)
        return convert_encoding_arguments(source.content, pattern) | {
            "settings": config and {"config": config}
        }
    files = convert_model_files(source.content, has_pattern=pattern is not None)
    arguments = model_settings.read_model(files)
    if source.format_name == "vocab_merges" and not arguments["vocabulary"].whole_chunks:
        check_merges_complete(source.content, {token.text for token in arguments["added"]})
    return arguments


def convert_model_files(files: ModelFiles, has_pattern: bool) -> ModelFiles:
    """Return `files` with a tokenizer.json of version 1.0."""
    if TOKENIZER not in files:
        return convert_vocab_merges(files, has_pattern)
    document = files[TOKENIZER]
    if document.get("version") != "2.0" or not document["model"].get("byte_level"):
        return files
    version1_document = convert_version2(document)
    return {
        **files,
        TOKENIZER: version1_document,
        CONFIG: (document.get("role_to_token") or {}) | files.get(CONFIG, {}),
    }


def load_library_tokenizer(source: Source) -> Any:
    """Load `source` in its own library, bypassing bpelab's readers."""
    if source.format_name == "tiktoken":
        import tiktoken

        arguments = {key: source.content[key] for key in ("pat_str", "mergeable_ranks", "special_tokens")}
        with wrap_library_errors("tiktoken cannot build the encoding"):
            return tiktoken.Encoding(source.display_name, **arguments)
    if source.format_name == "huggingface_object":
        return load_backend(source.content[TOKENIZER])
    files = source.content
    if TOKENIZER not in files:
        with suppress(FormatError):
            return load_backend(model_files.serialize_backend(model_files.load_auto_tokenizer(files)))
        files = convert_vocab_merges(files, has_pattern=False)  # No class is named: assume GPT-2's.
    if files[TOKENIZER].get("version") == "2.0":
        raise FormatError("The original cannot be run: a file of version 2.0 needs tokenizers 1.0.")
    if files.keys().isdisjoint(model_files.SETTINGS_FILES):
        return load_backend(files[TOKENIZER])
    return load_backend(model_settings.apply_settings(files, model_files.load_source_tokenizer(files)))
