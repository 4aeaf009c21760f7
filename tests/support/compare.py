"""Hold every member of a result against the oracles."""

import copy
import itertools
import math
from collections import Counter
from fractions import Fraction

import numpy as np
from hypothesis import settings

import gridfate as gf

from support import oracles

COMPASS = [(0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1)]


def fewer(times):
    """For a property whose examples are slow."""
    return settings(max_examples=max(settings().max_examples // times, 1))


def cells(mask):
    return set() if mask is None else set(map(tuple, np.argwhere(mask).tolist()))


def raster(values, shape, fill=0):
    return (
        np.array([values.get(c, fill) for c in np.ndindex(shape)], object).reshape(shape).tolist()
    )


def everything(result):
    """Every member of a result, as plain lists."""
    names = [name for name in dir(result) if not name.startswith("_")]
    members = {name: getattr(result, name) for name in names}
    return {n: np.asarray(m).tolist() for n, m in members.items() if not callable(m)}


def with_cells(events):
    """Each row as its time, its cell, and four sizes."""
    return [(row[0], row[1:-4], *row[-4:]) for row in events.tolist()]


def check_neck(neck, whole, parts, changed, connectivity):
    """For some choice of the two largest parts, the neck links them, touching both if any does."""

    def fits(one, other):
        def touches_both(cell):
            around = oracles.neighbours(cell, connectivity)
            return bool(around & one and around & other)

        if any(map(touches_both, whole & changed)):
            return touches_both(neck)
        # Cells that change together are taken in row-major order, so some prefix needs the neck.
        before = whole - {cell for cell in changed if cell >= neck}
        links = [oracles.joined(s, one, other, connectivity) for s in (before, before | {neck})]
        return links == [False, True]

    sizes = [len(part) for part in parts[:2]]
    pairs = [pair for pair in itertools.permutations(parts, 2) if list(map(len, pair)) == sizes]
    assert neck in whole & changed
    assert any(fits(*pair) for pair in pairs)


def check_history(result, states, shrinking, connectivity=4, min_size=1, places=()):
    """`states` maps each time, from the first on, to the cells present from then."""
    times = list(states)
    pieces = {t: oracles.pieces(states[t], connectivity, min_size) for t in times}
    steps = [
        (t, len(pieces[t]))
        for s, t in itertools.pairwise(times)
        if len(pieces[s]) != len(pieces[t])
    ]
    assert result.initial_count == len(pieces[times[0]])
    assert list(zip(result.times.tolist(), result.counts.tolist(), strict=True)) == steps
    for t in times:
        labels = {cell: label for label, piece in enumerate(pieces[t], 1) for cell in piece}
        assert result.count_at(t) == len(pieces[t])
        assert result.labels_at(t).tolist() == raster(labels, result.shape)

    largest = [max(map(len, pieces[t]), default=0) for t in times]
    assert result.largest_at(times[::-1]).tolist() == largest[::-1]
    assert result.largest_at(times[-1]) == largest[-1]

    weights = np.arange(math.prod(result.shape)).reshape(result.shape) / 4
    weighed = {row[1]: row for row in with_cells(result.weighted_events(weights))}
    marked = weights % 1 > 0.25
    as_mask, as_reals = result.weighted_events(marked), result.weighted_events(marked * 1.0)
    assert as_mask.dtype == as_reals.dtype
    assert as_mask.tolist() == as_reals.tolist()
    rows = with_cells(result.events)
    assert rows == sorted(rows)
    for s, t in itertools.pairwise(times):
        larger, smaller = (states[s], states[t]) if shrinking else (states[t], states[s])
        for whole, parts in oracles.events(larger, smaller, connectivity, min_size):
            [row] = [row for row in rows if row[0] == t and row[1] in whole]
            assert row[2:] == (len(whole), len(parts), len(parts[0]), len(parts[1]))
            check_neck(row[1], whole, parts, larger - smaller, connectivity)
            sums = [sum(weights[cell] for cell in piece) for piece in (whole, *parts)]
            assert weighed[row[1]][2] == sums[0]
            for size, weight in zip(row[4:], weighed[row[1]][4:], strict=True):
                assert (size, weight) in zip(map(len, parts), sums[1:], strict=True)
            rows.remove(row)
    assert rows == []

    for axis in result.wrap:
        changed = (t for t in times if oracles.winds(states[t], axis, connectivity) != shrinking)
        assert result.wrapping_time(axis) == next(changed, None)

    def critical(a, b):
        changed = (t for t in times if oracles.joined(states[t], a, b, connectivity) != shrinking)
        return next(changed, None)

    for a, b in itertools.pairwise(places):
        sets = [{place} if isinstance(place, tuple) else cells(place) for place in (a, b)]
        assert result.critical_time(a, b) == critical(*sets)
        time, neck = critical(*sets), result.neck(a, b)
        assert (neck is None) == (time in (None, times[0]))
        if neck:
            before, after = states[times[times.index(time) - 1]], states[time]
            assert neck in before ^ after
            assert oracles.lies_between(neck, *sets, before | after, connectivity)
        expected = {cell: critical(sets[0], {cell}) for cell in oracles.cells_of(result.shape)}
        if shrinking:
            expected = {cell: None if t == times[0] else t for cell, t in expected.items()}
        assert result.critical_times(a).tolist() == raster(expected, result.shape)


def check_erosion(heights, rate=1, lakes=True, walls=None, nodata=None, places=(), **options):
    result = gf.erode(heights, rate=rate, lakes=lakes, walls=walls, nodata=nodata, **options)
    unswept, swept = copy.deepcopy(result), copy.deepcopy(result)
    swept.labels_at(0)
    shape = heights.shape
    exact = {c: Fraction(str(heights[c].item())) for c in cells(heights != nodata)}
    rates = {c: Fraction(str(np.broadcast_to(rate, shape)[c])) for c in exact}
    years = oracles.melt(exact, shape, rates, lakes, cells(walls))
    check_history(result, dict(enumerate(map(set, years))), True, places=places, **options)

    melt_year = Counter(cell for year in years for cell in year)
    assert result.melt_year.tolist() == raster(
        dict(melt_year) | dict.fromkeys(years[-1], gf.NEVER), shape
    )
    assert result.gone_year == (None if years[-1] else len(years) - 1)
    splits = (
        year
        for year in range(1, len(years))
        if oracles.events(set(years[year - 1]), set(years[year]), **options)
    )
    assert result.split_year == unswept.split_year == swept.split_year == next(splits, None)
    for year, left in enumerate([*years, years[-1]]):
        found = result.heights_at(year)
        assert cells(found) == set(left)
        assert np.allclose(found, np.array(raster(left, shape), float).reshape(shape))


def check_growth(sources, walls=None, nodata=None, places=(), connectivity=4, wrap=()):
    result = gf.grow(sources, walls=walls, nodata=nodata, connectivity=connectivity, wrap=wrap)
    unswept = copy.deepcopy(result)
    connectivity = oracles.Wrapped(connectivity, sources.shape, wrap)
    years = oracles.spread(cells(sources), cells(sources != nodata) - cells(walls), connectivity)
    check_history(result, dict(enumerate(map(set, years))), False, connectivity, places=places)

    arrival = {cell: year for year in reversed(range(len(years))) for cell in years[year]}
    assert result.arrival_year.tolist() == raster(arrival, sources.shape, gf.NEVER)
    assert result.owner.tolist() == raster(years[-1], sources.shape)
    united = (y for y, state in enumerate(years) if len(oracles.pieces(state, connectivity)) == 1)
    assert result.merge_year == unswept.merge_year == next(united, None)


def check_flood(surface, track="land", nodata=None, places=(), **options):
    result = gf.flood(surface, track=track, nodata=nodata, **options)
    levels = {c: surface[c].item() for c in cells((surface == surface) & (surface != nodata))}
    states = {
        t: {cell for cell, level in levels.items() if (level > t) == (track == "land")}
        for t in [-math.inf, *sorted(set(levels.values()))]
    }
    check_history(result, states, track == "land", places=places, **options)
    assert result.times.dtype == result.events["time"].dtype == surface.dtype.newbyteorder("=")


def check_drainage(result, arrows, weights=None, wrap=()):
    """`arrows` maps each cell that is not nodata to its step, or to None for a pit."""
    shape = result.shape
    walks = {cell: oracles.walk(arrows, cell, shape, wrap) for cell in arrows}
    sinks = sorted({(min(end), kind, len(end)) for _, kind, end in walks.values()})
    number = {cell: basin for basin, (cell, _, _) in enumerate(sinks, 1)}
    labels = {cell: number[min(end)] for cell, (_, _, end) in walks.items()}
    sizes = Counter(labels.values())

    assert result.count == len(sinks)
    assert result.sinks.tolist() == [
        (number[cell], *cell, kind, length * (kind == "loop"), sizes[number[cell]])
        for cell, kind, length in sinks
    ]
    assert result.labels.tolist() == raster(labels, shape)
    steps = {cell: len(path) - len(end) for cell, (path, _, end) in walks.items()}
    assert result.steps.tolist() == raster(steps, shape)
    upstream = {cell: {start for start in walks if cell in walks[start][0]} for cell in walks}
    assert result.accumulation().tolist() == raster({c: len(u) for c, u in upstream.items()}, shape)
    if weights is not None:
        totals = {c: sum(weights[start].item() for start in u) for c, u in upstream.items()}
        assert result.accumulation(weights).tolist() == raster(totals, shape)
    for cell in sorted(walks)[::3]:
        assert list(map(tuple, result.path(cell).tolist())) == walks[cell][0]
        assert cells(result.catchment(cell)) == upstream[cell]
