"""Vector files as they are delivered: their formats, paths, keys and faults."""

import http.server
import json
import re
import sqlite3
import threading
import zipfile
from contextlib import closing
from pathlib import Path

import numpy as np
import pyogrio
import pytest
import shapely

import gridfate as gf
from gridfate.io.vectors.names import is_vector

RASTER = gf.io.Raster(np.ma.ones((2, 3)), gf.io.Georef((1, 0, 10, 0, -1, 52), "EPSG:4326"))
POINTS = shapely.points([10.5, 11.5, 12.5], [51.5, 50.5, 50.5])
CELLS = [[0, 0], [1, 1], [1, 2]]
KEYS = [2**62 + 3, None, -(2**59) - 1]
DRIVERS = {"kml": "KML", "gpx": "GPX", "sqlite": "SQLite", "gml": "GML", "gdb": "OpenFileGDB"}
pytestmark = [pytest.mark.usefixtures("in_empty_folder"), pytest.mark.filterwarnings("error")]


def write(file, shapes=POINTS, columns=None, **options):
    columns = columns or {"name": np.array(list("abc")[: len(shapes)], object)}
    suffix = file.rpartition(".")[2]
    if suffix == "kmz":
        return pack(file, {"doc.kml": write("doc.kml")})
    options = {"geometry_type": "Point", "driver": DRIVERS.get(suffix)} | options
    values = [np.ma.getdata(column) for column in columns.values()]
    gaps = [np.ma.getmaskarray(column) for column in columns.values()]
    shapes = shapely.to_wkb(shapes)
    pyogrio.raw.write(file, shapes, values, list(columns), gaps, crs="EPSG:4326", **options)
    return file


def pack(file, members):
    with zipfile.ZipFile(file, "w") as archive:
        for member, source in members.items():
            archive.write(source, member)
    return file


def geojson(*features, **members):
    point = {"type": "Point", "coordinates": [10.5, 51.5]}
    listed = [{"type": "Feature", "geometry": point, "properties": {}} | own for own in features]
    Path("p.json").write_text(
        json.dumps({"type": "FeatureCollection", "features": listed} | members)
    )
    return "p.json"


def read(file, **options):
    return gf.io.read_places(file, RASTER, **options)


def columns_of(file):
    return {title: column.tolist() for title, column in read(file).columns.items()}


@pytest.mark.parametrize("suffix", ["kmz", "gml", "sqlite", "gpx"])
def test_formats_open_and_leave_nothing_behind(suffix):
    file = write(f"p.{suffix}")
    Path("p.xsd").unlink(missing_ok=True)  # With no schema, GDAL would write one of its own.
    before = set(Path().iterdir())
    places = read(file)
    assert (places.cells.tolist(), places.names) == (CELLS, ["a", "b", "c"])
    assert set(Path().iterdir()) == before
    assert is_vector(file)
    assert is_vector(f"{file}:layer")


def test_spatialite_and_gml_with_its_schema():
    write("p.sqlite", dataset_options={"SPATIALITE": "YES", "INIT_WITH_EPSG": "NO"})
    assert read("p.sqlite").cells.tolist() == CELLS
    write("p.gml", columns={"code": np.array(["1", "2", "3"], object)})
    for part in map(Path, ("p.gml", "p.xsd")):  # Leave the system only on the shapes.
        part.write_text(re.sub(r"<gml:boundedBy>.*|<!--.*-->", "", part.read_text()))
    assert (read("p.gml").cells.tolist(), columns_of("p.gml")["code"]) == (CELLS, ["1", "2", "3"])


def test_kmz_with_the_plain_driver(monkeypatch):
    monkeypatch.setattr(pyogrio, "list_drivers", lambda: {"KML": "rw"})
    assert read(write("p.kmz")).cells.tolist() == CELLS


