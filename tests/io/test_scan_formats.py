"""Volumes as scanners and microscopes deliver them, with their voxels and their values."""

import gzip
import struct
import zipfile
from pathlib import Path

import numpy as np
import pytest
import SimpleITK
import tifffile
import zarr
from PIL import Image

import gridfate as gf

pytestmark = [
    pytest.mark.usefixtures("in_empty_folder"),
    pytest.mark.filterwarnings("error::gridfate.InputWarning"),
]

SCAN = np.random.default_rng(0).integers(-99, 99, (11, 4, 5)).astype("int16")
GREY = (SCAN + 99).astype("uint8")
SIDES = (2.6, 1.4, 1.3)


def volume(name, **options):
    return gf.io.read(name, volume=True, **options)


def by_itk(name, values=SCAN, compressed=False):
    image = SimpleITK.GetImageFromArray(values, isVector=False)
    image.SetSpacing((*SIDES[::-1], 1)[: values.ndim])
    SimpleITK.WriteImage(image, name, compressed)
    return name


def patch(name, at, layout, *values):
    data = bytearray(Path(name).read_bytes())
    struct.pack_into(layout, data, at, *values)
    Path(name).write_bytes(data)


def nrrd(*lines):
    head = ["NRRD0004", "type: short", "endian: little", "dimension: 3", "sizes: 5 4 11"]
    Path("a.nrrd").write_bytes("\n".join([*head, "encoding: raw", *lines, "\n"]).encode())
    with Path("a.nrrd").open("ab") as stream:
        stream.write(SCAN.tobytes())
    return "a.nrrd"


@pytest.mark.parametrize(
    ("name", "compressed", "cells", "unit"),
    [
        ("a.nrrd", False, "a.nrrd", None),
        ("a.nrrd", True, "a.nrrd", None),
        ("a.nhdr", False, "a.raw", None),
        ("a.mha", False, "a.mha", None),
        ("a.mha", True, "a.mha", None),
        ("a.mhd", False, "a.raw", None),
        ("a.mhd", True, "a.zraw", None),
        ("a.nii", False, "a.nii", "mm"),
        ("a.nii.gz", True, "a.nii.gz", "mm"),
        ("a.hdr", False, "a.img", "mm"),
        ("a.img", False, "a.img", "mm"),
        ("a.mrc", False, "a.mrc", "Å"),
    ],
)
def test_whole_flat_and_cut(name, compressed, cells, unit, capfd):
    read = volume(by_itk(name, compressed=compressed))
    assert (read.values.tolist(), read.spacing, read.unit) == (SCAN.tolist(), SIDES, unit)
    plane = gf.io.read(name, band=2, nodata=SCAN[1, 0, 0])
    assert plane.values.tolist() == np.ma.masked_equal(SCAN[1], SCAN[1, 0, 0]).tolist()
    assert plane.spacing == SIDES[1:]
    with pytest.raises(gf.InputError, match="a volume of 11 x 4 x 5, where a flat grid was wanted"):
        gf.io.read(name)
    Path(cells).write_bytes(Path(cells).read_bytes()[:-40])
    with pytest.raises(gf.InputError, match="is it whole"):
        volume(name)
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("name", ["a.nrrd", "a.mha"])
def test_damaged_compression(name):
    patch(by_itk(name, compressed=True), -60, "B", Path(name).read_bytes()[-60] ^ 1)
    with pytest.raises(gf.InputError, match="cells"):
        volume(name)


@pytest.mark.parametrize("name", ["a.nrrd", "a.mha", "a.nii", "a.mrc"])
def test_packed(name):
    Path(f"{name}.gz").write_bytes(gzip.compress(Path(by_itk(name)).read_bytes()))
    with zipfile.ZipFile("a.zip", "w") as archive:
        archive.write(name)
    by_itk(name, SCAN * 0)
    assert volume(f"{name}.gz").values.tolist() == volume("a.zip").values.tolist() == SCAN.tolist()


def test_a_header_without_its_cells(capfd):
    Path("cut.mhd").write_text(Path(by_itk("a.mhd")).read_text()[:99])
    with pytest.raises(gf.InputError, match="is it whole"):
        volume("cut.mhd")
    assert capfd.readouterr().err == ""
    Path("a.raw").unlink()
    with pytest.raises(gf.InputError, match=r"its cells are in a.raw, which is missing"):
        volume("a.mhd")


