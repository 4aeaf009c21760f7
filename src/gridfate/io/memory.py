"""Refuse a grid that memory cannot hold, before reading it."""

import math
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from gridfate._compile import PACKED
from gridfate.errors import InputError

ALWAYS_FITS = 1 << 26  # Below this many bytes, asking the system is not worth its import.
# What large work takes besides its arrays: resident, and mapped. A wheel has no need to compile.
LINKER_NEEDS, COMPILER_NEEDS = (100e6, 400e6), (200e6, 600e6)
GROUPS = Path("/sys/fs/cgroup")
# For each version of control groups: their root, their limit, their use, and the key of the part
# of that use which is cached files and can be taken back.
GROUP_FILES = (
    ("", "memory.max", "memory.current", "inactive_file"),
    ("memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
)


class TooLargeError(InputError):
    """A grid needs more memory than is free."""


def check_fits(shape: tuple[int, ...], bytes_per_cell: float) -> None:
    # Jobs put a border around a grid, which trebles one that is a single row.
    cells = math.prod(shape)
    if len(shape) > 2:
        cells = math.prod(size + 2 for size in shape)
    elif max(shape) > 100 * min(shape):
        cells += 2 * max(shape)
    check_bytes(cells * bytes_per_cell, f"{' x '.join(f'{size:,}' for size in shape)} cells")


def check_bytes(needed: float, what: str) -> None:
    if needed > ALWAYS_FITS and needed > (free := _free_bytes()):
        digits = 1 if free > 1e9 else 2
        raise TooLargeError(
            f"{what} would need about {needed / 1e9:,.{digits}f} GB of memory, "
            f"and {free / 1e9:,.{digits}f} GB is free."
        )


def _free_bytes() -> float:
    import psutil

    library, needs = ("llvmlite", LINKER_NEEDS) if PACKED.is_dir() else ("numba", COMPILER_NEEDS)
    resident, mapped = (0, 0) if library in sys.modules else needs
    free = min([psutil.virtual_memory().available, *_left_in_groups()]) - resident
    if hasattr(psutil, "RLIMIT_AS"):
        process = psutil.Process()
        used = process.memory_info()
        for kind, taken in ((psutil.RLIMIT_AS, used.vms), (psutil.RLIMIT_DATA, used.data)):
            limit, _ = process.rlimit(kind)
            if limit > 0:
                free = min(free, limit - taken - mapped)
    return max(float(free), 0)


def _left_in_groups() -> Iterator[int]:
    """What is left under each limit of a container or a batch job that holds this process."""
    own = {"/"}
    with suppress(OSError):
        own |= {line.split(":", 2)[2] for line in Path("/proc/self/cgroup").read_text().split()}
    groups = {group.relative_to("/") for name in own for group in (Path(name), *Path(name).parents)}
    for root, limit, usage, cached in GROUP_FILES:
        for folder in (GROUPS / root / group for group in groups):
            if (allowed := _number(folder / limit)) is not None:
                used, cache = _number(folder / usage), _number(folder / "memory.stat", cached)
                yield allowed - (used or 0) + (cache or 0)


def _number(file: Path, key: str | None = None) -> int | None:
    try:
        words = file.read_text().split()
        return int(words[0 if key is None else words.index(key) + 1])
    except (OSError, ValueError, IndexError):
        return None
