"""Put gauges on a drainage's rivers, and warn of those that seem to be on the wrong one."""

import math
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gridfate._engine.flow.protocols import DrainageSolver
from gridfate._engine.flow.snapping import Snaps
from gridfate._engine.flow.walks import Known
from gridfate._geo.location import Location
from gridfate._geo.places import OFF_THE_MAP, Places
from gridfate._geo.spacing import Spacing
from gridfate.errors import InputError, Parameter, blaming, plural, quote, warn
from gridfate.gauges import Gauges, areas_at, values_at
from gridfate.grid import Array, Mask, Number, as_cell, as_number, first_cell, index_type

NEARBY = 3  # Cells. A river so near, and so many times and cells larger, may be the one meant.
TIMES_LARGER, CELLS_LARGER = 10, 100
NEARLY = 2  # So may a stream that is within this many times the way to the nearest.
MISFIT = 2  # Beyond this ratio to its expected area, a gauge is on the wrong river.


class _Unstated(int):
    """A default that can be told from the same number when a caller passes it."""


NO_RADIUS = _Unstated(0)


class GaugePlacer:
    """The gauges that a caller gave, each with a note of what is wrong with it."""

    def __init__(
        self, walks: DrainageSolver, cells: ArrayLike | Places, areas: ArrayLike | None, skip: bool
    ) -> None:
        self._walks, self._skip = walks, skip
        fields = getattr(getattr(cells, "dtype", None), "names", None) or ()
        self._are_rows = bool(fields)
        if {"spill_row", "upstream_area"} <= {*fields, *getattr(cells, "columns", ())}:
            warn(
                "these are depressions, whose water does not all pass their deepest cells. "
                "The area that drains to each is in their own column upstream_area."
            )
        if isinstance(cells, Places):
            if faulty := first_cell(cells.sizes > 1 if skip else cells.sizes != 1):
                cause = cells.notes[faulty] or "it is not a point"
                raise InputError(f"gauge {faulty[0] + 1}: {cause}")
            self._cells, self._names = cells.cells, cells.names
            self._notes = cells.notes.copy()
        else:
            self._cells, self._names = _as_cells(cells), []
            self._notes = np.full(len(self._cells), "", object)
        inside = (self._cells >= 0) & (self._cells < walks.shape)
        self._on_map: Mask = inside[:, 0] & inside[:, 1]
        if not skip and (outside := first_cell(~self._on_map)):
            with blaming(f"gauge {outside[0] + 1}"):
                as_cell(self._cells[outside], walks.shape)
        self._notes[~self._on_map & (self._notes == "")] = OFF_THE_MAP
        self._expected = _as_areas(areas, len(self._cells))

    def place(
        self,
        area: Array,
        radius: Number,
        onto: Mask | None,
        spacing: Spacing,
        location: Location,
        surroundings: Known,
    ) -> Gauges:
        """Snap each gauge within `radius`, perhaps `onto` streams. `area` is as for `areas_at`."""
        walks, reach = self._walks, as_number(radius, "radius")
        if not reach >= 0:
            raise InputError(f"radius must be 0 or more, not {reach}")
        kept = np.flatnonzero(self._on_map)
        given, expected = self._cells[kept], self._expected[kept]
        if reach or onto is not None:
            rivers = area if onto is None else area * onto
            wanted = expected if onto is None else np.nan_to_num(expected)
            snaps = Snaps.around(given, wanted, spacing.sides, walks.shape, walks.wrap)
            _, _, moved, rows, cols = walks.snap(snaps, rivers, float(reach))
        else:
            rows, cols = given.T
            moved = np.where(areas_at(walks, area, rows, cols) > 0, 0, np.inf)
        if onto is None:
            self._note_nodata(kept[np.isinf(moved)], reach)
        else:
            self._note_no_stream(kept[np.isinf(moved)], reach)
        self._leave_out(kept[np.isinf(moved)])
        kept, rows, cols, moved = (part[np.isfinite(moved)] for part in (kept, rows, cols, moved))

        flat = (rows * walks.shape[1] + cols).astype(index_type(math.prod(walks.shape)))
        _, same, counts = np.unique(flat, return_inverse=True, return_counts=True)
        self._notes[kept[counts[same] > 1]] = "shares its cell"
        known = ~np.isnan(self._expected[kept])
        self._check_areas(kept[known], areas_at(walks, area, rows[known], cols[known]))
        # A radius of 0 says that each is where it belongs, as the rows of `sinks` are.
        if onto is not None:
            free = ~known & (moved > 0)
            own = values_at(area, rows[free], cols[free])
            self._check_streams(kept[free], own, moved[free], rivers, spacing)
        elif reach or (radius is NO_RADIUS and not self._are_rows):
            self._check_rivers(kept[~known], rows[~known], cols[~known], reach)
        return Gauges(walks, area, flat, moved, location, kept, self._notes, surroundings)

    def _note_nodata(self, which: Array, reach: float) -> None:
        if len(which) and not self._skip:
            row, col = self._cells[which[0]]
            around = f", and so is all within {reach:g}" if reach else ""
            raise InputError(f"gauge {which[0] + 1}: row {row}, column {col} is nodata{around}")
        if len(which) and len(which) == np.count_nonzero(self._on_map):
            raise InputError("every gauge on the map lies on nodata")
        self._notes[which] = "on nodata"

    def _note_no_stream(self, which: Array, reach: float) -> None:
        if len(which) and not (self._skip and len(which) < np.count_nonzero(self._on_map)):
            seen = f"no stream runs within {reach:,g} of {self._named(which)}. Pass a larger "
            raise InputError(seen, Parameter("radius"), ", or let the streams begin sooner.")
        self._notes[which] = "no stream in reach"

    def _leave_out(self, unplaced: Array) -> None:
        """Warn of the gauges that are off the map, or that found no river."""
        lost = ~self._on_map
        if len(lost) and lost.all():
            raise InputError("no gauge lies on the map")
        lost[unplaced] = True
        for note in dict.fromkeys(self._notes[lost]):
            which = np.flatnonzero(lost & (self._notes == note))
            warn(f"{plural(len(which), 'gauge')} left out ({note}): {self._named(which)}")

    def _check_areas(self, which: Array, found: Array) -> None:
        ratios = found / self._expected[which]
        if len(misfits := which[(ratios > MISFIT) | (ratios < 1 / MISFIT)]):
            self._notes[misfits] = "area differs"
            warn(
                f"for {self._named(misfits)}, no river in reach is within a factor of {MISFIT} of "
                "the expected area. Check the unit of ",
                Parameter("areas"),
                ", or pass a larger ",
                Parameter("radius"),
                ".",
            )

    def _check_rivers(self, which: Array, rows: Array, cols: Array, reach: float) -> None:
        """Look round where each was given: a radius of 500 m falls short of a cell of 1 km."""
        if not len(which):
            return
        own = values_at(self._walks.cell_counts(), rows, cols).astype(np.int64)
        river = _largest_nearby(self._walks, self._cells[which])
        beside = river >= np.maximum(TIMES_LARGER * own, own + CELLS_LARGER)
        if not beside.any():
            return
        self._notes[which[beside]] = "beside a larger river"
        if self._names or len(self._cells) > 1:
            seen = f"a far larger river runs within {NEARBY} cells of {self._named(which[beside])}."
            seen += " To move gauges onto rivers, pass "
        else:
            seen = f"cell {self._name(0)} drains {plural(own[0], 'cell')}, but a river within "
            seen += f"{NEARBY} cells of it drains {river[0]:,}. To move onto that, pass "
        if reach:
            warn(seen, "a larger ", Parameter("radius"), f" than {reach:,g}.")
        else:
            warn(seen, Parameter("radius"), ".")

    def _check_streams(
        self, which: Array, own: Array, moved: Array, rivers: Array, spacing: Spacing
    ) -> None:
        """Warn of gauges for which the nearest stream only just beat a far larger one."""
        walks, unknown = self._walks, np.full(len(which), np.nan)
        snaps = Snaps.around(self._cells[which], unknown, spacing.sides, walks.shape, walks.wrap)
        reach = NEARLY * moved[snaps.gauge]  # In this unit, each has a radius of 1.
        snaps = snaps._replace(height=snaps.height / reach, width=snaps.width / reach)
        if len(doubtful := which[walks.snap(snaps, rivers, 1.0).fit >= TIMES_LARGER * own]):
            self._notes[doubtful] = "beside a larger river"
            seen = f"a far larger stream is nearly as close to {self._named(doubtful)}. "
            warn(seen, "To choose by area, pass ", Parameter("areas"), ".")

    def _name(self, gauge: int) -> str:
        return self._names[gauge] if self._names else "{},{}".format(*self._cells[gauge])

    def _named(self, which: Array) -> str:
        names = ", ".join(quote(self._name(gauge)) for gauge in which[:3])
        return f"{names} and {len(which) - 3:,} more" if len(which) > 3 else names


