"""Every job beside its peer, in one table and one chart."""

import math
from functools import partial

import numpy as np

import distances
import habitat
import routes
import volumes
import workloads
from measuring import BUILD, duration, heading, load, row
from peers import compare

SIDE = 2048
HEADLINE = (
    "erode: counts",
    "flood: counts, terrain",
    "route: accumulation",
    "shrink: clearance, 256³",
)


def races():
    """Yield each job's name, its peer's name, both sides, and the check that they agree."""
    for race in workloads.RACES.values():
        grid = load(race.make, SIDE)
        yield (
            race.name,
            race.peer_name,
            partial(race.ours, grid),
            partial(race.peer, grid),
            race.agree,
        )
    for make, suffix in ((workloads.terrain, ""), (routes.whole_metres, ", whole metres")):
        for name in ("route: accumulation", "route: carved accumulation", "route: filled"):
            _, ours, peer_name, peer, agree = routes.RACES[name]
            heights = load(make, SIDE)
            yield name + suffix, peer_name, partial(ours, heights), partial(peer, heights), agree
    yield from habitat.races()
    yield from distances.races()
    yield from volumes.races()


def run():
    heading("Beside peers", "Job", "gridfate", "Peer", "Its time", "Ratio")
    ratios = {}
    for name, peer_name, *sides in races():
        ours, peer, _ = compare(name, *sides)
        ratios[f"{name}  ({peer_name})"] = peer / ours
        row(name, duration(ours), peer_name, duration(peer), f"**{peer / ours:.1f}x**")
    draw(ratios)


def headline():
    heading(
        "The headline: the lowest of three runs, rounded down", "Job", "Peer", "Ratios", "Lowest"
    )
    for name, peer_name, *sides in races():
        if name in HEADLINE:
            ratios = [peer / ours for ours, peer, _ in (compare(name, *sides) for _ in range(3))]
            row(
                name,
                peer_name,
                ", ".join(f"{r:.1f}" for r in ratios),
                f"{math.floor(min(ratios))}x",
            )


def draw(ratios):
    from matplotlib.figure import Figure

    figure = Figure((8.5, 0.8 + 0.27 * len(ratios)), layout="constrained")
    axes, widths = figure.subplots(), np.array(list(ratios.values()))
    bars = axes.barh(list(ratios), widths - 1, 0.7, left=1, color="#0072B2")
    axes.bar_label(bars, [f"{width:.1f}x" for width in widths], padding=3, fontsize=9)
    ticks = [1, 2, 5, 10, 20, 50, 100, 200]
    axes.set(xscale="log", xlim=(min(1, widths.min() / 1.5), 250), ylim=(len(widths), -1))
    axes.set_xticks(ticks, map(str, ticks))
    axes.set_xlabel("Times as fast as the peer")
    axes.tick_params(labelsize=9)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(BUILD / "speed.png", dpi=100)
