"""`shrink`, `--volume` and `--wrap` on the command line, and the pictures of volumes."""

import csv
from pathlib import Path

import numpy as np
import pytest
import rasterio
from matplotlib.figure import Figure
from PIL import Image

import gridfate as gf

# Two open slabs, joined through a wall by a hole of three by three.
SCAN = np.full((7, 7, 9), 20, np.uint8)
SCAN[3] = 200
SCAN[3, 1:4, 4:7] = 30
THROAT = "shrink", "scan.tif", "--volume", "--below", 90, "--between", "front", "back"


@pytest.fixture(autouse=True)
def scan(tmp_path):
    gf.io.write_raster(tmp_path / "scan.tif", SCAN, spacing=1.5, unit="µm")


def test_the_throat_of_a_scan(ask, run):
    facts = ask(*THROAT, "--out", "clear.tif", "--events", "splits.csv", "--plot", "throat.png")
    assert (facts["critical_time"], facts["unit"], facts["shape"]) == (3, "µm", [7, 7, 9])
    assert facts["neck"] == {"plane": 3, "row": 2, "col": 5}
    assert facts["share"] == (SCAN < 90).mean()
    clearance = gf.io.read("clear.tif", volume=True)
    assert (clearance.values[3, 2, 5], clearance.spacing, clearance.unit) == (3, (1.5,) * 3, "µm")
    assert next(csv.DictReader(Path("splits.csv").read_text().splitlines()))["plane"] == "3"
    assert "at plane,row,col 3,2,5.\nThe widest way is 6 µm across" in run(*THROAT).stdout


@pytest.mark.parametrize(
    ("spacing", "radius", "unit"), [("1.3", 2.6, None), ("1e1 um", 20, "µm"), ("9,2,1mm", 2, "mm")]
)
def test_spacing_replaces_the_files(ask, spacing, radius, unit):
    facts = ask(*THROAT, "--spacing", spacing, "--out", "clear.zarr")
    assert (facts["critical_time"], facts["unit"]) == (radius, unit)
    assert gf.io.read("clear.zarr", volume=True).unit == unit


@pytest.mark.parametrize(
    ("options", "cells"),
    [
        ("--below 30", 378),
        ("--above 30", 54),
        ("--above 20 --below 200", 9),
        ("--select 30,200", 63),
    ],
)
def test_masks(ask, options, cells):
    assert ask("shrink", "scan.tif", "--volume", *options.split())["share"] == cells / SCAN.size


def test_a_grey_scan_with_no_threshold_is_doubted(run):
    assert "Is --select or --below meant?" in run("shrink", "scan.tif", "--volume").stderr


def test_a_corridor_on_a_map(save, ask):
    cover = save(
        "cover.tif", [[3, 3, 1, 3, 3], [3, 3, 3, 3, 3], [3, 3, 1, 3, 0]], dtype="uint8", nodata=0
    )
    facts = ask("shrink", cover, "--select", 3, "--between", "left", "right", "--out", "clear.tif")
    assert (facts["critical_time"], facts["neck"]["x"], facts["unit"]) == (100, 500250, "m")
    assert gf.io.read("clear.tif").values[2].tolist() == [200, 100, 0, 100, None]
    assert (
        ask("shrink", cover, "--select", 3, "--between", "left", "right", "--spacing", 7)[
            "critical_time"
        ]
        == 7
    )


def test_raw_cells_and_masks_as_places_and_walls(ask):
    SCAN.astype(">u2").tofile("scan.raw")
    np.save("wall.npy", SCAN == 200)
    np.save("inlet.npy", np.indices(SCAN.shape)[0] == 0)
    raw = "scan.raw", "--volume", "--shape", "7,7,9", "--dtype", ">uint16"
    facts = ask("flood", *raw, "--sea", "inlet.npy", "--at", 25, "--places", "6,0,0")
    assert facts["flooded"] == {"area": 2 * 63, "volume": 2 * 63 * 5}
    assert (facts["places"][0]["flood_level"], facts["places"][0]["spill_plane"]) == (30, 3)
    walled = ask(
        "grow", "inlet.npy", "--volume", "--walls", "wall.npy", "--between", "front", "4,6,0"
    )
    assert walled["critical_time"] == 4 + 3 + 4


