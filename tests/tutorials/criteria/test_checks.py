"""Every check accepts correct answers, and rejects wrong answers with the expected hint."""

import pytest

from tests.tutorials.answer_files import EXERCISES_BY_NAME
from tests.tutorials.correct_answers import CORRECT_ANSWERS
from tests.tutorials.wrong_answers import WRONG_ANSWERS
from tutorials.criteria import reference_comparison
from tutorials.grading.results import TaskStatus


@pytest.mark.parametrize("exercise_name", EXERCISES_BY_NAME)
def test_check_accepts_reference_solution(exercise_name, evaluate_edit):
    outcome = evaluate_edit(exercise_name)
    assert outcome.status is TaskStatus.PASSED, outcome


@pytest.mark.parametrize(("exercise_name", "description"), CORRECT_ANSWERS)
def test_check_accepts_alternative_correct_answer(exercise_name, description, evaluate_edit):
    outcome = evaluate_edit(exercise_name, CORRECT_ANSWERS[exercise_name, description])
    assert outcome.status is TaskStatus.PASSED, outcome


@pytest.mark.parametrize("description", WRONG_ANSWERS)
def test_check_rejects_wrong_answer_with_expected_hint(description, evaluate_edit, monkeypatch):
    monkeypatch.setattr(
        reference_comparison, "MAX_EXECUTED_LINES", 50_000
    )  # Stops the infinite loops sooner.
    answer = WRONG_ANSWERS[description]
    outcome = evaluate_edit(answer.exercise_name, answer.new_code, answer.old_code)
    assert outcome.status in (TaskStatus.WRONG, TaskStatus.CRASHED, TaskStatus.TIMEOUT)
    assert answer.expected_message in outcome.message
    assert (outcome.hint is None) == (answer.expected_hint is None), outcome
    assert (answer.expected_hint or "") in (outcome.hint or ""), outcome


def test_every_exercise_has_wrong_and_alternative_answers():
    assert {answer.exercise_name for answer in WRONG_ANSWERS.values()} == set(EXERCISES_BY_NAME)
    assert {exercise_name for exercise_name, _ in CORRECT_ANSWERS} == set(EXERCISES_BY_NAME)
