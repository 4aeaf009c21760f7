"""ImageJ's calibration of values, by which it stores signed CT numbers as unsigned ones."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from gridfate.errors import warn
from gridfate.grid import Array
from gridfate.grid._packing import Masked, Packing
from gridfate.io._source import Description, Request, Source

POLYNOMIALS = range(4)  # ImageJ's numbers for the functions of degree 1 to 4.


@dataclass(frozen=True)
class _Calibrated:
    about: Description
    stored: Source
    table: Array
    packing: Packing

    def read(self, rows: slice, cols: slice) -> Masked:
        stored = self.stored.read(rows, cols)
        return self.packing.unpack(np.ma.MaskedArray(self.table[stored.data], stored.mask))


def table_of(info: Mapping[str, Any], dtype: np.dtype[Any]) -> Array | None:
    """What each stored value means, if ImageJ's description calibrates cells of this type."""
    if "cf" not in info or dtype not in (np.uint8, np.uint16, np.int16):
        return None
    degree = info["cf"] + 1 if info["cf"] in POLYNOMIALS else 0
    terms = [info.get(f"c{power}") for power in range(degree + 1)]
    if not degree or not all(isinstance(term, int | float) for term in terms):
        warn("its values are as stored: its ImageJ calibration is no polynomial, and goes unused")
        return None
    # ImageJ shifts signed cells to unsigned first. Negative indices count from the table's end.
    stored = np.roll(np.arange(256.0**dtype.itemsize), np.iinfo(dtype).min)
    table: Array
    if degree == 1:
        table = Packing(scale=terms[1], offset=terms[0]).unpack(stored).data
    else:
        table = np.polyval(np.array(terms[::-1]), stored)
    if info.get("zeroclip"):
        table = np.maximum(table, 0)
    for whole in (np.int16, np.int32):
        if (table == table.round().clip(np.iinfo(whole).min, np.iinfo(whole).max)).all():
            return table.astype(whole)
    return table


def calibrated(stored: Source, table: Array, request: Request) -> Source:
    """The markers of the request are calibrated values, which are all that ImageJ shows."""
    packing = Packing(request.markers or ())
    nodata = packing.nodata
    if stored.about.nodata is not None and stored.about.nodata % 1 == 0:
        nodata = table.take(int(stored.about.nodata), mode="wrap").item()
    about = stored.about._replace(dtype=table.dtype, nodata=nodata)
    return _Calibrated(about, stored, table, packing)
