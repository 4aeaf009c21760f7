"""The queue gives its cells back by year, and has all the room that it promises."""

import numpy as np
import pytest

from gridfate._kernels.bucket_queue import (
    BLOCK,
    NOW,
    SPARE,
    advance,
    is_empty,
    new_queue,
    pop_due,
    push,
    with_room,
)

YEARS = {
    "one": lambda count: np.full(count, 7),
    "a bucket each": lambda count: np.arange(count) % 256 << 8 * (np.arange(count) // 256 % 3),
    "one bucket that is dealt to many": lambda count: 2**16 + np.arange(count) % 256,
    "any": lambda count: np.random.default_rng(count).integers(0, 2**31, count),
}


def queued(years, at_once):
    queue = new_queue(np.int32)
    for cell, year in enumerate(years):
        if not queue.state[SPARE]:
            queue = with_room(queue, at_once)
        push(queue, cell, year)
    return queue


def taken(queue, at_once):
    cells, found = np.empty(at_once, np.int32), []
    while advance(queue):
        found += [(queue.state[NOW], cell) for cell in cells[: pop_due(queue, cells)]]
    return found


@pytest.mark.parametrize("kind", YEARS)
@pytest.mark.parametrize("count", [1, BLOCK, BLOCK + 1, 700, 256 * (BLOCK + 1)])
@pytest.mark.parametrize("growing", [False, True])
@pytest.mark.slow
def test_cells_come_back_by_year(kind, count, growing):
    years = YEARS[kind](count).tolist()
    queue = queued(years, 1 if growing else count)
    assert not is_empty(queue)
    found = taken(queue, 5)
    assert [year for year, _ in found] == sorted(years)
    assert sorted(found) == sorted(zip(years, range(count), strict=True))


def test_blocks_are_used_again():
    queue = with_room(new_queue(np.int32), 3)
    for year in range(0, 90_000, 300):
        for cell in range(3):
            push(queue, cell, year + cell)
        assert taken(queue, 2) == [(year + cell, cell) for cell in range(3)]


def test_room_for_more_full_blocks_than_there_are_buckets():
    count = 1100 * BLOCK
    assert taken(queued([7] * count, count), 500) == [(7, cell) for cell in range(count)][::-1]
