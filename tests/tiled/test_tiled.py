"""Drainage on Dask equals drainage in memory, however the raster is cut and wherever it runs."""

import os
import pickle
import resource
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import dask
import dask.array as da
import numpy as np
import pytest
import rasterio
import xarray as xr
from distributed import Client, LocalCluster
from hypothesis import given
from hypothesis import strategies as st

import gridfate as gf
from gridfate import grid, judge
from gridfate._compile import jit
from gridfate.io._target import Layout
from gridfate.io.rasters import zarr_writing

from support.compare import fewer

# Random codes make many two-cell loops.
pytestmark = pytest.mark.filterwarnings("ignore:.* looks wrong")

CODES = np.random.default_rng(5).choice([*range(1, 10)] * 3 + [255], (60, 70)).astype(np.uint8)


def assert_same(tiled, whole, weights=None):
    assert (tiled.count, tiled.longest_path) == (whole.count, whole.longest_path)
    assert tiled.sinks.dtype == whole.sinks.dtype
    assert tiled.sinks.tolist() == whole.sinks.tolist()
    lazy = [tiled.labels, tiled.steps, tiled.accumulation()]
    expected = [whole.labels, whole.steps, whole.accumulation()]
    for array, found, wanted in zip(lazy, dask.compute(*lazy), expected, strict=True):
        assert isinstance(array, da.Array)
        assert array.dtype == found.dtype == wanted.dtype
        assert np.array_equal(found, wanted)
    if weights is not None:
        assert np.allclose(tiled.accumulation(weights), whole.accumulation(np.asarray(weights)))
        assert np.allclose(tiled.totals(weights), whole.totals(np.asarray(weights)))


def ragged(random, shape):
    cuts = (
        np.flatnonzero(random.random(size - 1) < random.choice([0.15, 0.4, 1])) for size in shape
    )
    return tuple(
        tuple(np.diff([0, *(c + 1), n]).tolist()) for c, n in zip(cuts, shape, strict=True)
    )


@fewer(3)
@given(st.integers(0, 2**32), st.sampled_from(["ldd", "grass", "loop"]), st.booleans())
def test_any_chunking(mode, seed, kind, south_up):
    random = np.random.default_rng(seed)
    shape = tuple(random.integers(1, 9, 2))
    options = {"encoding": kind, "nodata": 99, "south_up": south_up}
    codes = random.choice([*range(1, 9)] * 4 + [99, 9 if kind == "ldd" else -2], shape)
    if kind == "loop":  # One loop through every tile, which a few changes cut into tails.
        text = judge.generate("piper", shape="huge-loop", size=int(random.integers(2, 9)))
        codes, options = np.array([list(row) for row in text.split()[2:]]), {}
        codes[random.random(codes.shape) < 0.05] = "U"
    options["wrap"] = [(), (), 0, 1, (0, 1)][random.integers(5)]
    chunks = ragged(random, codes.shape)
    tiled, whole = gf.drain(da.from_array(codes, chunks), **options), gf.drain(codes, **options)
    weights = random.random(codes.shape)
    with dask.config.set(scheduler="synchronous"):
        assert_same(tiled, whole, da.from_array(weights, 3) if south_up else weights)
        for cell in random.permutation(np.argwhere(whole.labels))[:2]:
            assert np.array_equal(tiled.path(cell), whole.path(cell))
            assert np.array_equal(tiled.catchment(cell).compute(), whole.catchment(cell))


def test_a_river_that_winds_across_every_seam_is_read_twice():
    letters = np.array(
        [list(row) for row in judge.generate("piper", shape="tail", size=64).split()[2:]]
    )
    letters[-1, 0], reads = "D", []

    def read(block):
        reads.append(1)
        return block

    walks = gf.drain(da.from_array(letters, 16).map_blocks(read, meta=letters[:0, :0]))
    assert (repr(walks), reads) == ("Drainage(shape=(64, 64), tiles=16)", [])
    assert walks.accumulation().max().compute() == 4096
    assert len(reads) == 2 * 16


def test_wide_indices_masks_scalars_xarray_and_pickles(monkeypatch):
    monkeypatch.setattr(jit, "mode", "never")
    monkeypatch.setattr(grid, "INT32_CELLS", 1000)  # Tiles stay narrow; the whole does not.
    masked = np.ma.masked_equal(CODES, 3)
    tiled = gf.drain(da.from_array(masked, ((25, 0, 35), (30, 40)), asarray=False), encoding="ldd")
    assert_same(pickle.loads(pickle.dumps(tiled)), gf.drain(masked, encoding="ldd"), 2)
    assert tiled.labels.dtype == np.int64
    wrapped = xr.DataArray(CODES).chunk(25)
    assert_same(gf.drain(wrapped, encoding="ldd"), gf.drain(CODES, encoding="ldd"))


