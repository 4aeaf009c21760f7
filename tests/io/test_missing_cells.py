"""Alpha, markers that were rounded, several markers, and markers that hide a mask's zeros."""

import dask.array as da
import numpy as np
import pytest
import rasterio
import xarray as xr
from rasterio.enums import ColorInterp

import gridfate as gf

pytestmark = [
    pytest.mark.filterwarnings("error::gridfate.InputWarning"),
    pytest.mark.usefixtures("in_empty_folder", "one_thread"),
]

ROW = np.array([[1, 2, 4, 8]], np.int16)
ESRI = "ncols 4\nnrows 1\nxllcorner 0\nyllcorner 0\ncellsize 1\nNODATA_value {}\n{}\n"
GRASS = "north: 1\nsouth: 0\neast: 4\nwest: 0\nrows: 1\ncols: 4\nnull: {}\n{}\n"


def cells(name, **options):
    return gf.io.read(name, **options).window(slice(None), slice(None)).tolist()


@pytest.mark.parametrize("dtype", ["u1", "i2", "f4"])
@pytest.mark.parametrize("bands", [1, 2])
@pytest.mark.parametrize("declared", [None, 8])
def test_alpha_hides_cells_of_any_type(save, dtype, bands, declared):
    path = save("a.tif", np.array([ROW] * bands + [[[0, 1, 255, 255]]], dtype), nodata=declared)
    with rasterio.open(path, "r+") as file:
        file.colorinterp = [*file.colorinterp[:-1], ColorInterp.alpha]
    for chunks in (None, 2):
        assert cells(path, band=1, chunks=chunks) == [[None, 2, 4, None if declared else 8]]
    assert cells(path, band=1, nodata=[2, 4]) == [[None, None, None, 8]]
    assert cells(path, band=1, nodata=None) == ROW.tolist()
    assert cells(path, volume=True)[0][0][0] == 1


def test_alpha_and_a_mask_band_both_hide_cells(save):
    with rasterio.open(save("a.tif", np.int16([ROW, [[0, 9, 9, 9]]])), "r+") as file:
        file.colorinterp = [ColorInterp.gray, ColorInterp.alpha]
        file.write_mask(ROW != 4)
    assert cells("a.tif") == [[None, 2, None, 8]]


@pytest.mark.parametrize("layout", [ESRI, GRASS], ids=["esri", "grass"])
@pytest.mark.parametrize(
    ("one", "other", "real"),
    [
        ("-3.4e+38", "-3.3999999521443642e+38", -3e38),
        ("-3.4e+38", "-3.4028234663852886e+38", 3.4e38),
        ("-1.79769e+308", "-1.7976931348623157e+308", -1e308),
        ("1.70141e+38", "1.701410009187828e+38", 1.6e38),
        ("1e+20", "1.00000002e+20", 1.0001e20),
        ("-9999.9", "-9999.900391", -9999.901),
    ],
)
def test_a_marker_and_its_cells_are_printed_to_different_digits(tmp_path, layout, one, other, real):
    for marker, cell in ((one, other), (other, one)):
        (tmp_path / "a.asc").write_text(layout.format(marker, f"{cell} {marker} {real} 0.5"))
        assert cells("a.asc") == [[None, None, real, 0.5]]


def test_a_job_allows_for_the_same_rounding():
    values = np.array([[np.finfo("f4").min, -np.inf, 1]], "f4")
    assert gf.flood(values, nodata=-3.4e38).level.tolist() == [[None, -np.inf, 1]]
    assert gf.flood([[-9999.0001, -9999]], nodata=-9999).level.tolist() == [[-9999.0001, None]]


