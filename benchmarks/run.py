"""Print the benchmarks as Markdown tables. Run nothing else meanwhile."""

import argparse
import subprocess
import sys

import pages
import ponds
import pore_sizes

import commands
import estimates
import flooding
import habitat
import huge
import huge_flood
import huge_route
import overview
import peers
import real_commands
import routes
import scaling
import volumes
from measuring import BUILD

QUICK = {
    "peers": overview.run,
    "real": peers.real,
    "sea": flooding.run,
    "habitat": habitat.memory,
    "network": habitat.network,
    "drain": commands.drain,
    "judge": commands.judge,
    "commands": real_commands.run,
    "memory": commands.memory,
    "estimates": estimates.run,
    "shapes": scaling.shapes,
    "route": routes.run,
    "rain": ponds.run,
    "pores": pore_sizes.run,
    "pages": pages.run,
}
SLOW = {
    "headline": overview.headline,
    "larger": peers.larger,
    "sizes": scaling.sizes,
    "route-sizes": routes.sizes,
    "habitat-sizes": habitat.sizes,
    "volume-sizes": volumes.sizes,
    "huge": huge.run,
    "huge-flood": huge_flood.run,
    "tiled-flood": huge_flood.on_terrain,
    "huge-route": huge_route.run,
    "tiled-route": huge_route.on_terrain,
}

if __name__ == "__main__":
    sections = QUICK | SLOW
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"of {list(sections)}; default: {list(QUICK)}")
    names = parser.parse_args().sections or QUICK
    if unknown := set(names) - set(sections):
        parser.error(f"unknown sections: {sorted(unknown)}")
    BUILD.mkdir(parents=True, exist_ok=True)
    for name in names:
        if len(names) == 1:
            sections[name]()
        else:  # In one process, a section's peak memory would be that of any before it.
            subprocess.run([sys.executable, __file__, name], check=True)
