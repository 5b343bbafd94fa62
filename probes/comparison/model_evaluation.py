"""Train the same small language model on each variant's ids, and compare bits per byte.

Perplexity is per token, so it cannot compare two tokenizers. The text's bytes are the same for all of them.
"""

from dataclasses import replace
from importlib.util import find_spec
from itertools import chain, product
from typing import Any

import numpy as np

import bpe
from bpe.batches import Array
from bpe.errors import wrap_library_errors
from probes.base.errors import InputError
from probes.comparison.holdout import HoldoutSplit
from probes.comparison.model_results import ModelOptions, ModelResult, ModelRun, build_model_row
from probes.comparison.results import Comparison
from probes.comparison.training import ProgressCallback, run_jobs_concurrently
from probes.comparison.variants import Variant
from probes.id_files import encode_documents
from probes.measures.encoded_corpus import EncodedCorpus
from probes.measures.measured_corpus import MeasuredCorpus

CURVE_FRACTIONS = (1 / 8, 1 / 4, 1 / 2, 1)  # The fractions of the training tokens at which to score.
CURVE_SAMPLE_BYTES = 20_000  # The sample size per corpus.
SCORING_COST = 0.35  # The time to score a token, relative to training on one.


def validate_model_request(baseline: Variant, options: ModelOptions) -> None:
    if not (find_spec("torch") and find_spec("scipy")):
        command = 'pip install --editable ".[model]"'
        raise InputError(f"--model needs PyTorch and SciPy. In bpelab's directory, run: {command}")
    is_byte_level = all(isinstance(tokenizer, bpe.Tokenizer) for tokenizer in baseline.tokenizers.values())
    if not (baseline.is_held_out and is_byte_level):
        raise InputError(f"--model needs a held-out, byte-level BPE baseline, not {baseline.name!r}.")
    import torch

    from probes.comparison.language_model import CONTEXT_LENGTH, HEAD_WIDTH

    minimums = {"tokens": CONTEXT_LENGTH, "seeds": 1, "layers": 1, "width": HEAD_WIDTH}
    for option, minimum in minimums.items():
        if not isinstance(value := getattr(options, option), int) or value < minimum:
            raise InputError(f"--model-{option} must be an integer of at least {minimum}, not {value!r}.")
    if options.width % HEAD_WIDTH:
        raise InputError(f"--model-width must be a multiple of {HEAD_WIDTH}, not {options.width}.")
    if options.budget not in ("tokens", "text"):
        raise InputError(f"--model-budget must be tokens or text, not {options.budget!r}.")
    with wrap_library_errors(f"torch cannot use the device {options.device!r}", bpe.BPEError):
        torch.ones(1, device=options.device).item()


