import random
from types import SimpleNamespace

import numpy as np
import pytest
import tokenizers

import bpe
import probes
from probes.base.errors import InputError
from probes.measures.catalog import MEASURES, ByteLevelMeasureSpec


def measure_documents(tokenizer, *documents):
    return probes.probe(tokenizer, {"text": documents}).tokenizers[0]


def build_bpe_tokenizer(**options):
    return tokenizers.Tokenizer(tokenizers.models.BPE({"a": 0, "b": 1, "ab": 2}, [("a", "b")], **options))


def test_wordpiece_counts_unknown_tokens():
    wordpiece_model = tokenizers.models.WordPiece({"[UNK]": 0, "a": 1, "##b": 2}, unk_token="[UNK]")
    huggingface_tokenizer = tokenizers.Tokenizer(wordpiece_model)
    huggingface_tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    huggingface_tokenizer.enable_truncation(1)
    tokenizer_result = measure_documents(huggingface_tokenizer, "ab a z")
    metrics = tokenizer_result.fertility[0]
    assert (metrics.tokens, metrics.unknown_tokens, metrics.loses_text) == (4, 1, True)
    assert metrics.chunks is tokenizer_result.vocabulary is None
    assert huggingface_tokenizer.truncation["max_length"] == 1


def test_bpe_without_unknown_token_reports_dropped_characters():
    huggingface_tokenizer = build_bpe_tokenizer()
    huggingface_tokenizer.add_special_tokens(["<s>"])
    assert huggingface_tokenizer.encode("abzz").tokens == ["ab"]
    for text, expected_metrics in ("aba", (2, 0, False)), ("abzz", (3, 2, True)):
        metrics = measure_documents(huggingface_tokenizer, text).fertility[0]
        assert (metrics.tokens, metrics.unknown_tokens, metrics.loses_text) == expected_metrics


def test_dropout_is_detected_as_random():
    assert measure_documents(build_bpe_tokenizer(dropout=0.5), "abab").random
    assert not measure_documents(build_bpe_tokenizer(), "abab").random


def test_random_encoder_is_detected():
    rng = random.Random(0)
    encoder = SimpleNamespace(encode=lambda text: list(text) if rng.random() < 0.1 else [text])
    assert measure_documents(encoder, "ab").random


@pytest.mark.parametrize(
    "encode_function",
    [
        list,
        iter,
        lambda text: [character.encode() for character in text],
        lambda text: [-(10**15) * ord(character) for character in text],
        lambda text: np.array(list(map(ord, text))),
        lambda text: list(np.array(list(map(ord, text)))),
        lambda text: SimpleNamespace(ids=list(map(ord, text))),
    ],
)
def test_encoder_may_return_any_sequence_of_tokens(encode_function):
    (tokenizer_result,) = probes.probe(SimpleNamespace(encode=encode_function)).tokenizers
    metrics = tokenizer_result.fertility[0]
    assert (metrics.tokens, metrics.loses_text, tokenizer_result.random) == (metrics.bytes, False, False)
    assert tokenizer_result.diacritics.tokens_vocalized - tokenizer_result.diacritics.tokens_plain == 31
    byte_level_keys = [measure.key for measure in MEASURES if isinstance(measure, ByteLevelMeasureSpec)]
    assert {getattr(metrics, key, None) for key in byte_level_keys} == {None}


@pytest.mark.parametrize("return_value", [None, "text", 3, [[1]], [1.5]])
def test_invalid_encode_return_type_raises_input_error(return_value):
    with pytest.raises(InputError, match=r"encode\(text\) must return a sequence"):
        measure_documents(SimpleNamespace(encode=lambda text: return_value), "a")


def test_object_without_encode_raises_format_error():
    with pytest.raises(bpe.FormatError):
        measure_documents(object(), "a")


def encode_ascii(text):
    return list(text.encode("ascii", "replace"))


@pytest.mark.parametrize(
    ("attributes", "expected"),
    [
        ({"encode": encode_ascii}, (None, None, False)),
        ({"encode": encode_ascii, "decode": lambda ids: bytes(ids).decode()}, (1, None, True)),
        ({"encode": encode_ascii, "unk_id": lambda: ord("?")}, (None, 1, True)),
        ({"encode": lambda text: [word if word.isascii() else "<unk>" for word in text]}, (1, None, True)),
        ({"encode": str.split}, (1, None, False)),
    ],
)
def test_encoder_text_loss_is_detected_by_decode_or_unknown_id(attributes, expected):
    metrics = measure_documents(SimpleNamespace(**attributes), "a é", "b").fertility[0]
    assert (metrics.documents_altered, metrics.unknown_tokens, metrics.loses_text) == expected


def test_undecodable_fragment_is_displayed_as_its_id():
    encoder = SimpleNamespace(encode=lambda text: list(text.encode()), decode=lambda ids: bytes(ids).decode())
    (tokenizer_result,) = probes.probe(encoder, terms=["aé"]).tokenizers
    assert tokenizer_result.terms[0].pieces_vocalized == ("a", "<195>", "<169>")
