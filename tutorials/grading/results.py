"""The result of grading a function, an exercise and a directory of answers."""

from dataclasses import dataclass
from enum import StrEnum, auto

from tutorials.grading.rubric import Exercise, FunctionTask


class TaskStatus(StrEnum):
    PASSED = auto()
    WRONG = auto()
    MISSING = auto()  # The file or function does not exist, or raises NotImplementedError.
    CRASHED = auto()  # The function raised another exception, or its process exited.
    TIMEOUT = auto()
    DELEGATED = auto()  # The function called an existing implementation.
    UNAVAILABLE = auto()  # The check needs a download that failed.


@dataclass(frozen=True)
class TaskOutcome:
    status: TaskStatus
    message: str = ""
    hint: str | None = None
    is_import_timeout: bool = False  # If True, every function in the file would time out.


@dataclass(frozen=True)
class ExerciseResult:
    exercise: Exercise
    outcomes: dict[str, TaskOutcome]  # Keyed by function name. Omits the functions that were skipped.

    def get_points(self, task: FunctionTask) -> int:
        outcome = self.outcomes.get(task.function_name)
        return task.points if outcome and outcome.status is TaskStatus.PASSED else 0

    @property
    def points(self) -> int:
        return sum(map(self.get_points, self.exercise.tasks))

    @property
    def statuses(self) -> list[TaskStatus]:
        return [outcome.status for outcome in self.outcomes.values()]

    @property
    def status(self) -> TaskStatus:
        """The status of the first function that did not pass, or PASSED if all functions passed."""
        failure_statuses = (status for status in self.statuses if status is not TaskStatus.PASSED)
        return next(failure_statuses, TaskStatus.PASSED)


@dataclass(frozen=True)
class SubmissionGrade:
    """The results of one student's exercises. `points` and `max_points` exclude the extra exercises."""

    exercise_results: list[ExerciseResult]

    def select_results(self, *, is_extra: bool) -> list[ExerciseResult]:
        return [
            exercise_result
            for exercise_result in self.exercise_results
            if exercise_result.exercise.is_extra == is_extra
        ]

    @property
    def points(self) -> int:
        return sum(exercise_result.points for exercise_result in self.select_results(is_extra=False))

    @property
    def max_points(self) -> int:
        main_results = self.select_results(is_extra=False)
        return sum(main_result.exercise.max_points for main_result in main_results)

    @property
    def extra_points(self) -> int:
        return sum(exercise_result.points for exercise_result in self.select_results(is_extra=True))

    @property
    def is_complete(self) -> bool:
        status_lists = (exercise_result.statuses for exercise_result in self.exercise_results)
        return all(TaskStatus.UNAVAILABLE not in statuses for statuses in status_lists)

    @property
    def is_passing(self) -> bool:
        """True if each page's main exercise passes, or is not started while its extra exercise passes."""
        pages_with_extra_points = {
            extra_result.exercise.page_number
            for extra_result in self.select_results(is_extra=True)
            if extra_result.points
        }
        return all(
            set(main_result.statuses) == {TaskStatus.MISSING}
            and main_result.exercise.page_number in pages_with_extra_points
            for main_result in self.select_results(is_extra=False)
            if main_result.status is not TaskStatus.PASSED
        )
