"""Places from files and frames: their cells, their names and their columns."""

import zipfile
from pathlib import Path

import geopandas as gpd
import numpy as np
import pandas as pd
import pyproj
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

import gridfate as gf
from gridfate import runtime

from support.compare import cells

UTM = "EPSG:32632"
RASTER = gf.io.Raster(np.ma.zeros((8, 9)), gf.io.Georef((100, 0, 5e5, 0, -100, 5e6), UTM))
TURNED = gf.io.Raster(RASTER.values, gf.io.Georef((80, 60, 5e5, 60, -80, 5e6), UTM))


def on_map(shape, georef=RASTER.georef):
    """From x along the columns and y down the rows."""
    a, b, c, d, e, f = georef.transform
    return shapely.transform(shape, lambda at: at @ [[a, d], [b, e]] + [c, f])


def frame(*shapes, **columns):
    return gpd.GeoDataFrame(columns, geometry=[on_map(shape) for shape in shapes], crs=UTM)


def each(places):
    return [cells(place.mask()) for place in places]


def read(text, raster=RASTER, **options):
    Path("places.csv").write_text(text, "utf-8")
    return gf.io.read_places("places.csv", raster, **options)


@pytest.fixture(autouse=True)
def _in_a_folder(run):
    pass


@given(st.integers(0, 2**32), st.sampled_from([RASTER, TURNED]))
def test_cells_are_those_that_shapely_finds(monkeypatch, seed, raster):
    monkeypatch.setattr(runtime, "SLICE", 7)
    random = np.random.default_rng(seed)
    rows, cols = np.indices((8, 9))
    boxes = shapely.box(cols, rows, cols + 1, rows + 1)

    def corners(count):
        return random.uniform(-2, 11, (count, 2))

    def cells_of(part):
        held = cells(shapely.contains_xy(part, cols + 0.5, rows + 0.5))
        return held or cells(shapely.intersects(part, boxes))

    knotted = shapely.make_valid(shapely.Polygon(corners(6)))
    holed = shapely.MultiPoint(corners(9)).convex_hull - shapely.Point(corners(1)).buffer(1.5)
    speck = shapely.Point(corners(1)).buffer(0.3)
    strokes = [shapely.LineString(corners(4)), shapely.MultiPoint(corners(3))]
    shapes = [knotted, holed, speck, *strokes]
    given = gpd.GeoSeries([on_map(shape, raster.georef) for shape in shapes], crs=UTM)
    places = gf.io.read_places(given, raster)
    for shape, found, note in zip(shapes, each(places), places.notes, strict=True):
        assert found == set().union(*map(cells_of, shapely.get_parts(shape)))
        whole = shapely.box(0, 0, 9, 8).covers(shape)
        assert note == ("" if whole else "partly off the map" if found else "off the map")
    assert places.sizes.tolist() == list(map(len, each(places)))
    assert cells(places.mask()) == set().union(*each(places))
    assert places.flat().tolist() == np.flatnonzero(places.mask()).tolist()
    for cell, own in zip(places.cells.tolist(), each(places), strict=True):
        assert tuple(cell) in (own or {(-1, -1)})


def test_shapes_that_run_along_the_lines_of_the_grid():
    shapes = shapely.box(1, 1, 3, 2), shapely.LineString([(0, 2), (2.5, 2)]), shapely.Point(3, 4)
    nested = shapely.GeometryCollection([shapely.MultiPoint([(0.5, 0.5)]), shapes[0]])
    assert each(gf.io.read_places(frame(*shapes, nested, None), RASTER)) == [
        {(1, 1), (1, 2)},
        {(2, 0), (2, 1), (2, 2)},
        {(4, 3)},
        {(0, 0), (1, 1), (1, 2)},
        set(),
    ]


@pytest.mark.parametrize("name", ["p.gpkg", "p.shp", "p.geojson", "p.zip", "P.GPKG", "frame"])
@pytest.mark.parametrize("crs", [UTM, "EPSG:4326", "EPSG:3035"])
def test_vector_files_are_reprojected_and_keep_their_columns(name, crs):
    points = [shapely.Point(2.5, 1.5), shapely.Point(50, 50), None]
    people = pd.array([120, None, 3], "Int64")
    source = frame(*points, code=["007", "8", None], NAME=["Ås", "=1+1", None], people=people)
    source = source.to_crs(crs)
    if name == "p.zip":
        source.to_file("p.shp")
        with zipfile.ZipFile(name, "w") as archive:
            for suffix in ("shp", "shx", "dbf", "prj", "cpg"):
                archive.write(f"p.{suffix}")
    elif name != "frame":
        source.to_file(name)
    places = gf.io.read_places(source if name == "frame" else name, RASTER)
    assert each(places) == [{(1, 2)}, set(), set()]
    assert places.notes.tolist() == ["", "off the map", "no position"]
    assert places.names == ["Ås", "=1+1", "3"]
    assert repr(places.columns["people"].tolist()) == "[120, None, 3]"
    assert places.columns["code"].tolist() == ["007", "8", None]


