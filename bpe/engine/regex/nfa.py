"""Build a nondeterministic finite automaton (NFA) from a syntax tree, with choices in priority order.

Two matchers are compiled from it: a DFA, and the more general backtracking matcher.
"""

from dataclasses import dataclass, field
from typing import Literal

from bpe.engine.regex.errors import UnsupportedSyntaxError
from bpe.engine.regex.parser import LOOKAROUNDS, SyntaxTree, can_match_empty, parse_regex

MAX_NODES = 4000
ACCEPT_NODE, FAIL_NODE = 0, 1
ANY_CHARACTER = "(?s:.)"
type NodeType = Literal["accept", "read", "if", "unless", "choice", "enter", "commit", "rewind"]


@dataclass
class NFANode:
    """One step of a match. If the step succeeds, the match continues at `successors`, in priority order.

    read         Consume a character that matches `atom`.
    if, unless   Test whether the character matches `atom`, without consuming the character.
    choice       Try two successors in order. With no successors, the match fails.
    enter        Start an atomic group or a lookaround, which ends at a commit or a rewind.
    commit       Discard the alternatives pushed since `enter_node`.
    rewind       Commit, and restore the position at which the group started.
    """

    node_type: NodeType
    successors: list[int] = field(default_factory=list)
    atom: str = ""
    is_backward: bool = False  # Whether `atom` applies to the previous character, as in a lookbehind.
    enter_node: int = 0


class NFA:
    """The NFA of one regex, built from the accept node backward.

    Each `build_` method adds a subtree's nodes, which continue at `successor`, and returns its start node.
    """

    def __init__(self, regex: str) -> None:
        self.nodes = [NFANode("accept"), NFANode("choice")]
        self.start = self.build_subtree(parse_regex(regex), ACCEPT_NODE, is_backward=False)
        self.atoms = sorted({ANY_CHARACTER, *(node.atom for node in self.nodes if node.atom)})

    def add_node(self, node: NFANode) -> int:
        if len(self.nodes) == MAX_NODES:
            raise UnsupportedSyntaxError(f"The regex needs over {MAX_NODES} NFA nodes.")
        self.nodes.append(node)
        return len(self.nodes) - 1

    def build_subtree(self, tree: SyntaxTree, successor: int, is_backward: bool) -> int:
        if tree.node_type == "atom":
            return self.add_node(NFANode("read", [successor], tree.atom, is_backward))
        if tree.node_type == "sequence":
            for child in tree.children if is_backward else reversed(tree.children):
                successor = self.build_subtree(child, successor, is_backward)
            return successor
        if tree.node_type == "choice":
            branches = [self.build_subtree(child, successor, is_backward) for child in tree.children]
            alternative = branches.pop()
            for branch in reversed(branches):
                alternative = self.add_node(NFANode("choice", [branch, alternative]))
            return alternative
        if tree.node_type in LOOKAROUNDS:
            return self.build_lookaround(tree, successor)
        if tree.node_type == "atomic":
            return self.build_atomic_group(tree.children[0], successor, is_backward)
        return self.build_repeat(tree, successor, is_backward)

    def build_lookaround(self, tree: SyntaxTree, successor: int) -> int:
        (body,) = tree.children
        is_positive = "=" in tree.node_type
        is_backward = "<" in tree.node_type
        if body.node_type == "atom":
            node_type: NodeType = "if" if is_positive else "unless"
            return self.add_node(NFANode(node_type, [successor], body.atom, is_backward))
        enter_node = self.add_node(NFANode("enter"))
        exit_node = successor if is_positive else FAIL_NODE
        end_node = self.add_node(NFANode("rewind", [exit_node], enter_node=enter_node))
        start_node = self.build_subtree(body, end_node, is_backward)
        if not is_positive:  # A negative lookaround reaches `successor` only if its body fails.
            start_node = self.add_node(NFANode("choice", [start_node, successor]))
        self.nodes[enter_node].successors = [start_node]
        return enter_node

    def build_atomic_group(self, body: SyntaxTree, successor: int, is_backward: bool) -> int:
        if is_backward:
            raise UnsupportedSyntaxError("An atomic group inside a lookbehind is not supported.")
        if successor == ACCEPT_NODE:  # A match never backtracks into a group at the end of the regex.
            return self.build_subtree(body, successor, is_backward)
        enter_node = self.add_node(NFANode("enter"))
        end_node = self.add_node(NFANode("commit", [successor], enter_node=enter_node))
        self.nodes[enter_node].successors = [self.build_subtree(body, end_node, is_backward)]
        return enter_node

    def build_repeat(self, tree: SyntaxTree, successor: int, is_backward: bool) -> int:
        (body,) = tree.children
        min_count, max_count, mode = tree.quantifier
        if can_match_empty(body):
            raise UnsupportedSyntaxError(f"The operand of the quantifier {tree.quantifier} can be empty.")
        if mode == "+" and body.node_type != "atom":
            greedy_repeat = tree._replace(quantifier=(min_count, max_count, ""))
            return self.build_atomic_group(greedy_repeat, successor, is_backward)
        exit_node = successor
        if mode == "+":  # A possessive repeat may stop early only if it cannot continue.
            exit_node = self.add_node(NFANode("unless", [successor], body.atom, is_backward))
        for _ in range(1 if max_count is None else max_count - min_count):
            choice_node = self.add_node(NFANode("choice"))
            body_node = self.build_subtree(body, choice_node if max_count is None else successor, is_backward)
            branches = [exit_node, body_node] if mode == "?" else [body_node, exit_node]
            self.nodes[choice_node].successors = branches
            successor = choice_node
        for _ in range(min_count):
            successor = self.build_subtree(body, successor, is_backward)
        return successor
