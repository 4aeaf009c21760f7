"""Run every command of an installed gridfate, compiled, on grids whose answers are plain.

It needs only the package with its extras, so it can try a wheel on any Python and libraries.
The wheel's own kernels must do. With ``NUMBA_BOUNDSCHECK=1`` they do not fit, and Numba is tried.
"""

import json
import os
import shlex
import subprocess
import sys
import tempfile
from contextlib import chdir
from importlib.metadata import version
from pathlib import Path

import numpy as np
from distributed import Client, LocalCluster

import gridfate as gf
from gridfate.cli import COMMANDS

IS_PACKED = "NUMBA_BOUNDSCHECK" not in os.environ
SIDE = 800  # Enough for every job to leave the interpreter by itself.
EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
SHOWN = ("numpy", "numba", "click", "rasterio", "shapely", "matplotlib", "xarray", "dask", "zarr")

# Each command, a key of its JSON, and the value that follows from `write_inputs`.
RASTER_RUNS = [
    ("erode rooms.tif --events splits.geojson --out years.nc", "split_year", 3),
    ("grow seeds.tif --out years.tif --animate growth.gif --page growth.html", "merge_year", 100),
    ("flood dyke.tif --track water --between left right --plot dyke.png", "critical_time", 5),
    ("flood dyke.tif --sea left --at 4 --polygons sea.gpkg", "flooded", 399 * SIDE * 1e4),
    (
        "flood dyke.tif --sea left --edit wall.csv to=z --culverts wall.csv --compare --at 4,6 "
        "--places gauges.csv --out depths.nc --plot change.png --zoom gauges.csv --page sea.html",
        "initial_count",
        1,
    ),
    ("shrink rooms.tif --from 400,200 --write intrusion in.tif --plot in.png", "initial_count", 1),
    ("shrink rooms.tif --between 400,200 400,600 --out widths.zarr", "critical_time", 300),
    (
        "connect seeds.tif --project --within 30km --direct --write corridors ways.tif",
        "link_count",
        1,
    ),
    ("connect seeds.tif --layer reach --out reach.tif --links links.gpkg", "merge_distance", 2e4),
    ("route valley.tif --stream-area 5 --streams rivers.gpkg", "filled_cells", 1),
    ("route valley.tif --gauges gauges.csv --encoding esri --out d8.tif", "depression_count", 1),
    ("route gap.tif --fill-voids --carve --stream-area 5 --write hand hand.tif", "void_cells", 1),
    ("rain valley.tif --at 50 --places gauges.csv --ponds p.gpkg --plot p.png", "pond_count", 1),
    ("drain east.tif --encoding esri --basins basins.gpkg --page basins.html", "count", SIDE),
    ("drain east.tif --encoding esri --chunks 500 --out basins.zarr", "count", SIDE),
]
# Each of the judge's commands, and how its last line begins. They are made to compile.
JUDGE_RUNS = [
    (f"solve iceberg {shlex.quote(str(EXAMPLES / 'iceberg.txt'))}", "4"),
    (f"explain civilization {shlex.quote(str(EXAMPLES / 'civilization.txt'))}", "Answer: 3"),
    ("generate piper --suite suite --runs 3 --size 5", "Wrote 3 inputs and"),
    ("check piper --shape huge-loop --size 4 --runs 2 -- echo 1", "AC: 2 cases passed"),
]


def write_inputs() -> None:
    rows, cols = np.indices((SIDE, SIDE), np.int16)
    rooms = np.zeros((SIDE, SIDE), np.uint8)  # Two, and a passage that is 6 cells wide.
    rooms[1:-1, 1:390] = rooms[1:-1, 410:-1] = rooms[397:403, 390:410] = 1
    seeds = np.zeros((SIDE, SIDE), np.uint8)
    seeds[400, [300, 501]] = 1
    dyke = np.where(cols == 400, 5, 1).astype(np.float32)
    valley = 3 * np.abs(cols - 400) - rows
    valley[100, 400] -= 9  # One pit.
    east = np.ones((SIDE, SIDE), np.uint8)
    georef = gf.io.Georef((100, 0, 5e5, 0, -100, 5e6), "EPSG:32632")
    grids = {"rooms": rooms, "seeds": seeds, "dyke": dyke, "valley": valley, "east": east}
    grids["gap"] = np.ma.masked_where((rows == 300) & (cols == 400), valley)
    for name, grid in grids.items():
        gf.io.write_raster(f"{name}.tif", grid, georef)
    Path("wall.csv").write_text('WKT\n"LINESTRING Z (530000 4990000 1, 550000 4990000 1)"\n')
    Path("gauges.csv").write_text("name,lon,lat\nMill,9.1,45\n")


def run(command: str, **environment: str) -> str:
    """What a command prints. It must succeed, warn of nothing, and run compiled kernels."""
    words = [sys.executable, "-X", "importtime", "-m", "gridfate", *shlex.split(command)]
    done = subprocess.run(words, env=os.environ | environment, capture_output=True, text=True)
    said = [line for line in done.stderr.splitlines() if not line.startswith("import time:")]
    if done.returncode or any(line.startswith("warning:") for line in said):
        sys.exit("\n".join([f"gridfate {command} ended with {done.returncode}:", *said]))
    imported = {line.rpartition(" ")[2] for line in done.stderr.splitlines()}
    check_modules(f"gridfate {command}", imported)
    return done.stdout


def check_modules(process: str, imported: set[str]) -> None:
    if "llvmlite" not in imported:
        sys.exit(f"{process} ran no compiled kernel")
    if "numba" in imported and IS_PACKED:
        sys.exit(f"{process} needed a kernel that the wheel lacks")


def run_on_a_worker() -> None:
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=1, **local) as cluster, Client(cluster) as client:
        rivers = gf.route(gf.io.read("valley.tif", chunks=500))
        expected = gf.route(gf.io.read("valley.tif")).accumulation()
        if not np.array_equal(rivers.accumulation().compute(), expected):
            sys.exit("a Dask worker gave another accumulation")
        check_modules("a Dask worker", client.submit(lambda: set(sys.modules)).result())


def main() -> None:
    tried = {command.split()[0] for command, *_ in RASTER_RUNS + JUDGE_RUNS}
    if untried := set(COMMANDS) - tried:
        sys.exit(f"no run is listed for {', '.join(untried)}")
    write_inputs()
    for command, key, expected in RASTER_RUNS:
        found = json.loads(run(f"{command} --json"))[key]
        if (found["area"] if key == "flooded" else found) != expected:
            sys.exit(f"gridfate {command} gave {key} {found}, not {expected}")
    for command, expected in JUDGE_RUNS:
        printed = run(command, GRIDFATE_JIT="always").splitlines()[-1]
        if not printed.startswith(expected):
            sys.exit(f"gridfate {command} ended with {printed!r}, not {expected!r}")
    run_on_a_worker()
    libraries = ", ".join(f"{name} {version(name)}" for name in SHOWN)
    how = "from the wheel" if IS_PACKED else "compiled anew"
    python = sys.version.split()[0]
    print(f"All {len(tried)} commands ran {how} on Python {python}, with {libraries}.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        main()
