"""The places of a page, and lines as it takes them."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from gridfate._geo.places import Places
from gridfate._geo.rasterize import simple_parts, strokes_of
from gridfate._geo.spacing import Spacing
from gridfate._scenes.reels.reel import Listing, State, Strokes
from gridfate.errors import require
from gridfate.grid import Array

MOST_POINTS = 300_000  # Of all outlines. With more, each place is a dot.


def place_listing(places: Places, states: Sequence[State] = (), title: str = "Places") -> Listing:
    """A place's own time is that of the last state."""
    notes = [str(note) for note in places.notes]
    names = [f"No. {name}" if name.isdecimal() else name for name in places.names]
    uses = Counter(names)
    names = [f"{name} (no. {at})" if uses[name] > 1 else name for at, name in enumerate(names, 1)]
    fields = {"name": names} | ({"note": notes} if any(notes) else {})
    cells, times = places.cells.astype(np.int32), states[-1].times if states else None
    shapes = _outlines(places)
    return Listing(title, cells, "{name}", fields, {}, times, states, 0, shapes, marked=True)


def _outlines(places: Places) -> Strokes | None:
    if places.shapes is None or places.georef is None:
        return None
    shapely, georef = require("shapely", "geo", "drawing places"), places.georef
    drawn = (shapely.get_dimensions(places.shapes) > 0) & (places.sizes > 0)
    if not 0 < shapely.get_num_coordinates(places.shapes[drawn]).sum() <= MOST_POINTS:
        return None
    parts, owners = simple_parts(shapely, places.shapes[drawn])
    strokes, part = strokes_of(shapely, parts)
    points, stroke = shapely.get_coordinates(strokes, return_index=True)
    owner = np.flatnonzero(drawn)[owners[part[stroke]]]
    x, y = points.T
    if georef.geographic:  # A shape may lie a whole turn from its grid.
        x = (
            x
            + np.round((georef.xy(*places.cells[owner].T)[0] - x) / georef.full_turn)
            * georef.full_turn
        )
    gaps = np.flatnonzero(np.diff(stroke, append=-1)) + 1
    rows, cols = np.insert(np.subtract(georef.position(x, y), 0.5), gaps, np.nan, axis=1)
    sizes = np.bincount(np.append(owner, owner[gaps - 1]), minlength=len(places))
    return as_strokes(np.column_stack([rows, cols]).astype(np.float32), sizes)


def as_strokes(points: Array, sizes: Array) -> Strokes:
    return Strokes(points[:, 0], points[:, 1], np.append(0, np.cumsum(sizes)).astype(np.int32))


def measure_unit(spacing: Spacing, axes: int = 2) -> str:
    """That of areas, or of the volumes of voxels."""
    unit = "m" if spacing.in_metres else spacing.unit
    if unit:
        return unit + ("²" if axes == 2 else "³")
    return "cells" if np.all(spacing.areas == 1) else "sq. units" if axes == 2 else "cubic units"


def in_words(amount: float, unit: str) -> str:
    """As the page's script writes it."""
    if unit == "m²" and amount >= 1e5:
        amount, unit = amount / 1e6, "km²"
    unit = "cell" if (amount, unit) == (1, "cells") else unit
    return f"{amount:,.0f} {unit}" if amount >= 100 else f"{amount:.3g} {unit}"
