"""The built-in sample: line-aligned prose in English, Hindi and Arabic."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from .corpus import Corpus, ReadOptions, RecordBatch
from .files import open_path
from .mark_stripping import strip_marks

SAMPLE_DIRECTORY = Path(__file__).with_name("sample")
LANGUAGE_NAMES = {"en": "English", "hi": "Hindi", "ar": "Arabic", "ar_vocalized": "Vocalized Arabic"}
SAMPLE_NAMES = tuple(f"sample:{label}" for label in LANGUAGE_NAMES)
CREDIT = "bpelab's built-in sample (model-written)"


def sample() -> list[Corpus]:
    """Open the English, Hindi, plain Arabic and vocalized Arabic samples."""
    return [open_sample(sample_name) for sample_name in SAMPLE_NAMES]


def open_sample(sample_name: str) -> Corpus:
    label = sample_name.removeprefix("sample:")
    path = SAMPLE_DIRECTORY / ("ar_vocalized.txt" if label == "ar" else f"{label}.txt")
    file_corpus = open_path(path, sample_name, ReadOptions())

    def read_without_marks() -> Iterator[RecordBatch]:
        for batch in file_corpus.read_batches():
            yield batch._replace(records=list(map(strip_marks, batch.records)))

    read_batches = read_without_marks if label == "ar" else file_corpus.read_batches
    return replace(
        file_corpus,
        label=label,
        read_batches=read_batches,
        credit=CREDIT,
        language_name=LANGUAGE_NAMES[label],
    )
