"""Points, places and class costs find their header, their columns and their rows alike."""

import re
import warnings

import numpy as np
import pytest

import gridfate as gf

pytestmark = pytest.mark.filterwarnings("error::gridfate.InputWarning")

MAP = gf.io.Raster(np.ma.zeros((9, 9)), gf.io.Georef((1, 0, 0, 0, -1, 9), "EPSG:32632"))
COVER = gf.io.Raster(np.ma.array([[1, 3, 5]]))
PAIRS = [[1, 2], [3, 4], [5, 6]]
# {x} and {y} stand for the reader's usual names.
HEAD, ROWS, BARE = "name,{x},{y}\n", "a,1,2\nb,3,4\nc,5,6\n", "1,2\n3,4\n5,6\n"


@pytest.fixture
def file(tmp_path):
    def write(text):
        (tmp_path / "table.csv").write_text(text, "utf-8")
        return tmp_path / "table.csv"

    return write


@pytest.fixture(params=["points", "places", "costs"])
def reader(request):
    return request.param


@pytest.fixture
def read(file, reader):
    """The pairs that a reader finds in a text. Its `notes` are those of the costs."""
    names = {"x": "class", "y": "cost"} if reader == "costs" else {"x": "x", "y": "y"}

    def pairs(text, *columns):
        path = file(text.format(**names))
        columns = [str(column).format(**names) for column in columns] or None
        if reader == "points":
            return gf.io.read_points(path, columns=columns).tolist()
        if reader == "places":
            return [[at.x, at.y] for at in gf.io.read_places(path, MAP, columns=columns).shapes]
        costs = gf.io.read_costs(path, COVER, cost_columns=columns)
        pairs.notes = costs.notes[1:]
        return np.vstack([COVER.values, costs.values]).T.tolist()

    return pairs


def warning(message):
    return pytest.warns(gf.InputWarning, match=re.escape(message))


@pytest.mark.parametrize(
    "text",
    [
        "name,{x} (m),{y} [m]\n" + ROWS,
        "name,POINT_{x},POINT_{y}\n" + ROWS,
        "Point {y};Point {x}\n2;1\n4;3\n6;5\n",
        "Survey, 2020\n\n" + HEAD + ROWS,
        "Table of,{x},{y}\nname,{y},{x}\na,2,1\nb,4,3\nc,6,5\n",
        ",,\n" + HEAD + ",,\na,1,2\n,,\nb,3,4\nc,5,6\n,,\n",
        HEAD + "# name,{y},{x}\na,1,2\n#note\nb,3,4\n// the end is near\nc,5,6\n",
        "# name,{y},{x}\na,2,1\nb,4,3\nc,6,5\n",
        "# id {y} {x}\n7 2 1\n8 4 3\n9 6 5\n",
        "# {x} and {y}\nid {y} {x}\n7 2 1\n8 4 3\n9 6 5\n",
        pytest.param("# a comment\n" * 1100 + "{y},{x}\n2,1\n4,3\n6,5\n", id="long preface"),
        HEAD + "Mean,1,2\nTotal,3,4\nc,5,6\n",
        "name,brand,{x},{y}\na,Esso,1,2\nb,Total,3,4\nc,Total,5,6\n",
        HEAD + "a,1,2\nb,3,4\nTotal Wine,5,6\n",
    ],
)
def test_clean_tables(read, text):
    assert read(text) == PAIRS
    assert not getattr(read, "notes", ())


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("Origin,7,8\n" + HEAD + ROWS, 1),
        (HEAD + ",m,m\n" + ROWS, 2),
        (HEAD + "text,real,real\n,m,m\n" + ROWS, 2),
        (HEAD + "a,1,2\n" + HEAD + "b,3,4\nc,5,6\n", 3),
        (HEAD + "a,1,2\nNorth side\nb,3,4\nc,5,6\n", 3),
        (HEAD + ROWS + "Source: a survey, unpublished\n", 5),
        ("{x},{y}\n" + BARE + "Source: a survey of 2020,\n", 5),
        (HEAD + ROWS + "# d,7,8\n", 5),
        (HEAD + ROWS + "#d,7,oops\n", 5),
        ("{x},{y}\n" + BARE + "#7,8\n", 5),
    ],
)
def test_a_row_that_is_left_out_is_named(read, reader, text, line):
    if reader == "costs":
        assert read(text) == PAIRS
        assert f"line {line} is not a class" in read.notes[0]
    else:
        with warning(f"as titles, units or comments, first at line {line}:"):
            assert read(text) == PAIRS


