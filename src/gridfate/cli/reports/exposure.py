"""What a command says of lists of places: how many are affected, and which first."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gridfate import io
from gridfate.cli import summary
from gridfate.cli.columns import columns_of, table_of, with_before
from gridfate.cli.job import Job
from gridfate.cli.options.places import Finder, with_column
from gridfate.cli.options.water import PlaceOptions
from gridfate.cli.reports.timeline import Timeline
from gridfate.cli.sizes import Sizes
from gridfate.cli.terminal import printable
from gridfate.errors import plural
from gridfate.grid import AXES, Array, Mask
from gridfate.history import RAINFALL

MOST_LISTED = 10
LONGEST_NAME = 30
ENDLESS = {np.inf: "never", -np.inf: "always"}
STATES = ("flooded", "partly flooded", "cut off", "dry")


class Terms(NamedTuple):
    """What a job calls the time at which a place gets wet."""

    first: str  # Its column, and that of the floor's.
    floor: str
    heading: str
    verb: str
    later: str
    sooner: str
    title: str  # Of the first places.


FLOOD_TERMS = Terms(
    "flood_level",
    "floor_level",
    "floods",
    "flood",
    "at a higher level",
    "at a lower",
    "to be affected, with the levels and the cells",
)
RAIN_TERMS = Terms(
    "onset",
    "floor_onset",
    "wet from",
    "get wet",
    "after more rain",
    "after less",
    "to get wet",
)


class PlaceReport:
    """The `places` of ``--places``, which are read once, before the work."""

    def __init__(
        self,
        finder: Finder,
        given: PlaceOptions,
        terms: Terms = FLOOD_TERMS,
        spacing: tuple[float, float] | None = None,
    ) -> None:
        self._given, self._sizes, self._terms = given, Sizes(finder.raster.georef, spacing), terms
        self._lists = lists = finder.named(given.files, given.name_column)
        self.places = io.join_places(lists) if len(lists) > 1 else lists[given.files[0]]
        if given.around:
            self.places = self.places.around(given.around.on_grid(self._sizes), spacing=spacing)
        self.floor: float | str | None = given.floor
        with suppress(ValueError):
            self.floor = float(given.floor or "")
        if isinstance(self.floor, str):
            with_column(lists, self.floor)

    def mind_edits(self, job: Job) -> str | None:
        """With ``--around``, leave raised cells out. Without, tell of the places on them."""
        if (raised := job.raised()) is None:
            return None
        beside, sizes = self.places.without(raised), self.places.sizes
        if self._given.around and (beside.sizes < sizes).any():
            self.places = beside
            job.assumed.append("places leave out the cells that were raised")
        elif count := int(np.count_nonzero(beside.sizes < sizes / 2)):
            return (
                f"for {plural(count, 'place')} of {len(sizes):,}, the water is measured on top of "
                "ground that was raised. For that at their walls, pass --around and a cell's size."
            )
        return None

    def answer(
        self, timeline: Timeline, report: Callable[..., Array], earlier: Array | None
    ) -> Array:
        """Add to the job's report. It gives, and takes as `earlier`, rows with no own columns."""
        job, times, places = timeline.job, timeline.times, self.places
        at = times if len(times) > 1 else timeline.asked.at
        whole = report(places, at=at, floor=self.floor)
        rows = table_of(dict(list(columns_of(whole).items())[len(places.columns) :]))
        if timeline.clock == RAINFALL:
            rows = _ranked(rows)
            whole = places.beside(rows)
        states = [name for name in columns_of(rows) if name.startswith("state")]
        ends = np.cumsum([len(own) for own in self._lists.values()]).tolist()
        for text, start, stop in zip(self._lists, [0, *ends], ends, strict=False):
            what = plural(stop - start, "place") + (f" of {text}" if len(ends) > 1 else "")
            if not times:
                job.lines.append(self._counted(what, rows[start:stop]))
            for time, state in zip(times, states, strict=True):
                suffix = state.removeprefix("state")
                job.lines.append(
                    self._counted(f"{what} {timeline.when(time)}", rows[start:stop], suffix)
                )
        if earlier is not None:
            job.lines.append(_changed(rows, earlier, self._terms))
        job.tables += _first_affected(rows, earlier, self._names(), timeline, self._terms)
        if job.answering.json:
            job.facts["places"] = io.records(whole)
        path = self._given.report
        shapes = None if Path(path or "").suffix.lower() == ".csv" else places
        both = partial(places.beside, with_before(rows, earlier))
        job.write.table(path, both, job.raster.georef, lambda: shapes)
        return rows

    def _names(self) -> list[str]:
        """A name that others share gets the place's number, and a bare number its file's name."""
        names = []
        for text, own in self._lists.items():
            stem, counts = Path(text).stem[-20:], Counter(own.names)
            for number, name in enumerate(own.names, 1):
                if counts[name] > 1:
                    names.append(f"{name[: LONGEST_NAME - 14]} (no. {number})")
                elif name.isdecimal() and len(self._lists) > 1:
                    names.append(f"{stem} {name}")
                else:
                    names.append(name)
        return names

    def _counted(self, what: str, rows: Array, suffix: str | None = None) -> str:
        """`suffix` follows the names of the columns of one time."""
        known, columns = ~np.isnan(rows["ground"]), columns_of(rows)
        tally = Counter(note.split("; ")[-1] for note in rows["note"][~known])
        if suffix is not None:
            states = Counter(columns[f"state{suffix}"][known])
            tally = Counter({state: states[state] for state in STATES}) + tally
        counts = ", ".join(f"{count:,} {state}" for state, count in tally.items())
        line = what + (f": {counts}." if counts else ".")
        if at_sea := int(np.count_nonzero(known & _in_the_sea(rows))):
            line += f" {at_sea:,} of them {summary.agreeing(at_sea, 'are')} in the sea."
        floors, lengths = columns.get(f"floor_depth{suffix}"), columns.get(f"wet_length{suffix}")
        if floors is not None and not np.isnan(floors).all():
            count = int(np.count_nonzero(floors > 0))
            line += f" {count:,} {summary.agreeing(count, 'have')} water above the floor."
            if unknown := int(np.count_nonzero(known & np.isnan(floors))):
                line += f" {unknown:,} {summary.agreeing(unknown, 'have')} no floor."
        if lengths is not None and not np.isnan(lengths).all():
            line += f" Wet length: {self._sizes.length(float(np.nansum(lengths)))}."
        return line