def test_an_ocean_is_not_turned_inside_out_by_the_projection():
    lon, _ = pyproj.Transformer.from_crs(UTM, 4326, always_xy=True).transform(500_300, 5e6)
    ocean = gpd.GeoSeries(
        [shapely.box(-179, -80, lon, 80), shapely.box(100, -80, 179, 80)], crs=4326
    )
    places = gf.io.read_places(ocean, RASTER)
    assert each(places) == [cells(np.indices((8, 9))[1] < 3), set()]
    assert places.notes.tolist() == ["partly off the map", "off the map"]


def test_a_grid_that_counts_longitudes_from_zero():
    globe = gf.io.Raster(np.ma.zeros((2, 4)), gf.io.Georef((90, 0, 0, 0, -90, 90), "EPSG:4326"))
    shapes = gpd.GeoSeries([shapely.Point(-100, 10), shapely.box(-80, 1, 80, 80)], crs=4326)
    places = gf.io.read_places(shapes, globe)
    assert (each(places), places.notes.tolist()) == ([{(0, 2)}, {(0, 0), (0, 3)}], ["", ""])
    rows, cols = globe.georef.cell([-100, 10], [10, -10])
    assert (rows.tolist(), cols.tolist()) == ([0, 1], [2, 0])


def test_layers_and_systems():
    frame(shapely.Point(0.5, 0.5)).to_file("two.gpkg", layer="towns")
    frame(shapely.Point(1.5, 0.5)).to_file("two.gpkg", layer="farms")
    assert each(gf.io.read_places("two.gpkg:farms", RASTER)) == [{(0, 1)}]
    with pytest.warns(UserWarning, match="crs"):
        frame(shapely.Point(0.5, 0.5)).set_crs(None, allow_override=True).to_file("bare.gpkg")
    unplaced = gf.io.Raster(RASTER.values, gf.io.Georef(RASTER.georef.transform))
    assert each(gf.io.read_places("bare.gpkg", RASTER, place_crs=UTM)) == [{(0, 0)}]
    assert each(gf.io.read_places("bare.gpkg", unplaced)) == [{(0, 0)}]
    Path("cut.gpkg").write_bytes(Path("two.gpkg").read_bytes()[:5000])
    Path("metres.json").write_text(shapely.to_geojson(shapely.Point(5e5, 5e6)))
    for name, raster, cause in [
        ("two.gpkg", RASTER, "several layers: 'towns', 'farms'"),
        ("two.gpkg:roads", RASTER, "none of its layers"),
        ("bare.gpkg", RASTER, "no coordinate system.*place_crs"),
        ("two.gpkg:towns", unplaced, "the grid has none"),
        ("two.gpkg:towns", np.zeros((2, 2)), "the grid has none"),
        ("cut.gpkg", RASTER, "cannot be read"),
        ("metres.json", RASTER, "should be longitude and latitude"),
    ]:
        with pytest.raises(gf.InputError, match=f"{name}: .*{cause}"):
            gf.io.read_places(name, raster)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("name,x,y\nNew Port,500250,4999850\n#2,500050,4999950", {}),
        ("Towns, 2020\n\nY;X;Name\n4999850,5;500250,5;New Port\n;;\n4999950;500050;#2\n", {}),
        ('name x y\n"New Port" 500250 4999850\n#2 500050 4999950', {}),
        ("name\tLong\tLat (°N)\nNew Port\t9.0032\t45.1521\n#2\t9.0006\t45.153", {}),
        ("name,x,y\nNew Port,9.0032,45.1521\n#2,9.0006,45.153", {"lonlat": True}),
        ("name,x,y\nNew Port,9.0032,45.1521\n#2,9.0006,45.153", {"place_crs": "EPSG:4326"}),
        ("New Port,9.0032,45.1521\n#2,9.0006,45.153", {"lonlat": True}),
        ("name,x,y,lon,lat\nNew Port,0,0,9.0032,45.1521\n#2,0,0,9.0006,45.153", {}),
        ("name,x,y,lon,lat\nNew Port,500250,4999850,0,0\n#2,500050,4999950,0,0", {"lonlat": False}),
        ("town,N,E\nNew Port,4999850,500250\n#2,4999950,500050", {"columns": ["e", "n"]}),
        ("town,N,E\nNew Port,4999850,500250\n#2,4999950,500050", {"columns": [3, 2]}),
        ("col,row,name\n2,1,New Port\n0,0,#2", {}),
        ('WKT,name\n"POINT (500250 4999850)",New Port\n"POINT (500050 4999950)",#2', {}),
    ],
)
def test_tables_as_people_save_them(text, options, recwarn):
    places = read(text, **options)
    assert (each(places), places.names) == ([{(1, 2)}, {(0, 0)}], ["New Port", "#2"])
    assert not recwarn


