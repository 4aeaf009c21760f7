"""An edge is straight in its shape's own system, however the map bends, wraps or tears it."""

import geopandas as gpd
import numpy as np
import pyproj
import pytest
import shapely
from shapely import box

import gridfate as gf


def grid(crs, west, north, side, shape=(41, 41)):
    return gf.io.Raster(np.ma.zeros(shape), gf.io.Georef((side, 0, west, 0, -side, north), crs))


COAST = grid("EPSG:32632", 499_500, 5_984_022, 25)
FIJI = grid("EPSG:4326", 179, -16, 0.05)
GLOBE = grid("EPSG:4326", -180, 90, 5, (36, 72))
ANTARCTIC = grid("EPSG:3031", -2.05e6, 2.05e6, 1e5)  # A cell is centred on the pole.
MERCATOR = grid("EPSG:3857", -20_037_508, 20_037_508, 1_001_875, (40, 40))
PACIFIC = grid("EPSG:3832", -20_037_508, 1e7, 1_001_875, (20, 40))
EARTH = box(-180, -90, 180, 90)
ACROSS_180 = box(2e5, 7e6, 16e5, 9e6) - box(7e5, 7.5e6, 10e5, 8.15e6)  # In UTM zone 60 south.
ROUND_THE_POLE = box(-3e6, -3e6, 3e6, 3e6) - box(-1e6, -1e6, 1e6, 1.2e6)


def placed(shape, crs, raster):
    return gf.io.read_places(gpd.GeoSeries([shape], crs=crs), raster)


def centres_within(shape, crs, raster):
    """Each cell's centre is taken to the shape, where no edge has to bend."""
    x, y = raster.georef.xy(*np.indices(raster.values.shape))
    x, y = pyproj.Transformer.from_crs(raster.georef.crs, crs, always_xy=True).transform(x, y)
    turns = (0, 360) if crs == 4326 else (0,)
    return np.any([shapely.intersects_xy(shape, x + turn, y) for turn in turns], axis=0)


@pytest.mark.parametrize(
    ("raster", "crs", "shape"),
    [
        (COAST, 4326, box(8, 53.5, 10, 54)),
        (COAST, 4326, EARTH - box(0, 45, 20, 54)),
        (COAST, 3857, box(-1e8, -1e8, 1e8, 7_170_156)),
        (ANTARCTIC, 4326, box(-180, -90, 180, -75)),
        (ANTARCTIC, 4326, box(0, -80, 360, -75)),
        (ANTARCTIC, 4326, EARTH),
        (grid("EPSG:3031", -205, 205, 10), 4326, box(-180, -90, 180, -89.999)),
        (grid("EPSG:6931", -9e6, 9e6, 4.5e5, (40, 40)), 4326, box(-180, -90, 180, 10)),
        (FIJI, 32760, box(800_287, 8_153_373, 840_287, 8_193_373)),
        (FIJI, 32760, ACROSS_180),
        (GLOBE, 32760, ACROSS_180),
        (GLOBE, 3031, ROUND_THE_POLE),
        (GLOBE, 3413, box(-3e6, -3e6, 3e6, 3e6)),
        (GLOBE, 3031, box(0, 0, 2e6, 2e6)),  # A corner is on the pole,
        (GLOBE, 3031, box(-2e6, 0, 2e6, 2e6)),  # and an edge runs over it.
        (GLOBE, 32633, box(-5e6, -1.1e7, 5e6, 1.1e7)),  # It holds both poles.
        (grid("EPSG:4326", 0, 90, 5, (36, 72)), 3035, box(2e6, 2e6, 5e6, 4e6)),
        (MERCATOR, 32760, ACROSS_180),
        (MERCATOR, 3031, ROUND_THE_POLE),
        (MERCATOR, 4326, box(170, -31, 191, -9)),
        (PACIFIC, 4326, box(-51, -41, -9, 41)),
        (PACIFIC, 4326, EARTH),
    ],
)
@pytest.mark.filterwarnings("error")
def test_a_polygon_has_the_cells_whose_centres_it_holds(raster, crs, shape):
    expected = centres_within(shape, crs, raster)
    assert expected.any()
    places = placed(shape, crs, raster)
    assert np.argwhere(places.mask() != expected).tolist() == []
    x, y = raster.georef.xy(*np.nonzero(expected))
    assert shapely.dwithin(places.shapes[0], shapely.points(x, y), 1e-6).all()


def test_the_overlapping_parts_of_a_wide_shape_are_united():
    seas = shapely.MultiPolygon([box(-20, 40, 20, 60), box(0, 30, 40, 70)])
    assert placed(seas, 4326, COAST).mask().all()


