"""Survey the tiles of a drainage: all of them, or only as many as one walk needs."""

from collections.abc import Callable, Iterator

import numpy as np

from gridfate.grid import Array, Mask
from gridfate.tiled.seams import Seams
from gridfate.tiled.tile import Tile, TileSurvey
from gridfate.tiled.tiling import Step, Tiling

Check = Callable[[Seams], None] | None


class Surveys:
    """Each tile's `TileSurvey`, made at most once. `check` is shown the whole raster's seams."""

    def __init__(self, tiling: Tiling, tiles: Step, wrap: tuple[int, ...], check: Check) -> None:
        self._tiling, self._wrap, self._check = tiling, wrap, check
        self._survey = Step(Tile.survey, tiles)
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
            if self._check:
                self._check(self.complete)
        return self.complete

    def around(self, home: int) -> Iterator[tuple[Seams, Mask]]:
        """The seams of ever larger squares of tiles, with a mask of the tiles not well inside."""
        apart, reach = self._distances(home), 0
        while self.complete is None and reach < apart.max():
            yield self._joined(np.flatnonzero(apart <= reach).tolist()), apart >= reach
            reach = max(2 * reach, 1)
        yield self.whole(), np.zeros(len(apart), np.bool_)

    def _distances(self, home: int) -> Array:
        """The chessboard distance from one tile to each."""
        layout, gaps = self._tiling.layout, []
        for axis, at in enumerate(divmod(home, layout[1])):
            gap = np.abs(np.arange(layout[axis]) - at)
            gaps.append(np.minimum(gap, layout[axis] - gap) if axis in self._wrap else gap)
        return np.asarray(np.maximum.outer(*gaps).ravel())
