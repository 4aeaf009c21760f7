"""Distances over the flats of a tile. A *gate* is a flat cell on its edge, where others join."""

from gridfate._compile.jit import kernel
from gridfate._kernels.buffers import CellIds, Counts, Offsets, Positions
from gridfate._kernels.flow.waves import CYCLE, UNREACHED

GATE = 2 * CYCLE  # Added to a gate's distance. `OFF_FLAT` looks the same, but is never queued.


@kernel
def measure_from(
    seeds: CellIds,
    starts: Positions,
    offsets: Offsets,
    distance: Counts,
    queue: CellIds,
    tail: int,
    gates: CellIds,
    steps: Positions,
) -> int:
    """Search breadth first from the queue at 0, and from seeds at their rising `starts`.

    `distance` is kept modulo `CYCLE`. This lists the gates that it reaches with their true steps,
    and returns how many those are.
    """
    head = now = seed = count = 0
    while head < tail or seed < len(seeds):
        if head == tail:
            now = starts[seed]
        while seed < len(seeds) and starts[seed] == now:
            if distance[seeds[seed]] & UNREACHED:
                distance[seeds[seed]] += now % CYCLE - UNREACHED
                queue[tail] = seeds[seed]
                tail += 1
            seed += 1
        further, wave = (now + 1) % CYCLE - UNREACHED, queue[head:tail]
        for cell in wave:
            if distance[cell] >= GATE:
                gates[count], steps[count] = cell, now
                count += 1
            for turn in range(8):
                neighbour = cell + offsets[turn]
                if distance[neighbour] & UNREACHED:
                    distance[neighbour] += further
                    queue[tail] = neighbour
                    tail += 1
        head, now = head + len(wave), now + 1
    return count
