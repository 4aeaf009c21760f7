"""Several named bands in one file, as other libraries and gridfate read them."""

import tracemalloc
from pathlib import Path

import dask
import dask.array as da
import numpy as np
import pytest
import rasterio
import rioxarray
import xarray as xr
import zarr

import gridfate as gf
from gridfate.io.rasters import geotiff

from support.tiles import counting, lazily

pytestmark = pytest.mark.usefixtures("in_empty_folder")

NAMES = ["depth at level 1", "depth: 2 µm & <more>", "2020"]
TRANSFORM = (100, 0, 5e5, 0, -100, 5e6)
UTM = rasterio.CRS.from_epsg(32632)
PLACE = gf.io.Georef(TRANSFORM, "EPSG:32632")
CELLS = np.arange(3 * 600 * 4, dtype=np.int16).reshape(3, 600, 4)  # Taller than one strip.
BANDS = np.ma.masked_where((CELLS % 7 == 0) & (CELLS >= 2400), CELLS)  # The first has no gap.
FILLED = BANDS.filled(-5)
GRID = np.ones((2, 3), np.int16)
NAMED = ["out.tif", "out.nc", "out.zarr"]
FORMS = {
    "array": BANDS,
    "list": [CELLS[0], BANDS[1], BANDS[2]],
    "dask array": lazily(BANDS, (2, 250, 3)),
    "dask list": [
        lazily(CELLS[0], ((100, 300, 200), 3)),
        lazily(BANDS[1], 70),
        lazily(BANDS[2], -1),
    ],
}


@pytest.mark.parametrize("form", FORMS)
class TestOtherLibraries:
    @staticmethod
    def write(name, form):
        gf.io.write_raster(name, FORMS[form], PLACE, nodata=-5, height_unit="ft", bands=NAMES)

    @pytest.mark.parametrize("name", ["out.tif", "out.nc"])
    def test_gdal(self, form, name):
        self.write(name, form)
        with rasterio.open(name) as made:
            assert (made.transform[:6], made.crs) == (TRANSFORM, UTM)
            assert (made.nodatavals, made.units) == ((-5,) * 3, ("ft",) * 3)
            assert np.array_equal(made.read(), FILLED)
            assert name == "out.nc" or list(made.descriptions) == NAMES

    @pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")  # Within rioxarray.
    def test_xarray(self, form):
        self.write("out.nc", form)
        with xr.open_dataarray("out.nc", mask_and_scale=False) as made:
            assert made.dims == ("band", "y", "x")
            assert (made.rio.transform()[:6], made.rio.crs, made.rio.nodata) == (TRANSFORM, UTM, -5)
            assert np.array_equal(made.sel(band=NAMES[::-1]), FILLED[::-1])
        with rioxarray.open_rasterio("out.nc") as made:
            assert np.array_equal(made, FILLED)

    def test_zarr(self, form):
        self.write("out.zarr", form)
        made = zarr.open_array("out.zarr", mode="r")
        assert (made.metadata.dimension_names, made.chunks[0]) == (("band", "y", "x"), 1)
        assert (made.attrs["band_names"], made.attrs["nodata"], made.fill_value) == (NAMES, -5, -5)
        assert tuple(made.attrs["spatial:transform"]) == TRANSFORM
        assert np.array_equal(made[:], FILLED)


def test_npy_is_a_3d_array():
    gf.io.write_raster("out.npy", list(BANDS), nodata=-5, bands=NAMES)
    assert np.array_equal(np.load("out.npy"), FILLED)
    assert gf.io.read("out.npy", band=2, nodata=-5).values.tolist() == BANDS[1].tolist()


@pytest.mark.parametrize("name", NAMED)
@pytest.mark.parametrize("place", [PLACE, None])
@pytest.mark.parametrize(("count", "rows"), [(3, 600), (3, 1), (1, 600)])
def test_each_band_comes_back_by_number_and_by_name(name, place, count, rows):
    values = BANDS[-count:, :rows]
    gf.io.write_raster(name, values, place, nodata=-5, height_unit="ft", bands=NAMES[:count])
    for at in range(count):
        for band in (at + 1, NAMES[at]):
            raster = gf.io.read(name, band=band)
            assert raster.values.tolist() == values[at].tolist()
            assert (raster.nodata, raster.height_unit) == (-5, "ft")
            assert (raster.georef and raster.georef.transform) == (place and TRANSFORM)
    assert gf.io.read(name, volume=True).values.tolist() == values.tolist()


@pytest.mark.parametrize("name", NAMED)
@pytest.mark.parametrize("band", [None, "depth", 4])
def test_a_wrong_choice_is_told_the_names(name, band):
    gf.io.write_raster(name, BANDS, bands=NAMES)
    with pytest.raises(gf.InputError, match=r"1 \(depth at level 1\)"):
        gf.io.read(name, band=band)


