import json
import logging
import re
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
import tokenizers

import bpe
from bpe import minimal
from bpe.vocabulary import BYTE_TO_UNICODE
from probes.corpora import open_corpus
from tests.support import read_nonblank_lines


def test_training_stops_and_logs_when_no_pair_is_left(caplog):
    with caplog.at_level("INFO", "bpe"):
        assert bpe.train("zzz", 1000).merges == [(b"z", b"z"), (b"zz", b"z")]
    (record,) = (record for record in caplog.records if record.name == "bpe.training")
    assert record.levelno == logging.INFO
    assert re.findall(r"\d[\d,]*", record.message) == ["258", "1,000"]
    assert len(bpe.train([], 1000)) == 256


def test_special_tokens_are_removed_before_counting():
    tokenizer = bpe.train("ab<|end|>" * 9, 300, special_tokens=iter(["<|end|>"]))
    assert tokenizer.merges == [(b"a", b"b")]
    assert tokenizer.encode("ab<|end|>", allow_special=True) == [256, 257]


@pytest.mark.parametrize("vocab_size", [255, -1, 2**20 + 1, 300.0, "300", None])
def test_invalid_vocab_size_is_rejected(vocab_size):
    with pytest.raises(bpe.VocabularyError, match=f"vocab_size .* {re.escape(repr(vocab_size))}"):
        bpe.train("text", vocab_size)


def test_narrow_numpy_vocab_size_does_not_overflow():
    assert bpe.train("hello there", np.uint16(65_500)) == bpe.train("hello there", 65_500)


def test_special_token_id_overflow_is_rejected_before_reading_texts():
    unread_texts = (pytest.fail("The text was read.") for _ in range(1))
    with pytest.raises(bpe.VocabularyError, match=r"1,048,575\b.*\b1048576"):
        bpe.train(unread_texts, 2**20, special_tokens=["<e>"])


def test_continued_training_of_gpt2_preserves_ids(download_hub_file, shared_data):
    gpt2_tokenizer = bpe.load(download_hub_file("openai-community/gpt2"))
    english_text = "Hello world, it's 2024."
    hindi_lines = read_nonblank_lines(shared_data / "corpus" / "hi.txt")
    vocab_size = gpt2_tokenizer.vocab_size + 2000
    extended_tokenizer = bpe.train(hindi_lines[:3000], vocab_size, "gpt2+marks", start_from=gpt2_tokenizer)
    assert len(extended_tokenizer) == len(gpt2_tokenizer) + 2000
    assert gpt2_tokenizer.vocab.items() <= extended_tokenizer.vocab.items()
    assert extended_tokenizer.encode(english_text) == gpt2_tokenizer.encode(english_text)
    held_out_text = "\n".join(hindi_lines[-200:])
    held_out_ids = extended_tokenizer.encode(held_out_text)
    assert len(held_out_ids) < len(gpt2_tokenizer.encode(held_out_text)) / 4
    assert extended_tokenizer.to_huggingface().encode(held_out_text).ids == held_out_ids


def test_continued_training_reuses_unreachable_token():
    base_tokenizer = bpe.Tokenizer(bpe.Vocabulary({b"a": 0, b"b": 1, b"ab": 7}, []), "none")
    extended_tokenizer = bpe.train("abab", 4, start_from=base_tokenizer)
    assert extended_tokenizer.vocab == {b"a": 0, b"b": 1, b"ab": 7, b"abab": 8}
    assert extended_tokenizer.encode("ababab") == [8, 7]


def test_truncation_after_continued_training_restores_base_tokenizer():
    ids = {b"a": 0, b"b": 1, b"ba": 5, b"aa": 2, b"unreachable": 9}
    base_tokenizer = bpe.Tokenizer(bpe.Vocabulary(ids, [(b"b", b"a"), (b"a", b"a")]), "none")
    assert bpe.train("abbb", 7, start_from=base_tokenizer).truncated(5) == base_tokenizer


def test_continued_training_adds_no_duplicate_merge():
    ranks = {token: rank for rank, token in enumerate([b"a", b"b", b"abaa", b"baa", b"bbbba"])}
    merges = bpe.train(["bbaaa", "abaab"], 20, start_from=bpe.Tokenizer(bpe.Vocabulary(ranks), "none")).merges
    assert (b"a", b"baa") in merges
    assert len(set(merges)) == len(merges)


