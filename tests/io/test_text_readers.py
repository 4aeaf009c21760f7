"""Text as people save it gives the clean result, or an error that names the cause."""

import contextlib
import re
import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gridfate as gf

GRID = [[1.5, 2, 3], [4, 0, -6]]
ESRI = (
    "ncols 3\nnrows 2\nxllcorner 10\nyllcorner 20\ncellsize 2\nNODATA_value -6\n1.5 2 3\n4 0 -6\n"
)


@pytest.fixture
def file(tmp_path):
    def write(content, name="grid.txt"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return write


@pytest.mark.parametrize(
    "content",
    [
        "1.5 2 3\n4 0 -6",
        "  1.5\t2\t3\t\r\n\r\n4\t0\t-6\t\r\n",
        "1.5, 2, 3,\r4, 0, -6,\r,,,\r",
        "sep=;\n1,5;2;3;\n4;0;-6;\n",
        "1,5 2 3\n4,0 0 -6",
        "1,5\t2\t3\n4\t0\t\u22126",
        '"1.5","2","3"\n"4","0","-6"',
        '"1,5",2,3\n4,0,-6',
        ",1.5,2,3\n,4,0,-6",
        "2 3\n1.5 2 3\n4 0 -6",
        "Survey of 2024\n# metres\n2,3,\n1.5,2,3\n4,0,-6",
        '"","V1","V2","V3"\n"1",1.5,2,3\n"2",4,0,-6',
        ",0,1,2\n0,1.5,2,3\n1,4,0,-6",
        "V1,V2,V3\n1.5,2,3\n4,0,-6",
        "1.5e0 2.000 +3\n4. 0.0 -6e+00",
        "1.5 2 3\n4 0 -6".encode("utf-16"),
        "Höhe\n1.5 2 3\n4 0 -6".encode("cp1252"),
        "1.5 2 3\n4 0 -6".encode("utf-8-sig"),
    ],
)
def test_grids_as_people_save_them(file, content):
    assert gf.io.read(file(content)).values.tolist() == GRID


@pytest.mark.parametrize(
    "content", ["RL\nUD", "2 2\nRL\nUD\n", "My arrows\nR L\nU D", "R;L;\nU;D;"]
)
def test_letters(file, content):
    assert gf.io.read(file(content)).values.tolist() == [["R", "L"], ["U", "D"]]


def test_whole_numbers_stay_exact_however_they_are_written(file):
    assert gf.io.read(file("1.0 2e0 3\n")).values.dtype == np.int32
    assert gf.io.read(file(f"{2**60 + 1} 1 1\n")).values[0, 0] == 2**60 + 1
    assert gf.io.read(file("1 NA nan\n")).values.tolist() == [[1, None, None]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "it is empty"),
        ("# nothing\n", "no data"),
        ("1 2 3\n4 5\n6 7 8", "line 2 has 2 cells, but line 1 has 3"),
        ("1 x 3\n4 5 6", "line 1, item 2: 'x' is not a number"),
        ("l 2 3\n4 5 6", "line 1, item 1: 'l' is not a number"),
        ("1 2 3\n4 1_0 6", "'1_0' is not a number"),
        ("1,,3\n4,5,6", "line 1, item 2: empty"),
        ("1\t\t3\n4\t\t6", "line 1, item 2: empty"),
        ("1,234 5 6\n7 8 9", "could mark decimals or thousands"),
        ("1.234;5,5;6\n7;8;9", "use one decimal mark"),
        ("3 3\n1 2 3\n4 5 6", "promises 3 rows, not 2"),
        ("2 2\n1 2\n3 4", "header=True or header=False"),
        ("0110\n1001", "one cell each or many"),
        ("RXL\nUUU", "line 1, column 2: 'X'"),
        ("RXXL\nUUUU", "line 1, column 2: 'X'"),
        ("1 x y\n4 5 6", "line 1, item 2: 'x'"),
        (",a,b\n7,1,2\n3,4,5", "the first column has no name"),
        ("NE S\nS NW", "Diagonal directions"),
        (ESRI.replace("1.5", "x"), "line 7, item 1: 'x' is not a number"),
        (ESRI + "9\n", "promises 2 x 3 values, but the file holds 7"),
        (ESRI.replace(" 3\n4", "\n3 4"), "line 7 has 2 values"),
        (ESRI.replace("cellsize 2\n", ""), "has no cellsize"),
        (ESRI.replace("s 3\nnrows 2", "s 900000\nnrows 900000"), "GB of memory"),
    ],
)
def test_doubt_is_an_error(file, content, message):
    with pytest.raises(gf.InputError, match=re.escape(message)):
        gf.io.read(file(content))


