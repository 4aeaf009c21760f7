"""Missing cells and scaled levels as GDAL means them, in reading and in writing."""

from decimal import Decimal
from pathlib import Path

import dask.array as da
import numpy as np
import pytest
import rasterio
import rasterio.shutil
import zarr

import gridfate as gf

pytestmark = pytest.mark.usefixtures("in_empty_folder")


OUTPUTS = ["out.tif", "out.nc", "out.zarr"]


def vrt(source, kind, inside=""):
    cells = f"<SimpleSource><SourceFilename>{source}</SourceFilename></SimpleSource>"
    band = f'<VRTRasterBand dataType="{kind}" band="1">{cells}{inside}</VRTRasterBand>'
    Path("a.vrt").write_text(f'<VRTDataset rasterXSize="3" rasterYSize="1">{band}</VRTDataset>')
    return "a.vrt"


@pytest.mark.parametrize(
    ("kind", "marker", "near"),
    [
        ("Int64", -(2**63), 1),
        ("Int64", 2**63 - 1, -1),
        ("Int64", 2**53 + 1, -1),
        ("UInt64", 2**64 - 1, -1),
    ],
)
def test_a_marker_of_64_bits(save, kind, marker, near):
    save("cells.tif", np.array([[marker, marker + near, 9]], kind.lower()))
    rasterio.shutil.copy(vrt("cells.tif", kind, f"<NoDataValue>{marker}</NoDataValue>"), "a.tif")
    raster = gf.io.read("a.tif")
    assert (raster.values.tolist(), raster.nodata) == ([[None, marker + near, 9]], marker)
    gf.io.write_raster("copy.tif", gf.io.Raster(raster.values // 2**12, nodata=raster.nodata))
    assert gf.io.read("copy.tif").values.mask.tolist() == [[True, False, False]]


def test_a_marker_that_was_rounded_to_float32(save):
    save("a.tif", np.float64([[np.float32(-9999.9), -9999.9, -9999]]), nodata=-9999.9)
    assert gf.io.read("a.tif").values.tolist() == [[None, None, -9999]]


def test_the_mask_of_a_single_band(save):
    save("cells.tif", np.uint8([[1, 2, 3]]))
    save("mask.tif", np.uint8([[255, 0, 255]]))
    source = "<SimpleSource><SourceFilename>mask.tif</SourceFilename></SimpleSource>"
    mask = f'<MaskBand><VRTRasterBand dataType="Byte">{source}</VRTRasterBand></MaskBand>'
    name = vrt("cells.tif", "Byte", mask)
    assert gf.io.read(name).values.tolist() == [[1, None, 3]]
    assert gf.io.read(name, nodata=3).values.tolist() == [[1, None, None]]
    assert gf.io.read(name, nodata=None).values.tolist() == [[1, 2, 3]]


def test_a_colour_is_nodata_where_all_its_bands_are(save):
    save("a.tif", np.uint8([[[0, 0]], [[0, 0]], [[0, 9]]]), nodata=0, photometric="RGB")
    assert gf.io.read("a.tif", band="rgb").values.tolist() == [[None, 9]]


@pytest.mark.parametrize(("scale", "offset"), [("0.01", "0"), ("0.1", "-273.15"), ("1e-4", "0.7")])
@pytest.mark.parametrize("through", [float, np.float32])
def test_a_scaled_level_is_the_decimal_that_is_meant(save, scale, offset, through):
    stored = np.arange(-2000, 2000, dtype=np.int16).reshape(1, -1)
    with rasterio.open(save("a.tif", stored), "r+") as target:
        target.scales, target.offsets = [float(through(scale))], [float(through(offset))]
    expected = [float(int(cell) * Decimal(scale) + Decimal(offset)) for cell in stored[0]]
    assert gf.io.read("a.tif").values[0].tolist() == expected


@pytest.mark.parametrize("name", OUTPUTS)
@pytest.mark.parametrize("lazy", [False, True])
class TestWriting:
    @staticmethod
    def write(lazy, name, values, **options):
        gf.io.write_raster(
            name, da.from_array(values, 1, asarray=False) if lazy else values, **options
        )
        return gf.io.read(name)

    @pytest.mark.parametrize(
        ("dtype", "marker"),
        [
            ("u1", -9999),
            ("i2", 0.5),
            ("f4", -1e300),
            ("i8", -(2**53)),
            ("i8", -(2**63)),
            ("u8", 2**64 - 1),
        ],
    )
    def test_a_marker_reads_back_or_is_refused(self, lazy, name, dtype, marker):
        values = np.ma.masked_equal(np.array([[9, 1, 0]], dtype), 1)
        if name == "out.tif" and dtype != "f4" and abs(marker) > 2**53:
            with pytest.raises(gf.InputError, match=str(marker)):
                self.write(lazy, name, values, nodata=marker)
        else:
            raster = self.write(lazy, name, values, nodata=marker)
            assert (raster.values.tolist(), raster.nodata) == ([[9, None, 0]], marker)

    def test_a_marker_that_a_real_cell_holds_is_refused(self, lazy, name):
        with pytest.raises(gf.InputError, match="real cells hold -1"):
            self.write(lazy, name, np.ma.masked_equal([[-1, 7]], 7), nodata=-1)
        assert self.write(lazy, name, np.array([[-1, 7]]), nodata=-1).values.tolist() == [[None, 7]]


@pytest.mark.parametrize("name", OUTPUTS)
@pytest.mark.parametrize(
    "values",
    [
        np.uint8([[0, 255]]),
        np.int16([[-32768, -32767, 0]]),
        np.uint16([[65535]]),
        np.arange(256, dtype="u1")[None],
    ],
)
def test_with_no_nodata_no_cell_is_hidden(name, values):
    gf.io.write_raster(name, values)
    assert gf.io.read(name).values.tolist() == values.tolist()
    assert "zarr" not in name or zarr.open_array(name).fill_value not in values


@pytest.mark.parametrize("chunks", [None, 1])
def test_a_stored_marker_is_never_taken_for_a_level(save, chunks):
    with rasterio.open(save("a.tif", np.int16([[14, 7]]), nodata=7), "r+") as target:
        target.scales = [0.5]
    gf.io.write_raster("out.tif", gf.io.read("a.tif", chunks=chunks))
    assert gf.io.read("out.tif").values.tolist() == [[7, None]]


def test_the_greatest_int32_is_a_level_like_any_other(save, ask):
    levels = np.int32([[gf.NEVER, 5]])
    ask("flood", save("a.tif", levels), "--from", "0,0", "--out", "critical.tif")
    gf.io.write_raster("copy.tif", gf.io.read("a.tif"))
    gf.io.write_raster("bare.tif", levels, never=None)
    for name in ("critical.tif", "copy.tif", "bare.tif"):
        assert gf.io.read(name).values.tolist() == levels.tolist()


def test_a_real_year_is_not_written_as_never():
    with pytest.raises(gf.InputError, match="real cells hold 0"):
        gf.io.write_raster("out.tif", np.int32([[0, gf.NEVER]]), nodata=0)


def test_a_declared_marker_that_a_real_cell_holds_is_replaced():
    gf.io.write_raster("out.tif", gf.io.Raster(np.ma.masked_equal([[7, 1]], 1), nodata=7))
    assert gf.io.read("out.tif").values.tolist() == [[7, None]]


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
