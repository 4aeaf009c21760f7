"""What a history asks of its solver, which works in memory or tile by tile."""

from typing import Any, Protocol

from gridfate._engine.clock import Clock
from gridfate._engine.frame import Frame
from gridfate._engine.scale import Scale
from gridfate._engine.sweep.water import JoiningCells, Tally
from gridfate.grid import Array, Cell, Mask


class Counts(Protocol):
    """The number of pieces in forward time."""

    @property
    def initial(self) -> int: ...
    @property
    def times(self) -> Array: ...
    @property
    def counts(self) -> Array: ...


class HistorySolver(Protocol):
    """`History` says what these members mean. Places are as a `Domain` gives their cells."""

    shape: tuple[int, ...]
    frame: Frame
    scale: Scale
    clock: Clock
    connectivity: int
    min_size: int

    @property
    def steps(self) -> Counts: ...
    def count_at(self, time: Any) -> int: ...
    def labels_at(self, time: Any) -> Array: ...
    def critical_time(self, a: Any, b: Any) -> Any: ...
    def critical_times(self, a: Any) -> Any: ...
    def neck(self, a: Any, b: Any) -> Cell | None: ...


class WaterSolver(Protocol):
    """`Flooding` says what these members mean, except where they have a docstring here."""

    @property
    def pieces(self) -> HistorySolver: ...
    @property
    def sea_mask(self) -> Mask: ...
    def level(self) -> Any: ...
    def depth_at(self, level: Any) -> Array: ...
    def cut_off_at(self, level: Any, mainland: Any) -> Mask: ...
    def spill(self, place: Any) -> Cell | None: ...
    def is_landlocked(self) -> bool: ...

    def counts_at(self, levels: Array) -> Array:
        """The number of pieces at each of some ascending levels."""

    def amounts(self, levels: Array, areas: Array) -> tuple[Array, Array]:
        """The wet area and the volume at each of some ascending levels."""

    def tally(self, places: Any, levels: Array) -> Tally:
        """At each of some ascending levels, which may be none."""

    def holds_land(self, level: Any, place: Any) -> bool:
        """Whether a place has a dry cell."""

    def transects(self, rows: Array, cols: Array) -> tuple[Array, Array] | None:
        """Some rows and some columns `as_ground`, if the sea has open water."""

    def without_culverts(self) -> "WaterSolver": ...

    def spills_of(self, places: Any) -> JoiningCells | None:
        """Where the sea first gets to each place, if there is a sea."""

    def necks_of(self, places: Any, mainland: Any) -> tuple[JoiningCells, Mask]:
        """Where each place parts from the mainland, and whether that is a cell of the mainland."""
