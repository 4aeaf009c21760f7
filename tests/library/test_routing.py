"""Filling, directions and depressions, against a plain priority flood."""

import itertools
import math
import pickle

import numpy as np
import pytest
import xarray
from hypothesis import given
from hypothesis import strategies as st

import gridfate as gf

from support import oracles
from support import river_oracles as plain
from support.marks import slow_if_compiled

ESRI = dict(zip(plain.ANTICLOCKWISE, [1, 128, 64, 32, 16, 8, 4, 2], strict=True))
BOWL = np.array([[9, 9, 9, 9], [9, 1, 5, 3], [9, 9, 9, 9]])


def check_routing(grid, *, outlets=None, spacing=(1, 1), nodata=None, south_up=None):
    rivers = gf.route(grid, outlets=outlets, spacing=spacing, nodata=nodata, south_up=south_up)
    heights = {cell: value.item() for cell, value in np.ndenumerate(grid) if value != nodata}
    pits = set() if outlets is None else {cell for cell in heights if outlets[cell]}
    filled = plain.priority_flood(heights, pits)
    assert rivers.filled.dtype == grid.dtype
    assert dict(np.ma.ndenumerate(rivers.filled)) == filled

    order = [(-rows if south_up else rows, cols) for rows, cols in plain.ANTICLOCKWISE]
    arrows = plain.route(filled, pits, lambda _: spacing, order)
    steps = dict(zip(ESRI.values(), order, strict=True)) | {0: None}
    found = {cell: steps[code] for cell, code in np.ma.ndenumerate(rivers.directions())}
    assert found.keys() == arrows.keys()
    inner = oracles.cells_of(grid.shape) - plain.rim(oracles.cells_of(grid.shape))
    sinks = {}
    for cell, arrow in sorted(arrows.items()):
        if arrow == "out":
            sinks[cell] = "nodata" if cell in inner else "edge"
            assert oracles.walk(found, cell, grid.shape)[:2] == ([cell], sinks[cell])
        else:
            assert found[cell] == arrow, cell
            sinks |= {cell: "pit"} if arrow is None else {}
    assert rivers.sinks[["row", "col", "kind"]].tolist() == [(*c, k) for c, k in sinks.items()]

    walks = plain.walks_of(found, grid.shape)
    sizes = {cell: len(cells) for cell, cells in plain.catchments(walks).items()}
    assert {cell: rivers.accumulation()[cell] for cell in heights} == sizes
    expected = []
    for hollow in oracles.pieces({cell for cell in heights if filled[cell] > heights[cell]}, 8):
        deepest = min(hollow, key=lambda cell: (heights[cell], cell))
        level, area = filled[deepest], math.prod(spacing)
        volume = sum(level - heights[cell] for cell in hollow) * area
        spill, *beyond = walks[min(hollow, key=lambda cell: (-sizes[cell], cell))][1:]
        assert heights[spill] == level
        assert not hollow & {spill, *beyond}
        measures = level - heights[deepest], len(hollow), len(hollow) * area, volume
        drained = sum(not hollow.isdisjoint(walk) for walk in walks.values()) * area
        expected.append((*deepest, level, *measures, *spill, drained))
    assert rivers.depressions.tolist() == [pytest.approx(row) for row in sorted(expected)]


@pytest.mark.slow
def test_every_tiny_surface(mode):
    for inside in itertools.product([0, 1, 2, 9], repeat=4):
        grid = np.array([[2, 2, 2, 2], [1, 0, 0, 2], [2, 0, 0, 1], [2, 2, 0, 2]])
        grid[1:3, 1:3] = np.reshape(inside, (2, 2))
        check_routing(grid, nodata=9)


