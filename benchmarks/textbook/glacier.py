"""The number of pieces of melting ice in each year, from a GeoTIFF to a CSV, with OpenCV."""

import sys

import cv2
import numpy as np
import rasterio

with rasterio.open(sys.argv[1]) as source:
    heights = np.pad(np.ceil(source.read(1)).astype(np.uint8), 1)
sides = np.array([[0, 1, 0], [1, 0, 1], [0, 1, 0]], np.float32)
counts = []
while not counts or counts[-1]:
    counts.append(cv2.connectedComponents(heights, connectivity=4)[0] - 1)
    heights = cv2.subtract(heights, cv2.filter2D((heights == 0).view(np.uint8), -1, sides))
curve = np.array([*enumerate(counts)])[np.diff(counts, prepend=-1) != 0]
np.savetxt(sys.argv[2], curve, "%d", delimiter=",", header="time,count", comments="")
