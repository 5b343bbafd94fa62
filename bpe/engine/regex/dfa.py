"""Compile a split pattern to a deterministic finite automaton (DFA), which needs one lookup per character.

A *state* is the list of NFA nodes that a match may have reached, in the order in which a backtracking matcher
would try them. When a node accepts, the nodes after it are dropped. So the DFA finds the same match as
`regex` (leftmost-first), instead of the longest one.
"""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from bpe.batches import Array
from bpe.engine.regex.character_classes import CharacterClass, compute_character_classes
from bpe.engine.regex.errors import UnsupportedSyntaxError, make_empty_match_error
from bpe.engine.regex.nfa import NFA
from bpe.engine.runtime.jit import make_record_dtype

DEAD_STATE, START_STATE = 0, 1
MAX_STATES = 500

TRANSITION_DTYPE = make_record_dtype(next_state=np.uint32, is_accepting=np.uint8, is_chunk_end=np.uint8)

type DFAState = tuple[int, ...]


@dataclass(frozen=True, eq=False)
class DFA:
    """The tables of a compiled regex. Acceptance depends on the next character, to support lookaheads."""

    code_point_classes: Array  # [code point] -> class
    next_state: Array  # [state, class] -> the state after a character of that class
    is_accepting: Array  # [state, next class] -> whether a match ends. The last column is the end of text.

    @cached_property
    def transitions(self) -> Array:
        """A TRANSITION_DTYPE record for each [class, state]. The last row represents the end of the text.

        Where a match ends and cannot continue, the transition ends the chunk and starts the next match.
        """
        is_chunk_end = self.is_accepting[:, :-1] & (self.next_state == DEAD_STATE)
        transitions = np.zeros(self.is_accepting.shape, TRANSITION_DTYPE)
        restart_states = self.next_state[START_STATE]
        transitions["next_state"][:, :-1] = np.where(is_chunk_end, restart_states, self.next_state)
        transitions["is_chunk_end"][:, :-1] = is_chunk_end
        transitions["is_accepting"] = self.is_accepting
        return transitions.T.copy()

    @cached_property
    def safe_boundary_mask(self) -> Array:
        """For each [class, next class], whether dividing a text between the two never changes its chunks."""
        # No match may cross the boundary, or depend on whether the text ends there.
        is_stop = (self.next_state == DEAD_STATE) & (self.is_accepting[:, :-1] == self.is_accepting[:, -1:])
        is_always_stop = np.array([is_stop[states].all(axis=0) for states in self.next_state.T])
        # Unmatched text must not cross the boundary either, so one of the two characters must match alone.
        is_always_match = self.is_accepting[self.next_state[START_STATE]].all(axis=1)
        is_safe: Array = is_always_stop & (is_always_match[None, :] | is_always_match[:, None])
        return is_safe


@lru_cache(maxsize=32)
def compile_dfa(stage_regex: str) -> DFA | None:
    """Compile the validated `stage_regex` to a DFA. Return None if the regex needs backtracking."""
    try:
        nfa = NFA(stage_regex)
        code_point_classes, character_classes = compute_character_classes(stage_regex, nfa.atoms)
        next_state, is_accepting = determinize_nfa(nfa, character_classes)
    except UnsupportedSyntaxError:
        return None
    if is_accepting[START_STATE].any():
        raise make_empty_match_error(stage_regex)
    return DFA(code_point_classes, next_state, is_accepting)


def determinize_nfa(nfa: NFA, character_classes: list[CharacterClass]) -> tuple[Array, Array]:
    """Return `next_state` and `is_accepting` by subset construction, with a row for each reachable state."""
    states: list[DFAState] = [(), (nfa.start,)]
    state_indexes = {state: index for index, state in enumerate(states)}
    next_state, is_accepting = [], []
    for state in states:  # The list grows during the loop.
        # No atom matches at the end of the text, so the empty class represents that position.
        next_classes = [*character_classes, frozenset()]
        transitions = [compute_transition(nfa, state, next_class) for next_class in next_classes]
        for successor, _ in transitions:
            if successor not in state_indexes:
                state_indexes[successor] = len(states)
                states.append(successor)
        if len(states) > MAX_STATES:
            raise UnsupportedSyntaxError(f"The regex needs over {MAX_STATES} DFA states.")
        next_state.append([state_indexes[successor] for successor, _ in transitions[:-1]])
        is_accepting.append([is_match_end for _, is_match_end in transitions])
    return np.array(next_state, np.uint16), np.array(is_accepting)


def compute_transition(nfa: NFA, state: DFAState, next_class: CharacterClass) -> tuple[DFAState, bool]:
    """Return the state after a character of `next_class`, and whether a match ends before that character."""
    next_nodes: dict[int, None] = {}  # An ordered set.
    node_stack, visited_nodes = list(reversed(state)), set()
    while node_stack:
        if (node_index := node_stack.pop()) in visited_nodes:
            continue
        visited_nodes.add(node_index)
        node = nfa.nodes[node_index]
        if node.node_type == "accept":
            return tuple(next_nodes), True
        if node.node_type == "enter" or node.is_backward:
            raise UnsupportedSyntaxError(f"A DFA cannot test more than the next character: {node}.")
        is_match = node.atom in next_class
        if node.node_type == "read":
            if is_match:
                next_nodes[node.successors[0]] = None
        elif node.node_type == "choice" or is_match == (node.node_type == "if"):
            node_stack.extend(reversed(node.successors))
    return tuple(next_nodes), False
