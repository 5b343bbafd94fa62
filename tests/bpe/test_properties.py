"""Property tests of the engine against bpe/minimal.py. test_buffer_sizes.py reruns them with tiny buffers."""

import json
import pickle
import random
from collections import Counter
from itertools import chain, pairwise

import pytest
import regex
import tiktoken
import tokenizers
from hypothesis import given, reject, settings
from hypothesis import strategies as st

import bpe
from bpe import minimal, rules
from bpe.engine.regex.errors import make_empty_match_error
from bpe.pretokenization.stream_boundaries import find_last_safe_boundary
from tests.strategies import ALPHABET, patterns, regexes, texts, unicode_texts

corpora = st.lists(texts, max_size=6)
vocab_sizes = st.integers(256, 330)
token_flags = st.fixed_dictionaries(dict.fromkeys(["single_word", "lstrip", "rstrip"], st.booleans()))
unicode_forms = st.sampled_from(["NFC", "NFD", "NFKC", "NFKD"])


@pytest.fixture(scope="module")
def trained_tokenizer():
    corpus = [ALPHABET, "aaab abab ss's 12 क्कि ..\n\n  \r\n"] * 2
    return bpe.train(corpus, 300).with_special_tokens({"eos": "<e>"})


@settings(max_examples=600)
@given(regexes, st.lists(texts, min_size=5, max_size=5))
def test_split_agrees_with_regex_package(pattern, sample_texts):
    try:
        chunks = [bpe.split(text, pattern) for text in sample_texts]
    except bpe.PatternError as error:
        assert error.args == make_empty_match_error(pattern).args
        reject()
    assert chunks == [minimal.split(text, pattern) for text in sample_texts]


@given(st.sampled_from(bpe.PATTERN_NAMES), texts)
def test_split_with_named_pattern_equals_findall(pattern_name, text):
    assert bpe.split(text, pattern_name) == regex.findall(bpe.resolve_stages(pattern_name)[0], text)


@given(patterns, patterns, texts)
def test_second_stage_splits_each_chunk_of_first_stage(first_stage, second_stage, text):
    first_stage_chunks = bpe.split(text, first_stage)
    expected_chunks = [
        subchunk for chunk in first_stage_chunks for subchunk in bpe.split(chunk, second_stage)
    ]
    assert bpe.split(text, [first_stage, second_stage]) == expected_chunks


@given(corpora, vocab_sizes, patterns, texts)
def test_trainer_and_encoder_match_minimal_module(corpus, vocab_size, pattern, held_out_text):
    tokenizer = bpe.train(corpus, vocab_size, pattern)
    merges = minimal.train(corpus, vocab_size, tokenizer.pattern)
    assert tokenizer.merges == merges
    vocabulary = minimal.build_vocabulary(merges)
    sample_texts = [*corpus, held_out_text, *corpus]
    expected_ids = [minimal.encode(text, merges, vocabulary, tokenizer.pattern) for text in sample_texts]
    assert [tokenizer.encode(text) for text in sample_texts] == expected_ids
    assert [ids.tolist() for ids in tokenizer.encode_batch(sample_texts)] == expected_ids


@given(corpora, st.sampled_from(bpe.TIE_RULES), st.sampled_from(["none", "gpt2"]))
def test_each_merge_is_most_frequent_pair_under_tie_rule(corpus, tie_rule, pattern):
    merge_events = []
    tokenizer = bpe.train(corpus, 300, pattern, ties=tie_rule, on_merge=merge_events.append)
    assert tokenizer == bpe.train(corpus, 300, pattern, ties=tie_rule)
    chunks = [minimal.to_tokens(chunk) for text in corpus for chunk in bpe.split(text, pattern)]
    for merge in merge_events:
        counts = minimal.count_pairs(chunks)
        reported_pairs = [(merge.pair, merge.count), *merge.runners_up]
        assert [count for _, count in reported_pairs] == sorted(counts.values(), reverse=True)[:4]
        assert all(counts[pair] == count for pair, count in reported_pairs)
        tied_pairs = [pair for pair in counts if counts[pair] == merge.count]
        if tie_rule in ("first-seen", "greatest-bytes"):
            assert merge.pair == (tied_pairs[0] if tie_rule == "first-seen" else max(tied_pairs))
        chunks = [minimal.merge(tokens, merge.pair) for tokens in chunks]


@given(corpora, st.lists(patterns, min_size=1, max_size=2), unicode_texts)
def test_encode_decode_identity(corpus, stages, text):
    tokenizer = bpe.train([*corpus, text], 280, stages).with_tokens(["ab", " '"])
    assert tokenizer.decode(tokenizer.encode(text)) == text
    assert "".join(bpe.decode_stream(tokenizer, tokenizer.encode(text))) == text
    assert "".join(bpe.chunks(tokenizer, text)) == text
    assert bpe.floors(tokenizer, [text, ""]).tolist() == [len(bpe.chunks(tokenizer, text)), 0]
    steps = bpe.merge_steps(tokenizer, text)
    assert [token for chunk in steps for token in list(chunk.rows())[-1]] == tokenizer.tokens(text)


