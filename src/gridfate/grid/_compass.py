"""Where north and east lie among a grid's rows and columns."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from gridfate.grid._cells import as_flag

EAST, SOUTH, WEST, NORTH = range(0, 8, 2)


class Compass(NamedTuple):
    """A grid's orientation. Directions are 0 to 7, clockwise from east or from along a row."""

    east: int = EAST  # The direction within the grid.
    mirrored: bool = False

    @classmethod
    def of_transform(cls, transform: Sequence[float]) -> "Compass":
        a, b, _, d, e, _ = transform
        along_a_row = round(math.atan2(-d, a) / (math.pi / 4))  # On the map.
        mirrored = a * e > b * d
        return cls((along_a_row if mirrored else -along_a_row) % 8, mirrored)

    @classmethod
    def of_georef(cls, georef: Any) -> "Compass":
        return cls.of_transform(georef.transform) if georef else cls()

    def unless(self, south_up: bool | None) -> "Compass":
        """This compass, unless `south_up` says how the rows run."""
        return self if south_up is None else Compass(mirrored=as_flag(south_up, "south_up"))

    def in_grid(self, on_map: int) -> int:
        """The direction among the cells that is nearest to one on the map."""
        return (self.east + (-on_map if self.mirrored else on_map)) % 8

    def upright(self, cells: Any) -> Any:
        """A grid with this compass, turned so that north and west come first."""
        north, east = self.in_grid(NORTH) // 2, self.east // 2  # In quarter turns.
        turned = cells.T if east % 2 else cells
        return turned[:: 1 if north >= 2 else -1, :: 1 if east < 2 else -1]


NORTH_UP = Compass()
