"""Adapters for external tokenizers: a Hugging Face tokenizer, or any object with an `encode` method."""

import json
import os
from abc import ABC, abstractmethod
from collections.abc import Collection, Hashable, Iterable
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

import bpe
from bpe.batches import Array
from bpe.errors import wrap_library_errors
from bpe.formats.tokenizer_sources import find_source_file
from probes.base.errors import InputError

SPACE_MARKERS = " ▁Ġ"  # A literal space, and its symbols in SentencePiece and GPT-2 tokens.
INSIDE_CHARACTER_OFFSET = -1  # The sentinel offset of a token boundary that splits a character.


class TokenizerAdapter(ABC):
    """The interface to an external tokenizer. It exposes neither chunks nor exact token bytes."""

    alters_text = True  # A round trip is not guaranteed.
    vocab_size: int  # 0 if the tokenizer does not declare one.
    ordinary_ids: Collection[int]  # The ids other than those of added tokens. Empty if `vocab_size` is 0.
    unknown_id: int | None

    @abstractmethod
    def encode_batch(self, texts: Iterable[str]) -> list[Array]: ...

    @abstractmethod
    def id_to_token(self, token_id: int) -> bytes: ...

    @abstractmethod
    def reconstruct_texts(self, texts: list[str], id_arrays: list[Array]) -> list[str] | None:
        """Decode `id_arrays`, the encodings of `texts`. Return None if the tokenizer cannot decode."""

    @abstractmethod
    def find_boundaries(self, word: str) -> list[int] | None:
        """Encode `word` after a space. Return the byte offsets in `word` of its inner token boundaries."""


class HuggingFaceAdapter(TokenizerAdapter):
    """Wraps a `tokenizers.Tokenizer` that `bpe` cannot load, such as Unigram, WordPiece or BPE-dropout."""

    def __init__(self, source: Any) -> None:
        import tokenizers

        if isinstance(source, str | os.PathLike):
            tokenizer_json = json.loads(find_source_file(source).read_bytes())
        else:
            tokenizer_json = json.loads(getattr(source, "backend_tokenizer", source).to_str())
        tokenizer_json |= {"truncation": None, "padding": None}
        self.backend = tokenizers.Tokenizer.from_str(json.dumps(tokenizer_json))
        self.vocab_size = self.backend.get_vocab_size()
        all_ids = set(self.backend.get_vocab().values())
        self.ordinary_ids = all_ids - self.backend.get_added_tokens_decoder().keys()

        model_config = tokenizer_json["model"]
        if isinstance(self.backend.model, tokenizers.models.BPE) and not model_config.get("unk_token"):
            # Without an unknown token, BPE silently drops out-of-vocabulary characters.
            model_config["unk_token"] = "<unknown character>"
            model_config["vocab"][model_config["unk_token"]] = max(all_ids, default=-1) + 1
            self.backend = tokenizers.Tokenizer.from_str(json.dumps(tokenizer_json))
        unk_token = model_config.get("unk_token")
        self.unknown_id = self.backend.token_to_id(unk_token) if unk_token else model_config.get("unk_id")
        self.backend.encode_special_tokens = True  # Special tokens are ordinary text, as in `bpe`.

    def encode_batch(self, texts: Iterable[str]) -> list[Array]:
        with wrap_library_errors("Hugging Face cannot encode the text", bpe.TextError):
            encodings = self.backend.encode_batch_fast(list(texts), add_special_tokens=False)
        return [np.array(encoding.ids, np.int32) for encoding in encodings]

    def id_to_token(self, token_id: int) -> bytes:
        return str(self.backend.id_to_token(token_id)).encode()

    def reconstruct_texts(self, texts: list[str], id_arrays: list[Array]) -> list[str]:
        normalizer = self.backend.normalizer
        return texts if normalizer is None else list(map(normalizer.normalize_str, texts))

    def find_boundaries(self, word: str) -> list[int]:
        with wrap_library_errors(f"Hugging Face cannot encode {word!r}", bpe.TextError):
            encoding = self.backend.encode(f" {word}", add_special_tokens=False)
        token_spans = zip(encoding.tokens, encoding.offsets, strict=True)
        spans = [span for token, span in token_spans if token.strip(SPACE_MARKERS)]
        # Offsets count characters, so the spans of two tokens that share a character overlap.
        return [
            INSIDE_CHARACTER_OFFSET if start < previous_end else len(word[: start - 1].encode())
            for (_, previous_end), (start, _) in pairwise(spans)
        ]


