"""The steps before merging, in order: match added tokens, normalize, add a prefix space, and split."""

from collections.abc import Callable, Sequence, Set
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from bpe.added import AddedToken, AllowSpecial
from bpe.batches import Array, Pieces, encode_utf8, pack_bytes, pack_texts
from bpe.engine.regex.dfa import compile_dfa
from bpe.errors import BPEError, PatternError, VocabularyError
from bpe.pretokenization.added_token_matcher import AddedTokenMatcher, Segment
from bpe.pretokenization.normalizer import build_normalize_function
from bpe.pretokenization.stages import split_pieces


class ActiveMatchers(NamedTuple):
    """The added-token matchers for one value of `allow_special`."""

    tokens: list[AddedToken]  # The tokens that may be matched.
    raw_matcher: AddedTokenMatcher  # Runs before the normalizer.
    normalized_matcher: AddedTokenMatcher  # Runs after the normalizer.


class PretokenizedBatch(NamedTuple):
    chunks: Pieces  # The chunks of all text segments. Added tokens are not included.
    segment_bounds: Array  # The bounds of each text segment in `chunks.data`.
    segments_by_text: list[list[Segment]] | None  # None if each text is a single, unchanged text segment.


@dataclass(frozen=True)
class Pretokenizer:
    """Converts texts to chunks and added tokens, independently of the vocabulary."""

    stages: tuple[str, ...]  # Regexes, each of which splits the chunks of the previous regex.
    added_tokens: tuple[AddedToken, ...] = ()
    normalizer: dict[str, Any] | None = field(default=None, hash=False)
    # The index of the stage before which each piece gets a leading space, unless it already has one.
    prefix_space: int | None = None

    def __post_init__(self) -> None:
        index, max_index = self.prefix_space, len(self.stages) - 1
        if index is not None and (type(index) is not int or not 0 <= index <= max_index):
            raise PatternError(f"prefix_space must be a stage index from 0 to {max_index}, not {index!r}.")
        # Compile now, so that an invalid pattern or normalizer raises before any text is processed.
        for stage in self.stages:
            compile_dfa(stage)
        self.normalize_text("")

    @cached_property
    def normalize_text(self) -> Callable[[str], str]:
        """The function that normalizes a text: the identity if `normalizer` is None."""
        return str if self.normalizer is None else build_normalize_function(self.normalizer)

    @cached_property
    def matcher_cache(self) -> dict[bool | frozenset[str], ActiveMatchers]:
        return {}

    def get_matchers(self, allow_special: AllowSpecial) -> ActiveMatchers:
        if not isinstance(allow_special, bool | np.bool_ | Set):
            raise BPEError(f"allow_special must be a bool or a set of tokens, not {allow_special!r:.60}.")
        cache_key = frozenset(allow_special) if isinstance(allow_special, Set) else bool(allow_special)
        if cache_key not in self.matcher_cache:
            self.matcher_cache[cache_key] = self.build_matchers(cache_key)
        return self.matcher_cache[cache_key]

    def build_matchers(self, allow_special: bool | frozenset[str]) -> ActiveMatchers:
        special_texts = {token.text for token in self.added_tokens if token.special}
        allowed_texts = special_texts if allow_special is True else set(allow_special or ())
        if unknown_texts := allowed_texts - special_texts:
            raise VocabularyError(f"{min(map(repr, unknown_texts))} in allow_special is not a special token.")
        tokens = [token for token in self.added_tokens if not token.special or token.text in allowed_texts]
        return ActiveMatchers(
            tokens,
            AddedTokenMatcher({token.text: token for token in tokens if not token.normalized}),
            AddedTokenMatcher(
                {self.normalize_text(token.text): token for token in tokens if token.normalized}
            ),
        )

    def needs_segmentation(self, allow_special: AllowSpecial) -> bool:
        """Return whether there are added tokens to match or a normalizer to run."""
        return bool(self.get_matchers(allow_special).tokens) or self.normalizer is not None

    def segment_text(self, text: str, matchers: ActiveMatchers) -> list[Segment]:
        """Return the added tokens of `text` and the normalized text segments between them."""
        encode_utf8(text)  # Validate before segmenting, so that error positions refer to `text`.
        segments: list[Segment] = []
        for raw_segment, _, _ in matchers.raw_matcher.iter_segments(text):
            if isinstance(raw_segment, str):
                normalized_text = self.normalize_text(raw_segment)
                for segment, _, _ in matchers.normalized_matcher.iter_segments(normalized_text):
                    segments.append(segment)
            else:
                segments.append(raw_segment)
        return segments

    def pretokenize_batch(
        self, texts: Sequence[str], allow_special: AllowSpecial = False
    ) -> PretokenizedBatch:
        """Match added tokens in `texts`, then normalize and split the remaining text into chunks."""
        segments_by_text = None
        if self.needs_segmentation(allow_special):
            matchers = self.get_matchers(allow_special)
            segments_by_text = [self.segment_text(text, matchers) for text in texts]
            texts = [segment for segment in chain.from_iterable(segments_by_text) if isinstance(segment, str)]
        text_segments = pack_texts(texts)
        if self.prefix_space is None:
            chunks = split_pieces(text_segments, self.stages)
            return PretokenizedBatch(chunks, text_segments.bounds, segments_by_text)

        pieces = split_pieces(text_segments, self.stages[: self.prefix_space])
        prefixed_pieces = pack_bytes(
            [piece if piece[:1] in (b" ", b"") else b" " + piece for piece in pieces.to_list()]
        )
        segment_bounds = prefixed_pieces.bounds[np.searchsorted(pieces.bounds, text_segments.bounds)]
        chunks = split_pieces(prefixed_pieces, self.stages[self.prefix_space :])
        return PretokenizedBatch(chunks, segment_bounds, segments_by_text)


def insert_added_tokens(
    segments_by_text: list[list[Segment]],
    token_values: Array,
    segment_bounds: Array,
    get_token_value: Callable[[AddedToken], int],
) -> tuple[Array, Array]:
    """Insert `get_token_value(token)` for each added token into `token_values`, such as an array of ids.

    `segment_bounds` delimits the text segments in `token_values`. Return the new array and its text bounds.
    """
    bounds = segment_bounds.tolist()
    insert_indexes, inserted_values, text_bounds = [], [], [0]
    segment_index = 0
    for segments in segments_by_text:
        for segment in segments:
            if isinstance(segment, str):
                segment_index += 1
            else:
                insert_indexes.append(bounds[segment_index])
                inserted_values.append(get_token_value(segment))
        text_bounds.append(bounds[segment_index] + len(inserted_values))
    if inserted_values:
        token_values = np.insert(token_values, insert_indexes, inserted_values)
    return token_values, np.array(text_bounds)
