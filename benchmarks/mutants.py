"""How strong is `gridfate check`? Break right solutions mechanically, and count what it catches.

    python benchmarks/mutants.py [FOLDER ...]

With no folder, this tries the default cases of `check`. A folder holds other cases to try in their
place, as ``PROBLEM/NAME.in``. A mutant is really wrong if any input shows it to be, and those that
no case catches face a far larger search, which shares nothing with the generators but the format.
Python mutants are too slow for large inputs, so they meet those only once known to be wrong.
"""

import contextlib
import io
import itertools
import random
import re
import resource
import signal
import subprocess
import sys
import tempfile
import warnings
from collections import Counter
from pathlib import Path

from gridfate import judge
from gridfate.judge.generating import RUNS

ROOT = Path(__file__).parents[1]
SOLUTIONS = [
    *sorted(ROOT.glob("benchmarks/textbook/*.py")),
    *sorted(ROOT.glob("tests/judge/solutions/*.py")),
    *sorted(ROOT.glob("tests/judge/solutions/*.c")),
]
SEARCHED, SEARCHED_LARGE = 4000, 12

COMPARISONS = {"<": "<= >", "<=": "< >", ">": ">= <", ">=": "> <", "==": "!= <= >=", "!=": "== < >"}
OPERATORS = {"+": "-", "-": "+", "+=": "-= =", "-=": "+= =", "&&": "||", "and": "or", "or": "and"}
TWINS = "n:m rows:cols r:c i:j x:y nr:nc nx:ny dr:dc dx:dy qx:qy a:b p:q row:col min:max True:False"
SWAPS = dict(pair for twins in TWINS.split() for pair in itertools.permutations(twins.split(":")))
BOUNDS = ("n", "m", "k", "rows", "cols", "side", "count", "year")


def replacements(token):
    if token.isdecimal():
        yield from (str(int(token) + 1), f"({int(token) - 1})")
    if token in BOUNDS:
        yield from (f"({token} + 1)", f"({token} - 1)")
    yield from (COMPARISONS | OPERATORS | SWAPS).get(token, "").split()


def mutants(path):
    """Each change of one line: its number, what it became, and the whole text."""
    lines = path.read_text().splitlines()
    for at, line in enumerate(lines):
        if not line.strip() or re.match(r'"""|//|#|import|from|if __name__', line):
            continue
        indent = line[: -len(line.lstrip())]
        changed = [indent + ("pass" if path.suffix == ".py" else ";")]
        for token in re.finditer(r"\w+|[<>=!+-]=|&&|\+\+|[<>+-]", line):
            before, after = line[: token.start()], line[token.end() :]
            changed += [before + new + after for new in replacements(token[0])]
        for pattern in (r"(\[)(\w+)(\]\[)(\w+)(\])", r"(\b)(&?\w+)(, )(&?\w+)(\b)"):
            for pair in re.finditer(pattern, line):
                swapped = pair.expand(r"\1\4\3\2\5")
                changed.append(line[: pair.start()] + swapped + line[pair.end() :])
        for new in dict.fromkeys(changed):
            if new != line:
                yield at + 1, new.strip(), "\n".join([*lines[:at], new, *lines[at + 1 :], ""])


def is_large(text):
    return len(text) > 10_000 or max(map(int, text[:20].split()[:2])) > 250


def time_out(*_):
    raise TimeoutError


def python_program(source, _):
    code = compile(source, "mutant", "exec")

    def run(text):
        sys.stdin, printed = io.StringIO(text), io.StringIO()
        signal.setitimer(signal.ITIMER_PROF, 20 if is_large(text) else 0.5)
        try:
            with contextlib.redirect_stdout(printed):
                exec(code, {"__name__": "__main__"})
        except Exception:
            return None
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
        return printed.getvalue().strip()

    return run


def c_program(source, folder):
    command = ["gcc", "-O1", "-w", "-static", "-x", "c", "-", "-o", folder / "mutant"]
    if subprocess.run(command, input=source, text=True, capture_output=True).returncode:
        raise SyntaxError

    def run(text):
        (folder / "input").write_text(text)
        with (folder / "input").open() as stdin:
            child = subprocess.Popen([folder / "mutant"], stdin=stdin, stdout=subprocess.PIPE)
        with contextlib.suppress(ProcessLookupError):
            resource.prlimit(child.pid, resource.RLIMIT_CPU, (1, 1))
        try:
            printed, _ = child.communicate(timeout=10)
        except subprocess.TimeoutExpired:  # One that has trampled a lock sleeps for ever.
            child.kill()
            printed, _ = child.communicate()
        return None if child.returncode else printed.decode(errors="replace").strip()

    return run


