"""The tables, the raster and the picture that ``gridfate connect`` writes."""

from functools import partial
from pathlib import Path

import numpy as np

from gridfate import io
from gridfate.cli.job import Job
from gridfate.cli.options.patches import Asked
from gridfate.cli.outputs import Layer
from gridfate.cli.reports.patch_changes import Comparison, side_by_side
from gridfate.cli.reports.patches import PatchReport
from gridfate.grid import Array


def write_files(
    job: Job, network: PatchReport, asked: Asked, layer: str | None, comparison: Comparison | None
) -> None:
    for kind, path, rows_of, shapes_of in (
        ("patches", asked.patches, PatchReport.table, _outlines),
        ("links", asked.links, PatchReport.link_table, _lines),
    ):
        if not job.write.wants(path):
            continue
        # A CSV is for a spreadsheet, whose cells no outline would fit.
        is_drawn = Path(path).suffix.lower() != ".csv"
        rows, shapes = rows_of(network), shapes_of(network) if is_drawn else None
        if comparison:
            changes = getattr(comparison.changes, kind)
            rows = side_by_side(rows, rows_of(comparison.before), changes)
            if shapes is not None:
                gone = changes["before"][changes["now"] < 0]
                shapes = np.append(shapes, shapes_of(comparison.before)[gone])
        job.write.table(path, lambda: rows, job.raster.georef, lambda: shapes)  # noqa: B023 - called at once
    job.write.table(asked.curve, lambda: io.group_table(network.patches))
    layer = layer or ("corridor" if network.pair else "groups" if network.graph else "labels")
    job.write_layers(layer, partial(_layer, job, network))


def _outlines(network: PatchReport) -> Array:
    patches = network.patches
    if patches.places is not None and patches.places.shapes is not None:
        return patches.places.shapes
    return io.polygons(patches.labels, patches.georef)


def _lines(network: PatchReport) -> Array:
    return io.patch_lines(network.graph or network.patches)


def draw(
    job: Job,
    network: PatchReport,
    asked: Asked,
    layer: str | None,
    zoom: "io.Places | None",
    earlier: PatchReport | None,
) -> None:
    patches, graph, pair = network.patches, network.graph, network.pair
    if graph and not pair:
        by = "importance" if network.ranked and graph.count == 1 else "group"  # Or all are alike.
        by = asked.colour or ("corridors" if "corridors" in job.answering.layers(layer) else by)
        plot = partial(graph.plot, by=by, before=earlier.graph if earlier else None)
    else:
        before = earlier.patches if earlier and not pair else None
        plot = partial(patches.plot, corridor=pair, before=before)
    job.write.picture(job.answering.plot, partial(plot, zoom=zoom))
    if graph:
        job.write_page(partial(graph.save_page, before=earlier.graph if earlier else None))
    else:
        job.write_page(partial(patches.save_page, before=earlier.patches if earlier else None))


def _layer(job: Job, network: PatchReport, name: str) -> Layer:
    patches, pair, missing = network.patches, network.pair, np.ma.getmaskarray(job.raster.values)

    def lengths(raster: Array) -> Array:
        return np.ma.MaskedArray(raster, missing | np.isinf(raster))

    if name == "corridor" and pair:
        a, b = network.names(np.array(pair))
        what = f"the detour through each cell, between patches {a} and {b}"
        return Layer(what, lengths(patches.corridor(*pair)))
    if name == "corridors" and network.graph:
        return Layer("the least detour through each cell", lengths(network.graph.corridor()))
    if name == "groups" and network.graph:
        within = network.graph.within
        return Layer(f"groups within {network.length(within)}", patches.labels_at(within), 0)
    if name == "reach":
        return Layer("the distance to the nearest patch", lengths(patches.reach))
    if name == "owner":
        return Layer("the nearest patch", np.where(missing, 0, patches.owner), 0)
    return Layer("patch numbers", patches.labels, 0)
