"""One list of places from several."""

from collections.abc import Mapping

import numpy as np

from gridfate._base.runs import Runs
from gridfate._geo.places import Places
from gridfate.errors import InputError
from gridfate.grid import Array
from gridfate.io.shapes import points


def join_places(lists: Mapping[str, Places]) -> Places:
    """Put several lists of places on one grid after each other, for one report.

    Parameters
    ----------
    lists : dict
        The `Places` of each source, by its name.

    Returns
    -------
    Places
        All of them, with the columns ``source`` and ``place``, which is each one's name, and then
        those of every list. A column that a list lacks has gaps there.
    """
    parts = list(lists.values()) if isinstance(lists, Mapping) else []
    if not parts or not all(isinstance(part, Places) for part in parts):
        raise InputError("lists must map names to Places, as read_places gives them")
    if len({part.shape for part in parts}) > 1:
        raise InputError("the places were read for grids of different shapes")
    counts = [len(part) for part in parts]
    firsts = np.cumsum(counts) - counts
    runs = Runs.joined(
        part.runs._replace(owner=part.runs.owner + first)
        for part, first in zip(parts, firsts, strict=True)
    )
    columns = {
        "source": np.repeat(np.array(list(lists), object), counts),
        "place": np.array([name for part in parts for name in part.names], object),
    }
    own = [_by_spelling(part, parts) for part in parts]
    for title in dict.fromkeys(title for part in own for title in part):
        name = title
        while name.casefold() in map(str.casefold, columns):
            name = f"own_{name}"
        columns[name] = _with_gaps([part.get(title) for part in own], counts)
    shapes, georef = None, parts[0].georef
    if any(part.shapes is not None for part in parts):
        drawn = [points(p.cells, georef) if p.shapes is None else p.shapes for p in parts]
        shapes = np.concatenate(drawn)
    notes = np.concatenate([part.notes for part in parts])
    return Places(parts[0].shape, georef, runs, notes, columns, shapes, name_column="place")


def _by_spelling(part: Places, parts: list[Places]) -> dict[str, Array]:
    """A list's columns, with their titles in the letter case of the first list that has each."""
    first = {title.casefold(): title for other in parts[::-1] for title in [*other.columns][::-1]}
    spelled = {title: first[title.casefold()] for title in part.columns}
    return {
        title if usual in part.columns else usual: part.columns[title]
        for title, usual in spelled.items()
    }


def _with_gaps(parts: list[Array | None], counts: list[int]) -> Array:
    """A column from its parts, in which whole numbers stay exact."""
    kinds = {part.dtype.kind for part in parts if part is not None}
    gap = np.nan if kinds == {"f"} else None
    filled = [np.full(n, gap) if own is None else own for own, n in zip(parts, counts, strict=True)]
    if len({part.dtype.kind for part in filled}) == 1:
        return np.concatenate(filled)
    return np.concatenate([part.astype(object) for part in filled])
