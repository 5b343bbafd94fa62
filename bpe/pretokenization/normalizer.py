"""Normalize text with Hugging Face's tokenizers. Other libraries give different results on rare marks."""

import json
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import regex

from bpe import limits
from bpe.engine.runtime import buffer_sizes
from bpe.errors import FormatError, TextError, wrap_library_errors

type Normalizer = str | Mapping[str, Any]  # A Unicode form such as "NFC", or a tokenizer.json's "normalizer".
UNICODE_FORMS = ("NFC", "NFD", "NFKC", "NFKD")
# A character that no Unicode form reorders, or composes with the previous character.
STABLE_CHARACTER = regex.compile(r"(?=\p{NFKC_QC=Yes})\P{M}")


def build_normalizer_config(normalizer: Normalizer | None) -> dict[str, Any] | None:
    """Return `normalizer` in the format of tokenizer.json: "nfc" becomes `{"type": "NFC"}`."""
    if normalizer is None:
        return None
    if isinstance(normalizer, Mapping):
        return dict(normalizer)
    if str(normalizer).upper() not in UNICODE_FORMS:
        raise FormatError(f"Unknown normalizer {normalizer!r}. The forms are {', '.join(UNICODE_FORMS)}.")
    return {"type": normalizer.upper()}


def build_normalize_function(config: Mapping[str, Any]) -> Callable[[str], str]:
    """Return a function that applies the normalizer `config` section by section, to limit memory use."""
    # The tokenizers library allocates about 40 bytes per input byte.
    normalize_str = load_huggingface_normalizer(config).normalize_str
    normalizer_type = config.get("type")

    def normalize_section(section: str) -> str:
        # Fast path: Python has newer Unicode tables than the tokenizers library, so if `is_normalized` is
        # True, `normalize_str` would return `section` unchanged.
        if normalizer_type in UNICODE_FORMS and unicodedata.is_normalized(normalizer_type, section):
            return section
        if len(section) > limits.MAX_NORMALIZED_CHARACTERS:
            raise TextError(
                f"The normalizer {normalizer_type!r} must process {len(section):,} characters at once, over "
                f"the limit of {limits.MAX_NORMALIZED_CHARACTERS:,}. Split the text into documents."
            )
        return str(normalize_str(section))

    return lambda text: "".join(map(normalize_section, iter_normalizer_sections(config, text)))


def iter_normalizer_sections(config: Mapping[str, Any], text: str) -> Iterator[str]:
    """Yield consecutive sections of `text` that can be normalized independently."""
    start = 0
    while len(text) - start > buffer_sizes.SECTION_CHARACTERS and can_normalize_in_sections(config):
        match = STABLE_CHARACTER.search(text, start + buffer_sizes.SECTION_CHARACTERS)
        if not match:
            break
        yield text[start : match.start()]
        start = match.start()
    yield text[start:]


def can_normalize_in_sections(config: Mapping[str, Any] | None) -> bool:
    """Return whether dividing a text before any STABLE_CHARACTER leaves the normalizer's result unchanged."""
    if config is None:
        return True
    if config.get("type") == "Sequence":
        return all(map(can_normalize_in_sections, config["normalizers"]))
    return config.get("type") in (*UNICODE_FORMS, "Lowercase")


def load_huggingface_normalizer(config: Mapping[str, Any]) -> Any:
    """Return the normalizer object of the tokenizers library for `config`."""
    import tokenizers

    # The library deserializes a normalizer only as part of a tokenizer.
    tokenizer_json = {"normalizer": config, "model": {"type": "BPE", "vocab": {}, "merges": []}}
    with wrap_library_errors(f"The normalizer {config.get('type')!r} cannot be read"):
        return tokenizers.Tokenizer.from_str(json.dumps(tokenizer_json)).normalizer