def test_the_only_layer_with_anything_in_it_needs_no_name():
    track = shapely.MultiLineString([[(10.5, 51.5), (12.5, 51.5)]])
    write("p.gpx", [track], geometry_type="MultiLineString")
    assert read("p.gpx").sizes.tolist() == [3]
    assert len(read("p.gpx:track_points")) == 2
    write("p.gpkg", POINTS[:0], layer="empty")
    write("p.gpkg", layer="towns")
    assert len(read("p.gpkg")) == 3
    write("p.gpkg", layer="farms")
    with pytest.raises(gf.InputError, match=r"several layers.* as p\.gpkg:towns"):
        read("p.gpkg")


def test_shapefiles_in_the_folders_of_a_zip():
    write("a.shp")
    write("b.shp", POINTS[:1])
    Path("junk").write_text("junk")
    first = {f"2020/x/towns{part.suffix}": part for part in Path().glob("a.*")}
    second = {f"2021/towns{part.suffix}": part for part in Path().glob("b.*")}
    pack("one.zip", first | {"__MACOSX/2020/x/._towns.shp": "junk"})
    assert read("one.zip").names == read("one.zip:towns").names == ["a", "b", "c"]
    with pytest.raises(gf.InputError, match="several layers: '2020/x/towns', '2021/towns'"):
        read(pack("two.zip", first | second))
    assert read("two.zip:2021/towns").names == ["a"]
    at_top = {part.name: part for part in Path().glob("b.*")}
    assert read(pack("three.zip", first | at_top)).names == ["a"]


@pytest.mark.parametrize("odd", ["!", ";", "?", "}", "\t", "#%20&:\\ é", ".zip!"])
def test_a_path_is_never_read_as_syntax(odd):
    for file in ("p.shp", "p.gpkg", "p.gdb"):
        write(file)
    pack("p.zip", {part.name: part for part in Path().glob("p.[sdp][hbr]?")})
    folder = Path(f"x{odd}y")
    folder.mkdir()
    for part in list(Path().glob("p.*")):
        part.rename(folder / f"a{odd}{part.name}")
    write("p.gpkg", POINTS[:1])  # What is left of the name after a "!".
    for file in ("p.shp", "p.gpkg", "p.gdb", "p.zip"):
        assert read(folder / f"a{odd}{file}").names == ["a", "b", "c"]


def test_links_in_a_file_are_not_followed(monkeypatch):
    asked = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(404)

    for name in ("no_proxy", "NO_PROXY", "http_proxy"):
        monkeypatch.delenv(name, raising=False)
    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        text = Path(write("p.gml")).read_text()
        schema = f"{address}/wfs?request=DescribeFeatureType&amp;typename=ogr:p"
        text = text.replace("p.xsd", schema).replace(
            "ogr:FeatureCollection", "wfs:FeatureCollection"
        )
        Path("wfs.gml").write_text(
            text.replace("xmlns:ogr", 'xmlns:wfs="http://www.opengis.net/wfs" xmlns:ogr')
        )
        link = {"type": "link", "properties": {"href": f"{address}/crs", "type": "proj4"}}
        try:
            assert read("wfs.gml").cells.tolist() == CELLS
            assert len(read(geojson({}, crs=link))) == 1
        finally:
            server.shutdown()
    assert not asked
    assert pyogrio.get_gdal_config_option("GDAL_HTTP_PROXY") is None


@pytest.mark.parametrize("suffix", ["gpkg", "shp", "geojson", "sqlite", "gml", "fgb"])
def test_long_whole_numbers_stay_exact_beside_a_gap(suffix):
    keys = np.ma.MaskedArray([KEYS[0], 0, KEYS[2]], [False, True, False])
    title = 'my "key' if suffix in ("gpkg", "geojson") else "key"
    file = write(f"p.{suffix}", columns={title: keys, "n": np.arange(3)})
    if suffix == "gpkg":
        with closing(sqlite3.connect(file)) as database:
            database.execute('CREATE INDEX by_key ON p ("my ""key") WHERE "my ""key" IS NOT NULL')
    columns = columns_of(file)
    assert repr([columns[title][at] for at in np.argsort(columns["n"])]) == repr(KEYS)


