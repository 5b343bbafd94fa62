"""Time encoding and decoding against tiktoken, fastokens, tokenizers and gigatoken, with empty caches."""

import json
import os
from itertools import pairwise
from pathlib import Path
from typing import Any

import fastokens
import numpy as np

import bpe
from benchmarks.harness import (
    BenchmarkCase,
    compare_cases,
    measure_median_seconds,
    print_comparison_heading,
    print_ratio_row,
    run_process,
)
from benchmarks.inputs import (
    ALL_CORPORA,
    MAIN_CORPORA,
    MB,
    ROOT,
    TEMP_DIRECTORY,
    copy_strings,
    format_text_size,
    read_documents,
    read_lines,
    read_source_code,
    sample_line_prefixes,
)
from bpe.formats.tiktoken.writer import format_rank_file
from bpe.formats.tokenizer_sources import find_source_file
from probes.corpora import open_corpora

SENTENCE = "The quick brown fox jumps over the lazy dog."


def copy_with_empty_cache(tokenizer: bpe.Tokenizer) -> bpe.Tokenizer:
    """Return a copy of `tokenizer` whose lookup tables are built and whose chunk cache is empty."""
    tokenizer_copy = tokenizer.replaced()
    tokenizer_copy.encode("")
    return tokenizer_copy


def convert_to_id_lists(id_arrays: list[Any]) -> list[list[int]]:
    return [ids.tolist() for ids in id_arrays]


def unflatten_ids(flat_buffers: tuple[bytes, bytes]) -> list[list[int]]:
    ids, offsets = np.frombuffer(flat_buffers[0], np.uint32), np.frombuffer(flat_buffers[1], np.uint64)
    return [ids[start:end].tolist() for start, end in pairwise(offsets.tolist())]


def build_batch_case(tokenizer: bpe.Tokenizer, texts: list[str]) -> BenchmarkCase:
    return BenchmarkCase(
        bpe.Tokenizer.encode_batch,
        lambda: (copy_with_empty_cache(tokenizer), copy_strings(texts)),
        convert_to_id_lists,
    )


def build_peer_batch_cases(
    tokenizer_name: str,
    tokenizer: bpe.Tokenizer,
    texts: list[str],
    target_speedups: tuple[float | None, float | None],
) -> dict[str, BenchmarkCase]:
    """Return cases that encode `texts` with the fastest batch method of tiktoken and of fastokens."""
    tiktoken_encoding = tokenizer.to_tiktoken()
    rank_path = TEMP_DIRECTORY / "ranks.tiktoken"
    rank_path.write_bytes(format_rank_file(tokenizer.vocabulary))
    is_built_in = tokenizer_name.endswith("_base")  # fastokens has a built-in splitter for these encodings.
    peer_options = {"encoding": tokenizer_name} if is_built_in else {"pattern": tokenizer.pattern}
    return {
        "tiktoken": BenchmarkCase(
            lambda texts: tiktoken_encoding.encode_ordinary_batch(texts, num_threads=os.cpu_count() or 1),
            lambda: (copy_strings(texts),),
            target_speedup=target_speedups[0],
        ),
        "fastokens": BenchmarkCase(
            lambda peer, texts: peer.encode_batch_flat(texts, split_special_tokens=True),
            lambda: (fastokens.Tokenizer.from_tiktoken(str(rank_path), **peer_options), copy_strings(texts)),
            unflatten_ids,
            target_speedups[1],
        ),
    }


def benchmark_batches(tokenizers: dict[str, bpe.Tokenizer]) -> None:
    print_comparison_heading("`encode_batch`")
    held_out_texts = read_documents(MAIN_CORPORA, start_byte=3 * MB)
    for name, tokenizer in tokenizers.items():
        peer_cases = build_peer_batch_cases(name, tokenizer, held_out_texts, (4, 1.8))
        if name == "trained":
            peer_cases["tokenizers"] = BenchmarkCase(
                lambda peer, texts: peer.encode_batch_fast(texts),
                lambda tokenizer=tokenizer: (tokenizer.to_huggingface(), copy_strings(held_out_texts)),
                lambda batch: [encoding.ids for encoding in batch],
            )
        workload = f"Mixed, {format_text_size(held_out_texts)}, {name}"
        compare_cases(workload, build_batch_case(tokenizer, held_out_texts), **peer_cases)

    print_comparison_heading("`encode_batch` by script, after training on the other half of the text")
    texts_by_language = {name: read_documents((name,)) for name in ("en", "hi", "ar_vocalized", "zh", "th")}
    for name, texts in {**texts_by_language, "Python source": read_source_code()}.items():
        tokenizer, held_out_texts = bpe.train(texts[::2], 16_000), texts[1::2]
        compare_cases(
            f"{name}, {format_text_size(held_out_texts)}",
            build_batch_case(tokenizer, held_out_texts),
            **build_peer_batch_cases(name, tokenizer, held_out_texts, (2, 1.7 if name == "zh" else 1.5)),
        )


