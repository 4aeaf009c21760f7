"""Text that is not in Unicode: in tables, grids and vector files."""

import json
import warnings
import zipfile
from pathlib import Path

import numpy as np
import pyogrio
import pytest
import shapely

import gridfate as gf

RASTER = gf.io.Raster(np.ma.ones((2, 3), int), gf.io.Georef((1, 0, 0, 0, -1, 2), "EPSG:4326"))
pytestmark = [pytest.mark.usefixtures("in_empty_folder"), pytest.mark.filterwarnings("error")]


def saved(text, encoding, name="t.csv"):
    Path(name).write_bytes(text.encode(encoding))
    return name


def names(file, **options):
    return gf.io.read_places(file, RASTER, **options).names


def shapefile(name, encoding, cpg=None, language=0, title="name"):
    """The bytes of `name` go in as they are, whatever the file then claims."""
    text, title = (
        word.encode(encoding, "surrogateescape").decode("latin-1") for word in (name, title)
    )
    shapes = shapely.to_wkb([shapely.Point(0.5, 0.5)])
    layer = {"geometry_type": "Point", "crs": "EPSG:4326", "encoding": "ISO-8859-1"}
    pyogrio.raw.write("p.shp", shapes, [np.array([text], object)], [title], **layer)
    table = bytearray(Path("p.dbf").read_bytes())
    table[29] = language
    Path("p.dbf").write_bytes(table)
    Path("p.cpg").unlink(missing_ok=True)
    if cpg:
        Path("p.cpg").write_text(cpg)
    return "p.shp"


@pytest.mark.parametrize(("name", "encoding"), [("Köln", "cp1252"), ("서울", "cp949")])
def test_names_that_do_not_decode_stop_until_the_encoding_is_named(name, encoding):
    file = saved(f"name,x,y\nBonn,1,1\n{name},2,1\n", encoding)
    with pytest.raises(gf.InputError, match=r"t\.csv: line 3: .*with `text_encoding`$"):
        names(file)
    assert names(file, text_encoding=encoding) == ["Bonn", name]
    assert gf.io.find_place({"sea": file}, RASTER).sizes.tolist() == [2]  # It keeps no names.


def test_a_header_is_kept_but_titles_and_comments_are_not():
    with pytest.raises(gf.InputError, match=r"line 2: 'H.he'.*text_encoding"):
        names(saved("Towns\nname,Höhe,x,y\nBonn,60,1,1\n", "cp1252"))
    assert names(saved("Städte\nname,x,y\n# für später\nBonn,1,1\n", "cp1252")) == ["Bonn"]


