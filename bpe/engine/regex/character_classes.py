"""Partition the code points into the equivalence *classes* of a pattern. There are usually about a dozen.

The `regex` package determines which code points each atom matches. Code points with the same atoms form
a class, so the matchers' tables need one column per class instead of one per code point.
"""

from functools import lru_cache
from itertools import compress

import numpy as np

from bpe.batches import Array
from bpe.engine.regex.errors import UnsupportedSyntaxError
from bpe.engine.regex.unicode16 import (
    CODE_POINT_COUNT,
    build_substitution_table,
    compute_literal_boundaries,
    compute_match_mask,
    join_code_points,
)

MAX_ATOMS = MAX_CLASSES = 128

type CharacterClass = frozenset[str]  # The atoms that match its characters.

# The masks are cached because most atoms are unchanged when a user edits a pattern.
compute_cached_match_mask = lru_cache(MAX_ATOMS)(compute_match_mask)


def compute_character_classes(stage_regex: str, atoms: list[str]) -> tuple[Array, list[CharacterClass]]:
    """Return each code point's class index, and the classes: the sets of `atoms` that match a character."""
    if len(atoms) > MAX_ATOMS:
        raise UnsupportedSyntaxError(f"The regex has {len(atoms)} atoms, over the limit of {MAX_ATOMS}.")
    samples = sample_code_points(stage_regex)
    sample_text = join_code_points(build_substitution_table(stage_regex)[samples])
    is_match = np.array([compute_cached_match_mask(atom, sample_text) for atom in atoms])  # [atom, sample]
    # A run is a range of consecutive samples that match the same atoms.
    run_starts = np.flatnonzero(np.append(True, (is_match[:, 1:] != is_match[:, :-1]).any(axis=0)))
    class_masks, run_classes = np.unique(is_match[:, run_starts], axis=1, return_inverse=True)
    if class_masks.shape[1] > MAX_CLASSES:
        raise UnsupportedSyntaxError(f"The regex {stage_regex!r:.60} has over {MAX_CLASSES} classes.")
    run_lengths = np.diff(samples[run_starts], append=CODE_POINT_COUNT)
    character_classes = [frozenset(compress(atoms, class_mask)) for class_mask in class_masks.T]
    return np.repeat(run_classes.ravel().astype(np.uint8), run_lengths), character_classes


def sample_code_points(stage_regex: str) -> Array:
    """Return sorted code points, each of which matches the same atoms as the gap up to the next sample.

    The planes in use are sampled completely. The unassigned and private-use planes need only a few samples.
    """
    is_sampled = np.zeros(CODE_POINT_COUNT + 1, bool)
    is_sampled[:0x33500] = is_sampled[0xE0000:0xE1001] = True
    is_sampled[::0x10000] = is_sampled[0xFFFE::0x10000] = True  # A plane ends with two noncharacters.
    is_sampled[compute_literal_boundaries(stage_regex)] = True
    return np.flatnonzero(is_sampled[:CODE_POINT_COUNT])
