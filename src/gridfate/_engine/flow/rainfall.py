"""The solver of a `Ponding`."""

import numpy as np

from gridfate._base.result import lazy
from gridfate._engine.clock import RAINFALL
from gridfate._engine.flow.descent import Descent
from gridfate._engine.flow.filling import Filling
from gridfate._engine.flow.nesting import Nesting
from gridfate._engine.flow.passes import Pits
from gridfate._engine.flow.ponds import Ponds
from gridfate._engine.flow.terrain import Terrain
from gridfate._engine.scale import Scale
from gridfate._geo.spacing import Spacing
from gridfate.grid import Array, Grid
from gridfate.grid._compass import Compass

SCALE = Scale(RAINFALL, np.dtype(np.float64), np.int64)
MILLIMETRE = 1e-3


class Rainfall:
    """Rain on a terrain. Nothing is worked out until it is needed.

    `runoff` broadcasts to the grid, `metres` are in one unit of height, and `culverts` has two rows
    of framed cells.
    """

    def __init__(
        self,
        terrain: Terrain,
        spacing: Spacing,
        compass: Compass,
        runoff: Array,
        culverts: Array | None,
        metres: float,
        min_depth: float,
        min_size: int,
    ) -> None:
        self.terrain, self.spacing, self._compass = terrain, spacing, compass
        self._runoff, self._culverts = runoff, culverts
        self.metres, self.min_depth, self.min_size = metres, min_depth, min_size
        self._last: Ponds | None = None

    @lazy
    def filling(self) -> Filling:
        terrain, areas = self.terrain, self.spacing.areas
        descent = Descent(terrain.frame, self._compass)
        pits = Pits(terrain, descent, self.spacing.sides, self._culverts, swallowing=True)
        nesting = Nesting(terrain, pits, areas)
        return Filling(nesting, areas, self._runoff, MILLIMETRE / self.metres, self.min_depth)

    def keys(self) -> Array:
        """The onsets as framed keys of the `SCALE`."""
        onset = self.filling.onset
        return SCALE.framed_keys(Grid(onset, onset == np.inf), self.terrain.frame)

    def ponds(self, rain: float) -> Ponds:
        """Several things are often asked of one rain, so the last is kept."""
        last = self._last
        if last is None or last.rain != rain:
            self._last = last = Ponds(self.filling, rain, self.min_size)
        return last
