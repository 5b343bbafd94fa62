"""Read a tokenizer.json. An unsupported component raises a FormatError that names the component."""

import codecs
from contextlib import suppress
from itertools import chain, count
from operator import add, itemgetter, methodcaller
from typing import Any

import regex

from bpe.added import AddedToken
from bpe.analysis.pattern_coverage import uncovered_text
from bpe.errors import FormatError
from bpe.formats.dialects.regex_compatibility import import_library_regex
from bpe.formats.huggingface.model_files import load_backend, serialize_backend
from bpe.formats.interfaces import Json, TokenizerArguments
from bpe.formats.schema import check_schema
from bpe.patterns import PATTERNS, Regex
from bpe.vocabulary import BYTE_TO_UNICODE, Vocabulary, validate_ids

BYTES_BY_CODE_POINT = {ord(character): byte for byte, character in enumerate(BYTE_TO_UNICODE)}
UTF8_BYTES = BYTE_TO_UNICODE[:0xC0] + BYTE_TO_UNICODE[0xC2:0xF5]  # The other 13 bytes never occur in UTF-8.
TOKEN_FLAGS = ("special", "lstrip", "rstrip", "single_word", "normalized")
# Digits uses Rust's `is_numeric`, which includes the 13 numbers that Unicode 17 added.
DIGIT_REGEX = r"[\p{N}\U00011DE0-\U00011DE9\U00016FF4-\U00016FF6]"
# ByteLevel can add a space only before its own pattern. This step adds one anywhere, and does nothing else.
PREFIX_SPACE = {"type": "Metaspace", "replacement": " ", "prepend_scheme": "always", "split": False}
MODEL_SCHEMA = {"vocab": {str: int}, "merges": list, "ignore_merges?": bool}
EMPTY_MODEL = {"type": "BPE", "vocab": {}, "merges": []}
# By default ByteLevel would add a space, and split again with GPT-2's pattern.
BYTE_LEVEL = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": False, "use_regex": False}


def normalize_document(document: Json) -> dict[str, Any]:
    """Validate `document`, and return it with added token ids and default values set."""
    model = document["model"]
    default_type = "BPE" if "merges" in model else None  # Older files omit the type.
    model_type = model.get("type") or default_type or type(load_backend(document).model).__name__
    if model_type != "BPE":
        raise FormatError(f"This is a {model_type} model; bpelab runs only byte-level BPE.")
    for setting in ("dropout", "continuing_subword_prefix", "end_of_word_suffix"):
        if model.get(setting):
            raise FormatError(f"The model sets {setting} to {model[setting]!r}, which is not supported.")
    check_step_types(document.get("pre_tokenizer"))
    check_schema(model, MODEL_SCHEMA, "model")
    validate_ids(list(model["vocab"].values()))
    # tokenizers parses all but the model, whose round trip would double the loading time.
    components = serialize_backend(load_backend({**document, "model": EMPTY_MODEL}))
    vocab, new_ids = model["vocab"], count(len(model["vocab"]))
    for token in components["added_tokens"]:  # As in tokenizers, the id in the file is ignored.
        token["id"] = vocab[token["content"]] if token["content"] in vocab else next(new_ids)
    components["added_tokens"].sort(key=itemgetter("id"))
    settings = {key: document.get(key) for key in ("truncation", "padding")}
    return components | settings | {"model": model | {"type": "BPE"}}


def read_tokenizer_json(document: Json, roles: Json) -> TokenizerArguments:
    """Read a normalized `document`. `roles` name tokens by text or by id; unknown tokens are omitted."""
    stages, prefix_space = read_stages(document["pre_tokenizer"])
    added_tokens = [
        AddedToken(entry["content"], entry["id"], **{flag: entry[flag] for flag in TOKEN_FLAGS})
        for entry in document["added_tokens"]
    ]
    vocabulary, raw_entries = read_vocabulary(document["model"], {token.text for token in added_tokens})
    token_texts: dict[str | int, str] = {
        key: token.text for token in added_tokens for key in (token.id, token.text)
    }
    for entry in roles.values():  # An ordinary token may have a role too.
        if isinstance(entry, str) and (token := from_byte_level_text(entry)) and token in vocabulary.ids:
            with suppress(UnicodeDecodeError):
                token_texts.setdefault(entry, token.decode())
    normalizer = document["normalizer"]
    return dict(
        vocabulary=vocabulary,
        pattern=stages,
        added=added_tokens,
        roles={role: token_texts[token] for role, token in roles.items() if token in token_texts},
        normalizer=None if normalizer == {"type": "Sequence", "normalizers": []} else normalizer,
        prefix_space=prefix_space,
        raw_entries=raw_entries,
    )


def flatten_steps(pre_tokenizer: object) -> list[Json]:
    match pre_tokenizer:
        case {"type": "Sequence", "pretokenizers": list(steps)}:
            return list(chain.from_iterable(map(flatten_steps, steps)))
    return [pre_tokenizer] if isinstance(pre_tokenizer, dict) else []


