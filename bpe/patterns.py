"""Split patterns: the named patterns, validation, and the rewrites `+marks` and `+joiners`."""

import difflib
import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from types import MappingProxyType

import regex

from bpe import limits
from bpe.engine.regex.errors import make_empty_match_error
from bpe.engine.regex.lexer import Lexeme, count_expanded_lexemes, split_set_items, tokenize_regex
from bpe.engine.regex.set_intersections import rewrite_set_intersections
from bpe.errors import PatternError

type Pattern = str | Sequence[str]  # A name, NAME+marks, a regex, or a list of these applied in stages.

_CONTRACTION = r"(?i:'s|'t|'re|'ve|'m|'ll|'d)"
_UPPER = r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]"
_LOWER = r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]"
_O200K = (
    rf"[^\r\n\p{{L}}\p{{N}}]?{_UPPER}*{_LOWER}+{_CONTRACTION}?"
    rf"|[^\r\n\p{{L}}\p{{N}}]?{_UPPER}+{_LOWER}*{_CONTRACTION}?"
    r"|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)
_LLAMA3 = (
    _CONTRACTION + r"|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)
PATTERNS = MappingProxyType(
    {
        "gpt2": r"'(?:[sdmt]|ll|ve|re)| ?\p{L}++| ?\p{N}++| ?[^\s\p{L}\p{N}]++|\s++$|\s+(?!\S)|\s",
        "cl100k": (
            r"'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?+\p{L}++|\p{N}{1,3}+"
            r"| ?[^\s\p{L}\p{N}]++[\r\n]*+|\s++$|\s*[\r\n]|\s+(?!\S)|\s"
        ),
        "o200k": _O200K,
        "llama3": _LLAMA3,
        "llama4": _O200K,
        "qwen": _LLAMA3.replace("{1,3}", ""),  # Qwen 2 and 3, which split numbers into single digits.
        "none": r"[\s\S]+",
    }
)
PATTERN_NAMES = (
    *PATTERNS,
    *(name + suffix for suffix in ("+marks", "+marks+joiners") for name in PATTERNS if name != "none"),
)
DEFAULT_PATTERN = "cl100k+marks"

MISTYPED_NAME = re.compile(
    r"""  \s* \w [\w. /-]{2,} (\+\s*\w+)* \s*           # Words, with no regex syntax but a plus.
        | .* \+ \s* (marks?|joiners?)                  # A rewrite suffix, which only a name has.
        | [^\\[(]* (gpt-?\d|cl100|o200) [^\\[(]*       # A known name with extra punctuation.
    """,
    re.ASCII | re.IGNORECASE | re.VERBOSE,
)
LETTER_CLASSES = {r"\p{L}", r"\pL", r"\p{Letter}"}
NON_LETTER_CLASSES = {r"\P{L}", r"\PL", r"\P{Letter}", r"\p{^L}"}
MARK_CLASSES = {r"\p{M}", r"\pM", r"\p{Mark}"}
LETTER_SUBCLASSES = {r"\p{Lu}", r"\p{Ll}", r"\p{Lo}"}
JOINERS = r"\u200c\u200d"


class Regex(str):
    """A string that is known to be a regex, and so is never interpreted as a pattern name."""

    __slots__ = ()


def resolve_stages(pattern: Pattern) -> tuple[Regex, ...]:
    r"""Return the validated regex of each stage: `"gpt2"` has one stage, and `[r"\d", "gpt2"]` has two."""
    stages = [pattern] if isinstance(pattern, str) else pattern
    if not isinstance(stages, Sequence) or not all(isinstance(stage, str) for stage in stages):
        raise PatternError(f"pattern must be a name, a regex, or a list of these, not {pattern!r:.60}.")
    if not 1 <= len(stages) <= limits.MAX_STAGES:
        raise PatternError(f"pattern must have 1 to {limits.MAX_STAGES} stages, not {len(stages)}.")
    return tuple(map(resolve_stage, stages))


def find_pattern_name(pattern: Pattern) -> str | None:
    """Return the first of PATTERN_NAMES that resolves to the same stages as `pattern`, or None."""
    stages = resolve_stages(pattern)
    return next((name for name in PATTERN_NAMES if resolve_stages(name) == stages), None)


def with_marks(pattern: Pattern) -> Pattern:
    r"""Return `pattern` with `\p{M}` added wherever it has `\p{L}`: ` ?\p{L}+` becomes ` ?[\p{L}\p{M}]+`."""
    stages = apply_rewrites(resolve_stages(pattern), "+marks")
    return stages[0] if isinstance(pattern, str) else list(stages)


def is_rewrite(pattern: object) -> bool:
    """Return whether `pattern` is only "+marks", "+joiners" or both, which modify a tokenizer's pattern."""
    return type(pattern) is str and bool(re.fullmatch(r"(\+marks|\+joiners)+", pattern))


def apply_rewrites(stages: Sequence[str], rewrite_suffix: str) -> tuple[Regex, ...]:
    """Apply `rewrite_suffix`, such as "+marks+joiners", to `stages`. Raise PatternError if none changes."""
    new_stages = list(stages)
    if "+marks" in rewrite_suffix:
        new_stages = ["".join(map(add_marks_to_lexeme, tokenize_regex(stage))) for stage in new_stages]
    if "+joiners" in rewrite_suffix:
        new_stages = list(map(add_joiners_to_stage, new_stages))
    if new_stages == list(stages):
        syntax = r"\p{L} without \p{M}" if rewrite_suffix == "+marks" else r"run of \p{L} without joiners"
        raise PatternError(f"Cannot apply {rewrite_suffix}: no stage of {stages!r:.60} has a {syntax}.")
    return tuple(map(Regex, new_stages))


def add_joiners_to_stage(stage: str) -> str:
    r"""Allow ZWNJ and ZWJ inside words: `\p{L}+` becomes `\p{L}[\p{L}\u200c\u200d]*`.

    A word cannot start with a joiner, because emoji sequences would then be split.
    """
    if JOINERS in stage:
        return stage
    output_lexemes: list[str] = []
    for operand, lexeme in pairwise([Lexeme("", ""), *tokenize_regex(stage)]):
        set_items = split_set_items(operand.text) if operand.kind == "set" else [operand.text]
        letter_class = next((text for text in set_items if text in LETTER_CLASSES | LETTER_SUBCLASSES), None)
        if letter_class and set_items[0] != "^" and lexeme.kind == "repeat" and lexeme.text[0] in "+*":
            items_with_joiners = "".join(set_items).replace(letter_class, letter_class + JOINERS, 1)
            word_regex = f"{operand.text}[{items_with_joiners}]*{lexeme.text[1:]}"
            output_lexemes[-1] = word_regex if lexeme.text[0] == "+" else f"(?:{word_regex})?"
        else:
            output_lexemes.append(lexeme.text)
    return "".join(output_lexemes)


def add_marks_to_lexeme(lexeme: Lexeme) -> str:
    """Return the text of `lexeme`, rewritten to treat marks as letters."""
    if lexeme.text in LETTER_CLASSES:
        return rf"[{lexeme.text}\p{{M}}]"
    if lexeme.text in NON_LETTER_CLASSES:
        return r"[^\p{L}\p{M}]"
    set_items = split_set_items(lexeme.text) if lexeme.kind == "set" else []
    if NON_LETTER_CLASSES.intersection(set_items):
        raise PatternError(rf"+marks cannot rewrite \P{{L}} inside the set {lexeme.text}. Use [^\p{{L}}...].")
    if LETTER_CLASSES.intersection(set_items) and not MARK_CLASSES.intersection(set_items):
        return "[" + "".join(text + r"\p{M}" if text in LETTER_CLASSES else text for text in set_items) + "]"
    return lexeme.text


@lru_cache(maxsize=256, typed=True)
def resolve_stage(stage: str) -> Regex:
    """Return the validated regex of `stage`, which is a name with optional rewrites, or a regex."""
    if len(stage) > limits.MAX_PATTERN_CHARACTERS:
        raise PatternError(
            f"The pattern has {len(stage):,} characters, "
            f"longer than the limit of {limits.MAX_PATTERN_CHARACTERS:,}."
        )
    if not isinstance(stage, Regex):
        base_name = stage.partition("+")[0]
        rewrite_suffix = stage.removeprefix(base_name)
        if base_name in PATTERNS and not rewrite_suffix:
            return Regex(PATTERNS[base_name])
        if base_name in PATTERNS and is_rewrite(rewrite_suffix):
            return apply_rewrites([PATTERNS[base_name]], rewrite_suffix)[0]
        if is_rewrite(stage):
            raise PatternError(
                f"{stage} alone only modifies a loaded tokenizer's pattern. Add a name, as in cl100k{stage}."
            )
        if MISTYPED_NAME.fullmatch(stage):
            raise make_unknown_name_error(stage)
        stage = rewrite_set_intersections(stage)  # Skipped for a `Regex`, so saved tokenizers keep their ids.
    check_regex(stage)
    return Regex(stage)


def make_unknown_name_error(pattern_name: str) -> PatternError:
    """Return an error that suggests the name closest to `pattern_name`, or the encoding of a GPT model."""
    normalized_name = re.sub(r"gpt-?(4o|5).*", "o200k", pattern_name.lower())
    normalized_name = re.sub(r"gpt-?[34].*", "cl100k", normalized_name).replace("_base", "")
    suggestions = difflib.get_close_matches(normalized_name, [*PATTERN_NAMES, "+marks"], n=1)
    hint = f"Did you mean {suggestions[0]!r}?" if suggestions else f"The names are {', '.join(PATTERNS)}."
    return PatternError(f"Unknown pattern name {pattern_name!r}. {hint} (Wrap a regex in (?:...).)")


def check_regex(stage: str) -> None:
    """Raise PatternError if `stage` is invalid, too large or reversed, or matches the empty string."""
    try:
        if count_expanded_lexemes(stage) > limits.MAX_PATTERN_EXPANSION:
            raise regex.error(f"its repeats expand to over {limits.MAX_PATTERN_EXPANSION:,} items")
        stage.encode()  # Raises for a lone surrogate.
        compiled_regex = regex.compile(stage)
        empty_match = compiled_regex.match("", timeout=limits.REGEX_TIMEOUT_SECONDS)
    except Exception as error:  # `regex` raises several exception types for malformed patterns.
        raise PatternError(f"The pattern {stage!r:.60} is not a valid regex: {error}.") from None
    if compiled_regex.flags & regex.REVERSE:
        raise PatternError(
            f"The pattern {stage!r:.60} searches in reverse (?r), but text is split from left to right."
        )
    if empty_match:
        raise make_empty_match_error(stage)
