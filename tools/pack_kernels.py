"""Compile the kernels of `kernels.txt` into ``FOLDER/gridfate``. It needs no install."""

import gc
import inspect
import multiprocessing
import os
import pkgutil
import re
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

if __name__ == "__main__":
    sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "src"))

from gridfate import runtime
from gridfate._compile import jit, store
from gridfate._compile.signatures import Group, Signature, spelled

LISTED = Path(__file__).with_name("kernels.txt")
PACKAGE = "gridfate._kernels."
MOST_WORKERS = 6  # Each takes 300 MB, and compiles the helpers for itself.


def line_of(kernel: Callable, signature: Signature) -> str:
    return f"{kernel.__module__.removeprefix(PACKAGE)}.{kernel.__name__} {spelled(signature)}"


def listed_lines() -> list[str]:
    return [line for line in LISTED.read_text().splitlines() if not line.startswith("#")]


def parse(line: str) -> tuple[Callable, Signature]:
    """The reverse of `line_of`."""
    name, *words = re.findall(r"[()]|[^\s()=]+", line)
    kernel, remaining = inspect.unwrap(pkgutil.resolve_name(PACKAGE + name)), iter(words)
    return kernel, tuple(_parse_kind(word, remaining) for word in remaining)


def _parse_kind(word: str, remaining: Iterator[str]) -> object:
    if word == "(":
        names = iter(remaining.__next__, ")")
        fields = {name: _parse_kind(next(remaining), remaining) for name in names}
        return Group(tuple(fields), tuple(fields.values()))
    if word.endswith("[]"):
        return np.dtype(word.removesuffix("[]"))
    return np.ctypeslib.as_ctypes_type(word)


def compile_line(line: str) -> None:
    jit.load(*parse(line))


def pack(folder: str) -> None:
    # The workers fill a cache as any process does, but for the common processor and not this one.
    os.environ["NUMBA_CACHE_DIR"] = folder
    os.environ["NUMBA_CPU_NAME"] = "generic"
    os.environ["NUMBA_CPU_FEATURES"] = store.features(packed=True)
    workers = min(runtime.get_threads(), MOST_WORKERS)
    fresh = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(workers, fresh, initializer=gc.disable) as pool:
        # Neighbours in the list share helpers.
        list(pool.map(compile_line, listed_lines(), chunksize=6))


if __name__ == "__main__":
    pack(sys.argv[1])
