"""A common interface to tiktoken and Hugging Face, the reference encoders for validation."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import bpe
from bpe.errors import wrap_library_errors


@dataclass(frozen=True)
class ReferenceEncoder:
    library_encode_batch: Callable[[list[str]], list[list[int]]]
    id_to_token: Callable[[int], bytes]
    added_token_texts: tuple[str, ...] = ()  # Includes added tokens that bpelab did not load.

    def encode_batch(self, texts: list[str]) -> list[list[int]]:
        with wrap_library_errors("The library failed", bpe.TextError):
            return self.library_encode_batch(texts)


def get_library_name(original_tokenizer: object) -> str | None:
    if original_tokenizer is None:
        return None
    return "tiktoken" if hasattr(original_tokenizer, "encode_ordinary") else "huggingface"


def build_tiktoken_reference(tokenizer: bpe.Tokenizer, original_tokenizer: Any) -> ReferenceEncoder:
    encoding = original_tokenizer or tokenizer.to_tiktoken()
    return ReferenceEncoder(
        lambda texts: [encoding.encode(text, allowed_special="all") for text in texts],
        encoding.decode_single_token_bytes,
    )


def build_huggingface_reference(tokenizer: bpe.Tokenizer, original_tokenizer: Any) -> ReferenceEncoder:
    backend = original_tokenizer or tokenizer.to_huggingface()

    def id_to_token(token_id: int) -> bytes:
        try:
            return tokenizer.id_to_token(token_id)  # The library would decode a fragment as U+FFFD.
        except bpe.VocabularyError:
            return str(backend.id_to_token(token_id)).encode()

    return ReferenceEncoder(
        lambda texts: [
            encoding.ids for encoding in backend.encode_batch_fast(texts, add_special_tokens=False)
        ],
        id_to_token,
        tuple(token.content for _, token in sorted(backend.get_added_tokens_decoder().items())),
    )


REFERENCE_BUILDERS = {"tiktoken": build_tiktoken_reference, "huggingface": build_huggingface_reference}
