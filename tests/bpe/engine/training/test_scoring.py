import re

import pytest

import bpe
from bpe import rules


@pytest.mark.parametrize(
    "invalid_score", [float("nan"), None, "3", 10**400], ids=["nan", "None", "str", "overflow"]
)
def test_non_float_score_is_rejected(sample_lines, invalid_score):
    with pytest.raises(bpe.BPEError, match=re.escape(repr(invalid_score)[:60]) + r"\.$"):
        bpe.train(sample_lines, 600, score=lambda left, right, count: invalid_score)


@pytest.mark.parametrize("compute_score", [lambda count: 1 / count, lambda count: count if count < 50 else 0])
def test_increasing_score_is_rejected(sample_lines, compute_score):
    calls = []

    def score_pair(left, right, count):
        calls.append((left, right, count))
        return compute_score(count)

    with pytest.raises(bpe.BPEError) as exception_info:
        bpe.train(sample_lines, 600, score=score_pair)
    *_, previous_call, last_call = (call for call in calls if call[:2] == calls[-1][:2])
    assert compute_score(last_call[2]) > compute_score(previous_call[2])
    assert repr(last_call) in str(exception_info.value)


def test_list_of_score_functions_is_rejected(sample_lines):
    with pytest.raises(bpe.BPEError, match=r"\blist\b.*rules\.combine"):
        bpe.train(sample_lines, 600, score=[rules.whole_characters])


def test_nan_from_combined_score_function_is_rejected(sample_lines):
    score_function = rules.combine(rules.min_count(1), lambda left, right, count: float("nan"))
    with pytest.raises(bpe.BPEError, match=r"\bnan\b"):
        bpe.train(sample_lines, 600, score=score_function)


def test_exception_in_score_function_propagates(sample_lines):
    with pytest.raises(TypeError):
        bpe.train(sample_lines, 600, score=lambda left, right, count: left + count)
