"""Parse and validate the JSON body of a request. No value in the body is used as a file path."""

import json
from dataclasses import dataclass
from typing import Any

from probes.base.errors import InputError
from probes.playground import limits
from probes.playground.tokenizer_cache import CorpusEntries, TokenizerCache
from probes.playground.tokenizer_choices import VariantChoice

VARIANT_IDS = ("A", "B")
DEFAULT_VARIANTS = {"A": {"pattern": "cl100k", "marks": False}, "B": {"pattern": "cl100k", "marks": True}}
DEFAULT_VOCAB_SIZE = 4096


@dataclass(frozen=True)
class RequestSettings:
    """A request's settings. Validation is lazy, so an error in variant A does not affect variant B."""

    tokenizer_cache: TokenizerCache
    request_json: object

    @classmethod
    def from_json(cls, tokenizer_cache: TokenizerCache, body: bytes) -> RequestSettings:
        try:
            return cls(tokenizer_cache, json.loads(body))
        except (ValueError, RecursionError) as error:
            raise InputError(f"The request body is not valid JSON: {error}") from None

    def get_variant_choice(self, variant_id: str) -> VariantChoice:
        variant = get_typed_value(get_typed_value(self.request_json, "variants", dict), variant_id, dict)
        if "tokenizer" in variant:
            return self.tokenizer_cache.get_pretrained_choice(get_typed_value(variant, "tokenizer", str))
        pattern, has_marks = get_typed_value(variant, "pattern", str), get_typed_value(variant, "marks", bool)
        return VariantChoice.from_pattern(variant_id, pattern, has_marks)

    @property
    def variant_id(self) -> str:
        """The id of the variant that the request refers to: "A" or "B"."""
        return get_typed_value(self.request_json, "side", str)

    @property
    def entries(self) -> CorpusEntries:
        corpus_keys = get_typed_value(self.request_json, "corpora", list)
        return self.tokenizer_cache.store.get_entries(map(str, corpus_keys))

    @property
    def vocab_size(self) -> int:
        vocab_size = get_typed_value(self.request_json, "size", int)
        if vocab_size not in limits.VOCAB_SIZES:
            raise InputError(f"'size' must be one of {limits.VOCAB_SIZES}, got {vocab_size}.")
        return vocab_size

    @property
    def text(self) -> str:
        text = get_typed_value(self.request_json, "text", str)
        if len(text) > limits.MAX_TYPED_CHARACTERS:
            raise InputError(
                f"The text can have up to {limits.MAX_TYPED_CHARACTERS:,} characters, but has {len(text):,}."
            )
        return text


def get_typed_value[Value](json_object: Any, key: str, expected_type: type[Value]) -> Value:
    field_value = json_object.get(key) if isinstance(json_object, dict) else None
    if not isinstance(field_value, expected_type):
        raise InputError(f"{key!r} must be {expected_type.__name__}, got {type(field_value).__name__}.")
    return field_value
