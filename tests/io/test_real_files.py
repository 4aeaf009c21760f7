"""Files with the faults and oddities of real ones, each with its known answer."""

import numpy as np
import pytest
import rioxarray
import xarray as xr

import gridfate as gf


@pytest.fixture
def files(shared, run, monkeypatch):
    monkeypatch.chdir(shared / "cases/files")


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("grow tabs_with_commas.csv --points", {"point_count": 2, "merge_year": 5}),
        ("grow missing_fix.csv --points", {"point_count": 2, "merge_year": 5}),
        ("flood grass.asc --track water --at 7", {"count_at": 2}),
        ("flood arcinfo.asc --at 2", {"count_at": 2}),
        ("flood packed.asc.gz --at 2", {"count_at": 2}),
        ("drain plain_coords.nc --encoding esri", {"count": 1}),
        ("flood float_fill.zarr --track water --at 1", {"count_at": 2}),
        ("drain crs_only.tif --encoding esri", {"count": 1}),
        ("flood centimetres.tif --at 0.35", {"count_at": 2}),
        ("grow sources.tif --walls walls.asc", {"merge_year": None}),
        ("drain arcgis_sink.tif --encoding esri --tied-sinks", {"count": 1}),
        ("flood pages.tif --band 2", {"shape": [5, 6]}),
    ],
)
def test_answers(files, ask, arguments, expected):
    assert expected.items() <= ask(*arguments.split()).items()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("flood error_cell.csv", ["line 2", "#DIV/0!"]),
        ("flood empty_row.csv", ["line 2"]),
        ("drain arcgis_sink.tif --encoding esri", ["ArcGIS", "--tied-sinks"]),
        ("flood pages.tif", ["pages", "1, 2, 3"]),
    ],
)
def test_refusals(files, refused, arguments, words):
    line = refused(*arguments.split())
    assert [word for word in words if word not in line] == []


def test_places(files):
    sinks = gf.io.sink_table(gf.drain(gf.io.read("plain_coords.nc"), encoding="esri"))
    assert sinks[["x", "y"]].tolist() == [(250, 50)]
    assert gf.io.read("grass.asc").georef.transform == (1, 0, -73, 0, -1, -10)
    assert "33N" in gf.io.read("arcinfo.asc").georef.crs


@pytest.mark.parametrize("name", ["years.tif", "years.zarr"])
def test_what_the_first_release_wrote_still_opens(shared, name):
    raster = gf.io.read(shared / "cases/released" / name)
    assert raster.values.tolist() == [[0, 1, 2], [3, None, 5]]
    place = gf.io.Georef((30, 0, 400_000, 0, -30, 5_000_000), "EPSG:32633")
    assert (raster.georef.unit, raster.georef.mismatch(place, (2, 3))) == ("metre", None)


def test_the_rhine_in_any_order(shared):
    rhine = rioxarray.open_rasterio(shared / "data/rhine_d8.tif")
    for array in (rhine, rhine.sortby("y"), rhine.transpose().chunk(400)):
        [basin] = gf.io.sink_table(gf.drain(array, encoding="merit"))
        assert (basin["size"], round(basin["area"] / 1e5)) == (349_847, 1_960_856)


def test_netcdf_agrees_with_xarray(shared):
    path = shared / "data/lisflood_ldd_sa.nc"
    raster, array = gf.io.read(path), xr.load_dataarray(path)
    assert (raster.values.dtype, raster.values.tolist()) == (
        np.int8,
        array.to_masked_array().tolist(),
    )
    assert raster.georef.xy(np.arange(700), 0)[1] == pytest.approx(array.lat.values)


def test_metres_that_claim_to_be_degrees(shared):
    with pytest.warns(gf.InputWarning, match="claim to be degrees"):
        landscape = gf.io.read(shared / "data/graphab_landscape.tif")
    assert landscape.georef.cell_areas((1000, 1000)) == pytest.approx(13.9989036362 * 13.999781617)