def test_long_whole_numbers_in_a_csv():
    rows = [f"{KEYS[0]},{10**19 - 2048},{2**60},11,51", ",,,11,51", f"{KEYS[2]},1,0.5,11,51"]
    Path("p.csv").write_text("\n".join(["key,huge,mixed,x,y", *rows]))
    columns = columns_of("p.csv")
    assert repr(columns["key"]) == repr(KEYS)
    assert columns["huge"] == [str(10**19 - 2048), None, "1"]
    assert columns["mixed"] == [str(2**60), None, "0.5"]


def test_the_key_of_a_database_is_a_column():
    write("p.gpkg", columns={"fid": np.array([5, 70, 2**60 + 1])})
    assert columns_of("p.gpkg") == {"fid": [5, 70, 2**60 + 1]}
    assert list(columns_of(write("p.shp"))) == ["name"]  # It has only the order of its rows.


@pytest.mark.parametrize("ids", [[0, 1], [7, 7], [9, None], ["a", "b"], [-1, 2**60 + 1]])
def test_the_id_of_a_feature_is_a_column(ids):
    features = [{} if own is None else {"id": own} for own in ids]
    assert columns_of(geojson(*features)) == {"id": ids}


def test_an_id_among_the_properties_is_another_column():
    own = {"id": 1, "type": "farm", "features": 2}
    assert columns_of(geojson({"properties": own})) == {title: [own[title]] for title in own}
    assert columns_of(geojson({"id": 5, "properties": {"id": 1}})) == {"feature_id": [5], "id": [1]}


def test_lists_are_json_text_and_bytes_are_hexadecimal():
    own = {"n": [1, 2], "s": ["é", "b"], "b": [True, False], "d": {"x": [1]}}
    places = read(geojson({"properties": own}, {}))
    assert {title: json.loads(column[0]) for title, column in places.columns.items()} == own
    assert places.names[1] == "2"
    text = Path(write("p.gml")).read_text()
    Path("q.gml").write_text(text.replace("<ogr:name>a", "<ogr:name>é</ogr:name><ogr:name>a"))
    assert read("q.gml").names == ['["é", "a"]', '["b"]', '["c"]']
    with closing(sqlite3.connect(write("p.sqlite"))) as database:
        database.execute("ALTER TABLE p ADD photo BLOB DEFAULT x'00ff'")
    assert columns_of("p.sqlite")["photo"] == ["00ff"] * 3


@pytest.mark.parametrize("geom", ["0101000020E6", "SRID=4326;POINT(1 2)", "Point", '"c(1, 2)"', ""])
def test_a_geom_that_is_not_wkt_gives_way_to_coordinates(geom):
    Path("p.csv").write_text(f"name,geom,x,y\nMill,{geom},10.5,51.5\n")
    assert read("p.csv").cells.tolist() == [[0, 0]]
    assert columns_of("p.csv")["geom"] == [geom.strip('"') or None]
    Path("p.csv").write_text(f"geom,wkt,x,y\n{geom},Point Z (11.5 50.5 0),10.5,51.5\n")
    assert read("p.csv").cells.tolist() == [[1, 1]]