def test_refusals():
    for job in (gf.erode, gf.grow, gf.shrink, gf.grow_points):
        with pytest.raises(gf.InputError, match="needs the whole grid in memory"):
            job(xr.DataArray(da.ones((10**6, 10**6), chunks=10**5)))
    with pytest.raises(gf.InputError, match="never guessed"):
        gf.drain(da.ones((4, 4)))
    codes = CODES.copy()
    codes[44, 55] = 77
    with pytest.raises(gf.InputError, match="77 at row 44, column 55"):
        _ = gf.drain(da.from_array(codes, 20), encoding="ldd").count


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("rhine_d8.tif", "merit"),
        ("pysheds_dir.asc", "esri"),
        ("lisflood_ldd_eu.map", "ldd"),
        ("lisflood_ldd_sa.nc", "ldd"),
    ],
)
def test_real_rasters(shared, name, encoding):
    tiled, whole = (gf.io.read(shared / "data" / name, chunks=size).values for size in (157, None))
    assert_same(gf.drain(tiled, encoding=encoding), gf.drain(whole, encoding=encoding))


@pytest.mark.parametrize("layer", ["labels", "steps", "accumulation", "catchment"])
@pytest.mark.parametrize("suffix", [".tif", ".zarr"])
def test_the_command_gives_the_same_files(save, ask, layer, suffix):
    place = {"crs": "EPSG:4326", "transform": rasterio.Affine(0.5, 0, 5, 0, -0.5, 70)}
    given = [save("ldd.tif", CODES, nodata=255, **place), "--encoding", "ldd", "--layer", layer]

    def results(name, *options):
        outputs = ["--out", name + suffix, "--repair", f"{name}-mended{suffix}"]
        facts = ask("drain", *given, "--catchment", "30,30", *outputs, *options)
        rasters = [gf.io.read(path) for path in outputs[1::2]]
        areas = [row.pop("area") for row in facts["main_basins"]]
        return (
            facts,
            [(r.values.tolist(), r.georef.transform, r.georef.geographic) for r in rasters],
            areas,
        )

    whole, tiled = results("whole"), results("tiled", "--chunks", 25)
    assert whole[:2] == tiled[:2]
    assert whole[2] == pytest.approx(tiled[2])
    assert suffix != ".tif" or Path("tiled.tif").read_bytes()[:3] == b"II+"  # BigTIFF.


@pytest.mark.filterwarnings("ignore:Consolidated metadata")
def test_mosaics_and_groups_from_xarray(save, ask, refused):
    save("west.tif", CODES[:, :30])
    save("east.tif", CODES[:, 30:])
    sources = "".join(
        f'<SimpleSource><SourceFilename relativeToVRT="1">{name}.tif</SourceFilename>'
        f'<SrcRect xOff="0" yOff="0" xSize="{size}" ySize="60"/>'
        f'<DstRect xOff="{left}" yOff="0" xSize="{size}" ySize="60"/></SimpleSource>'
        for name, left, size in (("west", 0, 30), ("east", 30, 40))
    )
    Path("both.vrt").write_text(
        '<VRTDataset rasterXSize="70" rasterYSize="60">'
        f'<VRTRasterBand dataType="Byte" band="1">{sources}</VRTRasterBand></VRTDataset>'
    )
    south_up = {"y": np.arange(60.0), "x": np.arange(70.0)}
    xr.Dataset({"ldd": (("y", "x"), CODES[::-1])}, south_up).to_zarr("group.zarr")
    expected = gf.drain(CODES, encoding="ldd")
    for name in ("both.vrt", "group.zarr"):
        facts = ask("drain", name, "--encoding", "ldd", "--chunks", 32, "--plot", f"{name}.png")
        assert (facts["count"], facts["largest"]) == (expected.count, expected.sinks["size"].max())
    assert "These fit" in refused("drain", "both.vrt", "--chunks", 32)
    Path("both.vrt").write_text(Path("both.vrt").read_text().replace('"70"', '"2000000000"'))
    assert "--chunks 4096" in refused("drain", "both.vrt", "--encoding", "ldd")


@pytest.mark.parametrize("name", ["out.tif", "out.zarr"])
def test_a_failed_run_leaves_nothing(tmp_path, name):
    def fail_late(block, block_id=None):
        if block_id == (5, 0):
            raise RuntimeError("lost")
        return block

    values = da.ones((6000, 1000), "i4", chunks=1000).map_blocks(fail_late, dtype="i4")
    with pytest.raises(RuntimeError, match="lost"):
        gf.io.write_raster(tmp_path / name, values)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("options", [[], ["--chunks", "256"]])
