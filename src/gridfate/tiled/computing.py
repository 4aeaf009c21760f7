"""Run tasks on whichever Dask scheduler is current, with progress."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import dask.array as da
import dask.base
import dask.config
import numpy as np
from dask.callbacks import Callback

from gridfate import runtime
from gridfate.errors import require
from gridfate.grid import Array

CONNECT_SECONDS = 10


def _client() -> Any:
    """The cluster's client, if Dask would use one."""
    scheduler = dask.base.get_scheduler() if "distributed" in sys.modules else None
    return getattr(scheduler, "__self__", None)


@contextmanager
def scheduler(address: str | None) -> Iterator[None]:
    """Use the cluster at an address, or with none as many local threads as are set."""
    if address is None:
        with dask.config.set(num_workers=runtime.get_threads()):
            yield
        return
    distributed = require("distributed", "dask", "a cluster")
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise ConnectionError(f"cannot reach a Dask scheduler at {address}: {error}") from None
    quiet = dask.config.set({"distributed.admin.large-graph-warning-threshold": "100 GB"})
    with client, quiet:
        try:
            yield
        except (distributed.KilledWorker, distributed.CancelledError) as error:
            raise ConnectionError(f"the cluster failed: {error}") from None


def compute_all(stage: str, tasks: Sequence[Any]) -> list[Any]:
    """The results of delayed tasks, which must be small."""
    if not tasks:
        return []
    if client := _client():
        from distributed import as_completed

        futures = client.compute(list(tasks))
        for done, _ in enumerate(as_completed(futures, loop=client.loop, raise_errors=False), 1):
            runtime.report(stage, done / len(futures))
        return list(client.gather(futures))

    def report(_key: Any, _result: Any, _graph: Any, state: Any, _worker: Any) -> None:
        waiting = sum(len(state[name]) for name in ("ready", "waiting", "running"))
        runtime.report(stage, len(state["finished"]) / (len(state["finished"]) + waiting))

    with Callback(posttask=report):
        return list(dask.base.compute(*tasks))


def blocks(stage: str, array: Any) -> Iterator[tuple[slice, slice, Array]]:
    """Each block of a Dask array with its rows and columns, holding only a few at a time."""
    client = _client()
    width = max(sum(client.nthreads().values()), 1) if client else runtime.get_threads()
    windows, tasks = da.core.slices_from_chunks(array.chunks), np.ravel(array.to_delayed())
    # Small blocks go in larger batches, since each call to the scheduler costs milliseconds.
    batch = max(min(2 * width, 16), 2**22 // max(int(np.prod(array.chunksize)), 1))
    for part in runtime.in_turn(stage, runtime.slices(0, len(tasks), batch)):
        for (rows, cols), block in zip(windows[part], dask.base.compute(*tasks[part]), strict=True):
            yield rows, cols, block
