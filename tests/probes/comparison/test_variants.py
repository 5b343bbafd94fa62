import json
from dataclasses import dataclass

import pytest

import bpe
import probes
from probes.training.options import TrainOptions


def test_pattern_may_be_list_of_stages():
    comparison = probes.compare(patterns=["gpt2", [r"\d", "gpt2"]], vocab_sizes=300)
    assert comparison.tokenizers[r"\d then gpt2"].stages == bpe.resolve_stages([r"\d", "gpt2"])


def test_pretrained_tokenizers_are_truncated_only_on_request(comparison):
    assert (
        probes.compare(comparison.split, comparison.tokenizers, comparison.vocab_sizes, truncate=True).rows
        == comparison.rows
    )
    untruncated_comparison = probes.compare(comparison.split, comparison.tokenizers, 512)
    assert {
        (row.vocab_size, row.vocab_size_reached, row.held_out) for row in untruncated_comparison.rows
    } == {(None, 1024, False)}
    assert untruncated_comparison.row("cl100k", "hi").tokens == comparison.row("cl100k", "hi", 1024).tokens
    assert untruncated_comparison.to_dict()["training"] == []


def test_like_copies_pretokenization_but_not_vocabulary():
    source_tokenizer = bpe.train(
        "zzzz zzzz", 260, [r"\d", "gpt2"], normalizer="NFC", special_tokens=["<|end|>"]
    )
    style_tokenizer, marks_tokenizer = probes.compare(
        like=source_tokenizer, vocab_sizes=300
    ).tokenizers.values()
    assert style_tokenizer.stages == source_tokenizer.stages
    assert marks_tokenizer.stages == bpe.resolve_stages([r"\d", "gpt2+marks"])
    for tokenizer in (style_tokenizer, marks_tokenizer):
        assert tokenizer.decode(tokenizer.encode("e\u0301")) == "é"
        assert len(tokenizer) == 300
        assert b"zz" not in tokenizer.vocab


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        (None, ["cl100k", "cl100k+marks"]),
        ("gpt2+marks+joiners", ["gpt2+joiners", "gpt2+marks+joiners"]),
        ("o200k", ["o200k", "o200k+marks"]),
        (r"[\p{L}\p{M}]+|.", [r"[\p{L}\p{M}]+|."]),
        ("none", ["none"]),
    ],
)
def test_like_accepts_mark_preserving_patterns(pattern, expected):
    comparison = probes.compare("sample:hi", like=bpe.train([], 256, pattern), vocab_sizes=300)
    assert [tokenizer.stages for tokenizer in comparison.tokenizers.values()] == list(
        map(bpe.resolve_stages, expected)
    )


@pytest.mark.parametrize("start_from", [None, bpe.train("abab", 258, special_tokens=["<|old|>"])])
def test_saved_sizes_equal_direct_training(start_from, tmp_path):
    recipe = TrainOptions(special=["<|a|>", "<|end|>"], roles={"eos": "<|end|>"}, start_from=start_from)
    comparison = probes.compare("sample:en", {"custom": recipe}, [300, 1000])
    saved_tokenizers = list(map(bpe.load, comparison.save_tokenizers(tmp_path)))
    assert saved_tokenizers == [recipe(comparison.split.training, vocab_size) for vocab_size in (300, 1000)]
    assert saved_tokenizers[0].token_to_id("<|end|>") == len(saved_tokenizers[0]) - 1
    assert {row.held_out for row in comparison.rows} == {start_from is None}


def test_settings_describe_each_variant():
    @dataclass(frozen=True)
    class ExtendedOptions(TrainOptions):
        new_option: bool = False

    variants = {
        "plain": "gpt2",
        "own mix": ExtendedOptions("o200k", special=[], min_count=2, mix=0.5, new_option=True),
        "default pattern": TrainOptions(),
    }
    report = probes.compare(["sample:en", "sample:hi"], variants, 300, mix=0).to_dict()
    assert [variant["settings"] for variant in json.loads(json.dumps(report["variants"]))] == [
        {"pattern": "gpt2", "mix": 0},
        {"pattern": "o200k", "min_count": 2, "mix": 0.5, "new_option": True},
        {"pattern": "cl100k+marks", "mix": 0},
    ]
