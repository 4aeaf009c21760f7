"""``gridfate connect``."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import click
import numpy as np
from click import Option

import gridfate as gf
from gridfate import io
from gridfate.cli import appetite, summary
from gridfate.cli.job import Job, running
from gridfate.cli.network import Network
from gridfate.cli.options import (
    TABLES,
    Answering,
    Classes,
    Locating,
    MinSize,
    Reading,
    file,
    layers,
)
from gridfate.cli.outputs import Layer
from gridfate.cli.places import Finder, files_among
from gridfate.cli.quantities import AREAS, LENGTHS, Quantity, quantity
from gridfate.cli.typed import typed_command
from gridfate.errors import blaming, plural, warn
from gridfate.grid import Array, Mask
from gridfate.io.costs import lists_classes
from gridfate.patches import even_spacing


def _sides(_: click.Context, __: click.Parameter, text: str | None) -> tuple[float, float] | None:
    if text is None:
        return None
    try:
        height, width = map(float, text.split(",") if "," in text else [text, text])
    except ValueError:
        height = width = math.nan
    if not (0 < height < math.inf and 0 < width < math.inf):
        raise click.BadParameter(f"expected a positive size, or HEIGHT,WIDTH, not {text!r}")
    return height, width


@dataclass(frozen=True)
class Ground:
    """What a patch is, and what lies between."""

    cost: Annotated[
        str | None, file("--cost", "The cost of a metre: a raster, or a CSV of class and cost.")
    ]
    cost_columns: Annotated[
        str | None,
        Option(["--cost-columns"], metavar="CLASS,COST", help="Those columns, by name or number."),
    ]
    spacing: Annotated[
        tuple[float, float] | None,
        Option(
            ["--spacing"],
            metavar="S",
            callback=_sides,
            help="A cell's size in metres, or HEIGHT,WIDTH. Default: the map's.",
        ),
    ]
    connectivity: Annotated[
        int | None,
        Option(
            ["--connectivity"],
            type=click.Choice([4, 8]),
            help="A patch's cells join by sides (4) or corners too (8).",
        ),
    ]
    min_area: Annotated[
        Quantity | None,
        quantity("--min-area", "AREA", AREAS, "Ignore smaller patches, as in 5ha or 0.5km2."),
    ]
    min_size: MinSize


@dataclass(frozen=True)
class Asked:
    """What can be asked of the patches."""

    within: Annotated[
        Quantity | None,
        quantity("--within", "D", LENGTHS, "Link patches up to this distance, or this cost."),
    ]
    probability: Annotated[
        float | None,
        Option(
            ["--probability"],
            type=click.FloatRange(0, 1, min_open=True),
            metavar="P",
            help="That a link of length --at is crossed. Default: 0.5.",
        ),
    ]
    at: Annotated[
        Quantity | None,
        quantity("--at", "D", LENGTHS, "The length for --probability. Default: --within."),
    ]
    importance: Annotated[
        bool | None,
        Option(
            ["--importance/--no-importance"],
            default=None,
            help="Whether to rank the patches. Default: if it is quick, or for --patches.",
        ),
    ]
    corridor: Annotated[
        tuple[str, str] | None,
        Option(
            ["--corridor"],
            nargs=2,
            metavar="A B",
            help="The way between two patches. Each is its number, or a place on it.",
        ),
    ]
    locating: Locating
    patches: Annotated[str | None, file("--patches", f"Write the patches: {TABLES}.")]
    links: Annotated[
        str | None, file("--links", f"Write the links, or else the spanning tree: {TABLES}.")
    ]
    curve: Annotated[str | None, file("--curve", "Write the groups at every distance: .csv.")]
    colour: Annotated[
        str | None,
        Option(
            ["--colour"],
            type=click.Choice(["group", "importance"]),
            help="What --plot colours the patches by.",
        ),
    ]


@typed_command("connect")
def command(
    reading: Reading,
    classes: Classes,
    ground: Ground,
    asked: Asked,
    layer: Annotated[str | None, layers("labels", "groups", "reach", "owner", "corridor")],
    answering: Answering,
) -> None:
    """At what distance does it merge? Link patches of habitat, in metres or by cost.

    \b
    Examples:
      gridfate connect cover.tif --select 23,24,25 --within 1km --plot network.png
      gridfate connect cover.tif --select 3 --cost resistance.csv --within 2000 \\
          --min-area 5ha --patches patches.gpkg --links links.gpkg --curve groups.csv
      gridfate connect cover.tif --select 3 --cost cost.tif --corridor 4 17 --out corridor.tif
    """
    _check(ground, asked, layer, answering)
    outputs = {"--patches": asked.patches, "--links": asked.links, "--curve": asked.curve}
    inputs = [classes.walls, ground.cost, *files_among(asked.corridor or ())]
    with running(reading, answering, layer, outputs, inputs) as job:
        by_cost = bool(ground.cost or classes.walls or classes.wall_values)
        georef = job.read(appetite.CONNECT_BY_COST if by_cost else appetite.CONNECT).georef
        in_metres = bool(ground.spacing or (georef and georef.unit))
        within, at = (length and length.on_grid(in_metres) for length in (asked.within, asked.at))
        patches = _connect(job, classes, ground, in_metres)
        pair = asked.corridor and _pair(job, patches, asked.corridor, asked.locating)
        network = Network(job, patches, in_metres)
        if pair:
            network.answer_corridor(pair)
        if within is not None:
            network.answer_within(within, asked.probability or 0.5, at)
        network.answer_merging()
        if network.graph:
            needed = asked.importance or asked.colour == "importance"
            network.answer_indices()
            if asked.importance is not False and (needed or asked.patches or network.is_small()):
                network.answer_importance(needed)
        network.list_patches()
        _write(job, network, asked, layer, pair)


def _check(ground: Ground, asked: Asked, layer: str | None, answering: Answering) -> None:
    """Refuse options that would do nothing, before any work."""
    with_graph = {
        "--probability": asked.probability,
        "--at": asked.at,
        "--importance": asked.importance,
        "--colour": asked.colour,
        "--layer groups": layer == "groups",
    }
    faults: dict[str, object] = {
        f"{flag} needs --within": given and not asked.within for flag, given in with_graph.items()
    }
    endless = asked.within and asked.within.amount == math.inf
    faults |= {
        "--within inf needs --at, the length at which --probability holds": endless
        and not asked.at,
        "--at must be finite, and above 0": asked.at and not 0 < asked.at.amount < math.inf,
        "--layer corridor needs --corridor": layer == "corridor" and not asked.corridor,
        "--cost-columns goes with --cost": ground.cost_columns and not ground.cost,
        "give --min-area or --min-size, not both": ground.min_area and ground.min_size > 1,
        "--colour is for --plot, which is not given": asked.colour and not answering.plot,
        "--plot shows either --colour or --corridor": asked.colour and asked.corridor,
        "--colour importance cannot go with --no-importance": (
            asked.colour == "importance" and asked.importance is False
        ),
    }
    for fault, found in faults.items():
        if found:
            raise click.UsageError(fault)


def _connect(job: Job, classes: Classes, ground: Ground, in_metres: bool) -> gf.Patches:
    georef = job.raster.georef
    cells, walls = job.cells_and_walls(classes)
    with blaming(job.reading.file):
        cell_area = float(even_spacing(ground.spacing, georef, cells.shape).areas)
    min_size = ground.min_size
    if ground.min_area:
        size = ground.min_area.on_grid(in_metres) / cell_area
        min_size = max(1, math.ceil(min(size * (1 - 1e-9), cells.size + 1)))
        if 0 < size < 1 and not ground.min_area.has_unit:
            warn(f"{ground.min_area.typed} is less than one cell. For hectares, add 'ha'.")
    cost = _read_cost(job, ground, walls)
    with blaming(ground.cost or job.reading.file):
        patches = gf.connect(
            io.Raster(np.ma.asarray(cells), georef),
            cost=cost,
            walls=walls,
            spacing=ground.spacing,
            connectivity=ground.connectivity,
            min_size=min_size,
        )

    through = "sides and corners" if ground.connectivity == 8 else "sides"
    job.facts |= {"shape": patches.shape, "connectivity": ground.connectivity or 4}
    job.assumed.insert(0, f"cells join through {through} (connectivity {ground.connectivity or 4})")
    if not classes.select:
        job.assumed.append("every cell that is not 0 is habitat")
    if min_size > 1:
        job.assumed.append(f"patches under {min_size:,} cells are ignored")
    treatment = "which lines may cross" if patches.straight else "taken as walls"
    job.note_nodata(int(np.ma.count_masked(job.raster.values)), treatment)
    job.assumed += [] if ground.spacing else summary.area_note(georef)
    return patches


def _read_cost(job: Job, ground: Ground, walls: Mask | None) -> Array | None:
    if not ground.cost:
        return None
    if not (ground.cost_columns or lists_classes(ground.cost, job.raster.values.shape)):
        cost = job.read_aligned(ground.cost)
        if gaps := np.count_nonzero(np.ma.getmask(cost) > np.ma.getmaskarray(job.raster.values)):
            job.assumed.append(f"{plural(int(gaps), 'cell')} with no cost, taken as walls")
        return cost
    columns = ground.cost_columns.split(",") if ground.cost_columns else None
    listed = io.read_costs(ground.cost, job.raster, cost_columns=columns, walls=walls)
    job.assumed += listed.notes
    return listed.values


def _pair(
    job: Job, patches: gf.Patches, texts: tuple[str, str], given: Locating
) -> tuple[int, int]:
    """The patches that --corridor names. A place on several means the one that it covers most."""

    def patch_at(text: str) -> int:
        if text.isdecimal():
            return int(text)
        cells = Finder(job.raster, given).united([text]).flat()
        covered = np.bincount(patches.labels.ravel()[cells], minlength=2)[1:]
        if not covered.any():
            at = np.unravel_index(cells, patches.shape)
            nearest = patches.owner[at][patches.reach[at].argmin()]
            raise gf.InputError(
                f"{text} is on no patch" + f". The nearest is {nearest}" * bool(nearest)
            )
        patch, count = int(covered.argmax()) + 1, int(np.count_nonzero(covered))
        job.assumed.append(
            f"{text} is patch {patch}" + f", the main one of {count:,}" * (count > 1)
        )
        return patch

    return patch_at(texts[0]), patch_at(texts[1])


def _write(
    job: Job, network: Network, asked: Asked, layer: str | None, pair: tuple[int, int] | None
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
    job.write.raster(job.answering.out, lambda: _layer(job, network, layer, pair), georef)

    if graph and not pair:
        # One group would be one colour, which says nothing.
        by = asked.colour or ("importance" if network.ranked and graph.count == 1 else "group")
        job.write.picture(job.answering.plot, lambda: graph.plot(by=by))
    else:
        job.write.picture(job.answering.plot, lambda: patches.plot(corridor=pair))


def _layer(job: Job, network: Network, name: str, pair: tuple[int, int] | None) -> Layer:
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
