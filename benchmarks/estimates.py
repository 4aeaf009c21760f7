"""The memory that whole commands take, beside what their refusal says that they would."""

import re
import subprocess
import sys
import tempfile

import numpy as np

import gridfate as gf

import workloads
from measuring import heading, row

SIDES = 1000, 3000
MEASURED = """
import atexit, sys
from gridfate.cli import main
peak = lambda: open("/proc/self/status").read().split("VmHWM:")[1].split()[0]
atexit.register(lambda: print(peak(), file=sys.stderr))
main()
"""
STARVED = """
import psutil, types
from gridfate.cli import main
psutil.virtual_memory = lambda: types.SimpleNamespace(available=0)
main()
"""
GRIDS = {
    "noise": workloads.noise,
    "`float64` noise": lambda side: np.random.default_rng(0).random((side, side)),
    "terrain": workloads.terrain,
    "a checkerboard": lambda side: (
        workloads.noise(side) + np.indices((side, side), "f4").sum(0) % 2
    ),
    "rough ice": lambda side: np.maximum(workloads.noise(side) * 30_000 - 3000, 0).astype("i2"),
    "dense sources": lambda side: workloads.noise(side) < 0.25,
    "dense classes": lambda side: (workloads.noise(side) * 4 + 1).astype("u1"),
    "pits": lambda side: np.zeros((side, side), "u1"),
    "loops": lambda side: np.tile(np.uint8([1, 16]), (side, side // 2)),
}
CASES = [
    ("flood", "terrain", False),
    ("flood", "noise", False),
    ("flood --events e.csv", "noise", True),
    ("flood --from top --out o.tif", "`float64` noise", False),
    ("flood", "a checkerboard", False),
    ("flood --sea left --at 0.5 --curve c.csv --out o.tif", "noise", False),
    ("shrink --above 0.1 --between left right --out o.tif", "noise", False),
    ("erode", "rough ice", False),
    ("erode --rate 0.5 --layer heights --at 3 --out o.tif", "rough ice", False),
    ("grow", "dense sources", True),
    ("connect --out o.tif --layer reach", "dense sources", False),
    ("connect --cost grid.tif --select 1 --out o.tif --layer reach", "dense classes", False),
    ("drain --encoding esri", "pits", False),
    ("drain --encoding esri --out o.tif", "pits", True),
    ("drain --encoding esri --repair o.tif", "loops", False),
    ("drain --encoding esri --gauges 9,9 --snap 1 --stream-cells 1", "loops", False),
    ("route", "terrain", False),
    ("route", "noise", True),
    ("route --carve --stream-cells 99 --stage 1 --out o.tif", "noise", False),
    ("route --layer length --out o.tif", "`float64` noise", False),
    ("route --gauges 9,9 --snap 1 --stream-cells 99 --layer hand --out o.tif", "noise", True),
    ("rain --at 50 --out o.tif", "terrain", False),
    ("rain --at 50 --out o.tif", "noise", True),
]


def last_line(script, command, folder):
    arguments = [sys.executable, "-c", script, *command.split(), "grid.tif", "--overwrite"]
    return subprocess.run(
        arguments, cwd=folder, capture_output=True, text=True
    ).stderr.splitlines()[-1]


def run():
    heading("The memory estimate", "Command", "Grid", "Estimated", "Measured")
    for command, name, degrees in CASES:
        place = gf.io.Georef((1e-3, 0, 5, 0, -1e-3, 50), "EPSG:4326" if degrees else "EPSG:32632")
        peaks = []
        with tempfile.TemporaryDirectory() as folder:
            for side in (SIDES[0], *SIDES):  # The first run may compile.
                gf.io.write_raster(f"{folder}/grid.tif", GRIDS[name](side), place, overwrite=True)
                peaks.append(int(last_line(MEASURED, command, folder)) * 1024)
            [gigabytes] = re.findall(r"about ([\d.]+) GB", last_line(STARVED, command, folder))
        estimated = float(gigabytes) * 1e9 / SIDES[1] ** 2
        measured = (peaks[2] - peaks[1]) / (SIDES[1] ** 2 - SIDES[0] ** 2)
        row(f"`{command}`", name + ", in degrees" * degrees, f"{estimated:.0f}", f"{measured:.0f}")
