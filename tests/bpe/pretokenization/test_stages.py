import pytest
import regex

import bpe
from bpe.engine.regex.errors import make_timeout_error
from bpe.engine.regex.unicode16 import substitute_newer_characters
from tests.strategies import MATCHER_PREFIXES


@pytest.mark.parametrize("pattern_name", bpe.PATTERN_NAMES)
def test_named_patterns_compile_and_match_all_text(pattern_name, edge_case_strings):
    assert bpe.automaton_of(pattern_name) is not None
    (stage,) = bpe.resolve_stages(pattern_name)
    for text in [*edge_case_strings, "I \u2764\ufe0f you", "38\u064b)"]:
        matches = regex.findall(stage, substitute_newer_characters(text, stage))
        assert list(map(len, bpe.split(text, pattern_name))) == list(map(len, matches))


@pytest.mark.parametrize("matcher_prefix", MATCHER_PREFIXES)
def test_split_returns_whole_matches_and_unmatched_text(matcher_prefix):
    assert bpe.split("-ab, éab.", matcher_prefix + "(a)(b)") == ["-", "ab", ", é", "ab", "."]


def test_split_matches_whitespace_and_case_like_regex_package():
    assert bpe.split("a\x1c b", r"\s") == ["a\x1c", " ", "b"]
    assert bpe.split("x'ſy", "cl100k") == ["x", "'ſ", "y"]


def test_dollar_matches_before_final_newline():
    assert bpe.split("aa\naa\n", "a+$|(?s:.)") == ["a", "a", "\n", "aa", "\n"]


def test_invalid_escape_in_regex_comment_is_ignored():
    assert bpe.split("éa", r"(?#\N{no such name}).") == ["é", "a"]


@pytest.mark.parametrize(("pattern", "text_length"), [(r"(?:a|aa)+\b!", 60), ("a*b|a", 10**6)])
def test_excessive_backtracking_times_out(monkeypatch, pattern, text_length):
    monkeypatch.setattr(bpe.limits, "REGEX_TIMEOUT_SECONDS", 0.05)
    with pytest.raises(bpe.PatternError) as exception_info:
        bpe.split("a" * text_length, pattern)
    assert exception_info.value.args == make_timeout_error(pattern).args
