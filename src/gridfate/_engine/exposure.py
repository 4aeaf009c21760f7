"""When each of many places floods, and when it is cut off, with no pass over the grid for each."""

from typing import Any

import numpy as np

from gridfate._base.georef import Georef
from gridfate._base.places import Places
from gridfate._base.result import table
from gridfate._engine.necks import Necks
from gridfate._engine.pieces import Cells, PieceSolver
from gridfate._engine.water import Water
from gridfate.grid import Array, Mask, by_axis

DRY, PARTLY_FLOODED, CUT_OFF, FLOODED = "dry", "partly flooded", "cut off", "flooded"


def exposure(
    water: Water, places: Places, mainland: Cells | None, level: Any, georef: Georef | None
) -> Array:
    """The table that `Flooding.report` describes, without the places' own columns."""
    count, surface = len(places), water.surface
    ground, depth = np.full(count, np.inf), np.zeros(count)
    known, wet, at_sea = np.zeros((3, count), np.int64)
    for owners, where in places.in_slices():
        heights = surface.scale.reals(surface.keys[where])
        np.fmin.at(ground, owners, heights)
        np.add.at(known, owners[~np.isnan(heights)], 1)
        np.add.at(at_sea, owners[water.sea_mask[where]], 1)
        if level is not None:
            np.add.at(wet, owners[water.wet(level, where)], 1)
            np.maximum.at(depth, owners, water.depths(level, where))

    sizes, placed = places.sizes, known > 0
    remarks = {
        "on nodata": ~placed & (sizes > 0),
        "in the sea": (at_sea == sizes) & (sizes > 0),
        "partly on nodata": placed & (known < sizes),
    }
    columns = {"ground": ground, "flood_level": ground}
    if water.sea is not None:
        spills = water.spills.of_places(places, water.missing)
        columns["flood_level"] = _levels(surface, spills)
        columns |= _where("spill", surface, spills, georef)
        remarks["never reached by the sea"] = placed & (columns["flood_level"] == np.inf)
    if mainland is not None:
        land = water.land
        necks = Necks(land.sweep, land.frame.framed(mainland)).of_places(places, None)
        columns["cut_off_level"] = _levels(land, necks)
        columns |= _where("neck", land, necks, georef)
        remarks["never joined to the mainland"] = placed & (columns["cut_off_level"] == -np.inf)
        remarks["joined until the mainland floods"] = np.isin(necks, land.frame.framed(mainland))
    if level is not None:
        cut_off = columns.get("cut_off_level", np.full(count, np.nan)) <= water.as_reals(level)
        state = np.select([wet == known, cut_off, wet > 0], [FLOODED, CUT_OFF, PARTLY_FLOODED], DRY)
        columns |= {"depth": depth, "wet_share": wet / np.maximum(known, 1)}
        columns["state"] = state.astype(object)
    blanked = {
        name: np.where(placed, column, np.array(None) if column.dtype == object else np.nan)
        for name, column in columns.items()
    }
    return table(**blanked, note=_notes(places.notes, remarks))


def _levels(solver: PieceSolver, cells: Array) -> Array:
    """The level at which some framed cells change. With no cell, it is before or after all."""
    keys, scale = solver.framed_keys[cells], solver.scale
    at_once = (keys == scale.absent) & solver.clock.shrinking
    return np.where(scale.is_timeless(keys), np.where(at_once, -np.inf, np.inf), scale.reals(keys))


def _where(name: str, solver: PieceSolver, cells: Array, georef: Georef | None) -> dict[str, Array]:
    found = ~solver.scale.is_timeless(solver.framed_keys[cells])
    where = by_axis(solver.frame.unflat(cells))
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
