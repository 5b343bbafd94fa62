"""Time whole `bpelab` processes against equivalent scripts that use rustbpe and tiktoken."""

import json
import sys
from functools import partial

import bpe
from benchmarks.harness import (
    BPELAB_EXECUTABLE,
    BenchmarkCase,
    compare_cases,
    measure_median_seconds,
    print_comparison_heading,
    print_duration_row,
    print_heading,
    run_process,
)
from benchmarks.inputs import ALL_CORPORA, MAIN_CORPORA, ROOT, TEMP_DIRECTORY, get_corpus_path
from probes.comparison.holdout import split_corpora
from probes.corpora import open_corpora

PEER_DIRECTORY = ROOT / "benchmarks" / "peers"
PATTERNS = ("gpt2", "cl100k", "cl100k+marks", "o200k")
VOCAB_SIZES = (1024, 2048, 4096, 8192, 16384, 32768)


def benchmark_train() -> None:
    corpus_paths = list(map(get_corpus_path, ALL_CORPORA))
    bpelab_path, peer_path = TEMP_DIRECTORY / "bpelab.json", TEMP_DIRECTORY / "rustbpe.json"
    bpelab_command = [BPELAB_EXECUTABLE, "train", *corpus_paths, "--vocab-size=32000", "-o", bpelab_path]
    peer_arguments = [bpe.with_marks("cl100k"), 32_000, peer_path, *corpus_paths]
    compare_cases(
        "`bpelab train`, 35 MB at 32,000",
        BenchmarkCase(
            lambda: run_process(*bpelab_command),
            extract_result=lambda _: {
                token.hex(): rank for token, rank in bpe.load(bpelab_path).vocab.items()
            },
        ),
        rustbpe=BenchmarkCase(
            lambda: run_process(sys.executable, PEER_DIRECTORY / "rustbpe_train.py", *peer_arguments),
            extract_result=lambda _: json.loads(peer_path.read_bytes()),
            target_speedup=2,
        ),
    )


def benchmark_sweep() -> None:
    corpus_paths = list(map(get_corpus_path, MAIN_CORPORA))
    split = split_corpora(open_corpora(corpus_paths))
    sweep_config = {
        "patterns": {name: bpe.resolve_stages(name)[0] for name in PATTERNS},
        "sizes": VOCAB_SIZES,
        "train": [line for lines in split.training.values() for line in lines],
        "test": split.evaluation,
    }
    config_path = TEMP_DIRECTORY / "sweep.json"
    config_path.write_text(json.dumps(sweep_config, ensure_ascii=False), "utf-8")
    options = [*(f"--pattern={name}" for name in PATTERNS), *(f"--vocab-size={size}" for size in VOCAB_SIZES)]

    def parse_token_counts(stdout: bytes) -> list[list[object]]:
        rows = json.loads(stdout)["rows"]
        return sorted([row["pattern"], row["vocab_size"], row["corpus"], row["tokens"]] for row in rows)

    peer_case = BenchmarkCase(
        lambda: run_process(sys.executable, PEER_DIRECTORY / "rustbpe_sweep.py", config_path),
        extract_result=lambda stdout: sorted(json.loads(stdout)),
        target_speedup=3,
    )
    compare_cases(
        "`bpelab compare --json`, 21 MB, four patterns, six sizes",
        BenchmarkCase(
            lambda: run_process(BPELAB_EXECUTABLE, "compare", *corpus_paths, *options, "--json"),
            extract_result=parse_token_counts,
        ),
        **{"rustbpe and tiktoken": peer_case},
    )


def benchmark_ntrex() -> None:
    print_heading("NTREX, 128 languages in 50 MB", "Workload", "Time", "Target")
    for arguments, target_seconds in (
        (("check", "cl100k", "cl100k+marks", "--text", "ntrex"), 5),
        (("probe", "o200k_base", "--text", "ntrex"), None),
        (("compare", "ntrex"), None),
    ):
        seconds = measure_median_seconds(BenchmarkCase(partial(run_process, BPELAB_EXECUTABLE, *arguments)))
        print_duration_row(f"`bpelab {' '.join(arguments)}`", seconds, target_seconds)


def run_benchmarks() -> None:
    print_comparison_heading("Whole processes")
    benchmark_train()
    benchmark_sweep()
    benchmark_ntrex()
