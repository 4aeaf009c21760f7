"""`check` on commands: verdicts, hints, limits and what it leaves behind."""

import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from gridfate import judge
from gridfate.judge import _crashes, _examiner

from support.marks import slow_cases
from support.programs import LEARNER, PYTHON

PROBLEMS = ("iceberg", "civilization", "piper")
PATIENT = {"seconds": 120, "shrink_seconds": 120}  # No verdict may hang on the machine's speed.


def python(code):
    return [*PYTHON, "-c", code]


def on_one_input(command, **options):
    """The verdict on a piper input whose answer is 1."""
    return judge.check("piper", command, data="1 2\nRL\n", **PATIENT | options)


@pytest.mark.parametrize("problem", [*slow_cases("iceberg", "civilization"), "piper"])
def test_right_solutions_pass(problem):
    report = judge.check(problem, [*LEARNER, problem], runs=30, size=(7, 9), **PATIENT)
    assert (report.verdict, report.passed, report.counterexample) == ("AC", 30, None)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("problem", "mistake"),
    [
        *(
            ("iceberg", mistake)
            for mistake in (
                "in place",
                "below zero",
                "lakes",
                "diagonals",
                "exactly two",
                "last year",
                "swapped sides",
            )
        ),
        *(("civilization", mistake) for mistake in ("year 0", "overlap", "farthest", "nearest")),
        *(
            ("piper", mistake)
            for mistake in ("every walk", "its start", "last find", "swapped sides")
        ),
    ],
)
def test_each_mistake_is_caught_small_and_named(problem, mistake):
    report = judge.check(problem, [*LEARNER, problem, mistake], **PATIENT)
    assert report.verdict == "WA"
    assert report.expected == str(judge.solve(problem, report.counterexample, strict=True))
    assert report.got != report.expected
    first, second = map(int, report.counterexample.split()[:2])
    assert max(first, second) <= 6
    [hint] = report.hints
    assert mistake in hint


@pytest.mark.slow
@pytest.mark.parametrize(
    ("problem", "mistake", "shape", "size"),
    [
        ("iceberg", "cap", "late-split", 25),
        ("iceberg", "cap at 100", "late-split", 30),
        ("civilization", "cap", "corners", 30),
    ],
)
def test_a_cap_on_the_years_is_named_and_nothing_else(problem, mistake, shape, size):
    command = [*LEARNER, problem, mistake]
    report = judge.check(problem, command, shapes=[shape], size=size, seconds=120, shrink_seconds=0)
    [hint] = report.hints
    assert hint.startswith("a cap on the years")


@pytest.mark.slow
@pytest.mark.parametrize("problem", PROBLEMS)
@pytest.mark.parametrize("answer", [0, 1, 2])
def test_a_constant_answer_gets_no_hint(problem, answer):
    report = judge.check(problem, ["echo", str(answer)], **PATIENT)
    assert (report.verdict, report.hints) == ("WA", ())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("problem", "mistake", "wrong_if"),
    [
        ("iceberg", "in place", "text == GIVEN"),  # A mistake's answer, but on this input alone.
        ("piper", "every walk", "text.startswith('1 ')"),  # Not swapped sides, though no square.
        ("civilization", "zero", "int(text.split()[0]) > 25"),  # The size matters, not the years.
    ],
)
def test_a_mistake_that_fits_only_the_counterexample_is_not_named(problem, mistake, wrong_if):
    given = {
        "iceberg": "5 5\n0 0 0 0 0\n0 0 4 0 0\n0 1 1 1 0\n0 0 5 0 0\n0 0 0 0 0\n",
        "piper": "1 3\nRLL\n",
        "civilization": "30 2\n1 1\n30 30\n",
    }[problem]
    code = f"""
import io, sys
text, GIVEN = sys.stdin.read(), {given!r}
sys.stdin, sys.argv = io.StringIO(text), ["", {problem!r}, {mistake!r} if {wrong_if} else None]
exec(open({LEARNER[-1]!r}).read())
"""
    report = judge.check(problem, python(code), data=given, seconds=120, shrink_seconds=0)
    assert (report.verdict, report.hints) == ("WA", ())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("hangs_if", "size", "hinted"),
    [("len(text) > 10_000", 200, True), ("True", 200, False), ("len(text) < 20", 3, False)],
)
def test_slow_is_told_from_endless(hangs_if, size, hinted):
    code = f"import sys\ntext = sys.stdin.read()\nwhile {hangs_if}: pass\nprint(1)"
    options = {"shapes": ["huge-loop"], "size": size, "seconds": 0.5, "shrink_seconds": 0}
    report = judge.check("piper", python(code), **options)
    assert report.verdict == "TLE"
    assert ["One thing to check" in hint for hint in report.hints] == [True] * hinted
    assert any("--pypy" in note for note in report.notes) == (size > 3)


