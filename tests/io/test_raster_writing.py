"""Rasters written for other tools to read, with no file lost on the way."""

import errno
import os
import shutil
from pathlib import Path

import dask.array as da
import numpy as np
import pytest
import rasterio
import xarray as xr
import zarr

import gridfate as gf

pytestmark = [
    pytest.mark.usefixtures("in_empty_folder"),
    pytest.mark.filterwarnings("ignore:Consolidated metadata"),
]


GRID = np.int16([[0, 1, 2], [3, 4, 7]])
TRANSFORM = (100, 0, 5e5, 0, -100, 5e6)
UTM = rasterio.CRS.from_epsg(32632)
PLACE = gf.io.Georef(TRANSFORM, "EPSG:32632")


@pytest.mark.parametrize("lazy", [False, True], ids=["numpy", "dask"])
class TestWriting:
    @staticmethod
    def write(lazy, name, values, *georef, **options):
        values = da.from_array(values, (700, 2), asarray=False) if lazy else values
        gf.io.write_raster(name, values, *georef, **options)

    def test_geotiff(self, lazy):
        self.write(lazy, "out.TIFF", np.ma.masked_equal(GRID, 7), PLACE, nodata=-5)
        with rasterio.open("out.TIFF") as made:
            assert (made.transform[:6], made.crs, made.nodata) == (TRANSFORM, UTM, -5)
            assert (made.profile["tiled"], made.compression.name) == (True, "deflate")
            assert (made.dtypes, made.read(1).tolist()) == (("int16",), [[0, 1, 2], [3, 4, -5]])

    def test_zarr(self, lazy):
        self.write(lazy, "out.zarr", np.ma.masked_equal(GRID, 7), PLACE, nodata=-5)
        made = zarr.open_array("out.zarr", mode="r")
        assert (made.dtype, made[:].tolist()) == (np.int16, [[0, 1, 2], [3, 4, -5]])
        assert (tuple(made.attrs["transform"]), made.attrs["nodata"]) == (TRANSFORM, -5)
        assert rasterio.CRS.from_wkt(made.attrs["_CRS"]["wkt"]) == UTM
        assert made.metadata.dimension_names == ("y", "x")

    @pytest.mark.parametrize("name", ["out.tif", "out.zarr"])
    def test_a_tall_grid_with_no_place_comes_back(self, lazy, name):
        tall = np.ma.masked_equal(np.arange(7500, dtype=np.float32).reshape(-1, 3), 7000)
        self.write(lazy, name, tall)
        raster = gf.io.read(name, chunks=1100 if lazy else None)
        values = raster.window(slice(None), slice(None))
        assert (values.tolist(), raster.georef) == (tall.tolist(), None)


@pytest.mark.parametrize(("given", "stored"), [("?", "u1"), ("f2", "f4"), (">i4", "i4")])
def test_types_that_geotiff_lacks_are_widened(given, stored):
    gf.io.write_raster("out.tif", np.array([[0, 1]], given), PLACE)
    with rasterio.open("out.tif") as made:
        assert (made.read(1).dtype, made.read(1).tolist()) == (stored, [[0, 1]])


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("out.tif", np.ones(3)),
        ("out.tif", np.array([["R"]])),
        ("out.tif", np.ones((0, 3))),
        ("out.png", GRID),
        ("out.npy", da.from_array(GRID)),
        ("out.tif", da.ma.masked_equal(da.from_array(GRID), 7)),
        ("out.npy", np.ma.masked_equal([[-(2**60) - 1, 7]], 7)),
    ],
)
def test_what_cannot_be_written_leaves_nothing(name, values):
    with pytest.raises(gf.InputError):
        gf.io.write_raster(name, values)
    assert list(Path().iterdir()) == []


