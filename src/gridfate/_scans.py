"""What misleads in a scan: padding round a core, and a ball that hangs out of the sample."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gridfate.errors import ROUNDING, Parameter, percent, warn
from gridfate.grid import Array, Cell, Grid, Mask, in_words, without

SECTORS = 8  # Solid must come near a core's rim in each of so many directions,
NEAR_RIM = 0.75  # as a share of its radius.
NARROWEST = 12  # Cells across a core. Any fewer may be round by chance.


def warn_of_padding(grid: Grid) -> None:
    """Warn if all solid lies in a porous disc or cylinder, and all round it is mask."""
    values, missing = grid
    volume = values if values.ndim == 3 else values[np.newaxis]
    for axis in range(3 if values.ndim == 3 else 1):
        planes = np.moveaxis(volume, axis, 0)
        if not len(planes) or min(planes.shape[1:]) < NARROWEST:
            continue
        corners = (slice(None), [0, 0, -1, -1], [0, -1] * 2)
        if not planes[corners].all():
            continue
        gaps = None if missing is None else np.moveaxis(missing.reshape(volume.shape), axis, 0)
        if gaps is not None and gaps[corners].any():
            continue
        if share := _padding(without(planes == 0, gaps)):
            warn(
                f"all the solid lies in a {'cylinder' if values.ndim == 3 else 'disc'}, so the "
                f"{percent(share)} of the grid round it looks like padding, yet counts as pore. "
                "If it is no part of the sample, give its value as ",
                Parameter("nodata"),
                ".",
            )
            return


def _padding(solid: Mask) -> float:
    """The share of each plane that lies outside a round and porous core, or 0 if there is none."""
    cells = np.argwhere(solid.any(axis=0))
    if not len(cells) or not (solid[0].any() and solid[-1].any()):
        return 0
    low, high = cells.min(axis=0), cells.max(axis=0)
    centre, radii = (low + high) / 2, (high - low + 1) / 2
    down, across = ((cells - centre) / radii).T
    reach, farthest = np.hypot(down, across), np.zeros(SECTORS)
    sector = np.floor(np.arctan2(down, across) / np.pi * SECTORS / 2).astype(int) % SECTORS
    np.maximum.at(farthest, sector, reach)
    is_round = NEAR_RIM < farthest.min() <= farthest.max() < 1.02 + 1 / radii.min()
    if not is_round or (4 * radii < solid.shape[1:]).any() or 2 * radii.min() < NARROWEST:
        return 0
    rows, cols = np.ogrid[: solid.shape[1], : solid.shape[2]]
    reach = np.hypot((rows - centre[0]) / radii[0], (cols - centre[1]) / radii[1])
    return 0 if solid[:, reach < NEAR_RIM].all() else float((reach > 1).mean())


class Ball(NamedTuple):
    centre: Cell
    radius: float
    sides: Sequence[float]  # Of the cells.

    def holds_any(self, cells: Mask) -> bool:
        reach = (int(self.radius / side) for side in self.sides)
        spans = zip(self.centre, reach, strict=True)
        box = tuple(slice(max(at - by, 0), at + by + 1) for at, by in spans)
        steps = np.argwhere(cells[box]) + [span.start for span in box] - self.centre
        return bool((np.linalg.norm(steps * self.sides, axis=1) * ROUNDING < self.radius).any())


def warn_of_overhang(
    ball: Ball,
    shape: tuple[int, ...],
    missing: Mask | None,
    closed: tuple[int | str, ...],
    places: Sequence[Array],
) -> None:
    """Warn if the ball at a neck reaches into nodata, or beyond an axis, that is not `closed`.

    It comes in and leaves by the two `places`, so one that is a whole face is no side.
    """
    crossed: list[int | str] = []
    for axis, (at, side, length) in enumerate(zip(ball.centre, ball.sides, shape, strict=True)):
        if axis in closed or length == 1 or any(_is_face(cells, axis, shape) for cells in places):
            continue
        if min(at + 1, length - at) * side * ROUNDING < ball.radius:
            crossed.append(axis - len(shape))
    names = " and ".join("zyx"[int(axis)] for axis in crossed)
    where = [f"beyond the grid along {names}"] if crossed else []
    if missing is not None and "nodata" not in closed and ball.holds_any(missing):
        crossed.append("nodata")
        where.append("into nodata")
    if crossed:
        warn(
            f"the ball at the neck, at {in_words(ball.centre)}, reaches {', and '.join(where)}, "
            f"where nothing narrows it. So {ball.radius:.4g} may be too large a radius. If walls "
            "lie there, as in a sleeve, pass ",
            Parameter("sealed", tuple(crossed)),
            ".",
        )


def _is_face(cells: Array, axis: int, shape: tuple[int, ...]) -> bool:
    if len(cells) * shape[axis] != np.prod(shape):
        return False
    along = np.unravel_index(cells, shape)[axis]
    return bool(along.min() == along.max() and along[0] in (0, shape[axis] - 1))
