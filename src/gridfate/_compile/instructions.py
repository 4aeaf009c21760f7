"""Calls that compile straight to an instruction or two: the hints, ``min`` and ``max``.

Written as Numba's overloads, each would be compiled as a function for every type that it meets.
"""

import functools
import operator
from types import FunctionType
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import lower_builtin

from gridfate._compile.hints import as_word, lowest_bit, prefetch
from gridfate._compile.spans import Span, typed


def _least(*numbers: Any) -> None:
    """Stands for ``min``, which must stay as it is for other users of Numba."""


def _most(*numbers: Any) -> None:
    """Stands for ``max``."""


def with_instructions(function: Any) -> FunctionType:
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
    typed(_choice, _type_choice)
    lower_builtin(_choice, types.VarArg(types.Any))(functools.partial(_choose, _order))

typed(prefetch, lambda array, _: types.void(array, types.intp))
typed(lowest_bit, lambda _: types.int64(types.int64))
typed(as_word, lambda _: types.uint64(types.uint64))


@lower_builtin(prefetch, types.Any, types.Integer)
def _prefetch(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
    if isinstance(signature.args[0], Span):
        items, word = builder.extract_value(arguments[0], 0), ir.IntType(32)
        shape = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, word, word, word])
        function = cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0")
        for_reading, keep_close, as_data = word(0), word(3), word(1)
        address = builder.bitcast(builder.gep(items, arguments[1:]), cgutils.voidptr_t)
        builder.call(function, [address, for_reading, keep_close, as_data])


@lower_builtin(lowest_bit, types.Integer)
def _lowest_bit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.cttz(arguments[0], cgutils.true_bit)


@lower_builtin(as_word, types.Integer)
def _as_word(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return arguments[0]
