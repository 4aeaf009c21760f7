"""Each raster format, read from files that other tools wrote."""

import json
import os
from io import BytesIO
from pathlib import Path

import numpy as np
import pytest
import rasterio
import rasterio.shutil
import xarray as xr
import zarr
from PIL import Image

import gridfate as gf

from support.grids import blank_vrt

pytestmark = [
    pytest.mark.usefixtures("in_empty_folder"),
    pytest.mark.filterwarnings("ignore:Consolidated metadata"),
]


GRID = np.int16([[0, 1, 2], [3, 4, 7]])
BYTES = np.uint8([[0, 255, 255], [255, 0, 7]])
MASKED = [[0, 1, 2], [3, 4, None]]
TRANSFORM = (100, 0, 5e5, 0, -100, 5e6)
UTM = rasterio.CRS.from_epsg(32632)
CENTRES = {"y": [4_999_950.0, 4_999_850.0], "x": [500_050.0, 500_150.0, 500_250.0]}


@pytest.fixture(params=[None, 2], ids=["whole", "chunks"])
def read(request):
    """Read a raster whole or in chunks, and return it with its values as lists."""

    def invoke(path, **options):
        raster = gf.io.read(path, chunks=request.param, **options)
        assert getattr(raster.values, "chunksize", None) == (request.param and (2, 2))
        values = raster.window(slice(None), slice(None))
        assert values.dtype == raster.values.dtype
        return raster, values.tolist()

    return invoke


def place(raster):
    return raster.georef.transform, rasterio.CRS.from_user_input(raster.georef.crs).to_epsg()


@pytest.mark.parametrize("name", ["grid.tif", "grid.asc", "grid.img", "grid.bil"])
def test_values_nodata_and_place(save, read, name):
    raster, values = read(save(name, GRID, nodata=7))
    assert (values, raster.nodata, place(raster)) == (MASKED, 7, (TRANSFORM, 32632))
    assert read(name, nodata=0)[1] == [[None, 1, 2], [3, 4, 7]]
    assert read(name, nodata=None)[1] == GRID.tolist()
    assert place(read(name, crs="EPSG:32633")[0]) == (TRANSFORM, 32633)


def test_a_geotiff_is_scaled_after_it_is_masked(save, read):
    with rasterio.open(save("packed.tif", GRID, nodata=7), "r+") as target:
        target.scales, target.offsets = [0.5], [5]
    assert read("packed.tif")[1] == [[5, 5.5, 6], [6.5, 7, None]]


def test_a_mask_band_is_nodata(save, read):
    with rasterio.open(save("masked.tif", GRID), "r+") as target:
        target.write_mask(GRID != 7)
    assert read("masked.tif")[1] == MASKED


def test_a_band_by_its_name(save, read):
    with rasterio.open(save("two.tif", [GRID * 0, GRID]), "r+") as target:
        target.descriptions = "bed", "ice"
    assert read("two.tif", band="ice")[1] == GRID.tolist()
    with pytest.raises(gf.InputError, match=r"'snow'.*1 \(bed\), 2 \(ice\)"):
        read("two.tif", band="snow")


@pytest.mark.parametrize("names", [["ice"], ["bed", "ice"]])
def test_a_step_of_a_netcdf_variable(read, names):
    steps = {name: (("time", "y", "x"), [GRID * 0, GRID * (name == "ice")]) for name in names}
    data = xr.Dataset(steps, CENTRES)
    data.x.attrs["axis"], data.y.attrs["axis"] = "X", "Y"
    data.to_netcdf("steps.nc", engine="scipy")
    raster, values = read("steps.nc", band="ice:2")
    assert (values, raster.georef.transform) == (GRID.tolist(), TRANSFORM)


def test_npy_as_a_grid_or_bands(read):
    np.save("one.npy", np.asfortranarray(GRID))
    np.save("two.npy", [GRID * 0, GRID])
    assert read("one.npy", nodata=7)[1] == read("two.npy", band=2, nodata=7)[1] == MASKED
    assert read("one.npy")[0].georef is None
    with pytest.raises(gf.InputError, match="1 to 2"):
        read("two.npy", band=3)


def test_npy_through_a_pipe(ask):
    stream = BytesIO()
    np.save(stream, [[9, 2, 9]])
    assert ask("erode", "-", stdin=stream.getvalue())["split_year"] == 1


