"""D8 hydrology: from heights to flow directions, and from those to basins, streams and gauges.

A *code* is a cell's direction as one byte, and a *walk* is the flow path that codes make. A grid of
codes is *sealed* once no step leaves it or enters nodata. Its *rim* is the cells at the border or
beside nodata. Heights are held as integer *keys* (see `Scale`), in *framed* arrays (see `Frame`).
"""
