"""Tables of class and cost, as people save them."""

import gzip
import math

import numpy as np
import pytest

import gridfate as gf
from gridfate.io.costs import is_cost_table

COVER = gf.io.Raster(np.ma.masked_equal(np.uint8([[1, 2, 2], [23, 255, 1]]), 255))
COSTS = [[1, 2.5, 2.5], [1000, None, 1]]


@pytest.fixture
def costs(tmp_path):
    def read(text, raster=COVER, name="costs.csv", **options):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        assert is_cost_table(tmp_path / name, raster.values.shape)
        return gf.io.read_costs(tmp_path / name, raster, **options)

    return read


@pytest.mark.parametrize(
    "text",
    [
        "1,1\n2,2.5\n23,1000",
        "class,cost\n23,1e3\n1,1\n2.0,2.5\n99,0\n",
        "CODE;Resistance\r\n1;1\r\n2;2,5\r\n;\r\n23;1000\r\n",
        "\ufeffsep=;\nKlasse;Name;Kosten\n1;Wald;1\n2;Wiese, feucht;2,5\n23;Stadt;1000\n",
        "code\tcost\n1\t1\n2\t2.5\n23\t1000\n".encode("utf-16"),
        "classe;libellé;coût\n1;forêt;1\n2;pré;2,5\n23;ville;1000\n".encode("cp1252"),
        "Costs for lynx, 2024\n\nclass,cost\n(code),(per m)\n1,1\n2,2.5\n23,1000\n\nSource: us\n",
        "Version,2,2024\nclass,cost,\n1,1,\n2,2.5,\n23,1000,\nTotal,1003.5,\n",
        "Kosten;Luchs\nKlasse;Wert\n1;1\n2;2,5\n23;1000\n",
        "1\t1.000\n2\t2.500\n23\t1000.000\n",
        "cost,class\n1,1\n2.5,2\n1000,23\n",
        "weight,class\n1,1\n2.5,2\n1000,23\n",
        "# cost class\n1 1\n2.5 2\n1000 23\n",
        "# The cost of each class\n1 1 old forest\n2 2.5 wet meadow\n# 2 7\n23 1000 town\n",
        "1 : 1\n2 : 2.5\n23 : 1000\n",
        '"","code","cost"\n"1",1,1\n"2",2,2.5\n"3",23,1000\n',
        ",class,value\n0,1,1\n1,2,2.5\n2,23,1000\n",
        "OID,Value,Count,Friction\n0,1,70,1\n1,2,80,2.5\n2,23,90,1000\n",
        'name,lucode,resistance\n"Forest, old",1,1\nMeadow 2,2,2.5\nTown,23,1000\nSea,50,\n',
        ",,\n,class,cost\n,1,1\n,2,2.5\n,23,1000\n,23,1000\n,2,NA\n",
        "| class | cost |\n|---|---|\n| 1 | 1 |\n| 2 | 2.5 |\n| 23 | 1000 |\n",
        "class,cost\n1,1,forest\n2,2.5\n23,1000,town\n",
    ],
)
@pytest.mark.filterwarnings("ignore:.*as totals.*Total,1003.5")
def test_every_form_gives_the_same_costs(costs, text):
    assert costs(text).values.tolist() == COSTS


def test_a_packed_table(costs):
    assert costs(gzip.compress(b"1,1\n2,2.5\n23,1000"), name="c.CSV.gz").values.tolist() == COSTS


@pytest.mark.parametrize("columns", [("Code", " LYNX"), (2, 4), ("code", "4")])
def test_columns_by_name_or_number(costs, columns):
    text = "id,code,deer,lynx\n7,1,5,1\n8,2,5,2.5\n9,23,5,1000\n"
    found = costs(text, cost_columns=columns)
    assert found.values.tolist() == COSTS
    assert found.notes[0].endswith("classes in column 'code', costs in column 'lynx'")


def test_columns_named_by_years(costs):
    text = "class,2020,2050\n1,5,1\n2,5,2.5\n23,5,1000\n"
    assert costs(text, cost_columns=("class", "2050")).values.tolist() == COSTS


@pytest.mark.parametrize("word", ["inf", "Inf", "Wall", "barrier", "NoData", "∞"])
def test_a_class_that_cannot_be_entered(costs, word):
    assert costs(f"1,1\n2,{word}\n23,5").values[0].tolist() == [1, math.inf, math.inf]


def test_walls_need_no_cost(costs):
    found = costs("1,1\n2,0.1", walls=COVER.holds([23]))
    assert found.values.tolist() == [[1, 0.1, 0.1], [None, None, 1]]


def test_classes_that_are_reals_or_colours(costs):
    reals = gf.io.Raster(np.ma.array(np.float32([[0.1, 7, 0.1]])))
    assert costs("0.1,3\n7,4", reals).values.tolist() == [[3, 4, 3]]
    colours = gf.io.Raster(np.ma.array([[0x228B22, 0xFF, 0xFF]]))
    assert costs("colour,cost\n#228b22,1\n#0000FF,9", colours).values.tolist() == [[1, 9, 9]]


