"""Binary formats, places on the map, and writing that loses nothing."""

import errno
import math
import os

import numpy as np
import pytest
import rasterio
import xarray as xr
from PIL import Image

import gridfate as gf

GRID = np.uint8([[0, 255, 255], [255, 0, 7]])


def test_bands_and_nodata(save):
    path = save("two.tif", [GRID, GRID // 2], nodata=7)
    with pytest.raises(gf.InputError, match="several bands; choose with `band`: 1, 2"):
        gf.io.read(path)
    assert gf.io.read(path, band=2).values[0, 1] == 127
    assert gf.io.read(path, band=1).values[1].tolist() == [255, 0, None]
    assert gf.io.read(path, band=1, nodata=0).values[1].tolist() == [255, None, 7]
    assert gf.io.read(path, band=1, nodata=None).values[1].tolist() == [255, 0, 7]


def test_netcdf_variables_are_named_and_unpacked(tmp_path):
    coords = {"lat": [50.5, 49.5], "lon": [0.5, 1.5, 2.5]}
    data = xr.Dataset(dict.fromkeys(("ice", "bed"), (("lat", "lon"), GRID / 2)), coords)
    data.lat.attrs["units"], data.lon.attrs["units"] = "degrees_north", "degrees_east"
    packing = {"dtype": "int16", "scale_factor": 0.5, "_FillValue": 7}
    data.to_netcdf(tmp_path / "two.nc", engine="scipy", encoding={"ice": packing})
    with pytest.raises(gf.InputError, match=r"several variables.*\(ice\)"):
        gf.io.read(tmp_path / "two.nc")
    raster = gf.io.read(tmp_path / "two.nc", band="ice")
    assert raster.values.tolist() == [[0, 127.5, 127.5], [127.5, 0, None]]
    assert raster.georef.geographic


@pytest.mark.parametrize("colours", ["L", "P", "LA", "RGB", "RGBA"])
def test_png_masks(tmp_path, colours):
    Image.fromarray(GRID).convert(colours).save(tmp_path / "mask.png")
    raster = gf.io.read(tmp_path / "mask.png")
    assert (raster.values.tolist(), raster.georef, raster.south_up) == (GRID.tolist(), None, False)


def test_a_colour_png_is_a_class_map(tmp_path, ask, refused):
    pixels = np.uint8([[[34, 139, 34, 255], [0, 0, 9, 255], [34, 139, 34, 255], [0, 0, 0, 0]]])
    Image.fromarray(pixels).save(tmp_path / "cover.png")
    assert "or rgb" in refused("grow", "cover.png")
    facts = ask("grow", "cover.png", "--band", "rgb", "--select", "#228b22")
    assert (facts["initial_count"], facts["merge_year"], facts["nodata_cells"]) == (2, 1, 1)


def test_an_ascii_grid_from_gdal_keeps_its_system(save):
    raster = gf.io.read(save("grid.asc", GRID, nodata=7))
    assert raster.values.tolist() == [[0, 255, 255], [255, 0, None]]
    assert raster.georef.mismatch(gf.io.read(save("grid.tif", GRID)).georef, (2, 3)) is None
    assert raster.georef.unit in ("metre", "meter")


@pytest.mark.parametrize(
    "name", ["cut.tif", "cut.png", "cut.npy", "cut.nc", "cut.map", "cut.bil", "cut.dat"]
)
def test_a_truncated_file_gets_one_line(save, refused, tmp_path, name):
    noise = np.random.default_rng(0).integers(1, 9, (200, 200), np.uint8)
    if name == "cut.npy":
        np.save(name, noise)
    elif name == "cut.nc":
        xr.Dataset({"v": (("y", "x"), noise.astype("i2"))}).to_netcdf(name, engine="scipy")
    elif name == "cut.dat":
        save(name, noise, driver="ENVI")
    else:
        save(
            name,
            noise,
            **({"driver": "PCRaster", "PCRASTER_VALUESCALE": "VS_LDD"} if "map" in name else {}),
        )
    assert gf.io.read(name).values.shape == (200, 200)
    os.truncate(name, (tmp_path / name).stat().st_size * 2 // 3)
    assert refused("flood", name).startswith(f"error: {name}: ")


def test_a_huge_raster_is_refused_from_its_header(tmp_path, refused):
    (tmp_path / "huge.vrt").write_text(
        '<VRTDataset rasterXSize="900000" rasterYSize="900000">'
        '<VRTRasterBand dataType="Byte" band="1"/></VRTDataset>'
    )
    assert "900,000 x 900,000 cells would need about" in refused("erode", "huge.vrt")


@pytest.mark.filterwarnings("ignore:Consolidated metadata")
def test_overwrite_replaces_a_zarr_array_but_never_a_group(tmp_path):
    for values in (GRID, GRID // 2):
        gf.io.write_raster(tmp_path / "array.zarr", values, overwrite=True)
    assert gf.io.read(tmp_path / "array.zarr").values.tolist() == (GRID // 2).tolist()
    xr.Dataset({"kept": (("y", "x"), GRID)}).to_zarr(tmp_path / "group.zarr")
    with pytest.raises(gf.InputError, match="never replaced"):
        gf.io.write_raster(tmp_path / "group.zarr", GRID, overwrite=True)
    assert gf.io.read(tmp_path / "group.zarr", band="kept").values.tolist() == GRID.tolist()


def test_areas():
    world = gf.io.Georef((1, 0, -180, 0, -1, 90), "EPSG:4326").cell_areas((180, 360))
    assert world.sum() * 360 == pytest.approx(510_065_621.7e6, rel=1e-9)
    assert world[29, 0] == pytest.approx(6123e6, rel=1e-3)  # From 60 to 61 degrees north.
    sphere = gf.io.Georef((1, 0, 0, 0, -1, 90), "+proj=longlat +R=1000").cell_areas((180, 360))
    assert sphere.sum() * 360 == pytest.approx(4e6 * math.pi)
    feet = gf.io.Georef((10, 0, 0, 0, -10, 0), "EPSG:2263").cell_areas((1, 1))
    assert feet == pytest.approx(100 * 0.3048006**2)


def test_places_on_a_rotated_grid():
    transform = rasterio.Affine(3, 1, 100, 2, -4, 200)
    georef = gf.io.Georef(transform)
    assert georef.xy(5, 7) == rasterio.transform.xy(transform, 5, 7)
    assert georef.cell(*georef.xy(5, 7)) == (5, 7)


@pytest.mark.parametrize(
    ("values", "in_npy"),
    [
        (np.int32([[5, gf.NEVER]]), -1),
        (np.ma.masked_equal(np.uint8([[255, 1]]), 1), -1),
        (np.ma.masked_equal(np.int16([[-1, 1]]), 1), np.nan),
        (np.ma.masked_equal(np.int64([[2**60 + 1, 1]]), 1), -1),
        (np.ma.masked_equal(np.float32([[0.1, 1]]), 1), np.nan),
    ],
)
def test_never_is_written_as_nodata(tmp_path, values, in_npy):
    for name in ("out.tif", "out.npy"):
        gf.io.write_raster(tmp_path / name, values)
    assert gf.io.read(tmp_path / "out.tif").values.tolist() == [[values[0, 0].item(), None]]
    np.testing.assert_equal(np.load(tmp_path / "out.npy").tolist(), [[values[0, 0].item(), in_npy]])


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
