"""When each of many places floods, and when it is cut off, with no pass over the grid for each."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from gridfate._engine.reports import Stretches, as_report, remarks_on, wetness
from gridfate._engine.sweep.protocols import WaterSolver
from gridfate._engine.sweep.water import JoiningCells, as_reals
from gridfate._geo.georef import Georef
from gridfate.grid import Array, by_axis

NO_LEVELS = np.zeros(0)


def exposure(
    water: WaterSolver,
    places: Any,
    mainland: Any,
    levels: Mapping[str, Any] | None,
    georef: Georef | None,
    floors: Array | None = None,
    stretches: Stretches | None = None,
) -> Array:
    """The table that `Flooding.report` describes, without the places' own columns.

    `levels` are keyed by what follows the names of their columns.
    """
    ascending = sorted(set((levels or {}).values()))
    tally, dtype = water.tally(places, np.array(ascending, object)), water.pieces.scale.dtype
    placed, remarks = tally.known > 0, remarks_on(tally.cells, tally.known, tally.at_sea)
    columns = {"ground": tally.ground, "flood_level": tally.level}
    if floors is not None:
        floors = as_reals(floors - np.where(np.isfinite(tally.tide), tally.tide, 0), dtype)
        columns["floor_level"] = np.maximum(tally.level, floors)
    if spills := water.spills_of(places):
        columns |= _where("spill", spills, georef)
        remarks["never reached by the sea"] = placed & (tally.level == np.inf)
    if mainland is not None:
        necks, on_mainland = water.necks_of(places, mainland)
        columns["cut_off_level"] = _levels(necks)
        columns |= _where("neck", necks, georef)
        remarks["never joined to the mainland"] = placed & (columns["cut_off_level"] == -np.inf)
        remarks["joined until the mainland floods"] = on_mainland

    drowning = water.tally(stretches.places, NO_LEVELS).level if stretches else NO_LEVELS
    for suffix, level in (levels or {}).items():
        at, height = ascending.index(level), as_reals(level, dtype)
        wet, bed = tally.wet[:, at], tally.bed[:, at]
        cut_off = columns.get("cut_off_level", np.full(len(placed), np.nan)) <= height
        then = {"depth": _above(bed, height)} | wetness(wet, tally.known, cut_off)
        if floors is not None:
            depths = np.where(wet > 0, _above(floors, height), 0)
            then["floor_depth"] = np.where(np.isnan(floors), np.nan, depths)
        if stretches:
            then["wet_length"] = stretches.lengths((drowning <= height) & (drowning < np.inf))
        columns |= {name + suffix: column for name, column in then.items()}
    return as_report(columns, placed, places.notes, remarks)


def _above(bottoms: Array, height: Array) -> Array:
    return np.subtract(height, bottoms, where=bottoms < height, out=np.zeros(len(bottoms)))


def _levels(cells: JoiningCells) -> Array:
    """The level at which each cell changes. Where there is no cell, it is -inf or inf."""
    scale, keys, _ = cells
    at_once = (keys == scale.absent) & scale.clock.shrinking
    return np.where(scale.is_timeless(keys), np.where(at_once, -np.inf, np.inf), scale.reals(keys))


def _where(name: str, cells: JoiningCells, georef: Georef | None) -> dict[str, Array]:
    found, where = ~cells.scale.is_timeless(cells.keys), by_axis(cells.where)
    columns = {f"{name}_{axis}": np.where(found, at, np.array(None)) for axis, at in where.items()}
    if georef:
        x, y = np.where(found, georef.xy(*where.values()), np.nan)
        columns |= {f"{name}_x": x, f"{name}_y": y}
    return columns
