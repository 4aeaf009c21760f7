"""The arguments of a report on places, which floods and rain take alike."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gridfate._base.runs import Runs
from gridfate._domain import Domain, PlaceLike, TiledDomain
from gridfate._engine.clock import Clock
from gridfate._engine.reports import Stretches
from gridfate._geo.places import Places
from gridfate._geo.rasterize import line_stretches
from gridfate._geo.spacing import Spacing
from gridfate.errors import require, warn
from gridfate.grid._cells import as_typed


def listed_on(domain: Domain | TiledDomain, places: PlaceLike) -> Any:
    listed = domain.places(places)
    if domain.is_empty(listed):
        warn("no place lies on the map: are their coordinates and their system right?")
    return listed


def by_suffix(clock: Clock, at: ArrayLike | None) -> dict[str, Any]:
    """No time, one or several, each by what follows the names of its columns."""
    given: Any = at
    if at is None:
        return {}
    if not isinstance(at, list | tuple | range) and not getattr(at, "ndim", 0):
        return {"": clock.as_time(given)}
    times = [clock.as_time(time) for time in given]
    return {f"_{as_typed(typed)}": time for typed, time in zip(given, times, strict=True)}


def stretches_of(
    places: Places, domain: Domain | TiledDomain, spacing: Spacing
) -> Stretches | None:
    if places.shapes is None or places.georef is None:
        return None
    is_line = require("shapely", "geo", "lines").get_dimensions(places.shapes) == 1
    if not is_line.any():
        return None
    line, (rows, cols), extents = line_stretches(places.shapes, places.georef, domain.shape)
    runs = Runs.of_cells(np.arange(len(line)), rows, cols)
    parts = domain.places(Places(domain.shape, None, runs, np.full(len(line), "")))
    return Stretches(parts, line, spacing.lengths(rows, extents), is_line)