def evaluate_models(
    comparison: Comparison, options: ModelOptions, on_progress: ProgressCallback | None
) -> ModelResult:
    """Train and score a model for each seed and each held-out, byte-level variant of `comparison`."""
    import torch

    from probes.comparison.language_model import CONTEXT_LENGTH, create_model

    variants, split, baseline = comparison.variants, comparison.split, comparison.baseline_name
    validate_model_request(variants[0], options)  # A recipe function's tokenizer exists only now.
    tokenizers = comparison.byte_level_tokenizers
    tokenizers = {name: tokenizers[name] for name in tokenizers if comparison.get_rows(name)[0].held_out}
    separator_id = max(tokenizer.id_limit for tokenizer in tokenizers.values())  # Ends each document.
    seeds = range(split.seed, split.seed + options.seeds)
    jobs = list(product(tokenizers, seeds))
    documents = {seed: shuffle_documents(split, seed) for seed in seeds}

    # Each model trains for one epoch, so the shortest id stream limits the token budget of all models.
    streams = {
        (name, seed): encode_to_array(tokenizers[name], documents[seed], separator_id, options.tokens + 1)
        for name, seed in jobs
        if name == baseline or options.budget == "tokens"
    }
    available_count = min(map(len, streams.values())) - 1
    if not (token_count := available_count // CONTEXT_LENGTH * CONTEXT_LENGTH):
        raise InputError(f"--model needs at least {CONTEXT_LENGTH} training tokens, not {available_count}.")

    def build_model(seed: int) -> Any:
        return create_model(separator_id + 1, options.layers, options.width, seed, options.device)

    def run_job(job: tuple[str, int], on_job_progress: ProgressCallback) -> ModelRun:
        name, seed = job
        if options.budget == "tokens":
            ids = streams[job][: token_count + 1]
        else:  # The documents that the baseline starts within its budget, padded to whole windows.
            document_count = 1 + np.count_nonzero(streams[baseline, seed][:token_count] == separator_id)
            ids = encode_to_array(tokenizers[name], documents[seed][:document_count], separator_id)
            ids = np.pad(ids, (1, -len(ids) % CONTEXT_LENGTH), constant_values=separator_id)
        model, tokenizer = build_model(seed), tokenizers[name]
        scores = train_and_score_model(model, ids, seed, tokenizer, separator_id, split, on_job_progress)
        return ModelRun(*scores, count_source_bytes(ids, documents[seed], tokenizer, separator_id))

    thread_count = torch.get_num_threads()
    worker_count = min(thread_count, len(jobs)) if options.device == "cpu" else 1
    torch.set_num_threads(thread_count // worker_count)  # Models this small train fastest with one core each.
    try:
        run_iterator = iter(run_jobs_concurrently(run_job, jobs, on_progress, worker_count))
    finally:
        torch.set_num_threads(thread_count)
    runs = {name: [next(run_iterator) for _ in seeds] for name in tokenizers}
    rows = []
    for (corpus, text), name in product(split.evaluation_corpora.items(), tokenizers):
        document_count = comparison.row(name, corpus).distinct_documents
        caveat = find_caveat(tokenizers[name], tokenizers[baseline], text)
        rows.append(build_model_row(name, corpus, runs[name], runs[baseline], document_count, caveat))
    return ModelResult(
        rows=tuple(rows),
        options=replace(options, tokens=token_count),
        requested_token_count=options.tokens,
        parameter_count=build_model(0).num_parameters(),
        excluded_variants=tuple(variant.name for variant in variants if variant.name not in tokenizers),
        is_text_too_short=available_count < options.tokens,
    )


def shuffle_documents(split: HoldoutSplit, seed: int) -> list[str]:
    documents = list(chain(*split.training.values()))
    return [documents[index] for index in np.random.default_rng(seed).permutation(len(documents))]


def encode_to_array(
    tokenizer: bpe.Tokenizer, documents: list[str], separator_id: int, max_length: int | None = None
) -> Array:
    """Return the first `max_length` ids, with `separator_id` after each document."""
    blocks = []
    for ids in encode_documents(tokenizer, documents, separator_id):
        blocks.append(ids)
        if max_length and sum(map(len, blocks)) >= max_length:
            break
    return np.concatenate(blocks)[:max_length].copy()


def count_source_bytes(ids: Array, documents: list[str], tokenizer: bpe.Tokenizer, separator_id: int) -> int:
    """Return the number of bytes of `documents` that `ids` cover, including a partial last document."""
    separator_indices = np.flatnonzero(ids == separator_id)
    complete_count = np.count_nonzero(np.diff(separator_indices, prepend=-1) > 1)  # Padding ends no document.
    partial_document = tokenizer.decode_bytes(ids[separator_indices.max(initial=-1) + 1 :])
    return sum(len(document.encode()) for document in documents[:complete_count]) + len(partial_document)


def train_and_score_model(
    model: Any,
    ids: Array,
    seed: int,
    tokenizer: bpe.Tokenizer,
    separator_id: int,
    split: HoldoutSplit,
    on_progress: ProgressCallback,
) -> tuple[dict[str, float], list[tuple[int, dict[str, float]]]]:
    """Return the final bits per byte of each corpus, and the learning curve on a sample of each."""
    from probes.comparison.language_model import score_batches, train_model

    texts = list(split.evaluation_corpora.values())
    samples = [split.sample_text(corpus, CURVE_SAMPLE_BYTES) for corpus in split.evaluation_corpora]
    ids_by_text = {text: encode_to_array(tokenizer, text.documents, separator_id) for text in texts + samples}
    token_count, trained_count, scored_count = len(ids) - 1, 0, 0
    scoring_total = sum(len(ids_by_text[text]) for text in texts + samples * len(CURVE_FRACTIONS))

    def report_progress() -> None:
        total_cost = token_count + SCORING_COST * scoring_total
        on_progress(min(1, (trained_count + SCORING_COST * scored_count) / total_cost))

    def score_text(text: MeasuredCorpus) -> float:
        nonlocal scored_count
        total_bits = 0.0
        for bits, id_count in score_batches(model, ids_by_text[text], separator_id):
            total_bits, scored_count = total_bits + bits, scored_count + id_count
            report_progress()
        return total_bits / text.byte_count

    curve: list[tuple[int, dict[str, float]]] = []
    for trained_count in train_model(model, ids, seed):
        report_progress()
        for fraction in CURVE_FRACTIONS[len(curve) :]:
            if trained_count >= fraction * token_count:
                curve.append((trained_count, {sample.label: score_text(sample) for sample in samples}))
    return {text.label: score_text(text) for text in texts}, curve


def find_caveat(tokenizer: bpe.Tokenizer, baseline: bpe.Tokenizer, text: MeasuredCorpus) -> str | None:
    """Return why the bits per byte of `tokenizer` and `baseline` on `text` are not comparable, or None."""
    if tokenizer.vocab_size != baseline.vocab_size:
        return f"its vocabulary size is {tokenizer.vocab_size:,}, and the baseline's {baseline.vocab_size:,}"
    normalizers = [tokenizer.pretokenizer.normalizer, baseline.pretokenizer.normalizer]
    is_equivalent = normalizers in ([None] * 2, [{"type": "NFC"}] * 2, [{"type": "NFD"}] * 2)
    encodings = (EncodedCorpus(encoder, text) for encoder in (tokenizer, baseline))
    if not is_equivalent and any(encoding.altered_document_count for encoding in encodings):
        return "a normalizer changes this text, and a model need not predict what it discards"
    return None