def test_a_full_disk_leaves_nothing(tmp_path, options):
    def small_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    np.save(tmp_path / "ldd.npy", np.random.default_rng(0).integers(1, 10, (300, 300)))
    command = [sys.executable, "-B", "-m", "gridfate", "drain", "ldd.npy", "--encoding", "ldd"]
    done = subprocess.run(
        [*command, "--out", "out.tif", *options],
        cwd=tmp_path,
        env=os.environ | {"GRIDFATE_JIT": "never"},
        preexec_fn=small_disk,
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.splitlines()[-1].startswith("error: out.tif: ")
    assert [path.name for path in tmp_path.iterdir()] == ["ldd.npy"]


@pytest.fixture
def cluster():
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **options) as started:
        yield started


def test_the_command_on_a_cluster(cluster, save, ask):
    given = ["drain", save("ldd.tif", CODES), "--encoding", "ldd"]
    remote = ["--chunks", 16, "--scheduler", cluster.scheduler_address]
    assert ask(*given, *remote, "--out", "remote.tif") == ask(*given, "--out", "local.tif")
    assert gf.io.read("remote.tif").values.tolist() == gf.io.read("local.tif").values.tolist()
    assert cluster.scheduler.n_tasks > 20


def test_a_worker_killed_in_each_pass_changes_nothing(cluster, tmp_path):
    fuse = tmp_path / "fuse"

    def die_once(block, block_id=None):
        if block_id == (2, 2) and fuse.exists():
            fuse.unlink()
            os.kill(os.getpid(), signal.SIGKILL)
        return block

    source = da.from_array(CODES, 16).map_blocks(die_once, dtype=CODES.dtype)
    with Client(cluster):
        tiled, whole = gf.drain(source, encoding="ldd"), gf.drain(CODES, encoding="ldd")
        fuse.touch()
        assert tiled.count == whole.count
        assert not fuse.exists()
        fuse.touch()
        assert_same(tiled, whole, np.ones(CODES.shape))
        assert not fuse.exists()


def test_a_file_that_was_rewritten_is_read_anew(cluster, save):
    with Client(cluster):
        old = gf.io.read(save("ldd.tif", CODES), chunks=30).values.persist()
        assert old.compute().tolist() == CODES.tolist()
        new = gf.io.read(save("ldd.tif", CODES[::-1]), chunks=30).values
        assert new.compute().tolist() == CODES[::-1].tolist()


def test_a_failed_zarr_is_not_made_anew_by_a_slow_task(tmp_path):
    started, failed = threading.Event(), threading.Event()

    def fail_or_wait(block, block_id=None):
        if block_id == (0, 0):
            started.wait(5)
            raise RuntimeError("lost")
        started.set()
        failed.wait(5)
        return block

    values = da.ones((4, 2), "i4", chunks=2).map_blocks(fail_or_wait, dtype="i4")
    with ThreadPoolExecutor(2) as pool, dask.config.set(pool=pool):
        with pytest.raises(RuntimeError, match="lost"):
            gf.io.write_raster(tmp_path / "out.zarr", values)
        failed.set()
    assert list(tmp_path.iterdir()) == []


def test_masked_bytes_travel_between_workers(cluster, tmp_path):
    def mask(block):
        return np.ma.MaskedArray(block, block == 3)  # Its fill value is 999999.

    with Client(cluster):
        codes = da.from_array(CODES, 7).map_blocks(mask).rechunk(25)
        assert gf.drain(codes, encoding="ldd").count == gf.drain(mask(CODES), encoding="ldd").count
        gf.io.write_raster(tmp_path / "codes.tif", codes, nodata=3)
    assert gf.io.read(tmp_path / "codes.tif").values.tolist() == mask(CODES).tolist()


@pytest.mark.parametrize("shared_disk", [True, False])
def test_workers_write_zarr_as_the_client_would(tmp_path, monkeypatch, shared_disk):
    def files(path):
        return {f.relative_to(path): f.read_bytes() for f in path.rglob("*") if f.is_file()}

    def put(path, chunks):
        writers.extend(threading.current_thread() for _ in chunks)
        original(path, chunks)

    values, writers, original = np.ma.masked_equal(CODES, 255), [], zarr_writing._put
    values[:25, :30] = np.ma.masked  # A chunk of only nodata is left out.
    layout = Layout(CODES.shape, CODES.dtype, (25, 30), None, 255, 255, True)
    whole = [(slice(None), slice(None), values.filled())]
    zarr_writing.write_zarr(tmp_path / "client.zarr", whole, layout)
    monkeypatch.setattr(zarr_writing, "_put", put)
    if not shared_disk:
        write, absent = zarr_writing._write_chunk, tmp_path / "absent"
        monkeypatch.setattr(zarr_writing, "_write_chunk", lambda _, *rest: write(absent, *rest))
    lazy = da.from_array(values, ((25, 10, 25), (9, 30, 1, 30)), asarray=False)
    gf.io.write_raster(tmp_path / "workers.zarr", lazy, nodata=255)
    assert files(tmp_path / "workers.zarr") == files(tmp_path / "client.zarr")
    assert [writer is not threading.main_thread() for writer in writers] == [shared_disk] * 8