@pytest.mark.parametrize("values", [np.ones(3), np.ones((2, 2), complex), np.array([[{}]])])
def test_npy_that_is_no_grid_of_numbers(values):
    np.save("other.npy", values)
    with pytest.raises(gf.InputError, match=r"^other\.npy: "):
        gf.io.read("other.npy")


def test_a_text_grid_has_one_band(read):
    np.savetxt("grid.txt", GRID)
    assert read("grid.txt", band=1, nodata=7)[1] == MASKED
    with pytest.raises(gf.InputError, match="only band 1"):
        read("grid.txt", band=2)


def test_zarr_as_the_first_release_wrote_it(read):
    """Built byte by byte, so that it stays the same whatever the writer becomes."""
    metadata = {
        "zarr_format": 3,
        "node_type": "array",
        "shape": [2, 3],
        "data_type": "int16",
        "chunk_grid": {"name": "regular", "configuration": {"chunk_shape": [2, 3]}},
        "chunk_key_encoding": {"name": "default", "configuration": {"separator": "/"}},
        "codecs": [{"name": "bytes", "configuration": {"endian": "little"}}],
        "fill_value": 0,
        "dimension_names": ["y", "x"],
        "attributes": {"transform": TRANSFORM, "_CRS": {"wkt": UTM.to_wkt()}, "nodata": 7},
    }
    Path("old.zarr/c/0").mkdir(parents=True)
    Path("old.zarr/zarr.json").write_text(json.dumps(metadata))
    Path("old.zarr/c/0/0").write_bytes(GRID.astype("<i2").tobytes())
    raster, values = read("old.zarr")
    assert (values, raster.nodata, place(raster)) == (MASKED, 7, (TRANSFORM, 32632))
    assert raster.values.dtype == np.int16
    assert read("old.zarr", nodata=None)[1] == GRID.tolist()


@pytest.mark.parametrize("version", [2, 3])
class TestZarr:
    def test_the_fill_value_of_a_bare_array_is_not_nodata(self, read, version):
        zarr.create_array("bare.zarr", data=GRID, fill_value=0, zarr_format=version)
        raster, values = read("bare.zarr")
        assert (values, raster.georef) == (GRID.tolist(), None)

    @pytest.mark.parametrize("marker", ["_FillValue", "missing_value"])
    def test_a_variable_is_unpacked_and_placed(self, read, version, marker):
        levels = [[5, 5.5, 6], [6.5, 7, np.nan]]
        variables = {"bed": (("y", "x"), GRID), "ice": (("y", "x"), levels)}
        data = xr.Dataset(variables, CENTRES | {"system": ((), 0, {"crs_wkt": UTM.to_wkt()})})
        data.ice.attrs["grid_mapping"] = "system"
        packing = {"dtype": "int16", "scale_factor": 0.5, "add_offset": 5, marker: 7}
        data.to_zarr("group.zarr", zarr_format=version, encoding={"ice": packing})
        raster, values = read("group.zarr", band="ice")
        assert (values, place(raster)) == ([[5, 5.5, 6], [6.5, 7, None]], (TRANSFORM, 32632))
        with pytest.raises(gf.InputError, match=r"several variables.*bed.*ice"):
            read("group.zarr")

    def test_one_step_in_degrees_from_the_south(self, read, version):
        coords = {
            "lat": ("lat", [10.5, 11.5], {"units": "degrees_north"}),
            "lon": ("lon", [1.0, 3.0, 5.0], {"units": "degrees_east"}),
        }
        data = xr.Dataset({"ice": (("time", "lat", "lon"), [GRID])}, coords)
        data.to_zarr("group.zarr", zarr_format=version)
        raster, values = read("group.zarr")
        assert (values, raster.georef.transform) == (GRID.tolist(), (2, 0, 0, 0, 1, 10))
        assert (raster.south_up, raster.georef.geographic) == (True, True)


@pytest.mark.parametrize("part", ["zarr.json", "c/0/0"])
def test_a_damaged_zarr_array_gets_one_line(refused, part):
    zarr.create_array("bad.zarr", data=GRID)
    Path("bad.zarr", part).write_text("damaged")
    assert refused("flood", "bad.zarr").startswith("error: bad.zarr: ")


