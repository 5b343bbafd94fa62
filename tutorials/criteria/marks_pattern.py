"""Checks for page 7."""

from functools import reduce

import regex

import bpe
from tutorials.criteria.case_generation import GPT2_PATTERN, RegexArgument, generate_cases, generate_text
from tutorials.criteria.patterns import build_pattern_check
from tutorials.criteria.reference_comparison import DifferentialCheck, match_result
from tutorials.solutions import marks

SIMPLE_PATTERNS = ["[a-z]", "ab", "(a)(b)", "a(?=b)", "(?<=a)b", r"\p{L}+", r"\S+", "^a|b$"]
PATTERNS = [*map(RegexArgument, SIMPLE_PATTERNS), GPT2_PATTERN]


def find_unmatched_text_before_last_match(text: str, pattern: str) -> str:
    last_match_end = max((match.end() for match in regex.finditer(pattern, text)), default=0)
    return marks.lost_text(text, pattern).removesuffix(text[last_match_end:])


def list_substring_removal_results(text: str, pattern: str) -> list[str]:
    """Return the results of three faulty answers that remove matches from `text` by value, not by span."""
    matches = [match[0] for match in regex.finditer(pattern, text)]
    return [
        "".join(character for character in text if character not in "".join(matches)),
        reduce(lambda remainder, match: remainder.replace(match, ""), matches, text),
        reduce(lambda remainder, match: remainder.replace(match, "", 1), matches, text),
    ]


LOST_TEXT_CHECK = DifferentialCheck(
    marks.lost_text,
    [
        ["a, b", PATTERNS[0]],
        ["", GPT2_PATTERN],
        *generate_cases(lambda rng: [generate_text(rng, [*"aab -\né\u0301", "ab"]), rng.choice(PATTERNS)]),
    ],
    {
        "Join the lost characters into one string.": lambda failure: isinstance(failure.actual, list),
        "Text can also be lost after the last match.": match_result(find_unmatched_text_before_last_match),
        "A character can be matched at one index and lost at another. Use the span of each match.": (
            lambda failure: failure.actual in list_substring_removal_results(*failure.arguments)
        ),
        "Groups in a pattern change what `findall` and `split` return. Use `finditer`.": (
            lambda failure: regex.compile(failure.arguments[1]).groups > 0
        ),
        r"Python's `re` does not support `\p`. Use the `regex` package.": lambda failure: (
            r"bad escape \p" in str(failure.actual)
        ),
    },
)
GPT2_WITH_MARKS_CHECK = build_pattern_check(
    marks.gpt2_with_marks,
    [["किताब"], *generate_cases(lambda rng: [generate_text(rng, "aक!1 \u093f\u064b\ufe0f\u20e3")])],
    {
        "Your pattern still splits as GPT-2's does. Let the word branch match marks.": match_result(
            lambda text: bpe.split(text, "gpt2")
        ),
        "A mark is no longer punctuation. Add it to the class that starts with `[^` too.": match_result(
            lambda text: bpe.split(text, GPT2_PATTERN.replace(r"\p{L}++", r"[\p{L}\p{M}]++"))
        ),
        "This is cl100k with marks. Start from GPT-2's pattern.": match_result(
            lambda text: bpe.split(text, "cl100k+marks")
        ),
    },
)
