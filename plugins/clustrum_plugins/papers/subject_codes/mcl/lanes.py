"""Processor instructions that Numba does not emit: two operations on rows of 16 numbers.

They see a C-contiguous array as rows of LANES. Read `numerics.kernels.lanes` before editing.
"""

from typing import Any

from llvmlite import ir
from numba import types

from clustrum_plugins.numerics import as_bits, in_every_lane, intrinsic, row_address

LANES = 16
_INTEGERS = ir.VectorType(ir.IntType(32), LANES)
_FLOATS = ir.VectorType(ir.FloatType(), LANES)


@intrinsic
def add_rounded(_typing: Any, sums: Any, row: Any, weights: Any, slot: Any, value: Any) -> Any:
    """Do `sums[row] += int32(weights[slot] * value + 0.5)`, for int32 sums and float32 weights."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        target = row_address(context, builder, signature.args[0], arguments[0], arguments[1], _INTEGERS)
        source = row_address(context, builder, signature.args[2], arguments[2], arguments[3], _FLOATS)
        repeated = in_every_lane(builder, arguments[4], _FLOATS)
        terms = builder.fadd(builder.fmul(builder.load(source, align=4), repeated), _FLOATS([0.5] * LANES))
        builder.store(builder.add(builder.load(target, align=4), builder.fptosi(terms, _INTEGERS)), target, align=4)

    return types.void(sums, types.intp, weights, types.intp, types.float32), generate


@intrinsic
def lanes_at_least(_typing: Any, sums: Any, row: Any, floors: Any) -> Any:
    """Return `sums[row] >= floors`, both int32, as the bits of a number whose lowest bit is lane 0."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        left = row_address(context, builder, signature.args[0], arguments[0], arguments[1], _INTEGERS)
        right = row_address(context, builder, signature.args[2], arguments[2], ir.IntType(64)(0), _INTEGERS)
        reached = builder.icmp_signed(">=", builder.load(left, align=4), builder.load(right, align=4))
        return as_bits(builder, reached)

    return types.int64(sums, types.intp, floors), generate
