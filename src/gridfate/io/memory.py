"""Refuse a grid that memory cannot hold, before reading it."""

import math
from contextlib import suppress
from pathlib import Path

from gridfate.errors import InputError

ALWAYS_FITS = 1 << 26  # Below this many bytes, asking the system is not worth its import.


class TooLargeError(InputError):
    """A grid needs more memory than is free."""


def check_fits(shape: tuple[int, ...], bytes_per_cell: float) -> None:
    needed = math.prod(shape) * bytes_per_cell
    if needed > ALWAYS_FITS and needed > (free := _free_bytes()):
        raise TooLargeError(
            f"{shape[0]:,} x {shape[1]:,} cells would need about {needed / 1e9:,.1f} GB of memory, "
            f"and {free / 1e9:,.1f} GB is free."
        )


def _free_bytes() -> int:
    import psutil

    limits = [psutil.virtual_memory().available]
    # In a container or under ulimit, the machine's memory is not all ours.
    for name in ("memory.max", "memory/memory.limit_in_bytes"):
        with suppress(OSError, ValueError):
            limits.append(int(Path("/sys/fs/cgroup", name).read_text()))
    if hasattr(psutil, "RLIMIT_AS") and (limit := psutil.Process().rlimit(psutil.RLIMIT_AS)[0]) > 0:
        limits.append(limit)
    return int(min(limits))
