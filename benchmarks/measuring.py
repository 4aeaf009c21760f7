"""Clocks, inputs kept on disk, and tables."""

import os
import statistics
import time
from pathlib import Path

import numpy as np

BUILD = Path(__file__).parents[1] / "build" / "bench"
SHARED = Path(os.environ["GRIDFATE_SHARED"]).resolve() if "GRIDFATE_SHARED" in os.environ else None


def input_file(make, side):
    """Some inputs take minutes to make, so each is made once."""
    path = BUILD / f"{make.__name__}-{side}.npy"
    if not path.exists():
        np.save(path.with_suffix(".part.npy"), make(side))
        path.with_suffix(".part.npy").rename(path)
    return path


def load(make, side):
    return np.load(input_file(make, side))


def timed(call, runs=9, patience=3.0):
    """The median seconds of a call, and its result. A slow call is repeated less."""
    seconds = []
    while len(seconds) < runs and sum(seconds) < patience:
        result = None  # Frees the last one off the clock.
        started = time.perf_counter()
        result = call()
        seconds.append(time.perf_counter() - started)
    return statistics.median(seconds), result


def insist(agreed, what):
    if not agreed:
        raise SystemExit(f"{what}: the two sides disagree")


def duration(seconds):
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def heading(title, *columns):
    print(f"\n### {title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
