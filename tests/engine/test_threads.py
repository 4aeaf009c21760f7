"""How many threads work, and how tasks are shared among them."""

import io
import os
import subprocess
import sys
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest
from dask.callbacks import Callback

import gridfate as gf
from gridfate.runtime import in_parallel

pytestmark = pytest.mark.usefixtures("default_threads")


PATIENCE = 60  # Seconds after which a wait that should end at once counts as a failure.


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


def threads_that_meet(count):
    together = threading.Barrier(count, timeout=PATIENCE)

    def task(_):
        together.wait()
        return threading.current_thread()

    return set(in_parallel("work", task, range(count)))


def test_later_stages_start_no_more_threads():
    gf.set_threads(3)
    threads_that_meet(3)
    known = set(threading.enumerate())
    assert threads_that_meet(3) <= known


def test_a_caller_neither_waits_for_busy_threads_nor_leaves_them_its_task():
    count = threading.active_count() + 2  # More than the pool has.
    gf.set_threads(count)
    gate = threading.Barrier(count + 1, timeout=PATIENCE)

    def task(number):
        return -number

    with ThreadPoolExecutor(1) as other:
        stage = other.submit(in_parallel, None, lambda _: (gate.wait(), gate.wait()), range(count))
        gate.wait()
        assert in_parallel("work", task, range(3)) == [0, -1, -2]
        left = weakref.ref(task)
        del task
        assert left() is None
        gate.wait()
        stage.result()


FORKING = """
import os, threading
from gridfate.runtime import in_parallel, set_threads

def meet():
    together = threading.Barrier(3, timeout=30)
    in_parallel(None, lambda _: together.wait(), range(3))

set_threads(3)
meet()
child = os.fork()
assert threading.active_count() == 1
meet()
assert not child or os.waitpid(child, 0)[1] == 0
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system cannot fork")
def test_a_fork_meets_no_threads_and_both_sides_start_their_own():
    subprocess.run([sys.executable, "-c", FORKING], check=True, timeout=PATIENCE)
