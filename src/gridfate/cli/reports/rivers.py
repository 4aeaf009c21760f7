"""The questions that any drainage answers, for ``route`` and ``drain``."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np

import gridfate as gf
from gridfate import io
from gridfate.cli.columns import with_before
from gridfate.cli.job import Job
from gridfate.cli.options.rivers import RiverOptions
from gridfate.cli.outputs import Layer
from gridfate.cli.reports.basins import report_basins
from gridfate.cli.reports.catchment import Catchment
from gridfate.cli.reports.gauges import GaugeList, Measured
from gridfate.cli.sizes import KM2, Sizes
from gridfate.errors import blaming, plural, warn
from gridfate.grid import Array, Compass, is_dask


class Rivers:
    """Made before the work, so that a bad place is refused at once."""

    def __init__(
        self, job: Job, asked: RiverOptions, layers: Mapping[str, str], wrap: tuple[int, ...] = ()
    ) -> None:
        self.job, self.asked = job, asked
        self.finder = job.finder(asked.locating, 8, wrap)
        self.sizes = Sizes(job.raster.georef, asked.spacing)
        self.catchment = Catchment(self.finder, asked) if asked.catchment else None
        self.listed = None
        if asked.gauges:
            self.listed = GaugeList(self.finder, asked.gauges, asked.name_column, asked.area_column)
        self._through = self.finder.united(asked.through) if asked.through else None
        self._weights = job.read_aligned(asked.weights) if asked.weights else None
        self._zoom = job.zoom(self.finder)
        self._weighed: Array | None = None
        self.measured: Measured | None = None
        self.streams: gf.Streams | None = None
        for flag, given in (
            ("--stream-area", asked.stream_area),
            ("--area-column", asked.area_column),
            ("--snap", asked.snap and asked.radius and (self.sizes.known or asked.snap.has_unit)),
            (layers.get("area", ""), "area" in layers),
        ):
            if given:
                self.sizes.need_metres(flag)
                break

    def answer(
        self, walks: gf.Drainage, on_streams: Callable[[gf.Streams], None] | None = None
    ) -> None:
        """Add to the job's report. `on_streams` adds the command's own lines on those."""
        job, asked, self.walks = self.job, self.asked, walks
        with blaming(job.reading.file):
            self.sinks = io.sink_table(walks, lazy=True)
            if asked.has_streams:
                cells, area = asked.stream_cells, asked.min_area
                self.streams = walks.streams(cells, min_area=area, through=self._through)
            if self.catchment:
                self.catchment.report(job, walks, self.streams, self.sizes)
            if self.streams:
                self._report_streams(self.streams)
                if on_streams:
                    on_streams(self.streams)
        if asked.weights:
            with blaming(asked.weights):
                self._weighed = walks.accumulation(self._weights)
        if self.listed:
            snapping = asked.snapping(self.streams)
            self.measured = Measured(self.listed, walks, snapping, self.sizes, self._weighed)
            named = zip(self.listed.names, io.records(self.measured.rows()), strict=True)
            job.facts["gauges"] = [{"name": name, **row} for name, row in named]
        report_basins(job, walks, self.sinks, self.sizes)
        if self.measured:
            job.lines += self.measured.describe()
        job.assumed.insert(0, _bearing(asked.south_up, walks.georef))

    def _report_streams(self, streams: gf.Streams) -> None:
        job, area, cells = self.job, self.asked.min_area, self.asked.stream_cells
        least = f"{area / KM2:g} km²" if area else plural(cells or 0, "cell")
        rule = f"through {' and '.join(self.asked.through)}" if self._through else f"from {least}"
        count = int(streams.mask.sum())
        if not count:
            warn(f"there is no stream: no cell drains {least}")
        if is_dask(streams.mask):
            job.facts["streams"] = dict.fromkeys(["link_count", "length", "order"]) | {
                "cells": count
            }
            job.lines.append(f"Streams {rule}: {plural(count, 'cell')}.")
            return
        order = int(streams.links["order"].max(initial=0))
        links = streams.links[streams.links["length"] > 0]  # As they are written.
        length = float(links["length"].sum())
        found = {"link_count": len(links), "length": length, "order": order, "cells": count}
        job.facts["streams"] = found
        job.lines.append(
            f"Streams {rule}: {plural(len(links), 'link')}, "
            f"{self.sizes.length(length)} long in all, up to order {order}."
        )

    def write(
        self,
        layer: str | None,
        own_layers: Mapping[str, Callable[[], Layer]],
        depth: Array | None = None,
        earlier: "Rivers | None" = None,
    ) -> None:
        """Write the files that were asked for. `own_layers` are the command's, by name.

        `layer` is that of ``--out``, `depth` is water for the picture, and `earlier` is the run
        without the changes.
        """
        write, asked, walks, georef = self.job.write, self.asked, self.walks, self.walks.georef
        measured, streams = self.measured, self.streams
        write.table(asked.sinks, lambda: self.sinks, georef)
        write.table(
            asked.basins, lambda: self.sinks, georef, lambda: io.polygons(walks.labels, georef)
        )
        if measured:
            before = earlier.measured if earlier else None

            def report(prefix: str = "") -> Array:
                rows = with_before(measured.rows(prefix), before.rows(prefix) if before else None)
                return measured.listed.places.beside(rows)

            write.table(asked.catchments, partial(report, "outlet_"), georef, measured.polygons)
            write.table(asked.report, report, georef)
        if streams and asked.streams:
            links, lines = io.stream_lines(streams)
            write.table(asked.streams, lambda: links, georef, lambda: lines)
        self.job.write_layers(
            layer or ("catchment" if asked.catchment else "labels"),
            lambda name: own_layers.get(name, partial(self._layer, walks, name))(),
        )
        write.picture(
            self.job.answering.plot,
            lambda: walks.plot(
                streams=streams,
                gauges=measured.gauges if measured else None,
                names=measured.names if measured else None,
                catchment=self.catchment.place if self.catchment else None,
                depth=depth,
                zoom=self._zoom,
                before=(earlier.streams or earlier.walks) if earlier else None,
            ),
        )
        shown: dict[str, Any] = (
            {"gauges": measured.gauges, "names": measured.names} if measured else {}
        )
        old = earlier.walks if earlier else None
        self.job.write_page(partial(walks.save_page, streams=streams, before=old, **shown))

    def _layer(self, walks: gf.Drainage, name: str) -> Layer:
        def marked(values: Array) -> Array:
            return np.where(walks.labels == 0, -1, values)

        unit = " in m" if self.sizes.in_metres else ""
        match name:
            case "catchment" if self.catchment:
                return Layer(name, self.catchment.cells)
            case "steps":
                return Layer(name, marked(walks.steps), nodata=-1)
            case "area":
                return Layer("area in km²", walks.upstream_area / KM2, nodata=0)
            case "length":
                return Layer(name + unit, marked(walks.length), nodata=-1)
            case "upstream-length":
                return Layer(f"upstream length{unit}", marked(walks.upstream_length), nodata=-1)
            case "accumulation" if self._weighed is not None:
                what = f"accumulation of {self.asked.weights}"
                return _with_nodata(what, self._weighed, walks.labels)
            case "gauges" if self.measured:
                return Layer(name, marked(self.measured.labels()), nodata=-1)
            case "order" if self.streams:
                return Layer(name, marked(self.streams.order.astype(np.int16)), nodata=-1)
            case "reaches" if self.streams:
                return Layer(name, marked(self.streams.labels), nodata=-1)
            case "distance" if self.streams:
                return Layer(name + unit, self.streams.distance, np.nan)
        return Layer(name, walks.labels if name == "labels" else walks.accumulation(), nodata=0)


def _with_nodata(what: str, sums: Array, labels: Array) -> Layer:
    """Weights may add up to 0, or to less."""
    marker = np.nan if sums.dtype.kind == "f" else -(2**53)
    return Layer(what, np.where(labels == 0, marker, sums), nodata=marker)


def _bearing(south_up: bool | None, georef: io.Georef | None) -> str:
    compass = Compass.of_georef(georef).unless(south_up)
    if compass.east:
        return "directions follow the transform, which is turned or mirrored"
    return f"north is the {'next' if compass.mirrored else 'previous'} row"
