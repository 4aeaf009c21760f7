"""The page of a drainage, on which a click shows a cell's walk and its catchment."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gridfate._engine.flow.walks import WalkSolver
from gridfate._geo.georef import Georef
from gridfate._geo.places import Places
from gridfate._geo.spacing import Spacing
from gridfate._scenes import rivers
from gridfate._scenes.basins import sink_marks
from gridfate._scenes.colours import BASINS, apart_from_neighbours, as_hex
from gridfate._scenes.reels.listings import in_words, measure_unit, place_listing
from gridfate._scenes.reels.reel import (
    Backdrop,
    Detail,
    Figure,
    Flow,
    Heights,
    Listing,
    Reel,
    Sheet,
    Take,
)
from gridfate._scenes.scene import Layer, Overlay
from gridfate._scenes.windows import around
from gridfate.errors import InputError, plural
from gridfate.grid import Array

ABOUT = (
    "Water runs from each cell to one of its neighbours. Choose any spot, to see where its water "
    "goes and all the ground that drains through it."
)
ENDS = {"edge": "the edge", "nodata": "the data's edge", "pit": "a pit", "loop": "a loop"}
MOST_BASINS = 10_000
PALE = 0.55  # Of white, in a basin's colour.


class Watershed(NamedTuple):
    """One drainage, and what is drawn on it."""

    walks: WalkSolver
    upstream: Array  # A raster of areas.
    ground: rivers.Backdrop | None
    order: Array | None = None
    gauged: rivers.Gauged | None = None


def catchment_reel(
    sheds: Sequence[Watershed],
    georef: Georef | None,
    spacing: Spacing,
    places: Places | None,
    detail: Detail,
) -> Reel:
    walks, unit = sheds[0].walks, measure_unit(spacing)
    step = detail.step(walks.shape)
    if step > 1:  # Each cell then needs an area of its own, which takes room.
        step = detail._replace(cells=detail.cells // 4).step(walks.shape)
    sheet = Sheet.of(walks.shape, step, georef, spacing)
    if (land := ~walks.missing()).any():
        rows, cols = around(land)
        sheet = sheet._replace(focus=(rows.start, rows.stop, cols.start, cols.stop))
    takes = [_take(shed, sheet, spacing, places, detail) for shed in sheds]
    title, basins, gauges = plural(walks.count, "basin"), takes[0].events, takes[0].places
    if gauges and sheds[0].gauged and len(gauges.cells):
        area = in_words(float(gauges.fields["area"][0]), unit)
        title = f"{area} drains to {gauges.fields['name'][0]}"
    elif basins and walks.count:
        area = in_words(float(basins.fields["area"][0]), unit)
        title += f", of {area}" if walks.count == 1 else f", of which the largest drains {area}"
    return Reel(title, ABOUT, "flow", sheet, takes)


def _take(
    shed: Watershed, sheet: Sheet, spacing: Spacing, places: Places | None, detail: Detail
) -> Take:
    walks, window, ground, unit = shed.walks, sheet.window, shed.ground, measure_unit(spacing)
    land, layers, heights = ~walks.missing()[window], [], None
    if ground is None:
        labels = walks.labels[window]
        ranks = np.unique(np.append(labels, 0), return_inverse=True)[1][:-1].reshape(labels.shape)
        tints, pale = apart_from_neighbours(ranks)[ranks], BASINS + (255 - BASINS) * PALE
        layers = [
            Layer(land & (tints == at), as_hex(one.astype(np.uint8))) for at, one in enumerate(pale)
        ]
    else:
        heights = Heights.of(
            np.where(land, ground.heights_in(window), np.nan), detail, ground.unit or ""
        )
        layers = [] if ground.sea is None else [Layer(ground.sea[window], rivers.SEA, "sea")]
    order = rivers.main_rivers(walks, window) if shed.order is None else shed.order
    overlays: list[Overlay] = [
        *rivers.river_lines(walks, order, window),
        *sink_marks(walks.sinks, None, None, ("pit", "loop")),
    ]
    basins, listed = _basins(shed, unit), _places(shed, places, unit)
    start = next(
        (one.cells[0].tolist() for one in (listed, basins) if one and len(one.cells)), None
    )
    return Take(
        figures=[Figure("count", "basins", "", np.array([walks.count]))],
        backdrop=Backdrop.of(land, layers),
        heights=heights,
        flow=_flow(shed, sheet, spacing)._replace(sea=ground is not None, start=start),
        events=basins,
        places=listed,
        overlays=overlays,
    )


def _basins(shed: Watershed, unit: str) -> Listing:
    sinks = shed.walks.sinks
    areas = shed.upstream.ravel()[sinks.cells]
    order = np.argsort(-areas, kind="stable")[:MOST_BASINS]
    rows = sinks.table(order + 1)
    ends = [ENDS[kind] for kind in rows["kind"].tolist()]
    if shed.ground and (sea := shed.ground.sea) is not None:
        for at, (row, col) in enumerate(rows[["row", "col"]].tolist()):
            if sea[max(row - 1, 0) : row + 2, max(col - 1, 0) : col + 2].any():
                ends[at] = "the sea"
    fields: dict[str, Array | Sequence[str]] = {"area": areas[order], "end": ends}
    cells = np.column_stack([rows["row"], rows["col"]]).astype(np.int32)
    return Listing("Basins", cells, "{area}, to {end}", fields, {"area": unit}, total=len(areas))


def _places(shed: Watershed, places: Places | None, unit: str) -> Listing | None:
    """Gauges by the area that drains to them, or else any places."""
    if shed.gauged is None:
        return place_listing(places) if places else None
    table = shed.gauged.table
    areas = shed.upstream[table["row"], table["col"]]  # They may have been placed in another run.
    order = np.argsort(-areas, kind="stable")
    names = shed.gauged.names
    names = [f"Gauge {number}" for number in table["gauge"]] if names is None else names
    fields: dict[str, Array | Sequence[str]] = {
        "name": [str(names[at]) for at in order.tolist()],
        "area": areas[order],
        "note": ["" if whole else "its catchment is cut off" for whole in table["complete"][order]],
    }
    cells = np.column_stack([table["row"], table["col"]])[order].astype(np.int32)
    return Listing("Gauges", cells, "{name}\n{area}", fields, {"area": unit}, marked=True)


def _flow(shed: Watershed, sheet: Sheet, spacing: Spacing) -> Flow:
    """A block of a thinned grid stands for its cell through which most drains."""
    walks, step, unit = shed.walks, sheet.step, measure_unit(spacing)
    shape, areas = walks.labels[sheet.window].shape, np.broadcast_to(spacing.areas, walks.shape)
    own = np.arange(shape[0] * shape[1])
    if step == 1:
        onward = walks.network.successors(own.astype(walks.network.index)) - own
        by_row = spacing.areas.ndim == 0 or spacing.areas.shape[1] == 1
        try:
            sides = np.column_stack(spacing.sides).ravel()
        except InputError:  # Its cells are sheared.
            sides = None
        return Flow(
            onward.reshape(shape).astype(np.int32),
            areas[:, :1] if by_row else areas,
            unit,
            sides,
            "m" if spacing.in_metres else "",
        )
    padded = np.full((shape[0] * step, shape[1] * step), -1, np.float32)
    padded[: walks.shape[0], : walks.shape[1]] = shed.upstream
    best = (
        padded.reshape(shape[0], step, shape[1], step)
        .swapaxes(1, 2)
        .reshape(len(own), -1)
        .argmax(axis=1)
    )
    rows, cols = np.array(np.divmod(own, shape[1])) * step + np.divmod(best, step)
    outlets = (rows * walks.shape[1] + cols).astype(walks.network.index)
    first = walks.first_of(outlets).ravel()
    after = first[walks.network.successors(outlets)]
    drained = np.bincount(first, (areas * ~walks.missing()).ravel(), len(own) + 1)[1:]
    onward = np.where(after > 0, after - 1 - own, 0).astype(np.int32)
    return Flow(onward.reshape(shape), drained.astype(np.float32), unit, None)
