"""The ponds at one depth of rain: their levels, their table, and the ways between them."""

from typing import Any

import numpy as np

from gridfate import runtime
from gridfate._base.result import lazy, table
from gridfate._engine.flow.filling import Filling, times_rain
from gridfate._engine.flow.network import Network
from gridfate._engine.flow.terrain import as_reals
from gridfate._engine.sweep.water import depth_type
from gridfate.encodings import PIT
from gridfate.grid import Array, Mask


class Ponds:
    """Arrays are by pond of the `Nesting`. `pond_of` gives the one that each is now part of.

    Those with `min_size` wet cells or more are *listed*, and only they have a `number` above 0.
    """

    def __init__(self, filling: Filling, rain: float, min_size: int) -> None:
        self.rain, self._filling, self._min_size = rain, filling, min_size
        self._nesting = nesting = filling.nesting
        self._settled = min(rain, filling.end)
        self._own = np.arange(nesting.count, dtype=nesting.index)
        self.pond_of = nesting.greatest_above(self._own * (filling.start <= self._settled))
        self._is_full = (filling.full <= self._settled) & (self.pond_of == self._own)
        self.volume = np.where(self.pond_of == self._own, filling.volumes(self._settled), 0)

    @lazy
    def level(self) -> Array:
        """That of the water over each pond or catchment, which off the map is -inf."""
        levels = self._nesting.levels(self.pond_of, self.volume)
        return np.where(self._is_full, self._nesting.rim, levels)[self.pond_of]

    def depths(self, where: Any) -> Array:
        """Of the water on some cells. `where` indexes the grid."""
        terrain = self._nesting.terrain
        depths: Array = self.level.take(self._nesting.catchment[where])
        depths -= as_reals(terrain.scale, terrain.frame.inside(terrain.key)[where])
        return np.asarray(np.maximum(depths, 0, out=depths))

    def depth(self) -> Array:
        terrain, _ = self._nesting.terrain, self.level  # Once, before the threads need it.
        shape = terrain.frame.shape
        depth = runtime.empty(shape[0] * shape[1], depth_type(terrain.scale.dtype)).reshape(shape)

        def fill(rows: slice) -> None:
            with np.errstate(over="ignore"):
                depth[rows] = self.depths(rows)

        runtime.in_parallel("measuring", fill, runtime.row_slices(shape))
        return depth

    @lazy
    def _wet(self) -> tuple[Array, Array]:
        """The wet cells by their places in the bed, and the pond on each."""
        wet = np.flatnonzero(self._filling.onsets <= self._settled).astype(self._nesting.index)
        return wet, self.pond_of[self._nesting.bed.catchment[wet]]

    @lazy
    def _sizes(self) -> Array:
        return np.bincount(self._wet[1], minlength=self._nesting.count)

    @lazy
    def _listed(self) -> tuple[Array, Array]:
        """The listed ponds in row-major order of their deepest cells, and those in the bed."""
        nesting, (wet, ponds) = self._nesting, self._wet
        deepest = np.full(nesting.count, len(nesting.cells), nesting.index)
        np.minimum.at(deepest, ponds, wet)
        listed = np.flatnonzero(self._sizes >= self._min_size)
        listed = listed[np.argsort(nesting.cells[deepest[listed]])]
        return listed, deepest[listed]

    @lazy
    def number(self) -> Array:
        number, (listed, _) = np.zeros_like(self._own), self._listed
        number[listed] = np.arange(1, len(listed) + 1)
        return number

    @lazy
    def _next(self) -> Array:
        """The pond that each full one spills into. Any other is its own."""
        return np.where(self._is_full, self.pond_of[self._nesting.beyond], self._own)

    @lazy
    def _overflow(self) -> Array:
        network = Network.of_graph(self._next)
        shed = np.bincount(self.pond_of, self._filling.shed, len(self._own))
        arrived = times_rain(network.accumulate(shed), self.rain)
        spare = arrived - network.accumulate(self.volume.copy())
        return np.where(self._is_full, np.maximum(spare, 0), 0)

    @lazy
    def _first_listed(self) -> Array:
        """For each pond, the number of the first listed one that its water reaches, or 0."""
        network = Network.of_graph(np.where(self.number > 0, self._own, self._next))
        return network.inherit(self.number.copy())[self.pond_of]

    def table(self) -> Array:
        """`Ponding.ponds_at`, with volumes as areas times heights."""
        nesting, (listed, deepest), (wet, ponds) = self._nesting, self._listed, self._wet
        frame, sizes, area = nesting.terrain.frame, self._sizes, nesting.bed.area
        areas = sizes * area[0] if len(area) == 1 else np.bincount(ponds, area[wet], len(sizes))
        row, col = np.divmod(nesting.cells[deepest], max(frame.shape[1], 1))
        spill_row, spill_col = frame.unflat(nesting.spill[listed])
        volume, overflow = self.volume[listed], self._overflow[listed]
        return table(
            pond=self.number[listed],
            row=row,
            col=col,
            level=self.level[listed],
            depth=np.maximum(self.level[listed] - nesting.bed.height[deepest], 0),
            size=sizes[listed],
            area=areas[listed].astype(np.float64),
            volume=volume,
            capacity=self._filling.capacity[listed],
            spill_row=spill_row,
            spill_col=spill_col,
            inflow=volume + overflow,
            overflow=overflow,
            downstream=self._first_listed[self._next[listed]] * (overflow > 0),
        )

    def labels(self) -> Array:
        """A raster of the listed ponds' numbers, on their wet cells."""
        numbers, (wet, ponds) = np.zeros_like(self._nesting.cells), self._wet
        numbers[wet] = self.number[ponds]
        return self._filling.spread(numbers, 0)

    def catchments(self) -> Array:
        return np.asarray(self._first_listed[self._nesting.catchment])

    def ways(self, most: int) -> tuple[Array, Array]:
        """The steps of the overflow of the largest listed ponds, as two arrays of framed cells.

        They cross a pond that is not listed in a straight line, and stop at those that are.
        """
        nesting, is_listed = self._nesting, self.number > 0
        frame, pits, inner = nesting.terrain.frame, nesting.pits, nesting.inner
        spilling = np.flatnonzero(is_listed & (self._overflow > 0))
        fed = np.zeros_like(self._own)
        fed[spilling[np.argsort(-self.volume[spilling], kind="stable")[:most]]] = 1
        passing: Mask = self._is_full & (Network.of_graph(self._next).accumulate(fed) > 0)
        crossing = passing & (nesting.outer > 0)
        outer = nesting.outer[crossing]

        network = Network.of_grid(pits.code.reshape(-1, frame.width))
        flow = np.zeros(frame.size, frame.index)
        flow[outer] = flow[inner[passing & is_listed]] = 1
        frame.inside(network.accumulate(flow))[self.labels() > 0] = 0
        cells = np.flatnonzero(flow)
        ponds = self.pond_of[pits.catchment[cells]]
        onward = (pits.code[cells] == PIT) & passing[ponds]
        ahead = np.where(onward, inner[ponds], network.successors(cells))
        return np.append(cells, inner[crossing]), np.append(ahead, outer)
