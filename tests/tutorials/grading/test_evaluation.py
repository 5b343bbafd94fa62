import pytest

import bpe
from tests.tutorials.answer_files import EXERCISES_BY_NAME, read_solution, write_answer, write_stubs
from tutorials.criteria import reference_comparison
from tutorials.grading.evaluation import evaluate_task
from tutorials.grading.results import TaskStatus
from tutorials.grading.rubric import EXERCISES


def evaluate_first_task(exercise_name, answers_directory):
    exercise = EXERCISES_BY_NAME[exercise_name]
    return evaluate_task(exercise, exercise.tasks[0], answers_directory, [])


@pytest.mark.parametrize("has_files", [True, False])
def test_stub_or_absent_file_gives_missing_status(has_files, tmp_path):
    if has_files:
        write_stubs(tmp_path)
    outcomes = [
        evaluate_task(exercise, task, tmp_path, []) for exercise in EXERCISES for task in exercise.tasks
    ]
    assert {outcome.status for outcome in outcomes} == {TaskStatus.MISSING}


@pytest.mark.parametrize(
    ("exercise_name", "code", "expected_status", "expected_message"),
    [
        ("1", "def merge((", TaskStatus.CRASHED, "SyntaxError"),
        ("1", "del to_tokens", TaskStatus.MISSING, "to_tokens"),
        ("1", "def to_tokens(chunk): return chunk.decode()", TaskStatus.CRASHED, "chunk.decode()"),
        ("1", "def to_tokens(chunk): raise SystemExit(0)", TaskStatus.CRASHED, "SystemExit"),
        ("1", "raise SystemExit(0)", TaskStatus.CRASHED, "SystemExit"),
        ("1", "def to_tokens(chunk): return to_tokens(chunk)", TaskStatus.CRASHED, "RecursionError"),
        ("1", "def to_tokens(chunk):\n    while True: pass", TaskStatus.TIMEOUT, "50,000"),
        ("1", "def to_tokens(chunk):\n    while True: yield b'a'", TaskStatus.TIMEOUT, "50,000"),
        ("2", "def merge(tokens, pair): pass", TaskStatus.WRONG, "None"),
        ("4", "single_digits = lambda: '(a'", TaskStatus.WRONG, "PatternError"),
        ("8-extra", "keep_whole = lambda: 'cl100k+marks'", TaskStatus.WRONG, "'cl100k+marks'"),
    ],
)
def test_evaluate_task_reports_status_and_message_of_failure(
    exercise_name, code, expected_status, expected_message, evaluate_edit, monkeypatch
):
    monkeypatch.setattr(reference_comparison, "MAX_EXECUTED_LINES", 50_000)
    outcome = evaluate_edit(exercise_name, code)
    assert outcome.status is expected_status
    assert expected_message in outcome.message


def test_answer_file_with_bom_and_crlf_passes(tmp_path):
    (tmp_path / "shrinking.py").write_text(read_solution("shrinking.py"), "utf-8-sig", newline="\r\n")
    assert evaluate_first_task("5", tmp_path).status is TaskStatus.PASSED


def test_answer_imports_other_answers_from_same_directory(tmp_path):
    code_by_status = {TaskStatus.PASSED: "", TaskStatus.CRASHED: "def merge(tokens, pair): return 1 / 0"}
    for expected_status, code in code_by_status.items():
        answers_directory = tmp_path / expected_status
        write_answer(answers_directory, "textbook.py", code)
        write_answer(answers_directory, "fast.py", "from tutorials.exercises.textbook import merge")
        assert evaluate_first_task("9", answers_directory).status is expected_status


def test_failed_download_gives_unavailable_status(monkeypatch, tmp_path):
    def raise_network_error(source):
        raise OSError("no network")

    monkeypatch.setattr(bpe, "load", raise_network_error)
    write_answer(tmp_path, "textbook.py")
    exercise = EXERCISES_BY_NAME["3"]
    statuses = [evaluate_task(exercise, task, tmp_path, []).status for task in exercise.tasks]
    assert statuses == [TaskStatus.PASSED, TaskStatus.UNAVAILABLE, TaskStatus.UNAVAILABLE]
