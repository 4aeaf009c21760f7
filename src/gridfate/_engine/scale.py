"""Times of any numeric type as integer keys, so that one sweep serves every job and dtype.

Keys rise in the order in which cells appear. A shrinking job runs backwards, so its keys are
negated. The largest integer marks a cell that is never present (*absent*), and its negative one
that always is. Those two keys are *timeless*.
"""

import bisect
import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from gridfate import runtime
from gridfate._compile import jit
from gridfate._engine.clock import Clock
from gridfate._engine.frame import Frame
from gridfate._kernels import floats
from gridfate.grid import Array, Grid, Mask, cast


@dataclass(frozen=True)
class Scale:
    """An order-preserving map from one job's times to its keys, and back."""

    clock: Clock
    dtype: np.dtype[Any]
    key_type: type[np.signedinteger[Any]]
    ranked: Array | None = None  # The distinct times, where they fit no key and ranks stand in.

    @classmethod
    def of_years(cls, clock: Clock) -> "Scale":
        return cls(clock, np.dtype(np.int32), np.int32)

    @classmethod
    def fitting(cls, clock: Clock, values: Array) -> "Scale":
        """The scale with the narrowest keys that hold some values, or else with their ranks."""
        dtype = values.dtype.newbyteorder("=")
        if dtype.kind == "f":
            reach = {2: 0, 4: 0, 8: 2**62}.get(dtype.itemsize, math.inf)
        elif dtype.itemsize <= 2:
            reach = 0
        else:
            reach = max(-int(values.min(initial=0)), int(values.max(initial=0)))
        if reach < 2**63 - 1:
            return cls(clock, dtype, np.int32 if reach < 2**31 - 1 else np.int64)
        return cls(clock, dtype, np.int64, np.unique(values).astype(dtype))

    @property
    def absent(self) -> int:
        return int(np.iinfo(self.key_type).max)

    @property
    def always(self) -> int:
        return -self.absent

    @property
    def _sign(self) -> int:
        return -1 if self.clock.shrinking else 1

    def is_timeless(self, keys: Array) -> Mask:
        """Which keys are of cells that never change: absent for ever, or present for ever."""
        return np.asarray(np.abs(keys) == self.absent)

    @property
    def _float_type(self) -> type[np.floating[Any]]:
        return np.float32 if self.key_type is np.int32 else np.float64

    def rising(self, times: Array) -> Array:
        """The keys of some times, as they are for a clock that does not shrink."""
        if self.ranked is not None:
            return np.searchsorted(self.ranked, times)
        if self.dtype.kind != "f":
            return times.astype(self.key_type)
        return self._mirrored(times.astype(self._float_type, copy=False).view(self.key_type))

    def _mirrored(self, bits: Array) -> Array:
        """A float's sign and magnitude as an integer, or the reverse. -0.0 becomes 0."""
        if bits.min(initial=0) >= 0:
            return bits
        sign = bits >> (8 * bits.itemsize - 1)
        keys = bits & self.absent
        keys ^= sign
        keys -= sign
        return keys

    def framed_keys(self, grid: Grid, frame: Frame) -> Array:
        keys = frame.new(self.key_type, self.absent)
        # In NumPy, floats of both signs would take five passes.
        is_real = grid.values.dtype.kind == self.dtype.kind == "f"
        by_kernel = is_real and self.ranked is None and grid.values.size > 0
        jit.expect(by_kernel * frame.size / 4)

        def encode(rows: slice) -> None:
            strip, values = frame.inside(keys)[rows], grid.values[rows]
            if by_kernel:
                # Aligned too: a file with a header may be mapped from any byte.
                reals = np.require(values, self._float_type, ["C", "A", "E"])
                bits = reals.view(self.key_type).ravel()
                framed, (height, width) = keys[frame.span(rows)[0] :], frame.shape[-2:]
                floats.frame_floats(bits, height, width, self._sign, self.absent, framed)
            else:
                np.multiply(self.rising(values), self._sign, out=strip)
            if grid.missing is not None:
                np.copyto(strip, self.absent, where=grid.missing[rows])

        strips, light = runtime.row_slices(frame.shape), frame.size < 2 * runtime.SLICE
        runtime.in_parallel("reading levels", encode, strips, light=light)
        return keys

    def times(self, keys: Array) -> Array:
        """The time of each key. That of a timeless key has no meaning."""
        if self.ranked is not None:
            return np.asarray(self.ranked.take(keys * self._sign, mode="clip"))
        if self.dtype.kind != "f":
            return np.multiply(keys, self._sign).astype(self.dtype, copy=False)
        infinite = self._float_type(np.inf).view(self.key_type)
        rising = runtime.empty(keys.size, self.key_type).reshape(keys.shape)
        keys.clip(-infinite, infinite, out=rising)
        if self.clock.shrinking:
            np.negative(rising, out=rising)
        return self._mirrored(rising).view(self._float_type).astype(self.dtype, copy=False)

    def time_of(self, key: Any) -> Any:
        """When a join that holds from one key on is made, or if cells vanish, is broken."""
        if key == self.absent and self.clock.shrinking:
            return self.clock.start
        return None if self.is_timeless(key) else self.times(np.array([key]))[0].item()

    def reals(self, keys: Array) -> Array:
        """Times as ``float64``, with NaN for timeless keys."""
        return np.where(self.is_timeless(keys), np.nan, cast(self.times(keys), np.dtype(float)))

    def last_present(self, time: Any) -> int:
        """The highest key of the cells that are present at a time."""
        if self.dtype.kind == "f":
            time = cast(time, self.dtype)
        else:
            time = math.floor(max(-(2**64), min(time, 2**64)))
        if self.ranked is not None:
            key = bisect.bisect_right(self.ranked, time) - 1
        else:
            key = int(self.rising(np.array([time]))[0]) if self.dtype.kind == "f" else time
        last = -key - 1 if self.clock.shrinking else key
        return max(self.always, min(last, self.absent - 1))

    def last_presents(self, times: Array) -> Array:
        """`last_present` for each of some times."""
        if self.dtype.kind != "f" or self.ranked is not None:
            return np.array([self.last_present(time) for time in times.tolist()], self.key_type)
        keys = self.rising(cast(times, self.dtype))
        return -keys - 1 if self.clock.shrinking else keys
