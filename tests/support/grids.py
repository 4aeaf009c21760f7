"""Grids, maps and strategies that tests of several jobs share."""

import itertools
from pathlib import Path

import numpy as np
from hypothesis import strategies as st

import gridfate as gf

from support import oracles

TAUDEM = gf.Encoding([1, 8, 7, 6, 5, 4, 3, 2], pits=[0], nodata=[9])
DEGREES = gf.io.Georef((2, 0, 0, 0, -3, 75), "EPSG:4326")

LATTICES = [
    (connectivity, wrap)
    for axes, choices in ((2, (4, 8)), (3, (6, 18, 26)))
    for connectivity in choices
    for count in range(axes + 1)
    for wrap in itertools.combinations(range(axes), count)
]


connectivities = st.sampled_from([4, 8])
min_sizes = st.sampled_from([1, 1, 2, 3, 6])


def every_grid(values, *shapes):
    for shape in shapes:
        for choice in itertools.product(values, repeat=shape[0] * shape[1]):
            yield np.array(choice).reshape(shape)


@st.composite
def scenes(draw):
    """A random generator, a shape, and places on it. NumPy fills grids more evenly."""
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    shape = (draw(st.integers(1, 9)), draw(st.integers(1, 9)))
    cell = tuple(int(random.integers(size)) for size in shape)
    return random, shape, [cell, random.random(shape) < 0.15, (cell[0], 0)]


def lattice_scenes(engine, count=3):
    """For each connectivity and set of wrapped axes: a generator, a lattice, and places on it."""
    random = np.random.default_rng(list(engine.encode()))
    for (connectivity, wrap), _ in itertools.product(LATTICES, range(count)):
        lengths = [1, 2, 3, 5, 7] if connectivity in (4, 8) else [1, 2, 3, 4, 5]
        shape = tuple(random.choice(lengths, 2 if connectivity in (4, 8) else 3).tolist())
        cell = tuple(int(random.integers(size)) for size in shape)
        places = [cell, random.random(shape) < 0.1, (0,) * len(shape)]
        yield random, oracles.Wrapped(connectivity, shape, wrap), places


def lattice_options(lattice):
    return {"connectivity": lattice.connectivity, "wrap": lattice.axes}


def blank_vrt(name, side, inside=""):
    """Write the header of a square raster of any size, with no cells behind it."""
    Path(name).write_text(
        f'<VRTDataset rasterXSize="{side}" rasterYSize="{side}">{inside}'
        '<VRTRasterBand dataType="Byte" band="1"/></VRTDataset>'
    )
