"""What every report on places has: how wet each is, and why a row has gaps."""

from typing import Any, NamedTuple

import numpy as np

from gridfate._base.result import table
from gridfate.grid import Array, Mask

DRY, PARTLY_FLOODED, CUT_OFF, FLOODED = "dry", "partly flooded", "cut off", "flooded"


class Stretches(NamedTuple):
    """The parts of some lines within single cells: as places, with their lines and lengths."""

    places: Any
    line: Array
    length: Array
    is_line: Mask  # For each of the report's places.

    def lengths(self, chosen: Mask) -> Array:
        """For each of the report's places, the length of some parts. Only lines have one."""
        lengths = np.bincount(self.line, self.length * chosen, len(self.is_line))
        return np.where(self.is_line, lengths, np.nan)


def remarks_on(cells: Array, known: Array, at_sea: Array) -> dict[str, Mask]:
    """Where places lie, from how many cells each has: in all, with data, and in the sea."""
    return {
        "on nodata": (known == 0) & (cells > 0),
        "in the sea": (at_sea == cells) & (cells > 0),
        "partly on nodata": (known > 0) & (known < cells),
    }


def wetness(wet: Array, known: Array, cut_off: Mask | bool = False) -> dict[str, Array]:
    """Each place's share of wet cells, and its state."""
    state = np.select([wet == known, wet > 0, cut_off], [FLOODED, PARTLY_FLOODED, CUT_OFF], DRY)
    return {"wet_share": wet / np.maximum(known, 1), "state": state.astype(object)}


def as_report(
    columns: dict[str, Array], placed: Mask, notes: Array, remarks: dict[str, Mask]
) -> Array:
    """A table that is blank for the places with no data, and adds the remarks to their notes."""
    blanked = {
        name: np.where(placed, column, np.array(None) if column.dtype == object else np.nan)
        for name, column in columns.items()
    }
    notes = notes.copy()
    for remark, applies in remarks.items():
        notes[applies] = [f"{note}; {remark}" if note else remark for note in notes[applies]]
    return table(**blanked, note=notes)
