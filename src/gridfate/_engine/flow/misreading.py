"""Warn of directions that have an answer, but were probably misread."""

from typing import Any

from gridfate._engine.flow.directions import Notation
from gridfate.encodings.fitting import FEW_FACING, facing_by_encoding
from gridfate.errors import Parameter, warn
from gridfate.grid import Cell, is_dask

MANY_FACING = 100  # Cells in two-cell loops. Wrong readings of real rasters gave hundreds.
REACH = 256  # Other encodings are tried on a window this far around one of those loops.


def warn_of_encoding(directions: Any, notation: Notation, facing: int, near: Cell) -> None:
    """Warn if many cells point at each other, above all where another reading has far fewer."""
    if facing <= FEW_FACING or not isinstance(notation.encoding, str):
        return
    name = notation.encoding.lower()
    window = directions[tuple(slice(max(at - REACH, 0), at + REACH) for at in near)]
    sample = window.compute() if is_dask(window) else window
    fits = facing_by_encoding(sample, notation.nodata, notation.compass)
    better = [other for other, cells in fits.items() if 10 * cells < fits.get(name, 0)]
    if better or facing >= MANY_FACING:
        advice = f"far fewer with {', '.join(better)}" if better else "real rivers have none"
        warn(f"{name} looks wrong: {facing:,} cells are in two-cell loops ({advice})")


def warn_of_compass(notation: Notation) -> None:
    if notation.compass.east % 2:
        warn(
            "the grid is turned so far that north is read as a diagonal. If its directions go by "
            "rows and columns, pass ",
            Parameter("south_up", False),
        )
