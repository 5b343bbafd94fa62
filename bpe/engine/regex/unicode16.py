"""Classify characters by Unicode 16, as tiktoken and Hugging Face do, whichever `regex` version is installed.

A newer `regex` recognizes newer letters, so an upgrade would change ids. To prevent that, each such character
is replaced before matching with a *substitute* that has the properties that the original has in Unicode 16.
"""

from functools import cache, lru_cache
from pathlib import Path

import numpy as np
import regex

from bpe.batches import Array
from bpe.engine.regex.lexer import find_literal_code_points

CODE_POINT_COUNT = 0x110000
# The only character whose category has changed since Unicode 16, and a neighbor that is still lowercase.
RECATEGORIZED_CODE_POINT, LOWERCASE_SUBSTITUTE = 0x0295, 0x0296


def get_code_points(text: str) -> Array:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")


def join_code_points(code_points: Array) -> str:
    return code_points.astype("<u4").tobytes().decode("utf-32-le", "surrogatepass")


def compute_match_mask(atom: str, text: str) -> Array:
    """Return, for each character of `text`, whether the one-character regex `atom` matches it."""
    mask = np.zeros(len(text), bool)
    for match in regex.finditer(f"(?:{atom})+", text):
        mask[match.start() : match.end()] = True
    return mask


@cache
def partition_unassigned_code_points() -> tuple[Array, Array]:
    """Partition the code points unassigned in Unicode 16 into (assigned, unassigned) according to `regex`."""
    hex_ranges = Path(__file__).with_name("unassigned_in_unicode16.txt").read_text("ascii").split()
    ranges = ([int(endpoint, 16) for endpoint in hex_range.split("-")] for hex_range in hex_ranges)
    code_points = np.concatenate([np.arange(start, end + 1, dtype=np.int32) for start, end in ranges])
    is_still_unassigned = compute_match_mask(r"\p{Cn}", join_code_points(code_points))
    return code_points[~is_still_unassigned], code_points[is_still_unassigned]


def compute_literal_boundaries(stage_regex: str) -> Array:
    """Return the sorted code points at which a literal or a range in `stage_regex` starts or ends."""
    literals = find_literal_code_points(stage_regex)
    return np.array(sorted({0, CODE_POINT_COUNT, *literals, *(code_point + 1 for code_point in literals)}))


@lru_cache(maxsize=8)
def build_substitution_table(stage_regex: str) -> Array:
    """Return a table that maps each code point to a substitute with its Unicode 16 properties."""
    new_code_points, unassigned_code_points = partition_unassigned_code_points()
    original_code_points = np.append(new_code_points, RECATEGORIZED_CODE_POINT)
    boundaries = compute_literal_boundaries(stage_regex)
    original_intervals = np.searchsorted(boundaries, original_code_points, "right")
    substitutes = np.arange(CODE_POINT_COUNT, dtype=np.int32)
    # The candidates are the nearest unassigned code points below and above each original.
    next_indexes = np.searchsorted(unassigned_code_points, new_code_points)
    for neighbor_indexes in (next_indexes - 1, next_indexes):
        candidates = np.append(unassigned_code_points[neighbor_indexes], LOWERCASE_SUBSTITUTE)
        # A substitute must match the same literals and ranges of the pattern as its original.
        is_equivalent = original_intervals == np.searchsorted(boundaries, candidates, "right")
        substitutes[original_code_points[is_equivalent]] = candidates[is_equivalent]
    return substitutes


def substitute_newer_characters(text: str, stage_regex: str) -> str:
    """Replace the characters of `text` that are newer than Unicode 16 with their substitutes."""
    if text.isascii():
        return text
    return join_code_points(build_substitution_table(stage_regex)[get_code_points(text)])


@cache
def get_code_point_mask(atom: str) -> Array:
    r"""Return a mask of the code points that `atom`, a regex such as `\p{M}`, matches in Unicode 16."""
    return compute_match_mask(atom, join_code_points(build_substitution_table(atom)))
