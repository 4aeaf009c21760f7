"""Compile a kernel to object code. Only this file imports Numba, or knows how it works inside.

To a compiled kernel, a flat array is a *span*: an address and a length. Numba's own arrays have
strides, an owner and negative indices, and spell all that out at every use, which makes compiling
slow. A span has only what a kernel needs of a ``memoryview``: items, slices without a step, ``len``
and ``for``. No index may be negative.
"""

import collections
import ctypes
import functools
import operator
from collections.abc import Callable
from types import FunctionType
from typing import Any

import numba
import numpy as np
from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.core.imputils import RefType, iternext_impl
from numba.core.registry import cpu_target
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin, models, overload, register_model

from gridfate._compile import store
from gridfate._compile.hints import as_word, count_bits, lowest_bit, prefetch
from gridfate._compile.linking import ENTRY, ObjectCode
from gridfate._compile.signatures import Group, Signature, word_types

OPTIONS = {
    "_nrt": False,  # With no allocation there are no references to count.
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
    "error_model": "numpy",
    "boundscheck": store.CHECKS_BOUNDS,
}


def compile_kernel(function: Callable[..., Any], signature: Signature) -> ObjectCode:
    """Have Numba type and optimise a kernel, and LLVM emit it with no need of either."""
    dispatcher = numba.njit(**OPTIONS)(_with_instructions(function))
    argument_types = tuple(map(_numba_type, signature))
    dispatcher.compile(argument_types)
    module = binding.parse_assembly(dispatcher.inspect_llvm(argument_types))
    defined = (own for own in module.functions if not own.is_declaration)
    (entry,) = (own for own in defined if own.linkage == binding.Linkage.external)
    _check_convention(entry, signature)
    entry.name = ENTRY
    machine = binding.Target.from_triple(module.triple).create_target_machine(
        "generic", store.features(packed=False), opt=3, jit=True
    )
    result = dispatcher.nopython_signatures[0].return_type
    return ObjectCode(_layout(result), machine.emit_object(module))


def register(helper: Callable[..., Any]) -> None:
    """Let kernels call a function, which is inlined."""
    options = {"forceinline": True, **OPTIONS}
    overload(helper, options, strict=False)(lambda *_: _with_instructions(helper))


def _numba_type(kind: Any) -> Any:
    if isinstance(kind, np.dtype):
        return Span(numba.from_dtype(kind))
    if isinstance(kind, Group):
        return types.BaseTuple.from_types(list(map(_numba_type, kind.kinds)), _named(kind.names))
    return numba.from_dtype(np.dtype(kind))


@functools.cache
def _named(names: tuple[str, ...]) -> type:
    return collections.namedtuple("Group", names)


def _layout(result: Any) -> str:
    """A result's format, for `struct`."""
    if isinstance(result, types.BaseTuple):
        return "".join(map(_layout, result))
    return "" if result == types.none else np.dtype(str(types.unliteral(result))).char


def _check_convention(entry: Any, signature: Signature) -> None:
    """Refuse an entry that takes other words than `linking` passes: it would run on garbage."""
    names = {ctypes.c_void_p: "ptr", ctypes.c_double: "double"}
    words = ctypes.c_void_p, ctypes.c_void_p, *word_types(signature)
    passed = [names.get(word, f"i{8 * ctypes.sizeof(word)}") for word in words]
    taken = ["ptr" if word.type.is_pointer else str(word.type) for word in entry.arguments]
    if taken != passed:
        raise TypeError(f"the compiled kernel takes {taken}, not {passed}")


class Span(types.IterableType):
    """Numba's type for a span. Items are stored as `dtype`, and narrow integers read as int64."""

    def __init__(self, dtype: Any) -> None:
        is_narrow = isinstance(dtype, types.Integer) and dtype.bitwidth < 64
        self.dtype, self.item = dtype, types.int64 if is_narrow else dtype
        super().__init__(f"span({dtype})")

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


def _typed(function: Any, rule: Callable[..., Any]) -> None:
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
    fits = isinstance(span, Span) and isinstance(index, types.Integer)
    return types.void(span, types.intp, span.dtype) if fits else None


_typed(operator.getitem, _type_reading)
_typed(operator.setitem, _type_writing)
_typed(len, lambda span: types.intp(span) if isinstance(span, Span) else None)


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


# The hints, ``min`` and ``max`` compile straight to an instruction or two. As Numba's overloads,
# each would be compiled as a function for every type that it meets.


def _least(*numbers: Any) -> None:
    """Stands for ``min``, which must stay as it is for other users of Numba."""


def _most(*numbers: Any) -> None:
    """Stands for ``max``."""


def _with_instructions(function: Any) -> FunctionType:
    """A copy of a function to be compiled, whose ``min`` and ``max`` are single instructions."""
    return FunctionType(function.__code__, function.__globals__ | {"min": _least, "max": _most})


def _type_choice(*numbers: Any) -> Any:
    common = cpu_target.typing_context.unify_types(*map(types.unliteral, numbers))
    return common(*[common] * len(numbers)) if len(numbers) > 1 else None


def _choose(order: Any, context: Any, builder: Any, signature: Any, numbers: Any) -> Any:
    common, best = signature.return_type, numbers[0]
    beats = context.get_function(order, types.boolean(common, common))
    for number in numbers[1:]:
        best = builder.select(beats(builder, (number, best)), number, best)
    return best


for _choice, _order in ((_least, operator.lt), (_most, operator.gt)):
    _typed(_choice, _type_choice)
    lower_builtin(_choice, types.VarArg(types.Any))(functools.partial(_choose, _order))

_typed(prefetch, lambda array, _: types.void(array, types.intp))
_typed(count_bits, lambda _: types.int64(types.int64))
_typed(lowest_bit, lambda _: types.int64(types.int64))
_typed(as_word, lambda _: types.uint64(types.uint64))


@lower_builtin(prefetch, types.Any, types.Integer)
def _prefetch(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
    if isinstance(signature.args[0], Span):
        items, word = builder.extract_value(arguments[0], 0), ir.IntType(32)
        shape = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, word, word, word])
        function = cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0")
        for_reading, keep_close, as_data = word(0), word(3), word(1)
        address = builder.bitcast(builder.gep(items, arguments[1:]), cgutils.voidptr_t)
        builder.call(function, [address, for_reading, keep_close, as_data])


@lower_builtin(count_bits, types.Integer)
def _count_bits(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.ctpop(arguments[0])


@lower_builtin(lowest_bit, types.Integer)
def _lowest_bit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.cttz(arguments[0], cgutils.true_bit)


@lower_builtin(as_word, types.Integer)
def _as_word(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return arguments[0]