def test_netcdf_bands_are_steps_of_its_variable_too():
    gf.io.write_raster("out.nc", BANDS, bands=NAMES)
    assert gf.io.read("out.nc", band="grid:2").values.tolist() == BANDS[1].tolist()


def test_four_bands_of_bytes_are_no_picture():
    gf.io.write_raster("out.tif", np.zeros((4, 2, 2), np.uint8), PLACE, bands=list("abcd"))
    with rasterio.open("out.tif") as made:
        assert {role.name for role in made.colorinterp} == {"gray", "undefined"}


def test_one_nodata_value_suits_every_band():
    years = np.int32([[[3, gf.NEVER]], [[-1, 4]]])
    gf.io.write_raster("out.tif", years, PLACE, bands=["a", "b"])
    with rasterio.open("out.tif") as made:
        assert made.read(masked=True).tolist() == [[[3, None]], [[-1, 4]]]
    gf.io.write_raster("out.zarr", np.uint8([[[0, 254]], [[255, 1]]]), bands=["a", "b"])
    assert zarr.open_array("out.zarr", mode="r").fill_value == 253


@pytest.mark.parametrize("name", NAMED)
@pytest.mark.parametrize("form", FORMS)
def test_nodata_that_another_band_holds_is_refused(name, form):
    for held in (1, CELLS.max()):
        with pytest.raises(gf.InputError, match=f"real cells hold {held}"):
            gf.io.write_raster(name, FORMS[form], nodata=held, bands=NAMES)


def test_rasters_bring_their_place_and_must_share_it():
    here = gf.io.Raster(GRID * [1, 2, 9], PLACE, 9, "esri")
    gf.io.write_raster("out.tif", [here, here], bands=["a", "b"])
    back = gf.io.read("out.tif", band="b")
    assert (back.georef.transform, back.nodata, back.encoding) == (TRANSFORM, 9, "esri")
    there = gf.io.Raster(here.values, gf.io.Georef((100, 0, 0, 0, -100, 0), "EPSG:32632"))
    with pytest.raises(gf.InputError, match="does not line up"):
        gf.io.write_raster("other.tif", [here, there], bands=["a", "b"])


@pytest.mark.parametrize("name", NAMED)
def test_shared_work_is_done_once_a_tile(name):
    ground, reads = counting(np.ones((2048, 4096), np.uint8), 1024)  # More than one batch.
    with dask.config.set(scheduler="synchronous"):
        gf.io.write_raster(name, [ground + level for level in range(3)], bands=NAMES)
    assert list(reads.values()) == [1] * 8


@pytest.mark.parametrize("name", [*NAMED, "out.npy"])
def test_bands_in_memory_are_not_copied_whole(name):
    values = np.ma.masked_equal(np.ones((8, 2048, 512), np.float32).cumsum(2), 5)
    gf.io.write_raster(name, BANDS, bands=NAMES)  # Imports take memory too.
    tracemalloc.start()
    gf.io.write_raster(name, list(values), nodata=-5, bands=list("abcdefgh"), overwrite=True)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < values.nbytes


def test_a_geotiff_that_lacks_its_last_band_is_noticed():
    profile = {"width": 3, "height": 2, "count": 2, "dtype": "int16", "interleave": "band"}
    transform = rasterio.Affine(*TRANSFORM)
    with rasterio.open("cut.tif", "w", transform=transform, sparse_ok=True, **profile) as made:
        made.write(GRID, 1)
    with pytest.raises(OSError, match="not all of it"):
        geotiff._check_whole(Path("cut.tif"))


@pytest.mark.parametrize(
    ("values", "bands", "message"),
    [
        ([GRID, GRID], "ab", "sequence of one or more names"),
        ([GRID, GRID], {"a", "b"}, "sequence of one or more names"),
        ([], [], "sequence of one or more names"),
        ([GRID, GRID], ["a", 2], "name of band 2"),
        ([GRID, GRID], ["a", ""], "name of band 2"),
        ([GRID, GRID], ["a", " b"], "name of band 2"),
        ([GRID, GRID], ["a", "b\0"], "name of band 2"),
        ([GRID, GRID], ["a", "a"], "several bands are named"),
        ([GRID, GRID], ["2", "3"], "another's number"),
        ([GRID, GRID], ["a"], "has 1 for 2"),
        (GRID, ["a", "b"], "or a 3-D array"),
        (None, ["a"], "or a 3-D array"),
        ([CELLS, CELLS], ["a", "b"], "2-D rasters"),
        ([GRID, GRID.T], ["a", "b"], "one shape and type"),
        ([GRID, GRID / 2], ["a", "b"], "one shape and type"),
        ([GRID, da.from_array(GRID)], ["a", "b"], "in Dask"),
    ],
)
def test_wrong_bands_are_refused(values, bands, message):
    with pytest.raises(gf.InputError, match=message):
        gf.io.write_raster("out.tif", values, bands=bands)
    assert list(Path().iterdir()) == []