@pytest.mark.parametrize("command", ["flood", "grow", "shrink"])
def test_a_globe_is_joined_at_the_date_line(save, run, ask, command):
    place = {"crs": "EPSG:4326", "transform": rasterio.Affine(90, 0, -180, 0, -45, 45)}
    globe = save("globe.tif", [[1, 0, 0, 1], [1, 0, 0, 1]], dtype="uint8", **place)
    assert run(command, globe).stderr.count("To join it, pass --wrap x.") == 1
    assert "warning" not in run(command, globe, "--wrap", "X").stderr
    assert ask(command, globe, "--at", 0)["count_at"] == 2
    wrapped = ask(command, globe, "--at", 0, "--wrap", "x")
    assert (wrapped["count_at"], wrapped["wrapping_time"]) == (1, {"x": int(command == "grow")})


def test_a_volume_that_spans_the_globe_is_doubted(save, run):
    place = {"crs": "EPSG:4326", "transform": rasterio.Affine(90, 0, -180, 0, -45, 45)}
    ocean = save("ocean.tif", np.ones((3, 2, 4)), **place)
    assert run("flood", ocean, "--volume").stderr.count("pass --wrap x.") == 1
    assert "warning" not in run("flood", ocean, "--volume", "--wrap", "x").stderr


def test_each_name_wraps_its_own_axis(ask):
    np.save("line.npy", np.arange(24).reshape(2, 3, 4))
    facts = ask("flood", "line.npy", "--volume", "--track", "water", "--wrap", "x,y", "--wrap", "z")
    assert facts["wrapping_time"] == {"x": 3, "y": 8, "z": 12}


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("shrink scan.tif", "--band"),
        ("flood scan.tif", "--volume"),
        *(
            (f"{job} scan.tif --volume", "only for flood, grow and shrink")
            for job in ("erode", "connect", "route", "drain")
        ),
        *((f"{job} scan.tif --wrap x", "cannot wrap") for job in ("erode", "connect", "route")),
        ("flood scan.tif --band 1 --wrap z", "needs --volume"),
        ("flood scan.tif --volume --wrap w", "expected x, y or z"),
        ("flood scan.tif --volume --connectivity 8", "6, 18 or 26"),
        ("flood scan.tif --volume --at 1 --polygons p.gpkg", "not for volumes"),
        ("flood scan.tif --volume --at 1 --out p.nc", ".tif, .zarr or .npy"),
        ("flood scan.tif --volume --from 1,1", "PLANE,ROW,COL"),
        ("flood scan.tif --volume --from towns.gpkg", "another volume"),
        ("shrink scan.tif --volume --below 90 --spacing 1,2", "one for planes"),
        ("shrink scan.tif --volume --below 90 --spacing wide", "such as 1.3"),
        ("shrink scan.tif --volume --below 90 --select 1", "neither --below"),
        ("shrink scan.tif --volume --below 90 --at -1", "not a radius"),
    ],
)
def test_bad_input(refused, words, cause):
    assert cause in refused(*words.split())


@pytest.mark.slow
def test_three_slices_meet_at_the_neck(tmp_path):
    rock = gf.shrink(SCAN < 90, spacing=(2, 1, 1))
    figure = rock.plot(between=("front", "back"))
    titles = [axes.get_title("left") for axes in figure.axes[:3]]
    assert titles == ["front and back part at radius 2\nplane 3", "row 2", "column 5"]
    rings = figure.findobj(lambda artist: artist.get_gid() == "neck")
    assert [ring.get_xydata().tolist() for ring in rings] == [[[5, 2]], [[5, 3]], [[2, 3]]]
    assert [axes.get_aspect() for axes in figure.axes[:3]] == [1, 2, 2]
    assert figure.axes[3].get_xlabel() == "radius"
    assert len(rock.plot(Figure().subplots()).axes) == 1
    times = rock.animate(tmp_path / "rock.gif", frames=4)
    assert Image.open(tmp_path / "rock.gif").n_frames == len(times) > 2
