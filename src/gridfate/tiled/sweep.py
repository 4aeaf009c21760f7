"""One sweep over many tiles: each is swept alone, and their outlines are joined on the client.

The plan follows Barnes (2016), doi:10.1016/j.cageo.2016.07.001, with a merge tree for the rims.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from gridfate._base.result import lazy
from gridfate._compile import jit
from gridfate._engine.sweep.keyed_cells import KeyedCells
from gridfate._engine.sweep.sweep import joined, merge_order, merge_tree, spanning_forest
from gridfate._kernels.sweep.merges import Saddles
from gridfate.grid import Array, index_type
from gridfate.tiled.outlines import Outline, SweptTile
from gridfate.tiled.tiling import Each, Step, Tiling


class Rims:
    """The minimum spanning forest, `links`, of all tiles' ports: the basins that reach their rims.

    Ports are numbered on from tile to tile. `inner` has the keys at which they would merge if each
    tile stood alone. `lines` has the keys and the ports of each of `Tiling.lines`.
    """

    def __init__(self, tiling: Tiling, outlines: Sequence[Outline], connectivity: int) -> None:
        starts = np.cumsum([0, *(outline.port_count for outline in outlines)])
        self.count = int(starts[-1])
        self._starts = starts = starts.astype(index_type(2 * self.count))
        numbered = list(zip(outlines, starts, strict=False))
        inner = joined([_renumbered(outline.links, start) for outline, start in numbered])
        keys = tiling.lines([outline.keys for outline in outlines])
        ports = tiling.lines([[side + start for side in own.ports] for own, start in numbered])
        links = joined([inner, *_across(tiling, keys, ports, connectivity)])
        jit.expect(4 * len(links.key))
        self.links = spanning_forest("joining tiles", links, merge_order(links), self.count)
        self.inner, self.lines = inner.key, list(zip(keys, ports, strict=True))
        apart = sum(outline.pieces for outline in outlines)
        self.pieces = apart + len(inner.key) - len(self.links.key)

    @lazy
    def tree(self) -> Array:
        return merge_tree(self.links.first, self.links.second, self.count)

    def of_tile(self, tile: int) -> slice:
        return slice(self._starts[tile], self._starts[tile + 1])

    def dealt(self, by_port: Any) -> Each:
        """Each tile's share of an array."""
        return Each(np.split(by_port, self._starts[1:-1]))


def _renumbered(links: Saddles, start: int) -> Saddles:
    return links._replace(first=links.first + start, second=links.second + start)


def _across(
    tiling: Tiling, keys: list[Array], ports: list[Array], connectivity: int
) -> Iterator[Saddles]:
    """A link for each two present cells that are neighbours across a seam."""
    strides, absent = (tiling.shape[1], 1), np.iinfo(keys[0].dtype).max
    whole, early, late = slice(None), slice(-1), slice(1, None)
    diagonals = [(early, late), (late, early)] if connectivity == 8 else []
    for axis, (starts, ends) in enumerate([(0, 1), (2, 3)]):
        along = np.arange(tiling.shape[1 - axis], dtype=np.int64) * strides[1 - axis]
        for seam, edge in enumerate(tiling.edges[axis][1:-1].tolist()):
            before = KeyedCells(keys[ends][seam], along + (edge - 1) * strides[axis])
            after = KeyedCells(keys[starts][seam + 1], along + edge * strides[axis])
            for one, other in [(whole, whole), *diagonals]:
                key, cell = before.at(one).later(after.at(other))
                links = key, cell, ports[ends][seam, one], ports[starts][seam + 1, other]
                yield Saddles(*(column[key < absent] for column in links))


def _with_outline(tile: SweptTile, answer: Any = None) -> tuple[Outline, Any]:
    return tile.outline(), answer


class TiledSweep:
    """Sweeps each tile's framed `keys`, and joins the results. `tile` makes its `SweptTile`."""

    def __init__(self, tiling: Tiling, keys: Step, key_type: Any, connectivity: int) -> None:
        self.tiling, self.key_type, self.connectivity = tiling, key_type, connectivity
        self.tile = Step(SweptTile, keys, tiling.windows, connectivity)
        self._rims: Rims | None = None

    def ask(self, step: Step | None, tiles: Sequence[int] | None = None) -> list[Any]:
        """As `Tiling.ask`. The first call outlines every tile too, and so saves a pass."""
        if self._rims is not None and step is not None:
            return self.tiling.ask(step, tiles)
        both = self.tiling.ask(Step(_with_outline, self.tile, step))
        self._rims = Rims(self.tiling, [outline for outline, _ in both], self.connectivity)
        return [both[at][1] for at in (range(len(both)) if tiles is None else tiles)]

    @property
    def rims(self) -> Rims:
        if self._rims is None:
            self.ask(None)
        assert self._rims is not None
        return self._rims
