"""Compile kernels with numba, and cache them on disk. Under NUMBA_DISABLE_JIT=1 they run as plain Python.

Kernels never allocate and never check bounds: the Python caller validates the input and allocates the arrays.
A few hot loops cast an index to an unsigned type, which removes numba's check for a negative index.
"""

# mypy: allow-untyped-calls
import hashlib
import logging
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, cast

import numba
import numpy as np
from numba.core import config
from numba.core.caching import FunctionCache
from numba.extending import register_jitable

from bpe.batches import Array

type Record = Any  # One element of a structured array.

# `_nrt` turns off reference counting, which slows every inner loop and is only needed for allocation.
JIT_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
# A function that Python never calls needs no CPython wrapper, and compiles faster without one.
NO_WRAPPER_OPTIONS: dict[str, Any] = {"no_cpython_wrapper": True}
ENTRY_POINTS: dict[Any, Any] = {}  # Maps a kernel to its compiled function.


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Decorator: JIT-compile `function` for calls from Python, with the GIL released and a disk cache."""
    if getattr(config, "DISABLE_JIT"):  # noqa: B009 (numba sets its options at run time)
        return np.errstate(over="ignore")(function)  # The hash functions overflow intentionally.
    # numba invalidates its cache only when the function's own file changes. It names cache files after the
    # function, so a fingerprint in the function's name invalidates them when any kernel source changes.
    function.__qualname__ += f"_{compute_source_fingerprint()}"
    dispatcher: Any = numba.njit(nogil=True, **JIT_OPTIONS)(function)
    with suppress(RuntimeError):  # If no cache directory is writable, every process compiles again.
        dispatcher._cache = KernelCache(function)
    return cast(Function, dispatcher)


def inline[Function: Callable[..., Any]](function: Function) -> Function:
    """Decorator: JIT-compile `function` and inline it into each calling kernel. Python cannot call it."""
    return cast(Function, numba.njit(forceinline=True, **JIT_OPTIONS, **NO_WRAPPER_OPTIONS)(function))


def inline_if_compiled[Function: Callable[..., Any]](function: Function) -> Function:
    """Decorator: inline `function` into each calling kernel. A call from Python runs it uncompiled."""
    return register_jitable(forceinline=True, **JIT_OPTIONS)(function)


def call_without_dispatch(function: Any, *arguments: Any) -> Any:
    """Call `function` without type dispatch. `arguments` must have the same types on every call.

    On a small input, numba's dispatch takes longer than the kernel itself.
    """
    if function not in ENTRY_POINTS:
        if hasattr(function, "compile"):
            ENTRY_POINTS[function] = function.compile(tuple(map(numba.typeof, arguments)))
        else:  # NUMBA_DISABLE_JIT is set.
            ENTRY_POINTS[function] = function
    return ENTRY_POINTS[function](*arguments)


def make_record_dtype(**fields: type[np.integer[Any]]) -> np.dtype[Any]:
    """Return a structured dtype whose fields are attributes, in both compiled and uncompiled code."""
    return np.dtype((np.record, np.dtype(list(fields.items()), align=True)))


def resize_array(array: Array, length: int) -> Array:
    """Return a copy of `array`, extended with zeros to `length` elements."""
    new_array = np.zeros(length, array.dtype)
    # Copying bytes is much faster than copying a structured array field by field.
    new_array.view(np.uint8)[: array.nbytes] = array.view(np.uint8)
    return new_array


def list_kernel_sources() -> list[Path]:
    """Return the path of every source file whose code or constants can be compiled into a kernel."""
    package_root = Path(__file__).parents[2]
    engine_sources = sorted((package_root / "engine").rglob("*.py"))
    return [package_root / "batches.py", package_root / "limits.py", *engine_sources]


@cache
def compute_source_fingerprint() -> str:
    """Return a hash of the kernel sources and of NUMBA_BOUNDSCHECK, which also changes the compiled code."""
    source_bytes = b"".join(path.read_bytes() for path in list_kernel_sources())
    return hashlib.sha256(source_bytes + repr(vars(config)["BOUNDSCHECK"]).encode()).hexdigest()[:12]


class KernelCache(FunctionCache):
    """A numba disk cache that recompiles instead of raising if a cache file is corrupt or unwritable."""

    # An iterator that all instances share, so that a process logs the message only once.
    pending_messages = iter(["Compiling the kernels. This takes a few seconds and happens once."])

    def load_overload(self, *arguments: Any) -> Any:
        """Return the cached compilation result, or None if the cache file is missing or corrupt."""
        try:
            compile_result = super().load_overload(*arguments)
        except Exception:  # Unpickling a corrupt file can raise any exception.
            compile_result = None
            with suppress(OSError):
                self.flush()
        if compile_result is None and (message := next(self.pending_messages, None)):
            logging.getLogger("bpe").info(message)
        return compile_result

    def save_overload(self, *arguments: Any) -> None:
        with suppress(Exception):  # The directory may be unwritable, or the existing index file corrupt.
            super().save_overload(*arguments)
