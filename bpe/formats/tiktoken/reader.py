"""Read tiktoken's encodings and rank files, and Mistral's Tekken files. A token's rank is also its id."""

import binascii
import threading
from collections.abc import Mapping
from concurrent.futures import Future, wait
from contextlib import suppress
from pathlib import Path
from typing import Any

from bpe import limits
from bpe.added import AddedToken
from bpe.errors import FormatError, format_error
from bpe.formats.dialects.regex_compatibility import import_library_regex
from bpe.formats.input_files import read_json, wrap_format_errors
from bpe.formats.interfaces import Json, TokenizerArguments
from bpe.formats.schema import check_schema
from bpe.patterns import Pattern
from bpe.vocabulary import Vocabulary

type EncodingArguments = Mapping[str, Any]  # The arguments of `tiktoken.Encoding`, and optionally "roles".

DOWNLOAD_TIMEOUT_SECONDS = 120
END_OF_TEXT = "<|endoftext|>"
SETTINGS_FORMAT = "bpelab-tiktoken"
SETTINGS_SCHEMA = {"pat_str": str, "special_tokens": {str: int}, "roles": {str: str}, "rank_count": int}
TEKKEN_SCHEMA = {
    "config": {"pattern": str, "default_num_special_tokens": int, "default_vocab_size": int},
    "vocab": [{"rank": int, "token_bytes": str}],
    "special_tokens?": [{"rank": int, "token_str": str}],
}
# The first special tokens of the early Tekken files, which do not list them.
TEKKEN_TOKENS = (
    "<unk> <s> </s> [INST] [/INST] [AVAILABLE_TOOLS] [/AVAILABLE_TOOLS] [TOOL_RESULTS] [/TOOL_RESULTS] "
    "[TOOL_CALLS] [IMG] <pad> [IMG_BREAK] [IMG_END] [PREFIX] [MIDDLE] [SUFFIX] [SYSTEM_PROMPT] "
    "[/SYSTEM_PROMPT] [TOOL_CONTENT]"
)
TEKKEN_ROLES = {"bos": "<s>", "eos": "</s>", "pad": "<pad>", "unk": "<unk>"}


def convert_encoding_arguments(arguments: EncodingArguments, pattern: Pattern | None) -> TokenizerArguments:
    special_tokens = arguments["special_tokens"]
    # If two special tokens share an id, the first is kept.
    texts_by_id = {token_id: text for text, token_id in reversed(special_tokens.items())}
    return dict(
        vocabulary=Vocabulary(arguments["mergeable_ranks"]),
        pattern=import_library_regex(arguments["pat_str"], "tiktoken") if pattern is None else pattern,
        added=[AddedToken(text, token_id, special=True) for token_id, text in texts_by_id.items()],
        roles=arguments.get("roles", {"eos": END_OF_TEXT} if END_OF_TEXT in special_tokens else {}),
    )


def list_encoding_names() -> list[str]:
    import tiktoken

    return tiktoken.list_encoding_names()


def find_encoding_name(source_name: str) -> str | None:
    """Return the encoding name for `source_name`, which names an encoding or a model such as "gpt-4o"."""
    import tiktoken

    if source_name in list_encoding_names():
        return source_name
    with suppress(KeyError):
        return tiktoken.encoding_name_for_model(source_name)
    return None


def download_encoding(encoding_name: str) -> EncodingArguments:
    """Download `encoding_name`, and return its `tiktoken.Encoding` arguments without building the encoder."""
    from tiktoken import registry

    constructor = (registry.ENCODING_CONSTRUCTORS or {})[encoding_name]
    future: Future[EncodingArguments] = Future()

    def run_constructor() -> None:
        try:
            future.set_result(constructor())
        except Exception as error:
            future.set_exception(error)

    # tiktoken's request has no timeout, so it runs in a daemon thread, which cannot block process exit.
    threading.Thread(target=run_constructor, daemon=True).start()
    cause = f"timeout after {DOWNLOAD_TIMEOUT_SECONDS} seconds"
    if wait([future], DOWNLOAD_TIMEOUT_SECONDS).done:
        try:
            return future.result()
        except (OSError, ValueError) as error:
            cause = f"{type(error).__name__}: {format_error(error)}"
    raise OSError(
        f"{encoding_name}: tiktoken could not download this encoding ({cause}). "
        "Check the connection, or set TIKTOKEN_CACHE_DIR to a directory with a cached copy."
    )


