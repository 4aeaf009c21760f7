"""One run of ``rain``, and what it says of the ponds."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

import gridfate as gf
from gridfate import io
from gridfate.cli import summary
from gridfate.cli.columns import table_of
from gridfate.cli.options.rain import RainOptions
from gridfate.cli.outputs import Layer
from gridfate.cli.reports.exposure import PlaceReport
from gridfate.cli.reports.timeline import Account, Timeline
from gridfate.cli.sizes import Sizes
from gridfate.errors import blaming, plural
from gridfate.grid import Array, finite


class Rain:
    """Made before the work, so that a bad place is refused at once. `answer` gives its `result`."""

    result: gf.Ponding
    rows: Array | None = None  # The report on the places.

    def __init__(
        self, timeline: Timeline, given: RainOptions, runoff: Any, culverts: Sequence[str]
    ) -> None:
        self._timeline, self._job, self._given, self._runoff = timeline, timeline.job, given, runoff
        self._outlets, self._culverts = (
            timeline.place(given.outlets),
            timeline.finder.joined(culverts),
        )
        self._sizes = Sizes(self._job.raster.georef, given.spacing)
        timeline.unit = "mm"

    def answer(self, listed: PlaceReport | None, earlier: "Rain | None") -> None:
        """`earlier` is the run without the changes, once that has answered."""
        job, given, timeline = self._job, self._given, self._timeline
        with blaming(job.reading.file):
            self.result = result = gf.rain(
                job.raster,
                runoff=self._runoff,
                min_depth=given.min_depth,
                culverts=self._culverts,
                outlets=self._outlets,
                sea_level=given.heights.sea_level,
                spacing=given.spacing,
                height_unit=given.heights.unit,
                min_size=given.min_size,
            )
        job.note_heights(result, given.heights.unit)
        self._note_rules()
        if listed:
            self.rows = listed.answer(timeline, result.report, earlier.rows if earlier else None)
        rains = timeline.times or [math.inf]
        for rain in rains:
            self._report_water(rain)
        self._report_courtyards(max(rains))
        self._list_largest(max(rains))
        timeline.outline(
            given.ponds, "the ponds", result.pond_labels_at, partial(io.pond_table, result)
        )
        timeline.outline(given.catchments, "the catchments", result.catchments_at, self._drained)

        places, before = listed.places if listed else None, earlier.result if earlier else None
        account = Account(
            lines=[],
            facts={"min_depth": result.min_depth},
            nodata="beside which water leaves",
            never="no pond ever covers both",
            layers={
                "onset": lambda: Layer(
                    "the rainfall in mm at which each cell is wet", result.onset
                ),
                "depth": self._depth_layer,
                "catchments": lambda: timeline.layer_at("catchments", result.catchments_at, 0),
            },
            curve=partial(io.curve_table, result),
            plot=partial(result.plot, places=places, before=before),
            paged={"places": places, "before": before},
            animate_until=timeline.asked.at,
            is_brief=not timeline.asked.events,
        )
        timeline.answer(result, account)

    def _note_rules(self) -> None:
        given, assumed = self._given, self._job.assumed
        ways = ["the border", *(["the outlets"] if given.outlets else [])]
        if given.heights.sea_level is not None:
            ways.append(f"the sea (what joins the border at or below {given.heights.sea_level})")
        assumed.append(f"water leaves only at {' and '.join(ways)}, and no sewer takes any")
        if self._culverts is not None:
            on_map = int(np.count_nonzero(self._culverts.sizes))
            assumed.append(f"{plural(on_map, 'culvert')} on the map")
        if given.spacing:
            assumed += self._sizes.notes()

    def _report_water(self, rain: float) -> None:
        result, sizes, depth = self.result, self._sizes, self._given.min_depth
        area, held, gone = result.area_at(rain), result.volume_at(rain), result.outflow_at(rain)
        count = len(result.ponds_at(rain))
        facts = self._timeline.facts_at(rain) if self._timeline.times else self._job.facts
        facts["pond_count"] = count
        facts["ponded"] = {"area": area, "volume": held, "outflow": finite(gone)}
        if rain == math.inf:
            water = f"With every hollow full, {sizes.volume(held)} stands."
        else:
            shed, stands, leaves = (
                sizes.volume(part, held + gone) for part in (held + gone, held, gone)
            )
            water = f"Of {rain} mm of rain, {shed} runs off: "
            water += f"{stands} stands, and {leaves} leaves the map."
        extent = sizes.area(area) if sizes.known else plural(round(area), "cell")
        depth = depth if isinstance(depth, str) else f"{depth} {result.height_unit}"
        large = f" of {result.min_size:,} cells or more" if result.min_size > 1 else ""
        ponds = f"  It is over {depth} deep on {extent}, with {plural(count, 'pond')}{large}."
        self._job.lines += [water, ponds]

    def _report_courtyards(self, rain: float) -> None:
        """With no sewers, water rises there for as long as it rains."""
        raised, result = self._job.raised(), self.result
        if raised is None:
            return
        full, rows = result.ponds_at(math.inf), result.ponds_at(rain)
        is_walled = raised[full["spill_row"], full["spill_col"]] & ~raised[full["row"], full["col"]]
        within = result.pond_labels_at(math.inf)[rows["row"], rows["col"]]
        if held := rows["volume"][np.isin(within, full["pond"][is_walled])].sum():
            self._job.lines.append(
                f"{self._sizes.volume(held)} stands {_when(rain)} in ponds that raised ground "
                "closes, such as courtyards. Give any drains there as --outlets."
            )

    def _list_largest(self, rain: float) -> None:
        rows, sizes = io.pond_table(self.result, rain), self._sizes
        rows = rows[np.argsort(-rows["volume"], kind="stable")[: summary.MAIN_ROWS]]
        self._job.facts["main_ponds"] = io.records(rows)
        if not len(rows):
            return
        columns = {"pond": list(map(str, rows["pond"]))}
        columns |= summary.place_columns(rows, self.result.georef)
        columns[f"depth ({self.result.height_unit})"] = [f"{depth:.2f}" for depth in rows["depth"]]
        columns["area"] = (
            list(map(sizes.area, rows["area"])) if sizes.known else summary.counted(rows["size"])
        )
        for name in ("volume",) if rain == math.inf else ("volume", "capacity", "overflow"):
            columns[name] = [sizes.volume(volume) if volume else "none" for volume in rows[name]]
        columns["next pond"] = [str(pond or "none") for pond in rows["downstream"]]
        self._job.tables += summary.tabulate(f"The largest ponds {_when(rain)}:", columns)

    def _drained(self, rain: float) -> Array:
        """A row for each pond's own catchment, without those of the ponds above it."""
        labels = self.result.catchments_at(rain)
        areas = np.broadcast_to(self.result.cell_areas, labels.shape)
        rows, sizes = self.result.ponds_at(rain), io.piece_table(labels)["size"]
        area = np.bincount(labels.ravel(), areas.ravel())[1:]
        columns = {"pond": rows["pond"], "size": sizes, "area": area}
        return table_of(columns | {"downstream": rows["downstream"]})

    def _depth_layer(self) -> Layer:
        def depths(rain: float) -> Array:
            return np.ma.MaskedArray(
                self.result.depth_at(rain), np.ma.getmask(self._job.raster.values)
            )

        return self._timeline.layer_at("depth", depths)._replace(of_heights=True)


def _when(rain: float) -> str:
    return "when full" if rain == math.inf else f"at {rain} mm"
