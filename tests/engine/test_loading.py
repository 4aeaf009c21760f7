"""When Numba loads, and that its disk cache never serves stale code."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numba
import pytest

import gridfate as gf
from gridfate._compile import jit

EXAMPLES = Path(__file__).parents[2] / "examples"
WALK = "import gridfate as gf; print(gf.erode([[8]]).melt_year[0, 0])"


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
print(*{{"numba", "rich", "rasterio", "matplotlib", "dask", "xarray", "pyproj"}} & set(sys.modules))
print(*{{"shapely", "pyogrio", "scipy", "pandas", "numpy.ma"}} & set(sys.modules))
print(*(name for name in sys.modules if re.search("_scenes|coordinates|patches", name)))
"""
    assert python(code) == ["4", "3", "3"]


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
    report = "print(gc.get_threshold() == before, 'numba.np.linalg' in sys.modules)"
    command = (
        f"sys.argv[1:] = ['drain', {str(EXAMPLES / 'piper.txt')!r}]\n"
        "from gridfate.cli import main\n"
        f"try: main()\nexcept SystemExit as end: print(end.code); {report}"
    )
    for _ in range(2):  # The first may have to compile.
        printed = python(work + command, GRIDFATE_JIT="always")
    skips = numba.version_info.short in jit.LOADS_WITHOUT_REFRESH
    assert printed[-3:] == ["0", "False", str(not skips)]
    library = "gf.drain(['RL']).labels; " + report
    assert python(work + library, GRIDFATE_JIT="always") == ["True", "True"]


@pytest.mark.slow
def test_large_work_loads_numba():
    code = "import sys, gridfate as gf; print(gf.drain(['RL' * 500] * 900).labels.max())"
    assert python(code + "; print('numba' in sys.modules)") == ["450000", "True"]


@pytest.mark.slow
def test_an_edited_helper_is_compiled_again(tmp_path):
    shutil.copytree(
        Path(gf.__file__).parent, tmp_path / "gridfate", ignore=shutil.ignore_patterns("__py*")
    )
    settings = {"PYTHONPATH": str(tmp_path), "GRIDFATE_JIT": "always"}
    code = "import gridfate as gf; print(gf.grow_points([(0, 0), (0, 4), (0, 9)]).linkage()[1, 3])"
    assert python(code, **settings) == ["3.0"]
    cache = tmp_path / "gridfate/_kernels/__pycache__"
    first = set(cache.glob("*.nbi"))

    for damaged in cache.glob("*.nbc"):
        damaged.write_bytes(b"")
    assert python(code, **settings) == ["3.0"]
    assert set(cache.glob("*.nbi")) == first

    python(code, **settings, NUMBA_BOUNDSCHECK="0")
    assert len(set(cache.glob("*.nbi"))) == 2 * len(first) > 0

    with (tmp_path / "gridfate/_compile/hints.py").open("a") as other_file:
        other_file.write("# edited\n")
    python(code, **settings)
    assert len(set(cache.glob("*.nbi"))) == 3 * len(first)


def test_a_fingerprint_follows_imports_through_folders(tmp_path, monkeypatch):
    sources = {
        "flow/top": "from gridfate._kernels.sweep import (\n    one,\n    other,\n)",
        "sweep/one": "from gridfate._kernels.shared import find\nfrom gridfate.grid import Array",
        "sweep/other": "",
        "shared": "",
        "flow/one": "",  # It shares a name with one that is imported.
    }
    files = {name: tmp_path / f"gridfate/_kernels/{name}.py" for name in sources}
    monkeypatch.setattr(jit, "_place_of", lambda module: tmp_path.joinpath(*module.split(".")))

    def fingerprint(edited=None):
        for name, file in files.items():
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(sources[name] + "\n# edited" * (name == edited))
        jit._fingerprint.cache_clear()
        return jit._fingerprint("gridfate._kernels.flow.top")

    unedited = fingerprint()
    assert [name for name in sources if fingerprint(name) == unedited] == ["flow/one"]


@pytest.mark.slow
def test_no_writable_cache():
    code = "from numba.core import caching; caching.CacheImpl._locator_classes = []; " + WALK
    assert python(code, GRIDFATE_JIT="always") == ["2"]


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