def test_a_replacement_mark_that_the_file_really_holds_is_its_own_text():
    assert names(saved("name,x,y\nK\ufffdln,1,1\n", "utf-8")) == ["K\ufffdln"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32"])
def test_a_byte_order_mark_comes_before_the_option(encoding):
    assert names(saved("name,x,y\nKöln,1,1\n", encoding), text_encoding="cp949") == ["Köln"]
    assert gf.io.read(saved("1 2\n", encoding), text_encoding="cp949").values.tolist() == [[1, 2]]


def test_columns_are_chosen_by_their_decoded_names():
    file = saved("번호,가로,세로\n7,1,2\n", "cp949")
    for read, expected in [
        (lambda **o: gf.io.read_points(file, columns=["가로", "세로"], **o), [[1, 2]]),
        (
            lambda **o: gf.io.read_costs(file, RASTER, cost_columns=["가로", "세로"], **o).values,
            [[2] * 3] * 2,
        ),
        (
            lambda **o: gf.io.find_place({"a": file}, RASTER, columns=["가로", "세로"], **o).cells,
            [[0, 1]],
        ),
    ]:
        with pytest.raises(gf.InputError, match=r"Line 1 has bytes .*text_encoding"):
            read()
        assert read(text_encoding="cp949").tolist() == expected
    assert gf.io.read_points(file, columns=[2, 3]).tolist() == [[1, 2]]


def test_grids_name_the_option_too():
    file = saved("1\xa02\xa03\n4\xa05\xa06\n", "cp1252", "g.txt")
    with pytest.raises(gf.InputError, match="text_encoding"):
        gf.io.read(file)
    assert names(file, text_encoding="cp1252") == list("123456")
    assert not gf.io.is_cost_table(file, (2, 3), text_encoding="cp1252")


@pytest.mark.parametrize("encoding", ["ansii", "hex", "", "idna", 1252])
def test_an_unknown_encoding_is_refused(encoding):
    file = saved("x,y\n1,1\n", "utf-8-sig")
    for read in (
        lambda **o: names(file, **o),
        lambda **o: gf.io.read(file, **o),
        lambda **o: gf.io.read_points(file, **o),
        lambda **o: gf.io.read_costs(file, RASTER, **o),
    ):
        with pytest.raises(gf.InputError, match="`text_encoding` must be an encoding"):
            read(text_encoding=encoding)


@pytest.mark.parametrize(
    ("name", "encoding", "cpg", "language"),
    [
        ("Bonn", "ascii", None, 0),
        ("Köln", "utf-8", None, 0x57),
        ("Köln", "utf-8", "65001", 0),
        ("Köln €", "cp1252", "1252\r\n", 0),
        ("Łódź", "iso8859-2", "88592", 0),
        ("Омск", "cp1251", "ANSI 1251", 0),
        ("Омск", "cp1251", None, 0xC9),
        ("서울", "cp949", "EUC-KR", 0),
        ("ตาก", "cp874", "windows-874", 0),
    ],
)
def test_a_shapefile_that_leaves_no_doubt_is_read_quietly(name, encoding, cpg, language):
    places = gf.io.read_places(shapefile(name, encoding, cpg, language, name[:2]), RASTER)
    assert {title: column.tolist() for title, column in places.columns.items()} == {
        name[:2]: [name]
    }


@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize(
    ("name", "encoding", "cpg", "language", "outcome"),
    [
        ("서울", "cp949", None, 0, gf.InputWarning),
        ("Омск", "cp1251", None, 0x57, gf.InputWarning),
        ("Омск", "cp1251", None, 0xF0, gf.InputWarning),
        ("北京", "gbk", "OEM", 0x4D, gf.InputWarning),
        ("Köln", "utf-8", "1252", 0, gf.InputWarning),
        ("Café", "cp1252", "UTF-8", 0, gf.InputError),
        ("Köln", "cp850", "ASCII", 0, gf.InputError),
    ],
)
def test_a_shapefile_is_never_garbled_in_silence(name, encoding, cpg, language, outcome, packed):
    file = shapefile(name, encoding, cpg, language)
    if packed:
        with zipfile.ZipFile(file := "all.zip", "w") as archive:
            for part in Path().glob("p.*"):
                archive.write(part, f"data/{part}")
    with pytest.raises(outcome, match="text_encoding"):
        names(file)
    assert names(file, text_encoding=encoding) == [name]
    assert gf.io.find_place({"sea": file}, RASTER).sizes.tolist() == [1]


def test_a_western_shapefile_with_no_cpg_keeps_its_names():
    with warnings.catch_warnings(action="ignore"):
        assert names(shapefile("Köln", "latin-1")) == ["Köln"]


@pytest.mark.parametrize("encoding", ["utf-8", "cp949"])
def test_a_letter_that_the_width_of_a_field_cut_in_two(encoding):
    assert names(shapefile("서울\udcec", encoding, encoding)) == ["서울\ufffd"]


def test_the_option_spares_vector_files_that_are_rightly_in_utf8():
    assert names(shapefile("Köln", "utf-8", "UTF-8"), text_encoding="cp949") == ["Köln"]
    point = {"type": "Point", "coordinates": [1, 1]}
    feature = {"type": "Feature", "id": "Süd", "properties": {"name": "Köln"}, "geometry": point}
    text = json.dumps({"type": "FeatureCollection", "features": [feature]}, ensure_ascii=False)
    for encoding in ("utf-8", "cp1252"):
        file = saved(text, encoding, "p.geojson")
        columns = gf.io.read_places(file, RASTER, text_encoding="cp1252").columns
        assert {title: own[0] for title, own in columns.items()} == {"id": "Süd", "name": "Köln"}
    with pytest.raises(gf.InputError, match=r"feature 1: .* is not in utf-8.*text_encoding"):
        names(file)
