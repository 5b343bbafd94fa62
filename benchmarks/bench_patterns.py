"""Time patterns that require the backtracking matcher against tiktoken and rustbpe."""

import bpe
from benchmarks.bench_encoding import build_batch_case, build_peer_batch_cases
from benchmarks.bench_training import build_rustbpe_case, build_training_case
from benchmarks.harness import (
    compare_cases,
    measure_median_seconds,
    print_comparison_heading,
    print_ratio_row,
)
from benchmarks.inputs import MAIN_CORPORA, MB, format_text_size, read_documents

VOCAB_SIZE = 32_000
(MARKS_REGEX,) = bpe.resolve_stages("cl100k+marks")
REGEXES = {
    "a lookahead group": MARKS_REGEX.replace(r"\p{N}{1,3}+", r"\p{N}{1,3}(?=(?:\p{N}{3})*(?!\p{N}))"),
    "a lookbehind": r"(?<=\p{N})[.,](?=\p{N})|" + MARKS_REGEX,
    r"`\b`": r" ?\b[\p{L}\p{M}]+\b|\p{N}{1,3}| ?[^\s\p{L}\p{M}\p{N}]+|\s+|.",
}


def run_benchmarks() -> None:
    print_comparison_heading("Patterns with lookarounds")
    training_texts = read_documents(MAIN_CORPORA, end_byte=3 * MB)
    held_out_texts = read_documents(MAIN_CORPORA, start_byte=3 * MB)
    for regex_feature, regex in REGEXES.items():
        compare_cases(
            f"Training under {regex_feature}, {format_text_size(training_texts)}",
            build_training_case(training_texts, VOCAB_SIZE, lambda tokenizer: dict(tokenizer.vocab), regex),
            rustbpe=build_rustbpe_case(training_texts, VOCAB_SIZE, 8, regex),
        )
        tokenizer = bpe.train(training_texts, VOCAB_SIZE, regex)
        compare_cases(
            f"`encode_batch` under {regex_feature}, {format_text_size(held_out_texts)}",
            build_batch_case(tokenizer, held_out_texts),
            tiktoken=build_peer_batch_cases(regex_feature, tokenizer, held_out_texts, (4, None))["tiktoken"],
        )
    grapheme_seconds, default_seconds = (
        measure_median_seconds(build_training_case(training_texts, VOCAB_SIZE, len, regex), 7)
        for regex in (r" ?\X", MARKS_REGEX)
    )
    print_ratio_row(
        r"Training under ` ?\X`", grapheme_seconds, "bpelab, default pattern", default_seconds, 0.67
    )
