import pytest

import probes
from probes.comparison.holdout import split_corpora
from probes.corpora import open_corpora, sample, strip_marks

NUMERIC_LINES = [str(index) for index in range(1000)]


def test_split_corpora_holds_out_ten_percent_deterministically():
    corpora = open_corpora({"numbers": NUMERIC_LINES})
    split = split_corpora(corpora)
    assert len(split.evaluation["numbers"]) == 100
    assert sorted(split.evaluation["numbers"] + split.training["numbers"], key=int) == NUMERIC_LINES
    assert split_corpora(corpora) == split
    assert split_corpora(corpora, seed=1).evaluation != split.evaluation


def test_equal_length_corpora_share_holdout_indices():
    split = split_corpora(sample())
    assert list(map(strip_marks, split.evaluation["ar_vocalized"])) == split.evaluation["ar"]


def test_evaluated_line_is_removed_from_all_corpora():
    vocalized_lines = list(sample()[3])
    split = split_corpora(
        open_corpora({"vocalized": vocalized_lines, "plain": map(strip_marks, vocalized_lines[::-1])})
    )
    training_lines, evaluation_lines = (
        {strip_marks(line) for lines in texts.values() for line in lines}
        for texts in (split.training, split.evaluation)
    )
    assert len(evaluation_lines) > len(split.evaluation["plain"])
    assert training_lines == set(map(strip_marks, vocalized_lines)) - evaluation_lines


@pytest.mark.parametrize("lines", [["line"], ["same", "Same "] * 20])
def test_empty_training_corpus_is_rejected(lines):
    with pytest.raises(ValueError, match="left to train on"):
        probes.compare({"a": lines})


@pytest.mark.parametrize(
    "transform", [lambda line, copy_index: line, lambda line, copy_index: line + " " * copy_index]
)
@pytest.mark.parametrize("seed", range(3))
def test_duplicates_are_held_out_together(transform, seed):
    lines = [transform(line, copy_index) for copy_index in range(20) for line in NUMERIC_LINES[:300]]
    split = split_corpora(open_corpora({"a": lines}), seed=seed)
    assert len(split.training["a"]) == 5400
    assert len(split.evaluation["a"]) == 600
    assert split.dropped_line_counts == {"a": 0}
    assert set(map(int, split.training["a"])).isdisjoint(map(int, split.evaluation["a"]))


@pytest.mark.parametrize("seed", range(20))
def test_oversized_duplicate_group_is_not_held_out(seed):
    split = split_corpora(open_corpora({"a": NUMERIC_LINES[:50] + ["Subscribe"] * 50}), seed=seed)
    assert len(set(split.evaluation["a"])) == 10


def test_dropped_lines_are_counted():
    comparison = probes.compare(
        {"a": NUMERIC_LINES + ["7"] * 2}, vocab_sizes=260, test={"b": ["7", "8", "x"]}
    )
    assert comparison.to_dict()["dropped_lines"] == {"a": 4}


def test_parallel_corpora_stay_aligned_despite_duplicates():
    split = split_corpora(open_corpora({"a": NUMERIC_LINES[:100] * 10, "b": NUMERIC_LINES}), is_parallel=True)
    assert split.evaluation["a"] == [str(int(line) % 100) for line in split.evaluation["b"]]


def test_parallel_corpora_of_unequal_length_are_rejected():
    with pytest.raises(ValueError, match="number of documents"):
        probes.compare({"a": ["1", "2"], "b": ["3"]}, parallel=True)
