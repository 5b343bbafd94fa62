"""Checks for the exercises that ask for a regex. Only the resulting chunks are compared."""

from collections.abc import Callable, Mapping
from functools import partial
from string import punctuation

import bpe
from tutorials.criteria.case_generation import (
    EDGE_CASE_TEXTS,
    SAMPLE_LINES,
    TestCase,
    generate_cases,
    generate_text,
)
from tutorials.criteria.errors import WrongResultError
from tutorials.criteria.reference_comparison import DifferentialCheck, HintPredicate

PatternFunction = Callable[[], str]

CONTRACTIONS = "it's I'd I'm don't we'll we've we're"
COMMON_CASES = [
    *([text] for text in [*EDGE_CASE_TEXTS, CONTRACTIONS, CONTRACTIONS.upper()]),
    *generate_cases(lambda rng: [generate_text(rng)], 400),
    *([f"a{symbol}b 1{symbol}2 {symbol}{symbol}c{symbol}"] for symbol in punctuation),
    *([line] for line in SAMPLE_LINES),
]


def get_valid_pattern(pattern_function: PatternFunction) -> str:
    """Return the regex from `pattern_function`. Raise WrongResultError if it can leave text unmatched."""
    pattern = pattern_function()
    if not isinstance(pattern, str) or pattern in bpe.PATTERN_NAMES:
        raise WrongResultError(f"Expected the source of a regex as a string, not {pattern!r}.")
    if (coverage := bpe.uncovered_text(pattern)).lost:
        raise WrongResultError(
            f"No branch matches {coverage.lost!r} in {coverage.text!r}. Some tokenizers drop unmatched text.",
            hint="Every character needs a branch that matches it. Check for a possessive quantifier.",
        )
    return pattern


def assert_same_chunks(
    pattern: str, reference_pattern: str, test_cases: list[TestCase], hints: Mapping[str, HintPredicate]
) -> None:
    for (text,) in test_cases:  # Raise at the first regex timeout, instead of waiting for one per test case.
        bpe.split(text, pattern)
    split_reference = partial(bpe.split, pattern=reference_pattern)
    check = DifferentialCheck(split_reference, test_cases, hints, display_name="with your pattern, split")
    check(partial(bpe.split, pattern=pattern))


def build_pattern_check(
    reference_function: PatternFunction, test_cases: list[TestCase], hints: Mapping[str, HintPredicate]
) -> Callable[[PatternFunction], None]:
    return lambda pattern_function: assert_same_chunks(
        get_valid_pattern(pattern_function), reference_function(), test_cases + COMMON_CASES, hints
    )
