"""Areas, lengths, gauges and streams, against plain walks on grids with loops and nodata."""

import math

import dask.array as da
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gridfate as gf

from support import oracles
from support import river_oracles as plain
from support.grids import DEGREES, TAUDEM

pytestmark = pytest.mark.filterwarnings("ignore:.* ends are joined")


class Case:
    """A seeded drainage, with all that plain walks say of it."""

    def __init__(self, seed):
        self.random = random = np.random.default_rng(seed)
        self.shape = shape = tuple(random.integers(1, 11, 2).tolist())
        codes = random.integers(1, 9, shape)
        if random.random() < 0.6:  # Rivers, with a few faults.
            slope = random.random(shape) + np.abs(np.arange(shape[1]) - shape[1] // 2) / 2
            rivers = gf.route(slope + np.arange(shape[0])[:, None] / 3).directions(TAUDEM)
            codes = np.where(random.random(shape) < 0.1, codes, rivers)
        codes[random.random(shape) < 0.03] = 0
        codes[random.random(shape) < random.choice([0, 0.1])] = 9
        codes[0, 0] = 7
        self.wrap = wrap = [(), (), (), (0,), (1,), (0, 1)][random.integers(6)]
        self.periods = [shape[axis] if axis in wrap else math.inf for axis in (0, 1)]
        codes = np.roll(codes, random.integers(9), wrap)
        if random.random() < 0.3:
            self.result = gf.drain(gf.io.Raster(codes, DEGREES), encoding=TAUDEM, wrap=wrap)
            heights, widths = DEGREES.cell_sides(shape[0])
            self.sides = lambda row: (heights[row], widths[row])
            areas = np.broadcast_to(DEGREES.cell_areas(shape), shape)
        else:
            spacing = [(1, 1), (3, 4), (2, 0.5)][random.integers(3)]
            self.result = gf.drain(codes, encoding=TAUDEM, spacing=spacing, wrap=wrap)
            self.sides, areas = lambda _: spacing, np.full(shape, math.prod(spacing))
        steps = [None, *plain.ANTICLOCKWISE]
        arrows = {cell: steps[code] for cell, code in np.ndenumerate(codes) if code != 9}
        self.walks = plain.walks_of(arrows, shape, wrap)
        self.arrows = arrows
        self.ahead = {cell: path[1] for cell, path in self.walks.items() if len(path) > 1}
        self.ends = {cell: oracles.walk(arrows, cell, shape, wrap)[2] for cell in arrows}
        self.loops = {c: set(end) for c, end in self.ends.items() if c in end and len(end) > 1}
        self.above = plain.catchments(self.walks)
        self.areas = {cell: sum(areas[c] for c in cells) for cell, cells in self.above.items()}

    def raster(self, values, elsewhere=0):
        grid = np.full(self.shape, elsewhere, float)
        for cell, value in values.items():
            grid[cell] = value
        return pytest.approx(grid, nan_ok=True)

    def length(self, path):
        return plain.length(path, self.arrows, self.sides)

    def up_to(self, cell, stops):
        """A walk as far as the first of some cells, or ``None`` if it meets none."""
        path = self.walks[cell]
        return next((path[: at + 1] for at, other in enumerate(path) if other in stops), None)


cases = st.integers(0, 2**32)


@given(cases)
def test_areas_and_lengths(engine, seed):
    case = Case(seed)
    lengths = {c: case.length(case.up_to(c, end)) for c, end in case.ends.items()}
    assert case.result.upstream_area == case.raster(case.areas)
    assert case.result.length == case.raster(lengths)


@given(cases, st.sampled_from([0, 0, 1, 2.5, 5, math.inf]), st.booleans())
@pytest.mark.filterwarnings("ignore:.*no river in reach")
def test_gauges(engine, seed, reach, by_area):
    case = Case(seed)
    cells = [tuple(c) for c in case.random.choice(list(case.walks), case.random.integers(7))]
    radius = reach * (1.01e5 if case.result.georef else 1)
    # Real sums may differ in their last digit, which must not decide a tie.
    areas = {cell: case.result.upstream_area[cell] for cell in case.walks}
    expected = case.random.choice([*areas.values(), np.nan], len(cells)) * 2
    gauges = case.result.gauges(cells, radius=radius, areas=expected if by_area else None)
    places = [
        plain.snap(cell, areas, case.sides, radius, area if by_area else np.nan, case.periods)
        for cell, area in zip(cells, expected, strict=True)
    ]

    def first_gauge(path):
        return next((places.index(cell) + 1 for cell in path if cell in places), 0)

    assert gauges.labels == case.raster({c: first_gauge(path) for c, path in case.walks.items()})
    assert gauges.table.tolist() == [
        (
            number,
            *place,
            pytest.approx(plain.distance(cell, place, case.sides, case.periods)),
            len(case.above[place]),
            pytest.approx(case.areas[place]),
            first_gauge(case.walks[place][1:]),
            not case.above[place]
            & plain.rim(case.walks, oracles.Wrapped(8, case.shape, case.wrap)),
        )
        for number, (cell, place) in enumerate(zip(cells, places, strict=True), 1)
    ]


@given(cases, st.sampled_from([1, 1, 2, 3, 6]))
def test_streams(engine, seed, least):
    case = Case(seed)
    streams = case.result.streams(least)
    stream = {cell for cell, cells in case.above.items() if len(cells) >= least}
    orders = plain.strahler(stream, case.ahead, case.loops)
    assert streams.order == case.raster(orders)

    reaches = plain.reaches(stream, case.ahead, case.loops)
    numbers = {cells[0]: number for number, cells in enumerate(reaches, 1)}
    assert streams.cells.tolist() == [(numbers[cells[0]], *c) for cells in reaches for c in cells]
    assert streams.links[["link", "downstream", "order", "length", "row", "col"]].tolist() == [
        (
            numbers[cells[0]],
            numbers.get(cells[-1], 0) if len(cells) > 1 else 0,
            orders[cells[0]],
            pytest.approx(case.length(cells)),
            *cells[0],
        )
        for cells in reaches
    ]

    heights = np.ma.masked_less(case.random.integers(0, 200, case.shape, np.uint8), 15)
    real = heights.astype(float).filled(np.nan)
    paths = {cell: path for cell in case.walks if (path := case.up_to(cell, stream))}
    for found, expected in (
        (streams.distance, {cell: case.length(path) for cell, path in paths.items()}),
        (streams.height_above(heights), {c: real[c] - real[path[-1]] for c, path in paths.items()}),
    ):
        assert found.data == case.raster(expected, np.nan)
        assert (found.mask == np.isnan(found.data)).all()


def test_streams_by_area():
    walks = gf.drain(gf.io.Raster(np.full((4, 2), 7), DEGREES), encoding="taudem")
    streams = walks.streams(min_area=DEGREES.cell_areas((4, 2))[:3].sum())
    assert streams.order[:, 0].tolist() == [0, 0, 1, 1]
    assert repr(streams) == "Streams(cells=4)"
    assert gf.drain(["RRRR"], spacing=0.7).streams(min_area=1.47).order.tolist() == [[0, 0, 1, 1]]


def test_a_catchment_in_the_middle_is_complete():
    walks = gf.drain(["UUUUU", "LRRDR", "LLLDR", "DDDDD"])
    gauges = walks.gauges([(2, 3), (3, 3), (1, 2)])
    assert gauges.table[["size", "downstream", "complete"]].tolist() == [
        (4, 2, True),
        (5, 0, False),
        (2, 1, True),
    ]
    assert repr(gauges) == "Gauges(count=3)"


def test_tables_and_lists_serve_as_places():
    walks = gf.drain(["DDL", "RRR"])
    assert walks.gauges(walks.sinks).table["size"].tolist() == [6]
    gauges = walks.gauges([(0, 1), (0, 1)], radius=1, areas=[None, 2])
    assert gauges.table["size"].tolist() == [5, 2]
    assert walks.catchment([[False, True, False], [True, False, False]]).sum() == 4


def test_a_gauge_may_snap_off_nodata():
    walks = gf.drain(["RR...."], nodata=".", spacing=0.1)
    assert walks.gauges((0, 4), radius=0.3).table[["col", "size"]].tolist() == [(1, 2)]
    with pytest.raises(gf.InputError, match=r"gauge 2: .* 5 is nodata, and so is all within 0\.3"):
        walks.gauges([(0, 4), (0, 5)], radius=0.3)


@pytest.mark.parametrize(
    ("cells", "options", "words"),
    [
        ([(0, 0), (0, 3)], {}, "gauge 2: row 0, column 3 is outside"),
        ([(-1, 0)], {}, "gauge 1: row -1, column 0 is outside"),
        ([(0, 2)], {}, "gauge 1: row 0, column 2 is nodata$"),
        ([(0.5, 1)], {}, "pairs of whole numbers"),
        ([(0, 1), (0,)], {}, "pairs of whole numbers"),
        (np.ones((1, 3), bool), {}, "pairs of whole numbers"),
        ([(0, 0)], {"radius": -1}, "radius must be 0 or more"),
        ([(0, 0)], {"radius": np.nan}, "radius must be 0 or more"),
        ([(0, 0)], {"radius": "far"}, "radius must be a number"),
        ([(0, 0)], {"areas": [1, 2]}, "one number for each gauge"),
        ([(0, 0)], {"areas": [0]}, "gauge 1: an area must be positive"),
    ],
)
def test_bad_gauges(cells, options, words):
    with pytest.raises(gf.InputError, match=words):
        gf.drain(["RR."], nodata=".").gauges(cells, **options)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({}, "either min_cells or min_area"),
        ({"min_cells": 1, "min_area": 1}, "either min_cells or min_area"),
        ({"min_cells": 0}, "min_cells must be more than 0"),
        ({"min_area": np.nan}, "min_area must be more than 0"),
    ],
)
def test_bad_streams(options, words):
    with pytest.raises(gf.InputError, match=words):
        gf.drain(["RR"]).streams(**options)


