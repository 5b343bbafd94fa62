"""Split the corpora into training and evaluation text, so that no evaluated line is trained on."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import chain, compress
from typing import NamedTuple

import numpy as np

from bpe.batches import Array
from probes.base.errors import InputError
from probes.base.shell_commands import CommandOptions
from probes.comparison.deduplication import compute_deduplication_key, group_duplicates, remove_duplicates
from probes.corpora import Corpus, ReadOptions, can_reopen, read_parallel
from probes.corpora.samples import CREDIT as SAMPLE_CREDIT
from probes.measures.measured_corpus import MeasuredCorpus
from probes.training.options import DocumentsByLabel

MAX_UNGROUPED_DUPLICATE_SHARE = 0.02


class CorpusOrigin(NamedTuple):
    source: str  # The command-line argument.
    credit: str
    file_sha256: str | None  # The hash of the source file, if the corpus is a single file.


@dataclass(frozen=True)
class HoldoutSplit:
    """Corpora divided into training and evaluation documents. `compare` accepts it in place of corpora."""

    training: DocumentsByLabel = field(repr=False)  # The training documents, by corpus label.
    evaluation: DocumentsByLabel = field(repr=False)  # The evaluation documents, by corpus label.
    training_origins: dict[str, CorpusOrigin] = field(repr=False)
    evaluation_origins: dict[str, CorpusOrigin] = field(repr=False)
    dropped_line_counts: dict[str, int]  # By corpus, the duplicates removed from the training text.
    is_parallel: bool  # Whether the evaluated corpora are line-aligned translations.
    seed: int
    command_options: (
        CommandOptions | None
    )  # The options of `bpelab compare` that reproduce this split, if any.

    @cached_property
    def evaluation_corpora(self) -> dict[str, MeasuredCorpus]:
        """The evaluation documents of each corpus, with their counts."""
        return {label: MeasuredCorpus(label, documents) for label, documents in self.evaluation.items()}

    @cached_property
    def duplicate_groups(self) -> dict[str, Array]:
        return {label: group_duplicates(documents) for label, documents in self.evaluation.items()}

    @cached_property
    def training_shares(self) -> dict[str, float]:
        """Each corpus's share of the training text's bytes."""
        byte_counts = {label: sum(map(len, map(str.encode, texts))) for label, texts in self.training.items()}
        total_bytes = sum(byte_counts.values())
        return {label: byte_count / total_bytes for label, byte_count in byte_counts.items() if byte_count}

    @property
    def has_line_breaks(self) -> bool:
        return any("\n" in document for document in chain(*self.evaluation.values()))

    def sample_text(self, corpus: str, byte_count: int) -> MeasuredCorpus:
        """Return evenly spaced evaluated documents of `corpus`, up to about `byte_count` bytes in total."""
        stride = 1 + self.evaluation_corpora[corpus].byte_count // byte_count
        return MeasuredCorpus(corpus, self.evaluation[corpus][::stride])

    def validate_training_text(self) -> None:
        for label, documents in self.training.items():
            if not documents:
                raise InputError(
                    f"Corpus {label!r} has no text left to train on: each of its lines is evaluated. "
                    "Give more documents, or other text to --test."
                )

    def resample_training(self, repeat_index: int) -> DocumentsByLabel:
        """Draw a bootstrap sample of each corpus's training documents."""
        resampled_texts = {}
        for label, documents in self.training.items():
            rng = np.random.default_rng([self.seed, repeat_index])
            indices = rng.integers(len(documents), size=len(documents))
            resampled_texts[label] = [documents[index] for index in indices]
        return resampled_texts

    def remove_evaluated_rows(self, parallel_texts: DocumentsByLabel) -> DocumentsByLabel:
        """Return `parallel_texts` without the rows that are evaluated in any language."""
        remaining_texts, _ = remove_duplicates(parallel_texts, chain(*self.evaluation.values()))
        allowed_documents = [set(documents) for documents in remaining_texts.values()]
        rows = list(zip(*parallel_texts.values(), strict=True))
        mask = [all(map(set.__contains__, allowed_documents, row, strict=True)) for row in rows]
        if not any(mask):
            raise InputError("--parity has no lines left after removing those in the evaluation set.")
        return {label: list(compress(documents, mask)) for label, documents in parallel_texts.items()}


