from collections import Counter
from types import SimpleNamespace

import pytest
import tokenizers

import bpe
from probes.corpora import open_corpus
from probes.measures import measure_vocabulary_usage, vocabulary_by_script
from probes.measures.results import VocabularyUsage
from probes.measures.tokenizer_loading import open_tokenizer


def test_categories_partition_the_vocabulary():
    token_texts = [" the", "بَ", "\u064eت", "\u064e", "ि", "aя", "12", "،"]
    ids = {token_text.encode(): token_id for token_id, token_text in enumerate(token_texts)}
    ids |= {b"a\xd8": 20, b"": 21}
    tokenizer = bpe.Tokenizer(bpe.Vocabulary(ids, []), "none").with_special_tokens(["<end>"])
    assert list(vocabulary_by_script(tokenizer).items()) == [
        *[("Arabic", 2), ("Devanagari", 1), ("Latin", 1)],
        *[("Mixed scripts", 1), ("Marks only", 1), ("Other", 3), ("Fragments", 1)],
    ]


@pytest.mark.parametrize("normalizer", [None, "NFD"])
def test_vocabulary_usage_matches_direct_id_counts(normalizer):
    documents = [*open_corpus("sample:hi"), "é<end>", "", "long document " * 50_000, "last"]
    tokenizer = bpe.train(documents, 1000, normalizer=normalizer).with_special_tokens(["<end>"])
    id_counts = Counter(token_id for document in documents for token_id in tokenizer.encode(document))
    frequent_count = sum(count >= 5 for count in id_counts.values())
    expected_usage = VocabularyUsage(1000 - len(id_counts), 1000 - frequent_count)
    assert measure_vocabulary_usage(tokenizer, iter(documents)) == expected_usage


def test_vocabulary_usage_applies_threshold_and_excludes_added_tokens():
    tokenizer = bpe.from_merges([], "gpt2").with_tokens(["<x>"])
    assert measure_vocabulary_usage(tokenizer, ["aaaa", "bbbbb<x>"]) == VocabularyUsage(254, 255)


def test_vocabulary_usage_supports_huggingface_tokenizer():
    word_level_model = tokenizers.models.WordLevel({"[UNK]": 0, "a": 1, "b": 2, "c": 7}, "[UNK]")
    huggingface_tokenizer = tokenizers.Tokenizer(word_level_model)
    huggingface_tokenizer.add_special_tokens(["[UNK]"])
    usage = measure_vocabulary_usage(open_tokenizer(huggingface_tokenizer), ["a"] * 5 + ["b", "z"])
    assert usage == VocabularyUsage(1, 2)


def test_vocabulary_usage_is_none_without_vocab_size():
    encoder = SimpleNamespace(encode=str.split)
    assert measure_vocabulary_usage(open_tokenizer(encoder), ["a b"]) == VocabularyUsage(None, None)
    encoder.vocab_size = 10
    assert measure_vocabulary_usage(open_tokenizer(encoder), ["a a a a a b"]) == VocabularyUsage(8, 9)
