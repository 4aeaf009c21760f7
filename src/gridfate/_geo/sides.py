"""The check of a cell's sides, as a caller gives them."""

from typing import Any

import numpy as np

from gridfate.errors import InputError, Parameter
from gridfate.grid import brief

SHORTEST, LONGEST = 1e-30, 1e30  # Of a side, so that squares of areas stay finite and above 0.


def as_sides(spacing: Any, axes: int) -> tuple[float, ...]:
    try:
        sides = np.asarray(spacing)
    except ValueError:
        sides = np.zeros(0)
    usable = sides.dtype.kind in "iuf" and sides.shape in ((), (axes,))
    if not (usable and np.isfinite(sides).all() and (sides > 0).all()):
        planes = "one for planes, " if axes == 3 else ""
        wanted = f"a positive number, or {planes}one for rows and one for columns"
        raise InputError(Parameter("spacing"), f" must be {wanted}, not {brief(spacing)}")
    if extreme := [side for side in sides.ravel().tolist() if not SHORTEST <= side <= LONGEST]:
        wanted = f"from {SHORTEST:g} to {LONGEST:g}, not {extreme[0]:g}. Use another unit."
        raise InputError(Parameter("spacing"), f" must be {wanted}")
    return tuple(np.broadcast_to(sides, axes).astype(float).tolist())
