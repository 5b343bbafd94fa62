"""Read parallel corpora, which are line-aligned translations of one text."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import combinations

from .corpus import Corpus, CorpusError


@dataclass(frozen=True)
class _NumberedCorpus:
    label: str
    documents: dict[int, str]  # The nonblank records, keyed by record number.
    record_count: int  # Includes blank records.


def read_parallel(corpora: Iterable[Corpus]) -> list[list[str]]:
    """Return the documents of each corpus, such that documents with the same index are translations."""
    numbered_corpora = [_number_documents(corpus) for corpus in corpora]
    for first_corpus, second_corpus in combinations(numbered_corpora, 2):
        _check_alignment(first_corpus, second_corpus)
    if len({len(corpus.documents) for corpus in numbered_corpora}) > 1:
        count_summary = ", ".join(
            f"{corpus.label!r} has {len(corpus.documents):,}" for corpus in numbered_corpora
        )
        raise CorpusError(f"parallel corpora need the same number of documents, but {count_summary}")
    return [list(corpus.documents.values()) for corpus in numbered_corpora]


def _number_documents(corpus: Corpus) -> _NumberedCorpus:
    records = [record for batch, _ in corpus.iter_batches() for record in batch.records]
    documents = {record_number: record for record_number, record in enumerate(records, 1) if record.strip()}
    return _NumberedCorpus(corpus.label, documents, len(records))


def _check_alignment(first_corpus: _NumberedCorpus, second_corpus: _NumberedCorpus) -> None:
    """Raise CorpusError if corpora of equal length have blank records at different record numbers."""
    first_keys, second_keys = first_corpus.documents.keys(), second_corpus.documents.keys()
    has_same_length = first_corpus.record_count == second_corpus.record_count
    if (has_same_length or max(first_keys) == max(second_keys)) and first_keys != second_keys:
        record_number = min(first_keys ^ second_keys)
        blank_corpus = second_corpus if record_number in first_keys else first_corpus
        nonblank_corpus = first_corpus if record_number in first_keys else second_corpus
        raise CorpusError(
            f"parallel corpora are misaligned: record {record_number} is blank in {blank_corpus.label!r} "
            f"but not in {nonblank_corpus.label!r}; "
            "add the translation, or remove the record from every corpus"
        )
