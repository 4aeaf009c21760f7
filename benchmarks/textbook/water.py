"""The number of bodies of water at each level, from a GeoTIFF to a CSV, with GUDHI."""

import sys

import gudhi
import numpy as np
import rasterio

with rasterio.open(sys.argv[1]) as source:
    surface = gudhi.CubicalComplex(top_dimensional_cells=source.read(1))
surface.compute_persistence()
births, deaths = np.sort(surface.persistence_intervals_in_dimension(0).T)
levels = np.unique([-np.inf, *births, *deaths[:-1]])
counts = births.searchsorted(levels, "right") - deaths.searchsorted(levels, "right")
curve = np.column_stack([levels, counts])[np.diff(counts, prepend=-1) != 0]
np.savetxt(sys.argv[2], curve, delimiter=",", header="time,count", comments="")
