"""What every before-and-after picture shares: its check, and how changed cells are shown."""

from typing import Any

import numpy as np

from gridfate._scenes.colours import EDITED
from gridfate._scenes.overlays import borders
from gridfate._scenes.scene import Layer, Lines
from gridfate._scenes.windows import Window
from gridfate.errors import InputError, Parameter
from gridfate.grid import Array, Mask


def check_before(before: Any, kinds: tuple[type, ...], wanted: str) -> None:
    if not isinstance(before, kinds):
        raise InputError(Parameter("before"), f" must be {wanted}, not {type(before).__name__}")


def check_same_grid(before: Any, now: Any) -> None:
    """Refuse two results whose cells are not the same places."""
    why = None
    if before.shape != now.shape:
        why = f"its shape is {before.shape}, not {now.shape}"
    elif before.georef and now.georef:
        why = now.georef.mismatch(before.georef, now.shape)
    if why:
        raise InputError(Parameter("before"), f" is of another grid: {why}")


def tinted(*tints: tuple[Mask, str, str], opacity: float = 0.85) -> list[Layer]:
    """A layer for each set of cells with its colour and label, unless it is empty."""
    return [
        Layer(cells, colour, label, np.full(np.count_nonzero(cells), opacity))
        for cells, colour, label in tints
        if cells.any()
    ]


def pooled(cells: Mask, window: Window) -> Mask:
    """Which pixels hold any of the cells of an `unthinned` window. Sampling would miss a dyke."""
    for axis, length in enumerate(cells.shape):
        cells = np.logical_or.reduceat(cells, np.arange(0, length, window[axis].step), axis)
    return cells


def edited_ground(before: Array, now: Array, window: Window, shape: tuple[int, ...]) -> Lines:
    """An outline round the heights that differ, given those of the `unthinned` window."""
    # In float32, since a grid that was only saved in another type has not changed.
    with np.errstate(over="ignore"):
        before, now = before.astype(np.float32), now.astype(np.float32)
    edited = (before != now) & ~(np.isnan(before) & np.isnan(now))
    rows, cols = borders(pooled(edited, window), window, shape)
    return Lines("edited", rows, cols, EDITED, 1.1, "ground changed")
