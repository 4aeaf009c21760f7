"""How long work runs: in slices, on a pool of threads, reporting its progress."""

import atexit
import math
import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar, copy_context
from functools import partial
from queue import SimpleQueue
from threading import Lock, Thread, current_thread
from typing import Any, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

from gridfate._progress import report as report
from gridfate._progress import watch as watch
from gridfate.errors import InputError

Item = TypeVar("Item")
Output = TypeVar("Output")

# Cells in a slice: few enough to stay in cache, enough to hide the cost of a call. Slices
# depend on the grid alone, never on the threads, so results do not either.
SLICE = 1 << 18
HUGE_PAGE = 1 << 21  # Bytes.

_threads: int | None = None
_in_pool: ContextVar[bool] = ContextVar("in_pool", default=False)


def set_threads(count: int | None) -> None:
    """Set how many threads a job may use. Results do not depend on it.

    Parameters
    ----------
    count : int or None
        One or more. ``None`` restores the default.
    """
    global _threads
    if count is not None and (not hasattr(count, "__index__") or count < 1):
        raise InputError(f"threads must be a whole number from 1, or None, not {count!r}")
    _threads = count


def get_threads() -> int:
    """How many threads a job may use.

    Returns
    -------
    int
        As `set_threads` set it, else ``GRIDFATE_THREADS``, else one for each core.
    """
    if _threads is not None:
        return _threads
    if setting := os.environ.get("GRIDFATE_THREADS"):
        if not setting.isdecimal() or int(setting) < 1:
            raise InputError(f"GRIDFATE_THREADS must be a whole number from 1, not {setting!r}")
        return int(setting)
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def slices(start: int, stop: int, step: int | None = None) -> list[slice]:
    """Cut a range into consecutive slices. An empty range gives one empty slice."""
    step = step or SLICE
    cuts = [slice(at, min(at + step, stop)) for at in range(start, stop, step)]
    return cuts or [slice(start, start)]


def row_slices(shape: tuple[int, ...], least: int = 1) -> list[slice]:
    """Cut a grid into strips of whole rows or planes: about one slice, and ``least`` or more."""
    return slices(0, shape[0], max(least, SLICE // max(math.prod(shape[1:]), 1)))


def in_turn(stage: str | None, items: Sequence[Item]) -> Iterator[Item]:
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


class _Pool:
    """Threads that wait between stages, since starting one takes as long as a small stage.

    A caller works too, and never waits for a thread to come. So a busy pool, or one that was
    dismissed meanwhile, only makes it slower.
    """

    def __init__(self) -> None:
        self._threads: list[Thread] = []
        self._offers: SimpleQueue[Any] = SimpleQueue()

    def run(self, work: Callable[[], None], others: int) -> None:
        """Call `work` here, and on up to so many other threads, until all that began have ended."""
        threads, offers = self._threads, self._offers
        while len(threads) < others:
            thread = Thread(target=self._serve, args=(offers,), name="gridfate", daemon=True)
            thread.start()
            threads.append(thread)
        offered = [([partial(copy_context().run, work)], Lock()) for _ in range(others)]
        for offer in offered:
            offers.put(offer)
        work()
        for calls, busy in offered:
            with busy:
                calls.clear()  # One that nobody took must not keep its arrays alive.

    @staticmethod
    def _serve(offers: SimpleQueue[Any]) -> None:
        for calls, busy in iter(offers.get, None):
            with busy:
                if calls:
                    calls.pop()()
        offers.put(None)  # For the next thread.

    def dismiss(self) -> None:
        """End the threads, for a fork or for the end of the process. The next stage starts more."""
        threads, offers = self._threads, self._offers
        self._threads, self._offers = [], SimpleQueue()
        offers.put(None)
        for thread in set(threads) - {current_thread()}:
            thread.join(timeout=1)  # Its task might be waiting for the thread that forks.


_pool = _Pool()
atexit.register(_pool.dismiss)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_pool.dismiss, after_in_child=_pool.dismiss)


def in_parallel(
    stage: str | None, task: Callable[[Item], Output], items: Sequence[Item], *, light: bool = False
) -> list[Output]:
    """Run independent tasks on the threads, and return their results in order.

    `light` says that the tasks are too short for threads to pay.
    """
    workers = 1 if light or _in_pool.get() else min(get_threads(), len(items))
    if workers <= 1:
        return [task(item) for item in in_turn(stage, items)]

    waiting = deque(enumerate(items))
    results: dict[int, Output] = {}
    errors: dict[int, BaseException] = {}

    def work() -> None:
        with single_threaded(), suppress(IndexError):
            while not errors:
                at, item = waiting.popleft()
                try:
                    results[at] = task(item)
                    report(stage, len(results) / len(items))
                except BaseException as error:
                    errors[at] = error

    try:
        _pool.run(work, workers - 1)
    finally:
        waiting.clear()
    if errors:
        raise errors[min(errors)]
    return [results[at] for at in range(len(items))]


def empty(size: int, dtype: DTypeLike) -> NDArray[Any]:
    """``np.empty``, but a large one starts on a huge page.

    NumPy asks for those, and gets none at an array's ragged ends. There the system hands out 500
    small pages one by one, which takes as long as a pass over 15 MB.
    """
    length = size * np.dtype(dtype).itemsize
    if length < HUGE_PAGE:
        return np.empty(size, dtype)
    room = np.empty(length + HUGE_PAGE, np.uint8)
    start = -room.ctypes.data % HUGE_PAGE
    return room[start : start + length].view(dtype)


def zeros(size: int, dtype: DTypeLike) -> NDArray[Any]:
    """``np.zeros``, with the memory cleared on all threads."""
    array = empty(size, dtype)
    in_parallel("clearing", lambda part: array[part].fill(0), slices(0, size, 4 * SLICE))
    return array
