import pytest

from tests.tutorials.answer_files import write_answer
from tutorials.grading.evaluation import evaluate_task
from tutorials.grading.results import TaskStatus
from tutorials.grading.rubric import EXERCISES

TASKS_BY_ID = {
    f"{exercise.name}-{task.function_name}": (exercise, task)
    for exercise in EXERCISES
    for task in exercise.tasks
}
DELEGATION_TEMPLATES = {
    "alias": "from {module_name} import {function_name}",
    "wrapper": (
        "def {function_name}(*arguments):\n"
        "    import {module_name}\n"
        "    return {module_name}.{function_name}(*arguments)"
    ),
}


@pytest.mark.parametrize("template_name", DELEGATION_TEMPLATES)
@pytest.mark.parametrize("task_id", TASKS_BY_ID)
def test_calling_reference_solution_gives_delegated_status(task_id, template_name, tmp_path):
    exercise, task = TASKS_BY_ID[task_id]
    template = DELEGATION_TEMPLATES[template_name]
    code = template.format(module_name=exercise.reference_module, function_name=task.function_name)
    write_answer(tmp_path, exercise.filename, code)
    assert evaluate_task(exercise, task, tmp_path, []).status is TaskStatus.DELEGATED


@pytest.mark.parametrize(
    ("exercise_name", "code"),
    [
        ("2", "import bpe\ntrain = lambda *arguments: bpe.train(*arguments).merges"),
        ("2", "from tutorials.solutions.fast import train"),
        ("2", "import functools, bpe.minimal\ntrain = functools.partial(bpe.minimal.train)"),
        ("2", "import bpe\ndef train(*arguments): yield from bpe.minimal.train(*arguments)"),
        ("3", "import bpe\ndef encode(text, merges, ids, pattern): return bpe.from_merges(merges, pattern)"),
        ("4", "from tutorials.solutions import digits\nthousands = digits.thousands().strip"),
        ("7", "import bpe\ngpt2_with_marks = lambda: bpe.with_marks('gpt2')"),
        ("7", "import bpe\nPATTERN = bpe.with_marks('gpt2')\ngpt2_with_marks = lambda: PATTERN"),
        ("9", "from bpe.minimal import train"),
        ("9", "import bpe\ndef train(*arguments): return list(bpe.train(*arguments).merges)"),
    ],
)
def test_indirect_delegation_is_detected(exercise_name, code, evaluate_edit):
    assert evaluate_edit(exercise_name, code).status is TaskStatus.DELEGATED


@pytest.mark.parametrize(
    ("exercise_name", "code"),
    [
        ("1", "from bpe import minimal\nassert to_tokens('a') == minimal.to_tokens('a')"),
        ("2", "from bpe.minimal import split, to_tokens"),
        ("4", "print(bpe.split('1234', thousands()))"),
        ("5", "from tutorials.solutions import shrinking\nprint(shrinking.shrink('ab', bool))"),
        ("7", "import bpe\nprint(bpe.split('a', 'gpt2+marks'), bpe.PATTERNS['gpt2'])"),
        ("9", "import bpe\nassert train(['ab'], 257, '.+') == list(bpe.train(['ab'], 257, '.+').merges)"),
    ],
)
def test_helper_imports_and_top_level_calls_are_allowed(exercise_name, code, evaluate_edit):
    assert evaluate_edit(exercise_name, code).status is TaskStatus.PASSED
