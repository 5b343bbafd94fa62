"""Load a model's tokenizer: its tokenizer.json, as amended by the settings files beside it.

If the settings agree with tokenizer.json, that file is used unchanged. Otherwise transformers merges both.
Settings that change no id, such as the chat template, are stored in `Tokenizer.settings` for an export.
"""

import re
from pathlib import Path
from typing import Any

from bpe.added import ROLES
from bpe.formats.huggingface import model_files, reader
from bpe.formats.huggingface.model_files import ADDED_TOKENS, CONFIG, MODEL_CONFIG, TOKEN_MAP, TOKENIZER
from bpe.formats.interfaces import Json, ModelFiles, TokenizerArguments

ROLE_KEYS = [f"{role}_token" for role in ROLES]
CLASS_KEYS = ["tokenizer_class", "model_type"]
# Config keys that describe the tokenizer itself or its files. An export does not inherit them.
NON_INHERITED_KEY = re.compile(
    r"tokenizer_class|auto_map|backend|added_tokens_decoder|add_prefix_space|vocab_size|is_local"
    rf"|local_files_only|_.*|.*(_file|_path)|{'|'.join(ROLE_KEYS)}"
)
# The default roles of the GPT-2 and RoBERTa families, listed here to avoid the slow import of transformers.
DEFAULT_ROLES = {
    "gpt2|gpt_?neo|gptj|whisper|codegen": dict.fromkeys(("bos", "eos", "unk"), "<|endoftext|>"),
    "roberta|bart|longformer|led": dict(
        bos="<s>", eos="</s>", unk="<unk>", sep="</s>", pad="<pad>", cls="<s>", mask="<mask>"
    ),
}


def read_model(files: ModelFiles) -> TokenizerArguments:
    document = reader.normalize_document(files[TOKENIZER])
    config, model_config = merge_configs(files), files.get(MODEL_CONFIG, {})
    added_texts = {token["content"] for token in document["added_tokens"]}
    if not has_declared_settings(document, config, files):
        files = {**files, TOKENIZER: document}
        document = apply_settings(files, model_files.load_source_tokenizer(files))
        # The role token "Ċ" is the entry for a newline, so it cannot also be an added token with that text.
        excluded_texts = set(filter(reader.is_ambiguous_text, document["model"]["vocab"])) - added_texts
        document["added_tokens"] = [
            token for token in document["added_tokens"] if token["content"] not in excluded_texts
        ]
    model_family = str(config.get("tokenizer_class") or model_config.get("model_type")).lower()
    default_roles = next(
        (roles for pattern, roles in DEFAULT_ROLES.items() if re.match(pattern, model_family)), {}
    )
    roles = {role: text for role, text in default_roles.items() if f"{role}_token" not in config}
    arguments = reader.read_tokenizer_json(document, roles | (find_roles(config) or find_roles(model_config)))
    source = {  # An export uses these values to detect changes, and to get the source class's defaults.
        **select_keys(document, ["pre_tokenizer", "decoder"]),
        **select_keys(arguments, ["pattern", "prefix_space", "normalizer", "roles"]),
        "config": select_keys(config, [*CLASS_KEYS, *ROLE_KEYS]),
        "model_config": select_keys(model_config, CLASS_KEYS),
    }
    settings = select_keys(document, ["post_processor", "truncation", "padding"])
    return arguments | {"settings": settings | {"config": select_inherited_config(config), "source": source}}


def select_keys(mapping: Json, keys: list[str]) -> dict[str, Any]:
    return {key: mapping[key] for key in keys if key in mapping}


def select_inherited_config(config: Json) -> dict[str, Any]:
    return {key: value for key, value in config.items() if not NON_INHERITED_KEY.fullmatch(key)}


def merge_configs(files: ModelFiles) -> dict[str, Any]:
    """Merge tokenizer_config.json, the older special_tokens_map.json and the chat templates of `files`."""
    token_map, config = files.get(TOKEN_MAP, {}), files.get(CONFIG, {})
    merged_config = dict(token_map | config if "added_tokens_decoder" in config else config | token_map)
    templates = [
        {"name": Path(filename).stem if "/" in filename else "default", "template": template}
        for filename, template in files.items()
        if filename.endswith(".jinja")
    ]
    if templates:
        is_default_only = [template["name"] for template in templates] == ["default"]
        merged_config["chat_template"] = templates[0]["template"] if is_default_only else templates
    return merged_config


def has_declared_settings(document: Json, config: Json, files: ModelFiles) -> bool:
    """Return whether `document` has each token, flag and prefix space that `config` and `files` declare."""
    added_tokens = {token["content"]: token for token in document["added_tokens"]}
    config_tokens = list((config.get("added_tokens_decoder") or {}).values())
    extra_tokens = config.get("extra_special_tokens") or []
    declared_tokens = [
        *(config_tokens or files.get(ADDED_TOKENS, [])),
        *(value for key, value in config.items() if key.endswith("_token")),
        *(extra_tokens.values() if isinstance(extra_tokens, dict) else extra_tokens),
        *(config.get("additional_special_tokens") or []),
    ]
    return (
        all(text in added_tokens for text in map(get_token_text, declared_tokens) if text)
        and all(token.items() <= added_tokens.get(token["content"], {}).items() for token in config_tokens)
        and config.get("add_prefix_space") in (None, has_prefix_space(document))
    )


def apply_settings(files: ModelFiles, tokenizer: Any) -> dict[str, Any]:
    """Return the tokenizer.json of `files`, with `added_tokens` copied from transformers' `tokenizer`.

    `pre_tokenizer` is also copied if the one in `tokenizer` matches the config's `add_prefix_space` and the
    one in the tokenizer.json does not.
    """
    backend_document = model_files.serialize_backend(tokenizer)
    document = files.get(TOKENIZER, backend_document)
    special_texts = {token["content"] for token in document.get("added_tokens") or [] if token["special"]}
    # tokenizers treats `special_texts` as special, but may serialize them with `special=False`.
    for token in backend_document["added_tokens"]:
        token["special"] |= token["content"] in special_texts
    add_prefix_space = files.get(CONFIG, {}).get("add_prefix_space")
    is_overridden = add_prefix_space == has_prefix_space(backend_document) != has_prefix_space(document)
    keys = ["added_tokens", "pre_tokenizer"] if is_overridden else ["added_tokens"]
    return {**document, **select_keys(backend_document, keys)}


def has_prefix_space(document: Json) -> bool:
    return any(step.get("add_prefix_space") for step in reader.flatten_steps(document["pre_tokenizer"]))


def find_roles(config: Json) -> dict[str, str | int]:
    """Return the token text or id of each role in a tokenizer_config.json or a config.json."""
    roles = {
        role: get_token_text(config.get(f"{role}_token")) or config.get(f"{role}_token_id") for role in ROLES
    }
    return {role: token for role, token in roles.items() if isinstance(token, str | int)}


def get_token_text(token: object) -> str | None:
    text = token.get("content") if isinstance(token, dict) else token
    return text if isinstance(text, str) else None
