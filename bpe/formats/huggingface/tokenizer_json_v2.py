"""Convert a tokenizer.json of version 2.0, which tokenizers 1.0 saves, to version 1.0."""

import json
import re
from typing import Any

from bpe.errors import FormatError
from bpe.formats.dialects.regex_compatibility import import_library_regex, split_disagreement
from bpe.formats.dialects.translation import translate_to_library
from bpe.formats.huggingface.reader import BYTE_LEVEL, PREFIX_SPACE, flatten_steps
from bpe.formats.interfaces import Json
from bpe.formats.schema import check_schema
from bpe.patterns import Regex

BYTE_LEVEL_REGEX = r"'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+"
SPLIT_DEFAULTS = {"type": "Split", "behavior": "Isolated", "invert": False}
PREFIX_SPACE_NORMALIZERS = [
    {"type": "PrefixSpace"},
    {"type": "Metaspace", "replacement": " ", "prepend": "always", "whitespace_match": "only_space"},
]
TEMPLATE_SCHEMA = [{"ids?": [int], "seq?": str}]
SCHEMA = {
    "model": {"vocab": {str: int}},
    "added_tokens?": [{"id": int, "content": str}],
    "post_processor?": {"single": TEMPLATE_SCHEMA, "pair": TEMPLATE_SCHEMA},
    "role_to_token?": {str: str},
}


def convert_version2(document: Json) -> dict[str, Any]:
    check_schema(document, SCHEMA)
    components = {key: document.get(key) for key in ("normalizer", "pre_tokenizer", "decoder")}
    components = json.loads(json.dumps(components), object_hook=convert_object)
    steps = list(flatten_steps(components["pre_tokenizer"]))
    if steps[-1:] == [SPLIT_DEFAULTS | {"pattern": {"Regex": BYTE_LEVEL_REGEX}}]:
        steps[-1] = BYTE_LEVEL | {"use_regex": True}
    else:
        steps.append(BYTE_LEVEL)
    if (piece_normalizer := document.get("piece_normalizer")) in PREFIX_SPACE_NORMALIZERS:
        steps = [{**steps[0], "add_prefix_space": True}] if len(steps) == 1 else [PREFIX_SPACE, *steps]
    elif piece_normalizer:
        raise FormatError(f"The piece_normalizer {piece_normalizer} is not supported, only PrefixSpace.")
    return {
        **document,
        **components,
        "pre_tokenizer": steps[0] if len(steps) == 1 else {"type": "Sequence", "pretokenizers": steps},
        "post_processor": document.get("post_processor") and convert_post_processor(document),
    }


def convert_object(json_object: dict[str, Any]) -> dict[str, Any]:
    """Fill in the defaults that version 2.0 omits, and rewrite a regex in Oniguruma's syntax."""
    match json_object:
        case {"Regex": {"pattern": str(pattern)} as regex}:
            if regex.get("syntax") != "oniguruma" and pattern != BYTE_LEVEL_REGEX:
                pattern = convert_fancy_regex(pattern)
            return {"Regex": pattern}
        case {"type": "Split"}:
            return SPLIT_DEFAULTS | json_object
        case {"type": "ByteLevel"}:
            return BYTE_LEVEL | json_object
    return json_object


def convert_fancy_regex(pattern: str) -> str:
    stage = import_library_regex(pattern, "tiktoken")  # tiktoken uses fancy-regex too.
    # bpelab's \Z is the end of the text, and Oniguruma's also matches before a final newline.
    stage = Regex(re.sub(r"\\.", lambda escape: escape[0].replace("Z", "z"), stage))
    if disagreement := split_disagreement(stage, "huggingface"):
        raise FormatError(f"The regex {pattern!r} is not supported. {disagreement}")
    return translate_to_library(stage, "huggingface")


def convert_post_processor(document: Json) -> dict[str, Any]:
    """Convert the templates of version 2.0, which list ids, to a TemplateProcessing, which names tokens."""
    texts_by_id = {token_id: text for text, token_id in document["model"]["vocab"].items()}
    texts_by_id |= {token["id"]: token["content"] for token in document.get("added_tokens") or []}
    processor: dict[str, Any] = {"type": "TemplateProcessing", "single": [], "pair": [], "special_tokens": {}}
    for key in ("single", "pair"):
        for piece in document["post_processor"][key]:
            type_id = piece.get("type_id", 0)
            if "seq" in piece:
                processor[key].append({"Sequence": {"id": piece["seq"], "type_id": type_id}})
            for token_id in piece.get("ids") or []:
                text = texts_by_id.get(token_id, str(token_id))
                processor[key].append({"SpecialToken": {"id": text, "type_id": type_id}})
                processor["special_tokens"][text] = {"id": text, "ids": [token_id], "tokens": [text]}
    return processor
