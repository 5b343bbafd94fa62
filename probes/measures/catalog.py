"""The definitions of all measures. The result, the JSON and the tables are generated from MEASURES."""

from collections.abc import Callable
from enum import Flag, auto
from typing import Any, NamedTuple

import numpy as np

import bpe
from probes.measures.encoded_corpus import EncodedCorpus

LOWER, HIGHER = "Lower is better.", "Higher is better."
RARE_TOKEN_THRESHOLD = 5


class MeasureSubject(Flag):
    """The input type of a measure."""

    TEXT = auto()  # The encoding of a corpus.
    MARKS = auto()  # The encoding of a corpus, for the measures of combining marks.
    TERM = auto()  # The encoding of one term.
    TERMS = auto()  # The encoding of all terms.
    MORPHOLOGY = auto()  # The `BoundaryCounts` of a file of gold segmentations.
    USAGE = auto()  # An array with the number of occurrences of each token in the training text.


class MeasureSpec(NamedTuple):
    key: str  # The attribute name in the result, and the JSON key.
    subjects: MeasureSubject
    compute_value: Callable[[Any], float | None]
    heading: str = ""  # The table column heading. If it is empty, tables omit the measure.
    description: str = ""


class ByteLevelMeasureSpec(MeasureSpec):
    """A measure that requires chunks or token bytes. Its value is None for a `TokenizerAdapter`."""


def compute_ratio(numerator: int | None, denominator: int | None) -> float | None:
    return numerator / denominator if numerator is not None and denominator else None


def compute_parity(encoding: EncodedCorpus, attribute_name: str) -> float | None:
    """Average the per-document ratios of `attribute_name`, skipping documents with a reference count of 0."""
    if encoding.reference_encoding is None:
        return None
    reference_counts = getattr(encoding.reference_encoding, attribute_name)
    is_nonzero = reference_counts > 0
    ratios = getattr(encoding, attribute_name)[is_nonzero] / reference_counts[is_nonzero]
    return float(ratios.mean()) if len(ratios) else None


def get_word_count(encoding: EncodedCorpus) -> int | None:
    return None if encoding.text.is_unspaced else encoding.text.word_count


