"""A grid that would not fit in memory is refused before it is read."""

import builtins
import gzip
import io
import resource
from types import SimpleNamespace

import numpy as np
import psutil
import pytest

import gridfate as gf

from support.grids import blank_vrt

pytestmark = pytest.mark.usefixtures("default_threads")


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """A machine with a petabyte free, whose control group has no limit and uses nothing."""
    state, real_open = SimpleNamespace(available=10**15, cgroup=tmp_path / "cgroup"), io.open
    state.membership = tmp_path / "membership"
    state.membership.write_text("0::/\n")
    (state.cgroup / "memory").mkdir(parents=True)
    for name in ("memory.current", "memory/memory.usage_in_bytes"):
        (state.cgroup / name).write_text("0\n")

    def redirected(file, *arguments, **options):
        if str(file).startswith("/sys/fs/cgroup/"):
            file = state.cgroup / str(file).removeprefix("/sys/fs/cgroup/")
        file = state.membership if str(file) == "/proc/self/cgroup" else file
        return real_open(file, *arguments, **options)

    for module in (io, builtins):
        monkeypatch.setattr(module, "open", redirected)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: state)
    return state


@pytest.fixture(params=["npy", "txt", "tif"])
def fits(request, tmp_path, save):
    """Whether a small grid is read, if the work on it would take so many bytes."""
    path, grid = tmp_path / f"grid.{request.param}", np.ones((10, 10), np.uint8)
    {"npy": np.save, "txt": np.savetxt, "tif": save}[request.param](path, grid)

    def attempt(size):
        try:
            return gf.io.read(path, reserve=size / grid.size).values.shape == grid.shape
        except gf.io.TooLargeError:
            return False

    return attempt


def test_free_memory_limits_a_grid(machine, fits):
    machine.available = 10**12
    assert (fits(0.9e12), fits(1.1e12)) == (True, False)


@pytest.mark.parametrize("name", ["memory.max", "memory/memory.limit_in_bytes"])
def test_a_container_limits_a_grid(machine, fits, name):
    (machine.cgroup / name).write_text("max\n")
    assert fits(1.1e12)
    (machine.cgroup / name).write_text(f"{10**12}\n")
    assert (fits(0.9e12), fits(1.1e12)) == (True, False)


@pytest.mark.skipif(not hasattr(psutil, "RLIMIT_AS"), reason="the system has no such limit")
def test_a_ulimit_limits_a_grid(machine, fits):
    before = resource.getrlimit(resource.RLIMIT_AS)
    resource.setrlimit(resource.RLIMIT_AS, (10**13, before[1]))
    try:
        assert (fits(0.9e13), fits(1.1e13)) == (True, False)
    finally:
        resource.setrlimit(resource.RLIMIT_AS, before)


@pytest.mark.parametrize("command", ["erode", "grow", "flood", "drain --encoding esri"])
def test_a_command_counts_the_memory_for_its_work(machine, refused, command):
    np.save("grid.npy", np.zeros((2500, 2500), np.uint8))
    machine.available = 50_000_000  # Eight times the grid.
    line = refused(*command.split(), "grid.npy")
    assert "2,500 x 2,500 cells would need" in line
    assert ("--chunks" in line) == command.startswith(("drain", "flood"))


@pytest.mark.parametrize(
    ("limit", "usage", "cache"),
    [
        ("memory.max", "memory.current", "inactive_file"),
        ("memory/memory.limit_in_bytes", "memory/memory.usage_in_bytes", "total_inactive_file"),
    ],
)
def test_what_a_container_uses_is_not_free_unless_it_is_cache(machine, fits, limit, usage, cache):
    (machine.cgroup / limit).write_text(f"{5 * 10**12}\n")
    (machine.cgroup / usage).write_text(f"{4 * 10**12}\n")
    assert (fits(0.9e12), fits(1.1e12)) == (True, False)
    (machine.cgroup / limit).with_name("memory.stat").write_text(f"anon 7\n{cache} {10**12}\n")
    assert (fits(1.9e12), fits(2.1e12)) == (True, False)


def test_the_limit_of_an_enclosing_job_counts(machine, fits):
    machine.membership.write_text("0::/batch/job/step\n")
    (machine.cgroup / "batch/job").mkdir(parents=True)
    (machine.cgroup / "batch/job/memory.max").write_text(f"{10**12}\n")
    assert (fits(0.9e12), fits(1.1e12)) == (True, False)


@pytest.mark.skipif(not hasattr(psutil, "RLIMIT_AS"), reason="the system has no such limit")
def test_what_is_mapped_already_counts_against_a_ulimit(machine, fits, monkeypatch):
    monkeypatch.setattr(psutil.Process, "rlimit", lambda _, kind: (3 * 10**12, -1))
    monkeypatch.setattr(psutil.Process, "memory_info", lambda _: SimpleNamespace(vms=2e12, data=0))
    assert (fits(0.9e12), fits(1.1e12)) == (True, False)


@pytest.mark.parametrize(
    ("command", "more"),
    [
        ("flood", "--crs EPSG:4326"),
        ("flood", "--from top"),
        ("erode", "--rate 2"),
        ("erode", "--layer heights --at 1 --out a.tif"),
        ("grow", "--wall-values 1"),
        ("drain", "--crs EPSG:4326"),
        ("drain", "--repair a.tif"),
    ],
)
def test_the_estimate_follows_the_options(machine, refused, command, more):
    def gigabytes(*options):
        line = refused(command, "huge.vrt", *options)
        return float(line.split("about ")[1].split()[0].replace(",", ""))

    blank_vrt("huge.vrt", 90_000, "<GeoTransform>0, 1e-4, 0, 0, 0, -1e-4</GeoTransform>")
    machine.available = 0
    assert gigabytes(*more.split()) > gigabytes() > 200


def test_an_archive_that_unpacks_beyond_memory_is_refused_on_the_way(machine, tmp_path):
    (tmp_path / "grid.txt.gz").write_bytes(gzip.compress(b"0 " * 2**23) * 3)
    machine.available = 10**8
    with pytest.raises(gf.io.TooLargeError, match=r"it would need about 0\.17 GB"):
        gf.io.read(tmp_path / "grid.txt.gz")