def test_a_file_is_placed_as_a_frame_is(tmp_path):
    sea = gpd.GeoSeries([box(8, 53.5, 10, 54)], crs=4326)
    sea.to_file(tmp_path / "sea.geojson")
    mask = gf.io.read_places(tmp_path / "sea.geojson", COAST).mask()
    assert (mask == centres_within(sea[0], 4326, COAST)).all()


@pytest.mark.parametrize(
    ("raster", "crs", "ends"),
    [
        (COAST, 4326, [(8, 54), (10, 54)]),
        (FIJI, 32760, [(7.9e5, 8.1e6), (8.6e5, 8.2e6)]),
        (GLOBE, 32760, [(2e5, 7e6), (16e5, 9e6)]),
        (MERCATOR, 32760, [(2e5, 7e6), (16e5, 9e6)]),
        (ANTARCTIC, 4326, [(-180, -75), (180, -75)]),  # Its ends are one point.
        (grid("EPSG:32632", 1234, 5.07e5, 25_000), 4326, [(5.1, -3.9), (12.9, 3.9)]),  # An S.
    ],
)
def test_a_line_has_the_cells_along_its_course(raster, crs, ends):
    to_map = pyproj.Transformer.from_crs(crs, raster.georef.crs, always_xy=True)
    cells = np.transpose(raster.georef.cell(*to_map.transform(*np.linspace(*ends, 20_000).T)))
    cells = cells[((cells >= 0) & (cells < raster.values.shape)).all(axis=1)]
    expected = np.zeros(raster.values.shape, bool)
    expected[tuple(cells.T)] = True
    assert np.argwhere(placed(shapely.LineString(ends), crs, raster).mask() != expected).size == 0


def test_a_huge_shape_gains_points_only_near_the_map():
    bench = grid("EPSG:32632", 499_999.8, 5_983_521.9, 0.01)
    shape = box(6, 50, 12, 54)
    places = placed(shape, 4326, bench)
    assert (places.mask() == centres_within(shape, 4326, bench)).all()
    assert 0 < places.sizes[0] < 41 * 41
    assert shapely.get_num_coordinates(places.shapes[0]) < 500


def test_an_edge_that_never_settles_is_given_up():
    """It runs round the world a hundred thousand times."""
    line = shapely.LineString([(-2e12, -1e7), (2e12, 1e7)])
    assert shapely.get_num_coordinates(placed(line, 3857, ANTARCTIC).shapes[0]) < 50_000


def test_shapes_keep_their_kinds():
    point, line = shapely.Point(9, 54), shapely.LineString([(9, 54), (9.001, 54)])
    kinds = [point, line, point.buffer(0.001), None, shapely.Polygon(), shapely.MultiPoint([point])]
    kinds += [shapely.MultiLineString([line]), shapely.GeometryCollection([point, kinds[2]])]
    frame = gpd.GeoSeries(kinds, crs=4326)
    places = gf.io.read_places(frame, COAST)
    expected = frame.to_crs(32632).to_numpy()
    assert shapely.equals_exact(places.shapes, expected, 1e-6).tolist() == [
        shape is not None and not shape.is_empty for shape in kinds
    ]
    assert placed(None, 4326, FIJI).notes.tolist() == ["no position"]
    assert placed(None, 32760, FIJI).notes.tolist() == ["no position"]


def test_a_shape_that_the_projection_cannot_hold_is_warned_of():
    disk = grid("+proj=geos +h=35785831 +datum=WGS84", -5.5e6, 5.5e6, 2.75e5)
    with pytest.warns(gf.InputWarning, match="cannot hold 1 shape"):
        assert placed(EARTH, 4326, disk).notes.tolist() == ["off the map"]


@pytest.mark.parametrize("whole", [shapely.MultiPolygon, shapely.GeometryCollection])
def test_a_part_smaller_than_a_cell_keeps_its_cell(whole):
    field, shed = box(20.6, 60.6, 46, 79), box(71, 11, 73, 13)
    mask = placed(whole([field, shed]), 32632, grid("EPSG:32632", 0, 100, 10)).mask()
    assert np.argwhere(mask).tolist() == [[2, 2], [2, 3], [2, 4], [3, 2], [3, 3], [3, 4], [8, 7]]


def test_an_ocean_that_the_projection_folds_beyond_repair():
    paris, ocean = grid("EPSG:27572", 534_000, 2_260_000, 2000), EARTH - box(1.8, 46.9, 2.2, 47.1)
    assert (placed(ocean, 4326, paris).mask() == centres_within(ocean, 4326, paris)).all()