@pytest.mark.parametrize("name", ["old.tif", "old.zarr", "old.npy"])
def test_a_raster_is_replaced_only_with_overwrite(name):
    gf.io.write_raster(name, GRID)
    with pytest.raises(gf.InputError, match="exists"):
        gf.io.write_raster(name, GRID + 1)
    assert gf.io.read(name).values.tolist() == GRID.tolist()
    gf.io.write_raster(name, GRID[:1] + 1, overwrite=True)
    assert gf.io.read(name).values.tolist() == [[1, 2, 3]]
    assert list(Path().iterdir()) == [Path(name)]


def test_the_sidecars_of_a_replaced_geotiff_go(save):
    save("old.tif", GRID)
    save("other.tif", GRID)
    for name in ("old.tif.ovr", "old.tif.msk", "other.tif.ovr"):
        shutil.copy("other.tif", name)
    Path("old.tif.aux.xml").write_text("<PAMDataset/>")
    gf.io.write_raster("old.tif", GRID + 1, PLACE, overwrite=True)
    assert sorted(map(str, Path().iterdir())) == ["old.tif", "other.tif", "other.tif.ovr"]


def test_check_output_refuses_before_the_work_and_leaves_no_trace():
    Path("old.csv").touch()
    Path("folder.csv").mkdir()
    assert gf.io.check_output("new.CSV", suffixes=[".csv"]) == Path("new.CSV")
    assert gf.io.check_output("old.csv", overwrite=True) == Path("old.csv")
    for name, options, message in [
        ("old.csv", {}, "exists"),
        ("folder.csv", {"overwrite": True}, "never replaced"),
        ("absent/new.csv", {}, "does not exist"),
        ("new.txt", {"suffixes": [".csv"]}, "must end in"),
    ]:
        with pytest.raises(gf.InputError, match=message):
            gf.io.check_output(name, **options)
    assert sorted(map(str, Path().iterdir())) == ["folder.csv", "old.csv"]


def test_a_zarr_array_of_version_2_can_be_replaced():
    zarr.create_array("old.zarr", data=GRID * 0, zarr_format=2)
    gf.io.write_raster("old.zarr", GRID, overwrite=True)
    assert zarr.open_array("old.zarr", mode="r")[:].tolist() == GRID.tolist()


def test_overwrite_replaces_a_zarr_array_but_never_a_group(tmp_path):
    for values in (GRID, GRID // 2):
        gf.io.write_raster(tmp_path / "array.zarr", values, overwrite=True)
    assert gf.io.read(tmp_path / "array.zarr").values.tolist() == (GRID // 2).tolist()
    xr.Dataset({"kept": (("y", "x"), GRID)}).to_zarr(tmp_path / "group.zarr")
    with pytest.raises(gf.InputError, match="never replaced"):
        gf.io.write_raster(tmp_path / "group.zarr", GRID, overwrite=True)
    assert gf.io.read(tmp_path / "group.zarr", band="kept").values.tolist() == GRID.tolist()


@pytest.mark.parametrize("failure", [KeyboardInterrupt(), OSError(errno.ENOSPC, "No space left")])
@pytest.mark.parametrize("name", ["out.tif", "out.npy", "out.csv"])
def test_a_failed_write_keeps_the_old_file(tmp_path, monkeypatch, name, failure):
    def fail(_):
        raise failure

    (tmp_path / name).write_text("old")
    monkeypatch.setattr(os, "fsync", fail)
    write, data = (
        (gf.io.write_table, gf.flood(GRID).events) if "csv" in name else (gf.io.write_raster, GRID)
    )
    with pytest.raises(type(failure)):
        write(tmp_path / name, data, overwrite=True)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(name, "old")]


@pytest.mark.parametrize(
    ("error", "code", "line"),
    [(KeyboardInterrupt, 130, "interrupted"), (MemoryError, 2, "error: out of memory.")],
)
def test_a_run_that_is_stopped_says_so_and_leaves_nothing(run, monkeypatch, error, code, line):
    def stop(_):
        raise error

    monkeypatch.setattr(os, "fsync", stop)
    result = run("erode", "-", "--out", "melt.npy", stdin="9 2 9")
    assert (result.exit_code, result.stdout) == (code, "")
    assert result.stderr.splitlines()[-1].strip() == line
    assert list(Path().iterdir()) == []
