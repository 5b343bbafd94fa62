"""Vectorized Unicode properties of many short strings, such as the tokens of a vocabulary."""

import difflib
from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from typing import Self

import numpy as np
from fontTools.unicodedata import Scripts

from bpe.batches import Array
from bpe.engine.regex.unicode16 import CODE_POINT_COUNT, get_code_point_mask, get_code_points
from probes.base.errors import InputError

NAME_BY_CODE = {code: script_name.replace("_", " ") for code, script_name in Scripts.NAMES.items()}
SCRIPTS = sorted(NAME_BY_CODE.values())
SHARED_SCRIPTS = ("Common", "Inherited", "Unknown")
# Scripts whose standard spelling omits the vowel marks. In the others, omitting a mark is a misspelling.
OPTIONAL_MARK_SCRIPTS = ("Arabic", "Hebrew", "Syriac", "Samaritan")

LETTER, MARK = r"\p{L}", r"\p{M}"
MARK_OR_JOINER = r"\p{M}\u200c\u200d"  # A joiner may occur between a letter and its mark.
ESCAPED_BYTE = r"\udc80-\udcff"  # The surrogates that "surrogateescape" uses for invalid UTF-8 bytes.


def get_class_mask(character_set: str) -> Array:
    """Return a mask, indexed by code point, of the characters in the regex set `[character_set]`."""
    return get_code_point_mask(f"[{character_set}]")


@cache
def get_script_table() -> Array:
    """Return an array that maps each code point to the index of its Script property in SCRIPTS."""
    index_by_code = {code: SCRIPTS.index(script_name) for code, script_name in NAME_BY_CODE.items()}
    range_script_indices = np.array([index_by_code[code] for code in Scripts.VALUES], np.int16)
    return np.repeat(range_script_indices, np.diff([*Scripts.RANGES, CODE_POINT_COUNT]))


@cache
def get_script_specific_mask() -> Array:
    """Return a mask, indexed by code point, of the letters and marks that belong to a single script."""
    is_shared = np.isin(SCRIPTS, SHARED_SCRIPTS)[get_script_table()]
    mask: Array = (get_class_mask(LETTER) | get_class_mask(MARK)) & ~is_shared
    return mask


def resolve_script_name(script: str) -> str:
    """Return Unicode's name for `script`, which is a name or a four-letter code in any letter case."""
    name_by_alias = {alias.lower(): name for code, name in NAME_BY_CODE.items() for alias in (code, name)}
    alias = script.lower().replace("_", " ")
    if alias not in name_by_alias:
        matches = difflib.get_close_matches(alias, name_by_alias, n=1, cutoff=0.75)
        hint = f"Did you mean {name_by_alias[matches[0]]}?" if matches else "Expected a name such as Arabic."
        raise InputError(f"Unknown Unicode script {script!r}. {hint}")
    return str(name_by_alias[alias])


def count_by_script(text: str) -> Array:
    """Count the letters and marks of `text` that belong to each of SCRIPTS."""
    histogram = np.bincount(get_code_points(text))
    code_points = np.flatnonzero(histogram)
    code_points = code_points[get_script_specific_mask()[code_points]]
    return np.bincount(get_script_table()[code_points], histogram[code_points], len(SCRIPTS)).astype(np.int64)


def get_main_script(script_counts: Array) -> str:
    """Return the most frequent script in `script_counts`, which is indexed like SCRIPTS."""
    return str(SCRIPTS[script_counts.argmax()]) if script_counts.any() else "Common"


class PackedStrings:
    """Strings concatenated into one array of code points. Public methods return one value per string."""

    def __init__(self, strings: Sequence[str]) -> None:
        self.code_points = get_code_points("".join(strings))
        self.lengths = np.fromiter(map(len, strings), np.int64, len(strings))
        self.is_nonempty = self.lengths > 0
        self.start_offsets = (np.cumsum(self.lengths) - self.lengths)[self.is_nonempty]

    @classmethod
    def from_tokens(cls, tokens: Iterable[bytes]) -> Self:
        """Decode and pack `tokens`. Each byte of an incomplete character becomes an ESCAPED_BYTE."""
        return cls([token.decode("utf-8", "surrogateescape") for token in tokens])

    def is_fragment(self) -> Array:
        return self.reduce_per_string(np.logical_or, self._match_class(ESCAPED_BYTE))

    def count_attached_marks(self) -> Array:
        """Count, for each string, the marks whose base letter is in the same string."""
        is_attached = self._match_class(MARK) & get_class_mask(LETTER)[self._base_code_points]
        return self.reduce_per_string(np.add, is_attached.astype(np.int32))

    def has_only_marks(self) -> Array:
        has_mark = self.reduce_per_string(np.logical_or, self._match_class(MARK))
        has_no_base = self.reduce_per_string(np.logical_and, self._match_class(MARK_OR_JOINER + " "))
        return np.asarray(has_mark & has_no_base)

    def has_script_letter(self, script: str) -> Array:
        is_in_script = get_script_table()[self.code_points] == SCRIPTS.index(script)
        return self.reduce_per_string(np.logical_or, self._match_class(LETTER) & is_in_script)

    def find_longest_runs(self, script: str) -> Array:
        """Return each string's longest run of `script` characters. A mark has its base letter's script."""
        is_in_script = get_script_table()[self._base_code_points] == SCRIPTS.index(script)
        # A mark whose base letter is in another token counts if its Script_Extensions include `script`.
        is_detached = self._match_class(MARK) & ~get_class_mask(LETTER)[self._base_code_points]
        is_in_script |= is_detached & self._match_class(rf"\p{{Script_Extensions={script}}}")
        indices = np.arange(len(is_in_script))
        run_starts = np.where(is_in_script, 0, indices + 1)
        run_starts[self.start_offsets] = np.maximum(run_starts[self.start_offsets], self.start_offsets)
        return self.reduce_per_string(np.maximum, indices + 1 - np.maximum.accumulate(run_starts))

    def reduce_per_string(self, operation: np.ufunc, character_values: Array) -> Array:
        """Reduce `character_values` over each string with `operation`. An empty string gives zero."""
        string_values = np.zeros(len(self.lengths), character_values.dtype)
        string_values[self.is_nonempty] = operation.reduceat(character_values, self.start_offsets)
        return string_values

    def _match_class(self, character_set: str) -> Array:
        return get_class_mask(character_set).take(self.code_points)

    @cached_property
    def _base_code_points(self) -> Array:
        """The code points, with each mark or joiner replaced by its base character."""
        indices = np.where(self._match_class(MARK_OR_JOINER), 0, np.arange(len(self.code_points)))
        indices[self.start_offsets] = self.start_offsets
        return self.code_points.take(np.maximum.accumulate(indices))
