"""Defines the primitives of `lanes` as LLVM vector instructions."""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from core.compiled import lanes
from core.compiled.lanes import LANES

DOUBLES = ir.VectorType(ir.DoubleType(), LANES)
INTEGERS = ir.VectorType(ir.IntType(64), LANES)
POSITION = ir.IntType(32)
# A constant that the compiler defines for each processor level.
MANY_REGISTERS = "ladera_many_registers"


class LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__("Lanes")


lanes_type = LanesType()


@register_model(LanesType)
class LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, DOUBLES)


def _pick(builder: Any, vector: Any, positions: list[int]) -> Any:
    return builder.shuffle_vector(
        vector, vector, ir.VectorType(POSITION, len(positions))(positions)
    )


def _lane_wise(function: Any, count: int, emit: Callable[..., Any]) -> None:
    """Define `function` on `count` operands, spreading any plain number among them."""

    @type_callable(function)
    def _type(context: Any) -> Any:
        def result(a: Any, b: Any = None, c: Any = None, d: Any = None) -> Any:
            return lanes_type if function is lanes.spread or lanes_type in (a, b, c, d) else None

        return [lambda a: result(a), lambda a, b: result(a, b), lambda a, b, c: result(a, b, c),
                result][count - 1]  # fmt: skip

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def as_lanes(kind: Any, value: Any) -> Any:
            if kind == lanes_type:
                return value
            number = context.cast(builder, value, kind, types.float64)
            first = builder.insert_element(DOUBLES(ir.Undefined), number, POSITION(0))
            return _pick(builder, first, [0] * LANES)

        return emit(builder, *map(as_lanes, signature.args, values))

    if count == 2:
        for pair in ((LanesType, LanesType), (LanesType, types.Number), (types.Number, LanesType)):
            lower_builtin(function, *pair)(generate)
    else:
        lower_builtin(function, *[types.Any] * count)(generate)


def _llvm_function(name: str) -> Callable[..., Any]:
    def emit(builder: Any, *operands: Any) -> Any:
        kind = ir.FunctionType(DOUBLES, [DOUBLES] * len(operands))
        full_name = f"llvm.{name}.v{LANES}f64"
        return builder.call(
            cgutils.get_or_insert_function(builder.module, kind, full_name), operands
        )

    return emit


def _if_less(builder: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", a, b), then, otherwise)


def _low_bits_as_exponent(builder: Any, vector: Any) -> Any:
    shifted = builder.shl(builder.bitcast(vector, INTEGERS), INTEGERS([52] * LANES))
    return builder.bitcast(shifted, DOUBLES)


for _operators, _instruction in (
    ((operator.add, operator.iadd), ir.IRBuilder.fadd),
    ((operator.sub, operator.isub), ir.IRBuilder.fsub),
    ((operator.mul, operator.imul), ir.IRBuilder.fmul),
    ((operator.truediv, operator.itruediv), ir.IRBuilder.fdiv),
):
    for _operator in _operators:
        _lane_wise(_operator, 2, _instruction)
_lane_wise(lanes.spread, 1, lambda builder, vector: vector)
_lane_wise(lanes.multiply_add, 3, _llvm_function("fmuladd"))
_lane_wise(lanes.log, 1, _llvm_function("log"))
_lane_wise(lanes.if_less, 4, _if_less)
_lane_wise(lanes.low_bits_as_exponent, 1, _low_bits_as_exponent)

type_callable(lanes.total)(lambda context: lambda vector: types.float64)
type_callable(lanes.load)(lambda context: lambda vector, start: lanes_type)
type_callable(lanes.store)(lambda context: lambda vector, start, value: types.void)
type_callable(lanes.add_totals)(lambda context: lambda vector, start, scale, a, b, c, d: types.void)
type_callable(lanes.has_many_registers)(lambda context: lambda: types.boolean)


def _totals(builder: Any, vectors: list[Any]) -> Any:
    """Add each one's upper half to its lower half until one number is left, two at a time."""
    for half in (4, 2, 1):
        joined = []
        for start in range(0, len(vectors), 2):
            pair = vectors[start : start + 2]
            lower = [k for k in range(len(pair) * pair[0].type.count) if not k & half]
            kind = ir.VectorType(POSITION, len(lower))
            halves = [kind(lower), kind([k + half for k in lower])]
            parts = [builder.shuffle_vector(pair[0], pair[-1], picked) for picked in halves]
            joined.append(builder.fadd(*parts))
        vectors = joined
    return vectors[0]


@lower_builtin(lanes.total, LanesType)
def _total(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.extract_element(_totals(builder, list(values)), POSITION(0))


@lower_builtin(lanes.add_totals, types.CPointer, types.Integer, types.Float, *[LanesType] * 4)
def _add_totals(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    vector, start, scale, *sums = values
    totals = _totals(builder, sums)
    first = builder.insert_element(totals.type(ir.Undefined), scale, POSITION(0))
    scaled = builder.fmul(_pick(builder, first, [0] * 4), totals)
    place = builder.bitcast(builder.gep(vector, [start]), totals.type.as_pointer())
    builder.store(builder.fadd(builder.load(place, align=8), scaled), place, align=8)
    return context.get_dummy_value()


@lower_builtin(lanes.has_many_registers)
def _has_many_registers(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    if not (flag := builder.module.globals.get(MANY_REGISTERS)):
        flag = ir.GlobalVariable(builder.module, ir.IntType(1), MANY_REGISTERS)
        # Weak, so that nothing is concluded from this value before it is replaced.
        flag.linkage, flag.global_constant, flag.initializer = "weak", True, ir.IntType(1)(0)
    return builder.load(flag)


def _lanes_at(builder: Any, vector: Any, start: Any) -> Any:
    return builder.bitcast(builder.gep(vector, [start]), DOUBLES.as_pointer())


@lower_builtin(lanes.load, types.CPointer, types.Integer)
def _load(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.load(_lanes_at(builder, *values), align=8)


@lower_builtin(lanes.store, types.CPointer, types.Integer, LanesType)
def _store(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    builder.store(values[2], _lanes_at(builder, *values[:2]), align=8)
    return context.get_dummy_value()
