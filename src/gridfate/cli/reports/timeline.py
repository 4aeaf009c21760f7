"""The report and the outputs that all histories share."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import click
import numpy as np

import gridfate as gf
from gridfate import io
from gridfate.cli import summary
from gridfate.cli.job import Job
from gridfate.cli.memory import Work, history_bytes
from gridfate.cli.options.common import Questions
from gridfate.cli.options.tiles import by_tile
from gridfate.cli.options.wrap import wrap_note, wrapped_axes
from gridfate.cli.outputs import Layer
from gridfate.errors import ROUNDING, plural
from gridfate.grid import Array, Mask, as_connectivity, by_axis, cast, finite
from gridfate.history import LEVELS, RADII, Clock

if TYPE_CHECKING:
    from matplotlib.figure import Figure

AT_A_TIME = ("labels", "heights", "depth")  # The layers that need --at.
THROUGH = {4: "sides", 8: "sides and corners"}
THROUGH |= {6: "faces", 18: "faces and edges", 26: "faces, edges and corners"}


class Account(NamedTuple):
    """What a command has to say of its own job."""

    lines: list[str]
    facts: dict[str, Any]
    nodata: str  # What became of nodata cells.
    never: str  # Why two places might never part, or never join.
    deciding_event: int | None = None  # One that is always listed: 0 for the first, -1 the last.
    layers: Mapping[str, Callable[[], Layer]] = {}
    # The rest replace what any history has.
    curve: Callable[[], Array] | None = None
    plot: Callable[..., "Figure"] | None = None
    outlined: tuple[str, Callable[[float], Array]] | None = None  # What --polygons has, by labels.
    animate_until: float | None = None
    parting: Callable[[Any], str] | None = None  # More on a critical time, after its neck.
    sources: Mask | None = None  # The cells that pieces have grown from, and any under walls.


class Timeline:
    """Checks the questions before the work starts, and answers them after it."""

    def __init__(
        self,
        job: Job,
        asked: Questions,
        clock: Clock,
        layer: str | None,
        main_layer: str,
        wrap: Sequence[str] = (),
    ) -> None:
        self.job, self.asked, self.clock = job, asked, clock
        self._wrapped, self.wrap = wrap, wrapped_axes(wrap, job.reading.volume)
        self.unit: str | None = None  # Of times.
        as_connectivity(asked.connectivity, 3 if job.reading.volume else 2)
        if asked.polygons and job.reading.volume:
            raise click.UsageError("--polygons is not for volumes: write --layer labels")
        at_picks_layer = asked.at is not None and main_layer in AT_A_TIME
        self.layer = layer or ("critical" if asked.origin and not at_picks_layer else main_layer)
        if job.answering.out and self.layer in AT_A_TIME and asked.at is None:
            raise click.UsageError(f"--out needs --at, to write the {self.layer} at that time")
        for name, words in job.answering.layers(self.layer if job.answering.out else None).items():
            if name in AT_A_TIME and asked.at is None:
                raise click.UsageError(f"{words} needs --at, to write it at that time")
            if name == "critical" and not asked.origin:
                raise click.UsageError(f"{words} needs --from")
        if asked.polygons and asked.at is None:
            raise click.UsageError("--polygons needs --at, to write the pieces at that time")
        if asked.at is not None and not asked.at >= clock.start:
            raise click.UsageError(f"--at {asked.at} is not a {clock.unit}")
        # A typed radius of 3.9 takes in three cells of 1.3, though their sum is a little more.
        self.at = asked.at * ROUNDING if asked.at and clock == RADII else asked.at

    def read(self, work: Work, extra: float = 0, fill_voids: bool = False) -> io.Raster:
        """`extra` is the bytes a cell that the command's own options take."""
        asked, work = self.asked, work._replace(plain=work.plain + extra)
        self.job.read(partial(history_bytes, work, asked))
        if fill_voids:
            self.job.fill_voids()
        self.finder = self.job.finder(asked.locating, asked.connectivity, self.wrap)
        self.between = [self.finder.united([text]) for text in asked.between or ()]
        self.origin = self.place(asked.origin)
        return self.job.raster

    def place(self, texts: Sequence[str]) -> "io.Places | None":
        """What a repeated option unites, named as it was typed."""
        return self.finder.united(texts) if texts else None

    def figure(self, result: gf.History, time: Any) -> str:
        """One of a result's times, with its unit, in digits that can be typed back as ``--at``."""
        if self.clock == RADII:
            changes = result.times, result.events["time"]
            later = min(times[times > time].min(initial=np.inf) for times in changes)
            return self.with_unit(summary.radius(float(time), later))
        if self.clock == LEVELS:
            return summary.level(time, self.job.raster.values.dtype)
        return str(time)

    def with_unit(self, number: object) -> str:
        return f"{number} {self.unit or ''}".rstrip()

    def _when_asked(self) -> str:
        return self.clock.when(self.with_unit(self.asked.at))

    def layer_at(
        self, name: str, make: Callable[[float], Array], nodata: int | None = None
    ) -> Layer:
        """One of the layers `AT_A_TIME`."""
        assert self.at is not None
        return Layer(f"{name} {self.clock.when(self.asked.at)}", make(self.at), nodata)

    def layer_of_times(self, what: str, times: Array) -> Layer:
        if self.clock != LEVELS:
            return Layer(what, times)
        return Layer.of_levels(what, times, self.job.raster.nodata)

    def answer(self, result: gf.History, account: Account) -> None:
        """Report, with what was asked for by name first and then the job's own account."""
        job, asked, georef = self.job, self.asked, self.job.raster.georef
        count = None if self.at is None else result.count_at(self.at)
        job.facts["initial_count"] = result.initial_count  # Tile by tile, that pass found it too.
        if not result.tiled:
            job.facts["event_count"] = len(result.events)
        job.facts |= account.facts | {"shape": result.shape, "connectivity": result.connectivity}
        layers = {"labels": lambda: self.layer_at("labels", result.labels_at, 0), **account.layers}
        if asked.between:
            self._answer_between(result, asked.between, account)
        if self.origin is not None:
            critical, [origin] = result.critical_times(self.origin), self.origin.names
            self._answer_from(result, critical)
            layers["critical"] = lambda: self.layer_of_times(
                f"critical times from {origin}", critical
            )
        if count is not None:
            job.facts["count_at"] = count
            job.lines.append(f"{plural(count, 'piece')} {self._when_asked()}.")
        job.lines += account.lines
        self._answer_winding(result)

        if not result.tiled:
            events = io.event_table(result, georef, lazy=True)
            self._list_main_events(result, events, account)
            job.write.table(asked.events, lambda: events, georef)
        through = THROUGH[result.connectivity]
        job.assumed.insert(0, f"cells join through {through} (connectivity {result.connectivity})")
        job.assumed += wrap_note(self._wrapped)
        if result.min_size > 1:
            job.assumed.append(f"pieces under {result.min_size:,} cells are ignored")
        job.note_nodata(int(by_tile(np.ma.getmaskarray, job.raster.values).sum()), account.nodata)
        if georef:
            _ = result.cell_areas  # It warns if the projection distorts those that were printed.
        job.assumed += summary.area_note(georef)

        self._outline(*(account.outlined or ("the pieces", result.labels_at)))
        job.write.table(asked.curve, account.curve or partial(io.curve_table, result))
        job.write_layers(self.layer, lambda name: layers[name]())
        self._draw(result, account)

    def _outline(self, what: str, labels_at: Callable[[float], Array]) -> None:
        path, at, georef = self.asked.polygons, self.at, self.job.raster.georef
        if path and at is not None:
            labels = labels_at(at)
            rows = partial(io.piece_table, labels, georef)
            shapes = partial(io.polygons, labels, georef)
            when = self.clock.when(self.asked.at)
            self.job.write.table(path, rows, georef, shapes, f"{what} {when}")

    def _draw(self, result: gf.History, account: Account) -> None:
        job, at = self.job, self.at
        shown: dict[str, Any] = {"georef": job.raster.georef, "origin": self.origin}
        unparted = self.between and at is None and job.facts["neck"] is None
        title = job.facts["critical_note"].rstrip(".") if unparted else None
        plot = partial(account.plot or result.plot, at=at, title=title, **shown)
        job.write.picture(job.answering.plot, partial(plot, between=tuple(self.between) or None))
        animate = partial(result.animate, until=account.animate_until, **shown)
        job.write.animation(self.asked.animate, animate)

    def _answer_between(self, result: gf.History, names: tuple[str, str], account: Account) -> None:
        time, verb = result.critical_time(*self.between), "part" if result.shrinking else "join"
        if time is None:
            verdict = f"never {verb}: {account.never}"
        elif result.shrinking and time == self.clock.start:
            verdict = "are never joined: no piece holds both, even at the start"
        else:
            verdict = f"{verb} {self.clock.when(self.figure(result, time))}"
        sentence = f"{names[0]} and {names[1]} {verdict}."
        self.job.lines.append(sentence)
        self.job.facts |= {"critical_time": time, "critical_note": sentence, "neck": None}
        if cell := result.neck(*self.between):
            self.job.facts["neck"] = neck = by_axis(cell)
            where = f"{','.join(neck)} {','.join(map(str, cell))}"
            if georef := self.job.raster.georef:
                x, y = map(float, georef.xy(*cell))
                self.job.facts["neck"] |= {"x": x, "y": y}
                where += f" ({summary.point_axes(georef)} {summary.point(x, y, georef)})"
            self.job.lines.append(f"The neck is at {where}.")
            if account.parting:
                self.job.lines.append(account.parting(time))

    def _answer_winding(self, result: gf.History) -> None:
        for name, axis in zip(self._wrapped, self.wrap, strict=True):
            time = result.wrapping_time(axis)
            self.job.facts.setdefault("wrapping_time", {})[name] = finite(time)
            if time == (self.clock.start if result.shrinking else None):
                line = f"No piece ever winds round {name}."
            elif time is None:
                line = f"Some piece always winds round {name}."
            else:
                what = "The last piece stops winding" if result.shrinking else "A piece first winds"
                line = f"{what} round {name} {self.clock.when(self.figure(result, time))}."
            self.job.lines.append(line)

    def _answer_from(self, result: gf.History, critical: "np.ma.MaskedArray[Any, Any]") -> None:
        job, at, place = self.job, self.at, " and ".join(self.asked.origin)
        if at is None:
            cells = ~by_tile(np.ma.getmaskarray, critical)
            verb = "part from" if result.shrinking else "ever join"
        else:
            level = cast(at, critical.dtype) if critical.dtype.kind == "f" else at
            cells = by_tile(lambda times: np.ma.filled(times <= level, False), critical)
            verb = "have parted from" if result.shrinking else "are joined to"
        words, job.facts["from"] = summary.extent(cells, job.raster.georef)
        job.facts["from"]["at"] = finite(self.asked.at)
        when = "" if at is None else f" {self._when_asked()}"
        verb = summary.agreeing(job.facts["from"]["cells"], verb)
        job.lines.append(f"{words} {verb} {place}{when}.")

    def _list_main_events(self, result: gf.History, events: io.LazyTable, account: Account) -> None:
        """The events whose second part is largest, and the deciding one."""
        georef, kind = self.job.raster.georef, "splits" if result.shrinking else "merges"
        deciding = account.deciding_event
        chosen = np.argsort(-result.events["second"], kind="stable")[: summary.MAIN_ROWS]
        if deciding is not None and len(events) and deciding % len(events) not in chosen:
            chosen[-1] = deciding % len(events)
        main = events[np.sort(chosen)]
        self.job.facts["main_events"] = io.records(main)
        if not len(main):
            return
        columns = {self.clock.unit: [self.figure(result, time) for time in main["time"]]}
        columns |= summary.place_columns(main, georef) | {"parts": summary.counted(main["parts"])}
        for name in ("largest", "second"):
            columns[name] = summary.counted(main[name])
            if georef:
                areas = zip(columns[name], main[f"{name}_area"], strict=True)
                columns[name] = [f"{n} ({summary.area(size, georef)})" for n, size in areas]
        title = f"Main {kind}, with the neck and the cells of the two largest parts:"
        if account.sources is not None:
            title = f"Main {kind}: the neck, the two largest parts as grown, and their sources:"
            columns["sources in each"] = self._sources_in(result, account.sources, np.sort(chosen))
        self.job.tables += summary.tabulate(title, columns)

    def _sources_in(self, result: gf.History, sources: Mask, events: Array) -> list[str]:
        georef = self.job.raster.georef
        areas = np.ones(()) if georef is None else georef.cell_areas(result.shape)
        areas = areas.astype(np.float32)  # Only three figures are shown.
        weights, unit = (sources * areas, 1) if areas.ndim else (sources, float(areas))
        return [
            " and ".join(
                summary.area(size * unit, georef) if georef else f"{size:,.0f}" for size in parts
            )
            for parts in result.weighted_events(weights)[["largest", "second"]][events].tolist()
        ]
