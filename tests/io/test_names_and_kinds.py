"""A path opens that very file, a file of another kind is told so, and no input's part is lost."""

import gzip
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
import tifffile
import zarr

import gridfate as gf

pytestmark = pytest.mark.usefixtures("in_empty_folder", "one_thread")

GRID = np.arange(6, dtype="int16").reshape(2, 3)
PLACE = gf.io.Georef((100, 0, 5e5, 0, -100, 5e6), "EPSG:32632")
ROTATED = gf.io.Georef((1, 0, 0, 0, -1, 0), "+proj=ob_tran +o_proj=longlat +o_lat_p=40 +lon_0=10")


@pytest.mark.parametrize("odd", ["zip:a!b;c#d?e=%41&}", "a::b,[*] {"])
def test_characters_that_libraries_take_for_syntax(odd):
    Path(odd).mkdir()
    stem = f"{odd}/{odd}"
    for suffix in (".tif", ".nc", ".zarr"):
        gf.io.write_raster(stem + suffix, GRID, PLACE)
    gf.io.write_raster(f"{odd}.tif", gf.io.read(f"{stem}.tif", chunks=2).values, ROTATED, nodata=-1)
    assert gf.io.read(f"{odd}.tif").georef.crs
    Path(f"{stem}.tif.gz").write_bytes(gzip.compress(Path(f"{stem}.tif").read_bytes()))
    with zipfile.ZipFile(f"{stem}.zip", "w") as archive:
        archive.write(f"{stem}.tif")
    for name in (odd, *(stem + suffix for suffix in (".tif", ".nc", ".zarr", ".tif.gz", ".zip"))):
        assert gf.io.read(name).values.tolist() == GRID.tolist(), name
    group = zarr.open_group(Path(odd, "group"), mode="w")
    group.create_array("grid", data=GRID, dimension_names=("y", "x"))
    assert gf.io.read(f"{odd}/group/grid").values.tolist() == GRID.tolist()
    tifffile.imwrite(f"{stem}.tif", np.array([GRID * 0, GRID]), compression="zlib", photometric=1)
    assert gf.io.read(f"{stem}.tif", band=2).values.tolist() == GRID.tolist()
    assert gf.io.read(f"{stem}.tif", volume=True).values[1].tolist() == GRID.tolist()
    with pytest.raises(gf.InputError, match="would change"):
        gf.io.check_output(f"{stem}.zip", overwrite=True, inputs=[f"/vsizip/{stem}.zip/a.tif"])


@pytest.mark.parametrize(
    ("name", "content", "kind"),
    [
        ("a.pdf", b"%PDF-1.7\n\1\2", "a PDF document"),
        ("a.tif", b"<!DOCTYPE html><html>Log in</html>", "a web page"),
        ("a.asc", b"<html>Log in</html>", "a web page"),
        ("a.svg", b'<?xml version="1.0"?>\n<svg/>', "an SVG drawing"),
        ("a.shp", b"\0\0\x27\x0a" + bytes(96), "a file of shapes"),
        ("a.json", b'{"features": [{"type": "Feature"}]}', "a file of shapes"),
        ("a.kml", b'<?xml version="1.0"?>\n<kml></kml>', "a file of shapes"),
        ("a.xlsx", b"PK\3\4" + bytes(30), "a spreadsheet"),
        ("a.csv", b"name,x,y\nMill,1,2\n", "a table with the columns 'name,x,y'"),
        ("a.dcm", bytes(128) + b"DICM", "a DICOM image"),
    ],
)
def test_a_file_of_another_kind(refused, name, content, kind):
    Path(name).write_bytes(content)
    line = refused("flood", name)
    assert f"it is {kind}, where a " in line
    assert "whole" not in line


def test_a_database_whole_and_cut(refused):
    with closing(sqlite3.connect("a.gpkg")) as database:
        database.execute("create table shapes (name)")
    assert "it is a database of shapes or tables" in refused("flood", "a.gpkg")
    Path("a.gpkg").write_bytes(Path("a.gpkg").read_bytes()[:-100])
    assert "it is truncated" in refused("flood", "a.gpkg")


def test_shapefiles_in_a_zip_and_a_folder(refused):
    Path("farm").mkdir()
    assert "no tiles or slices" in refused("flood", "farm")
    with zipfile.ZipFile("a.zip", "w") as archive:
        for suffix in ("shp", "shx", "dbf"):
            Path(f"farm/a.{suffix}").write_text("shapes")
            archive.write(f"farm/a.{suffix}")
    assert "of shapes" in refused("flood", "a.zip")
    assert "of shapes" in refused("flood", "farm")


