"""When each of many places floods, and when it is cut off, with no pass over the grid for each."""

from typing import Any

import numpy as np

from gridfate._base.result import table
from gridfate._engine.sweep.protocols import WaterSolver
from gridfate._engine.sweep.water import JoiningCells, as_reals
from gridfate._geo.georef import Georef
from gridfate.grid import Array, Mask, by_axis

DRY, PARTLY_FLOODED, CUT_OFF, FLOODED = "dry", "partly flooded", "cut off", "flooded"


def exposure(
    water: WaterSolver, places: Any, mainland: Any, level: Any, georef: Georef | None
) -> Array:
    """The table that `Flooding.report` describes, without the places' own columns."""
    ground, depth, sizes, known, wet, at_sea = water.tally(places, level)
    placed = known > 0
    remarks = {
        "on nodata": ~placed & (sizes > 0),
        "in the sea": (at_sea == sizes) & (sizes > 0),
        "partly on nodata": placed & (known < sizes),
    }
    columns = {"ground": ground, "flood_level": ground}
    if spills := water.spills_of(places):
        columns["flood_level"] = _levels(spills)
        columns |= _where("spill", spills, georef)
        remarks["never reached by the sea"] = placed & (columns["flood_level"] == np.inf)
    if mainland is not None:
        necks, on_mainland = water.necks_of(places, mainland)
        columns["cut_off_level"] = _levels(necks)
        columns |= _where("neck", necks, georef)
        remarks["never joined to the mainland"] = placed & (columns["cut_off_level"] == -np.inf)
        remarks["joined until the mainland floods"] = on_mainland
    if level is not None:
        parting = columns.get("cut_off_level", np.full(len(placed), np.nan))
        cut_off = parting <= as_reals(level, water.pieces.scale.dtype)
        state = np.select([wet == known, cut_off, wet > 0], [FLOODED, CUT_OFF, PARTLY_FLOODED], DRY)
        columns |= {"depth": depth, "wet_share": wet / np.maximum(known, 1)}
        columns["state"] = state.astype(object)
    blanked = {
        name: np.where(placed, column, np.array(None) if column.dtype == object else np.nan)
        for name, column in columns.items()
    }
    return table(**blanked, note=_notes(places.notes, remarks))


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
