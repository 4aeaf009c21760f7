"""Missing cells, levels and places as GDAL means them, in reading and in writing."""

import json
from decimal import Decimal
from pathlib import Path

import dask.array as da
import numpy as np
import pyproj
import pytest
import rasterio
import rasterio.shutil
import zarr
from PIL import Image
from rasterio.control import GroundControlPoint

import gridfate as gf

OUTPUTS = ["out.tif", "out.nc", "out.zarr"]
ASCII = "ncols 3\nnrows 1\nxllcorner 4000000\nyllcorner 2999990\ncellsize 10\n0 1 0\n"


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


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


def test_our_zarr_tells_gdal_its_nodata_and_its_corner():
    place = gf.io.Georef((30, 0, 4e5, 0, -30, 5e6), "EPSG:32633")
    gf.io.write_raster("out.zarr", np.int32([[0, gf.NEVER]]), place)
    metadata = json.loads(Path("out.zarr/zarr.json").read_text())
    attributes = metadata["attributes"]
    assert (metadata["node_type"], metadata["fill_value"], attributes["nodata"]) == (
        "array",
        -1,
        -1,
    )
    assert attributes["spatial:transform"] == attributes["transform"] == list(place.transform)
    assert attributes["zarr_conventions"][0]["uuid"] == "689b58e2-cf7b-45e0-9fff-9cfc0883d6b4"


def test_ground_control_points_get_a_warning(save):
    points = [GroundControlPoint(*corner, *corner) for corner in [(0, 0), (0, 1), (1, 0)]]
    save("a.tif", np.uint8([[1]]), transform=None, gcps=points)
    with pytest.warns(gf.InputWarning, match="ground control points"):
        assert gf.io.read("a.tif").georef is None


@pytest.mark.filterwarnings("error::gridfate.InputWarning")
def test_degrees_that_cannot_be_degrees_become_map_units(save):
    save("a.tif", np.uint8([[1]]), crs="EPSG:4326")
    with pytest.warns(gf.InputWarning, match="claim to be degrees.*4,999,950"):
        georef = gf.io.read("a.tif").georef
    assert (georef.unit, georef.cell_areas((1, 1))) == (None, 10_000)
    assert gf.io.read("a.tif", crs="EPSG:32632").georef.unit == "metre"
    poles = rasterio.Affine(90, 0, -45, 0, -90, 135)
    assert gf.io.read(
        save("b.tif", np.ones((3, 4)), crs="EPSG:4326", transform=poles)
    ).georef.geographic


@pytest.mark.parametrize("code", [3035, 4326, 2180, 27700, 2263])
def test_one_system_spelled_several_ways_lines_up(code):
    system = pyproj.CRS(code)
    transform = (0.5, 0, 10, 0, -0.5, 50) if code == 4326 else (10, 0, 4e5, 0, -10, 3e5)
    place = gf.io.Georef(transform, f"EPSG:{code}")
    for spelling in (system.to_wkt("WKT1_ESRI"), system.to_wkt(), system.to_wkt("WKT1_GDAL")):
        assert place.mismatch(gf.io.Georef(transform, spelling), (9, 9)) is None
    assert "system differs" in place.mismatch(gf.io.Georef(transform, "EPSG:32633"), (9, 9))


@pytest.mark.parametrize("name", OUTPUTS)
@pytest.mark.parametrize(
    "crs",
    [
        "+proj=ob_tran +o_proj=longlat +o_lat_p=39.25 +lon_0=18 +R=6371229",
        'LOCAL_CS["site",UNIT["metre",1]]',
        "OGC:CRS84",
        "ESRI:54009",
        None,
    ],
)
def test_our_output_lines_up_with_its_input(name, crs):
    place = gf.io.Georef((0.5, 0, 10, 0, -0.5, 50), crs)
    gf.io.write_raster(name, np.ones((2, 3)), place)
    made = gf.io.read(name).georef
    assert (place.mismatch(made, (2, 3)), made.crs is None) == (None, crs is None)


