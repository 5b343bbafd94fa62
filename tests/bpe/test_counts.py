import tracemalloc
from collections import Counter
from itertools import permutations

import numpy as np
import pytest

import bpe
from bpe import rules
from probes.corpora import open_corpus, sample
from tests.support import read_nonblank_lines


def test_train_supports_counts_over_32_bits():
    counts = {"ab": 2**32 + 1, "cd": 2**40, "ef": 5}
    assert bpe.train(counts, 259).merges == [(b"c", b"d"), (b"a", b"b"), (b"e", b"f")]


def test_training_on_counter_equals_training_on_text():
    text = "the cat, the hat and the bat"
    assert bpe.count_chunks(text) == Counter(bpe.split(text))
    assert bpe.train(Counter(bpe.split(text)), 270) == bpe.train(text, 270)


def test_counts_with_different_stages_are_rejected():
    with pytest.raises(bpe.PatternError):
        bpe.count_chunks("a", "gpt2") + bpe.count_chunks("a", "cl100k")
    with pytest.raises(bpe.PatternError):
        bpe.train(bpe.count_chunks("a", "gpt2"), 300, "cl100k")


def test_counts_with_wrong_shape_are_rejected():
    counts = bpe.count_chunks("abc def")
    with pytest.raises(bpe.TextError):
        bpe.ChunkCounts(counts.chunks, np.ones(1000, np.int64), counts.stages)


@pytest.mark.parametrize("texts", [b"bytes", [None], 5, {"a": -1}, {"a": 0.5}, {"aa": 2**62}, ["\ud800"]])
def test_train_rejects_invalid_texts(texts):
    with pytest.raises(bpe.TextError):
        bpe.train(texts, 300)


def test_training_peak_memory_does_not_grow_with_repeated_text():
    text = " ".join(f"w{index:x}" for index in range(40_000))

    def measure_peak_bytes(repeat_count):
        tracemalloc.start()
        bpe.train((text for _ in range(repeat_count)), 300)
        _, peak_bytes = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return peak_bytes

    measure_peak_bytes(1)  # Loads the kernels.
    assert measure_peak_bytes(200) < 1.5 * measure_peak_bytes(20)


def test_count_chunks_equals_counter_for_every_language_pair(shared_data):
    corpora = [read_nonblank_lines(path) for path in sorted((shared_data / "ntrex").glob("*.txt"))]
    counters = [Counter(chunk for line in lines for chunk in bpe.split(line)) for lines in corpora]
    for first_index, second_index in permutations(range(len(corpora)), 2):
        chunk_counts = bpe.count_chunks(corpora[first_index] + corpora[second_index])
        assert chunk_counts.as_dict == counters[first_index] + counters[second_index]


@pytest.mark.parametrize(("mix_exponent", "expected_count"), [(1, 4), (0.5, 8), (0, 16)])
def test_mix_scales_up_counts_of_smaller_corpus(mix_exponent, expected_count):
    corpora, merge_events = {"large": ["ab"] * 16, "small": ["cd"] * 4}, []
    bpe.train(corpora, 258, mix=mix_exponent, on_merge=merge_events.append)
    assert [merge.count for merge in merge_events] == [16, expected_count]


def test_mix_preserves_weights_when_all_chunks_are_rare():
    merge_events = []
    rare_chunks = [f"xy{chr(0x4E00 + 64 * index)}" for index in range(100)]
    bpe.train({"a": ["q" * 700], "b": rare_chunks}, 300, "none", mix=0, on_merge=merge_events.append)
    assert next(merge.count for merge in merge_events if merge.pair == (b"x", b"y")) == 140


@pytest.mark.parametrize("tie_rule", bpe.TIE_RULES)
def test_mix_of_one_equals_unweighted_training(sample_lines, tie_rule):
    corpora = {corpus.label: corpus for corpus in sample()}
    assert bpe.train(corpora, 900, mix=1, ties=tie_rule) == bpe.train(sample_lines, 900, ties=tie_rule)


def test_mix_without_corpora_is_rejected():
    with pytest.raises(bpe.BPEError, match=r"mix=0\b.*\btexts\b"):
        bpe.train(["a"], 300, mix=0)


@pytest.mark.parametrize("mix_exponent", [-1, float("nan")])
def test_mix_out_of_range_is_rejected(mix_exponent):
    with pytest.raises(bpe.BPEError, match=rf"^mix .* {mix_exponent}\.$"):
        bpe.train({"a": ["a"]}, 300, mix=mix_exponent)


@pytest.mark.parametrize("mix_exponent", [0, 0.5])
def test_min_count_uses_unweighted_counts(mix_exponent):
    corpora = {"large": ["ab"] * 10_000, "small": ["cd", *["ef"] * 100]}
    tokenizer = bpe.train(corpora, 300, mix=mix_exponent, score=rules.min_count(100))
    assert tokenizer.merges == [(b"a", b"b"), (b"e", b"f")]


def test_score_under_mix_ranks_by_weighted_counts(sample_lines):
    corpora = {"en": sample_lines[:200], "hi": list(open_corpus("sample:hi"))[:9]}
    assert bpe.train(corpora, 900, mix=0, score=rules.min_count(1)) == bpe.train(corpora, 900, mix=0)
