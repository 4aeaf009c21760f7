"""One depth of rain on distinct heights, in exact fractions. Nothing here comes from the package.

A *pond* is a set of pits. The pit ``None`` is all that lies off the map.
"""

import math
from fractions import Fraction

from support.oracles import neighbours
from support.river_oracles import rim, steepest


class Simulation:
    """Pour all the rain into the pits, and then let ponds spill until none is too full."""

    def __init__(self, heights, shed, sides, outlets=frozenset(), culverts=()):
        """`shed` is each cell's volume of water."""
        self.heights, self.area = heights, Fraction(math.prod(sides(0)))
        edge = rim(heights)

        def pit_of(cell):
            ahead = steepest(heights, cell, sides)
            if cell in outlets or (ahead is None and cell in edge):
                return None
            return cell if ahead is None else pit_of(ahead)

        self.pit = {cell: pit_of(cell) for cell in heights}
        pairs = [(a, b) for a in heights for b in neighbours(a, 8) if b in heights]
        pairs += [*culverts, *(pair[::-1] for pair in culverts), *((cell, None) for cell in edge)]
        self.ways = sorted((pair for pair in pairs if pair[0] in heights), key=self.order)
        self.water = {frozenset([pit]): 0 for pit in self.pit.values() if pit}
        self.overflow, self.gone = dict.fromkeys(self.water, 0), 0
        for cell in heights:
            self.pour(self.pit[cell], shed[cell])
        while self.merge() or self.spill():
            pass

    def order(self, pair):
        return sorted((self.heights.get(cell, -math.inf) for cell in pair), reverse=True)

    def pond_of(self, cell):
        return next((pond for pond in self.water if self.pit.get(cell) in pond), None)

    def cells(self, pond):
        return [cell for cell in self.heights if self.pit[cell] in pond]

    def way_out(self, pond):
        return next(
            w for w in self.ways if self.pit[w[0]] in pond and self.pit.get(w[1]) not in pond
        )

    def volume(self, pond, level):
        return self.area * sum(max(level - self.heights[cell], 0) for cell in self.cells(pond))

    def capacity(self, pond):
        return self.volume(pond, self.order(self.way_out(pond))[0])

    def is_full(self, pond):
        return self.water[pond] >= self.capacity(pond)

    def pour(self, cell, volume):
        if pond := self.pond_of(cell):
            self.water[pond] += volume
        else:
            self.gone += volume

    def merge(self):
        for pond in filter(self.is_full, self.water):
            other = self.pond_of(self.way_out(pond)[1])
            if other and self.is_full(other) and self.way_out(other) == self.way_out(pond)[::-1]:
                self.water[pond | other] = self.water.pop(pond) + self.water.pop(other)
                self.overflow[pond | other] = 0
                return True
        return False

    def spill(self):
        for pond in self.water:
            if (spare := self.water[pond] - self.capacity(pond)) > 0:
                self.water[pond] -= spare
                self.overflow[pond] += spare
                self.pour(self.way_out(pond)[1], spare)
                return True
        return False

    def level(self, pond):
        """The lowest cells share the water, and too few of them would stand higher."""
        beds = sorted(map(self.heights.get, self.cells(pond)))
        spread = self.water[pond] / self.area
        return min((spread + sum(beds[:count])) / count for count in range(1, len(beds) + 1))

    def depths(self):
        levels = {cell: self.level(pond) for pond in self.water for cell in self.cells(pond)}
        return {cell: max(levels.get(cell, own) - own, 0) for cell, own in self.heights.items()}

    def first_reached(self, cell, listed):
        pond = self.pond_of(cell)
        while pond and pond not in listed:
            pond = self.pond_of(self.way_out(pond)[1]) if self.is_full(pond) else None
        return pond
