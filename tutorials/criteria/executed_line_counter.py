"""Count the lines of Python that a call executes. Unlike a timing, the count is deterministic."""

import math
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from types import FrameType
from typing import Any


class LineLimitExceeded(BaseException):
    """A call executed over `max_lines` lines. Derives from BaseException so answers do not catch it."""


@dataclass
class LineCounter:
    line_count: int = 0


@contextmanager
def count_lines(max_lines: float = math.inf, module_prefix: str = "") -> Iterator[LineCounter]:
    """Count executed lines in modules whose name starts with `module_prefix`, and raise above `max_lines`."""
    counter = LineCounter()

    def trace_call(frame: FrameType, event: str, argument: object) -> Any:
        return trace_line if frame.f_globals.get("__name__", "").startswith(module_prefix) else None

    def trace_line(frame: FrameType, event: str, argument: object) -> Any:
        counter.line_count += event == "line"
        if counter.line_count > max_lines:
            raise LineLimitExceeded
        return trace_line

    previous_trace = sys.gettrace()
    sys.settrace(trace_call)
    try:
        yield counter
    finally:
        sys.settrace(previous_trace)
