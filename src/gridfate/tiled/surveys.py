"""Survey the tiles of a drainage: all of them, or only as many as one walk needs."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from gridfate.grid import Array, Mask
from gridfate.tiled import tile
from gridfate.tiled.seams import Seams
from gridfate.tiled.tile import TileSurvey
from gridfate.tiled.tiling import Step, Tiling


class Extent(NamedTuple):
    """The seams between some tiles. Of all tiles, those on its `fringe` may have others beyond."""

    seams: Seams
    fringe: Mask


class Surveys:
    """No tile is surveyed twice. `doubt` is shown the seams of the whole raster."""

    def __init__(
        self,
        tiling: Tiling,
        tiles: Step,
        wrap: tuple[int, ...],
        doubt: Callable[[Seams], None] | None,
    ) -> None:
        self._tiling, self._wrap, self._doubt = tiling, wrap, doubt
        self._survey = Step(tile.survey, tiles)
        self._some: dict[int, TileSurvey] = {}
        self.complete: Seams | None = None

    def _joined(self, tiles: list[int]) -> Seams:
        some = self._some
        new = [at for at in tiles if at not in some]
        some |= zip(new, self._tiling.ask(self._survey, new), strict=True)
        none = TileSurvey(*(column[:0] for column in some[tiles[0]]))
        return Seams([some.get(at, none) for at in range(len(self._tiling))], self._tiling.shape)

    def whole(self) -> Seams:
        if self.complete is None:
            self.complete, self._some = self._joined(list(range(len(self._tiling)))), {}
            if self._doubt:
                self._doubt(self.complete)
        return self.complete

    def around(self, home: int) -> Iterator[Extent]:
        """One tile, then squares of tiles that double until they are the whole."""
        apart, reach = self._distances(home), 0
        while self.complete is None and reach < apart.max():
            yield Extent(self._joined(np.flatnonzero(apart <= reach).tolist()), apart >= reach)
            reach = 2 * reach or 1
        yield Extent(self.whole(), np.zeros(len(apart), np.bool_))

    def _distances(self, home: int) -> Array:
        """In a king's moves, from one tile to each."""
        layout, gaps = self._tiling.layout, []
        for axis, at in enumerate(divmod(home, layout[1])):
            gap = np.abs(np.arange(layout[axis]) - at)
            gaps.append(np.minimum(gap, layout[axis] - gap) if axis in self._wrap else gap)
        return np.asarray(np.maximum.outer(*gaps).ravel())