@pytest.mark.parametrize("files", ["LIST\n{}", "s%02d.raw 0 10 1"])
@pytest.mark.parametrize(
    ("name", "head"),
    [
        ("a.mhd", "NDims = 3\nDimSize = 5 4 11\nElementType = MET_UCHAR\nElementDataFile = "),
        (
            "a.nhdr",
            "NRRD0004\ntype: uchar\ndimension: 3\nsizes: 5 4 11\nencoding: raw\ndata file: ",
        ),
    ],
)
def test_cells_in_a_file_for_each_plane(name, head, files):
    names = [f"s{plane:02}.raw" for plane in range(len(GREY))]
    for plane, file in zip(GREY, names, strict=True):
        plane.tofile(file)
    Path(name).write_text(head + files.format("\n".join(names)) + "\n")
    assert volume(name).values.tolist() == GREY.tolist()
    with pytest.raises(gf.InputError, match="would change what is read"):
        gf.io.check_output("s07.raw", overwrite=True, inputs=[name])
    Path("s07.raw").write_bytes(b"short")
    with pytest.raises(gf.InputError, match="is it whole"):
        volume(name)


def test_memory_is_checked_from_the_header():
    Path(nrrd()).write_bytes(Path("a.nrrd").read_bytes().replace(b"5 4 11", b"99999 99999 9999"))
    with pytest.raises(gf.io.TooLargeError):
        volume("a.nrrd")


@pytest.mark.parametrize(
    ("lines", "spacing", "unit"),
    [
        (["spacings: 1 2 3", 'units: "um" "um" "mm"'], (3000, 2, 1), "µm"),
        (["spacings: 2 2 nan"], None, None),
        ([], None, None),
        (
            [
                "space dimension: 3",
                "space directions: (0,1,0) (2,0,0) (0,0,-3)",
                'space units: "mm" "microns" "microns"',
            ],
            (3, 2000, 1),
            "µm",
        ),
    ],
)
def test_units_of_nrrd(lines, spacing, unit):
    read = volume(nrrd(*lines))
    assert (read.spacing, read.unit) == (spacing, unit)


def test_sheared_voxels():
    with pytest.warns(gf.InputWarning, match="not at right angles"):
        volume(nrrd("space dimension: 3", "space directions: (1,0,0) (0,1,0) (0,1,3)"))


def test_units_and_scale_of_metaimage():
    more = b"DistanceUnits = um\nElementToIntensityFunctionOffset = -1000\nDimSize"
    Path(by_itk("a.mha")).write_bytes(Path("a.mha").read_bytes().replace(b"DimSize", more))
    assert (volume("a.mha").values.tolist(), volume("a.mha").unit) == ((SCAN - 1000).tolist(), "µm")


@pytest.mark.parametrize(("code", "unit"), [(0, None), (1, "m"), (3 + 8, "µm")])
def test_units_and_scale_of_nifti(code, unit):
    patch(by_itk("a.nii"), 123, "B", code)
    patch("a.nii", 112, "<2f", 2, -1000)
    read = volume("a.nii")
    assert (read.values.tolist(), read.spacing) == ((2 * SCAN - 1000).tolist(), SIDES)
    assert read.unit == unit


def test_nan_in_one_time_of_a_nifti():
    times = np.float32([SCAN, np.where(SCAN < 0, np.nan, SCAN)])
    read = volume(by_itk("a.nii", times), band=2)
    assert (read.values.tolist(), read.spacing) == (np.ma.masked_less(SCAN, 0).tolist(), SIDES)


@pytest.mark.parametrize(
    ("words", "dtype"),
    [
        ({}, "uint8"),
        ({27: 20140}, "int8"),
        ({27: 20140, 38: 1146047817}, "uint8"),
        ({38: 1146047817, 39: 1}, "int8"),
    ],
)
def test_the_sign_of_mrc_bytes(words, dtype):
    patch(by_itk("a.mrc", GREY), 76, "<2f", 0, -1)  # No range is recorded.
    for word, value in words.items():
        patch("a.mrc", 4 * word, "<i", value)
    assert volume("a.mrc").values.tolist() == GREY.view(dtype).tolist()


def test_mrc_with_other_axes_or_no_size():
    patch(by_itk("a.mrc"), 64, "<3i", 3, 1, 2)
    assert volume(Path("a.mrc").rename("a.map")).spacing == (1.4, 1.3, 2.6)
    patch("a.map", 40, "<3f", 0, 0, 0)
    assert volume("a.map").spacing is None


def slices(pattern="s{}.png", planes=range(11)):
    Path("scan").mkdir(exist_ok=True)
    for plane in planes:
        Image.fromarray(GREY[plane]).save(f"scan/{pattern.format(plane)}")


