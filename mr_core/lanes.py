"""Sixteen float32 values that a kernel treats as one number, computed in SIMD registers.

Arithmetic, comparisons, `&`, `|`, `abs`, `min`, `max`, `math.sqrt` and `math.copysign` work lane
by lane, and mix with plain numbers. So a helper without branches serves numbers and lanes alike.
The loops here are too short for the compiler to vectorise by itself. LLVM lowers the type to
whatever registers the processor has. Nothing in this module can be called from Python.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from mrtable.mr_core.kernels import inline
from mrtable.mr_core.records import Singles

WIDTH = 16
FAR = 1e9
"""Pads a coordinate, so that a spare lane is near nothing."""

# To a type checker they are what they stand in for.
Lanes = float
Flags = bool

_FLOATS = ir.VectorType(ir.FloatType(), WIDTH)
_BITS = ir.VectorType(ir.IntType(1), WIDTH)


class _Vector(types.Type):  # type: ignore[misc]
    pass


_LANES, _FLAGS = _Vector("lanes"), _Vector("flags")
register_model(_Vector)(
    lambda manager, kind: models.PrimitiveModel(manager, kind, _FLOATS if kind == _LANES else _BITS)
)


def padded(count: int) -> int:
    return -(-count // WIDTH) * WIDTH


def aligned(shape: tuple[int, ...]) -> Singles:
    """Zeros that start on a cache line. Lanes that straddle two take twice as long to load."""
    memory = np.zeros(math.prod(shape) + WIDTH, np.float32)
    return memory[-memory.ctypes.data // 4 % WIDTH :][: math.prod(shape)].reshape(shape)


def lane_rows(rows: Any, fill: float) -> Singles:
    """Rows of numbers, as float32 and padded to a whole number of lanes."""
    *outer, count = np.shape(rows)
    result = aligned((*outer, padded(count)))
    result[..., :count], result[..., count:] = rows, fill
    return result


def _widen(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    if isinstance(kind, _Vector):
        return value
    scalar, vector = (types.boolean, _BITS) if kind == types.boolean else (types.float32, _FLOATS)
    one = builder.insert_element(
        vector(ir.Undefined), context.cast(builder, value, kind, scalar), ir.IntType(32)(0)
    )
    return builder.shuffle_vector(one, one, ir.VectorType(ir.IntType(32), WIDTH)(None))


def _llvm(name: str, result: Any = _FLOATS) -> Callable[..., Any]:
    def call(builder: Any, *values: Any) -> Any:
        kind = ir.FunctionType(result, [value.type for value in values])
        function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{WIDTH}f32")
        return builder.call(function, values, fastmath=("reassoc",))

    return call


def _comparison(symbol: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.fcmp_ordered(symbol, a, b)


def _either(symbol: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.select(builder.fcmp_ordered(symbol, a, b), a, b)


def _define(function: Any, arity: int, result: Any, build: Callable[..., Any]) -> None:
    def result_of(*kinds: Any) -> Any:
        return result if any(isinstance(kind, _Vector) for kind in kinds) else None

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(signature.args, values, strict=True)
        return build(builder, *(_widen(context, builder, *pair) for pair in pairs))

    if arity == 1:
        type_callable(function)(lambda _: lambda a: result_of(a))
        lower_builtin(function, _Vector)(lower)
    else:
        type_callable(function)(lambda _: lambda a, b: result_of(a, b))
        for plain in (types.Number, types.Boolean):
            lower_builtin(function, _Vector, plain)(lower)
            lower_builtin(function, plain, _Vector)(lower)
        lower_builtin(function, _Vector, _Vector)(lower)


for _function, _build in {
    operator.add: ir.IRBuilder.fadd,
    operator.sub: ir.IRBuilder.fsub,
    operator.mul: ir.IRBuilder.fmul,
    operator.truediv: ir.IRBuilder.fdiv,
    min: _either("<"),
    max: _either(">"),
    math.copysign: _llvm("copysign"),
}.items():
    _define(_function, 2, _LANES, _build)
for _function, _build in {
    operator.lt: _comparison("<"),
    operator.le: _comparison("<="),
    operator.gt: _comparison(">"),
    operator.ge: _comparison(">="),
    operator.ne: _comparison("!="),
    operator.and_: ir.IRBuilder.and_,
    operator.or_: ir.IRBuilder.or_,
}.items():
    _define(_function, 2, _FLAGS, _build)
_define(operator.neg, 1, _LANES, ir.IRBuilder.fneg)
_define(abs, 1, _LANES, _llvm("fabs"))
_define(math.sqrt, 1, _LANES, _llvm("sqrt"))


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    kind = signature.args[0]
    if (kind.dtype, kind.ndim, kind.layout) != (types.float32, 1, "C"):
        raise TypeError(f"lanes need a contiguous row of float32, not {kind}")
    data = context.make_array(kind)(context, builder, values[0]).data
    return builder.bitcast(builder.gep(data, [values[1]]), _FLOATS.as_pointer())


def _loading(_: Any, row: Any, start: Any) -> Any:
    return _LANES(row, types.intp), lambda *call: call[1].load(_address(*call), align=4)


def _storing(_: Any, row: Any, start: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature, values), align=4)

    return types.void(row, types.intp, _LANES), emit


def _choosing(_: Any, flags: Any, chosen: Any, other: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(signature.args, values, strict=True)
        return builder.select(*(_widen(context, builder, *pair) for pair in pairs))

    return _LANES(flags, chosen, other), emit


def _packing(_: Any, flags: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.zext(builder.bitcast(values[0], ir.IntType(WIDTH)), ir.IntType(64))

    return types.int64(_FLAGS), emit


def _adding(_: Any, lanes: Any) -> Any:
    add = _llvm("vector.reduce.fadd", ir.FloatType())
    return types.float32(_LANES), lambda *call: add(call[1], ir.FloatType()(0), call[3][0])


def _topping(_: Any, lanes: Any) -> Any:
    top = _llvm("vector.reduce.fmax", ir.FloatType())
    return types.float32(_LANES), lambda *call: top(call[1], call[3][0])


def _counting(_: Any, number: Any) -> Any:
    return types.int64(types.int64), lambda *call: call[1].cttz(call[3][0], ir.IntType(1)(0))


def _picking(_: Any, lanes: Any, number: Any) -> Any:
    return types.float32(_LANES, types.intp), lambda *call: call[1].extract_element(*call[3])


def _numbering(_: Any) -> Any:
    return _LANES(), lambda *call: _FLOATS([float(lane) for lane in range(WIDTH)])


load: Callable[[Singles, int], Lanes] = intrinsic(_loading)
"""From a place in a row, which must have `WIDTH` values from there on."""
store: Callable[[Singles, int, Lanes], None] = intrinsic(_storing)
choose: Callable[[Flags, Lanes, Lanes], Lanes] = intrinsic(_choosing)
bits: Callable[[Flags], int] = intrinsic(_packing)
"""Lane k's flag as bit k."""
total: Callable[[Lanes], float] = intrinsic(_adding)
largest: Callable[[Lanes], float] = intrinsic(_topping)
lowest_bit: Callable[[int], int] = intrinsic(_counting)
lane: Callable[[Lanes, int], float] = intrinsic(_picking)
lane_numbers: Callable[[], Lanes] = intrinsic(_numbering)


@inline
def spread(value: float) -> Lanes:
    return choose(True, value, value)


@inline
def fading(exponent: Lanes) -> Lanes:
    """exp(-exponent) for exponents from 0 up, to within 3e-6."""
    step = min(exponent, 30.0) * (-1 / 32)
    value = 1 + step * (1 + step * (1 / 2 + step * (1 / 6 + step * (1 / 24))))
    for _ in range(5):
        value = value * value
    return value
