"""Volumes in files: as other programs write them, and as we do."""

import gzip
import zipfile
from pathlib import Path

import dask.array
import numpy as np
import pytest
import rasterio
import tifffile
import xarray as xr
import zarr
from PIL import Image

import gridfate as gf
from gridfate.io import memory
from gridfate.io.volumes import imagej

pytestmark = pytest.mark.usefixtures("in_empty_folder")


SCAN = np.arange(5 * 6 * 7, dtype=np.uint16).reshape(5, 6, 7)
HYPER = np.arange(2 * 5 * 3 * 6 * 7, dtype=np.uint16).reshape(2, 5, 3, 6, 7)
GEOREF = gf.io.Georef((30, 0, 5e5, 0, -30, 5e6), "EPSG:32632")
BOTH = r"`band`.*`volume`"


def read(path, **options):
    return gf.io.read(path, volume=True, **options)


def same(raster, cells):
    assert (raster.values.shape, raster.values.dtype) == (cells.shape, cells.dtype)
    assert raster.values.tolist() == cells.tolist()


def by_pillow(path, planes=SCAN, **options):
    first, *others = map(Image.fromarray, planes)
    first.save(path, save_all=True, append_images=others, **options)


def by_imagej(path, cells=SCAN, said=None, **options):
    tifffile.imwrite(path, cells, imagej=True, metadata={"axes": "ZYX"} | (said or {}), **options)


def page_by_page(path, planes=SCAN):
    for plane in planes:
        tifffile.imwrite(path, plane, append=True)


def as_bands(path):
    place = {"crs": GEOREF.crs, "transform": rasterio.Affine(*GEOREF.transform)}
    with rasterio.open(path, "w", "GTiff", 7, 6, 5, dtype="uint16", **place) as target:
        target.write(SCAN)


SAVERS = {
    "pillow.tif": by_pillow,
    "lzw.tif": lambda path: by_pillow(path, compression="tiff_lzw"),
    "imagej.tif": lambda path: by_imagej(path, byteorder=">"),
    "over_4_gb.tif": lambda path: by_imagej(path, byteorder=">", truncate=True),
    "deflated.tif": lambda path: by_imagej(path, compression="zlib"),
    "shaped.tif": lambda path: tifffile.imwrite(path, SCAN),
    "one_header.tif": lambda path: tifffile.imwrite(path, SCAN, truncate=True),
    "tiled.btf": lambda path: tifffile.imwrite(path, SCAN, bigtiff=True, tile=(16, 16)),
    "scan.ome.tif": lambda path: tifffile.imwrite(path, SCAN, metadata={"axes": "ZYX"}),
    "appended.tif": page_by_page,
    "bands.tif": as_bands,
    "scan.npy": lambda path: np.save(path, SCAN),
    "fortran.npy": lambda path: np.save(path, np.asfortranarray(SCAN, ">u2")),
    "scan.npz": lambda path: np.savez_compressed(path, im=SCAN),
    "scan.nc": lambda path: xr.DataArray(SCAN, name="grey").to_netcdf(path),
    "group.zarr": lambda path: xr.DataArray(SCAN, name="grey").to_zarr(path, consolidated=False),
    "alone.zarr": lambda path: zarr.save_array(path, SCAN),
}

STACKS = [name for name in SAVERS if name.endswith(("tif", "btf"))]


@pytest.mark.parametrize("name", SAVERS)
def test_a_stack_is_a_volume_or_a_chosen_plane_and_never_its_first(name):
    SAVERS[name](name)
    same(read(name), SCAN)
    assert read(name).spacing is None
    assert np.argwhere(read(name, nodata=50).values.mask).tolist() == [[1, 1, 1]]
    same(gf.io.read(name, band=4), SCAN[3])
    with pytest.raises(gf.InputError, match=BOTH):
        gf.io.read(name)
    with pytest.raises(gf.InputError, match="one volume"):
        read(name, band=2)


@pytest.mark.parametrize("name", ["lzw.tif", "over_4_gb.tif", "bands.tif", "scan.npy"])
def test_packed(name):
    SAVERS[name](name)
    Path(f"{name}.gz").write_bytes(gzip.compress(Path(name).read_bytes()))
    with zipfile.ZipFile("scan.zip", "w") as archive:
        archive.write(name)
    for packed in (f"{name}.gz", "scan.zip"):
        same(read(packed), SCAN)
        with pytest.raises(gf.InputError, match=BOTH):
            gf.io.read(packed)


