"""How the time for each cell grows with the grid, and on hostile shapes."""

import numpy as np

import gridfate as gf

import workloads
from measuring import heading, load, row, timed


def nanoseconds(job, grid):
    return timed(lambda: job(grid))[0] / grid.size * 1e9


def show(name, job, small, large):
    job(small)
    few, many = nanoseconds(job, small), nanoseconds(job, large)
    row(name, f"{few:.1f} ns", f"{many:.1f} ns", f"{many / few:.2f}x")


def sizes():
    heading("Time for each cell", "Job", "2,048²", "10,000²", "Growth")
    jobs = "erode", "grow", "flood-terrain", "flood-noise", "events", "drain"
    for race in map(workloads.RACES.get, jobs):
        show(race.name, race.ours, load(race.make, 2048), load(race.make, 10_000))


def spiral(side):
    """One corridor that winds from the corner to the middle, between walls."""
    rows, cols = np.indices((side, side))
    return np.minimum.reduce([rows, cols + 2, side - 1 - rows, side - 1 - cols]) % 2 == 1


def snake(side):
    codes = np.full((side, side), 4, np.uint8)
    codes[:, 1::2] = 64
    codes[-1, ::2] = codes[0, 1::2] = 1
    return codes


def shapes():
    def melt_spiral(walls):
        sealed = np.pad(walls, 1, constant_values=True)
        sealed[1, 0] = False
        return gf.erode(np.ones(sealed.shape, np.uint8), walls=sealed).events

    def grow_spiral(walls):
        sources = np.zeros_like(walls)
        sources[0, 0] = True
        return gf.grow(sources, walls=walls).counts

    def board(side):
        return (np.indices((side, side)).sum(axis=0) % 2).astype(np.uint8)

    def tall(side):
        return np.random.default_rng(0).integers(90_000, 100_000, (side, side))

    def column(side):
        return workloads.noise(side).reshape(-1, 1) * 9

    def erode(grid):
        return gf.erode(grid).events

    def flood(grid):
        return gf.flood(grid).events

    heading("Hostile shapes", "Shape", "512²", "2,048²", "Growth (quadratic is 16x)")
    for name, job, make in [
        ("erode: a spiral between walls", melt_spiral, spiral),
        ("grow: a spiral between walls", grow_spiral, spiral),
        ("flood: a spiral", flood, spiral),
        ("flood: a checkerboard, one event of up to 2 million parts", flood, board),
        ("flood: a plateau", flood, lambda side: np.ones((side, side), np.float32)),
        ("erode: a plateau", erode, lambda side: np.full((side, side), 9, np.uint8)),
        ("erode: heights near 100,000", erode, tall),
        ("erode: one cell wide", erode, column),
        ("grow: one cell wide", lambda grid: gf.grow(grid < 0.01).events, column),
        ("flood: one cell wide", flood, column),
        ("drain: one cell wide", workloads.basins, lambda side: np.full((side**2, 1), 4, "u1")),
        ("drain: one path, up and down every column", workloads.basins, snake),
    ]:
        show(name, job, make(512), make(2048))
