"""Split a regex into lexemes, for the code that compiles, rewrites or analyzes patterns."""

import re
import unicodedata
from contextlib import suppress
from typing import NamedTuple

ESCAPE = r"""\\(?: [pPN]\{[^}]*\} | [pP][A-Za-z] | x\{[0-9A-Fa-f]+\} | x[0-9A-Fa-f]{2} | u[0-9A-Fa-f]{4}
                 | U[0-9A-Fa-f]{8} | . )"""
POSIX_CLASS = r"\[:\^?\w+:\]"
LEXEME = re.compile(
    rf"""
      (?P<set>     \[ \^?+ \]?+ (?: {POSIX_CLASS} | {ESCAPE} | [^\]] )*+ \] )
    | (?P<escape>  {ESCAPE} )
    | (?P<flags>   \(\? [A-Za-z0-9-]+ \) )
    | (?P<open>    \( (?: \? (?: [A-Za-z-]*: | <?[=!] | > | P?<\w+> )? )? )
    | (?P<close>   \) )
    | (?P<bar>     \| )
    | (?P<repeat>  (?: [*+?] | \{{ (?: [0-9]+ | [0-9]*,[0-9]* ) \}} ) [?+]? )
    | (?P<single>  . )
    """,
    re.VERBOSE | re.DOTALL,
)
SET_ITEM = re.compile(rf"{POSIX_CLASS} | {ESCAPE} | .", re.VERBOSE | re.DOTALL)


class Lexeme(NamedTuple):
    kind: str  # The name of a group in LEXEME.
    text: str


def tokenize_regex(regex: str) -> list[Lexeme]:
    r"""Return lexemes that concatenate to `regex`: ` ?[^\s]+` gives ` `, `?`, `[^\s]` and `+`."""
    return [Lexeme(str(match.lastgroup), match.group()) for match in LEXEME.finditer(regex)]


def split_set_items(character_set: str) -> list[str]:
    r"""Return the items between the brackets of a set: `[^\s\p{L}]` gives `^`, `\s` and `\p{L}`."""
    return SET_ITEM.findall(character_set[1:-1])


def parse_quantifier(quantifier: str) -> tuple[int, int | None, str]:
    """Return the minimum count, the maximum count (None if unbounded) and the mode: `{1,3}+` is (1, 3, "+").

    The mode is "" for a greedy quantifier, "?" for a lazy one and "+" for a possessive one.
    """
    if quantifier[0] != "{":
        return int(quantifier[0] == "+"), 1 if quantifier[0] == "?" else None, quantifier[1:]
    count_range, mode = quantifier[1:].split("}")
    min_count, max_count = count_range.split(",") if "," in count_range else (count_range, count_range)
    return int(min_count or 0), int(max_count) if max_count else None, mode


def count_expanded_lexemes(regex: str) -> int:
    """Return the lexeme count with each repeat expanded to its minimum count: `(ab){3}` has 6."""
    group_stack: list[list[int]] = [[]]  # For each open group, the expanded lexeme count of each operand.
    for lexeme_type, lexeme_text in tokenize_regex(regex):
        if lexeme_type == "open":
            group_stack.append([])
        elif lexeme_type == "close" and len(group_stack) > 1:
            lexeme_count = sum(group_stack.pop())
            group_stack[-1].append(lexeme_count)
        elif lexeme_type == "repeat" and group_stack[-1]:
            group_stack[-1][-1] *= max(1, parse_quantifier(lexeme_text)[0])
        else:
            group_stack[-1].append(1)
    return sum(map(sum, group_stack))


def find_literal_code_points(regex: str) -> set[int]:
    r"""Return the code points that appear in `regex`, either literally or as escapes such as `\u0915`."""
    code_points = set(map(ord, regex))
    for lexeme_text in SET_ITEM.findall(regex):
        if re.fullmatch(r"\\[xuU][0-9A-Fa-f]+", lexeme_text):
            code_points.add(min(int(lexeme_text[2:], 16), 0x10FFFF))
        elif lexeme_text.startswith(r"\N{"):
            with suppress(KeyError):  # Inside a regex comment, the name need not be valid.
                code_points.update(map(ord, unicodedata.lookup(lexeme_text[3:-1])))
    return code_points
