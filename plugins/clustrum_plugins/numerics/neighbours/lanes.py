"""A value of 32 floats for kernels, which stays in vector registers.

Numba keeps the sums of such short loops in memory, which halves the speed of a search. Read `kernels.lanes` first.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import models, register_model

from clustrum_plugins.numerics.kernels.lanes import as_bits, call_llvm, in_every_lane, intrinsic, row_address

WIDTH = 32
_VECTOR = ir.VectorType(ir.DoubleType(), WIDTH)


class _LanesType(types.Type):
    """Numba's name for the vector."""


_LANES = _LanesType("Lanes")
register_model(_LanesType)(lambda manager, lanes: models.PrimitiveModel(manager, lanes, _VECTOR))


def _instruction(result: Any, parameters: tuple[Any, ...], emit: Callable[..., Any]) -> Any:
    """Return the signature and the code generator that `intrinsic` asks for."""
    return result(*parameters), lambda _context, builder, _signature, values: emit(builder, *values)


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return row_address(context, builder, signature.args[0], values[0], values[1], _VECTOR)


@intrinsic
def load(_typing: Any, array: Any, row: Any) -> Any:
    """Return a row of a C-contiguous float64 array, taken as having WIDTH columns."""
    return _LANES(array, types.intp), lambda *call: call[1].load(_address(*call), align=8)


@intrinsic
def store(_typing: Any, array: Any, row: Any, lanes: Any) -> Any:
    """Write what `load` would read."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature, values), align=8)

    return types.void(array, types.intp, _LANES), generate


@intrinsic
def repeated(_typing: Any, value: Any) -> Any:
    """Return one number in every lane."""
    return _instruction(_LANES, (types.float64,), lambda builder, number: in_every_lane(builder, number, _VECTOR))


@intrinsic
def root(_typing: Any, lanes: Any) -> Any:
    """Return each lane's square root."""

    def emit(builder: Any, squares: Any) -> Any:
        return call_llvm(builder, f"llvm.sqrt.v{WIDTH}f64", _VECTOR, [squares])

    return _instruction(_LANES, (_LANES,), emit)


@intrinsic
def at_most(_typing: Any, lanes: Any, limits: Any) -> Any:
    """Return `lanes <= limits` as the bits of a number, whose lowest bit is lane 0."""

    def emit(builder: Any, a: Any, b: Any) -> Any:
        return as_bits(builder, builder.fcmp_ordered("<=", a, b))

    return _instruction(types.int64, (_LANES, _LANES), emit)


def _lane_by_lane(emit: Callable[..., Any]) -> Any:
    def operation(_typing: Any, one: Any, other: Any) -> Any:
        return _instruction(_LANES, (_LANES, _LANES), emit)

    return intrinsic(operation)


plus, minus, times = map(_lane_by_lane, (ir.IRBuilder.fadd, ir.IRBuilder.fsub, ir.IRBuilder.fmul))
larger = _lane_by_lane(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
