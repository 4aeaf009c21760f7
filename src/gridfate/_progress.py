"""Report the progress of work to whoever watches. This needs no NumPy."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Watcher = Callable[[str, float | None], None]

_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


@contextmanager
def watch(callback: Watcher) -> Iterator[None]:
    """Report the progress of all work within a ``with`` block.

    Parameters
    ----------
    callback : callable
        Called as ``callback(stage, fraction)``, on any thread. ``fraction`` runs up to 1 for each
        stage, or is ``None`` for a stage of unknown length, such as ``"compiling"``.
    """
    token = _watcher.set(callback)
    try:
        yield
    finally:
        _watcher.reset(token)


def report(stage: str | None, fraction: float | None) -> None:
    """Tell the watcher of progress. Work with no `stage` is part of one that reports for it."""
    if stage and (watcher := _watcher.get()):
        watcher(stage, fraction)
