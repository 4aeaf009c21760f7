"""Rasters that are written a tile at a time, and what a failure leaves behind."""

import os
import resource
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import dask
import dask.array as da
import numpy as np
import pytest

import gridfate as gf
from gridfate.io._target import Layout
from gridfate.io.rasters import zarr_writing

from support.tiles import CODES

# Random codes make many two-cell loops.
pytestmark = pytest.mark.filterwarnings("ignore:.* looks wrong")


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


@pytest.mark.slow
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


@pytest.mark.slow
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