@pytest.mark.parametrize(
    ("west", "width", "longitude", "col"),
    [
        (0, 360, -70.5, 289),
        (-180, 360, 289.5, 109),
        (170, 20, -175.5, 14),
        (20, 360, 10.5, 350),
        (5, 10, -0.5, -6),
    ],
)
def test_a_longitude_is_found_however_the_grid_counts(save, west, width, longitude, col):
    transform = rasterio.Affine(1, 0, west, 0, -1, 10)
    georef = gf.io.read(
        save("a.tif", np.ones((1, width)), crs="EPSG:4326", transform=transform)
    ).georef
    assert georef.cell(longitude, 9.5) == (0, col)
    assert west in (5, 20) or gf.io.Georef(transform, "EPSG:4326").cell(longitude, 9.5) == (0, col)


@pytest.mark.parametrize(
    ("prj", "code"),
    [
        (
            "Projection UTM\r\nZone 33\r\nDatum WGS84\r\nUnits METERS\r\nParameters\r\n",
            32633,
        ),
        ("\ufeff" + pyproj.CRS(3035).to_wkt("WKT1_ESRI"), 3035),
        (pyproj.CRS(3035).to_wkt(), 3035),
        ("EPSG:3035\n", 3035),
    ],
)
def test_a_prj_in_any_style(prj, code):
    Path("a.asc").write_text(ASCII)
    Path("a.prj").write_text(prj, "utf-8")
    expected = gf.io.Georef((10, 0, 4e6, 0, -10, 3e6), f"EPSG:{code}")
    georef = gf.io.read("a.asc").georef
    assert (georef.unit[:3], georef.mismatch(expected, (1, 3))) == ("met", None)


@pytest.mark.parametrize(
    "prj", [b"", b"Projection UNKNOWN\n", b'PROJCS["cut', b"[1,2]", b"\xff\0\1"]
)
def test_a_prj_that_cannot_be_read_costs_only_a_warning(prj):
    Path("a.asc").write_text(ASCII)
    Path("a.prj").write_bytes(prj)
    with pytest.warns(gf.InputWarning, match=r"\.prj file is left out"):
        raster = gf.io.read("a.asc")
    assert (raster.values.tolist(), raster.georef.crs) == ([[0, 1, 0]], None)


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


def test_a_real_year_is_not_written_as_never():
    with pytest.raises(gf.InputError, match="real cells hold 0"):
        gf.io.write_raster("out.tif", np.int32([[0, gf.NEVER]]), nodata=0)


def test_a_declared_marker_that_a_real_cell_holds_is_replaced():
    gf.io.write_raster("out.tif", gf.io.Raster(np.ma.masked_equal([[7, 1]], 1), nodata=7))
    assert gf.io.read("out.tif").values.tolist() == [[7, None]]


def test_a_grid_lines_up_with_itself_a_full_turn_away():
    west, east = (gf.io.Georef((1, 0, left, 0, -1, 10), "EPSG:4326") for left in (-80, 280))
    assert west.mismatch(east, (5, 5)) is None
    assert "the other way" in west.mismatch(gf.io.Georef((1, 0, -80, 0, 1, 5)), (5, 5))


def test_an_old_prj_in_seconds_of_arc():
    Path("a.asc").write_text(ASCII.replace("4000000", "36000").replace("2999990", "179990"))
    Path("a.prj").write_text("Projection GEOGRAPHIC\nDatum WGS84\nUnits DS\nParameters\n")
    assert gf.io.read("a.asc").georef.transform == pytest.approx((1 / 360, 0, 10, 0, -1 / 360, 50))


def test_walls_with_several_bands_are_not_told_to_use_the_inputs_flag(save, refused):
    save("two.tif", np.ones((2, 1, 3)))
    line = refused("grow", save("one.tif", np.ones((1, 3))), "--walls", "two.tif")
    assert "two.tif holds several grids" in line
