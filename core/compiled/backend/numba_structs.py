"""Teaches Numba the types of `structs`. Each of them is one pointer."""

import operator
from typing import Any, get_args

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typeconv import Conversion
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    infer_getattr,
    lower_builtin,
    lower_cast,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    register_model,
    type_callable,
)

from core.compiled.backend.numba_lanes import lanes_type
from core.compiled.structs import Indices, LaneMatrix, Matrix, Struct, Vector, is_function

SLOT = ir.IntType(64)


class StructType(types.Type):
    def __init__(self, struct: type[Struct]) -> None:
        self.struct = struct
        super().__init__(f"{struct.__module__}.{struct.__qualname__}")

    @property
    def key(self) -> type[Struct]:
        """Not its name, which a struct keeps when it is defined again with other fields."""
        return self.struct

    def can_convert_to(self, context: Any, other: Any) -> Any:
        is_base = isinstance(other, StructType) and issubclass(self.struct, other.struct)
        return Conversion.safe if is_base else None


class MatrixType(types.Type):
    """Points at two slots: the data's address and the length of a row."""

    def __init__(self, element: Any) -> None:
        self.element = element
        super().__init__(f"Matrix({element})")


@register_model(StructType)
@register_model(MatrixType)
class SlotsModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, SLOT.as_pointer())


_TYPES = {
    float: types.float64,
    int: types.int64,
    None: types.void,
    type(None): types.void,
    Vector: types.CPointer(types.float64),
    Indices: types.CPointer(types.int64),
    Matrix: MatrixType(types.float64),
    LaneMatrix: MatrixType(lanes_type),
}


def numba_type(kind: Any) -> Any:
    if is_function(kind):
        takes, returns = get_args(kind)
        signature = numba_type(returns)(*map(numba_type, takes))
        return types.ExternalFunctionPointer(signature, get_pointer=id)
    return _TYPES[kind] if kind in _TYPES else StructType(kind)


@infer_getattr
class StructFields(AttributeTemplate):
    key = StructType

    def generic_resolve(self, owner: StructType, name: str) -> Any:
        field = owner.struct.fields.get(name)
        return field and numba_type(field.kind)


@lower_cast(StructType, StructType)
def _as_base(context: Any, builder: Any, source: Any, target: Any, value: Any) -> Any:
    return value


def _slot(builder: Any, slots: Any, index: int, held: Any) -> Any:
    return builder.bitcast(builder.gep(slots, [SLOT(index)]), held.as_pointer())


def _load_fixed(builder: Any, pointer: Any) -> Any:
    """Load what no kernel changes, so that it can be hoisted out of loops."""
    value = builder.load(pointer)
    value.set_metadata("invariant.load", builder.module.add_metadata([]))
    return value


@lower_getattr_generic(StructType)
def _get_field(context: Any, builder: Any, owner: StructType, slots: Any, name: str) -> Any:
    field = owner.struct.fields[name]
    if field.is_matrix:
        return _slot(builder, slots, field.slot, SLOT)
    pointer = _slot(builder, slots, field.slot, context.get_value_type(numba_type(field.kind)))
    return builder.load(pointer) if field.kind in (int, float) else _load_fixed(builder, pointer)


@lower_setattr_generic(StructType)
def _set_field(context: Any, builder: Any, signature: Any, values: Any, name: str) -> None:
    field = signature.args[0].struct.fields[name]
    if field.kind not in (int, float):
        raise TypeError(f"compiled code cannot rebind {name}")
    value = context.cast(builder, values[1], signature.args[1], numba_type(field.kind))
    builder.store(value, _slot(builder, values[0], field.slot, value.type))


def _item_type(matrix: Any, index: Any) -> Any:
    if not isinstance(matrix, MatrixType):
        return None
    return types.CPointer(types.float64) if isinstance(index, types.Integer) else matrix.element


type_callable(operator.getitem)(lambda context: _item_type)
type_callable(operator.setitem)(
    lambda context: lambda matrix, index, value: _item_type(matrix, index) and types.void
)


@lower_builtin(operator.getitem, MatrixType, types.Integer)
def _get_row(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    data = _load_fixed(builder, _slot(builder, values[0], 0, ir.DoubleType().as_pointer()))
    length = _load_fixed(builder, _slot(builder, values[0], 1, SLOT))
    return builder.gep(data, [builder.mul(values[1], length)])


def _element(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    i, j = cgutils.unpack_tuple(builder, values[1])
    row = _get_row(context, builder, signature, [values[0], i])
    element = context.get_value_type(signature.args[0].element)
    return builder.gep(builder.bitcast(row, element.as_pointer()), [j], source_etype=element)


@lower_builtin(operator.getitem, MatrixType, types.BaseTuple)
def _get_item(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    element = context.get_value_type(signature.return_type)
    return builder.load(_element(context, builder, signature, values), align=8, typ=element)


@lower_builtin(operator.setitem, MatrixType, types.BaseTuple, types.Any)
def _set_item(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    value = context.cast(builder, values[2], signature.args[2], signature.args[0].element)
    builder.store(value, _element(context, builder, signature, values), align=8)
    return context.get_dummy_value()
