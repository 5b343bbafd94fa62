from itertools import accumulate

import pytest
import regex

import bpe
from bpe import minimal, rules
from tests.support import read_nonblank_lines


def test_tokenizer_trained_with_combined_rules_saves_truncates_and_exports(sample_lines, tmp_path):
    score = rules.combine(rules.whole_characters, rules.max_bytes(7), rules.min_count(5))
    merge_events = []
    tokenizer = bpe.train(sample_lines, 30_000, score=score, on_merge=merge_events.append)
    assert min(merge.count for merge in merge_events) == 5
    assert max(map(len, tokenizer.vocab)) == 7
    for token in map(b"".join, tokenizer.merges):  # Each is valid UTF-8 or a prefix of one character.
        assert token.decode(errors="replace") in ("\ufffd", token.decode(errors="ignore"))
    assert tokenizer.truncated(700) == bpe.train(sample_lines, 700, score=score)
    tokenizer.save(tmp_path / "tokenizer.json")
    text = "\n".join(sample_lines[::9])
    assert bpe.load(tmp_path / "tokenizer.json").encode(text) == tokenizer.encode(text)
    assert tokenizer.to_tiktoken().encode(text) == tokenizer.encode(text)
    assert tokenizer.to_huggingface().encode(text).ids == tokenizer.encode(text)


def test_preserve_graphemes_matches_minimal_module_and_exports(sample_lines):
    texts = sample_lines[::40]
    tokenizer = bpe.train(texts, 450, score=rules.preserve_graphemes)
    assert tokenizer.merges == minimal.train(texts, 450, tokenizer.pattern, rules.preserve_graphemes)
    text = "\n".join(sample_lines[::9])
    assert tokenizer.to_tiktoken().encode(text) == tokenizer.encode(text)
    assert tokenizer.to_huggingface().encode(text).ids == tokenizer.encode(text)


@pytest.mark.parametrize("language", ["bn", "th"])
def test_preserve_graphemes_halves_boundaries_inside_graphemes(shared_data, language):
    lines = read_nonblank_lines(shared_data / "corpus" / f"{language}.txt")[:1000]
    text = "\n".join(lines[:100])
    grapheme_ends = set(accumulate(len(grapheme.encode()) for grapheme in regex.findall(r"\X", text)))

    def count_inner_boundaries(score):
        tokens = bpe.train(lines[100:], 2048, score=score).tokens(text)
        return len(set(accumulate(map(len, tokens))) - grapheme_ends)

    assert 2 * count_inner_boundaries(rules.preserve_graphemes) < count_inner_boundaries(None)