def test_points_that_pass_for_a_grid():
    Path("a.csv").write_text("x,y\n1.5,2\n3,4\n")
    with pytest.warns(gf.InputWarning, match="looks like a table with the columns 'x,y'"):
        gf.io.read("a.csv")


def test_only_a_file_that_is_cut_is_asked_if_it_is_whole(save, refused):
    Path("a.dat").write_bytes(bytes(range(256)))
    assert "whole" not in refused("flood", "a.dat")
    Path("N00E000.hgt").write_bytes(bytes(range(256)))
    assert "is it whole?" in refused("flood", "N00E000.hgt")
    save("a.tif", np.ones((99, 99))).write_bytes(Path("a.tif").read_bytes()[:-999])
    assert "is it whole?" in refused("flood", "a.tif")


@pytest.mark.parametrize(
    ("given", "content", "part"),
    [
        ("a.shp", "", "a.dbf"),
        ("a.shp:a", "", "a.cpg"),
        ("A.SHP", "", "A.SHX"),
        ("a.asc.gz", "", "a.prj"),
        ("a.mhd", "NDims = 3\nElementDataFile = my cells.npy", "my cells.npy"),
        ("a.nhdr", "NRRD0004\r\ndata file: b.tif\r\n", "b.tif"),
        ("a.hdr", "", "a.img"),
    ],
)
def test_no_part_of_an_input_is_replaced(given, content, part):
    Path(given.partition(":")[0]).write_text(content)
    Path(part).touch()
    Path("link.csv").symlink_to(part)
    for output in (part, "link.csv"):
        with pytest.raises(gf.InputError, match="would change what is read"):
            gf.io.check_output(output, overwrite=True, inputs=[given])


def test_outputs_in_a_folder_of_tiles(save, refused, ask):
    Path("tiles/results").mkdir(parents=True)
    Path("hard.tif").hardlink_to(save("tiles/a.tif", GRID))
    Path("link.csv").symlink_to("tiles/a.tfw")
    Path("tiles/a.tfw").touch()
    assert "another name" in refused("flood", "tiles", "--curve", "link.csv", "--overwrite")
    flood = "flood", "tiles", "--at", 1, "--overwrite"
    for output in ("tiles/a.tif", "tiles/new.tif", "hard.tif"):
        assert "another name" in refused(*flood, "--out", output)
    for _ in range(2):
        ask(*flood, "--out", "tiles/results/a.tif", "--curve", "tiles/curve.csv")
    assert gf.io.read("tiles").values.tolist() == GRID.tolist()


@pytest.mark.parametrize("dtype", ["uint8", "int32", "float32", "float64"])
def test_geotiffs_have_no_predictor(dtype):
    gf.io.write_raster("a.tif", GRID.astype(dtype), PLACE)
    with tifffile.TiffFile("a.tif") as tiff:
        assert (tiff.pages.first.predictor, tiff.pages.first.compression) == (1, 8)


@pytest.mark.parametrize(
    ("name", "start", "kind"),
    [
        ("a.tif", b'<?xml version="1.0"?>\n<Error><Code>AccessDenied', "a server's error"),
        ("a.nc", b"<ows:ExceptionReport version='2'>", "a server's error"),
        ("a.tif", b'{"error":{"code":400}}', "a server's error"),
        ("a.npy", b"<html>", "a web page"),
        ("a.pkl", b"\x80\x04\x95\x0b\0\0\0", "a Python pickle"),
        ("a.mat", b"MATLAB 5.0 MAT-file\0\0", "a MATLAB file"),
        ("a.nii", b"\x1c\x02\0\0n+2\0\r\n\x1a\n", "a scan in NIfTI-2"),
        ("a.vtk", b"# vtk DataFile Version 3.0\n", "a VTK file"),
        ("a.tfw", b"10\n0\n0\n-10\n5\n5\n", "only the place of another file"),
    ],
)
def test_what_servers_and_other_tools_leave_is_named(tmp_path, name, start, kind):
    (tmp_path / name).write_bytes(start)
    with pytest.raises(gf.InputError, match=f"it is {kind}.*, where a raster was wanted"):
        gf.io.read(tmp_path / name)
