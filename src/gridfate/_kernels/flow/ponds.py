"""Ponds within ponds: their tree, the water that they hold, and the rain at which each fills.

Pond 0 is all that lies off the map. The pits' own ponds follow, numbered as their catchments are,
and then each pond that two others make.
"""

import math
from typing import NamedTuple

from gridfate._compile.hints import prefetch
from gridfate._compile.jit import helper, kernel
from gridfate._kernels.buffers import Amounts, NodeIds
from gridfate._kernels.heap import Heap, pop, push
from gridfate._kernels.union_find import find


class Merges(NamedTuple):
    """For each pass in order: the ponds on its two sides, the one that they make, and its height.

    That one is pond 0 if either side is. A spare, infinite height comes last.
    """

    one: NodeIds
    other: NodeIds
    merged: NodeIds
    height: Amounts


class Bed(NamedTuple):
    """The cells that water can cover, from the lowest up. One `area` may stand for all."""

    height: Amounts
    catchment: NodeIds
    area: Amounts


class Water(NamedTuple):
    """Each pond's surface, and what lies under it. All start as zeros."""

    level: Amounts
    area: Amounts
    volume: Amounts


class Tree(NamedTuple):
    """For each pond: the one that it is part of, that one's other part, and where it spills to."""

    above: NodeIds
    sibling: NodeIds
    beyond: NodeIds  # The catchment across its pass.
    capacity: Amounts


class Inflow(NamedTuple):
    """Each pond's `volume` at some `rain`, and the `rate` at which that grows from then on."""

    rain: Amounts
    volume: Amounts
    rate: Amounts


class Spills(NamedTuple):
    """The rain at which each pond is `full`, and the `heir` to which it then hands its inflow.

    Each heir has a linked list of those ponds, from its `first` through each `later` one, to 0.
    """

    full: Amounts
    heir: NodeIds
    first: NodeIds
    later: NodeIds


@kernel
def nest(count: int, first: NodeIds, second: NodeIds, parent: NodeIds, merges: Merges) -> int:
    """Fill in the ponds of `merges`, for passes between `count` catchments. Return how many."""
    for link in range(len(first)):
        one, other = find(parent, first[link]), find(parent, second[link])
        merged = count if min(one, other) > 0 else 0
        merges.one[link], merges.other[link], merges.merged[link] = one, other, merged
        parent[one] = parent[other] = merged
        count += merged > 0
    return count


@kernel
def add_runoff(catchment: NodeIds, shed: Amounts, totals: Amounts) -> None:
    """Add what each cell sheds to its catchment's total. One amount may stand for all."""
    step, quarter = min(len(shed) - 1, 1), (len(catchment) + 3) // 4
    for start in range(quarter):  # Neighbours share a total, and each would wait for the last.
        for lane in range(4):
            cell = start + lane * quarter
            if cell < len(catchment):
                totals[catchment[cell]] += shed[cell * step]


@helper
def _volume_at(water: Water, pond: int, level: float) -> float:
    volume: float = water.volume[pond] + water.area[pond] * (level - water.level[pond])
    return volume


@helper
def _cover(water: Water, pond: int, level: float, area: float) -> None:
    """Raise a pond to a level, at which it spreads over a further area."""
    water.volume[pond], water.level[pond] = _volume_at(water, pond, level), level
    water.area[pond] += area


@kernel
def rise(
    link: int,
    cell: int,
    merges: Merges,
    bed: Bed,
    parent: NodeIds,
    water: Water,
    levels: Amounts,
    catchments: NodeIds,
    ponds: NodeIds,
    volumes: Amounts,
) -> tuple[int, int]:
    """For ascending levels over some catchments, find the pond that is there and its volume.

    A pond that has merged keeps its capacity as its volume. It takes and returns the next pass,
    `link`, and the next `cell` of the bed.
    """
    step = min(len(bed.area) - 1, 1)
    for at in range(len(levels)):
        while True:
            rim = merges.height[link]
            ground = bed.height[cell] if cell < len(bed.height) else math.inf
            if min(ground, rim) > levels[at]:
                break
            if ground < rim:
                _cover(water, find(parent, bed.catchment[cell]), ground, bed.area[cell * step])
                cell += 1
            else:
                merged = merges.merged[link]
                for part in (merges.one[link], merges.other[link]):
                    if part:
                        _cover(water, part, rim, 0.0)
                        parent[part] = merged
                    if merged:
                        _cover(water, merged, rim, water.area[part])
                        water.volume[merged] += water.volume[part]
                link += 1
        ponds[at] = find(parent, catchments[at])
        volumes[at] = _volume_at(water, ponds[at], levels[at])
    return link, cell


