"""Count the bytes, words, graphemes and marks of a corpus, independently of any tokenizer."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np
import regex

import bpe
from bpe.batches import Array
from bpe.engine.regex.unicode16 import get_code_points
from probes.corpora import Corpus, batch_documents, open_corpus, strip_marks
from probes.measures.characters import (
    LETTER,
    MARK,
    MARK_OR_JOINER,
    SCRIPTS,
    count_by_script,
    get_class_mask,
    get_main_script,
)

PASSAGE_DIRECTORY = Path(__file__).with_name("data") / "passage"
PASSAGE_LABELS = ("en", "zh", "ar_vocalized", "ar", "ur", "fa", "hi", "arabizi")
PASSAGE_CREDIT = "bpelab's built-in passage (model-written)"

UNSPACED_SCRIPTS = (
    *("Han", "Hiragana", "Katakana", "Bopomofo", "Yi", "Tibetan", "Thai", "Lao", "Khmer", "Myanmar"),
    *("Tai Le", "New Tai Lue", "Tai Tham", "Tai Viet", "Javanese", "Balinese"),
)
PUNCTUATION = regex.compile(r"\p{P}")
SAMPLE_WORD_COUNT = 3000
MIN_MAIN_SCRIPT_SHARE = 0.05  # As a share of a text's letters and marks.
WHITESPACE = r"\s\x1c-\x1f"  # The separators of `str.split`.
# Equivalent to `\X`, but takes linear instead of quadratic time on a run of regional indicators.
GRAPHEME = r"\p{GCB=RI}{2}(?=\p{GCB=RI})|\X"


def count_words(documents: Iterable[str]) -> Array:
    """Count the whitespace-separated words of each document."""
    return np.fromiter(map(len, map(str.split, documents)), np.int64)


def written_without_spaces(documents: Iterable[str]) -> bool:
    """Return whether most letters of `documents` are in a script without word spaces, such as Thai."""
    return MeasuredCorpus("", list(documents)).is_unspaced


def count_marks(text: str) -> int:
    """Count the marks in `text` whose base is a letter, which excludes emoji variation selectors."""
    code_points = get_code_points(f" {text}")  # The space is the base of any leading marks.
    indices = np.flatnonzero(get_class_mask(MARK_OR_JOINER).take(code_points))
    is_run_start = np.diff(indices, prepend=-1) > 1
    base_indices = np.maximum.accumulate(np.where(is_run_start, indices - 1, 0))
    has_letter_base = get_class_mask(LETTER)[code_points[base_indices]]
    return int(np.count_nonzero(get_class_mask(MARK)[code_points[indices]] & has_letter_base))


def find_grapheme_starts(documents: list[str]) -> Array:
    """Return a mask of the bytes in the concatenated `documents` at which a grapheme starts."""
    bounds = bpe.from_merges([], GRAPHEME).pretokenizer.pretokenize_batch(documents)[0].bounds
    is_start = np.zeros(bounds[-1] + 1, bool)
    is_start[bounds] = True
    return is_start[:-1]


class MeasuredCorpus:
    """An in-memory corpus with its tokenizer-independent counts."""

    def __init__(self, label: str, documents: list[str]) -> None:
        self.label, self.documents, self.blocks = label, documents, list(batch_documents(documents))
        self.byte_count = self.word_count = self.character_count = 0  # `character_count` excludes whitespace.
        self.script_counts = np.zeros(len(SCRIPTS), np.int64)
        for text in map("\n".join, self.blocks):
            is_in_word = ~get_class_mask(WHITESPACE).take(get_code_points(text))
            self.byte_count += len(text.encode(errors="surrogatepass")) + 1
            self.word_count += int(np.count_nonzero(is_in_word[1:] > is_in_word[:-1]) + is_in_word[:1].sum())
            self.character_count += int(np.count_nonzero(is_in_word))
            self.script_counts += count_by_script(text)
        self.byte_count -= len(documents)
        self.script = get_main_script(self.script_counts)
        unspaced_count = self.script_counts[np.isin(SCRIPTS, UNSPACED_SCRIPTS)].sum()
        self.is_unspaced = bool(2 * unspaced_count > self.script_counts.sum())

    @cached_property
    def common_words(self) -> list[str]:
        """The distinct words among the first SAMPLE_WORD_COUNT that have no punctuation, by frequency."""
        words = " ".join(self.blocks[0]).split(maxsplit=SAMPLE_WORD_COUNT)[:SAMPLE_WORD_COUNT]
        return [word for word, _ in Counter(words).most_common() if not PUNCTUATION.search(word)]

    @cached_property
    def mark_count(self) -> int:
        return sum(count_marks("\n".join(block)) for block in self.blocks)

    @cached_property
    def packed_grapheme_starts(self) -> list[Array]:
        """The grapheme start mask of each block, packed to one bit per byte."""
        return [np.packbits(find_grapheme_starts(block)) for block in self.blocks]

    @cached_property
    def grapheme_count(self) -> int:
        """The number of graphemes other than whitespace."""
        grapheme_count = self.character_count
        for block, packed_starts in zip(self.blocks, self.packed_grapheme_starts, strict=True):
            text = "".join(block)
            if np.bitwise_count(packed_starts).sum() == len(text):
                continue  # Every character is a grapheme.
            is_lead_byte = np.frombuffer(text.encode(), np.uint8) & 0xC0 != 0x80
            is_start = np.unpackbits(packed_starts, count=len(is_lead_byte)).view(bool)[is_lead_byte]
            indices, code_points = np.flatnonzero(~is_start), get_code_points(text)
            # Subtract each character that continues a grapheme, except a mark that follows a space.
            is_whitespace = get_class_mask(WHITESPACE)
            is_beside_space = is_whitespace[code_points[indices]] | is_whitespace[code_points[indices - 1]]
            grapheme_count -= int(np.count_nonzero(~is_beside_space))
        return grapheme_count


def find_main_scripts(texts: Sequence[MeasuredCorpus]) -> tuple[str, ...]:
    """Return the scripts that exceed MIN_MAIN_SCRIPT_SHARE in any of `texts`, most frequent first."""
    script_counts = np.array([text.script_counts for text in texts])
    is_main = (script_counts > MIN_MAIN_SCRIPT_SHARE * script_counts.sum(axis=1, keepdims=True)).any(axis=0)
    sorted_indices = np.argsort(-script_counts.sum(axis=0), kind="stable")
    return tuple(SCRIPTS[index] for index in sorted_indices if is_main[index])


def load_default_corpora() -> list[Corpus]:
    """Load the default corpora: the same five sentences in eight language varieties."""

    def read_lines(label: str) -> Iterable[str]:
        if label == "ar":
            return map(strip_marks, read_lines("ar_vocalized"))
        return open_corpus(PASSAGE_DIRECTORY / f"{label}.txt")

    return [
        replace(Corpus.from_texts(label, read_lines(label)), credit=PASSAGE_CREDIT)
        for label in PASSAGE_LABELS
    ]
