"""Find the added tokens in a text, as Hugging Face does: the leftmost match first, then the longest."""

import re
from collections.abc import Iterator, Mapping
from itertools import groupby

import regex

from bpe.added import AddedToken
from bpe.engine.regex.unicode16 import get_code_point_mask

WHITESPACE_BEFORE = regex.compile(r"(?r)\s*")
WHITESPACE_AFTER = regex.compile(r"\s*")

type Segment = str | AddedToken  # A *text segment* is the ordinary text between two added tokens.


class AddedTokenMatcher:
    """Finds added tokens in a text. `tokens_by_text` maps each search string to its added token."""

    def __init__(self, tokens_by_text: Mapping[str, AddedToken]) -> None:
        self.tokens_by_text = tokens_by_text
        # Grouping the regex branches by first character keeps the search fast with thousands of tokens.
        token_texts = sorted(filter(None, tokens_by_text), key=lambda text: (text[0], -len(text)))
        branches = [
            re.escape(first_character) + "(?:" + "|".join(re.escape(text[1:]) for text in text_group) + ")"
            for first_character, text_group in groupby(token_texts, key=lambda text: text[0])
        ]
        self.token_regex = re.compile("|".join(branches) or "(?!)")

    def iter_segments(self, text: str) -> Iterator[tuple[Segment, int, int]]:
        """Yield the added tokens and text segments of `text`, each with its start and end."""
        previous_end = 0
        for match in self.token_regex.finditer(text) if self.tokens_by_text else ():
            token = self.tokens_by_text[match.group()]
            start, end = match.span()
            if token.single_word and has_adjacent_word_character(text, start, end):
                continue
            should_lstrip = token.lstrip and start > previous_end
            if should_lstrip and (space_match := WHITESPACE_BEFORE.match(text, previous_end, start)):
                start = space_match.start()
            if token.rstrip and (space_match := WHITESPACE_AFTER.match(text, end)):
                end = space_match.end()
            if token.lstrip and end <= previous_end:  # The previous token's `rstrip` consumed this match.
                continue
            if previous_end < start:
                yield text[previous_end:start], previous_end, start
            yield token, start, end
            previous_end = end
        if previous_end < len(text):
            yield text[previous_end:], previous_end, len(text)


def has_adjacent_word_character(text: str, start: int, end: int) -> bool:
    """Return whether a word character directly precedes or follows `text[start:end]`."""
    return any(map(is_word_character, text[max(start - 1, 0) : start] + text[end : end + 1]))


def is_word_character(character: str) -> bool:
    return bool(get_code_point_mask(r"\w")[ord(character)])
