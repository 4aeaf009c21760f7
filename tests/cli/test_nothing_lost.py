"""No run replaces or removes what it reads, and every odd start or end gets one line."""

import gzip
import json
import os
import shutil
import signal
import stat
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest

import gridfate as gf

ICE = np.uint8([[9, 2, 9]])
GRIDFATE = [sys.executable, "-m", "gridfate"]


def everything():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def mosaic(name, source):
    cells = (
        f'<SimpleSource><SourceFilename relativeToVRT="1">{source}</SourceFilename></SimpleSource>'
    )
    band = f'<VRTRasterBand dataType="Byte" band="1">{cells}</VRTRasterBand>'
    Path(name).write_text(f'<VRTDataset rasterXSize="3" rasterYSize="1">{band}</VRTDataset>')


@pytest.fixture
def files(run, save):
    for name in ("ice.tif", "tile.tif", "old.tif"):
        save(name, ICE)
    mosaic("inner.vrt", "tile.tif")
    mosaic("outer.vrt", "inner.vrt")
    for name in ("o.zarr", "z.nc"):
        gf.io.write_raster(name, ICE)
    for name in ("o.zarr/in.tif", "old.tif.ovr", "new.tif.msk"):
        shutil.copy("ice.tif", name)
    with zipfile.ZipFile("o.zarr/a.zip", "w") as archive:
        archive.write("ice.tif")
    Path("soft.tif").symlink_to("ice.tif")
    Path("inside.tif").symlink_to("o.zarr/in.tif")
    Path("hard.tif").hardlink_to("ice.tif")
    mosaic("z.vrt", 'NETCDF:"z.nc":grid')
    mosaic("far.txt", Path("tile.tif").absolute())
    Path("far.vrt.gz").write_bytes(gzip.compress(Path("far.txt").read_bytes()))
    with zipfile.ZipFile("far.zip", "w") as archive:
        archive.write("far.txt", "far.vrt")
    band = Path("inner.vrt").read_text().partition(">")[2].removesuffix("</VRTDataset>")
    mosaic("masked.vrt", "ice.tif")
    masked = Path("masked.vrt").read_text().replace("</VRTD", f"<MaskBand>{band}</MaskBand></VRTD")
    Path("masked.vrt").write_text(masked)
    Path("linked.zarr").mkdir()
    shutil.copy("o.zarr/zarr.json", "linked.zarr")
    Path("linked.zarr/c").symlink_to("../o.zarr/c")


@pytest.mark.parametrize(
    "arguments",
    [
        "inner.vrt --out tile.tif",
        "outer.vrt --out tile.tif",
        "ice.tif --rate outer.vrt --out tile.tif",
        "z.vrt --out z.nc",
        "NETCDF:z.nc --out z.nc",
        "masked.vrt --out tile.tif",
        "far.txt --out tile.tif",
        "far.vrt.gz --out tile.tif",
        "far.zip --out tile.tif",
        "/vsisubfile/0,ice.tif --out ice.tif",
        "linked.zarr --out o.zarr",
        'NETCDF:"z.nc":grid --out z.nc',
        "GTIFF_DIR:1:ice.tif --out ice.tif",
        "o.zarr/in.tif --out o.zarr",
        "inside.tif --out o.zarr",
        "/vsizip/o.zarr/a.zip/ice.tif --out o.zarr",
        "o.zarr --out o.zarr/new.tif",
        "ice.tif --walls old.tif.ovr --out old.tif",
        "soft.tif --out ice.tif",
        "ice.tif --out soft.tif",
        "ice.tif --out hard.tif",
    ],
)
def test_no_input_is_replaced(files, refused, arguments):
    before = everything()
    assert "another name" in refused("erode", *arguments.split(), "--overwrite")
    assert everything() == before


def test_no_output_replaces_another(files, refused):
    assert "--out too" in refused(
        "erode", "ice.tif", "--out", "o.zarr", "--events", "o.zarr/a.csv", "--overwrite"
    )


def test_a_redirected_input_is_not_replaced(tmp_path):
    np.save(tmp_path / "ice.npy", ICE)
    with (tmp_path / "ice.npy").open() as source:
        command = [*GRIDFATE, "erode", "-", "--out", "ice.npy", "--overwrite"]
        assert subprocess.run(command, stdin=source, cwd=tmp_path).returncode == 2
    assert np.load(tmp_path / "ice.npy").tolist() == ICE.tolist()


