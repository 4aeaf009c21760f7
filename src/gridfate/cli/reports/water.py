"""One run of ``flood``, and what it says of the water."""

import math
import warnings
from collections.abc import Sequence
from functools import partial
from typing import Any

import click
import numpy as np

import gridfate as gf
from gridfate import io
from gridfate.cli import summary
from gridfate.cli.options.places import files_among
from gridfate.cli.options.tiles import by_tile
from gridfate.cli.options.water import WaterOptions
from gridfate.cli.outputs import Layer
from gridfate.cli.reports.exposure import PlaceReport
from gridfate.cli.reports.timeline import Account, Timeline
from gridfate.cli.sizes import Sizes
from gridfate.errors import plural, warn
from gridfate.grid import Array, is_dask

MOST_STEPS = 1_000_000


class Flood:
    """Made before the work, so that a bad place is refused at once. `answer` gives its `result`."""

    result: gf.Flooding
    rows: Array | None = None  # The report on the places.

    def __init__(
        self,
        timeline: Timeline,
        given: WaterOptions,
        min_size: int,
        tide: io.Raster | None,
        culverts: Sequence[str],
    ) -> None:
        self._timeline, self._job, self._given = timeline, timeline.job, given
        self._min_size, self._tide, finder = min_size, tide, timeline.finder
        self._sea = finder.united(given.sea, sea=True) if given.sea else None
        self._mainland = timeline.place(given.mainland)
        self._culverts = finder.joined(culverts)

    def answer(self, listed: PlaceReport | None, earlier: "Flood | None") -> None:
        """`earlier` is the run without the changes, once that has answered."""
        job, given, timeline = self._job, self._given, self._timeline
        self.result = result = self._run(earlier)
        job.note_heights(result, given.heights.unit)
        if given.tide or given.min_depth:
            timeline.level_type = result.level.dtype
        self._note_rules()
        is_brief = bool(given.has_sea or listed) and not (given.track or timeline.asked.events)
        is_brief &= self._min_size == 1
        self._report_levels(job.lines if given.has_sea or listed else job.later_lines)
        if is_brief and not (timeline.times or listed):
            job.lines.append(self._range())
        if listed:
            before = earlier.rows if earlier else None
            self.rows = listed.answer(
                timeline, partial(result.report, mainland=self._mainland), before
            )

        nodata = "open water within the sea, and a wall elsewhere"
        by_sea = given.has_sea and result.shrinking
        shown: dict[str, Any] = {"places": listed.places, "floor": listed.floor} if listed else {}
        shown["before"] = earlier.result if earlier else None
        account = Account(
            lines=[] if is_brief else _describe(result),
            facts={},
            nodata=nodata if given.has_sea else "neither land nor water",
            never="the sea never parts them" if by_sea else "nodata keeps them apart",
            layers={"level": self._level_layer, "depth": self._depth_layer},
            curve=lambda: io.curve_table(result, _even_levels(result, given.step)),
            plot=partial(result.plot, mainland=self._mainland, **shown),
            paged={"mainland": self._mainland, **shown},
            animate_until=timeline.asked.at if given.has_sea else None,
            is_brief=is_brief,
            drawn_at=self._most_changed(earlier) if earlier and timeline.times else None,
        )
        if given.has_sea and not given.track:  # Whoever names a sea wants the flood's outline.
            account = account._replace(outlined=("the water", partial(_water_at, result)))
        timeline.answer(result, account)

    def _flood(self, raster: io.Raster, sea: Any, **more: Any) -> gf.Flooding:
        given, timeline = self._given, self._timeline
        return gf.flood(
            self._job.with_values(raster.values),
            sea=sea,
            sea_level=given.heights.sea_level,
            track=given.track or "land",
            connectivity=timeline.asked.connectivity,
            min_size=self._min_size,
            wrap=timeline.wrap,
            height_unit=given.heights.unit,
            tide=self._tide,
            min_depth=given.min_depth or 0,
            **more,
        )

    def _run(self, earlier: "Flood | None") -> gf.Flooding:
        """The sea is as it was before any edits, so that the figures can be compared."""
        job, level, times = self._job, self._given.heights.sea_level, self._timeline.times
        if job.unedited is None or not self._given.has_sea:
            return self._flood(job.raster, self._sea, culverts=self._culverts)
        extent: Any = None
        if self._given.sea:
            extent = self._timeline.finder.on(job.unedited).united(self._given.sea, sea=True)
            self._warn_of_dams()
        if level is not None:
            extent = (earlier.result if earlier else self._flood(job.unedited, extent)).sea
        result = self._flood(job.raster, self._sea, culverts=self._culverts, sea_extent=extent)
        if level is None and times and not earlier and result.area_at(0):
            self._flood(job.unedited, extent).area_at(times)  # It warns of a sea bed.
        return result

    def _warn_of_dams(self) -> None:
        raised = self._job.raised()
        if self._sea is None or raised is None or not files_among(self._given.sea):
            return
        if count := int((self._sea.mask() & raised).sum()):
            warn(
                f"the edits raise {plural(count, 'cell')} within --sea, so water starts behind "
                "them too. For a dam, end the sea in front of it, or give a point in the sea."
            )

    def _most_changed(self, earlier: "Flood") -> float:
        times = self._timeline.times
        changes = np.abs(self.result.area_at(times) - earlier.result.area_at(times))
        return max(zip(changes.tolist(), times, strict=True))[1]

    def _note_rules(self) -> None:
        given, assumed = self._given, self._job.assumed
        if given.has_sea:
            named, level = " and ".join(given.sea), given.heights.sea_level
            low = f"what joins {named or 'the border'} at or below {level}"
            assumed.append(f"water comes only from the sea ({named if level is None else low})")
        else:
            assumed.append("water covers every cell at or below its level")
        if self._culverts is not None:
            on_map = int(np.count_nonzero(self._culverts.sizes))
            assumed.append(f"{plural(on_map, 'culvert')} on the map")
        if given.tide:
            assumed.append(f"water stands higher than its level by {given.tide}")
        if given.min_depth:
            assumed.append(f"ground is wet from a depth of {given.min_depth}")

    def _report_levels(self, lines: list[str]) -> None:
        job, result, times = self._job, self.result, self._timeline.times
        if not times:
            return
        georef, where = result.georef, " outside the sea" if self._given.has_sea else ""
        cell = (
            1 if georef else math.prod(job.raster.spacing or ())
        )  # A voxel's size, if it has one.
        amounts = result.area_at(times).tolist(), result.volume_at(times).tolist()
        for at, area, volume in zip(times, *amounts, strict=True):
            facts, is_finite = self._timeline.facts_at(at), math.isfinite(volume)
            facts["flooded"] = {"area": area, "volume": volume if is_finite else None}
            extent = summary.area(area, georef) if georef else plural(round(area / cell), "cell")
            held = f", and holds {Sizes(georef, None).volume(volume / cell)}" if is_finite else ""
            lines.append(f"At level {at}, water covers {extent}{where}{held}.")
            if self._mainland is not None:
                words, facts["cut_off"] = summary.extent(
                    result.cut_off_at(at, self._mainland), georef
                )
                verb = summary.agreeing(facts["cut_off"]["cells"], "are")
                lines.append(f"{words} of dry land {verb} then cut off from the mainland.")
        if georef and georef.unit and not job.write.height_unit:
            job.assumed.append("volumes take heights for metres")

    def _range(self) -> str:
        low, high = _bounds(by_tile(_masked_on, self.result.level, self.result.sea))
        if low > high:
            return "The sea floods no ground."
        first, last = (summary.level(end, self._timeline.level_type) for end in (low, high))
        return f"The ground floods from level {first} to {last}. For areas, pass --at."

    def _level_layer(self) -> Layer:
        return self._timeline.layer_of_times(
            "the level at which each cell floods", self.result.level
        )

    def _depth_layer(self) -> Layer:
        heights = self._job.raster.values

        def depths(at: float) -> Any:
            return by_tile(_masked_as, self.result.depth_at(at), heights)

        marker = np.nan if is_dask(heights) else None  # Tiles need theirs in advance.
        return self._timeline.layer_at("depth", depths, marker)._replace(of_heights=True)


