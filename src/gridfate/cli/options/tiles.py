"""Choose where Dask runs the tiles."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Annotated, Any

import click
import numpy as np

import gridfate as gf
from gridfate.cli.options.kinds import positive, string
from gridfate.cli.terminal import say
from gridfate.errors import require
from gridfate.grid import Array, is_dask

CHUNKS = 4096
CONNECT_SECONDS = 10


@dataclass(frozen=True)
class Tiles:
    """Whether to work tile by tile, and where."""

    chunks: Annotated[int | None, positive("--chunks", "Work in tiles of N x N cells.")]
    scheduler: Annotated[
        str | None, string("--scheduler", "ADDRESS", "Send the tiles to this Dask cluster.")
    ]

    @property
    def side(self) -> int | None:
        return self.chunks or (CHUNKS if self.scheduler else None)

    def refuse(self, options: Mapping[str, object]) -> None:
        """Refuse, with tiles, any of some options that was given. They are keyed by flag."""
        for flag, given in options.items():
            if given and self.side:
                raise click.UsageError(f"{flag} needs the grid in memory, not tile by tile")


def by_tile(function: Callable[..., Any], *rasters: Any, **layout: Any) -> Any:
    """A function of rasters, which sees a tile at a time if they are Dask arrays.

    NumPy's functions for masked arrays would load those whole.
    """
    if not is_dask(rasters[0]):
        return function(*rasters)
    meta = function(*(np.ma.zeros((0, 0), raster.dtype) for raster in rasters))
    return rasters[0].map_blocks(function, *rasters[1:], meta=meta, **layout)


def at_cells(raster: Any, rows: Array, cols: Array) -> Array:
    """``raster[rows, cols]``, also of a Dask array."""
    return np.asarray(raster.vindex[rows, cols] if is_dask(raster) else raster[rows, cols])


@contextmanager
def scheduler(address: str | None) -> Iterator[None]:
    """Use the cluster at an address, or with none as many local threads as are set."""
    config = require("dask.config", "dask", "working tile by tile")
    if address is None:
        with config.set(num_workers=gf.get_threads()):
            yield
        return
    distributed = require("distributed", "dask", "a cluster")
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise ConnectionError(f"cannot reach a Dask scheduler at {address}: {error}") from None
    with client, config.set({"distributed.admin.large-graph-warning-threshold": "100 GB"}):
        if not client.nthreads():  # A cluster that adapts starts some once it has tasks.
            say(f"the scheduler at {address} has no workers: waiting for one")
        try:
            yield
        except (distributed.KilledWorker, distributed.CancelledError) as error:
            raise ConnectionError(f"the cluster failed: {error}") from None
