"""Each raster format, read from files that other tools wrote, and written for them to read."""

import json
import shutil
from io import BytesIO
from pathlib import Path

import dask.array as da
import numpy as np
import pytest
import rasterio
import xarray as xr
import zarr

import gridfate as gf

pytestmark = pytest.mark.filterwarnings("ignore:Consolidated metadata")

GRID = np.int16([[0, 1, 2], [3, 4, 7]])
MASKED = [[0, 1, 2], [3, 4, None]]
TRANSFORM = (100, 0, 5e5, 0, -100, 5e6)
CENTRES = {"y": [4_999_950.0, 4_999_850.0], "x": [500_050.0, 500_150.0, 500_250.0]}
UTM = rasterio.CRS.from_epsg(32632)
PLACE = gf.io.Georef(TRANSFORM, "EPSG:32632")


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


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


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"columns": ["a", "z"]}, "no column 'z'"),
        ({"columns": ["a", "b"]}, "several columns"),
        ({"columns": ["a", 1]}, "different columns"),
        ({"columns": "ab"}, "two names"),
        ({"columns": [1, 2], "cell_size": 0}, "positive"),
    ],
)
def test_a_faulty_choice_of_coordinates(options, message):
    Path("points.csv").write_text("a,b,b\n1,2,3\n")
    with pytest.raises(gf.InputError, match=message):
        gf.io.read_points("points.csv", **options)


def test_a_zarr_array_of_version_2_can_be_replaced():
    zarr.create_array("old.zarr", data=GRID * 0, zarr_format=2)
    gf.io.write_raster("old.zarr", GRID, overwrite=True)
    assert zarr.open_array("old.zarr", mode="r")[:].tolist() == GRID.tolist()
