"""Checks for page 4."""

from random import Random

import regex

import bpe
from tutorials.criteria.case_generation import TestCase, generate_cases, generate_text
from tutorials.criteria.patterns import build_pattern_check
from tutorials.criteria.reference_comparison import FailedCall, HintPredicate, match_result
from tutorials.solutions import digits


def generate_number_case(rng: Random) -> TestCase:
    alphabet = rng.choice(["0123456789", "0123456789", "०१२३", "٠١٢٣"])
    digit_string = generate_text(rng, alphabet, rng.choice([7, 40]))
    prefix, suffix = (rng.choice(["", generate_text(rng, max_count=2)]) for _ in range(2))
    return [prefix + digit_string + suffix]


def find_digit_runs(failure: FailedCall) -> list[str]:
    return regex.findall(r"\p{N}+", failure.arguments[0])


def drop_number_chunks(chunks: list[str]) -> list[str]:
    return [chunk for chunk in chunks if not regex.fullmatch(r"\p{N}+", chunk)]


NUMBER_CASES = [["2024"], ["1234567890"], ["1234²"], *generate_cases(generate_number_case)]
DIGIT_HINTS: dict[str, HintPredicate] = {
    "Your pattern still splits as cl100k does. If you use `replace`, is its first argument exact?": (
        match_result(lambda text: bpe.split(text, "cl100k"))
    ),
    "A chunk with digits contains nothing else, and all other text splits as under cl100k.": lambda failure: (
        drop_number_chunks(failure.actual) != drop_number_chunks(failure.expected)
    ),
    r"There are other digits than 0 to 9. `\p{N}` matches them all.": lambda failure: (
        not all(map(str.isascii, find_digit_runs(failure)))
    ),
}
THOUSANDS_HINTS: dict[str, HintPredicate] = {
    "Only long numbers fail. Any number of groups may follow a group.": lambda failure: (
        max(map(len, find_digit_runs(failure))) > 6
    ),
    "A number fails only when other text follows it. It ends wherever no digit comes next.": (
        lambda failure: bool(regex.search(r"\p{N}\P{N}", failure.arguments[0]))
    ),
    "You still group from the left. The digits after each group must come in threes.": match_result(
        lambda text: bpe.split(text, "cl100k")
    ),
}
SINGLE_DIGITS_CHECK = build_pattern_check(digits.single_digits, NUMBER_CASES, DIGIT_HINTS)
THOUSANDS_CHECK = build_pattern_check(digits.thousands, NUMBER_CASES, THOUSANDS_HINTS | DIGIT_HINTS)
