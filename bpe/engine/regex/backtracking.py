r"""A backtracking matcher, for patterns that a DFA cannot match: lookarounds, `\b`, `\X` and atomic groups.

Most NFA nodes depend only on a position's *context*: the classes of the characters before and after it. So a
table holds, for each context and each node, the first *instruction* that has an effect. Branches that cannot
start there and one-character lookarounds then cost nothing, so a match takes about one step per character.
"""

from functools import lru_cache
from graphlib import TopologicalSorter
from typing import NamedTuple

import numpy as np

from bpe.batches import Array, Pieces
from bpe.engine.regex.character_classes import CharacterClass, compute_character_classes
from bpe.engine.regex.errors import UnsupportedSyntaxError, make_empty_match_error
from bpe.engine.regex.nfa import NFA, NFANode
from bpe.engine.regex.utf8 import decode_character
from bpe.engine.runtime.jit import call_without_dispatch, inline, kernel, make_record_dtype

FAIL, FORWARD, BACKWARD, JUMP, ACCEPT, ENTER, COMMIT, REWIND = range(8)
OPERATIONS = {"accept": ACCEPT, "enter": ENTER, "commit": COMMIT, "rewind": REWIND}
NO_ALTERNATIVE = 0xFFFF
# Push `alternative`, perform `operation`, and continue at the node `next_node`.
INSTRUCTION_DTYPE = make_record_dtype(
    operation=np.uint8, next_node=np.uint16, alternative=np.uint16, enter_node=np.uint16
)
ALTERNATIVE_DTYPE = make_record_dtype(node=np.uint32, position=np.uint32)
GROUP_START_DTYPE = make_record_dtype(stack_size=np.uint32, position=np.uint32)

MAX_TABLE_SIZE = 1 << 22
# Beyond the step limit, the caller falls back to `regex`, which detects some repeated work and has a timeout.
BASE_STEP_LIMIT, STEP_LIMIT_PER_BYTE = 100_000, 100
NO_MATCH, OVER_STEP_LIMIT, EMPTY_MATCH = -1, -2, -3


class Backtracker(NamedTuple):
    """The tables of a regex that is compiled for the backtracking matcher."""

    code_point_classes: Array  # [code point] -> class. An extra class represents both ends of the text.
    class_count: int
    instructions: Array  # [context, node], where a context is previous class * class_count + next class
    start_node: int


class MatchBuffers(NamedTuple):
    contexts: Array  # [character position] -> previous class * class_count + next class
    byte_offsets: Array  # [character position] -> the byte offset in the text that is being split
    stack: Array  # The alternatives that remain to be tried.
    group_starts: Array  # [enter node] -> the stack size and the position at which the group started


@lru_cache(maxsize=32)
def compile_backtracker(stage_regex: str) -> Backtracker | None:
    """Compile `stage_regex` for the backtracking matcher. Return None if its syntax is unsupported."""
    try:
        nfa = NFA(stage_regex)
        code_point_classes, character_classes = compute_character_classes(stage_regex, nfa.atoms)
        character_classes.append(frozenset())  # No atom matches beyond the ends of the text.
        instructions = build_instruction_table(nfa, character_classes)
        return Backtracker(code_point_classes, len(character_classes), instructions, nfa.start)
    except UnsupportedSyntaxError:
        return None


def build_instruction_table(nfa: NFA, character_classes: list[CharacterClass]) -> Array:
    """Return the instruction for each [context, node] of `nfa`, building the nodes in topological order."""
    nodes = dict(enumerate(nfa.nodes))
    class_count = len(character_classes)
    dependencies = {index: node.successors for index, node in nodes.items() if node.node_type != "read"}
    if len(nodes) * class_count**2 > MAX_TABLE_SIZE:
        raise UnsupportedSyntaxError(f"The regex needs over {MAX_TABLE_SIZE} instructions.")
    instructions = np.zeros((len(nodes), class_count, class_count), INSTRUCTION_DTYPE)
    for index in TopologicalSorter(dict.fromkeys(nodes, ()) | dependencies).static_order():
        instructions[index] = build_node_instructions(index, nodes[index], instructions, character_classes)
    return instructions.reshape(len(nodes), -1).T.copy()


def build_node_instructions(
    node_index: int, node: NFANode, instruction_table: Array, character_classes: list[CharacterClass]
) -> Array:
    """Return the instruction of `node` for each pair of previous and next character class."""
    failure = make_instruction(FAIL)
    next_node = node.successors[0] if node.successors else node_index
    if node.node_type == "choice":
        return build_choice_instructions(node.successors, instruction_table)
    if node.node_type == "enter":
        is_failure = instruction_table[next_node]["operation"] == FAIL
        return np.where(is_failure, failure, make_instruction(ENTER, next_node, node_index))
    if node.node_type in OPERATIONS:
        return make_instruction(OPERATIONS[node.node_type], next_node, enter_node=node.enter_node)
    is_match = np.array([node.atom in character_class for character_class in character_classes])
    is_match = is_match[:, None] if node.is_backward else is_match[None, :]
    if node.node_type == "read":
        operation = BACKWARD if node.is_backward else FORWARD
        return np.where(is_match, make_instruction(operation, next_node), failure)
    return np.where(is_match == (node.node_type == "if"), instruction_table[next_node], failure)


def build_choice_instructions(successors: list[int], instruction_table: Array) -> Array:
    """Return a choice node's instructions: try `successors[0]`, and backtrack to `successors[1]`."""
    if not successors:
        return make_instruction(FAIL)
    preferred_branch, fallback_branch = instruction_table[successors[0]], instruction_table[successors[1]]
    # An instruction pushes only one alternative, so emit a jump if the preferred branch already pushes.
    jump = make_instruction(JUMP, successors[0])
    instructions = np.where(preferred_branch["alternative"] == NO_ALTERNATIVE, preferred_branch, jump)
    instructions["alternative"] = successors[1]
    instructions = np.where(fallback_branch["operation"] == FAIL, preferred_branch, instructions)
    return np.where(preferred_branch["operation"] == FAIL, fallback_branch, instructions)


