"""When each of many places floods, and when it is cut off, with no pass over the grid for each."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from gridfate._base.result import table
from gridfate._engine.sweep.protocols import WaterSolver
from gridfate._engine.sweep.water import JoiningCells, as_reals
from gridfate._geo.georef import Georef
from gridfate.grid import Array, Mask, by_axis

DRY, PARTLY_FLOODED, CUT_OFF, FLOODED = "dry", "partly flooded", "cut off", "flooded"
NO_LEVELS = np.zeros(0)


class Stretches(NamedTuple):
    """The parts of some lines within single cells: as places, with their lines and lengths."""

    places: Any
    line: Array
    length: Array
    is_line: Mask  # For each of the report's places.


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
    placed, sizes = tally.known > 0, tally.cells
    remarks = {
        "on nodata": ~placed & (sizes > 0),
        "in the sea": (tally.at_sea == sizes) & (sizes > 0),
        "partly on nodata": placed & (tally.known < sizes),
    }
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
        state = np.select(
            [wet == tally.known, wet > 0, cut_off], [FLOODED, PARTLY_FLOODED, CUT_OFF], DRY
        )
        then = {"depth": _above(bed, height), "wet_share": wet / np.maximum(tally.known, 1)}
        then["state"] = state.astype(object)
        if floors is not None:
            depths = np.where(wet > 0, _above(floors, height), 0)
            then["floor_depth"] = np.where(np.isnan(floors), np.nan, depths)
        if stretches:
            under = stretches.length * ((drowning <= height) & (drowning < np.inf))
            lengths = np.bincount(stretches.line, under, len(placed))
            then["wet_length"] = np.where(stretches.is_line, lengths, np.nan)
        columns |= {name + suffix: column for name, column in then.items()}
    blanked = {
        name: np.where(placed, column, np.array(None) if column.dtype == object else np.nan)
        for name, column in columns.items()
    }
    return table(**blanked, note=_notes(places.notes, remarks))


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


def _notes(given: Array, remarks: dict[str, Mask]) -> Array:
    notes = given.copy()
    for remark, applies in remarks.items():
        notes[applies] = [f"{note}; {remark}" if note else remark for note in notes[applies]]
    return notes
