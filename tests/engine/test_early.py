"""The first split and the last merge are the same, whether or not a sweep finds them."""

import itertools

import numpy as np
import pytest
from scipy import ndimage

import gridfate as gf
from gridfate import runtime
from gridfate._engine import masks
from gridfate._engine.sweep import pieces


@pytest.mark.parametrize("connectivity", [4, 8])
@pytest.mark.parametrize("cols", [63, 64, 65, 128, 193])
def test_merges_across_words(mode, cols, connectivity):
    random = np.random.default_rng(cols)
    for share in (0.005, 0.02, 0.2):
        sources, walls = random.random((2, 9, cols)) < [[[share]], [[random.choice([0, 0.15])]]]
        early, swept = (gf.grow(sources, walls=walls, connectivity=connectivity) for _ in range(2))
        assert swept.count_at(0) >= 0
        assert early.merge_year == swept.merge_year
        early, swept = (gf.grow(sources, connectivity=connectivity) for _ in range(2))
        assert swept.count_at(0) >= 0
        assert early.merge_year == swept.merge_year


@pytest.mark.parametrize("block", [1, 2, 7, 100])
@pytest.mark.parametrize("connectivity", [4, 8])
def test_spreading_in_blocks(mode, monkeypatch, block, connectivity):
    monkeypatch.setattr(runtime, "SLICE", 128 * block)
    sources, walls = np.zeros((40, 150), bool), np.random.default_rng(block).random((40, 150)) < 0.1
    sources[[2, 30, 38], [64, 127, 3]] = True
    walls &= ~sources
    around = ndimage.generate_binary_structure(2, connectivity // 4)
    for years in (1, 2, 5, 33):
        words = masks.spread(masks.packed(sources), masks.packed(~walls), connectivity, years)
        expected = ndimage.binary_dilation(sources, around, years, ~walls)
        assert np.array_equal(masks.unpacked(words, 150), expected)


@pytest.mark.parametrize("gap", [0, 1, 8, 9, 100, 101, 400, 900])
def test_a_merge_on_either_side_of_the_horizon(gap):
    sources = np.zeros((40, 1000), bool)
    sources[0, [0, gap + 1]] = True
    walls = np.zeros_like(sources)
    walls[-1, -1] = True
    regions = gf.grow(sources, walls=walls)
    assert regions.merge_year == (gap + 1) // 2
    assert regions._solver.is_swept == (gap > 500)


@pytest.mark.parametrize("gap", [0, 1, 8, 9, 900, 1201, 2500])
def test_the_horizon_is_further_on_open_ground(gap):
    sources = np.zeros((40, 5000), bool)
    sources[0, [0, gap + 1]] = True
    regions = gf.grow(sources)
    assert regions.merge_year == (gap + 1) // 2
    assert regions._solver.is_swept == (gap > 2000)


@pytest.mark.parametrize("shape", [(1, 150), (150, 1), (70, 48), (45, 49), (9, 127), (3, 128)])
@pytest.mark.parametrize("connectivity", [4, 8])
def test_leaps_on_open_ground(mode, shape, connectivity):
    """From a corner, no leap may leave the grid or come round into another row."""
    metric = "taxicab" if connectivity == 4 else "chessboard"
    for corner in (0, 0), (0, -1), (-1, 0), (-1, -1):
        sources = np.zeros(shape, bool)
        sources[corner] = True
        steps = ndimage.distance_transform_cdt(~sources, metric)
        words = masks.packed(sources)
        for year, stop in itertools.pairwise([0, 1, 2, 4, 7, 8, 30, 62, 110]):
            words = masks.leap(words, masks.all_cells(shape), connectivity, stop - year, year)
            assert np.array_equal(words, masks.packed(steps <= stop))


@pytest.mark.parametrize("year", [1, 16, 17, 200])
def test_a_split_on_either_side_of_the_horizon(year):
    ice = gf.erode([[5000] * 40 + [2 * year] + [5000] * 40])
    assert ice.split_year == year
    assert ice._solver.is_swept == (year > 16)


@pytest.mark.parametrize("connectivity", [4, 8])
def test_the_links_give_the_first_event(engine, connectivity):
    """Few heights make many ties, and so links that join nothing older than themselves."""
    random = np.random.default_rng(connectivity)
    for _ in range(60):
        heights = random.choice([0, 2, 3, 6], (6, 9), p=[0.05, 0.45, 0.35, 0.15])
        ice = gf.erode(heights, connectivity=connectivity)
        assert ice.count_at(0) > 0
        assert ice.split_year == next(iter(ice.events["time"]), None)


def test_a_late_split_needs_no_sizes(monkeypatch):
    monkeypatch.delattr(pieces, "measure_merges")
    assert gf.erode([[5000] * 40 + [60] + [5000] * 40 + [40] + [5000] * 40]).split_year == 20


def test_a_split_in_the_year_that_another_piece_vanishes():
    assert gf.erode([[1, 0, 9, 2, 9]]).split_year == 1


def test_changing_the_input_later_changes_nothing():
    heights, sources = np.array([[9, 2, 9]]), np.array([[True, False, False, True]])
    ice, regions = gf.erode(heights), gf.grow(sources)
    heights[:], sources[:] = 9, True
    assert (ice.split_year, regions.merge_year, regions.initial_count) == (1, 1, 2)
