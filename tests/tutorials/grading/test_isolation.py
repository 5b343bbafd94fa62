import sys

import pytest

from tests.tutorials.answer_files import write_answer
from tutorials.grading import isolation
from tutorials.grading.isolation import GradingSettings, evaluate_in_worker
from tutorials.grading.results import TaskStatus


def evaluate_function_body(answers_directory, function_body, timeout_seconds=1):
    code = f"import ctypes, itertools, os, sys, time\ndef shrink(text, fails):\n    {function_body}\n"
    write_answer(answers_directory, "shrinking.py", code)
    return evaluate_in_worker(GradingSettings(answers_directory, timeout_seconds), "5", "shrink", [])


@pytest.mark.parametrize(
    ("function_body", "expected_status"),
    [
        ("os._exit(0)", TaskStatus.CRASHED),
        ("os.abort()", TaskStatus.CRASHED),
        ("input()", TaskStatus.CRASHED),
        ("time.sleep(1000)", TaskStatus.TIMEOUT),
        ("sys.settrace(None)\n    while True: pass", TaskStatus.TIMEOUT),
    ],
)
def test_worker_crash_or_hang_is_reported_as_status(function_body, expected_status, tmp_path):
    assert evaluate_function_body(tmp_path, function_body).status is expected_status


def test_builtin_call_holding_gil_times_out(tmp_path, monkeypatch):
    monkeypatch.setattr(isolation, "HEARTBEAT_TIMEOUT_SECONDS", 2)
    assert evaluate_function_body(tmp_path, "sum(itertools.repeat(0))").status is TaskStatus.TIMEOUT


@pytest.mark.skipif(sys.platform != "linux", reason="the memory limit applies only on Linux")
def test_allocation_above_memory_limit_gives_crashed_status(tmp_path):
    byte_count = isolation.MAX_MEMORY_BYTES + (1 << 28)
    outcome = evaluate_function_body(tmp_path, f"return len(bytes({byte_count}))", timeout_seconds=20)
    assert (outcome.status, outcome.message.partition(":")[0]) == (TaskStatus.CRASHED, "MemoryError")


def test_timeout_counts_processor_time_only(tmp_path):
    """Simulate a busy machine: the answer runs for 3 times `timeout_seconds`, at 10% CPU usage."""
    code = """
import time
end_time = time.monotonic() + 3
while time.monotonic() < end_time:
    burst_end = time.process_time() + 0.005
    while time.process_time() < burst_end:
        pass
    time.sleep(0.045)
"""
    write_answer(tmp_path, "shrinking.py", code)
    settings = GradingSettings(tmp_path, timeout_seconds=1)
    assert evaluate_in_worker(settings, "5", "shrink", []).status is TaskStatus.PASSED
