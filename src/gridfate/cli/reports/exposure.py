"""What a command says of lists of places: how many are affected, and which first."""

from collections import Counter
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import gridfate as gf
from gridfate import io
from gridfate.cli import summary
from gridfate.cli.columns import columns_of, table_of, with_before
from gridfate.cli.options.places import Finder, with_column
from gridfate.cli.options.water import PlaceOptions
from gridfate.cli.reports.timeline import Timeline
from gridfate.cli.sizes import Sizes
from gridfate.cli.terminal import printable
from gridfate.errors import plural
from gridfate.grid import AXES, Array, cast

MOST_LISTED = 10
LONGEST_NAME = 30
ENDLESS = {np.inf: "never", -np.inf: "always"}
STATES = ("flooded", "partly flooded", "cut off", "dry")


class PlaceReport:
    """The `places` of ``--places``, which are read once, before the work."""

    def __init__(self, finder: Finder, given: PlaceOptions) -> None:
        self._given, self._sizes = given, Sizes(finder.raster.georef, None)
        self._lists = lists = finder.named(given.files, given.name_column)
        self.places = io.join_places(lists) if len(lists) > 1 else lists[given.files[0]]
        if given.around:
            self.places = self.places.around(given.around.on_grid(self._sizes))
        self.floor: float | str | None = given.floor
        with suppress(ValueError):
            self.floor = float(given.floor or "")
        if isinstance(self.floor, str):
            with_column(lists, self.floor)

    def answer(
        self, timeline: Timeline, result: gf.Flooding, mainland: Any, earlier: Array | None
    ) -> Array:
        """Add to the job's report. It gives, and takes as `earlier`, rows with no own columns."""
        job, times, places = timeline.job, timeline.times, self.places
        at = times if len(times) > 1 else timeline.asked.at
        whole = result.report(places, mainland=mainland, at=at, floor=self.floor)
        rows = table_of(dict(list(columns_of(whole).items())[len(places.columns) :]))
        states = [name for name in columns_of(rows) if name.startswith("state")]
        ends = np.cumsum([len(own) for own in self._lists.values()]).tolist()
        for text, start, stop in zip(self._lists, [0, *ends], ends, strict=False):
            what = plural(stop - start, "place") + (f" of {text}" if len(ends) > 1 else "")
            if not times:
                job.lines.append(self._counted(what, rows[start:stop]))
            for time, state in zip(times, states, strict=True):
                suffix, dtype = state.removeprefix("state"), timeline.level_type
                level = float(cast(time, dtype)) if dtype.kind == "f" else time
                job.lines.append(
                    self._counted(f"{what} at level {time}", rows[start:stop], suffix, level)
                )
        if earlier is not None:
            job.lines.append(_changed(rows, earlier))
        if not np.isnan(rows["ground"]).all():
            job.tables += _first_affected(rows, earlier, self._names(), timeline.level_type)
        if job.answering.json:
            job.facts["places"] = io.records(whole)
        path = self._given.report
        shapes = None if Path(path or "").suffix.lower() == ".csv" else places
        report = partial(places.beside, with_before(rows, earlier))
        job.write.table(path, report, job.raster.georef, lambda: shapes)
        return rows

    def _names(self) -> list[str]:
        """Of several files, a place that has only a number gets the name of its own too."""
        if len(self._lists) == 1:
            return self.places.names
        named = ((Path(text).stem, name) for text, own in self._lists.items() for name in own.names)
        return [f"{stem[-20:]} {name}" if name.isdecimal() else name for stem, name in named]

    def _counted(self, what: str, rows: Array, suffix: str | None = None, level: float = 0) -> str:
        """`suffix` follows the names of the columns of one `level`."""
        known, columns = ~np.isnan(rows["ground"]), columns_of(rows)
        tally = Counter(note.split("; ")[-1] for note in rows["note"][~known])
        if suffix is not None:
            states = Counter(columns[f"state{suffix}"][known])
            tally = Counter({state: states[state] for state in STATES}) + tally
        counts = ", ".join(f"{count:,} {state}" for state, count in tally.items())
        line = what + (f": {counts}." if counts else ".")
        floors, lengths = columns.get("floor_level"), columns.get(f"wet_length{suffix}")
        if suffix is not None and floors is not None and not np.isnan(floors).all():
            count = int(np.count_nonzero(floors <= level))
            line += f" {count:,} {summary.agreeing(count, 'have')} water above the floor."
        if lengths is not None and not np.isnan(lengths).all():
            line += f" Wet length: {self._sizes.length(float(np.nansum(lengths)))}."
        return line


def _changed(rows: Array, earlier: Array) -> str:
    now, then = rows["flood_level"], earlier["flood_level"]
    later, sooner = int(np.count_nonzero(now > then)), int(np.count_nonzero(now < then))
    verb = summary.agreeing(later, "flood")
    return (
        f"{plural(later, 'place')} {verb} at a higher level than before, and {sooner:,} at a lower."
    )


def _first_affected(
    rows: Array, earlier: Array | None, names: list[str], dtype: np.dtype[Any]
) -> list[str]:
    def worded(level: float) -> str:
        if np.isnan(level):
            return ""
        return ENDLESS.get(level) or summary.level(level, dtype).removesuffix(".0")

    known, first = np.flatnonzero(~np.isnan(rows["ground"])), rows["flood_level"]
    if "cut_off_level" in columns_of(rows):  # Places that are always cut off are not listed first.
        cut_off = rows["cut_off_level"]
        first = np.fmin(first, np.where(cut_off == -np.inf, np.inf, cut_off))
    chosen = known[np.argsort(first[known], kind="stable")[:MOST_LISTED]]
    shown = with_before(rows, earlier)[chosen]
    titles = shown.dtype.names or ()
    columns = {"place": [printable(names[at])[:LONGEST_NAME] for at in chosen]}
    for heading, level, cell in (
        ("ground", "ground", None),
        ("before", "before_flood_level", None),
        ("floods", "flood_level", "spill"),
        ("floor", "floor_level", None),
        ("cut off", "cut_off_level", "neck"),
    ):
        if level in titles:
            columns[heading] = list(map(worded, shown[level]))
        if cell and (axes := [f"{cell}_{axis}" for axis in AXES if f"{cell}_{axis}" in titles]):
            found = shown[axes].tolist()
            columns[cell] = ["" if None in where else ",".join(map(str, where)) for where in found]
    some = "The first places" if len(known) > MOST_LISTED else "Places"
    return summary.tabulate(f"{some} to be affected, with the levels and the cells:", columns)
