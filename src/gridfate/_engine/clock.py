"""What time means in a job."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gridfate.errors import InputError
from gridfate.grid import NEVER, Array, Number, as_array, as_number


@dataclass(frozen=True)
class Clock:
    """What time means in a history.

    Parameters
    ----------
    unit : str
        ``"year"``, ``"level"``, ``"radius"`` or ``"rainfall"``.
    preposition : str
        The word that goes before the unit: *in* year 3, but *at* level 3.
    whole : bool
        True if times count whole steps from `start`, as ``int32``. Otherwise they are values of
        the input, in its own type.
    start : float
        The earliest time.
    never : int or None
        The value that stands in a raster for a time that never comes, if one does.
    shrinking : bool, default False
        True if cells vanish as time passes, and false if they appear.
    """

    unit: str
    preposition: str
    whole: bool
    start: float
    never: int | None
    shrinking: bool = False

    def when(self, time: object) -> str:
        """Put a time in words.

        Parameters
        ----------
        time : object
            The time, which is printed as it is.

        Returns
        -------
        str
            A phrase such as ``in year 3``.
        """
        return f"{self.preposition} {self.unit} {time}"

    def as_time(self, time: Number) -> Any:
        """Check a number, and give the time that it falls in.

        Parameters
        ----------
        time : int or float
            A number from `start` on. NaN or an earlier one raises `InputError`.

        Returns
        -------
        int or float
            The number, rounded down if times are `whole`, and kept below `never`.
        """
        number = as_number(time, f"a {self.unit}")
        if number != number:
            raise InputError(f"a {self.unit} must be a number, not NaN")
        if number < self.start:
            raise InputError(f"a {self.unit} must be {self.start:g} or more, not {number}")
        if self.never is not None:
            number = min(number, self.never - 1)
        return int(number) if self.whole else number

    def as_times(self, times: ArrayLike) -> Array:
        """Apply `as_time` to each of some numbers.

        Parameters
        ----------
        times : array_like
            Numbers from `start` on, none of them masked.

        Returns
        -------
        numpy.ndarray
            The times, in the same shape.
        """
        listed = isinstance(times, list | tuple)  # Beside a float, a long integer would be rounded.
        values, missing = as_array(
            np.array(times, object) if listed else times, f"each {self.unit}"
        )
        if missing is not None:
            raise InputError(f"a {self.unit} must be a number, not masked")
        if self.whole or values.dtype.kind not in "iuf":
            checked = [self.as_time(time) for time in values.ravel().tolist()]
            return np.array(checked, np.int64 if self.whole else object).reshape(values.shape)
        self.as_time(values.min(initial=0))
        return values


YEARS = Clock("year", "in", whole=True, start=0, never=NEVER)
LEVELS = Clock("level", "at", whole=False, start=-math.inf, never=None)
RADII = Clock("radius", "at", whole=False, start=0.0, never=None, shrinking=True)
RAINFALL = Clock("rainfall", "at", whole=False, start=0.0, never=None)
