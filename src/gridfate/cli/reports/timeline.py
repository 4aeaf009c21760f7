"""The report and the outputs that all histories share."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import click
import numpy as np

import gridfate as gf
from gridfate import io
from gridfate.cli import summary
from gridfate.cli.columns import columns_of, table_of
from gridfate.cli.job import Job
from gridfate.cli.memory import Work, history_bytes
from gridfate.cli.options.common import Questions
from gridfate.cli.options.tiles import by_tile
from gridfate.cli.options.wrap import wrap_note, wrapped_axes
from gridfate.cli.outputs import Layer
from gridfate.errors import ROUNDING, percent, plural
from gridfate.grid import FACES, Array, Mask, Masked, as_connectivity, by_axis, cast, finite
from gridfate.history import LEVELS, RADII, RAINFALL, Clock

if TYPE_CHECKING:
    from matplotlib.figure import Figure

AT_A_TIME = ("labels", "heights", "depth", "catchments")  # The layers that need --at.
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
    paged: Mapping[str, Any] = {}  # What else its page takes.
    outlined: tuple[str, Callable[[float], Array]] | None = None  # What --polygons has, by labels.
    animate_until: float | None = None
    drawn_at: float | None = None
    parting: Callable[[Any], str] | None = None  # More on a critical time, after its neck.
    is_brief: bool = False  # Whether the summary leaves out the pieces and their events.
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
        self.times = asked.times or []
        if faulty := [time for time in self.times if not time >= clock.start]:
            raise click.UsageError(f"--at {faulty[0]} is not a {clock.unit}")
        layers = job.answering.layers(self.layer if job.answering.out else None)
        if job.reading.volume and len(self.times) > 1 and layers.keys() & AT_A_TIME:
            raise click.UsageError("a volume has no bands: write it --at one time")

    def exact(self, typed: float) -> float:
        """A typed radius of 3.9 takes in three cells of 1.3, though their sum is a little more."""
        return typed * ROUNDING if typed and self.clock == RADII else typed

    def read(self, work: Work, extra: float = 0) -> io.Raster:
        """`extra` is the bytes a cell that the command's own options take."""
        self.job.read(history_bytes(work, extra, self.asked))
        self.find_places()
        return self.job.raster

    def find_places(self) -> None:
        """Once the job has its raster."""
        asked = self.asked
        self.level_type = self.job.raster.values.dtype
        self.finder = self.job.finder(asked.locating, asked.connectivity, self.wrap)
        faces = {text.lower() for text in asked.between or ()}
        if faces == set(FACES) and self.job.raster.values.shape[:-2] == (1,):
            raise gf.InputError(
                f"{self.job.reading.file} has one plane, so its front and back are the same cells. "
                "Give the stack or the folder of all slices, or leave out --volume."
            )
        self.between = [self.finder.united([text]) for text in asked.between or ()]
        self.origin, self.zoom = self.place(asked.origin), self.job.zoom(self.finder)

    def facts_at(self, typed: float) -> dict[str, Any]:
        """Where the facts of one time go. Of several, each has an entry in a list."""
        if len(self.times) == 1:
            return self.job.facts
        entries = self.job.facts.setdefault("at", [{"at": finite(time)} for time in self.times])
        own: dict[str, Any] = entries[self.times.index(typed)]
        return own

    def place(self, texts: Sequence[str]) -> "io.Places | None":
        """What a repeated option unites, named as it was typed."""
        return self.finder.united(texts) if texts else None

    def figure(self, result: gf.History, time: Any) -> str:
        """One of a result's times, with its unit, in digits that can be typed back as ``--at``."""
        if self.clock in (RADII, RAINFALL):
            changes = result.times, result.events["time"]
            later = min(times[times > time].min(initial=np.inf) for times in changes)
            return self.with_unit(summary.radius(float(time), later))
        if self.clock == LEVELS:
            return summary.level(time, self.level_type)
        return str(time)

    def with_unit(self, number: object) -> str:
        return f"{number} {self.unit or ''}".rstrip()

    def when(self, typed: float) -> str:
        return self.clock.when(self.with_unit(typed))

    def layer_at(
        self, name: str, make: Callable[[float], Array], nodata: float | None = None
    ) -> Layer:
        """One of the layers `AT_A_TIME`, with a band for each if there are several."""
        rasters = [make(self.exact(time)) for time in self.times]
        what = f"{name} {self.clock.when(', '.join(map(str, self.times)))}"
        if len(rasters) == 1:
            return Layer(what, rasters[0], nodata)
        bands = [f"{name} {self.clock.when(time)}" for time in self.times]
        return Layer(what, rasters, nodata, bands=bands)

    def layer_of_times(self, what: str, times: Array) -> Layer:
        if self.clock != LEVELS:
            return Layer(what, times)
        return Layer.of_levels(what, times, self.job.raster.nodata)

    def answer(self, result: gf.History, account: Account) -> None:
        """Report, with what was asked for by name first and then the job's own account."""
        job, asked, georef = self.job, self.asked, self.job.raster.georef
        is_told = not account.is_brief
        if is_told or job.answering.json:
            self._count(result)
        job.facts |= account.facts | {"shape": result.shape, "connectivity": result.connectivity}
        layers = {"labels": lambda: self.layer_at("labels", result.labels_at, 0), **account.layers}
        if asked.between:
            self._answer_between(result, asked.between, account)
        if self.origin is not None:
            critical, [origin] = result.critical_times(self.origin), self.origin.names
            for typed in self.times or (None,):
                self._answer_from(result, critical, typed)
            if result.shrinking:
                self._answer_unreached(result, critical, origin)
            layers["critical"] = lambda: self.layer_of_times(
                f"critical times from {origin}", critical
            )
        if is_told:
            for time in self.times:
                job.lines.append(
                    f"{plural(self.facts_at(time)['count_at'], 'piece')} {self.when(time)}."
                )
        job.lines += account.lines
        self._answer_winding(result)

        if not result.tiled and (is_told or job.answering.json):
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

        self.outline(asked.polygons, *(account.outlined or ("the pieces", result.labels_at)))
        job.write.table(asked.curve, account.curve or partial(io.curve_table, result))
        job.write_layers(self.layer, lambda name: layers[name]())
        self._draw(result, account)

    def _count(self, result: gf.History) -> None:
        for time in self.times:
            self.facts_at(time)["count_at"] = result.count_at(self.exact(time))
        self.job.facts["initial_count"] = result.initial_count  # Tile by tile, that pass found it.
        if not result.tiled:
            self.job.facts["event_count"] = len(result.events)

    def outline(
        self,
        path: str | None,
        what: str,
        labels_at: Callable[[float], Array],
        rows_at: Callable[[float], Array] | None = None,
    ) -> None:
        """Write polygons. Of several times, those of one come after those of another."""
        georef = self.job.raster.georef
        if not self.job.write.wants(path):
            return
        tables, shapes = [], []
        for time in self.times:
            labels = labels_at(self.exact(time))
            rows = rows_at(time) if rows_at else io.piece_table(labels, georef)
            own = {self.clock.unit: np.full(len(rows), time, np.result_type(*self.times))}
            tables.append(table_of(own | columns_of(rows)) if len(self.times) > 1 else rows)
            shapes.append(io.polygons(labels, georef))
        what += f" {self.clock.when(', '.join(map(str, self.times)))}"
        rows, outlines = np.concatenate(tables), np.concatenate(shapes)
        self.job.write.table(path, lambda: rows, georef, lambda: outlines, what)

    def _draw(self, result: gf.History, account: Account) -> None:
        job, typed = self.job, self.asked.at if account.drawn_at is None else account.drawn_at
        at = None if typed is None else self.exact(typed)
        shown: dict[str, Any] = {"georef": job.raster.georef, "origin": self.origin}
        shown["zoom"] = self.zoom
        unparted = self.between and at is None and job.facts["neck"] is None
        title = job.facts["critical_note"].rstrip(".") if unparted else None
        plot = partial(account.plot or result.plot, at=at, title=title, **shown)
        job.write.picture(job.answering.plot, partial(plot, between=tuple(self.between) or None))
        between: Any = tuple(self.between) or None
        job.write_page(partial(result.save_page, at=at, between=between, **account.paged))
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

    def _answer_from(self, result: gf.History, critical: Masked, typed: float | None) -> None:
        job, place = self.job, " and ".join(self.asked.origin)
        if typed is None:
            cells = ~by_tile(np.ma.getmaskarray, critical)
            verb = "part from" if result.shrinking else "ever join"
        else:
            at = self.exact(typed)
            level = cast(at, critical.dtype) if critical.dtype.kind == "f" else at
            cells = by_tile(lambda times: np.ma.filled(times <= level, False), critical)
            verb = "have parted from" if result.shrinking else "are joined to"
        words, extent = summary.extent(cells, job.raster.georef)
        (job.facts if typed is None else self.facts_at(typed))["from"] = extent | {
            "at": finite(typed)
        }
        when = "" if typed is None else f" {self.when(typed)}"
        verb = summary.agreeing(extent["cells"], verb)
        job.lines.append(f"{words} {verb} {place}{when}.")

    def _answer_unreached(self, result: gf.History, critical: Any, origin: str) -> None:
        """What was never joined cannot part, and so is in none of the other counts."""
        labels = result.labels_at(start := self.clock.start)
        is_apart = (labels > 0) & by_tile(lambda t: np.ma.filled(t <= start, True), critical)
        words, extent = summary.extent(is_apart, self.job.raster.georef)
        self.job.facts["never_joined"] = extent
        if cells := extent["cells"]:
            share = percent(cells / int((labels > 0).sum()))
            verb = summary.agreeing(cells, "are")
            self.job.lines.append(f"{words}, {share} of all, {verb} never joined to {origin}.")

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
