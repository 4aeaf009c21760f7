"""Nothing slips through shapes that are walls, however thin they are."""

import geopandas as gpd
import numpy as np
import pytest
import shapely

import gridfate as gf

LAND = gf.io.Raster(np.ma.ones((20, 30), int), gf.io.Georef((1, 0, 0, 0, -1, 20), "EPSG:32632"))


def places(*shapes):
    return gf.io.read_places(gpd.GeoSeries(shapes, crs=32632), LAND)


@pytest.mark.parametrize("width", [0.05, 0.3, 0.9])
@pytest.mark.parametrize(
    "course",
    [
        [(-1, 2.3), (31, 17.1)],
        [(4.2, -1), (19.7, 21)],
        [(-1, 9.5), (9, 9.5), (11, 10), (31, 10)],
        [(25.5, -1), (3.5, 21)],
    ],
)
def test_a_road_that_is_narrower_than_a_cell_parts_the_land(tmp_path, course, width):
    road = shapely.LineString(course).buffer(width / 2)
    gpd.GeoSeries([road, None], crs=32632).to_file(tmp_path / "road.gpkg")
    found = gf.io.find_place({"road": tmp_path / "road.gpkg"}, LAND, watertight=True)
    for walls in (places(road), found):
        assert gf.grow(LAND, walls=walls, connectivity=8).initial_count == 2
        centres = shapely.points(*LAND.georef.xy(*np.nonzero(walls.mask(watertight=True))))
        assert shapely.distance(road, centres).max() < 1.5


def test_a_broad_polygon_gains_no_cell():
    yard = places(shapely.box(-3, 2.7, 8.2, 9.4), shapely.box(8.2, 2.7, 8.4, 9.4), shapely.Point())
    assert (yard[0].mask(watertight=True) == yard[0].mask()).all()
    assert (yard.mask(watertight=True) == yard.mask()).all()


def test_cells_under_places_need_no_cost(tmp_path):
    (tmp_path / "costs.csv").write_text("class,cost\n1,2\n")
    walls = places(shapely.box(0, 0, 2, 20))
    cost = gf.io.read_costs(tmp_path / "costs.csv", LAND, walls=walls)
    assert (cost.values.mask == walls.mask()).all()


def test_a_frame_serves_as_walls():
    fence = gpd.GeoSeries([shapely.LineString([(0, 0), (30, 20)])], crs=32632)
    assert gf.grow(LAND, walls=fence, connectivity=8).initial_count == 2
