"""Generate short test inputs for a pattern, from the characters that the pattern distinguishes."""

import random
import re
import string
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain, product

import numpy as np
import regex

from bpe.engine.regex.dfa import DFA
from bpe.engine.regex.lexer import find_literal_code_points, parse_quantifier, tokenize_regex
from bpe.engine.regex.unicode16 import CODE_POINT_COUNT, compute_match_mask

# Unusual whitespace, joiners, characters with irregular case folding, and samples of many scripts.
EDGE_CASE_CHARACTERS = (
    "\u1680\u2003\u2028\u2029\u3000\u180e\u200b\u200c\u200d\ufeff\ufe0f\u203f\u24b6\u2167"
    "\u017f\u212a\u0130\u0131\u1e9e\ufb06\u03c2\u03a3\u0416\u0436\u05d0\u0628\u064e\u0663\u0915\u093f\u094d"
    "\u0967\u0e01\u0e31\u3042\u30a2\u4e2d\uac00\uff11\U0001f600\U00020000\U0010ffff"
)
MAX_REPRESENTATIVES = 24  # Runs and pairs are generated from this many character classes.
EXHAUSTIVE_CLASS_COUNT = 5  # Every text of up to four characters is generated from this many classes.
MAX_RUN_LENGTH = 40
RANDOM_TEXT_COUNT = 400
BRANCH_TEXT_COUNT = 400


@cache
def get_base_alphabet() -> str:
    """Return the default test characters: Latin-1, EDGE_CASE_CHARACTERS and one per general category."""
    characters_by_category = {
        unicodedata.category(character): character for character in map(chr, range(0x2100, 0x100, -1))
    }
    del characters_by_category["Cn"]  # A newer Unicode version may assign an unassigned code point.
    return (
        f"a1 \n.{string.ascii_lowercase}A\u0301"
        + "".join(map(chr, [*range(33, 256), *range(33)]))
        + EDGE_CASE_CHARACTERS
        + "".join(characters_by_category.values())
    )


def select_class_representatives(dfas: Sequence[DFA]) -> list[str]:
    """Return a character for each combination of the DFAs' classes, from the base alphabet if possible."""
    is_range_start = np.zeros(CODE_POINT_COUNT, bool)
    is_range_start[[0, 0xE000]] = True
    for dfa in dfas:
        is_range_start[1:] |= dfa.code_point_classes[1:] != dfa.code_point_classes[:-1]
    is_range_start[0xD800:0xE000] = False  # A valid text has no surrogates.
    representatives: dict[tuple[int, ...], str] = {}
    for character in chain(get_base_alphabet(), map(chr, np.flatnonzero(is_range_start).tolist())):
        representatives.setdefault(tuple(dfa.code_point_classes[ord(character)] for dfa in dfas), character)
    return list(representatives.values())


def list_atoms(stage_regex: str) -> list[str]:
    """Return the distinct lexemes of `stage_regex` that may match a single character."""
    lexemes = dict.fromkeys(tokenize_regex(stage_regex))
    return [text for lexeme_type, text in lexemes if lexeme_type in ("set", "escape", "single")]


