"""The interface of raster readers: each takes a `Request`, and returns a `Source` of cells."""

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np

from gridfate._geo.georef import Georef
from gridfate.encodings import ENCODINGS
from gridfate.errors import InputError, Parameter, quote
from gridfate.grid._markers import as_markers
from gridfate.grid._packing import Masked
from gridfate.grid._vertical import Vertical
from gridfate.grid._voxels import Voxel

DECLARED = "declared"
ENCODING_TAG = "gridfate_encoding"
MOST_LISTED = 30
OR_AS_PLANES = "; or read them as planes with ", Parameter("volume")
STRIP_ROWS = 1024  # Read at a time, so that Ctrl-C is heard.
SLAB_PLANES = 32  # The same, of a volume.


class Request(NamedTuple):
    """The arguments of `read` that bear on a reader."""

    band: str | None = None
    nodata: Any = DECLARED
    header: bool | None = None
    volume: bool = False
    text_encoding: str | None = None

    @property
    def as_declared(self) -> bool:
        """Whether the file's own ways of marking missing cells hold."""
        return isinstance(self.nodata, str) and self.nodata == DECLARED

    @property
    def markers(self) -> tuple[Any, ...] | None:
        """The values that replace all that the file declares, or ``None`` if none do."""
        return None if self.as_declared else as_markers(self.nodata)

    def marker(self, declared: Any = None) -> Any:
        """The value of missing cells: the file's, or the one or the tuple that was asked for."""
        if (markers := self.markers) is None:
            return declared
        return markers if len(markers) > 1 else next(iter(markers), None)

    def split_band(self) -> tuple[str | None, "Request"]:
        """The first part of a band such as ``variable:2``, and a request for the rest."""
        first, _, rest = (self.band or "").partition(":")
        return first or None, self._replace(band=rest or None)


class Description(NamedTuple):
    """What is known of a grid before its cells are read. `Raster` explains the fields."""

    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    georef: Georef | None = None
    nodata: Any = None
    encoding: str | None = None
    notes: tuple[str, ...] = ()
    voxel: Voxel = Voxel()
    vertical: Vertical = Vertical()


class Source(Protocol):
    """One grid of a file. It holds no open file, so it can be sent to a worker."""

    @property
    def about(self) -> Description: ...

    def read(self, rows: slice, cols: slice) -> Masked:
        """The cells of a window, in every plane of a volume, with nodata masked."""


@dataclass(frozen=True)
class InMemory:
    """The source of a format that can only be read whole."""

    values: Masked
    georef: Georef | None = None
    nodata: Any = None
    notes: tuple[str, ...] = ()

    @property
    def about(self) -> Description:
        shape, dtype = self.values.shape, self.values.dtype
        return Description(shape, dtype, self.georef, self.nodata, None, self.notes)

    def read(self, rows: slice, cols: slice) -> Masked:
        return self.values[..., rows, cols]


@contextmanager
def as_input_error(complaint: str, *errors: type[Exception]) -> Iterator[None]:
    """Turn a library's errors about a damaged file into an `InputError` that quotes them."""
    try:
        yield
    except InputError:
        raise
    except errors as error:
        raise InputError(f"{complaint} {error}") from None


def recorded_encoding(tags: Mapping[str, Any]) -> str | None:
    """The encoding of directions that a file's tags or attributes name, if it is a known one."""
    name = str(tags.get(ENCODING_TAG))
    return name if name in ENCODINGS else None


def choose(choice: str | None, options: dict[int, str], kind: str) -> int:
    """The number of the band or variable that was named, or of the only one."""
    if choice is None and len(options) == 1:
        return next(iter(options))
    for number, name in options.items():
        if choice in (str(number), name):
            return number
    if kind == "volumes" and len(options) == 1:
        raise InputError("it holds one volume, so there is no ", Parameter("band"), " to choose")
    shown = [f"{number} ({name})" if name else str(number) for number, name in options.items()]
    if len(shown) > MOST_LISTED:
        shown[MOST_LISTED - 1 : -1] = ["..."]
    fault = f"it has several {kind}" if choice is None else f"{quote(choice)} is none of its {kind}"
    advice = OR_AS_PLANES if choice is None and kind in ("bands", "pages") else ()
    raise InputError(f"{fault}; choose with ", Parameter("band"), f": {', '.join(shown)}", *advice)


def choose_step(shape: tuple[int, ...], request: Request) -> tuple[int, ...]:
    """The index that `band` chooses on the axes before the last two, or a volume's last three."""
    further = shape[: -3 if request.volume else -2]
    options = dict.fromkeys(range(1, math.prod(further) + 1), "")
    number = choose(request.band, options, "volumes" if request.volume else "bands")
    return tuple(map(int, np.unravel_index(number - 1, further)))
