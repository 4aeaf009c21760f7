"""Change the cells of some runs by a rule, on a whole grid or on one tile."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from gridfate._base.runs import Runs
from gridfate.grid import Array, Mask

RULES: dict[str, Any] = {
    "to": lambda _, value: value,
    "by": np.add,
    "at_least": np.maximum,
    "at_most": np.minimum,
}


class Change(NamedTuple):
    """Each run's owner is an index into the `values`. Where runs overlap, the last alone counts."""

    rule: str
    runs: Runs
    values: Array

    @classmethod
    def of(cls, rule: str, runs: Runs, values: Array) -> "Change":
        """With the runs in order: the later place wins `to`, and otherwise the furthest value."""
        own = values[runs.owner]
        rank = {"to": runs.owner, "at_most": -own}.get(rule, own)
        return cls(rule, runs.take(np.argsort(rank, kind="stable")), values)

    def _news(self, block: Any, missing: Mask | None) -> Iterator[tuple[Array, Array]]:
        """Flat cells and their new values, a slice at a time."""
        old = np.ravel(np.ma.getdata(block))
        for owner, rows, cols in self.runs.cells():
            cells = rows * block.shape[1] + cols
            if missing is not None and self.rule != "to":
                known = ~missing.ravel().take(cells)
                owner, cells = owner[known], cells[known]
            yield cells, RULES[self.rule](old.take(cells), self.values.take(owner))

    def extremes(self, block: Any, missing: Mask | None) -> Array:
        """Some new values, among which are the least and the greatest."""
        ends = [(new.min(), new.max()) for _, new in self._news(block, missing) if len(new)]
        return np.ravel(ends)

    def applied(self, block: Any, missing: Mask | None, dtype: np.dtype[Any]) -> Any:
        """A changed copy of a block, which may be masked."""
        copy = block.astype(dtype, order="C")
        flat, is_masked = np.ma.getdata(copy).ravel(), np.ma.is_masked(copy)
        for cells, new in self._news(block, missing):
            with np.errstate(over="ignore"):
                flat[cells] = new
            if is_masked and self.rule == "to":
                copy.mask[np.divmod(cells, block.shape[1])] = False
        return copy


def type_for(dtype: np.dtype[Any], values: Array, extremes: Array) -> np.dtype[Any]:
    """A type of whole numbers if it holds the `extremes` that some `values` make, or a wider."""
    if not np.isfinite(values).all() or (values % 1).any():
        return np.result_type(dtype, np.float32)
    for wider in (dtype, *map(np.dtype, ("u1", "i2", "i4", "i8"))):
        low, high = (0, 1) if wider.kind == "b" else (np.iinfo(wider).min, np.iinfo(wider).max)
        if np.can_cast(dtype, wider) and all(low <= end <= high for end in extremes.tolist()):
            return wider
    return np.dtype(np.float64)
