"""``--gauges``: read a file of them, and report on each of its rows."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

import gridfate as gf
from gridfate import io
from gridfate.cli import summary
from gridfate.cli.columns import table_of
from gridfate.cli.options.places import Finder
from gridfate.cli.options.tiles import at_cells, by_tile
from gridfate.cli.sizes import KM2, Sizes
from gridfate.errors import blaming, plural, quote
from gridfate.grid import Array, first_cell

MOST_LISTED = 20
LONGEST_NAME = 30


def cut_off(walks: gf.Drainage) -> str:
    """What a catchment reaches that is not complete."""
    if isinstance(walks, gf.Routing) and len(walks.void_basins):
        return "the border, nodata or a void's basin, from which more land may drain"
    return "the border or nodata, beyond which more land may drain"


def _renumbered(numbers: Array, labels: Array) -> Array:
    return np.asarray(numbers[labels])


class GaugeList:
    """The rows of ``--gauges``. They are read before the work, and measured after it."""

    def __init__(
        self, finder: Finder, text: str, name_column: str | None, area_column: str | None
    ) -> None:
        self.text, self.places = text, finder.named([text], name_column)[text]
        self.names = self.places.names
        if not len(self.places):
            raise gf.InputError(f"{text} holds no gauge")
        if wide := first_cell(self.places.sizes > 1):
            name = quote(self.names[wide[0]])
            raise gf.InputError(f"{text}: gauges are points, but {name} is not one")
        if not self.places.sizes.any():
            raise gf.InputError(
                f"{text}: no gauge lies on the map. Are x and y swapped, or in degrees (--lonlat) "
                "or another system (--place-crs)?"
            )
        self.expected = KM2 * self._areas(area_column) if area_column else None

    def _areas(self, name: str) -> Array:
        with blaming(self.text):
            column = self.places.column(name)
        areas = np.full(len(self.places), np.nan)
        for at, value in enumerate(column.tolist()):
            try:
                areas[at] = np.nan if value in (None, "") else float(value)
            except (TypeError, ValueError):
                areas[at] = 0
            if areas[at] <= 0 or np.isinf(areas[at]):
                raise gf.InputError(
                    f"{self.text}: {quote(self.names[at])} has the area {quote(str(value))}. "
                    "It must be a positive number of km², with no marks between thousands, "
                    "or empty if it is not known."
                )
        return areas


class Measured:
    """Gauges on the rivers. They are numbered as the file's rows, of which some may be left out."""

    def __init__(
        self,
        listed: GaugeList,
        walks: gf.Drainage,
        snapping: Mapping[str, Any],
        sizes: Sizes,
        weighed: Array | None,
    ) -> None:
        """`weighed` is the accumulation of ``--weights``."""
        with blaming(listed.text):
            gauges = walks.gauges(listed.places, areas=listed.expected, skip=True, **snapping)
        self.listed, self.gauges, self.kept, self.sizes = listed, gauges, gauges.kept, sizes
        self.names = [listed.names[at] for at in self.kept]
        self._numbers = np.insert(self.kept + 1, 0, 0).astype(gauges.table["gauge"].dtype)
        self._cut_off, where = cut_off(walks), (gauges.table["row"], gauges.table["col"])
        self._weights = None if weighed is None else at_cells(weighed, *where)

    def _for_all(self, values: Array) -> Array:
        """A value for each row of the file, with a gap for each gauge that was left out."""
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
        if self._weights is not None:
            found["weight"] = self._weights
        columns = {"gauge": np.arange(1, len(self.listed.names) + 1)}
        columns |= {name: self._for_all(values) for name, values in found.items()}
        columns["note"] = self.gauges.notes
        return table_of(columns)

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
        if self._weights is not None:
            columns["weight"] = [f"{total:,.7g}" for total in self._weights[:MOST_LISTED].tolist()]
        columns["next"] = [str(number or "-") for number in self._numbers[shown["downstream"]]]
        columns["catchment"] = ["whole" if whole else "cut off" for whole in shown["complete"]]
        first = f", the first {len(shown)} of {len(table):,}" if len(shown) < len(table) else ""
        lines = summary.tabulate(f"Gauges{first}:", columns)
        if cut := np.count_nonzero(~table["complete"]):
            verb = "reaches" if cut == 1 else "reach"
            lines.append(f"{plural(int(cut), 'catchment')} {verb} {self._cut_off}.")
        if shared := np.count_nonzero(self.gauges.notes == "shares its cell"):
            lines.append(f"{plural(int(shared), 'gauge')} on the same cell as another.")
        return lines
