"""Write the rasters that the guides use into a folder: ``python examples/make_data.py FOLDER``.

The heights of ``dem.tif`` are Matplotlib's sample, with a made-up sea and voids. The rest is made
up here.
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

SUNK, VOIDS = 330, [(228, 76), (120, 150), (60, 90)]
GAUGES = """name,lon,lat,km2
Low Bridge,-84.3795,36.5965,225
Mill,-84.3375,36.5575,12.5
Side Creek,-84.3108,36.5250,3.3
The Gap,-84.2442,36.6158,49
"""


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


def dyke_column(rows):
    return 38 + 14 * np.sin(rows / 33) + 5 * np.sin(rows / 11)


def points_of(georef, rows, cols):
    return ", ".join(f"{x:.0f} {y:.0f}" for x, y in zip(*georef.xy(rows, cols), strict=True))


def line_file(title, value, rows, cols, georef):
    """A CSV of one line through some cells, with one column."""
    return f'{title},WKT\n{value},"LINESTRING ({points_of(georef, rows, cols)})"\n'


def polder():
    """Heights in metres, with the sea as nodata: a sea dyke, two polders, a mound and hills."""
    rows, cols = np.indices((200, 260))
    inland = cols - dyke_column(rows)
    rough = hills(rows.shape, 3, 1.7)

    def ridge(distance, crest, width):
        return (crest + 3) * np.exp(-((distance / width) ** 4)) - 3

    ground = 2.2 * rough - 1.8 + (0.4 + rough) * np.maximum(cols - 165 - 40 * rough, 0) / 5
    sea_dyke = ridge(inland, 4.6 - 1.8 * np.exp(-(((rows - 62) / 7) ** 2)), 3)
    inner_dyke = np.where(inland > 0, ridge(rows - 128 - 0.12 * inland, 3.5, 2.5), -3)
    mound = ridge(np.hypot(rows - 48, cols - 112), 5, 9)
    heights = np.maximum.reduce(
        [np.where(inland > 0, ground, 0.5 + inland / 20), sea_dyke, inner_dyke, mound]
    )
    heights = np.ma.masked_where(inland < -9, heights.round(2).astype(np.float32))
    return heights, gf.io.Georef((25, 0, 400_000, 0, -25, 5_950_000), "EPSG:32632")


TOWNS = """\
name,people,x,y
Mound,420,402810,5948790
Old Polder,1300,402300,5947500
New Polder,2100,402700,5945700
Hillfoot,5200,405700,5946900
"""


def town():
    """Bare ground in cells of 2 m: a shallow valley, which a railway's embankment crosses."""
    rows, cols = np.indices((180, 240))
    valley = np.hypot(cols - 120 - 25 * np.sin(rows / 30), 12)
    ground = 12 - 0.025 * rows + 0.022 * valley + 1.3 * hills(rows.shape, 4, 2.1)
    heights = np.maximum(ground, 11.2 - (np.abs(rows - 141) / 3) ** 2).astype(np.float32)
    heights[104:107, 106:109] = np.nan  # A wet spot, from which no pulse came back.
    return heights, gf.io.Georef((2, 0, 320_000, 0, -2, 6_400_000), "EPSG:32633")


def town_cover():
    """Classes 1 (paved) and 2 (grass)."""
    heights, georef = town()
    return np.where(hills(heights.shape, 9, 1.8) > 0.55, 2, 1).astype(np.uint8), georef


def houses():
    """A CSV of outlines, along streets that run across the valley."""
    random, georef, lines = np.random.RandomState(1), town()[1], ["name,WKT"]
    for street, row in {"Hill": 16, "Oak": 42, "Mill": 68, "Brook": 94, "Station": 118}.items():
        for number, col in enumerate(range(14, 220, 22), 1):
            top, left = row + random.randint(-3, 4) - 0.5, col + random.randint(-3, 4) - 0.5
            rows, cols = top + np.array([0, 0, 7, 7, 0]), left + np.array([0, 10, 10, 0, 0])
            lines.append(f'{number} {street} St,"POLYGON (({points_of(georef, rows, cols)}))"')
    return "\n".join([*lines, ""])


def raw_tile():
    """Whole metres in cells of 3 arc seconds, with the flaws of an SRTM tile.

    The ground is that round the Jacksboro fault in Tennessee, sunk until the sea comes in.
    """
    with cbook.get_sample_data("jacksboro_fault_dem.npz") as sample:
        step, west, north = (float(sample[name]) for name in ("dx", "xmin", "ymin"))
        heights = np.maximum(sample["elevation"] - SUNK, 0).astype(np.int16)
    for row, col in VOIDS:
        heights[row - 1 : row + 2, col - 1 : col + 2] = -32768
    georef = gf.io.Georef((step, 0, west, 0, -step, north), "EPSG:4326")
    return gf.io.Raster(np.ma.masked_equal(heights, -32768), georef, -32768)


