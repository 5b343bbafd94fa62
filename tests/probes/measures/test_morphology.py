from types import SimpleNamespace

import pytest
import tokenizers

import bpe
import probes
from probes.corpora import open_corpus
from probes.measures.adapters import HuggingFaceAdapter
from probes.measures.morphology import count_boundaries, find_boundaries
from probes.measures.results import MorphologyScores
from probes.measures.segmentations import open_segmentations
from probes.measures.tokenizer_loading import open_tokenizer


@pytest.fixture
def segmentation_path(tmp_path):
    (path := tmp_path / "gold.tsv").write_text("cats\tcat s\nabs\tab s\nab\ta b\n")
    return path


def test_precision_and_recall_are_computed_from_boundary_counts(segmentation_path):
    tokenizer = bpe.from_merges([(b"a", b"b")], "gpt2")  # Tokenizes the words as c|a|t|s, ab|s and ab.
    (tokenizer_result,) = probes.probe(tokenizer, {"text": ["a"]}, segmentations=segmentation_path).tokenizers
    expected_scores = MorphologyScores(str(segmentation_path), 3, precision=2 / 4, recall=2 / 3)
    assert tokenizer_result.morphology == (expected_scores,)


def test_encoder_without_decode_has_no_boundaries(segmentation_path):
    encoder = SimpleNamespace(encode=lambda text: list(text.encode()))
    (tokenizer_result,) = probes.probe(encoder, {"text": ["a"]}, segmentations=[segmentation_path]).tokenizers
    assert tokenizer_result.morphology == (MorphologyScores(str(segmentation_path), 3, None, None),)


def test_adapters_agree_with_native_boundaries(shared_data):
    tokenizer = bpe.train(list(open_corpus("sample:hi")), 300)
    (segmentations,) = open_segmentations(shared_data / "morphology" / "hi.tsv")
    expected_counts = count_boundaries(tokenizer, segmentations)
    assert 0 < expected_counts.correct_count < expected_counts.predicted_count
    assert count_boundaries(HuggingFaceAdapter(tokenizer.to_huggingface()), segmentations) == expected_counts
    encoder_adapter = open_tokenizer(SimpleNamespace(encode=tokenizer.tokens))
    assert count_boundaries(encoder_adapter, segmentations) == expected_counts


def test_unigram_space_marker_is_not_a_boundary():
    scored_tokens = [(token, -1.0) for token in ("<unk>", "▁", "▁a", "कर", "ता", "s")]
    unigram_tokenizer = tokenizers.Tokenizer(tokenizers.models.Unigram(scored_tokens, 0))
    unigram_tokenizer.normalizer = tokenizers.normalizers.Strip()
    unigram_tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.Metaspace()
    adapter = open_tokenizer(unigram_tokenizer)
    assert [find_boundaries(adapter, word) for word in ("करता", "as", "s")] == [[6], [1], []]


def test_boundary_offsets_refer_to_unnormalized_word():
    tokenizer = bpe.train(["e\u0301"], 258, "none").replaced(normalizer="NFD")
    assert find_boundaries(tokenizer, "és") == [2]
