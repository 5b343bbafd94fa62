"""Training against rustbpe, tokenizers and gigabpe. Merges are checked under each peer's tie rule."""

import json
from collections.abc import Callable
from typing import Any

import gigabpe
import rustbpe
import tokenizers

import bpe
from benchmarks.harness import (
    BenchmarkCase,
    compare_cases,
    measure_median_seconds,
    print_comparison_heading,
    print_ratio_row,
)
from benchmarks.inputs import (
    ALL_CORPORA,
    MAIN_CORPORA,
    MB,
    copy_strings,
    format_text_size,
    read_documents,
    read_lines,
    read_parallel_lines,
    read_source_code,
    write_temp_file,
)
from bpe.vocabulary import BYTE_TO_UNICODE

MARKS_PATTERN = "cl100k+marks"


def format_merges(tokenizer: bpe.Tokenizer) -> list[list[str]]:
    return [["".join(BYTE_TO_UNICODE[byte] for byte in token) for token in pair] for pair in tokenizer.merges]


def build_training_case(
    texts: list[str],
    vocab_size: int,
    extract_result: Callable[[bpe.Tokenizer], Any],
    pattern: str = MARKS_PATTERN,
    **options: Any,
) -> BenchmarkCase:
    return BenchmarkCase(
        lambda texts: bpe.train(texts, vocab_size, pattern, **options),
        lambda: (copy_strings(texts),),
        extract_result,
    )


def build_rustbpe_case(
    texts: list[str], vocab_size: int, target_speedup: float | None = None, pattern: str = MARKS_PATTERN
) -> BenchmarkCase:
    def train_peer(texts: list[str]) -> Any:
        peer_tokenizer = rustbpe.Tokenizer()
        (regex,) = bpe.resolve_stages(pattern)
        peer_tokenizer.train_from_iterator(iter(texts), vocab_size, pattern=str(regex))
        return peer_tokenizer

    def get_ranks(peer_tokenizer: Any) -> dict[bytes, int]:
        return {bytes(token): rank for token, rank in peer_tokenizer.get_mergeable_ranks()}

    return BenchmarkCase(train_peer, lambda: (copy_strings(texts),), get_ranks, target_speedup)


def benchmark_rustbpe(
    label: str, texts: list[str], vocab_size: int, target_speedup: float, **options: Any
) -> None:
    compare_cases(
        f"{label}, {format_text_size(texts)} at {vocab_size:,}",
        build_training_case(texts, vocab_size, lambda tokenizer: dict(tokenizer.vocab), **options),
        rustbpe=build_rustbpe_case(texts, vocab_size, target_speedup),
    )


def benchmark_tokenizers(texts: list[str], vocab_size: int) -> None:
    def prepare_arguments() -> tuple[Any, ...]:
        peer_tokenizer = tokenizers.Tokenizer(tokenizers.models.BPE())
        peer_tokenizer.pre_tokenizer = pre_tokenizer
        trainer = tokenizers.trainers.BpeTrainer(
            vocab_size=vocab_size, initial_alphabet=list(BYTE_TO_UNICODE), show_progress=False
        )
        return peer_tokenizer, copy_strings(texts), trainer

    def train_peer(peer_tokenizer: Any, texts: list[str], trainer: Any) -> Any:
        peer_tokenizer.train_from_iterator(texts, trainer)
        return peer_tokenizer

    pre_tokenizer = bpe.train([], 256, MARKS_PATTERN).to_huggingface().pre_tokenizer
    compare_cases(
        f"Mixed, {format_text_size(texts)} at {vocab_size:,}",
        build_training_case(texts, vocab_size, format_merges, ties="huggingface"),
        tokenizers=BenchmarkCase(
            train_peer,
            prepare_arguments,
            lambda peer_tokenizer: json.loads(peer_tokenizer.to_str())["model"]["merges"],
            10,
        ),
    )


