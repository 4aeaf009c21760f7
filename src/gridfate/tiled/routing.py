"""The solver of a `Routing` for a Dask array."""

from typing import Any, NamedTuple

import numpy as np

from gridfate._base.result import lazy
from gridfate._engine.flow.descent import Descent
from gridfate._engine.flow.terrain import extremes, filled_heights, marker_of
from gridfate._engine.flow.walks import rim_of
from gridfate._engine.frame import Frame
from gridfate._engine.scale import Scale
from gridfate._kernels.flow.flats import FLAT
from gridfate.encodings import NODATA, Encoding
from gridfate.encodings._writing import encode, storage
from gridfate.errors import InputError
from gridfate.grid import Array, Grid, Mask
from gridfate.grid._compass import Compass
from gridfate.grid._packing import Masked
from gridfate.tiled.drainage import TiledWalkSolver
from gridfate.tiled.flats import crossed
from gridfate.tiled.joining import Joins, unframed
from gridfate.tiled.keeping import kept, unpacked
from gridfate.tiled.regions import Region
from gridfate.tiled.surface import Surface
from gridfate.tiled.sweep import TiledSweep
from gridfate.tiled.tiling import Each, Step, Window, sides


class _Look(NamedTuple):
    """What the first pass sees of a tile."""

    missing: list[Array]  # Along its sides.
    extremes: Array
    marker: Any


class TiledRouter:
    """It reads every tile at once, for its nodata. Each is swept twice, and its codes are kept.

    Made anew from the heights, they would cost each later pass several times its own work.
    """

    terrain = None

    def __init__(
        self, surface: Surface, outlets: Region | None, sizes: tuple[Array, Array], compass: Compass
    ) -> None:
        self._surface, self._sizes, self._compass = surface, sizes, compass
        self._tiling = tiling = surface.tiling
        self.shape, self._keys = tiling.shape, surface.keys(None)
        looks = tiling.ask(Step(_look, surface.grid, surface.missing, self._keys, surface.scale))
        self._extremes = np.concatenate([look.extremes for look in looks])
        self._marker = next((look.marker for look in looks if look.marker is not None), None)
        self._blanks = tiling.lines([look.missing for look in looks])
        self._rim = Step(rim_of, tiling.ringed(surface.missing, self._blanks, True))
        inside = False if outlets is None else outlets.inside
        self._outlets = Step(np.logical_and, surface.known, inside)

    @lazy
    def _fill(self) -> tuple[Step, list[Array]]:
        """The step of each tile's filled keys, and their lines."""
        sweep = TiledSweep(self._tiling, self._keys, self._surface.scale.key_type, 8)
        joins = Joins(sweep, Step(np.logical_or, self._rim, self._outlets))
        return Step(unframed, joins.keys, self._tiling.windows), joins.lines()

    @lazy
    def _codes(self) -> Step:
        tiling, scale = self._tiling, self._surface.scale
        windows = tiling.windows.values
        descents = Each(Descent(Frame(window.shape), self._compass) for window in windows)
        sizes = Each([side[window.rows] for side in self._sizes] for window in windows)
        level = tiling.ringed(*self._fill, scale.absent)
        ends = self._rim, self._outlets, tiling.windows, self.shape
        slopes = kept("descending", tiling, Step(_slopes, descents, scale, level, sizes, *ends))
        codes = kept("draining flats", tiling, crossed(tiling, descents, slopes))
        return Step(unpacked, codes, Each(window.shape for window in windows))

    @lazy
    def walks(self) -> TiledWalkSolver:
        return TiledWalkSolver(self._tiling, self._codes)

    def extremes(self) -> Array:
        return np.sort(self._extremes)[[0, -1]] if len(self._extremes) else self._extremes

    def missing(self) -> Any:
        return self._tiling.raster(self._surface.missing, np.bool_)

    def filled(self) -> Any:
        scale = self._surface.scale
        step = Step(filled_heights, scale, self._fill[0], self._marker)
        return self._tiling.raster(step, scale.dtype, masked=True)

    def directions(self, encoding: Encoding) -> Any:
        tiling, (dtype, _) = self._tiling, storage(encoding)
        ringed = tiling.ringed(self._codes, [gaps * np.uint8(NODATA) for gaps in self._blanks], 0)
        step = Step(_encoded, ringed, tiling.windows, self.shape, encoding, self._compass)
        return tiling.raster(step, dtype, masked=True)

    def depressions(self, areas: Array) -> Array:
        raise InputError(
            "depressions cannot be found tile by tile. For their depths, take the heights from "
            "filled."
        )

    def facts(self) -> dict[str, object]:
        return self.walks.facts() if "walks" in vars(self) else {"tiles": len(self._tiling)}


def _look(grid: Grid, missing: Mask, keys: Array, scale: Scale) -> _Look:
    return _Look(sides(missing), extremes(scale, keys), marker_of(grid))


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
    descent.end_walks(code, rim, outlets, (window.rows.start, window.cols.start), whole)
    return np.stack([code, level * (code == FLAT)])  # No other's is needed, and zeros pack well.


def _encoded(
    ringed: Array, window: Window, whole: tuple[int, int], encoding: Encoding, compass: Compass
) -> Masked:
    """A sink points into nodata that may be next door, or off the map, where no ring must be."""
    on_map, own = [], []
    for span, length in zip((window.rows, window.cols), whole, strict=True):
        before, after, cells = int(span.start > 0), int(span.stop < length), span.stop - span.start
        on_map.append(slice(1 - before, 1 + cells + after))
        own.append(slice(before, before + cells))
    written: Masked = encode(ringed[tuple(on_map)], encoding, compass)[tuple(own)]
    return written