@given(
    st.integers(0, 2**32),
    st.sampled_from([1, 2, 3, 5, 40]),
    st.sampled_from([(1, 1), (30, 30), (1, 2), (30, 10), (3, 4), (0.7, 1.9)]),
    st.sampled_from(["i2", "f4", "f8"]),
)
def test_ties_flats_and_nodata(engine, seed, levels, spacing, dtype):
    random = np.random.default_rng(seed)
    shape = random.integers(1, 13, 2)
    grid = random.integers(0, levels, shape)
    if random.random() < 0.5:  # A wall with few gaps makes lakes.
        walled = np.pad(grid, 1, constant_values=levels)
        grid = np.where(random.random(shape + 2) < 0.05, 0, walled)
    grid[random.random(grid.shape) < random.choice([0, 0, 0.03, 0.3])] = -1
    outlets = (random.random(grid.shape) < random.choice([0, 0.04])) & (grid >= 0)
    south_up = random.random() < 0.3
    check_routing(
        grid.astype(dtype), outlets=outlets, spacing=spacing, nodata=-1, south_up=south_up
    )


@pytest.mark.slow
def test_a_flat_wider_than_its_distances_can_count(mode):
    grid = np.ones((134, 136), np.int16)
    grid[:3, :5] = 2
    heights = dict(np.ndenumerate(grid.astype(object)))
    codes = gf.route(grid).directions()
    for cell, arrow in plain.route(heights, set(), lambda _: (1, 1)).items():
        assert arrow == "out" or codes[cell] == ESRI[arrow], cell


@pytest.mark.parametrize("seed", range(3))
def test_flats_that_wind_through_many_blocks(engine, seed):
    random = np.random.default_rng(seed)
    islands = random.choice([1, 2], (22, 27), p=[1 - seed / 5, seed / 5])
    grid = np.pad(islands, 1, constant_values=2).astype("f4")
    grid[-1, 20] = grid[9, 0] = 0
    check_routing(grid)


@pytest.mark.parametrize(
    ("dtype", "top", "north", "south", "spacing", "winner"),
    [
        ("f4", 3, 2, 1, 1, "south"),
        ("f4", -1, -2, -3, 1, "south"),
        ("f4", 1e30, 2, 1, 1, "north"),
        ("f4", 1, 1e-20, 0, 1, "north"),
        ("f4", 1, 0, -1e-20, 1, "north"),
        ("f4", np.inf, 2e38, 1e38, 1, "north"),
        ("i4", 2**24 + 4, 2**24 + 1, 2**24, 1, "south"),
        ("i4", 4 - 2**24, -(2**24), -1 - 2**24, 1, "south"),
    ],
)
def test_slopes_tie_just_where_float64_rounds_them_alike(
    mode, dtype, top, north, south, spacing, winner
):
    grid = np.full((3, 3), top, dtype)
    grid[0, 1], grid[2, 1] = north, south
    ahead = gf.route(grid, spacing=spacing).path((1, 1))[1]
    assert ahead.tolist() == {"north": [0, 1], "south": [2, 1]}[winner]


@pytest.mark.parametrize("eighths", range(8))
@pytest.mark.parametrize("mirror", [1, -1])
def test_both_widths_of_height_break_ties_alike_on_a_turned_map(mode, eighths, mirror):
    cos, sin = 30 * np.cos(eighths * np.pi / 4), 30 * np.sin(eighths * np.pi / 4)
    georef = gf.io.Georef((cos, mirror * sin, 0, sin, -mirror * cos, 0), "EPSG:32632")
    grid = np.random.default_rng(0).integers(0, 12, (12, 12))
    narrow, wide = (
        gf.route(gf.io.Raster(grid.astype(dtype), georef), spacing=(3, 4)).directions()
        for dtype in ("f4", "f8")
    )
    assert narrow.tolist() == wide.tolist()


def test_a_flat_drains_down_its_middle():
    valley = np.pad(np.ones((5, 9)), 1, constant_values=2)
    valley[3, -1] = 0
    assert gf.route(valley).path((1, 1))[2:-1].tolist() == [[3, col] for col in range(3, 10)]


