"""The pieces from which kernels' vector operations are written.

Numba leaves loops over a few numbers scalar, or keeps their sums in memory. So the k-d tree and MCL each write a few
operations in LLVM's portable vector types, which check no bounds. After editing those or this file, delete the
`__pycache__` folders of `neighbours` and `mcl`: Numba does not notice that the kernels which use them are stale.
"""

import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numpy.typing import DTypeLike

# Numba's type hints forget that callers leave out an intrinsic's first argument.
intrinsic: Any = extending.intrinsic

_CACHE_LINE = 64


@intrinsic
def lowest_lane(_typing: Any, bits: Any) -> Any:
    """Return the first of the lanes that `as_bits` has set."""
    return types.int64(types.int64), lambda _context, builder, _types, values: builder.cttz(values[0], ir.IntType(1)(0))


def row_address(context: Any, builder: Any, array_type: Any, array: Any, row: Any, vector: Any) -> Any:
    """Emit the address of a row of a C-contiguous array, which is seen as rows of this vector type."""
    # Our one use of Numba's internals: it documents no way for an intrinsic to reach an array's data.
    data = context.make_array(array_type)(context, builder, array).data
    return builder.gep(builder.bitcast(data, vector.as_pointer()), [row])


def call_llvm(builder: Any, name: str, result: Any, arguments: list[Any]) -> Any:
    """Emit a call of the function of LLVM's that has this full name."""
    shape = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(builder.module.globals.get(name) or ir.Function(builder.module, shape, name), arguments)


def in_every_lane(builder: Any, number: Any, vector: Any) -> Any:
    """Emit a vector that repeats one number."""
    first = builder.insert_element(vector(None), number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), vector.count)(None))


def as_bits(builder: Any, comparison: Any) -> Any:
    """Emit the outcome of comparing two vectors as an int64, whose lowest bit is lane 0."""
    return builder.zext(builder.bitcast(comparison, ir.IntType(comparison.type.count)), ir.IntType(64))


def aligned_zeros(shape: tuple[int, ...], dtype: DTypeLike) -> np.ndarray:
    """Return zeros that start on a cache line, so that no vector load straddles two."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    room = np.zeros(size + _CACHE_LINE, np.uint8)
    return room[-room.ctypes.data % _CACHE_LINE :][:size].view(dtype).reshape(shape)


@intrinsic
def prefetch(_typing: Any, array: Any, index: Any) -> Any:
    """Ask the processor to bring `array[index]` into its cache, without waiting for it."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        item = ir.IntType(signature.args[0].dtype.bitwidth)
        address = row_address(context, builder, signature.args[0], arguments[0], arguments[1], item)
        options = [ir.IntType(32)(option) for option in (0, 3, 1)]  # to be read, kept close, and as data
        untyped = builder.bitcast(address, ir.IntType(8).as_pointer())
        call_llvm(builder, "llvm.prefetch.p0", ir.VoidType(), [untyped, *options])

    return types.void(array, types.intp), generate
