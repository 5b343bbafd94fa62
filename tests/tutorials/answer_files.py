"""Write directories of answers from the solutions. No test reads a learner's tutorials/exercises."""

import ast
from pathlib import Path

from tests.support import ROOT
from tutorials.grading.rubric import EXERCISES

EXERCISES_BY_NAME = {exercise.name: exercise for exercise in EXERCISES}
SOLUTION_PATHS = {
    path.name: path
    for path in [Path(__file__).parent / "data" / "textbook.py", *(ROOT / "tutorials/solutions").glob("*.py")]
}


def read_solution(filename):
    return SOLUTION_PATHS[filename].read_text("utf-8")


def write_answer(answers_directory, filename, new_code="", old_code=None):
    """Write the solution with `new_code` in place of `old_code`, or appended if `old_code` is None."""
    source = read_solution(filename)
    assert old_code is None or source.count(old_code) == 1
    answer_source = source + new_code if old_code is None else source.replace(old_code, new_code)
    answers_directory.mkdir(exist_ok=True)
    (answers_directory / filename).write_text(answer_source, "utf-8")


def write_solutions(answers_directory):
    for filename in SOLUTION_PATHS:
        write_answer(answers_directory, filename)


def write_stubs(answers_directory):
    for filename in SOLUTION_PATHS:
        module = ast.parse(read_solution(filename))
        for node in module.body:
            if isinstance(node, ast.FunctionDef) and node.name != "split":
                node.body = ast.parse("raise NotImplementedError").body
        (answers_directory / filename).write_text(ast.unparse(module), "utf-8")
