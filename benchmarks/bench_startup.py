"""One-time costs: loading a vocabulary, compiling the kernels, compiling a pattern."""

import statistics
import sys
import tempfile

import tiktoken
import tokenizers
from tiktoken_ext.openai_public import cl100k_base, o200k_base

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
from benchmarks.inputs import MAIN_CORPORA, MB, TEMP_DIRECTORY, read_documents, write_temp_file
from bpe.formats.tokenizer_sources import find_source_file

SENTENCE = "Loading is done when the first sentence is encoded."
COMPILE_KERNELS_CODE = """
import bpe
tokenizer = bpe.train("some text", 260, on_merge=id)
tokenizer.decode(tokenizer.encode("text"))
bpe.train("some text", 260)
"""
COMPILE_PATTERN_CODE = """
import sys, time
from bpe import automaton_of
start_time = time.perf_counter()
assert automaton_of(sys.argv[1])
print(time.perf_counter() - start_time)
"""


def run_benchmarks() -> None:
    print_comparison_heading("Loading, up to the first ids")
    for name, load_arguments in {"cl100k_base": cl100k_base, "o200k_base": o200k_base}.items():
        compare_cases(
            name,
            BenchmarkCase(lambda name: bpe.load(name).encode(SENTENCE), lambda name=name: (name,)),
            tiktoken=BenchmarkCase(
                lambda load_arguments: tiktoken.Encoding(**load_arguments()).encode(SENTENCE),
                lambda load_arguments=load_arguments: (load_arguments,),
                target_speedup=1,
            ),
        )
    gpt2_path = str(find_source_file("openai-community/gpt2"))
    compare_cases(
        "GPT-2's tokenizer.json",
        BenchmarkCase(lambda: bpe.load(gpt2_path).encode(SENTENCE)),
        tokenizers=BenchmarkCase(
            lambda: tokenizers.Tokenizer.from_file(gpt2_path).encode(SENTENCE).ids, target_speedup=0.5
        ),
    )

    print_heading("Start-up", "Workload", "Time", "Target")
    compile_case = BenchmarkCase(
        lambda directory: run_process(sys.executable, "-c", COMPILE_KERNELS_CODE, NUMBA_CACHE_DIR=directory),
        lambda: (tempfile.mkdtemp(dir=TEMP_DIRECTORY),),
    )
    print_duration_row("First run, compiling every kernel", measure_median_seconds(compile_case), 20)
    for name in ("gpt2", "cl100k+marks", "o200k"):
        command = (sys.executable, "-c", COMPILE_PATTERN_CODE, name)
        median_seconds = statistics.median(float(run_process(*command)) for _ in range(3))
        print_duration_row(f"Compiling `{name}` as a process's first pattern", median_seconds, 0.1)
    tokenizer_path, text_path = TEMP_DIRECTORY / "tokenizer.json", write_temp_file("sentence.txt", [SENTENCE])
    bpe.train(read_documents(MAIN_CORPORA, end_byte=3 * MB), 32_000).save(tokenizer_path)
    encode_case = BenchmarkCase(lambda: run_process(BPELAB_EXECUTABLE, "encode", tokenizer_path, text_path))
    print_duration_row("`bpelab encode` of a sentence, 32,000 tokens", measure_median_seconds(encode_case), 1)
    help_case = BenchmarkCase(lambda: run_process(BPELAB_EXECUTABLE, "--help"))
    print_duration_row("`bpelab --help`", measure_median_seconds(help_case))
