"""Whole processes: the judge inputs, starting up, `drain` and peak memory."""

import statistics
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

import gridfate as gf

import workloads
from measuring import BUILD, SHARED, duration, heading, input_file, insist, load, row

HERE = Path(__file__).parent
GRIDFATE = Path(sys.executable).with_name("gridfate")


def alternate(commands, source, runs):
    """The median seconds and the output of each command, run in turn."""
    seconds, outputs = [[] for _ in commands], []
    for _ in range(runs):
        outputs = []
        for times, command in zip(seconds, commands, strict=True):
            with source.open("rb") as stream:
                started = time.perf_counter()
                outputs.append(subprocess.check_output(command, stdin=stream))
                times.append(time.perf_counter() - started)
    return [statistics.median(times) for times in seconds], outputs


def largest_inputs():
    random = np.random.default_rng(0)
    origins = np.column_stack(np.divmod(random.choice(2000**2, 100_000, replace=False), 2000)) + 1
    np.savetxt(BUILD / "origins.txt", origins, "%d", header="2000 100000", comments="")
    arrows = random.choice(list("UDLR"), (1000, 1000))
    for rim, outward, inward in zip(
        (arrows[0], arrows[-1], *arrows.T[::999]), "UDLR", "DURL", strict=True
    ):
        rim[rim == outward] = inward
    (BUILD / "arrows.txt").write_text("\n".join(["1000 1000", *map("".join, arrows), ""]))
    if SHARED:
        yield "iceberg", "`late_split`", SHARED / "cases/iceberg/late_split.in"
    yield "civilization", "100,000 random origins", BUILD / "origins.txt"
    yield "piper_sets", "a million random arrows, beside a union-find", BUILD / "arrows.txt"
    yield "piper", "the same, beside marking walks", BUILD / "arrows.txt"


def judge():
    heading("The whole command", "Input", "`gridfate solve`", "Plain Python", "Ratio")
    for script, name, source in largest_inputs():
        problem = script.partition("_")[0]
        commands = [GRIDFATE, "solve", problem], [sys.executable, HERE / f"textbook/{script}.py"]
        (ours, plain), outputs = alternate(commands, source, 21 if script == "piper" else 5)
        insist(outputs[0] == outputs[1], problem)
        row(name, duration(ours), duration(plain), f"**{plain / ours:.1f}x**")

    heading("Starting up", "Example", "`gridfate solve`", "`import numpy`", "Ratio")
    for problem in ("iceberg", "civilization", "piper"):
        commands = [GRIDFATE, "solve", problem], [sys.executable, "-c", "import numpy"]
        (ours, bare), _ = alternate(commands, HERE.parent / f"examples/{problem}.txt", 15)
        row(problem, duration(ours), duration(bare), f"{ours / bare:.2f}x")


def drain():
    import rasterio

    heading("From a file to a file", "Job", "`gridfate drain`", "Rasterio and pyflwdir", "Ratio")
    source, ours, theirs = (BUILD / f"{name}.tif" for name in ("d8", "ours", "theirs"))
    place = gf.io.Georef((30, 0, 500_000, 0, -30, 5_000_000), "EPSG:32632")
    gf.io.write_raster(source, load(workloads.directions, 2048), place, overwrite=True)
    options = "--encoding", "esri", "--layer", "accumulation", "--overwrite", "--out", ours
    script = HERE / "textbook/accumulation.py"
    commands = [GRIDFATE, "drain", source, *options], [sys.executable, script, source, theirs]
    alternate(commands, source, 1)  # The peer compiles.
    (seconds, peer), _ = alternate(commands, source, 11)
    with rasterio.open(ours) as one, rasterio.open(theirs) as other:
        insist(np.array_equal(one.read(), other.read()), "accumulation")
    row("Accumulation, 2,048²", duration(seconds), duration(peer), f"**{peer / seconds:.1f}x**")


def python(code):
    script = f"import time, numpy as np, gridfate as gf\n{code}"
    return float(subprocess.check_output([sys.executable, "-Wignore", "-c", script]))


def memory():
    heading("Peak memory", "Job", "Bytes for each further cell")
    jobs = [
        ("erode: events", workloads.ice, "gf.erode(grid).events"),
        ("grow: events", workloads.sources, "gf.grow(grid).events"),
        ("flood: events", workloads.terrain, "gf.flood(grid).events"),
        (
            "drain: labels, accumulation",
            workloads.directions,
            "r = gf.drain(grid, encoding='merit'); r.labels, r.accumulation()",
        ),
    ]
    for name, make, job in jobs:
        row(name, f"{bytes_a_cell(make, job):.1f}")


def bytes_a_cell(make, job):
    """How the peak memory of some code grows with its `grid`."""
    # Unlike ru_maxrss, this mark is not inherited from the benchmark's own process.
    peak = "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    _, small, large = (
        python(f"grid = np.load({str(input_file(make, side))!r}); {job}; {peak}")
        for side in (2048, 2048, 4096)
    )
    return (large - small) * 1024 / (4096**2 - 2048**2)
