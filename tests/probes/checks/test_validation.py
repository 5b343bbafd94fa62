import json
from unittest.mock import Mock

import pytest
import tiktoken

import bpe
import probes
from bpe.formats.huggingface import model_settings, reader
from probes.checks.random_text import generate_random_texts
from probes.checks.validation import shrink_text
from probes.corpora import sample

SINGLE_BYTE_RANKS = {bytes([byte]): byte for byte in range(256)}


@pytest.fixture(scope="module")
def trained_tokenizer():
    return bpe.train(sample()[0], 500, "cl100k").with_special_tokens({"eos": "<|end|>"})


def summarize_agreements(validation):
    return [(agreement.library, agreement.reference, agreement.status) for agreement in validation.libraries]


def test_trained_tokenizer_is_compared_with_exports(trained_tokenizer):
    validation = probes.validate(trained_tokenizer)
    assert validation.passed
    assert summarize_agreements(validation) == [
        ("tiktoken", "export", "agreed"),
        ("huggingface", "export", "agreed"),
    ]
    assert validation.corpora == ("en", "hi", "ar", "ar_vocalized", "random Unicode")


def test_agreement_counts_documents_bytes_and_tokens(trained_tokenizer):
    texts, batch_byte_counts = ["the café", "<|end|>"], []
    validation = probes.validate(trained_tokenizer, {"corpus": texts}, on_progress=batch_byte_counts.append)
    token_count = len(trained_tokenizer.encode(texts[0])) + 1
    totals = [(agreement.documents, agreement.bytes, agreement.tokens) for agreement in validation.libraries]
    assert totals == [(2, 16, token_count)] * 2
    assert sum(batch_byte_counts) == 16


def test_original_tokenizer_is_reference_unless_pattern_is_overridden(trained_tokenizer):
    texts = {"corpus": ["the cat"]}
    validation = probes.validate(trained_tokenizer.to_tiktoken(), texts)
    assert [agreement.reference for agreement in validation.libraries] == ["original", "export"]
    huggingface_tokenizer = trained_tokenizer.to_huggingface()
    huggingface_tokenizer.enable_truncation(1)
    huggingface_tokenizer.enable_padding(length=20)
    for pattern, expected_reference in (None, "original"), ("gpt2", "export"):
        validation = probes.validate(huggingface_tokenizer, texts, pattern=pattern)
        assert summarize_agreements(validation)[1] == ("huggingface", expected_reference, "agreed")


def swap_ids(tokenizer, first_token, second_token):
    ids = dict(tokenizer.vocabulary.ids)
    ids[first_token], ids[second_token] = ids[second_token], ids[first_token]
    return tokenizer.replaced(vocabulary=bpe.Vocabulary(ids, tokenizer.merges))


def test_swapped_ids_are_reported_with_minimal_text(trained_tokenizer):
    texts = {"corpus": ["Nothing.", "One cat and a dog sat down."]}
    corrupted_tokenizer = swap_ids(trained_tokenizer, b" and", b" the")
    validation = probes.validate(corrupted_tokenizer, texts, against=trained_tokenizer)
    assert not validation.passed
    for agreement in validation.libraries:
        disagreement = agreement.disagreement
        assert agreement.documents == 1
        assert (disagreement.corpus, disagreement.document, disagreement.text) == ("corpus", 2, " and")
        assert disagreement.our_ids == (trained_tokenizer.token_to_id(" the"),)
        assert disagreement.their_ids == (trained_tokenizer.token_to_id(" and"),)
    json.dumps(validation.to_dict())


def test_reader_bug_is_detected(trained_tokenizer, monkeypatch):
    """A reader bug also affects the export, so only the comparison with the original tokenizer fails."""
    huggingface_tokenizer = trained_tokenizer.to_huggingface()
    read_tokenizer_json = reader.read_tokenizer_json
    corrupted_fields = {"vocabulary": trained_tokenizer.truncated(499).vocabulary}
    monkeypatch.setattr(
        reader, "read_tokenizer_json", lambda *arguments: read_tokenizer_json(*arguments) | corrupted_fields
    )
    validation = probes.validate(huggingface_tokenizer)
    assert summarize_agreements(validation) == [
        ("tiktoken", "export", "agreed"),
        ("huggingface", "original", "disagreed"),
    ]
    assert not validation.passed


