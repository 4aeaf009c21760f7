"""A folder of tiles is one raster."""

import gzip
import pickle
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest
import rasterio

import gridfate as gf
from gridfate.io import _opening

pytestmark = [
    pytest.mark.usefixtures("in_empty_folder", "one_thread"),
    pytest.mark.filterwarnings("error::gridfate.InputWarning"),
]

GROUND = np.arange(48, dtype="int16").reshape(6, 8)


@pytest.fixture
def tile(save):
    Path("tiles").mkdir()

    def write(name, values, row, col, side=100, **profile):
        transform = rasterio.Affine(side, 0, 5e5 + 100 * col, 0, -side, 5e6 - 100 * row)
        return save(f"tiles/{name}", values, **{"transform": transform} | profile)

    return write


@pytest.mark.parametrize("chunks", [None, 4])
@pytest.mark.parametrize("nodata", [None, -9])
def test_tiles_in_any_order_with_a_gap(tile, chunks, nodata):
    tile("a.tif", GROUND[3:, 5:], 3, 5, nodata=nodata)
    tile("b.tif", GROUND[:3, :5], 0, 0, nodata=nodata)
    tile("c.img", GROUND[3:, :5], 3, 0, nodata=nodata)
    raster = gf.io.read("tiles", chunks=chunks)
    expected = np.ma.array(GROUND)
    expected[:3, 5:] = np.ma.masked
    assert raster.window(slice(None), slice(None)).tolist() == expected.tolist()
    assert raster.georef.transform == (100, 0, 5e5, 0, -100, 5e6)
    assert (raster.values.dtype, raster.nodata) == ("int16", nodata)
    assert raster.notes == ("a mosaic of 3 tiles",)


@pytest.mark.parametrize("chunks", [[], ["--chunks", 4]])
def test_a_command_writes_what_it_does_for_one_file(tile, save, ask, chunks):
    tile("a.tif", GROUND[:3, :5], 0, 0)
    tile("b.tif", GROUND[3:], 3, 0)
    holed = GROUND.copy()
    holed[:3, 5:] = -1
    save("one.tif", holed, nodata=-1)
    for name in ("tiles", "one.tif"):
        ask("flood", name, "--sea", "left", "--out", f"{name}.out.tif", *chunks)
    ours, whole = gf.io.read("tiles.out.tif"), gf.io.read("one.tif.out.tif")
    assert (ours.values.tolist(), ours.georef) == (whole.values.tolist(), whole.georef)


def test_a_window_opens_only_its_tiles(tile):
    tile("a.tif", GROUND[:3], 0, 0)
    lower = tile("b.tif", GROUND[3:], 3, 0)
    source = pickle.loads(pickle.dumps(_opening.open_source("tiles", _opening.Request())))
    lower.unlink()
    assert source.read(slice(1, 3), slice(2, 4)).tolist() == GROUND[1:3, 2:4].tolist()


def test_data_beats_nodata_where_tiles_overlap(tile):
    tile("a.tif", np.int16([[1, 2, -1]]), 0, 0, nodata=-1)
    tile("b.tif", np.int16([[-5, 3, -1]]), 0, 1, nodata=-5)
    raster = gf.io.read("tiles")
    assert (raster.values.tolist(), raster.nodata) == ([[1, 2, 3, -1]], None)
    assert "where they overlap" in raster.notes[1]


@pytest.mark.parametrize("chunks", [None, 2])
def test_tiles_that_differ_where_they_overlap(tile, chunks):
    tile("a.tif", GROUND[:, :5], 0, 0)
    tile("b.tif", GROUND[:, 4:] + 1, 0, 4)
    with pytest.warns(gf.InputWarning, match="b.tif overlap others and differ") as caught:
        values = gf.io.read("tiles", chunks=chunks).window(slice(None), slice(None))
    assert (len(caught), values[0].tolist()) == (1, [0, 1, 2, 3, 5, 6, 7, 8])


def test_layers_of_one_area_are_no_tiles(tile):
    tile("dsm.tif", GROUND + 1, 0, 0)
    tile("dtm.tif", GROUND, 0, 0)
    with pytest.raises(gf.InputError, match=r"dsm.tif and dtm.tif cover the same ground"):
        gf.io.read("tiles")


def test_zipped_srtm_shares_an_edge_across_the_date_line():
    Path("tiles").mkdir()
    heights = np.arange(2401, dtype=">i2") * np.ones((1201, 1), ">i2")
    for name, part in (("S17E179.hgt", heights[:, :1201]), ("S17W180.hgt", heights[:, 1200:])):
        with zipfile.ZipFile(f"tiles/{name}.zip", "w") as archive:
            archive.writestr(name, part.astype(">i2").tobytes())
    raster = gf.io.read("tiles")
    assert np.array_equal(raster.values, heights)
    assert raster.georef.xy(0, 1200) == pytest.approx((180, -16))


