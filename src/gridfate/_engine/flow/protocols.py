"""What a drainage asks of its solver, which works in memory or tile by tile."""

from typing import Any, Protocol

from gridfate._base.runs import Runs
from gridfate._engine.flow.sinks import Sinks
from gridfate._engine.flow.snapping import Finds, Snaps
from gridfate._engine.flow.terrain import Census, Terrain
from gridfate._engine.flow.walks import AreasAt, Known
from gridfate._engine.scale import Scale
from gridfate.encodings import Encoding
from gridfate.grid import Array, Cell, Mask
from gridfate.grid._packing import Masked


class DrainageSolver(Protocol):
    """`Drainage` says what these members mean, except where they have a docstring here.

    A tiled solver's rasters are Dask arrays, which stand in for NumPy's.
    """

    @property
    def shape(self) -> tuple[int, int]: ...
    @property
    def wrap(self) -> tuple[int, ...]: ...
    @property
    def count(self) -> int: ...
    @property
    def sinks(self) -> Sinks: ...
    @property
    def labels(self) -> Array: ...
    @property
    def steps(self) -> Array: ...
    @property
    def longest_path(self) -> int: ...
    def accumulation(self, weights: Any) -> Array: ...
    def totals(self, weights: Any) -> Array: ...
    def path(self, cell: Cell) -> Array: ...
    def catchment(self, cell: Cell) -> Mask: ...

    def cell_counts(self) -> Array:
        """The accumulation without weights."""

    def missing(self) -> Mask:
        """A raster of the nodata."""

    def successors(self, cells: Array) -> Array:
        """The flat cell after each of some. A sink is its own."""

    def first_of(self, cells: Array) -> Array:
        """A raster of the first of some flat cells on each walk, by its least number from 1."""

    def reaches_unknown(self, cells: Array, known: Known) -> Mask:
        """Whether the catchment of each flat cell touches the border, nodata or a void's basin."""

    def snap(self, searches: Snaps, area: Array, radius: float) -> Finds:
        """The best cell for each gauge, on a raster of upstream areas."""

    def overview(self, rows: slice, cols: slice) -> tuple[Array, Array]:
        """For the block at each step of two slices, one label and the greatest accumulation."""

    def arrows(self) -> tuple[Array, Mask] | None:
        """Every cell's code, and whether its walk ends there; ``None`` if they are not at hand."""

    def facts(self) -> dict[str, object]:
        """What to print of the result, without starting long work elsewhere."""


class SlopeSolver(Protocol):
    """`Streams` says what these members mean."""

    def distance(self, sides: tuple[Array, Array]) -> Masked: ...
    def height_above(self, heights: Any) -> Masked: ...


class RoutingSolver(Protocol):
    """`Routing` says what these members mean. `nodata` has whole runs, in row-major order."""

    @property
    def shape(self) -> tuple[int, int]: ...
    @property
    def walks(self) -> DrainageSolver: ...
    @property
    def scale(self) -> Scale: ...
    @property
    def census(self) -> Census: ...
    def missing(self) -> Mask: ...
    def nodata(self) -> Runs: ...
    def heights(self) -> Masked: ...
    def filled(self) -> Masked: ...
    def directions(self, encoding: Encoding) -> Masked: ...
    def depressions(self, areas: Array, drained: AreasAt) -> Array: ...
    def facts(self) -> dict[str, object]: ...

    @property
    def terrain(self) -> Terrain | None:
        """For a picture, if the heights are at hand."""
