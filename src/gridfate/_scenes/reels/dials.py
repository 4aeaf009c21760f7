"""Choose the times that a page holds."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from gridfate._scenes.reels.reel import Detail, Dial
from gridfate.grid import Array, cast

MOST_EXACT = 60_000  # With the stops, their indices fit 16 bits.
MOST_KEPT = 2000  # Of the times of events and of places, where not all times can be.
FINE_STOPS, COARSE_STOPS = 500, 120


def dial_of(
    name: str,
    unit: str,
    dtype: np.dtype[Any],
    times: Array | None,
    ends: tuple[float, float],
    span: tuple[float, float] | None,
    wanted: Sequence[Array],
    at: float,
    detail: Detail,
) -> Dial:
    """A dial over the `ends`, which is finest over a `span`.

    It has all `times`, unless they are too many and so ``None``. Then it has round numbers, and the
    first few of each of the `wanted`. An integer `dtype` stands for whole years.
    """
    low, high = min(ends[0], at), max(ends[1], at)
    span = (low, high) if span is None else (max(span[0], low), min(span[1], high))
    span = span if span[0] < span[1] else (low, high if high > low else low + 1)
    is_whole = dtype.kind != "f"

    def spread(fine: int, coarse: int, digits: Sequence[int]) -> Array:
        inner = _round_numbers(*span, fine, digits, is_whole)
        outer = _round_numbers(low, high, coarse, digits, is_whole)
        return np.concatenate([inner, outer[(outer < inner[0]) | (outer > inner[-1])]])

    stops = np.append(spread(FINE_STOPS, COARSE_STOPS, (1, 2, 5)), at)
    if times is None:
        others = [spread(detail.values, detail.values, (1,)), *(t[:MOST_KEPT] for t in wanted)]
    else:
        others = [times]

    def held(values: Array) -> Array:
        values = (values if is_whole else cast(values, dtype)).astype(np.float64)
        return np.unique(values[np.isfinite(values)])

    moments = held(np.concatenate([stops, *others]))
    digits: Any = "whole" if is_whole else "single" if dtype.itemsize <= 4 else "double"
    indices = moments.searchsorted(held(stops)).astype(np.int32)
    return Dial(name, unit, moments, indices, at, span, times is not None, digits)


def _round_numbers(low: float, high: float, most: int, digits: Sequence[int], whole: bool) -> Array:
    """Up to about so many, from `low` or below to `high` or above."""
    least = max((high / most - low / most) or 1, 1 if whole else abs(low) * 1e-12)
    power = math.floor(math.log10(least))
    step = next(size for d in (*digits, 10) if (size := d * 10.0**power) >= least)
    counts = np.arange(math.floor(low / step), math.ceil(high / step) + 1)
    return np.array([float(f"{count * step:.14g}") for count in counts.tolist()])
