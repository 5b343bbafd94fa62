import json
import random
import threading
from functools import cache
from itertools import chain
from types import SimpleNamespace

import pytest
import tokenizers

import bpe
import probes
from probes.base.errors import InputError
from probes.comparison import Verdict
from probes.corpora import open_corpus
from probes.training.options import TrainOptions

CORPORA = ["sample:en", "sample:hi"]


def train_unigram(texts, vocab_size):
    tokenizer = tokenizers.Tokenizer(tokenizers.models.Unigram())
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.ByteLevel(add_prefix_space=False)
    alphabet = tokenizers.pre_tokenizers.ByteLevel.alphabet()
    trainer = tokenizers.trainers.UnigramTrainer(
        vocab_size=vocab_size, show_progress=False, initial_alphabet=alphabet
    )
    tokenizer.train_from_iterator(chain(*texts.values()), trainer)
    return tokenizer


def test_function_receives_copy_of_training_text_at_each_size():
    calls = []

    def train_baseline(texts, vocab_size):
        calls.append((vocab_size, set(chain(*texts.values()))))
        tokenizer = bpe.train(texts, vocab_size, "cl100k")
        texts["hi"].clear()
        return tokenizer

    comparison = probes.compare(CORPORA, ["cl100k", train_baseline], [400, 600], repeats=2)
    assert {(row.change_percent, *row.change_interval, *row.change_range) for row in comparison.rows} == {
        (0,) * 5
    }
    assert [vocab_size for vocab_size, _ in calls] == [400, 600] * 3
    assert all(lines.isdisjoint(chain(*comparison.split.evaluation.values())) for _, lines in calls)
    assert all(row.held_out for row in comparison.rows)
    assert comparison.variants[1].get_settings() == {"function": "train_baseline", "pattern": "cl100k"}


@pytest.mark.parametrize(
    ("recipe", "expected_message"),
    [
        (lambda texts, vocab_size: [], "must return a tokenizer"),
        (lambda texts, vocab_size: None, "must return a tokenizer"),
        (lambda texts, vocab_size: bpe.train(texts, vocab_size + 1), "301 tokens"),
        (bpe.rules.whole_characters, "two arguments"),
    ],
)
def test_invalid_recipe_is_rejected(recipe, expected_message):
    with pytest.raises(InputError, match=expected_message):
        probes.compare(CORPORA, {"base": "gpt2", "custom": recipe}, 300)


def test_recipe_annotations_are_not_evaluated():
    def train_tokenizer(texts: OnlyForTypeCheckers, vocab_size):  # noqa: F821
        return bpe.train(texts, vocab_size)

    assert [row.vocab_size_reached for row in probes.compare("sample:en", [train_tokenizer], 300).rows] == [
        300
    ]


@pytest.mark.parametrize("variant_order_step", [1, -1])
def test_recipe_may_return_hugging_face_tokenizer(variant_order_step, tmp_path):
    tokenizers_by_size = {}

    def train_and_record(texts, vocab_size):
        return tokenizers_by_size.setdefault(vocab_size, train_unigram(texts, vocab_size))

    comparison = probes.compare(
        CORPORA, dict([("bpe", "gpt2"), ("unigram", train_and_record)][::variant_order_step]), [400, 600]
    )
    for vocab_size, tokenizer in tokenizers_by_size.items():
        row = comparison.row("unigram", "hi", vocab_size)
        assert row.tokens == sum(
            len(tokenizer.encode(text).ids) for text in comparison.split.evaluation["hi"]
        )
        assert (row.held_out, row.chunks, row.loses_text) == (True, None, False)
    assert comparison.stochastic_variants == set()
    assert f"{row.tokens_per_word:.2f}" in comparison._repr_html_()
    assert json.dumps(comparison.to_dict(probes=True), allow_nan=False)
    with pytest.raises(InputError, match="unigram"):
        comparison.save_tokenizers(tmp_path)
    assert not list(tmp_path.iterdir())


def test_recipe_may_return_any_encoder():
    rng = random.Random(0)

    def encode_randomly(text):
        index = rng.randrange(len(text) + 1)
        return [text[:index], text[index:]]

    variants = {
        "bpe": "gpt2",
        "characters": lambda texts, vocab_size: SimpleNamespace(encode=list),
        "random": lambda texts, vocab_size: SimpleNamespace(encode=encode_randomly),
    }
    comparison = probes.compare("sample:hi", variants, [300, 400])
    row = comparison.row("characters", "hi")
    assert row.tokens == len("".join(comparison.split.evaluation["hi"]))
    assert (row.held_out, row.chunks, row.vocab_size_reached, row.verdict) == (True, None, None, Verdict.LOSS)
    report = json.loads(json.dumps(comparison.to_dict(probes=True), allow_nan=False))
    assert [variant["random"] for variant in report["variants"]] == [False, False, True]
    assert (
        report["evenness"][1]["renyi_efficiency"] is report["vocabulary_usage"][1]["rare_token_count"] is None
    )
    (curve,) = (line for line in comparison.plot().axes[0].lines if line.get_label() == "characters")
    assert list(curve.get_xdata()) == [300, 400]


def test_custom_encoder_runs_only_on_calling_thread():
    threads = set()

    def encode_characters(text):
        threads.add(threading.current_thread())
        return list(text)

    probes.compare("sample:en", ["gpt2", SimpleNamespace(encode=encode_characters)], 300, repeats=3)
    assert threads == {threading.current_thread()}


def test_recipe_with_cached_counts_is_held_out():
    split = probes.compare("sample:en", "gpt2", 256).split
    get_counts = cache(lambda: bpe.count_chunks(split.training["en"], "gpt2"))
    comparison = probes.compare(
        split, ["gpt2", lambda texts, vocab_size: bpe.train(get_counts(), vocab_size)], [300, 2000]
    )
    assert all(row.held_out and row.change_percent == 0 for row in comparison.rows)


def test_leak_detection_flags_only_recipe_trained_on_evaluation_text():
    leaked_tokenizer = bpe.train(open_corpus("sample:en"), 2000)
    variants = {
        "extends leaked": lambda texts, vocab_size: bpe.train(texts, vocab_size, start_from=leaked_tokenizer),
        "lowercase": lambda texts, vocab_size: bpe.train(
            " ".join(texts["en"]).lower(), vocab_size, r"[^.]{1,40}|\."
        ),
        "two steps": lambda texts, vocab_size: bpe.train(
            texts, vocab_size, "none", start_from=bpe.train(texts, 1000)
        ),
    }
    assert [row.held_out for row in probes.compare("sample:en", variants, 2100).rows] == [False, True, True]


def test_parity_texts_in_wrong_order_are_rejected():
    english_lines, hindi_lines = (list(open_corpus(source)) for source in CORPORA)
    with pytest.raises(InputError, match=r"Latin.*Devanagari"):
        TrainOptions(parity={"x": hindi_lines, "y": english_lines})(
            {"a": english_lines, "b": hindi_lines}, 300
        )
