import random

import pytest
import regex
from hypothesis import assume, given, settings

import bpe
from bpe import minimal
from bpe.batches import Pieces, pack_bytes
from bpe.engine.regex.backtracking import compile_backtracker, split_with_backtracker
from tests.strategies import patterns, texts

# One character of each grapheme break class.
GRAPHEME_ALPHABET = "a\r\n\x00\u0301ि्कष\u200d\u200c😀\ufe0f🇫🇷\u0600\u1100\u1161\u11a8가각"


def split_by_backtracking(text, pattern):
    assert compile_backtracker(pattern)
    pieces = pack_bytes([text.encode()])
    bounds = split_with_backtracker(pattern, pieces)
    return None if bounds is None else [chunk.decode() for chunk in Pieces(pieces.data, bounds).to_list()]


@settings(max_examples=300)
@given(patterns, texts)
def test_backtracker_chunks_equal_regex_package_chunks(pattern, text):
    (stage_regex,) = bpe.resolve_stages(pattern)
    assume(compile_backtracker(stage_regex))
    assert split_by_backtracking(text, stage_regex) == minimal.split(text, stage_regex)


@pytest.mark.parametrize(
    "pattern",
    [
        r"\p{N}{1,3}(?=(?:\p{N}{3})*(?!\p{N}))|\P{N}+",
        r"(?<=\d)[.,](?=\d)|\b\w+\b",
        r"(?<!\p{L}{2})\p{L}|(?>ab|a)b",
        r"(?m)^\s*\S+|\S+$",
    ],
)
def test_backtracker_splits_lookarounds_like_regex_package(pattern, edge_case_strings):
    for text in ["1234567.89 abb ab\n  x y\n", *filter(str.isascii, edge_case_strings)]:
        assert split_by_backtracking(text, pattern) == minimal.split(text, pattern)


@pytest.mark.parametrize("pattern", [r"\X", r" ?\X", r"\p{L}|\p{So}|\X", r"\X\X"])
def test_backtracker_splits_graphemes_like_regex_package(pattern):
    text = "".join(random.Random(0).choices(GRAPHEME_ALPHABET + " ", k=20_000))
    assert split_by_backtracking(text, pattern) == minimal.split(text, pattern)


def test_split_falls_back_to_regex_package_over_step_limit():
    pattern, text = r"\w+(?=!!)|\w", "a" * 2000
    assert split_by_backtracking(text, pattern) is None
    assert bpe.split(text, pattern) == regex.findall(pattern, text)


def test_split_falls_back_to_regex_package_for_backreference():
    assert compile_backtracker(r"(.)\1+") is None
    assert bpe.split("abbc", r"(.)\1+") == ["a", "bb", "c"]
