"""What all results have in common: they are read-only, lazy and describe themselves."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

import numpy as np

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


def table(**columns: Array) -> Array:
    """A structured array with the given columns."""
    length = len(next(iter(columns.values())))
    rows = np.empty(length, [(name, column.dtype) for name, column in columns.items()])
    for name, column in columns.items():
        rows[name] = column
    return rows
