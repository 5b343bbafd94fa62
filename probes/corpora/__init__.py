"""Read documents from files, directories, globs, standard input, downloads and the built-in sample."""

from .corpus import Corpus, CorpusError, ReadOptions, ReadStatistics, RecordBatch, batch_documents, can_reopen
from .corpus_specs import Corpora, infer_read_options, open_corpora, open_corpus
from .mark_stripping import strip_marks
from .parallel_corpora import read_parallel
from .samples import sample

__all__ = [
    "Corpora",
    "Corpus",
    "CorpusError",
    "ReadOptions",
    "ReadStatistics",
    "RecordBatch",
    "batch_documents",
    "can_reopen",
    "infer_read_options",
    "open_corpora",
    "open_corpus",
    "read_parallel",
    "sample",
    "strip_marks",
]
