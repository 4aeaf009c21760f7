"""How long work runs: in slices, on a pool of threads, reporting its progress."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from typing import TypeVar

from gridfate.errors import InputError

Item = TypeVar("Item")
Output = TypeVar("Output")
Watcher = Callable[[str, float | None], None]

# Cells in a slice: few enough to stay in cache, enough to hide the cost of a call. Slices
# depend on the grid alone, never on the threads, so results do not either.
SLICE = 1 << 18

_threads: int | None = None
_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)
_in_pool: ContextVar[bool] = ContextVar("in_pool", default=False)


def set_threads(count: int | None) -> None:
    """Set how many threads a job may use. ``None`` restores the default."""
    global _threads
    if count is not None and (not hasattr(count, "__index__") or count < 1):
        raise InputError(f"threads must be a whole number from 1, or None, not {count!r}")
    _threads = count


def get_threads() -> int:
    """How many threads a job may use: as set, else ``GRIDFATE_THREADS``, else one a core."""
    if _threads is not None:
        return _threads
    if setting := os.environ.get("GRIDFATE_THREADS"):
        if not setting.isdecimal() or int(setting) < 1:
            raise InputError(f"GRIDFATE_THREADS must be a whole number from 1, not {setting!r}")
        return int(setting)
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@contextmanager
def watch(callback: Watcher) -> Iterator[None]:
    """Within the block, call ``callback(stage, fraction)`` as work proceeds.

    ``fraction`` runs up to 1 for each stage, or is ``None`` for a stage of unknown length, such
    as ``"compiling"``. The callback may run on any thread.
    """
    token = _watcher.set(callback)
    try:
        yield
    finally:
        _watcher.reset(token)


def report(stage: str, fraction: float | None) -> None:
    if watcher := _watcher.get():
        watcher(stage, fraction)


def slices(start: int, stop: int, step: int | None = None) -> list[slice]:
    """Cut a range into consecutive slices. An empty range gives one empty slice."""
    step = step or SLICE
    cuts = [slice(at, min(at + step, stop)) for at in range(start, stop, step)]
    return cuts or [slice(start, start)]


def row_slices(shape: tuple[int, ...], least: int = 1) -> list[slice]:
    """Cut a grid into strips of whole rows, each of about one slice and ``least`` rows or more."""
    return slices(0, shape[0], max(least, SLICE // max(shape[1], 1)))


def in_turn(stage: str, items: Sequence[Item]) -> Iterator[Item]:
    """Loop over work that must be done in order. Ctrl-C is heard between items."""
    for done, item in enumerate(items, 1):
        yield item
        if not _in_pool.get():
            report(stage, done / len(items))


@contextmanager
def single_threaded() -> Iterator[None]:
    """Start no threads within the block, which is itself one task of a pool."""
    token = _in_pool.set(True)
    try:
        yield
    finally:
        _in_pool.reset(token)


def in_parallel(stage: str, task: Callable[[Item], Output], items: Sequence[Item]) -> list[Output]:
    """Run independent tasks on the threads, and return their results in order."""
    workers = 1 if _in_pool.get() else min(get_threads(), len(items))
    if workers <= 1:
        return [task(item) for item in in_turn(stage, items)]

    from concurrent.futures import ThreadPoolExecutor  # Small inputs skip this import.

    # A pool for each call costs microseconds, and unlike a shared one it survives a fork.
    pool = ThreadPoolExecutor(workers, thread_name_prefix="gridfate")
    try:
        with single_threaded():
            futures = [pool.submit(copy_context().run, task, item) for item in items]
        return [future.result() for future in in_turn(stage, futures)]
    finally:
        pool.shutdown(cancel_futures=True)