@pytest.mark.skipif(not shutil.which("pypy3"), reason="PyPy is not installed")
def test_a_source_under_pypy(run):
    Path("main.py").write_text("import sys\nprint(1 if sys.implementation.name == 'pypy' else 9)")
    Path("one.txt").write_text("1 2\nRL\n")
    words = "check", "piper", "main.py", "--input", "one.txt", "--shrink-seconds", 0, "--json"
    plain, pypy = (json.loads(run(*words, *more).stdout) for more in ([], ["--pypy"]))
    assert (plain["verdict"], plain["memory_limit"]) == ("WA", 544)
    assert (pypy["verdict"], pypy["language"], pypy["memory_limit"]) == ("AC", "PyPy", 640)


def test_pypy_is_only_for_python_sources(refused):
    assert "--pypy is for a source file" in refused("check", "piper", "--pypy", "--", "echo", "1")


@pytest.mark.slow
def test_a_cap_is_not_named_if_a_longer_run_was_right():
    code = """
(world, _), *origins = [[*map(int, line.split())] for line in open(0)]
gap = lambda a, b: abs(a[0] - b[0]) + abs(a[1] - b[1])
joined, longest = [origins.pop()], 0
while origins:
    step, nearest = min((gap(a, b), b) for a in joined for b in origins)
    origins.remove(nearest)
    joined, longest = [*joined, nearest], max(longest, step)
print(0 if longest // 2 > 6 and len(joined) == 2 else longest // 2)
"""
    options = {"size": 40, "seconds": 120, "shrink_seconds": 0}
    alone = judge.check(14868, python(code), shapes=["odd"], seed=1, **options)
    assert alone.hints[0].startswith("a cap")
    report = judge.check(14868, python(code), shapes=["clusters", "odd"], **options)
    assert (report.verdict, report.passed, report.hints) == ("WA", 1, ())


@pytest.mark.parametrize(
    ("mistake", "shape"),
    [
        ("recursive", "chain"),
        *slow_cases(("recursive", "chain-reversed"), ("recursive backwards", "chain-alternate")),
    ],
)
def test_a_recursive_union_find_overflows(run, mistake, shape):
    options = ["--shape", shape, "--runs", 1, "--shrink-seconds", 0]
    result = run("check", 14868, *options, "-t", 120, "--", *LEARNER, "civilization", mistake)
    assert (result.exit_code, result.stdout[:3]) == (1, "RE:")
    assert "Error:    RecursionError" in result.stdout
    assert "Hint: this is what comes of deep recursion" in result.stdout
    assert "harsher than any of the judge's" in result.stdout
    [saved] = Path().glob("counterexample-*.in")
    assert f"Expected: {judge.solve(14868, saved.read_text(), strict=True)}\n" in result.stdout
    assert result.stdout.endswith(f"< {saved}\n")


def test_the_report_explains_and_replays(run):
    program = ["--", *LEARNER, "piper", "every walk"]
    text = run("check", "piper", *program).stdout
    for part in ("WA: ", "Input:\n", "Expected: 1\nGot:      2\n", "Hint: ", "Zone a: "):
        assert part in text
    assert subprocess.check_output(text.split("Replay it: ")[1], shell=True) == b"2\n"
    facts = json.loads(run("check", "piper", "--json", "--save", "case.in", *program).stdout)
    assert (facts["verdict"], facts["expected"], facts["got"]) == ("WA", "1", "2")
    assert facts["counterexample"] == Path("case.in").read_text()
    assert facts["size"] == max(facts["sides"])
    assert facts["notes"] == []


def test_verdicts_in_korean(run, monkeypatch):
    program = ["--", *LEARNER, "piper", "every walk"]
    english = json.loads(run("check", "piper", "--json", *program).stdout)
    monkeypatch.setenv("GRIDFATE_LANG", "ko")
    korean = json.loads(run("check", "피리", "--json", *program).stdout)
    assert (list(korean), korean["verdict"]) == (list(english), "WA")
    assert "합류" in korean["hints"][0]
    text = run("check", "피리", *program).stdout
    for part in ("WA: 틀렸습니다.", "정답: 1\n출력: 2\n", "힌트: ", "구역 a: ", "다시 실행하기: "):
        assert part in text
    right = ["--runs", 1, "--", *LEARNER, "piper"]
    assert run("check", "피리", *right).stdout.startswith("AC: 맞았습니다.")
    assert run("check", "피리", "--lang", "en", *right).stdout.startswith("AC: 1 case passed")


