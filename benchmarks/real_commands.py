"""Whole commands on real rasters, from their first run after an install, beside peers' scripts."""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import rasterio

import gridfate as gf
from gridfate._compile import PACKED

from commands import GRIDFATE, HERE
from measuring import BUILD, SHARED, duration, heading, insist, row

TRIALS = 7
# Each peer's script and its library, and our command with the name of its output.
JOBS = {
    ("glacier", "OpenCV"): "erode hintereisferner_thickness.tif --curve ice.csv",
    ("water", "GUDHI"): "flood dem_Columbia.tif --track water --connectivity 8 --curve water.csv",
    ("pores", "edt"): "shrink berea_100_to_300.npz --band im --volume --out radii.npy",
    ("reach", "SciPy"): "connect graphab_landscape.tif --select 1 --spacing 1 --layer reach"
    " --out reach.tif",
    ("rivers", "TopoToolbox"): "route dem_Columbia.tif --layer accumulation --out rivers.tif",
    ("accumulation", "pyflwdir"): "drain rhine_d8.tif --encoding merit --layer accumulation"
    " --out rhine.tif",
}


def seconds(command, **environment):
    started = time.perf_counter()
    settings = os.environ | environment
    subprocess.run(command, cwd=SHARED / "data", env=settings, capture_output=True, check=True)
    return time.perf_counter() - started


def in_new_install(command, runs, without=()):
    """The seconds of each run of a copy of the package that has never run, with an empty cache."""
    with tempfile.TemporaryDirectory() as folder:
        left_out = shutil.ignore_patterns(*without)
        shutil.copytree(Path(gf.__file__).parent, Path(folder, "gridfate"), ignore=left_out)
        return [seconds(command, PYTHONPATH=folder, NUMBA_CACHE_DIR=folder) for _ in range(runs)]


def values(path):
    if path.suffix == ".csv":
        return np.loadtxt(path, delimiter=",", skiprows=1, usecols=(0, 1))
    if path.suffix == ".npy":
        return np.load(path)
    with rasterio.open(path) as source:
        return np.maximum(source.read(1), 0)  # Marks of nodata are negative, or 0.


def agree(script, ours, theirs):
    if script == "rivers":  # TopoToolbox carves, so only the largest basin can be compared.
        return abs(ours.max() / theirs.max() - 1) < 0.02
    return ours.shape == theirs.shape and np.allclose(ours, theirs, rtol=1e-6)


def run():
    if SHARED is None:
        print("\nGRIDFATE_SHARED is not set, so the commands on real rasters are left out.")
        return
    if not PACKED.is_dir():
        raise SystemExit("this gridfate is not from a wheel: run `make bench`")
    times = "First run", "Second", "First over second", "Peer's script", "Ratio", "With no wheel"
    heading("Whole commands on real rasters", "Command", *times)
    for (script, library), words in JOBS.items():
        job, raster, *options, output = words.split()
        ours, theirs = BUILD / output, BUILD / f"theirs-{output}"
        command = [GRIDFATE, job, raster, *options, ours, "--overwrite"]
        peer = [sys.executable, HERE / f"textbook/{script}.py", raster, theirs]
        seconds(peer)  # It may compile.
        trials = [(*in_new_install(command, 2), seconds(peer)) for _ in range(TRIALS)]
        first, second, peers = map(statistics.median, zip(*trials, strict=True))
        insist(agree(script, values(ours), values(theirs)), job)
        (compiling,) = in_new_install(command, 1, without=[PACKED.name])
        own = duration(first), duration(second), f"{first / second:.2f}x"
        beside = f"{library} {duration(peers)}", f"**{peers / first:.1f}x**"
        row(f"`{job} {raster}`", *own, *beside, duration(compiling))
