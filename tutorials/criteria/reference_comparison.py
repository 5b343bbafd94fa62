"""Compare an answer with its reference solution on many cases, and shrink and report the first failure.

Each hint has a predicate, and is shown only if the predicate is true for every failure.
"""

import copy
import math
import reprlib
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, field
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from tutorials.criteria.case_generation import TestCase, shrink_case
from tutorials.criteria.errors import AnswerRaisedError, CheckError, WrongResultError
from tutorials.criteria.executed_line_counter import LineLimitExceeded, count_lines

ANSWER_PACKAGE = "tutorials.exercises"  # Answers are imported under this name, from any directory.
# MAX_EXECUTED_LINES applies to a call whose arguments have a `repr` of at most MAX_SMALL_CASE_LENGTH.
MAX_SMALL_CASE_LENGTH, MAX_EXECUTED_LINES = 80, 1_000_000

AnyFunction = Callable[..., Any]
Arguments = tuple[Any, ...]


class TokenRepr(reprlib.Repr):
    def repr_bytes(self, token: bytes, level: int) -> str:
        """Format `token` as `"text".encode()` if it is valid non-ASCII UTF-8, and otherwise as bytes."""
        text = token.decode(errors="replace")
        if token.isascii() or text.encode() != token:
            return self.repr_instance(token, level)
        return f"{text!r}.encode()"


format_value = TokenRepr(maxstring=120, maxother=120, maxlist=18, maxdict=8).repr


class FailedCall(NamedTuple):
    arguments: Arguments
    actual: Any  # The answer's return value, or the exception that it raised.
    expected: Any


HintPredicate = Callable[[FailedCall], bool]
COMMON_HINTS: dict[str, HintPredicate] = {
    "The function returned None. Is a `return` missing?": lambda failure: failure.actual is None
}


def match_result(faulty_function: AnyFunction) -> HintPredicate:
    """Return a predicate that is true if the answer and `faulty_function` return the same value."""
    return lambda failure: is_equal(failure.actual, faulty_function(*failure.arguments))


def match_exception(exception_type: type[Exception]) -> HintPredicate:
    return lambda failure: isinstance(failure.actual, exception_type)


@dataclass
class DifferentialCheck:
    """Checks that an answer and `reference_function` return the same value for each of `test_cases`."""

    reference_function: AnyFunction
    test_cases: list[TestCase]
    hints: Mapping[str, HintPredicate] = field(default_factory=dict)  # The first applicable hint is shown.
    # Converts a test case to arguments. Returns None for a test case that the exercise does not specify.
    build_arguments: Callable[..., Arguments | None] = lambda *test_case: test_case
    normalize_result: Callable[[Any], Any] = lambda return_value: return_value
    display_name: str | None = None  # Shown in error messages. Defaults to `reference_function.__name__`.
    has_line_limit: bool = True  # If False, MAX_EXECUTED_LINES is not applied, even to short arguments.

    def __call__(self, answer_function: AnyFunction) -> None:
        failing_cases, failures = [], []
        for test_case in self.test_cases:
            if failure := self.run_case(answer_function, test_case):
                failing_cases.append(test_case)
                failures.append(failure)
                if isinstance(failure.actual, LineLimitExceeded):  # A case with no line limit would hang.
                    break
        if not failures:
            return
        hints = {**COMMON_HINTS, **self.hints}
        hint = next((hint for hint in hints if is_hint_applicable(hints[hint], failures)), None)

        def has_same_failure(test_case: TestCase) -> bool:
            failure = self.run_case(answer_function, test_case)
            if not failure or type(failure.actual) is not type(failures[0].actual):
                return False
            return not hint or is_hint_applicable(hints[hint], [failure])

        minimal_case = shrink_case(failing_cases[0], has_same_failure)
        # A nondeterministic answer may pass `minimal_case` when it is run again.
        failure = self.run_case(answer_function, minimal_case) or failures[0]
        raise build_error(self.display_name or self.reference_function.__name__, failure, hint)

    def run_case(self, answer_function: AnyFunction, test_case: TestCase) -> FailedCall | None:
        if (arguments := self.build_arguments(*test_case)) is None:
            return None
        expected = self.normalize_result(self.reference_function(*arguments))
        actual = self.normalize_result(call_answer(answer_function, arguments, self.has_line_limit))
        return None if is_equal(actual, expected) else FailedCall(arguments, actual, expected)


def call_answer(answer_function: AnyFunction, arguments: Arguments, has_line_limit: bool = True) -> Any:
    """Call `answer_function` with a deep copy of `arguments`, and return its result or its exception."""
    is_line_limited = has_line_limit and len(repr(arguments)) <= MAX_SMALL_CASE_LENGTH
    try:
        with count_lines(MAX_EXECUTED_LINES, ANSWER_PACKAGE) if is_line_limited else nullcontext():
            return_value = answer_function(*copy.deepcopy(arguments))
    except MemoryError:  # Stop now, because exhausting memory on each remaining test case would be slow.
        raise
    except (Exception, LineLimitExceeded) as error:
        return error
    if isinstance(return_value, np.ndarray | np.generic):
        return return_value.tolist()
    return list(return_value) if isinstance(return_value, tuple) else return_value


def is_equal(actual: Any, expected: Any) -> bool:
    if isinstance(expected, float) and isinstance(actual, Real):
        return math.isclose(actual, expected, rel_tol=1e-9, abs_tol=1e-12)
    return bool(actual == expected)


def is_hint_applicable(predicate: HintPredicate, failures: list[FailedCall]) -> bool:
    try:
        return all(map(predicate, failures))
    except TypeError, ValueError, LookupError, AttributeError, ArithmeticError:
        return False  # `predicate` cannot handle the type that the answer returned.


def wrap_exception(call_text: str, exception: BaseException, hint: str | None = None) -> AnswerRaisedError:
    error = AnswerRaisedError(f"while checking {call_text}", hint=hint)
    error.__cause__ = exception
    return error


def build_error(function_name: str, failure: FailedCall, hint: str | None) -> CheckError:
    arguments, actual, expected = failure
    call_text = f"{function_name}({', '.join(map(format_value, arguments))})"
    if isinstance(actual, BaseException):
        return wrap_exception(call_text, actual, hint)
    message_lines = [f"returned {format_value(actual)}", f"expected {format_value(expected)}"]
    if any("..." in line for line in message_lines):
        message_lines += describe_first_difference(actual, expected)
    return WrongResultError(call_text, *message_lines, hint=hint)


def describe_first_difference(actual: Any, expected: Any) -> list[str]:
    if isinstance(actual, list) and isinstance(expected, list):
        actual, expected = dict(enumerate(actual)), dict(enumerate(expected))
    if not (isinstance(actual, dict) and isinstance(expected, dict)):
        return []
    sentinel = object()
    key = next(key for key in expected | actual if actual.get(key, sentinel) != expected.get(key, sentinel))
    actual_text = format_value(actual[key]) if key in actual else "nothing"
    expected_text = format_value(expected[key]) if key in expected else "nothing"
    return [f"The first difference is at [{key!r}]: found {actual_text}, expected {expected_text}."]
