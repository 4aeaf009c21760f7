"""Hints and instructions for the compiler, with what they come to when interpreted."""

from typing import Any

import numpy as np


def unsigned(index: int) -> int:
    """Promise that an index is not negative, which saves a third of a tight loop's time.

    Use it inside brackets only: compiled, it gives a ``uint64``, which mixes badly with signed.
    """
    return index


def prefetch(array: Any, index: int) -> None:
    """Start loading an item that will be needed soon. An index out of range is harmless."""


def lowest_bit(bits: int) -> int:
    """The place of the lowest bit that is set. One must be."""
    return (bits & -bits).bit_length() - 1


def register(options: dict[str, Any]) -> None:
    """Tell Numba what the hints mean."""
    from llvmlite import ir
    from numba import types
    from numba.core import cgutils
    from numba.extending import intrinsic, overload

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        array_type, word = signature.args[0], ir.IntType(32)
        array = context.make_array(array_type)(context, builder, arguments[0])
        item = cgutils.get_item_pointer(context, builder, array_type, array, [arguments[1]])
        shape = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, word, word, word])
        function = cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0")
        for_reading, keep_close, as_data = word(0), word(3), word(1)
        address = builder.bitcast(item, cgutils.voidptr_t)
        builder.call(function, [address, for_reading, keep_close, as_data])

    load = intrinsic(lambda _, array, index: (types.void(array, types.intp), emit))
    overload(prefetch, options)(lambda array, index: lambda array, index: load(array, index))

    def count_zeros(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], cgutils.true_bit)

    zeros = intrinsic(lambda _, bits: (types.int64(types.int64), count_zeros))
    overload(lowest_bit, options)(lambda bits: lambda bits: zeros(bits))
    overload(unsigned, options)(lambda index: lambda index: np.uint64(index))
