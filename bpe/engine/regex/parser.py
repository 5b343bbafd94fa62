"""Parse a regex into a syntax tree whose leaves are *atoms*: regexes that match exactly one character.

Only the syntax that split patterns use is supported. Anything else, such as a backreference, raises
`UnsupportedSyntaxError`, and the `regex` package runs the pattern instead.
"""

import re
from typing import NamedTuple

from bpe.engine.regex.errors import UnsupportedSyntaxError
from bpe.engine.regex.lexer import Lexeme, parse_quantifier, tokenize_regex

MAX_GROUP_DEPTH = 50
ATOM_ESCAPE = re.compile(r"\\([pPNxuU].+|[dDsSwWhafnrtv]|[^A-Za-z0-9])", re.DOTALL)
SUPPORTED_FLAGS = re.compile(r"\(\?([ims]*)(?:-([ims]+))?[:)]")
CAPTURE_GROUP = re.compile(r"\((\?P?<\w+>)?")
LOOKAROUNDS = ("(?=", "(?!", "(?<=", "(?<!")

# The rules of Unicode's UAX #29 under which a character continues the grapheme before it.
CONTROL = r"\p{GCB=Control}\r\n"
GRAPHEME_CONTINUATIONS = (
    r"[\p{GCB=Extend}\p{GCB=ZWJ}\p{GCB=SpacingMark}]",
    rf"(?<=\p{{GCB=Prepend}})[^{CONTROL}]",
    # Hangul syllables
    r"(?<=\p{GCB=L})[\p{GCB=L}\p{GCB=V}\p{GCB=LV}\p{GCB=LVT}]",
    r"(?<=[\p{GCB=LV}\p{GCB=V}])[\p{GCB=V}\p{GCB=T}]",
    r"(?<=[\p{GCB=LVT}\p{GCB=T}])\p{GCB=T}",
    # A consonant after a virama, an emoji after a joiner, and the second half of a flag
    r"(?=\p{InCB=Consonant})(?<=\p{InCB=Linker}\p{InCB=Extend}*)\p{InCB=Consonant}",
    r"(?=\p{ExtPict})(?<=\p{ExtPict}\p{GCB=Extend}*\p{GCB=ZWJ})\p{ExtPict}",
    r"(?=\p{GCB=RI})(?<=(?<!\p{GCB=RI})(?:\p{GCB=RI}{2})*\p{GCB=RI})\p{GCB=RI}",
)
# Anchors and escapes that are expanded into more basic syntax.
MACROS = {
    "^": r"\A",
    r"\A": r"(?<!(?s:.))",
    r"\Z": r"(?!(?s:.))",
    r"\z": r"\Z",
    "$": r"\Z|(?=\n)(?=\n\Z)",
    r"\b": r"\m|\M",
    r"\B": r"(?<=\w)(?=\w)|(?<!\w)(?!\w)",
    r"\m": r"(?<!\w)(?=\w)",
    r"\M": r"(?<=\w)(?!\w)",
    r"\X": rf"(?>(?s:.)(?:(?<=\r)\n|(?<![{CONTROL}])(?:{'|'.join(GRAPHEME_CONTINUATIONS)}))*)",
}
MULTILINE_MACROS = MACROS | {"^": r"(?<![^\n])", "$": r"(?![^\n])"}


class SyntaxTree(NamedTuple):
    """A node of a parsed regex."""

    node_type: str  # "atom", "sequence", "choice", "repeat", "atomic", or one of LOOKAROUNDS.
    atom: str = ""
    children: tuple[SyntaxTree, ...] = ()
    quantifier: tuple[int, int | None, str] = (1, 1, "")  # As returned by `parse_quantifier`.


def parse_regex(regex: str) -> SyntaxTree:
    """Return the syntax tree of `regex`. Raise UnsupportedSyntaxError for unsupported syntax."""
    lexeme_stack = [Lexeme("close", ")"), *reversed(tokenize_regex(regex))]
    flags = apply_flag_group("", lexeme_stack.pop().text) if lexeme_stack[-1].kind == "flags" else ""
    return parse_choice(lexeme_stack, flags, depth=0)


