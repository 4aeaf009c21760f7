"""Grids inside ``.gz``, ``.zip`` and ``.npz``."""

import gzip
import re
import zipfile
from pathlib import Path

import numpy as np
import pytest

import gridfate as gf

pytestmark = pytest.mark.usefixtures("in_empty_folder")


GRID = np.int16([[5, 2, 7], [5, 2, 7]])


@pytest.fixture(params=["tif", "asc", "bil", "nc", "npy", "csv"])
def name(request, save):
    """A grid in the folder, perhaps with files beside it."""
    name = f"grid.{request.param}"
    if request.param in ("nc", "npy"):
        gf.io.write_raster(name, GRID, gf.io.Georef((100, 0, 5e5, 0, -100, 5e6), "EPSG:32632"))
    elif request.param == "csv":
        np.savetxt(name, GRID, "%d", ",")
    else:
        save(name, GRID)
    return name


def pack(archive, *files):
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as target:
        for file in files:
            target.write(file, f"data/{file}")
            Path(file).unlink()
        target.writestr("data/README.txt", "1 2 3")
        target.writestr("__MACOSX/data/._grid.tif", "")


@pytest.mark.parametrize("chunks", [None, 2])
def test_zip(name, chunks):
    expected = gf.io.read(name)
    pack("a.zip", *Path().iterdir())
    raster = gf.io.read("a.zip", chunks=chunks)
    assert raster.window(slice(None), slice(None)).tolist() == GRID.tolist()
    assert raster.georef == expected.georef


@pytest.mark.parametrize("name", ["tif", "asc", "nc", "npy", "csv"], indirect=True)
def test_gzip_whole_cut_and_piped(name, refused, ask):
    expected, packed = gf.io.read(name), gzip.compress(Path(name).read_bytes())
    Path(name).rename(f"{name}.gz").write_bytes(packed)
    before = set(Path().iterdir())
    raster = gf.io.read(f"{name}.gz")
    assert (raster.values.tolist(), raster.georef) == (GRID.tolist(), expected.georef)
    assert set(Path().iterdir()) == before
    if name == "grid.tif":
        assert "must be read from a file" in refused("flood", "-", stdin=packed)
    else:
        assert ask("flood", "-", "--at", 2, stdin=packed)["count_at"] == 2
    Path(f"{name}.gz").write_bytes(packed[:-12])
    assert "is it whole?" in refused("flood", f"{name}.gz")


def test_one_of_several_members(save, refused):
    pack("a.zip", save("a.tif", GRID * 0).name, save("b.tif", [GRID * 0, GRID]).name)
    assert "--band: 1 (data/a.tif), 2 (data/b.tif)" in refused("flood", "a.zip")
    for path, band in [
        ("a.zip", "data/b.tif:2"),
        ("a.zip", "2:2"),
        ("/vsizip/a.zip/data/b.tif", 2),
    ]:
        assert gf.io.read(path, band=band).values.tolist() == GRID.tolist()
    assert "unpack the one" in refused("grow", "a.zip", "--points")


@pytest.mark.parametrize("write", [np.savez, np.savez_compressed])
def test_npz(write):
    write("one.npz", [GRID * 0, GRID])
    write("two.npz", bed=GRID * 0, ice=GRID)
    for name, band in [("one.npz", 2), ("two.npz", "ice"), ("two.npz", 2)]:
        assert gf.io.read(name, band=band).values.tolist() == GRID.tolist()
    with pytest.raises(gf.InputError, match=r"1 \(bed\), 2 \(ice\)"):
        gf.io.read("two.npz")


def test_packed_points():
    Path("a.csv.gz").write_bytes(gzip.compress(b"x,y\n1,2\n3,4\n"))
    assert gf.io.read_points("a.csv.gz").tolist() == [[1, 2], [3, 4]]


def test_a_grid_is_not_passed_over_for_its_name(save, refused):
    pack("a.zip", save("rights_of_way.tif", GRID).name, save("readme_dem.tif", GRID).name)
    assert "several members" in refused("flood", "a.zip")


@pytest.mark.parametrize("driver", ["ENVI", "EHdr"])
def test_raw_cells_that_were_cut_before_they_were_packed(save, refused, driver):
    path = save("grid.bil", GRID, driver=driver)
    path.write_bytes(path.read_bytes()[:-2])
    assert re.search("truncated|whole", refused("flood", path))
    pack("a.zip", *Path().iterdir())
    assert re.search("truncated|whole", refused("flood", "a.zip"))
