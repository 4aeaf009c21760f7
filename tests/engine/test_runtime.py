"""Threads, progress and the limits of memory."""

import builtins
import gzip
import io
import os
import resource
import sys
import threading
from pathlib import Path
from types import SimpleNamespace

import dask.array as da
import numpy as np
import psutil
import pytest
from dask.callbacks import Callback
from distributed import LocalCluster

import gridfate as gf
from gridfate.cli import cli, terminal
from gridfate.runtime import in_parallel

PATIENCE = 60  # Seconds after which a wait that should end at once counts as a failure.


@pytest.fixture(autouse=True)
def default_threads(monkeypatch):
    monkeypatch.delenv("GRIDFATE_THREADS", raising=False)
    gf.set_threads(None)
    yield
    gf.set_threads(None)


def test_threads_are_as_set_else_as_in_the_environment_else_one_a_core(monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 2, 4, 6, 8}, raising=False)
    assert gf.get_threads() == 5
    monkeypatch.setenv("GRIDFATE_THREADS", "7")
    assert gf.get_threads() == 7
    gf.set_threads(3)
    assert gf.get_threads() == 3
    gf.set_threads(None)
    assert gf.get_threads() == 7


@pytest.mark.parametrize("setting", ["0", "-1", "1.5", "many"])
def test_a_bad_number_of_threads_in_the_environment(monkeypatch, setting):
    monkeypatch.setenv("GRIDFATE_THREADS", setting)
    with pytest.raises(gf.InputError, match="GRIDFATE_THREADS"):
        gf.get_threads()


@pytest.mark.parametrize("command", ["erode", "grow", "flood", "drain --encoding esri"])
@pytest.mark.parametrize(("options", "threads"), [([], 7), (["--threads", 5], 5)])
def test_the_threads_option_holds_during_the_run(ask, monkeypatch, command, options, threads):
    seen = []

    class Input(io.RawIOBase):
        source = io.BytesIO(b"1 2 4")

        def readable(self):
            return True

        def readinto(self, buffer):
            seen.append(gf.get_threads())
            return self.source.readinto(buffer)

    monkeypatch.setenv("GRIDFATE_THREADS", "7")
    ask(*command.split(), "-", *options, stdin=io.BufferedReader(Input()))
    assert seen[-1] == threads


def test_one_thread_means_one_for_tiles_too(ask):
    workers = set()
    with Callback(posttask=lambda *details: workers.add(details[-1])):
        ask("drain", "-", "--chunks", 2, "--threads", 1, stdin="RRRRRRRD\n" * 8)
    assert len(workers) == 1


def test_a_scheduler_alone_sends_tiles_to_the_cluster(ask):
    local = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=1, processes=False, **local) as cluster:
        facts = ask("drain", "-", "--scheduler", cluster.scheduler_address, stdin="RLR\nULU")
        assert cluster.scheduler.n_tasks > 0
    assert (facts["count"], facts["largest"]) == (2, 4)


def test_results_come_in_order_though_tasks_end_in_reverse():
    gf.set_threads(3)
    ended = [threading.Event() for _ in range(3)]

    def task(number):
        assert number == 2 or ended[number + 1].wait(PATIENCE)
        ended[number].set()
        return number * 10

    assert in_parallel("work", task, range(3)) == [0, 10, 20]
    assert in_parallel("work", task, []) == []


def test_one_thread_and_tasks_within_tasks_start_no_threads():
    def alone(_):
        threads = in_parallel("inner", lambda _: set(threading.enumerate()), range(8))
        return set().union(*threads)

    before = set(threading.enumerate())
    gf.set_threads(1)
    assert alone(0) <= before
    gf.set_threads(2)
    assert len(set().union(*in_parallel("outer", alone, range(2))) - before) <= 2


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("error", [ValueError, IndexError, KeyboardInterrupt])
def test_the_first_failing_task_raises(threads, error):
    gf.set_threads(threads)
    together = threading.Barrier(threads, timeout=PATIENCE)

    def task(number):
        together.wait()  # So each thread has one task.
        raise error(f"task {number}")

    with pytest.raises(error, match="task 0"):
        in_parallel("work", task, range(threads))


def test_a_failure_stops_the_tasks_that_wait():
    gf.set_threads(2)
    started = []

    def task(number):
        started.append(number)
        raise ValueError("failed")

    with pytest.raises(ValueError, match="failed"):
        in_parallel("work", task, range(100))
    assert len(started) <= 2


@pytest.mark.parametrize("threads", [1, 4])
def test_watch_hears_each_task_from_any_thread(threads):
    gf.set_threads(threads)
    heard, together = [], threading.Barrier(threads, timeout=PATIENCE)
    with gf.watch(lambda *report: heard.append(report)):
        in_parallel("work", lambda _: together.wait(), range(4))
    in_parallel("unwatched", str, range(4))
    assert [stage for stage, _ in heard] == ["work"] * 4
    fractions = [fraction for _, fraction in heard]
    assert fractions == [0.25, 0.5, 0.75, 1] if threads == 1 else max(fractions) == 1