def _largest_nearby(walks: DrainageSolver, cells: Array) -> Array:
    """The greatest accumulation within `NEARBY` rows and columns of each of some cells."""
    around = cells.T[..., np.newaxis] + np.arange(-NEARBY, NEARBY + 1)
    rows, cols = (
        near % length if axis in walks.wrap else near.clip(0, length - 1)
        for axis, (near, length) in enumerate(zip(around, walks.shape, strict=True))
    )
    flows = values_at(walks.cell_counts(), rows[:, :, np.newaxis], cols[:, np.newaxis])
    return np.asarray(flows.max(axis=(1, 2)))


def _as_array(data: Any) -> Array:
    try:
        return np.asarray(data)
    except ValueError:
        return np.array(None)


def _as_cells(cells: Any) -> Array:
    given = _as_array(cells)
    if {"row", "col"} <= set(given.dtype.names or ()):
        given = np.column_stack([given["row"], given["col"]])
    if given.shape in ((0,), (0, 2)):
        return np.zeros((0, 2), np.int64)
    if given.dtype.kind not in "iu" or given.ndim not in (1, 2) or given.shape[-1] != 2:
        raise InputError("cells must be pairs of whole numbers, (row, col) for each gauge")
    return given.reshape(-1, 2).astype(np.int64)


def _as_areas(areas: Any, count: int) -> Array:
    if areas is None:
        return np.full(count, np.nan)
    given = np.atleast_1d(_as_array(areas))
    if given.dtype == object:  # A column with gaps: None becomes NaN.
        with suppress(TypeError, ValueError, OverflowError):
            given = given.astype(np.float64)
    if given.dtype.kind not in "iuf" or given.shape != (count,):
        raise InputError(f"areas must be one number for each gauge, so {count:,} in all")
    expected = np.where(np.ma.getmaskarray(areas), np.nan, given.astype(np.float64))
    if faulty := first_cell((expected <= 0) | np.isinf(expected)):
        raise InputError(
            f"gauge {faulty[0] + 1}: an area must be positive, or NaN if it is not known, "
            f"not {given[faulty]}"
        )
    return expected