class EncoderAdapter(TokenizerAdapter):
    """Wraps an `encoder` whose `encode(text)` returns a sequence of ids, strings or byte strings.

    `decode(tokens)`, `vocab_size`, and `unk_id` or `unk_token_id` are used if `encoder` defines them.
    The adapter assigns its own ids to the tokens, in order of first occurrence.
    """

    def __init__(self, encoder: Any) -> None:
        self.encoder = encoder
        self.vocab_size = self._get_encoder_attribute("vocab_size") or 0
        self.ordinary_ids = range(self.vocab_size)
        self._id_by_token: dict[Hashable, int] = {}
        self._tokens: list[Any] = []
        unknown_token = self._get_encoder_attribute("unk_id", "unk_token_id")
        self.unknown_id = None if unknown_token is None else self._intern_token(unknown_token)

    def encode_batch(self, texts: Iterable[str]) -> list[Array]:
        return [np.fromiter(map(self._intern_token, self._encode_text(text)), np.int32) for text in texts]

    def id_to_token(self, token_id: int) -> bytes:
        token = self._tokens[token_id]
        if isinstance(token, int):
            try:
                token = self.encoder.decode([token]) if hasattr(self.encoder, "decode") else f"<{token}>"
            except UnicodeDecodeError:  # The token is a fragment.
                token = f"<{token}>"
        return token if isinstance(token, bytes) else str(token).encode()

    def reconstruct_texts(self, texts: list[str], id_arrays: list[Array]) -> list[str] | None:
        if hasattr(self.encoder, "decode"):
            token_lists = ([self._tokens[token_id] for token_id in ids.tolist()] for ids in id_arrays)
            decoded_texts = list(map(self.encoder.decode, token_lists))
        elif any(isinstance(token, int) for token in self._tokens):
            return None
        else:
            decoded_texts = [b"".join(map(self.id_to_token, ids.tolist())) for ids in id_arrays]
        return [text.decode(errors="replace") if isinstance(text, bytes) else text for text in decoded_texts]

    def find_boundaries(self, word: str) -> list[int] | None:
        """Return the token boundaries in `word`, or None unless its tokens concatenate to `word`."""
        (ids,) = self.encode_batch([f" {word}"])
        tokens = (self.id_to_token(token_id).removeprefix("▁".encode()).strip() for token_id in ids.tolist())
        nonempty_tokens = list(filter(None, tokens))
        is_aligned = b"".join(nonempty_tokens) == word.encode()
        return list(accumulate(map(len, nonempty_tokens[:-1]))) if is_aligned else None

    def _encode_text(self, text: str) -> Iterable[Any]:
        encoding = self.encoder.encode(text)
        tokens = encoding.tolist() if hasattr(encoding, "tolist") else getattr(encoding, "ids", encoding)
        if isinstance(tokens, str) or not isinstance(tokens, Iterable):
            raise self._build_type_error(type(encoding).__name__)
        return tokens

    def _intern_token(self, token: Any) -> int:
        token = int(token) if isinstance(token, np.integer) else token
        if not isinstance(token, int | str | bytes):
            raise self._build_type_error(f"a sequence of {type(token).__name__}")
        if token not in self._id_by_token:
            self._id_by_token[token] = len(self._tokens)
            self._tokens.append(token)
        return self._id_by_token[token]

    def _get_encoder_attribute(self, *attribute_names: str) -> Any:
        """Return the first of `attribute_names` that `encoder` defines, calling it if it is a method."""
        for attribute_name in attribute_names:
            if hasattr(self.encoder, attribute_name):
                attribute = getattr(self.encoder, attribute_name)
                return attribute() if callable(attribute) else attribute
        return None

    def _build_type_error(self, actual_type: str) -> InputError:
        method_name = f"{type(self.encoder).__name__}.encode(text)"
        return InputError(f"{method_name} must return a sequence of int, str or bytes, not {actual_type}.")
