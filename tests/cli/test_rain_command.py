"""``gridfate rain``."""

import csv
from pathlib import Path

import geopandas
import numpy as np
import pytest
import rasterio

import gridfate as gf

from support.shapes import MAP, frame

# A shallow dip, a deep one behind a road, and a slope. 1,000 mm gives each cell 1 m³.
DEM = np.float32([[9] * 8, [9, 3, 3.04, 1, 2, 0.5, 0, -1], [9] * 8])
COVER = np.uint8([[7] * 8, [7, 1, 7, 5, 7, 7, 7, 7], [7] * 8])
TABLE = "class,name,runoff\n1,paved,1\n5,grass,0.25\n7,sand,0\n"
RAIN = "rain", "dem.tif", "--cover", "cover.tif", "--runoff", "runoff.csv"


@pytest.fixture(autouse=True)
def files(run):
    gf.io.write_raster("dem.tif", DEM, MAP)
    gf.io.write_raster("cover.tif", COVER, MAP)
    Path("runoff.csv").write_text(TABLE)
    houses = "POINT (1.5 1.5)", "POINT (3.5 1.5)", "POINT (99 99)"
    frame(*houses, name=["Inn", "Mill", "Mill"], sill=[3, 1.5, 0]).to_file("houses.gpkg")
    frame("LINESTRING (3.5 1.5, 5.5 1.5)").to_file("culvert.gpkg")


def rows_of(path):
    return list(csv.DictReader(Path(path).read_text().splitlines()))


def test_the_summary(run):
    result = run(*RAIN, "--at", "400", "--places", "houses.gpkg", "--floor", "sill")
    assert "warning" not in result.stderr
    lines = [" ".join(line.split()) for line in result.stdout.splitlines()]
    assert lines[:3] == [
        "3 places at rainfall 400 mm: 1 flooded, 1 dry, 1 off the map. "
        "0 have water above the floor.",
        "Of 400 mm of rain, 0.500 m³ runs off: 0.500 m³ stands, and 0 m³ leaves the map.",
        "It is over 5 cm deep on 1.00 m², with 1 pond.",
    ]
    assert "Mill (no. 2) 1.00 72.0 mm 432 mm 0.46" in lines
    assert "1 1,3 500003.5,4999998.5 0.46 1.00 m² 0.460 m³ 1.00 m³ none none" in lines


def test_every_output(ask):
    facts = ask(
        *(*RAIN, "--at", "400,1000", "--min-depth", "1cm", "--places", "houses.gpkg"),
        *("--report", "r.csv", "--ponds", "p.gpkg", "--catchments", "c.gpkg", "--curve", "c.csv"),
        *("--out", "d.tif", "--write", "onset", "o.tif", "--write", "catchments", "c.tif"),
    )
    assert facts["at"][1]["ponded"] == pytest.approx({"area": 2, "volume": 1.04, "outflow": 0.21})
    assert [row["rank"] for row in rows_of("r.csv")] == ["1", "2", ""]
    ponds, catchments = geopandas.read_file("p.gpkg"), geopandas.read_file("c.gpkg")
    assert ponds[["rainfall", "pond", "downstream"]].to_numpy().tolist() == [
        [400, 1, 2],
        [400, 2, 0],
        [1000, 1, 2],
        [1000, 2, 0],
    ]
    assert ponds.contains(geopandas.GeoSeries.from_xy(ponds.x, ponds.y, crs=ponds.crs)).all()
    assert catchments.area.tolist() == catchments["area"].tolist()
    assert catchments.contains(ponds).all()
    with rasterio.open("d.tif") as depth:
        assert depth.read()[:, 1, 3] == pytest.approx([0.46, 1])
    assert gf.io.read("o.tif").values[1, :4].tolist() == pytest.approx([None, 10, None, 40])
    last = {name: float(value) for name, value in rows_of("c.csv")[-1].items()}
    full = {"time": 832, "count": 2, "area": 2, "volume": 1.04, "outflow": 0, "largest": 1}
    assert last == pytest.approx(full)


def test_five_centimetres_in_any_unit(ask):
    assert ask("rain", "dem.tif")["min_depth"] == 0.05
    assert ask("rain", "dem.tif", "--height-unit", "cm")["min_depth"] == pytest.approx(5)
    assert ask("rain", "dem.tif", "--height-unit", "cm", "--min-depth", "2")["min_depth"] == 2


def test_runoff_as_a_number_or_a_raster(ask):
    gf.io.write_raster("half.tif", np.full(DEM.shape, 0.5), MAP)
    whole = ask("rain", "dem.tif", "--at", "50")["ponded"]
    for runoff in ("0.5", "half.tif"):
        assert ask("rain", "dem.tif", "--at", "100", "--runoff", runoff)["ponded"] == whole


