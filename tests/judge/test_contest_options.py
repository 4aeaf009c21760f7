"""Each option of solve, explain, generate and check."""

import json
import sys
from pathlib import Path

import pytest

from gridfate import judge

# Right for the shape `huge-loop`, whose answer is always 1. It keeps the inputs that it was given.
ALWAYS_ONE = [sys.executable, "-S", "-c", "open('seen', 'a').write(open(0).read()); print(1)"]
TINY_LOOPS = ["--shape", "tiny-loops", "--size", 6]


@pytest.fixture
def check(run):
    def invoke(*options):
        result = run("check", "piper", "--json", *options, "--", *ALWAYS_ONE)
        facts = json.loads(result.stdout)
        assert result.exit_code == (facts["verdict"] != "AC")
        return facts

    return invoke


@pytest.mark.parametrize(("command", "ending"), [("solve", "2\n"), ("explain", "Answer: 2\n")])
def test_a_file_is_read_in_place_of_standard_input(run, refused, command, ending):
    Path("two.txt").write_text("1 4\nRLRL\n")
    assert run(command, 16724, "two.txt", stdin="1 2\nRL\n").stdout.endswith(ending)
    Path("bad.txt").write_text("1 4\nRL\n")
    assert refused(command, "piper", "bad.txt").startswith("error: bad.txt: line 2")


def test_strict_makes_a_warning_an_error(run, refused):
    result = run("solve", "piper", stdin="1 2\nLR\n")
    assert (result.stdout, "warning: " in result.stderr) == ("2\n", True)
    assert "no arrow should leave" in refused("solve", "piper", "--strict", stdin="1 2\nLR\n")


def test_generate_takes_a_shape_a_size_and_a_seed(run, refused):
    text = run("generate", "piper", *TINY_LOOPS).stdout
    assert (text.splitlines()[0], judge.solve("piper", text)) == ("6 6", 6 * 6 / 2)
    assert run("generate", "piper").stdout.startswith("10 10\n")
    seeded = run("generate", "piper", "--seed", 3).stdout
    assert seeded == judge.generate("piper", seed=3) != judge.generate("piper")
    assert "--suite" in refused("generate", "piper", "--shape", "tail", "--shape", "random")


def test_list_shapes(run):
    lines = run("generate", "iceberg", "--list-shapes").stdout.splitlines()
    assert dict(line.split(maxsplit=1) for line in lines) == judge.list_shapes("iceberg")


def test_a_suite_takes_runs_shapes_and_a_size(run):
    run("generate", "piper", "--suite", "a/b", "--runs", 3, *TINY_LOOPS, "--shape", "huge-loop")
    assert [path.read_text() for path in sorted(Path("a/b").glob("*.out"))] == [
        "18\n",
        "1\n",
        "18\n",
    ]
    assert [path.read_text()[:4] for path in Path("a/b").glob("*.in")] == ["6 6\n"] * 3


def test_a_suite_is_replaced_only_with_overwrite(run, refused):
    suite = ["generate", "piper", "--suite", "suite", "--runs", 1, "--size", 8, "--shape", "random"]
    run(*suite)
    [path] = Path("suite").glob("*.in")
    first = path.read_text()
    assert "--overwrite" in refused(*suite, "--seed", 1)
    assert path.read_text() == first
    assert run(*suite, "--seed", 1, "--overwrite").exit_code == 0
    assert path.read_text() != first


@pytest.mark.parametrize("flag", ["-t", "--time-limit"])
def test_check_takes_runs_a_shape_a_size_and_a_time_limit(check, flag):
    facts = check("--runs", 3, "--shape", "huge-loop", "--size", 4, flag, 77)
    assert (facts["verdict"], facts["passed"], facts["time_limit"]) == ("AC", 3, 77)
    assert Path("seen").read_text().splitlines()[::5] == ["4 4"] * 3


def test_the_seed_picks_the_case_and_the_report_can_remake_it(check):
    options = ["--shape", "random", "--size", 12, "--shrink-seconds", 0, "-t", 120]
    first, second = (check(*options, "--seed", seed) for seed in (1, 2))
    assert first["counterexample"] != second["counterexample"]
    recipe = {name: second[name] for name in ("shape", "size", "seed")}
    assert second["counterexample"] == judge.generate("piper", **recipe)


def test_shrinking_needs_time(check):
    expected = [
        check(*TINY_LOOPS, "-t", 120, "--shrink-seconds", seconds)["expected"]
        for seconds in (0, 120)
    ]
    assert expected == ["18", "2"]


def test_save_replaces_a_file_only_with_overwrite(check, refused):
    options = [*TINY_LOOPS, "-t", 120, "--shrink-seconds", 0, "--save", "case.in"]
    Path("case.in").write_text("old")
    assert "--overwrite" in refused("check", "piper", *options, "--", *ALWAYS_ONE)
    assert not Path("seen").exists()
    facts = check(*options, "--overwrite")
    assert Path("case.in").read_text() == facts["counterexample"] == Path("seen").read_text()
    assert facts["saved"] == "case.in"
    assert facts["replay"].endswith("< case.in")


def test_a_pass_in_words(run):
    options = ["--runs", 2, "--shape", "huge-loop", "--size", 4, "-t", 120]
    result = run("check", "piper", *options, "--", *ALWAYS_ONE)
    assert (result.exit_code, result.stdout[:18]) == (0, "AC: 2 cases passed")