def test_a_table_keeps_codes_as_text_and_rows_without_a_position():
    text = "x;y;zip;area;part;n\nm;m;;km2;;\n500050;4999950;0123;1,5;1.1;7\n;;99;2;1.10;\n"
    with pytest.warns(gf.InputWarning, match="2 rows as titles, units or comments"):
        places = read(text + "Source: a survey")
    assert places.notes.tolist() == ["", "no position"]
    own = {name: places.columns[name].tolist() for name in ("zip", "area", "part", "n")}
    assert own == {"zip": ["0123", "99"], "area": [1.5, 2], "part": ["1.1", "1.10"], "n": [7, None]}
    joined = places.beside(np.zeros(2, [("Area", float)]))
    assert joined.dtype.names == ("x", "y", "zip", "own_area", "part", "n", "Area")


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("name,x,y\nPort, New,1,2", {}, "line 2 has 4 fields, not 3"),
        ("name,x,y\na,1,2\nb,3", {}, "line 3 has 2 fields"),
        ("name,x,y\na,1,2\nb,#REF!,2", {}, "line 3, item 2: '#REF!' is not a number"),
        ("name,a,b\nPort,1,2", {}, "no header names coordinates"),
        ("Port,1,2", {}, "no header names coordinates"),
        ("name,x,y\nPort,1,2", {"columns": ["e", "n"]}, "no header names 'e' and 'n'"),
        ("lat,lon\n1,2", {"columns": ["lat", "lon"]}, "other way round"),
        ("x,X (m),y\n1,2,3", {}, "name one coordinate"),
        ("lon,lat\n500050,4999950", {}, "should be longitude and latitude"),
        ("name,x,y\n", {}, "lists no place"),
        ("row,col\n0.5,1", {}, "whole numbers"),
        ("wkt\nPOINT (1)", {}, "well-known text"),
    ],
)
def test_doubtful_tables_are_refused(text, options, cause):
    with pytest.raises(gf.InputError, match=f"places.csv: .*{cause}"):
        read(text, **options)


def test_each_value_of_a_raster_is_a_place(save):
    zones = np.zeros((8, 9), np.uint8)
    zones[0, 7:], zones[1, :2], zones[5, 5] = 7, 3, 255
    places = gf.io.read_places(save("zones.tif", zones, nodata=255), RASTER)
    assert (places.names, each(places)) == (["3", "7"], [{(1, 0), (1, 1)}, {(0, 7), (0, 8)}])
    np.savetxt("mask.txt", zones == 3, "%d")
    assert each(gf.io.read_places("mask.txt", RASTER)) == [{(1, 0), (1, 1)}]
    with pytest.raises(gf.InputError, match="does not line up"):
        gf.io.read_places("zones.tif", TURNED)


def test_jobs_take_frames_places_and_names():
    surface = np.ma.masked_equal(np.tile([0, 0, 9, 8, 2, 7, 7, 7, 7], (8, 1)), 0)
    surface[4, 6] = np.ma.masked
    land = gf.flood(gf.io.Raster(surface, RASTER.georef))
    town = frame(shapely.Point(3.5, 3.5)).to_crs(4326)
    assert land.critical_time(town, "right") == 2
    assert land.critical_time(gf.io.read_places(town, RASTER), "nodata") == 8
    assert land.critical_time("nodata", "right") == 2  # Not the shore of the void.
    assert land.critical_time("edges", (3, 6)) == 7
    with pytest.raises(gf.InputError, match="another grid"):
        land.critical_time(gf.io.read_places(town, TURNED), "right")
    with pytest.raises(gf.InputError, match="no nodata touches"):
        gf.flood([[1]]).critical_times("nodata")


def test_a_named_system_moves_only_what_has_none(save):
    raster = gf.io.read(save("map.tif", np.ones((9, 9))))
    known = gpd.GeoSeries([shapely.Point(500_450, 4_999_550)], crs=32632)
    known.to_file("known.gpkg")
    known.set_crs(4326, allow_override=True).to_file("false.gpkg")
    Path("plain.csv").write_text("x,y\n500450,4999550\n")
    for source, options in (
        (known, {"place_crs": "EPSG:23032"}),
        ("known.gpkg", {"place_crs": "EPSG:4326"}),
        ("false.gpkg", {"place_crs": "EPSG:32632"}),
        ("plain.csv", {"lonlat": True}),
    ):
        assert gf.io.read_places(source, raster, **options).cells.tolist() == [[4, 4]]
