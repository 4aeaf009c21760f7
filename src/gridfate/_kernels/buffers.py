"""Names for the flat arrays that kernels take, by what their items are.

Each is a span when a kernel is compiled and a ``memoryview`` when it is interpreted. No one
static type covers both, so these names are for the reader.
"""

from typing import Any, TypeAlias

CellIds: TypeAlias = Any  # Flat indices of cells.
NodeIds: TypeAlias = Any  # Numbers of nodes: basins, nodes of a tree, or the places of a network.
Positions: TypeAlias = Any  # Indices into another array of the same call.
Offsets: TypeAlias = Any  # Differences between flat indices.
Keys: TypeAlias = Any  # Integers that sort as times do.
Years: TypeAlias = Any
Heights: TypeAlias = Any  # Side-years that a cell takes to melt.
Labels: TypeAlias = Any  # Numbers of pieces or basins from 1, and 0 for none.
Counts: TypeAlias = Any
Amounts: TypeAlias = Any  # Numbers to be summed, whole or real.
Codes: TypeAlias = Any  # Small whole numbers, each with a meaning of its own.
Neighbourhoods: TypeAlias = Any  # A bit for each neighbour.
Words: TypeAlias = Any  # A bit for each cell.
Flags: TypeAlias = Any
Scratch: TypeAlias = Any  # Working space, of no meaning between calls.
