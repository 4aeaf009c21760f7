"""Borůvka's method for a minimum spanning forest, which needs no sort and hardly a branch.

The earliest link to leave a set is needed. In each round every set takes that link, which at least
halves their number. Of links with equal keys, the first in the list is the earlier.
"""

from typing import NamedTuple

from gridfate._compile.jit import helper, kernel
from gridfate._kernels.buffers import Flags, Keys, NodeIds, Positions, Scratch
from gridfate._kernels.sweep.merges import Saddles
from gridfate._kernels.union_find import find

NO_LINK = 2**63 - 1


class Open(NamedTuple):
    """The links that still join two sets: which they are, and the roots of those sets."""

    which: Positions
    first: NodeIds
    second: NodeIds


@kernel
def contract(
    key: Keys,
    bits: int,
    links: Open,
    roots: NodeIds,
    lowest: int,
    earliest: Scratch,
    parent: NodeIds,
    needed: Flags,
) -> int:
    """Let `roots` take links while they can. Move those still open to the front, and count them.

    Nodes that are not listed stay roots, and their `parent` is only read. For each node from
    `lowest` on, `earliest` packs a link's key and, in so many `bits`, its place.
    """
    which, first, second = links
    while len(roots):
        for node in roots:
            earliest[node - lowest] = NO_LINK
        for link in range(len(which)):
            offer, one, other = key[which[link]] << bits | link, first[link], second[link]
            earliest[one - lowest] = min(earliest[one - lowest], offer)
            earliest[other - lowest] = min(earliest[other - lowest], offer)
        linked = 0
        for node in roots:
            if earliest[node - lowest] != NO_LINK:
                link = earliest[node - lowest] & (1 << bits) - 1
                other = first[link] ^ second[link] ^ node
                parent[node] = node if parent[other] == node else other  # Both may take one link.
                needed[which[link]], roots[linked] = True, node
                linked += 1
        roots = roots[: _keep_roots(roots[:linked], parent)]
        which = which[: _keep_open(which, first, second, parent)]
    return len(which)


@helper
def _keep_roots(nodes: NodeIds, parent: NodeIds) -> int:
    """Point nodes straight to their roots. Move the roots to the front, and count them."""
    count = 0
    for node in nodes:
        # Most ways are so short that after these steps the search has no branch to guess.
        parent[node] = root = find(parent, parent[parent[parent[node]]])
        nodes[count] = node
        count += root == node
    return count


@helper
def _keep_open(which: Positions, first: NodeIds, second: NodeIds, parent: NodeIds) -> int:
    count = 0
    for link in range(len(which)):
        one, other = parent[first[link]], parent[second[link]]
        which[count], first[count], second[count] = which[link], one, other
        count += one != other
    return count


@kernel
def keep_links(links: Saddles, wanted: Flags, kept: Saddles, places: Positions) -> None:
    """Copy the links that are wanted to arrays with one spare place, and note where each goes."""
    count = 0
    for at in range(len(wanted)):
        kept.key[count], kept.cell[count] = links.key[at], links.cell[at]
        kept.first[count], kept.second[count] = links.first[at], links.second[at]
        places[at] = count
        count += wanted[at]
