"""No row, column or digit of a text file is lost in silence."""

import csv
import re

import numpy as np
import pytest

import gridfate as gf
from gridfate.io._source import Request
from gridfate.io.text import esri, grass, numerals

pytestmark = pytest.mark.filterwarnings("error::gridfate.InputWarning")

ERRORS = ["#DIV/0!", "#REF!", "#NAME?", "#VALUE!", "#SPILL!", "#¡NUM!", "#NV", "####", "Err:502"]
ESRI = "ncols 2\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 1\n"
GRASS = "north: 10S\nsouth: 12S\neast: 70W\nwest: 73W\nrows: 2\ncols: 3\n"
ODD = 2**53 + 1
POINTS = [[1, 2], [3, 4]]


@pytest.fixture
def read(tmp_path):
    def read_text(text, reader=gf.io.read, **options):
        (tmp_path / "data.txt").write_text(text, encoding="utf-8")
        return reader(tmp_path / "data.txt", **options)

    return read_text


@pytest.fixture
def points(read):
    return lambda text, **options: read(text, gf.io.read_points, **options).tolist()


def refusing(message):
    return pytest.raises(gf.InputError, match=re.escape(message))


def warning(message):
    return pytest.warns(gf.InputWarning, match=re.escape(message))


@pytest.mark.parametrize("error", ERRORS)
@pytest.mark.parametrize("separator", [",", "\t", " "])
def test_a_spreadsheet_error_is_named_wherever_it_is(read, error, separator):
    for row, cols in np.ndindex(3, 4):
        cells = np.full((3, 3), "9", object)
        cells[row, cols if cols < 3 else slice(None)] = error
        with refusing(f"line {row + 1}, item {cols % 3 + 1}: {error!r} is not a number"):
            read("\n".join(map(separator.join, cells)))


@pytest.mark.parametrize("error", ERRORS)
@pytest.mark.parametrize("header", ["", "x,y\n"])
def test_a_spreadsheet_error_is_no_coordinate(points, error, header):
    for row, cols in np.ndindex(3, 3):
        cells = np.full((3, 2), "9", object)
        cells[row, cols if cols < 2 else slice(None)] = error
        with refusing(f"line {row + 1 + bool(header)}, item {cols % 2 + 1}: {error!r}"):
            points(header + "\n".join(map(",".join, cells)))


@pytest.mark.parametrize("gap", ["#N/A", "#n/a", "NA"])
def test_rows_of_missing_cells_are_rows(read, gap):
    grid = read(f"{gap},{gap}\n1,5\n{gap},{gap}").values
    assert grid.tolist() == [[None, None], [1, 5], [None, None]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("9,9,9\n,,\n9,9,9", "line 2 has only empty fields"),
        ("9\t9\t9\n\t\t\n9\t9\t9", "line 2 has only empty fields"),
        ('9\n""\n9', "line 2 has only empty fields"),
        ("R,L\n,\nU,D", "line 2 has only empty fields"),
        ("'", "there is no data"),
        ("R,L,\n,U,D", "lines 1 and 2 start in different columns"),
        ("R,,L\nU,,D", "line 1, item 2: empty"),
        ("1,2,3\n,5,6", "line 2, item 1: empty"),
        ("a,b,c\n1,5,\n3,4,", "names a column 'c' that is empty"),
        ("a,b,c\n,1,5\n,3,4", "names a column 'a' that is empty"),
        ("2 3\n1 2 x\n4 5 x", "line 2, item 3: 'x'"),
        ("9,9,9\n%,1,1\n9,9,9", "line 2, item 1: '%'"),
        ("//,1,1\n9,9,9", "line 1, item 1: '//'"),
        ("RLU\n#RL\nUUU", "line 2, column 1: '#'"),
        ("XXXL\nUUUU", "line 1, column 1: 'X'"),
        ("?,?,?\n1,2,3", "line 1, item 1: '?'"),
        ("5%,6%,7%\n1,2,3", "line 1, item 1: '5%'"),
        ("ND,ND,ND\n1,2,3", "line 1, item 1: 'ND'"),
        ("ab 1 2 3\n4 5 6", "line 1, item 1: 'ab'"),
        ("1 2 3\n4 5 6\nend", "line 3, item 1: 'end'"),
        ("R L U\nU D D\n5 5 5", "line 3, column 1: '5'"),
        ('1,2,3\n4,"5,6\n7,8,9\n1,2', "line 2: a quote in"),
        (ESRI + "#REF! 1\n2 3", "line 6, item 1: '#REF!'"),
        (f"{ODD} 0.5 1", f"item 1: '{ODD}' would be rounded"),
        (f"1 1 {2**63 + 1}", f"item 3: '{2**63 + 1}' would be rounded"),
        ("1 1 " + "9" * 5000, "would be rounded"),
        (ESRI + f"1 2\n0.5 {ODD}", f"line 7, item 2: '{ODD}' would be rounded"),
    ],
)
def test_what_might_be_data_is_refused(read, text, message):
    with refusing(message):
        read(text)


