import os
import subprocess
import sys

import pytest

from tests.support import ROOT
from tests.tutorials.answer_files import write_answer, write_solutions
from tutorials import handout
from tutorials.grading.rubric import EXERCISES
from tutorials.pages import PAGE_PATHS, extract_cells


@pytest.fixture(scope="module")
def handout_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("handout") / "course"
    handout.write_handout(directory)
    return directory


def run_python(directory, *arguments):
    env = os.environ | {"PYTHONPATH": str(directory)}
    return subprocess.run([sys.executable, *arguments], cwd=directory, env=env, capture_output=True)


def test_handout_has_no_solution_source(handout_directory):
    for exercise in EXERCISES:
        path = handout_directory / exercise.reference_module.replace(".", "/")
        assert (path.with_suffix(".py").exists(), path.with_suffix(".pyc").exists()) == (False, True)
    assert not list(handout_directory.glob("tutorials/criteria/*.py"))
    assert not (handout_directory / "tutorials/instructors.md").exists()
    assert not (handout_directory / "tests").exists()


def test_check_in_handout_accepts_answer_and_detects_delegation(handout_directory):
    exercises_directory = handout_directory / "tutorials/exercises"
    write_answer(exercises_directory, "textbook.py")
    assert run_python(handout_directory, "-m", "tutorials.check", "1").returncode == 0
    write_answer(exercises_directory, "textbook.py", "from bpe.minimal import to_tokens")
    assert run_python(handout_directory, "-m", "tutorials.check", "1").stdout.startswith(b"delegated")


def test_cell_that_imports_solution_runs_in_handout(handout_directory):
    cells = extract_cells(PAGE_PATHS[11].read_text("utf-8"))
    assert "tutorials.solutions" in cells[0]
    assert run_python(handout_directory, "-c", cells[0]).returncode == 0


def test_find_answered_functions_returns_every_implemented_function(tmp_path):
    write_solutions(tmp_path)
    expected = [task.function_name for exercise in EXERCISES for task in exercise.tasks]
    assert handout.find_answered_functions(tmp_path) == expected


def test_existing_or_nested_output_directory_is_rejected(tmp_path):
    for directory in [tmp_path, ROOT / "tutorials" / "handout-test"]:
        assert run_python(ROOT, "-m", "tutorials.handout", directory).returncode == 2
    assert not list(tmp_path.iterdir())
