"""Events, sinks, links, pieces and counts as tables with places and areas."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal, overload

import numpy as np
from numpy.typing import ArrayLike

from gridfate import runtime
from gridfate._base.result import table
from gridfate._geo.georef import Georef
from gridfate.grid import Array
from gridfate.io.table_files import LazyTable
from gridfate.io.table_files import write_table as write_table

if TYPE_CHECKING:  # A command loads only its own job.
    from gridfate.drainage import Drainage
    from gridfate.history import History
    from gridfate.points import PointGrowth


def _extended(rows: Array, **columns: Array) -> Array:
    return table(**{name: rows[name] for name in rows.dtype.names or ()}, **columns)


@overload
def event_table(history: History, georef: Georef | None = None) -> Array: ...
@overload
def event_table(
    history: History, georef: Georef | None = None, *, lazy: Literal[True]
) -> LazyTable: ...
def event_table(history: History, georef: Georef | None = None, *, lazy: bool = False) -> Any:
    """`History.events`, placed on the map.

    Parameters
    ----------
    history : History
        The result whose splits or merges are listed.
    georef : Georef, optional
        The map, in place of the history's own.
    lazy : bool, default False
        Make no row until it is asked for.

    Returns
    -------
    numpy.ndarray or LazyTable
        The table, with ``x, y, area, largest_area, second_area`` if there is a map.
    """
    events, georef = history.events, georef or history.georef
    if georef is None:
        return LazyTable(len(events), events.take) if lazy else events
    areas = georef.cell_areas(history.shape)
    if areas.ndim and len(events):
        sums, unit = history.weighted_events(np.broadcast_to(areas, history.shape)), 1.0
    else:
        sums, unit = events, float(areas.flat[0]) if areas.size else 0.0

    def rows_at(which: Array) -> Array:
        rows, sizes = events[which], sums[which]
        x, y = georef.xy(rows["row"], rows["col"])
        parts = {f"{name}_area": sizes[name] * unit for name in ("largest", "second")}
        return _extended(rows, x=x, y=y, area=sizes["size"] * unit, **parts)

    return LazyTable(len(events), rows_at) if lazy else rows_at(np.arange(len(events)))


@overload
def sink_table(drainage: Drainage, georef: Georef | None = None) -> Array: ...
@overload
def sink_table(
    drainage: Drainage, georef: Georef | None = None, *, lazy: Literal[True]
) -> LazyTable: ...
def sink_table(drainage: Drainage, georef: Georef | None = None, *, lazy: bool = False) -> Any:
    """`Drainage.sinks`, placed on the map.

    Parameters
    ----------
    drainage : Drainage
        The result whose sinks are listed.
    georef : Georef, optional
        The map, in place of the drainage's own.
    lazy : bool, default False
        Make no row until it is asked for.

    Returns
    -------
    numpy.ndarray or LazyTable
        The table, with ``x, y, area`` if there is a map.
    """
    count, georef = drainage.count, georef or drainage.georef
    if georef is None:
        return LazyTable(count, lambda at: drainage.sinks_of(at + 1)) if lazy else drainage.sinks
    areas = drainage.cell_areas if georef == drainage.georef else georef.cell_areas(drainage.shape)
    totals = drainage.totals(np.broadcast_to(areas, drainage.shape)) if areas.ndim else None

    def rows_at(which: Array) -> Array:
        rows = drainage.sinks_of(which + 1)
        x, y = georef.xy(rows["row"], rows["col"])
        area = rows["size"] * areas if totals is None else totals[which]
        return _extended(rows, x=x, y=y, area=area)

    return LazyTable(count, rows_at) if lazy else rows_at(np.arange(count))


def link_table(growth: PointGrowth, cell_size: float | None = None) -> Array:
    """`PointGrowth.links`, placed in the points' own units.

    Parameters
    ----------
    growth : PointGrowth
        The result whose links are listed.
    cell_size : float, optional
        The size that `read_points` floored the coordinates to.

    Returns
    -------
    numpy.ndarray
        The table, with ``x, y`` for the middle of each link.
    """
    middle = (growth.points[growth.links["a"]] + growth.points[growth.links["b"]]) / 2
    x, y = (middle if cell_size is None else (middle + 0.5) * cell_size).T
    return _extended(growth.links, x=x, y=y)


def piece_table(labels: ArrayLike, georef: Georef | None = None) -> Array:
    """Measure the cells of each label, as `polygons` outlines them.

    Parameters
    ----------
    labels : array_like of int
        A raster of pieces, numbered from 1.
    georef : Georef, optional
        The map that it lies on.

    Returns
    -------
    numpy.ndarray
        A table ``piece, size`` for the labels from 1 to the highest, with ``area`` on a map.
    """
    labels = np.ma.filled(np.ma.asarray(labels), 0)
    count = int(labels.max(initial=0))
    areas = np.broadcast_to(georef.cell_areas(labels.shape) if georef else 1.0, labels.shape)
    size, area = np.zeros(count + 1, np.int64), np.zeros(count + 1)
    for rows in runtime.row_slices(labels.shape):
        np.add.at(size, labels[rows].ravel(), 1)
        np.add.at(area, labels[rows].ravel(), areas[rows].ravel())
    pieces = table(piece=np.arange(1, count + 1), size=size[1:])
    return pieces if georef is None else _extended(pieces, area=area[1:])


def curve_table(result: History | PointGrowth, times: ArrayLike | None = None) -> Array:
    """The number of pieces over time.

    Parameters
    ----------
    result : History or PointGrowth
        The result whose pieces are counted.
    times : array_like, optional
        The times of the rows. By default, the start and each time at which the count changes.

    Returns
    -------
    numpy.ndarray
        A table ``time, count``, which by default begins at year 0 or at level ``-inf``. A flood's
        has the wet ``area``, the ``volume`` and, unless it is `tiled`, the cells of the
        ``largest`` piece too. A `Ponding`'s has those and the ``outflow``, and by default
        a row at each of its `spill_times` too.
    """
    from gridfate.flooding import Flooding
    from gridfate.ponding import Ponding

    if times is None and isinstance(result, Ponding):
        time = np.union1d(result.times, result.spill_times)
        counts = np.append(0, result.counts)[result.times.searchsorted(time, "right")]
    elif times is not None:
        time = np.ravel(times)
        if isinstance(result, Flooding):  # Tile by tile, each call is a pass.
            counts = result.count_at(time)
        else:
            counts = np.array([result.count_at(t) for t in time.tolist()], np.int64)
    else:
        counts = np.insert(result.counts, 0, result.initial_count)
        if result.clock.whole or result.times.dtype.kind == "f":
            time = np.insert(result.times, 0, result.clock.start)
        else:  # Whole levels stay exact beside the infinity.
            time = np.array([result.clock.start, *map(int, result.times)], object)
    if not isinstance(result, Flooding | Ponding):
        return table(time=time, count=counts)
    water = {"area": result.area_at(time), "volume": result.volume_at(time)}
    if isinstance(result, Ponding):
        water["outflow"] = result.outflow_at(time)
    sizes = {} if result.tiled else {"largest": result.largest_at(time)}
    return table(time=time, count=counts, **water, **sizes)
