import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from probes.corpora import open_corpus
from probes.measures import count_words, written_without_spaces
from probes.measures.measured_corpus import (
    MeasuredCorpus,
    count_marks,
    find_grapheme_starts,
    find_main_scripts,
)


def test_count_words_splits_on_unicode_whitespace():
    assert count_words(["a  b\tc", "", " می\u200cرود ", "a\u00a0b"]).tolist() == [3, 0, 1, 2]


@pytest.mark.parametrize("language", ["zh", "th", "en", "hi", "ar"])
def test_written_without_spaces_detects_chinese_and_thai(shared_data, language):
    lines = list(open_corpus(shared_data / "corpus" / f"{language}.txt"))[:300]
    assert written_without_spaces(lines) == (language in ("zh", "th"))


@given(st.lists(st.sampled_from("aक्षि\u0600\u0301\u200d😀🇩ᄀ가각ᅡᆨ\x01")).map("".join))
def test_grapheme_starts_equal_regex(text):
    byte_lengths = [len(grapheme.encode()) for grapheme in regex.findall(r"\X", text)]
    expected_mask = [index == 0 for length in byte_lengths for index in range(length)]
    assert find_grapheme_starts([text]).tolist() == expected_mask


def test_regional_indicators_pair_into_graphemes():
    assert MeasuredCorpus("flags", ["\U0001f1e9" * 200_001]).grapheme_count == 100_001


@given(st.text("aب\u064e\u0301\u200d\u200c 1❤\ufe0f"))
def test_count_marks_equals_regex(text):
    assert count_marks(text) == len(regex.findall(r"(?<=\p{L}[\p{M}\u200c\u200d]*)\p{M}", text))


def test_count_marks_ignores_marks_on_letters_added_after_unicode_16():
    assert count_marks("\u0c5c\u0c3e \u0c15\u0c3e") == 1


def test_main_scripts_exclude_rare_scripts():
    texts = [MeasuredCorpus("mixed", ["a" * 60, "क" * 30, "ب" * 9, "λ"]), MeasuredCorpus("short", ["я"])]
    assert find_main_scripts(texts) == ("Latin", "Devanagari", "Arabic", "Cyrillic")
