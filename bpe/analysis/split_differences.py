"""Find short texts that two patterns split differently, or prove from their DFAs that there are none."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import combinations, islice

from bpe.analysis.regex_test_texts import generate_test_texts, select_class_representatives
from bpe.engine.regex.dfa import DFA, START_STATE, compile_dfa
from bpe.patterns import Pattern, resolve_stages
from bpe.pretokenization.stages import split

REALISTIC_TEXTS = ("2024", "I'M", "don't", "camelCase", "a/b", "a\r\n\r\nb", "a   b")  # Always tested.
MAX_SEARCH_RESULTS = 5
MAX_STATE_PAIRS = 20_000


@dataclass(frozen=True)
class SplitDifference:
    """A text, and its chunks under each of two patterns."""

    text: str
    chunks: list[str]
    other_chunks: list[str]


def find_split_differences(
    pattern: Pattern, other_pattern: Pattern
) -> tuple[tuple[SplitDifference, ...], bool]:
    """Return differently split texts, shortest first, and whether the patterns are proved equivalent."""
    stages, other_stages = resolve_stages(pattern), resolve_stages(other_pattern)
    if stages == other_stages:
        return (), True
    all_stages = (*stages, *other_stages)
    dfas = [dfa for dfa in map(compile_dfa, all_stages) if dfa]
    search_results = [search_product_automaton(*dfa_pair) for dfa_pair in combinations(dfas, 2)]
    if len(all_stages) == len(dfas) == 2 and search_results == [([], True)]:
        return (), True

    def iter_differences(texts: Iterable[str]) -> Iterator[SplitDifference]:
        for text in texts:
            chunks, other_chunks = split(text, stages), split(text, other_stages)
            if chunks != other_chunks:
                yield SplitDifference(text, chunks, other_chunks)

    # Different matches can still give equal chunks, since unmatched text is also a chunk, so test each text.
    candidates = sorted(dict.fromkeys(text for texts, _ in search_results for text in texts), key=len)
    differences = select_minimal_differences(iter_differences(candidates))
    if not differences:
        differences = select_minimal_differences(iter_differences(generate_test_texts(all_stages)))
    differences += iter_differences(REALISTIC_TEXTS)
    differences_by_text = {difference.text: difference for difference in differences}
    return tuple(sorted(differences_by_text.values(), key=lambda difference: len(difference.text))), False


def select_minimal_differences(differences: Iterable[SplitDifference]) -> list[SplitDifference]:
    """Return the first MAX_SEARCH_RESULTS differences whose texts contain no earlier difference's text."""
    minimal_differences: list[SplitDifference] = []
    for difference in islice(differences, 20 * MAX_SEARCH_RESULTS):
        if not any(previous.text in difference.text for previous in minimal_differences):
            minimal_differences.append(difference)
    return minimal_differences[:MAX_SEARCH_RESULTS]


def search_product_automaton(dfa: DFA, other_dfa: DFA) -> tuple[list[str], bool]:
    """Search two DFAs' state pairs breadth first, for texts whose first matches end at different offsets.

    Return those texts, and whether the search was exhaustive. An exhaustive search that finds no text proves
    that the DFAs are equivalent.
    """
    alphabet = [
        (character, dfa.code_point_classes[ord(character)], other_dfa.code_point_classes[ord(character)])
        for character in select_class_representatives([dfa, other_dfa])
    ]
    # A product state holds both DFA states, and whether the latest matches end at different offsets.
    start_state = (START_STATE, START_STATE, False)
    queue, visited_states = [(start_state, "")], {start_state}
    texts: list[str] = []
    for (state, other_state, has_different_ends), text in queue:  # The queue grows during the loop.
        if len(queue) > MAX_STATE_PAIRS:
            return texts, False
        is_accepting = dfa.is_accepting[state, -1]
        is_other_accepting = other_dfa.is_accepting[other_state, -1]
        if has_different_match_ends(is_accepting, is_other_accepting, has_different_ends):
            texts.append(text)
        for character, class_index, other_class_index in alphabet:
            is_accepting = dfa.is_accepting[state, class_index]
            is_other_accepting = other_dfa.is_accepting[other_state, other_class_index]
            successor = (
                int(dfa.next_state[state, class_index]),
                int(other_dfa.next_state[other_state, other_class_index]),
                has_different_match_ends(is_accepting, is_other_accepting, has_different_ends),
            )
            if successor not in visited_states:
                visited_states.add(successor)
                queue.append((successor, text + character))
    return texts, True


def has_different_match_ends(is_accepting: bool, is_other_accepting: bool, had_different_ends: bool) -> bool:
    """Return whether the two latest matches end at different offsets, after one more transition."""
    if is_accepting or is_other_accepting:
        return bool(is_accepting != is_other_accepting)
    return had_different_ends