def generate_test_texts(stages: Sequence[str], priority_characters: str = "") -> list[str]:
    """Return deterministic test texts for `stages`, shortest first. Many contain `priority_characters`."""
    combined_regex = "|".join(stages)
    alphabet = build_test_alphabet(combined_regex, priority_characters)
    flags = "i" if re.search(r"\(\?[a-z]*i", combined_regex) else ""
    atom_masks = {atom: try_match_atom(f"(?{flags}:{atom})", alphabet) for atom in list_atoms(combined_regex)}

    characters_by_class: dict[bytes, str] = {}  # The first character that matches each set of atoms.
    for character, class_mask in zip(alphabet, np.array(list(atom_masks.values())).T, strict=True):
        characters_by_class.setdefault(class_mask.tobytes(), character)
    representatives = list(dict.fromkeys(["\n", *priority_characters[:6], *characters_by_class.values()]))
    run_lengths = list_boundary_run_lengths(combined_regex)

    texts = [*alphabet, *(character * 2 for character in alphabet)]
    run_characters = representatives[:MAX_REPRESENTATIVES]
    texts += (character * length for character in run_characters for length in run_lengths)
    texts += map("".join, product(run_characters, repeat=2))

    rng = random.Random(0)
    character_pool = [*representatives, *"\n " * (1 + len(representatives) // 8)]  # Adds extra whitespace.
    texts += ("".join(rng.choices(character_pool, k=rng.randint(3, 6))) for _ in range(RANDOM_TEXT_COUNT))
    characters_by_atom = {
        atom: [alphabet[index] for index in np.flatnonzero(mask)] for atom, mask in atom_masks.items()
    }
    for text in generate_branch_texts(combined_regex, characters_by_atom, rng):
        prefix, suffix = (rng.choice(["", *character_pool]) for _ in range(2))
        texts.append(rng.choice([text, text * 2, prefix + text + suffix, f"{text}\n{text}", f"{text}\n"]))
    for length in (3, 4):
        texts += map("".join, product(representatives[:EXHAUSTIVE_CLASS_COUNT], repeat=length))
    # The libraries differ on whether `$` and `\Z` match before a final line feed.
    texts += (character * length + "\n" for character in run_characters for length in (2, 3, 4, *run_lengths))
    return sorted(dict.fromkeys(filter(None, texts)), key=len)


def build_test_alphabet(stage_regex: str, priority_characters: str) -> str:
    """Return the base alphabet, `priority_characters`, and the regex's literals and adjacent code points."""
    literals = [code_point for code_point in find_literal_code_points(stage_regex) if code_point > 255]
    code_points = {code_point + offset for code_point in literals for offset in (-1, 0, 1)}
    characters = map(chr, sorted(code_points - {*range(0xD800, 0xE000), CODE_POINT_COUNT}))  # No surrogates.
    return "".join(dict.fromkeys([*get_base_alphabet(), *characters, *priority_characters]))


def list_boundary_run_lengths(stage_regex: str) -> list[int]:
    """Return the run lengths that test the limits of the quantifiers in `stage_regex`."""
    lengths: set[int] = set()
    for lexeme_type, lexeme_text in tokenize_regex(stage_regex):
        if lexeme_type == "repeat":
            min_count, max_count, _ = parse_quantifier(lexeme_text)
            lengths.update((min_count, min_count + 1, (max_count or 0) + 1))
    return sorted(length for length in lengths if 2 < length <= MAX_RUN_LENGTH)


def try_match_atom(atom: str, text: str) -> np.ndarray:
    """Return a mask of the characters of `text` that `atom` matches: all False if `atom` is invalid."""
    try:
        return compute_match_mask(atom, text)
    except regex.error:
        return np.zeros(len(text), bool)


def generate_branch_texts(
    stage_regex: str, characters_by_atom: dict[str, list[str]], rng: random.Random
) -> Iterator[str]:
    """Yield random texts that are likely to match, each built from one branch of `stage_regex`."""
    lexemes = tokenize_regex(stage_regex)
    branch_starts = [0, *(index + 1 for index, lexeme in enumerate(lexemes) if lexeme.text == "|")]
    for text_index in range(BRANCH_TEXT_COUNT):
        atom_texts = [""]
        for lexeme_type, lexeme_text in lexemes[branch_starts[text_index % len(branch_starts)] :]:
            if lexeme_type == "bar":
                break
            if lexeme_type == "repeat":
                min_count, max_count, _ = parse_quantifier(lexeme_text)
                repeat_count = rng.choice([min_count, min_count + 1, (max_count or 1) + 1])
                atom_texts[-1] *= min(repeat_count, MAX_RUN_LENGTH)
            elif characters := characters_by_atom.get(lexeme_text):
                atom_texts.append(rng.choice(characters if text_index % 2 else characters[:2]))
        yield "".join(atom_texts)[:MAX_RUN_LENGTH]
