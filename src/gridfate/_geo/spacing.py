"""The size of a grid's cells, from which lengths, areas and volumes follow."""

import math
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from gridfate._geo.crs import unit_length
from gridfate._geo.georef import Georef
from gridfate._geo.location import Location
from gridfate._geo.sides import LONGEST, SHORTEST, as_sides
from gridfate._geo.stretch import warn_of_stretch
from gridfate.errors import InputError
from gridfate.grid import Array

SpacingLike: TypeAlias = ArrayLike | None


class Spacing:
    """Cell sizes: a job's `spacing` if it was given, else the georeference's, else 1.

    It warns of a projection that distorts areas, or `lengths` for a job that gives those too.
    """

    def __init__(
        self,
        given: SpacingLike,
        georef: Georef | None,
        shape: tuple[int, ...],
        *,
        lengths: bool = True,
    ) -> None:
        self._shape = shape
        self._georef = georef if given is None else None
        self.unit: str | None = None
        self.given = as_sides(1 if given is None else given, len(shape))
        if self._georef:
            _check_cells(self._georef)
            warn_of_stretch(self._georef, shape, lengths)

    @classmethod
    def on(
        cls, location: Location, given: SpacingLike, shape: tuple[int, ...], *, lengths: bool = True
    ) -> "Spacing":
        """As the constructor, but falling back on a voxel size that came with the grid."""
        sides = location.spacing if given is None else given
        spacing = cls(sides, location.georef, shape, lengths=lengths)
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
        return Spacing(None, georef, self._shape, lengths=False) if self.given == (1, 1) else self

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

    def lengths(self, rows: Array, steps: Array) -> Array:
        """The lengths of short steps in some rows. `steps` has a row for each axis, in cells."""
        georef = self._georef
        if georef is None or georef.geographic:
            return np.asarray(np.hypot(*(steps * [side[rows] for side in self.sides])))
        a, b, _, d, e, _ = georef.transform  # Cells may be sheared.
        metres = unit_length(georef.crs) if georef.unit else 1
        return np.asarray(metres * np.hypot(*(np.array([[b, a], [e, d]]) @ steps)))


def _check_cells(georef: Georef) -> None:
    a, b, _, d, e, _ = georef.transform
    for side in (math.hypot(a, d), math.hypot(b, e)):
        if not SHORTEST <= side <= LONGEST:
            raise InputError(f"the map's cells are {side:g} across: is its transform right?")
