"""Cells with their keys, which can be compared without the grid that they came from."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from gridfate._compile import jit
from gridfate._kernels.sweep import trees
from gridfate.grid import Array, index_type


class KeyedCells(NamedTuple):
    """Flat indices of cells, which appear in order of key and then index, however a grid is tiled.

    The greatest key, that of an absent cell, stands for no cell.
    """

    key: Array
    cell: Array

    @classmethod
    def none(cls, count: int, key_type: Any) -> "KeyedCells":
        return cls(np.full(count, np.iinfo(key_type).max, key_type), np.zeros(count, np.int64))

    @classmethod
    def joined(cls, parts: Iterable["KeyedCells"]) -> "KeyedCells":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def at(self, which: Any) -> "KeyedCells":
        return KeyedCells(self.key[which], self.cell[which])

    def later(self, other: "KeyedCells") -> "KeyedCells":
        own = np.where(self.key == other.key, self.cell > other.cell, self.key > other.key)
        return KeyedCells(np.maximum(self.key, other.key), np.where(own, self.cell, other.cell))

    def earliest(self) -> "KeyedCells":
        """The first of them all, alone."""
        found = KeyedCells.none(1, self.key.dtype)
        found.keep_earliest(np.zeros_like(self.cell), self)
        return found

    def keep_earliest(self, groups: Array, others: "KeyedCells") -> None:
        """Replace each of these by the first of the `others` in its group, if that is earlier."""
        jit.expect(len(groups))
        trees.keep_earliest(groups.astype(index_type(len(self.key)), copy=False), *others, *self)

    def through_tree(self, above: Array, links: "KeyedCells") -> "KeyedCells":
        """From the first source in each leaf of a merge tree, the cell that joins it to any."""
        jit.expect(2 * len(above))
        leaves = len(self.key)
        nodes = KeyedCells.joined([self, KeyedCells.none(len(links.key), self.key.dtype)])
        nodes.keep_earliest(above, nodes)  # Children come before parents.
        nodes.key[leaves:], nodes.cell[leaves:] = nodes.at(slice(leaves, None)).later(links)
        trees.inherit_earliest(above, *nodes)
        return KeyedCells(nodes.key[:leaves].copy(), nodes.cell[:leaves].copy())