def farmland():
    """Classes 1 (town), 2 (fields), 3 (woods), 4 (meadow) and 5 (motorway), in cells of 50 m."""
    cover = np.full((200, 280), 2, np.uint8)
    cover[hills(cover.shape, 3, 1.7) > 0.55] = 4
    cover[hills(cover.shape, 21, 1.9) > 0.76] = 1
    cover[hills(cover.shape, 14, 1.55) > 0.63] = 3
    rows, cols = np.indices(cover.shape)
    cover[(np.abs(cols - 110 - rows / 4 - 12 * np.sin(rows / 30)) < 1.2) & (rows // 4 != 35)] = 5
    return cover, gf.io.Georef((50, 0, 600_000, 0, -50, 5_200_000), "EPSG:32632")


def reserves():
    """A CSV of outlines. As in a real register, two overlap and one lies on another sheet."""
    sites = {
        "High Wood": (42, 62, 22),
        "Long Copse": (22, 112, 13),
        "Fox Covert": (46, 84, 7),
        "The Spinney": (112, 70, 5),
        "Mill Holt": (160, 60, 16),
        "East Chase": (150, 205, 20),
        "Far Moor": (90, 400, 12),
    }
    turn, georef, lines = np.arange(25) % 24 * np.pi / 12, farmland()[1], ["name,WKT"]
    for name, (row, col, radius) in sites.items():
        reach = radius * (1 + 0.15 * np.sin(3 * turn + row))
        outline = points_of(georef, row + reach * np.sin(turn), col + reach * np.cos(turn))
        lines.append(f'{name},"POLYGON (({outline}))"')
    return "\n".join([*lines, ""])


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


def sandstone():
    """The grey values of a CT scan: dark pores among bright grains, with some noise.

    The core is round, and zeros pad it.
    """
    random, shape = np.random.RandomState(2), (80, 96, 96)
    squared = sum(f**2 for f in np.ix_(*map(np.fft.fftfreq, shape[:2]), np.fft.rfftfreq(shape[2])))
    blurred = np.fft.irfftn(np.fft.rfftn(random.standard_normal(shape)) * np.exp(-250 * squared))
    pores = blurred < np.quantile(blurred, 0.25)
    grey = np.where(pores, 30, 150) + random.randint(0, 40, shape)
    return (grey * (np.hypot(*np.indices(shape[1:]) - 47.5) < 48)).astype(np.uint8)


def write_all(folder):
    Path(folder).mkdir(parents=True, exist_ok=True)
    for make, name in (
        (land_cover, "cover"),
        (farmland, "farmland"),
        (polder, "polder"),
        (rivers, "rivers"),
        (town, "town"),
        (town_cover, "town_cover"),
    ):
        gf.io.write_raster(Path(folder, f"{name}.tif"), *make(), overwrite=True)
    gf.io.write_raster(Path(folder, "dem.tif"), raw_tile(), overwrite=True)
    scan = Path(folder, "core.tif")
    gf.io.write_raster(scan, sandstone(), spacing=2.5, unit="µm", overwrite=True)
    Path(folder, "gauges.csv").write_text(GAUGES)
    Path(folder, "towns.csv").write_text(TOWNS)
    low, coast = np.arange(48, 78, 2), polder()[1]
    Path(folder, "dyke.csv").write_text(line_file("crest", 4, low, dyke_column(low), coast))
    Path(folder, "culvert.csv").write_text(
        line_file("name", "Sluice", [126, 144], [100, 100], coast)
    )
    Path(folder, "reserves.csv").write_text(reserves())
    bypass = line_file("name", "Bypass", [-1, 30, 70, 84], [100, 92, 70, -1], farmland()[1])
    Path(folder, "road.csv").write_text(bypass)
    Path(folder, "houses.csv").write_text(houses())
    Path(folder, "runoff.csv").write_text("class,name,runoff\n1,paved,0.9\n2,grass,0.4\n")
    Path(folder, "pipe.csv").write_text(line_file("name", "Pipe", [136, 147], [96, 96], town()[1]))
    np.save(Path(folder, "noise.npy"), np.random.RandomState(0).random_sample((256, 256)))


if __name__ == "__main__":
    write_all(sys.argv[1] if len(sys.argv) > 1 else ".")
