"""Generate test cases for an answer, and shrink a failing case."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from random import Random
from typing import Any

import bpe
from probes.corpora import sample

TestCase = list[Any]  # A function's arguments, or the values from which the arguments are built.

# Large cases are slow to run, so shrinking stops when the `repr` of all candidates reaches this length.
MAX_SHRINK_CHARACTERS = 15_000
SAMPLE_LINES = [line for corpus in sample() for line in islice(corpus, 4)]
EDGE_CASE_TEXTS = ["", "I'm 42,  ok?\n\n", "WE'LL pay 12345!\r\n  x ", "café 你好", "aaaaaaa"]
# Together, these substrings cover every branch of the named patterns.
SUBSTRINGS = [
    *"ab Z\n\t.!(7",
    *["  ", "\r\n", "'s", "'LL", "'ve", "24", "é", "e\u0301", "कि", "كَ", "२", "你", "👍"],
]
LETTER_KA, VOWEL_SIGN_I = "क".encode(), "ि".encode()


class RegexArgument(str):
    """A regex that `shrink_case` leaves unchanged, and whose `repr` shows its key in `bpe.PATTERNS`."""

    def __repr__(self) -> str:
        pattern_names = [pattern_name for pattern_name, pattern in bpe.PATTERNS.items() if pattern == self]
        return f"bpe.PATTERNS[{pattern_names[0]!r}]" if pattern_names else super().__repr__()


GPT2_PATTERN, CL100K_PATTERN = RegexArgument(bpe.PATTERNS["gpt2"]), RegexArgument(bpe.PATTERNS["cl100k"])


def generate_cases(generate_case: Callable[[Random], TestCase], case_count: int = 200) -> list[TestCase]:
    """Return random cases from a fixed seed, so that every run checks the same cases."""
    rng = Random(0)
    return [generate_case(rng) for _ in range(case_count)]


def sample_elements(rng: Random, population: Sequence[Any], max_count: int) -> list[Any]:
    """Return between 1 and `max_count` random elements of `population`, with replacement."""
    return rng.choices(population, k=rng.randint(1, max_count))


def generate_text(rng: Random, substrings: Sequence[str] = SUBSTRINGS, max_count: int = 8) -> str:
    return "".join(sample_elements(rng, substrings, max_count))


def shrink_case(test_case: TestCase, is_failing: Callable[[TestCase], bool]) -> TestCase:
    """Return a smaller `test_case` for which `is_failing` is still true, by greedily shrinking each value."""
    candidates, character_count = iter_smaller_lists(test_case), 0
    while character_count < MAX_SHRINK_CHARACTERS and (candidate := next(candidates, None)):
        character_count += len(repr(candidate))
        if is_failing(candidate):
            test_case, candidates = candidate, iter_smaller_lists(candidate)
    return test_case


def iter_smaller_lists(elements: list[Any]) -> Iterator[list[Any]]:
    """Yield copies of `elements` in each of which one element is replaced by a smaller value."""
    for index, element in enumerate(elements):
        for smaller_element in iter_smaller_values(element):
            yield [*elements[:index], smaller_element, *elements[index + 1 :]]


def iter_smaller_values(argument: Any) -> Iterator[Any]:
    """Yield smaller ints for an int `argument`, and for a str or list, copies with one slice deleted."""
    if type(argument) is int and argument > 0:
        yield from sorted({0, argument // 2, argument - 1})
    if type(argument) in (str, list):
        slice_length = len(argument)
        while slice_length:
            for start in range(0, len(argument), slice_length):
                yield argument[:start] + argument[start + slice_length :]
            slice_length //= 2
    if type(argument) is list:
        yield from iter_smaller_lists(argument)
