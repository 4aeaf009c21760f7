"""What a page shows, as plain data. Its script sees these names, and nothing else.

Places are rows and columns of the whole grid. Rasters have every `Sheet.step`-th cell.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from gridfate._geo.georef import Georef
from gridfate._geo.spacing import Spacing
from gridfate._scenes.scene import Bar, Layer, Overlay
from gridfate.errors import InputError
from gridfate.grid import Array

WIDEST_BAND = 10  # Degrees of latitude. Over more, no one scale bar is true.


class Detail(NamedTuple):
    """How much a page holds."""

    cells: int = 2100**2
    values: int = 10_000  # Evenly spaced times, where there are too many to have each; and heights.
    rows: int = 100_000  # Of events.

    def step(self, shape: tuple[int, ...]) -> int:
        """A scan is mostly solid, which takes no room, so a volume may have twice the cells."""
        most, step = self.cells * (len(shape) - 1), 1
        while math.prod(-(-length // step) for length in shape) > most:
            step += 1
        return step


class Sheet(NamedTuple):
    """Where the grid lies."""

    shape: tuple[int, ...]
    step: int
    stretch: float = 1.0  # A cell's height over its width.
    column: tuple[float, str] | None = None  # A column's width and its unit, for a scale bar.
    transform: Sequence[float] | None = None
    in_degrees: bool = False
    flipped: bool = False  # Whether the first row is at the bottom.
    focus: Sequence[float] | None = None  # The top, bottom, left and right of the first view.

    @classmethod
    def of(
        cls, shape: tuple[int, ...], step: int, georef: Georef | None, spacing: Spacing
    ) -> "Sheet":
        try:
            *_, tall, wide = (float(np.median(side)) for side in spacing.by_axis)
            unit = "m" if spacing.in_metres else spacing.unit
        except InputError:  # Its cells are sheared.
            tall, wide, unit = 1, 1, None
        sheet = cls(shape, step, tall / wide, (wide, unit) if unit else None)
        if georef is None:
            return sheet
        if georef.geographic and abs(georef.transform[4]) * shape[0] > WIDEST_BAND:
            sheet = sheet._replace(column=None)
        return sheet._replace(
            transform=georef.transform, in_degrees=georef.geographic, flipped=georef.south_up
        )

    @property
    def window(self) -> Any:
        return tuple(slice(0, length, self.step) for length in self.shape)


class Dial(NamedTuple):
    """The times of a page. Rasters of times, and all figures, go by an index into `moments`."""

    name: str
    unit: str
    moments: Array
    stops: Array  # The moments of the slider.
    at: float
    span: tuple[float, float]  # Where the slider is finest, and what the curve shows at first.
    exact: bool  # Whether nothing changes between moments.
    digits: Literal["whole", "single", "double"]


class Figure(NamedTuple):
    """An amount at each moment, and perhaps how fast it then rises."""

    name: str
    label: str
    unit: str
    values: Array
    rates: Array | None = None


class Listing(NamedTuple):
    """Events or places. Each row is the `text`, with its own `fields` for the names in braces."""

    title: str
    cells: Array  # A column for each axis. Negative, if it has none.
    text: str
    fields: Mapping[str, Array | Sequence[str]]
    units: Mapping[str, str] = {}  # Of some fields.
    times: Array | None = None
    states: Sequence["State"] = ()
    total: int = 0  # If only so many of them are listed.
    shapes: "Strokes | None" = None
    marked: bool = False  # Whether each is drawn on the map.


class State(NamedTuple):
    """What becomes of places. Each is in the last state whose time has come."""

    label: str
    colour: str
    times: Array | None = None  # None for the first.


class Strokes(NamedTuple):
    """A line for each of some things, one after another. NaN makes a gap."""

    rows: Array
    cols: Array
    bounds: Array


class Links(NamedTuple):
    """Links between patches or points, shortest first, of which the `tree`'s merge groups."""

    a: Array  # Counted from 0.
    b: Array
    times: Array
    tree: Array
    lines: Strokes
    sizes: Array  # Of what they link,
    unit: str = ""
    names: Sequence[str] | None = None  # and their own names.