def check_step_types(pre_tokenizer: object) -> None:
    steps = flatten_steps(pre_tokenizer)
    if PREFIX_SPACE in steps[:-2] and not steps[-1].get("add_prefix_space"):
        steps.remove(PREFIX_SPACE)
    step_types = [step.get("type") for step in steps]
    for step_type in step_types:
        if step_type not in ("ByteLevel", "Split", "Digits"):
            raise FormatError(
                f"The {step_type} pre-tokenizer is not supported, only ByteLevel, Split and Digits."
            )
    if "ByteLevel" not in step_types:
        raise FormatError("This BPE is not byte-level: it has no ByteLevel pre-tokenizer.")
    if later_types := step_types[step_types.index("ByteLevel") + 1 :]:
        raise FormatError(f"A {later_types[0]} pre-tokenizer after ByteLevel is not supported.")


def read_stages(pre_tokenizer: Json | None) -> tuple[list[Regex], int | None]:
    """Return the regex of each stage, and the index of the stage before which a space is added."""
    check_step_types(pre_tokenizer)
    *steps, byte_level = flatten_steps(pre_tokenizer)
    stages = [read_stage(step) for step in steps if step != PREFIX_SPACE]
    prefix_space = steps.index(PREFIX_SPACE) if PREFIX_SPACE in steps else None
    prefix_space = len(stages) if byte_level["add_prefix_space"] else prefix_space
    if byte_level["use_regex"]:
        stages.append(Regex(PATTERNS["gpt2"]))
    elif prefix_space == len(stages) or not stages:
        stages.append(Regex(PATTERNS["none"]))
    return stages, prefix_space


def read_stage(step: Json) -> Regex:
    if step["type"] == "Digits":
        return Regex(DIGIT_REGEX if step["individual_digits"] else DIGIT_REGEX + "+")
    pattern, behavior = step["pattern"], step["behavior"]
    if "Regex" in pattern:
        stage = import_library_regex(pattern["Regex"], "huggingface")
    else:
        stage = Regex(regex.escape(pattern["String"]))
    # Removing all but the matches is the same as isolating them, if they cover every text.
    keeps_matches = behavior == "Removed" and step["invert"]
    if behavior != "Isolated" and not (keeps_matches and uncovered_text(stage) == (None, "", True)):
        raise FormatError(f"A Split pre-tokenizer with behavior {behavior} is not supported, only Isolated.")
    return stage


def read_merges(merges: list[Any]) -> tuple[list[str], list[str]]:
    """Return the left and the right tokens of `merges`, which are "left right" strings or pairs."""
    if set(map(type, merges)) == {str} and set(map(methodcaller("count", " "), merges)) == {1}:
        merge_tokens = " ".join(merges).split(" ")
    else:
        check_schema(merges, [(str, str)], "model.merges")
        merge_tokens = list(chain.from_iterable(merges))
    return merge_tokens[::2], merge_tokens[1::2]


def read_vocabulary(model: Json, added_texts: set[str]) -> tuple[Vocabulary, dict[int, str]]:
    """Return the vocabulary, and the text of each id that decodes but cannot be one of its tokens."""
    vocab, whole_chunks = model["vocab"], bool(model.get("ignore_merges"))
    lefts, rights = read_merges(model["merges"])
    tokens: dict[str, Any] = dict(zip(vocab, map(from_byte_level_text, vocab), strict=True))
    try:
        pairs = list(zip(map(tokens.__getitem__, lefts), map(tokens.__getitem__, rights), strict=True))
    except KeyError as error:
        raise FormatError(f"The token {error} of a merge is not in the vocabulary.") from None
    pairs = list(filter(all, dict.fromkeys(reversed(pairs))))[::-1]  # A repeated merge has its last rank.
    ids = dict(zip(tokens.values(), vocab.values(), strict=True))
    # An added token stays in the vocabulary only if it is a byte, or the input or output of a merge.
    for text in added_texts.difference(UTF8_BYTES, lefts, rights, map(add, lefts, rights, strict=True)):
        ids.pop(tokens.get(text), None)
    ids.pop(None, None)
    raw_entries = {}
    # The encoder never produces an entry that is not byte-level text, but the entry's id must still decode.
    for entry in [entry for entry, token in tokens.items() if token is None and entry not in added_texts]:
        if whole_chunks or entry.encode() in ids:  # Adding `entry` to `ids` would change the encoding.
            raw_entries[vocab[entry]] = entry
        else:
            ids[entry.encode()] = vocab[entry]
    return Vocabulary(ids, pairs, whole_chunks=whole_chunks), raw_entries


def from_byte_level_text(entry: str) -> bytes | None:
    """Return `b" a"` for the byte-level text `"Ġa"`, or None if a character represents no byte."""
    try:
        return codecs.charmap_encode(entry, "strict", BYTES_BY_CODE_POINT)[0]
    except UnicodeEncodeError:
        return None


def is_ambiguous_text(text: str) -> bool:
    """Return whether `text` is also the byte-level text of other bytes, as "é" is for the byte 0xE9."""
    return from_byte_level_text(text) not in (None, text.encode())
