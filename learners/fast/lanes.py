"""Several floats that a kernel adds or multiplies at once, by the processor's vector instructions.

Numba vectorises only long, simple loops by itself. A value here has 8 lanes of double precision, or
16 of single. The operators + − * / work on it, and a plain number stands for itself in every lane.
Each lane is rounded as one float would be, so results do not depend on the processor.

All but `aligned` work in kernels alone. A function marked `@_instruction` is given its arguments'
types, and answers with the machine instructions for them.
"""

import math
import operator
from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from huechain.learners.arrays import Floats
from huechain.learners.fast.compiled import inlined

LANES, SINGLE_LANES = 8, 16
_BITS = 512
_FLOAT_FORMATS = {64: (52, 1023), 32: (23, 127)}
"""A float has so many binary digits, and above them its exponent plus this bias."""

# log 2 in two parts. The first has so few digits that its multiples are exact.
_LOG_2, _LOG_2_REST = 0.6931471803691238, 1.9082149292705877e-10
_ROUNDER = 1.5 * 2.0**52
"""Adding this and taking it away again rounds to a whole number."""
_LEAST_LOG = -708.0
_EXP_SERIES = tuple(1 / math.factorial(power) for power in range(12, -1, -1))
_LOG_SERIES = tuple(2 / power for power in range(19, 0, -2))


def aligned(rows: int, columns: int = LANES) -> Floats:
    """An empty table that starts on a line of the cache, where lanes are fastest."""
    room = np.empty(rows * columns + LANES)
    first = -room.ctypes.data % 64 // 8
    return room[first : first + rows * columns].reshape(rows, columns)


class _Lanes(types.Type):  # type: ignore[misc]
    """How Numba knows a value of so many registers, each with `count` floats of one precision."""

    def __init__(self, element: Any, registers: int = 1) -> None:
        self.element, self.registers, self.count = element, registers, _BITS // element.bitwidth
        super().__init__(f"Lanes({element}, {registers})")


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    """Keeps the floats in vector registers."""

    def __init__(self, manager: Any, lanes: Any) -> None:
        register = ir.VectorType(manager.lookup(lanes.element).get_value_type(), lanes.count)
        super().__init__(manager, lanes, ir.ArrayType(register, lanes.registers))


def _instruction(function: Callable[..., Any]) -> Callable[..., Any]:
    return intrinsic(function)  # type: ignore[no-any-return]


def _address(context: Any, builder: Any, signature: Any, values: Any, kind: Any) -> Any:
    """Where an index points in a C-contiguous array. Bounds are not checked."""
    (array_type, index_type, *_), (array, index, *_) = signature.args, values
    if isinstance(index_type, types.BaseTuple):
        pairs = list(zip(cgutils.unpack_tuple(builder, index), index_type, strict=True))
    else:
        pairs = [(index, index_type)]
    indices = [context.cast(builder, value, of, types.intp) for value, of in pairs]
    indices += [context.get_constant(types.intp, 0)] * (array_type.ndim - len(indices))
    array = context.make_array(array_type)(context, builder, array)
    pointer = cgutils.get_item_pointer(context, builder, array_type, array, indices)
    return builder.bitcast(pointer, context.get_value_type(kind).as_pointer())


def _loading(kind: Any, array: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values, kind), align=4)

    return (kind(array, index), emit) if array.layout == "C" else None


@_instruction
def load(_: Any, array: Any, index: Any) -> Any:
    """`load(array, i)` gives the floats from item or row i on; `(row, column)` will do for i."""
    return _loading(_Lanes(array.dtype), array, index)


@_instruction
def load_triple(_: Any, array: Any, index: Any) -> Any:
    """As `load`, with three times the lanes."""
    return _loading(_Lanes(array.dtype, registers=3), array, index)


@_instruction
def load_one(_: Any, array: Any, index: Any) -> Any:
    """`array[index]`, without the cost of allowing negative indices."""
    return _loading(array.dtype, array, index)