def benchmark_gigabpe(texts: list[str], vocab_size: int) -> None:
    """Time training from a file against gigabpe. Only the first `vocab_size - 256` merges are compared."""
    text_path = write_temp_file("gigabpe.txt", texts)

    def train_from_file() -> bpe.Tokenizer:
        with text_path.open(encoding="utf-8", newline="\n") as file:
            return bpe.train(file, vocab_size, "gpt2", ties="huggingface")

    compare_cases(
        f"Mixed file, {format_text_size(texts)} at {vocab_size:,}, `gpt2`",
        BenchmarkCase(train_from_file, extract_result=format_merges),
        gigabpe=BenchmarkCase(
            lambda: gigabpe.train_bpe([str(text_path)], vocab_size, pretokenizer="bytelevel"),
            extract_result=lambda result: list(map(list, result[1][: vocab_size - 256])),
            target_speedup=1,
        ),
    )


def benchmark_scores(texts: list[str], vocab_size: int) -> None:
    """Time training with Python scores against rustbpe. Merges are compared only for the count score."""
    benchmark_rustbpe("A Python score, mixed", texts, vocab_size, 1, score=lambda left, right, count: count)
    rustbpe_seconds = measure_median_seconds(build_rustbpe_case(texts, vocab_size))
    for score_name, score in {
        "whole_characters": bpe.rules.whole_characters,
        "preserve_graphemes": bpe.rules.preserve_graphemes,
        "count times length": lambda left, right, count: count * len(left + right),
    }.items():
        seconds = measure_median_seconds(build_training_case(texts, vocab_size, len, score=score))
        print_ratio_row(
            f"The score {score_name}, the same text", seconds, "rustbpe, plain BPE", rustbpe_seconds, 1
        )


def benchmark_parity(corpus_names: tuple[str, ...], vocab_size: int) -> None:
    """Time parity training against tokenizers. Tie-breaking differs, so token counts may differ by 1%."""
    corpora = {name: read_lines((name,)) for name in corpus_names}
    parallel_lines = read_parallel_lines(corpus_names)
    peer_tokenizer = bpe.train([], 256, MARKS_PATTERN).to_huggingface()
    trainer = tokenizers.trainers.ParityBpeTrainer(
        num_merges=vocab_size - 256, initial_alphabet=list(BYTE_TO_UNICODE), show_progress=False
    )
    peer_seconds, _ = BenchmarkCase(
        lambda: trainer.train_from_iterator(
            peer_tokenizer, list(corpora.values()), list(parallel_lines.values())
        )
    ).measure_once()
    bpelab_case = BenchmarkCase(
        lambda: bpe.train_with_parity(corpora, vocab_size, MARKS_PATTERN, parallel=parallel_lines)
    )
    trained_tokenizers = (bpelab_case.function(), peer_tokenizer)
    for texts in parallel_lines.values():
        token_counts = [sum(map(len, tokenizer.encode_batch(texts))) for tokenizer in trained_tokenizers]
        if abs(token_counts[0] / token_counts[1] - 1) > 0.01:
            raise SystemExit(f"ParityBpeTrainer and bpelab give different token counts: {token_counts}.")
    workload = f"Parity, {', '.join(corpus_names)} at {vocab_size:,}"
    print_ratio_row(workload, measure_median_seconds(bpelab_case), "tokenizers", peer_seconds, 5)


def run_benchmarks() -> None:
    print_comparison_heading("Training")
    for corpus_names, end_byte in ((MAIN_CORPORA, 3 * MB), (ALL_CORPORA, None)):
        benchmark_rustbpe("Mixed", read_documents(corpus_names, end_byte=end_byte), 32_000, target_speedup=6)
        benchmark_tokenizers(read_documents(corpus_names, end_byte=end_byte), 32_000)
        benchmark_gigabpe(read_lines(corpus_names, end_byte=end_byte), 32_000)
    benchmark_rustbpe("Mixed", read_documents(MAIN_CORPORA, end_byte=50_000), 2_000, target_speedup=2)
    for corpus_name in ("en", "hi", "ar_vocalized", "zh", "th"):
        benchmark_rustbpe(corpus_name, read_documents((corpus_name,)), 16_000, target_speedup=2)
    benchmark_rustbpe("Python source", read_source_code(), 16_000, target_speedup=2)
    benchmark_scores(read_documents(MAIN_CORPORA, end_byte=3 * MB), 32_000)
    benchmark_parity(("en", "hi", "ar", "ta"), 16_384)
