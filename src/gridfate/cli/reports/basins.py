"""The summary of a drainage's basins."""

import numpy as np

import gridfate as gf
from gridfate import io
from gridfate.cli import summary
from gridfate.cli.job import Job
from gridfate.cli.sizes import Sizes
from gridfate.errors import plural

KINDS = {"pit": "in a pit", "edge": "at the edge", "nodata": "at nodata", "loop": "in a loop"}


def report_basins(job: Job, walks: gf.Drainage, sinks: io.LazyTable, sizes: Sizes) -> None:
    georef, kinds, longest = walks.georef, walks.sink_counts, walks.longest_path
    main = sinks[walks.largest_basins(summary.MAIN_ROWS) - 1]
    loops = walks.largest_basins(2 * summary.MAIN_ROWS, "loop")
    hidden_loops = sinks[loops[~np.isin(loops, main["basin"])][: summary.MAIN_ROWS] - 1]
    largest = int(main["size"].max(initial=0))
    job.facts |= {"count": walks.count, "largest": largest, "longest_path": longest}
    job.facts |= {"sinks": kinds, "shape": walks.shape, "main_basins": io.records(main)}

    ends = ", ".join(f"{count:,} {KINDS[kind]}" for kind, count in kinds.items() if count)
    job.lines.append(f"{plural(walks.count, 'basin')}" + (f", ending: {ends}." if ends else "."))
    job.lines.append(
        f"The largest has {plural(largest, 'cell')}; the longest path, {plural(longest, 'step')}."
    )
    for title, rows in (
        ("Largest basins, each at its sink:", main),
        ("Further loops:", hidden_loops),
    ):
        if len(rows):
            ends_in = [
                f"loop of {n:,}" if n else k for k, n in rows[["kind", "loop_length"]].tolist()
            ]
            columns = {"basin": list(map(str, rows["basin"])), "sink": ends_in}
            columns |= summary.place_columns(rows, georef) | {
                "cells": summary.counted(rows["size"])
            }
            if georef:
                columns["area"] = [sizes.area(size) for size in rows["area"]]
            job.lines += summary.tabulate(title, columns)
    missing = walks.shape[0] * walks.shape[1] - walks.cell_count
    job.note_nodata(missing, "where walks end")
    job.assumed += sizes.notes()
