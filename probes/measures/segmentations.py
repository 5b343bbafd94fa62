"""Read gold segmentation files, in which each line has a word followed by its morphemes."""

import logging
import os
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import webencodings

from probes.base.errors import InputError

COLUMN_DELIMITERS = "\t;, "  # In order of precedence.


class SegmentedWord(NamedTuple):
    word: str
    boundaries: frozenset[int]  # The UTF-8 byte offsets in `word` at which one morpheme follows another.


@dataclass(frozen=True)
class SegmentationFile:
    source: str
    words: tuple[SegmentedWord, ...] = field(repr=False)


type SegmentationSource = str | os.PathLike[str] | SegmentationFile
type SegmentationSources = SegmentationSource | Iterable[SegmentationSource]


def open_segmentations(sources: SegmentationSources | None) -> tuple[SegmentationFile, ...]:
    """Read each path in `sources`. Elements that are already parsed are returned unchanged."""
    if isinstance(sources, str | os.PathLike | SegmentationFile):
        sources = [sources]
    return tuple(
        source if isinstance(source, SegmentationFile) else read_segmentations(os.fspath(source))
        for source in sources or ()
    )


def read_segmentations(path: str) -> SegmentationFile:
    try:
        text, _ = webencodings.decode(Path(path).read_bytes(), "utf-8", errors="strict")
    except UnicodeDecodeError as error:
        raise InputError(f"Segmentations file {path!r} is not valid {error.encoding}.") from None
    words: list[SegmentedWord] = []
    header_line_count = 0
    for line_number, line in enumerate(text.splitlines(), 1):
        if not (columns := split_columns(line.strip())):
            continue
        word, *other_columns = columns
        if segmented_word := parse_morphemes(word, other_columns[:1]) or parse_morphemes(word, other_columns):
            words.append(segmented_word)
        elif not words and not "".join(other_columns).lower().startswith(word[:2].lower()):
            header_line_count += 1
        else:
            location, morphemes = f"Segmentations file {path!r}, line {line_number}", " ".join(other_columns)
            raise InputError(f"{location}: the morphemes {morphemes!r:.80} do not concatenate to {word!r}.")
    if not words:
        raise InputError(f"Segmentations file {path!r} has no line with a word, a tab and its morphemes.")
    if header_line_count:
        logging.getLogger("bpe").info("Skipped %d header line(s) in %s", header_line_count, path)
    return SegmentationFile(path, tuple(words))


def split_columns(line: str) -> list[str]:
    """Return the non-empty columns of `line`, without the quotes around a whole column."""
    delimiter = next((delimiter for delimiter in COLUMN_DELIMITERS if delimiter in line), " ")
    columns = (re.sub(r'^"(.+)"$', r"\1", column.strip()) for column in line.split(delimiter))
    return list(filter(None, columns))


def parse_morphemes(word: str, columns: list[str]) -> SegmentedWord | None:
    """Parse the morphemes in `columns`. Return None unless they concatenate to `word`, ignoring case.

    Whitespace separates morphemes, and so does any punctuation or symbol not in `word`, such as + or @@.
    """
    morphemes = "".join(
        " " if unicodedata.category(character)[0] in "PS" and character not in word else character
        for character in " ".join(columns)
    ).split()
    concatenation = "".join(morphemes)
    if len(concatenation) != len(word) or concatenation.lower() != word.lower():
        return None
    morpheme_ends = accumulate(map(len, morphemes[:-1]))
    return SegmentedWord(word, frozenset(len(word[:end].encode()) for end in morpheme_ends))