@pytest.mark.parametrize(
    "table",
    [
        "Land cover\n\nCODE;Runoff coefficient;Manning\n1;1,0;0,01\n5;0,25;0,03\n7;0;0,02\n",
        "1\t1\n5\t0.25\n7\t0\n",
        "impermeable,class\r\n1,1\r\n0.25,5\r\n0,7\r\n",
    ],
)
def test_tables_as_people_save_them(ask, table):
    expected = ask(*RAIN, "--at", "400")["ponded"]
    Path("runoff.csv").write_text(table)
    assert ask(*RAIN, "--at", "400")["ponded"] == expected


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (TABLE.replace("5,grass,0.25\n", ""), "no runoff is given for class 5"),
        (TABLE.replace("0.25", "-1"), "line 3: a runoff must be a finite number from 0 up"),
        (TABLE.replace("runoff", "infiltration coefficient"), "high where rain soaks in"),
        ("class,runoff\n1,90%\n5,25%\n7,0%\n", "such as 0.3"),
        (TABLE.replace("runoff", "infiltration"), "seems to be high where rain soaks in"),
        ("a,b,d\n1,2,3\n5,6,7\n", "class and runoff with --runoff-columns"),
    ],
)
def test_bad_tables(refused, table, message):
    Path("runoff.csv").write_text(table)
    assert message in refused(*RAIN)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--at -1", "--at -1 is not a rainfall"),
        ("--runoff -1", "--runoff must be 0 or more"),
        ("--runoff 50%", "expected a number such as 0.5, or a file"),
        ("--runoff runoff.csv", "needs the classes of a --cover"),
        ("--cover cover.tif", "--cover needs --runoff"),
        ("--ponds p.gpkg", "--ponds needs --at"),
        ("--layer catchments --out c.tif", "--out needs --at"),
        ("--volume", "--volume is only for"),
        ("--min-depth deep", "--min-depth must be a number, or a length"),
    ],
)
def test_bad_options(refused, words, message):
    assert message in refused("rain", "dem.tif", *words.split())


def test_a_culvert_and_an_outlet_drain_the_dip(ask):
    words = *RAIN, "--at", "400", "--places", "houses.gpkg"
    facts = ask(*words, "--culverts", "culvert.gpkg", "--compare", "--report", "r.csv")
    assert facts["before"] == ask(*words)
    assert facts["ponded"] == pytest.approx({"area": 0, "volume": 0.04, "outflow": 0.46})
    assert facts["ponded"] == ask(*words, "--outlets", "1,3")["ponded"]
    mill = rows_of("r.csv")[1]
    assert (mill["before_state"], mill["state"], mill["onset"]) == ("flooded", "dry", "inf")


def test_a_pond_on_its_roof_does_not_wet_a_building(run, ask):
    slope = np.tile(np.arange(9.0), (9, 1))
    slope[4, 4] = 0
    gf.io.write_raster("slope.tif", slope, MAP)
    frame("POLYGON ((3 3, 6 3, 6 6, 3 6, 3 3))").to_file("hall.gpkg")
    words = (
        "rain",
        "slope.tif",
        "--edit",
        "hall.gpkg",
        "by=10",
        "--places",
        "hall.gpkg",
        "--at",
        "99",
    )
    assert "for 1 place of 1, the water is measured on top" in run(*words).stderr
    facts = ask(*words, "--around", "1")
    assert (facts["pond_count"], facts["places"][0]["state"]) == (1, "dry")


def test_a_courtyard_is_named(run):
    gf.io.write_raster("level.tif", np.ones((5, 5)), MAP)
    frame("LINESTRING (1.5 1.5, 3.5 1.5, 3.5 3.5, 1.5 3.5, 1.5 1.5)").to_file("walls.gpkg")
    printed = run("rain", "level.tif", "--edit", "walls.gpkg", "by=10").stdout
    assert (
        "10.0 m³ stands when full in ponds that raised ground closes, such as courtyards."
        in printed
    )
    assert "Give any drains there as --outlets." in printed


def test_cover_with_nodata(ask, refused):
    expected = ask(*RAIN, "--at", "400")["ponded"]
    gf.io.write_raster("cover.tif", np.ma.masked_equal(COVER, 7), MAP, nodata=0, overwrite=True)
    assert "cover.tif has nodata on 22 cells of ground, with the value 0" in refused(*RAIN)
    Path("runoff.csv").write_text(f"{TABLE}0,unknown,0\n")
    assert ask(*RAIN, "--at", "400")["ponded"] == expected


def test_classes_are_no_runoff(run):
    assert "sheds up to 7 times the rain" in run("rain", "dem.tif", "--runoff", "cover.tif").stderr


def test_around_follows_the_spacing(ask):
    np.save("dem.npy", DEM)
    words = "rain", "dem.npy", "--spacing", "10", "--places", "1,1", "--around"
    assert [ask(*words, reach)["places"][0]["ground"] for reach in ("10m", "20m")] == [3, 1]
