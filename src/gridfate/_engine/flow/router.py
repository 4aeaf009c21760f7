"""The solver of a `Routing` in memory."""

import numpy as np

from gridfate._base.result import lazy
from gridfate._base.runs import Runs
from gridfate._engine.flow.carving import carved_codes, carved_keys
from gridfate._engine.flow.depressions import depression_labels, depression_table
from gridfate._engine.flow.descent import Descent, Flats
from gridfate._engine.flow.terrain import Census, Terrain
from gridfate._engine.flow.walks import AreasAt, WalkSolver
from gridfate.encodings import Encoding
from gridfate.encodings._writing import encode
from gridfate.grid import Array, Mask
from gridfate.grid._compass import Compass
from gridfate.grid._packing import Masked


class Router:
    """Routes flow over a terrain. `sides` are the height and width of each row's cells."""

    def __init__(
        self, terrain: Terrain, sides: tuple[Array, Array], compass: Compass, carve: bool
    ) -> None:
        self.terrain, self._sides, self._compass, self.carves = terrain, sides, compass, carve
        self.shape = terrain.frame.shape[0], terrain.frame.shape[1]
        self.scale, self.census = terrain.scale, Census.of_keys(terrain.scale, terrain.key)

    @lazy
    def walks(self) -> WalkSolver:
        terrain, descent = self.terrain, Descent(self.terrain.frame, self._compass)
        if self.carves:
            return WalkSolver(carved_codes(terrain, descent, self._sides))
        code, level = descent.slopes(terrain.scale, terrain.level, self._sides)
        descent.end_walks(code, terrain.rim, terrain.outlets, (0, 0), self.shape)
        flats = Flats(descent, code, level)
        flats.measure()
        return WalkSolver(flats.crossed())

    def missing(self) -> Mask:
        return self.terrain.missing()

    def nodata(self) -> Runs:
        has_none = self.terrain.marker is None
        return Runs.of_raster(np.zeros((0, 0), np.bool_) if has_none else self.missing())

    def heights(self) -> Masked:
        return self.terrain.heights(self.terrain.frame.inside(self.terrain.key))

    def filled(self) -> Masked:
        return self.terrain.heights(self.terrain.frame.inside(self.terrain.level))

    def carved(self) -> Masked:
        return self.terrain.heights(carved_keys(self.terrain, self.walks))

    def directions(self, encoding: Encoding) -> Masked:
        return encode(self.walks.code, encoding, self._compass)

    def depressions(self, areas: Array, drained: AreasAt) -> Array:
        labels = depression_labels(self.terrain)  # Before the walks, so that the peaks do not add.
        return depression_table(self.terrain, labels, self.walks, areas, drained)

    def facts(self) -> dict[str, object]:
        return self.walks.facts()
