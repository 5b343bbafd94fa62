"""The Tokenizer: a pattern, a vocabulary and optional added tokens."""

import codecs
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from itertools import pairwise
from operator import attrgetter
from os import PathLike
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

import numpy as np

from bpe.added import AddedToken, AllowSpecial, SpecialTokens, check_added_tokens, extend_added_tokens
from bpe.batches import Array, encode_utf8
from bpe.engine.encoding.decoder import Decoder, Ids, make_invalid_id_error
from bpe.engine.encoding.encoder import Encoder
from bpe.engine.regex.dfa import DFA, compile_dfa
from bpe.engine.runtime import buffer_sizes
from bpe.engine.runtime.threads import iter_batches, map_in_order
from bpe.errors import VocabularyError
from bpe.formats import native
from bpe.formats.huggingface.writer import to_huggingface
from bpe.formats.tiktoken.writer import build_encoding
from bpe.minimal import Pair
from bpe.padding import pad_sequences
from bpe.patterns import Pattern, apply_rewrites, find_pattern_name, is_rewrite, resolve_stages
from bpe.pretokenization.normalizer import Normalizer, build_normalizer_config
from bpe.pretokenization.pretokenizer import Pretokenizer, insert_added_tokens
from bpe.pretokenization.stream_boundaries import iter_stream_sections
from bpe.vocabulary import Vocabulary

if TYPE_CHECKING:
    import tiktoken
    import tokenizers


