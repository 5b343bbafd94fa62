"""Evaluate a function in a worker process, so that a crash or a hang affects no other function.

The worker is not a sandbox: an answer runs with the user's permissions.
"""

import logging
import mmap
import multiprocessing
import os
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path

from tutorials.grading.evaluation import TIMEOUT_HINT, evaluate_task, format_location, select_answer_frames
from tutorials.grading.results import TaskOutcome, TaskStatus
from tutorials.grading.rubric import EXERCISES

DEFAULT_TIMEOUT_SECONDS = 20.0
SAMPLE_INTERVAL_SECONDS = 0.5
# A worker that uses less processor time than this in one interval is blocked, for example in `sleep`.
IDLE_CPU_SECONDS = SAMPLE_INTERVAL_SECONDS / 100
# A long built-in call holds the GIL, which blocks the watchdog. The parent detects the missing heartbeat.
HEARTBEAT_TIMEOUT_SECONDS = 30.0
MAX_MEMORY_BYTES = 2 << 30
HEARTBEAT = None


@dataclass(frozen=True)
class GradingSettings:
    answers_directory: Path  # An absolute path.
    timeout_seconds: float = DEFAULT_TIMEOUT_SECONDS  # The total for all calls of one function.
    should_show_output: bool = False  # If False, the answer's stdout and stderr are discarded.


def evaluate_in_worker(
    settings: GradingSettings, exercise_name: str, function_name: str, failed_function_names: list[str]
) -> TaskOutcome:
    """Run `evaluate_task` in a new process, and return its outcome, a timeout or a crash."""
    multiprocessing.set_forkserver_preload([__name__])  # Import the checks once, not once per worker.
    receiver, sender = multiprocessing.Pipe(duplex=False)
    worker_arguments = sender, settings, exercise_name, function_name, failed_function_names
    worker = multiprocessing.Process(target=run_worker, args=worker_arguments)
    worker.start()
    sender.close()
    try:
        receiver.recv()  # Wait for the first heartbeat with no timeout, because no answer has run yet.
        while receiver.poll(HEARTBEAT_TIMEOUT_SECONDS):
            if (outcome := receiver.recv()) is not HEARTBEAT:
                return outcome
        message = f"A built-in call did not return in {HEARTBEAT_TIMEOUT_SECONDS:g} seconds."
        return TaskOutcome(TaskStatus.TIMEOUT, message)
    except EOFError:
        worker.join(HEARTBEAT_TIMEOUT_SECONDS)
        message = f"The process that ran {function_name} exited with code {worker.exitcode}."
        return TaskOutcome(TaskStatus.CRASHED, message)
    finally:
        worker.kill()
        worker.join()
        receiver.close()


def run_worker(
    sender: Connection,
    settings: GradingSettings,
    exercise_name: str,
    function_name: str,
    failed_function_names: list[str],
) -> None:
    send_lock = threading.Lock()

    def send_message(message: TaskOutcome | None) -> None:
        with send_lock:
            sender.send(message)

    configure_worker(settings.should_show_output)
    send_message(HEARTBEAT)
    threading.Thread(target=run_watchdog, args=(send_message, settings), daemon=True).start()
    exercise = next(exercise for exercise in EXERCISES if exercise.name == exercise_name)
    task = next(task for task in exercise.tasks if task.function_name == function_name)
    send_message(evaluate_task(exercise, task, settings.answers_directory, failed_function_names))


def configure_worker(should_show_output: bool) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # On Ctrl-C, the parent kills the worker.
    sys.dont_write_bytecode = True
    logging.getLogger("bpe").setLevel(logging.ERROR)  # Keep bpe's warnings out of the answer's output.
    sys.stdout.reconfigure(errors="backslashreplace", line_buffering=True)
    if not should_show_output:
        null_descriptor = os.open(os.devnull, os.O_WRONLY)
        for stream in (sys.stdout, sys.stderr):
            os.dup2(null_descriptor, stream.fileno())
    if sys.platform == "linux":
        import resource

        data_segment_bytes = int(Path("/proc/self/statm").read_text().split()[5]) * mmap.PAGESIZE
        soft_limit, hard_limit = resource.getrlimit(resource.RLIMIT_DATA)
        if soft_limit == resource.RLIM_INFINITY:
            resource.setrlimit(resource.RLIMIT_DATA, (data_segment_bytes + MAX_MEMORY_BYTES, hard_limit))


def run_watchdog(send_message: Callable[[TaskOutcome | None], None], settings: GradingSettings) -> None:
    """Sample the main thread's stack, and report a timeout after `settings.timeout_seconds` in the answer.

    The elapsed time includes the answer's CPU time and the time that the answer is blocked. It excludes
    scheduling delays and the check's own work, such as compiling the engine or downloading GPT-2.
    """
    elapsed_seconds, previous_cpu_time = 0.0, time.process_time()
    try:
        while elapsed_seconds < settings.timeout_seconds:
            send_message(HEARTBEAT)
            time.sleep(SAMPLE_INTERVAL_SECONDS)
            cpu_seconds = time.process_time() - previous_cpu_time
            stack = traceback.extract_stack(sys._current_frames()[threading.main_thread().ident])
            if frames := select_answer_frames(stack, settings.answers_directory):
                elapsed_seconds += cpu_seconds if cpu_seconds > IDLE_CPU_SECONDS else SAMPLE_INTERVAL_SECONDS
            previous_cpu_time = time.process_time()
        location = format_location(frames[-1])
        message = f"Stopped at {location}, at the limit of {settings.timeout_seconds:g} seconds."
        is_import_timeout = frames[0].name == "<module>"
        send_message(TaskOutcome(TaskStatus.TIMEOUT, f"{message}\n{TIMEOUT_HINT}", None, is_import_timeout))
    finally:
        os._exit(1)  # Also reached when the parent has exited and the pipe is broken.
