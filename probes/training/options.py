"""The options of `bpelab train` as a *recipe*: a callable that trains a tokenizer on labeled corpora."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Any

import bpe
from bpe import rules
from probes.base.errors import InputError
from probes.measures.characters import count_by_script, get_main_script

type DocumentsByLabel = dict[str, list[str]]  # Documents by corpus label.
type Recipe = Callable[[DocumentsByLabel, int], bpe.Tokenizer]

SCRIPT_SAMPLE_DOCUMENT_COUNT = 200


@dataclass(frozen=True)
class TrainOptions:
    """Training options, named as in `bpelab train`. Calling an instance trains a tokenizer."""

    pattern: bpe.Pattern | None = None
    special: Sequence[str] = ()  # The special tokens.
    roles: Mapping[str, str] = field(default_factory=dict)  # Special tokens by role, such as "eos".
    ties: str = "lowest-id"  # The tie-breaking rule for pairs with equal scores.
    normalize: Any = None  # The normalizer.
    start_from: bpe.Tokenizer | None = None  # The tokenizer whose vocabulary is extended.
    whole_characters: bool = False
    max_token_bytes: int | None = None
    min_count: int | None = None
    mix: float | None = None  # Each corpus is weighted by its size raised to this power.
    parity: DocumentsByLabel = field(default_factory=dict)  # The parallel texts for parity-aware training.
    preserve_graphemes: bool = False

    def __call__(
        self, corpora: Mapping[str, Iterable[str]], vocab_size: int, **callbacks: Any
    ) -> bpe.Tokenizer:
        if self.mix not in (None, 1) and len(corpora) == 1:
            raise InputError(
                f"--mix {self.mix} weights corpora against each other, but there is only one. "
                "A directory is one corpus; for one corpus per file, give a glob such as 'DIRECTORY/*'."
            )
        parallel_texts = self.match_parallel_texts(list(corpora)) if self.parity else None
        if parallel_texts:
            corpora = {label: check_script(label, corpora[label], parallel_texts) for label in corpora}
        score_functions = self.list_rules()
        return bpe.train(
            corpora,
            vocab_size,
            self.pattern,
            score=rules.combine(*score_functions) if score_functions else None,
            ties=self.ties,
            mix=self.mix,
            parallel=parallel_texts,
            special_tokens=self.special,
            normalizer=self.normalize,
            start_from=self.start_from,
            **callbacks,
        ).with_special_tokens(self.roles)

    def list_rules(self) -> list[bpe.minimal.Score]:
        score_functions: list[bpe.minimal.Score] = []
        if self.whole_characters:
            score_functions.append(rules.whole_characters)
        if self.preserve_graphemes:
            score_functions.append(rules.preserve_graphemes)
        if self.max_token_bytes is not None:
            score_functions.append(rules.max_bytes(self.max_token_bytes))
        if self.min_count is not None:
            score_functions.append(rules.min_count(self.min_count))
        return score_functions

    def match_parallel_texts(self, labels: list[str]) -> DocumentsByLabel:
        """Map each of `labels` to the parallel text with the same label, or else with the same index."""
        if len(labels) != len(self.parity):
            raise InputError(
                f"Give --parity once for each corpus: there are {len(labels)} corpora to train on, "
                f"and {len(self.parity)} parallel texts."
            )
        if set(labels) == set(self.parity):
            return self.parity
        for parity_label, label in zip(self.parity, labels, strict=True):
            if parity_label in labels and parity_label != label:
                raise InputError(
                    f"The parallel text {parity_label!r} is not at its corpus's index. Reorder --parity."
                )
        return dict(zip(labels, self.parity.values(), strict=True))

    def check(self, vocab_size: int) -> None:
        """Raise if an option is invalid, by training on empty corpora with zero merges."""
        initial_vocab_size = self.start_from.vocab_size if self.start_from else 256
        self({label: [] for label in self.parity or ["a", "b"]}, min(vocab_size, initial_vocab_size))


def check_script(label: str, documents: Iterable[str], parallel_texts: DocumentsByLabel) -> Iterator[str]:
    """Iterate over `documents`. Raise InputError if their script matches only another label's text."""
    document_iterator = iter(documents)
    sample_documents = list(islice(document_iterator, SCRIPT_SAMPLE_DOCUMENT_COUNT))
    script = detect_script(sample_documents)
    script_by_label = {
        parallel_label: detect_script(lines[:SCRIPT_SAMPLE_DOCUMENT_COUNT])
        for parallel_label, lines in parallel_texts.items()
    }
    if script_by_label[label] != script and script in script_by_label.values():
        raise InputError(
            f"The corpus {label!r} is in {script} script, but its parallel text is in "
            f"{script_by_label[label]}. Give --parity in the same order as the corpora."
        )
    return chain(sample_documents, document_iterator)


def detect_script(documents: list[str]) -> str:
    return get_main_script(count_by_script("".join(documents)))