@pytest.mark.parametrize(
    "end",
    [
        "Total,9,12",
        "Mean,3,4",
        "GRAND TOTAL:,9,12",
        "Sum (n=3),9,12",
        "Average,3.0,4.0\n,,\n# the end",
        "Median,3,4",
        "Total,,",
        "Total,9",
        "Total,9,12\nMean,3,4\nStd. dev.,2,2",
        "Min,1,2\nMax,5,6",
    ],
)
def test_summaries_at_the_end_are_left_out(read, end):
    count = len(re.findall(r"(?m)^\w", end))
    with pytest.warns(gf.InputWarning, match=f"skipped {count} rows? as totals.* at line 5:"):
        assert read(HEAD + ROWS + end) == PAIRS


def test_a_summary_may_stand_in_a_column_of_data(read):
    with warning("first at line 5: 'Total,12'"):
        assert read("{x},{y}\n" + BARE + "Total,12") == PAIRS


def test_a_summary_below_a_long_list_and_above_a_long_footer(file):
    path = file("name,x,y\n" + "Total,1,2\na,3,4\n" * 50 + "Mean,2,3\n" + "A note\n" * 50)
    with warning("50 rows as titles"), warning("1 row as totals or other summaries"):
        assert gf.io.read_points(path).tolist() == [[1, 2], [3, 4]] * 50


@pytest.mark.parametrize(
    "text",
    [
        HEAD + "a,1,2\nb,3,4\nMax,5,6",
        HEAD + "Esso,1,2\nTotal,3,4\nTotal,5,6",
        "name,street,{x},{y}\nAral,Quay,1,2\nEsso,Ring,3,4\nTotal,Mill Lane,5,6",
    ],
)
def test_a_last_row_that_may_be_real_is_kept(read, text):
    with warning("read 1 row as data that may be a total or another summary, first at line 4"):
        assert read(text) == PAIRS


def test_a_lone_place_is_no_summary(file):
    assert gf.io.read_places(file("name,x,y\nTotal,1,2"), MAP).names == ["Total"]
    with warning("first at line 3"):
        assert gf.io.read_places(file("name,x,y\nMean,1,2\nTotal,1,2"), MAP).names == ["Mean"]


def test_a_class_may_be_called_average(file):
    path = file("class,name,cost\n1,Good,2\n3,Poor,4\n5,Average,6")
    assert gf.io.read_costs(path, COVER).values.tolist() == [[2, 4, 6]]


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        (HEAD + ROWS, (2, 3)),
        (HEAD + ROWS, ("{x}", 3)),
        (ROWS, (2, 3)),
        ("a,1,2\n# name,{x},{y}\nb,3,4\nc,5,6", (2, 3)),
        ("a,1,2\nb,3,4,a note\nc,5,6", (2, 3)),
        ("A,long,title\nname,e,n\n" + ROWS, (2, 3)),
        ("name,E (m),N (m)\n" + ROWS, ("e", "n")),
        ("e,e (ft),n\n1,7,2\n3,7,4\n5,7,6", ("e", "n")),
        ("e (m),e (ft),n\n1,7,2\n3,7,4\n5,7,6", ("E (m)", "n")),
        ("name,2020,2050\n" + ROWS, ("2020", "2050")),
    ],
)
def test_columns_by_name_or_number(read, text, columns):
    assert read(text, *columns) == PAIRS


@pytest.mark.parametrize(
    ("text", "columns", "message"),
    [
        (HEAD + ROWS, ("{x}", 2), "must be different columns"),
        (HEAD + ROWS, (2, 4), "no column '4'"),
        ("e (m),e (ft),n\n1,7,2", ("e", "n"), "several columns are named 'e'"),
        ("name,e (ft),n\n" + ROWS, ("e (m)", "n"), "'e (m)'"),
        (HEAD + "a,1,2\nb,3,#REF!\nc,5,6", (), "line 3, item 3: '#REF!' is not a number"),
    ],
)
def test_faults_are_named(read, text, columns, message):
    with pytest.raises(gf.InputError, match=re.escape(message)):
        read(text, *columns)


@pytest.mark.parametrize("reader", ["points", "places"])
@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x;y\n1;2\n1 980,5;4", "'1 980,5' is not a number: write nothing between thousands"),
        ("1,2\n3,5,4,5\n5,6", "line 2 has 4 fields, not 2"),
        ("x,y\n1,2\n7", "line 3 has 1 field, not 2"),
        ("x,y\n1,2\n3;4", "line 3 has 1 field, not 2"),
        ("x,y\n1,2\ny,x\n4,3", "line 3, item 1: 'y' is not a number"),
        ("1,2\n3,4\nx,y\n5,6", "line 3, item 1: 'x' is not a number"),
    ],
)
def test_what_may_be_a_position_is_refused(read, text, message):
    with pytest.raises(gf.InputError, match=re.escape(message)):
        read(text, 1, 2)


