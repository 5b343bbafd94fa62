"""Build the files of an export, and verify them in transformers."""

import hashlib
import json
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from bpe.added import ROLES
from bpe.errors import FormatError, wrap_library_errors
from bpe.formats.export_check import ExportMismatchError, build_test_texts, check_exported_ids
from bpe.formats.huggingface import model_files, model_settings, reader, writer
from bpe.formats.huggingface.model_files import CONFIG, MODEL_CONFIG, TOKENIZER, load_auto_tokenizer
from bpe.formats.input_files import read_file, read_json
from bpe.formats.interfaces import Exportable, Json, ModelFiles

DIGEST_KEY = "_bpelab_sha256"
PLAIN_ENCODE_OPTIONS = {"add_special_tokens": False, "split_special_tokens": False, "verbose": False}


def build_export_files(tokenizer: Exportable, directory: Path, source_files: ModelFiles) -> dict[Path, bytes]:
    """Return the verified content of each file. `source_files` is empty if the tokenizer was changed."""
    tokenizer, class_name = apply_class_defaults(tokenizer)
    document = writer.build_document(tokenizer)
    length_settings = model_settings.select_keys(document, ["truncation", "padding"])
    document = model_files.serialize_backend(model_files.load_backend(document)) | length_settings
    config = {
        "clean_up_tokenization_spaces": False,
        **tokenizer.settings.get("config", {}),
        "tokenizer_class": "PreTrainedTokenizerFast",
        # With explicit nulls and this list, no class default or older settings file adds a token.
        **{f"{role}_token": tokenizer.roles.get(role) for role in ROLES},
        "added_tokens_decoder": {
            str(token.id): writer.build_token_entry(token) for token in tokenizer.pretokenizer.added_tokens
        },
    }
    exported_tokenizer = load_auto_tokenizer({TOKENIZER: document, CONFIG: config})
    check_exported_ids(tokenizer, "transformers", partial(exported_tokenizer.encode, **PLAIN_ENCODE_OPTIONS))
    empty_pair = exported_tokenizer.backend_tokenizer.encode("", "")
    if list(map(exported_tokenizer.backend_tokenizer.token_to_id, empty_pair.tokens)) != empty_pair.ids:
        raise FormatError(f"The post-processor adds {empty_pair.tokens} with the ids of other tokens.")
    if source_files:
        check_against_source(tokenizer, exported_tokenizer, source_files)
    texts = build_test_texts(tokenizer)
    expected_description = describe_pipeline(exported_tokenizer), describe_behavior(exported_tokenizer, texts)

    def loads_identically(files: ModelFiles) -> bool:
        with suppress(FormatError):
            candidate = load_auto_tokenizer({**files, TOKENIZER: document})
            return (describe_pipeline(candidate), describe_behavior(candidate, texts)) == expected_description
        return False

    # Only the model's class implements options such as `add_prefix_space`, but it may replace the pattern.
    has_prefix_space = tokenizer.pretokenizer.prefix_space is not None
    class_config = config | {"tokenizer_class": class_name, "add_prefix_space": has_prefix_space}
    has_model_class = class_name not in (None, type(exported_tokenizer).__name__)
    if has_model_class and loads_identically({CONFIG: class_config}):
        config = class_config
    other_files = model_files.read_settings_files(directory, excluded_filename=CONFIG)
    if other_files and not loads_identically(other_files | {CONFIG: config}):
        filenames = [
            filename
            for filename in other_files
            if not loads_identically({filename: other_files[filename], CONFIG: config})
        ]
        raise FormatError(
            f"{directory}: {' and '.join(filenames or other_files)} would change how transformers loads the "
            "export. Export to another directory, or move that file."
        )
    content = json.dumps(document, ensure_ascii=False).encode(errors="backslashreplace")
    config[DIGEST_KEY] = compute_digest(content, config)
    return {directory / TOKENIZER: content, directory / CONFIG: json.dumps(config, indent=1).encode() + b"\n"}


