"""One sweep over many tiles: each is swept alone, and their outlines are joined on the client.

The plan follows Barnes (2016), doi:10.1016/j.cageo.2016.07.001, with a merge tree for the rims.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from gridfate import runtime
from gridfate._base.result import lazy
from gridfate._compile import jit
from gridfate._engine.sorting import gather, stable_order
from gridfate._engine.sweep.moments import Moments
from gridfate._engine.sweep.sweep import joined, merge_tree
from gridfate._kernels import union_find
from gridfate._kernels.sweep.merges import Saddles
from gridfate.grid import Array, index_type
from gridfate.tiled.outlines import Outline, SweptTile
from gridfate.tiled.tiling import Each, Step, Tiling


class Rims:
    """The ports of all tiles, numbered on from tile to tile, and the `links` that merge them.

    `inner` has the keys at which ports would merge if each tile stood alone. `lines` has the
    keys and the ports of each of `Tiling.lines`.
    """

    def __init__(self, tiling: Tiling, outlines: Sequence[Outline], connectivity: int) -> None:
        starts = np.cumsum([0, *(outline.port_count for outline in outlines)])
        self.count, self.index = int(starts[-1]), index_type(2 * int(starts[-1]))
        self._starts = starts = starts.astype(self.index)
        numbered = list(zip(outlines, starts, strict=False))
        inner = joined(
            [
                links._replace(first=links.first + start, second=links.second + start)
                for (*_, links, _), start in numbered
            ]
        )
        keys = tiling.lines([outline.keys for outline in outlines])
        ports = tiling.lines([[side + start for side in own.ports] for own, start in numbered])
        self.links = self._spanning(joined([inner, *_across(tiling, keys, ports, connectivity)]))
        self.inner, self.lines = inner.key, list(zip(keys, ports, strict=True))
        apart = sum(outline.pieces for outline in outlines)
        self.pieces = apart + len(inner.key) - len(self.links.key)

    def _spanning(self, links: Saddles) -> Saddles:
        jit.expect(4 * len(links.key))
        order = stable_order(links.cell)
        order = order[stable_order(gather(links.key, order))]
        state = np.zeros(self.count, np.bool_), np.arange(self.count, dtype=self.index)
        verdict = np.empty(len(order), np.uint8)
        for part in runtime.in_turn("joining tiles", runtime.slices(0, len(order))):
            union_find.choose_links(order[part], links.first, links.second, *state, verdict)
        order = order[verdict[order] == union_find.NEEDED]
        return Saddles(*(gather(column, order) for column in links))

    @lazy
    def tree(self) -> Array:
        return merge_tree(self.links.first, self.links.second, self.count)

    def of_tile(self, tile: int) -> slice:
        return slice(self._starts[tile], self._starts[tile + 1])

    def dealt(self, by_port: Any) -> Each:
        """Each tile's share of an array."""
        return Each(np.split(by_port, self._starts[1:-1]))


def _across(
    tiling: Tiling, keys: list[Array], ports: list[Array], connectivity: int
) -> Iterator[Saddles]:
    """A link for each two present cells that are neighbours across a seam."""
    strides, absent = (tiling.shape[1], 1), np.iinfo(keys[0].dtype).max
    whole, early, late = slice(None), slice(-1), slice(1, None)
    shifts = [(whole, whole), (early, late), (late, early)][: 1 if connectivity == 4 else 3]
    for axis, (starts, ends) in enumerate([(0, 1), (2, 3)]):
        along = np.arange(tiling.shape[1 - axis], dtype=np.int64) * strides[1 - axis]
        for seam, edge in enumerate(tiling.edges[axis][1:-1].tolist()):
            before = Moments(keys[ends][seam], along + (edge - 1) * strides[axis])
            after = Moments(keys[starts][seam + 1], along + edge * strides[axis])
            for one, other in shifts:
                key, cell = before.at(one).later(after.at(other))
                links = key, cell, ports[ends][seam, one], ports[starts][seam + 1, other]
                yield Saddles(*(column[key < absent] for column in links))


def _with_outline(tile: SweptTile, answer: Any = None) -> tuple[Outline, Any]:
    return tile.outline(), answer


class TiledSweep:
    """A step that makes each tile's framed keys, swept. `tile` is the step of its `SweptTile`."""

    def __init__(self, tiling: Tiling, keys: Step, key_type: Any, connectivity: int) -> None:
        self.tiling, self.keys = tiling, keys
        self.key_type, self.connectivity = key_type, connectivity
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