@pytest.mark.parametrize(
    ("text", "note"),
    [
        (",,\n7,5,6\n4,5,6", "line 1 is an empty row outside the grid: ',,'"),
        ("7|5|6\n4|5|6\n||", "line 3 is an empty row outside the grid: '||'"),
        ("7,5,6,\n4,5,6,", "1 empty column left out after the grid"),
        (",,7,5,6\n,,4,5,6", "2 empty columns left out before the grid"),
        ("7,5,6\n#1,2,3\n4,5,6", "line 2 is a comment: '#1,2,3'"),
        ("7 5 6\n% 1 2\n4 5 6", "line 2 is a comment: '% 1 2'"),
        ("Survey of 2024\n7\t5\t6\n4\t5\t6", "line 1 is a title: 'Survey of 2024'"),
        ("A title\n" * 1005 + "7 5 6\n4 5 6", "likewise 1,000 more lines"),
    ],
)
def test_what_is_left_out_is_noted(read, text, note):
    raster = read(text)
    assert raster.values.tolist() == [[7, 5, 6], [4, 5, 6]]
    assert raster.notes[-1] == note


def test_a_blank_line_in_one_column_may_be_a_cell(read):
    with warning("1 blank line in a single column, first at line 2"):
        assert read("5\n\n6\n\n").values.tolist() == [[5], [6]]


def test_between_semicolons_a_point_may_mark_thousands(read):
    with warning("line 1, item 2: '4.000' could mark decimals or thousands"):
        assert read("1;4.000;7").values.tolist() == [[1, 4, 7]]
    assert read("0.125;4.000;7").values.tolist() == [[0.125, 4, 7]]


def test_a_separator_that_leaves_only_numbers_wins(read):
    assert read("1,5 2,5\n3,5 4,5").values.tolist() == [[1.5, 2.5], [3.5, 4.5]]


def test_a_wall_may_look_like_a_comment(read):
    assert read("#R\nU#", nodata="#").values.tolist() == [[None, "R"], ["U", None]]


def test_column_numbers_below_a_title_are_the_header(read):
    assert read("My title\n0,1,2\n7,8,9", header=True).values.tolist() == [[7, 8, 9]]


@pytest.mark.parametrize("batch", [1, 100])
@pytest.mark.parametrize("top", ["", ESRI])
def test_long_whole_numbers_stay_exact(read, monkeypatch, batch, top):
    monkeypatch.setattr(numerals, "BATCH", batch)
    grid = read(f"{top}NA 1.0\n{ODD}.0 {-(2**63)}").values
    assert (grid.dtype, grid.tolist()) == (np.int64, [[None, 1], [ODD, -(2**63)]])
    assert read(f"{top}0.5 1e30\n{2**60} {2**70}").values.tolist() == [[0.5, 1e30], [2**60, 2**70]]


