"""Call the user's score function on heap entries, and validate its results."""

import math
from collections.abc import Iterable

import numpy as np

from bpe.batches import Array
from bpe.engine.training.pair_index import PairIndex
from bpe.engine.training.tie_breaking import TrainingVocabulary
from bpe.errors import BPEError
from bpe.minimal import Score

MONOTONICITY_SAMPLE_SIZE = 500


class PairScorer:
    """Wraps a score function, and checks that a pair's score never increases, as the lazy heap requires."""

    def __init__(self, score_function: Score, vocabulary: TrainingVocabulary) -> None:
        if not callable(score_function):
            raise BPEError(
                f"score must be a function of (left, right, count), not {type(score_function).__name__}. "
                "To use several functions, see rules.combine."
            )
        self.score_function = score_function
        self.tokens = vocabulary.tokens
        self.previous_scores: dict[int, float] = {}  # [pair id] -> its most recent score

    def score_entries(self, heap_entries: Array) -> None:
        """Set the `score` field of each heap entry.

        The heap compares integers. Positive floats sort like their bit patterns, so the bits are stored.
        """
        records = heap_entries.tolist()
        counted_pairs = [(pair_id, left, right, count) for _, count, _, left, right, pair_id in records]
        heap_entries["score"] = np.array(self.compute_scores(counted_pairs), np.float64).view(np.int64)

    def apply_unweighted_counts(self, heap_entries: Array, unweighted_index: PairIndex) -> None:
        """Set the score of each heap entry to 0 if the pair's count in `unweighted_index` scores 0 or less.

        When `mix` weights the corpora, a rule such as `min_count` then applies to the unweighted counts.
        """
        counts = unweighted_index.pairs["count"][heap_entries["pair_id"]].tolist()
        pairs = heap_entries[["left", "right"]].tolist()
        is_allowed = [
            self.score_function(self.tokens[left_id], self.tokens[right_id], count) > 0
            for (left_id, right_id), count in zip(pairs, counts, strict=True)
        ]
        heap_entries["score"] *= np.array(is_allowed, bool)

    def check_monotonicity(self, pair_index: PairIndex) -> None:
        """Recompute the scores of a sample of the pairs in `pair_index`. Raise BPEError if one increased."""
        pairs = pair_index.pairs[: pair_index.counters[0].pair_count]
        occurring_ids = np.flatnonzero(pairs["count"])
        sampled_ids = occurring_ids[:: 1 + len(occurring_ids) // MONOTONICITY_SAMPLE_SIZE]
        columns = (pairs[field_name][sampled_ids].tolist() for field_name in ("left", "right", "count"))
        self.compute_scores(zip(sampled_ids.tolist(), *columns, strict=True))

    def compute_scores(self, counted_pairs: Iterable[tuple[int, int, int, int]]) -> list[float]:
        """Score each (pair id, left, right, count). Raise BPEError if a score is invalid or has increased."""
        score_function, tokens, previous_scores = self.score_function, self.tokens, self.previous_scores
        scores = []
        for pair_id, left_id, right_id, count in counted_pairs:
            raw_score = score_function(tokens[left_id], tokens[right_id], count)
            try:
                new_score = math.ldexp(raw_score, 0)  # Like `float`, except that it rejects a string.
            except TypeError, OverflowError:
                new_score = math.nan
            if not new_score <= previous_scores.get(pair_id, math.inf):  # Also true for NaN.
                call_expression = f"score{tokens[left_id], tokens[right_id], count}"
                raise make_score_error(call_expression, raw_score, new_score, previous_scores.get(pair_id))
            previous_scores[pair_id] = new_score
            scores.append(new_score)
        return scores


def make_score_error(
    call_expression: str, raw_score: object, new_score: float, previous_score: float | None
) -> BPEError:
    if math.isnan(new_score):
        return BPEError(
            f"score must return a number that fits a float, but {call_expression} returned {raw_score!r:.60}."
        )
    return BPEError(
        f"score must not increase when count decreases, but {call_expression} returned {new_score:g}, "
        f"up from {previous_score:g}."
    )
