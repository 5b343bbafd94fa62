"""The exercises, with the points, the check and the delegation rule of each function."""

from collections.abc import Callable
from dataclasses import dataclass

import bpe
from bpe import minimal
from tutorials.criteria import (
    basic_bpe,
    bits_per_byte,
    digits,
    fast_trainer,
    fused_marks,
    gpt2,
    input_shrinking,
    joiner_pattern,
    marks_pattern,
    merge_scores,
    special_tokens,
    training,
)
from tutorials.criteria.reference_comparison import AnyFunction

TOKENIZER_PACKAGES = ("bpe", "probes", "tiktoken")
TEXTBOOK_FILENAME = "textbook.py"


@dataclass(frozen=True)
class FunctionTask:
    """A function that the student implements. The student earns `points` only if `check` passes."""

    function_name: str
    points: int
    check: Callable[[AnyFunction], None]
    # A call into these modules, or into any reference solution, counts as delegation.
    forbidden_modules: tuple[str, ...] = ()
    allowed_functions: tuple[AnyFunction, ...] = ()  # Exceptions to `forbidden_modules`.
    is_constant: bool = False  # True if the function returns a constant, so imports are monitored too.


@dataclass(frozen=True)
class Exercise:
    page_number: int
    title: str
    filename: str
    tasks: tuple[FunctionTask, ...]
    is_extra: bool = False

    @property
    def name(self) -> str:
        return f"{self.page_number}-extra" if self.is_extra else str(self.page_number)

    @property
    def max_points(self) -> int:
        return sum(task.points for task in self.tasks)

    @property
    def reference_module(self) -> str:
        is_textbook = self.filename == TEXTBOOK_FILENAME
        return minimal.__name__ if is_textbook else f"tutorials.solutions.{self.filename.removesuffix('.py')}"


def build_tokenizer_task(
    function_name: str, points: int, check: Callable[[AnyFunction], None], *allowed_functions: AnyFunction
) -> FunctionTask:
    """Return a task that may call no tokenizer code except `split` and `allowed_functions`."""
    allowed_functions += (bpe.split, minimal.split)
    return FunctionTask(function_name, points, check, TOKENIZER_PACKAGES, allowed_functions)


TRAINING_HELPERS = (minimal.to_tokens, minimal.build_vocabulary, minimal.count_pairs, minimal.merge)
MARKS_MODULES = (bpe.with_marks.__module__,)

EXERCISES = (
    Exercise(
        1,
        "The starting vocabulary",
        TEXTBOOK_FILENAME,
        (
            build_tokenizer_task("to_tokens", 2, basic_bpe.TO_TOKENS_CHECK),
            build_tokenizer_task("build_vocabulary", 3, basic_bpe.BUILD_VOCABULARY_CHECK),
        ),
    ),
    Exercise(
        2,
        "The trainer",
        TEXTBOOK_FILENAME,
        (
            build_tokenizer_task("count_pairs", 3, basic_bpe.COUNT_PAIRS_CHECK),
            build_tokenizer_task("merge", 4, basic_bpe.MERGE_CHECK),
            build_tokenizer_task("train", 8, training.TRAIN_CHECK, *TRAINING_HELPERS),
        ),
    ),
    Exercise(
        3,
        "The encoder and decoder",
        TEXTBOOK_FILENAME,
        (
            build_tokenizer_task("encode_chunk", 6, basic_bpe.ENCODE_CHUNK_CHECK, *TRAINING_HELPERS),
            build_tokenizer_task("encode", 5, gpt2.check_encode, *TRAINING_HELPERS, minimal.encode_chunk),
            build_tokenizer_task("decode", 4, gpt2.check_decode),
        ),
    ),
    Exercise(
        4,
        "Two patterns for numbers",
        "digits.py",
        (
            FunctionTask("single_digits", 3, digits.SINGLE_DIGITS_CHECK, is_constant=True),
            FunctionTask("thousands", 7, digits.THOUSANDS_CHECK, is_constant=True),
        ),
    ),
    Exercise(5, "A shrinker", "shrinking.py", (FunctionTask("shrink", 5, input_shrinking.check_shrink),)),
    Exercise(
        6,
        "A probe",
        "fusion.py",
        (FunctionTask("count_fused", 5, fused_marks.COUNT_FUSED_CHECK, ("probes",)),),
    ),
    Exercise(
        7,
        "Marks without lost text",
        "marks.py",
        (
            FunctionTask("lost_text", 5, marks_pattern.LOST_TEXT_CHECK),
            FunctionTask(
                "gpt2_with_marks", 5, marks_pattern.GPT2_WITH_MARKS_CHECK, MARKS_MODULES, is_constant=True
            ),
        ),
    ),
    Exercise(
        8,
        "Special tokens",
        "special_tokens.py",
        (
            build_tokenizer_task("split_at_special_tokens", 4, special_tokens.SPLIT_SPECIAL_CHECK),
            build_tokenizer_task(
                "train_with_special_tokens", 3, special_tokens.TRAIN_WITH_SPECIAL_CHECK, minimal.train
            ),
            build_tokenizer_task("encode_with_special_tokens", 3, special_tokens.ENCODE_WITH_SPECIAL_CHECK),
        ),
    ),
    Exercise(
        8,
        "A pattern for Persian and emoji",
        "joiners.py",
        (FunctionTask("keep_whole", 5, joiner_pattern.check_keep_whole, is_constant=True),),
        is_extra=True,
    ),
    Exercise(
        9,
        "A fast trainer",
        "fast.py",
        (build_tokenizer_task("train", 10, fast_trainer.check_train, *TRAINING_HELPERS),),
    ),
    Exercise(
        10,
        "A training rule and a recipe",
        "scores.py",
        (
            FunctionTask("no_leading_mark", 5, merge_scores.NO_LEADING_MARK_CHECK),
            FunctionTask("recipe", 3, merge_scores.RECIPE_CHECK),
        ),
    ),
    Exercise(
        11,
        "Bits per byte and rare tokens",
        "bits.py",
        (
            FunctionTask("bits_per_byte", 4, bits_per_byte.BITS_PER_BYTE_CHECK),
            FunctionTask("rare_ids", 3, bits_per_byte.RARE_IDS_CHECK),
        ),
    ),
)
PAGE_NUMBERS = sorted({exercise.page_number for exercise in EXERCISES})


def select_exercises(page_numbers: list[int]) -> list[Exercise]:
    """Return the exercises of `page_numbers`, and the earlier exercises in the same files."""
    last_page_by_file = {
        exercise.filename: exercise.page_number
        for exercise in EXERCISES
        if exercise.page_number in page_numbers
    }
    return [
        exercise
        for exercise in EXERCISES
        if exercise.page_number <= last_page_by_file.get(exercise.filename, 0)
    ]
