"""Time every command and public Python function at three input sizes."""

import pickle
from collections.abc import Callable
from functools import partial
from itertools import count, starmap
from pathlib import Path

import bpe
import probes
from benchmarks.harness import (
    BPELAB_EXECUTABLE,
    BenchmarkCase,
    format_duration,
    measure_median_seconds,
    measure_time_and_peak_memory,
    print_heading,
    print_row,
    run_process,
)
from benchmarks.inputs import (
    ALL_CORPORA,
    MB,
    TEMP_DIRECTORY,
    format_text_size,
    get_corpus_path,
    read_lines,
    write_temp_file,
)

BYTES_PER_CORPUS = (2_000, MB // 10, MB)
VOCAB_SIZES = (300, 3_000, 30_000)

type CallsByWorkload = dict[str, Callable[[], object]]


def print_growth_row(workload: str, seconds: list[float], *extra_cells: str) -> None:
    print_row(workload, *map(format_duration, seconds), f"{seconds[-1] / seconds[-2]:.1f}x", *extra_cells)


def build_text_calls(tokenizer: bpe.Tokenizer, texts: list[str]) -> CallsByWorkload:
    text, text_prefix = "\n".join(texts), "\n".join(texts)[: sum(map(len, texts)) // 100]
    ids, chunk_counts = tokenizer.encode(text), bpe.count_chunks(texts)
    padded_tokenizer = tokenizer.with_tokens(["<cls>"]).with_special_tokens({"pad": "<pad>"})
    corpora = {"first": texts[: len(texts) // 2], "second": texts[len(texts) // 2 :]}
    parallel_texts = {label: lines[::10] for label, lines in corpora.items()}
    recipes = {"base": "cl100k", "custom": lambda texts, size: bpe.train(texts, size, ties="first-seen")}
    return {
        "split": lambda: bpe.split(text),
        "split, with backtracking": lambda: bpe.split(text, r"\b\w+|\s+|."),
        "split, a pattern that `regex` runs": lambda: bpe.split(text, r"(.)\1+|\w+|\s+|."),
        "count_chunks": lambda: bpe.count_chunks(texts),
        "counts + counts": lambda: chunk_counts + chunk_counts,
        "train": lambda: bpe.train(texts, 4096),
        "train, with a score": lambda: bpe.train(texts, 4096, score=bpe.rules.whole_characters),
        "train, with a mix": lambda: bpe.train(corpora, 4096, mix=0.3),
        "train_with_parity": lambda: bpe.train_with_parity(corpora, 4096, parallel=parallel_texts),
        "encode": lambda: tokenizer.replaced().encode(text),
        "encode, one long chunk": lambda: tokenizer.replaced().encode("the" * (len(text) // 3)),
        "encode_batch": lambda: tokenizer.replaced().encode_batch(texts),
        "encode_padded, with added tokens": lambda: padded_tokenizer.encode_padded(texts, 64),
        "encode_stream": lambda: list(bpe.encode_stream(tokenizer, texts)),
        "tokens": lambda: tokenizer.tokens(text),
        "offsets": lambda: bpe.offsets(tokenizer, text),
        "floors": lambda: bpe.floors(tokenizer, texts),
        "decode": lambda: tokenizer.decode(ids),
        "decode_stream": lambda: list(bpe.decode_stream(tokenizer, ids)),
        "merge_steps, on a hundredth": lambda: bpe.merge_steps(tokenizer, text_prefix),
        "probes.show, on a hundredth": lambda: str(probes.show(tokenizer, text_prefix)),
        "probes.compare": lambda: probes.compare({"text": texts}).to_dict(),
        "probes.compare, a recipe": lambda: probes.compare(corpora, recipes).to_dict(),
        "probes.compare, five repeats": lambda: probes.compare(corpora, repeats=5).to_dict(),
        "probes.probe": lambda: probes.probe(tokenizer, {"text": texts}).to_dict(),
        "probes.validate": lambda: probes.validate(tokenizer, {"text": texts}),
    }


def build_vocabulary_calls(tokenizer: bpe.Tokenizer) -> CallsByWorkload:
    path = TEMP_DIRECTORY / f"{len(tokenizer)}.json"
    new_tokens = [f"<{index}>" for index in range(len(tokenizer) // 10)]
    run_export = partial(run_process, BPELAB_EXECUTABLE, "export", path)
    return {
        "save": lambda: tokenizer.save(path),
        "load": lambda: bpe.load(path),
        "pickle and unpickle": lambda: pickle.loads(pickle.dumps(tokenizer)),
        "truncated": lambda: tokenizer.truncated(len(tokenizer) - 1),
        "with_tokens, a tenth as many": lambda: tokenizer.with_tokens(new_tokens),
        "to_tiktoken": tokenizer.to_tiktoken,
        "to_huggingface": tokenizer.to_huggingface,
        "`bpelab export --to tiktoken`": lambda: run_export("--to=tiktoken", "-o", f"{path}.tiktoken"),
        "`bpelab export --to huggingface`": lambda: run_export("--to=huggingface", "-o", f"{path}.hf"),
    }


def build_pattern_calls(branch_count: int) -> CallsByWorkload:
    pattern = "".join(f"<{index}>|" for index in range(branch_count)) + bpe.PATTERNS["cl100k"]
    unique_ids = count(1000 * branch_count)
    return {
        "probes.check, a new pattern": lambda: probes.check(f"<{next(unique_ids)}!>|{pattern}"),
        "`bpelab check`": lambda: run_process(BPELAB_EXECUTABLE, "check", pattern),
    }


def build_commands(text_path: Path, tokenizer_path: Path) -> dict[str, tuple[object, ...]]:
    text = text_path.read_text("utf-8")
    train_arguments = ("train", text_path, "--vocab-size=4096", "-o", TEMP_DIRECTORY / "trained.json")
    return {
        "train": train_arguments,
        "train, two rules": (*train_arguments, "--whole-characters", "--max-token-bytes=16"),
        "train --preserve-graphemes": (*train_arguments, "--preserve-graphemes"),
        "train --parity": (*train_arguments, "sample:hi", "--parity=sample:en", "--parity=sample:hi"),
        "encode": ("encode", tokenizer_path, text_path, "-o", f"{text_path}.ids"),
        "encode --documents": ("encode", tokenizer_path, "--documents", text_path, "-o", f"{text_path}.bin"),
        "encode to NumPy": ("encode", tokenizer_path, text_path, "-o", f"{text_path}.npy"),
        "decode": ("decode", tokenizer_path, f"{text_path}.ids"),
        "show, on a thousandth": ("show", tokenizer_path, "--", text[: len(text) // 1000]),
        "compare --html": ("compare", text_path, "--html", TEMP_DIRECTORY / "report.html"),
        "compare --recipe": ("compare", text_path, "--pattern=o200k", "--recipe=nfc: --normalize NFC"),
        "compare --repeats=5": ("compare", text_path, "--repeats=5", "--csv", TEMP_DIRECTORY / "rows.csv"),
        "check --text": ("check", "cl100k", "cl100k+marks", "--text", text_path),
        "probe": ("probe", tokenizer_path, "--text", text_path),
        "validate": ("validate", tokenizer_path, text_path),
    }


def benchmark_calls(title: str, size_labels: list[str], calls_by_size: list[CallsByWorkload]) -> None:
    print_heading(title, "Workload", *size_labels, "Growth")
    for workload, warmup_call in calls_by_size[0].items():
        warmup_call()
        seconds = [measure_median_seconds(BenchmarkCase(calls[workload])) for calls in calls_by_size]
        print_growth_row(workload, seconds)


def benchmark_repeated_text() -> None:
    print_heading(
        "35 MB in one file, and ten copies of it", "Workload", "Once", "Ten times", "Growth", "Peak memory"
    )
    single_path, tenfold_path = TEMP_DIRECTORY / "once.txt", TEMP_DIRECTORY / "tenfold.txt"
    single_path.write_bytes(b"\n".join(get_corpus_path(name).read_bytes() for name in ALL_CORPORA))
    tenfold_path.write_bytes((single_path.read_bytes() + b"\n") * 10)
    tokenizer_path, nfc_path = TEMP_DIRECTORY / "repeated.json", TEMP_DIRECTORY / "nfc.json"
    output_option = ("-o", TEMP_DIRECTORY / "ids.npy")
    nfc_options = ("--vocab-size=32000", "--normalize=NFC", "--special=eos=<end>", "-o", nfc_path)
    run_process(BPELAB_EXECUTABLE, "train", single_path, *nfc_options)
    for workload, arguments in {
        "`bpelab train` at 32,000": ("train", "--vocab-size=32000", "-o", tokenizer_path),
        "`bpelab encode` to NumPy": ("encode", tokenizer_path, *output_option),
        "`bpelab encode --json`": ("encode", tokenizer_path, "--json"),
        "`bpelab encode`, NFC": ("encode", nfc_path, *output_option),
        "`bpelab encode --documents`, NFC": ("encode", nfc_path, "--documents", *output_option),
        "`bpelab compare`": ("compare",),
        "`bpelab probe`": ("probe", tokenizer_path, "--text"),
    }.items():
        command = (BPELAB_EXECUTABLE, *arguments)
        single_seconds, single_megabytes = measure_time_and_peak_memory(*command, single_path)
        tenfold_seconds, tenfold_megabytes = measure_time_and_peak_memory(*command, tenfold_path)
        memory_cell = f"{single_megabytes:.0f} MB, {tenfold_megabytes:.0f} MB"
        print_growth_row(workload, [single_seconds, tenfold_seconds], memory_cell)


def run_benchmarks() -> None:
    texts_by_size = [read_lines(ALL_CORPORA, end_byte=byte_count) for byte_count in BYTES_PER_CORPUS]
    size_labels = list(map(format_text_size, texts_by_size))
    tokenizer = bpe.train(texts_by_size[-1], VOCAB_SIZES[-1])
    text_calls = [build_text_calls(tokenizer, texts) for texts in texts_by_size]
    benchmark_calls("Python, by size of text", size_labels, text_calls)
    vocabulary_calls = [build_vocabulary_calls(tokenizer.truncated(vocab_size)) for vocab_size in VOCAB_SIZES]
    benchmark_calls("By size of vocabulary", list(map("{:,}".format, VOCAB_SIZES)), vocabulary_calls)
    pattern_calls = list(map(build_pattern_calls, (0, 10, 100)))
    benchmark_calls("By branches added to cl100k", ["0", "10", "100"], pattern_calls)

    print_heading("Commands, by size of text", "Workload", *size_labels, "Growth", "Peak memory")
    tokenizer_path = TEMP_DIRECTORY / "largest.json"
    tokenizer.with_special_tokens({"eos": "<end>"}).save(tokenizer_path)
    text_paths = [write_temp_file(f"text{index}.txt", texts) for index, texts in enumerate(texts_by_size)]
    commands_by_size = [build_commands(text_path, tokenizer_path) for text_path in text_paths]
    for workload in commands_by_size[0]:
        commands = [(BPELAB_EXECUTABLE, *arguments[workload]) for arguments in commands_by_size]
        seconds, megabytes = zip(*starmap(measure_time_and_peak_memory, commands), strict=True)
        print_growth_row(f"`bpelab` {workload}", list(seconds), f"{megabytes[-1]:.0f} MB")
    benchmark_repeated_text()
