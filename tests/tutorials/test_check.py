"""End-to-end tests of `python -m tutorials.check`, in feedback mode and in grading mode."""

import json
import os
import subprocess
import sys

import pytest

from tests.support import ROOT
from tests.tutorials.answer_files import write_answer, write_solutions, write_stubs
from tutorials.criteria.gpt2 import GPT2_REPO_ID

# For each student: the code appended to fusion.py, and the expected status of exercise 6.
SUBMISSIONS_BY_STUDENT = {
    "correct": ("print('debug output')", "passed"),
    "wrong": ("count_fused = len", "wrong"),
    "delegated": ("from tutorials.solutions.fusion import count_fused", "delegated"),
    "hanging": ("def count_fused(tokens):\n    while True: print('x')", "timeout"),
    "crashing": ("import os\nos._exit(0)", "crashed"),
}


def run_check(*arguments, env=None):
    command = [sys.executable, "-m", "tutorials.check", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, cwd=ROOT, env=os.environ | (env or {}))


@pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")
def test_json_reports_status_and_points_of_each_submission(tmp_path):
    for student_name, (code, _) in SUBMISSIONS_BY_STUDENT.items():
        write_answer(tmp_path / student_name, "fusion.py", code)
        write_answer(tmp_path / student_name, "bits.py")
    script = 'for directory in "$1"/*; do "$0" -m tutorials.check 6 11 --json --answers "$directory"; done'
    process = subprocess.run(["sh", "-c", script, sys.executable, tmp_path], capture_output=True, cwd=ROOT)
    assert process.stderr == b""
    grades = {grade["answers"]: grade for grade in map(json.loads, process.stdout.splitlines())}
    for student_name, (_, expected_status) in SUBMISSIONS_BY_STUDENT.items():
        grade = grades[str(tmp_path / student_name)]
        assert [exercise["status"] for exercise in grade["exercises"]] == [expected_status, "passed"]
        assert (grade["points"], grade["max_points"]) == (12 if expected_status == "passed" else 7, 12)
        assert sorted(path.name for path in (tmp_path / student_name).iterdir()) == ["bits.py", "fusion.py"]


def test_solutions_earn_all_points(tmp_path, download_hub_file):
    download_hub_file(GPT2_REPO_ID)
    write_solutions(tmp_path)
    process = run_check("--all", "--json", "--answers", tmp_path)
    grade = json.loads(process.stdout)
    assert process.returncode == 0
    assert [grade[key] for key in ("points", "max_points", "extra_points", "complete")] == [100, 100, 5, True]


def test_all_option_prints_row_per_exercise_and_total(tmp_path):
    write_answer(tmp_path, "bits.py", "rare_ids = lambda *arguments: []")
    process = run_check("--all", "--answers", tmp_path)
    rows = [line.split() for line in process.stdout.decode().splitlines()]
    assert process.returncode == 1
    assert [row[row.index("/") - 1] for row in rows] == ["0"] * 11 + ["4", "4"]


def test_feedback_stops_at_first_failure(tmp_path):
    write_stubs(tmp_path)
    process = run_check(2, "--answers", tmp_path)
    assert (process.returncode, process.stderr) == (1, b"")
    assert process.stdout.split()[:2] == [b"missing", b"to_tokens"]
    assert b"build_vocabulary" not in process.stdout


def test_feedback_escapes_non_ascii_answer_output_on_cp1252_stdout(tmp_path):
    write_answer(tmp_path, "fusion.py", "print('क')\ncount_fused = len")
    process = run_check(6, "--answers", tmp_path, env={"PYTHONIOENCODING": "cp1252"})
    assert (process.returncode, process.stderr) == (1, b"")
    assert process.stdout.split()[:3] == [rb"\u0915", b"wrong", b"count_fused"]


@pytest.mark.parametrize(
    "arguments", [[], [0], [12], [1, "--all"], [1, "--timeout", "0"], ["--all", "--answers", "README.md"]]
)
def test_invalid_arguments_exit_with_status_2(arguments):
    process = run_check(*arguments)
    assert (process.returncode, process.stdout) == (2, b"")
