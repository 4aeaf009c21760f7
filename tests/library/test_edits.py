"""Edits, against the rule a cell at a time."""

import dask.array as da
import numpy as np
import pytest
import shapely
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st

import gridfate as gf

from support import oracles
from support.shapes import MAP, frame
from support.tiles import assert_rasters, lazily, ragged

pytestmark = pytest.mark.filterwarnings("error::gridfate.InputWarning")
RULES = "to", "by", "at_least", "at_most"


def flat(shape=(5, 5), dtype="f4"):
    return gf.io.Raster(np.ma.zeros(shape, dtype), MAP)


@given(st.integers(0, 2**32), st.sampled_from(RULES))
def test_overlapping_boxes(one_thread, seed, rule):
    random = np.random.default_rng(seed)
    grid = np.ma.masked_equal(random.integers(0, 9, (7, 8)), 0).astype(
        random.choice(["u1", "i2", "f4"])
    )
    corners = np.sort(random.integers(0, 8, (4, 2, 2)), axis=1) + np.array([[0], [1]])
    corners[0, 0] = 0
    values = random.choice([-3, 2, 5, 300, 2.5][: random.integers(3, 6)], 4)
    boxes = frame(*(shapely.box(*box.ravel()).wkt for box in corners))
    expected = grid.astype(float)
    for row, col in np.ndindex(grid.shape):
        own = [
            v
            for v, (low, high) in zip(values, corners, strict=True)
            if low[0] <= col < high[0] and low[1] <= row < high[1]
        ]
        if own and (rule == "to" or grid[row, col] is not np.ma.masked):
            old = float(grid.data[row, col])
            by_rule = own[-1], old + max(own), max(old, *own), min(old, *own)
            expected[row, col] = by_rule[RULES.index(rule)]
    before = grid.tolist()
    found = gf.edit(gf.io.Raster(grid, MAP), boxes, **{rule: values})
    assert (found.values.tolist(), grid.tolist()) == (expected.tolist(), before)
    if seed % 4 == 0:
        tiles = gf.io.Raster(lazily(grid, ragged(random, grid.shape)), MAP)
        assert_rasters([(gf.edit(tiles, boxes, **{rule: values}).values, found.values)])


@pytest.mark.parametrize(
    ("dtype", "rule", "wider"),
    [
        ("i2", {"by": 10}, "i2"),
        ("i2", {"by": 32767}, "i4"),
        ("i2", {"at_least": 2.5}, "f4"),
        ("i4", {"to": 2.5}, "f8"),
        ("u1", {"to": -1}, "i2"),
        ("u1", {"at_most": 999}, "u1"),
        ("?", {"to": 0}, "?"),
        ("?", {"to": 41}, "u1"),
        ("f4", {"by": 0.1}, "f4"),
    ],
)
def test_the_type_widens_only_if_need_be(dtype, rule, wider):
    assert gf.edit(np.ones((2, 2), dtype), "left", **rule).dtype == wider


@pytest.mark.parametrize(
    "line", ["0 0, 5 5", "5 0, 0 5", "5 5, 0 0", "0.5 0, 2 3, 4 3, 5 5", "-1 -1, 2 2, 6 0"]
)
@pytest.mark.parametrize("by_z", [False, True])
def test_a_line_is_watertight(line, by_z):
    solid = ", ".join(f"{point} 9" for point in line.split(", "))
    edited = gf.edit(flat(), frame(f"LINESTRING Z ({solid})"), to="z" if by_z else 9).values
    assert len(oracles.pieces(set(map(tuple, np.argwhere(edited == 9).tolist())), 4)) == 1
    assert len(oracles.pieces(set(map(tuple, np.argwhere(edited == 0).tolist())), 8)) > 1
    assert (edited == 9).sum() <= 11


