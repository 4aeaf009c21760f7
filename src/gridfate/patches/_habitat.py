"""What a caller passes as habitat: a mask, a raster of ids, or shapes."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from gridfate import runtime
from gridfate._base.columns import KEY_COLUMNS, guess_name_column
from gridfate._engine.frame import Frame
from gridfate._engine.patches.patch_runs import PatchRuns
from gridfate._geo.location import Location, hidden_zeros, lacks_ground, locate, locate_grid
from gridfate._geo.places import PARTLY_OFF, Places
from gridfate._geo.placing import frame_places, is_geo_frame
from gridfate.errors import InputError, Parameter, plural, some_of, warn
from gridfate.grid import Array, Grid, Mask, Nodata, either, index_type, refuse_any, without

NO_GROUND = "all the ground between the patches is nodata"


class Found(NamedTuple):
    """Patches, and what the caller calls them."""

    runs: PatchRuns
    ids: Array | None = None
    places: Places | None = None  # The shapes of the patches, if they came as shapes.
    keyed: bool = False  # Whether the ids would name the same patches in another run.


class Habitat(NamedTuple):
    """Values that are non-zero on habitat. With `named`, each value is one patch."""

    grid: Grid
    location: Location
    named: bool
    places: Places | None = None  # Value 1 is the first of these.

    @classmethod
    def of(cls, data: Any, cost: Any, ids: bool, nodata: Nodata, by_cost: bool) -> "Habitat":
        if is_geo_frame(data):
            (cells, _, _), location = locate(cost, "cost")
            if location.georef is None:
                raise InputError(
                    "shapes need a grid: pass a `cost` that lies on a map, or put them on one "
                    "with io.grid_around and io.read_places"
                )
            data = frame_places(data, location.georef, np.shape(cells))
        if isinstance(data, Places):
            return cls(Grid(_painted(data), None), Location(data.georef), True, data)
        grid, location = locate_grid(data, "habitat", nodata)
        if ids and grid.values.dtype.kind == "f":
            huge = without(np.abs(grid.values) >= 2**53, grid.missing)
            advice = "If it marks missing cells, pass it as ", Parameter("nodata"), "."
            refuse_any(huge, grid.values, "id {} is too large", (0, 0), *advice)
            whole = np.rint(grid.values) == grid.values
            refuse_any(without(~whole, grid.missing), grid.values, "id {} is not a whole number")
        if not ids:
            _warn_of_misreading(data, grid, nodata, by_cost)
        return cls(grid, location, ids)

    @property
    def missing(self) -> Mask | None:
        """The nodata that is no part of the landscape. Between ids, it is plain ground."""
        return None if self.named else self.grid.missing

    def cells(self) -> Mask:
        return without(np.asarray(self.grid.values, np.bool_), self.grid.missing)

    def patches(self, walls: Mask | None, frame: Frame, connectivity: int, min_size: int) -> Found:
        if not self.named:
            return Found(
                PatchRuns.of_mask(without(self.cells(), walls), frame, connectivity, min_size)
            )
        ground = either(self.grid.missing, walls)
        runs, values = PatchRuns.of_ids(self.grid.values, ground, frame, min_size)
        if self.places is None:
            ids = values if values.dtype == np.uint64 else values.astype(np.int64)
            return Found(runs, ids, keyed=True)
        ids, keyed = _ids_of(self.places)
        _warn_of_losses(self.places, ids.astype(str), values - 1, min_size)
        return Found(runs, ids[values - 1], self.places.take(values - 1), keyed)


def _warn_of_misreading(data: Any, grid: Grid, nodata: Nodata, by_cost: bool) -> None:
    as_ids = "If each value is one patch, pass ", Parameter("ids", True), "."
    is_bare = lacks_ground(grid)
    zeros = hidden_zeros(data, grid, "habitat", nodata) if is_bare else ()
    if zeros or (is_bare and by_cost):
        other = (" Here ", *zeros) if zeros else (" If not, make the ground 0.",)
        warn(f"{NO_GROUND}, which no way by cost enters. ", *as_ids, *other)
    elif pair := _two_values(grid):
        warn(
            f"the habitat's cells differ ({pair[0]}, {pair[1]}), yet all count as one kind, so "
            "patches that touch are fused. ",
            *as_ids,
            " If they are classes, select those of the habitat.",
        )


def _two_values(grid: Grid) -> tuple[Any, Any] | None:
    """Two different values of habitat, if there are any."""
    values, missing = grid
    first = values.ravel()[:0]
    for rows in runtime.row_slices(values.shape) if values.dtype.kind != "b" else ():
        held = without(values[rows] != 0, None if missing is None else missing[rows])
        first = first if len(first) else values[rows][held][:1]
        if len(first) and (others := held & (values[rows] != first[0])).any():
            return first[0], values[rows][others][0]
    return None


def _painted(places: Places) -> Array:
    """A raster of the last place on each cell, counted from 1."""
    if len(places.shape) != 2:
        raise InputError("patches cannot lie in a volume")
    owners, hidden = np.zeros(places.shape, index_type(len(places))), np.zeros(len(places), int)
    for which, where in places.in_slices():
        np.maximum.at(owners, where, (which + 1).astype(owners.dtype))
    for which, where in places.in_slices():
        hidden += np.bincount(which[owners[where] != which + 1], minlength=len(places))
    if hidden.any():
        names = _ids_of(places)[0][hidden > 0].astype(str).tolist()
        warn(
            f"shapes overlap, and the later has each cell: {plural(int(hidden.sum()), 'cell')} "
            f"went from {some_of(names, len(names))}. To make one patch of them, dissolve them."
        )
    return owners


def _ids_of(places: Places) -> tuple[Array, bool]:
    """Whole numbers or names, no two alike; and whether they owe nothing to the shapes' order."""
    title = places.name_column or _naming_column(places)
    column = places.column(title) if title else np.arange(1, len(places) + 1)
    if column.dtype.kind == "f" and (np.abs(column) < 2**53).all() and not (column % 1).any():
        column = column.astype(np.int64)
    keyed = title is not None and (title == places.name_column or title.lower() not in KEY_COLUMNS)
    if column.dtype.kind in "iu" and len(np.unique(column)) == len(column):
        return column, keyed
    given = replace(places, columns={"name": column}, name_column="name").names
    taken, names, last = set(given), [], dict.fromkeys(given, 0)
    for name in given:
        last[name] += 1
        while last[name] > 1 and f"{name} ({last[name]})" in taken:
            last[name] += 1
        names.append(name if last[name] == 1 else f"{name} ({last[name]})")
    return np.array(names, object), keyed and names == list(map(str, column.tolist()))


def _naming_column(places: Places) -> str | None:
    """A column of kinds, such as "nature reserve", names nothing, and a key names least."""
    telling = {
        title: column
        for title, column in places.columns.items()
        if 2 * len(set(map(str, column.tolist()))) > len(column)
    }
    own = {title: one for title, one in telling.items() if title.casefold() not in KEY_COLUMNS}
    numbers = (title for title in own if title.casefold().endswith("id"))
    return guess_name_column(own) or next(numbers, None) or guess_name_column(telling)


def _warn_of_losses(places: Places, names: Array, kept: Array, min_size: int) -> None:
    lost = (places.sizes == 0) | (min_size == 1)  # Small ones are left out on purpose.
    lost[kept] = False
    if lost.any():
        which = some_of(names[lost].tolist(), int(lost.sum()))
        warn(
            f"{lost.sum():,} of {plural(len(lost), 'shape')} made no patch, being off the map, "
            f"under walls or under other shapes: {which}."
        )
    if (cut := places.notes[kept] == PARTLY_OFF).any():
        which = some_of(names[kept][cut].tolist(), int(cut.sum()))
        warn(f"only the part on the map counts of {which}. For whole areas, use a wider grid.")
