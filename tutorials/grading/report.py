"""Render grades: feedback for a learner, a table of points, and JSON for a grader."""

import json
from pathlib import Path
from textwrap import indent

from tutorials.grading.results import ExerciseResult, SubmissionGrade, TaskStatus


def format_feedback(exercise_result: ExerciseResult) -> str:
    lines = []
    for function_name, outcome in exercise_result.outcomes.items():
        lines.append(f"{outcome.status:11} {function_name}")
        messages = [outcome.message, outcome.hint and f"Hint: {outcome.hint}"]
        lines += [indent(message, "  ") for message in messages if message]
    if exercise_result.status is TaskStatus.PASSED:
        lines.append(f"Exercise {exercise_result.exercise.name} is done: {exercise_result.points} points.")
    elif exercise_result.exercise.is_extra:
        lines.append(f"Exercise {exercise_result.exercise.name} is optional.")
    return "\n".join(lines)


def format_exercise_row(exercise_result: ExerciseResult) -> str:
    failure_summaries = [
        f"{function_name}: {outcome.status}"
        for function_name, outcome in exercise_result.outcomes.items()
        if outcome.status is not TaskStatus.PASSED
    ]
    has_single_status = len(set(exercise_result.statuses)) == 1
    note = exercise_result.status if has_single_status else ", ".join(failure_summaries)
    exercise = exercise_result.exercise
    return format_table_row(exercise.name, exercise.title, exercise_result.points, exercise.max_points, note)


def format_total_row(grade: SubmissionGrade) -> str:
    notes = [f"and {grade.extra_points} extra points"] if grade.extra_points else []
    if not grade.is_complete:
        notes.append("incomplete, because a download failed")
    return format_table_row("Total", "", grade.points, grade.max_points, "; ".join(notes))


def format_table_row(label: str, title: str, points: int, max_points: int, note: str) -> str:
    return f"{label:8} {title:32} {points:3} / {max_points:<3}  {note}".rstrip()


def serialize_exercise_result(exercise_result: ExerciseResult) -> dict[str, object]:
    exercise = exercise_result.exercise
    function_records = [
        {
            "name": task.function_name,
            "status": outcome.status,
            "points": exercise_result.get_points(task),
            "max_points": task.points,
            "message": outcome.message,
            "hint": outcome.hint,
        }
        for task, outcome in zip(exercise.tasks, exercise_result.outcomes.values(), strict=True)
    ]
    return {
        "name": exercise.name,
        "extra": exercise.is_extra,
        "status": exercise_result.status,
        "points": exercise_result.points,
        "max_points": exercise.max_points,
        "functions": function_records,
    }


def format_json(grade: SubmissionGrade, answers_directory: Path) -> str:
    """Serialize `grade` as one line of JSON, which can be appended to a JSON Lines file."""
    grade_record = {
        "answers": str(answers_directory),
        "points": grade.points,
        "max_points": grade.max_points,
        "extra_points": grade.extra_points,
        "complete": grade.is_complete,
        "exercises": list(map(serialize_exercise_result, grade.exercise_results)),
    }
    return json.dumps(grade_record)
