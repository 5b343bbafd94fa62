"""Checks for page 5. Several results can be correct, so only the result's properties are tested."""

from random import Random
from string import ascii_lowercase

from tutorials.criteria.case_generation import (
    TestCase,
    generate_cases,
    generate_text,
    sample_elements,
    shrink_case,
)
from tutorials.criteria.errors import CheckError, WrongResultError
from tutorials.criteria.reference_comparison import AnyFunction, call_answer, wrap_exception


class DeletionPredicate:
    """A predicate that is true for `text`, and after each successive deletion at `deletion_indices`."""

    def __init__(self, text: str, deletion_indices: list[int]) -> None:
        self.failing_texts = [text]
        for index in deletion_indices[: len(text)]:
            index %= len(text)
            text = text[:index] + text[index + 1 :]
            self.failing_texts.append(text)

    def __call__(self, text: str) -> bool:
        return text in self.failing_texts

    def __repr__(self) -> str:
        return f"lambda text: text in {self.failing_texts}"


def generate_deletion_case(rng: Random) -> TestCase:
    return [generate_text(rng, rng.choice(["ab ", ascii_lowercase]), 10), sample_elements(rng, range(10), 10)]


LETTERS = ascii_lowercase[:16]
TEST_CASES = [
    ["x", []],
    *generate_cases(generate_deletion_case),
    # A single pass, left to right or right to left, deletes only one character in one of these two cases.
    [LETTERS, [0] * 15],
    [LETTERS, list(range(15, 0, -1))],
]


def find_shrink_error(shrink: AnyFunction, text: str, deletion_indices: list[int]) -> CheckError | None:
    is_failing = DeletionPredicate(text, deletion_indices)
    actual, call_text = call_answer(shrink, (text, is_failing)), f"shrink({text!r}, {is_failing})"
    if isinstance(actual, BaseException):
        return wrap_exception(call_text, actual)
    message_lines = call_text, f"returned {actual!r}"
    if not isinstance(actual, str):
        return WrongResultError(*message_lines, hint="Return a string, even when nothing can be deleted.")
    if not is_failing(actual):
        hint = "Keep a deletion only if the text still fails."
        return WrongResultError(*message_lines, "The returned text no longer fails.", hint=hint)
    for index in range(len(actual)):
        if is_failing(shorter_text := actual[:index] + actual[index + 1 :]):
            hint = "Stop only when you have tried every character of the final text, and can delete none."
            return WrongResultError(*message_lines, f"But {shorter_text!r} fails too.", hint=hint)
    return None


def check_shrink(shrink: AnyFunction) -> None:
    for test_case in TEST_CASES:
        if error := find_shrink_error(shrink, *test_case):
            minimal_case = shrink_case(test_case, lambda inputs: bool(find_shrink_error(shrink, *inputs)))
            raise find_shrink_error(shrink, *minimal_case) or error
    if (actual := call_answer(shrink, ("a" * 300 + "x", lambda text: "x" in text))) != "x":
        raise WrongResultError(
            'shrink("a" * 300 + "x", lambda text: "x" in text)',
            f"returned {actual!r:.60}",
            hint="A long text can need any number of deletions.",
        )
