"""Each job beside its peer, from an array to the answer."""

import numpy as np

import workloads
from measuring import SHARED, duration, heading, insist, load, row, timed
from workloads import RACES


def compare(name, ours, peer, agree):
    """Our seconds, the peer's, and our result, after both sides are warm."""
    ours()
    our_seconds, our_result = timed(ours)
    peer_seconds, peer_result = timed(peer)
    if peer_seconds < 10:  # The peer may have compiled something, or the machine been busy.
        our_seconds = min(our_seconds, timed(ours)[0])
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


def larger():
    heading("Beside peers, at 4,096²", "Job", "gridfate", "Peer", "Ratio", "Over a copy")
    for race in RACES.values():
        grid = load(race.make, 4096)
        ours, peer, result = run_race(race, grid)
        times = duration(ours), f"{race.peer_name} {duration(peer)}", f"**{peer / ours:.1f}x**"
        row(race.name, *times, against_floor(ours, grid, result))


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
        (
            "ls100_06.tif",
            RACES["grow"]._replace(name="grow: merge_year"),
            lambda g: np.isin(g, [23, 24, 25]),
        ),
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
