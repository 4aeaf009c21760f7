"""``--catchment``: what drains through one place."""

import numpy as np

import gridfate as gf
from gridfate import io
from gridfate.cli import summary
from gridfate.cli.job import Job
from gridfate.cli.options.places import Finder
from gridfate.cli.options.rivers import RiverOptions
from gridfate.cli.reports.gauges import CUT_OFF, NEARBY, larger_rivers, snap_advice
from gridfate.cli.sizes import Sizes
from gridfate.errors import plural, warn
from gridfate.grid import Cell, Mask
from gridfate.io.tables import records


class Catchment:
    """Its `place` is found before the work, and its `cells` by `report`."""

    place: Cell | io.Places
    cells: Mask

    def __init__(self, finder: Finder, asked: RiverOptions) -> None:
        self.typed, self.radius = " and ".join(asked.catchment), asked.radius
        self.wrap = finder.wrap
        if asked.has_one_cell:
            self.place = finder.cell(self.typed, with_nodata=bool(self.radius))
        elif self.radius:
            raise gf.InputError("--snap moves a --catchment of one cell: for more, use --gauges")
        else:
            self.place = finder.united(asked.catchment)

    def report(self, job: Job, walks: gf.Drainage, sizes: Sizes) -> None:
        given, where, snapped = self.place, self.typed, {}
        if isinstance(given, tuple) and self.radius:
            table = walks.gauges(given, radius=self.radius).table
            [snapped] = records(table[["row", "col", "moved"]])
            row, col = self.place = snapped["row"], snapped["col"]
            where = f"cell {row},{col}, {sizes.length(snapped['moved'])} from {where}"
        self.cells = walks.catchment(self.place)
        count, area = self._measure(walks)
        measures = {"cells": count, "area": area} if sizes.known else {"cells": count}
        job.facts["catchment"] = measures | snapped
        words = plural(count, "cell") + (f" ({sizes.area(area)})" if sizes.known else "")
        job.lines.append(f"{words} {summary.agreeing(count, 'drain')} through {where}.")
        if not isinstance(given, tuple):
            return
        if sizes.known and self._is_cut_off(walks):
            job.lines.append(f"That catchment reaches {CUT_OFF}.")
        if self.radius != 0 and (river := larger_rivers(walks, [given], count, self.wrap)[0]):
            warn(
                f"{self.typed} drains {plural(count, 'cell')}, but a river within {NEARBY} cells "
                f"of it drains {river:,}. To move onto that, {snap_advice(self.radius)}."
            )

    def _measure(self, walks: gf.Drainage) -> tuple[int, float]:
        areas = walks.cell_areas
        by_row = areas.ndim == 0 or areas.shape[1] == 1  # All but rotated geographic grids.
        counts = np.asarray(self.cells.sum(axis=1, keepdims=True) if by_row else self.cells)
        return int(counts.sum()), float((counts * areas).sum())

    def _is_cut_off(self, walks: gf.Drainage) -> bool:
        return not walks.gauges(self.place).table["complete"][0]
