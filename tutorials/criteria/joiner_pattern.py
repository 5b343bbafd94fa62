"""Checks for the extra exercise of page 8. Many patterns are correct, so only properties are tested."""

from collections.abc import Callable
from itertools import accumulate, pairwise

import regex

import bpe
from tutorials.criteria.case_generation import generate_cases, sample_elements, shrink_case
from tutorials.criteria.errors import WrongResultError
from tutorials.criteria.patterns import COMMON_CASES, PatternFunction, assert_same_chunks, get_valid_pattern

ZWNJ, ZWJ, HEART = "\u200c", "\u200d", "\u2764\ufe0f"
# The sequences that must not be split, simplest first, each with the hint for a pattern that splits it.
ATOMIC_SEQUENCES = {
    f"می{ZWNJ}روم": "A ZWNJ between letters belongs to the word.",
    f"می{ZWNJ}رفته{ZWNJ}ام": "A word can contain more than one ZWNJ.",
    f"Auf{ZWNJ}lage": "A word in any script can contain a ZWNJ.",
    f"क्{ZWNJ}षि": "The letters on both sides of a ZWNJ can carry marks.",
    f"👩{ZWJ}💻": "A ZWJ (U+200D) joins two emoji into one.",
    "👍🏽": "A skin tone belongs to the emoji before it.",
    "🇮🇳": "A flag is two code points.",
    HEART: "U+FE0F is a mark, so the word branch matches it unless an earlier branch does.",
    f"{HEART}{ZWJ}🔥": "An emoji can continue after its U+FE0F.",
    f"🏃🏽{ZWJ}\u2640\ufe0f": "U+FE0F can come at the end of a long emoji.",
    f"\U0001f3f3\ufe0f{ZWJ}\u26a7\ufe0f": "One emoji can contain U+FE0F twice.",
    "1\ufe0f\u20e3": "A keycap is a digit, U+FE0F and U+20E3.",
    "7\ufe0f\u20e3": "Any digit can be a keycap.",
    "#\ufe0f\u20e3": "# and * can be keycaps too, so U+20E3 can follow a symbol's U+FE0F.",
}
SEGMENTS = ["a", "क", " ", " ", "\n", "!", "(", "'", "2", "20"] * 2 + list(ATOMIC_SEQUENCES)
# Each segment is wrapped in a tuple, so that shrinking treats the segment as atomic.
TEST_CASES = generate_cases(lambda rng: [[(segment,) for segment in sample_elements(rng, SEGMENTS, 6)]], 600)


def find_split_sequences(segments: list[str], pattern: str) -> list[str]:
    """Return the atomic sequences among `segments` that `pattern` splits in their concatenation."""
    boundaries = set(accumulate(map(len, bpe.split("".join(segments), pattern))))
    spans = pairwise(accumulate(map(len, segments), initial=0))
    return [
        segment
        for segment, (start, end) in zip(segments, spans, strict=True)
        if segment in ATOMIC_SEQUENCES and boundaries.intersection(range(start + 1, end))
    ]


def has_chunk_across_space(segments: list[str], pattern: str) -> bool:
    return any(regex.search(r"\S\s* ", chunk) for chunk in bpe.split("".join(segments), pattern))


def find_counterexample(predicate: Callable[[list[str], str], object], pattern: str) -> list[str]:
    """Return the shrunk segments of the first test case that satisfies `predicate`, or [] if none does."""

    def is_failing(test_case: list[list[tuple[str]]]) -> bool:
        return bool(predicate([segment for (segment,) in test_case[0]], pattern))

    test_case = next(filter(is_failing, TEST_CASES), None)
    return [segment for (segment,) in shrink_case(test_case, is_failing)[0]] if test_case else []


def describe_split(segments: list[str], pattern: str) -> str:
    text = "".join(segments)
    return f"with your pattern, split({text!r})\nreturned {bpe.split(text, pattern)}"


def assert_sequences_unsplit(pattern: str) -> None:
    for sequence, hint in ATOMIC_SEQUENCES.items():
        if find_split_sequences([sequence], pattern):
            if pattern.startswith(f"{bpe.with_marks('cl100k')}|"):
                hint = "The regex takes the first branch that matches, so put your branches before START."
            raise WrongResultError(describe_split([sequence], pattern), "Expected one chunk.", hint=hint)
    if segments := find_counterexample(find_split_sequences, pattern):
        raise WrongResultError(
            describe_split(segments, pattern),
            f"The result splits {find_split_sequences(segments, pattern)[0]!r}.",
            hint="The sequence alone is one chunk. Here an earlier match consumes its first character.",
        )


def assert_other_text_unchanged(pattern: str) -> None:
    edge_cases = [[f"!{ZWNJ}!"], [f"({ZWNJ}{ZWNJ})"], [f"क्{ZWJ}ष"], ["(\u0301a"]]
    assert_same_chunks(pattern, "cl100k+marks", COMMON_CASES + edge_cases, {})
    if segments := find_counterexample(has_chunk_across_space, pattern):
        message = "A word or an emoji must end at the next space."
        raise WrongResultError(describe_split(segments, pattern), message)
    if bpe.split(f"{HEART}12345,ok", pattern)[1:] != ["123", "45", ",ok"]:
        message = "The text after an emoji must split as before."
        raise WrongResultError(describe_split([HEART, "12345,ok"], pattern), message)


def check_keep_whole(keep_whole: PatternFunction) -> None:
    pattern = get_valid_pattern(keep_whole)
    assert_sequences_unsplit(pattern)
    assert_other_text_unchanged(pattern)