@given(corpora, st.tuples(vocab_sizes, vocab_sizes).map(sorted))
def test_truncation_and_continued_training_equal_direct_training(corpus, sorted_vocab_sizes):
    small_tokenizer, large_tokenizer = (bpe.train(corpus, vocab_size) for vocab_size in sorted_vocab_sizes)
    assert large_tokenizer.truncated(small_tokenizer.vocab_size) == small_tokenizer
    assert bpe.train(corpus, sorted_vocab_sizes[1], start_from=small_tokenizer) == large_tokenizer


@given(corpora, corpora, st.sampled_from(bpe.TIE_RULES))
def test_shard_counts_sum_to_corpus_counts(first_shard, second_shard, tie_rule):
    pickled_counts = [pickle.dumps(bpe.count_chunks(shard, "gpt2")) for shard in (first_shard, second_shard)]
    total_counts, corpus = sum(map(pickle.loads, pickled_counts)), first_shard + second_shard
    assert list(total_counts.items()) == list(bpe.count_chunks(corpus, "gpt2").items())
    assert bpe.train(total_counts, 290, ties=tie_rule) == bpe.train(corpus, 290, "gpt2", ties=tie_rule)


@given(st.lists(st.text("ab", min_size=2, max_size=5), unique=True, max_size=12), st.text("ab", max_size=90))
def test_ids_equal_tiktoken_for_any_rank_order(tokens, text):
    ranks = {token: rank for rank, token in enumerate([b"a", b"b", *map(str.encode, tokens)])}
    encoding = tiktoken.Encoding("random", pat_str=".+", mergeable_ranks=ranks, special_tokens={})
    assert bpe.Tokenizer(bpe.Vocabulary(ranks), "none").encode(text) == encoding.encode(text)


@settings(max_examples=300)
@given(patterns, texts, st.lists(st.sampled_from(["a ", "1.", "a", "b", " ", "."]), unique=True), token_flags)
def test_splitting_at_safe_boundary_preserves_chunks(trained_tokenizer, pattern, text, added_texts, flags):
    added_tokens = [bpe.AddedToken(text, 400 + index, **flags) for index, text in enumerate(added_texts)]
    tokenizer = trained_tokenizer.replaced(pattern=pattern, added=added_tokens, roles={})
    for start, end in pairwise(range(0, len(text) + 5, 5)):
        if boundary := find_last_safe_boundary(tokenizer.pretokenizer, text[start:end], False):
            prefix, suffix = text[: start + boundary], text[start + boundary :]
            section_chunks = bpe.chunks(tokenizer, prefix) + bpe.chunks(tokenizer, suffix)
            assert section_chunks == bpe.chunks(tokenizer, text)


@settings(max_examples=300)
@given(
    st.text("ae <=.\u0301\u0323\u0338é\u1100\u1161\u11a8가\u09c7\u09be\u095bﬁ¨，ｶﾞ", max_size=40),
    unicode_forms,
)
def test_normalizing_in_sections_equals_normalizing_whole_text(trained_tokenizer, text, unicode_form):
    tokenizer = trained_tokenizer.replaced(normalizer=unicode_form)
    normalizer = getattr(tokenizers.normalizers, unicode_form)()
    expected_ids = trained_tokenizer.encode(normalizer.normalize_str(text))
    assert tokenizer.encode(text) == expected_ids
    for end in range(len(text)):
        boundary = find_last_safe_boundary(tokenizer.pretokenizer, text[:end], False)
        assert tokenizer.encode(text[:boundary]) + tokenizer.encode(text[boundary:]) == expected_ids


def make_random_score(seed):
    """Return a score with random weights, ties and forbidden pairs, which is monotonic in the count."""

    def score_pair(left, right, count):
        rng = random.Random(b"%d %s|%s" % (seed, left, right))
        return count // rng.choice([1, 1, 2]) * rng.choice([0, 0.1, 1, 1, 3]) - rng.choice([0, 0, 1])

    return score_pair


def score_by_total_bytes(left, right, count):
    return count * len(left + right)


scores = st.integers(0, 99).map(make_random_score) | st.sampled_from(
    [
        rules.whole_characters,
        rules.preserve_graphemes,
        rules.combine(score_by_total_bytes, rules.max_bytes(4), rules.min_count(2)),
    ]
)


@given(corpora, vocab_sizes, st.sampled_from(["none", "gpt2"]), scores, texts)
def test_merges_match_minimal_module_for_any_score(corpus, vocab_size, pattern, score, held_out_text):
    tokenizer = bpe.train(corpus, vocab_size, pattern, score=score)
    merges = minimal.train(corpus, vocab_size, tokenizer.pattern, score)
    assert tokenizer == bpe.from_merges(merges, pattern)
    assert tokenizer == bpe.train(corpus, vocab_size, pattern, score=score, on_merge=id)
    expected_ids = minimal.encode(held_out_text, merges, tokenizer.vocab, tokenizer.pattern)
    assert tokenizer.encode(held_out_text) == expected_ids


