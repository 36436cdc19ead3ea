"""Eight complex numbers as one value inside a kernel, which the compiler maps to the processor's vector registers.

Numba vectorises only long loops by itself, and a frame's transforms are made of short ones. Lanes have `+`, `-`, and
`*` by a float32 or complex64. A *row* is 64 bytes of a contiguous array, counted from its start whatever its shape:
eight complex64, or sixteen float32 taken in pairs.
"""

import math
import operator
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable
from numpy.typing import DTypeLike, NDArray

LANES = 8
_ROW_BYTES = 8 * LANES
_PARTS = range(2 * LANES)
_VECTOR = ir.VectorType(ir.FloatType(), len(_PARTS))
_CONJUGATE = ir.Constant(_VECTOR, [1, -1] * LANES)


class _LanesType(types.Type):  # type: ignore[misc]
    pass


_LANES = _LanesType("lanes")
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def aligned_zeros(shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    """An array whose rows each fill one cache line."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    memory = np.zeros(size + _ROW_BYTES, np.uint8)
    return memory[-memory.ctypes.data % _ROW_BYTES :][:size].view(dtype).reshape(shape)


def _address(context: Any, builder: Any, kind: Any, array: Any, row: Any) -> Any:
    fields = context.make_array(kind)(context, builder, array)
    if context.enable_boundscheck:
        rows = builder.udiv(builder.mul(fields.nitems, fields.itemsize), row.type(_ROW_BYTES))
        cgutils.do_boundscheck(context, builder, row, rows, 0)
    return builder.gep(builder.bitcast(fields.data, _VECTOR.as_pointer()), [row])


def _shuffle(builder: Any, first: Any, second: Any, parts: Iterable[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.Constant(ir.VectorType(ir.IntType(32), len(_PARTS)), [*parts]))


def _spread(builder: Any, scalar: Any) -> Any:
    vector = builder.insert_element(ir.Constant(_VECTOR, None), scalar, ir.IntType(32)(0))
    return _shuffle(builder, vector, vector, [0] * len(_PARTS))


def _load(_: Any, array: Any, row: Any) -> Any:
    """`load(array, row)` gives that row."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, array, *values), align=4)

    return _LANES(array, types.intp), emit


def _store(_: Any, array: Any, row: Any, lanes: Any) -> Any:
    """`store(array, row, lanes)` sets that row."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, array, *values[:2]), align=4)

    return types.none(array, types.intp, _LANES), emit


def _conjugate(_: Any, lanes: Any) -> Any:
    return _LANES(_LANES), lambda _, builder, __, values: builder.fmul(values[0], _CONJUGATE)


def _transpose(_: Any, array: Any, first: Any, step: Any) -> Any:
    """`transpose(array, first, step)` exchanges lanes and rows, in place, among eight rows that are `step` apart."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> None:
        data, first, step = values
        numbers = [builder.add(first, builder.mul(step, step.type(n))) for n in range(LANES)]
        addresses = [_address(context, builder, array, data, number) for number in numbers]
        rows = [builder.load(address, align=4) for address in addresses]
        low = [lane * 2 + side + part for lane in range(LANES // 2) for side in (0, len(_PARTS)) for part in (0, 1)]
        for _ in range(3):  # each riffle moves one bit of a value's row into its lane
            halves = zip(rows[: LANES // 2], rows[LANES // 2 :], strict=True)
            rows = [_shuffle(builder, a, b, (i + high for i in low)) for a, b in halves for high in (0, LANES)]
        for row, address in zip(rows, addresses, strict=True):
            builder.store(row, address, align=4)

    return types.none(array, types.intp, types.intp), emit


def _multiply(builder: Any, lanes: Any, factor: Any) -> Any:
    if factor.type == _VECTOR.element:
        return builder.fmul(lanes, _spread(builder, factor))
    real, imag = (_spread(builder, builder.extract_value(factor, index)) for index in (0, 1))
    swapped = _shuffle(builder, lanes, lanes, (part ^ 1 for part in _PARTS))
    return builder.fsub(builder.fmul(lanes, real), builder.fmul(swapped, builder.fmul(imag, _CONJUGATE)))


def _define(operation: Callable[..., Any], others: tuple[Any, ...], emit: Callable[..., Any]) -> None:
    type_callable(operation)(lambda _: lambda a, b: _LANES if a == _LANES and b in others else None)
    for other in others:
        lower_builtin(operation, _LANES, other)(lambda _, builder, __, values: emit(builder, *values))


_define(operator.add, (_LANES,), ir.IRBuilder.fadd)
_define(operator.sub, (_LANES,), ir.IRBuilder.fsub)
_define(operator.mul, (types.float32, types.complex64), _multiply)
load, store, conjugate, transpose = map(intrinsic, (_load, _store, _conjugate, _transpose))