def test_every_format_takes_several_markers(tmp_path):
    for name in ("a.tif", "a.nc", "a.zarr", "a.npy"):
        gf.io.write_raster(name, ROW, nodata=8)
    for name, text in (("a.asc", ESRI), ("b.asc", GRASS), ("a.txt", "{1}")):
        (tmp_path / name).write_text(text.format(8, "1 2 4 8"))
    ROW.tofile("a.raw")
    for path in tmp_path.iterdir():
        raw = {"shape": (1, 4), "dtype": "i2"} if path.suffix == ".raw" else {}
        for chunks in (None, 2):
            assert cells(path, nodata=[4, 1], chunks=chunks, **raw) == [[None, 2, None, 8]]
        assert gf.io.read(path, nodata=(4, 1), **raw).nodata == 4
        assert cells(path, nodata=(), **raw) == ROW.tolist()


def test_several_letters_mark_nodata(tmp_path):
    (tmp_path / "a.txt").write_text("R.RL\nRxRL\n")
    assert gf.drain(gf.io.read("a.txt", nodata=[".", "x"])).cell_count == 6
    assert gf.drain(["R.RL", "RxRL"], nodata=[".", "x"]).cell_count == 6


def test_several_markers_are_stored_values(save):
    with rasterio.open(save("a.tif", ROW), "r+") as file:
        file.scales = [2]
    assert cells("a.tif", nodata=[1, 4]) == [[None, 4, None, 16]]


@pytest.mark.parametrize(
    "grid",
    [
        ROW,
        da.from_array(ROW, 2),
        xr.DataArray(ROW, attrs={"_FillValue": 8}),
        gf.io.Raster(np.ma.masked_equal(ROW, 8), nodata=8),
    ],
)
@pytest.mark.parametrize("nodata", [[1, 4], np.array([1, 4]), {1, 4}])
def test_jobs_take_several_markers(grid, nodata):
    assert gf.flood(grid, nodata=nodata).count_at(0) == 2
    assert gf.route(grid, nodata=nodata).cell_count == 2
    assert gf.drain(grid, encoding="esri", nodata=nodata).cell_count == 2


def test_jobs_on_masks_take_several_markers():
    grid, nodata = [[1, 2, 1, 3, 1, 0]], (2, 3)
    for job in (gf.erode, gf.grow, gf.shrink):
        assert job(grid, nodata=nodata).initial_count == 3
    assert gf.connect(grid, nodata=nodata).count == 3


@pytest.mark.parametrize("job", [gf.grow, gf.shrink, gf.connect])
def test_nodata_that_hides_every_zero(job):
    inherited = xr.DataArray([[1, 0, 1]], attrs={"_FillValue": 0})
    with pytest.warns(gf.InputWarning, match=r"every zero cell.*nodata=\(\)"):
        job(inherited)
    assert repr(job(inherited, nodata=())) == repr(job([[1, 0, 1]]))
    decoded = xr.decode_cf(inherited.to_dataset(name="mask"))["mask"]
    with pytest.warns(gf.InputWarning, match="fillna"):
        job(decoded)
    job(decoded.fillna(0))
    job(np.ma.array([[1, 0, 0]], mask=[[0, 1, 0]]))
    job([[1, 255, 1]], nodata=255)


def test_a_masked_array_that_hides_every_zero_has_its_own_remedy():
    with pytest.warns(gf.InputWarning, match=r"every zero cell.*filled\(0\)"):
        gf.grow(np.ma.masked_equal([[1, 0, 1]], 0))


@pytest.mark.parametrize(
    ("marker", "cell", "near"),
    [
        ("-2.147484e+009", "-2147483648", "-2147483646"),
        ("-2.14748e+09", "-2147483647", "0.5"),
        ("4.29497e+09", "4294967295", "4294967294"),
        ("-1.797693e+308", "-1.79769313486232e+308", "-1e308"),
        ("-1.79769313486232e+308", "-1.7976931348623157e+308", "1.7976931348623157e+308"),
    ],
)
def test_markers_rounded_at_the_ends_of_a_type(tmp_path, marker, cell, near):
    head = f"ncols 3\nnrows 1\nxllcorner 0\nyllcorner 0\ncellsize 1\nNODATA_value {marker}\n"
    (tmp_path / "a.asc").write_text(f"{head}1 {cell} {near}\n")
    assert gf.io.read(tmp_path / "a.asc").values.mask.tolist() == [[False, True, False]]