@pytest.mark.parametrize("marker", [1 - 2**63, "-340282346638529" + "0" * 24])
def test_a_long_marker_may_lie_among_reals(read, marker):
    grid = read(f"{ESRI}nodata_value {marker}\n0.5 {marker}\n1 2").values
    assert grid.tolist() == [[0.5, None], [1, 2]]


def test_long_coordinates_stay_exact(points):
    assert points(f"x,y\n{ODD},1.0") == points(f"x,y\n{ODD},1", cell_size=1.0) == [[ODD, 1]]
    with refusing("would be rounded"):
        points(f"x,y\n{ODD},0.5", cell_size=1)
    with refusing("no usable coordinate"):
        points(f"x,y\n{ODD},1", cell_size=0.5)


@pytest.mark.parametrize(
    "text",
    [
        "id\tplace\tx\ty\tflags\n1\tLake\t1\t2\tA\n2\tRidge, north\t3\t4\tA;B",
        "x\ty\tlist\n1\t2\t5,6,7,8\n3\t4\t5,6,7,8",
        "x,y,list\n1,2,5;6;7\n3,4,5;6;7",
        'place\tdecimalLatitude\tdecimalLongitude\n"Big oak\t2\t1\nash, 5"\t4\t3',
        'a\tb\tx\ty\n"Big\toak"\t1\t2\nash\telm\t3\t4',
        'note\tx\ty\n"two\nlines\tand a tab"\t1\t2\nash\t3\t4',
        'note,x,y\n"one\n\n# two",1,2\nash,3,4',
        "event-id,location-long,location-lat\n7,1,2\n8,3,4",
        "#,x,y\n7,1,2\n8,3,4",
        "# x and y\nid x y\n7 1 2\n8 3 4",
        "# y x\n1 2\n3 4",
        "x,y,list\n1,2,a\t5\t6\n3,4,b\t5\t6",
        "id x y\na,b 1 2\nc,d 3 4",
        "# id x y\n7 1 2\n8 3 4",
        "Count,2\n# by hand\nx,y\n1,2\n# the second day\n3,4",
        pytest.param(f'x,y,shape\n1,2,"{"5 6, " * 50_000}"\n3,4,', id="huge field"),
    ],
)
def test_exports_of_points(points, text):
    limit = csv.field_size_limit()
    assert points(text) == POINTS
    assert csv.field_size_limit() == limit < 250_000


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,x,y\n1,1,2\n2,,\n3,NA,NA\n4,3,4", "2 rows with no position, first at line 3"),
        ("id,x,y\na,,\nb,1,2\nc,3,4\nd,5,", "2 rows with no position, first at line 2"),
        ("x,y\n#N/A,#N/A\n1,2\n,\n3,4", "2 rows with no position, first at line 2"),
        ("id,x,y\n#1,1,2\n//2,3,4", "read 2 rows starting like comments as points"),
        ("x,y\n1,2\n#5,6\n3,4", "1 row as titles, units or comments, first at line 3"),
        ("x,y\nm,m\n1,2\n3,4", "1 row as titles, units or comments, first at line 2"),
        ("My trees\n1,2\n3,4", "1 row as titles, units or comments, first at line 1"),
        ('id,x,y\n"big,1,2\nsmall,3,4', "1 row with an unclosed quote"),
    ],
)
def test_doubtful_rows_of_points_are_counted(points, text, message):
    with warning(message):
        assert points(text) == POINTS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('x,y,note\n1,2,"big\n3,4,"a, b"\n5,6,c', "line 2: a quote in"),
        ("id,x,y\n1,,\n2,NA,NA", "no row has a position"),
        ("?,?\n1,2", "line 1, item 1: '?'"),
        ("x,y\n1,2\nNA,o", "line 3, item 2: 'o'"),
        ("1,5,2\n3,4,", "choose the two coordinates"),
    ],
)
def test_rows_that_might_be_points_are_refused(points, text, message):
    with refusing(message):
        points(text)


def test_a_first_row_with_no_position_is_no_header(points):
    with warning("first at line 1: ',,elm'"):
        assert points(",,elm\n1,2,oak\n3,4,ash", columns=[1, 2]) == POINTS


