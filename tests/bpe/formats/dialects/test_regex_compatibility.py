import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import bpe
from bpe.formats.dialects.regex_compatibility import find_class_mismatches, split_with_library
from bpe.formats.dialects.translation import translate_to_library
from tests.strategies import SHORT_TEXTS, small_patterns

LIBRARIES = ["tiktoken", "huggingface"]


@pytest.mark.parametrize("pattern_name", bpe.PATTERN_NAMES)
def test_named_patterns_agree_with_both_libraries(pattern_name):
    assert [bpe.split_disagreement(pattern_name, library) for library in LIBRARIES] == [None, None]


@pytest.mark.parametrize(
    ("regex_branch", "disagreeing_libraries"),
    [
        (r"\S+$", LIBRARIES),
        (r"end$", LIBRARIES),
        (r"^\p{L}+", ["huggingface"]),
        (r"\p{N}+\Z", LIBRARIES),
        (r"\w+", ["huggingface"]),
        (r"[\w']+", ["huggingface"]),
        (r"\pL+", ["huggingface"]),
        (r"[[:alpha:]]+", ["tiktoken"]),
        (r"[\p{L}&&\p{Greek}]+", []),
        (r"[ሀ-ፚ&&ለ]+", []),
        (r"\p{L}+\z", []),
        (r"\s++$", []),
        (r"\p{N}{1,12}+", []),
        (r"\p{Devanagari}+", []),
    ],
)
@pytest.mark.parametrize("library", LIBRARIES)
def test_dialect_differences_are_detected(regex_branch, disagreeing_libraries, library):
    pattern = regex_branch + r"|[\s\S]"
    disagreement = bpe.split_disagreement(pattern, library)
    assert (disagreement is not None) == (library in disagreeing_libraries)
    if disagreement:
        assert list(disagreement.ours) == bpe.split(disagreement.text, pattern) != list(disagreement.theirs)
        assert len(disagreement.text) <= 8 and repr(disagreement.text) in str(disagreement)


@pytest.mark.parametrize("library", LIBRARIES)
def test_library_compile_error_is_reported_in_one_line(library):
    pattern = r"\N{DIGIT ONE}(?V0:a){e<=1}|[\s\S]"
    with pytest.raises(bpe.FormatError) as error_info:
        split_with_library(translate_to_library(pattern, library), library, [])
    disagreement = bpe.split_disagreement(pattern, library)
    assert (disagreement.text, disagreement.message) == (None, str(error_info.value))
    assert "\n" not in disagreement.message


def test_unknown_library_is_rejected():
    with pytest.raises(bpe.BPEError, match=r"'sentencepiece'.*tiktoken.*huggingface"):
        bpe.split_disagreement("gpt2", "sentencepiece")


@pytest.mark.parametrize("library", LIBRARIES)
def test_general_categories_agree_on_every_character(library):
    categories = "L Lu Ll Lt Lm Lo M Mn Mc Me N Nd Nl No P Pc Pd Ps Pe Pi Pf Po S Sm Sc Sk So Z Zs Cc Cf Co"
    named_classes = [r"\s", r"\d", *(rf"\p{{{category}}}" for category in categories.split())]
    assert [named_class for named_class in named_classes if find_class_mismatches(named_class, library)] == []
    assert find_class_mismatches("[:alpha:]", "tiktoken")


@settings(max_examples=60)
@given(pattern=small_patterns, library=st.sampled_from(LIBRARIES))
def test_pattern_without_disagreement_splits_all_short_texts_identically(pattern, library):
    pattern += r"|[\s\S]"
    assume(bpe.split_disagreement(pattern, library) is None)
    library_chunks = split_with_library(translate_to_library(pattern, library), library, SHORT_TEXTS)
    assert library_chunks == [tuple(bpe.split(text, pattern)) for text in SHORT_TEXTS]


@pytest.mark.parametrize("other_branches", ["aa", "aa|cd|ef|gh|12"])
def test_end_anchor_after_run_is_disagreement(other_branches):
    disagreement = bpe.split_disagreement(rf"{other_branches}|z+$|zz|[\s\S]", "tiktoken")
    assert (disagreement.ours, disagreement.theirs) == (("zzz", "\n"), ("zz", "z", "\n"))


def test_lone_mark_is_escaped_in_message():
    disagreement = bpe.split_disagreement(r"[^\ufe0f]", "tiktoken")
    assert (disagreement.text, disagreement.theirs) == ("\ufe0f", ())
    assert r"'\ufe0f'" in str(disagreement) and "\ufe0f" not in str(disagreement)