def make_instruction(operation: int, next_node: int = 0, enter_node: int = 0) -> Array:
    return np.array((operation, next_node, NO_ALTERNATIVE, enter_node), INSTRUCTION_DTYPE)


def split_with_backtracker(stage_regex: str, pieces: Pieces) -> Array | None:
    """Return the chunk bounds, or None if `stage_regex` has unsupported syntax or exceeds the step limit."""
    backtracker = compile_backtracker(stage_regex)
    if backtracker is None:
        return None
    text_bytes, bounds = pieces
    capacity = int(np.diff(bounds).max(initial=0)) + 1
    node_count = backtracker.instructions.shape[1]
    buffers = MatchBuffers(
        contexts=np.empty(capacity, np.uint16),
        byte_offsets=np.empty(capacity, np.uint32),
        stack=np.empty(2 * capacity + node_count, ALTERNATIVE_DTYPE),
        group_starts=np.empty(node_count, GROUP_START_DTYPE),
    )
    chunk_bounds = np.empty(len(text_bytes), np.int64)
    bound_count = call_without_dispatch(
        write_backtracking_chunk_bounds, backtracker, buffers, text_bytes, bounds, chunk_bounds
    )
    if bound_count == EMPTY_MATCH:
        raise make_empty_match_error(stage_regex)
    return None if bound_count == OVER_STEP_LIMIT else chunk_bounds[:bound_count]


@kernel
def write_backtracking_chunk_bounds(
    backtracker: Backtracker, buffers: MatchBuffers, text_bytes: bytes, bounds: Array, chunk_bounds: Array
) -> int:
    """Split `text_bytes` into `chunk_bounds`. Return the bound count, OVER_STEP_LIMIT or EMPTY_MATCH."""
    chunk_bounds[0] = 0
    bound_count = 1
    remaining_steps = BASE_STEP_LIMIT + STEP_LIMIT_PER_BYTE * len(text_bytes)
    for piece_index in range(len(bounds) - 1):
        character_count = classify_characters(
            backtracker, buffers, text_bytes, bounds[piece_index], bounds[piece_index + 1]
        )
        position, is_in_gap = 0, False
        while position <= character_count:
            match_end, remaining_steps = match_at_position(backtracker, buffers, position, remaining_steps)
            if match_end == OVER_STEP_LIMIT:
                return OVER_STEP_LIMIT
            if match_end == position:
                return EMPTY_MATCH
            if position == character_count:
                break
            if match_end == NO_MATCH and is_in_gap:  # Unmatched characters form one chunk.
                bound_count -= 1
            is_in_gap = match_end == NO_MATCH
            position = position + 1 if is_in_gap else match_end
            chunk_bounds[bound_count] = bounds[piece_index] + buffers.byte_offsets[position]
            bound_count += 1
    return bound_count


@inline
def classify_characters(
    backtracker: Backtracker, buffers: MatchBuffers, text_bytes: bytes, start: int, end: int
) -> int:
    """Write the context and offset of each character of `text_bytes[start:end]`. Return their count."""
    boundary_class = previous_class = backtracker.class_count - 1
    character_count, offset = 0, start
    while offset < end:
        code_point, byte_count = decode_character(text_bytes, offset)
        next_class = int(np.int64(backtracker.code_point_classes[np.uint32(code_point)]))
        buffers.contexts[np.uint64(character_count)] = previous_class * backtracker.class_count + next_class
        character_count += 1
        offset += byte_count
        previous_class = next_class
        buffers.byte_offsets[np.uint64(character_count)] = offset - start
    buffers.contexts[character_count] = previous_class * backtracker.class_count + boundary_class
    return character_count


@inline
def match_at_position(
    backtracker: Backtracker, buffers: MatchBuffers, position: int, remaining_steps: int
) -> tuple[int, int]:
    """Return the end of the match at `position` (or NO_MATCH or OVER_STEP_LIMIT), and `remaining_steps`."""
    contexts, _, stack, group_starts = buffers
    node_index, stack_size = np.uint32(backtracker.start_node), 0
    while True:
        instruction = backtracker.instructions[contexts[np.uint64(position)]][node_index]
        remaining_steps -= 1
        if remaining_steps < 0 or stack_size == len(stack):
            return OVER_STEP_LIMIT, remaining_steps
        # Push without a branch, for speed: `stack_size` increases only if there is an alternative.
        stack_top = stack[np.uint64(stack_size)]
        stack_top.node, stack_top.position = instruction.alternative, position
        stack_size += int(instruction.alternative != NO_ALTERNATIVE)
        node_index = np.uint32(instruction.next_node)
        if instruction.operation == FORWARD:
            position += 1
        elif instruction.operation == ACCEPT:
            return position, remaining_steps
        elif instruction.operation == BACKWARD:
            position -= 1
        elif instruction.operation == ENTER:
            group_starts[instruction.enter_node].stack_size = stack_size
            group_starts[instruction.enter_node].position = position
        elif instruction.operation in (COMMIT, REWIND):
            stack_size = int(np.int64(group_starts[instruction.enter_node].stack_size))
            if instruction.operation == REWIND:
                position = int(np.int64(group_starts[instruction.enter_node].position))
        elif instruction.operation == FAIL:
            if stack_size == 0:
                return NO_MATCH, remaining_steps
            stack_size -= 1
            node_index = np.uint32(stack[stack_size].node)
            position = int(np.int64(stack[stack_size].position))