def _in_the_sea(rows: Array) -> Mask:
    return np.array(["in the sea" in note for note in rows["note"]], np.bool_)


def _ranked(rows: Array) -> Array:
    """With each place's ``rank`` by its onset, from 1. One that never gets wet has none."""
    order = np.argsort(rows["onset"], kind="stable")
    rank = np.where(np.isfinite(rows["onset"]), 1 + np.argsort(order), np.array(None))
    return table_of({"rank": rank} | columns_of(rows))


def _changed(rows: Array, earlier: Array, terms: Terms) -> str:
    now, then = rows[terms.first], earlier[terms.first]
    later, sooner = int(np.count_nonzero(now > then)), int(np.count_nonzero(now < then))
    some = f"{plural(later, 'place')} {summary.agreeing(later, terms.verb)}"
    return f"{some} {terms.later} than before, and {sooner:,} {terms.sooner}."


def _first_affected(
    rows: Array, earlier: Array | None, names: list[str], timeline: Timeline, terms: Terms
) -> list[str]:
    is_rain = timeline.clock == RAINFALL

    def worded(column: str, value: float) -> str:
        if not np.isfinite(value):
            return ENDLESS.get(value, "")
        if is_rain:
            return f"{value:.2f}" if column == "ground" else summary.rainfall(value)
        return summary.level(value, timeline.level_type).removesuffix(".0")

    first = rows[terms.first]
    soonest = first if earlier is None else np.fmin(first, earlier[terms.first])
    known = np.flatnonzero(np.isfinite(soonest) if is_rain else ~np.isnan(rows["ground"]))
    if not len(known):
        return []
    if "cut_off_level" in columns_of(rows):  # Places that are always cut off are not listed first.
        cut_off = rows["cut_off_level"]
        first = np.fmin(first, np.where(cut_off == -np.inf, np.inf, cut_off))
    is_same = np.zeros(len(rows), np.bool_)
    if earlier is not None:
        is_same = rows[terms.first] == earlier[terms.first]
    ranking = np.lexsort((first[known], _in_the_sea(rows)[known], is_same[known]))
    chosen = known[ranking[:MOST_LISTED]]
    shown = with_before(rows, earlier)[chosen]
    titles = shown.dtype.names or ()
    columns = {"place": [printable(names[at])[:LONGEST_NAME] for at in chosen]}
    for heading, level, cell in (
        ("ground", "ground", None),
        ("before", f"before_{terms.first}", None),
        (terms.heading, terms.first, "spill"),
        ("floor", terms.floor, None),
        ("cut off", "cut_off_level", "neck"),
    ):
        if level in titles:
            columns[heading] = [worded(level, value) for value in shown[level]]
        if cell and (axes := [f"{cell}_{axis}" for axis in AXES if f"{cell}_{axis}" in titles]):
            found = shown[axes].tolist()
            columns[cell] = ["" if None in where else ",".join(map(str, where)) for where in found]
    depths = [name for name in titles if name.startswith("depth")] if is_rain else []
    for time, name in zip(timeline.times, depths, strict=False):
        columns[f"depth at {time}"] = [f"{depth:.2f}" for depth in shown[name]]
    some = "The first places" if len(known) > MOST_LISTED else "Places"
    order = "" if earlier is None else ", those that changed first"
    return summary.tabulate(f"{some} {terms.title}{order}:", columns)