@pytest.mark.parametrize(
    "part", ["gpkg", "sqlite", "shp", "shx", "dbf", "geojson", "fgb", "kml", "kmz", "gml", "gpx"]
)
def test_a_file_that_is_cut_short_is_asked_if_it_is_whole(part):
    file = write("p.shp" if part in ("shx", "dbf") else f"p.{part}")
    data = Path(f"p.{part}").read_bytes()
    Path(f"p.{part}").write_bytes(data[: len(data) * 9 // 10])
    with pytest.raises(gf.InputError, match="ends too soon; is it whole"):
        read(file)


@pytest.mark.parametrize(
    ("file", "data", "told"),
    [
        ("p.gpkg", b"<!DOCTYPE html><html>", "as a GeoPackage: it is a web page"),
        ("p.shp", b"II*\0\0\0\0\0", "as a Shapefile: it is a TIFF raster"),
        ("p.kml", b"x,y\n1,2\n", "as KML: it is plain text"),
        ("p.gml", b"", "it is empty"),
        ("p.json", b'{"a": 1}', r"as GeoJSON\. It is JSON"),
        ("p.pdf", b"%PDF-1.7", r"it is a PDF document\. Places are"),
        ("p.csv", b"\xd0\xcf\x11\xe0\0", "it is an office document"),
        ("p.dxf", b"0\nSECTION", r"file of shapes, which are read only from \.gpkg"),
        ("p.xml", b'<?xml version="1.0"?>\n<wfs:FeatureCollection xmlns="">', "file of shapes"),
        ("p.xlsx", b"PK\3\4", "it is a workbook"),
        ("p.dbf", b"\3", r"name p\.shp"),
    ],
)
def test_a_file_of_another_kind_is_told_what_it_is(file, data, told):
    Path(file).write_bytes(data)
    with pytest.raises(gf.InputError, match=told) as caught:
        read(file)
    assert "whole" not in str(caught.value)


def test_a_lone_shp_and_a_geopackage_of_rasters(save):
    write("p.shp")
    Path("p.shx").unlink()
    with pytest.raises(gf.InputError, match=r"p\.shx, must lie beside it"):
        read("p.shp")
    with pytest.raises(gf.InputError, match="GeoPackage of rasters"):
        read(save("r.gpkg", np.ones((2, 2), np.uint8), driver="GPKG"))


def test_a_track_keeps_its_place_though_a_segment_is_one_point():
    points = [
        f'<trkpt lon="{x}" lat="{y}"/>' for x, y in [(10.5, 51.5), (11.5, 51.5), (12.5, 50.5)]
    ]
    track = f"<trkseg>{points[0]}{points[1]}</trkseg><trkseg>{points[2]}</trkseg>"
    Path("t.gpx").write_text(f'<gpx version="1.1"><trk>{track}</trk></gpx>')
    assert read("t.gpx").mask().tolist() == [[True, True, False], [False, False, True]]
    lone = {"geometry": {"type": "LineString", "coordinates": [[11.5, 50.5]]}}
    assert read(geojson(lone)).cells.tolist() == [[1, 1]]


def test_a_shape_that_cannot_be_read_is_not_lost_in_silence():
    speck = {"geometry": {"type": "Polygon", "coordinates": [[[11.5, 50.5]]]}}
    with pytest.warns(gf.InputWarning, match="1 shape cannot be read.* feature 3"):
        places = read(geojson({}, {"geometry": None}, speck))
    assert places.notes.tolist() == ["", "no position", "no position"]


def test_the_name_of_a_layer_may_hold_a_colon():
    write("p.gpkg", POINTS[:1], layer="Site: A")
    write("p.gpkg", layer="other")
    assert len(read("p.gpkg:Site: A")) == 1


def test_a_formats_own_key_is_the_name_only_if_no_other_text_is():
    assert read(write("p.gml", columns={"ort": np.array(list("abc"), object)})).names == list("abc")
    assert read(write("q.gml", columns={"people": np.arange(3)})).names == ["q.0", "q.1", "q.2"]


def test_a_column_with_no_title_is_reported():
    report = gf.flood(RASTER).report(read(geojson({"properties": {"": 7}})))
    assert report["unnamed"].tolist() == [7]


@pytest.mark.parametrize("name", ["p.gpkg", "p.geojson", "p.gdb"])
def test_other_zipped_shapes_are_told_to_be_unpacked(name):
    file = Path(write(name))
    pack("all.zip", {str(part): part for part in (file, *file.glob("*"))})
    for use in (read, gf.io.lists_places):
        with pytest.raises(gf.InputError, match=r"all\.zip: it is a zip of shapes: unpack it"):
            use("all.zip")
