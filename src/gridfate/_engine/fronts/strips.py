"""Join strips of rows in which a front has moved separately, by moving it on from their seams."""

from collections.abc import Callable

from gridfate import runtime


def join_strips(stage: str, strips: list[slice], settle: Callable[[slice, slice], None]) -> None:
    """Join neighbours in pairs until one is left. `settle` gets a pair's rows, and its seam's."""

    def join(pair: list[slice]) -> slice:
        rows = slice(pair[0].start, pair[-1].stop)
        if len(pair) == 2:
            settle(rows, slice(pair[0].stop - 1, pair[0].stop + 1))
        return rows

    while len(strips) > 1:
        pairs = [strips[at : at + 2] for at in range(0, len(strips), 2)]
        strips = runtime.in_parallel(stage, join, pairs)
