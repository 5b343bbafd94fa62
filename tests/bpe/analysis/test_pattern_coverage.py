import pytest
import regex
import tiktoken
from hypothesis import given, settings

import bpe
from tests.strategies import SHORT_TEXTS, small_patterns

# cl100k with marks added to words but not to the possessive prefix, as proposed in tiktoken issue 292.
LOSSY_MARKS_PATTERN = (
    r"'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?+[\p{L}\p{M}]+|\p{N}{1,3}"
    r"| ?[^\s\p{L}\p{M}\p{N}]++[\r\n]*|\s*[\r\n]|\s+(?!\S)|\s+"
)


@pytest.mark.parametrize("pattern_name", bpe.PATTERN_NAMES)
def test_named_patterns_cover_all_text(pattern_name):
    assert bpe.uncovered_text(pattern_name) == (None, "", True)


def test_uncovered_text_finds_mark_that_tiktoken_drops():
    text, unmatched_characters, is_proved = bpe.uncovered_text(LOSSY_MARKS_PATTERN)
    assert is_proved and text == unmatched_characters and regex.fullmatch(r"\p{M}", text)
    ranks = {bytes([byte]): byte for byte in range(256)}
    encoding = tiktoken.Encoding("bpe", pat_str=LOSSY_MARKS_PATTERN, mergeable_ranks=ranks, special_tokens={})
    assert encoding.encode(text) == []


@settings(max_examples=150)
@given(pattern=small_patterns)
def test_uncovered_text_returns_shortest_counterexample(pattern):
    uncovered_texts = [text for text in SHORT_TEXTS if regex.sub(pattern, "", text)]
    text, unmatched_characters, _ = bpe.uncovered_text(pattern)
    if uncovered_texts:
        assert len(text) == len(uncovered_texts[0])
    if text is not None:
        assert regex.sub(pattern, "", text) == unmatched_characters != ""


@pytest.mark.parametrize(
    ("pattern", "expected_result"),
    [
        (r"[^\U000F1234]", ("\U000f1234", "\U000f1234", True)),
        (r"[^a]|a(?!b)", ("ab", "a", True)),
        (r"[\x00-\ud7ff\ue000-\U0010ffff]", (None, "", True)),
        (r"(?<!a)[\s\S]", ("aa", "a", False)),
        (r"(?<=a)b|[\s\S]", (None, "", False)),
        ([r"\d", "gpt2"], (None, "", True)),
        ([r"\d", r"\D"], (None, "", False)),
        ([r"\d", r"\S"], (" ", " ", False)),
    ],
)
def test_uncovered_text_returns_counterexample_and_proof_flag(pattern, expected_result):
    assert bpe.uncovered_text(pattern) == expected_result
