"""Run tasks on whichever Dask scheduler is current, with progress."""

import sys
from collections.abc import Iterator, Sequence
from typing import Any

import dask.array as da
import dask.base
import numpy as np
from dask.callbacks import Callback

from gridfate import runtime
from gridfate.grid import Array


def _client() -> Any:
    """The cluster's client, if Dask would use one."""
    scheduler = dask.base.get_scheduler() if "distributed" in sys.modules else None
    client = getattr(scheduler, "__self__", None)
    if client:
        from gridfate.tiled.sending import FitFillValues

        client.register_plugin(FitFillValues())
    return client


def _reporting(stage: str) -> Callback:
    """A callback that reports progress from the local schedulers."""

    def report(_key: Any, _result: Any, _graph: Any, state: Any, _worker: Any) -> None:
        waiting = sum(len(state[name]) for name in ("ready", "waiting", "running"))
        runtime.report(stage, len(state["finished"]) / (len(state["finished"]) + waiting))

    return Callback(posttask=report)


def compute_all(stage: str, tasks: Sequence[Any]) -> list[Any]:
    """The results of delayed tasks, which must be small."""
    results = dict(as_computed(stage, tasks))
    return [results[at] for at in range(len(tasks))]


def as_computed(stage: str, tasks: Sequence[Any]) -> Iterator[tuple[int, Any]]:
    """The number and the result of each delayed task. A cluster's come one at a time."""
    client = _client() if len(tasks) else None
    if not client:
        with _reporting(stage):
            results = dask.base.compute(*tasks)
        yield from enumerate(results)
        return
    from distributed import as_completed

    numbers = {future: at for at, future in enumerate(client.compute(list(tasks)))}
    try:
        for future in as_completed(numbers, loop=client.loop, raise_errors=False):
            yield numbers.pop(future), future.result()
            runtime.report(stage, 1 - len(numbers) / len(tasks))
    finally:  # A traceback would keep the others running.
        for future in numbers:
            future.release()


def persisted(stage: str, array: Any) -> Any:
    """A Dask array whose blocks are held: by a cluster's workers, or else here."""
    with _reporting(stage):
        return array.persist()


def stacked(layers: Sequence[Any]) -> Any:
    """2-D Dask arrays as the bands of one, in the tiles of the first.

    A block holds every band of its tile, so work that the bands share is done once for it.
    """
    tiles, meta = layers[0].chunks, np.ma.zeros((0, 0, 0), layers[0].dtype)
    alike = (layer.rechunk(tiles) for layer in layers)
    return da.map_blocks(stack_tiles, *alike, new_axis=0, chunks=(len(layers), *tiles), meta=meta)


def stack_tiles(*tiles: Any) -> Any:
    """The same tile of each band as one block, with any masks."""
    return np.ma.stack(tiles)


def blocks(stage: str, array: Any) -> Iterator[tuple[slice, slice, Array]]:
    """Each block of a Dask array with its rows and columns, holding only a few at a time."""
    client = _client()
    width = max(sum(client.nthreads().values()), 1) if client else runtime.get_threads()
    windows, tasks = da.core.slices_from_chunks(array.chunks), np.ravel(array.to_delayed())
    # Small blocks go in larger batches, since each call to the scheduler costs milliseconds.
    batch = max(min(2 * width, 16), 2**22 // max(int(np.prod(array.chunksize)), 1))
    for part in runtime.in_turn(stage, runtime.slices(0, len(tasks), batch)):
        for window, block in zip(windows[part], dask.base.compute(*tasks[part]), strict=True):
            yield window[-2], window[-1], block
