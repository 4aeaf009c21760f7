"""The size of a grid's cells, from which lengths, areas and volumes follow."""

import math
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from gridfate._geo.georef import Georef
from gridfate._geo.location import Location
from gridfate.errors import InputError, Parameter
from gridfate.grid import Array

SpacingLike: TypeAlias = ArrayLike | None


class Spacing:
    """Cell sizes: a job's `spacing` if it was given, else the georeference's, else 1."""

    def __init__(self, given: SpacingLike, georef: Georef | None, shape: tuple[int, ...]) -> None:
        self._shape = shape
        self._georef = georef if given is None else None
        self.unit: str | None = None
        self.given = as_sides(1 if given is None else given, len(shape))

    @classmethod
    def on(cls, location: Location, given: SpacingLike, shape: tuple[int, ...]) -> "Spacing":
        """As the constructor, but falling back on a voxel size that came with the grid."""
        spacing = cls(location.spacing if given is None else given, location.georef, shape)
        if given is None:
            spacing.unit = "m" if spacing.in_metres else location.unit
        return spacing

    @property
    def in_metres(self) -> bool:
        """Whether sizes are known to be in metres, and not in some unit of the caller's."""
        return self._georef is not None and self._georef.unit is not None

    @property
    def heights_in_metres(self) -> bool:
        """Whether heights are likely in metres. Files seldom say, but a map in feet has feet."""
        return self._georef is not None and self._georef.unit in ("metre", "meter", "degree")

    def placed(self, georef: Georef) -> "Spacing":
        """The sizes that a georeference gives this grid, unless others were given."""
        return Spacing(None, georef, self._shape) if self.given == (1, 1) else self

    @property
    def areas(self) -> Array:
        """Cell areas that broadcast to the grid."""
        if self._georef is None:
            return np.array(math.prod(self.given))
        return self._georef.cell_areas(self._shape)

    @property
    def by_axis(self) -> tuple[Any, ...]:
        """A cell's side along each axis. On a map, those are one for each row."""
        return self.given if self._georef is None else self.sides

    @property
    def sides(self) -> tuple[Array, Array]:
        """The height and the width of the cells of each row."""
        rows = self._shape[0]
        if self._georef is None:
            return np.full(rows, self.given[0]), np.full(rows, self.given[1])
        return self._georef.cell_sides(rows)


def as_sides(spacing: Any, axes: int) -> tuple[float, ...]:
    try:
        sides = np.asarray(spacing)
    except ValueError:
        sides = np.zeros(0)
    usable = sides.dtype.kind in "iuf" and sides.shape in ((), (axes,))
    if not (usable and np.isfinite(sides).all() and (sides > 0).all()):
        planes = "one for planes, " if axes == 3 else ""
        wanted = f"a positive number, or {planes}one for rows and one for columns"
        raise InputError(Parameter("spacing"), f" must be {wanted}, not {spacing!r}")
    return tuple(np.broadcast_to(sides, axes).astype(float).tolist())
