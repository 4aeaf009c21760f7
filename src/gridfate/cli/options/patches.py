"""The options of ``gridfate connect``."""

import math
from dataclasses import dataclass
from typing import Annotated

import click
from click import Option

from gridfate.cli.options.changes import Edit, edits_option
from gridfate.cli.options.common import TABLES, Answering, Locating, MinSize, NameColumn, Spacing
from gridfate.cli.options.kinds import file, places, string, switch
from gridfate.cli.options.places import files_among
from gridfate.cli.options.quantities import AREAS, LENGTHS, Quantity, lengths, quantity


@dataclass(frozen=True)
class PatchOptions:
    """What a patch is, and what lies between."""

    cost: Annotated[
        str | None, file("--cost", "The cost of a metre: a raster, or a CSV of class and cost.")
    ]
    cost_columns: Annotated[
        str | None, string("--cost-columns", "CLASS,COST", "Those columns, by name or number.")
    ]
    cover: Annotated[
        str | None, file("--cover", "The classes that a table of costs lists, if FILE has none.")
    ]
    cost_edits: Annotated[
        list[Edit],
        edits_option("--edit-cost", "Change the costs under some shapes: to=inf, by=50."),
    ]
    watertight: Annotated[
        bool, switch("--watertight", "Let no way slip between walls that touch at a corner.")
    ]
    ids: Annotated[bool, switch("--ids", "Each value of FILE but 0 is one patch.")]
    name_column: NameColumn
    cell_size: Annotated[
        Quantity | None,
        quantity("--cell-size", "D", LENGTHS, "Of the grid for a FILE of shapes with no --cost."),
    ]
    project: Annotated[
        bool, switch("--project", "Warp a grid in degrees to an equal-area projection.")
    ]
    weights: Annotated[str | None, file("--weights", "A raster of the habitat's quality.")]
    region: Annotated[
        tuple[str, ...], places("--region", "The study area, to which PC and IIC are relative.")
    ]
    spacing: Spacing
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

    def inputs(self) -> list[str | None]:
        named = *self.region, *(edit.place for edit in self.cost_edits)
        return [self.cost, self.cover, self.weights, *files_among(named)]


@dataclass(frozen=True)
class Asked:
    """What can be asked of the patches."""

    within: Annotated[
        list[Quantity],
        lengths("--within", "Link patches up to this distance or cost, or each of several."),
    ]
    direct: Annotated[bool, switch("--direct", "Leave out links that cross a third patch.")]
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
            help="Whether to rank patches and links. Default: if it is quick, or for --patches.",
        ),
    ]
    corridor: Annotated[
        tuple[str, str] | None,
        Option(
            ["--corridor"],
            nargs=2,
            metavar="A B",
            help="The way between two patches. Each is its id or else number, or a place on it.",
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
            type=click.Choice(["group", "importance", "corridors"]),
            help="What the colours of --plot show.",
        ),
    ]


def check(given: PatchOptions, asked: Asked, layer: str | None, answering: Answering) -> None:
    """Refuse options that would do nothing, before any work."""
    layers = answering.layers(layer)
    with_graph: dict[str, object] = {
        "--probability": asked.probability,
        "--at": asked.at,
        "--importance": asked.importance,
        "--colour": asked.colour,
        "--direct": asked.direct,
    } | {layers[name]: True for name in ("groups", "corridors") if name in layers}
    faults: dict[str, object] = {
        f"{flag} needs --within": given and not asked.within for flag, given in with_graph.items()
    }
    endless = any(within.amount == math.inf for within in asked.within) and not asked.at
    faults |= {
        "--within inf needs --at, the length at which --probability holds": endless,
        "--at must be finite, and above 0": asked.at and not 0 < asked.at.amount < math.inf,
        f"{layers.get('corridor')} needs --corridor": "corridor" in layers and not asked.corridor,
        "--cost-columns goes with --cost": given.cost_columns and not given.cost,
        "--cover needs --cost, with a table of its classes": given.cover and not given.cost,
        "--edit-cost needs --cost": given.cost_edits and not given.cost,
        "give --project or --spacing, not both": given.project and given.spacing,
        "give --cell-size or --spacing, not both": given.cell_size and given.spacing,
        "give --min-area or --min-size, not both": given.min_area and given.min_size > 1,
        "--colour is for --plot, which is not given": asked.colour and not answering.plot,
        "--plot shows either --colour or --corridor": asked.colour and asked.corridor,
        "--colour importance cannot go with --no-importance": (
            asked.colour == "importance" and asked.importance is False
        ),
    }
    for fault, found in faults.items():
        if found:
            raise click.UsageError(fault)
