"""Edits: dykes, breaches, buildings and new cover, drawn onto a copy of a grid."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from gridfate._domain import Domain, PlaceLike, TiledDomain
from gridfate._engine.edits import Change, type_for
from gridfate._geo.heights import declared_by
from gridfate._geo.location import Location, locate
from gridfate._geo.place_values import numbers_for, own_heights, watertight_runs
from gridfate._geo.places import Places
from gridfate.errors import InputError, percent, warn
from gridfate.grid import Array, Mask, Nodata, as_grid, is_dask
from gridfate.grid._axes import squeezed
from gridfate.grid._labelled import GridLike, Placed, Plain, is_data_array

Kind = TypeVar("Kind", bound=GridLike)
Amount: TypeAlias = ArrayLike | str | None

UPSIDE_DOWN = {"at_least": "at_most", "at_most": "at_least"}
# What a DataArray says of its stored numbers, which an edit may make untrue.
RANGE: tuple[str, ...] = ("valid_min", "valid_max", "valid_range", "actual_range")
PACKING = ("scale_factor", "add_offset", "_Unsigned", "_FillValue", "missing_value", "nodata")


def edit(
    grid: Kind,
    places: PlaceLike,
    *,
    to: Amount = None,
    by: Amount = None,
    at_least: Amount = None,
    at_most: Amount = None,
    nodata: Nodata = None,
) -> Kind:
    """Change the cells of some places: raise a dyke, dig a breach, add houses or plant a wood.

    Give exactly one rule. It is a number, a value for each place, or the name of a column. The name
    ``"z"`` is the shapes' own heights, interpolated along a line. The cells of a line join through
    their sides, so that nothing slips across it.

    Parameters
    ----------
    grid : array_like, Raster or DataArray
        A 2-D grid. If it declares depths, the rules are still of heights.
    places : place
        `Places`, a GeoDataFrame, or any other place. Some must lie on the map.
    to : float, array_like or str, optional
        The new value, which also fills nodata. Where places overlap, the later wins.
    by : float, array_like or str, optional
        What to add. Where places overlap, it counts once, with its greatest value.
    at_least, at_most : float, array_like or str, optional
        Raise the cells that are lower to this, or lower those that are higher.
    nodata : float or sequence of float, optional
        The values of missing cells, in place of any that the grid declares.

    Returns
    -------
    array_like, Raster or DataArray
        A copy of the same kind, with a wider type if need be. A Dask array stays lazy.

    Examples
    --------
    >>> edit([[1, 2, 9], [1, 5, 9]], "left", by=0.5).tolist()
    [[1.5, 2.0, 9.0], [1.5, 5.0, 9.0]]
    >>> edit([[1, 2, 9], [1, 5, 9]], "bottom", at_least=4).tolist()
    [[1, 2, 9], [4, 5, 9]]
    """
    rules = {"to": to, "by": by, "at_least": at_least, "at_most": at_most}
    given = [(rule, amount) for rule, amount in rules.items() if amount is not None]
    if len(given) != 1:
        raise InputError("an edit takes exactly one of to, by, at_least and at_most")
    cells, location = locate(grid, "grid", nodata)
    original: Any = grid

    def edited(stored: Any) -> Any:
        return _edited(stored, cells, location, places, *given[0])

    if isinstance(grid, Placed):
        result = replace(original, values=edited(grid.values))
    elif is_data_array(grid):
        stored, stale = squeezed(grid).data, RANGE
        if cells.values.dtype != stored.dtype or _is_scaled(original.attrs):
            stored, stale = _with_nan(cells.values), RANGE + PACKING
        result = original.copy(data=edited(stored).reshape(original.shape))
        result.attrs = {name: value for name, value in result.attrs.items() if name not in stale}
    else:
        result = edited(grid if is_dask(grid) or np.ma.isMaskedArray(grid) else np.asarray(grid))
    same: Kind = result
    return same


def _is_scaled(attrs: Mapping[str, Any]) -> bool:
    return bool(np.any(attrs.get("scale_factor", 1) != 1) or np.any(attrs.get("add_offset", 0)))


def _with_nan(values: Any) -> Any:
    """Unpacked cells as reals with no mask."""
    if is_dask(values):
        return values.map_blocks(_with_nan, meta=_with_nan(np.zeros((0, 0), values.dtype)))
    return np.ma.filled(values.astype(np.result_type(values.dtype, np.float32)), np.nan)


def _edited(
    stored: Any, cells: Plain, location: Location, places: PlaceLike, rule: str, amount: Amount
) -> Any:
    if is_dask(cells.values):
        from gridfate.tiled.edits import TiledChange

        tiles = TiledDomain(cells.values, "grid", cells.nodata, location, 8, ())
        change = _change(tiles.places(places).gathered(), rule, amount, location)
        tiled = TiledChange(change, tiles.surface, stored)
        return tiled.applied(_type(stored.dtype, change, tiled.extremes))
    values, missing = as_grid(cells.values, "grid", cells.nodata)
    change = _change(
        Domain(values.shape, location, missing, 8).places(places), rule, amount, location
    )
    if missing is not None and rule in ("by", "at_least"):
        _warn_of_gaps(change, missing)
    dtype = _type(stored.dtype, change, lambda: change.extremes(stored, missing))
    return change.applied(stored, missing, dtype)


def _warn_of_gaps(change: Change, missing: Mask) -> None:
    """A dam across a sea of nodata would hold nothing back."""
    lost = total = 0
    for _, rows, cols in change.runs.cells():
        lost, total = lost + int(missing[rows, cols].sum()), total + len(rows)
    if lost > total / 2:
        warn(
            f"{percent(lost / total)} of the edit lies on nodata, which stays as it is. "
            "To give those cells a height, as for a dam across water, use the rule 'to'."
        )


def _type(dtype: np.dtype[Any], change: Change, extremes: Callable[[], Array]) -> np.dtype[Any]:
    """Only whole numbers need a look at the cells."""
    values = change.values[change.runs.owner]
    return dtype if dtype.kind == "f" else type_for(dtype, values, extremes())


def _change(places: Places, rule: str, amount: Amount, location: Location) -> Change:
    if not places.sizes.any():
        raise InputError("no shape lies on the map: are their coordinates and their system right?")
    is_z = isinstance(amount, str) and amount.lower() == "z"
    if is_z and places.solids is not None:
        runs, values = own_heights(places)
        if not values.any():
            warn("every z is 0, as in shapes that were only drawn on a map. Is a column meant?")
    elif is_z and "z" not in map(str.lower, places.columns):
        raise InputError("its shapes have no heights of their own, and it has no column 'z'")
    else:
        runs, values = watertight_runs(places), numbers_for(places, amount, rule, gaps=False)
    change = Change.of(rule, runs, values)
    if declared_by(location.vertical, location.georef).positive == "down":
        return change._replace(rule=UPSIDE_DOWN.get(rule, rule), values=0 - values)
    return change
