"""Test that each tie rule gives the same merges as its reference trainer."""

import json

import pytest
import tokenizers
from tiktoken import _educational

import bpe
from bpe.vocabulary import BYTE_TO_UNICODE
from tests.support import read_nonblank_lines, skip_or_fail


def map_merges_to_unicode(merges):
    return [["".join(BYTE_TO_UNICODE[byte] for byte in token) for token in pair] for pair in merges]


@pytest.mark.parametrize("pattern", ["cl100k", "cl100k+marks", "o200k"])
def test_lowest_id_rule_merges_equal_rustbpe(multilingual_documents, pattern):
    try:
        import rustbpe
    except ImportError:
        skip_or_fail("needs rustbpe, which has no build for Python 3.15")
    tokenizer = bpe.train(multilingual_documents, 32_000, pattern)
    reference = rustbpe.Tokenizer()
    reference.train_from_iterator(iter(multilingual_documents), 32_000, pattern=tokenizer.pattern)
    assert len(tokenizer) == 32_000
    assert tokenizer.vocab == {bytes(token): rank for token, rank in reference.get_mergeable_ranks()}


def test_huggingface_rule_merges_equal_huggingface(multilingual_documents):
    reference = tokenizers.Tokenizer(tokenizers.models.BPE())
    reference.pre_tokenizer = tokenizers.pre_tokenizers.ByteLevel(add_prefix_space=False)
    trainer = tokenizers.trainers.BpeTrainer(
        vocab_size=20_000, initial_alphabet=list(BYTE_TO_UNICODE), show_progress=False
    )
    reference.train_from_iterator(multilingual_documents, trainer)
    tokenizer = bpe.train(multilingual_documents, 20_000, "gpt2", ties="huggingface")
    assert map_merges_to_unicode(tokenizer.merges) == json.loads(reference.to_str())["model"]["merges"]


def test_first_seen_rule_merges_equal_tiktoken_educational(multilingual_documents):
    text = "\n".join(multilingual_documents[::600])
    tokenizer = bpe.train(text, 700, "cl100k", ties="first-seen")
    assert tokenizer.vocab == _educational.bpe_train(text, 700, tokenizer.pattern, visualise=None)


def test_greatest_bytes_rule_merges_equal_cs336(shared_data):
    text = (shared_data / "cs336" / "corpus.en").read_text("utf-8")
    merges_path = shared_data / "cs336" / "train-bpe-reference-merges.txt"
    expected_merges = [line.split() for line in read_nonblank_lines(merges_path)]
    tokenizer = bpe.train(text, 499, "gpt2", ties="greatest-bytes", special_tokens=["<|endoftext|>"])
    assert len(expected_merges) == 243
    assert map_merges_to_unicode(tokenizer.merges) == expected_merges


@pytest.mark.parametrize(
    ("tie_rule", "expected_token"),
    [("lowest-id", b" a"), ("huggingface", b"ab"), ("first-seen", b"zy"), ("greatest-bytes", b"zy")],
)
def test_first_merge_follows_tie_rule(tie_rule, expected_token):
    assert bpe.train("zy ab", 257, ties=tie_rule).id_to_token(256) == expected_token
