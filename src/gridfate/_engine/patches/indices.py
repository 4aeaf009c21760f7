"""The sums behind the connectivity indices PC and IIC, with no table of all pairs of patches."""

from itertools import pairwise
from typing import Literal

import numpy as np

from gridfate import runtime
from gridfate._base.result import lazy
from gridfate._compile import jit
from gridfate._engine.patches.links import FEWER_LINKS, Links, groups_of
from gridfate._kernels.patches import likeliest
from gridfate._kernels.patches.likeliest import Graph, Paths, Subtrees
from gridfate.errors import InputError
from gridfate.grid import Array

MOST_STEPS = 10**10
# Sums are made batch by batch, so these must not depend on the machine.
BATCH_STEPS = 1 << 19
MOST_BATCHES = 1024


class Indices:
    """A graph whose nodes are renumbered group by group, so that a search stays in cache."""

    def __init__(self, links: Links, chance: Array, areas: Array) -> None:
        group = groups_of(links.a, links.b, len(areas))[1:]
        order = np.argsort(group, kind="stable")
        self._node = np.argsort(order).astype(np.int32)
        ends = self._node[np.concatenate([links.a, links.b]) - 1]
        by_end = np.argsort(ends, kind="stable")
        bounds = np.cumsum(np.bincount(ends + 1, minlength=len(areas) + 1))
        linked = np.roll(ends, len(chance))[by_end]
        row = (by_end % max(len(chance), 1)).astype(np.int32)
        self._graph = Graph(bounds, linked, chance[row], row, areas[order])
        self._groups = np.cumsum(np.bincount(group, minlength=1))  # Where each begins.
        self._sizes = np.diff(self._groups)
        self._links = np.diff(bounds[self._groups]) / 2  # In each group.

    @lazy
    def likeliest(self) -> float:
        """PC's numerator: over all ordered pairs, both areas times the best path's probability."""
        self._check("the indices", self._links)
        reached, _ = self._sum_likeliest(self._links, None)
        return float((self._graph.area * (self._graph.area + reached)).sum())

    @lazy
    def fewest(self) -> float:
        """IIC's numerator: over all ordered pairs, both areas divided by 1 + the fewest links."""
        self._check("the indices", self._links)
        jit.expect((self._sizes * (self._links + 3)).sum() / 2)
        parts = runtime.in_parallel(
            "counting links",
            lambda part: self._sum_fewest(np.arange(part.start, part.stop))[0],
            self._batches(self._links),
        )
        return float((self._graph.area * np.concatenate(parts)).sum())

    def shares(self) -> tuple[Array, Array, Array]:
        """What `likeliest` loses without each patch: within it, to and from it, and through it."""
        area = self._graph.area
        reached, losses = self._sum_likeliest(self._removal_steps("importance"), "patches")
        return (area * area)[self._node], (2 * area * reached)[self._node], losses[self._node]

    def link_losses(self) -> Array:
        """What `likeliest` loses without each link."""
        return self._sum_likeliest(self._removal_steps("the importance of links"), "links")[1]

    def _removal_steps(self, what: str) -> Array:
        """A node is searched again for each that is before it on its path."""
        jit.expect(self._links.sum() + 2 * len(self._node))
        steps = self._links * np.maximum(self._sum_fewest(self._groups[:-1])[1], 1)
        self._check(what, steps)
        return np.asarray(steps)

    def _check(self, what: str, steps: Array) -> None:
        """Refuse too much work. `steps` has the work of one search in each group."""
        work = self._sizes * steps
        if work.sum() > MOST_STEPS:
            worst = work.argmax()
            raise InputError(
                f"{what} would take {work.sum():.1e} steps, and the limit is {MOST_STEPS:.0e}: one "
                f"group has {self._sizes[worst]:,} patches and {self._links[worst]:,.0f} links. ",
                *FEWER_LINKS,
            )

    def _batches(self, steps: Array) -> list[slice]:
        done = np.cumsum(np.repeat(steps + 1, self._sizes))
        done //= max(BATCH_STEPS, done.max(initial=0) / MOST_BATCHES)
        cuts = [0, *(np.flatnonzero(np.diff(done)) + 1).tolist(), len(done)]
        return [slice(*pair) for pair in pairwise(cuts)]

    def _sum_fewest(self, sources: Array) -> tuple[Array, Array]:
        queue, hops = np.zeros((2, len(self._node)), np.int32)
        reached, depth = np.empty((2, len(sources)))
        likeliest.sum_fewest(sources, self._graph, queue, hops, reached, depth)
        return reached, depth

    def _sum_likeliest(
        self, steps: Array, removing: Literal["patches", "links"] | None
    ) -> tuple[Array, Array]:
        jit.expect(3 * (self._sizes * (steps + 2)).sum())
        nodes = len(self._node)
        count = {"patches": nodes, "links": len(self._graph.row) // 2, None: 0}[removing]
        reached, losses = np.empty(nodes), np.zeros(count)

        def run(part: slice) -> tuple[Array, Array]:
            paths = Paths(np.zeros(nodes), *np.zeros((5, nodes + 1), np.int32))
            subtrees = Subtrees(np.empty(nodes), *np.empty((4, nodes), np.int32))
            lost, tables = np.zeros(count), (self._graph, paths, subtrees, reached)
            likeliest.sum_likeliest(part.start, part.stop, *tables, removing == "links", lost)
            return np.flatnonzero(lost), lost[lost != 0]

        stage = f"removing {removing}" if removing else "following paths"
        for which, lost in runtime.in_parallel(stage, run, self._batches(steps)):
            losses[which] += lost
        return reached, losses
