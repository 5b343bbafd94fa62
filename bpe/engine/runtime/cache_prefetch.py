"""The CPU's prefetch instruction, which starts loading an array element early. It never changes a result.

Training merges and hash table lookups make random accesses to arrays that are larger than the CPU cache.
Without prefetching, they spend much of their time stalled on cache misses.
"""

from typing import Any, cast

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, overload

from bpe.batches import Array
from bpe.engine.runtime.jit import JIT_OPTIONS


def prefetch_element(array: Array, index: int) -> None:
    """Prefetch `array[index]`. A no-op in plain Python; kernels use `build_prefetch_overload`."""


@intrinsic
def emit_prefetch_instruction(_: Any, array: Any, index: Any) -> Any:
    def generate_code(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        data_pointer = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data_pointer, [arguments[1]]), cgutils.voidptr_t)
        signature = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        llvm_prefetch = cgutils.get_or_insert_function(builder.module, signature, "llvm.prefetch.p0")
        read_access, max_locality, data_cache = map(cgutils.int32_t, (0, 3, 1))
        builder.call(llvm_prefetch, [address, read_access, max_locality, data_cache])

    return types.none(array, types.intp), generate_code


@overload(prefetch_element, jit_options=cast(Any, JIT_OPTIONS | {"forceinline": True}), strict=False)
def build_prefetch_overload(array: Any, index: Any) -> Any:
    return lambda array, index: emit_prefetch_instruction(array, index)  # type: ignore[call-arg]
