"""What a process loads, and when."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"


def python(code, **environment):
    done = subprocess.run(
        [sys.executable, "-c", code], env=os.environ | environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


def test_samples_load_nothing_heavy():
    code = f"""
import re, sys
from gridfate.cli import cli
for name in ("iceberg", "civilization", "piper"):
    cli(["solve", name, {str(EXAMPLES)!r} + f"/{{name}}.txt"], standalone_mode=False)
print(*{{"llvmlite", "rich", "rasterio", "matplotlib", "dask", "xarray"}} & set(sys.modules))
print(*{{"pyproj", "shapely", "pyogrio", "scipy", "pandas", "numpy.ma"}} & set(sys.modules))
print(*(name for name in sys.modules if re.search("_scenes|coordinates|patches", name)))
"""
    assert python(code) == ["4", "3", "3"]


def test_piper_needs_no_numpy():
    code = f"""
import sys
from gridfate.cli import cli
cli(["solve", "piper", {str(EXAMPLES / "piper.txt")!r}], standalone_mode=False)
print("numpy" in sys.modules)
"""
    assert python(code) == ["3", "False"]


def test_a_command_loads_no_other_job_or_format(save):
    code = f"""
import re, sys
from gridfate.cli import cli
cli(["flood", {str(save("heights.tif", [[1.0, 2.0]]))!r}, "--json"], standalone_mode=False)
others = re.compile("gridfate.*(drainage|points|esri|records)")
print("loaded:", *filter(others.match, sys.modules))
"""
    assert python(code)[-1] == "loaded:"


def test_every_public_name_loads_on_first_use():
    code = """
import sys, gridfate as gf
print("gridfate.routing" in sys.modules, gf.routing.route is gf.route, hasattr(gf, "absent"))
for package in (gf, gf.io):
    print(all(hasattr(package, name) and name in dir(package) for name in package.__all__))
"""
    assert python(code) == ["False", "True", "False", "True", "True"]


@pytest.mark.slow
def test_only_the_command_changes_its_process():
    work = "import gc, sys, gridfate as gf; before = gc.get_threshold(); "
    report = "print(gc.get_threshold() == before, 'numba' in sys.modules)"
    command = (
        f"sys.argv[1:] = ['drain', {str(EXAMPLES / 'piper.txt')!r}]\n"
        "from gridfate.cli import main\n"
        f"try: main()\nexcept SystemExit as end: print(end.code); {report}"
    )
    for _ in range(2):  # The first may have to compile.
        printed = python(work + command, GRIDFATE_JIT="always")
    assert printed[-3:] == ["0", "False", "False"]
    library = "gf.drain(['RL']).labels; " + report
    assert python(work + library, GRIDFATE_JIT="always")[0] == "True"


@pytest.mark.slow
def test_large_work_runs_compiled():
    code = "import sys, gridfate as gf; print(gf.drain(['RL' * 500] * 900).labels.max())"
    assert python(code + "; print('llvmlite' in sys.modules)") == ["450000", "True"]


def test_compiled_kernels_check_bounds_in_tests():
    code = """
import numpy as np
from gridfate._kernels import union_find
try:
    union_find.join(np.array([0]), np.array([2]), np.arange(2))
except IndexError:
    print("checked")
"""
    assert python(code, GRIDFATE_JIT="always") == ["checked"]
