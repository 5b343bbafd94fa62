"""Train once per pattern and set of corpora, at the largest size, and truncate for smaller sizes."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextvars import ContextVar
from functools import cache, lru_cache
from itertools import batched
from threading import Event

import bpe
from probes.base.errors import InputError, TrainingCanceledError
from probes.comparison import Comparison, run_comparison
from probes.comparison.holdout import HoldoutSplit, split_corpora
from probes.comparison.variants import Variant
from probes.playground import limits
from probes.playground.corpus_store import CorpusEntry, CorpusStore, find_common_options
from probes.playground.tokenizer_choices import DEFAULT_TOKENIZERS, VariantChoice, deduplicate_choices

type CorpusEntries = tuple[CorpusEntry, ...]

CANCELLATION_CHECK_INTERVAL = 1000  # In documents.
# The current request's event, which is set when its client disconnects.
cancel_event_var: ContextVar[Event | None] = ContextVar("cancellation", default=None)


class TokenizerCache:
    """Caches the held-out splits and the trained, truncated and pretrained tokenizers of one server."""

    def __init__(self, store: CorpusStore, tokenizers: Iterable[str] = ()) -> None:
        self.store = store
        self.sources = tuple(dict.fromkeys([*tokenizers, *DEFAULT_TOKENIZERS]))
        self.load: Callable[[str], bpe.Tokenizer] = cache(bpe.load)
        self.get_split = lru_cache(limits.MAX_CACHED_SPLITS)(build_split)
        self.get_trained_tokenizer = lru_cache(limits.MAX_CACHED_TOKENIZERS)(self._train_tokenizer)
        self.get_truncated_tokenizer = lru_cache(limits.MAX_CACHED_TOKENIZERS)(self._truncate_tokenizer)

    def get_pretrained_choice(self, source: str) -> VariantChoice:
        if source not in self.sources:
            raise InputError(f"Tokenizer {source!r} is not available. Add it with `bpelab play --tokenizer`.")
        return VariantChoice(source, source, is_pretrained=True)

    def get_tokenizer(
        self, choice: VariantChoice, corpus_entries: CorpusEntries, vocab_size: int
    ) -> bpe.Tokenizer:
        if choice.is_pretrained:
            return self.load(choice.source)
        return self.get_truncated_tokenizer(choice.source, corpus_entries, vocab_size)

    def compare_variants(
        self, choices: Sequence[VariantChoice], corpus_entries: CorpusEntries, vocab_sizes: Sequence[int]
    ) -> Comparison:
        variants = [
            Variant(
                choice.name,
                (choice.option,),
                tokenizers={max(vocab_sizes): self.get_tokenizer(choice, corpus_entries, max(vocab_sizes))},
                is_held_out=not choice.is_pretrained,
                has_fixed_size=choice.is_pretrained,
            )
            for choice in deduplicate_choices(choices)
        ]
        return run_comparison(self.get_split(corpus_entries), variants, vocab_sizes)

    def _train_tokenizer(self, pattern: str, corpus_entries: CorpusEntries) -> bpe.Tokenizer | str:
        """Train on `entries`. A PatternError is returned as its message, so that timeouts are cached."""
        split = self.get_split(corpus_entries)
        try:
            if not bpe.automaton_of(pattern):  # Detect a timeout on the held-out text before comparing.
                bpe.count_chunks(iter_until_canceled(split.evaluation.values()), pattern)
            counts = bpe.count_chunks(iter_until_canceled(split.training.values()), pattern)
        except bpe.PatternError as error:
            return str(error)
        return bpe.train(counts, limits.VOCAB_SIZES[-1], on_progress=lambda _: raise_if_canceled())

    def _truncate_tokenizer(
        self, pattern: str, corpus_entries: CorpusEntries, vocab_size: int
    ) -> bpe.Tokenizer:
        tokenizer = self.get_trained_tokenizer(pattern, corpus_entries)
        if isinstance(tokenizer, str):  # A cached error message.
            raise bpe.PatternError(tokenizer)
        return tokenizer.truncated(vocab_size) if vocab_size < tokenizer.vocab_size else tokenizer


def build_split(corpus_entries: CorpusEntries) -> HoldoutSplit:
    split = split_corpora(
        [entry.corpus for entry in corpus_entries], read_options=find_common_options(corpus_entries)
    )
    for label, documents in split.training.items():
        if not documents:
            raise InputError(
                f"Corpus {label!r} has no text left to train on: all its lines are held out. "
                "Deselect it, or add a file with more lines."
            )
    return split


def iter_until_canceled(corpora: Iterable[Sequence[str]]) -> Iterator[str]:
    for documents in corpora:
        for batch in batched(documents, CANCELLATION_CHECK_INTERVAL, strict=False):
            raise_if_canceled()
            yield from batch


def raise_if_canceled() -> None:
    if (event := cancel_event_var.get()) and event.is_set():
        raise TrainingCanceledError
