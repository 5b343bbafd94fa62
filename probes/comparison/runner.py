"""Run a comparison: validate the arguments, hold text out, train each variant, and count tokens."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import batched
from numbers import Integral, Real

import bpe
from bpe.limits import MAX_VOCAB_SIZE
from probes.base.errors import InputError
from probes.comparison.deduplication import has_leaked_tokens
from probes.comparison.holdout import HoldoutSplit, split_corpora
from probes.comparison.model_evaluation import evaluate_models, validate_model_request
from probes.comparison.model_results import ModelOptions
from probes.comparison.provenance import build_command
from probes.comparison.result_rows import build_rows
from probes.comparison.results import Comparison
from probes.comparison.training import ProgressCallback, train_and_count_tokens
from probes.comparison.variants import BYTE_COUNT, Variant, build_like_variants, build_variants
from probes.corpora import Corpora, ReadOptions, infer_read_options, open_corpora, sample
from probes.measures.segmentations import SegmentationSources, open_segmentations
from probes.measures.word_lists import WordListSource, open_word_list
from probes.training.options import TrainOptions

DEFAULT_PATTERNS = ("cl100k", "cl100k+marks")
DEFAULT_VOCAB_SIZE = 4096
MAX_REPEATS = 100


def run_comparison(
    corpora: Corpora | HoldoutSplit | None = None,
    patterns: object = None,
    vocab_sizes: int | Iterable[int] = DEFAULT_VOCAB_SIZE,
    *,
    like: object = None,
    test: Corpora | None = None,
    seed: int = 0,
    parallel: bool = False,
    reading: ReadOptions | None = None,
    normalize: str | None = None,
    mix: float | None = None,
    balance: bool = False,
    repeats: int = 1,
    model: bool | ModelOptions = False,
    truncate: bool = False,
    terms: WordListSource | None = None,
    segmentations: SegmentationSources | None = None,
    on_progress: ProgressCallback | None = None,
    on_model_progress: ProgressCallback | None = None,
) -> Comparison:
    """Compare each variant with the first. `corpora` is what `open_corpora` takes, or a `HoldoutSplit`.

    `patterns` is a list of variants, or a mapping from name to variant. A variant is a pattern, a recipe
    (a function from the training texts and a size to a tokenizer), or a pretrained tokenizer, which keeps
    its size unless `truncate` is set. `like` is a tokenizer or its source: its pattern without and with
    +marks come first. `terms` and `segmentations` are passed to the probes.
    """
    sorted_sizes = validate_vocab_sizes(vocab_sizes)
    if balance and mix:
        raise InputError(f"--balance means --mix 0, and conflicts with --mix {mix}.")
    if not isinstance(repeats, Integral) or not 1 <= repeats <= MAX_REPEATS:
        raise InputError(f"repeats must be an integer from 1 to {MAX_REPEATS}, not {repeats!r}.")
    mix = 0.0 if balance else float(mix) if isinstance(mix, Real) else mix
    model_options = ModelOptions() if model is True else model or None
    word_list = None if terms is None else open_word_list(terms)
    gold_segmentations = open_segmentations(segmentations)
    variants = [] if like is None else build_like_variants(like)
    if like is None or patterns is not None:
        variants += build_variants(DEFAULT_PATTERNS if patterns is None else patterns, truncate)
    variants = [variant.apply_defaults(normalize, mix) for variant in build_variants(variants)]
    for variant in variants:
        if isinstance(variant.recipe, TrainOptions):
            variant.recipe.check(sorted_sizes[0])
    if model_options:
        validate_model_request(variants[0], model_options)

    if not isinstance(corpora, HoldoutSplit):
        read_options = reading or ReadOptions()
        training_corpora = sample() if corpora is None else open_corpora(corpora, read_options)
        test_corpora = open_corpora(test or [], read_options)
        recorded_options = reading or infer_read_options(corpora, test)
        split = split_corpora(training_corpora, test_corpora, seed, recorded_options, parallel)
    elif test or seed or reading or parallel:
        raise InputError("corpora is a HoldoutSplit, so test, seed, reading and parallel cannot be given.")
    else:
        split = corpora
    if any(variant.recipe for variant in variants):
        split.validate_training_text()
    elif repeats > 1:
        raise InputError(f"--repeats {repeats} repeats the training, but no variant is trained.")
    sorted_sizes = sorted_sizes[-1:] if all(variant.has_fixed_size for variant in variants) else sorted_sizes

    variants = [remove_evaluated_parity(variant, split) for variant in variants]
    job_results = train_and_count_tokens(variants, split, sorted_sizes, repeats, on_progress)
    runs = list(batched((counts for _, counts in job_results), len(variants), strict=True))
    variants = [flag_data_leak(variant, split) for variant, _ in job_results[: len(variants)]]
    command_options = (
        *{"normalize": normalize, "mix": mix, "repeats": repeats > 1 and repeats, "terms": terms}.items(),
        *(("segmentations", gold.source) for gold in gold_segmentations),
        *(model_options.command_options if model_options else ()),
    )
    comparison = Comparison(
        rows=tuple(build_rows(split, variants, runs, sorted_sizes)),
        variants=tuple(variants),
        vocab_sizes=sorted_sizes,
        split=split,
        command=build_command(split, variants, sorted_sizes, command_options),
        repeats=int(repeats),
        mix=mix,
        word_list=word_list,
        segmentations=gold_segmentations,
    )
    model_result = model_options and evaluate_models(comparison, model_options, on_model_progress)
    return replace(comparison, model=model_result)


def remove_evaluated_parity(variant: Variant, split: HoldoutSplit) -> Variant:
    if isinstance(recipe := variant.recipe, TrainOptions) and recipe.parity:
        return replace(variant, recipe=replace(recipe, parity=split.remove_evaluated_rows(recipe.parity)))
    return variant


def flag_data_leak(variant: Variant, split: HoldoutSplit) -> Variant:
    """Clear `held_out` if a recipe function's tokenizer has tokens from outside the training text."""
    if variant.kind != "function" or not isinstance(tokenizer := variant.largest_tokenizer, bpe.Tokenizer):
        return variant
    return replace(variant, is_held_out=not has_leaked_tokens(tokenizer, split.training, split.evaluation))


def validate_vocab_sizes(vocab_sizes: int | Iterable[int]) -> tuple[int, ...]:
    """Return the distinct `vocab_sizes` in ascending order."""
    requested_sizes = list(vocab_sizes) if isinstance(vocab_sizes, Iterable) else [vocab_sizes]
    if not requested_sizes:
        raise InputError("vocab_sizes is empty: give at least one vocabulary size.")
    for vocab_size in requested_sizes:
        if not isinstance(vocab_size, Integral) or not BYTE_COUNT <= int(vocab_size) <= MAX_VOCAB_SIZE:
            allowed_range = f"from {BYTE_COUNT} to {MAX_VOCAB_SIZE:,}"
            raise InputError(f"A vocabulary size must be an integer {allowed_range}, not {vocab_size!r}.")
    return tuple(sorted(set(map(int, requested_sizes))))