def benchmark_input_shapes(tokenizer_name: str, tokenizer: bpe.Tokenizer) -> None:
    print_comparison_heading(f"`encode_batch` on other input, {tokenizer_name}")
    held_out_texts = read_lines(MAIN_CORPORA, 3 * MB)
    for workload, texts, target_speedup in (
        ("Bengali, Persian, Tamil and Urdu", read_documents(("bn", "fa", "ta", "ur")), None),
        ("Each line a text", held_out_texts, None),
        ("Each English word a text", " ".join(read_lines(("en",), end_byte=MB)).split(), 1.2),
        ("All in one text", ["\n".join(held_out_texts)], None),
    ):
        peer_cases = build_peer_batch_cases(tokenizer_name, tokenizer, texts, (None, target_speedup))
        bpelab_case, peer_case = build_batch_case(tokenizer, texts), peer_cases["fastokens"]
        compare_cases(f"{workload}, {format_text_size(texts)}", bpelab_case, fastokens=peer_case)


def benchmark_single_calls(tokenizer_name: str, tokenizer: bpe.Tokenizer) -> None:
    tiktoken_encoding = tokenizer.to_tiktoken()
    held_out_texts = read_lines(MAIN_CORPORA, 3 * MB, 3 * MB + MB // 4)
    short_lines = sample_line_prefixes([read_lines((name,)) for name in ALL_CORPORA], 10_000)
    ntrex_prefixes = sample_line_prefixes([list(corpus) for corpus in open_corpora("ntrex")], 10_000)
    for workload, texts, target_speedup in (
        ("`encode`, one 1 MB text", ["\n".join(held_out_texts)], 2),
        ("`encode`, one 9 MB text", ["\n".join(read_lines(MAIN_CORPORA, 3 * MB))], 2),
        ("`encode`, 1 MB line by line", held_out_texts, 1.5),
        ("`encode`, a short sentence 10,000 times", [SENTENCE] * 10_000, 1),
        ("`encode`, 10,000 short lines in ten languages", short_lines, 1.5),
        ("`encode`, 10,000 short strings in 128 languages", ntrex_prefixes, 2),
    ):
        compare_cases(
            f"{workload}, {tokenizer_name}",
            BenchmarkCase(
                lambda tokenizer_copy, texts: list(map(tokenizer_copy.encode, texts)),
                lambda texts=texts: (copy_with_empty_cache(tokenizer), copy_strings(texts)),
            ),
            tiktoken=BenchmarkCase(
                lambda texts: list(map(tiktoken_encoding.encode_ordinary, texts)),
                lambda texts=texts: (copy_strings(texts),),
                target_speedup=target_speedup,
            ),
        )
    ids = tokenizer.encode("\n".join(read_lines(MAIN_CORPORA, 3 * MB, 4 * MB)))
    for container, input_ids, target_speedup in (
        ("a list", ids, 1),
        ("an array", np.array(ids, np.int32), 2),
    ):
        compare_cases(
            f"`decode`, {len(ids):,} ids from {container}, {tokenizer_name}",
            BenchmarkCase(tokenizer.decode, lambda input_ids=input_ids: (input_ids,)),
            tiktoken=BenchmarkCase(
                lambda input_ids: tiktoken_encoding.decode(
                    input_ids if isinstance(input_ids, list) else input_ids.tolist()
                ),
                lambda input_ids=input_ids: (input_ids,),
                target_speedup=target_speedup,
            ),
        )


def benchmark_external_peer(library: str, tokenizer_name: str, tokenizer_path: Path) -> None:
    """Time `library` in a separate virtual environment, because its dependencies conflict with bpelab's."""
    tokenizer, texts = bpe.load(tokenizer_path), read_documents(MAIN_CORPORA, start_byte=3 * MB)
    texts_path = TEMP_DIRECTORY / "texts.json"
    texts_path.write_text(json.dumps(texts))
    peer_command = [ROOT / ".venv-peers/bin/python", ROOT / "benchmarks/peers/encode.py", library.split()[0]]
    peer_report = json.loads(run_process(*peer_command, tokenizer_path, texts_path))
    if peer_report["ids"] != convert_to_id_lists(tokenizer.encode_batch(texts)):
        raise SystemExit(f"{library} and bpelab give different ids.")
    warm_case = BenchmarkCase(tokenizer.encode_batch, lambda: (copy_strings(texts),))
    for cache_state, bpelab_case in {"cold": build_batch_case(tokenizer, texts), "warm": warm_case}.items():
        workload = f"Mixed, {format_text_size(texts)}, {tokenizer_name}, {cache_state}"
        print_ratio_row(workload, measure_median_seconds(bpelab_case, 5), library, peer_report[cache_state])


def run_benchmarks() -> None:
    tokenizers = {
        "trained": bpe.train(read_documents(MAIN_CORPORA, end_byte=3 * MB), 32_000),
        "cl100k_base": bpe.load("cl100k_base"),
        "o200k_base": bpe.load("o200k_base"),
    }
    benchmark_batches(tokenizers)
    benchmark_input_shapes("o200k_base", tokenizers["o200k_base"])
    print_comparison_heading("Single calls")
    for name, tokenizer in tokenizers.items():
        benchmark_single_calls(name, tokenizer)
    print_comparison_heading("`encode_batch`, with empty caches and again on the same text")
    for name in ("trained", "cl100k_base"):
        path, _ = bpe.export(tokenizers[name], "huggingface", TEMP_DIRECTORY / name)
        benchmark_external_peer("tokenizers 1.0", name, path)
    benchmark_external_peer("gigatoken", "GPT-2", find_source_file("openai-community/gpt2"))