def test_sidecars_stay_if_no_file_is_replaced(files, run):
    result = run("erode", "ice.tif", "--walls", "new.tif.msk", "--out", "new.tif")
    assert (result.exit_code, Path("new.tif.msk").read_bytes()) == (0, Path("ice.tif").read_bytes())
    assert "warning: new.tif.msk was there before" in result.stderr


def test_through_a_link_sidecars_go_and_permissions_stay(files, ask):
    Path("link.tif").symlink_to("old.tif")
    Path("link.tif.aux.xml").write_text("<PAMDataset/>")
    Path("old.tif").chmod(0o640)
    ask("erode", "ice.tif", "--out", "link.tif", "--overwrite")
    assert sorted(map(str, [*Path().glob("old*"), *Path().glob("link.*")])) == [
        "link.tif",
        "old.tif",
    ]
    assert (Path("link.tif").is_symlink(), stat.S_IMODE(Path("old.tif").stat().st_mode)) == (
        True,
        0o640,
    )
    assert gf.io.read("old.tif").values.tolist() == [[3, 1, 3]]


@pytest.mark.parametrize(
    "arguments",
    ["a.tif", "ice.tif --out a.tif", "ice.tif --out a.tif/b.tif", "ice.tif --walls a.tif"],
)
def test_a_loop_of_links(files, refused, arguments):
    Path("a.tif").symlink_to("b.tif")
    Path("b.tif").symlink_to("a.tif")
    assert "symbolic links" in refused("erode", *arguments.split())


@pytest.mark.parametrize("name", ["ice.tif", "z.nc"])
def test_a_name_that_is_not_utf8(files, refused, name):
    odd = Path(name).rename(os.fsdecode(b"\xff") + name)
    assert "UTF-8" in refused("erode", odd)


@pytest.mark.parametrize("arguments", ["erode -", "grow - --points", "solve piper"])
@pytest.mark.slow
def test_a_closed_standard_input(arguments):
    done = subprocess.run(
        [*GRIDFATE, *arguments.split()],
        preexec_fn=lambda: os.close(0),
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stderr) == (2, "error: standard input: it is closed\n")


@pytest.mark.parametrize(
    ("name", "inherited", "code", "left"),
    [
        ("SIGHUP", "SIG_DFL", 130, []),
        ("SIGTERM", "SIG_DFL", 130, []),
        ("SIGHUP", "SIG_IGN", 0, ["out.npy"]),
    ],
)
@pytest.mark.slow
def test_a_signal_while_writing(tmp_path, name, inherited, code, left):
    script = f"""
import os, signal
from gridfate.cli import main
os.fsync = lambda _: signal.raise_signal(signal.{name})
main()
"""
    done = subprocess.run(
        [sys.executable, "-c", script, "erode", "-", "--out", "out.npy"],
        input=b"9 2 9",
        cwd=tmp_path,
        preexec_fn=lambda: signal.signal(signal.SIGHUP, getattr(signal, inherited)),
    )
    assert (done.returncode, [path.name for path in tmp_path.iterdir()]) == (code, left)


def test_answers_are_right_with_numba_switched_off():
    code = "import gridfate as gf; print(gf.erode([[100, 100, 100]] * 3).melt_year[1].tolist())"
    settings = {"NUMBA_DISABLE_JIT": "1", "GRIDFATE_JIT": "always"}
    printed = subprocess.check_output(
        [sys.executable, "-c", code], env=os.environ | settings, text=True
    )
    assert printed == f"{gf.erode([[100, 100, 100]] * 3).melt_year[1].tolist()}\n"


def test_a_tile_index_hides_its_tiles_so_nothing_is_replaced(files, refused, ask):
    corners = [[5e5, 5e6], [500_300, 5e6], [500_300, 4_999_900], [5e5, 4_999_900], [5e5, 5e6]]
    outline = {"type": "Polygon", "coordinates": [corners]}
    tile = {"type": "Feature", "geometry": outline, "properties": {"location": "tile.tif"}}
    system = {"type": "name", "properties": {"name": "EPSG:32632"}}
    index = {"type": "FeatureCollection", "crs": system, "features": [tile]}
    Path("index.geojson").write_text(json.dumps(index))
    command = ["erode", "GTI:index.geojson", "--overwrite", "--out"]
    assert "cannot be listed" in refused(*command, "tile.tif")
    assert ask(*command, "fresh.tif")["split_year"] == 1
