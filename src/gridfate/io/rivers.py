"""Catchments as polygons, streams as lines, and depressions as points."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

from gridfate import runtime
from gridfate._base.digits import with_digits_of
from gridfate._base.result import table
from gridfate._geo.georef import Georef
from gridfate.errors import plural, require
from gridfate.gauges import Gauges, values_at
from gridfate.grid import Array, is_dask
from gridfate.io.memory import check_bytes
from gridfate.io.shapes import POLYGON_BYTES, UNPLACED, lines, polygons
from gridfate.routing import Routing
from gridfate.streams import Streams

CORNERS = 7  # Of a catchment's outline on real ground, over the square root of its cells.
CORNER_BYTES = 40  # In GEOS, and again when it is written.
BATCH = 256


def catchment_polygons(gauges: Gauges) -> Array:
    """Outline the whole catchment of each gauge, with those of the gauges above it.

    Parameters
    ----------
    gauges : Gauges
        As `Drainage.gauges` returns them.

    Returns
    -------
    numpy.ndarray
        A valid Shapely geometry on the map for each row of the gauges' table.

    Raises
    ------
    TooLargeError
        If the free memory is unlikely to hold their outlines.
    """
    shapely, rows = require("shapely", "geo", "polygons"), gauges.table
    home, below = _sharing(gauges), rows["downstream"] - 1
    corners = CORNERS * np.sqrt(rows["size"], dtype=float).sum()
    needed = CORNER_BYTES * corners + POLYGON_BYTES * len(rows)
    check_bytes(needed, f"the outlines of {plural(len(rows), 'catchment')}")
    # In cell coordinates, which are whole, the parts fit exactly.
    parts: defaultdict[int, list[Any]] = defaultdict(list)
    for gauge, own in _outlines(gauges.labels):
        parts[home[gauge]].append(own)
    wholes = np.full(len(rows), None, object)
    for gauge in runtime.in_turn("outlining", sorted(set(home), key=rows["size"].__getitem__)):
        wholes[gauge] = shapely.union_all(parts.pop(gauge))
        if below[gauge] >= 0:
            parts[home[below[gauge]]].append(wholes[gauge])
    georef = gauges.georef or UNPLACED
    for some in runtime.slices(0, len(wholes), BATCH):  # Placing makes several copies.
        placed = shapely.transform(
            wholes[some], lambda x, y: georef.xy(y - 0.5, x - 0.5), interleaved=False
        )
        wholes[some] = shapely.orient_polygons(placed)
    return wholes[home]


def _outlines(labels: Any) -> Iterator[tuple[int, Any]]:
    """Labels from 0, each with its outline in cell coordinates: whole, or within one tile."""
    if not is_dask(labels):
        yield from enumerate(polygons(labels))
        return
    from gridfate.tiled.computing import blocks

    for rows, cols, block in blocks("outlining", labels):
        found = polygons(block, Georef((1, 0, cols.start, 0, 1, rows.start)))
        yield from ((label, own) for label, own in enumerate(found) if own is not None)


def _sharing(gauges: Gauges) -> list[int]:
    """For each gauge, the first that has the same catchment: on the same cell, or the same loop."""
    rows = gauges.table
    below, firsts = rows["downstream"] - 1, values_at(gauges.labels, rows["row"], rows["col"]) - 1
    home = np.arange(len(rows))
    # Only round a loop does a catchment not grow downstream.
    for first in np.unique(firsts[(below >= 0) & (rows["size"][below] == rows["size"])]):
        gauge = below[first]
        while home[gauge] > first:
            home[gauge], gauge = first, below[gauge]
    return list(home[firsts].tolist())


def stream_lines(streams: Streams) -> tuple[Array, Array]:
    """Draw the links of some streams as lines that run downstream, and meet at junctions.

    A link that is only a sink has no length. It is left out, and is nobody's `downstream`.
    One that crosses a wrapped seam is cut at the map's edge, and is a MultiLineString.

    Parameters
    ----------
    streams : Streams
        As `Drainage.streams` returns them.

    Returns
    -------
    rows : numpy.ndarray
        Those rows of the links' table.
    shapes : numpy.ndarray
        A Shapely line on the map for each.
    """
    down, across, counts, link = streams._courses()  # noqa: SLF001 - cells hide a step's way round
    on_line, link = np.repeat(counts > 1, counts), link[counts > 1]
    parts = lines(down[on_line], across[on_line], counts[counts > 1], streams.georef)
    drawn, firsts, sizes = np.unique(link, return_index=True, return_counts=True)
    shapes, cut = parts[firsts], np.repeat(sizes > 1, sizes)
    if cut.any():
        join = require("shapely", "geo", "lines").multilinestrings
        join(parts[cut], indices=drawn.searchsorted(link[cut]), out=shapes)
    rows = streams.links[drawn]
    rows["downstream"] *= np.isin(rows["downstream"] - 1, drawn)
    return rows, shapes


def depression_table(routing: Routing) -> Array:
    """`Routing.depressions`, placed on the map.

    Parameters
    ----------
    routing : Routing
        The result whose depressions are listed.

    Returns
    -------
    numpy.ndarray
        The table, with the deepest cell's ``x, y`` and ``spill_x, spill_y`` if there is a map.
    """
    rows, georef = routing.depressions, routing.georef
    rows = with_digits_of(rows["level"].dtype, rows, "depth")
    if georef is None:
        return rows
    x, y = georef.xy(rows["row"], rows["col"])
    spill_x, spill_y = georef.xy(rows["spill_row"], rows["spill_col"])
    columns = {name: rows[name] for name in rows.dtype.names or ()}
    drained = columns.pop("upstream_area")
    return table(**columns, x=x, y=y, spill_x=spill_x, spill_y=spill_y, upstream_area=drained)