@pytest.mark.parametrize(
    "work",
    [
        lambda: gf.erode([[9, 2, 9]]).events,
        lambda: gf.grow([[1, 0, 1]]).events,
        lambda: gf.flood([[9, 2, 9]]).events,
        lambda: gf.drain(["RL"]).labels,
    ],
    ids=["erode", "grow", "flood", "drain"],
)
def test_every_stage_of_a_job_is_watched_to_its_end(work):
    heard = []
    with gf.watch(lambda *report: heard.append(report)):
        work()
    measured = [(stage, fraction) for stage, fraction in heard if fraction is not None]
    assert all(0 <= fraction <= 1 for _, fraction in measured)
    assert (
        {stage for stage, fraction in measured if fraction == 1} == dict(measured).keys() != set()
    )


def test_watch_hears_of_each_tile():
    heard = []
    with gf.watch(lambda *report: heard.append(report)):
        assert gf.drain(da.ones((8, 8), int, chunks=2), encoding="esri").count == 8
    assert len(set(heard)) >= 16


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture
def shown(run, monkeypatch):
    """Run a command with both outputs on streams of some kind, and return what each received."""
    monkeypatch.setenv("TERM", "xterm")
    for name in ("NO_COLOR", "FORCE_COLOR", "TTY_COMPATIBLE", "TTY_INTERACTIVE"):
        monkeypatch.delenv(name, raising=False)
    Path("arrows.txt").write_text("1 4\nRLRL\n")

    def invoke(arguments, kind):
        out, err = kind(), kind()
        with monkeypatch.context() as patch:
            patch.setattr(sys, "stdout", out)
            patch.setattr(sys, "stderr", err)
            cli(arguments.split(), standalone_mode=False)
        return out.getvalue(), err.getvalue().replace(terminal.COMPILING + "\n", "")

    return invoke


@pytest.mark.parametrize("command", ["drain arrows.txt", "explain piper arrows.txt"])
def test_only_long_work_on_a_terminal_shows_a_bar(shown, monkeypatch, command):
    monkeypatch.setenv("NO_COLOR", "1")
    monkeypatch.setattr(terminal, "QUIET_SECONDS", float("inf"))
    answer, bar = shown(command, Terminal)
    assert bar == ""
    monkeypatch.setattr(terminal, "QUIET_SECONDS", -1)
    assert shown(command, io.StringIO) == (answer, "")
    printed, bar = shown(command, Terminal)
    assert printed == answer
    assert "100%" in bar
    assert bar.rfind("\x1b[?25h") > bar.rfind("\x1b[?25l")  # The cursor is shown again.


def test_compiling_is_announced_once(capsys):
    with terminal.progress():
        in_parallel("compiling", str, range(3))
    assert capsys.readouterr() == ("", terminal.COMPILING + "\n")


def test_colour_is_for_a_terminal_that_wants_it(shown, monkeypatch):
    command = "explain piper arrows.txt"
    assert "\x1b[" in shown(command, Terminal)[0]
    assert "\x1b[" not in shown(command, io.StringIO)[0]
    monkeypatch.setenv("NO_COLOR", "1")
    assert "\x1b[" not in shown(command, Terminal)[0]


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
    ("error", "code", "line"),
    [(KeyboardInterrupt, 130, "interrupted"), (MemoryError, 2, "error: out of memory.")],
)
def test_a_run_that_is_stopped_says_so_and_leaves_nothing(run, monkeypatch, error, code, line):
    def stop(_):
        raise error

    monkeypatch.setattr(os, "fsync", stop)
    result = run("erode", "-", "--out", "melt.npy", stdin="9 2 9")
    assert (result.exit_code, result.stdout) == (code, "")
    assert result.stderr.splitlines()[-1].strip() == line
    assert list(Path().iterdir()) == []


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

    Path("huge.vrt").write_text(
        '<VRTDataset rasterXSize="90000" rasterYSize="90000">'
        "<GeoTransform>0, 1e-4, 0, 0, 0, -1e-4</GeoTransform>"
        '<VRTRasterBand dataType="Byte" band="1"/></VRTDataset>'
    )
    machine.available = 0
    assert gigabytes(*more.split()) > gigabytes() > 200


def test_an_archive_that_unpacks_beyond_memory_is_refused_on_the_way(machine, tmp_path):
    (tmp_path / "grid.txt.gz").write_bytes(gzip.compress(b"0 " * 2**23) * 3)
    machine.available = 10**8
    with pytest.raises(gf.io.TooLargeError, match=r"it would need about 0\.17 GB"):
        gf.io.read(tmp_path / "grid.txt.gz")