@pytest.mark.parametrize("pattern", ["s{}.png", "{:03}.bmp", "core 2_z{}.TIF"])
def test_slices_in_natural_order(pattern):
    slices(pattern)
    Path("scan/scan.log").write_text("settings")
    read = volume("scan", nodata=GREY[3, 0, 0])
    assert read.values.tolist() == np.ma.masked_equal(GREY, GREY[3, 0, 0]).tolist()
    assert read.notes == (f"11 slices, from {pattern.format(0)} to {pattern.format(10)}",)
    with pytest.raises(gf.InputError, match="If the files are slices, pass `volume`"):
        gf.io.read("scan")


def test_a_preview_and_a_second_series():
    slices()
    slices("preview.png", [0])
    with pytest.warns(gf.InputWarning, match="1 raster left out, such as preview.png"):
        assert volume("scan").values.tolist() == GREY.tolist()
    slices("mask{}.png", [4, 5])
    with pytest.raises(gf.InputError, match=r"several series of slices.*1 \(mask#.png\)"):
        volume("scan")
    assert volume("scan", band=1).values.tolist() == GREY[4:6].tolist()


def test_a_missing_slice_and_mixed_channels():
    slices("c1_z{}.png", [0, 1, 2, 4])
    with pytest.warns(gf.InputWarning, match="c1_z4.png follows c1_z2.png"):
        volume("scan")
    slices("c2_z{}.png", [0])
    with pytest.warns(gf.InputWarning, match="several numbers vary"):
        volume("scan")


@pytest.mark.parametrize(("odd", "why"), [(GREY[0, 1:], "shape"), (SCAN[0].view("u2"), "type")])
def test_a_slice_that_does_not_fit(odd, why):
    slices()
    Image.fromarray(odd).save("scan/s5.png")
    with pytest.raises(gf.InputError, match=f"s5.png does not fit s0.png: its {why}"):
        volume("scan")


def test_tiles_are_no_slices(save):
    Path("scan").mkdir()
    save("scan/1.tif", GREY[0])
    save("scan/2.tif", GREY[0], crs="EPSG:32633")
    with pytest.raises(gf.InputError, match="they are tiles"):
        volume("scan")


@pytest.mark.parametrize(("known", "step"), [({}, 0.5), ({"spacing": -3}, 3)])
def test_the_voxel_of_slices(known, step):
    Path("scan").mkdir()
    for plane in range(2):
        options = {"imagej": True, "resolution": (2, 2), "metadata": {"unit": "um"} | known}
        tifffile.imwrite(f"scan/{plane}.tif", GREY[plane], **options)
    read = volume("scan")
    assert (read.spacing, read.unit) == ((step, 0.5, 0.5), "µm")
    assert ("slices as far apart as a pixel is wide" in read.notes) == (not known)


def imagej(values, **metadata):
    tifffile.imwrite("a.tif", values, imagej=True, metadata={"axes": "ZYX"} | metadata)
    return "a.tif"


@pytest.mark.parametrize("stored", [(SCAN.astype("i4") + 32768).astype("uint16"), SCAN])
def test_signed_ct(stored):
    read = volume(imagej(stored, cf=0, c0=-32768.0, c1=1.0))
    assert (read.values.tolist(), read.values.dtype) == (SCAN.tolist(), "int16")
    plane = gf.io.read("a.tif", band=2, nodata=SCAN[1, 0, 0])
    assert plane.values.tolist() == np.ma.masked_equal(SCAN[1], SCAN[1, 0, 0]).tolist()


@pytest.mark.parametrize(
    ("function", "meant"),
    [
        ({"cf": 0, "c0": 0, "c1": 0.01}, GREY / 100),
        ({"cf": 0, "c0": -99, "c1": 1, "zeroclip": True}, SCAN.clip(0)),
        ({"cf": 1, "c0": 1, "c1": 2, "c2": 1}, (GREY + 1.0) ** 2),
    ],
)
def test_other_calibrations(function, meant):
    assert volume(imagej(GREY, **function)).values.tolist() == meant.tolist()


def test_a_calibration_that_goes_unused():
    with pytest.warns(gf.InputWarning, match="its values are as stored"):
        assert volume(imagej(GREY, cf=4, c0=1, c1=1)).values.tolist() == GREY.tolist()


def test_the_pixel_of_a_flat_ome_tiff():
    sizes = {"PhysicalSizeX": 0.5, "PhysicalSizeY": 250, "PhysicalSizeYUnit": "nm"}
    tifffile.imwrite("a.ome.tif", np.zeros((80, 90), "uint8"), metadata=sizes)
    assert (gf.io.read("a.ome.tif").spacing, gf.io.read("a.ome.tif").unit) == ((0.25, 0.5), "µm")