@pytest.mark.parametrize(("name", "volume"), [("over_4_gb.tif", False), ("lzw.tif", True)])
def test_under_a_name_of_gdal_a_stack_is_not_cut_to_a_page(name, volume):
    SAVERS[name](name)
    with zipfile.ZipFile("scan.zip", "w") as archive:
        archive.write(name)
    with pytest.raises(gf.InputError, match="stack of pages"):
        gf.io.read(f"/vsizip/scan.zip/{name}", volume=volume)


@pytest.mark.parametrize("name", STACKS)
@pytest.mark.parametrize("volume", [True, False])
def test_a_cut_stack_is_refused_or_has_lost_nothing(name, volume, capfd):
    SAVERS[name](name)
    whole = Path(name).read_bytes()
    for size in range(10, len(whole), len(whole) // 15):
        Path(name).write_bytes(whole[:size])
        try:
            raster = gf.io.read(name, volume=volume)
        except gf.InputError:
            continue
        same(raster, SCAN)
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("name", [*SAVERS, "scan.raw"])
def test_the_memory_check_counts_every_plane(name, monkeypatch):
    SAVERS.get(name, SCAN.tofile)(name)
    raw = {"shape": SCAN.shape, "dtype": "uint16"} if name == "scan.raw" else {}
    monkeypatch.setattr(memory, "_free_bytes", lambda: 1e9)
    same(gf.io.read(name, band=1, reserve=1e7, **raw), SCAN[0])
    with pytest.raises(gf.io.TooLargeError, match="5 x 6 x 7 cells"):
        read(name, reserve=1e7, **raw)


@pytest.mark.parametrize(
    ("said", "resolution", "spacing", "unit"),
    [
        ({"spacing": 1.3, "unit": "micron"}, [(769_230, 10**6)] * 2, (1.3, 1.3, 1.3), "µm"),
        ({"spacing": 2.6, "unit": r"\u00B5m"}, [(769_230, 10**6), (2, 1)], (2.6, 0.5, 1.3), "µm"),
        ({"spacing": 7 / 3, "unit": "um"}, [(428_571, 10**6)] * 2, (7 / 3,) * 3, "µm"),
        ({"spacing": 0.0007, "unit": "mm"}, [(3_333_333, 1000)] * 2, (7e-4, 3e-4, 3e-4), "mm"),
        ({"spacing": 0.3, "unit": "nm", "zunit": "um"}, [(1, 4)] * 2, (300, 4, 4), "nm"),
        ({"spacing": 5, "unit": "nm", "yunit": "um"}, [(1, 4), (2, 1)], (5, 500, 4), "nm"),
        ({"unit": "micron"}, [(2, 1)] * 2, (1, 0.5, 0.5), "µm"),
        ({"spacing": 1, "unit": "mm"}, [(3, 1)] * 2, (1, 1 / 3, 1 / 3), "mm"),
        ({"spacing": 2}, [(1, 1)] * 2, (2, 1, 1), None),
        ({"unit": "inch"}, [(72, 1)] * 2, None, None),
        ({"unit": "pixel"}, [(1, 1)] * 2, None, None),
        ({"spacing": 0, "unit": "mm"}, [(1, 1)] * 2, None, None),
    ],
)
def test_the_voxel_size_of_imagej(said, resolution, spacing, unit):
    by_imagej("scan.tif", said=said, resolution=resolution)
    raster = read("scan.tif")
    assert (raster.spacing, raster.unit) == (spacing, unit)
    assert bool(raster.notes) == (spacing == (1, 0.5, 0.5))


def test_other_voxel_sizes():
    by_pillow("print.tif", dpi=(72, 72))
    assert (read("print.tif").spacing, read("print.tif").unit) == (None, None)
    said = {"axes": "ZYX", "PhysicalSizeX": 0.5, "PhysicalSizeY": 0.25, "PhysicalSizeZ": 2}
    tifffile.imwrite("scan.ome.tif", SCAN, metadata=said)
    assert (read("scan.ome.tif").spacing, read("scan.ome.tif").unit) == ((2, 0.25, 0.5), "µm")
    by_imagej("scan.tif", said={"spacing": 3, "unit": "mm"}, resolution=(2, 4))
    assert gf.io.read("scan.tif", band=2).spacing == (0.25, 0.5)


@pytest.mark.parametrize("options", [{}, {"truncate": True}, {"compression": "zlib"}])
def test_a_hyperstack_needs_a_choice(options):
    by_imagej("hyper.tif", HYPER, {"axes": "TZCYX"}, **options)
    with pytest.raises(gf.InputError, match=r"several volumes.*6 \(time 2, channel 3\)"):
        read("hyper.tif")
    same(read("hyper.tif", band=4), HYPER[1, :, 0])
    same(gf.io.read("hyper.tif", band=5), HYPER[0, 1, 1])


def test_pages_past_the_ninth_keep_their_numbers():
    by_pillow("many.tif", np.arange(1, 13, dtype=np.uint8).reshape(12, 1, 1))
    pages = [gf.io.read("many.tif", band=page).values.item() for page in range(1, 13)]
    assert pages == read("many.tif").values.ravel().tolist() == [*range(1, 13)]


def test_a_lone_axis_of_channels_is_taken_for_planes_and_says_so():
    tifffile.imwrite("scan.tif", SCAN, imagej=True)
    same(read("scan.tif"), SCAN)
    assert read("scan.tif").notes == ("its channels are planes",)


@pytest.mark.parametrize("save", [by_pillow, tifffile.imwrite])
def test_coloured_pages_need_a_choice(save):
    colours = np.moveaxis(HYPER[0], 1, -1).astype(np.uint8)
    save("colours.tif", colours)
    with pytest.raises(gf.InputError, match="several volumes"):
        read("colours.tif")
    same(read("colours.tif", band=2), colours[..., 1])


def test_four_planes_that_were_tagged_as_colours_are_all_planes():
    cells = SCAN[:4].astype(np.uint8) % 2
    tifffile.imwrite("four.tif", cells, photometric="rgb", planarconfig="separate")
    same(read("four.tif"), cells)


def test_pages_of_one_bit():
    by_pillow("pores.tif", SCAN % 3 == 0, compression="group4")
    same(read("pores.tif"), np.uint8(SCAN % 3 == 0))


def test_thumbnails_are_no_planes_and_other_sizes_are_refused():
    page_by_page("scan.tif")
    tifffile.imwrite("scan.tif", SCAN[0, ::2, ::2], append=True, subfiletype=1)
    same(read("scan.tif"), SCAN)
    by_pillow("mixed.tif", [SCAN[0], SCAN[1, 1:], SCAN[2]])
    with pytest.raises(gf.InputError, match="1 is 6 x 7 of uint16, but 2 is 5 x 7"):
        read("mixed.tif")


def test_several_stacks_in_one_file():
    page_by_page("two.tif", [SCAN, SCAN[:2] + 1])
    with pytest.raises(gf.InputError, match=r"several stacks.*2 \(2 x 6 x 7\)"):
        read("two.tif")
    same(read("two.tif", band=2), SCAN[:2] + 1)


def test_bands_keep_their_place_and_their_nodata(save):
    cells = np.float32(SCAN)
    cells[2, 3, 4] = -9999
    raster = read(save("bands.tif", cells, nodata=-9999))
    same(raster, np.ma.masked_equal(cells, -9999))
    assert raster.georef.transform == (100, 0, 5e5, 0, -100, 5e6)
    with rasterio.open("bands.tif", "r+") as target:
        target.scales = 1, 1, 2, 1, 1
    with pytest.raises(gf.InputError, match="bands are no volume"):
        read("bands.tif")


def test_a_flat_grid_is_one_plane():
    Path("flat.txt").write_text("1 2 3\n4 5 6\n")
    assert read("flat.txt").values.tolist() == [[[1, 2, 3], [4, 5, 6]]]
    assert read("flat.txt").notes == ("a volume of only one plane",)


def test_a_volume_is_not_read_in_chunks():
    with pytest.raises(gf.InputError, match="`chunks`"):
        read("any.npy", chunks=2)


@pytest.mark.parametrize("name", ["sea.nc", "sea.zarr"])
def test_a_variable_and_a_time_are_chosen_and_depth_gives_the_planes(name):
    coords = {"lat": 50.0 - np.arange(6), "lon": 3.0 + np.arange(7), "depth": np.arange(5.0) * 2}
    heat = xr.DataArray(HYPER[:, :, 0], coords, ("time", "depth", "lat", "lon"))
    data = xr.Dataset({"heat": heat, "salt": heat.transpose("depth", "time", "lon", "lat") + 1})
    data.to_netcdf(name) if name == "sea.nc" else data.to_zarr(name, consolidated=False)
    with pytest.raises(gf.InputError, match="several variables"):
        read(name)
    with pytest.raises(gf.InputError, match="several volumes"):
        read(name, band="salt")
    same(read(name, band="heat:1"), HYPER[0, :, 0])
    same(raster := read(name, band="salt:2"), HYPER[1, :, 0] + 1)
    assert (raster.georef.transform, raster.spacing) == ((1, 0, 2.5, 0, -1, 50.5), None)


@pytest.mark.parametrize(
    ("z", "units", "spacing"),
    [
        (np.arange(5) * 1.3, "um", (1.3, 1.3, 1.3)),
        (np.arange(5) * 0.0026, "mm", (2.6, 1.3, 1.3)),
        (np.arange(5) ** 2, "um", None),
        (np.arange(5), "days since 2000-01-01", None),
    ],
)
def test_the_voxel_size_of_coordinates(z, units, spacing):
    coords = {"z": ("z", z, {"units": units})}
    coords["y"] = "y", np.float32(np.arange(6, 0, -1) * 1.3), {"units": "micrometers"}
    coords["x"] = "x", np.arange(7) * 1.3, {"units": "um"}
    xr.DataArray(SCAN, coords, ("z", "y", "x"), "grey").to_netcdf("scan.nc")
    same(raster := read("scan.nc"), SCAN)
    assert (raster.spacing, raster.unit) == (spacing, spacing and "µm")


class TestRaw:
    @pytest.mark.parametrize(
        ("stored", "dtype"),
        [("<u2", "uint16"), (">u2", ">uint16"), (">f4", ">f4"), (">i4", np.dtype(">i4"))],
    )
    def test_types_and_orders(self, stored, dtype):
        SCAN.astype(stored).tofile("scan.raw")
        cells = SCAN.astype(stored[1:])
        same(read("scan.raw", shape=(5, 6, 7), dtype=dtype), cells)
        same(gf.io.read("scan.raw", shape=(30, 7), dtype=dtype), cells.reshape(30, 7))
        same(gf.io.read("scan.raw", shape=(5, 6, 7), dtype=dtype), cells)
        same(gf.io.read("scan.raw", shape=(5, 6, 7), dtype=dtype, band=2), cells[1])
        same(gf.io.read("scan.raw", shape=(1, 30, 7), dtype=dtype), cells.reshape(30, 7))

    def test_the_reading_is_noted(self):
        Path("scan.raw.gz").write_bytes(gzip.compress(SCAN.tobytes()))
        same(raster := read("scan.raw.gz", shape=(5, 6, 7), dtype="u2"), SCAN)
        assert raster.notes == ("raw little-endian uint16, in 5 planes of 6 rows of 7 columns",)

    def test_cells_that_look_like_an_archive(self):
        Path("a.raw").write_bytes(b"\x1f\x8b\0\7")
        raster = gf.io.read("a.raw", shape=(2, 2), dtype="uint8", nodata=7)
        assert raster.values.tolist() == [[31, 139], [0, None]]

    def test_in_chunks(self):
        SCAN.tofile("scan.raw")
        raster = gf.io.read("scan.raw", shape=(30, 7), dtype="uint16", chunks=4)
        assert raster.values.compute().tolist() == SCAN.reshape(30, 7).tolist()

    @pytest.mark.parametrize(
        ("shape", "dtype", "message"),
        [
            ((5, 6, 7), "u1", "420 bytes.*take 210.*2 bytes, such as uint16, or `shape` 10,6,7$"),
            ((9, 6, 7), "uint16", "It would fit `shape` 5,6,7$"),
            ((6, 7), "uint16", "`shape` 30,7, or `shape` 5,6,7$"),
            ((5, 8, 8), "uint16", "is it whole"),
            ((5, 8, 5), "uint16", "the first 20 are a header"),
            ((5, 6, 7), None, "both `shape` and `dtype`"),
            (None, None, "If it is raw cells, pass `shape` and `dtype`"),
            ((5, 6, 7), "16-bit", "`dtype` must be"),
            ((5, 6, 14), "bool", "`dtype` must be"),
            *((shape, "u2", "`shape` must be") for shape in (210, (210,), (0, 2), (2.5, 84))),
        ],
    )
    def test_refusals(self, shape, dtype, message):
        SCAN.tofile("scan.raw")
        with pytest.raises(gf.InputError, match=message):
            read("scan.raw", shape=shape, dtype=dtype)


class TestWriting:
    @pytest.mark.parametrize("name", ["out.tif", "out.zarr"])
    @pytest.mark.parametrize("dtype", ["u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8", "f4", "f8"])
    def test_all_comes_back(self, name, dtype):
        cells = np.ma.masked_equal(SCAN % 100, 9).astype(dtype)
        gf.io.write_raster(name, cells, GEOREF, nodata=9, spacing=(2.6, 0.7, 1.3), unit="µm")
        same(raster := read(name), cells)
        assert (raster.nodata, raster.spacing, raster.unit) == (9, (2.6, 0.7, 1.3), "µm")
        assert GEOREF.mismatch(raster.georef, (6, 7)) is None
        assert raster.georef.unit == "metre"
        theirs = tifffile.imread(name) if name == "out.tif" else zarr.load(name)
        assert (theirs.dtype, theirs.tolist()) == (dtype, cells.data.tolist())

    @pytest.mark.parametrize("name", ["out.tif", "out.zarr", "out.npy"])
    @pytest.mark.parametrize("shape", [(1, 2, 5), (3, 2, 3), (5, 1, 4), (4, 5, 1), (70, 2, 2)])
    @pytest.mark.parametrize("dtype", ["f4", "f8"])
    def test_awkward_shapes(self, name, shape, dtype):
        cells = np.ma.masked_less(np.random.default_rng(0).random(shape, dtype), 0.3)
        gf.io.write_raster(name, np.ma.asarray(cells.T.copy().T))
        same(read(name), cells)

    @pytest.mark.parametrize("dtype", ["u2", "f8"])
    def test_past_the_reach_of_a_classic_tiff(self, dtype, monkeypatch):
        monkeypatch.setattr(imagej, "LARGEST_CLASSIC", 100)
        gf.io.write_raster("out.tif", SCAN.astype(dtype))
        same(read("out.tif"), SCAN.astype(dtype))
        with tifffile.TiffFile("out.tif") as tiff:
            assert (len(tiff.pages), tiff.is_bigtiff) == (
                (1, False) if dtype == "u2" else (5, True)
            )

    def test_a_raster_brings_its_voxel_size(self):
        gf.io.write_raster("out.tif", gf.io.Raster(SCAN, spacing=(2, 1, 0.5), unit="µm"))
        with tifffile.TiffFile("out.tif") as tiff:
            said = tiff.imagej_metadata
            assert (said["slices"], said["spacing"], said["unit"]) == (5, 2, r"\u00B5m")
            assert tiff.pages.first.resolution == (2, 1)

    def test_a_data_array_brings_its_voxel_size(self):
        coords = {
            dim: (dim, np.arange(n) * 2.5, {"units": "mm"})
            for dim, n in zip("zyx", SCAN.shape, strict=True)
        }
        gf.io.write_raster("out.tif", xr.DataArray(SCAN, coords, tuple("zyx")))
        same(raster := read("out.tif"), SCAN)
        assert (raster.spacing, raster.unit) == ((2.5,) * 3, "mm")

    def test_never_is_nodata(self):
        gf.io.write_raster("out.tif", np.int32([[[1, gf.NEVER]], [[2, 3]]]), spacing=2)
        raster = read("out.tif")
        assert raster.values.tolist() == [[[1, None]], [[2, 3]]]
        assert (raster.spacing, raster.unit) == ((2, 2, 2), None)

    @pytest.mark.parametrize("name", ["out.nc", "out.png"])
    def test_other_formats_are_refused_before_the_work_too(self, name):
        message = f"^{name}: a volume is written as .tif, .zarr or .npy$"
        with pytest.raises(gf.InputError, match=message):
            gf.io.check_output(name, volume=True)
        with pytest.raises(gf.InputError, match=message):
            gf.io.write_raster(name, SCAN)

    @pytest.mark.parametrize(
        ("values", "options", "message"),
        [
            (SCAN, {}, "exists"),
            (SCAN[:0], {"overwrite": True}, "empty"),
            (HYPER, {"overwrite": True}, "3-D volume"),
            (dask.array.from_array(SCAN), {"overwrite": True}, "compute"),
            (SCAN, {"overwrite": True, "spacing": (1, 2)}, "`spacing` must be"),
            (SCAN, {"overwrite": True, "spacing": 1e-10}, "another unit"),
            (SCAN, {"overwrite": True, "spacing": 0}, "`spacing` must be"),
        ],
    )
    def test_a_refusal_loses_nothing(self, values, options, message):
        Path("old.tif").write_text("old")
        with pytest.raises(gf.InputError, match=message):
            gf.io.write_raster("old.tif", values, **options)
        assert [(file.name, file.read_text()) for file in Path().iterdir()] == [("old.tif", "old")]
