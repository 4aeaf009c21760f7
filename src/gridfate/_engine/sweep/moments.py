"""Cells with their keys, which can be compared without the grid that they came from."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from gridfate._compile import jit
from gridfate._kernels.sweep import rims
from gridfate.grid import Array


class Moments(NamedTuple):
    """Cells by row-major index. They appear in order of key and then index, however tiles are cut.

    The key of an absent cell stands for none.
    """

    key: Array
    cell: Array

    @classmethod
    def none(cls, count: int, key_type: Any) -> "Moments":
        return cls(np.full(count, np.iinfo(key_type).max, key_type), np.zeros(count, np.int64))

    @classmethod
    def joined(cls, parts: Iterable["Moments"]) -> "Moments":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def at(self, which: Any) -> "Moments":
        return Moments(self.key[which], self.cell[which])

    def later(self, other: "Moments") -> "Moments":
        own = np.where(self.key == other.key, self.cell > other.cell, self.key > other.key)
        return Moments(np.maximum(self.key, other.key), np.where(own, self.cell, other.cell))

    def earliest(self) -> "Moments":
        """The first of them all, alone."""
        found = Moments.none(1, self.key.dtype)
        found.keep_earliest(np.zeros_like(self.cell), self)
        return found

    def keep_earliest(self, groups: Array, others: "Moments") -> None:
        """Replace each of these by the first of the `others` in its group, if that is earlier."""
        jit.expect(len(groups))
        rims.keep_earliest(groups, *others, *self)

    def through_tree(self, above: Array, links: "Moments") -> "Moments":
        """When each leaf of a merge tree is first joined to a source. These are the leaves' own."""
        jit.expect(2 * len(above))
        leaves = len(self.key)
        nodes = Moments.joined([self, Moments.none(len(links.key), self.key.dtype)])
        nodes.keep_earliest(above, nodes)  # Children come before parents.
        nodes.key[leaves:], nodes.cell[leaves:] = nodes.at(slice(leaves, None)).later(links)
        rims.inherit_earliest(above, *nodes)
        return Moments(nodes.key[:leaves].copy(), nodes.cell[:leaves].copy())
