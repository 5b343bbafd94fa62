"""Hypothesis strategies for texts and patterns, and the inputs that several test files share."""

from itertools import product

from hypothesis import strategies as st

import bpe
from bpe.engine.regex.parser import can_match_empty, parse_regex

# Prefixes that change no match, but select the DFA, the backtracking matcher and `regex`, respectively.
MATCHER_PREFIXES = ["", "(?<!#)", "(?#comment)"]

# A small alphabet, so that pair counts tie. It covers each relevant character class and UTF-8 length.
ALPHABET = "aaabbsSſ'  \n\r\t12.!/éि्कبَ中😀\u200c\u00a0\x00"
texts = st.text(ALPHABET, max_size=40)
unicode_texts = texts | st.text(st.characters(codec="utf-8"), max_size=40)

LITERAL_ATOMS = ["a", "b", "s", " ", "'", "क", r"\n", r"\.", r"\x61", "(?i:s)"]
SET_ATOMS = [".", "(?s:.)", "[ab]", "[^a]", "[a-z]", "[]a]", "[[:alpha:]]", r"[^\s\p{L}]"]
CLASS_ATOMS = [r"\s", r"\S", r"\d", r"\w", r"\p{L}", r"\p{M}", r"\P{N}", r"\p{Lu}", r"\X"]
atoms = st.sampled_from(LITERAL_ATOMS + SET_ATOMS + CLASS_ATOMS)
quantifiers = st.builds(
    str.__add__,
    st.sampled_from(["?", "*", "+", "+", "{2}", "{1,3}", "{,2}", "{2,}"]),
    st.sampled_from(["", "", "?", "+"]),
)
anchors = st.sampled_from(["$", "^", r"\A", r"\Z", r"\b", r"\B", "(?m:^)", "(?m:$)"])
lookaround_templates = st.sampled_from(["(?={})", "(?!{})", "(?<={})", "(?<!{})"])


def combine_regexes(subpatterns):
    """Return a strategy for the regexes that concatenate, alternate, repeat or anchor `subpatterns`."""
    assertions = anchors | st.builds(str.format, lookaround_templates, atoms | subpatterns)
    groups = st.builds(str.format, st.sampled_from(["(?:{})", "(?:{})", "({})", "(?>{})"]), subpatterns)
    return st.one_of(
        st.lists(subpatterns, min_size=2, max_size=3).map("".join),
        st.lists(subpatterns, min_size=2, max_size=3).map("|".join),
        st.builds(str.__add__, groups, quantifiers),
        st.builds(str.__add__, groups, assertions),
        st.builds(str.__add__, assertions, groups),
    )


def is_valid_pattern(pattern):
    try:
        bpe.split(ALPHABET + "a", pattern)
    except bpe.PatternError:
        return False
    return not can_match_empty(parse_regex(pattern))


regex_leaves = atoms | st.builds(str.__add__, atoms, quantifiers)
regexes = st.recursive(regex_leaves, combine_regexes, max_leaves=8).map("(?:{})".format)
patterns = st.sampled_from(bpe.PATTERN_NAMES) | regexes.filter(is_valid_pattern)

# Patterns over a five-character alphabet. SHORT_TEXTS has every text over that alphabet up to length 4.
SHORT_TEXTS = ["".join(text) for length in range(1, 5) for text in product("abc \n", repeat=length)]
small_terms = st.tuples(
    st.sampled_from(["a", "b", r"\s", r"\S", "[ab]", "[^a]", r"\n", "."]),
    st.sampled_from(["", "", "+", "++", "+?", "{1,2}+", "{2}"]),
).map("".join)
small_branches = st.tuples(
    st.lists(small_terms, min_size=1, max_size=2).map("".join),
    st.sampled_from(["", "", "", "(?!a)", r"(?=\s)", "$", r"\Z"]),
).map("".join)
small_patterns = st.lists(small_branches, min_size=1, max_size=4).map("|".join).map("(?:{})".format)
