"""Carving: against a plain oracle on distinct heights, and on ties against what always holds."""

import itertools

import dask.array as da
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gridfate as gf

from support import oracles
from support import river_oracles as plain

pytestmark = pytest.mark.filterwarnings("ignore:.*void cell")
ESRI = dict(zip([1, 128, 64, 32, 16, 8, 4, 2], plain.ANTICLOCKWISE, strict=True)) | {0: None}


def walks_of(rivers):
    arrows = {cell: ESRI[code] for cell, code in np.ma.ndenumerate(rivers.directions())}
    return plain.walks_of(arrows, rivers.shape)


def random_ground(random, levels):
    shape = tuple(random.integers(1, 13, 2))
    grid = (
        random.permutation(np.prod(shape)).reshape(shape)
        if levels is None
        else random.integers(0, levels, shape)
    )
    grid = np.ma.masked_where(random.random(shape) < random.choice([0, 0, 0.05]), grid)
    outlets = (random.random(shape) < random.choice([0, 0.03])) & ~np.ma.getmaskarray(grid)
    return grid.astype(random.choice(["i2", "f4", "f8"])), outlets


def check_surfaces(rivers, heights, outlets):
    walks, filled = walks_of(rivers), plain.priority_flood(heights, outlets)
    assert rivers.sink_counts["loop"] == 0
    assert rivers.sink_counts["pit"] == len(outlets)
    assert {walk[-1] for walk in walks.values()} <= plain.rim(heights) | outlets
    assert {cell: max(map(heights.get, walk)) for cell, walk in walks.items()} == filled
    assert dict(np.ma.ndenumerate(rivers.filled)) == filled
    lowest = {cell: min(map(heights.get, cells)) for cell, cells in plain.catchments(walks).items()}
    assert dict(np.ma.ndenumerate(rivers.carved)) == lowest
    hollows = oracles.pieces({cell for cell in heights if filled[cell] > heights[cell]}, 8)
    drained = [sum(not hollow.isdisjoint(walk) for walk in walks.values()) for hollow in hollows]
    found = rivers.depressions["upstream_area"] / rivers.cell_areas
    assert sorted(found.tolist()) == sorted(drained)


@given(st.integers(0, 2**32))
def test_distinct_heights(engine, seed):
    random = np.random.default_rng(seed)
    (grid, outlets), spacing = random_ground(random, None), [(1, 1), (3, 1)][seed % 2]
    rivers = gf.route(grid, carve=True, outlets=outlets, spacing=spacing)
    heights = {cell: value.item() for cell, value in np.ma.ndenumerate(grid)}
    pits = {cell for cell in heights if outlets[cell]}
    ahead = {cell: [*walk, None][1] for cell, walk in walks_of(rivers).items()}
    assert ahead == plain.carve(heights, pits, lambda _: spacing)
    assert rivers.carved.dtype == grid.dtype
    check_surfaces(rivers, heights, pits)


@given(st.integers(0, 2**32), st.sampled_from([1, 2, 3, 8]))
def test_ties(engine, seed, levels):
    grid, outlets = random_ground(np.random.default_rng(seed), levels)
    grid[[0, -1]] += seed % 3  # A wall, behind which more of it is a hollow.
    grid[:, [0, -1]] += seed % 3
    heights = {cell: value.item() for cell, value in np.ma.ndenumerate(grid)}
    rivers = gf.route(grid, carve=True, outlets=outlets)
    check_surfaces(rivers, heights, {cell for cell in heights if outlets[cell]})


def test_a_river_keeps_to_its_bend_behind_an_embankment():
    grid = np.full((6, 9), 50.0)
    grid[1:-1, 1:-2] = 30 + np.arange(24).reshape(4, 6) / 100
    bend = [(1, 1), (2, 1), (3, 1), (4, 2), (4, 3), (4, 4), (3, 5), (2, 6), (1, 7), (1, 8)]
    grid[tuple(zip(*bend, strict=True))] = [20, 19, 18, 17, 16, 15, 14, 13, 40, 5]
    carved, filled = gf.route(grid, carve=True), gf.route(grid)
    assert list(map(tuple, carved.path((1, 1)).tolist())) == bend
    assert filled.path((1, 1))[:, 0].max() < 4
    assert np.argwhere(carved.carved < grid).tolist() == [[1, 7]]
    assert carved.carved[1, 7] == 13
    assert carved.streams(5).height_above(carved.carved).min() == 0


def test_water_crosses_a_level_lake_toward_its_pass():
    lake = np.pad(np.zeros((9, 9), int), 1, constant_values=9)
    lake[9, 10] = 4
    rivers = gf.route(lake, carve=True)
    assert rivers.path((9, 7)).tolist()[-1] == [9, 10]
    assert len(rivers.path((9, 7))) == 4


@pytest.mark.parametrize("turn", ["south up", "east first", "on its side"])
def test_ties_fall_the_same_way_on_the_map_however_it_is_stored(turn):
    grid = np.random.default_rng(1).integers(0, 4, (20, 20))
    stored, transform = {
        "south up": (lambda cells: cells[::-1], (1, 0, 0, 0, 1, 0)),
        "east first": (lambda cells: cells[:, ::-1], (-1, 0, 20, 0, -1, 20)),
        "on its side": (lambda cells: cells.T, (0, 1, 0, -1, 0, 20)),
    }[turn]
    turned = gf.io.Raster(np.ma.array(stored(grid)), gf.io.Georef(transform))
    expected = gf.route(grid, carve=True).accumulation()
    assert np.array_equal(gf.route(turned, carve=True).accumulation(), stored(expected))


@pytest.mark.parametrize("shape", [*itertools.product([0, 1, 3], repeat=2)])
def test_tiny_and_empty_grids(shape):
    assert gf.route(np.ones(shape), carve=True).carved.shape == shape
    assert gf.route(np.full(shape, np.nan), carve=True).carved.count() == 0


def test_what_cannot_be_carved_is_refused_by_name():
    with pytest.raises(gf.InputError, match="needs carve=True"):
        _ = gf.route([[1, 2]]).carved
    with pytest.raises(gf.InputError, match="`carve` needs the whole grid in memory"):
        gf.route(da.ones((4, 4)), carve=True)
