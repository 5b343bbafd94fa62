"""Checks for page 10: a merge score function, and a training recipe that uses it."""

from collections.abc import Callable
from numbers import Real
from random import Random
from typing import Any

import regex

import bpe
from bpe import rules
from bpe.minimal import Pair, Score
from tutorials.criteria.case_generation import (
    LETTER_KA,
    VOWEL_SIGN_I,
    TestCase,
    generate_cases,
    generate_text,
)
from tutorials.criteria.reference_comparison import (
    Arguments,
    DifferentialCheck,
    FailedCall,
    HintPredicate,
    match_exception,
    match_result,
)
from tutorials.solutions.scores import no_leading_mark, recipe

CHARACTERS = "aकत\u093f\u093e\u064e\u0301\u20e3 1\u2764"
SIMPLE_PAIRS = [("a", "b"), ("ि", "त"), ("क", "ि"), ("ा", "ं"), ("ां", "त"), ("कि", "त")]
LETTER_FRAGMENTS, MARK_FRAGMENTS = (LETTER_KA[:1], LETTER_KA[1:]), (VOWEL_SIGN_I[:2], VOWEL_SIGN_I[2:])


def generate_pair_case(rng: Random) -> TestCase:
    """Return the inputs of `build_score_arguments` for two tokens that may start or end mid-character."""
    middle_fragments = rng.choice([[], [], [LETTER_FRAGMENTS], [MARK_FRAGMENTS]])
    prefix_fragments = rng.choice([[], [], [], [LETTER_KA[2:]]])
    suffix_fragments = rng.choice([[], [], [], [LETTER_KA[:2]]])
    left_text, right_text = (rng.choice(["", *[generate_text(rng, CHARACTERS, 3)] * 3]) for _ in range(2))
    return [prefix_fragments, left_text, middle_fragments, right_text, suffix_fragments, rng.randint(0, 20)]


def build_score_arguments(
    prefix_fragments: list[bytes],
    left_text: str,
    middle_fragments: list[Pair],
    right_text: str,
    suffix_fragments: list[bytes],
    pair_count: int,
) -> Arguments | None:
    left_suffix, right_prefix = middle_fragments[0] if middle_fragments else (b"", b"")
    left_token = b"".join([*prefix_fragments, left_text.encode(), left_suffix])
    right_token = b"".join([right_prefix, right_text.encode(), *suffix_fragments])
    return (left_token, right_token, 1 + pair_count) if left_token and right_token else None


def match_rejection(pattern: str, decode_pair: Callable[[bytes, bytes], str] | None = None) -> HintPredicate:
    """Return a predicate that is true if the answer returns 0 exactly when `pattern` matches the pair."""
    decode_pair = decode_pair or (lambda left, right: (left + right).decode(errors="replace"))
    return match_result(
        lambda left, right, count: 0 if regex.match(pattern, decode_pair(left, right)) else count
    )


def generate_corpus_case(rng: Random) -> TestCase:
    substrings = [*"कति\u093e aé1.", "कि", "िक", " का", "Ab"]
    corpora = [[generate_text(rng, substrings, 12) for _ in range(2)] for _ in range(rng.randint(1, 3))]
    merge_count = rng.randint(12, 30)
    return [corpora, merge_count]


def build_recipe_arguments(corpora: list[list[str]], merge_count: int) -> Arguments | None:
    return (dict(zip("abc", corpora, strict=False)), 256 + merge_count) if corpora and all(corpora) else None


def summarize_tokenizer(return_value: Any) -> Any:
    if not isinstance(return_value, bpe.Tokenizer):
        return return_value
    pattern = bpe.find_pattern_name(return_value.stages) or return_value.pattern
    return {"merges": return_value.merges, "pattern": pattern}


def match_score_function(score: Score | None) -> HintPredicate:
    return match_result(
        lambda texts, vocab_size: summarize_tokenizer(
            bpe.train(texts, vocab_size, "cl100k+marks", score=score)
        )
    )


def has_token_outside_training_text(failure: FailedCall) -> bool:
    training_bytes = " ".join(text for texts in failure.arguments[0].values() for text in texts).encode()
    return any(left + right not in training_bytes for left, right in failure.actual["merges"])


NO_LEADING_MARK_CHECK = DifferentialCheck(
    no_leading_mark,
    [
        *([[], left, [], right, [], 4] for left, right in SIMPLE_PAIRS),
        *generate_cases(generate_pair_case, 600),
    ],
    {
        "A token can be a fragment. Page 1 shows how to decode one without an error.": match_exception(
            UnicodeDecodeError
        ),
        "For a pair that is allowed, return its count. The trainer ranks the pairs by what you return.": (
            lambda failure: failure.actual > 0 and failure.expected > 0
        ),
        "A token that starts with a mark is allowed if it contains no letter.": match_rejection(r"\p{M}"),
        "The letter can be anywhere after the first mark.": match_rejection(r"\p{M}\p{L}"),
        "Characters other than marks can precede the letter.": match_rejection(r"\p{M}+\p{L}"),
        'Invalid bytes at the start are not a mark, but errors="ignore" hides them.': (
            match_rejection(r"\p{M}.*\p{L}", lambda left, right: (left + right).decode(errors="ignore"))
        ),
        "The mark must be at the very start of the token.": lambda failure: (
            failure.actual == 0
            and bool(regex.match(r"\P{M}+\p{M}", b"".join(failure.arguments[:2]).decode(errors="replace")))
        ),
        "Join the two tokens before you decode them. A character can be split between them.": match_rejection(
            r"\p{M}.*\p{L}",
            lambda left, right: left.decode(errors="replace") + right.decode(errors="replace"),
        ),
    },
    build_score_arguments,
    # A negative score is equivalent to 0: both forbid the merge.
    normalize_result=lambda score: max(score, 0) if isinstance(score, Real) else score,
)
RECIPE_CHECK = DifferentialCheck(
    recipe,
    generate_cases(generate_corpus_case, 30),
    {
        "Return the Tokenizer that `bpe.train` returns.": lambda failure: isinstance(failure.actual, list),
        "Train with the pattern cl100k+marks.": lambda failure: failure.actual["pattern"] != "cl100k+marks",
        "Looping over the dictionary gives the corpora's names. Pass it whole to `bpe.train`.": match_result(
            lambda texts, vocab_size: summarize_tokenizer(recipe({"a": list(texts)}, vocab_size))
        ),
        "Keep each line a separate text. Joined, they produce merges with line breaks.": match_result(
            lambda texts, vocab_size: summarize_tokenizer(
                recipe({"a": list(map("\n".join, texts.values()))}, vocab_size)
            )
        ),
        "Train only on the texts that you are given. Any other text may contain the held-out lines.": (
            has_token_outside_training_text
        ),
        "Pass your rule to `bpe.train` as its `score`.": match_score_function(None),
        "Your recipe omits `rules.whole_characters`.": match_score_function(no_leading_mark),
        "Your recipe omits `no_leading_mark`.": match_score_function(rules.whole_characters),
        "Train on all the corpora together. `bpe.train` takes the whole dictionary.": match_result(
            lambda texts, vocab_size: summarize_tokenizer(recipe({"a": texts["a"]}, vocab_size))
        ),
        "Train to the vocabulary size that you are given.": lambda failure: all(
            actual == expected
            for actual, expected in zip(failure.actual["merges"], failure.expected["merges"], strict=False)
        ),
    },
    build_recipe_arguments,
    normalize_result=summarize_tokenizer,
)