def get_settings_path(rank_path: Path) -> Path:
    """Return the path where an export stores the pattern and special tokens, which a rank file lacks."""
    return rank_path.with_name(rank_path.name + ".json")


def read_export_settings(path: Path) -> dict[str, Any]:
    """Return the settings of an export, or {} if `path` is absent or has another format."""
    settings = read_json(path) if path.is_file() else {}
    if settings.get("format") != SETTINGS_FORMAT:
        return {}
    with wrap_format_errors(path):
        check_schema(settings, SETTINGS_SCHEMA)
    return settings


def read_rank_file(path: Path, content: bytes) -> EncodingArguments:
    ranks, settings = parse_ranks(content), read_export_settings(get_settings_path(path))
    if settings and len(ranks) != settings["rank_count"]:
        raise FormatError(
            f"The file is malformed: it has {len(ranks):,} of the {settings['rank_count']:,} exported ranks."
        )
    return {"special_tokens": {}, **settings, "mergeable_ranks": ranks}


def read_tekken(document: Json) -> EncodingArguments:
    """Convert the Tekken file `document`. An ordinary token's id is its rank plus the special token count."""
    check_schema(document, TEKKEN_SCHEMA)
    config = document["config"]
    special_count, vocab_size = config["default_num_special_tokens"], config["default_vocab_size"]
    max_vocab_size = min(special_count + len(document["vocab"]), limits.MAX_VOCAB_SIZE)
    if not 0 <= special_count <= vocab_size <= max_vocab_size:
        raise FormatError(
            f"The file is malformed: default_vocab_size={vocab_size:,} does not match its token count."
        )
    listed_texts = {token["rank"]: token["token_str"] for token in document.get("special_tokens") or []}
    special_texts = {rank: f"<SPECIAL_{rank}>" for rank in range(special_count)}
    special_texts |= listed_texts or dict(enumerate(TEKKEN_TOKENS.split()))
    try:
        ranks = {
            binascii.a2b_base64(token["token_bytes"]): special_count + token["rank"]
            for token in document["vocab"]
            if special_count + token["rank"] < vocab_size
        }
    except ValueError as error:
        raise FormatError(f"The file is malformed: a token_bytes value is not base64 ({error}).") from None
    return {
        "pat_str": config["pattern"],
        "mergeable_ranks": ranks,
        "special_tokens": {text: rank for rank, text in special_texts.items()},
        "roles": {role: text for role, text in TEKKEN_ROLES.items() if text in special_texts.values()},
    }


def parse_ranks(content: bytes) -> dict[bytes, int]:
    """Parse a rank file, where each line has a base64 token and its rank. "=" is the empty token."""
    ranks: dict[bytes, int] = {}
    for line_number, line in enumerate(content.splitlines(), 1):
        if not (fields := line.split()):
            continue
        try:
            base64_token, rank = fields
            token = b"" if base64_token == b"=" else binascii.a2b_base64(base64_token, strict_mode=True)
            if ranks.setdefault(token, int(rank)) != int(rank):
                raise ValueError
        except ValueError:
            cause = "is malformed" if ranks else "is not a tokenizer: it is neither JSON nor tiktoken ranks"
            raise FormatError(
                f"The file {cause} (line {line_number} is not a unique token and its rank)."
            ) from None
    if not ranks:
        raise FormatError("The file is empty.")
    return ranks
