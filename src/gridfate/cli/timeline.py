"""The report and the outputs that erode, grow and flood share."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import click
import numpy as np

import gridfate as gf
from gridfate import io
from gridfate.cli import summary
from gridfate.cli.appetite import Work, history_bytes
from gridfate.cli.job import Job
from gridfate.cli.options import Questions
from gridfate.cli.outputs import Layer
from gridfate.cli.places import Finder
from gridfate.errors import plural
from gridfate.grid import Array, cast
from gridfate.history import Clock
from gridfate.io.tables import LazyTable, event_rows, finite, records

AT_A_TIME = ("labels", "heights")  # The layers that need --at.


class Account(NamedTuple):
    """What a command has to say of its own job."""

    lines: list[str]
    facts: dict[str, Any]
    nodata: str  # What became of nodata cells.
    never: str  # Why two places might never part, or never join.
    deciding_event: int | None = None  # One that is always listed: 0 for the first, -1 the last.
    layers: Mapping[str, Callable[[], Layer]] = {}


class Timeline:
    """Checks the questions before the work starts, and answers them after it."""

    def __init__(
        self, job: Job, asked: Questions, clock: Clock, layer: str | None, main_layer: str
    ) -> None:
        self.job, self.asked, self.clock = job, asked, clock
        at_picks_layer = asked.at is not None and main_layer in AT_A_TIME
        self.layer = layer or ("critical" if asked.origin and not at_picks_layer else main_layer)
        if job.answering.out and self.layer in AT_A_TIME and asked.at is None:
            raise click.UsageError(f"--out needs --at, to write the {self.layer} at that time")
        if job.answering.out and self.layer == "critical" and not asked.origin:
            raise click.UsageError("--layer critical needs --from")
        if asked.polygons and asked.at is None:
            raise click.UsageError("--polygons needs --at, to write the pieces at that time")
        if asked.at is not None and not asked.at >= clock.start:
            raise click.UsageError(f"--at {asked.at} is not a {clock.unit}")

    def read(self, work: Work, extra: float = 0) -> io.Raster:
        """`extra` is the bytes a cell that the command's own options take."""
        asked, work = self.asked, work._replace(plain=work.plain + extra)
        raster = self.job.read(partial(history_bytes, work, asked))
        self.finder = Finder(raster, asked.locating, asked.connectivity)
        self.between = [self.finder.united([text]).named(text) for text in asked.between or ()]
        self.origin = self.place(asked.origin)
        return raster

    def place(self, texts: Sequence[str]) -> io.Places | None:
        """What a repeated option unites, named as it was typed."""
        return self.finder.united(texts).named(" and ".join(texts)) if texts else None

    def layer_at(
        self, name: str, make: Callable[[float], Array], nodata: int | None = None
    ) -> Layer:
        """One of the layers `AT_A_TIME`."""
        assert self.asked.at is not None
        return Layer(f"{name} {self.clock.when(self.asked.at)}", make(self.asked.at), nodata)

    def answer(self, result: gf.History, account: Account) -> None:
        """Report, with what was asked for by name first and then the job's own account."""
        job, asked, georef = self.job, self.asked, self.job.raster.georef
        job.facts |= {"initial_count": result.initial_count, "event_count": len(result.events)}
        job.facts |= account.facts | {"shape": result.shape, "connectivity": result.connectivity}
        layers = {"labels": lambda: self.layer_at("labels", result.labels_at, 0), **account.layers}
        if asked.between:
            self._answer_between(result, asked.between, account.never)
        if self.origin is not None:
            critical, [origin] = result.critical_times(self.origin), self.origin.names
            self._answer_from(result, critical)
            layers["critical"] = lambda: Layer(f"critical times from {origin}", critical)
        if asked.at is not None:
            job.facts["count_at"] = count = result.count_at(asked.at)
            job.lines.append(f"{plural(count, 'piece')} {self.clock.when(asked.at)}.")
        job.lines += account.lines

        events = event_rows(result, georef)
        self._list_main_events(result, events, account.deciding_event)
        through = "sides" if result.connectivity == 4 else "sides and corners"
        job.assumed.insert(0, f"cells join through {through} (connectivity {result.connectivity})")
        if result.min_size > 1:
            job.assumed.append(f"pieces under {result.min_size:,} cells are ignored")
        job.note_nodata(int(np.ma.count_masked(job.raster.values)), account.nodata)
        job.assumed += summary.area_note(georef)

        job.write.table(asked.events, lambda: events, georef)
        if asked.polygons and asked.at is not None:
            labels = result.labels_at(asked.at)
            outlines = partial(io.polygons, labels, georef)
            job.write.table(
                asked.polygons, partial(io.piece_table, labels, georef), georef, outlines
            )
        job.write.table(asked.curve, lambda: io.curve_table(result))
        job.write.raster(job.answering.out, lambda: layers[self.layer](), georef)
        self._draw(result)

    def _draw(self, result: gf.History) -> None:
        job, georef = self.job, self.job.raster.georef
        at, title = self.asked.at, None
        if at is None and finite(job.facts.get("critical_time")) is not None:
            at, title = job.facts["critical_time"], job.facts["critical_note"].rstrip(".")
        job.write.picture(
            job.answering.plot, lambda: result.plot(at=at, georef=georef, title=title)
        )
        job.write.animation(self.asked.animate, result, georef)

    def _answer_between(self, result: gf.History, names: tuple[str, str], never: str) -> None:
        time, verb = result.critical_time(*self.between), "part" if result.shrinking else "join"
        if time is None:
            verdict = f"never {verb}: {never}"
        elif result.shrinking and time == self.clock.start:
            verdict = "are never joined: no piece holds both, even at the start"
        else:
            verdict = f"{verb} {self.clock.when(time)}"
        sentence = f"{names[0]} and {names[1]} {verdict}."
        self.job.lines.append(sentence)
        self.job.facts |= {"critical_time": time, "critical_note": sentence}

    def _answer_from(self, result: gf.History, critical: "np.ma.MaskedArray[Any, Any]") -> None:
        job, at, place = self.job, self.asked.at, " and ".join(self.asked.origin)
        if at is None:
            cells, verb = (
                ~np.ma.getmaskarray(critical),
                "part from" if result.shrinking else "ever join",
            )
        else:
            level = cast(at, critical.dtype) if critical.dtype.kind == "f" else at
            cells = np.ma.filled(critical <= level, False)
            verb = "have parted from" if result.shrinking else "are joined to"
        words, job.facts["from"] = summary.extent(cells, job.raster.georef)
        job.facts["from"]["at"] = finite(at)
        when = "" if at is None else f" {self.clock.when(at)}"
        verb = summary.agreeing(job.facts["from"]["cells"], verb)
        job.lines.append(f"{words} {verb} {place}{when}.")

    def _list_main_events(
        self, result: gf.History, events: LazyTable, deciding: int | None
    ) -> None:
        """The events whose second part is largest, and the deciding one."""
        georef, kind = self.job.raster.georef, "splits" if result.shrinking else "merges"
        chosen = np.argsort(-result.events["second"], kind="stable")[: summary.MAIN_ROWS]
        if deciding is not None and len(events) and deciding % len(events) not in chosen:
            chosen[-1] = deciding % len(events)
        main = events[np.sort(chosen)]
        self.job.facts["main_events"] = records(main)
        if not len(main):
            return
        columns = {self.clock.unit: [str(time) for time in main["time"]]}
        columns |= summary.place_columns(main, georef) | {"parts": summary.counted(main["parts"])}
        for name in ("largest", "second"):
            columns[name] = summary.counted(main[name])
            if georef:
                areas = zip(columns[name], main[f"{name}_area"], strict=True)
                columns[name] = [f"{n} ({summary.area(size, georef)})" for n, size in areas]
        title = f"Main {kind}, with the neck and the cells of the two largest parts:"
        self.job.lines += summary.tabulate(title, columns)