def test_text_dropped_by_tiktoken_is_reported_as_disagreement():
    lossy_encoding = tiktoken.Encoding(
        "lossy", pat_str=r"\S+", mergeable_ranks=SINGLE_BYTE_RANKS, special_tokens={}
    )
    validation = probes.validate(lossy_encoding)
    assert validation.libraries[0].disagreement.text == " "
    assert "no tokens" in str(validation)


def test_export_mismatch_fails_validation(trained_tokenizer, monkeypatch):
    monkeypatch.setattr("bpe.formats.huggingface.writer.translate_to_library", lambda stage, library: r"\S+")
    assert not probes.validate(trained_tokenizer, {"corpus": ["a"]}).passed


def test_documents_with_missing_byte_are_skipped():
    tokenizer = bpe.Tokenizer(bpe.Vocabulary({b"a": 0, b"b": 1}, []), "gpt2")
    validation = probes.validate(tokenizer, {"corpus": ["ab", "abc", "ba"]})
    agreements = validation.libraries
    outcomes = [(agreement.status, agreement.documents, agreement.skipped) for agreement in agreements]
    assert outcomes == [("not run", 0, 0), ("agreed", 2, 1)]
    assert "0x63" in str(validation)
    assert not probes.validate(tokenizer, {"corpus": ["c"]}).passed


def test_validation_without_comparison_fails(trained_tokenizer):
    validation = probes.validate(trained_tokenizer, pattern=r"\w+")
    assert not validation.passed and "nothing could be compared" in str(validation)


def test_report_escapes_user_text(trained_tokenizer):
    corrupted_tokenizer = swap_ids(trained_tokenizer, b"\x1b", b"<")
    validation = probes.validate(corrupted_tokenizer, {"<b>[red]\x1b": ["\x1b"]}, against=trained_tokenizer)
    assert "\x1b" not in str(validation) + validation._repr_html_()
    assert "<b>[red]" in str(validation) and "<b>" not in validation._repr_html_()


def test_shrink_text_returns_minimal_text():
    assert shrink_text("x" * 10**5 + "a" + "y" * 999 + "b", lambda text: "a" in text and "b" in text) == "ab"


def test_random_texts_are_determined_by_seed():
    assert generate_random_texts(50, 1) == generate_random_texts(50, 1) != generate_random_texts(50, 2)


def test_validation_fails_if_original_cannot_run(monkeypatch):
    original_tokenizer = bpe.train("the cat", 260, "gpt2").to_huggingface()
    failing_tokenizer = Mock(wraps=original_tokenizer, spec=original_tokenizer)
    failing_tokenizer.encode_batch_fast.side_effect = Exception("failure")
    loaded_tokenizer = bpe.load(original_tokenizer)
    monkeypatch.setattr(bpe, "load_with_original", lambda *_: (loaded_tokenizer, failing_tokenizer))
    validation = probes.validate(original_tokenizer, {"text": ["the cat"]})
    assert [agreement.status for agreement in validation.libraries] == ["agreed", "not run"]
    assert not validation.passed
    assert "original could not be run" in str(validation)


@pytest.mark.parametrize(
    "config",
    [{"pad_token": "<pad>"}, {"tokenizer_class": "GPT2Tokenizer", "add_prefix_space": True}],
)
def test_ignored_settings_file_is_detected(config, tmp_path, monkeypatch):
    tokenizer = bpe.train("the cat", 260, "gpt2").with_special_tokens(["<|endoftext|>"])
    tokenizer.to_huggingface().save(str(tmp_path / "tokenizer.json"))
    (tmp_path / "tokenizer_config.json").write_text(json.dumps(config))
    assert probes.validate(tmp_path).passed
    monkeypatch.setattr(model_settings, "has_declared_settings", lambda *_: True)
    assert summarize_agreements(probes.validate(tmp_path))[1] == ("huggingface", "original", "disagreed")


def test_encoder_bug_is_not_reported_as_library_error(trained_tokenizer, monkeypatch):
    original_tokenizer = trained_tokenizer.to_huggingface()
    monkeypatch.setattr(bpe.Tokenizer, "encode", Mock(side_effect=IndexError("injected")))
    for source in (trained_tokenizer, original_tokenizer):
        with pytest.raises(IndexError, match="injected"):
            probes.validate(source, {"text": ["the cat"]})
