import math
import random
import statistics

import numpy as np
import pytest

from probes.comparison.statistics import (
    compute_bootstrap_intervals,
    compute_gini,
    compute_paired_t_interval,
    compute_renyi_efficiency,
)


def test_bootstrap_matches_reference_and_delta_method():
    rng = random.Random(1)
    baseline_counts = [rng.randint(5, 200) for _ in range(300)]
    variant_counts = [round(count * rng.uniform(0.4, 1.0)) for count in baseline_counts]
    baseline_interval, interval = compute_bootstrap_intervals(
        np.array([[baseline_counts], [variant_counts]]), seed=0
    )[:, 0].tolist()
    assert baseline_interval == [0, 0]

    pairs = list(zip(baseline_counts, variant_counts, strict=True))
    resamples = (rng.choices(pairs, k=len(pairs)) for _ in range(4000))
    totals = (np.sum(resample, axis=0) for resample in resamples)
    changes = [100 * (variant_total / baseline_total - 1) for baseline_total, variant_total in totals]
    low, *_, high = statistics.quantiles(changes, n=40)
    assert interval == pytest.approx([low, high], abs=0.25)  # A 90% interval is 0.35 narrower per side.

    ratio = sum(variant_counts) / sum(baseline_counts)
    residuals = [variant_count - ratio * baseline_count for baseline_count, variant_count in pairs]
    margin = 1.96 * math.hypot(*residuals) / sum(baseline_counts)
    assert interval == pytest.approx([100 * (ratio - margin - 1), 100 * (ratio + margin - 1)], abs=0.25)


def test_bootstrap_is_paired_at_each_size():
    baseline_counts = np.array([[2, 400, 36, 8], [4, 40, 400, 4]])
    variant_counts = baseline_counts // [[2], [4]]
    assert compute_bootstrap_intervals(np.array([baseline_counts, variant_counts]), seed=3)[1].tolist() == [
        [-50, -50],
        [-75, -75],
    ]


@pytest.mark.parametrize(
    ("token_counts", "expected"),
    [([2, 2, 2], 0), ([1, 3], 1 / 4), ([1, 2, 3, 4], 1 / 4), ([0, 0, 0, 5], 3 / 4)],
)
def test_gini_matches_known_values(token_counts, expected):
    assert compute_gini(token_counts) == pytest.approx(expected)


def test_gini_requires_two_corpora():
    assert compute_gini([1.5]) is None


@pytest.mark.parametrize(
    ("frequencies", "vocab_size", "expected"),
    [
        ([7, 7, 7, 7], 4, 1),
        ([7, 7, 0, 7, 7], 16, 1 / 2),
        ([9], 4, 0),
        ([2, 1, 1], 4, 0.68774),  # log2(0.5^2.5 + 2 * 0.25^2.5) / -1.5 is 1.37549 bits, of 2.
    ],
)
def test_renyi_efficiency_matches_known_values(frequencies, vocab_size, expected):
    assert compute_renyi_efficiency(np.array(frequencies), vocab_size) == pytest.approx(expected, abs=1e-4)


def test_t_interval_matches_scipy_paired_test(language_model):
    from scipy import stats

    baseline_bits, variant_bits = np.array([2.0, 2.3, 1.9, 2.1]), np.array([1.9, 2.25, 1.91, 2.0])
    expected = (
        100
        * np.array(stats.ttest_rel(variant_bits, baseline_bits).confidence_interval())
        / baseline_bits.mean()
    )
    assert compute_paired_t_interval(baseline_bits, variant_bits) == pytest.approx(expected)