def test_header_settles_a_doubt(file):
    path = file("2 2\n1 2\n3 4")
    assert gf.io.read(path, header=True).values.shape == (2, 2)
    assert gf.io.read(path, header=False).values.shape == (3, 2)
    with pytest.warns(gf.InputWarning, match="'id' was read as data"):
        gf.io.read(file("id,a,b\n1,5,5\n2,5,5\n3,5,5"))
    path = file("0,1,2\n7,8,9")
    with pytest.warns(gf.InputWarning, match="column numbers"):
        assert gf.io.read(path).values.shape == (2, 3)
    assert gf.io.read(path, header=True).values.tolist() == [[7, 8, 9]]


@pytest.mark.parametrize(
    "content",
    [
        ESRI,
        ESRI.upper().replace("\n", " \r\n").encode("utf-16"),
        ESRI.replace("corner 10", "center 11").replace("corner 20", "center 21"),
        ESRI.replace("cellsize 2", "dx 2\ndy 2,0").replace("1.5", "1,5"),
        ESRI.replace("1.5 2 3\n4 0 -6", "1.5 2\n3 4\n0 -6"),
        ESRI.replace("value -6", "value nan").replace("-6", "nan"),
        ESRI.replace("value -6", "value -3.40282e+38").replace("-6", "-3.4028234663852886e+38"),
    ],
)
def test_esri_grids_as_tools_write_them(file, content):
    raster = gf.io.read(file(content, "grid.asc"))
    assert raster.values.tolist() == [[1.5, 2, 3], [4, 0, None]]
    assert raster.georef.transform == (2, 0, 10, 0, -2, 24)


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("1,2\n-3,40", {}),
        ("east north\n1 2\n-3 40", {}),
        ("Plot 7\nid,Y,X,name\n1,2,1,oak\n2,40,-3,\n", {}),
        ('"","a","b"\n"1",1.0,2\n"2",-3,4e1', {"columns": ["a", "B"]}),
        ('note,x,y\n"old\n""oak"", 7",1,2\n5" ash,-3,40', {}),
        ("old oak,1,2\nash,-3,40", {"columns": [2, 3]}),
        ("x;y\n0,1;0,2\n-0,25;4,05", {"cell_size": 0.1}),
        ("50 2\n1 2\n-3 40", {"header": True}),
    ],
)
def test_points(file, content, options):
    assert gf.io.read_points(file(content), **options).tolist() == [[1, 2], [-3, 40]]


def test_a_point_on_the_edge_of_a_cell_is_in_it(file):
    assert gf.io.read_points(file("0.3,0.7"), cell_size=0.1).tolist() == [[3, 7]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("x,y\n", "expected two coordinates"),
        ("x,y\n1.5,2", "line 2: 1.5 is not whole. Give `cell_size`"),
        ("a,b,c\n1,2,3", "`columns`, from 'a', 'b', 'c'"),
        ("x,y\n1,inf\n3,4", "line 2: inf is no usable"),
        ("x,y\n1,o\n3,4", "line 2, item 2: 'o' is not a number"),
        ("l,2\n3,4", "line 1, item 1: 'l' is not a number"),
        ("x,y\n1,5,2,5\n3,4", "line 2 has 4 fields, not 2"),
        ("x,y\n1,5,2,5\n3,5,4,5", "line 2 has 4 fields, not 2"),
        ("9 2\n1 1\n5 5", "judge's 'N K'"),
    ],
)
def test_doubtful_points_are_an_error(file, content, message):
    with pytest.raises(gf.InputError, match=re.escape(message)):
        gf.io.read_points(file(content))


WORDS = [*'0129 \n\n\t,,;.-"#RLx', "nan", "1e999", "9" * 30, "\0", "\xff", "ncols 1\n", ESRI[:-15]]
soup = st.lists(st.sampled_from(WORDS), max_size=25).map(lambda words: "".join(words).encode())


@given(st.binary(max_size=40) | soup | soup, st.sampled_from([None, True, False]))
@pytest.mark.parametrize("round_", range(4))
def test_any_bytes_give_a_grid_or_an_input_error(file, round_, data, header):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", gf.InputWarning)
        path = file([b"", b"1 2\n", b"x,y\n", ESRI[:-15].encode()][round_] + data)
        with contextlib.suppress(gf.InputError):
            assert gf.io.read(path, header=header).values.ndim == 2
        with contextlib.suppress(gf.InputError):
            assert gf.io.read_points(path, header=header, cell_size=2).shape[1] == 2


@given(
    st.integers(0, 2**32),
    st.sampled_from([(" ", "."), ("\t", "."), (",", "."), (";", ","), ("\t", ","), (", ", ".")]),
    st.sampled_from(["\n", "\r\n", "\r", "\n\n"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-32"]),
    st.sampled_from(["", "A title\n", "# 1 2 3\n"]),
)
def test_any_grid_comes_back(file, seed, marks, line_end, codec, title):
    random = np.random.default_rng(seed)
    grid = random.integers(-999, 999, (random.integers(1, 5), random.integers(3, 6))) / 4
    rows = [marks[0].join(f"{value:g}".replace(".", marks[1]) for value in row) for row in grid]
    content = (title + line_end.join(rows)).encode(codec)
    assert gf.io.read(file(content)).values.tolist() == grid.tolist()
