"""Places on a tiled grid, of which a task sees only its own tile's part."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import dask.array as da
import numpy as np

from gridfate._base.runs import Runs, ranges
from gridfate._geo.places import Places
from gridfate.errors import InputError
from gridfate.grid import Array, Mask, as_grid, as_mask, without
from gridfate.tiled.tiling import Each, Step, Tiling, Window


@dataclass(frozen=True, eq=False)
class Region:
    """The tiled form of `Places`. One that came from a mask is a single place, and stays lazy."""

    tiling: Tiling
    listed: Places  # Their columns and notes, and unless they are `lazy`, their cells.
    lazy: bool
    inside: Step  # Each tile's mask of all the places,
    runs: Step | Each  # and its `Runs` of each.
    tiles: Sequence[int]  # No other tile has a cell.

    @classmethod
    def of_places(cls, tiling: Tiling, places: Places) -> "Region":
        runs = Each(dealt(tiling, places.runs))
        tiles = [at for at, own in enumerate(runs.values) if len(own.row)]
        return cls(tiling, places, False, Step(_painted, runs, tiling.windows), runs, tiles)

    @classmethod
    def of_step(cls, tiling: Tiling, inside: Step) -> "Region":
        listed = Places.one([], tiling.shape)
        return cls(tiling, listed, True, inside, Step(_traced, inside), range(len(tiling)))

    @classmethod
    def of_mask(cls, tiling: Tiling, mask: Any) -> "Region":
        """A Dask or a NumPy array."""
        _check_shape(mask, tiling.shape)
        if mask.dtype != np.bool_:
            raise InputError(f"a mask must be boolean, not {mask.dtype}")
        if not isinstance(mask, da.Array):
            mask = da.from_array(as_mask(mask, "the mask", tiling.shape), tiling.chunks, name=False)
        return cls.of_step(tiling, Step(np.ma.filled, tiling.cut(mask), False))

    def named(self, name: str) -> "Region":
        listed = self.listed.named(name)
        return replace(self, listed=listed) if self.lazy else Region.of_places(self.tiling, listed)

    def __or__(self, other: "Region") -> "Region":
        if self.lazy or other.lazy:
            return Region.of_step(self.tiling, Step(np.logical_or, self.inside, other.inside))
        return Region.of_places(self.tiling, self.listed | other.listed)

    def __len__(self) -> int:
        return len(self.listed)

    @property
    def notes(self) -> Array:
        return self.listed.notes

    @property
    def names(self) -> list[str]:
        return self.listed.names

    def beside(self, rows: Array) -> Array:
        return self.listed.beside(rows)

    def mask(self) -> Any:
        return self.tiling.raster(self.inside, np.bool_)

    def meets(self, cells: Step) -> bool:
        """Whether it has a cell of a mask."""
        return self.tiling.any(Step(np.logical_and, self.inside, cells), self.tiles)

    def holds(self, cells: Array) -> Mask:
        """Which of some row-major indices it has."""
        rows, cols = np.divmod(cells, self.tiling.shape[1])
        asked = dealt(self.tiling, Runs.of_cells(np.arange(len(cells)), rows, cols))
        tiles = [at for at in self.tiles if len(asked[at].row)]
        held = np.zeros(len(cells), np.bool_)
        for owners in self.tiling.ask(Step(_held, self.inside, Each(asked)), tiles):
            held[owners] = True
        return held

    def gathered(self) -> Places:
        """The places in memory, as runs along rows: their size follows their outlines."""
        if not self.lazy:
            return self.listed
        runs = Runs.tidy([runs_of(self.mask(), self.tiling.shape).owned_by(0)], self.tiling.shape)
        return replace(self.listed, runs=runs)


def _check_shape(mask: Any, shape: tuple[int, ...]) -> None:
    if mask.shape != shape:
        raise InputError(f"the mask has shape {mask.shape}, but the grid has shape {shape}")


def runs_of(values: Any, shape: tuple[int, ...]) -> Runs:
    """`Runs.of_raster` for a Dask array, without its nodata. They are cut at the seams."""
    _check_shape(values, shape)
    tiling = Tiling(values, "the mask")
    parts = tiling.ask(Step(_placed_runs, tiling.cut(values), tiling.windows))
    return Runs.joined(parts)


def runs_in(mask: Mask, window: Window) -> Runs:
    """The runs of a tile's mask, by the rows and columns of the whole raster."""
    return _traced(mask).moved(*window.origin)


def numbered(runs: Runs) -> tuple[Array, Runs]:
    """The places that have runs in a tile, and the runs with those renumbered from 0."""
    places, owner = np.unique(runs.owner, return_inverse=True)
    return places, runs._replace(owner=owner)


def dealt(tiling: Tiling, runs: Runs) -> list[Runs]:
    """Cut runs at the seams. Return those of each tile, by its own rows and columns."""
    tops, lefts = tiling.edges
    first_tile = lefts.searchsorted(runs.start, "right") - 1
    which, across = ranges(first_tile, lefts.searchsorted(runs.stop))
    owner, row, start, stop = (column[which] for column in runs)
    down, left = tops.searchsorted(row, "right") - 1, lefts[across]
    start, stop = np.maximum(start - left, 0), np.minimum(stop, lefts[across + 1]) - left
    own = owner, row - tops[down], start, stop
    shares = tiling.shares(down * tiling.layout[1] + across)
    return [Runs(*(column[share] for column in own)) for share in shares]


def _painted(runs: Runs, window: Window) -> Mask:
    return Places.one([runs], window.shape).mask()


def _traced(inside: Mask) -> Runs:
    return Runs.of_raster(inside).owned_by(0)


def _held(inside: Mask, cells: Runs) -> Array:
    return np.asarray(cells.owner[inside[cells.row, cells.start]])


def _placed_runs(block: Any, window: Window) -> Runs:
    values, missing = as_grid(block, "the mask")
    known = np.where(without(values != 0, missing), values, values.dtype.type(0))
    return Runs.of_raster(known).moved(*window.origin)
