from collections import Counter
from itertools import chain

import pytest

import bpe
import probes
from probes.comparison import Verdict
from probes.corpora import sample
from tests.support import read_nonblank_lines

ENGLISH_LINES, HINDI_LINES = map(list, sample()[:2])


def test_summary_is_at_largest_size(comparison):
    (summary,) = comparison.summary
    assert summary.largest_gains == {
        name: comparison.row("cl100k+marks", name).change_percent for name in ("hi", "ar_vocalized")
    }
    assert (list(summary.largest_losses), summary.identical_split) == (["en", "ar"], False)


@pytest.mark.parametrize(
    ("patterns", "suffix", "expected"),
    [
        (["o200k", "o200k+joiners"], "", True),
        (["o200k", "o200k+joiners"], " a\u200cb", False),
        ([r"\w+|\W", r"\w+\n?|\W"], "", True),
        ([r"\w+|\W", r"\w+\n?|\W"], " a\n", False),
        ([r"x?\w|\W", r"\wx?|\W"], " axb", False),  # The same number of chunks, with other boundaries.
        ({"a": "gpt2", "b": "gpt2"}, "", False),
    ],
)
def test_identical_split_is_detected(patterns, suffix, expected):
    test_corpora = {"en": [line.replace("x", "") + suffix for line in ENGLISH_LINES[:20]]}
    comparison = probes.compare({"en": ENGLISH_LINES[20:]}, patterns, 400, test=test_corpora)
    assert comparison.summary[0].identical_split == expected
    assert comparison.split.has_line_breaks == suffix.endswith("\n")


def test_change_below_minimum_effect_is_no_clear_difference(shared_data):
    corpora = {
        name: read_nonblank_lines(shared_data / "corpus" / f"{name}.txt")[:4000] for name in ("en", "fa")
    }
    row = probes.compare(corpora, ["o200k", "o200k+joiners"]).row("o200k+joiners", "en")
    assert row.change_interval[0] > 0
    assert row.verdict is Verdict.NO_CLEAR_DIFFERENCE


def test_small_corpus_has_unrealized_gain_until_mixed(shared_data):
    corpora = {
        "en": read_nonblank_lines(shared_data / "corpus" / "en.txt"),
        "hi": read_nonblank_lines(shared_data / "corpus" / "hi.txt")[:100],
    }
    unmixed_comparison, balanced_comparison = (
        probes.compare(corpora, vocab_sizes=1024, mix=mix) for mix in (None, 0)
    )
    assert unmixed_comparison.row("cl100k+marks", "hi").training_share < 0.01
    assert unmixed_comparison.summary[0].unrealized_gains == ("hi",)
    assert balanced_comparison.summary[0].unrealized_gains == ()
    assert list(balanced_comparison.summary[0].largest_gains) == ["hi"]


def test_vocabulary_usage_matches_reference():
    comparison = probes.compare(
        "sample:hi", {"trained": "gpt2", "pretrained": bpe.train([], 256)}, [300, 900]
    )
    encoding = comparison.tokenizers["trained"].to_tiktoken()
    counts = Counter(chain(*map(encoding.encode, comparison.split.training["hi"])))
    frequent_count = sum(count >= 5 for count in counts.values())
    assert comparison.to_dict()["vocabulary_usage"] == [
        {
            "pattern": "trained",
            "unused_token_count": 900 - len(counts),
            "rare_token_count": 900 - frequent_count,
        },
        {"pattern": "pretrained", "unused_token_count": None, "rare_token_count": None},
    ]


def test_probes_use_evaluated_text(comparison):
    for tokenizer in comparison.probes.tokenizers:
        assert [row.tokens for row in tokenizer.fertility] == [
            row.tokens for row in comparison.get_rows(tokenizer.name)
        ]


def test_gini_requires_parallel_text():
    texts = {"short words": ["a b c"], "long word": ["abcdefghijklmno"]}
    parallel_comparison = probes.compare("sample:en", ["gpt2"], 256, test=texts, parallel=True)
    assert parallel_comparison.evenness[0].gini == pytest.approx(1 / 4)  # 5 tokens against 15.
    assert probes.compare("sample:en", ["gpt2"], 256, test=texts).evenness[0].gini is None


@pytest.mark.parametrize(
    ("extension", "signature"), [("svg", b"<?xml"), ("png", b"\x89PNG"), ("pdf", b"%PDF")]
)
def test_chart_format_follows_extension(comparison, extension, signature, tmp_path):
    comparison.save_chart(path := tmp_path / f"chart.{extension}")
    assert path.read_bytes().startswith(signature)


def test_model_chart_requires_models(comparison, tmp_path):
    with pytest.raises(ValueError, match="model"):
        comparison.save_model_chart(tmp_path / "model.svg")
