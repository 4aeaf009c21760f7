"""The report and the outputs that erode, grow and flood share."""

from typing import Any

import click
import numpy as np

import gridfate as gf
from gridfate import io
from gridfate.cli import summary
from gridfate.cli.job import Job
from gridfate.errors import plural
from gridfate.grid import cast
from gridfate.io.tables import finite, records

RESERVE = 34  # Bytes a cell at the peak of a history with its events.


class Timeline:
    """Checks the questions before the work starts, and answers them after it."""

    def __init__(self, job: Job, main_layer: str) -> None:
        self.job, options = job, job.options
        self.yearly = main_layer != "labels"
        asked_for_critical = options.origin and (self.yearly or options.at is None)
        self.layer = options.layer or ("critical" if asked_for_critical else main_layer)
        if options.out and self.layer in ("labels", "heights") and options.at is None:
            raise click.UsageError(f"--out needs --at, to write the {self.layer} at that time")
        if options.out and self.layer == "critical" and not options.origin:
            raise click.UsageError("--layer critical needs --from")
        if options.at is not None and not options.at >= (0 if self.yearly else -np.inf):
            raise click.UsageError(
                f"--at {options.at} is not a {'year' if self.yearly else 'level'}"
            )

    def read(self) -> io.Raster:
        job, options = self.job, self.job.options
        raster = job.read(RESERVE)
        self.between = [job.place(text) for text in options.between or ()]
        self.origin = job.place(options.origin) if options.origin else None
        return raster

    def when(self, time: Any) -> str:
        return f"in year {time}" if self.yearly else f"at level {time}"

    def answer(self, result: gf.History, lines: list[str], nodata: str, **facts: Any) -> None:
        """Report, with what was asked for by name first and then the job's own `lines`."""
        job, options, georef = self.job, self.job.options, self.job.raster.georef
        job.facts |= {"initial_count": result.initial_count, "event_count": len(result.events)}
        job.facts |= facts | {"shape": result.shape, "connectivity": result.connectivity}
        if self.between:
            self._answer_between(result)
        critical = None if self.origin is None else result.critical_times(self.origin)
        if critical is not None:
            self._answer_from(result, critical)
        if options.at is not None:
            job.facts["count_at"] = count = result.count_at(options.at)
            job.lines.append(f"{plural(count, 'piece')} {self.when(options.at)}.")
        job.lines += lines

        events = io.event_table(result, georef)
        self._list_main_events(result, events)
        through = "sides" if result.connectivity == 4 else "sides and corners"
        job.assumed.insert(0, f"cells join through {through} (connectivity {result.connectivity})")
        if result.min_size > 1:
            job.assumed.append(f"pieces under {result.min_size:,} cells are ignored")
        job.note_nodata(int(np.ma.count_masked(job.raster.values)), nodata)
        job.assumed += summary.area_note(georef)

        job.write_table("events", events, georef)
        if options.curve:
            job.write_table("curve", io.curve_table(result))
        if options.out:
            self._write_layer(result, critical)
        self._draw(result)

    def _draw(self, result: gf.History) -> None:
        job, options, georef = self.job, self.job.options, self.job.raster.georef
        at, title = options.at, None
        if at is None and finite(job.facts.get("critical_time")) is not None:
            at, title = job.facts["critical_time"], job.facts["critical_note"].rstrip(".")
        job.write_plot(result, at=at, georef=georef, title=title)
        if options.animate:
            times = result.animate(options.animate, georef=georef, overwrite=options.overwrite)
            job.written.append(f"{options.animate} ({plural(len(times), 'frame')})")

    def _answer_between(self, result: gf.History) -> None:
        time = result.critical_time(*self.between)
        if time is None and result.shrinking:
            verdict = "never part: walls shield the ice that joins them"
        elif time is None:
            verdict = f"never join: {self._obstacle()}"
        elif result.shrinking and time == (0 if self.yearly else -np.inf):
            verdict = "are never joined: no piece holds both, even at the start"
        else:
            verdict = f"{'part' if result.shrinking else 'join'} {self.when(time)}"
        sentence = "{} and {} {}.".format(*self.job.options.between, verdict)
        self.job.lines.append(sentence)
        self.job.facts |= {"critical_time": time, "critical_note": sentence}

    def _obstacle(self) -> str:
        if not self.yearly:
            return "nodata keeps them apart"
        return "walls or nodata keep them apart, or no source reaches them"

    def _answer_from(self, result: gf.History, critical: Any) -> None:
        job, at, place = self.job, self.job.options.at, self.job.options.origin
        if at is None:
            cells, verb = ~critical.mask, "part from" if result.shrinking else "ever join"
        else:
            level = cast(at, critical.dtype) if critical.dtype.kind == "f" else at
            cells = np.ma.filled(critical <= level, False)
            verb = "have parted from" if result.shrinking else "are joined to"
        words, job.facts["from"] = summary.extent(cells, job.raster.georef)
        job.facts["from"]["at"] = finite(at)
        job.lines.append(f"{words} {verb} {place}{'' if at is None else ' ' + self.when(at)}.")

    def _list_main_events(self, result: gf.History, events: Any) -> None:
        """The events whose second part is largest, and in a run of years the deciding one."""
        georef, kind = self.job.raster.georef, "splits" if result.shrinking else "merges"
        chosen = np.argsort(-events["second"], kind="stable")[: summary.MAIN_ROWS]
        if self.yearly and len(events):
            deciding = 0 if result.shrinking else len(events) - 1
            chosen = chosen if deciding in chosen else np.append(chosen[:-1], deciding)
        main = events[np.sort(chosen)]
        self.job.facts["main_events"] = records(main)
        if not len(main):
            return
        columns = {"year" if self.yearly else "level": [str(time) for time in main["time"]]}
        columns |= summary.place_columns(main, georef) | {"parts": summary.counted(main["parts"])}
        for name in ("largest", "second"):
            columns[name] = summary.counted(main[name])
            if georef:
                areas = zip(columns[name], main[f"{name}_area"], strict=True)
                columns[name] = [f"{n} ({summary.area(size, georef)})" for n, size in areas]
        title = f"Main {kind}, with the neck and the cells of the two largest parts:"
        self.job.lines += summary.tabulate(title, dict(columns))

    def _write_layer(self, result: Any, critical: Any) -> None:
        at, name = self.job.options.at, self.layer.replace("-", "_")
        if name in ("labels", "heights"):
            values, what = getattr(result, f"{name}_at")(at), f"{name} {self.when(at)}"
        elif name == "critical":
            values, what = critical, f"critical times from {self.job.options.origin}"
        else:
            values, what = getattr(result, name), name.replace("_", " ")
        self.job.write_raster("out", what, values, 0 if name in ("labels", "owner") else None)
