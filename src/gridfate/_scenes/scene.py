"""What a result shows, as plain data. Renderers see nothing else.

Places are rows and columns of the grid, and sizes are in points.
"""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

from gridfate._geo.georef import Georef
from gridfate._scenes.windows import Window
from gridfate.grid import Array, Mask

Symbol: TypeAlias = Literal["ring", "triangle", "square", "diamond", "star", "spot", "dot"]


class Layer(NamedTuple):
    """Some cells of the window, painted over the layers before."""

    cells: Mask
    colour: str | Array  # One for all, or the RGBA bytes of every cell of the window.
    label: str | None = None
    opacity: Array | None = None  # For each painted cell, from 0 to 1.


class Marks(NamedTuple):
    """The same symbol at several places."""

    name: str
    rows: Array
    cols: Array
    symbol: Symbol
    size: float
    label: str | None = None
    leading: bool = False  # First in the legend.
    colour: str | None = None  # Of an outlined symbol's face.


class Lines(NamedTuple):
    """Lines through some places in turn. NaN makes a gap."""

    name: str
    rows: Array
    cols: Array
    colour: str
    width: float
    label: str | None
    ringed: bool = False


class Arrows(NamedTuple):
    """A step of ``(rows, cols)`` from each of some cells."""

    rows: Array
    cols: Array
    steps: Array
    colours: Sequence[str]


class Texts(NamedTuple):
    """A few characters in each of some cells."""

    rows: Array
    cols: Array
    texts: Sequence[str]


class Names(NamedTuple):
    """Labels beside places, such as the names of towns. Where they collide, the earlier stay."""

    rows: Array
    cols: Array
    texts: Sequence[str]


Overlay: TypeAlias = Marks | Lines | Arrows | Texts | Names


class Bar(NamedTuple):
    """A colour bar, for a layer whose colours stand for amounts."""

    label: str
    low: float
    high: float
    stops: Sequence[str]  # Evenly spaced colours.
    open_ended: bool = False  # Whether some amounts are higher still.


class Curve(NamedTuple):
    """A step function of time, such as the number of pieces, with one `moment` marked."""

    initial: float
    times: Array
    counts: Array
    moment: Any
    count_then: float
    unit: str
    whole: bool  # Whether times are whole numbers.
    start: float
    span: Sequence[Any] = ()  # Further times that the axis must cover.
    measure: str = "pieces"
    logarithmic: bool = False  # Whether the time axis is, beyond the first change.
    before: "Curve | None" = None  # The same measure of an earlier result.


class Series(NamedTuple):
    """Heights that hold from each x to the next, so there is one more of those."""

    x: Array
    y: Array
    colour: str
    label: str | None = None
    filled: bool = False


class Chart(NamedTuple):
    """Steps or bars that are no function of a history's time."""

    title: str
    across: str
    up: str
    series: Sequence[Series]
    logarithmic: bool = False


class Scene(NamedTuple):
    """A map, perhaps with a curve and a close-up. Whatever has a label is in its legend."""

    title: str
    shape: tuple[int, ...]
    georef: Georef | None
    window: Window | None  # The cells that the layers cover; ``None`` on an open plane.
    layers: Sequence[Layer] = ()  # Cells that none of them paints are nodata.
    overlays: Sequence[Overlay] = ()
    curve: Curve | None = None
    close_up: "Scene | None" = None
    bar: Bar | None = None
    slices: Sequence["Scene"] = ()  # Of a volume. They take the place of the map.
    axes: tuple[str, str] = ("column", "row")  # With no georef: what runs across and down,
    stretch: float = 1.0  # and a cell's height over its width.
    column: tuple[float, str] | None = None  # A column's width and its unit, for a scale bar.
    charts: Sequence[Chart] = ()
