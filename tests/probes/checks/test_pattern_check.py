from itertools import product

import pytest
import regex
from hypothesis import given, settings
from hypothesis import strategies as st

import bpe
import probes
from bpe.analysis.split_differences import find_split_differences

LOSSY_MARKS_PATTERN = (
    r"'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?+[\p{L}\p{M}]+|\p{N}{1,3}"
    r"| ?[^\s\p{L}\p{M}\p{N}]++[\r\n]*|\s*[\r\n]|\s+(?!\S)|\s+"
)


@pytest.mark.parametrize("pattern_name", bpe.PATTERN_NAMES)
def test_named_patterns_pass_check_with_proof(pattern_name):
    check_result = probes.check(pattern_name)
    assert check_result.passed and check_result.proved


def test_lossy_pattern_fails_with_counterexample():
    check_result = probes.check(LOSSY_MARKS_PATTERN)
    assert not check_result.passed and not check_result.covers_all_text
    assert regex.fullmatch(r"\p{M}", check_result.counterexample)
    assert not regex.findall(LOSSY_MARKS_PATTERN, check_result.counterexample)
    assert f"U+{ord(check_result.counterexample):04X}" in check_result.verdict
    assert check_result.verdict.isascii()


@pytest.mark.parametrize(
    ("pattern", "covers_all_text", "is_proved"),
    [(r"\S+", False, True), (r"(\S)\1*", False, False), (r"([\s\S])\1*", True, False)],
)
def test_coverage_is_proved_only_with_automaton(pattern, covers_all_text, is_proved):
    check_result = probes.check(pattern)
    assert (check_result.covers_all_text, check_result.proved) == (covers_all_text, is_proved)


CL100K = bpe.PATTERNS["cl100k"]
BACKREFERENCE_PREFIX = r"(x)\1|"


@pytest.mark.parametrize(
    ("pattern", "other_pattern", "expected_text"),
    [
        (CL100K, CL100K.replace("{1,3}", "{1,4}"), "1111"),
        (CL100K, CL100K.replace("|ve|", "|"), "'vea"),
        (CL100K, "<think>|" + CL100K, "<think>"),
        (r"\p{N}{1,40}|\D", r"\p{N}{1,41}|\D", "1" * 41),
        (r"\p{Thai}+|[\s\S]", r"[\s\S]", "กก"),
        (r"\S+", r"\S+|\s", "  "),
        ([r"\d{1,5}", "gpt2"], [r"\d{1,6}", "gpt2"], "111111"),
        (BACKREFERENCE_PREFIX + r"\d{1,7}|\D", BACKREFERENCE_PREFIX + r"\d{1,8}|\D", "1" * 8),
        (BACKREFERENCE_PREFIX + r"<\|end\|>|[\s\S]", BACKREFERENCE_PREFIX + r"[\s\S]", "<|end|>"),
        (BACKREFERENCE_PREFIX + r"\p{Thai}+|[\s\S]", BACKREFERENCE_PREFIX + r"[\s\S]", "กก"),
    ],
)
def test_find_split_differences_returns_shortest_text_first(pattern, other_pattern, expected_text):
    differences, is_proved_equivalent = find_split_differences(pattern, other_pattern)
    assert differences[0].text == expected_text and not is_proved_equivalent
    for difference in differences:
        assert bpe.split(difference.text, pattern) == difference.chunks != difference.other_chunks
        assert bpe.split(difference.text, other_pattern) == difference.other_chunks


BRANCHES = ["a+", "ab", "a{1,2}", "[ab]+c", "b+(?!a)", "c?a", r"bc*\Z", "abc"]
pattern_strategy = st.lists(st.sampled_from(BRANCHES), max_size=3).map(
    lambda branches: "|".join([*branches, r"[\s\S]"])
)


@settings(max_examples=25)
@given(pattern_strategy, pattern_strategy)
def test_shortest_difference_equals_brute_force(pattern, other_pattern):
    texts = ("".join(letters) for length in range(1, 6) for letters in product("abcd", repeat=length))
    expected_text = next(
        (text for text in texts if regex.findall(pattern, text) != regex.findall(other_pattern, text)), None
    )
    differences, is_proved_equivalent = find_split_differences(pattern, other_pattern)
    assert is_proved_equivalent if expected_text is None else len(differences[0].text) == len(expected_text)


@pytest.mark.parametrize(
    ("other_pattern", "is_proved_equivalent"), [(r"\d\d?|\D", True), (r"(\d)\1|\d\d?|\D", False)]
)
def test_equivalent_patterns_are_reported_with_proof_status(other_pattern, is_proved_equivalent):
    check_result = probes.check(r"\d{1,2}|\D", other_pattern)
    assert (check_result.differences, check_result.proved_alike) == ((), is_proved_equivalent)
    for report_text in (str(check_result), check_result._repr_html_()):
        assert ("identically (proved)" in report_text) == is_proved_equivalent
        assert ("(not proved)" in report_text) != is_proved_equivalent


def test_check_reports_sample_chunks_for_both_patterns():
    check_result = probes.check("cl100k", "cl100k+marks")
    for pattern_result, expected_chunks in (check_result, ["क", "ित", "ाब"]), (check_result.other, ["किताब"]):
        assert {split.script: split.chunks for split in pattern_result.cuts}["Devanagari"] == expected_chunks
    assert "<bdi>किताब</bdi>" in check_result._repr_html_() and r"'a\u0301'" in str(check_result)