def test_what_comes_with_tiles_is_left_out(tile):
    first = tile("a.tif", GROUND[:3], 0, 0)
    second = tile("b.tif", GROUND[3:], 3, 0)
    with zipfile.ZipFile("tiles/all.zip", "w") as archive:
        archive.write(first, "download/a.tif")
        archive.write(second, "download/b.tif")
    second.with_name("b.tif.gz").write_bytes(gzip.compress(second.read_bytes()))
    for name in ("._a.tif", "README.txt", "index.shp", "all.vrt", "a.xml", "a.jpg", "old/c.tif"):
        Path("tiles", name).parent.mkdir(exist_ok=True)
        Path("tiles", name).write_text("other")
    raster = gf.io.read("tiles")
    assert raster.values.tolist() == GROUND.tolist()
    assert raster.notes == ("a mosaic of 2 tiles", "1 picture left out", "subfolders left out")


def test_text_tiles_take_the_widest_type_and_warn_once():
    Path("tiles").mkdir()
    for col, cells in enumerate(["1 -9999", "2.5 -9999"]):
        header = f"ncols 2\nnrows 1\nxllcorner {2 * col}\nyllcorner 0\ncellsize 1\n"
        Path(f"tiles/{col}.asc").write_text(header + cells)
    with pytest.warns(gf.InputWarning, match="0.asc") as caught:
        assert gf.io.read("tiles").values.tolist() == [[1, -9999, 2.5, -9999]]
    assert len(caught) == 1
    assert gf.io.read("tiles", nodata=-9999).values.tolist() == [[1, None, 2.5, None]]


@pytest.mark.parametrize(
    ("other", "complaint"),
    [
        ({"crs": "EPSG:32633"}, "its coordinate system differs"),
        ({"crs": None}, "only one of them has a coordinate system"),
        ({"side": 50}, "its cells are 50 x 50, not 100 x 100"),
        ({"col": 8.25}, "shifted by 0.25 of a cell"),
        ({"values": GROUND.astype("float32")}, "its type is float32, not int16"),
        ({"transform": rasterio.Affine(100, 0, 5e5, 0, 100, 5e6)}, "run another way"),
    ],
)
def test_tiles_that_do_not_fit(tile, other, complaint):
    tile("a.tif", GROUND, 0, 0)
    tile("b.tif", **{"values": GROUND, "row": 0, "col": 8} | other)
    with pytest.raises(gf.InputError, match=f"tiles: b.tif does not fit a.tif: .*{complaint}"):
        gf.io.read("tiles")


def test_a_broken_download_is_no_gap(tile):
    tile("a.tif", GROUND, 0, 0)
    Path("tiles/b.zip").write_bytes(b"PK\3\4" + bytes(40))
    with pytest.raises(gf.InputError, match=r"b.zip: .*is it whole"):
        gf.io.read("tiles")


def test_tiles_far_apart_are_refused_from_their_headers(tile):
    tile("a.tif", GROUND, 0, 0)
    tile("b.tif", GROUND, 10**7, 10**7)
    with pytest.raises(gf.io.TooLargeError):
        gf.io.read("tiles")


def test_real_srtm_tiles(shared):
    Path("tiles").mkdir()
    for name in ("N43E007.hgt.zip", "N50E011.hgt.zip"):
        shutil.copy(shared / "data" / name, "tiles")
    mosaic = gf.io.read("tiles", chunks=1201)
    assert mosaic.values.shape == (9601, 6001)
    alone = gf.io.read("tiles/N43E007.hgt.zip").values
    assert np.array_equal(mosaic.window(slice(8400, None), slice(1201)), alone)


def in_unit(name, unit):
    with rasterio.open(name, "r+") as target:
        target.units = [unit]


@pytest.mark.parametrize("unit", ["metre", "Meters", "masl", ""])
def test_tiles_may_spell_one_unit_differently(tile, unit):
    tile("a.tif", GROUND[:3], 0, 0)
    tile("b.tif", GROUND[3:], 3, 0)
    in_unit("tiles/a.tif", "m")
    in_unit("tiles/b.tif", unit)
    assert gf.io.read("tiles").values.tolist() == GROUND.tolist()
    in_unit("tiles/a.tif", "feet")
    with pytest.raises(gf.InputError, match=r"its unit is m, not ft\."):
        gf.io.read("tiles")


def test_tiles_of_depths_do_not_join_tiles_of_heights(tile):
    tile("a.tif", GROUND[:3], 0, 0, crs="EPSG:32631+5714")
    tile("b.tif", GROUND[3:], 3, 0, crs="EPSG:32631+5715")
    with pytest.raises(gf.InputError, match=r"its direction is down, not up\."):
        gf.io.read("tiles")


def test_a_table_named_after_a_tile_may_be_replaced(tile):
    tile("a.tif", GROUND, 0, 0)
    Path("tiles/a.csv").touch()
    gf.io.check_output("tiles/a.csv", overwrite=True, inputs=["tiles"])