@given(corpora, st.sampled_from(bpe.TIE_RULES))
def test_score_returning_count_equals_default_training(corpus, tie_rule):
    tokenizer = bpe.train(corpus, 300, ties=tie_rule, score=lambda left, right, count: count)
    assert tokenizer == bpe.train(corpus, 300, ties=tie_rule)


@given(st.lists(st.tuples(corpora, texts.filter(len)), min_size=1, max_size=3))
def test_parity_selects_language_with_longest_parallel_text(language_texts):
    training_texts, parallel_texts = (dict(enumerate(column)) for column in zip(*language_texts, strict=True))
    tokenizer = bpe.train_with_parity(training_texts, 290, "none", parallel=parallel_texts)
    # For each language: the tokens of the parallel text, then the tokens of each training text.
    language_chunks = [list(map(minimal.to_tokens, [text, *corpus])) for corpus, text in language_texts]
    merges = []
    while len(merges) < 34:
        candidates = [chunks for chunks in language_chunks if minimal.count_pairs(chunks[1:])]
        if not candidates:
            break
        counts = minimal.count_pairs(max(candidates, key=lambda chunks: len(chunks[0]))[1:])
        ids = minimal.build_vocabulary(merges)
        merges.append(min(counts, key=lambda pair: (-counts[pair], ids[pair[0]], ids[pair[1]])))
        for chunks in language_chunks:
            chunks[:] = [minimal.merge(tokens, merges[-1]) for tokens in chunks]
    assert tokenizer.merges == merges


@given(
    st.lists(texts | st.text("ab ", min_size=60, max_size=200), max_size=8),
    st.sampled_from(bpe.PATTERN_NAMES),
)
def test_long_text_counts_and_encoding_match_reference(corpus, pattern):
    chunks = [bpe.split(text, pattern) for text in corpus]
    assert list(bpe.count_chunks(corpus, pattern).items()) == list(Counter(chain(*chunks)).items())
    tokenizer = bpe.train(corpus[::2], 290, pattern)
    for text, ids in zip(corpus, tokenizer.encode_batch(corpus), strict=True):
        expected_ids = minimal.encode(text, tokenizer.merges, tokenizer.vocab, tokenizer.pattern)
        assert tokenizer.encode(text) == ids.tolist() == expected_ids


@given(st.lists(st.integers() | st.integers(-2, 305), max_size=4))
def test_arbitrary_ids_decode_or_are_rejected(trained_tokenizer, ids):
    if all(0 <= token_id < len(trained_tokenizer) for token_id in ids):
        assert trained_tokenizer.decode_bytes(ids) == b"".join(map(trained_tokenizer.id_to_token, ids))
    else:
        with pytest.raises(bpe.VocabularyError) as error_info:
            trained_tokenizer.decode(ids)
        (reported_id,) = map(int, regex.findall(r"-?\d+", str(error_info.value)))
        assert reported_id in ids and not 0 <= reported_id < len(trained_tokenizer)


@settings(max_examples=300)
@given(st.text(r"ab()[]{}|?*+\^$.,:=!<>-pPLi12", max_size=10), texts)
def test_arbitrary_pattern_splits_like_regex_or_is_rejected(pattern, text):
    try:
        chunks = bpe.split(text, pattern)
    except bpe.PatternError:
        reject()  # The test fails if every example is rejected.
    assert chunks == minimal.split(text, pattern)


@pytest.fixture(scope="module")
def tokenizer_path(trained_tokenizer, tmp_path_factory):
    path = tmp_path_factory.mktemp("tokenizer") / "tokenizer.json"
    trained_tokenizer.save(path)
    return path


json_values = st.sampled_from(
    [None, True, -1, 0, 97, 300, 2**20, 2**70, 1.5, "", "a", "%", "\ud800", "(", [], ["a"], {}]
)


@settings(max_examples=30)  # `max_examples` counts only the files that load.
@given(st.data(), json_values, texts)
def test_mutated_file_is_rejected_or_round_trips_text(tokenizer_path, example_source, new_value, text):
    document = container = json.loads(tokenizer_path.read_bytes())
    while True:
        keys = list(container) if isinstance(container, dict) else range(len(container))
        key = example_source.draw(st.sampled_from(keys))
        has_children = container[key] and isinstance(container[key], dict | list)
        if not (has_children and example_source.draw(st.integers(0, 5))):
            break
        container = container[key]
    if example_source.draw(st.booleans()):
        container[key] = new_value
    else:
        del container[key]
    mutated_path = tokenizer_path.with_name("mutated.json")
    mutated_path.write_text(json.dumps(document))
    try:
        tokenizer = bpe.load(mutated_path)
        ids = tokenizer.encode(text)
    except bpe.BPEError:
        reject()  # The test fails if every example is rejected.
    assert tokenizer.decode(ids) == text or tokenizer.alters_text
