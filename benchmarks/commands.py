"""Whole processes: the judge inputs, starting up, first compilation and peak memory."""

import compileall
import os
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np

import gridfate as gf

import workloads
from measuring import BUILD, SHARED, duration, heading, input_file, insist, load, row, timed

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
    # As an install does. Without bytecode every run would compile the package's source again.
    compileall.compile_dir(Path(gf.__file__).parent, quiet=1)
    for script, name, source in largest_inputs():
        problem = script.partition("_")[0]
        commands = [GRIDFATE, "solve", problem], [sys.executable, HERE / f"textbook/{script}.py"]
        (ours, plain), outputs = alternate(commands, source, 5)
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
    compileall.compile_dir(Path(gf.__file__).parent, quiet=1)
    source, ours, theirs = (BUILD / f"{name}.tif" for name in ("d8", "ours", "theirs"))
    place = gf.io.Georef((30, 0, 500_000, 0, -30, 5_000_000), "EPSG:32632")
    gf.io.write_raster(source, load(workloads.directions, 2048), place, overwrite=True)
    options = "--encoding", "esri", "--layer", "accumulation", "--overwrite", "--out", ours
    script = HERE / "textbook/accumulation.py"
    commands = [GRIDFATE, "drain", source, *options], [sys.executable, script, source, theirs]
    alternate(commands, source, 1)  # Both sides compile.
    (seconds, peer), _ = alternate(commands, source, 5)
    with rasterio.open(ours) as one, rasterio.open(theirs) as other:
        insist(np.array_equal(one.read(), other.read()), "accumulation")
    row("Accumulation, 2,048²", duration(seconds), duration(peer), f"**{peer / seconds:.1f}x**")


def python(code, **environment):
    script = f"import time, numpy as np, gridfate as gf\n{code}"
    return float(
        subprocess.check_output(
            [sys.executable, "-Wignore", "-c", script], env=os.environ | environment
        )
    )


def compilation():
    heading("First run", "Job, with every member", "Empty cache", "Warm cache")
    history = "r.counts, r.events, r.labels_at(1), r.critical_times((1, 1))"
    patches = "g = r.graph(9); r.reach, r.path(1, 9), g.lines, g.iic, g.importance, r.linkage()"
    jobs = {
        "erode": f"r = gf.erode(grid); {history}",
        "grow": f"r = gf.grow(grid == 1); {history}, r.owner, gf.grow(grid, nodata=2)",
        "flood": f"r = gf.flood(grid); {history}",
        "connect": f"r = gf.connect(grid == 1); {patches}",
        "connect, by cost": f"r = gf.connect(grid == 1, cost=grid); {patches}",
        "shrink": f"r = gf.shrink(grid > 1); {history}, r.clearance",
        "shrink, a wrapped volume": "r = gf.shrink(grid.reshape(4, 25, 25) > 1, wrap=0); "
        "r.counts, r.events, r.neck('front', 'back'), r.wrapping_time(0)",
        "route": "r = gf.route(grid); r.depressions, r.upstream_area, r.streams(9).order",
        "drain": "r = gf.drain(grid, encoding='ldd'); r.sinks, r.labels, r.steps, r.path((1, 1))",
    }
    for name, job in jobs.items():
        code = "grid = np.random.default_rng(0).integers(1, 10, (50, 50)); t = time.time()\n"
        code += f"{job}\nprint(time.time() - t)"
        with tempfile.TemporaryDirectory() as cache:
            runs = [python(code, GRIDFATE_JIT="always", NUMBA_CACHE_DIR=cache) for _ in range(2)]
        row(name, *map(duration, runs))
    first_commands()


def first_commands():
    heading("First run of a command", "Command", "Empty cache", "Warm cache")
    source = BUILD / "small.npy"
    np.save(source, np.random.default_rng(0).integers(1, 10, (50, 50)))
    for words in (
        "erode",
        "grow --select 1",
        "flood --sea left --at 5",
        "shrink --above 1 --between left right",
        "connect --select 1 --within 9",
        f"connect --select 1 --within 9 --cost {source.name}",
        "route --stream-cells 9",
        "drain --encoding ldd",
    ):
        with tempfile.TemporaryDirectory() as cache:
            settings = os.environ | {"GRIDFATE_JIT": "always", "NUMBA_CACHE_DIR": cache}
            options = {"cwd": BUILD, "env": settings, "capture_output": True, "check": True}
            command = partial(subprocess.run, [GRIDFATE, *words.split(), source], **options)
            row(f"`{words}`", *(duration(timed(command, runs=1)[0]) for _ in range(2)))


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
