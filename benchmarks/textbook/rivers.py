"""Accumulation from a GeoTIFF of heights to another, as a user of TopoToolbox writes it."""

import sys

import topotoolbox

heights = topotoolbox.read_tif(sys.argv[1])
topotoolbox.write_tif(topotoolbox.FlowObject(heights).flow_accumulation(), sys.argv[2])