def ome_zarr(name, version):
    axes = [{"name": "c", "type": "channel"}]
    axes += [{"name": axis, "type": "space", "unit": "micrometer"} for axis in "zyx"]
    group = zarr.open_group(name, mode="w", zarr_format=2 if version == "0.4" else 3)
    image = {"axes": axes, "datasets": []}
    for level, step in enumerate((1, 2)):
        cells = np.array([GREY * 0, GREY])[..., ::step, ::step]
        array = group.create_array(str(level), shape=cells.shape, dtype="uint8", fill_value=0)
        array[:] = cells
        array.attrs["_ARRAY_DIMENSIONS"] = list("czyx")
        scale = {"type": "scale", "scale": [1, 2.6, 1.4 * step, 1.3 * step]}
        if version == "0.4":
            scale["scale"][1] = 26
            image["coordinateTransformations"] = [{"type": "scale", "scale": [1, 0.1, 1, 1]}]
        if version == "0.6":
            scale = {"type": "sequence", "transformations": [scale], "output": {"name": "own"}}
            image["coordinateSystems"] = [{"name": "own", "axes": axes}]
        image["datasets"].append({"path": str(level), "coordinateTransformations": [scale]})
    described = {"multiscales": [image]}
    group.attrs.update(described if version == "0.4" else {"ome": described})
    return name


@pytest.mark.parametrize("version", ["0.4", "0.5", "0.6"])
def test_ome_zarr(version):
    read = volume(ome_zarr("a.zarr", version), band=2)
    assert (read.values.tolist(), read.spacing, read.unit) == (GREY.tolist(), SIDES, "µm")
    assert not np.ma.is_masked(volume("a.zarr", band=1).values)
    for coarse in (volume("a.zarr", band="2:2"), volume("a.zarr/1", band=2)):
        assert (coarse.values.shape, coarse.spacing) == ((11, 2, 3), (2.6, 2.8, 2.6))
    assert gf.io.read("a.zarr", band=3).spacing == SIDES[1:]
    with pytest.raises(gf.InputError, match="where a flat grid was wanted"):
        gf.io.read("a.zarr")


def test_ome_zarr_from_bioformats2raw():
    zarr.open_group("a.zarr", mode="w", zarr_format=2).attrs["bioformats2raw.layout"] = 3
    ome_zarr("a.zarr/0", "0.4")
    assert volume("a.zarr", band=2).spacing == SIDES


@pytest.mark.parametrize("on_group", [False, True])
@pytest.mark.parametrize(("registration", "x", "y"), [("node", 95, 205), ("pixel", 100, 200)])
def test_the_registration_of_zarr(on_group, registration, x, y):
    group = zarr.open_group("a.zarr", mode="w")
    array = group.create_array("dem", shape=(2, 3), dtype="f4", dimension_names=("y", "x"))
    place = {"spatial:transform": [10, 0, 100, 0, -10, 200], "spatial:registration": registration}
    (group if on_group else array).attrs.update(place | {"proj:code": "EPSG:32632"})
    for name in ("a.zarr", "a.zarr/dem"):
        assert gf.io.read(name).georef == gf.io.Georef((10, 0, x, 0, -10, y), "EPSG:32632")


def test_delivered_scans(shared):
    ball, signed = (
        volume(shared / "cases/delivered" / name) for name in ("ball.nrrd", "signed.tif")
    )
    assert (ball.values.shape, signed.values.min()) == ((8, 9, 11), -1000)


def test_a_negative_step_is_a_side():
    head = "NRRD0004\ntype: short\nendian: little\ndimension: 3\nsizes: 5 4 11\nencoding: raw\n"
    Path("a.nrrd").write_bytes(f"{head}spacings: 1.3 1.4 -2.6\n\n".encode() + SCAN.tobytes())
    sizes = dict(zip(("PhysicalSizeZ", "PhysicalSizeY", "PhysicalSizeX"), SIDES, strict=True))
    tifffile.imwrite("a.ome.tif", SCAN, metadata=sizes | {"axes": "ZYX", "PhysicalSizeZ": -2.6})
    assert volume("a.nrrd").spacing == volume("a.ome.tif").spacing == SIDES


def test_an_mrc_stack_of_volumes_is_not_one_volume():
    patch(by_itk("a.mrc", SCAN[:10]), 88, "<i", 401)
    assert volume("a.mrc").values.shape == (10, 4, 5)
    patch("a.mrc", 36, "<i", 5)
    with pytest.raises(gf.InputError, match="a stack of several volumes"):
        volume("a.mrc")
