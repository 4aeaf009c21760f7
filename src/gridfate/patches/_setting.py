"""The landscape that patches lie in: its extent, its costs, and their quality."""

import math
from typing import Any, NamedTuple

import numpy as np

from gridfate._domain import Domain, PlaceLike
from gridfate._engine.frame import Frame
from gridfate._engine.patches.cost_surface import lay_out
from gridfate._engine.patches.patch_runs import PatchRuns
from gridfate._geo.location import Location
from gridfate._geo.places import PARTLY_OFF
from gridfate._geo.spacing import Spacing
from gridfate._kernels.patches.dijkstra import CostGrid
from gridfate.errors import InputError, Parameter, percent, plural, some_of, warn
from gridfate.grid import Array, Mask, as_companion, either, first_cell, refuse_any, without
from gridfate.patches._habitat import Habitat
from gridfate.patches._units import sides_of

STAYS_ONE = (
    "A patch with an id stays one, and is crossed for nothing. For a cut to count, give each side "
    "a shape or an id of its own."
)


class Setting(NamedTuple):
    location: Location
    spacing: Spacing
    missing: Mask | None  # What is no part of the landscape.
    region: Mask | None
    weights: Array | None  # The sum of each patch's.
    weighted: bool  # Whether distances are lengths times a cost.
    is_bare: bool  # Whether straight lines run over nothing but nodata.


class Barriers(NamedTuple):
    surface: CostGrid
    closed: Mask  # The cells that no way enters,
    missing: Mask | None  # and those of them that are nodata, and not meant as walls.

    @classmethod
    def of(
        cls, habitat: Habitat, cost: Any, walls: Any, spacing: Spacing, watertight: bool
    ) -> "Barriers":
        location, frame = habitat.location, Frame(habitat.grid.values.shape)
        walls = location.walls(walls, frame.shape)
        given = 1 if cost is None else location.companion(cost, "cost", frame.shape)
        costs, unknown = as_companion(given, "cost", frame.shape)
        meant = either(habitat.missing, walls)
        surface = lay_out(costs, either(meant, unknown), frame, sides_of(spacing), watertight)
        closed = frame.inside(surface.cost) == math.inf
        if closed.any():
            cells = habitat.cells()
            _warn_of_lost_habitat(without(closed & cells, meant))
            if habitat.named and _pieces(cells & ~closed, frame) > _pieces(cells, frame):
                warn("walls or gaps in the costs cut some patch in two. ", STAYS_ONE)
        gaps = None if unknown is None else without(unknown, walls)
        return cls(surface, closed, either(habitat.missing, gaps))


def _warn_of_lost_habitat(lost: Mask) -> None:
    """A wall on habitat is meant, but a gap in the costs may not be."""
    if cell := first_cell(lost):
        warn(
            f"no finite cost is given for {plural(int(lost.sum()), 'habitat cell')}, first at "
            f"row {cell[0]}, column {cell[1]}. Such cells are taken as walls, and are in no patch."
        )


def _pieces(cells: Mask, frame: Frame) -> int:
    return PatchRuns.of_mask(cells, frame, 4, 1).count


def warn_of_crossing(names: list[str], what: str) -> None:
    if names:
        warn(f"{what} {some_of(names, len(names))}. ", STAYS_ONE)


def summed_weights(weights: Any, location: Location, runs: PatchRuns) -> Array:
    shape = runs.frame.shape
    values, unknown = as_companion(location.companion(weights, "weights", shape), "weights", shape)
    habitat = runs.paint(np.arange(runs.count + 1) > 0)
    faulty = without(habitat & ~((values >= 0) & (values < math.inf)), unknown)
    refuse_any(faulty, values, "weight {} is not a finite number from 0")
    if unknown is None:
        return runs.totals(values)
    if cell := first_cell(gaps := unknown & habitat):
        warn(
            f"no weight is given for {plural(int(gaps.sum()), 'habitat cell')}, first at row "
            f"{cell[0]}, column {cell[1]}. Such cells count for nothing: fill them if they should."
        )
    return runs.totals(np.where(unknown, False, values))


def region_cells(region: PlaceLike, domain: Domain, runs: PatchRuns) -> Mask:
    try:
        places = domain.places(region)
    except InputError as error:
        raise InputError(Parameter("region"), ": ", *error.parts) from None
    cells, name = places.mask(), Parameter("region")
    if not cells.any():
        raise InputError(name, " has no cell on the map")
    if (places.notes == PARTLY_OFF).any():
        warn(name, " reaches beyond the map, and only the part on it counts. Use a wider grid.")
    if outside := runs.sizes.sum() - runs.totals(cells).sum():
        warn(
            f"{percent(outside / runs.sizes.sum())} of the habitat lies outside ",
            name,
            ", yet counts in the indices. To leave it out, clip the habitat.",
        )
    return cells
