"""What ``route`` says and writes of the heights: the sea, filling or carving, HAND and a stage."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import gridfate as gf
from gridfate import io
from gridfate.cli import summary
from gridfate.cli.job import Job
from gridfate.cli.options.tiles import by_tile
from gridfate.cli.outputs import Layer
from gridfate.cli.sizes import Sizes
from gridfate.encodings import storage
from gridfate.errors import percent, plural
from gridfate.grid import Array, is_dask

SURFACE_LAYERS = ("hand", "depth", "filled", "carved", "directions")
MUCH_FILL, MUCH_TRENCH = 0.2, 0.05  # Of the stream cells.


class Surfaces:
    """With a stage, `depth` is its raster of water once the streams are reported."""

    def __init__(
        self, job: Job, routing: gf.Routing, sizes: Sizes, carve: bool, stage: float | None
    ) -> None:
        self._job, self._routing, self._sizes = job, routing, sizes
        self._carve, self._stage, self._tiled = carve, stage, is_dask(job.raster.values)
        self._streams: gf.Streams | None = None
        self._hand: Array | None = None
        self.depth: Array | None = None

    def report(self, sea_level: float | None) -> None:
        job, routing = self._job, self._routing
        if sea_level is not None:
            nodata = int(by_tile(np.ma.getmaskarray, job.raster.values).sum())
            job.facts["sea_cells"] = sea = math.prod(routing.shape) - routing.cell_count - nodata
            job.lines.append(
                f"The sea, at or below {sea_level}, covers {plural(sea, 'cell')}, taken as nodata."
            )
        if self._tiled:
            job.facts |= {"depression_count": None, "filled_cells": None}
            job.lines.append(
                "Depressions are filled, but not counted: that needs the grid in memory."
            )
            return
        hollows = routing.depressions
        cells = int(hollows["size"].sum(dtype=np.int64))
        job.facts |= {"depression_count": len(hollows), "filled_cells": cells}
        if self._carve:
            cuts = np.flatnonzero(routing.carved.data != routing.heights.data)
            cuts = cuts[~routing.heights.mask.ravel()[cuts]]
            job.facts["carved_cells"] = len(cuts)
        if not len(hollows):
            job.lines.append(f"No depression needed {'carving' if self._carve else 'filling'}.")
        elif self._carve:
            self._report_carving(cuts, len(hollows))
        else:
            row, col, depth = hollows[hollows["depth"].argmax()][["row", "col", "depth"]].tolist()
            job.lines.append(
                f"Filled {plural(cells, 'cell')} in {plural(len(hollows), 'depression')}, "
                f"by at most {depth:,.4g} at {row},{col}."
            )

    def _report_carving(self, cuts: Array, hollows: int) -> None:
        routing = self._routing
        depths = (
            routing.heights.data.ravel()[cuts].astype(float) - routing.carved.data.ravel()[cuts]
        )
        row, col = divmod(int(cuts[depths.argmax()]), routing.shape[1])
        self._job.lines.append(
            f"Carved {plural(len(cuts), 'cell')} to drain {plural(hollows, 'depression')}, "
            f"by at most {depths.max():,.4g} at {row},{col}."
        )

    def report_streams(self, streams: gf.Streams) -> None:
        job, routing, self._streams = self._job, self._routing, streams
        if not (self._carve or self._tiled):
            raised = routing.filled.data[streams.mask] > routing.heights.data[streams.mask]
            job.facts["streams"]["on_fill"] = share = float(raised.mean()) if len(raised) else 0.0
            if share >= MUCH_FILL:
                job.lines.append(
                    f"{percent(share)} of the streams lie on fill, where they run straight. "
                    "To follow the valleys, pass --carve."
                )
        if self._stage:
            self.depth = by_tile(partial(_depths, self._stage), self.hand())
            wet = by_tile(lambda depths: np.ma.filled(depths > 0, False), self.depth)
            cells, area = summary.measure(wet, routing.cell_areas)
            job.facts["flooded"] = {"cells": cells} | ({"area": area} if self._sizes.known else {})
            extent = self._sizes.area(area) if self._sizes.known else plural(cells, "cell")
            stage = f"{self._stage} {routing.height_unit}"
            job.lines.append(f"At {stage} above the streams, water covers {extent}.")
        if self._stage and self._carve and streams.mask.any():
            beds, banks = (own.data[streams.mask] for own in (routing.carved, routing.heights))
            if (share := float(np.mean(banks >= beds + float(self._stage)))) >= MUCH_TRENCH:
                job.lines.append(
                    f"{percent(share)} of the streams are carved deeper than that, so their banks "
                    "stay dry. Compare a run without --carve."
                )

    def hand(self) -> Array:
        if self._hand is None:
            assert self._streams is not None
            surface = self._routing.carved if self._carve else self._routing.filled
            dtype = np.result_type(surface.dtype, np.float32)
            self._hand = self._streams.height_above(surface).astype(dtype, copy=False)
        return self._hand

    def layers(self, encoding: str) -> dict[str, Callable[[], Layer]]:
        """The `SURFACE_LAYERS`, by name."""
        return {
            "hand": lambda: Layer("hand", self.hand(), np.nan, of_heights=True),
            "depth": self._depth,
            "filled": lambda: self._surface("filled", self._routing.filled),
            "carved": lambda: self._surface("carved", self._routing.carved),
            "directions": partial(self._directions, encoding),
        }

    def _depth(self) -> Layer:
        assert self.depth is not None
        return Layer(f"depth at stage {self._stage}", self.depth, np.nan, of_heights=True)

    def _surface(self, name: str, heights: Any) -> Layer:
        declared = self._job.raster.nodata
        if declared is None and self._job.facts.get("sea_cells"):
            return Layer.of_levels(name, heights, None)
        return Layer(name, io.Raster(heights, nodata=declared), of_heights=True)

    def _directions(self, encoding: str) -> Layer:
        codes, (_, marker) = self._routing.directions(encoding), storage(gf.ENCODINGS[encoding])
        return Layer(f"{encoding} directions", io.Raster(codes, nodata=marker, encoding=encoding))


def _depths(stage: float, hand: Array) -> Array:
    """0 on dry ground, and masked where no stream is met."""
    depths = np.maximum(hand.dtype.type(stage) - np.ma.getdata(hand), 0)
    return np.ma.MaskedArray(depths, np.ma.getmaskarray(hand))
