"""bpelab's native file format: JSON with a merge on each line, described in docs/formats.md."""

import json
import re
from collections.abc import Iterable
from dataclasses import asdict, fields
from os import PathLike
from urllib.parse import unquote_to_bytes

from bpe.added import AddedToken
from bpe.errors import FormatError
from bpe.formats.interfaces import Exportable, Json, TokenizerArguments
from bpe.formats.output_files import atomic_write
from bpe.formats.schema import check_schema
from bpe.patterns import Regex
from bpe.vocabulary import Vocabulary

FORMAT_NAME = "bpelab"
FORMAT_VERSION = 2  # Version 2 adds raw_entries and settings. A file without them is written as version 1.

SOURCE_SCHEMA = {
    "roles": {str: str},
    "config": dict,
    "model_config": dict,
    "pre_tokenizer": dict,
    "decoder?": {"decoders?": list},
}
SCHEMA = {
    "pattern": [str],
    "vocab_size": int,
    "merge_count": int,
    "whole_chunks": bool,
    "normalizer": dict | None,
    "prefix_space": int | None,
    "roles": {str: str},
    "added_tokens": [{"text": str, "id": int}],
    "merges": [(str, str, int)],
    "base_tokens": [(str, int)],
}
VERSION_2_SCHEMA = {"raw_entries": {str: str}, "settings": {"config?": dict, "source?": SOURCE_SCHEMA}}

# Bytes that are not a whole character are percent-escaped, and so are controls and the percent sign itself.
ESCAPES = {0xDC00 + byte: f"%{byte:02X}" for byte in range(0x80, 0x100)} | {
    code_point: "".join(f"%{byte:02X}" for byte in chr(code_point).encode())
    for code_point in (ord("%"), *range(0x7F, 0xA0), 0x2028, 0x2029)
}
encode_json = json.JSONEncoder(ensure_ascii=False).encode


def escape_token(token: bytes) -> str:
    r"""Decode `token`, and percent-escape invalid UTF-8 and controls: `b"caf\xc3"` gives "caf%C3"."""
    return token.decode("utf-8", "surrogateescape").translate(ESCAPES)


def save_tokenizer(tokenizer: Exportable, path: str | PathLike[str]) -> None:
    vocabulary = tokenizer.vocabulary
    token_literals = {
        token_id: encode_json(escape_token(token)) for token, token_id in vocabulary.ids.items()
    }
    merges = vocabulary.merge_ids.tolist()
    base_ids = sorted(token_literals.keys() - {merged_id for _, _, merged_id in merges})
    version_2_fields = {"raw_entries": dict(tokenizer.raw_entries), "settings": dict(tokenizer.settings)}
    version_2_fields = version_2_fields if any(version_2_fields.values()) else {}
    header = {
        "format": FORMAT_NAME,
        "version": FORMAT_VERSION if version_2_fields else 1,
        "pattern": tokenizer.pretokenizer.stages,
        "vocab_size": len(tokenizer.vocabulary),
        "merge_count": len(merges),
        "whole_chunks": vocabulary.whole_chunks,
        "normalizer": tokenizer.pretokenizer.normalizer,
        "prefix_space": tokenizer.pretokenizer.prefix_space,
        "roles": dict(tokenizer.roles),
        **version_2_fields,
    }
    added_token_rows = (encode_json(asdict(token)) for token in tokenizer.pretokenizer.added_tokens)
    merge_rows = (
        f"[{token_literals[left_id]}, {token_literals[right_id]}, {merged_id}]"
        for left_id, right_id, merged_id in merges
    )
    base_token_rows = (f"[{token_literals[token_id]}, {token_id}]" for token_id in base_ids)
    members = [
        *(f'"{key}": {encode_json(value)}' for key, value in header.items()),
        format_list_member("added_tokens", added_token_rows),
        format_list_member("merges", merge_rows),
        format_list_member("base_tokens", base_token_rows),
    ]
    with atomic_write(path) as file:
        file.write(("{\n " + ",\n ".join(members) + "\n}\n").encode(errors="backslashreplace"))


def format_list_member(key: str, json_values: Iterable[str]) -> str:
    """Return the JSON object member `key`, whose value is an array with each of `json_values` on one line."""
    return f'"{key}": [' + ",".join(f"\n  {json_value}" for json_value in json_values) + "\n ]"


def read_native_document(document: Json) -> TokenizerArguments:
    """Validate `document`, a parsed bpelab file, and return the keyword arguments of `Tokenizer`."""
    version = document.get("version")
    if type(version) is int and version > FORMAT_VERSION:
        raise FormatError(
            f"The file has format version {version}, newer than {FORMAT_VERSION}: upgrade bpelab."
        )
    if version not in (1, 2):
        raise FormatError(f"The format version must be 1 or 2, not {version!r}.")
    check_schema(document, SCHEMA | VERSION_2_SCHEMA if version == 2 else SCHEMA)
    raw_entries = document["raw_entries"] if version == 2 else {}
    if invalid_ids := [key for key in raw_entries if not re.fullmatch("[0-9]{1,18}", key)]:
        raise FormatError(f"The file is malformed: the key {invalid_ids[0]!r} of raw_entries is not an id.")
    field_names = {field.name for field in fields(AddedToken)}
    if unknown_keys := set().union(*document["added_tokens"]) - field_names:
        raise FormatError(f"The file is malformed: an added token has the unknown key {min(unknown_keys)!r}.")

    ids = {unquote_to_bytes(token): token_id for token, token_id in document["base_tokens"]}
    merges = []
    for left, right, token_id in document["merges"]:
        pair = unquote_to_bytes(left), unquote_to_bytes(right)
        if ids.setdefault(pair[0] + pair[1], token_id) != token_id:
            raise FormatError(
                f"The token {left + right!r} has two ids: {ids[pair[0] + pair[1]]} and {token_id}."
            )
        merges.append(pair)
    if (len(ids), len(merges)) != (document["vocab_size"], document["merge_count"]):
        raise FormatError(
            f"The file is malformed: it has {len(ids)} tokens and {len(merges)} merges, but vocab_size is "
            f"{document['vocab_size']} and merge_count is {document['merge_count']}."
        )
    return dict(
        vocabulary=Vocabulary(ids, merges, whole_chunks=document["whole_chunks"]),
        pattern=[Regex(stage) for stage in document["pattern"]],
        added=[AddedToken(**token) for token in document["added_tokens"]],
        roles=document["roles"],
        normalizer=document["normalizer"],
        prefix_space=document["prefix_space"],
        raw_entries={int(key): text for key, text in raw_entries.items()},
        settings=document["settings"] if version == 2 else {},
    )