@slow_if_compiled
@pytest.mark.parametrize("dtype", ["?", "u1", "i1", "u4", "i8", "u8", "f2", ">f4", "g"])
@pytest.mark.parametrize("order", "CF")
def test_any_type_and_layout(mode, dtype, order):
    grid = np.random.default_rng(3).integers(0, 6, (9, 11)).astype(dtype).astype(int)
    gap = np.arange(99).reshape(9, 11) == 40
    expected = gf.route(np.ma.MaskedArray(grid, gap))
    rivers = gf.route(np.ma.MaskedArray(grid.astype(dtype, order), gap))
    assert rivers.filled.dtype == np.dtype(dtype).newbyteorder("=")
    assert rivers.filled.tolist() == expected.filled.tolist()
    assert rivers.directions().tolist() == expected.directions().tolist()
    assert rivers.depressions.tolist() == expected.depressions.tolist() != []


@pytest.mark.parametrize(("dtype", "base"), [("i8", 2**62), ("u8", 2**64 - 10)])
def test_heights_that_float64_cannot_tell_apart(mode, dtype, base):
    rivers = gf.route(BOWL.astype(dtype) + np.array(base, dtype))
    assert rivers.filled[1].tolist() == [base + 9, base + 5, base + 5, base + 3]
    assert rivers.sinks[["row", "col", "size"]].tolist() == [(1, 3, 12)]


def test_infinite_heights(mode):
    rivers = gf.route(np.where(BOWL == 9, np.inf, np.where(BOWL == 1, -np.inf, BOWL)))
    assert rivers.sinks[["row", "col", "size"]].tolist() == [(1, 3, 12)]
    assert rivers.depressions[["level", "depth"]].tolist() == [(5, np.inf)]


@pytest.mark.parametrize("grid", [np.zeros((0, 0)), np.zeros((0, 3)), np.zeros((3, 0)), [[np.nan]]])
def test_grids_with_no_cell(mode, grid):
    rivers = gf.route(grid)
    streams = rivers.streams(1)
    assert rivers.count == len(rivers.depressions) == len(streams.links) == 0
    assert len(rivers.gauges([], radius=2).table) == len(streams.cells) == 0
    for raster in (rivers.filled, rivers.directions(), streams.height_above(rivers.filled)):
        assert (raster.shape, raster.count()) == (np.shape(grid), 0)
    assert not rivers.length.any()


def test_a_geographic_grid_has_a_distance_for_each_row():
    georef = gf.io.Georef((1, 0, 0, 0, -6, 84), "EPSG:4326")
    grid = np.random.default_rng(0).random((14, 12))
    heights, widths = georef.cell_sides(14)
    rivers = gf.route(gf.io.Raster(grid, georef))
    filled = dict(np.ndenumerate(rivers.filled))
    arrows = plain.route(filled, set(), lambda row: (heights[row], widths[row]))
    codes = rivers.directions()
    assert all(arrow == "out" or codes[cell] == ESRI[arrow] for cell, arrow in arrows.items())
    assert (codes != gf.route(grid, spacing=(heights[7], widths[7])).directions()).any()
    explicit = gf.route(gf.io.Raster(grid, georef), spacing=1)
    assert (explicit.directions() == gf.route(grid).directions()).all()


@pytest.mark.parametrize(
    ("transform", "turn"),
    [
        ((10, 0, 0, 0, 20, 0), np.flipud),
        ((-10, 0, 0, 0, -20, 0), np.fliplr),
        ((0, 10, 0, -20, 0, 0), np.transpose),
    ],
)
def test_the_same_ground_drains_the_same_however_it_is_stored(transform, turn):
    grid = np.random.default_rng(1).integers(0, 4, (12, 15))
    upright = gf.route(grid, spacing=(20, 10))
    turned = gf.route(gf.io.Raster(turn(grid), gf.io.Georef(transform)))
    assert (turn(turned.directions()) == upright.directions()).all()
    assert np.allclose(turn(turned.length), upright.length)


@pytest.mark.parametrize("encoding", [*gf.ENCODINGS, gf.Encoding(range(70_000, 70_008), pits=[3])])
def test_drain_reads_the_directions_back(encoding):
    random = np.random.default_rng(2)
    grid = np.ma.masked_equal(random.integers(0, 20, (14, 17)), 0)
    known = gf.ENCODINGS.get(encoding, encoding)
    rivers = gf.route(grid, outlets=grid.data == 7 if known.pits else None)
    codes = rivers.directions(encoding)
    assert (codes.mask == grid.mask).all()
    for read in (
        gf.drain(codes, encoding=encoding),
        gf.drain(codes.data, encoding=encoding, nodata=None if known.nodata else codes.fill_value),
    ):
        assert read.sinks.tolist() == rivers.sinks.tolist()
        assert (read.accumulation() == rivers.accumulation()).all()


