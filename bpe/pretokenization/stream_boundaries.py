"""Divide a text stream into sections at *safe boundaries*, where encoding them separately changes no id."""

from collections.abc import Iterable, Iterator
from functools import cache

import numpy as np

from bpe import limits
from bpe.added import AddedToken, AllowSpecial
from bpe.engine.regex.dfa import compile_dfa
from bpe.engine.regex.unicode16 import get_code_points
from bpe.engine.runtime import buffer_sizes
from bpe.engine.runtime.threads import iter_batches
from bpe.errors import TextError
from bpe.pretokenization.added_token_matcher import is_word_character
from bpe.pretokenization.normalizer import STABLE_CHARACTER, can_normalize_in_sections
from bpe.pretokenization.pretokenizer import Pretokenizer

SEARCH_WINDOW_CHARACTERS = 4096  # A safe boundary is searched for in this suffix of each block.


def iter_stream_sections(
    pretokenizer: Pretokenizer, text_stream: Iterable[str], allow_special: AllowSpecial
) -> Iterator[str]:
    """Yield `"".join(text_stream)` in sections that encode separately to the same ids as the whole text."""
    if can_normalize_in_sections(pretokenizer.normalizer):
        max_length = limits.MAX_TEXT_BYTES
    else:
        max_length = limits.MAX_NORMALIZED_CHARACTERS
    buffered_blocks: list[str] = []
    buffered_length = 0
    for block in iter_text_blocks(text_stream):
        window_start = max(len(block) - SEARCH_WINDOW_CHARACTERS, 0)
        if boundary_index := find_last_safe_boundary(pretokenizer, block[window_start:], allow_special):
            yield "".join([*buffered_blocks, block[: window_start + boundary_index]])
            buffered_blocks, buffered_length = [], 0
            block = block[window_start + boundary_index :]
        buffered_blocks.append(block)
        buffered_length += len(block)
        if buffered_length > max_length:
            raise TextError(
                f"The text has at least {buffered_length:,} consecutive characters that this tokenizer "
                f"must encode at once, over the limit of {max_length:,}."
            )
    yield "".join(buffered_blocks)


def iter_text_blocks(text_stream: Iterable[str]) -> Iterator[str]:
    """Yield `"".join(text_stream)` in blocks of up to SECTION_CHARACTERS characters."""
    for batch in iter_batches(text_stream):
        text = "".join(batch)
        for start in range(0, len(text), buffer_sizes.SECTION_CHARACTERS):
            yield text[start : start + buffer_sizes.SECTION_CHARACTERS]


def find_last_safe_boundary(pretokenizer: Pretokenizer, text: str, allow_special: AllowSpecial) -> int:
    """Return the last index at which dividing `text` changes no id in any context, or 0 if none exists."""
    dfa = compile_dfa(pretokenizer.stages[0])
    normalizer = pretokenizer.normalizer
    matchers = pretokenizer.get_matchers(allow_special)
    if dfa is None or pretokenizer.prefix_space is not None or not can_normalize_in_sections(normalizer):
        return 0
    added_tokens = [
        (token_text, token)
        for matcher in (matchers.raw_matcher, matchers.normalized_matcher)
        for token_text, token in matcher.tokens_by_text.items()
        if token_text
    ]

    @cache
    def preserves_added_tokens(bigram: str) -> bool:
        return not any(can_affect_match(bigram, token_text, token) for token_text, token in added_tokens)

    def is_safe_boundary(index: int) -> bool:
        bigram = text[index - 1 : index + 1]
        # The normalizer must leave both characters unchanged, in any context.
        is_unchanged = not normalizer or (
            len(STABLE_CHARACTER.findall(text, index - 1, index + 2)) == 3
            and pretokenizer.normalize_text(bigram) == bigram
        )
        return is_unchanged and preserves_added_tokens(bigram)

    class_indexes = dfa.code_point_classes[get_code_points(text)]
    candidate_indexes = np.flatnonzero(dfa.safe_boundary_mask[class_indexes[:-1], class_indexes[1:]]) + 1
    return int(next(filter(is_safe_boundary, candidate_indexes[::-1]), 0))


def can_affect_match(bigram: str, token_text: str, token: AddedToken) -> bool:
    """Return whether a boundary between the two characters of `bigram` can change how `token` is matched."""
    left_character, right_character = bigram[0], bigram[1]
    is_possible_end, is_possible_start = token_text[-1] == left_character, token_text[0] == right_character
    if token.single_word and is_possible_end and is_word_character(right_character):
        return True
    if token.single_word and is_possible_start and is_word_character(left_character):
        return True
    if (token.lstrip or token.rstrip) and left_character.isspace():
        return True
    return bigram in token_text or (token.rstrip and is_possible_end and right_character.isspace())
