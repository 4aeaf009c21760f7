"""What misleads in a scan: padding round a core, and a ball that hangs out of the sample."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gridfate.errors import ROUNDING, Parameter, percent, warn
from gridfate.grid import Array, Cell, Grid, Mask, in_words, without

SECTORS = 8  # Solid must come near a core's rim in each of so many directions,
NEAR_RIM = 0.75  # as a share of its radius.
STRAY = 0.05  # The share of planes that may have a speck in the padding.
CLIPPED = 1.25  # A core's radius over that of the grid, where the grid's sides cut it.
NARROWEST = 12  # Cells across a core. Any fewer may be round by chance.


class Core(NamedTuple):
    """A round and porous sample, with only mask round it."""

    across: tuple[int, ...]  # The two axes of its cross-section.
    padding: Mask  # It broadcasts to the grid.


def find_core(grid: Grid, wrap: Sequence[int]) -> Core | None:
    values, missing = grid
    volume = values if values.ndim == 3 else values[np.newaxis]
    for axis in range(3 if values.ndim == 3 else 1):
        planes = np.moveaxis(volume, axis, 0)
        across = tuple(other + values.ndim - 3 for other in range(3) if other != axis)
        if not len(planes) or min(planes.shape[1:]) < NARROWEST or set(across) & set(wrap):
            continue
        corners = (slice(None), [0, 0, -1, -1], [0, -1] * 2)
        if (planes[corners] == 0).mean() > STRAY:
            continue
        gaps = None if missing is None else np.moveaxis(missing.reshape(volume.shape), axis, 0)
        if gaps is not None and gaps[corners].any():
            continue
        if (padding := _padding(without(planes == 0, gaps))) is not None:
            return Core(across, np.expand_dims(padding, axis) if values.ndim == 3 else padding)
    return None


def warn_of_padding(core: Core) -> None:
    warn(
        f"all the solid lies in a {'cylinder' if core.padding.ndim == 3 else 'disc'}, so the "
        f"{percent(float(core.padding.mean()))} of the grid round it looks like padding, yet "
        "counts as pore. If it is no part of the sample, give its value as ",
        Parameter("nodata"),
        " or, if pores have that value too, pass ",
        Parameter("core", True),
        ".",
    )


def _padding(solid: Mask) -> Mask | None:
    """The cells of each plane that lie outside a round and porous core, if there is one."""
    cells = np.argwhere(solid.sum(axis=0) > int(STRAY * len(solid)))
    if not len(cells) or solid.any(axis=(1, 2)).mean() < 1 - 2 * STRAY:
        return None
    low, high = cells.min(axis=0), cells.max(axis=0)
    centre, radii = (low + high) / 2, (high - low + 1) / 2
    down, across = ((cells - centre) / radii).T
    reach, farthest = np.hypot(down, across), np.zeros(SECTORS)
    sector = np.floor(np.arctan2(down, across) / np.pi * SECTORS / 2).astype(int) % SECTORS
    np.maximum.at(farthest, sector, reach)
    is_clipped = len(solid) >= NARROWEST and (2 * radii == solid.shape[1:]).all()
    widest = CLIPPED if is_clipped else 1.02 + 1 / radii.min()
    is_round = NEAR_RIM < farthest.min() <= farthest.max() < widest
    if not is_round or (4 * radii < solid.shape[1:]).any() or 2 * radii.min() < NARROWEST:
        return None
    rows, cols = np.ogrid[: solid.shape[1], : solid.shape[2]]
    reach = np.hypot((rows - centre[0]) / radii[0], (cols - centre[1]) / radii[1])
    return None if solid[:, reach < NEAR_RIM].all() else reach > farthest.max()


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


def warn_of_sealed_faces(cells: Array, shape: tuple[int, ...], sealed: Sequence[int | str]) -> None:
    """Warn if a ball is to come in, or leave, by a face that is sealed."""
    for axis in (one for one in sealed if isinstance(one, int) and shape[one] > 1):
        along = np.unravel_index(cells, shape)[axis]
        on_faces = max(np.count_nonzero(along == end) for end in (0, shape[axis] - 1))
        if on_faces * shape[axis] == np.prod(shape):
            warn(
                f"a ball starts or ends on a face of {'zyx'[axis - len(shape)]}, which is sealed, "
                "so it has no room there. Name only open faces, or leave that axis out of ",
                Parameter("sealed"),
                ".",
            )
            return


def _is_face(cells: Array, axis: int, shape: tuple[int, ...]) -> bool:
    if len(cells) * shape[axis] != np.prod(shape):
        return False
    along = np.unravel_index(cells, shape)[axis]
    return bool(along.min() == along.max() and along[0] in (0, shape[axis] - 1))
