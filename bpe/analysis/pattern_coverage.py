"""Find the shortest text that a pattern does not match completely. tiktoken drops unmatched characters."""

from collections.abc import Sequence
from typing import NamedTuple

import regex

from bpe import limits
from bpe.analysis.regex_test_texts import generate_test_texts, select_class_representatives
from bpe.engine.regex.dfa import DFA, START_STATE, compile_dfa
from bpe.engine.regex.errors import make_timeout_error
from bpe.engine.regex.unicode16 import substitute_newer_characters
from bpe.patterns import Pattern, resolve_stages


class CoverageResult(NamedTuple):
    """Whether a pattern matches every character of every text, with a counterexample if it does not."""

    text: str | None  # A counterexample, or None if the pattern covers all text.
    lost: str  # The characters of `text` that are in no match.
    proved: bool  # True if the DFA proves the result for all texts, False if only short texts were searched.


def uncovered_text(pattern: Pattern) -> CoverageResult:
    r"""Return the shortest text with a character that no stage matches: for `\S+` it is `" "`."""
    stages = resolve_stages(pattern)
    counterexamples = [find_shortest_nonmatching_text(dfa) for dfa in map(compile_dfa, stages) if dfa]
    if None in counterexamples:  # One stage alone covers all text.
        return CoverageResult(None, "", proved=True)
    is_proved = len(stages) == len(counterexamples) == 1
    candidates = [text for text in counterexamples if text]
    if not is_proved:
        candidates = sorted([*generate_test_texts(stages), *candidates], key=len)
    for text in candidates:
        if unmatched_characters := find_unmatched_characters(text, stages):
            return CoverageResult(text, unmatched_characters, is_proved)
    return CoverageResult(None, "", proved=False)


def find_shortest_nonmatching_text(dfa: DFA) -> str | None:
    """Return the shortest text at whose start `dfa` finds no match, or None.

    Every text with an unmatched character has such a text as a suffix, so None proves full coverage.
    """
    characters = select_class_representatives([dfa])
    characters_by_class = {dfa.code_point_classes[ord(character)]: character for character in characters}
    queue, visited_states = [(START_STATE, "")], set()
    for state, prefix in queue:  # Breadth-first search: the queue grows during the loop.
        for class_index, character in characters_by_class.items():
            successor = int(dfa.next_state[state, class_index])
            if dfa.is_accepting[state, class_index] or successor in visited_states:
                continue
            if not dfa.is_accepting[successor, -1]:
                return prefix + character
            visited_states.add(successor)
            queue.append((successor, prefix + character))
    return None


def find_unmatched_characters(text: str, stages: Sequence[str]) -> str:
    """Return the characters of `text` that no regex matches. Each stage gets the previous stage's gaps."""
    if not stages or not text:
        return text
    stage_regex = stages[0]
    substituted_text = substitute_newer_characters(text, stage_regex)
    try:
        matches = list(regex.finditer(stage_regex, substituted_text, timeout=limits.REGEX_TIMEOUT_SECONDS))
    except TimeoutError:
        raise make_timeout_error(stage_regex) from None
    gap_bounds = [0, *(bound for match in matches for bound in match.span()), len(text)]
    gaps = zip(gap_bounds[::2], gap_bounds[1::2], strict=True)
    return "".join(find_unmatched_characters(text[start:end], stages[1:]) for start, end in gaps)
