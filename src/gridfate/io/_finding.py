"""Find one place from its parts: names, cells, files, shapes and masks."""

import os
from collections.abc import Mapping
from dataclasses import replace
from functools import reduce
from operator import or_
from pathlib import Path
from typing import Any

import numpy as np

from gridfate._domain import EDGES, Domain, TiledDomain
from gridfate._geo.location import locate
from gridfate._geo.places import Places
from gridfate.errors import InputError, Parameter, blaming, plural, warn
from gridfate.grid import PLACE_NAMES, Wrap, as_cell, as_grid, is_dask
from gridfate.io.places import load_places
from gridfate.io.raster import Raster
from gridfate.io.reading import read
from gridfate.io.vectors.faults import check_could_be_places
from gridfate.io.vectors.names import is_raster_file


def find_place(
    parts: Mapping[str, Any],
    raster: Raster,
    *,
    sea: bool = False,
    connectivity: int | None = None,
    wrap: Wrap = (),
    text_encoding: str | None = None,
    watertight: bool = False,
    **options: Any,
) -> Places:
    """Unite several places into one, and refuse any that has no cell with data.

    Parameters
    ----------
    parts : dict
        For each name that messages should use: a place as the jobs take it, or a file of places.
    raster : Raster
        The grid to find them on.
    sea : bool, default False
        Take nodata too, as for `flood`'s sea. A point on nodata is all the nodata joined to it.
    connectivity, wrap : int, optional
        The job's own, which say how nodata is joined.
    text_encoding : str, optional
        The encoding of files that are not in Unicode. Only the names of coordinates can need it.
    watertight : bool, default False
        Add the cells that files of places need to serve as walls, as `Places.mask` does.
    **options
        Passed to `read_places` for each file.

    Returns
    -------
    Places
        One place, named after its parts. For a raster in chunks it is a lazy stand-in.

    Examples
    --------
    >>> find_place({"west": "left", "well": (1, 2)}, Raster(np.ma.ones((2, 3)))).mask()
    array([[ True, False, False],
           [ True, False,  True]])
    """
    options["text_encoding"] = text_encoding
    domain = _domain_of(raster, connectivity, wrap)
    found = []
    for name, part in parts.items():
        if isinstance(part, str | os.PathLike) and not _is_named(part):
            part = _read(os.fspath(part), raster, options)
        if watertight and isinstance(part, Places):  # A union has lost the shapes.
            part = Places.of_mask(part.mask(watertight=True))
        found.append(_part(name, part, domain, sea))
    if not found:
        raise InputError("a place needs at least one part")
    whole: Places = reduce(or_, found).named(" and ".join(parts))
    if isinstance(whole, Places):
        whole = replace(whole, georef=raster.georef)
    # An edge is only its outermost cells, while a mask or a polygon is as it was drawn.
    named = {part.lower() for part in parts.values() if _is_named(part)}
    if not (sea and named) or "nodata" in named:
        return whole
    if beyond := int((domain.nodata_joined_to(whole) & ~whole.mask()).sum()):
        seen = f"the sea's nodata goes on for {plural(beyond, 'more cell')}, which stop water. "
        warn(seen, "Is ", Parameter("sea", "nodata"), " meant?")
    return whole


def _domain_of(raster: Raster, connectivity: int | None, wrap: Wrap) -> Domain | TiledDomain:
    (values, nodata, _), location = locate(raster, "raster", volume=True)
    if is_dask(values):
        return TiledDomain(values, "raster", nodata, location, connectivity, wrap)
    if np.asarray(values).dtype.kind == "U":  # Of direction letters, only the mask matters.
        values = values != ""
    return Domain.of_grid(as_grid(values, "raster", volume=True), location, connectivity, wrap)


def _is_named(part: object) -> bool:
    return isinstance(part, str) and part.lower() in PLACE_NAMES


def _part(name: str, part: Any, domain: Domain | TiledDomain, sea: bool) -> Any:
    # In a sea, points spread over the nodata that they lie on. That takes a pass over the grid.
    spreads = (
        isinstance(part, Places) and part.shapes is not None and part.sizes.max(initial=0) == 1
    )
    if isinstance(part, tuple | list | np.ndarray) and np.ndim(part) == 1:
        block = [range(at, at + 1) for at in as_cell(part, domain.shape)]
        part = Places.of_block(block, domain.shape)
        spreads = sea and not domain.has_data(domain.places(part))
    place = domain.places(part | part if isinstance(part, Places) else part, shore=not sea)
    if domain.is_empty(place):
        raise InputError(f"{name} selects no cell of the map")
    if sea and spreads:
        return place | domain.places(domain.nodata_joined_to(place))
    if not sea and not domain.has_data(place):
        what = f"the {part.lower()} edge" if _is_named(part) and part.lower() in EDGES else name
        raise InputError(f"{what} is all nodata")
    return place


def _read(file: str, raster: Raster, options: dict[str, Any]) -> Any:
    """`Places` or, for a mask of a raster in chunks, a Dask array that is never held whole."""
    values: Any = raster.values
    if not (is_dask(values) and is_raster_file(file)):
        return load_places(file, raster, with_columns=False, **options)
    with blaming(file):
        check_could_be_places(Path(file))
    mask = read(file, chunks=max(values.chunksize), text_encoding=options["text_encoding"])
    with blaming(file):
        return raster.aligned(mask) != 0
