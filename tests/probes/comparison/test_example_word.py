import pytest

import probes
from probes.comparison.example_word import find_example
from probes.corpora import sample


@pytest.mark.parametrize(
    ("patterns", "expected"),
    [
        (["cl100k", "cl100k+marks"], "cl100k"),
        (["cl100k+marks", "cl100k"], "cl100k"),
        (["o200k", "none"], None),
    ],
)
def test_example_identifies_split_at_marks(patterns, expected):
    comparison = probes.compare("sample:hi", patterns, 1500)
    assert find_example(comparison).word in " ".join(comparison.split.evaluation["hi"]).split()
    assert find_example(comparison).split_at_marks_by == expected


def test_example_without_merges_comes_from_largest_bound_change():
    assert find_example(probes.compare(vocab_sizes=256)).corpus == "ar_vocalized"


def test_example_skips_unchanged_words():
    corpora = {
        "unspaced": [f"ok {index} {'पानी' * 9}" for index in range(200)],
        "hi": list(sample()[1]),
    }
    comparison = probes.compare(corpora, vocab_sizes=2000)
    assert (
        comparison.row("cl100k+marks", "unspaced").change_percent
        < comparison.row("cl100k+marks", "hi").change_percent
    )
    example = find_example(comparison)
    baseline_ids, variant_ids = (
        tokenizer.encode(" " + example.word) for tokenizer in comparison.tokenizers.values()
    )
    assert example.corpus == "hi"
    assert len(variant_ids) < len(baseline_ids)