def test_a_netcdf_file_cut_in_its_last_record_is_refused():
    data = xr.Dataset({"ice": (("time", "y", "x"), np.ones((3, 20, 20), "i2"))})
    data.to_netcdf("steps.nc", engine="scipy", unlimited_dims=["time"])
    assert gf.io.read("steps.nc", band=3).values.sum() == 400
    Path("steps.nc").write_bytes(Path("steps.nc").read_bytes()[:-100])
    with pytest.raises(gf.InputError, match="truncated"):
        gf.io.read("steps.nc", band=3)


@pytest.mark.parametrize(
    ("ending", "message"), [("cellsize 0", "not positive"), ("cellsize 1\nncols 2", "twice")]
)
def test_a_faulty_esri_header(ending, message):
    Path("grid.asc").write_text(f"ncols 2\nnrows 1\nxllcorner 0\nyllcorner 0\n{ending}\n1 2\n")
    with pytest.raises(gf.InputError, match=message):
        gf.io.read("grid.asc")


def test_bands_and_nodata(save):
    path = save("two.tif", [BYTES, BYTES // 2], nodata=7)
    with pytest.raises(gf.InputError, match="several bands; choose with `band`: 1, 2"):
        gf.io.read(path)
    assert gf.io.read(path, band=2).values[0, 1] == 127
    assert gf.io.read(path, band=1).values[1].tolist() == [255, 0, None]
    assert gf.io.read(path, band=1, nodata=0).values[1].tolist() == [255, None, 7]
    assert gf.io.read(path, band=1, nodata=None).values[1].tolist() == [255, 0, 7]


def test_netcdf_variables_are_named_and_unpacked(tmp_path):
    coords = {"lat": [50.5, 49.5], "lon": [0.5, 1.5, 2.5]}
    data = xr.Dataset(dict.fromkeys(("ice", "bed"), (("lat", "lon"), BYTES / 2)), coords)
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
    Image.fromarray(BYTES).convert(colours).save(tmp_path / "mask.png")
    raster = gf.io.read(tmp_path / "mask.png")
    assert (raster.values.tolist(), raster.georef, raster.south_up) == (BYTES.tolist(), None, False)


def test_a_colour_png_is_a_class_map(tmp_path, ask, refused):
    pixels = np.uint8([[[34, 139, 34, 255], [0, 0, 9, 255], [34, 139, 34, 255], [0, 0, 0, 0]]])
    Image.fromarray(pixels).save(tmp_path / "cover.png")
    assert "or rgb" in refused("grow", "cover.png")
    facts = ask("grow", "cover.png", "--band", "rgb", "--select", "#228b22")
    assert (facts["initial_count"], facts["merge_year"], facts["nodata_cells"]) == (2, 1, 1)


def test_an_ascii_grid_from_gdal_keeps_its_system(save):
    raster = gf.io.read(save("grid.asc", BYTES, nodata=7))
    assert raster.values.tolist() == [[0, 255, 255], [255, 0, None]]
    assert raster.georef.mismatch(gf.io.read(save("grid.tif", BYTES)).georef, (2, 3)) is None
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
    blank_vrt(tmp_path / "huge.vrt", 900_000)
    assert "900,000 x 900,000 cells would need about" in refused("erode", "huge.vrt")


def test_pages_are_bands(save):
    first, *others = (Image.fromarray(np.uint8([[page, 0]])) for page in (1, 2, 3))
    first.save("pages.tif", save_all=True, append_images=others)
    with pytest.raises(gf.InputError, match=r"several pages.*1, 2, 3"):
        gf.io.read("pages.tif")
    assert [gf.io.read("pages.tif", band=page).values[0, 0] for page in (1, 2, 3)] == [1, 2, 3]
    assert gf.io.read("GTIFF_DIR:2:pages.tif").values[0, 0] == 2
    with rasterio.open(save("one.tif", np.ones((4, 4))), "r+") as target:
        target.build_overviews([2])
    assert gf.io.read("one.tif").values.shape == (4, 4)


def test_walls_with_several_bands_are_not_told_to_use_the_inputs_flag(save, refused):
    save("two.tif", np.ones((2, 1, 3)))
    line = refused("grow", save("one.tif", np.ones((1, 3))), "--walls", "two.tif")
    assert "two.tif holds several grids" in line
