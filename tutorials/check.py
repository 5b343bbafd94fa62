"""Check the answers to a page's exercise and explain the first failure, or grade them with points."""

import argparse
import sys
from pathlib import Path

from tutorials.grading import report
from tutorials.grading.grader import grade_exercises
from tutorials.grading.isolation import DEFAULT_TIMEOUT_SECONDS, GradingSettings
from tutorials.grading.results import SubmissionGrade
from tutorials.grading.rubric import PAGE_NUMBERS, select_exercises

EXERCISES_DIRECTORY = Path(__file__).resolve().parent / "exercises"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m tutorials.check", description=__doc__)
    parser.add_argument("pages", nargs="*", type=int, choices=PAGE_NUMBERS, metavar="PAGE", help="1 to 11")
    parser.add_argument("--all", action="store_true", help="print the points of every exercise")
    parser.add_argument("--json", action="store_true", help="print points and feedback as one line of JSON")
    parser.add_argument(
        "--answers",
        type=Path,
        default=EXERCISES_DIRECTORY,
        metavar="DIRECTORY",
        help="the directory of one student's files (default: tutorials/exercises)",
    )
    parser.add_argument(
        "--timeout",
        type=float,
        default=DEFAULT_TIMEOUT_SECONDS,
        metavar="SECONDS",
        help="the processor time for all calls of one function (default: %(default)g)",
    )
    arguments = parser.parse_args()
    if arguments.all and arguments.pages:
        parser.error(f"--all cannot be combined with the pages {arguments.pages}")
    if not (arguments.pages or arguments.all or arguments.json):
        parser.error("one of PAGE, --all and --json is required")
    if not arguments.answers.is_dir():
        parser.error(f"--answers is not a directory: {arguments.answers}")
    if not arguments.timeout > 0:
        parser.error(f"--timeout must be positive, not {arguments.timeout:g}")
    return arguments


def main() -> int:
    """Return the exit status: 0 if the answers pass, 1 if any fails, and 2 if a check could not run."""
    arguments = parse_arguments()
    sys.stdout.reconfigure(errors="backslashreplace")  # cp1252 cannot encode Devanagari.
    is_feedback_mode = not (arguments.all or arguments.json)
    answers_directory = arguments.answers.resolve()
    settings = GradingSettings(answers_directory, arguments.timeout, should_show_output=is_feedback_mode)
    exercises = select_exercises(arguments.pages or PAGE_NUMBERS)
    exercise_results = []
    for exercise_result in grade_exercises(exercises, settings, should_fail_fast=is_feedback_mode):
        exercise_results.append(exercise_result)
        if not arguments.json:
            format_result = report.format_feedback if is_feedback_mode else report.format_exercise_row
            print(format_result(exercise_result), flush=True)
    grade = SubmissionGrade(exercise_results)
    if arguments.json:
        print(report.format_json(grade, arguments.answers))
    elif arguments.all:
        print(report.format_total_row(grade))
    return int(not grade.is_passing) if grade.is_complete else 2


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)
