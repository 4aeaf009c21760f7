"""Drainage on Dask: solve each tile, solve the graph of their seams, then finish each tile.

The plan follows Barnes (2017), doi:10.1016/j.envsoft.2017.02.022, with loops added.
"""

from gridfate.errors import require

require("dask.array", "dask", "working tile by tile")
