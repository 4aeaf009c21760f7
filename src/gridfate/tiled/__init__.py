"""Out-of-core solvers on Dask: solve each tile, solve the graph of their seams, finish each tile.

A *seam* is the boundary between two tiles, and a tile's *rim* is its outermost cells. A `Step` is a
computation on every tile. Drainage follows Barnes (2017), doi:10.1016/j.envsoft.2017.02.022, with
loops added. `_engine.sweep` and `_engine.flow` define the other words.
"""

from gridfate.errors import require

require("dask.array", "dask", "working tile by tile")
