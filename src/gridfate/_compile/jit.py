"""Run a kernel as plain Python until the work repays loading Numba, and compiled from then on.

Kernels take flat arrays and allocate nothing. Interpreted, they see each array as a
``memoryview``, whose items are Python numbers, and compiled as a span that acts the same.
"""

import functools
import os
import pickle
import re
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

import numpy as np

from gridfate.runtime import is_alone, report

Arguments = ParamSpec("Arguments")
Output = TypeVar("Output")

# Roughly the microseconds that loading Numba takes. Interpreting until that much has been spent
# is never worse than twice the best choice.
BUDGET = 600_000

# With no allocation there is nothing to count references to, and counting slows helpers down.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}

# Before it loads cached code, Numba imports all that it could compile, which takes half a second
# that our kernels do not need. Skipping that is private to Numba, so only these versions do. On a
# miss, the compiler makes up for it.
LOADS_WITHOUT_REFRESH = [(0, minor) for minor in range(61, 69)]

_IMPORT = r"^ *from (gridfate\._(?:kernels|compile)\S*) import (\([^)]*|.*)"

mode = os.environ.get("GRIDFATE_JIT", "auto")  # "always" and "never" are for tests and debugging.
_spent = 0.0
_unregistered: list[Callable[..., Any]] = []
_lock = threading.RLock()


def expect(microseconds: float) -> None:
    """Announce work, by the time that it would take interpreted."""
    global _spent
    _spent += microseconds


def compiling() -> bool:
    """Whether kernels now run compiled."""
    wanted = mode == "always" or (mode != "never" and _spent > BUDGET)
    return wanted and not _switched_off()


@functools.cache
def _switched_off() -> bool:
    """With ``NUMBA_DISABLE_JIT``, Numba would run kernels on NumPy's scalars, which overflow."""
    import numba

    return bool(numba.config.DISABLE_JIT)


def helper(function: Callable[Arguments, Output]) -> Callable[Arguments, Output]:
    """Mark a function that kernels call."""
    _unregistered.append(function)
    return function


def kernel(function: Callable[Arguments, Output]) -> Callable[Arguments, Output]:
    """Mark a loop that Python calls, with positional arguments."""
    compiled: dict[Any, Any] = {}

    @functools.wraps(function)
    def run(*arguments: Any) -> Any:
        if not compiling():
            interpreted: Any = function
            return interpreted(*map(_as_view, arguments))
        kinds = _kind(arguments)
        if kinds not in compiled:
            with _lock:
                compiled[kinds] = compiled.get(kinds) or _compile(function, arguments)
        return compiled[kinds](*arguments)

    return run  # type: ignore[return-value]


def _kind(argument: Any) -> Any:
    """All that decides an argument's compiled type."""
    if isinstance(argument, np.ndarray):
        return argument.dtype, argument.ndim, argument.flags.c_contiguous, argument.flags.writeable
    return tuple(map(_kind, argument)) if isinstance(argument, tuple) else type(argument)


def _as_view(argument: Any) -> Any:
    if isinstance(argument, np.ndarray):
        return argument.data
    if isinstance(argument, tuple):
        return type(argument)(*map(_as_view, argument))
    return argument.item() if isinstance(argument, np.generic) else argument


def _compile(function: Any, arguments: tuple[Any, ...]) -> Any:
    from gridfate._compile.spans import type_of

    _listen_for_compiling()
    while _unregistered:
        _register(_unregistered.pop())
    signature = tuple(map(type_of, arguments))
    try:
        return _dispatcher(function, cache=True).compile(signature)
    except (OSError, EOFError, pickle.UnpicklingError):  # The disk cache is full or damaged.
        return _dispatcher(function, cache=False).compile(signature)


def _register(function: Any) -> None:
    from numba.extending import overload

    from gridfate._compile.instructions import with_instructions

    options = {"forceinline": True, **_OPTIONS}
    overload(function, options, strict=False)(lambda *_: with_instructions(function))


@functools.cache
def _dispatcher(function: Any, *, cache: bool) -> Any:
    import numba

    from gridfate._compile.instructions import with_instructions

    # Numba names cache files after the function, and notices neither an edited helper nor bounds
    # checks. Putting both in the name keeps stale code out.
    renamed = with_instructions(function)
    checks = "checked" if numba.config.BOUNDSCHECK else "fast"
    renamed.__qualname__ = f"{function.__name__}_{_fingerprint(function.__module__)}_{checks}"
    try:
        dispatcher = numba.njit(nogil=True, cache=cache, **_OPTIONS)(renamed)
    except RuntimeError:  # No folder for the cache is writable.
        return numba.njit(nogil=True, **_OPTIONS)(renamed)
    if cache and is_alone() and numba.version_info.short in LOADS_WITHOUT_REFRESH:
        dispatcher._cache.load_overload = dispatcher._cache._load_overload  # noqa: SLF001
    return dispatcher


@functools.cache
def _fingerprint(module: str) -> str:
    """A hash of a module of kernels, and of the kernels and compiler support that it imports."""
    import hashlib

    source = _place_of(module).with_suffix(".py").read_text("utf-8")
    imported = []
    for origin, names in re.findall(_IMPORT, source, re.MULTILINE):
        if _place_of(origin).is_dir():
            imported += [f"{origin}.{name}" for name in re.findall(r"\w+", names)]
        else:
            imported.append(origin)
    return hashlib.sha256("".join([source, *map(_fingerprint, imported)]).encode()).hexdigest()[:12]


def _place_of(module: str) -> Path:
    return Path(__file__).parents[2].joinpath(*module.split("."))


@functools.cache
def _listen_for_compiling() -> None:
    from numba.core import event

    class Listener(event.Listener):  # type: ignore[misc]
        def on_start(self, _: object) -> None:
            report("compiling", None)

        def on_end(self, _: object) -> None:
            pass

    event.register("numba:compile", Listener())