def test_an_undeclared_marker_is_warned_of(read):
    text = ESRI + "1 -9999\n-9999.0 4"
    with warning("in 2 cells. If it marks missing cells, pass nodata=-9999"):
        assert read(text).values.count() == 4
    assert read(text, nodata=-9999).values.count() == 2
    assert read(text, nodata=None).values.count() == 4
    assert read(ESRI + "NODATA_value 1\n1 -9999\n3 4").values.count() == 3


@pytest.mark.parametrize(
    "text", [ESRI.replace(" ", ",") + "1,2\n3,4", "A title\n" * 1000 + ESRI + "1 2\n3 4"]
)
def test_an_esri_header_is_never_taken_for_titles(read, text):
    raster = read(text)
    assert (raster.values.tolist(), raster.georef.transform) == (POINTS, (1, 0, 0, 0, -1, 2))


@pytest.mark.parametrize(
    ("text", "cells", "dtype"),
    [
        ("5 * 7\n1 2 3", [5, None, 7], np.int32),
        ("5 *\n0.1 1\n2 3", [5, None, 0.1], np.float64),
        ("null: -1\n5 -1 *\n1 2 3", [5, None, None], np.int32),
        ("NULL:void\n5 void 7\n1 2 3", [5, None, 7], np.int32),
        ("type: float\n5 * 7\n1 2 3", [5, None, 7], np.float32),
        ("type: double\n5 * 7\n1 2 3", [5, None, 7], np.float64),
        ("type: int\nmultiplier: 0.01\n35 * 7\n1 2 3", [0.35, None, 0.07], np.float64),
        ("null: 10\nmultiplier: 10.\n1 10 7\n1 2 3", [10, None, 70], np.int64),
    ],
)
def test_grass_cells(text, cells, dtype):
    grid = grass.open_grass(GRASS + text, Request()).values
    assert (grid[0].tolist(), grid.dtype, grid.shape) == (cells, dtype, (2, 3))


@pytest.mark.parametrize(
    ("edges", "transform", "degrees"),
    [
        ("10S 12S 70W 73W", (1, 0, -73, 0, -1, -10), True),
        ("0:30n 0:30s 1:30:36E 0:00:36E", (0.5, 0, 0.01, 0, -0.5, 0.5), True),
        ("2N 0 179W 178E", (1, 0, 178, 0, -1, 2), True),
        ("4299000.0 4298940 90 0", (30, 0, 0, 0, -30, 4299000), False),
    ],
)
def test_grass_edges(edges, transform, degrees):
    top = "north: {}\nsouth: {}\neast: {}\nwest: {}\n".format(*edges.split())
    georef = grass.open_grass(top + "rows: 2\ncols: 3\n1 2 3\n4 5 6", Request()).georef
    assert (georef.transform, georef.degrees) == (pytest.approx(transform), degrees)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (GRASS.replace("10S", "10W"), "line 1: north '10W' is not a number, or an angle"),
        (GRASS.replace("10S", "10:75S"), "line 1: north '10:75S'"),
        (GRASS.replace("10S", "13S"), "is not north of south"),
        (GRASS.replace("west: 73W\n", ""), "the GRASS header has no west"),
        (GRASS + "type: int\n", "is not the type of 0.5"),
        (GRASS + "multiplier: nan\n", "is not a usable factor"),
        (GRASS + "7\n", "the file holds 7"),
    ],
)
def test_faulty_grass(text, message):
    with refusing(message):
        grass.open_grass(text + "1 2 3\n4 5 0.5", Request())


def test_each_format_knows_its_own_header():
    assert (grass.promised_shape(GRASS), esri.promised_shape(ESRI)) == ((2, 3), (2, 2))
    assert grass.promised_shape(ESRI) is esri.promised_shape(GRASS) is None
    assert grass.open_grass("rows: 1\ncols: 3\n1 2 3", Request()) is None
