import math
import subprocess
import sys
from dataclasses import replace
from itertools import chain
from types import SimpleNamespace

import numpy as np
import pytest

import bpe
import probes
from probes.base.errors import InputError
from probes.comparison import ModelOptions, Verdict
from probes.corpora import open_corpus
from tests.support import ROOT

TINY_MODEL_OPTIONS = ModelOptions(tokens=4096, seeds=2, layers=1, width=32)
CORPORA = ["sample:en", "sample:hi"]


@pytest.fixture
def training_streams(language_model, monkeypatch):
    """Record the ids that each model is given, in the order of the variants, instead of training on them."""
    streams = []

    def record_stream(model, ids, seed):
        streams.append(ids)
        yield len(ids) - 1

    monkeypatch.setattr(language_model, "train_model", record_stream)
    monkeypatch.setattr("torch.get_num_threads", lambda: 1)
    monkeypatch.setattr("torch.set_num_threads", lambda count: None)
    return streams


def decode_documents(tokenizer, ids):
    segments = np.split(ids, np.flatnonzero(ids == tokenizer.id_limit))
    return [
        text
        for segment in segments
        if (text := tokenizer.decode_bytes(segment[segment != tokenizer.id_limit]))
    ]


def test_uniform_model_scores_each_token_once_over_original_bytes(language_model, monkeypatch):
    def create_uniform_model(*arguments):
        model = create_model(*arguments)
        model.lm_head.register_forward_hook(lambda _, __, logits: logits * 0)
        return model

    create_model = language_model.create_model
    monkeypatch.setattr(language_model, "create_model", create_uniform_model)
    comparison = probes.compare(CORPORA, vocab_sizes=400, normalize="NFD", model=TINY_MODEL_OPTIONS)
    for model_row in comparison.model.rows:
        row = comparison.row(model_row.pattern, model_row.corpus)
        assert model_row.bits_per_byte == pytest.approx(row.tokens * math.log2(401) / row.bytes, rel=1e-6)


@pytest.mark.parametrize("budget", ["tokens", "text"])
def test_identical_variants_give_identical_rows(language_model, budget):
    comparison = probes.compare(
        CORPORA, {"a": "gpt2", "b": "gpt2"}, 300, model=replace(TINY_MODEL_OPTIONS, budget=budget)
    )
    baseline, row = comparison.model.rows[:2]
    assert replace(baseline, pattern="b", verdict=Verdict.NO_CLEAR_DIFFERENCE) == row
    assert (baseline.verdict, row.change_percent, row.change_interval) == (None, 0, (0, 0))
    assert row.curve[-1][1] < row.curve[0][1]
    assert comparison.model_summary[0].verdict_counts[Verdict.NO_CLEAR_DIFFERENCE] == 2


@pytest.mark.parametrize("budget", ["tokens", "text"])
@pytest.mark.parametrize("token_count", [8000, 10**6])
def test_budget_is_equal_and_bytes_are_counted(training_streams, budget, token_count):
    options = replace(TINY_MODEL_OPTIONS, tokens=token_count, seeds=1, budget=budget)
    comparison = probes.compare("sample:hi", ["cl100k", "none"], 1000, model=options)
    assert comparison.model.is_text_too_short == (token_count == 10**6)
    baseline_row, variant_row = rows = comparison.model.rows[:2]
    documents = list(map(decode_documents, comparison.tokenizers.values(), training_streams, strict=True))
    training_documents = set(map(str.encode, chain(*comparison.split.training.values())))
    for row, ids, decoded_documents in zip(rows, training_streams, documents, strict=True):
        assert (row.training_tokens, row.training_bytes) == (len(ids) - 1, len(b"".join(decoded_documents)))
        assert len(set(decoded_documents)) == len(decoded_documents) > 50
        assert set(decoded_documents[:-1]) <= training_documents
    if budget == "tokens":
        assert baseline_row.training_tokens == variant_row.training_tokens == comparison.model.options.tokens
        assert baseline_row.training_bytes < variant_row.training_bytes
    else:
        assert documents[0] == documents[1]
        assert variant_row.training_tokens < comparison.model.options.tokens <= baseline_row.training_tokens


def test_incomparable_variants_are_flagged_or_excluded(training_streams):
    variants = {
        "base": "gpt2",
        "small": lambda texts, vocab_size: bpe.train(texts, vocab_size - 10),
        "lossy": lambda texts, vocab_size: bpe.train(texts, vocab_size, normalizer={"type": "Lowercase"}),
        "pretrained": bpe.train([], 256),
        "characters": lambda texts, vocab_size: SimpleNamespace(encode=list),
    }
    comparison = probes.compare("sample:en", variants, 300, model=TINY_MODEL_OPTIONS)
    assert [row.verdict for row in comparison.model.rows] == [None, *[Verdict.NOT_COMPARABLE] * 2]
    assert comparison.model.excluded_variants == ("pretrained", "characters")
    for baseline in comparison.model.excluded_variants:
        with pytest.raises(InputError, match="baseline"):
            probes.compare("sample:en", [variants[baseline], "gpt2"], 300, model=TINY_MODEL_OPTIONS)


@pytest.mark.parametrize(
    "option", [{"device": "abacus"}, {"budget": "bytes"}, {"seeds": 0}, {"width": 48}, {"tokens": 63}]
)
def test_invalid_option_is_rejected(language_model, option):
    ((name, value),) = option.items()
    with pytest.raises(ValueError, match=f"{name}.*{value}"):
        probes.compare("sample:en", model=ModelOptions(**option))


@pytest.mark.parametrize(
    ("token_count", "expected"), [(100, [64]), (700, [512, 640]), (4096, [512, 1024, 2048, 4096])]
)
def test_curve_has_only_measured_points(token_count, expected, language_model):
    corpora = {"hi": list(open_corpus("sample:hi"))[:39]}
    comparison = probes.compare(
        corpora, vocab_sizes=260, model=replace(TINY_MODEL_OPTIONS, tokens=token_count)
    )
    assert [tokens for tokens, _ in comparison.model.rows[0].curve] == expected
    assert (comparison.model.rows[1].verdict, comparison.model.is_text_too_short) == (
        Verdict.TOO_FEW_DOCUMENTS,
        False,
    )


def test_missing_torch_error_mentions_model_extra():
    code = "import sys, probes.cli; sys.modules['torch'] = None; probes.cli.main()"
    process = subprocess.run(
        [sys.executable, "-c", code, "compare", "--model"], capture_output=True, cwd=ROOT
    )
    assert (process.returncode, process.stderr.count(b"\n")) == (2, 1)
    assert b"[model]" in process.stderr
