"""Write the rasters that the guides use into a folder: ``python examples/make_data.py FOLDER``.

The coast is Matplotlib's sample of topography and sea depth. The rest is made up here.
"""

import heapq
import sys
from pathlib import Path

import numpy as np
from matplotlib import cbook

import gridfate as gf

STEPS = {
    (0, 1): 1,
    (1, 1): 2,
    (1, 0): 4,
    (1, -1): 8,
    (0, -1): 16,
    (-1, -1): 32,
    (-1, 0): 64,
    (-1, 1): 128,
}


def hills(shape, seed, smoothness):
    """Smooth random values from 0 to 1."""
    noise = np.fft.rfft2(np.random.RandomState(seed).standard_normal(shape))
    frequency = np.hypot(np.fft.fftfreq(shape[0])[:, None], np.fft.rfftfreq(shape[1]))
    field = np.fft.irfft2(noise / (frequency + 0.01) ** smoothness, shape)
    return (field - field.min()) / np.ptp(field)


def land_cover():
    """Classes 1 (town), 2 (fields) and 3 (forest), in cells of 100 m."""
    cover = np.full((160, 220), 2, np.uint8)
    cover[hills(cover.shape, 7, 1.9) > 0.45] = 3
    cover[hills(cover.shape, 11, 2.0) > 0.8] = 1
    return cover, gf.io.Georef((100, 0, 500_000, 0, -100, 5_300_000), "EPSG:32632")


def farmland():
    """Classes 1 (town), 2 (fields), 3 (woods), 4 (meadow) and 5 (motorway), in cells of 50 m."""
    cover = np.full((200, 280), 2, np.uint8)
    cover[hills(cover.shape, 3, 1.7) > 0.55] = 4
    cover[hills(cover.shape, 21, 1.9) > 0.76] = 1
    cover[hills(cover.shape, 14, 1.55) > 0.63] = 3
    rows, cols = np.indices(cover.shape)
    cover[(np.abs(cols - 110 - rows / 4 - 12 * np.sin(rows / 30)) < 1.2) & (rows // 4 != 35)] = 5
    return cover, gf.io.Georef((50, 0, 600_000, 0, -50, 5_200_000), "EPSG:32632")


def coast():
    with cbook.get_sample_data("topobathy.npz") as sample:
        levels, lon, lat = sample["topo"][::-1], sample["longitude"] - 360, sample["latitude"]
    dx, dy = np.ptp(lon) / (len(lon) - 1), np.ptp(lat) / (len(lat) - 1)
    return levels, gf.io.Georef((dx, 0, lon[0] - dx / 2, 0, -dy, lat[-1] + dy / 2), "EPSG:4326")


def rivers():
    """ESRI directions, from flooding some hills inward from their edge. One cell is wrong."""
    surface = hills((150, 210), 5, 1.7)
    codes = np.zeros(surface.shape, np.uint8)
    codes[0], codes[-1], codes[:, 0], codes[:, -1] = 64, 4, 16, 1
    queue = sorted((surface[row, col], row, col) for row, col in np.argwhere(codes))
    while queue:
        _, row, col = heapq.heappop(queue)
        for (rows, cols), code in STEPS.items():
            r, c = row - rows, col - cols
            if 0 <= r < len(codes) and 0 <= c < codes.shape[1] and not codes[r, c]:
                codes[r, c] = code
                heapq.heappush(queue, (surface[r, c], r, c))
    walks = gf.drain(codes, encoding="esri")
    river = walks.path(np.unravel_index(walks.steps.argmax(), codes.shape))
    above, below = river[len(river) * 2 // 3 :][:2]
    codes[tuple(below)] = STEPS[tuple(above - below)]
    return codes, gf.io.Georef((90, 0, 400_000, 0, -90, 5_100_000), "EPSG:32632")


def write_all(folder):
    Path(folder).mkdir(parents=True, exist_ok=True)
    for make, name in (
        (land_cover, "cover"),
        (farmland, "farmland"),
        (coast, "coast"),
        (rivers, "rivers"),
    ):
        gf.io.write_raster(Path(folder, f"{name}.tif"), *make(), overwrite=True)
    np.save(Path(folder, "noise.npy"), np.random.RandomState(0).random_sample((256, 256)))


if __name__ == "__main__":
    write_all(sys.argv[1] if len(sys.argv) > 1 else ".")
