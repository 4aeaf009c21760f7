"""Named places on a grid."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gridfate._base.columns import guess_name_column
from gridfate._base.runs import Runs, ranges
from gridfate._geo.georef import Georef
from gridfate._geo.rasterize import add_slivers
from gridfate._geo.sides import as_sides
from gridfate.errors import ROUNDING, InputError, plural, quote, warn
from gridfate.grid import Array, Mask, as_mask, as_number, index_type, is_dask

NO_POSITION, OFF_THE_MAP, PARTLY_OFF = "no position", "off the map", "partly off the map"


@dataclass(frozen=True, eq=False, repr=False)
class Places:
    """Places on a grid, as `read_places` returns them. Together they serve as one place too.

    ``len(places)`` counts them, and ``places[i]`` is one alone.

    Parameters
    ----------
    shape : tuple of int
        The shape of the grid.
    georef : Georef or None
        The grid's place on the map.
    runs : Runs
        The cells, as runs along rows. In a volume, rows count on through the planes.
    notes : numpy.ndarray
        For each place ``"no position"``, ``"off the map"``, ``"partly off the map"`` or ``""``.
    columns : mapping of str to numpy.ndarray, optional
        The source's own columns, by name. A missing value is NaN or ``None``.
    shapes : numpy.ndarray, optional
        Their Shapely geometries in the map's coordinates, or ``None`` if the source had cells.
    solids : numpy.ndarray, optional
        The same with their own heights as z, if any has some.
    name_column : str, optional
        The column of `names`, which is otherwise guessed.
    """

    shape: tuple[int, ...]
    georef: Georef | None
    runs: Runs
    notes: Array
    columns: Mapping[str, Array] = field(default_factory=dict)
    shapes: Array | None = None
    solids: Array | None = None
    name_column: str | None = None

    @classmethod
    def one(cls, parts: Iterable[Runs], shape: tuple[int, ...]) -> "Places":
        """Unite runs of cells.

        Parameters
        ----------
        parts : iterable of Runs
            The runs, such as the `runs` of other places. What is off the grid is dropped.
        shape : tuple of int
            The shape of the grid.

        Returns
        -------
        Places
            One place, with no name and no georeference.
        """
        runs = Runs.tidy((part.owned_by(0) for part in parts), _rows_and_cols(shape))
        return cls(shape, None, runs, np.array([""], object))

    @classmethod
    def of_mask(cls, mask: Mask) -> "Places":
        """The true cells of a mask.

        Parameters
        ----------
        mask : numpy.ndarray
            A boolean grid or volume.

        Returns
        -------
        Places
            One place, with no name and no georeference.
        """
        return cls.one([Runs.of_raster(mask.reshape(_rows_and_cols(mask.shape)))], mask.shape)

    @classmethod
    def of_block(cls, block: Sequence[range], shape: tuple[int, ...]) -> "Places":
        """A rectangle or a box of cells.

        Parameters
        ----------
        block : sequence of range
            The indices along each axis.
        shape : tuple of int
            The shape of the grid.

        Returns
        -------
        Places
            One place, with no name and no georeference.
        """
        *down, cols = block
        rows = np.zeros(0, np.int64)
        if all(down):
            rows = np.ravel_multi_index(np.ix_(*down), shape[:-1]).ravel()
        starts, stops = np.full_like(rows, cols.start), np.full_like(rows, cols.stop)
        return cls.one([Runs(rows, rows, starts, stops)], shape)

    def named(self, name: str) -> "Places":
        """Unite all the places under a name.

        Parameters
        ----------
        name : str
            The name, which becomes the only column.

        Returns
        -------
        Places
            One place.
        """
        return replace(self._as_one(), columns={"name": np.array([name], object)})

    def around(self, distance: float, *, spacing: ArrayLike | None = None) -> "Places":
        """Give each place the cells near it too, as for a building that is an obstacle or a void.

        Parameters
        ----------
        distance : float
            From centre to centre: in metres on a map with a coordinate system, and else in the
            map's units or in cells.
        spacing : float or tuple of float, optional
            A cell's side, or its height and its width, in place of the map's.

        Returns
        -------
        Places
            The same places, columns and shapes, with more cells.
        """
        if not (reach := as_number(distance, "distance")) >= 0:
            raise InputError(f"distance must be 0 or more, not {reach}")
        if len(self.shape) == 3:
            raise InputError("places in a volume cannot be widened")
        rows, cols = self.shape
        if self.georef and spacing is None:
            sides = self.georef.cell_sides(rows)
        else:
            tall, wide = as_sides(1 if spacing is None else spacing, 2)
            sides = np.full(rows, tall), np.full(rows, wide)
        if rows and 0 < reach * ROUNDING < (least := min(side.min() for side in sides)):
            warn(
                f"no other cell lies within {reach:g} of a place, since cells are {least:.4g} wide"
            )
        return replace(self, runs=self.runs.widened(reach * ROUNDING, sides, cols))

    def without(self, cells: Mask) -> "Places":
        """Take some cells from every place, such as the roofs of buildings that are obstacles.

        Parameters
        ----------
        cells : array_like of bool
            A mask in the shape of the grid, which may be a Dask array.

        Returns
        -------
        Places
            The same places, columns and shapes, with fewer cells. A note says if none is left.
        """
        shape = _rows_and_cols(self.shape)
        taken: Any = cells if is_dask(cells) else as_mask(cells, "cells", self.shape).reshape(shape)
        parts = []
        for owners, rows, cols in self.runs.cells():
            lost = taken.vindex[rows, cols].compute() if is_dask(taken) else taken[rows, cols]
            parts.append(Runs.tidy([Runs.of_cells(owners, rows, cols).take(~lost)], shape))
        fewer = replace(self, runs=Runs.tidy(parts, shape))
        is_gone = (fewer.sizes == 0) & (self.sizes > 0)
        return replace(fewer, notes=np.where(is_gone, "no cell left", self.notes))

    def column(self, name: str) -> Array:
        """One of the `columns`, or an `InputError` that lists them.

        Parameters
        ----------
        name : str
            Its name, in any letter case.

        Returns
        -------
        numpy.ndarray
            A value for each place.
        """
        titles = {title.casefold(): title for title in self.columns}
        title = name if name in self.columns else titles.get(name.strip().casefold())
        if title is None:
            held = ", ".join(map(quote, self.columns)) or "none"
            raise InputError(f"it has no column {quote(name)}; it has {held}")
        return self.columns[title]

    def __len__(self) -> int:
        return len(self.notes)

    def __getitem__(self, index: int) -> "Places":
        at = range(len(self))[index]
        own = slice(*self.runs.owner.searchsorted([at, at + 1]))
        return self._only([at], self.runs.take(own).owned_by(0))

    def take(self, which: Array) -> "Places":
        """Some of the places.

        Parameters
        ----------
        which : numpy.ndarray
            Their indices, in the order that is wanted.

        Returns
        -------
        Places
            Those places, with their columns and shapes.
        """
        which = np.arange(len(self))[which]
        owner, at = ranges(*self.runs.owner.searchsorted([which, which + 1]))
        return self._only(which, self.runs.take(at)._replace(owner=owner))

    def _only(self, which: Any, runs: Runs) -> "Places":
        columns = {name: column[which] for name, column in self.columns.items()}
        shapes, solids = (one if one is None else one[which] for one in (self.shapes, self.solids))
        notes = self.notes[which]
        return replace(self, runs=runs, notes=notes, columns=columns, shapes=shapes, solids=solids)

    def __or__(self, other: "Places") -> "Places":
        return Places.one([self.runs, other.runs], self.shape)

    def __repr__(self) -> str:
        return f"<{plural(len(self), 'place')}; columns: {list(self.columns)}>"

    @property
    def names(self) -> list[str]:
        """The names: from `name_column`, one such as ``name``, the first of text, or from 1 on."""
        title = self.name_column or guess_name_column(self.columns)
        values = [None] * len(self) if title is None else list(self.column(title))
        return [
            str(number if value in (None, "") or value != value else value)  # Or NaN.
            for number, value in enumerate(values, 1)
        ]

    @property
    def sizes(self) -> Array:
        """The number of cells of each place."""
        lengths = self.runs.stop - self.runs.start
        return np.bincount(self.runs.owner, lengths, len(self)).astype(np.int64)

    @property
    def cells(self) -> Array:
        """A ``(row, col)`` near the middle of each place, or ``(-1, -1)`` if it has no cell."""
        bounds = self.runs.owner.searchsorted(np.arange(len(self) + 1))
        placed = bounds[:-1] < bounds[1:]
        run = ((bounds[:-1] + bounds[1:]) // 2)[placed]
        middle = (self.runs.start + self.runs.stop) // 2
        cells = np.full((len(self), len(self.shape)), -1)
        cells[placed] = np.column_stack(self._where(self.runs.row[run], middle[run]))
        return cells

    def mask(self, *, watertight: bool = False) -> Mask:
        """The cells of all places, as a raster.

        Parameters
        ----------
        watertight : bool, default False
            Add cells so that nothing slips through, as walls need: where a thin polygon passes
            between two centres, and where two cells meet only at a corner.

        Returns
        -------
        numpy.ndarray
            A boolean mask in the shape of the grid.
        """
        mask = np.zeros(self.shape, np.bool_)
        for _, where in self._as_one().in_slices():
            mask[where] = True
        if watertight and self.shapes is not None and self.georef:
            add_slivers(mask, self.shapes, self.georef)
        for turned in (mask, mask[..., ::-1]) if watertight else ():
            meeting = turned[..., :-1, :-1] & turned[..., 1:, 1:]
            turned[..., :-1, 1:] |= meeting & ~turned[..., 1:, :-1]
        return mask

    def flat(self) -> Array:
        """The cells of all places, as flat indices.

        Returns
        -------
        numpy.ndarray
            Row-major indices, ascending, each once.
        """
        index = index_type(math.prod(self.shape))
        cells = self._as_one().runs.cells()
        return np.concatenate([(row * self.shape[-1] + col).astype(index) for _, row, col in cells])

    def in_slices(self) -> Iterator[tuple[Array, tuple[Array, ...]]]:
        """The cells of all places, a batch at a time so that they take little memory.

        Returns
        -------
        iterator of tuple
            For the cells of a batch: the place of each, and their indices along each axis.
        """
        return ((owners, self._where(rows, cols)) for owners, rows, cols in self.runs.cells())

    def _as_one(self) -> "Places":
        return Places.one([self.runs], self.shape)

    def _where(self, rows: Array, cols: Array) -> tuple[Array, ...]:
        return (rows, cols) if len(self.shape) == 2 else (*np.divmod(rows, self.shape[1]), cols)

    def beside(self, rows: Array) -> Array:
        """Join the places' own columns to a table.

        Parameters
        ----------
        rows : numpy.ndarray
            A structured array with a row for each place.

        Returns
        -------
        numpy.ndarray
            The places' columns, then the table's. One of the former whose name the table has too,
            in any letter case, gets ``own_`` before it.
        """
        ours = {name: rows[name] for name in rows.dtype.names or ()}
        taken = {name.casefold() for name in ours}
        own = {}
        for name, column in self.columns.items():
            name = name or "unnamed"
            while name.casefold() in taken:
                name = f"own_{name}"
            taken.add(name.casefold())
            own[name] = column
        joined = np.empty(len(rows), [(name, c.dtype) for name, c in (own | ours).items()])
        for name, column in (own | ours).items():
            joined[name] = column
        return joined


def _rows_and_cols(shape: tuple[int, ...]) -> tuple[int, int]:
    return math.prod(shape[:-1]), shape[-1]
