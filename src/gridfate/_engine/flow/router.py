"""The solver of a `Routing` in memory."""

from gridfate._base.result import lazy
from gridfate._engine.flow.depressions import depression_labels, depression_table
from gridfate._engine.flow.descent import Descent, Flats
from gridfate._engine.flow.terrain import Terrain, extremes, filled_heights
from gridfate._engine.flow.walks import WalkSolver
from gridfate.encodings import Encoding
from gridfate.encodings._writing import encode
from gridfate.grid import Array, Mask
from gridfate.grid._compass import Compass
from gridfate.grid._packing import Masked


class Router:
    """Routes flow over a filled terrain. `sides` are the height and width of each row's cells."""

    def __init__(self, terrain: Terrain, sides: tuple[Array, Array], compass: Compass) -> None:
        self.terrain, self._sides, self._compass = terrain, sides, compass
        self.shape = terrain.frame.shape[0], terrain.frame.shape[1]

    @lazy
    def walks(self) -> WalkSolver:
        terrain, descent = self.terrain, Descent(self.terrain.frame, self._compass)
        code, level = descent.slopes(terrain.scale, terrain.level, self._sides)
        descent.end_walks(code, terrain.rim, terrain.outlets, (0, 0), self.shape)
        flats = Flats(descent, code, level)
        flats.measure()
        return WalkSolver(flats.crossed())

    def extremes(self) -> Array:
        return extremes(self.terrain.scale, self.terrain.key)

    def missing(self) -> Mask:
        return self.terrain.missing()

    def filled(self) -> Masked:
        terrain = self.terrain
        return filled_heights(terrain.scale, terrain.frame.inside(terrain.level), terrain.marker)

    def directions(self, encoding: Encoding) -> Masked:
        return encode(self.walks.code, encoding, self._compass)

    def depressions(self, areas: Array) -> Array:
        labels = depression_labels(self.terrain)  # Before the walks, so that the peaks do not add.
        return depression_table(self.terrain, labels, self.walks, areas)

    def facts(self) -> dict[str, object]:
        return self.walks.facts()