class Tokenizer:
    """An immutable, picklable and thread-safe tokenizer. Create one with `bpe.train` or `bpe.load`."""

    vocabulary: Vocabulary
    pretokenizer: Pretokenizer
    roles: Mapping[str, str]  # The token of each role, such as {"eos": "<|end|>"}.
    raw_entries: Mapping[int, str]  # Decode-only tokens of a loaded vocabulary: no text encodes to them.
    settings: Mapping[str, Any]  # Model settings, such as a chat template. Used only for export.

    def __init__(
        self,
        vocabulary: Vocabulary,
        pattern: Pattern,
        *,
        added: Iterable[AddedToken] = (),
        roles: Mapping[str, str] | None = None,
        normalizer: Normalizer | None = None,
        prefix_space: int | None = None,
        raw_entries: Mapping[int, str] | None = None,
        settings: Mapping[str, Any] | None = None,
    ) -> None:
        added, roles, raw_entries = tuple(added), dict(roles or {}), dict(raw_entries or {})
        check_added_tokens(vocabulary, added, roles, raw_entries)
        added_tokens = tuple(sorted(added, key=attrgetter("id")))
        stages = resolve_stages(pattern)
        vars(self).update(  # Bypasses `__setattr__`, which always raises.
            vocabulary=vocabulary,
            pretokenizer=Pretokenizer(
                stages, added_tokens, build_normalizer_config(normalizer), prefix_space
            ),
            roles=MappingProxyType(roles),
            raw_entries=MappingProxyType(raw_entries),
            settings=MappingProxyType(dict(settings or {})),
        )

    # Encoding and decoding

    def encode(self, text: str, *, allow_special: AllowSpecial = False) -> list[int]:
        """Return the ids of `text`. `allow_special` is True, False, or a set of special tokens to match."""
        text_bytes = encode_utf8(text)
        is_short = len(text_bytes) <= buffer_sizes.MAX_SHORT_TEXT_BYTES
        if is_short and type(allow_special) is bool and (dfa := self._short_text_dfas[allow_special]):
            return self._encoder.encode_short_text(dfa, text_bytes)
        if len(text) <= buffer_sizes.SECTION_CHARACTERS:
            return list(self.encode_concatenated([text], allow_special)[0].tolist())
        ids: list[int] = []
        for section_ids in encode_stream(self, [text], allow_special=allow_special):
            ids += section_ids.tolist()
        return ids

    def encode_batch(self, texts: Iterable[str], *, allow_special: AllowSpecial = False) -> list[Array]:
        """Return an array of ids for each text. The texts are encoded on all cores."""

        def encode_text_batch(batch: list[str]) -> list[Array]:
            # A very long text is always last in its batch, and is encoded in parallel sections.
            if batch and len(batch[-1]) > 8 * buffer_sizes.SECTION_CHARACTERS:
                long_text = batch.pop()
                encode_utf8(long_text)  # Validate first, so that error positions refer to the whole text.
                section_ids = list(encode_stream(self, [long_text], allow_special=allow_special))
                return [*encode_text_batch(batch), np.concatenate(section_ids)]
            ids, bounds = self.encode_concatenated(batch, allow_special)
            return [ids[start:end] for start, end in pairwise(bounds.tolist())]

        return [ids for batch in map_in_order(encode_text_batch, iter_batches(texts)) for ids in batch]

    def encode_padded(
        self, texts: Iterable[str], length: int | None = None, *, allow_special: AllowSpecial = False
    ) -> tuple[Array, Array]:
        """Return a row of BOS + ids + EOS + padding for each text, and each row's length without padding."""
        role_ids = {role: self.token_to_id(token) for role, token in self.roles.items()}
        return pad_sequences(self.encode_batch(texts, allow_special=allow_special), length, role_ids)

    def decode(self, ids: Ids, errors: str = "replace") -> str:
        """Return the text of `ids`. `errors` selects the handling of invalid UTF-8, as in `bytes.decode`."""
        return str(self._decoder.decode(ids).data, "utf-8", errors)

    def decode_bytes(self, ids: Ids) -> bytes:
        return self._decoder.decode(ids).tobytes()

    def tokens(self, text: str, *, allow_special: AllowSpecial = False) -> list[bytes]:
        """Encode `text`, and return the bytes of each token instead of its id."""
        return list(map(self._tokens_by_id.__getitem__, self.encode(text, allow_special=allow_special)))

    def token_to_id(self, token: str | bytes) -> int:
        try:
            return self.vocab[token if isinstance(token, bytes) else encode_utf8(token)]
        except KeyError:
            raise VocabularyError(f"The token {token!r} is not in this vocabulary.") from None

    def id_to_token(self, token_id: int) -> bytes:
        if not isinstance(token_id, int | np.integer) or token_id not in self._tokens_by_id:
            raise make_invalid_id_error(token_id)
        return self._tokens_by_id[token_id]

    def encode_concatenated(self, texts: Sequence[str], allow_special: AllowSpecial) -> tuple[Array, Array]:
        """Return the concatenated ids of `texts`, and the bounds of each text in that array."""
        chunks, segment_bounds, segments_by_text = self.pretokenizer.pretokenize_batch(texts, allow_special)
        ids, id_bounds = self._encoder.encode_pieces(chunks, segment_bounds)
        if segments_by_text is None:
            return ids, id_bounds
        return insert_added_tokens(segments_by_text, ids, id_bounds, attrgetter("id"))

    # Properties

    @property
    def stages(self) -> tuple[str, ...]:
        return self.pretokenizer.stages

    @property
    def pattern(self) -> Pattern:
        """The split regex, or a list of regexes if there are several stages."""
        return self.stages[0] if len(self.stages) == 1 else list(self.stages)

    @property
    def merges(self) -> list[Pair]:
        return list(self.vocabulary.merges)

    @property
    def added_tokens(self) -> tuple[AddedToken, ...]:
        return self.pretokenizer.added_tokens

    @property
    def alters_text(self) -> bool:
        """Whether `decode(encode(text))` may differ from the text, as with some loaded tokenizers."""
        pretokenizer = self.pretokenizer
        has_strip_flag = any(token.lstrip or token.rstrip for token in self.added_tokens)
        return has_strip_flag or pretokenizer.normalizer is not None or pretokenizer.prefix_space is not None

    @cached_property
    def vocab(self) -> Mapping[bytes, int]:
        """A mapping from each token to its id, including the added tokens."""
        return MappingProxyType(
            self.vocabulary.ids | {token.text.encode(): token.id for token in self.added_tokens}
        )

    @property
    def vocab_size(self) -> int:
        """The number of tokens, excluding the added tokens, which `len` includes."""
        return len(self.vocabulary)

    @property
    def id_limit(self) -> int:
        """The highest id plus one, which is the row count of an embedding matrix. Ids may have gaps."""
        return max(self._tokens_by_id, default=-1) + 1

    def __len__(self) -> int:
        return len(self._tokens_by_id)

    @cached_property
    def _tokens_by_id(self) -> dict[int, bytes]:
        extra_texts = {**self.raw_entries, **{token.id: token.text for token in self.added_tokens}}
        return self.vocabulary.tokens | {token_id: text.encode() for token_id, text in extra_texts.items()}

    @cached_property
    def _encoder(self) -> Encoder:
        return Encoder(self.vocabulary)

    @cached_property
    def _short_text_dfas(self) -> dict[bool, DFA | None]:
        """For each value of `allow_special`, the DFA of the short-text fast path, or None if unavailable."""
        pretokenizer = self.pretokenizer
        has_fast_path = (
            len(self.stages) == 1 and pretokenizer.prefix_space is None and not self.vocabulary.missing_bytes
        )
        dfa = compile_dfa(self.stages[0]) if has_fast_path else None
        return {
            allow_special: None if pretokenizer.needs_segmentation(allow_special) else dfa
            for allow_special in (False, True)
        }

    @cached_property
    def _decoder(self) -> Decoder:
        return Decoder(self._tokens_by_id)

    # Derived tokenizers. Existing tokens keep their ids.

    def truncated(self, vocab_size: int) -> Tokenizer:
        """Return the tokenizer as if training had stopped at `vocab_size`. Added tokens keep their ids."""
        return self.replaced(vocabulary=self.vocabulary.copy_truncated(vocab_size))

    def with_pattern(self, pattern: Pattern) -> Tokenizer:
        """Return a copy that uses `pattern`, without retraining. "+marks" modifies the current pattern."""
        if is_rewrite(pattern):
            pattern = apply_rewrites(self.stages, str(pattern))
        return self.replaced(pattern=pattern)

    def with_tokens(self, tokens: Iterable[str], *, single_word: bool = False) -> Tokenizer:
        """Return a copy with the new `tokens` added. With `single_word`, they match only whole words."""
        added_tokens = extend_added_tokens(
            self.added_tokens,
            tokens,
            self.vocab,
            self.id_limit,
            is_single_word=single_word,
            is_normalized=self.pretokenizer.normalizer is not None,  # Matches equivalent Unicode forms.
        )
        return self.replaced(added=added_tokens)

    def with_special_tokens(self, tokens: SpecialTokens) -> Tokenizer:
        """Return a copy with special `tokens` added: a list, or a mapping such as `{"eos": "<|end|>"}`."""
        roles = dict(tokens) if isinstance(tokens, Mapping) else {}
        added_tokens = extend_added_tokens(
            self.added_tokens, roles.values() or tokens, self.vocab, self.id_limit, is_special=True
        )
        return self.replaced(added=added_tokens, roles={**self.roles, **roles})

    def replaced(self, **overrides: Any) -> Tokenizer:
        """Return a copy in which `overrides` replaces some of the constructor's arguments."""
        return Tokenizer(**(self._get_constructor_arguments() | overrides))

    # Saving and export

    def save(self, path: str | PathLike[str]) -> None:
        native.save_tokenizer(self, path)

    # The quotes let `inspect.signature` work before these libraries are imported.
    def to_tiktoken(self) -> "tiktoken.Encoding":  # noqa: UP037
        return build_encoding(self)

    def to_huggingface(self) -> "tokenizers.Tokenizer":  # noqa: UP037
        return to_huggingface(self)

    # Value semantics: pickling, equality and immutability

    def _get_constructor_arguments(self) -> dict[str, Any]:
        return {
            "vocabulary": self.vocabulary,
            "pattern": self.stages,
            "added": self.added_tokens,
            "roles": dict(self.roles),
            "normalizer": self.pretokenizer.normalizer,
            "prefix_space": self.pretokenizer.prefix_space,
            "raw_entries": dict(self.raw_entries),
            "settings": dict(self.settings),
        }

    def __reduce__(self) -> tuple[object, ...]:
        return partial(Tokenizer, **self._get_constructor_arguments()), ()

    def __eq__(self, other: object) -> bool:
        """Compare all constructor arguments except `settings`, which does not affect ids."""
        if not isinstance(other, Tokenizer):
            return False
        overrides = {"settings": None}
        return self._get_constructor_arguments() | overrides == other._get_constructor_arguments() | overrides

    def __hash__(self) -> int:
        return hash((self.pretokenizer, self.vocab_size))

    def __setattr__(self, attribute_name: str, value: object) -> None:
        raise AttributeError(
            f"Cannot set {attribute_name!r}: a Tokenizer is immutable. The with_* methods return copies."
        )

    def __repr__(self) -> str:
        pattern = find_pattern_name(self.stages) or self.pattern
        return f"<Tokenizer: {self.vocab_size:,} tokens, {len(self.added_tokens)} added, pattern {pattern!r}>"


def encode_stream(
    tokenizer: Tokenizer, text_parts: Iterable[str], *, allow_special: AllowSpecial = False
) -> Iterator[Array]:
    """Encode `"".join(text_parts)` incrementally, and yield the ids as a series of arrays.

    Memory use is bounded if the text has positions that no chunk can span, such as most spaces and
    punctuation under the named word patterns. Otherwise the whole text is buffered.
    """
    sections = iter_stream_sections(tokenizer.pretokenizer, text_parts, allow_special)
    return map_in_order(lambda text: tokenizer.encode_concatenated([text], allow_special)[0], sections)


def decode_stream(tokenizer: Tokenizer, ids: Iterable[int], errors: str = "replace") -> Iterator[str]:
    """Decode `ids` incrementally. An incomplete character is buffered until its last byte arrives."""
    return codecs.iterdecode(map(tokenizer.id_to_token, ids), "utf-8", errors)