def parse_choice(lexeme_stack: list[Lexeme], flags: str, depth: int) -> SyntaxTree:
    """Pop and parse an alternation from `lexeme_stack`, up to and including its closing parenthesis."""
    if depth > MAX_GROUP_DEPTH:
        raise UnsupportedSyntaxError(f"The group depth {depth} is over the limit of {MAX_GROUP_DEPTH}.")
    branches: list[list[SyntaxTree]] = [[]]
    while (lexeme := lexeme_stack.pop()).kind != "close":
        if lexeme.kind == "bar":
            branches.append([])
        elif lexeme.kind == "repeat" and branches[-1]:
            body, quantifier = branches[-1].pop(), parse_quantifier(lexeme.text)
            branches[-1].append(SyntaxTree("repeat", children=(body,), quantifier=quantifier))
        elif lexeme.kind == "open":
            branches[-1].append(parse_group(lexeme.text, lexeme_stack, flags, depth + 1))
        else:
            branches[-1].append(parse_leaf(lexeme, flags))
    return join_trees("choice", list(map(build_sequence, branches)))


def parse_group(group_opening: str, lexeme_stack: list[Lexeme], flags: str, depth: int) -> SyntaxTree:
    """Parse the rest of a group that starts with `group_opening`, such as `(?:` or `(?=`."""
    if group_opening.endswith(":"):
        return parse_choice(lexeme_stack, apply_flag_group(flags, group_opening), depth)
    is_supported = group_opening in (*LOOKAROUNDS, "(?>") or CAPTURE_GROUP.fullmatch(group_opening)
    if not is_supported or lexeme_stack[-1].kind == "repeat":  # "repeat" is the `*` in `(*SKIP)`.
        raise UnsupportedSyntaxError(f"The group that starts with {group_opening!r} is not supported.")
    body = parse_choice(lexeme_stack, flags, depth)
    if group_opening in LOOKAROUNDS:
        return SyntaxTree(group_opening, children=(body,))
    if group_opening != "(?>":
        return body
    if body.node_type == "repeat" and body.quantifier[2] != "?":  # `(?>a+)` is `a++`.
        return body._replace(quantifier=(*body.quantifier[:2], "+"))
    return SyntaxTree("atomic", children=(body,))


def parse_leaf(lexeme: Lexeme, flags: str) -> SyntaxTree:
    lexeme_type, lexeme_text = lexeme
    if lexeme_text in MACROS:
        return parse_regex((MULTILINE_MACROS if "m" in flags else MACROS)[lexeme_text])
    is_single_character = lexeme_type == "single" and lexeme_text != "{"
    if is_single_character or lexeme_type == "set" or ATOM_ESCAPE.fullmatch(lexeme_text):
        return SyntaxTree("atom", f"(?{flags}:{lexeme_text})")
    raise UnsupportedSyntaxError(f"The lexeme {lexeme_text!r} is not supported.")


def apply_flag_group(flags: str, flag_group: str) -> str:
    """Return `flags` after applying `flag_group`: for example, `(?i-s:` adds i and removes s."""
    match = SUPPORTED_FLAGS.fullmatch(flag_group)
    if not match:
        raise UnsupportedSyntaxError(f"The flag group {flag_group!r} is not supported.")
    return "".join(sorted(set(flags + match[1]) - set(match[2] or "")))


def build_sequence(trees: list[SyntaxTree]) -> SyntaxTree:
    """Concatenate `trees`. An atom after single-atom lookaheads, such as `(?!a)[a-z]`, becomes one atom."""
    if trees and trees[-1].node_type == "atom" and all(map(is_atom_lookahead, trees[:-1])):
        conditions = "".join(f"{tree.node_type}{tree.children[0].atom})" for tree in trees[:-1])
        return SyntaxTree("atom", conditions + trees[-1].atom)
    return join_trees("sequence", trees)


def is_atom_lookahead(tree: SyntaxTree) -> bool:
    return tree.node_type in ("(?=", "(?!") and tree.children[0].node_type == "atom"


def join_trees(node_type: str, trees: list[SyntaxTree]) -> SyntaxTree:
    return trees[0] if len(trees) == 1 else SyntaxTree(node_type, children=tuple(trees))


def can_match_empty(tree: SyntaxTree) -> bool:
    if tree.node_type == "repeat":
        return tree.quantifier[0] == 0 or can_match_empty(tree.children[0])
    if tree.node_type == "choice":
        return any(map(can_match_empty, tree.children))
    if tree.node_type in LOOKAROUNDS:
        return True
    return tree.node_type != "atom" and all(map(can_match_empty, tree.children))
