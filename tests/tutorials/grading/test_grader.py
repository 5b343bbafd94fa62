import pytest

from tests.tutorials.answer_files import write_answer
from tutorials.grading.grader import grade_exercises
from tutorials.grading.isolation import GradingSettings
from tutorials.grading.results import SubmissionGrade, TaskStatus
from tutorials.grading.rubric import EXERCISES, select_exercises

INVERTED_VOCABULARY_CODE = """
build_token_ids = build_vocabulary
def build_vocabulary(merges):
    return dict(enumerate(build_token_ids(merges)))
"""


def grade_pages(answers_directory, page_numbers, timeout_seconds=20):
    settings = GradingSettings(answers_directory, timeout_seconds)
    return SubmissionGrade(list(grade_exercises(select_exercises(page_numbers), settings)))


def list_statuses(grade):
    return [status for exercise_result in grade.exercise_results for status in exercise_result.statuses]


def test_points_of_main_exercises_sum_to_100():
    assert sum(exercise.max_points for exercise in EXERCISES if not exercise.is_extra) == 100


@pytest.mark.parametrize(
    ("page_numbers", "expected"), [([1], ["1"]), ([3], ["1", "2", "3"]), ([9, 8, 8], ["8", "8-extra", "9"])]
)
def test_select_exercises_includes_earlier_exercises_in_same_file(page_numbers, expected):
    assert [exercise.name for exercise in select_exercises(page_numbers)] == expected


def test_helper_timeout_does_not_fail_its_callers(tmp_path):
    write_answer(tmp_path, "textbook.py", "def to_tokens(chunk):\n    while True: pass")
    assert list_statuses(grade_pages(tmp_path, [2])) == [TaskStatus.TIMEOUT] + [TaskStatus.PASSED] * 4


def test_caller_that_depends_on_helper_bug_earns_its_points(tmp_path):
    old_code = "ids = build_vocabulary(merges)"
    new_code = "ids = {token: token_id for token_id, token in build_vocabulary(merges).items()}"
    write_answer(tmp_path, "textbook.py", new_code, old_code)
    with (tmp_path / "textbook.py").open("a") as file:
        file.write(INVERTED_VOCABULARY_CODE)
    exercise_results = grade_pages(tmp_path, [2]).exercise_results
    assert [exercise_result.points for exercise_result in exercise_results] == [2, 15]


def test_file_whose_import_times_out_is_imported_once(tmp_path):
    log_path = tmp_path / "imports.log"
    write_answer(tmp_path, "textbook.py", f"open({str(log_path)!r}, 'a').write('x')\nwhile True: pass")
    assert list_statuses(grade_pages(tmp_path, [3], timeout_seconds=1)) == [TaskStatus.TIMEOUT] * 8
    assert log_path.read_text() == "x"


@pytest.mark.parametrize(
    ("main_code", "extra_code", "expected"),
    [
        ("", None, (True, 10, 0)),
        ("", "keep_whole = lambda: START", (True, 10, 0)),
        (None, "", (True, 0, 5)),
        ("encode_with_special_tokens = lambda *arguments: []", "", (False, 7, 5)),
        (None, None, (False, 0, 0)),
    ],
)
def test_extra_exercise_adds_points_and_never_fails_page(main_code, extra_code, expected, tmp_path):
    for filename, code in {"special_tokens.py": main_code, "joiners.py": extra_code}.items():
        if code is not None:
            write_answer(tmp_path, filename, code)
    grade = grade_pages(tmp_path, [8])
    assert (grade.is_passing, grade.points, grade.extra_points) == expected
    assert grade.max_points == 10
