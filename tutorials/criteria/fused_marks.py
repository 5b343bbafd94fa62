"""Checks for page 6."""

import regex

from tutorials.criteria.case_generation import LETTER_KA, VOWEL_SIGN_I, generate_cases, sample_elements
from tutorials.criteria.reference_comparison import (
    DifferentialCheck,
    HintPredicate,
    match_exception,
    match_result,
)
from tutorials.solutions.fusion import count_fused

TOKEN_BOUNDARY = b"|"
LETTERS, MARKS = ["a", "Z", "क", "ت", "\u0640"], ["\u093f", "\u064e", "\u0651", "\u0301", "\ufe0f", "\u20e3"]
# Any concatenation of SEGMENTS is valid UTF-8 with token boundaries inserted, some inside a character.
SEGMENTS = [
    *map(str.encode, [*LETTERS * 2, *MARKS * 2, "1", " ", "_", "\u2764", "\u200c"]),
    *[TOKEN_BOUNDARY] * 3,
    LETTER_KA[:1] + TOKEN_BOUNDARY + LETTER_KA[1:],
    VOWEL_SIGN_I[:2] + TOKEN_BOUNDARY + VOWEL_SIGN_I[2:],
]


def match_regex_count(pattern: str) -> HintPredicate:
    """Return a predicate that is true if the answer counts the matches of `pattern` in each token."""
    return match_result(
        lambda tokens: sum(len(regex.findall(pattern, token.decode(errors="replace"))) for token in tokens)
    )


COUNT_FUSED_CHECK = DifferentialCheck(
    count_fused,
    [
        [[LETTER_KA, VOWEL_SIGN_I]],
        [[b"a", b"1", "\ufe0f".encode()]],
        [[]],
        *generate_cases(lambda rng: [sample_elements(rng, SEGMENTS, 12)], 400),
    ],
    {
        "A token can be a fragment. Page 1 shows how to decode one without an error.": match_exception(
            UnicodeDecodeError
        ),
        "A fragment can still contain a whole letter and its mark.": match_result(
            lambda tokens: count_fused(
                [token for token in tokens if "\ufffd" not in token.decode(errors="replace")]
            )
        ),
        "The mark and its letter must be in the same token.": match_result(
            lambda tokens: count_fused([b"".join(tokens)])
        ),
        "You count every mark. It must follow its letter, in the same token.": match_regex_count(r"\p{M}"),
        "A letter can carry several marks, and each of them counts.": match_regex_count(r"\p{L}\p{M}"),
        "A mark is on a letter only if nothing but other marks is between them.": match_regex_count(
            r"(?<=\p{L}.*)\p{M}"
        ),
        "A mark on a digit, a symbol or a space is not on a letter.": match_regex_count(
            r"(?<=[^\p{M}\ufffd]\p{M}*)\p{M}"
        ),
        "Every category that starts with L is a letter, also Lm.": match_regex_count(
            r"(?<=[^\P{L}\p{Lm}]\p{M}*)\p{M}"
        ),
        "Every category that starts with M is a mark: Mn, Mc and Me.": lambda failure: (
            failure.actual < failure.expected
            and any(mark.encode() in b"|".join(failure.arguments[0]) for mark in "\u093f\ufe0f\u20e3")
        ),
    },
    lambda segments: ([token for token in b"".join(segments).split(TOKEN_BOUNDARY) if token],),
)
