"""Rewrite `&&` in a character set. tiktoken and Hugging Face read it as an intersection; `regex` does not."""

from contextlib import suppress

from bpe.engine.regex.lexer import LEXEME, SET_ITEM


def rewrite_set_intersections(regex: str) -> str:
    r"""Replace each intersection with a lookahead: `[\p{L}&&[^a]]` becomes `(?:(?=[\p{L}])[^a])`."""
    output_regex, remaining_regex = "", regex
    while "&&" in remaining_regex:
        lexeme = next(LEXEME.finditer(remaining_regex))
        lexeme_text, has_intersection = lexeme.group(), False
        if lexeme.lastgroup == "set":
            item_stack = SET_ITEM.findall(remaining_regex)[::-1]  # The next set item is last.
            # If the brackets are unbalanced, an inner `[` is a literal, and the set stays unchanged.
            with suppress(IndexError, RecursionError):
                set_regex, has_intersection = translate_set(item_stack)
        if has_intersection:
            output_regex, remaining_regex = output_regex + set_regex, "".join(reversed(item_stack))
        else:
            output_regex, remaining_regex = output_regex + lexeme_text, remaining_regex[lexeme.end() :]
    return output_regex + remaining_regex


def translate_set(item_stack: list[str]) -> tuple[str, bool]:
    """Pop a character set from `item_stack`. Return an equivalent regex, and whether the set has `&&`."""
    item_stack.pop()
    is_negated = item_stack[-1] == "^" and bool(item_stack.pop())
    operands, has_intersection = [], False
    member_text, nested_sets = "", list[str]()
    while True:
        if (member_text or nested_sets) and (item_stack[-1] == "]" or item_stack[-2:] == ["&", "&"]):
            alternatives = [f"[{member_text}]"] * bool(member_text) + nested_sets
            operands.append(alternatives[0] if len(alternatives) == 1 else f"(?:{'|'.join(alternatives)})")
            member_text, nested_sets = "", []
            if item_stack.pop() == "]":
                break
            item_stack.pop()
            has_intersection = True
        elif item_stack[-1] == "[":
            nested_set, has_nested_intersection = translate_set(item_stack)
            nested_sets.append(nested_set)
            has_intersection |= has_nested_intersection
        else:
            member = item_stack.pop()
            member_text += r"\^" if member == "^" else member
    lookaheads = "".join(f"(?={operand})" for operand in operands[:-1])
    set_regex = f"(?:{lookaheads}{operands[-1]})" if lookaheads else operands[-1]
    if not is_negated:
        return set_regex, has_intersection
    if set_regex.startswith("[") and not set_regex.startswith("[^"):
        return "[^" + set_regex[1:], has_intersection
    return rf"(?:(?!{set_regex})[\s\S])", has_intersection