def _water_at(result: gf.Flooding, at: float) -> Array:
    with warnings.catch_warnings(action="ignore", category=gf.InputWarning):  # Said already.
        water = gf.flood(
            result.level, track="water", connectivity=result.connectivity, wrap=result.wrap
        )
    return water.labels_at(at)


def _masked_as(values: Array, other: Array) -> Array:
    return np.ma.MaskedArray(values, np.ma.getmask(other))


def _masked_on(values: Array, cells: Array) -> Array:
    return np.ma.masked_where(cells.astype(np.bool_), values)


def _bounds(levels: Array) -> tuple[float, float]:
    """The least and the greatest finite level. With none, the first is the greater."""
    lows, highs = np.asarray(by_tile(_tile_bounds, levels, chunks=(1, 2))).reshape(-1, 2).T
    return float(lows.min()), float(highs.max())


def _tile_bounds(levels: Array) -> Array:
    finite = np.ma.masked_invalid(levels).compressed()
    return np.array([[finite.min(), finite.max()] if len(finite) else [np.inf, -np.inf]], float)


def _even_levels(result: gf.Flooding, step: float | None) -> Array | None:
    """The multiples of a step, from below the lowest level to above the highest."""
    if step is None:
        return None
    lowest, highest = _bounds(result.level)
    if lowest > highest:
        return np.zeros(0)
    low, high = np.floor(lowest / step), np.ceil(highest / step)
    if not high - low < MOST_STEPS:
        raise click.UsageError(f"--curve-step {step:g} would give over {MOST_STEPS:,} rows")
    return np.array([float(f"{count * step:.15g}") for count in range(int(low), int(high) + 1)])


def _describe(result: gf.History) -> list[str]:
    name, verb = ("land", "split") if result.shrinking else ("water", "merge")
    if result.tiled:
        return [f"The {name}'s {verb}s are not listed, since that needs the grid in memory."]
    if not len(result.times):
        return [f"The {name} never {verb}s: there is no piece of it to count."]
    if not len(result.events):
        large = f" of {result.min_size:,} cells or more" if result.min_size > 1 else ""
        return [f"The {name} never {verb}s: no two parts{large} are ever linked by a neck."]
    times, peak = result.events["time"], result.counts.argmax()
    first, last, count = str(times[0]), str(times[-1]), plural(len(times), verb)
    most = f"{plural(result.counts[peak], 'piece')} at level {result.times[peak]!s}"
    if result.counts[peak] < result.initial_count:
        most = f"{plural(result.initial_count, 'piece')} at the start"
    return [
        f"The {name} first {verb}s at level {first}, and last at {last}.",
        f"{count} in all; at most {most}.",
    ]
