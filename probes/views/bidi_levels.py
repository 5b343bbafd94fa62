"""Compute the direction of each byte of a text, by the Unicode bidirectional algorithm.

The algorithm gives each character a level. An even level runs left to right, an odd one right to left,
and a higher level lies inside a lower one: in English (0), an Arabic phrase (1) may hold a number (2).
"""

from collections.abc import Iterator, Sequence
from itertools import chain, groupby, pairwise
from typing import NamedTuple

import bidi
import regex

from probes.views.escaping import RTL_CHARACTER

PARAGRAPH_END = regex.compile(r"\p{Bidi_Class=B}")
LINE_START = regex.compile(r"(?<=\n)(?=[^\S\n]*\S)")


class LevelRun(NamedTuple):
    """Consecutive bytes with the same embedding level."""

    start: int
    end: int
    level: int


def split_lines(chunks: Sequence[str]) -> Iterator[Sequence[str]]:
    """Group `chunks` into lines. A chunk is split after a line feed only if non-whitespace follows."""
    segments = list(chain(*(LINE_START.split(chunk) if "\n" in chunk else [chunk] for chunk in chunks)))
    line_ends = [index for index, segment in enumerate(segments, 1) if "\n" in segment]
    return (segments[start:end] for start, end in pairwise([0, *line_ends, len(segments)]) if start < end)


def compute_levels(line: Sequence[str]) -> tuple[int, bytes]:
    """Return the base level of a line of chunks, and the level of each of its bytes."""
    text = PARAGRAPH_END.sub(lambda end: " " * len(end.group().encode()), "".join(line))
    if not RTL_CHARACTER.search(text):
        return 0, bytes(len(text.encode()))
    base_level = bidi.get_base_level(text)
    # python-bidi gives the levels only in its debug output, as "levels: [Level(0), Level(1), ...]".
    debug_levels = str(bidi.get_display(text, debug=True)).partition("\n    levels: [")[2].partition("]")[0]
    levels, start = bytearray(map(int, regex.findall(r"\d+", debug_levels))), 0
    for chunk in map(str.encode, line):
        if chunk.startswith(b" ") and len(chunk) > 1:
            # Keep a word and the space before it together, unless that space alone keeps two runs apart.
            previous_level = levels[start - 1] if start else base_level
            space_level, word_level = levels[start : start + 2]
            if space_level >= min(previous_level, word_level):
                levels[start] = word_level
        for tab_match in regex.finditer(rb" *\t", chunk) if b"\t" in chunk else ():
            tab_start, tab_end = tab_match.span()  # Unicode's rule L1 resets these to the base level.
            levels[start + tab_start : start + tab_end] = [base_level] * (tab_end - tab_start)
        start += len(chunk)
    return base_level, bytes(levels)


def split_runs(levels: bytes) -> list[LevelRun]:
    runs, start = [], 0
    for level, group in groupby(levels):
        runs.append(LevelRun(start, start := start + len(list(group)), level))
    return runs


def find_visual_neighbors(levels: bytes) -> Iterator[tuple[int, int]]:
    """Yield the byte offsets that are adjacent on screen at a level change: `abcXYZd` shows as `abcZYXd`."""
    runs = split_runs(levels) if any(levels) else []
    for level in range(max(levels, default=0), 0, -1):  # Rule L2: reverse each sequence, the innermost first.
        sequences = groupby(runs, lambda run: run.level >= level)  # noqa: B023 (consumed immediately)
        runs = list(chain(*(list(group)[:: -1 if is_reversed else 1] for is_reversed, group in sequences)))
    for left_run, right_run in pairwise(runs):
        yield (
            left_run.start if left_run.level % 2 else left_run.end - 1,
            right_run.end - 1 if right_run.level % 2 else right_run.start,
        )
