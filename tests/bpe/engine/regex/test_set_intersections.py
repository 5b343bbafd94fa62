import pickle

import pytest
import regex
import tiktoken
from hypothesis import given
from hypothesis import strategies as st

import bpe
from bpe.formats.dialects.regex_compatibility import split_with_library
from bpe.patterns import Regex
from probes.corpora import sample

UPPERCASE_SET = r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}&&[^\p{Han}]]"
LOWERCASE_SET = r"[\p{Ll}\p{Lm}\p{Lo}\p{M}&&[^\p{Han}]]"
CONTRACTION = "(?i:'s|'t|'re|'ve|'m|'ll|'d)?"
KIMI_PATTERN = (
    rf"[\p{{Han}}]+|[^\r\n\p{{L}}\p{{N}}]?{UPPERCASE_SET}*{LOWERCASE_SET}+{CONTRACTION}"
    rf"|[^\r\n\p{{L}}\p{{N}}]?{UPPERCASE_SET}+{LOWERCASE_SET}*{CONTRACTION}"
    r"|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)

set_members = st.sampled_from(["a", "b-d", r"\p{L}", r"\d", r"\p{Han}", r"\]", r"\s"])
nested_sets = st.recursive(
    set_members,
    lambda members: st.builds(
        lambda negation, operands: f"[{negation}{'&&'.join(map(''.join, operands))}]",
        st.sampled_from(["", "^"]),
        st.lists(st.lists(members, min_size=1, max_size=2), min_size=1, max_size=3),
    ),
    max_leaves=6,
)


def test_set_intersection_excludes_han_characters():
    pattern = r" ?[\p{L}&&[^\p{Han}]]+|\p{Han}+|\s+|."
    assert bpe.split("the cat中文", pattern) == ["the", " cat", "中文"]


@given(nested_sets, nested_sets, st.sampled_from(["", "^"]))
def test_nested_intersections_split_like_tiktoken_and_huggingface(left_set, right_set, negation):
    pattern, text = rf"[{negation}{left_set}&&{right_set}]+|[\s\S]", "abce1 中文]é&&[a"
    for library in ("tiktoken", "huggingface"):
        assert [tuple(bpe.split(text, pattern))] == split_with_library(pattern, library, [text])


@pytest.mark.parametrize("pattern", [r"&&|.", r"[&]&.|.", r"[a\&&]+|.", r"[[a]&&|."])
def test_ampersands_outside_intersections_are_not_rewritten(pattern):
    assert bpe.resolve_stages(pattern) == (pattern,)


def test_kimi_pattern_compiles_to_dfa_and_encodes_like_tiktoken():
    text = "\n".join(line for corpus in sample() for line in list(corpus)[:40]) + " Hello中文 world"
    tokenizer = bpe.train(text, 600, KIMI_PATTERN)
    ranks = dict(tokenizer.vocab)
    encoding = tiktoken.Encoding("kimi", pat_str=KIMI_PATTERN, mergeable_ranks=ranks, special_tokens={})
    assert bpe.automaton_of(KIMI_PATTERN)
    assert bpe.uncovered_text(KIMI_PATTERN) == (None, "", True)
    assert tokenizer.encode(text) == encoding.encode(text) == tokenizer.to_tiktoken().encode(text)
    assert bpe.from_tiktoken(encoding).encode(text) == encoding.encode(text)


def test_saved_tokenizer_keeps_literal_ampersands(tmp_path):
    pattern = Regex("[a&&b]+|.")  # A Regex is already resolved, so `&&` is not rewritten.
    tokenizer = bpe.train("a&b a&b", 260, pattern)
    tokenizer.save(tmp_path / "tokenizer.json")
    for loaded_tokenizer in (bpe.load(tmp_path / "tokenizer.json"), pickle.loads(pickle.dumps(tokenizer))):
        assert bpe.chunks(loaded_tokenizer, "a&b!") == regex.findall(pattern, "a&b!") == ["a&b", "!"]