def any_iceberg(dice, rows, cols):
    """One piece, grown from a cell."""
    rows, cols, low = max(rows, 3), max(cols, 3), dice.randint(1, 10)
    high, ice = dice.randint(low, 10), {}
    edge = [(dice.randint(1, rows - 2), dice.randint(1, cols - 2))]
    wanted, stringy = min(dice.randint(1, rows * cols), 10_000), dice.random() < 0.3
    while edge and len(ice) < wanted:
        r, c = edge.pop(dice.randrange(max(0, len(edge) - 4) * stringy, len(edge)))
        if 0 < r < rows - 1 and 0 < c < cols - 1 and (r, c) not in ice:
            ice[r, c] = dice.randint(low, high)
            edge += [(r - 1, c), (r + 1, c), (r, c - 1), (r, c + 1)]
    lines = (" ".join(str(ice.get((r, c), 0)) for c in range(cols)) for r in range(rows))
    return "\n".join([f"{rows} {cols}", *lines, ""])


def any_civilization(dice, side, _):
    side = max(side, 2)
    count = dice.randint(2, dice.choice([2, 3, 5, side + 1, side * side]))
    cells = dice.sample(range(side * side), min(count, side * side, 100_000))
    lines = (f"{cell // side + 1} {cell % side + 1}" for cell in cells)
    return "\n".join([f"{side} {len(cells)}", *lines, ""])


def any_piper(dice, rows, cols):
    cols = max(cols, 3 - rows)

    def arrow(r, c):
        return dice.choice(
            "U" * (r > 0) + "D" * (r < rows - 1) + "L" * (c > 0) + "R" * (c < cols - 1)
        )

    lines = ("".join(arrow(r, c) for c in range(cols)) for r in range(rows))
    return "\n".join([f"{rows} {cols}", *lines, ""])


def search(problem):
    draw, most = {
        "iceberg": (any_iceberg, 300),
        "civilization": (any_civilization, 2000),
        "piper": (any_piper, 1000),
    }[problem]
    dice = random.Random(1)
    for _ in range(SEARCHED):
        side = dice.choice([4, 7, 10, 14])
        yield draw(dice, dice.randint(1, side), dice.randint(1, side))
    for _ in range(SEARCHED_LARGE):
        yield draw(dice, most, dice.choice([most, dice.randint(1, most)]))


def answered(problem, texts):
    return [(text, str(judge.solve(problem, text, strict=True))) for text in texts]


def suite(problem, folder):
    with tempfile.TemporaryDirectory() as scratch:
        if folder == "check":
            judge.write_suite(problem, Path(scratch, problem), runs=RUNS)
        paths = sorted(Path(scratch if folder == "check" else folder, problem).glob("*.in"))
        return answered(problem, (path.read_text() for path in paths))


def fails(run, cases, large):
    return any(run(text) != answer for text, answer in cases if is_large(text) == large)


def study(path, suites, searched, scratch):
    build, quick = (c_program, True) if path.suffix == ".c" else (python_program, False)
    sizes, counts = (False, True) if quick else (False,), Counter()
    right = build(path.read_text(), scratch)
    if any(fails(right, cases, large) for cases in (*suites.values(), searched) for large in sizes):
        raise SystemExit(f"{path} is not a right solution")
    for line, change, source in mutants(path):
        try:
            run = build(source, scratch)
        except SyntaxError:
            continue
        caught = {name for name in suites if any(fails(run, suites[name], s) for s in sizes)}
        counts["mutants"] += 1
        if caught or any(fails(run, searched, large) for large in sizes):
            counts["wrong"] += 1
            for name, cases in suites.items():
                if name in caught or (not quick and fails(run, cases, large=True)):
                    counts[name] += 1
                else:
                    print(f"  {name} misses {path.name}:{line}: {change}", flush=True)
    return counts


def main():
    warnings.simplefilter("ignore", SyntaxWarning)
    signal.signal(signal.SIGPROF, time_out)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_STACK, (256 << 20, resource.RLIM_INFINITY))
    total = Counter()
    for problem in ("iceberg", "civilization", "piper"):
        suites = {name: suite(problem, name) for name in sys.argv[1:] or ["check"]}
        searched = answered(problem, search(problem))
        for path in SOLUTIONS:
            if path.name.startswith(problem):
                with tempfile.TemporaryDirectory() as scratch:
                    counts = study(path, suites, searched, Path(scratch))
                print(path.name, dict(counts), flush=True)
                total += counts
    print("In all", dict(total))


if __name__ == "__main__":
    main()
