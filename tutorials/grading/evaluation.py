"""Import an answer in the current process, check one of its functions, and classify the outcome."""

import sys
import traceback
from collections.abc import Iterable
from contextlib import nullcontext
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType

from tutorials.criteria import reference_comparison
from tutorials.criteria.errors import AnswerRaisedError, CheckError, UnavailableError
from tutorials.criteria.executed_line_counter import LineLimitExceeded
from tutorials.criteria.reference_comparison import ANSWER_PACKAGE
from tutorials.grading.delegation_detection import DelegationDetector, ForbiddenCallError
from tutorials.grading.results import TaskOutcome, TaskStatus
from tutorials.grading.rubric import Exercise, FunctionTask

TIMEOUT_HINT = "The code either has an infinite loop or is too slow, even if its result would be correct."


def import_answer(path: Path) -> ModuleType:
    """Import the module at `path` from source, because cached bytecode can be stale after an edit."""
    for module_name in list(sys.modules):
        if module_name.startswith(f"{ANSWER_PACKAGE}."):
            del sys.modules[module_name]
    package = sys.modules[ANSWER_PACKAGE] = ModuleType(ANSWER_PACKAGE)
    package.__path__ = [str(path.parent)]  # One answer may import another from the same directory.
    module_name = f"{ANSWER_PACKAGE}.{path.stem}"
    module = sys.modules[module_name] = module_from_spec(spec_from_file_location(module_name, path))
    exec(compile(path.read_bytes(), path, "exec"), vars(module))
    return module


def evaluate_task(
    exercise: Exercise, task: FunctionTask, answers_directory: Path, failed_function_names: Iterable[str]
) -> TaskOutcome:
    """Run `task.check`, with the functions in `failed_function_names` replaced by reference solutions."""
    path = answers_directory / exercise.filename
    if not path.is_file():
        return TaskOutcome(TaskStatus.MISSING, f"There is no file {path}.")
    reference_functions = {
        function_name: getattr(import_module(exercise.reference_module), function_name)
        for function_name in failed_function_names
    }
    allowed_functions = [*task.allowed_functions, *reference_functions.values()]
    try:
        with DelegationDetector(task.forbidden_modules, allowed_functions) as detector:
            # Top-level code may call a solution to test the answer, except if `task.is_constant`.
            with detector.monitor_calls() if task.is_constant else nullcontext():
                module = import_answer(path)
            if not hasattr(module, task.function_name):
                return TaskOutcome(TaskStatus.MISSING, f"{path} defines no function {task.function_name}.")
            vars(module).update(reference_functions)
            task.check(detector.wrap_function(getattr(module, task.function_name)))
    except ForbiddenCallError as error:
        message = f"{task.function_name} calls {error}. The exercise is to implement that code yourself."
        return TaskOutcome(TaskStatus.DELEGATED, message)
    except AnswerRaisedError as error:
        status, message = classify_exception(error.__cause__, answers_directory)
        full_message = message if status is TaskStatus.MISSING else f"{message}\n{error}"
        return TaskOutcome(status, full_message, error.hint)
    except CheckError as error:
        status = TaskStatus.UNAVAILABLE if isinstance(error, UnavailableError) else TaskStatus.WRONG
        return TaskOutcome(status, str(error), error.hint)
    except (Exception, SystemExit) as error:
        return TaskOutcome(*classify_exception(error, answers_directory))
    return TaskOutcome(TaskStatus.PASSED)


def select_answer_frames(
    stack: traceback.StackSummary, answers_directory: Path
) -> list[traceback.FrameSummary]:
    return [frame for frame in stack if Path(frame.filename).parent == answers_directory]


def format_location(frame: traceback.FrameSummary) -> str:
    return f"line {frame.lineno} of {frame.filename}"


def classify_exception(error: BaseException, answers_directory: Path) -> tuple[TaskStatus, str]:
    """Return the status for `error`, and a message with its innermost frame in `answers_directory`."""
    summary = f"{type(error).__name__}: {error}"
    if isinstance(error, SyntaxError):
        return TaskStatus.CRASHED, summary
    frames = select_answer_frames(traceback.extract_tb(error.__traceback__), answers_directory)
    if not frames:  # The check failed on the return value of the answer, such as an invalid regex.
        return TaskStatus.WRONG, summary
    location = format_location(frames[-1])
    if isinstance(error, NotImplementedError):
        return TaskStatus.MISSING, f"{frames[-1].name} is not implemented. Replace {location} with your code."
    if isinstance(error, LineLimitExceeded):
        limit_description = (
            f"the limit of {reference_comparison.MAX_EXECUTED_LINES:,} executed lines for a small input"
        )
        return TaskStatus.TIMEOUT, f"Stopped at {location}, at {limit_description}.\n{TIMEOUT_HINT}"
    return TaskStatus.CRASHED, f"{summary}\nraised at {location}: {frames[-1].line}"
