"""Detect an answer that calls an existing implementation instead of implementing the function.

Calls are monitored at run time, so an alias or a deferred import is detected, and an unused import is
allowed. Copied source code is not detected.
"""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from types import CodeType
from typing import Any, Self

from tutorials.criteria.reference_comparison import ANSWER_PACKAGE, AnyFunction

SOLUTIONS_PACKAGE = "tutorials.solutions"
TOOL_ID = 3  # sys.monitoring reserves 0 to 2 and 5 for debuggers, coverage, profilers and optimizers.


class ForbiddenCallError(BaseException):
    """An answer called a forbidden function. Derives from BaseException so that checks do not catch it."""


def is_in_modules(module_name: str, parent_names: Iterable[str]) -> bool:
    """Return True if `module_name` is in `parent_names`, or is a submodule of one of those modules."""
    return any(f"{module_name}.".startswith(f"{parent_name}.") for parent_name in parent_names)


class DelegationDetector:
    """Detects any call to a reference solution, and direct calls from an answer to `forbidden_modules`."""

    def __init__(self, forbidden_modules: Iterable[str], allowed_functions: Iterable[AnyFunction]) -> None:
        self.forbidden_modules = (SOLUTIONS_PACKAGE, *forbidden_modules)
        self.allowed_names = {f"{function.__module__}.{function.__name__}" for function in allowed_functions}
        self.is_active = False
        self.forbidden_calls: list[str] = []

    def __enter__(self) -> Self:
        sys.monitoring.use_tool_id(TOOL_ID, __name__)
        sys.monitoring.register_callback(TOOL_ID, sys.monitoring.events.PY_START, self.record_call)
        sys.monitoring.set_events(TOOL_ID, sys.monitoring.events.PY_START)
        sys.monitoring.restart_events()
        return self

    def __exit__(self, *exception_info: object) -> None:
        sys.monitoring.free_tool_id(TOOL_ID)

    def record_call(self, code: CodeType, instruction_offset: int) -> object:
        """Handle a PY_START event: add the function of `code` to `forbidden_calls` if it is forbidden."""
        frame = sys._getframe(1)
        module_name = frame.f_globals.get("__name__", "")
        qualified_name = f"{module_name}.{code.co_qualname.partition('.<locals>')[0]}"
        is_import = code.co_name in ("<module>", "__getattr__")
        is_allowed = is_import or qualified_name in self.allowed_names
        if is_allowed or not is_in_modules(module_name, self.forbidden_modules):
            return sys.monitoring.DISABLE
        if self.is_active and frame.f_back:
            # The caller is this module if the answer's function is an alias of the forbidden function.
            caller_module_name = frame.f_back.f_globals.get("__name__", "")
            is_direct_call = is_in_modules(caller_module_name, [ANSWER_PACKAGE, __name__])
            if is_direct_call or is_in_modules(module_name, [SOLUTIONS_PACKAGE]):
                self.forbidden_calls.append(qualified_name)
        return None

    @contextmanager
    def monitor_calls(self) -> Iterator[None]:
        """Record the forbidden calls in the `with` block, and raise ForbiddenCallError on exit if any."""
        self.is_active = True
        try:
            yield
        finally:
            self.is_active = False
            if self.forbidden_calls:
                raise ForbiddenCallError(self.forbidden_calls[0])

    def wrap_function(self, function: AnyFunction) -> AnyFunction:
        def call_with_monitoring(*arguments: Any) -> Any:
            with self.monitor_calls():
                return_value = function(*arguments)
                return list(return_value) if isinstance(return_value, Iterator) else return_value

        return call_with_monitoring
