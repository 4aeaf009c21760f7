"""Colours that stay apart for colour-blind readers, and which piece gets which."""

import numpy as np

from gridfate.grid import Array


def rgba(*colours: str) -> Array:
    """Colours written as ``#RRGGBB``, as a row of four bytes each."""
    return np.array([[*bytes.fromhex(colour[1:]), 255] for colour in colours], np.uint8)


def as_hex(colour: Array) -> str:
    return f"#{colour[:3].tobytes().hex()}"


INK, WHITE, ALERT, RIVER, HATCH = "#222222", "#FFFFFF", "#C1121F", "#0B2A5B", "#BDBDBD"
# Okabe and Ito's set, without its black.
PIECES = rgba("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#F0E442")
LAND = PIECES[[2, 1, 3, 5, 6, 0, 4]]  # With the blues last, since they read as water.
# Paul Tol's light set, over which dark rivers and markers stay readable.
BASINS = rgba("#77AADD", "#EEDD88", "#44BB99", "#FFAABB", "#99DDFF", "#EE8866", "#BBCC33")
GONE, CHANGING, WALL = "#E4E9EE", "#8A8F96", "#3A3A3A"
WATER, LINK, NARROW = "#D6EAF8", "#56B4E9", "#CDD3D9"
# Of a comparison: what is worse than before, what is better, and ground that was edited.
WORSE, BETTER, EDITED = "#F0623C", "#00A878", "#7A0177"
MOST_SEPARATED = 5000  # Smaller basins are specks, whose colours may as well repeat.


def by_size(sizes: Array) -> Array:
    """A colour index for each label. The two largest pieces keep theirs to themselves."""
    rank = np.empty(len(sizes), np.int64)
    rank[1:][np.argsort(-sizes[1:], kind="stable")] = np.arange(len(sizes) - 1)
    rank[0] = 0
    return np.where(rank < 2, rank, 2 + (rank - 2) % (len(PIECES) - 2))


def apart_from_neighbours(labels: Array) -> Array:
    """Greedy graph colouring: for each label, a colour index unlike those that it touches."""
    sizes = np.bincount(labels.ravel(), minlength=1)
    order = 1 + np.argsort(-sizes[1:], kind="stable")[:MOST_SEPARATED]
    rank = np.full(len(sizes), len(order))
    rank[order] = np.arange(len(order))
    ranks = rank[labels]
    earlier: list[list[int]] = [[] for _ in range(len(order) + 1)]
    for one, other in ((ranks[1:], ranks[:-1]), (ranks[:, 1:], ranks[:, :-1])):
        pairs = np.maximum(one, other) * len(earlier) + np.minimum(one, other)
        for pair in np.unique(pairs[one != other]).tolist():
            earlier[pair // len(earlier)].append(pair % len(earlier))

    colour = np.arange(len(sizes)) % len(BASINS)
    for at, label in enumerate(order):
        taken = colour[order[earlier[at]]].tolist()
        choices = ((at + shift) % len(BASINS) for shift in range(len(BASINS)))
        colour[label] = min(choices, key=taken.count)
    return colour


class Lineage:
    """Colours for an animation: when pieces split or merge, the largest part keeps the colour."""

    def __init__(self) -> None:
        self._labels: Array | None = None
        self._colours = self._sizes = np.zeros(1, np.int64)

    def colours(self, labels: Array, sizes: Array) -> Array:
        """A colour index for each label of the next moment."""
        if self._labels is None:
            colours = by_size(sizes)
        else:
            colours = np.full(len(sizes), -1)
            both = (labels > 0) & (self._labels > 0)
            pairs = np.unique(self._labels[both].astype(np.int64) * len(sizes) + labels[both])
            old, new = np.divmod(pairs, len(sizes))
            # One state holds the other, so the smaller of each pair is the part.
            order = np.argsort(-np.minimum(self._sizes[old], sizes[new]), kind="stable")
            old, new = old[order], new[order]
            firsts = [np.unique(ends, return_index=True)[1] for ends in (old, new)]
            heirs = np.intersect1d(firsts[0], firsts[1])
            colours[new[heirs]] = self._colours[old[heirs]]
            self._colour_newcomers(colours, sizes)
        self._labels, self._colours, self._sizes = labels, colours, sizes
        return colours

    def _colour_newcomers(self, colours: Array, sizes: Array) -> None:
        """Larger newcomers take the colours that now cover least."""
        kept, fresh = np.flatnonzero(colours >= 0), 1 + np.flatnonzero(colours[1:] < 0)
        cover = np.bincount(colours[kept], sizes[kept], len(PIECES))
        choices = np.argsort(cover, kind="stable")[: -1 if len(kept) else None]
        colours[fresh[np.argsort(-sizes[fresh], kind="stable")]] = np.resize(choices, len(fresh))
        colours[0] = 0