@pytest.mark.parametrize(
    ("code", "verdict", "reason"),
    [
        ("print('1 \\r\\n\\n')", "AC", None),
        ("pass", "WA", "printed nothing"),
        ("while True: print('1' * 999)", "WA", "more than a megabyte"),
        ("print(1); raise SystemExit(3)", "RE", "code 3"),
        ("import os; os.abort()", "RE", "signal 6"),
        *slow_cases(
            ("import sys\nwhile True: sys.stderr.write('x' * 999)", "TLE", "still running")
        ),
    ],
)
def test_unruly_programs(code, verdict, reason):
    limits = {"seconds": 0.5 if verdict == "TLE" else 120, "shrink_seconds": 0}
    report = judge.check("piper", [*PYTHON, "-c", code], shapes=["huge-loop"], runs=1, **limits)
    assert report.verdict == verdict
    assert reason is None or reason in report.reason


@pytest.mark.slow
def test_sleep_is_not_cpu_time():
    report = on_one_input(python("import time; time.sleep(1.5); print(1)"), seconds=1)
    assert report.verdict == "AC"


@pytest.mark.slow
def test_one_slow_run_gets_a_second_chance(tmp_path):
    code = f"import os\nif not os.listdir({str(tmp_path)!r}):\n"
    code += f"    os.mkdir({str(tmp_path / 'ran')!r})\n    while True: pass\nprint(1)"
    assert on_one_input(python(code), seconds=0.5).verdict == "AC"
    assert (tmp_path / "ran").exists()


def test_a_program_that_blocks_is_stopped(monkeypatch):
    monkeypatch.setattr(_examiner, "SPARE_IDLE_SECONDS", 0)
    report = on_one_input(["sleep", "600"], seconds=0.3)
    assert (report.verdict, report.reason) == ("TLE", "it slept or was blocked for more than 0.6 s")


@pytest.mark.slow
def test_the_cpu_time_of_children_counts(run):
    busy = shlex.join(python("import time\nwhile time.process_time() < 0.2: pass"))
    options = ["--input", "-", "-t", 0.3, "--", "sh", "-c", f"echo 1; {busy}; {busy}; true"]
    text = run("check", "piper", *options, stdin="1 2\nRL\n").stdout
    assert text.startswith("TLE: it was still running after 0.3 s of CPU time.")
    assert "Got:" not in text


def test_memory_is_measured_and_limited(run):
    hungry = python("held = b'x' * (100 << 20); print(1)")
    assert 100 < on_one_input(hungry).peak_memory < 140
    assert on_one_input(hungry, memory=90).verdict == "MLE"
    result = run("check", "piper", "--memory", 50, "--shrink-seconds", 0, "--", *hungry)
    assert (result.exit_code, result.stdout[:41]) == (
        1,
        "MLE: it used more than the limit of 50 MB",
    )
    endless = on_one_input(python("held = []\nwhile True: held.append(b'x' * 999)"), memory=50)
    assert (endless.verdict, endless.hints) == ("MLE", ())


def test_our_own_memory_is_not_the_programs():
    held = b"x" * (200 << 20)
    assert on_one_input(["echo", "1"]).peak_memory < 100 < len(held) >> 20


def test_a_commands_limits():
    def limits(problem, command):
        report = judge.check(problem, command, runs=1, shrink_seconds=0)
        return report.time_limit, report.memory_limit

    assert limits("iceberg", ["true"]) == (5, 256)
    assert limits("civilization", ["true"]) == (8, 512)
    assert limits("piper", python("")) == (5, 544)


def test_the_stack_is_as_large_as_the_memory_and_threads_still_start():
    assert on_one_input(["sh", "-c", "ulimit -s"], memory=48).got == str(48 * 1024)
    threads = "from threading import *; [Thread(target=int).start() for _ in range(9)]; print(1)"
    assert on_one_input(python(threads), memory=1e9).verdict == "AC"


@pytest.mark.parametrize(
    ("errors", "line"),
    [
        (
            'year 3Exception in thread "main" java.lang.StackOverflowError\n'
            + "\tat Main.f\n" * 999,
            'Exception in thread "main" java.lang.StackOverflowError',
        ),
        ("KeyError: 1\n\nDuring it:\n  raise ValueError\nIndexError: list\n", "IndexError: list"),
        ("a.js:1\n\nTypeError: no\n    at f (a.js:1)\n\nNode.js v20\n", "TypeError: no"),
        (
            "thread 'main' panicked at a.rs:1:\nbad\nnote: x\n",
            "thread 'main' panicked at a.rs:1: bad",
        ),
        ("terminate called after 'x'\n  what(): y\n", "terminate called after 'x'"),
        ("year 1\nErrors so far: 0\n", None),
    ],
    ids=["java", "python", "node", "rust", "c++", "none"],
)
def test_the_line_that_names_an_error(errors, line):
    assert _crashes.error_line(errors) == line


