"""Copy the project for students, without the tests, the instructors' page or the source of any solution.

The pages and the checks import the solutions, so the copy includes their bytecode for this Python version.
"""

import argparse
import ast
import py_compile
import re
import shutil
import sys
from pathlib import Path

from tutorials.grading.rubric import EXERCISES

PROJECT_ROOT = Path(__file__).resolve().parent.parent
COPIED_DIRECTORIES = ["bpe", "probes", "docs", "tutorials"]
COPIED_FILES = ["README.md", "LICENSE", "pyproject.toml"]
IGNORED_GLOBS = ["__pycache__", ".ipynb_checkpoints", "*.ipynb", "instructors.md", "handout.py"]
# The checks are compiled too, because they contain nearly correct implementations for their hints.
SOLUTION_GLOBS = ["bpe/minimal.py", "tutorials/solutions/*.py", "tutorials/criteria/*.py"]


def find_answered_functions(exercises_directory: Path) -> list[str]:
    """Return the names of the exercise functions in `exercises_directory` that are no longer stubs."""
    function_names = []
    for exercise in EXERCISES:
        module = ast.parse((exercises_directory / exercise.filename).read_bytes())
        stub_names = {
            node.name
            for node in module.body
            if isinstance(node, ast.FunctionDef)
            and list(map(ast.unparse, node.body[1:])) == ["raise NotImplementedError"]
        }
        function_names += [
            task.function_name for task in exercise.tasks if task.function_name not in stub_names
        ]
    return function_names


def write_handout(output_directory: Path) -> None:
    name_filter = shutil.ignore_patterns(*IGNORED_GLOBS)
    for relative_path in COPIED_DIRECTORIES:
        shutil.copytree(PROJECT_ROOT / relative_path, output_directory / relative_path, ignore=name_filter)
    for relative_path in COPIED_FILES:
        shutil.copy(PROJECT_ROOT / relative_path, output_directory / relative_path)
    for path in [path for glob in SOLUTION_GLOBS for path in output_directory.glob(glob)]:
        py_compile.compile(str(path), f"{path}c", str(path.relative_to(output_directory)), doraise=True)
        path.unlink()
    # Make pip reject another Python version, which could not load the bytecode.
    pyproject_path = output_directory / "pyproject.toml"
    requirement = f'requires-python = "=={sys.version_info.major}.{sys.version_info.minor}.*"'
    pyproject_text = re.sub(r"requires-python = .*", requirement, pyproject_path.read_text("utf-8"))
    pyproject_path.write_text(pyproject_text, "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tutorials.handout", description=__doc__)
    parser.add_argument("output_directory", type=Path, help="a directory that does not exist yet")
    output_directory = parser.parse_args().output_directory.resolve()
    if output_directory.exists():
        parser.error(f"output_directory already exists: {output_directory}")
    if output_directory.is_relative_to(PROJECT_ROOT):
        parser.error(f"output_directory is inside the project: {output_directory}")
    if function_names := find_answered_functions(PROJECT_ROOT / "tutorials" / "exercises"):
        parser.error(f"tutorials/exercises contains answers to {', '.join(function_names)}. Use a new clone.")
    write_handout(output_directory)
    print(f"Wrote {output_directory}, for Python {sys.version_info.major}.{sys.version_info.minor}.")


if __name__ == "__main__":
    main()
