"""Each job beside its peer, from an array to the answer."""

import itertools

import numpy as np

import workloads
from measuring import BUILD, SHARED, duration, heading, insist, load, row, timed
from workloads import RACES


def compare(name, ours, peer, agree):
    """Our seconds, the peer's, and our result, after both sides are warm."""
    ours()
    our_seconds, our_result = timed(ours)
    peer_seconds, peer_result = timed(peer)
    if peer_seconds < 10:  # The first call may have compiled or imported something.
        peer_seconds = min(peer_seconds, timed(peer)[0])
    insist(agree(our_result, peer_result), name)
    return our_seconds, peer_seconds, our_result


def against_floor(seconds, grid, result):
    """Our time as a multiple of one plain copy of the input and the output."""
    arrays = [grid, *(result if isinstance(result, tuple) else [result])]
    raw = [np.ascontiguousarray(array).view(np.uint8) for array in arrays]
    return f"{seconds / timed(lambda: [array.copy() for array in raw])[0]:.0f}x"


def run_race(race, grid):
    return compare(race.name, lambda: race.ours(grid), lambda: race.peer(grid), race.agree)


def synthetic():
    heading("Beside peers", "Job", "Side", "gridfate", "Peer", "Ratio", "Over a copy")
    ratios = {}
    for race, side in itertools.product(RACES.values(), (2048, 4096)):
        grid = load(race.make, side)
        ours, peer, result = run_race(race, grid)
        ratios.setdefault(side, {})[f"{race.name}\nvs {race.peer_name}"] = peer / ours
        times = duration(ours), f"{race.peer_name} {duration(peer)}", f"**{peer / ours:.1f}x**"
        row(race.name, f"{side:,}", *times, against_floor(ours, grid, result))
    draw(ratios)


def draw(ratios):
    from matplotlib.figure import Figure

    figure = Figure((7.5, 4.2), layout="constrained")
    axes = figure.subplots()
    styles = zip(ratios.items(), (-0.2, 0.2), ("#0072B2", "#E69F00"), strict=True)
    for (side, jobs), shift, colour in styles:
        places, widths = np.arange(len(jobs)) + shift, np.array(list(jobs.values()))
        bars = axes.barh(places, widths - 1, 0.38, left=1, color=colour, label=f"{side:,}² cells")
        axes.bar_label(bars, [f"{width:.1f}x" for width in widths], padding=3)
    axes.set_yticks(range(len(jobs)), list(jobs))
    axes.set(xscale="log", xlim=(1, 100), xlabel="Times as fast as the peer")
    axes.set_xticks([1, 2, 5, 10, 20, 50, 100], ["1", "2", "5", "10", "20", "50", "100"])
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, loc="lower right")
    figure.savefig(BUILD / "speed.png", dpi=100)


def real():
    if SHARED is None:
        print("\nGRIDFATE_SHARED is not set, so the real rasters are left out.")
        return
    import rasterio

    def read(name):
        with rasterio.open(SHARED / "data" / name) as source:
            return source.read(1)

    def rivers(encoding, kind):
        return RACES["drain"]._replace(
            ours=lambda codes: workloads.basins(codes, encoding=encoding),
            peer=lambda codes: workloads.pyflwdir_basins(codes, kind),
        )

    heading("Real rasters", "Raster", "Job", "gridfate", "Peer", "Ratio", "Over a copy")
    cases = [
        ("hintereisferner_thickness.tif", RACES["erode"], lambda g: np.ceil(g).astype("u1")),
        ("ls100_06.tif", RACES["grow"], lambda g: np.isin(g, [23, 24, 25])),
        ("dem_Columbia.tif", RACES["flood-terrain"]._replace(name="flood: counts"), np.asarray),
        ("dem_Columbia.tif", RACES["events"], np.asarray),
        ("rhine_d8.tif", RACES["drain"], np.asarray),
        ("pysheds_dir.asc", RACES["drain"], lambda g: g.astype("u1")),
        ("lisflood_ldd_eu.map", rivers("ldd", "ldd"), np.asarray),
        ("lisflood_ldd_sa.nc", rivers("ldd", "ldd"), lambda g: np.where(g, g.astype("u1"), 255)),
    ]
    for name, race, prepare in cases:
        grid = prepare(read(name))
        ours, peer, result = run_race(race, grid)
        times = duration(ours), f"{race.peer_name} {duration(peer)}", f"{peer / ours:.1f}x"
        row(f"`{name}`", race.name, *times, against_floor(ours, grid, result))
