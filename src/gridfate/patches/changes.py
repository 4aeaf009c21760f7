"""Which patches and links are the same in two runs on one grid, and what became of the rest."""

from dataclasses import dataclass

import numpy as np

from gridfate._base.result import table
from gridfate._engine.patches.links import OVERSHOOT, pair_keys, places_in
from gridfate.grid import Array
from gridfate.patches._groups import Groups
from gridfate.patches._setting import warn_of_crossing


@dataclass(frozen=True, eq=False)
class PatchChanges:
    """What has changed since an earlier run, as ``changes_since`` returns it.

    Each table is ``now, before, change``. The first two are indices into the rows of the two runs'
    own tables, or -1. Today's rows come first and in order, and then those that are gone.

    Parameters
    ----------
    patches : numpy.ndarray
        For `Patches.patches`. A change is ``"same"``, ``"larger"``, ``"smaller"``, ``"split"``,
        ``"merged"``, ``"new"`` or ``"lost"``.
    links : numpy.ndarray
        For a graph's links, or a tree. A change is ``"same"``, ``"longer"``, ``"shorter"``,
        ``"new"``, ``"lost"``, or ``"merged"`` if its ends are now one patch or share another link.
    """

    patches: Array
    links: Array


def compare(before: Groups, old: Array, now: Groups, new: Array) -> PatchChanges:
    """`old` and `new` are the two tables of links."""
    (was, cost_before), (found, cost) = ((p._found, p._solver.cost) for p in (before, now))  # noqa: SLF001
    if found.ids is not None and cost is not None and cost_before is not None:
        crossed = np.unique(now.labels[(cost > cost_before) & (now.labels > 0)])
        warn_of_crossing([now.names[patch - 1] for patch in crossed], "the cost has risen within")
    by_id = was.keyed and found.keyed
    parent, heir = _namesakes(before, now) if by_id else _overlapping(before, now)
    size, earlier = now.patches["size"], np.append(0, before.patches["size"])[parent[1:]]
    change = _picked(
        new=parent[1:] == 0,
        merged=np.bincount(heir, minlength=len(parent))[1:] > 1,
        split=np.bincount(parent)[parent[1:]] > 1,
        larger=size > earlier,
        smaller=size < earlier,
    )
    lost = np.flatnonzero(heir[1:] == 0)
    patches = _rows(parent[1:] - 1, change, lost, np.full(len(lost), "lost"))

    # Patches are numbered anew, so an end is the patch that is now on its cell, or else its heir.
    ends = heir[np.array([old["a"], old["b"]])]
    if not by_id:
        there = now.labels[(old["row_a"], old["row_b"]), (old["col_a"], old["col_b"])]
        ends = np.where(there > 0, there, ends)
    a, b = np.sort(ends, axis=0)
    return PatchChanges(patches, _link_changes(a, b, old["distance"], new))


def lost_links(changes: PatchChanges) -> Array:
    return np.asarray(changes.links["before"][changes.links["change"] == "lost"])


def _namesakes(before: Groups, now: Groups) -> tuple[Array, Array]:
    """For each patch now, its number before; and the reverse. 0 is none, and comes first."""

    def numbers(these: Groups, those: Groups) -> Array:
        number = {name: at for at, name in enumerate(those.names, 1)}
        return np.array([0, *(number.get(name, 0) for name in these.names)])

    return numbers(now, before), numbers(before, now)


def _overlapping(before: Groups, now: Groups) -> tuple[Array, Array]:
    """The same, for the patch with which each shares most cells."""
    both, base = (before.labels > 0) & (now.labels > 0), now.count + 1
    pairs = before.labels[both].astype(np.int64) * base + now.labels[both]
    pairs, shared = np.unique(pairs, return_counts=True)
    old, new = np.divmod(pairs[np.argsort(-shared, kind="stable")], base)
    return _first_for_each(new, old, now.count, 0), _first_for_each(old, new, before.count, 0)


def _first_for_each(keys: Array, values: Array, highest: int, otherwise: int) -> Array:
    found = np.full(highest + 1, otherwise)
    distinct, first = np.unique(keys, return_index=True)
    found[distinct] = values[first]
    return found


def _link_changes(a: Array, b: Array, lengths: Array, new: Array) -> Array:
    """`a`, `b` and `lengths` are of the old links, with today's numbers."""
    heirs = places_in(pair_keys(a, b), pair_keys(new["a"], new["b"]))
    parent = _first_for_each(heirs + 1, np.arange(len(heirs)), len(new), -1)[1:]
    earlier = np.append(lengths, np.nan)[parent]
    change = _picked(
        new=parent < 0,
        longer=new["distance"] > earlier * OVERSHOOT,
        shorter=new["distance"] * OVERSHOOT < earlier,
    )
    gone = np.setdiff1d(np.arange(len(heirs)), parent)
    is_merged = (heirs >= 0) | ((a == b) & (a > 0))
    return _rows(parent, change, gone, np.where(is_merged[gone], "merged", "lost"))


def _picked(**cases: Array) -> Array:
    """For each row, the name of the first case that holds."""
    return np.select(list(cases.values()), list(cases), "same")


def _rows(parents: Array, changes: Array, gone: Array, fates: Array) -> Array:
    now = np.append(np.arange(len(parents)), np.full(len(gone), -1))
    change = np.append(changes, fates).astype("U7")
    return table(now=now, before=np.append(parents, gone), change=change)
