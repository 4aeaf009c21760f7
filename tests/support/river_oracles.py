"""Routing, gauges and streams, a cell at a time. Nothing here comes from the package.

`heights` maps each cell with data to its height, and `arrows` to its step: ``None`` for a pit.
`sides` gives the height and the width of the cells of a row.
"""

import heapq
import math
from fractions import Fraction

from support.oracles import cells_of, neighbours, pieces, walk

ANTICLOCKWISE = [(0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1), (1, 0), (1, 1)]


def after(cell, step):
    return cell[0] + step[0], cell[1] + step[1]


def distance(cell, other, sides, periods=(math.inf, math.inf)):
    """The shorter way round, along axes that have a period."""
    gaps = [abs(there - here) for here, there in zip(cell, other, strict=True)]
    gaps = [min(gap, period - gap) for gap, period in zip(gaps, periods, strict=True)]
    return math.hypot(*(gap * side for gap, side in zip(gaps, sides(cell[0]), strict=True)))


def rim(cells, connectivity=8):
    return {cell for cell in cells if any(n not in cells for n in neighbours(cell, connectivity))}


def priority_flood(heights, outlets):
    """Let water in from the lowest way out, and raise each cell to the level that reaches it."""
    filled = {cell: heights[cell] for cell in rim(heights) | outlets}
    queue = sorted((level, cell) for cell, level in filled.items())
    while queue:
        level, cell = heapq.heappop(queue)
        for other in (neighbours(cell, 8) & heights.keys()).difference(filled):
            filled[other] = max(level, heights[other])
            heapq.heappush(queue, (filled[other], other))
    return filled


def steps_from(start, cells):
    """The fewest moves from `start` to each of `cells` that it can reach through them."""
    found, front, moves = {}, set(start), 1
    while front:
        found |= dict.fromkeys(front, moves)
        front = ({n for cell in front for n in neighbours(cell, 8)} & cells).difference(found)
        moves += 1
    return found


def flat_gradient(filled, flat):
    """Barnes, Lehman and Mulla's mask for one flat, with its level neighbours that drain."""
    level = filled[min(flat)]
    around = {n for cell in flat for n in neighbours(cell, 8)} - flat
    toward = steps_from({cell for cell in around if filled[cell] == level}, flat)
    high = {cell for cell in flat if any(filled[n] > level for n in neighbours(cell, 8))}
    away = steps_from(high, flat)
    top = max(away.values(), default=0)
    return {cell: 2 * toward[cell] + top - away.get(cell, top) for cell in toward}


def route(filled, outlets, sides, order=ANTICLOCKWISE):
    """The step of each cell, but ``"out"`` for one that drains off the map or into nodata."""
    arrows, edge = {}, rim(filled)
    for cell, level in filled.items():
        slopes = {
            step: Fraction(level - filled[other]) / Fraction(distance(cell, other, sides))
            for step in order
            if filled.get(other := after(cell, step), level) < level
        }
        if cell in outlets:
            arrows[cell] = None
        elif slopes:
            arrows[cell] = max(slopes, key=slopes.get)
        elif cell in edge:
            arrows[cell] = "out"
    sides_first = sorted(order, key=lambda step: 0 not in step)
    for flat in pieces(filled.keys() - arrows.keys(), 8):
        mask = flat_gradient(filled, flat)
        for cell in flat:
            arrows[cell] = min(sides_first, key=lambda step: mask.get(after(cell, step), math.inf))
    return arrows


def steepest(heights, cell, sides):
    """The neighbour to which a cell flows on the heights as they are, or ``None``."""
    lower = [
        n for step in ANTICLOCKWISE if heights.get(n := after(cell, step), math.inf) < heights[cell]
    ]
    return max(
        lower, key=lambda n: (heights[cell] - heights[n]) / distance(cell, n, sides), default=None
    )


