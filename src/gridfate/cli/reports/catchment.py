"""``--catchment``: what drains through one place."""

from contextlib import nullcontext

import gridfate as gf
from gridfate import io
from gridfate.cli import summary
from gridfate.cli.job import Job
from gridfate.cli.options.places import Finder
from gridfate.cli.options.rivers import RiverOptions
from gridfate.cli.reports.gauges import cut_off
from gridfate.cli.sizes import Sizes
from gridfate.errors import blaming, plural
from gridfate.grid import Cell, Mask


class Catchment:
    """Its `place` is found before the work, and its `cells` by `report`."""

    place: "Cell | io.Places"
    cells: Mask

    def __init__(self, finder: Finder, asked: RiverOptions) -> None:
        self.typed, self._asked = " and ".join(asked.catchment), asked
        if asked.has_one_cell:
            self.place = finder.cell(self.typed, may_be_nodata=bool(asked.radius))
        elif asked.radius:
            raise gf.InputError("--snap moves a --catchment of one cell: for more, use --gauges")
        else:
            self.place = finder.united(asked.catchment)

    def report(
        self, job: Job, walks: gf.Drainage, streams: gf.Streams | None, sizes: Sizes
    ) -> None:
        where, snapped, gauge = self.typed, {}, None
        if isinstance(self.place, tuple):
            is_as_typed = self.typed == "{},{}".format(*self.place)
            with nullcontext() if is_as_typed else blaming(f"place {self.typed}"):
                gauge = walks.gauges(self.place, **self._asked.snapping(streams))
        if gauge is not None and self._asked.radius:
            [snapped] = io.records(gauge.table[["row", "col", "moved"]])
            row, col = self.place = snapped["row"], snapped["col"]
            where = f"cell {row},{col}, {sizes.length(snapped['moved'])} from {where}"
        self.cells = walks.catchment(self.place)
        count, area = summary.measure(self.cells, walks.cell_areas)
        measures = {"cells": count, "area": area} if sizes.known else {"cells": count}
        job.facts["catchment"] = measures | snapped
        words = plural(count, "cell") + (f" ({sizes.area(area)})" if sizes.known else "")
        job.lines.append(f"{words} {summary.agreeing(count, 'drain')} through {where}.")
        if gauge is not None and sizes.known and not gauge.table["complete"][0]:
            job.lines.append(f"That catchment reaches {cut_off(walks)}.")
