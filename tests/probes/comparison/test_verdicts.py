from dataclasses import replace

import pytest

from probes.comparison import Verdict
from probes.comparison.summary import summarize_rows
from probes.comparison.verdicts import MIN_DOCUMENT_COUNT, classify_change


@pytest.mark.parametrize(
    ("change", "intervals", "expected"),
    [
        (-10, [(-12, -8)], Verdict.GAIN),
        (0.5, [(0.1, 0.9)], Verdict.LOSS),
        (0.04, [(0.01, 0.07)], Verdict.NO_CLEAR_DIFFERENCE),
        (-0.49, [(-0.6, -0.4)], Verdict.NO_CLEAR_DIFFERENCE),
        (3, [(0, 6)], Verdict.NO_CLEAR_DIFFERENCE),
        (-10, [(-12, -8), (-30, 1)], Verdict.NO_CLEAR_DIFFERENCE),
    ],
)
def test_verdict_requires_minimum_effect_and_intervals_without_zero(change, intervals, expected):
    assert classify_change(change, MIN_DOCUMENT_COUNT, *intervals) is expected


def test_summary_counts_verdicts_and_lists_largest_gains_and_losses(comparison):
    rows = []
    for change in range(-20, 108):
        verdict = classify_change(change, MIN_DOCUMENT_COUNT, (change - 2, change + 2))
        rows.append(replace(comparison.rows[1], corpus=str(change), change_percent=change, verdict=verdict))
    rows[0] = replace(rows[0], verdict=Verdict.LOSES_TEXT)
    summary = summarize_rows(rows)
    counts = {verdict.value: count for verdict, count in summary.verdict_counts.items() if count}
    assert counts == {"gain": 17, "loss": 105, "no_clear_difference": 5, "loses_text": 1}
    assert list(summary.largest_gains.items()) == [("-19", -19), ("-18", -18), ("-17", -17)]
    assert list(summary.largest_losses) == ["107", "106", "105"]
