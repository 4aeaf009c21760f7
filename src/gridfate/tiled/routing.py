"""The solver of a `Routing` for a Dask array."""

from typing import Any

import numpy as np
from numcodecs import Zstd

from gridfate._base.result import lazy
from gridfate._base.runs import Runs
from gridfate._engine.flow.descent import Descent
from gridfate._engine.flow.terrain import Census, filled_heights, marker_of
from gridfate._engine.flow.walks import AreasAt, rim_of
from gridfate._engine.frame import Frame
from gridfate._engine.scale import Scale
from gridfate._kernels.flow.flats import FLAT
from gridfate.encodings import NODATA, Encoding
from gridfate.encodings._writing import encode, storage
from gridfate.errors import InputError
from gridfate.grid import Array, Grid, Mask
from gridfate.grid._compass import Compass
from gridfate.grid._packing import Masked
from gridfate.tiled.computing import persisted
from gridfate.tiled.drainage import TiledWalkSolver
from gridfate.tiled.flats import crossed
from gridfate.tiled.joining import Joins
from gridfate.tiled.regions import Region, runs_in
from gridfate.tiled.surface import Surface
from gridfate.tiled.sweep import TiledSweep
from gridfate.tiled.tiling import Each, Step, Tiling, Window, sides


class TiledRouter:
    """Fills and routes tile by tile. It reads every tile at once, for its nodata.

    Each tile is swept twice, and its direction codes are kept. Made anew from the heights, they
    would cost each later pass several times its own work.
    """

    terrain = None

    def __init__(
        self, surface: Surface, outlets: Region | None, sizes: tuple[Array, Array], compass: Compass
    ) -> None:
        self._surface, self._sizes, self._compass = surface, sizes, compass
        self._tiling = tiling = surface.tiling
        self.shape, self._keys = tiling.shape, surface.keys(None)
        inputs = surface.grid, surface.missing, self._keys, surface.scale, tiling.windows
        blanks, runs, counts, markers = zip(*tiling.ask(Step(_look, *inputs)), strict=True)
        self._blanks, self._nodata = tiling.lines(blanks), Runs.tidy(runs, self.shape)
        self.scale, self.census = surface.scale, Census.joined(counts)
        self._marker = next((marker for marker in markers if marker is not None), None)
        self._rim = Step(rim_of, tiling.ringed(surface.missing, self._blanks, True))
        inside = False if outlets is None else outlets.inside
        self._outlets = Step(np.logical_and, surface.known, inside)

    @lazy
    def _fill(self) -> tuple[Step, list[Array]]:
        """The step of each tile's filled keys, and their lines."""
        sweep = TiledSweep(self._tiling, self._keys, self._surface.scale.key_type, 8)
        joins = Joins(sweep, Step(np.logical_or, self._rim, self._outlets))
        return Step(Frame.inside, self._tiling.frames, joins.keys), joins.lines()

    @lazy
    def _codes(self) -> Step:
        tiling, scale = self._tiling, self._surface.scale
        windows = tiling.windows.values
        descents = Step(Descent, tiling.frames, self._compass)
        sizes = Each([side[window.rows] for side in self._sizes] for window in windows)
        level = tiling.ringed(*self._fill, scale.absent)
        ends = self._rim, self._outlets, tiling.windows, self.shape
        slopes = Step(_slopes, descents, scale, level, sizes, *ends)
        slopes = _cached("descending", tiling, slopes, [(2, at.frame().size) for at in windows])
        codes = crossed(tiling, descents, slopes)
        return _cached("draining flats", tiling, codes, [window.shape for window in windows])

    @lazy
    def walks(self) -> TiledWalkSolver:
        return TiledWalkSolver(self._tiling, self._codes)

    def missing(self) -> Any:
        return self._tiling.raster(self._surface.missing, np.bool_)

    def nodata(self) -> Runs:
        return self._nodata

    def heights(self) -> Any:
        return self._as_heights(Step(Frame.inside, self._tiling.frames, self._keys))

    def filled(self) -> Any:
        return self._as_heights(self._fill[0])

    def _as_heights(self, keys: Step) -> Any:
        step = Step(filled_heights, self.scale, keys, self._marker)
        return self._tiling.raster(step, self.scale.dtype, masked=True)

    def directions(self, encoding: Encoding) -> Any:
        tiling, (dtype, _) = self._tiling, storage(encoding)
        beside = [np.where(gaps, np.uint8(NODATA), np.uint8(0)) for gaps in self._blanks]
        ringed = tiling.ringed(self._codes, beside, 0)
        step = Step(_encoded, ringed, tiling.windows, self.shape, encoding, self._compass)
        return tiling.raster(step, dtype, masked=True)

    def depressions(self, areas: Array, drained: AreasAt) -> Array:
        raise InputError(
            "depressions cannot be found tile by tile. For their depths, take the heights from "
            "filled."
        )

    def facts(self) -> dict[str, object]:
        return self.walks.facts() if "walks" in vars(self) else {"tiles": len(self._tiling)}


def _cached(stage: str, tiling: Tiling, step: Step, shapes: list[tuple[int, int]]) -> Step:
    """Compute each tile's bytes now, and keep them compressed for the step that is returned.

    A cluster's workers hold them, spill them to disk, and make them again if one is lost.
    """
    packed = persisted(stage, tiling.raster(Step(_packed, step), np.uint8))
    return Step(_unpacked, packed, Each(shapes))


def _packed(cells: Array) -> Array:
    return np.frombuffer(Zstd(1).encode(cells), np.uint8)[np.newaxis]


def _unpacked(block: Array, shape: tuple[int, int]) -> Array:
    cells = np.empty(shape, np.uint8)
    Zstd().decode(block, cells)
    return cells


def _look(
    grid: Grid, missing: Mask, keys: Array, scale: Scale, window: Window
) -> tuple[list[Array], Runs, Census, Any]:
    return sides(missing), runs_in(missing, window), Census.of_keys(scale, keys), marker_of(grid)


def _slopes(
    descent: Descent,
    scale: Scale,
    ringed: Array,
    sizes: tuple[Array, Array],
    rim: Mask,
    outlets: Mask,
    window: Window,
    whole: tuple[int, int],
) -> Array:
    code, level = descent.slopes(scale, ringed.ravel(), sizes)
    rim, outlets = (descent.frame.framed(np.flatnonzero(cells)) for cells in (rim, outlets))
    descent.end_walks(code, rim, outlets, window.origin, whole)
    return np.stack([code, level * (code == FLAT)])  # Only flats need theirs, and zeros compress.


def _encoded(
    ringed: Array, window: Window, whole: tuple[int, int], encoding: Encoding, compass: Compass
) -> Masked:
    """Encode a tile. A sink points into nodata, so it needs its halo, but none off the map."""
    on_map, own = [], []
    for span, length in zip((window.rows, window.cols), whole, strict=True):
        before, after = int(span.start > 0), int(span.stop < length)
        cells = span.stop - span.start
        on_map.append(slice(1 - before, 1 + cells + after))
        own.append(slice(before, before + cells))
    written: Masked = encode(ringed[tuple(on_map)], encoding, compass)[tuple(own)]
    return written
