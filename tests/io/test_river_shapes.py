"""Catchments as polygons, and streams as lines."""

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

import gridfate as gf

MAPS = [None, gf.io.Georef((0.1, 0, 5.3, 0, -0.3, 50.7)), gf.io.Georef((8, 6, 0, 6, -8, 0))]


def drainage(random):
    """Rivers with a few faults, or noise that is full of loops."""
    shape = random.integers(2, 13, 2)
    codes = gf.route(random.random(shape)).directions("saga").data
    codes = np.where(
        random.random(shape) < random.choice([0.1, 1]), random.integers(0, 8, shape), codes
    )
    return gf.drain(
        gf.io.Raster(codes, MAPS[random.integers(3)]), encoding=gf.ENCODINGS["saga"], south_up=False
    )


@given(st.integers(0, 2**32))
def test_each_polygon_is_valid_and_holds_the_whole_catchment(seed):
    random = np.random.default_rng(seed)
    walks = drainage(random)
    cells = random.integers(0, walks.shape, (random.integers(25), 2))
    rows, cols = np.indices(walks.shape)
    centres = walks.georef.xy(rows, cols) if walks.georef else (cols + 0.5, rows + 0.5)
    for cell, shape in zip(cells, gf.io.catchment_polygons(walks.gauges(cells)), strict=True):
        assert shape.is_valid
        assert (shapely.contains_xy(shape, *centres) == walks.catchment(cell)).all()
        assert shape.area == pytest.approx(walks.upstream_area[tuple(cell)])


@given(st.integers(0, 2**32), st.integers(1, 4))
def test_lines_run_downstream_and_meet(seed, least):
    streams = drainage(np.random.default_rng(seed)).streams(least)
    rows, shapes = gf.io.stream_lines(streams)
    lines = dict(zip(rows["link"].tolist(), shapes, strict=True))
    assert rows["length"].sum() == pytest.approx(streams.links["length"].sum())
    starts = {line.coords[0]: link for link, line in lines.items()}
    for row, line in zip(rows, shapes, strict=True):
        assert line.is_valid
        assert line.length == pytest.approx(row["length"])
        assert starts.get(line.coords[-1], 0) == row["downstream"]


def test_places_serve_as_gauges_outlets_and_catchments():
    grid = np.array([[9, 9, 9, 9], [9, 1, 5, 3], [9, 9, 9, 9]])
    places = gf.io.read_places(np.where(grid < 5, grid, 0), grid)
    rivers = gf.route(grid, outlets=places[0])
    assert rivers.gauges(places).table[["col", "size"]].tolist() == [(1, 9), (3, 3)]
    assert (rivers.catchment(places[1]) == rivers.catchment((1, 3))).all()
    assert rivers.catchment(places).all()
    assert rivers.catchment(grid == 5).sum() == rivers.accumulation()[1, 2]
    with pytest.raises(gf.InputError, match="gauge 1: it is not a point"):
        rivers.gauges(places | places)


@pytest.mark.parametrize("georef", MAPS)
def test_outer_rings_run_anticlockwise_and_holes_clockwise(georef):
    """GeoJSON asks for that, and a program that works on a sphere takes the rest for the inside."""
    round_a_pit = np.array([[6, 6, 2], [8, 5, 2], [8, 5, 4]])
    walks = gf.drain(gf.io.Raster(round_a_pit, georef), encoding="ldd", south_up=False)
    [catchment] = gf.io.catchment_polygons(walks.gauges((2, 1)))
    _, basin = gf.io.polygons(walks.labels, georef)
    for shape in (catchment, basin):
        assert [ring.is_ccw for ring in (shape.exterior, *shape.interiors)] == [True, False]


def test_outlines_that_would_not_fit_are_refused(monkeypatch):
    monkeypatch.setattr("gridfate.io.memory._free_bytes", lambda: 1e8)
    river = gf.drain(["D" * 300] * 299 + ["R" * 300])
    assert len(gf.io.catchment_polygons(river.gauges([(299, 299)] * 300, radius=0))) == 300
    with pytest.raises(gf.io.TooLargeError, match="the outlines of 3,000 catchments would need"):
        gf.io.catchment_polygons(river.gauges([(299, 299)] * 3000, radius=0))