MEASURES = [
    MeasureSpec("documents", MeasureSubject.TEXT, lambda encoding: len(encoding.text.documents)),
    MeasureSpec("bytes", MeasureSubject.TEXT, lambda encoding: encoding.text.byte_count),
    MeasureSpec("words", MeasureSubject.TEXT, get_word_count),
    MeasureSpec("characters", MeasureSubject.TEXT, lambda encoding: encoding.text.character_count),
    MeasureSpec("graphemes", MeasureSubject.TEXT, lambda encoding: encoding.text.grapheme_count),
    MeasureSpec("documents_altered", MeasureSubject.TEXT, lambda encoding: encoding.altered_document_count),
    MeasureSpec("unknown_tokens", MeasureSubject.TEXT, lambda encoding: encoding.unknown_token_count),
    MeasureSpec("loses_text", MeasureSubject.TEXT, lambda encoding: encoding.loses_text),
    MeasureSpec(
        "tokens",
        MeasureSubject.TEXT,
        lambda encoding: encoding.token_count,
        "Tokens",
        f"The token count of the whole text. {LOWER}",
    ),
    MeasureSpec(
        "tokens_vocalized",
        MeasureSubject.TERM | MeasureSubject.TERMS,
        lambda encoding: encoding.token_count,
        "Tokens",
        f"The token count of the terms, written with their marks. {LOWER}",
    ),
    MeasureSpec(
        "tokens_per_word",
        MeasureSubject.TEXT,
        lambda encoding: compute_ratio(encoding.token_count, get_word_count(encoding)),
        "Tokens /word",
        f"Fertility. Words are separated by whitespace. {LOWER}",
    ),
    ByteLevelMeasureSpec(
        "chunks_per_word",
        MeasureSubject.TEXT,
        lambda encoding: compute_ratio(encoding.chunk_count, get_word_count(encoding)),
        "Chunks /word",
        f"The lower bound on tokens per word: each chunk needs at least one token. {LOWER}",
    ),
    MeasureSpec(
        "tokens_per_character",
        MeasureSubject.TEXT,
        lambda encoding: compute_ratio(encoding.token_count, encoding.text.character_count),
        "Tokens /char",
        f"Whitespace is not counted as characters. {LOWER}",
    ),
    MeasureSpec(
        "tokens_per_grapheme",
        MeasureSubject.TEXT,
        lambda encoding: compute_ratio(encoding.token_count, encoding.text.grapheme_count),
        "Tokens /grapheme",
        f"A grapheme is a letter with its marks. {LOWER}",
    ),
    MeasureSpec(
        "bytes_per_token",
        MeasureSubject.TEXT,
        lambda encoding: compute_ratio(encoding.text.byte_count, encoding.token_count),
        "Bytes /token",
        f"The compression ratio. {HIGHER}",
    ),
    ByteLevelMeasureSpec(
        "chunks",
        MeasureSubject.TEXT,
        lambda encoding: encoding.chunk_count,
        "Lower bound",
        f"The chunk count: under this pattern, no vocabulary needs fewer tokens. {LOWER}",
    ),
    ByteLevelMeasureSpec(
        "fragments",
        MeasureSubject.TEXT,
        lambda encoding: encoding.fragment_count,
        "Fragments",
        f"Tokens that are not valid UTF-8, because they contain part of a character. {LOWER}",
    ),
    ByteLevelMeasureSpec(
        "fragment_share",
        MeasureSubject.TEXT,
        lambda encoding: compute_ratio(encoding.fragment_count, encoding.token_count),
        "Share of fragments",
        f"Fragments divided by tokens. {LOWER}",
    ),
    ByteLevelMeasureSpec(
        "grapheme_cut_share",
        MeasureSubject.TEXT,
        lambda encoding: compute_ratio(encoding.inside_grapheme_count, encoding.boundary_count),
        "Inside a grapheme",
        f"The share of token boundaries that fall inside a letter or before its marks. {LOWER}",
    ),
    MeasureSpec(
        "token_parity",
        MeasureSubject.TEXT,
        lambda encoding: compute_parity(encoding, "document_token_counts"),
        "Token parity",
        "The token premium: a sentence's tokens divided by its tokens in the first text. 1 is parity.",
    ),
    ByteLevelMeasureSpec(
        "chunk_parity",
        MeasureSubject.TEXT,
        lambda encoding: compute_parity(encoding, "document_chunk_counts"),
        "Chunk parity",
        "The same ratio for chunks.",
    ),
    MeasureSpec(
        "tokens_plain",
        MeasureSubject.MARKS | MeasureSubject.TERM | MeasureSubject.TERMS,
        lambda encoding: encoding.unvocalized_token_count,
        "Tokens plain",
        f"The token count with the marks removed. {LOWER}",
    ),
    MeasureSpec(
        "vocalized_over_plain",
        MeasureSubject.MARKS | MeasureSubject.TERMS,
        lambda encoding: compute_ratio(encoding.token_count, encoding.unvocalized_token_count),
        "Vocalized /plain",
        f"The tokens with marks, divided by those without. At 1, marks add no tokens. {LOWER}",
    ),
    MeasureSpec(
        "marks",
        MeasureSubject.MARKS | MeasureSubject.TERM | MeasureSubject.TERMS,
        lambda encoding: encoding.mark_count,
        "Marks",
        "The number of vowel signs and other marks on letters. It describes the text, not the tokenizer.",
    ),
    ByteLevelMeasureSpec(
        "marks_fused",
        MeasureSubject.MARKS | MeasureSubject.TERM | MeasureSubject.TERMS,
        lambda encoding: encoding.fused_mark_count,
        "Marks fused",
        f"Marks in the same token as their letter. {HIGHER}",
    ),
    ByteLevelMeasureSpec(
        "detached_share",
        MeasureSubject.MARKS | MeasureSubject.TERMS,
        lambda encoding: compute_ratio(encoding.mark_count - encoding.fused_mark_count, encoding.mark_count),
        "Marks detached",
        f"The share of marks that are not in the same token as their letter. {LOWER}",
    ),
    ByteLevelMeasureSpec(
        "longest_run",
        MeasureSubject.TERM,
        lambda encoding: int(encoding.token_strings.find_longest_runs(encoding.script).max(initial=0)),
        "Longest run",
        f"The most characters of the term in one token. {HIGHER}",
    ),
    ByteLevelMeasureSpec(
        "fused_tokens",
        MeasureSubject.TERM,
        lambda encoding: int(np.count_nonzero(encoding.token_strings.count_attached_marks())),
        "Letter+mark tokens",
        f"Tokens that contain a letter with its mark. {HIGHER}",
    ),
    ByteLevelMeasureSpec(
        "mark_only_tokens",
        MeasureSubject.TERM,
        lambda encoding: int(np.count_nonzero(encoding.token_strings.has_only_marks())),
        "Mark-only tokens",
        f"Tokens that contain nothing but marks. {LOWER}",
    ),
    MeasureSpec(
        "precision",
        MeasureSubject.MORPHOLOGY,
        lambda counts: compute_ratio(counts.correct_count, counts.predicted_count),
        "Precision",
        f"The share of token boundaries inside words that are morpheme boundaries. {HIGHER}",
    ),
    MeasureSpec(
        "recall",
        MeasureSubject.MORPHOLOGY,
        lambda counts: compute_ratio(counts.correct_count, counts.gold_count),
        "Recall",
        f"The share of morpheme boundaries that are token boundaries. {HIGHER}",
    ),
    MeasureSpec(
        "unused_token_count",
        MeasureSubject.USAGE,
        lambda counts: int(np.count_nonzero(counts == 0)),
        "Unused tokens",
        f"Tokens that never occur in the encoded training text. {LOWER}",
    ),
    MeasureSpec(
        "rare_token_count",
        MeasureSubject.USAGE,
        lambda counts: int(np.count_nonzero(counts < RARE_TOKEN_THRESHOLD)),
        "Rare tokens",
        f"Tokens that occur fewer than {RARE_TOKEN_THRESHOLD} times, including the unused ones. {LOWER}",
    ),
]


def select_measures(subjects: MeasureSubject) -> list[MeasureSpec]:
    return [measure for measure in MEASURES if measure.subjects & subjects]


def compute_measures(subjects: MeasureSubject, measure_input: Any) -> dict[str, Any]:
    """Compute each measure of `subjects` from `measure_input`. An inapplicable measure is None."""
    values_by_key = {}
    for measure in select_measures(subjects):
        is_byte_level = isinstance(measure, ByteLevelMeasureSpec)
        is_applicable = not is_byte_level or isinstance(measure_input.tokenizer, bpe.Tokenizer)
        values_by_key[measure.key] = measure.compute_value(measure_input) if is_applicable else None
    return values_by_key
