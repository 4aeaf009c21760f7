"""Run a kernel as plain Python until the work repays loading LLVM, and compiled from then on.

Kernels take flat arrays and allocate nothing. Interpreted, they see each array as a
``memoryview``, whose items are Python numbers, and compiled as a span that acts the same.
"""

import functools
import os
import threading
import warnings
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

import numpy as np

from gridfate._compile.signatures import Signature, flatten
from gridfate._progress import report

Arguments = ParamSpec("Arguments")
Output = TypeVar("Output")

# Roughly the microseconds that loading LLVM takes. Interpreting until that much has been spent
# is never worse than twice the best choice.
BUDGET = 50_000
KNOWN_NUMBA = "numba>=0.61.2,<0.69"  # The versions that `compiler` has been tried with.

mode = os.environ.get("GRIDFATE_JIT", "auto")  # "always" and "never" are for tests and debugging.
if os.environ.get("NUMBA_DISABLE_JIT", "") not in ("", "0"):
    mode = "never"

_spent = 0.0
_helpers: list[Callable[..., Any]] = []
_lock = threading.RLock()


def expect(microseconds: float) -> None:
    """Announce work, by the time that it would take interpreted."""
    global _spent
    _spent += microseconds


def compiling() -> bool:
    """Whether kernels now run compiled."""
    return mode == "always" or (mode != "never" and _spent > BUDGET)


def helper(function: Callable[Arguments, Output]) -> Callable[Arguments, Output]:
    """Mark a function that kernels call."""
    _helpers.append(function)
    return function


def kernel(function: Callable[Arguments, Output]) -> Callable[Arguments, Output]:
    """Mark a loop that Python calls, with positional arguments."""
    loaded: dict[Signature, Callable[[list[Any]], Any] | None] = {}

    @functools.wraps(function)
    def run(*arguments: Any) -> Any:
        if compiling():
            words: list[Any] = []
            signature = flatten(arguments, words)
            if signature not in loaded:
                with _lock:
                    if signature not in loaded:
                        loaded[signature] = _load_or_warn(function, signature)
            if compiled := loaded[signature]:
                return compiled(words)
        interpreted: Any = function
        return interpreted(*map(_as_view, arguments))

    return run  # type: ignore[return-value]


def _as_view(argument: Any) -> Any:
    if isinstance(argument, np.ndarray):
        if not argument.flags.aligned:  # As a cluster may deliver it. No view can index that.
            return argument.copy().data.toreadonly()
        # Compiled, an array with gaps is copied, so nothing may write to one.
        return argument.data if argument.flags.c_contiguous else argument.data.toreadonly()
    if isinstance(argument, tuple):
        return type(argument)(*map(_as_view, argument))
    return argument.item() if isinstance(argument, np.generic) else argument


class _WatcherError(Exception):
    """Carries what a watcher raised, perhaps to stop the job, past the fallback for a bad Numba."""


def load(function: Callable[..., Any], signature: Signature) -> Callable[[list[Any]], Any]:
    """A kernel's machine code: as it was packed or cached, or else compiled now and cached."""
    from gridfate._compile import linking, store

    for code in store.find(function, signature):
        try:
            return linking.link(code, function.__name__, signature)
        except RuntimeError:  # It calls a function that this system lacks.
            continue
    try:
        report("compiling", None)
    except Exception as error:
        raise _WatcherError(error) from None
    from gridfate._compile import compiler

    while _helpers:
        compiler.register(_helpers.pop())
    code = compiler.compile_kernel(function, signature)
    store.keep(function, signature, code)
    return linking.link(code, function.__name__, signature)


def _load_or_warn(
    function: Callable[..., Any], signature: Signature
) -> Callable[[list[Any]], Any] | None:
    try:
        return load(function, signature)
    except _WatcherError as stopped:
        raise stopped.args[0] from None
    except MemoryError:
        raise
    except Exception as error:  # A later Numba can fail in any way.
        _warn_once(type(error).__name__)
        return None


@functools.cache
def _warn_once(cause: str) -> None:
    message = (
        f"kernels could not be compiled ({cause}), so they run as plain Python: the results are "
        f"the same, but may take 100 times as long. Run: pip install '{KNOWN_NUMBA}'"
    )
    warnings.warn(message, RuntimeWarning, stacklevel=1)