@_instruction
def store(_: Any, array: Any, index: Any, lanes: Any) -> Any:
    """`store(array, index, lanes)` writes what `load` would read."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature, values, lanes), align=4)

    fits = array.layout == "C" and array.dtype == lanes.element
    return (types.void(array, index, lanes), emit) if fits else None


def _lane_by_lane(lanes: Any, emit: Callable[..., Any]) -> Callable[..., Any]:
    """Instructions that call `emit(builder, *arguments)`, with any plain number in every lane."""

    def registers(context: Any, builder: Any, value: Any, kind: Any) -> Any:
        if isinstance(kind, _Lanes):
            return cgutils.unpack_tuple(builder, value)
        value = context.cast(builder, value, kind, lanes.element)
        empty = context.get_value_type(lanes).element(None)
        first = builder.insert_element(empty, value, cgutils.int32_t(0))
        return [_rearranged(builder, first, [0] * lanes.count)] * lanes.registers

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(values, signature.args, strict=True)
        arguments = zip(*(registers(context, builder, *pair) for pair in pairs), strict=True)
        return cgutils.pack_array(builder, [emit(builder, *each) for each in arguments])

    return lower


def _rearranged(builder: Any, vector: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(cgutils.int32_t, len(lanes))(lanes))


def _lanes_among(*arguments: Any) -> Any:
    """The one type of lanes that some arguments have, or `None`."""
    kinds = {kind for kind in arguments if isinstance(kind, _Lanes)}
    return kinds.pop() if len(kinds) == 1 else None


def _on_lanes(emit: Callable[..., Any], *arguments: Any) -> Any:
    lanes = _lanes_among(*arguments)
    return None if lanes is None else (lanes(*arguments), _lane_by_lane(lanes, emit))


def _define_operator(operation: Any, emit: Callable[..., Any]) -> None:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _lane_by_lane(signature.return_type, emit)(context, builder, signature, values)

    type_callable(operation)(lambda context: lambda left, right: _lanes_among(left, right))
    for pair in ((_Lanes, _Lanes), (_Lanes, types.Number), (types.Number, _Lanes)):
        lower_builtin(operation, *pair)(lower)


_define_operator(operator.add, ir.IRBuilder.fadd)
_define_operator(operator.iadd, ir.IRBuilder.fadd)
_define_operator(operator.sub, ir.IRBuilder.fsub)
_define_operator(operator.mul, ir.IRBuilder.fmul)
_define_operator(operator.imul, ir.IRBuilder.fmul)
_define_operator(operator.truediv, ir.IRBuilder.fdiv)


@_instruction
def repeat(_: Any, value: Any) -> Any:
    """`repeat(value)` has that float in every lane, in the float's own precision."""
    return _Lanes(value)(value), _lane_by_lane(_Lanes(value), lambda builder, lanes: lanes)


def _if_above(builder: Any, x: Any, y: Any, then: Any, otherwise: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", x, y), then, otherwise)


def _larger(builder: Any, x: Any, y: Any) -> Any:
    return _if_above(builder, x, y, x, y)


@_instruction
def if_above(_: Any, x: Any, y: Any, then: Any, otherwise: Any) -> Any:
    """`if_above(x, y, a, b)` takes a lane from `a` where x > y, and else from `b`."""
    return _on_lanes(_if_above, x, y, then, otherwise)


@_instruction
def if_digit(_: Any, n: Any, digit: Any, then: Any, otherwise: Any) -> Any:
    """As `if_above`, by whether the whole number n has the binary digit that is worth `digit`."""
    bits = ir.VectorType(ir.IntType(n.element.bitwidth), n.count)
    large = 2.0 ** _FLOAT_FORMATS[n.element.bitwidth][0]

    def emit(builder: Any, whole: Any, worth: Any, *choices: Any) -> Any:
        # Adding a large power of two puts a whole number in a float's lowest bits.
        lifted = builder.bitcast(builder.fadd(whole, whole.type([large] * n.count)), bits)
        shared = builder.and_(lifted, builder.fptosi(worth, bits))
        return builder.select(builder.icmp_unsigned("!=", shared, bits(None)), *choices)

    return _on_lanes(emit, n, digit, then, otherwise)


@_instruction
def larger(_: Any, x: Any, y: Any) -> Any:
    """The larger of the two in each lane."""
    return _on_lanes(_larger, x, y)


@_instruction
def square_root(_: Any, x: Any) -> Any:
    def emit(builder: Any, vector: Any) -> Any:
        name = f"llvm.sqrt.v{x.count}f{x.element.bitwidth}"
        kind = ir.FunctionType(vector.type, [vector.type])
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), [vector])

    return _on_lanes(emit, x)


