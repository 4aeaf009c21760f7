"""What all results have in common: they are read-only, lazy and describe themselves."""

from collections.abc import Callable
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from gridfate._base.georef import Georef
from gridfate._base.ground import Ground
from gridfate.errors import InputError
from gridfate.grid import Array

Value = TypeVar("Value")


def frozen(value: Value) -> Value:
    if isinstance(value, np.ndarray):
        value.flags.writeable = False
        if hasattr(value, "_mask"):  # Through `mask` we would freeze only a view.
            frozen(np.ma.getmask(value))
    return value


class lazy(Generic[Value]):  # noqa: N801
    """A member computed on first use. Public arrays come out read-only.

    Before Python 3.12, ``functools.cached_property`` holds one lock for all instances, which
    would make threads with separate grids wait for each other.
    """

    def __init__(self, compute: Callable[[Any], Value]) -> None:
        self.compute = compute
        self.__doc__ = compute.__doc__

    def __get__(self, instance: object, owner: type | None = None) -> Value:
        if instance is None:
            return self  # type: ignore[return-value]
        name, value = self.compute.__name__, self.compute(instance)
        if isinstance(instance, Result) and not name.startswith("_"):
            frozen(value)
        stored: Value = vars(instance).setdefault(name, value)
        return stored


class Result:
    """The base of every job's result."""

    def _facts(self) -> dict[str, object]:
        """The members that sum the result up."""
        raise NotImplementedError

    def __setattr__(self, name: str, value: object) -> None:
        if not name.startswith("_"):
            raise AttributeError(f"{type(self).__name__} is read-only")
        super().__setattr__(name, value)

    def __setstate__(self, state: dict[str, Any]) -> None:
        for name, value in state.items():
            vars(self)[name] = value if name.startswith("_") else frozen(value)

    def __repr__(self) -> str:
        facts = ", ".join(f"{name}={value!r}" for name, value in self._facts().items())
        return f"{type(self).__name__}({facts})"

    def _repr_html_(self) -> str:
        """A small table for notebooks."""
        from html import escape

        facts = {name: "never" if value is None else value for name, value in self._facts().items()}
        rows = (f"<tr><th>{name}</th><td>{escape(str(facts[name]))}</td></tr>" for name in facts)
        return f"<table><caption>{type(self).__name__}</caption>{''.join(rows)}</table>"


class Gaps(NamedTuple):
    """Where one of a result's rasters has no value."""

    missing: Any  # A mask, or ``None``.
    never: int | None = None
    own_marker: Any = None  # A value that the raster is known to have there, and nowhere else.


class GridResult(Result):
    """The result of a job on a grid, which remembers where that lies."""

    _ground: Ground

    @property
    def shape(self) -> tuple[int, ...]:
        """The grid's rows and columns, after its planes if it is a volume."""
        raise NotImplementedError

    @property
    def georef(self) -> Georef | None:
        """The input's place on the map, if it had one. Plots and tables use it by default."""
        return self._ground.georef

    def to_xarray(self, raster: Any) -> Any:
        """Put a raster of this result back where the input lay.

        Returns
        -------
        xarray.DataArray
            The raster with the input's dimensions, coordinates and coordinate system. Masked
            cells, the input's nodata and years that never come hold its ``_FillValue``.
        """
        from gridfate._base.labelling import labelled, marked

        raster = self._companion(raster, "raster")
        raster = raster if hasattr(raster, "dtype") else np.asarray(raster)
        if raster.shape != self.shape:
            raise InputError(f"raster has shape {raster.shape}, but the grid has {self.shape}")
        missing, never, marker = self._gaps(raster)
        if marker is None:
            raster, marker = marked(raster, missing, never)
        return labelled(raster, self._ground, marker)

    def _gaps(self, raster: Any) -> Gaps:
        raise NotImplementedError

    def _companion(self, data: Any, name: str) -> Any:
        return self._ground.companion(data, name, self.shape)


def table(**columns: Array) -> Array:
    """A structured array with the given columns."""
    length = len(next(iter(columns.values())))
    rows = np.empty(length, [(name, column.dtype) for name, column in columns.items()])
    for name, column in columns.items():
        rows[name] = column
    return rows
