"""Volumes and wrapped grids, held against labelling at every level."""

import numpy as np
import pytest
from scipy import ndimage

import gridfate as gf

from support import oracles
from support.compare import cells, check_growth, check_history
from support.grids import lattice_options, lattice_scenes


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:the sea reaches no ground")
def test_flood(engine):
    for random, lattice, places in lattice_scenes(engine):
        shape, (shrinking, with_sea) = lattice.shape, random.random(2) < 0.5
        levels = random.integers(0, random.choice([3, 8, 25]), shape)
        surface = np.ma.array(levels, mask=random.random(shape) < random.choice([0, 0.2, 0.5]))
        sea, min_size = places[1] | (np.indices(shape).sum(axis=0) == 0), random.choice([1, 1, 3])
        asked = {"track": "land" if shrinking else "water", "min_size": min_size}
        result = gf.flood(
            surface, sea=sea if with_sea else None, **asked, **lattice_options(lattice)
        )
        ground = {cell: surface[cell].item() for cell in cells(~surface.mask)}
        wet = oracles.flood(ground, cells(sea) if with_sea else set(ground), lattice)
        states = {t: set(ground) - wet[t] if shrinking else wet[t] for t in wet}
        check_history(result, states, shrinking, lattice, min_size, places)

        outside = cells(sea) if with_sea else set()
        for t in list(wet)[1:]:
            assert result.volume_at(t) == sum(t - ground[cell] for cell in wet[t] - outside)
        first = next((t for t in wet if places[0] in wet[t]), None)
        spill, [row] = result.spill(places[0]), result.report(places[0])
        assert ground.get(spill) == first
        if with_sea and spill:
            assert (row["flood_level"], row["spill_row"], row["spill_col"]) == (first, *spill[-2:])


def test_grow(engine):
    for random, lattice, places in lattice_scenes(engine, 2):
        sources, walls = random.random((2, *lattice.shape))
        walls = walls < 0.4 if random.random() < 0.5 else None
        check_growth(sources < 0.12, walls, places=places, **lattice_options(lattice))


@pytest.mark.parametrize(("connectivity", "reach"), [(6, 1), (18, 2), (26, 3)])
def test_noise_is_labelled_as_scipy_does(mode, connectivity, reach):
    noise = np.random.default_rng(reach).integers(0, 40, (20, 17, 18))
    water = gf.flood(noise, track="water", connectivity=connectivity)
    structure = ndimage.generate_binary_structure(3, reach)
    for level in range(40):
        labels, count = ndimage.label(noise <= level, structure)
        assert water.count_at(level) == count
        assert np.array_equal(water.labels_at(level), labels)


def test_faces():
    levels = np.arange(24).reshape(2, 3, 4)
    water = gf.flood(levels, track="water")
    firsts = {"front": 0, "back": 12, "top": 0, "bottom": 8, "left": 0, "right": 3, "edges": 0}
    assert {face: water.critical_time(face, face) for face in firsts} == firsts
    assert gf.flood(-levels, track="water").critical_time("front", "front") == -11


def test_a_seam_is_no_border_and_the_sea_goes_on_across_it():
    n = np.nan
    globe = [[9, 9, 9, n], [n, 5, 9, n], [9, 9, 9, 9], [n, 0, 9, 9], [9, 9, 9, 9]]
    level = gf.flood(globe, sea="nodata", wrap=1).level
    assert (level[1, 1], level[3, 1]) == (5, 9)
    assert gf.flood(globe, track="water", wrap=1).critical_time("nodata", (1, 1)) == 5
    assert gf.flood([[9, 9], [0, 0], [9, 9]], sea="edges", wrap=1).level[1, 0] == 9


@pytest.mark.parametrize("job", [gf.flood, gf.grow, gf.shrink])
def test_the_seam_of_a_globe_is_doubted(job, recwarn):
    def ones(cols):
        return gf.io.Raster(
            np.ma.ones((2, cols)), gf.io.Georef((90, 0, 0, 0, -45, 45), "EPSG:4326")
        )

    job(ones(4), wrap=1)
    job(ones(3))
    assert not recwarn
    with pytest.warns(gf.InputWarning, match="spans 360°.*wrap=1"):
        job(ones(4))
    with pytest.warns(gf.InputWarning, match="spans only 270°"):
        job(ones(3), wrap=-1)
    with pytest.warns(
        gf.InputWarning, match="spans 450°, so what lies at both its ends counts twice"
    ):
        job(ones(5), wrap=1)


@pytest.mark.parametrize("shape", [(0, 2, 2), (2, 0, 2), (2, 2, 0), (0, 3)])
@pytest.mark.parametrize("job", [gf.flood, gf.grow, gf.shrink])
def test_empty(job, shape):
    result = job(np.zeros(shape), wrap=(0, 1))
    assert (result.initial_count, len(result.events), result.labels_at(1).shape) == (0, 0, shape)
    assert result.plot().axes


CUBE = np.ones((2, 2, 2))


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        *(
            (lambda job=job: job(CUBE), "Only flood, grow and shrink")
            for job in (gf.erode, gf.connect, gf.route)
        ),
        (lambda: gf.flood(CUBE[None]), "2 or 3 dimensions"),
        (lambda: gf.flood(CUBE, connectivity=8), "6, 18 or 26 in a volume"),
        (lambda: gf.grow(CUBE[0], connectivity=6), "4 or 8"),
        (lambda: gf.grow(CUBE[0], wrap=2), "from 0 to 1, not 2"),
        (lambda: gf.grow(CUBE, wrap="x"), "by number"),
        (lambda: gf.grow(CUBE, wrap=True), "by number"),
        (lambda: gf.grow(CUBE, walls=CUBE[0]), "has shape"),
        (lambda: gf.shrink(CUBE, spacing=(1, 1)), "one for planes"),
        (lambda: gf.shrink(CUBE).count_at(-1), "a radius must be 0 or more"),
        (lambda: gf.shrink(CUBE, wrap=1).wrapping_time(0), "axis 0 does not wrap"),
        (lambda: gf.shrink(CUBE).neck((0, 0), "back"), "three whole numbers"),
        (lambda: gf.shrink(CUBE).neck((2, 0, 0), "back"), "plane 2, row 0, column 0 is outside"),
        (lambda: gf.shrink(CUBE[0]).neck("front", "back"), "a face of a volume"),
    ],
)
def test_bad_input(call, cause):
    with pytest.raises(gf.InputError, match=cause):
        call()
