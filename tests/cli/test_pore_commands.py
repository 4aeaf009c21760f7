"""``gridfate shrink`` for someone with a scan: porosity, throats, sizes and mercury."""

import math
from pathlib import Path

import numpy as np
import pytest
import tifffile
from numpy.testing import assert_array_equal

import gridfate as gf

# Two chambers, a narrow way between them, and one closed cell.
SCAN = np.full((13, 9, 9), 200, np.uint8)
SCAN[:5, 2:7, 2:7] = SCAN[8:, 2:7, 2:7] = SCAN[:, 4, 4] = SCAN[6, 1, 1] = 20
ROCK = "shrink", "scan.tif", "--volume", "--below", 90
MERCURY = "--from", "front", "--tension", 0.485, "--contact-angle", 140


@pytest.fixture(autouse=True)
def scan(tmp_path):
    gf.io.write_raster(tmp_path / "scan.tif", SCAN, spacing=2, unit="µm")


def test_the_whole_job(ask, run):
    files = (
        "--size-curve c.csv --distribution d.csv --write thickness t.tif --write intrusion i.tif"
    )
    facts = ask(*ROCK, *MERCURY, *files.split())
    cells = {"total": 254, "open": 253, "closed": 1}
    assert facts["porosity"] == {name: n / SCAN.size for name, n in cells.items()} | {
        "spanning": [253 / SCAN.size, 0, 0]
    }
    assert [throat["radius"] for throat in facts["throats"].values()] == [2, 0, 0]
    assert facts["never_joined"] == {"cells": 1}
    pressure = 2 * 0.485 * math.cos(math.radians(40)) / 2e-6
    through = {"radius": 2, "share": 253 / 254, "pressure": pressure}
    assert facts["intrusion"]["breakthrough"] == pytest.approx(through)

    rock = gf.shrink(SCAN < 90, spacing=2)
    for name, inlet, radii in ("d", None, rock.thickness), ("c", "front", rock.intrusion("front")):
        written = np.genfromtxt(f"{name}.csv", delimiter=",", names=True)
        assert written[["radius", "share"]].tolist() == rock.size_curve(inlet).tolist()
        with tifffile.TiffFile("i.tif" if inlet else "t.tif") as tiff:
            assert (tiff.is_imagej, tiff.series[0].dtype) == (True, np.float32)
            assert_array_equal(tiff.asarray(), radii.astype(np.float32))
    assert rock.intrusion("front")[12, 4, 4] == 2 < rock.thickness[12, 4, 4] == 6
    printed = run(*ROCK, *MERCURY, "--at", 0).stdout
    assert "1 cell, 0.39% of all, is never joined to front." in printed
    assert "breaks through at 2 µm and 371.5 kPa" in printed


@pytest.mark.parametrize("spacing", [(), ("--spacing", "2,3um")])
def test_a_flat_raster_opens_in_imagej_too(ask, spacing):
    np.save("slice.npy", SCAN[:, 4] < 90)
    ask("shrink", "slice.npy", *spacing, "--layer", "thickness", "--out", "t.tif")
    with tifffile.TiffFile("t.tif") as tiff:
        assert (tiff.is_imagej, tiff.pages[0].is_tiled) == (True, False)
    back = gf.io.read("t.tif")
    assert (back.values.shape, back.spacing) == ((13, 9), (2, 3) if spacing else None)


def test_a_sleeve_keeps_the_ball_inside(ask, run):
    Path("side.txt").write_text("0 1 1 1 1 1 1 1 1 1\n" * 3)
    words = "shrink", "side.txt", "--between", "top", "bottom"
    assert "pass --sealed x." in run(*words).stderr
    assert ask(*words, "--sealed", "x")["critical_time"] == 5
    assert ask(*words, "--nodata", 0, "--sealed", "x,nodata")["critical_time"] == 5
    assert ask(*words, "--wrap", "y", "--sealed", "x", "--pores")["throats"] == {
        "y": {"radius": 5, "neck": None}
    }


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--layer intrusion --out i.tif", "needs --from"),
        ("--tension 0.485", "go together"),
        ("--tension 485 --contact-angle 140", "--tension is in N/m"),
        ("--tension 0.4 --contact-angle 140 --spacing 2", "in a known unit"),
        ("--size-curve c.gpkg", "c.gpkg"),
        ("--sealed x --wrap x", "both --sealed and --wrap"),
    ],
)
def test_refusals(refused, options, message):
    assert message in refused(*ROCK, *options.split())


@pytest.mark.parametrize("command", ["shrink", "flood", "grow"])
def test_one_slice_is_no_volume(refused, command):
    np.save("slice.npy", SCAN[0] < 90)
    words = command, "slice.npy", "--volume", "--between", "back", "front"
    assert "has one plane" in refused(*words)


@pytest.mark.slow
def test_the_figure(ask):
    scan = gf.io.Raster(np.ma.asarray(SCAN < 90), spacing=(2, 2, 2), unit="µm")
    rock = gf.shrink(scan)
    *slices, bars, curves = rock.plot_sizes(inlet="front", tension=0.5, contact_angle=180).axes
    assert "Porosity 24.1%" in slices[0].get_title("left")
    [bar] = slices[0].artists
    assert bar.get_child().get_children()[1].get_text() == "2 µm"
    assert bars.patches[0].get_data().values.sum() == pytest.approx(100)
    heights, edges, _ = curves.patches[1].get_data()
    curve = rock.size_curve("front")
    assert_array_equal(heights, 100 * curve["share"])
    assert edges[:-1] == pytest.approx(1000 / curve["radius"])
    ask(*ROCK, "--pores", "--plot", "sizes.svg")
    assert "Distribution of local thickness" in Path("sizes.svg").read_text()
    for grid in (np.zeros((3, 3)), np.ones((2, 2, 2))):
        assert gf.shrink(grid).plot_sizes(inlet="left").axes


def test_a_binary_core(ask, run):
    rows, cols = np.indices((30, 30)) - 14.5
    inside = np.broadcast_to(np.hypot(rows, cols) <= 14, (20, 30, 30))
    solid = inside & (np.random.default_rng(0).random(inside.shape) < 0.7)
    np.save("core.npy", solid.astype(np.uint8))
    words = "shrink", "core.npy", "--volume", "--below", 1
    assert "use --core" in run(*words, "--nodata", 0).stderr
    assert ask(*words, "--core")["share"] == pytest.approx(1 - solid.sum() / inside.sum())


def test_other_flat_rasters_stay_compressed(ask):
    np.save("flat.npy", np.eye(300, dtype=bool))
    ask("shrink", "flat.npy", "--spacing", 2.5, "--out", "clearance.tif")
    assert Path("clearance.tif").stat().st_size < 90_000
    gf.io.write_raster("slice.tif", np.eye(3, dtype=np.float32), spacing=(1, 2, 3), unit="mm")
    assert gf.io.read("slice.tif").spacing == (2, 3)


@pytest.mark.parametrize("dtype", [np.uint8, np.float32])
@pytest.mark.parametrize("command", ["erode", "shrink --above 0", "flood --nodata 0"])
def test_what_was_never_joined(command, dtype, ask):
    np.save("row.npy", np.array([[3, 1, 2, 0, 4, 4, 0, 1]], dtype))
    name, *options = command.split()
    assert ask(name, "row.npy", *options, "--from", "0,0")["never_joined"]["cells"] == 3