def apply_class_defaults(tokenizer: Exportable) -> tuple[Exportable, str | None]:
    """Return `tokenizer` with its source class's default roles and post-processor, and the class name."""
    settings = dict(tokenizer.settings)
    if not (source := settings.get("source")):
        return tokenizer, None
    document = writer.build_document(tokenizer.replaced(roles={}))  # With the source's post-processor.
    has_prefix_space = tokenizer.pretokenizer.prefix_space is not None
    config = settings["config"] | source["config"] | {"add_prefix_space": has_prefix_space}
    files = {TOKENIZER: document, CONFIG: config, MODEL_CONFIG: source["model_config"]}
    source_tokenizer = model_files.load_source_tokenizer(files)
    added_texts = {token.text for token in tokenizer.pretokenizer.added_tokens}
    class_roles = model_settings.find_roles(source_tokenizer.special_tokens_map)
    implied_roles = {role: text for role, text in class_roles.items() if text in added_texts}
    class_settings = {key: getattr(source_tokenizer, key) for key in model_files.CLASS_SETTINGS}
    settings["config"] = class_settings | settings["config"]
    settings["post_processor"] = model_files.serialize_backend(source_tokenizer)["post_processor"]
    settings["source"] = source | {"roles": source["roles"] | implied_roles}
    unchanged_roles = [role for role in ROLES if tokenizer.roles.get(role) == source["roles"].get(role)]
    roles = {**tokenizer.roles, **model_settings.select_keys(implied_roles, unchanged_roles)}
    return tokenizer.replaced(roles=roles, settings=settings), type(source_tokenizer).__name__


def describe_pipeline(tokenizer: Any) -> list[object]:
    """Return the components that determine the ids of a tokenizer of transformers, except its vocabulary."""
    document = model_files.serialize_backend(tokenizer)
    stages = reader.read_stages(document["pre_tokenizer"])
    return [document["added_tokens"], document["normalizer"], stages, document["model"].get("ignore_merges")]


def describe_behavior(tokenizer: Any, texts: list[str]) -> dict[str, object]:
    """Return the chat template, the roles, and each text's decoding and ids with special tokens."""
    roles = model_settings.find_roles(tokenizer.special_tokens_map)
    behavior: dict[str, object] = {f"the {role} token": text for role, text in roles.items()}
    with wrap_library_errors("transformers cannot run the tokenizer"):
        for text in texts:
            plain_ids = tokenizer.encode(text, **PLAIN_ENCODE_OPTIONS)
            decoded_text = tokenizer.backend_tokenizer.decode(plain_ids, skip_special_tokens=False)
            ids = [tokenizer.encode(text, second_text, verbose=False) for second_text in (None, text)]
            behavior[f"the ids and decoding of {text!r}"] = ids, decoded_text
    return behavior | {"the chat template": tokenizer.chat_template}


def check_against_source(tokenizer: Exportable, exported_tokenizer: Any, files: ModelFiles) -> None:
    """Compare ids, special tokens, decoding, roles and chat template with transformers' load of `files`."""
    try:
        source = model_files.load_source_tokenizer(files)
    except FormatError:  # transformers cannot load a bare vocab.json, or a tokenizer.json of version 2.0.
        return
    source_backend = model_files.load_backend(model_settings.apply_settings(files, source))
    check_exported_ids(
        tokenizer, "the source", lambda text: source_backend.encode(text, add_special_tokens=False).ids
    )
    texts = [  # Omit a text if the source's class overrides the pattern for it, or decodes it incorrectly.
        text
        for text in build_test_texts(tokenizer)
        if (ids := source.encode(text, **PLAIN_ENCODE_OPTIONS))
        == exported_tokenizer.encode(text, **PLAIN_ENCODE_OPTIONS)
        and source.backend_tokenizer.decode(ids, False).strip() == text.strip()
    ]
    for role, text in model_settings.find_roles(source.special_tokens_map).items():
        if exported_tokenizer.backend_tokenizer.token_to_id(text) is None:
            setattr(source, f"{role}_token", None)  # A class default that the model's files lack.
    behavior = describe_behavior(exported_tokenizer, texts)
    for property_name, expected in describe_behavior(source, texts).items():
        if (actual := behavior.get(property_name)) != expected:
            raise ExportMismatchError(
                f"The export would change {property_name} from {expected!r} to {actual!r}."
            )


def compute_digest(content: bytes, config: Json) -> str:
    settings = {key: value for key, value in config.items() if key != DIGEST_KEY}
    return hashlib.sha256(content + json.dumps(settings).encode()).hexdigest()


def is_huggingface_export(path: Path) -> bool:
    """Return whether the directory of `path` holds an unmodified tokenizer.json and config of an export."""
    with suppress(FormatError, FileNotFoundError):
        config, content = read_json(path.with_name(CONFIG)), read_file(path.with_name(TOKENIZER))
        if DIGEST_KEY in config:
            return bool(config[DIGEST_KEY] == compute_digest(content, config))
        # Earlier releases wrote no checksum. Accept their exact formatting, if no setting could be lost.
        has_format = read_file(path.with_name(CONFIG)) == json.dumps(config, indent=1).encode() + b"\n"
        has_settings = model_settings.select_inherited_config(config) != {
            "clean_up_tokenization_spaces": False
        }
        return has_format and not has_settings and b'"post_processor": null, "decoder": {' in content
    return False
