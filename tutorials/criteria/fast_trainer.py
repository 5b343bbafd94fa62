"""Checks for page 9. The cost of an answer is the number of lines of Python that it executes.

The line count per merge depends on the design, so it has no limit. The limit is on the additional lines
that are executed when the text grows in a way that does not change the merges.
"""

import math
from itertools import batched, product
from random import Random
from string import ascii_lowercase

from bpe import minimal
from tutorials.criteria.errors import WrongResultError
from tutorials.criteria.executed_line_counter import LineLimitExceeded, count_lines
from tutorials.criteria.reference_comparison import AnyFunction
from tutorials.criteria.training import TRAIN_CHECK

WORD_PATTERN, MERGE_COUNT, REPEAT_COUNT = "[a-zA-Z]+", 60, 200
RNG = Random(0)
WORDS = ["".join(RNG.choices(ascii_lowercase, k=6)) for _ in range(20)]
REPEATED_WORDS = RNG.sample(WORDS * REPEAT_COUNT, len(WORDS) * REPEAT_COUNT)
# UNMERGED_WORDS have few distinct pairs, so a linear search for the best pair stays fast. Each pair
# occurs fewer than REPEAT_COUNT times, so none is merged.
UNMERGED_WORDS = RNG.sample(list(map("".join, product("ABCDEFGH", repeat=4))), 2000)
# Half of the minimum line count for a loop over all the unmerged chunks at every merge.
MAX_ADDITIONAL_LINES = len(UNMERGED_WORDS) * MERGE_COUNT // 2


def count_merge_lines(train: AnyFunction, words: list[str], max_lines: float = math.inf) -> int:
    """Return the number of lines that `train` executes on `words` after its first merge."""
    texts = [" ".join(batch) for batch in batched(words, 10, strict=False)]
    train(list(WORDS), 256 + 1, WORD_PATTERN)  # Warm up, to exclude regex compilation from the count.
    with count_lines() as setup_counter:
        train(list(texts), 256 + 1, WORD_PATTERN)
    with count_lines(setup_counter.line_count + max_lines) as total_counter:
        merges = list(train(texts, 256 + MERGE_COUNT, WORD_PATTERN))
    if merges != minimal.train(WORDS, 256 + MERGE_COUNT, WORD_PATTERN):
        raise WrongResultError(f"On a text of {len(words):,} words, your merges differ from minimal.train's.")
    return total_counter.line_count - setup_counter.line_count


def assert_line_count_bounded(train: AnyFunction, words: list[str], input_label: str, hint: str) -> None:
    baseline_line_count = count_merge_lines(train, WORDS)
    max_lines = baseline_line_count + MAX_ADDITIONAL_LINES
    try:
        count_merge_lines(train, words, max_lines)
    except LineLimitExceeded:
        raise WrongResultError(
            f"On {len(WORDS)} words, your merges executed {baseline_line_count:,} lines of Python.",
            f"{input_label}, the same merges were stopped after {max_lines:,} lines.",
            hint=hint,
        ) from None


def check_train(train: AnyFunction) -> None:
    TRAIN_CHECK(train)
    assert_line_count_bounded(
        train,
        REPEATED_WORDS,
        f"With each word repeated {REPEAT_COUNT} times",
        "Keep each distinct chunk once, with the number of times that it occurs.",
    )
    assert_line_count_bounded(
        train,
        REPEATED_WORDS + UNMERGED_WORDS,
        f"With {len(UNMERGED_WORDS):,} additional words that no merge changes",
        "Something in your loop still iterates over all the chunks. "
        "Use an index to find those that contain the pair, and update the counts only for them.",
    )
