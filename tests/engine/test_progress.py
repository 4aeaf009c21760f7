"""What `watch` hears, and what a terminal shows of it."""

import io
import sys
from pathlib import Path

import dask.array as da
import pytest

import gridfate as gf
from gridfate.cli import cli, terminal
from gridfate.runtime import in_parallel

pytestmark = pytest.mark.usefixtures("default_threads")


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
