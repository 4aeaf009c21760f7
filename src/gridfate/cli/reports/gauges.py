"""Gauges from a file: place them, doubt them, and report on each row."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

import gridfate as gf
from gridfate import io
from gridfate.cli import summary
from gridfate.cli.options.places import Finder
from gridfate.cli.options.tiles import by_tile
from gridfate.cli.sizes import KM2, Sizes
from gridfate.errors import plural, quote, warn
from gridfate.gauges import values_at
from gridfate.grid import Array

MOST_LISTED = 20
LONGEST_NAME = 30
NEARBY = 3  # Cells. A river so near, and so many times and cells larger, may be the one meant.
TIMES_LARGER, CELLS_LARGER = 10, 100
SHARED = "shares its cell"
MISFIT = 2  # Beyond this ratio to its expected area, a gauge is on the wrong river.
CUT_OFF = "the border or nodata, beyond which more land may drain"


def larger_rivers(
    walks: gf.Drainage, cells: ArrayLike, own: ArrayLike, wrap: tuple[int, ...]
) -> Array:
    """The cells that drain through a river beside each cell, or 0 if not far more than `own`."""
    around = np.transpose(cells)[..., np.newaxis] + np.arange(-NEARBY, NEARBY + 1)
    rows, cols = (
        near % length if axis in wrap else near.clip(0, length - 1)
        for axis, near, length in zip((-2, -1), around, walks.shape, strict=True)
    )
    flows = values_at(walks.accumulation(), rows[:, :, np.newaxis], cols[:, np.newaxis])
    most, size = flows.max(axis=(1, 2)), np.asarray(own, np.int64)
    return np.where(most >= np.maximum(TIMES_LARGER * size, size + CELLS_LARGER), most, 0)


def snap_advice(radius: float | None) -> str:
    return "pass --snap" if radius is None else f"pass a larger --snap than {radius:,g}"


def _renumbered(numbers: Array, labels: Array) -> Array:
    return np.asarray(numbers[labels])


class GaugeList:
    """The rows of ``--gauges``. They are read before the work, and measured after it."""

    def __init__(self, finder: Finder, text: str, area_column: str | None) -> None:
        self.text, self.places, self.wrap = text, finder.listed(text), finder.wrap
        self.names, self.notes = self.places.names, self.places.notes.copy()
        if not len(self.places):
            raise gf.InputError(f"{text} holds no gauge")
        for wide in np.flatnonzero(self.places.sizes > 1)[:1]:
            raise gf.InputError(f"{text}: gauges are points, but {self._some([wide])} is not one")
        if not self.places.sizes.any():
            raise gf.InputError(
                f"{text}: no gauge lies on the map. Are x and y swapped, or in degrees (--lonlat) "
                "or another system (--place-crs)?"
            )
        self.expected = np.full(len(self.places), np.nan)
        if area_column:
            self.expected = KM2 * self._areas(area_column)

    def _areas(self, name: str) -> Array:
        columns = self.places.columns
        title = name if name in columns else {t.lower(): t for t in columns}.get(name.lower())
        if title is None:
            held = ", ".join(map(quote, columns)) or "none"
            raise gf.InputError(f"{self.text} has no column {quote(name)}; it has {held}")
        areas = np.full(len(self.places), np.nan)
        for at, value in enumerate(columns[title].tolist()):
            try:
                areas[at] = np.nan if value in (None, "") else float(value)
            except (TypeError, ValueError):
                areas[at] = 0
            if areas[at] <= 0 or np.isinf(areas[at]):
                raise gf.InputError(
                    f"{self.text}: {self._some([at])} has the area {quote(str(value))}. "
                    "It must be a positive number of km², with no marks between thousands, "
                    "or empty if it is not known."
                )
        return areas

    def _some(self, which: Sequence[int] | Array) -> str:
        names = ", ".join(quote(self.names[at]) for at in which[:3])
        return names + (f" and {len(which) - 3:,} more" if len(which) > 3 else "")

    def measure(self, walks: gf.Drainage, radius: float | None, sizes: Sizes) -> "Measured":
        cells, kept = self.places.cells, self.places.sizes > 0
        for at in np.flatnonzero(kept)[values_at(walks.accumulation(), *cells[kept].T) == 0]:
            try:
                walks.gauges(cells[at], radius=radius or 0)
            except gf.InputError:  # No river is in reach.
                kept[at], self.notes[at] = False, "on nodata"
        if not kept.any():
            raise gf.InputError(f"{self.text}: every gauge on the map lies on nodata")
        for note in dict.fromkeys(self.notes[~kept]):
            lost = np.flatnonzero(~kept & (self.notes == note))
            warn(f"{self.text}: {plural(len(lost), 'gauge')} left out ({note}): {self._some(lost)}")
        gauges = walks.gauges(cells[kept], radius=radius or 0, areas=self.expected[kept])
        self._doubt(walks, gauges.table, np.flatnonzero(kept), radius)
        return Measured(self, gauges, np.flatnonzero(kept), sizes)

    def _doubt(self, walks: gf.Drainage, table: Array, which: Array, radius: float | None) -> None:
        cells = table["row"].astype(np.int64) * walks.shape[1] + table["col"]
        _, same, counts = np.unique(cells, return_inverse=True, return_counts=True)
        self.notes[which[counts[same] > 1]] = SHARED
        ratios = table["area"] / self.expected[which]
        if len(misfits := which[(ratios > MISFIT) | (ratios < 1 / MISFIT)]):
            self.notes[misfits] = "area differs"
            warn(
                f"{self.text}: for {self._some(misfits)}, no river in reach is within a factor of "
                f"{MISFIT} of the expected area, taken as km²"
            )
        # A radius may fall short, as 500 m does of the next cell of 1 km.
        unsure = np.isnan(self.expected[which]) & (radius != 0)
        near = self.places.cells[which[unsure]]
        beside = which[unsure][larger_rivers(walks, near, table["size"][unsure], self.wrap) > 0]
        if len(beside):
            self.notes[beside] = "beside a larger river"
            warn(
                f"{self.text}: a far larger river runs within {NEARBY} cells of "
                f"{self._some(beside)}. To move gauges onto rivers, {snap_advice(radius)}."
            )


class Measured:
    """Gauges on the rivers. They are numbered as the file's rows, of which some may be left out."""

    def __init__(self, listed: GaugeList, gauges: gf.Gauges, kept: Array, sizes: Sizes) -> None:
        self.listed, self.gauges, self.kept, self.sizes = listed, gauges, kept, sizes
        self.names = [listed.names[at] for at in kept]
        self._numbers = np.insert(kept + 1, 0, 0).astype(gauges.table["gauge"].dtype)

    def _for_all(self, values: Array) -> Array:
        if len(values) == len(self.listed.names):
            return values
        spread = np.full(len(self.listed.names), np.nan if values.dtype.kind == "f" else None)
        spread[self.kept] = values
        return spread

    def rows(self, prefix: str = "") -> Array:
        """A row for each of the file's. The names of the coordinates begin with `prefix`."""
        table, georef = self.gauges.table, self.gauges.georef
        found = {name: table[name] for name in ("row", "col", "moved", "size", "area")}
        found |= {"downstream": self._numbers[table["downstream"]], "complete": table["complete"]}
        if georef:
            found[f"{prefix}x"], found[f"{prefix}y"] = georef.xy(table["row"], table["col"])
        if self.sizes.in_metres:
            found["drained_km2"] = table["area"] / KM2
        columns = {"gauge": np.arange(1, len(self.listed.names) + 1)}
        columns |= {name: self._for_all(values) for name, values in found.items()}
        columns["note"] = self.listed.notes
        fields = [(name, column.dtype) for name, column in columns.items()]
        return np.array(list(zip(*columns.values(), strict=True)), fields)

    def polygons(self) -> Array:
        return self._for_all(io.catchment_polygons(self.gauges))

    def labels(self) -> Any:
        return by_tile(partial(_renumbered, self._numbers), self.gauges.labels)

    def describe(self) -> list[str]:
        sizes, table, shown = self.sizes, self.gauges.table, self.gauges.table[:MOST_LISTED]
        names = [n if len(n) <= LONGEST_NAME else n[: LONGEST_NAME - 3] + "..." for n in self.names]
        columns = {
            "gauge": summary.counted(self.kept[:MOST_LISTED] + 1),
            "name": names[:MOST_LISTED],
        }
        columns |= summary.place_columns(shown, None)
        columns["moved"] = [sizes.length(moved) for moved in shown["moved"].tolist()]
        columns["cells"] = summary.counted(shown["size"])
        if sizes.known:
            columns["area"] = [sizes.area(area) for area in shown["area"].tolist()]
        columns["next"] = [str(number or "-") for number in self._numbers[shown["downstream"]]]
        columns["catchment"] = ["whole" if whole else "cut off" for whole in shown["complete"]]
        first = f", the first {len(shown)} of {len(table):,}" if len(shown) < len(table) else ""
        lines = summary.tabulate(f"Gauges{first}:", columns)
        if cut := np.count_nonzero(~table["complete"]):
            verb = "reaches" if cut == 1 else "reach"
            lines.append(f"{plural(int(cut), 'catchment')} {verb} {CUT_OFF}.")
        if shared := np.count_nonzero(self.listed.notes == SHARED):
            lines.append(f"{plural(int(shared), 'gauge')} on the same cell as another.")
        return lines
