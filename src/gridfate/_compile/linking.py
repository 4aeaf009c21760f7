"""Put a kernel's object code in this process with llvmlite, and call it with ctypes."""

import ctypes
import functools
import itertools
import struct
from collections.abc import Callable
from typing import Any, NamedTuple

from llvmlite import binding

from gridfate._compile.signatures import Signature, word_types

ENTRY = "kernel"

_libraries: list[Any] = []  # Code is unloaded with the last reference to its library.
_numbers = itertools.count()


class ObjectCode(NamedTuple):
    """An object file with one function, `ENTRY`: ``status = kernel(&result, &error, *words)``."""

    result: str  # As a format for `struct`.
    image: bytes


def host_features() -> set[str]:
    """The instruction sets that this processor and its system support, by LLVM's names."""
    try:
        return {name for name, present in binding.get_host_cpu_features().items() if present}
    except RuntimeError:  # LLVM cannot tell on some platforms.
        return set()


@functools.cache
def _linker() -> Any:
    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    # Unlike MCJIT, which aborts, this reports a symbol that it cannot find.
    return binding.create_lljit_compiler(suppress_errors=True)


def link(code: ObjectCode, name: str, signature: Signature) -> Callable[[list[Any]], Any]:
    """A function of the words of a call, which runs without the interpreter's lock."""
    builder = binding.JITLibraryBuilder().add_object_img(code.image).add_current_process()
    library = builder.export_symbol(ENTRY).link(_linker(), f"{name}{next(_numbers)}")
    _libraries.append(library)
    pointer = ctypes.c_void_p
    entry = ctypes.CFUNCTYPE(ctypes.c_int, pointer, pointer, *word_types(signature))(library[ENTRY])
    layout = struct.Struct(code.result)
    room = ctypes.c_int64 * (len(code.result) + 1)

    def call(words: list[Any]) -> Any:
        result = room()
        if entry(result, result, *words):  # An error needs no place beside the result.
            raise IndexError(f"the kernel {name} went out of range")
        values = layout.unpack_from(result)
        if len(values) > 1:
            return values
        return values[0] if values else None

    return call