def test_skipped_rows_are_noted(costs):
    assert "line 4 is not a class: 'other,50'" in costs("1,1\n2,2\n23,3\nother,50").notes[1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1,1\n", "no cost is given for classes 2, 23. "),
        ("1,1\n2,\n23,5\n", "no cost is given for class 2. "),
        ("1,1\n2,NA\n23,5\n", "no cost is given for class 2. "),
        ("1,1\n2,0\n23,5\n", "line 2: cost 0 is not positive, and class 2 is at row 0, column 1"),
        ("c,r\n1,1\n2,3\n23,-9999\n", "line 4: cost -9999 is not positive"),
        ("1,1\n2,3\n23,5\n2,4\n", "class 2 has two costs: 3 on line 2, and 4 on line 4"),
        ("1,1\n2,high\n23,5\n", "line 2, item 2: 'high' is not a number"),
        ("1,1\n2,#REF!\n23,5\n", "line 2, item 2: '#REF!' is not a number"),
        ("1,1\n2,3\n23-25,5\n", "line 3, item 1: '23-25' is not a number"),
        ("1,1\n2,3\n23,1,000\n", "line 3 does not fit the columns"),
        ("class,cost\n1,1,5\n2,2,5\n23,1,5\n", "line 2 does not fit the columns"),
        ("class,cost,note\n1,1,a\n2,3,b\n23,1,000\n", "line 4 does not fit the columns"),
        ("1 1\n2 3\n23 1 000\n", "line 3 does not fit the columns"),
        ("class cost count\n1 1 9\n2 9\n23 5 9\n", "line 3 does not fit the columns"),
        ('1,1\n2,3\n23,"1,000"\n', "could mark decimals or thousands"),
        ("1;1\n2;5\n23;1.000", "line 3: the point in '1.000' could mark decimals or thousands"),
        ("1\t1\n2\t5\n23\t12.500", "line 3: the point in '12.500' could mark"),
        ("class,deer,lynx\n1,1,1\n2,3,3\n23,5,5\n", "`cost_columns`, from 'class', 'deer', 'lynx'"),
        ("class,cost_a,cost_b\n1,1,1\n2,3,3\n23,5,5\n", "choose the numeric columns"),
        ("grid_code,clc_code,cost\n1,111,1\n2,112,3\n23,311,5\n", "choose the numeric columns"),
        (",class,cost\n1,Forest,1\n2,Town,3\n23,Sea,5\n", "choose the numeric columns"),
        ("1,1,1,1\n2,3,3,3\n23,5,5,5\n", "`cost_columns`, from 1 to 4"),
        ("class,cost\nforest,1\ntown,5\n", "expected a class and its cost in a row"),
        ("class,Permeability\n1,1\n2,0.4\n23,0.1\n", "'Permeability' seems to be high where"),
        ("class,cost\n", "expected a class and its cost in a row"),
        ("\n\n", "no data"),
    ],
)
def test_faults_are_named(costs, text, message):
    with pytest.raises(gf.InputError, match=r"costs\.csv: ") as raised:
        costs(text)
    assert message in str(raised.value)


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        (("code", "wolf"), "no column 'wolf': choose from 'code', 'name', 'cost'"),
        ((1, 9), "no column '9'"),
        ((1, "code"), "must be different"),
        (("name", "cost"), "column 2 holds no class"),
        ("code", "must be two names"),
    ],
)
def test_faulty_columns(costs, columns, message):
    with pytest.raises(gf.InputError, match=message):
        costs("code,name,cost\n1,a,1\n2,b,2\n23,c,3\n", cost_columns=columns)


def test_a_name_that_two_columns_share(costs):
    with pytest.raises(gf.InputError, match="several columns are named 'cost'"):
        costs("code,cost,Cost\n1,1,5\n2,2,5\n23,3,5\n", cost_columns=("code", "cost"))


def test_a_long_list_of_classes_is_cut_short(costs):
    with pytest.raises(gf.InputError, match=r"classes 0, 2, 3, .* 20 and 79 others\."):
        costs("1,1", gf.io.Raster(np.ma.arange(100).reshape(10, 10)))


def test_a_workbook_is_told_how_to_be_saved(costs):
    with pytest.raises(gf.InputError, match="save its sheet of costs as CSV"):
        costs(b"PK\3\4", name="costs.xlsx")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("costs.csv", "1,2,3\n4,5,6\n"),
        ("costs.txt", "ncols 2\nnrows 1\nxllcorner 0\nyllcorner 0\ncellsize 1\n1 2\n"),
        ("costs.csv", "1," * 50 + "1\n"),
        ("costs.asc", "1 2"),
    ],
)
def test_a_grid_of_costs_is_no_table(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    assert not is_cost_table(tmp_path / name, (2, 3))