def carve(heights, outlets, sides):
    """For distinct heights, the next cell of each. It is ``None`` where water leaves."""
    ahead = {cell: steepest(heights, cell, sides) for cell in heights}
    ways_out = rim(heights) | outlets

    def way_down(cell):
        return [cell] if ahead[cell] is None else [cell, *way_down(ahead[cell])]

    down = {cell: way_down(cell) for cell in heights}
    pit = {cell: None if way[-1] in ways_out else way[-1] for cell, way in down.items()} | {
        None: None
    }
    passes = [(cell, None) for cell in ways_out]
    passes += [
        (a, b) for a in heights for b in neighbours(a, 8) if heights.get(b, math.inf) < heights[a]
    ]
    passes.sort(key=lambda pair: (heights[pair[0]], heights.get(pair[1], -math.inf)))
    drained = {None}  # Prim's method, from off the map.
    while crossing := [
        pair for pair in passes if (pit[pair[0]] in drained) != (pit[pair[1]] in drained)
    ]:
        outer, inner = sorted(crossing[0], key=lambda cell: pit[cell] not in drained)
        ahead |= dict(zip(down[inner], [outer, *down[inner]], strict=False))
        drained.add(pit[inner])
    return ahead | dict.fromkeys(outlets)


def voids(missing, shape):
    border = rim(cells_of(shape))
    return {cell for piece in pieces(missing, 8) if not piece & border for cell in piece}


def nearest_height(cell, heights, sides):
    height, width = map(Fraction, sides(cell[0]))

    def away(other):
        return ((other[0] - cell[0]) * height) ** 2 + ((other[1] - cell[1]) * width) ** 2

    return heights[min(heights, key=lambda other: (away(other), heights[other]))]


def sea(heights, shape, level, place=None, connectivity=8):
    """A place, or else the nodata at the border, with the low cells that are joined to it."""
    low, border = {cell for cell in heights if heights[cell] <= level}, rim(cells_of(shape))
    if place is None:
        gaps = pieces(cells_of(shape) - heights.keys(), connectivity)
        place = {cell for piece in gaps if piece & border for cell in piece} | (low & border)
    return {cell for piece in pieces(low | place, connectivity) if piece & place for cell in piece}


def walks_of(arrows, shape, wrap=()):
    """Each cell's walk: to its sink, or once round its loop."""
    return {cell: walk(arrows, cell, shape, wrap)[0] for cell in arrows}


def catchments(walks):
    return {cell: {start for start, path in walks.items() if cell in path} for cell in walks}


def length(path, arrows, sides):
    return sum(distance(cell, after(cell, arrows[cell]), sides) for cell in path[:-1])


def snap(cell, areas, sides, radius, expected, periods):
    def misfit(other):
        if math.isnan(expected):
            return -areas[other]
        return max(areas[other] / expected, expected / areas[other])

    away = {other: distance(cell, other, sides, periods) for other in areas}
    near = [other for other in areas if away[other] <= radius]
    return min(near, key=lambda other: (misfit(other), away[other], other))


def strahler(stream, ahead, loops):
    """`ahead` maps each cell to the next, if it has one. A loop counts as one junction."""

    def order(cell):
        junction = loops.get(cell, {cell})
        entering = [order(other) for other in stream - junction if ahead.get(other) in junction]
        top = max(entering, default=1)
        return top + (entering.count(top) > 1)

    return {cell: order(cell) for cell in stream}


def reaches(stream, ahead, loops):
    """The cells of each reach, in order of their first: down to the first of the next."""
    inflows = [ahead.get(cell) for cell in stream]
    starts = {cell for cell in stream if inflows.count(cell) != 1}
    starts |= {min(loop) for loop in loops.values() if loop <= stream and not loop & starts}
    found = []
    for start in sorted(starts):
        found.append(cells := [start])
        while cells[-1] in ahead and (len(cells) == 1 or cells[-1] not in starts):
            cells.append(ahead[cells[-1]])
    return found
