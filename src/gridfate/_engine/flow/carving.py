"""Carve: lead the water of each pit back up its valley, and on over its pass."""

import numpy as np

from gridfate import runtime
from gridfate._compile import jit
from gridfate._engine.flow.descent import Descent, Flats
from gridfate._engine.flow.network import offsets_for
from gridfate._engine.flow.passes import Pits
from gridfate._engine.flow.terrain import Terrain
from gridfate._engine.flow.walks import WalkSolver
from gridfate._engine.sorting import gather
from gridfate._kernels.flow import carve, successors
from gridfate._kernels.flow.flats import FLAT
from gridfate.encodings import PIT
from gridfate.grid import Array


def carved_codes(terrain: Terrain, descent: Descent, sides: tuple[Array, Array]) -> Array:
    """A sealed grid of codes with no loop, and no pit but the outlets."""
    frame, pits = terrain.frame, Pits(terrain, descent, sides)
    (inner, outer), code, level = _own_passes(pits), pits.code, pits.level
    del pits
    jit.expect(5 * len(inner))
    offsets = offsets_for(frame.width)
    runtime.in_parallel(
        "carving",
        lambda part: carve.reverse_walks(inner[part], outer[part], offsets, code),
        runtime.slices(0, len(inner), runtime.SLICE // 4),
    )
    # The rest of a level pit is now a flat, whose exit is where the reversed walk begins.
    np.copyto(code, FLAT, where=code == PIT)
    descent.end_walks(code, terrain.rim, terrain.outlets, (0, 0), (frame.shape[0], frame.shape[1]))
    flats = Flats(descent, code, level)
    flats.measure()
    return flats.crossed()


def _own_passes(pits: Pits) -> tuple[Array, Array]:
    """For each pit, the pass toward the way out: its cell on this side, and the other."""
    tree = pits.tree
    degree, own = np.zeros((2, pits.count + 1), tree.first.dtype)
    jit.expect(3 * len(tree.first))
    carve.root_tree(tree.first, tree.second, degree, own)
    high, low, first = (gather(column, own[1:]) for column in (tree.high, tree.low, tree.first))
    is_inner = first == np.arange(1, pits.count + 1)
    return np.where(is_inner, high, low), np.where(is_inner, low, high)


def carved_keys(terrain: Terrain, walks: WalkSolver) -> Array:
    """A grid of the lowest key upstream of each cell, its own included."""
    keys = terrain.frame.inside(terrain.key).flatten()
    walks.network.pass_downstream("carving", successors.lower_downstream, keys)
    return keys.reshape(walks.shape)