def test_the_shapes_own_heights(tmp_path):
    shapes = frame(
        "LINESTRING Z (0.5 0.5 0, 4.5 0.5 8, 4.5 2.5 6)",
        "POINT Z (0.2 2.7 3)",
        "POLYGON Z ((0 4 2, 2 4 2, 2 5 2, 0 5 2, 0 4 2))",
        z=[99, 99, 99],
    )
    expected = [[0, 2, 4, 6, 8], [0, 0, 0, 0, 7], [3, 0, 0, 0, 6], [0] * 5, [2, 2, 0, 0, 0]]
    assert gf.edit(flat(), shapes, at_least="z").values.tolist() == expected
    shapes.to_crs(4326).to_file(tmp_path / "dyke.geojson")
    read = gf.io.read_places(tmp_path / "dyke.geojson", flat())
    assert np.allclose(gf.edit(flat(), read, at_least="z").values, expected, atol=0.01)
    assert not shapely.has_z(read.shapes).any()
    assert gf.edit(flat(), frame("POINT (0 0)", Z=[4]), to="z").values[0, 0] == 4


def test_every_kind_of_grid():
    assert gf.edit([[1, -9], [1, 1]], "top", by=1, nodata=-9).tolist() == [[2, -9], [1, 1]]
    assert gf.edit([[1, np.nan]], "top", to=3).tolist() == [[3, 3]]
    raster = gf.edit(gf.io.Raster(np.int16([[1, -9]]), MAP, -9, height_unit="ft"), "top", by=0.5)
    assert (raster.georef, raster.height_unit) == (MAP, "ft")
    assert gf.route(raster).heights.tolist() == [[1.5, None]]
    packed = xr.DataArray(np.int16([[[10, -9]]]), attrs={"scale_factor": 0.5, "_FillValue": -9})
    for array in (packed, packed.chunk(1)):
        edited = gf.edit(array, "top", by=0.25)
        assert edited.shape == packed.shape
        assert gf.route(edited.compute()).heights.tolist() == [[5.25, None]]


def test_on_depths_the_rules_are_still_of_heights():
    depths = gf.io.Raster(np.ma.array([[5, 1]], np.uint8), positive="down")
    assert gf.edit(depths, "top", at_least=-2).values.tolist() == [[2, 1]]
    assert gf.edit(depths, "top", by=3).values.tolist() == [[2, -2]]


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ({}, "exactly one of"),
        ({"to": 1, "by": 1}, "exactly one of"),
        ({"to": "crest"}, "no column 'crest'; it has 'name', 'text', 'gap'"),
        ({"to": "text"}, r"for place 2 \('Weir'\), column 'text' has 'high', which is no number"),
        ({"by": "gap"}, r"for place 1 \('Dam'\), column 'gap' has no value"),
        ({"by": [1, 2, 3]}, "a value for each of 2 places"),
        ({"by": np.nan}, "by must be a number, not NaN"),
        ({"by": "z"}, "no heights of their own"),
    ],
)
def test_faults_are_named(rule, cause):
    shapes = frame(
        "POINT (1 1)", "POINT (2 2)", name=["Dam", "Weir"], text=["3.5", "high"], gap=[None, 1]
    )
    with pytest.raises(gf.InputError, match=cause):
        gf.edit(flat(), shapes, **rule)


def test_faults_of_shapes():
    for grid in (flat(), gf.io.Raster(da.zeros((5, 5)), MAP)):
        with pytest.raises(gf.InputError, match="no shape lies on the map"):
            gf.edit(grid, frame("POINT (9 9)"), to=1)
    with pytest.raises(gf.InputError, match="place 1 is a polygon that is not level"):
        gf.edit(flat(), frame("POLYGON Z ((0 0 1, 3 0 2, 3 3 1, 0 0 1))"), to="z")
    with pytest.warns(gf.InputWarning, match="every z is 0"):
        gf.edit(flat(), frame("POINT Z (1 1 0)"), to="z")
    assert (
        gf.edit(flat(), frame("POINT (1 1)", "POINT (9 9)", v=[2, None]), to="V").values.sum() == 2
    )
