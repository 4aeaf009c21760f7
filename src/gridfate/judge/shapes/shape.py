"""The type of an input generator, which is called a *shape*."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from numpy.random import RandomState  # Unlike Generator, its streams never change.

from gridfate.judge._formats import Puzzle

Size: TypeAlias = int | tuple[int, int]  # The side of a square, or rows and columns.


def sides_of(size: Size) -> tuple[int, int]:
    return size if isinstance(size, tuple) else (size, size)


class Shape(NamedTuple):
    """A family of inputs. `draw` makes one from a random stream, and its rows and columns."""

    draw: Callable[[RandomState, int, int], Puzzle]
    about: str
    large: bool = False  # Whether it is meant to run at the judge's full size.
    harsh: bool = False  # Whether it is a worst case that the judge is not known to have tried.