@_instruction
def power_of_two(_: Any, x: Any) -> Any:
    """2^x, for whole numbers in the range of a float's exponent. One below that range gives 0."""
    digits, bias = _FLOAT_FORMATS[x.element.bitwidth]
    bits = ir.VectorType(ir.IntType(x.element.bitwidth), x.count)

    def emit(builder: Any, vector: Any) -> Any:
        # Adding 2^digits puts a whole number in a float's lowest bits. It is shifted up from there.
        whole = builder.fadd(vector, vector.type([2.0**digits + bias] * x.count))
        shifted = builder.shl(builder.bitcast(whole, bits), bits([digits] * x.count))
        return builder.bitcast(shifted, vector.type)

    return _on_lanes(emit, x)


@_instruction
def _exponent_of(_: Any, x: Any) -> Any:
    """log2(x) rounded down, for a positive x that has all its digits."""
    digits, bias = _FLOAT_FORMATS[x.element.bitwidth]
    bits = ir.VectorType(ir.IntType(x.element.bitwidth), x.count)

    def emit(builder: Any, vector: Any) -> Any:
        field = builder.lshr(builder.bitcast(vector, bits), bits([digits] * x.count))
        large = builder.bitcast(vector.type([2.0**digits] * x.count), bits)
        whole = builder.bitcast(builder.or_(field, large), vector.type)
        return builder.fsub(whole, vector.type([2.0**digits + bias] * x.count))

    return _on_lanes(emit, x)


def _over_all_lanes(combine: Callable[..., Any], x: Any) -> Any:
    """Fold the lanes into one float, in a fixed order."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = reduce(partial(combine, builder), cgutils.unpack_tuple(builder, values[0]))
        while half := vector.type.count // 2:
            low, high = (_rearranged(builder, vector, [*range(at, at + half)]) for at in (0, half))
            vector = combine(builder, low, high)
        return builder.extract_element(vector, cgutils.int32_t(0))

    return x.element(x), emit


@_instruction
def total(_: Any, x: Any) -> Any:
    """The sum of the lanes."""
    return _over_all_lanes(ir.IRBuilder.fadd, x)


@_instruction
def highest(_: Any, x: Any) -> Any:
    """The largest of the lanes."""
    return _over_all_lanes(_larger, x)


@inlined
def exp(x: Any) -> Any:
    """In double precision, for x up to 709. Results below 1e-307 are 0."""
    bounded = larger(x, _LEAST_LOG)
    twos = bounded * (1 / math.log(2)) + _ROUNDER - _ROUNDER
    rest = bounded - twos * _LOG_2 - twos * _LOG_2_REST
    # Even and odd powers apart, so that fewer steps wait for the one before.
    square = rest * rest
    even, odd = square * _EXP_SERIES[0] + _EXP_SERIES[2], square * _EXP_SERIES[1] + _EXP_SERIES[3]
    for index in range(4, len(_EXP_SERIES) - 1, 2):
        even, odd = even * square + _EXP_SERIES[index], odd * square + _EXP_SERIES[index + 1]
    series = (even * square + odd * rest) + 1.0
    return if_above(x, _LEAST_LOG, series * power_of_two(twos), 0.0)


@inlined
def log(x: Any) -> Any:
    """In double precision, for x from 0 to 1e290, by log m = 2 artanh((m − 1)/(m + 1))."""
    lifted = x * 2.0**54  # So that even the least float has all its digits.
    twos = _exponent_of(lifted * math.sqrt(2))
    near_1 = lifted * power_of_two(0.0 - twos)
    ratio = (near_1 - 1.0) / (near_1 + 1.0)
    square = ratio * ratio
    series = square * _LOG_SERIES[0] + _LOG_SERIES[1]
    for coefficient in _LOG_SERIES[2:]:
        series = series * square + coefficient
    return if_above(x, 0.0, (twos - 54.0) * math.log(2) + series * ratio, -math.inf)
