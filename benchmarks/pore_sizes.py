"""Local thickness and intrusion beside PoreSpy, and how their time grows with the pores."""

import subprocess
import sys
from pathlib import Path

import numpy as np

import gridfate as gf

from distances import smooth
from measuring import SHARED, duration, heading, input_file, load, row, timed
from peers import compare

PEAK = """
import sys, numpy, gridfate as gf
def peak(): return 1024 * int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
def job(mask): return {}
mask = numpy.load(sys.argv[1])
mask = mask["im"] if sys.argv[1].endswith("npz") else mask
job(mask[:100, :100, :100])
before = 1024 * int(open("/proc/self/status").read().split("VmRSS:")[1].split()[0])
job(mask)
print((peak() - before) / mask.size + 1)
"""
JOBS = {
    "`thickness`": "gf.shrink(mask).thickness",
    "`intrusion`": "gf.shrink(mask).intrusion('front')",
}


def bytes_a_cell(job, path):
    arguments = [sys.executable, "-c", PEAK.format(job), path]
    return f"{float(subprocess.check_output(arguments, cwd=Path(__file__).parent)):.0f}"


def spheres(side, radius):
    """Overlapping spheres at random places, which fill about a third of a cube."""
    random, mask = np.random.default_rng(0), np.zeros((side,) * 3, bool)
    for centre in random.uniform(0, side, (round(0.1 * (side / radius) ** 3), 3)):
        box = tuple(
            slice(max(int(at - radius), 0), min(int(at + radius) + 2, side)) for at in centre
        )
        squared = sum((along - at) ** 2 for along, at in zip(np.ogrid[box], centre, strict=True))
        mask[box] |= squared < radius**2
    return mask


def narrow(side):
    return spheres(side, 5)


def wide(side):
    return spheres(side, 100)


def winding(side):
    return smooth((side,) * 3, 45, 0.4)


def drained(mask):
    import porespy

    inlet = np.zeros_like(mask)
    inlet[0] = True
    return porespy.simulations.drainage(mask, inlets=inlet, steps=None).im_seq


def run():
    if SHARED is not None:
        import porespy

        path = SHARED / "data/berea_100_to_300.npz"
        mask = np.load(path)["im"]
        heading("Pore sizes of Berea", "Job", "gridfate", "PoreSpy", "Ratio", "Bytes a cell")
        peers = (
            # It rounds radii down to whole cells.
            (porespy.filters.local_thickness, lambda a, b: 0 < (a - b)[mask].mean() < 1),
            (drained, lambda a, b: np.mean((a > 0) == (b > 0)) > 0.99),
        )
        for (name, job), (peer, agree) in zip(JOBS.items(), peers, strict=True):
            both = (
                lambda job=job: eval(job, globals(), {"mask": mask}),
                lambda peer=peer: peer(mask),
            )
            ours, theirs, _ = compare(name, *both, agree)
            ratio = f"**{theirs / ours:.1f}x**"
            row(name, duration(ours), duration(theirs), ratio, bytes_a_cell(job, path))
    heading("Pores at 400³", "Pores", "Largest radius", *JOBS, "Bytes a cell")
    kinds = {
        "Spheres of radius 5": narrow,
        "Spheres of radius 100": wide,
        "Smooth channels": winding,
    }
    for name, make in kinds.items():
        names = {"gf": gf, "mask": load(make, 400)}
        widest = gf.shrink(names["mask"]).clearance.max()
        times = (duration(timed(lambda job=job: eval(job, names))[0]) for job in JOBS.values())  # noqa: B023
        row(name, f"{widest:.0f}", *times, bytes_a_cell(JOBS["`intrusion`"], input_file(make, 400)))
