"""`erode`, held against melting a year at a time."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gridfate as gf
from gridfate import runtime
from gridfate._engine.fronts import melting

from support.compare import check_erosion
from support.grids import connectivities, every_grid, min_sizes, scenes


@pytest.mark.slow
@pytest.mark.parametrize("lakes", [True, False])
def test_every_tiny_iceberg(half, lakes):
    for heights in half(every_grid([0, 2, 5], (2, 3), (1, 4)), every_grid([0, 3], (3, 3))):
        check_erosion(heights, lakes=lakes)


@given(scenes(), st.booleans(), st.booleans(), st.integers(0, 3), connectivities, min_sizes)
def test_erosion(engine, scene, lakes, walled, rate_kind, connectivity, min_size):
    random, shape, places = scene
    heights = random.integers(1, 10, shape) * (random.random(shape) < 0.8)
    rate = [1, 2, 0.3, random.integers(1, 9, shape) / 10][rate_kind]
    check_erosion(
        heights if rate_kind < 2 else heights * 3 / 10,
        rate=rate,
        lakes=lakes,
        walls=random.random(shape) < 0.3 if walled else None,
        nodata=3,
        places=places,
        connectivity=connectivity,
        min_size=min_size,
    )


def test_erosion_of_a_long_lake_that_opens_a_year_sooner_at_its_far_end(engine):
    heights, walls = np.zeros((8, 4), int), np.ones((8, 4), bool)
    heights[0, 1], heights[1, 2], heights[7, 1] = 3, 5, 2
    walls[:, 1] = walls[1, 2] = False
    check_erosion(heights, lakes=False, walls=walls)


@pytest.mark.parametrize("yearly", [True, False])
def test_ice_melts_alike_year_by_year_and_from_a_queue(engine, monkeypatch, yearly):
    monkeypatch.setattr(melting, "is_low", lambda _: yearly)
    random = np.random.default_rng(0)
    for tallest in (1, 4, 9, 127):
        heights = random.integers(1, tallest + 1, (6, 7)) * (random.random((6, 7)) < 0.9)
        check_erosion(heights, walls=random.random((6, 7)) < 0.2)


def test_only_low_ice_melts_year_by_year(monkeypatch):
    monkeypatch.delattr(melting, "thaw_strip")
    assert gf.erode([[0, 0, 0, 40]]).gone_year == 10
    with pytest.raises(NameError):
        _ = gf.erode([[1, 1, 1, 1, 1, 40]]).gone_year


def test_low_ice_that_lasts_thousands_of_years(mode, monkeypatch):
    """In a corridor in each of two strips, the queue takes over once years outgrow a tally."""
    monkeypatch.setattr(runtime, "SLICE", 100)
    monkeypatch.setattr(melting, "STRIP_ROWS", 3)
    walls = np.ones((6, 530), bool)
    walls[1, :-1] = walls[4, 1:] = False
    year = gf.erode(np.full(walls.shape, 8), walls=walls).melt_year
    assert year[1, :-1].tolist() == year[4, :0:-1].tolist() == list(range(8, 8 * 530, 8))


@given(st.integers(0, 2**32), st.sampled_from([300, 10**5, 10**8]))
def test_tall_ice_obeys_the_melting_equation(engine, seed, tallest):
    """Too many years to walk through, but only the true melt years satisfy this."""
    heights = np.random.default_rng(seed).integers(1, tallest, (7, 8))
    year = gf.erode(heights).melt_year.astype(np.int64)
    framed = np.pad(year, 1)
    sides = [framed[:-2, 1:-1], framed[2:, 1:-1], framed[1:-1, :-2], framed[1:-1, 2:]]
    assert (sum(np.maximum(year - side, 0) for side in sides) >= heights).all()
    assert (sum(np.maximum(year - 1 - side, 0) for side in sides) < heights).all()


def test_a_quotient_that_is_whole_but_for_rounding():
    def side_years(height, rate):
        return gf.erode(np.array([[height]]), rate=rate).gone_year

    assert side_years(2.1 * 4, 0.3) == 7
    assert side_years(np.float32(2.4), 0.3) == 2
    assert side_years(np.nextafter(np.float32(12), np.float32(13)), 1) == 4
    assert side_years(8.4001, 0.3) == 8
    assert side_years(1e-300, 1e300) == 1


def test_a_masked_rate_is_missing_whatever_it_holds():
    rate = np.ma.masked_equal([[1, 9999]], 9999)
    with pytest.raises(gf.InputError, match="at row 0, column 1 is missing"):
        gf.erode([[8, 8]], rate=rate)
    assert gf.erode([[8, 0]], rate=rate).melt_year.tolist() == [[2, 0]]


def test_years_stop_short_of_never(mode):
    assert gf.erode([[4 * (gf.NEVER - 1)]]).gone_year == gf.NEVER - 1
    for height in (4 * (gf.NEVER - 1) + 1, 1e300, np.uint64(2**64 - 1)):
        with pytest.raises(gf.InputError, match="row 0, column 0 would last until year"):
            gf.erode([[height]])
    walled = gf.erode(np.full((3, 3), 1e300), walls=np.arange(9).reshape(3, 3) != 4)
    assert (walled.gone_year, walled.melt_year[1, 1], walled.count_at(math.inf)) == (
        None,
        gf.NEVER,
        1,
    )