@kernel
def pour(bed: Bed, pond_of: NodeIds, volumes: Amounts, water: Water) -> None:
    """Raise each pond to the highest of its cells that a volume of water reaches."""
    step = min(len(bed.area) - 1, 1)
    for cell in range(len(bed.height)):
        pond = pond_of[bed.catchment[cell]]
        if _volume_at(water, pond, bed.height[cell]) <= volumes[pond]:
            _cover(water, pond, bed.height[cell], bed.area[cell * step])


@helper
def _volume_by(inflow: Inflow, pond: int, rain: float) -> float:
    volume: float = inflow.volume[pond] + inflow.rate[pond] * (rain - inflow.rain[pond])
    return volume


@helper
def _speed_up(inflow: Inflow, pond: int, rain: float, rate: float) -> None:
    inflow.volume[pond], inflow.rain[pond] = _volume_by(inflow, pond, rain), rain
    inflow.rate[pond] += rate


@helper
def _rain_for(inflow: Inflow, pond: int, volume: float) -> float:
    """When a pond would reach a volume, if its rate stayed as it is."""
    if inflow.rate[pond] == 0:
        return math.inf
    rain: float = inflow.rain[pond] + max(volume - inflow.volume[pond], 0.0) / inflow.rate[pond]
    return rain


@helper
def _schedule(heap: Heap, size: int, tree: Tree, inflow: Inflow, pond: int) -> int:
    """Queue the rain at which a pond will be full. One with no room is so at once, even if dry."""
    has_room = inflow.volume[pond] < tree.capacity[pond]
    rain = _rain_for(inflow, pond, tree.capacity[pond]) if has_room else inflow.rain[pond]
    return push(heap, size, rain, pond) if pond and rain < math.inf else size


@kernel
def schedule_pits(count: int, heap: Heap, tree: Tree, inflow: Inflow) -> int:
    """Start a heap with the ponds of `count` catchments, and return its size."""
    size = 0
    for pond in range(count):
        size = _schedule(heap, size, tree, inflow, pond)
    return size


@kernel
def fill(
    size: int,
    most: int,
    heap: Heap,
    tree: Tree,
    inflow: Inflow,
    parent: NodeIds,
    last: NodeIds,
    spills: Spills,
) -> int:
    """Let the next ponds fill, in order of rain, and return the size of the heap.

    A full pond's `parent` is its heir, so `find` gives the pond where a catchment's water stays.
    Rates only grow, so a pond's earliest entry in the heap is its true one.
    """
    for _ in range(most):
        if size == 0:
            break
        rain, pond = heap.key[0], heap.item[0]
        size = pop(heap, size)
        for amounts in (inflow.rate, spills.full):
            prefetch(amounts, heap.item[0])
        for ponds in (parent, tree.above, tree.sibling, tree.beyond, spills.heir):
            prefetch(ponds, heap.item[0])
        if parent[pond] != pond:
            continue
        heir, sibling = tree.above[pond], tree.sibling[pond]
        if heir == 0 or parent[sibling] == sibling:
            heir = find(parent, tree.beyond[pond])
        parent[pond], spills.heir[pond], spills.full[pond] = heir, heir, rain
        if last[heir]:
            spills.later[last[heir]] = pond
        else:
            spills.first[heir] = pond
        last[heir] = pond
        _speed_up(inflow, heir, rain, inflow.rate[pond])
        size = _schedule(heap, size, tree, inflow, heir)
    return size


@kernel
def time_volumes(
    ponds: NodeIds, amounts: Amounts, spills: Spills, rates: Amounts, inflow: Inflow
) -> None:
    """Turn volumes, which ascend within each pond, into the rain from which it holds more.

    It plays each pond's inflow again from the start, and uses up `spills.first`. `rates` are those
    that full ponds handed on.
    """
    for at in range(len(ponds)):
        pond = ponds[at]
        giver = spills.first[pond]
        while giver and _volume_by(inflow, pond, spills.full[giver]) <= amounts[at]:
            _speed_up(inflow, pond, spills.full[giver], rates[giver])
            giver = spills.first[pond] = spills.later[giver]
        amounts[at] = min(_rain_for(inflow, pond, amounts[at]), spills.full[pond])