def split_corpora(
    corpora: Sequence[Corpus],
    test_corpora: Sequence[Corpus] = (),
    seed: int = 0,
    read_options: ReadOptions | None = None,
    is_parallel: bool = False,
) -> HoldoutSplit:
    """Train on `corpora`, and evaluate on `test_corpora` or else on a seeded tenth of each corpus.

    `read_options` is only recorded in `HoldoutSplit.command_options`.
    """
    if not isinstance(seed, int | np.integer) or not 0 <= seed < 2**63:
        raise InputError(f"seed must be an integer from 0 to 2**63 - 1, not {seed!r}.")
    if not corpora:
        raise InputError("corpora is empty: give at least one corpus to train on.")
    get_key = cache(lambda text: hash(compute_deduplication_key(text)))  # Hashes take less memory than keys.
    training_texts = read_corpora(corpora, is_parallel and not test_corpora)
    evaluation_texts = read_corpora(test_corpora, is_parallel)
    if not test_corpora:
        first_corpus = next(iter(training_texts.values()))
        for label, documents in training_texts.items():
            duplicate_groups = group_duplicates(first_corpus if is_parallel else documents, get_key)
            mask = select_holdout_mask(duplicate_groups, seed)
            evaluation_texts[label] = list(compress(documents, mask.tolist()))
            training_texts[label] = list(compress(documents, (~mask).tolist()))
    evaluation_documents = chain(*evaluation_texts.values())
    training_texts, dropped_line_counts = remove_duplicates(training_texts, evaluation_documents, get_key)
    test_options = [("test", corpus.source) for corpus in test_corpora]
    options = (*test_options, ("seed", seed), ("parallel", is_parallel))
    origins, is_reproducible = get_origins(corpora), can_reopen([*corpora, *test_corpora], read_options)
    return HoldoutSplit(
        training=training_texts,
        evaluation=evaluation_texts,
        training_origins=origins,
        evaluation_origins=get_origins(test_corpora) or origins,
        dropped_line_counts=dropped_line_counts,
        is_parallel=is_parallel,
        seed=int(seed),
        command_options=(*options, *(read_options or ReadOptions()).options) if is_reproducible else None,
    )


def read_corpora(corpora: Sequence[Corpus], is_parallel: bool) -> DocumentsByLabel:
    labels = [corpus.label for corpus in corpora]
    if duplicate_labels := [label for label in labels if labels.count(label) > 1]:
        raise InputError(f"Two corpora have the label {duplicate_labels[0]!r}. Name them with LABEL=PATH.")
    return dict(zip(labels, read_parallel(corpora) if is_parallel else map(list, corpora), strict=True))


def get_origins(corpora: Sequence[Corpus]) -> dict[str, CorpusOrigin]:
    return {corpus.label: CorpusOrigin(corpus.source, corpus.credit, hash_file(corpus)) for corpus in corpora}


def hash_file(corpus: Corpus) -> str | None:
    if len(corpus.paths) != 1 or not corpus.paths[0].is_file() or corpus.credit == SAMPLE_CREDIT:
        return None
    with corpus.paths[0].open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def select_holdout_mask(duplicate_groups: Array, seed: int) -> Array:
    """Select a tenth of the documents, keeping each group of duplicates on one side."""
    document_count = len(duplicate_groups)
    _, group_indices, group_sizes = np.unique(duplicate_groups, return_inverse=True, return_counts=True)
    if len(group_sizes) >= (1 - MAX_UNGROUPED_DUPLICATE_SHARE) * document_count:
        # Dropping a few duplicates costs little, and corpora of equal length then get the same mask.
        group_indices, group_sizes = np.arange(document_count), np.ones(document_count, np.int64)
    target_count = max(1, document_count // 10)
    group_order = np.random.default_rng(seed).permutation(len(group_sizes))
    # Oversized groups go last.
    group_order = group_order[np.argsort(group_sizes[group_order] > target_count, kind="stable")]
    selected_count = max(1, int(np.searchsorted(group_sizes[group_order].cumsum(), target_count, "right")))
    return np.isin(group_indices, group_order[:selected_count])
