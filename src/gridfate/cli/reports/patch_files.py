"""The tables, the raster and the picture that ``gridfate connect`` writes."""

from functools import partial
from pathlib import Path

import numpy as np

from gridfate import io
from gridfate.cli.job import Job
from gridfate.cli.options.patches import Asked
from gridfate.cli.outputs import Layer
from gridfate.cli.reports.patches import PatchReport
from gridfate.grid import Array


def write_files(
    job: Job, network: PatchReport, asked: Asked, layer: str | None, pair: tuple[int, int] | None
) -> None:
    patches, graph, georef = network.patches, network.graph, job.raster.georef
    result = graph or patches

    def drawn(path: str | None) -> bool:
        """A CSV is for a spreadsheet, whose cells no outline would fit."""
        return Path(path or "").suffix.lower() != ".csv"

    job.write.table(
        asked.patches,
        network.table,
        georef,
        lambda: io.polygons(patches.labels, georef) if drawn(asked.patches) else None,
    )
    job.write.table(
        asked.links,
        lambda: io.patch_link_table(result),
        georef,
        lambda: io.patch_lines(result) if drawn(asked.links) else None,
    )
    job.write.table(asked.curve, lambda: io.group_table(patches))
    layer = layer or ("corridor" if pair else "groups" if graph else "labels")
    job.write_layers(layer, lambda name: _layer(job, network, name, pair))


def draw(
    job: Job,
    network: PatchReport,
    asked: Asked,
    pair: tuple[int, int] | None,
    zoom: "io.Places | None",
    earlier: PatchReport | None,
) -> None:
    patches, graph = network.patches, network.graph
    if graph and not pair:
        # One group would be one colour, which says nothing.
        by = asked.colour or ("importance" if network.ranked and graph.count == 1 else "group")
        plot = partial(graph.plot, by=by, before=earlier.graph if earlier else None)
    else:
        plot = partial(patches.plot, corridor=pair, before=earlier.patches if earlier else None)
    job.write.picture(job.answering.plot, partial(plot, zoom=zoom))


def _layer(job: Job, network: PatchReport, name: str, pair: tuple[int, int] | None) -> Layer:
    patches, missing = network.patches, np.ma.getmaskarray(job.raster.values)

    def lengths(raster: Array) -> Array:
        return np.ma.MaskedArray(raster, missing | np.isinf(raster))

    if name == "corridor" and pair:
        what = f"the detour through each cell, between patches {pair[0]} and {pair[1]}"
        return Layer(what, lengths(patches.corridor(*pair)))
    if name == "groups" and network.graph:
        within = network.graph.within
        return Layer(f"groups within {network.length(within)}", patches.labels_at(within), 0)
    if name == "reach":
        return Layer("the distance to the nearest patch", lengths(patches.reach))
    if name == "owner":
        return Layer("the nearest patch", np.where(missing, 0, patches.owner), 0)
    return Layer("patch numbers", patches.labels, 0)
