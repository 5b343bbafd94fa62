"""Grade the functions of the selected exercises, in order."""

from collections import defaultdict
from collections.abc import Iterator

from tutorials.grading.isolation import GradingSettings, evaluate_in_worker
from tutorials.grading.results import ExerciseResult, TaskOutcome, TaskStatus
from tutorials.grading.rubric import Exercise, FunctionTask


def grade_task(
    settings: GradingSettings, exercise: Exercise, task: FunctionTask, failed_function_names: list[str]
) -> TaskOutcome:
    """Evaluate `task` with solutions replacing the failed helpers, and on failure with no replacement."""
    outcome = evaluate_in_worker(settings, exercise.name, task.function_name, failed_function_names)
    if failed_function_names and outcome.status in (TaskStatus.WRONG, TaskStatus.CRASHED):
        # The function may depend on a bug in a helper, such as a dictionary with keys and values swapped.
        retry_outcome = evaluate_in_worker(settings, exercise.name, task.function_name, [])
        return retry_outcome if retry_outcome.status is TaskStatus.PASSED else outcome
    return outcome


def grade_exercises(
    exercises: list[Exercise], settings: GradingSettings, *, should_fail_fast: bool = False
) -> Iterator[ExerciseResult]:
    """Yield a result for each exercise. If `should_fail_fast`, stop each file at its first failure."""
    failed_names_by_file: defaultdict[str, list[str]] = defaultdict(list)
    import_timeouts_by_file: dict[str, TaskOutcome] = {}
    for exercise in exercises:
        filename, outcomes = exercise.filename, {}
        for task in exercise.tasks:
            if should_fail_fast and failed_names_by_file[filename]:
                break
            import_timeout = import_timeouts_by_file.get(filename)
            outcome = import_timeout or grade_task(settings, exercise, task, failed_names_by_file[filename])
            outcomes[task.function_name] = outcome
            if outcome.is_import_timeout:
                import_timeouts_by_file[filename] = outcome
            if outcome.status not in (TaskStatus.PASSED, TaskStatus.UNAVAILABLE):
                failed_names_by_file[filename].append(task.function_name)
        if outcomes:
            yield ExerciseResult(exercise, outcomes)
