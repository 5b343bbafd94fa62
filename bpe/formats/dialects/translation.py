"""Translate a regex between three dialects, which give some of the same syntax different meanings.

bpelab follows the `regex` package, tiktoken uses fancy-regex, and Hugging Face uses Oniguruma. A translation
is never assumed to be correct: `agreement` tests the result in the real library.
"""

import re

from bpe.engine.regex.lexer import SET_ITEM, Lexeme, tokenize_regex
from bpe.engine.regex.set_intersections import rewrite_set_intersections
from bpe.errors import BPEError
from bpe.patterns import Regex

LIBRARY_TITLES = {"tiktoken": "tiktoken", "huggingface": "Hugging Face"}

# For each library, the lexemes that have a different meaning there, and their equivalents in `regex`.
LEXEME_TRANSLATIONS = {
    "tiktoken": {"$": r"\Z"},
    "huggingface": {"$": r"(?![^\n])", "^": r"(?:\A|(?<=\n)(?!\Z))", r"\Z": "$", r"\h": "[0-9A-Fa-f]"},
}
# No newline can follow `\s++`, so a following `$` means the end of the text in every dialect.
POSSESSIVE_WHITESPACE = [Lexeme("escape", r"\s"), Lexeme("repeat", "++")]
COUNTED_REPEAT = re.compile(r"\{.*\}")
POSSESSIVE_COUNTED_REPEAT = re.compile(r"\{.*\}\+")
LAZY_EXACT_REPEAT = re.compile(r"\{\d+\}\?")


def get_library_title(library: str) -> str:
    """Return the display name of `library`. Raise BPEError if `library` is unknown."""
    if library not in LIBRARY_TITLES:
        raise BPEError(f"Unknown library {library!r}. Choose {' or '.join(LIBRARY_TITLES)}.")
    return LIBRARY_TITLES[library]


def translate_to_library(stage: str, library: str) -> str:
    r"""Translate `stage` for `library`. For Hugging Face, `\p{N}{1,3}+` becomes `(?>\p{N}{1,3})`."""
    if library == "tiktoken":
        return str(stage)
    output_lexemes: list[Lexeme] = []
    for lexeme in tokenize_regex(stage):
        if lexeme.kind == "repeat" and POSSESSIVE_COUNTED_REPEAT.fullmatch(lexeme.text):
            wrap_last_operand(output_lexemes, "(?>", lexeme.text[:-1])
        elif lexeme.kind == "repeat" and LAZY_EXACT_REPEAT.fullmatch(lexeme.text):
            output_lexemes.append(Lexeme("repeat", lexeme.text[:-1]))
        elif lexeme.kind in ("set", "escape"):
            output_lexemes.append(Lexeme(lexeme.kind, SET_ITEM.sub(add_escape_braces, lexeme.text)))
        else:
            output_lexemes.append(lexeme)
    return "".join(lexeme.text for lexeme in output_lexemes)


def translate_from_library(library_regex: str, library: str) -> Regex:
    r"""Return `library_regex` in bpelab's dialect. Hugging Face's `\p{N}{1,3}+` means `(?:\p{N}{1,3})+`."""
    unbraced_regex = SET_ITEM.sub(remove_escape_braces, library_regex)
    flat_regex = flatten_nested_sets(rewrite_set_intersections(unbraced_regex))
    translations = LEXEME_TRANSLATIONS[library]
    is_oniguruma = library == "huggingface"
    lexemes: list[Lexeme] = []
    for lexeme_kind, text in tokenize_regex(flat_regex):
        has_repeat_modifier = POSSESSIVE_COUNTED_REPEAT.fullmatch(text) or LAZY_EXACT_REPEAT.fullmatch(text)
        if text in translations and not (text == "$" and lexemes[-2:] == POSSESSIVE_WHITESPACE):
            lexemes.append(Lexeme("single", translations[text]))
        elif is_oniguruma and has_repeat_modifier:  # Oniguruma reads the modifier as a second quantifier.
            wrap_last_operand(lexemes, "(?:", text[:-1])
            lexemes.append(Lexeme(lexeme_kind, text[-1]))
        elif is_oniguruma and lexeme_kind in ("open", "flags") and re.fullmatch(r"\(\?[imx-]+[:)]", text):
            lexemes.append(Lexeme(lexeme_kind, text.replace("m", "s")))  # Oniguruma's (?m) is `regex`'s (?s).
        elif lexeme_kind == "close" and is_in_atomic_counted_repeat(lexemes):  # (?>a{1,3}) becomes a{1,3}+.
            lexemes[-3:] = [lexemes[-2], Lexeme("repeat", lexemes[-1].text + "+")]
        else:
            lexemes.append(Lexeme(lexeme_kind, text))
    return Regex("".join(lexeme.text for lexeme in lexemes))


def is_in_atomic_counted_repeat(lexemes: list[Lexeme]) -> bool:
    """Return whether `lexemes` ends with an unclosed group such as `(?>a{1,3}`."""
    return (
        len(lexemes) >= 3 and lexemes[-3].text == "(?>" and bool(COUNTED_REPEAT.fullmatch(lexemes[-1].text))
    )


def wrap_last_operand(lexemes: list[Lexeme], group_opening: str, quantifier: str) -> None:
    """Append `quantifier` to the last atom or group of `lexemes`, and wrap both in a new group."""
    start, depth = len(lexemes), 0
    while start > 0:
        start -= 1
        depth += (lexemes[start].kind == "close") - (lexemes[start].kind == "open")
        if depth == 0:
            break
    lexemes.insert(start, Lexeme("open", group_opening))
    lexemes += [Lexeme("repeat", quantifier), Lexeme("close", ")")]


def add_escape_braces(match: re.Match[str]) -> str:
    r"""Convert `\xE9` and `\U000000E9` to `\x{E9}`. In Oniguruma `\xE9` is a byte, and `\U` is invalid."""
    if re.fullmatch(r"\\(x[89A-Fa-f]\w|U\w{8})", match[0]):
        return rf"\x{{{int(match[0][2:], 16):X}}}"
    return match[0]


def remove_escape_braces(match: re.Match[str]) -> str:
    r"""Convert `\x{E9}`, which `regex` does not support, to `\U000000E9`."""
    return rf"\U{int(match[0][3:-1], 16):08X}" if match[0].startswith(r"\x{") else match[0]


def flatten_nested_sets(library_regex: str) -> str:
    r"""Convert `[^\s[.,]]` to `[^\s.,]`. Both libraries support nested sets, but `regex` does not."""
    set_items = SET_ITEM.findall(library_regex)
    output_items: list[str] = []
    depth = 0
    for index, set_item in enumerate(set_items):
        if set_item == "[":
            if depth and set_items[index + 1 : index + 2] == ["^"]:
                return library_regex  # A negated inner set cannot be flattened: `compare_splits` rejects it.
            depth += 1
            if depth > 1:
                continue
        elif set_item == "]" and depth and output_items[-1] != "[" and output_items[-2:] != ["[", "^"]:
            depth -= 1
            if depth:
                continue
        output_items.append(set_item)
    return "".join(output_items)
