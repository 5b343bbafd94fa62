"""Train the variants, concurrently where that is faster."""

from annotationlib import Format
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from inspect import signature
from itertools import chain, product
from threading import Event

import bpe
from bpe.engine.runtime.threads import get_thread_count
from probes.base.errors import InputError, TrainingCanceledError
from probes.comparison.holdout import HoldoutSplit
from probes.comparison.token_counts import TokenCounts, count_tokens_by_size
from probes.comparison.variants import Variant
from probes.measures.tokenizer_loading import AnyTokenizer, open_tokenizer
from probes.training.options import DocumentsByLabel, Recipe, TrainOptions

type ProgressCallback = Callable[[float], object]  # Called with the completed fraction, from 0 to 1.

MAX_CONCURRENT_TRAININGS = 4  # Each training keeps its own count tables in memory.
LARGE_TEXT_CHARACTERS = 100_000_000  # Larger texts train serially: counting already uses all cores.
DOCUMENTS_PER_PROGRESS_UPDATE = 1024


def run_jobs_concurrently[Job, Result](
    run_job: Callable[[Job, ProgressCallback], Result],
    jobs: list[Job],
    on_progress: ProgressCallback | None,
    max_workers: int,
) -> list[Result]:
    """Run the jobs on threads if `max_workers` is above 1. numba and torch both release the GIL."""
    fractions, cancel_event = [0.0] * len(jobs), Event()

    def run_with_progress(index: int) -> Result:
        def report_progress(fraction: float) -> None:
            if cancel_event.is_set():
                raise TrainingCanceledError
            fractions[index] = fraction
            if on_progress:
                on_progress(sum(fractions) / len(fractions))

        result = run_job(jobs[index], report_progress)
        report_progress(1)
        return result

    with ThreadPoolExecutor(min(get_thread_count(), max_workers)) as pool:
        try:
            return list((pool.map if max_workers > 1 else map)(run_with_progress, range(len(jobs))))
        finally:
            cancel_event.set()  # After Ctrl-C or an error, the pool must not wait for the other jobs.


def train_and_count_tokens(
    variants: Sequence[Variant],
    split: HoldoutSplit,
    vocab_sizes: Sequence[int],
    repeats: int,
    on_progress: ProgressCallback | None,
) -> list[tuple[Variant, TokenCounts]]:
    """Train and evaluate each variant on `split`, and then on each resample if `repeats` is above 1."""
    evaluation_texts = split.evaluation_corpora

    def run_job(job: tuple[int, Variant], on_job_progress: ProgressCallback) -> tuple[Variant, TokenCounts]:
        run_index, variant = job
        training_texts = split.resample_training(run_index) if run_index else split.training
        try:
            trained_variant = train_variant(variant, training_texts, vocab_sizes, on_job_progress)
            return trained_variant, count_tokens_by_size(trained_variant, evaluation_texts, vocab_sizes)
        except bpe.BPEError as error:
            raise type(error)(f"Variant {variant.name}: {error}") from error

    is_large_text = sum(map(len, chain(*split.training.values()))) >= LARGE_TEXT_CHARACTERS
    jobs = list(product(range(1 if repeats == 1 else 1 + repeats), variants))
    is_serial = is_large_text or any(map(requires_single_thread, variants))
    return run_jobs_concurrently(run_job, jobs, on_progress, 1 if is_serial else MAX_CONCURRENT_TRAININGS)


def requires_single_thread(variant: Variant) -> bool:
    """Return whether `variant` runs code that holds the GIL, or that may not be thread-safe."""
    if isinstance(recipe := variant.recipe, TrainOptions):
        return bool(recipe.list_rules() or recipe.parity)
    return recipe is not None or not isinstance(variant.largest_tokenizer, bpe.Tokenizer)


def train_variant(
    variant: Variant, texts: DocumentsByLabel, vocab_sizes: Sequence[int], on_progress: ProgressCallback
) -> Variant:
    """Train `variant`: TrainOptions once at the largest of `vocab_sizes`, a function at each."""
    tokenizers = dict(variant.tokenizers)
    if isinstance(variant.recipe, TrainOptions):
        tokenizers[vocab_sizes[-1]] = train_with_progress(variant.recipe, texts, vocab_sizes[-1], on_progress)
    elif variant.recipe:
        for index, vocab_size in enumerate(vocab_sizes):
            on_progress(index / len(vocab_sizes))
            tokenizers[vocab_size] = call_recipe(variant.name, variant.recipe, texts, vocab_size)
    return replace(variant, tokenizers=tokenizers)


def call_recipe(variant_name: str, recipe: Recipe, texts: DocumentsByLabel, vocab_size: int) -> AnyTokenizer:
    """Call the function `recipe` on a copy of `texts`, and validate its signature and its result."""
    label = f"The recipe {variant_name!r}"
    try:
        signature(recipe, annotation_format=Format.FORWARDREF).bind(texts, vocab_size)
    except TypeError:
        example = "lambda texts, size: bpe.train(texts, size, score=...)"
        raise InputError(f"{label} must take two arguments, as {example} does.") from None
    return_value = recipe({corpus: list(documents) for corpus, documents in texts.items()}, vocab_size)
    try:
        tokenizer = open_tokenizer(return_value)
    except (bpe.BPEError, InputError) as error:
        raise InputError(f"{label} must return a tokenizer, not {return_value!r:.80}. {error}") from None
    if tokenizer.vocab_size > vocab_size:
        raise InputError(f"{label} returned {tokenizer.vocab_size:,} tokens for size={vocab_size:,}.")
    return tokenizer


def train_with_progress(
    recipe: TrainOptions, texts: DocumentsByLabel, vocab_size: int, on_progress: ProgressCallback
) -> bpe.Tokenizer:
    """Train `recipe`, reporting chunk counting as progress 0 to 0.5 and merging as 0.5 to 1."""

    def stream_documents(corpus_index: int, documents: list[str]) -> Iterator[str]:
        for start in range(0, len(documents), DOCUMENTS_PER_PROGRESS_UPDATE):
            on_progress((corpus_index + start / len(documents)) / len(texts) / 2)
            yield from documents[start : start + DOCUMENTS_PER_PROGRESS_UPDATE]

    streams = {label: stream_documents(index, texts[label]) for index, label in enumerate(texts)}
    return recipe(streams, vocab_size, on_progress=lambda size: on_progress((1 + size / vocab_size) / 2))
