"""Eight floats that a kernel adds or multiplies at once, with the processor's vector instructions.

Numba vectorises only long, simple loops by itself. All but `aligned` work in kernels alone. Each
lane is rounded exactly as a single float would be, so results do not depend on the processor.
`load` and `store` take a flat position in a C-contiguous array and check no bounds.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from huechain.learners.arrays import Floats
from huechain.learners.fast.compiled import kernel

LANES = 8
_VECTOR = ir.VectorType(ir.DoubleType(), LANES)
_WORDS = ir.VectorType(ir.IntType(64), LANES)
# A float has 52 binary digits, and above them its exponent plus 1023.
_DIGITS, _BIAS = ir.Constant(_WORDS, [52] * LANES), 1023


class LanesType(types.Type):  # type: ignore[misc]
    """How Numba knows a value of so many floats of one precision."""

    def __init__(self, element: Any, count: int) -> None:
        super().__init__(f"Lanes({element}, {count})")
        self.element, self.count = element, count


_TYPE = LanesType(types.float64, LANES)


@register_model(LanesType)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    """Keeps the floats in vector registers."""

    def __init__(self, manager: Any, lanes: Any) -> None:
        element = manager.lookup(lanes.element).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, lanes.count))


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    position = context.cast(builder, arguments[1], signature.args[1], types.intp)
    return builder.bitcast(builder.gep(array.data, [position]), _VECTOR.as_pointer())


def _holds_floats(array: Any) -> bool:
    return bool(array.dtype == types.float64 and array.layout == "C")


def _load(typing: Any, array: Any, position: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=8)

    return (_TYPE(array, position), emit) if _holds_floats(array) else None


def _store(typing: Any, array: Any, position: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=8)

    return (types.void(array, position, _TYPE), emit) if _holds_floats(array) else None


def _load_one(typing: Any, array: Any, position: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, signature, arguments)
        return builder.load(builder.bitcast(address, ir.DoubleType().as_pointer()))

    return (types.float64(array, position), emit) if _holds_floats(array) else None


def _select(typing: Any, bits: Any, where_set: Any, elsewhere: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        byte = _in_every_lane(builder, arguments[0])
        own_bit = ir.Constant(_WORDS, [1 << lane for lane in range(LANES)])
        is_set = builder.icmp_unsigned(
            "==", builder.and_(builder.zext(byte, _WORDS), own_bit), own_bit
        )
        return builder.select(is_set, arguments[1], arguments[2])

    return _TYPE(types.uint8, _TYPE, _TYPE), emit


def _if_above(typing: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", *arguments[:2]), *arguments[2:])

    return _TYPE(_TYPE, _TYPE, _TYPE, _TYPE), emit


def _power_of_two(typing: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        # Adding 2^52 puts a whole number in a float's lowest bits, from where it is shifted up.
        whole = builder.fadd(arguments[0], ir.Constant(_VECTOR, [2.0**52 + _BIAS] * LANES))
        return builder.bitcast(builder.shl(builder.bitcast(whole, _WORDS), _DIGITS), _VECTOR)

    return _TYPE(_TYPE), emit


def _exponent_of(typing: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        large = ir.Constant(_VECTOR, [2.0**52] * LANES)
        field = builder.lshr(builder.bitcast(arguments[0], _WORDS), _DIGITS)
        whole = builder.bitcast(builder.or_(field, builder.bitcast(large, _WORDS)), _VECTOR)
        return builder.fsub(whole, ir.Constant(_VECTOR, [2.0**52 + _BIAS] * LANES))

    return _TYPE(_TYPE), emit


def _in_every_lane(builder: Any, value: Any) -> Any:
    lanes = ir.Constant(ir.VectorType(value.type, LANES), ir.Undefined)
    for lane in range(LANES):
        lanes = builder.insert_element(lanes, value, ir.IntType(32)(lane))
    return lanes


def _repeat(typing: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _in_every_lane(builder, arguments[0])

    return _TYPE(types.float64), emit


load: Callable[..., Any] = intrinsic(_load)
"""`load(array, position)` gives the eight floats from that position on."""
store: Callable[..., None] = intrinsic(_store)
"""`store(array, position, lanes)` writes them."""
load_one: Callable[..., float] = intrinsic(_load_one)
"""`load_one(array, position)` gives one float, without the cost of allowing negative positions."""
select: Callable[..., Any] = intrinsic(_select)
"""`select(byte, a, b)` takes lane i from `a` if bit i of the byte is set, and else from `b`."""
repeat: Callable[[float], Any] = intrinsic(_repeat)
"""`repeat(value)` has that value in every lane."""
if_above: Callable[..., Any] = intrinsic(_if_above)
"""`if_above(x, y, a, b)` takes a lane from `a` where x > y, and else from `b`."""
power_of_two: Callable[..., Any] = intrinsic(_power_of_two)
"""`power_of_two(k)` is 2^k, for whole numbers from −1022 to 1023."""
exponent_of: Callable[..., Any] = intrinsic(_exponent_of)
"""`exponent_of(x)` is log2(x) rounded down, for x of at least 2^−1022."""


@kernel
def aligned(length: int) -> Floats:
    """An empty array that starts on a line of the cache, where lanes are fastest."""
    room = np.empty(length + LANES, np.float64)
    first = -np.int64(room.ctypes.data) % 64 // 8
    return room[first : first + length]


def lane_by_lane(operation: Any, emit: Callable[[Any, Any, Any], Any]) -> None:
    """Make an operator or a function of two floats work on lanes, by `emit(builder, a, b)`."""

    def typer(left: Any, right: Any) -> Any:
        return left if left == right and isinstance(left, LanesType) else None

    type_callable(operation)(lambda context: typer)
    lower_builtin(operation, LanesType, LanesType)(
        lambda context, builder, signature, arguments: emit(builder, *arguments)
    )


lane_by_lane(operator.add, ir.IRBuilder.fadd)
lane_by_lane(operator.iadd, ir.IRBuilder.fadd)
lane_by_lane(operator.sub, ir.IRBuilder.fsub)
lane_by_lane(operator.mul, ir.IRBuilder.fmul)
lane_by_lane(operator.imul, ir.IRBuilder.fmul)
lane_by_lane(operator.truediv, ir.IRBuilder.fdiv)
