import unicodedata

import pytest

import bpe
from bpe.engine.regex.dfa import DEAD_STATE, START_STATE
from bpe.engine.regex.unicode16 import compute_match_mask, substitute_newer_characters
from tests.strategies import MATCHER_PREFIXES
from tests.support import skip_or_fail


def test_every_code_point_has_unicode16_category():
    if unicodedata.unidata_version != "16.0.0":
        skip_or_fail("needs the Unicode 16 tables of Python 3.14")
    characters = [chr(code_point) for code_point in range(0x110000) if not 0xD800 <= code_point < 0xE000]
    categories = [unicodedata.category(character) for character in characters]
    for category in ["L", "Lu", "Ll", "Lt", "Lm", "Lo", "M", "N"]:
        atom = rf"\p{{{category}}}"
        expected_mask = [actual_category.startswith(category) for actual_category in categories]
        substituted_text = substitute_newer_characters("".join(characters), atom)
        assert compute_match_mask(atom, substituted_text).tolist() == expected_mask
        dfa = bpe.automaton_of(atom)
        class_indexes = dfa.code_point_classes[list(map(ord, characters))]
        assert (dfa.next_state[START_STATE, class_indexes] != DEAD_STATE).tolist() == expected_mask


@pytest.mark.parametrize("matcher_prefix", MATCHER_PREFIXES)
def test_letter_newer_than_unicode16_matches_range_but_not_letter_class(matcher_prefix):
    assert bpe.split("a\u0c5cb", matcher_prefix + r"\p{L}+") == ["a", "\u0c5c", "b"]
    assert bpe.split("\u0c15\u0c5c!", matcher_prefix + r"[\u0c00-\u0c5c]+") == ["\u0c15\u0c5c", "!"]
    assert bpe.split("a\u0295\u0296", matcher_prefix + "\u0295") == ["a", "\u0295", "\u0296"]
