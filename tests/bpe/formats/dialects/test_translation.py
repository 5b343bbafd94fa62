import pytest

import bpe
from bpe.formats.dialects.regex_compatibility import split_with_library
from bpe.formats.dialects.translation import translate_from_library, translate_to_library


@pytest.mark.parametrize("pattern_name", bpe.PATTERN_NAMES)
def test_named_patterns_round_trip_through_huggingface_dialect(pattern_name):
    (stage,) = bpe.resolve_stages(pattern_name)
    assert translate_from_library(translate_to_library(stage, "huggingface"), "huggingface") == stage


def test_possessive_counted_repeat_is_translated():
    stage = r"\p{N}{1,3}+"
    assert split_with_library(stage, "huggingface", ["2024"]) == [("2024",)]
    translated_regex = translate_to_library(stage, "huggingface")
    assert split_with_library(translated_regex, "huggingface", ["2024"]) == [("202", "4")]
