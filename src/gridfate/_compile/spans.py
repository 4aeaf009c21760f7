"""What a flat array is to a compiled kernel: a *span*, which is an address and a length.

Numba's own arrays have strides, an owner and negative indices, and spell all that out at every
use, which makes compiling slow. A span has only what a kernel needs of a
``memoryview``: items, slices without a step, ``len`` and ``for``. No index may be negative.
"""

import operator
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numba import types
from numba.core import cgutils
from numba.core.imputils import RefType, iternext_impl
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import NativeValue, lower_builtin, models, register_model, unbox


class Span(types.IterableType):
    """Numba's type for a span. Items are stored as `dtype`, and narrow integers read as int64."""

    def __init__(self, dtype: Any, writable: bool) -> None:
        is_narrow = isinstance(dtype, types.Integer) and dtype.bitwidth < 64
        self.dtype, self.item = dtype, types.int64 if is_narrow else dtype
        self.writable = writable
        super().__init__(f"span({dtype})" if writable else f"read-only span({dtype})")

    @property
    def iterator_type(self) -> "Cursor":
        return Cursor(self)


class Cursor(types.SimpleIteratorType):
    def __init__(self, span: Span) -> None:
        self.span = span
        super().__init__(f"cursor({span})", span.item)


@register_model(Span)
def _span_model(manager: Any, span: Span) -> Any:
    fields = [("items", types.CPointer(span.dtype)), ("length", types.intp)]
    return models.StructModel(manager, span, fields)


@register_model(Cursor)
def _cursor_model(manager: Any, cursor: Cursor) -> Any:
    fields = [("span", cursor.span), ("at", types.EphemeralPointer(types.intp))]
    return models.StructModel(manager, cursor, fields)


def type_of(argument: Any) -> Any:
    """As ``numba.typeof``. An array with gaps is no span, and keeps Numba's type."""
    if isinstance(argument, np.ndarray) and argument.ndim == 1 and argument.flags.c_contiguous:
        return Span(numba.from_dtype(argument.dtype), argument.flags.writeable)
    if isinstance(argument, tuple):
        return types.BaseTuple.from_types(list(map(type_of, argument)), type(argument))
    return numba.typeof(argument)


def typed(function: Any, rule: Callable[..., Any]) -> None:
    """Register a Numba typing rule: from a call's argument types to a signature, or ``None``."""

    class Template(AbstractTemplate):
        key = function

        def generic(self, arguments: Any, _: Any) -> Any:
            return rule(*arguments)

    infer_global(function)(Template)


def _type_reading(span: Any, index: Any) -> Any:
    if not isinstance(span, Span) or index == types.slice3_type:
        return None
    if isinstance(index, types.SliceType):
        return numba.core.typing.signature(span, span, index)
    return span.item(span, types.intp) if isinstance(index, types.Integer) else None


def _type_writing(span: Any, index: Any, _: Any) -> Any:
    fits = isinstance(span, Span) and span.writable and isinstance(index, types.Integer)
    return types.void(span, types.intp, span.dtype) if fits else None


typed(operator.getitem, _type_reading)
typed(operator.setitem, _type_writing)
typed(len, lambda span: types.intp(span) if isinstance(span, Span) else None)


@unbox(Span)
def _from_array(span: Span, array: Any, c: Any) -> Any:
    """Unbox a NumPy array. This cannot fail: the type was made from such an array."""
    whole = c.context.make_array(types.Array(span.dtype, 1, "C"))(c.context, c.builder)
    c.pyapi.numba_array_adaptor(array, c.builder.bitcast(whole._getpointer(), c.pyapi.voidptr))  # noqa: SLF001
    return NativeValue(cgutils.make_anonymous_struct(c.builder, [whole.data, whole.nitems]))


def _address(context: Any, builder: Any, span: Any, index: Any) -> Any:
    if context.enable_boundscheck:
        cgutils.do_boundscheck(context, builder, index, builder.extract_value(span, 1))
    return builder.gep(builder.extract_value(span, 0), [index], inbounds=True)


def _item(context: Any, builder: Any, kind: Span, span: Any, index: Any) -> Any:
    stored = context.unpack_value(builder, kind.dtype, _address(context, builder, span, index))
    return context.cast(builder, stored, kind.dtype, kind.item)


@lower_builtin(operator.getitem, Span, types.Integer)
def _read(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return _item(context, builder, signature.args[0], *arguments)


@lower_builtin(operator.setitem, Span, types.Integer, types.Any)
def _write(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
    span, index, value = arguments
    context.pack_value(builder, signature.args[2], value, _address(context, builder, span, index))


@lower_builtin(len, Span)
def _length(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.extract_value(arguments[0], 1)


@lower_builtin(operator.getitem, Span, types.SliceType)
def _slice(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    items, length = cgutils.unpack_tuple(builder, arguments[0], 2)
    start, stop, _ = cgutils.unpack_tuple(builder, arguments[1], 3)
    if context.enable_boundscheck:
        with builder.if_then(cgutils.is_neg_int(builder, builder.or_(start, stop))):
            context.call_conv.return_user_exc(builder, IndexError, ("a slice is negative",))
    stop = builder.select(builder.icmp_unsigned("<", stop, length), stop, length)
    start = builder.select(builder.icmp_unsigned("<", start, stop), start, stop)
    fields = [builder.gep(items, [start], inbounds=True), builder.sub(stop, start)]
    return cgutils.make_anonymous_struct(builder, fields)


@lower_builtin("getiter", Span)
def _begin(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    at = cgutils.alloca_once_value(builder, cgutils.intp_t(0))
    return cgutils.make_anonymous_struct(builder, [arguments[0], at])


@lower_builtin("iternext", Cursor)
@iternext_impl(RefType.UNTRACKED)
def _next(context: Any, builder: Any, signature: Any, arguments: Any, result: Any) -> None:
    span, counter = cgutils.unpack_tuple(builder, arguments[0], 2)
    at = builder.load(counter)
    more = builder.icmp_signed("<", at, builder.extract_value(span, 1))
    result.set_valid(more)
    with builder.if_then(more):
        result.yield_(_item(context, builder, signature.args[0].span, span, at))
        builder.store(cgutils.increment_index(builder, at), counter)
