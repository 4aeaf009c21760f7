"""``gridfate flood --chunks`` says and writes what ``gridfate flood`` does."""

import csv
from pathlib import Path

import numpy as np
import pytest
import rasterio

import gridfate as gf

from support.grids import blank_vrt
from support.marks import slow_cases
from support.tiles import COAST

N = -9999
TOWNS = "name,row,col\nMound,4,30\nPolder,20,20\nShore,33,9\nFar,90,90\n"
OF_EVERY_PIECE = ("event_count", "main_events")
DEGREES = {"crs": "EPSG:4326", "transform": rasterio.Affine(0.5, 0, 5, 0, -0.5, 70)}


@pytest.fixture
def dem(save, tmp_path):
    (tmp_path / "towns.csv").write_text(TOWNS)
    save("zones.tif", np.arange(36 * 40).reshape(36, 40) // 7 % 5, nodata=4, **DEGREES)
    save("mask.tif", np.where(np.arange(40) < 2, 1.5, np.nan) * np.ones((36, 1)), **DEGREES)
    return save("dem.tif", COAST.filled(N), nodata=N, **DEGREES)


def rounded(value):
    """Sums of areas agree only to rounding."""
    if isinstance(value, dict):
        return {name: rounded(item) for name, item in value.items() if name not in OF_EVERY_PIECE}
    return float(f"{value:.10g}") if isinstance(value, float) else value


def assert_same_runs(ask, dem, options, *tiling):
    def results(name, *more):
        facts = ask("flood", dem, *options.replace("@", name).split(), *more)
        files = {path.suffix: path for path in Path().glob(f"{name}.*")}
        rasters = [gf.io.read(files[suffix]) for suffix in files.keys() & {".tif", ".zarr"}]
        table = files[".csv"].read_text() if ".csv" in files else None
        return rounded(facts), [raster.values.tolist() for raster in rasters], table

    assert results("tiled", *tiling) == results("whole")


@pytest.mark.parametrize(
    "options",
    [
        "--sea nodata --places towns.csv --mainland right --at 30 --report @.csv --out @.tif",
        "--sea mask.tif --sea 30,30 --places zones.tif --mainland mask.tif --out @.zarr",
        *slow_cases(
            "--sea 1,0 --track water --places nodata --between 20,21 bottom --connectivity 8",
            "--between left right --at 40 --out @.tif",
            "--from 20,21 --from top --out @.tif",
            "--sea left --from nodata --at 35 --layer critical --out @.zarr",
        ),
    ],
)
def test_the_same_answers_and_files(dem, ask, options):
    assert_same_runs(ask, dem, options, "--chunks", 16)


@pytest.mark.parametrize("dtype", ["u1", "i1", "i8", "f4"])
def test_levels_that_never_come_are_written_as_nodata(save, ask, dtype):
    limits = np.finfo(dtype) if dtype == "f4" else np.iinfo(dtype if dtype != "i8" else "i4")
    dem = save("dem.tif", np.array([[limits.min, limits.max, 0, 5]], dtype))
    with rasterio.open(dem, "r+") as target:
        target.write_mask(np.array([[True, True, False, True]]))
    ask("flood", dem, "--sea", "left", "--chunks", 2, "--out", "level.tif")
    assert gf.io.read("level.tif").values.tolist() == [[limits.min, limits.max, None, None]]


@pytest.mark.parametrize("step", [[], ["--curve-step", 7]])
def test_the_curve_lacks_only_the_largest_piece(dem, ask, step):
    def curve(name, *more):
        ask("flood", dem, "--sea", "nodata", "--curve", name, *step, *more)
        titles, *rows = csv.reader(Path(name).read_text().splitlines())
        return titles, np.array(rows, float)

    (titles, found), (all_titles, expected) = curve("tiled.csv", "--chunks", 16), curve("whole.csv")
    assert [*titles, "largest"] == all_titles
    np.testing.assert_allclose(found, expected[:, :-1], 1e-9)


def test_the_summary_and_the_doubt_of_a_sea(dem, run):
    tiled, whole = (run("flood", dem, "--sea", "left", *more) for more in (["--chunks", 16], []))
    assert tiled.stdout == whole.stdout
    assert "splits are not listed" in run("flood", dem, "--chunks", 16).stdout
    [doubt] = [line for line in tiled.stderr.splitlines() if "nodata goes on" in line]
    assert doubt in whole.stderr


@pytest.mark.parametrize(
    "option",
    [
        "--events e.csv",
        "--polygons p.gpkg",
        "--plot p.png",
        "--animate a.gif",
        "--min-size 2",
        "--wrap x",
        "--volume",
    ],
)
def test_what_needs_memory_is_refused_before_the_file_is_read(refused, option):
    line = refused("flood", "absent.tif", "--chunks", 16, "--at", 1, *option.split())
    assert f"{option.split()[0]} needs the grid in memory" in line


def test_other_refusals(dem, save, refused):
    tiled = "flood", dem, "--chunks", 16
    save("zero.tif", np.zeros((36, 40), "u1"), **DEGREES)
    save("elsewhere.tif", np.ones((36, 40), "u1"))
    save("void.tif", COAST.mask.astype("u1"), **DEGREES)
    assert ".zarr" in refused(*tiled, "--sea", "left", "--out", "level.npy")
    assert "zero.tif selects no cell" in refused(*tiled, "--sea", "zero.tif")
    assert "elsewhere.tif: does not line up" in refused(*tiled, "--sea", "elsewhere.tif")
    assert "void.tif is all nodata" in refused(*tiled, "--from", "void.tif")
    blank_vrt("vast.vrt", 2_000_000)
    assert "--chunks 4096" in refused("flood", "vast.vrt")


@pytest.mark.slow
def test_on_a_cluster(cluster, dem, ask):
    options = "--sea nodata --places towns.csv --mainland right --at 30 --layer level --out @.tif"
    assert_same_runs(ask, dem, options, "--chunks", 16, "--scheduler", cluster.scheduler_address)
    assert cluster.scheduler.n_tasks > 20
