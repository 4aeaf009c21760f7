"""Patches, their links and their groups as tables on the map."""

from dataclasses import replace

import numpy as np

from gridfate._base.result import table
from gridfate.grid import Array
from gridfate.io import shapes
from gridfate.patches import Patches, PatchGraph
from gridfate.patches._groups import Groups


def _columns(rows: Array) -> dict[str, Array]:
    return {name: rows[name] for name in rows.dtype.names or ()}


def _parts(result: Patches | PatchGraph) -> tuple[Groups, Array]:
    """The patches, and a graph's links or else the tree."""
    return (result, result.tree) if isinstance(result, Patches) else (result.patches, result.links)


def patch_table(result: Patches | PatchGraph, *, importance: bool = True) -> Array:
    """A row for each patch, in the order of ``polygons(patches.labels)``.

    Parameters
    ----------
    result : Patches or PatchGraph
        The patches, or a graph on them.
    importance : bool, default True
        Whether a graph adds the columns of `PatchGraph.importance`, which can take long.

    Returns
    -------
    numpy.ndarray
        `Patches.patches`, after any columns of the patches' own shapes, and with the ``x, y`` of
        `Patches.middles` if there is a map. A graph adds each patch's ``group``, its number of
        ``links`` and, with its importance, its ``rank``.
    """
    patches = result.patches if isinstance(result, PatchGraph) else result
    columns = _columns(patches.patches)
    if patches.georef:
        columns["x"], columns["y"] = patches.georef.xy(*patches.middles.T)
    if isinstance(result, PatchGraph):
        ends = np.concatenate([result.links["a"], result.links["b"]])
        columns["group"] = patches.groups_at(result.within)
        columns["links"] = np.bincount(ends - 1, minlength=patches.count)
        if importance:
            columns |= _columns(result.importance)
            columns["rank"] = np.argsort(np.argsort(-columns["dpc"], kind="stable")) + 1
    if (places := patches.places) is None:
        return table(**columns)
    own = {
        title: column
        for title, column in places.columns.items()
        if title.casefold() != "id" or column.tolist() != columns["id"].tolist()
    }
    return replace(places, columns=own).beside(table(**columns))


def patch_link_table(result: Patches | PatchGraph, *, importance: bool = False) -> Array:
    """A row for each link of a graph, or of the patches' tree, in the order of `patch_lines`.

    Parameters
    ----------
    result : Patches or PatchGraph
        Patches give the links of their spanning tree, and a graph gives its own.
    importance : bool, default False
        Whether a graph adds `PatchGraph.link_importance` as ``dpc``, which can take long.

    Returns
    -------
    numpy.ndarray
        The links, with the ``length`` of each on the ground and whether it is in the ``tree``. A
        map adds ``x_a, y_a, x_b, y_b`` for the cells at the ends, and a graph the ``probability``.
    """
    patches, links = _parts(result)
    named = () if patches.ids is None else ("id_a", "id_b")
    columns = {name: links[name] for name in ("a", "b", *named, "distance")}
    columns["length"] = links["distance"]
    if not patches.straight and len(links):
        points, sizes = _points(result)
        steps = np.hypot(*(np.diff(points, axis=0, prepend=points[:1]) * patches.spacing).T)
        starts = np.cumsum(sizes) - sizes
        steps[starts] = 0
        columns["length"] = np.add.reduceat(steps, starts)
    if isinstance(result, PatchGraph):
        columns["probability"] = result.probabilities
    columns["tree"] = patches.in_tree(links)
    columns |= _columns(links)
    if georef := patches.georef:
        columns["x_a"], columns["y_a"] = georef.xy(links["row_a"], links["col_a"])
        columns["x_b"], columns["y_b"] = georef.xy(links["row_b"], links["col_b"])
    if importance and isinstance(result, PatchGraph):
        columns["dpc"] = result.link_importance
    return table(**columns)


def patch_lines(result: Patches | PatchGraph) -> Array:
    """The links of a graph, or of the patches' tree, along their real courses.

    Parameters
    ----------
    result : Patches or PatchGraph
        Patches give the links of their spanning tree, and a graph gives its own.

    Returns
    -------
    numpy.ndarray
        A Shapely LineString for each link, in the map's coordinates.
    """
    points, sizes = _points(result)
    return shapes.lines(points[:, 0], points[:, 1], sizes, _parts(result)[0].georef)


def _points(result: Patches | PatchGraph) -> tuple[Array, Array]:
    lines = result.lines(result.tree) if isinstance(result, Patches) else result.lines
    return np.concatenate([np.zeros((0, 2)), *lines]), np.fromiter(map(len, lines), np.int64)


def group_table(patches: Patches) -> Array:
    """The number of groups at every distance.

    Parameters
    ----------
    patches : Patches
        What `connect` returned.

    Returns
    -------
    numpy.ndarray
        A table ``distance, count`` that begins at 0, and has a row wherever the count falls.
    """
    later = patches.distances > 0
    counts = np.insert(patches.counts[later], 0, patches.count_at(0))
    return table(distance=np.insert(patches.distances[later], 0, 0), count=counts)