@pytest.mark.parametrize("ending", ["SIGTERM", *slow_cases("exit", "SIGHUP", "SIGKILL")])
def test_nothing_outlives_the_check(tmp_path, ending):
    (scratch := tmp_path / "scratch").mkdir()
    # On Linux even an orphan in a session of its own is found.
    (tmp_path / "main.py").write_text(f"""
import os, pathlib, subprocess, sys, time
child = subprocess.Popen(["sleep", "600"], start_new_session=sys.platform == "linux")
pathlib.Path("pids").write_text(f"{{child.pid}} {{os.getpid()}}")
os.replace("pids", {str(tmp_path / "pids")!r})
time.sleep({0 if ending == "exit" else 600})
""")
    arguments = ["check", "piper", "-t", "600", "--shrink-seconds", "0", "main.py"]
    checker = subprocess.Popen(
        [sys.executable, "-m", "gridfate", *arguments],
        cwd=tmp_path,
        env=os.environ | {"TMPDIR": str(scratch)},
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),  # Undo any nohup.
    )
    while not (tmp_path / "pids").exists() and checker.poll() is None:
        time.sleep(0.02)
    if ending != "exit":
        checker.send_signal(getattr(signal, ending))  # SIGINT is ignored in background jobs.
    checker.communicate(timeout=120)  # The keeper holds this pipe until it has cleaned up.
    assert checker.returncode == {"exit": 1, "SIGTERM": 130, "SIGHUP": 130, "SIGKILL": -9}[ending]
    for pid in map(int, (tmp_path / "pids").read_text().split()):
        assert not psutil.pid_exists(pid) or psutil.Process(pid).status() == "zombie"
    assert list(scratch.iterdir()) == []


@pytest.mark.parametrize(
    ("target", "arguments"),
    [
        ("main.py", ["main.py"]),
        ("link", ["main.py"]),
        ("hard-link", ["--", *PYTHON, "main.py"]),
        ("main.py", ["--", *PYTHON, "-m", "main"]),
        ("a.out", ["--", "./a.out"]),
        ("a.out", ["--", "sh", "-c", "cat|./a.out"]),
        ("built", ["--", "make", "run"]),
        ("case.in", ["--input", "case.in", "main.py"]),
    ],
)
def test_save_never_replaces_what_is_read(refused, target, arguments):
    for name in ("main.py", "a.out", "case.in"):
        Path(name).write_text("precious")
    Path("built").write_text("precious\0")
    Path("link").symlink_to("main.py")
    Path("hard-link").hardlink_to("main.py")
    assert "never replaces" in refused(
        "check", "piper", "--save", target, "--overwrite", *arguments
    )
    assert Path(target).read_text().startswith("precious")


def test_save_replaces_another_file_only_if_asked(run, refused):
    Path("old.in").write_text("old")
    assert "--overwrite" in refused("check", "piper", "--save", "old.in", "--", "true")
    assert run("check", "piper", "--save", "old.in", "--overwrite", "--", "true").exit_code == 1
    assert judge.solve("piper", Path("old.in").read_text(), strict=True) == 1


def test_bad_usage(refused, monkeypatch):
    assert "cannot run 'absent-program'" in refused("check", "piper", "--", "absent-program")
    assert "python main.py" in refused("check", "piper", "--", "main.py", "argument")
    assert "leave out the quotes" in refused("check", "piper", "--", "env main.py")
    Path("main.go").touch()
    assert "ends in one of .c, " in refused("check", "piper", "main.go")
    assert "COMMAND" in refused("check", "piper")
    assert "positive" in refused("check", "piper", "-t", 0, "--", "true")
    assert "--memory must be positive" in refused("check", "piper", "--memory", "nan", "true")
    Path("bad.in").write_text("1 2\nLL\n")
    assert "bad.in: line 2" in refused("check", "piper", "--input", "bad.in", "true")
    assert "neither" in refused("check", 16724, "--input=-", "--size=5", "true", stdin="1 2\nRL")
    monkeypatch.setenv("GRIDFATE_LANG", "fr")
    assert "GRIDFATE_LANG" in refused("check", "piper", "true")


def test_a_missing_script_is_no_verdict_but_a_missing_data_file_is(run, refused):
    assert "'absent.py'" in refused("check", "piper", "--", *PYTHON, "absent.py")
    assert "'./absent.sh'" in refused("check", "piper", "--", "sh", "./absent.sh")
    inner = shlex.join([*PYTHON, "absent.py"])
    assert "'absent.py'" in refused("check", "piper", "--", "sh", "-c", inner)
    Path("main.py").write_text("open('input.txt')")
    assert run("check", "piper", "--", *PYTHON, "main.py", "input", 2).stdout.startswith("RE: ")