class Heights(NamedTuple):
    """A raster of heights as steps above `low`, counted from 1. With none, they are the times."""

    steps: Array | None
    low: float = 0
    step: float = 1
    label: str = "ground"
    unit: str = ""
    rounded: bool = False

    @classmethod
    def of(cls, heights: Array, detail: Detail, unit: str, label: str = "ground") -> "Heights":
        known = np.isfinite(heights)
        low, high = (
            (float(end) for end in (heights[known].min(), heights[known].max()))
            if known.any()
            else (0, 0)
        )
        step = 10.0 ** math.ceil(math.log10((high - low or 1) / 6 / detail.values))
        is_whole = not (heights[known] % 1).any()
        step = max(step, 1) if is_whole else step
        low = math.floor(low / step) * step
        steps = np.where(known, np.rint((heights - low) / step) + 1, 0).astype(np.uint16)
        return cls(steps, low, step, label, unit, rounded=step > 1 or not is_whole)


class Backdrop(NamedTuple):
    """What never changes: a raster of indices into some colours, of which 0 is nodata."""

    kinds: Array
    colours: Sequence[str | None]  # ``None`` is the ground itself.
    labels: Sequence[str | None]

    @classmethod
    def of(cls, known: Array, layers: Sequence[Layer]) -> "Backdrop":
        kinds, shown = known.astype(np.uint8), [layer for layer in layers if layer.cells.any()]
        for kind, layer in enumerate(shown, 2):
            kinds[layer.cells] = kind
        colours = [None, None, *(str(layer.colour) for layer in shown)]
        gaps = None if kinds.all() else "no data"
        return cls(kinds, colours, [gaps, None, *(layer.label for layer in shown)])


class Pieces(NamedTuple):
    """Cells that are coloured by the pieces that the page finds in them."""

    steps: Sequence[Sequence[int]] | None  # To the neighbours. Thinned cells have none.
    wrap: Sequence[int]
    min_size: int
    shrinking: bool
    rest: tuple[str, str]  # The colour and the name of what is in no piece.


class Flow(NamedTuple):
    """Where each cell's water goes."""

    onward: Array  # A raster of how far on, among all cells, the next one is. 0 ends a walk.
    areas: Array  # For each row, or each cell.
    unit: str
    sides: Array | None  # The height and the width of each row's cells, unless they are thinned.
    length_unit: str = ""
    sea: bool = False  # Whether the backdrop's colours are those of water.
    start: Sequence[int] | None = None  # The cell that is chosen at first.


class Take(NamedTuple):
    """One run of a job."""

    figures: Sequence[Figure]
    backdrop: Backdrop | None = None
    heights: Heights | None = None
    changes: Array | None = None  # A raster of the first moment by which each cell has changed.
    cut_off: Array | None = None  # The same, for losing the way to the mainland.
    labels: Array | None = None  # A raster of patches,
    points: Array | None = None  # or else points as rows and columns.
    links: Links | None = None
    flow: Flow | None = None
    events: Listing | None = None
    places: Listing | None = None
    overlays: Sequence[Overlay] = ()


class Reel(NamedTuple):
    """A whole page. A second take is the run before some changes."""

    title: str
    about: str
    look: Literal["pieces", "sea", "ponds", "links", "flow"]
    sheet: Sheet
    takes: Sequence[Take]
    dial: Dial | None = None
    verb: str = ""  # What a cell does at its time.
    palette: Sequence[str] = ()
    pieces: Pieces | None = None
    bar: Bar | None = None
    neck: Sequence[int] | None = None  # The cell between two places, which stays ringed.
    notes: Sequence[str] = ()


Shoot: TypeAlias = Callable[[Detail], Reel]


class Step(NamedTuple):
    """One step of a lesson. Each cell is its text, and the number of its piece or ``None``."""

    sentences: Sequence[str]
    cells: Sequence[Sequence[tuple[str, int | None]]]
    pieces: int
    chosen: int | None = None  # A piece that stands out.


class Lesson(NamedTuple):
    """A page that steps through a small grid."""

    title: str
    lang: str
    opening: Sequence[str]
    rows: Sequence[int]  # Their numbers.
    cols: Sequence[int]
    steps: Sequence[Step]
    closing: Sequence[str]
    words: Mapping[str, str]  # Of its controls.
    beside: Sequence[tuple[str, str]] = ()  # Headings, and text to show as it is.
    advice: Sequence[str] = ()
