"""Tokenizer metrics on corpora, combining marks, word lists and morpheme boundaries."""

from probes.measures.measured_corpus import count_words, written_without_spaces
from probes.measures.results import ProbeResult
from probes.measures.runner import run_probes
from probes.measures.vocabulary import measure_vocabulary_usage, vocabulary_by_script

__all__ = [
    "ProbeResult",
    "count_words",
    "measure_vocabulary_usage",
    "run_probes",
    "vocabulary_by_script",
    "written_without_spaces",
]
