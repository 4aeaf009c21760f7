"""What ``gridfate flood`` says of a list of places."""

from collections import Counter
from pathlib import Path

import numpy as np

from gridfate import io
from gridfate.cli import summary
from gridfate.cli.job import Job
from gridfate.cli.terminal import printable
from gridfate.errors import plural
from gridfate.grid import AXES, Array

MOST_LISTED = 10
LONGEST_NAME = 30
STATES = ("flooded", "partly flooded", "cut off", "dry")


def report_places(
    job: Job, rows: Array, places: "io.Places", at: float | None, path: str | None
) -> None:
    """`rows` are those of `Flooding.report`."""
    known = ~np.isnan(rows["ground"])
    tally = Counter(note.split("; ")[-1] for note in rows["note"][~known])
    if at is not None:
        states = Counter(rows["state"][known])
        tally = Counter({state: states[state] for state in STATES}) + tally
    counts = ", ".join(f"{count:,} {state}" for state, count in tally.items())
    then = "" if at is None else f" at level {at}"
    job.lines.append(f"{plural(len(rows), 'place')}{then}" + (f": {counts}." if counts else "."))
    if known.any():
        job.tables += _first_affected(rows, places.names, np.flatnonzero(known))
    if job.answering.json:
        job.facts["places"] = io.records(rows)
    in_text = path is not None and Path(path).suffix.lower() == ".csv"
    job.write.table(path, lambda: rows, job.raster.georef, lambda: None if in_text else places)


def _first_affected(rows: Array, names: list[str], known: Array) -> list[str]:
    titles = rows.dtype.names or ()
    first = rows["flood_level"]
    if "cut_off_level" in titles:  # Places that are always cut off are not listed first.
        cut_off = rows["cut_off_level"]
        first = np.fmin(first, np.where(cut_off == -np.inf, np.inf, cut_off))
    chosen = known[np.argsort(first[known], kind="stable")[:MOST_LISTED]]
    shown = rows[chosen]
    columns = {"place": [printable(names[at])[:LONGEST_NAME] for at in chosen]}
    columns["ground"] = [f"{height:.7g}" for height in shown["ground"]]
    for heading, level, cell in (
        ("floods", "flood_level", "spill"),
        ("cut off", "cut_off_level", "neck"),
    ):
        if level in titles:
            words = {np.inf: "never", -np.inf: "always"}
            columns[heading] = [words.get(value, f"{value:.7g}") for value in shown[level]]
        if axes := [f"{cell}_{axis}" for axis in AXES if f"{cell}_{axis}" in titles]:
            found = shown[axes].tolist()
            columns[cell] = ["" if None in where else ",".join(map(str, where)) for where in found]
    some = "The first places" if len(known) > MOST_LISTED else "Places"
    return summary.tabulate(f"{some} to be affected, with the levels and the cells:", columns)