@pytest.mark.parametrize(
    ("merge", "expected_detail"),
    [
        (("a", "b"), "(b't', b'h')"),  # The example of a valid pair.
        ((b"a", b"b", b"c"), "(b't', b'h')"),
        (b"ab", "(b't', b'h')"),
        ((b"a", b""), "b''"),  # The unknown token.
        ((b"cd", b"a"), "b'cd'"),
        ((b"a", b"b"), " 0"),  # The rank of the duplicated merge.
    ],
)
def test_invalid_merge_is_rejected_with_rank_and_value(merge, expected_detail):
    with pytest.raises(bpe.VocabularyError) as error_info:
        bpe.from_merges([(b"a", b"b"), merge], "gpt2")
    message_prefix, merge_text, message_suffix = str(error_info.value).partition(repr(merge))
    assert merge_text and re.findall(r"\d+", message_prefix) == ["1"]
    assert expected_detail in message_suffix


def test_from_merges_reproduces_gpt2_tokens(download_hub_file):
    gpt2_tokenizer, text = bpe.load(download_hub_file("openai-community/gpt2")), "It's a test, किताब 2024"
    assert bpe.from_merges(gpt2_tokenizer.merges, "gpt2").tokens(text) == gpt2_tokenizer.tokens(text)


def split_into_byte_tokens(lines):
    return [minimal.to_tokens(chunk) for line in lines for chunk in bpe.split(line)]


def count_tokens(chunks):
    return sum(map(len, chunks))


def test_parity_agrees_with_huggingface_trainer():
    corpora = {language: list(open_corpus(f"sample:{language}")) for language in ("en", "hi", "ar")}
    training_texts = {language: lines[:60] for language, lines in corpora.items()}
    parallel_texts = {language: lines[200:] for language, lines in corpora.items()}
    tokenizer = bpe.train_with_parity(training_texts, 256 + 300, "cl100k+marks", parallel=parallel_texts)
    reference_tokenizer = tokenizers.Tokenizer(tokenizers.models.BPE())
    reference_tokenizer.pre_tokenizer = tokenizer.to_huggingface().pre_tokenizer
    trainer = tokenizers.trainers.ParityBpeTrainer(num_merges=300, show_progress=False)
    trainer.train_from_iterator(reference_tokenizer, [*training_texts.values()], [*parallel_texts.values()])
    reference_merges = [
        tuple(bytes(map(BYTE_TO_UNICODE.index, token)) for token in pair)
        for pair in json.loads(reference_tokenizer.to_str())["model"]["merges"]
    ]
    assert len(reference_merges) == 300

    # The reference breaks ties differently, so replay its merges and check each against the parity rule.
    training_chunks = {language: split_into_byte_tokens(lines) for language, lines in training_texts.items()}
    parallel_chunks = {language: split_into_byte_tokens(lines) for language, lines in parallel_texts.items()}
    for merge in reference_merges:
        selected_language = max(corpora, key=lambda language: count_tokens(parallel_chunks[language]))
        counts = Counter(pair for tokens in training_chunks[selected_language] for pair in pairwise(tokens))
        assert counts[merge] == max(counts.values())
        for chunks in (*training_chunks.values(), *parallel_chunks.values()):
            chunks[:] = [minimal.merge(tokens, merge) for tokens in chunks]
    for language, lines in parallel_texts.items():
        expected_count = count_tokens(parallel_chunks[language])
        assert count_tokens(tokenizer.encode_batch(lines)) == pytest.approx(expected_count, rel=0.01)


@pytest.mark.parametrize(
    ("options", "expected_message"),
    [
        ({"parallel": {"b": ["a"]}}, "text for 'a'"),
        ({"parallel": {"a": [""]}}, "'a' is empty"),
        ({"parallel": {"a": ["a"]}, "mix": 0}, "mix=0"),
    ],
    ids=["different labels", "empty parallel text", "with mix"],
)
def test_invalid_parity_arguments_are_rejected(options, expected_message):
    with pytest.raises(bpe.BPEError, match=expected_message):
        bpe.train({"a": ["a"]}, 300, **options)


def test_parity_rejects_same_iterator_as_corpus_and_parallel_text(sample_lines):
    streams = {"a": iter(sample_lines)}
    with pytest.raises(bpe.BPEError, match="'a'"):
        bpe.train_with_parity(streams, 300, parallel=streams)
