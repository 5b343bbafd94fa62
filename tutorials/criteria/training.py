"""The check of `train`, for pages 2 and 9: the answer must return the merges of `minimal.train`."""

from collections import Counter
from itertools import takewhile
from operator import eq
from random import Random

import regex

from bpe import minimal
from bpe.minimal import Pair
from tutorials.criteria.case_generation import (
    CL100K_PATTERN,
    GPT2_PATTERN,
    SAMPLE_LINES,
    RegexArgument,
    TestCase,
    generate_cases,
    generate_text,
)
from tutorials.criteria.executed_line_counter import LineLimitExceeded
from tutorials.criteria.reference_comparison import DifferentialCheck, FailedCall, HintPredicate, match_result

WHOLE_TEXT_PATTERN = RegexArgument(r"[\s\S]+")
PATTERNS = [GPT2_PATTERN, CL100K_PATTERN, WHOLE_TEXT_PATTERN, RegexArgument("[a-z]+")]
# With few letters, there are many ties, repeated chunks and overlapping pairs.
ALPHABETS = ["ab", "abz", "aab z", "abcz .", "aZ1. \né", "ab\0", [" ab", " abz", " za", " bb", "."]]


def generate_training_case(rng: Random) -> TestCase:
    alphabet = rng.choice(ALPHABETS)
    texts = [generate_text(rng, alphabet, 10) for _ in range(rng.randint(1, 4))]
    return [texts, rng.randint(1, 12), rng.choice(PATTERNS)]


TRAINING_CASES = [
    [["abab"], 1, GPT2_PATTERN],
    [["aaab"], 0, GPT2_PATTERN],
    [["zy ab"], 1, GPT2_PATTERN],
    [["ab", "ab"], 40, GPT2_PATTERN],
    [["bb", "bb", "abb", "az"], 2, GPT2_PATTERN],
    [["ab", "yz", "yz"], 1, GPT2_PATTERN],
    [["aa", "aa", "cc", "acc", "b\0"], 3, WHOLE_TEXT_PATTERN],
    [[], 1, GPT2_PATTERN],
    *generate_cases(generate_training_case),
    [SAMPLE_LINES[::4], 40, GPT2_PATTERN],
    [SAMPLE_LINES[:2], 300, GPT2_PATTERN],
]


def count_correct_merges(failure: FailedCall) -> int:
    """Return the length of the common prefix of the actual and expected merges."""
    return sum(takewhile(bool, map(eq, failure.actual, failure.expected, strict=False)))


def count_pairs_at_failure(failure: FailedCall) -> Counter[Pair]:
    """Return the correct pair counts before the answer's first wrong merge."""
    texts, _, pattern = failure.arguments
    ranks = {pair: rank for rank, pair in enumerate(failure.expected[: count_correct_merges(failure)])}
    chunks = [chunk for text in texts for chunk in minimal.split(text, pattern)]
    return minimal.count_pairs([minimal.encode_chunk(chunk, ranks) for chunk in chunks])


def has_too_few_merges(failure: FailedCall) -> bool:
    _, actual, expected = failure
    return isinstance(actual, list) and count_correct_merges(failure) == len(actual) < len(expected)


def has_too_many_merges(failure: FailedCall) -> bool:
    _, actual, expected = failure
    return isinstance(actual, list) and count_correct_merges(failure) == len(expected) < len(actual)


def is_wrong_tie_break(failure: FailedCall) -> bool:
    pair_counts, rank = count_pairs_at_failure(failure), count_correct_merges(failure)
    return pair_counts[failure.actual[rank]] == pair_counts[failure.expected[rank]]


def train_on_chunks(chunks: list[str], vocab_size: int) -> list[Pair]:
    return minimal.train(chunks, vocab_size, WHOLE_TEXT_PATTERN)


TIE_BREAK_HINT = "Your pair ties with the expected pair. Take the lowest left id, then the lowest right id."
TRAINING_HINTS: dict[str, HintPredicate] = {
    "Return a list of pairs, such as [(b'a', b'b')]. Each pair is a tuple of two tokens.": lambda failure: (
        not isinstance(failure.actual, BaseException)
        and not (
            isinstance(failure.actual, list)
            and all(
                type(pair) is tuple and list(map(type, pair)) == [bytes, bytes] for pair in failure.actual
            )
        )
    ),
    "You always split with GPT-2's pattern. Use the pattern that you are given.": match_result(
        lambda texts, vocab_size, pattern: minimal.train(texts, vocab_size, GPT2_PATTERN)
    ),
    "Split each text into chunks first. No pair spans two chunks.": match_result(
        lambda texts, vocab_size, pattern: train_on_chunks(texts, vocab_size)
    ),
    "Split each text by itself. No pair spans two texts.": match_result(
        lambda texts, vocab_size, pattern: minimal.train(["".join(texts)], vocab_size, pattern)
    ),
    "The text between two matches is a chunk too. `split` keeps it for you.": match_result(
        lambda texts, vocab_size, pattern: train_on_chunks(
            [chunk for text in texts for chunk in regex.findall(pattern, text)], vocab_size
        )
    ),
    "A chunk that occurs several times must count several times.": match_result(
        lambda texts, vocab_size, pattern: train_on_chunks(
            list({chunk for text in texts for chunk in minimal.split(text, pattern)}), vocab_size
        )
    ),
    "You stop too early. A pair that occurs only once is still merged.": lambda failure: (
        has_too_few_merges(failure) and max(count_pairs_at_failure(failure).values()) == 1
    ),
    "You stop too early. Continue until the vocabulary is full or no pair is left.": has_too_few_merges,
    "You make too many merges. The vocabulary size includes the 256 bytes.": lambda failure: (
        has_too_many_merges(failure) and 256 + len(failure.expected) == failure.arguments[1]
    ),
    "Stop when no pair is left. A pair whose count is zero no longer exists.": lambda failure: (
        (has_too_many_merges(failure) and not count_pairs_at_failure(failure))
        or (
            isinstance(failure.actual, ValueError | IndexError)
            and 256 + len(failure.expected) < failure.arguments[1]
        )
    ),
    "This text runs out of pairs. Does a merged pair's count fall to zero, and does your loop stop then?": (
        lambda failure: (
            isinstance(failure.actual, LineLimitExceeded)
            and 256 + len(failure.expected) < failure.arguments[1]
        )
    ),
    f"{TIE_BREAK_HINT} Compare ids and not bytes: a merged token has a higher id than any byte.": (
        lambda failure: (
            is_wrong_tie_break(failure)
            and failure.actual[count_correct_merges(failure)]
            < failure.expected[count_correct_merges(failure)]
        )
    ),
    TIE_BREAK_HINT: is_wrong_tie_break,
    "A set or dictionary may not change while you loop over it. Loop over a copy.": lambda failure: (
        "changed size during iteration" in str(failure.actual)
    ),
    (
        "Your first merge is always correct, and a later one is not. "
        "After each merge, compare your counts with a full recount of all the chunks."
    ): lambda failure: count_correct_merges(failure) > 0,
}

TRAIN_CHECK = DifferentialCheck(
    minimal.train,
    TRAINING_CASES,
    TRAINING_HINTS,
    lambda texts, merge_count, pattern: (texts, 256 + merge_count, pattern),
)