def test_the_numbers_of_columns_are_warned_of(read):
    with warning("may be the numbers of the columns, first at line 1"):
        assert read("0,1,2\n" + ROWS, 2, 3)[-3:] == PAIRS


def test_a_title_that_stops_short_of_the_chosen_columns_is_no_header(file):
    with warning("first at line 1: 'Plot,north'"):
        assert len(gf.io.read_places(file("Plot,north\n7,1,2\n8,3,4"), MAP, columns=[2, 3])) == 2


def test_a_row_that_holds_the_numbers_of_the_chosen_columns_is_a_place(file):
    places = gf.io.read_places(file("a,5,6\nb,2,3\nc,7,8"), MAP, columns=[2, 3])
    assert places.names == ["a", "b", "c"]


@pytest.mark.parametrize("below", [",East,North", "text,m,m", ",°E,°N"])
@pytest.mark.parametrize("top", ["name,x,y", "name,e,n"])
def test_a_row_below_the_header_does_not_rename_the_columns(file, top, below):
    columns = ["e", "n"] if (top, below) == ("name,e,n", ",East,North") else [2, 3]
    with warning("first at line 2"):
        places = gf.io.read_places(file(f"{top}\n{below}\n{ROWS}"), MAP, columns=columns)
    assert list(places.columns) == top.split(",")


def test_plain_names_come_first_for_points(file):
    assert gf.io.read_points(file("POINT_X,POINT_Y,lon,lat\n7,8,1,2")).tolist() == [[1, 2]]
    assert gf.io.read_points(file("x (ft),x,y\n7,1,2")).tolist() == [[1, 2]]
    assert gf.io.read_points(file("1,2,East,North"), columns=[1, 2]).tolist() == [[1, 2]]


def test_rows_and_columns_may_be_named_on_a_grid_with_no_map(file):
    places = gf.io.read_places(file("row,col\n1,5"), np.zeros((9, 9)), columns=["row", "col"])
    assert places.cells.tolist() == [[1, 5]]


def test_notes_among_shapes(file):
    path = file("wkt,name\nPOINT (1 2),a\n# POINT (3 4),b\n,c\nSource: us\n,Total")
    with warning("2 rows as titles"), warning("1 row as totals"):
        assert gf.io.read_places(path, MAP).names == ["a", "c"]


def test_real_trees_however_they_are_headed(shared, file):
    source = shared / "data/bei_trees.csv"
    cells = np.floor(np.loadtxt(source, delimiter=",", skiprows=1)).tolist()
    assert gf.io.read_points(source, cell_size=1).tolist() == cells
    rows = "".join(f"t,{line}\n" for line in source.read_text().splitlines()[1:])
    path = file(f"tree,POINT_X (m),POINT_Y (m)\n{rows}Mean,433.8,260.0")
    with warning("first at line 3606"):
        assert gf.io.read_points(path, cell_size=1).tolist() == cells
    with warning("first at line 3606"):
        assert len(gf.io.read_places(path, MAP)) == 3604


def test_real_tables(shared):
    cover = gf.io.Raster(np.ma.array([[11, 21, 41, 82]]))
    costs = gf.io.read_costs(shared / "data/frederick_costs.csv", cover)
    assert costs.values.tolist() == [[np.inf, 500, 1, 300]]
    links = gf.io.read_points(shared / "data/graphab_cost_links.csv", columns=["id1", 2])
    assert links[:2].tolist() == [[14, 1], [18, 1]]
    [mill] = gf.io.read_places(
        shared / "cases/delivered/postgis.csv", MAP, columns=["x", "y"]
    ).shapes
    assert (mill.x, mill.y) == (500055, 4999905)


def test_a_comment_header_below_a_title_that_looks_like_data(read):
    with warnings.catch_warnings(action="ignore"):  # Of the title, which could be data.
        assert read("Version,2,2024\n# " + HEAD + ROWS, "{x}", "{y}") == PAIRS


def test_a_short_title_with_a_number_above_an_unusual_header(read):
    assert read("Survey,2020\nname,e,n\n" + ROWS, 2, 3) == PAIRS


def test_units_in_brackets_are_not_the_header(file):
    with pytest.warns(gf.InputWarning, match="first at line 2"):
        places = gf.io.read_places(file("name,e,n\n(-),(m),(ft)\n" + ROWS), MAP, columns=[2, 3])
    assert list(places.columns) == ["name", "e", "n"]
