"""The rule that turns a measured change into a verdict."""

from enum import StrEnum, auto

from probes.comparison.statistics import Interval

MIN_EFFECT_PERCENT = 0.5
MIN_DOCUMENT_COUNT = 5  # With fewer, all documents may change in the same direction by chance.


class Verdict(StrEnum):
    GAIN = auto()
    LOSS = auto()
    NO_CLEAR_DIFFERENCE = auto()
    # The reasons why a change cannot be classified:
    TOO_FEW_DOCUMENTS = auto()
    TOO_FEW_SEEDS = auto()
    LOSES_TEXT = auto()  # The variant or the baseline has unknown tokens or drops characters.
    NOT_COMPARABLE = auto()  # See `ModelRow.caveat`.


def classify_change(change_percent: float, document_count: int, *intervals: Interval) -> Verdict:
    """Return GAIN or LOSS if `change_percent` reaches the minimum effect and no interval includes 0."""
    if document_count < MIN_DOCUMENT_COUNT:
        return Verdict.TOO_FEW_DOCUMENTS
    if change_percent <= -MIN_EFFECT_PERCENT and all(high < 0 for _, high in intervals):
        return Verdict.GAIN
    if change_percent >= MIN_EFFECT_PERCENT and all(low > 0 for low, _ in intervals):
        return Verdict.LOSS
    return Verdict.NO_CLEAR_DIFFERENCE