@pytest.mark.filterwarnings("ignore:.*no code for a pit")
def test_a_pit_is_masked_where_it_has_no_code():
    rivers = gf.route(BOWL, outlets=(1, 1))
    assert np.argwhere(rivers.directions("taudem").mask).tolist() == [[1, 1]]
    assert rivers.directions("ldd")[1].tolist() == [6, 5, 4, 6]
    assert (rivers.filled == BOWL).all()


def test_the_input_may_change_later():
    grid, outlets = BOWL.copy(), np.zeros(BOWL.shape, bool)
    rivers = gf.route(grid, outlets=outlets)
    grid[:], outlets[:] = 0, True
    for result in (rivers, pickle.loads(pickle.dumps(rivers))):
        assert result.depressions.tolist() == [(1, 1, 5, 4, 1, 1, 4, 1, 2, 6)]
        assert isinstance(result, gf.Drainage)
        assert repr(result) == "Routing(shape=(3, 4), count=1)"
        with pytest.raises(ValueError, match="read-only"):
            result.filled[0, 0] = 1


def test_a_data_array_comes_back_with_its_nodata():
    coords = {"y": [5.0, 15.0, 25.0], "x": [5.0, 15.0, 25.0, 35.0]}
    grid = np.where(np.arange(12).reshape(3, 4) == 3, -7, BOWL)
    rivers = gf.route(xarray.DataArray(grid, coords, attrs={"_FillValue": -7}))
    assert rivers.filled.data[0, 3] == rivers.filled.fill_value == -7
    assert rivers.directions()[0, 1] == 64
    area = rivers.to_xarray(rivers.upstream_area)
    assert area.sel(y=15, x=35) == 1100
    assert area.sel(y=5, x=35) == area.attrs["_FillValue"]


@pytest.mark.parametrize(
    "marker", [np.int16(-32768), -9999.0, np.finfo("f4").min, np.uint16(65535)]
)
def test_an_undeclared_marker_gets_a_warning(marker):
    grid = np.where(BOWL == 1, marker, BOWL.astype(np.asarray(marker).dtype))
    with pytest.warns(gf.InputWarning, match="If it marks missing cells, pass nodata="):
        gf.route(grid)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"outlets": (3, 0)}, "outlets: row 3, column 0 is outside"),
        ({"outlets": (1, 1), "nodata": 1}, "outlets: all of it is nodata"),
        ({"outlets": np.ones((2, 2), bool)}, "outlets: the mask has shape"),
        ({"outlets": BOWL}, "outlets: a mask must be boolean"),
        ({"spacing": 0}, "must be a positive number"),
    ],
)
def test_bad_options(options, words):
    with pytest.raises(gf.InputError, match=words):
        gf.route(BOWL, **options)


def test_directions_are_not_taken_for_heights():
    with pytest.raises(gf.InputError, match="not heights but ldd directions"):
        gf.route(gf.io.Raster(BOWL, encoding="ldd"))


@pytest.mark.parametrize("suffix", [".tif", ".nc", ".zarr"])
@pytest.mark.parametrize("chunks", [None, 2])
def test_a_file_records_its_encoding(tmp_path, suffix, chunks):
    georef, path = gf.io.Georef((10, 0, 0, 0, -10, 0), "EPSG:32632"), tmp_path / f"d8{suffix}"
    rivers = gf.route(BOWL)
    gf.io.write_raster(path, gf.io.Raster(rivers.directions("saga"), georef, encoding="saga"))
    raster = gf.io.read(path, chunks=chunks)
    assert raster.encoding == "saga"
    assert gf.drain(raster).sinks.tolist() == rivers.sinks.tolist()
