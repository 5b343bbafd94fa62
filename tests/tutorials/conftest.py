import pytest

from tests.tutorials.answer_files import EXERCISES_BY_NAME, write_answer
from tutorials.criteria.gpt2 import GPT2_REPO_ID
from tutorials.grading.evaluation import evaluate_task
from tutorials.grading.results import TaskStatus


@pytest.fixture
def evaluate_edit(tmp_path, download_hub_file):
    """Return a function that edits a solution, checks its tasks until one fails, and returns that outcome."""

    def evaluate_edited_solution(exercise_name, new_code="", old_code=None):
        exercise = EXERCISES_BY_NAME[exercise_name]
        write_answer(tmp_path, exercise.filename, new_code, old_code)
        for task in exercise.tasks:
            outcome = evaluate_task(exercise, task, tmp_path, [])
            if outcome.status is TaskStatus.UNAVAILABLE:
                download_hub_file(GPT2_REPO_ID)  # Skips the test if GPT-2 cannot be downloaded.
            if outcome.status is not TaskStatus.PASSED:
                break
        return outcome

    return evaluate_edited_solution
