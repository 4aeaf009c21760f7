"""``gridfate connect``."""

from dataclasses import replace
from typing import Annotated

import click
import numpy as np

import gridfate as gf
from gridfate.cli.habitat import Habitat
from gridfate.cli.job import Job, running
from gridfate.cli.options.changes import Changes
from gridfate.cli.options.common import Answering, Classes, Locating, Reading
from gridfate.cli.options.kinds import layers
from gridfate.cli.options.patches import Asked, PatchOptions, check
from gridfate.cli.options.places import files_among, is_cell
from gridfate.cli.options.typed import typed_command
from gridfate.cli.reports.patch_changes import Comparison
from gridfate.cli.reports.patch_files import draw, write_files
from gridfate.cli.reports.patches import PatchReport
from gridfate.cli.sizes import Sizes


@typed_command("connect")
def command(
    reading: Reading,
    classes: Classes,
    given: PatchOptions,
    changes: Changes,
    asked: Asked,
    layer: Annotated[
        str | None, layers("labels", "groups", "reach", "owner", "corridor", "corridors")
    ],
    answering: Answering,
) -> None:
    """Link patches of habitat: at what distance or cost do they join?

    \b
    Examples:
      gridfate connect cover.tif --select 23,24,25 --within 500,1km,2km --plot network.png
      gridfate connect reserves.gpkg --cost cost.tif --within 4e5 --at 1e5 --direct \\
          --patches ranks.gpkg --links links.gpkg --write corridors corridors.tif
      gridfate connect cover.tif --select 3 --cost resistance.csv --within 8000 --direct \\
          --edit road.gpkg to=5 --compare --plot change.png
    """
    check(given, asked, layer, answering)
    replace(changes, edits=changes.edits + given.cost_edits).check()
    outputs = {"--patches": asked.patches, "--links": asked.links, "--curve": asked.curve}
    inputs = [classes.walls, *given.inputs(), *files_among(asked.corridor or ()), *changes.inputs()]
    with running(reading, answering, layer, outputs, inputs) as job:
        habitat = Habitat(job, classes, given, changes, asked.locating)
        if (
            changes.compare
            and not habitat.has_ids
            and any(map(str.isdecimal, asked.corridor or ()))
        ):
            raise click.UsageError("edits may renumber the patches: give --corridor two places")
        job.change(changes, habitat.locating)
        zoom = job.zoom(job.finder(habitat.locating))
        earlier = _answer(job.before, habitat, given, asked, edited=False) if job.before else None
        network = _answer(job, habitat, given, asked, edited=True)
        comparison = Comparison(earlier, network) if earlier else None
        write_files(job, network, asked, layer, comparison)
        draw(job, network, asked, layer, zoom, earlier)


def _answer(
    job: Job, habitat: Habitat, given: PatchOptions, asked: Asked, *, edited: bool
) -> PatchReport:
    sizes = Sizes(job.raster.georef, given.spacing)
    distances = sorted({within.on_grid(sizes) for within in asked.within})
    at = asked.at.on_grid(sizes) if asked.at else None
    patches = habitat.connect(job, edited=edited)
    job.assumed += sizes.notes()
    network = PatchReport(job, patches, sizes, habitat.is_projected)
    if asked.corridor:
        a, b = (_patch_at(job, patches, text, habitat.locating) for text in asked.corridor)
        network.answer_corridor((a, b))
    if distances:
        network.answer_within(distances, asked.probability or 0.5, at, asked.direct)
    network.answer_merging()
    if distances:
        needed = asked.importance or asked.colour == "importance"
        network.answer_indices(truncated=at is None)
        if asked.importance is not False and (needed or asked.patches or network.is_small()):
            network.answer_importance(needed)
    network.list_patches()
    network.list_links()
    return network


def _patch_at(job: Job, patches: gf.Patches, text: str, given: Locating) -> int:
    """The patch that a text names. A place on several means the one that it covers most."""
    is_id = patches.ids is not None and (patches.ids.dtype != object or text in patches.names)
    if text.isdecimal() and not is_id:
        return int(text)
    if patches.ids is not None:
        try:
            return patches.number_of(text)
        except gf.InputError:
            if is_cell(text) and "," not in text:  # Then it is no place either.
                raise
    cells = job.finder(given).united([text]).flat()
    covered = np.bincount(patches.labels.ravel()[cells], minlength=2)[1:]
    if not covered.any():
        at = np.unravel_index(cells, patches.shape)
        nearest = patches.owner[at][patches.reach[at].argmin()]
        advice = f". The nearest is {patches.names[nearest - 1]}" if nearest else ""
        raise gf.InputError(f"{text} is on no patch{advice}")
    patch, count = int(covered.argmax()) + 1, int(np.count_nonzero(covered))
    among = f", the main one of {count:,}" if count > 1 else ""
    job.assumed.append(f"{text} is patch {patches.names[patch - 1]}{among}")
    return patch
