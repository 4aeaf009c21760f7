"""The pages of patches and of points: groups that links join, at every distance."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gridfate._engine.patches import links as engine
from gridfate._geo.georef import Georef
from gridfate._geo.places import Places
from gridfate._geo.spacing import Spacing
from gridfate._scenes.album import Album
from gridfate._scenes.colours import PIECES, as_hex
from gridfate._scenes.reels.dials import MOST_EXACT, dial_of
from gridfate._scenes.reels.listings import as_strokes, measure_unit, place_listing
from gridfate._scenes.reels.reel import (
    Backdrop,
    Detail,
    Dial,
    Figure,
    Links,
    Listing,
    Reel,
    Sheet,
    Take,
)
from gridfate._scenes.windows import around
from gridfate.errors import ROUNDING
from gridfate.grid import Array

PALETTE = list(map(as_hex, PIECES[[2, 1, 0, 3, 4, 5, 6]]))  # The largest group is green.
MOST_OTHERS = 5000
MOST_POINTS = 400_000  # Of all lines. With more, ways are drawn by every few cells.
BY_COST = "Each link is the cheapest way between two patches, over ground of differing cost."
STRAIGHT = "Each link is the shortest way between two patches."


class Network(NamedTuple):
    """Some patches and, if they come from a graph, its links and what it found."""

    album: Album
    areas: Array
    links: engine.Links | None = None
    shares: Array | None = None  # Of PC.
    eca: float | None = None


def patch_reel(
    networks: Sequence[Network],
    georef: Georef | None,
    spacing: Spacing,
    weighted: bool,
    places: Places | None,
    within: float | None,
    detail: Detail,
) -> Reel:
    album, unit = networks[0].album, "m" if spacing.in_metres and not weighted else ""
    labels = album.land.all_labels
    sheet = Sheet.of(labels.shape, detail.step(labels.shape), georef, spacing)
    if album.count and album.land.marked.own:  # Reserves often lie in a corner of their costs.
        rows, cols = around(labels > 0)
        sheet = sheet._replace(focus=(rows.start, rows.stop, cols.start, cols.stop))
    lengths = [network.album.solver.tree.distance / ROUNDING for network in networks]
    dial = _dial("cost" if weighted else "distance", unit, np.dtype(float), lengths, within, detail)
    takes = [_take(one, dial, sheet, measure_unit(spacing), places, detail) for one in networks]
    title, eca = album.summary(within)[0], [network.eca for network in networks]
    if album.count > 1:
        title = f"{album.count:,} patches: {title[0].lower()}{title[1:]}"
    if len(eca) > 1 and eca[0] is not None and eca[1]:
        title += f", and the connected area changes by {eca[0] / eca[1] - 1:+.1%}"
    about = f"{BY_COST if weighted else STRAIGHT} Patches that links join have one colour."
    return Reel(title, about, "links", sheet, takes, dial, palette=PALETTE)


def _dial(
    name: str,
    unit: str,
    dtype: "np.dtype[np.generic]",
    lengths: Sequence[Array],
    at: float | None,
    detail: Detail,
) -> Dial:
    """A few links are often far longer than the rest, and get the coarse end of the slider."""
    times = np.unique(np.concatenate(lengths)).astype(np.float64)
    longest = float(times.max(initial=0))
    at = float(lengths[0].max(initial=0)) if at is None or at == math.inf else at
    usual = float(np.quantile(times, 0.9)) if len(times) else 1
    span = 0, min(max(2 * usual, 2 * at * (at < longest)), longest)
    exact = times if len(times) <= MOST_EXACT else None
    return dial_of(name, unit, dtype, exact, (0, longest), span, [times[::-1]], at, detail)


def _take(
    network: Network, dial: Dial, sheet: Sheet, unit: str, places: Places | None, detail: Detail
) -> Take:
    album, solver, land = network.album, network.album.solver, network.album.land
    tree, links, names = solver.tree, solver.tree, land.marked.names
    if network.links is not None:
        others = album.telling(network.links)
        links = engine.Links.joined([tree, others.take(np.arange(min(len(others.a), MOST_OTHERS)))])
    lines = solver.lines(links)
    middles = lines.points[
        np.cumsum(lines.sizes)[: len(tree.a)] - 1 - lines.sizes[: len(tree.a)] // 2
    ]
    if solver.cost is None:
        middles = lines.points.reshape(-1, 2, 2).mean(axis=1)[: len(tree.a)]
    times, is_tree = links.distance / ROUNDING, np.arange(len(links.a)) < len(tree.a)
    strokes = as_strokes(*_thinned(lines))
    last = np.arange(len(tree.a))[::-1][: detail.rows]
    ends = {
        end: [names[at - 1] for at in column[last].tolist()]
        for end, column in (("a", tree.a), ("b", tree.b))
    }
    text = "{a} links to {b}" if land.marked.own else "Patch {a} links to {b}"
    events = Listing(
        "Links", middles[last].astype(np.float32), text, ends, {}, times[last], total=len(tree.a)
    )
    counts = album.count - times[is_tree].searchsorted(dial.moments, "right")
    labels = land.all_labels[sheet.window]
    return Take(
        figures=[Figure("count", "groups", "", counts)],
        backdrop=Backdrop.of(*land.fixed(sheet.window)),
        labels=labels.astype(np.uint16 if album.count < 2**16 else np.uint32),
        links=Links(
            links.a - 1,
            links.b - 1,
            times,
            is_tree,
            strokes,
            network.areas,
            unit,
            names if land.marked.own else None,
        ),
        events=events,
        places=place_listing(places) if places else _patch_listing(network, unit, detail),
    )


def _thinned(lines: engine.Polylines) -> tuple[Array, Array]:
    line = np.repeat(np.arange(len(lines.sizes)), lines.sizes)
    kept = np.arange(len(line)) % math.ceil(len(line) / MOST_POINTS or 1) == 0
    kept |= (np.diff(line, prepend=-1) > 0) | (np.diff(line, append=-1) != 0)
    return lines.points[kept].astype(np.float32), np.bincount(
        line[kept], minlength=len(lines.sizes)
    )


def _patch_listing(network: Network, unit: str, detail: Detail) -> Listing:
    """Those that matter most come first, or else the largest."""
    marked, shares = network.album.land.marked, network.shares
    order = np.argsort(-(network.areas if shares is None else shares), kind="stable")[: detail.rows]
    names = [marked.names[at] for at in order.tolist()]
    names = [f"Patch {name}" if name.isdecimal() else name for name in names]
    fields: dict[str, Array | Sequence[str]] = {"name": names, "area": network.areas[order]}
    text = "{name}\n{area}"
    if shares is not None:
        fields["share"], text = (
            100 * shares[order],
            text + " · {share} of the connectivity",
        )
    units, cells = {"area": unit, "share": "%"}, marked.middles[order].astype(np.int32)
    return Listing(
        "Patches", cells, text, fields, units, total=len(network.areas), marked=marked.own
    )


def point_reel(
    points: Array, links: Array, georef: Georef | None, title: str, at: float | None, detail: Detail
) -> Reel:
    """`points` are ``x, y``, and `links` their spanning tree."""
    low = points.min(axis=0) if len(points) else np.zeros(2)
    cells = (points - low)[:, ::-1].astype(np.float64)
    a, b, c, d, e, f = georef.transform if georef else (1, 0, -0.5, 0, 1, -0.5)
    transform = a, b, c + a * low[0] + b * low[1], d, e, f + d * low[0] + e * low[1]
    shape = tuple(int(most) + 1 for most in cells.max(axis=0, initial=0))
    column = (float(a), "m") if georef and georef.unit in ("metre", "meter") else None
    sheet = Sheet(shape, 1, 1.0, column, tuple(map(float, transform)), flipped=True)
    years = links["year"].astype(np.float64)
    dial = _dial("year", "", np.dtype(np.int64), [years], at, detail)
    ends = np.stack([cells[links["a"]], cells[links["b"]]], axis=1)
    lines = as_strokes(ends.reshape(-1, 2), np.full(len(links), 2))
    last = np.flatnonzero(years > 0)[::-1][: detail.rows]
    fields = {"a": links["a"][last], "b": links["b"][last]}
    total = int(np.count_nonzero(years))
    take = Take(
        figures=[
            Figure("count", "pieces", "", len(points) - years.searchsorted(dial.moments, "right"))
        ],
        points=cells,
        links=Links(links["a"], links["b"], years, years >= 0, lines, np.ones(len(points))),
        events=Listing(
            "Merges",
            ends[last].mean(axis=1),
            "Point {a} meets {b}",
            fields,
            {},
            years[last],
            total=total,
        ),
    )
    about = (
        "Each year, every point's region spreads by one cell. Those that have met have one colour."
    )
    return Reel(title, about, "links", sheet, [take], dial, palette=PALETTE)