@pytest.mark.parametrize("tiled", [False, True])
def test_weights_for_each_row(tiled):
    codes = np.random.default_rng(0).integers(0, 10, (7, 9))
    raster = gf.io.Raster(da.from_array(codes, 4) if tiled else codes, DEGREES)
    walks, areas = gf.drain(raster, encoding=TAUDEM), DEGREES.cell_areas(codes.shape)
    whole = gf.drain(codes, encoding=TAUDEM)
    expected = whole.accumulation(np.repeat(areas, 9, axis=1))
    for found in (
        walks.accumulation(areas),
        walks.accumulation(areas.tolist()),
        walks.upstream_area,
    ):
        assert isinstance(found, da.Array) == tiled
        assert np.allclose(found, expected)
    assert np.allclose(walks.totals(areas), expected[whole.sinks["row"], whole.sinks["col"]])
    with pytest.raises(gf.InputError, match="weight 2 at row 2, column"):
        walks.totals(np.ma.masked_equal(np.arange(7)[:, None], 2))
    with pytest.raises(gf.InputError, match=r"weights .* \(7,\)"):
        walks.totals(areas.ravel())


def test_what_tiles_cannot_give_is_refused():
    walks = gf.drain(da.ones((4, 4), chunks=2), encoding="esri", spacing=3)
    assert walks.upstream_area[0].compute().tolist() == [9, 18, 27, 36]
    for ask in (lambda: walks.length, lambda: walks.upstream_length):
        with pytest.raises(gf.InputError, match="cannot be found tile by tile"):
            ask()
