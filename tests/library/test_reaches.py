"""One's own streams, a catchment for each reach, upstream lengths, and snapping onto streams."""

import dask.array as da
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gridfate as gf

from support import river_oracles as plain
from support.compare import fewer
from support.grids import DEGREES
from support.tiles import assert_rasters, lazily, ragged

STEPS = {code: (1 - (code - 1) // 3, (code - 1) % 3 - 1) for code in range(1, 10)} | {5: None}
# A large river along the last row, and a small one down column 3.
FORK = ["DDRDLDD", "DDRDLDD", "DDRDLDD", "RRRRRRR"]


def random_walks(seed):
    random = np.random.default_rng(seed)
    shape, wrap = tuple(random.integers(1, 9, 2)), [(), (1,), (0, 1)][seed % 3]
    codes = random.choice([*range(1, 10), 6, 6, 6, 255], shape).astype(np.uint8)
    arrows = {cell: STEPS[code] for cell, code in np.ndenumerate(codes) if code != 255}
    drainage = gf.drain(codes, encoding=gf.ENCODINGS["ldd"], spacing=(3, 4), wrap=wrap)
    return random, drainage, arrows, plain.walks_of(arrows, shape, wrap)


@given(st.integers(0, 2**32))
def test_upstream_length(engine, seed):
    _, drainage, arrows, walks = random_walks(seed)
    expected = np.zeros(drainage.shape)
    for walk in walks.values():
        for at, cell in enumerate(walk):
            so_far = plain.length(walk[: at + 1], arrows, lambda _: (3, 4))
            expected[cell] = max(expected[cell], so_far)
    assert drainage.upstream_length.tolist() == expected.tolist()


@given(st.integers(0, 2**32))
def test_streams_through_a_place_and_their_reaches(engine, seed):
    random, drainage, _, walks = random_walks(seed)
    place = random.random(drainage.shape) < 0.2
    stream = {cell for start, walk in walks.items() if place[start] for cell in walk}
    if not stream:
        with pytest.raises(gf.InputError, match="through: it has no cell with data"):
            drainage.streams(through=place)
        return
    streams = drainage.streams(through=place)
    assert set(map(tuple, np.argwhere(streams.mask).tolist())) == stream

    starts = {(row, col): link for link, row, col in streams.links[["link", "row", "col"]].tolist()}
    own = {}
    for start, link in starts.items():
        cells = [start]
        while len(cells) < len(walks[start]) and walks[start][len(cells)] not in starts:
            cells.append(walks[start][len(cells)])
        own |= dict.fromkeys(cells, link)
        assert streams.links["area"][link - 1] == 12 * len(plain.catchments(walks)[cells[-1]])
    expected = np.zeros(drainage.shape, int)
    for cell, walk in walks.items():
        expected[cell] = next((own[on] for on in walk if on in own), 0)
    assert streams.labels.tolist() == expected.tolist()


@pytest.mark.parametrize("rules", [{}, {"min_cells": 2, "through": (0, 0)}])
def test_streams_take_one_rule(rules):
    with pytest.raises(gf.InputError, match="min_cells or min_area, or else through"):
        gf.drain(FORK).streams(**rules)


@pytest.mark.parametrize("tiled", [False, True])
def test_snapping_to_the_nearest_stream(tiled):
    letters = np.array([list(row) for row in FORK])
    walks = gf.drain(da.from_array(letters, 3) if tiled else letters)
    streams = walks.streams(5)

    def snapped(cells, **options):
        return walks.gauges(cells, **options).table[["row", "col", "moved"]].tolist()

    assert snapped([(1, 4)], radius=3)[0][0] == 3
    assert snapped([(1, 4), (3, 5)], radius=3, onto=streams) == [(1, 3, 1), (3, 5, 0)]
    by_area = snapped([(1, 4), (1, 4), (1, 4)], radius=2, onto=streams, areas=[9, np.nan, 4])
    assert [cell[:2] for cell in by_area] == [(2, 3), (1, 3), (1, 3)]

    with pytest.raises(gf.InputError, match="no stream runs within 1 of '0,6'"):
        snapped([(1, 4), (0, 6)], radius=1, onto=streams)
    with pytest.warns(gf.InputWarning, match=r"1 gauge left out \(no stream in reach\)"):
        assert snapped([(0, 6), (1, 4)], radius=1, onto=streams, skip=True) == [(1, 3, 1)]
    other = gf.drain(letters if tiled else da.from_array(letters, 3)).streams(5)
    with pytest.raises(gf.InputError, match="onto must be"):
        snapped([(1, 4)], radius=1, onto=other)
    with pytest.raises(gf.InputError, match="`onto` needs `radius`"):
        snapped([(1, 4)], onto=streams)
    with pytest.raises(gf.InputError, match=r"onto must be what this drainage's streams\(\)"):
        snapped([(1, 4)], radius=1, onto=streams.mask)


@pytest.mark.filterwarnings("error::gridfate.InputWarning")
def test_a_gauge_between_a_brook_and_a_river():
    walks = gf.drain(["D" * 40] * 6 + ["R" * 40])
    streams = walks.streams(through=np.arange(280).reshape(7, 40) == 37)
    assert walks.gauges((3, 36), radius=9, onto=streams).notes.tolist() == [""]
    with pytest.warns(gf.InputWarning, match="nearly as close to '3,35'.* `areas`"):
        gauges = walks.gauges((3, 35), radius=9, onto=streams)
    assert (gauges.table["col"], gauges.notes) == (37, "beside a larger river")
    assert walks.gauges((3, 35), radius=9, onto=streams, areas=[260]).table["row"] == 6


def test_depressions_are_no_gauges():
    rivers = gf.route([[9, 9, 9, 9, 9], [9, 1, 2, 5, 3], [9, 9, 9, 9, 9]])
    with pytest.warns(gf.InputWarning, match="their own column upstream_area"):
        gauged = rivers.gauges(rivers.depressions).table
    assert gauged["area"] < rivers.depressions["upstream_area"]


def test_a_length_is_rounded_once():
    walks = gf.drain(["R" * 1001], spacing=0.1)
    assert walks.streams(1001).distance[0, 0] == 100


@fewer(2)
@given(st.integers(0, 2**32))
@pytest.mark.slow
def test_distance_and_hand_on_tiles(one_thread, seed):
    random = np.random.default_rng(seed)
    shape = tuple(random.integers(1, 12, 2))
    codes = random.choice([*range(1, 10), 3, 3, 3, 6, 6, 6, 255], shape).astype(np.uint8)
    heights = np.ma.masked_less(random.random(shape), 0.05)
    where = {"spacing": (0.1, 0.7), "wrap": [(), 1, (0, 1)][seed % 3]}
    whole, tiled = (
        gf.drain(values, encoding=gf.ENCODINGS["ldd"], **where)
        if seed % 2
        else gf.drain(gf.io.Raster(values, DEGREES), encoding=gf.ENCODINGS["ldd"])
        for values in (codes, lazily(codes, ragged(random, shape)))
    )
    rule = {"through": codes == 3} if seed % 5 == 0 and (codes == 3).any() else {"min_cells": 4}
    ours, theirs = tiled.streams(**rule), whole.streams(**rule)
    assert_rasters(
        [
            (ours.mask, theirs.mask),
            (ours.distance, theirs.distance),
            (ours.height_above(lazily(heights, 4)), theirs.height_above(heights)),
        ]
    )


@pytest.mark.parametrize("member", ["order", "links", "cells", "labels"])
def test_what_tiles_refuse_of_streams(member):
    streams = gf.route(da.ones((4, 4), chunks=2)).streams(1)
    with pytest.raises(gf.InputError, match=f"Streams.{member} needs the whole grid in memory"):
        getattr(streams, member)
