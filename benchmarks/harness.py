"""Time benchmark cases in alternation, after checking that their results are equal, and print Markdown."""

import gc
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROUND_COUNT = 5
SLOW_THRESHOLD_SECONDS = 2.0  # A slower workload gets three rounds.
FAST_THRESHOLD_SECONDS = 0.1  # A faster workload gets three times as many rounds, to reduce noise.
BPELAB_EXECUTABLE = Path(sys.executable).with_name("bpelab")


@dataclass(frozen=True)
class BenchmarkCase:
    """A function to time, with its untimed setup and result conversion."""

    function: Callable[..., Any]
    prepare_arguments: Callable[[], tuple[Any, ...]] = tuple  # Called before every round.
    extract_result: Callable[[Any], Any] = lambda result: result  # Converts results to a comparable form.
    target_speedup: float | None = None  # The goal for this peer's time divided by bpelab's.

    def measure_once(self) -> tuple[float, Any]:
        """Call `function` once, and return the elapsed seconds and its return value."""
        arguments = self.prepare_arguments()
        gc.collect()
        start_time = time.perf_counter()
        result = self.function(*arguments)
        return time.perf_counter() - start_time, result


def print_heading(title: str, *columns: str) -> None:
    print(f"\n### {title}\n")
    print_row(*columns)
    print_row(*["---"] * len(columns))


def print_comparison_heading(title: str) -> None:
    print_heading(title, "Workload", "bpelab", "Peer", "Peer time", "Ratio", "Target")


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def format_duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.{0 if seconds >= 0.02 else 1}f} ms"


def compare_cases(workload: str, bpelab_case: BenchmarkCase, **peer_cases: BenchmarkCase) -> None:
    """Check that all cases give equal results, time them, and print bpelab's speedup over each peer."""
    cases = {"bpelab": bpelab_case, **peer_cases}
    results, warmup_seconds = {}, {}
    for library, benchmark_case in cases.items():
        warmup_seconds[library], raw_result = benchmark_case.measure_once()
        results[library] = benchmark_case.extract_result(raw_result)
        if results[library] != results["bpelab"]:
            sys.exit(f"{workload}: {library} and bpelab give different results.")
    results.clear()
    round_count = 3 if max(warmup_seconds.values()) > SLOW_THRESHOLD_SECONDS else ROUND_COUNT
    round_count = 3 * ROUND_COUNT if warmup_seconds["bpelab"] < FAST_THRESHOLD_SECONDS else round_count
    rounds = [{library: cases[library].measure_once()[0] for library in cases} for _ in range(round_count)]
    medians = {library: statistics.median(seconds[library] for seconds in rounds) for library in cases}
    for library, peer_case in peer_cases.items():
        print_ratio_row(workload, medians["bpelab"], library, medians[library], peer_case.target_speedup)


def print_ratio_row(
    workload: str, bpelab_seconds: float, peer: str, peer_seconds: float, target_speedup: float | None = None
) -> None:
    speedup, status = peer_seconds / bpelab_seconds, ""
    if target_speedup is not None:
        status = f"{target_speedup:g}x {'met' if speedup >= target_speedup else '**missed**'}"
    bpelab_duration, peer_duration = format_duration(bpelab_seconds), format_duration(peer_seconds)
    print_row(workload, bpelab_duration, peer, peer_duration, f"{speedup:.2f}x", status)


def print_duration_row(workload: str, seconds: float, target_seconds: float | None = None) -> None:
    status = ""
    if target_seconds is not None:
        status = f"{format_duration(target_seconds)} {'met' if seconds <= target_seconds else '**missed**'}"
    print_row(workload, format_duration(seconds), status)


def measure_median_seconds(benchmark_case: BenchmarkCase, round_count: int = 3) -> float:
    return statistics.median(benchmark_case.measure_once()[0] for _ in range(round_count))


def run_process(*command: object, **env: str) -> bytes:
    process = subprocess.run(
        list(map(str, command)), env=os.environ | env, capture_output=True, stdin=subprocess.DEVNULL
    )
    if process.returncode:
        sys.exit(f"{command[:2]} failed: {process.stderr.decode()}")
    return process.stdout


def measure_time_and_peak_memory(*command: object) -> tuple[float, float]:
    """Run `command`, and return its duration in seconds and its peak resident memory in MB."""
    # A child process inherits its parent's peak memory, so a small intermediate process starts `command`.
    launcher_code = (
        "import resource, subprocess, sys, time; start = time.perf_counter();"
        "subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True);"
        "print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    seconds, max_rss = map(float, run_process(sys.executable, "-c", launcher_code, *command).split())
    return seconds, max_rss / (1e6 if sys.platform == "darwin" else 1e3)
