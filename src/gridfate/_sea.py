"""The sea of a grid of heights, in memory or tile by tile: by its level, and doubts on it."""

import math
from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from gridfate._domain import Domain, PlaceLike, TiledDomain
from gridfate._engine.sweep.margins import outflanked_cell, transects_of
from gridfate._engine.sweep.protocols import WaterSolver
from gridfate.errors import InputError, Parameter, percent, warn
from gridfate.grid import Array, Number, as_grid, as_number, cast, in_words, is_dask, without
from gridfate.grid._cells import as_typed
from gridfate.grid._labelled import Plain

# A flat is large from this share of the map, or from as many cells as the border has.
LARGE_SHARE, LEAST_CELLS = 0.02, 100
BED_SHARE = 0.02  # Of the flooded area.


def sea_cells(
    domain: Domain | TiledDomain, heights: Plain, level: Number, place: PlaceLike | None = None
) -> Any:
    """A mask of a place and of the cells at or below a level that are joined to it.

    With no place, it is the nodata at the border, and the low cells that join that or the border.
    """
    level = as_number(level, "sea_level")
    if math.isnan(level):
        raise InputError(Parameter("sea_level"), " must be a number, not nan")
    low = _where(np.less_equal, level, *heights[:2])
    if place is None:
        return _from_border(domain, low)
    start = domain.places(place, shore=False)
    return domain.joined_to(start, low | start.mask())


def warn_of_flats(domain: Domain | TiledDomain, heights: Plain, counts: Mapping[Any, int]) -> None:
    """Warn of a sea that is stored as ground. `counts` has the cells at each suspect height."""
    rows, cols = domain.shape
    least = max(LEAST_CELLS, min(LARGE_SHARE * rows * cols, 2 * (rows + cols)))
    for height in (height for height, count in counts.items() if count >= least):
        level = _where(np.equal, height, *heights[:2])
        flat = _from_border(domain, level) & level
        if int(flat[1:-1, 1:-1].sum()) >= least:  # At the border itself, water leaves at once.
            shown = as_typed(height)
            warn(
                f"a flat at height {shown} reaches the border and covers "
                f"{percent(int(flat.sum()) / (rows * cols))} of the map, so water runs on across "
                "it. If it is the sea, pass ",
                Parameter("sea_level", shown),
                ", or if it is padding, ",
                Parameter("nodata", shown),
                ".",
            )
            return


def warn_of_margin(water: WaterSolver) -> None:
    """Warn of nodata that was taken for sea, and that seems to run round behind a dyke."""
    shape = water.pieces.shape
    if len(shape) != 2 or not all(shape):
        return
    rows, cols = map(transects_of, shape)
    if (lines := water.transects(rows, cols)) and (cell := outflanked_cell(*lines, rows, cols)):
        warn(
            f"the sea's nodata runs round behind a dyke to low ground, as at {in_words(cell)}, "
            "which then floods from behind. If that nodata is only unsurveyed, give ",
            Parameter("sea"),
            " as a polygon or a mask that bounds the real sea.",
        )


def amounts_with_doubt(water: WaterSolver, levels: Array, areas: Array) -> tuple[Array, Array]:
    """`WaterSolver.amounts`, with a warning if much of that ground is wet at level 0 already.

    That level is measured in the same pass.
    """
    at = int(np.count_nonzero(levels < 0))
    if at == len(levels):
        return water.amounts(levels, areas)
    added = [] if levels[at] == 0 else [at]
    area, volume = water.amounts(np.insert(levels, added, 0), areas)
    bed, held, most = area[at], volume[at], area[-1]
    if bed > BED_SHARE * most and (plain := water.without_culverts()) is not water:
        [bed], [held] = plain.amounts(np.zeros(1), areas)  # A polder behind one is no sea bed.
    if bed > BED_SHARE * most and (held > 0 or bed >= LEAST_CELLS * areas.mean()):
        warn(
            "low ground at the sea is counted as flooded, though it is under water at level 0 "
            "already. If it is the sea's bed, pass ",
            Parameter("sea_level", 0),
            ".",
        )
    return np.delete(area, added), np.delete(volume, added)


def _from_border(domain: Domain | TiledDomain, cells: Any) -> Any:
    edges = domain.places("edges")
    return domain.joined_to(edges, cells | domain.nodata_joined_to(edges))


def _where(compare: np.ufunc, level: Any, values: Any, nodata: Any) -> Any:
    """The cells with data that compare so with a level, which a grid of reals rounds as its own."""
    if is_dask(values):
        task = partial(_where, compare, level, nodata=nodata)
        return values.map_blocks(task, meta=np.zeros((0, 0), np.bool_))
    cells, missing = as_grid(values, "heights", nodata, volume=True)
    if cells.dtype.kind == "f":
        level = cast(level, cells.dtype)
    elif cells.dtype.kind == "b":
        cells = cells.view(np.uint8)
    return without(compare(cells, level), missing)
