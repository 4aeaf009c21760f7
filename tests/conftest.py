"""The fixtures that tests of several subjects share."""

import itertools
import json
import os
import shutil
import warnings
from pathlib import Path

import dask
import numpy as np
import pytest
import rasterio
from click.testing import CliRunner
from distributed import LocalCluster
from hypothesis import HealthCheck, settings

from gridfate import grid, runtime
from gridfate._compile import jit
from gridfate._engine.flow import network
from gridfate._engine.fronts import melting, spreading
from gridfate._engine.patches import least_cost
from gridfate._engine.sweep import sweep
from gridfate.cli import cli
from gridfate.cli.terminal import COMPILING

from pack_kernels import line_of, listed_lines

collect_ignore = ["judge/learner.py"]  # A program, which reads its input when it is imported.

# The judge's runs, and whole jobs from file to file whose rules `library/` holds.
SLOW_FILES = {
    "test_check",
    "test_connect_command",
    "test_raw_dem_commands",
    "test_river_commands",
    "test_volume_commands",
    "test_what_if",
}

pytest.register_assert_rewrite("support")

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=int(os.environ.get("GRIDFATE_EXAMPLES", "40")),
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Dask, Matplotlib, a browser and the judge's processes are slow on the smallest case."""
    for item in items:
        folder = item.path.parent.name
        if folder in ("tiled", "pictures", "pages") or item.path.stem in SLOW_FILES:
            item.add_marker(pytest.mark.slow)


@pytest.fixture(autouse=True)
def only_packed_kernels(request, monkeypatch):
    """Fail a test whose job runs compiled code that a wheel would lack."""
    load = jit.load

    def load_if_packed(kernel, signature):
        if (line := line_of(kernel, signature)) not in listed_lines():
            pytest.fail(f"Run `make kernels`. If that does not list it, see docs/code.md: {line}")
        return load(kernel, signature)

    if request.path.parent.name != "engine":  # Those tests call below the jobs, with any types.
        monkeypatch.setattr(jit, "load", load_if_packed)


@pytest.fixture(
    params=[
        "interpreted",
        "compiled",
        pytest.param("sliced", marks=pytest.mark.slow),
        pytest.param("64-bit", marks=pytest.mark.slow),
    ]
)
def engine(request, monkeypatch):
    """Each way in which the kernels run. The last two treat tiny grids as if they were huge."""
    compiled = request.param in ("compiled", "sliced")
    monkeypatch.setattr(jit, "mode", "always" if compiled else "never")
    if request.param in ("sliced", "64-bit"):
        monkeypatch.setattr(runtime, "SLICE", 5)
        for module in (least_cost, melting, network, spreading, sweep):
            monkeypatch.setattr(module, "STRIP_ROWS", 1)
        monkeypatch.setattr(runtime, "_threads", 3 if compiled else 1)
    if request.param == "64-bit":
        monkeypatch.setattr(grid, "INT32_CELLS", 0)
    return request.param


@pytest.fixture(params=["never", "always"], ids=["interpreted", "compiled"])
def mode(request, monkeypatch):
    monkeypatch.setattr(jit, "mode", request.param)


@pytest.fixture
def half(mode):
    """Every other grid: the two modes share them out."""
    return lambda *grids: itertools.islice(itertools.chain(*grids), jit.mode == "always", None, 2)


@pytest.fixture
def default_threads(monkeypatch):
    monkeypatch.delenv("GRIDFATE_THREADS", raising=False)
    runtime.set_threads(None)
    yield
    runtime.set_threads(None)


@pytest.fixture
def one_thread():
    """Dask runs its tasks in turn, which is quicker for tiny tiles."""
    with dask.config.set(scheduler="synchronous"):
        yield


@pytest.fixture
def cluster():
    """Two Dask workers, each a process of its own."""
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **options) as started:
        yield started


@pytest.fixture
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def shared():
    """The folder with other people's data, which the project may not hold."""
    folder = os.environ.get("GRIDFATE_SHARED")
    if not folder:
        pytest.skip("GRIDFATE_SHARED does not name the folder with data/ and cases/")
    return Path(folder).resolve()


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("Chromium is not installed")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program)


@pytest.fixture
def read(browser, tmp_path):
    """Open a file, or a result's page. A console message or a request fails the test."""
    from support.browser import Reader

    readers = []

    def opened(source, address="", width=1280, **options):
        path = tmp_path / (source if isinstance(source, str) else f"{len(readers)}.html")
        if not isinstance(source, str):
            source.save_page(path, **options)
        tab = browser.new_page(viewport={"width": width, "height": 900})
        readers.append(Reader(tab, path, address))
        return readers[-1].ready()

    yield opened
    for reader in readers:
        reader.tab.close()
    assert [fault for reader in readers for fault in reader.faults] == []


@pytest.fixture
def run(in_empty_folder):
    """Run the command line in an empty folder."""

    def invoke(*arguments, stdin=None):
        return CliRunner().invoke(cli, list(map(str, arguments)), stdin, catch_exceptions=False)

    return invoke


@pytest.fixture
def refused(run):
    """Run a command that must fail as bad input does, and return its one line."""

    def invoke(*arguments, stdin=None):
        result = run(*arguments, stdin=stdin)
        assert (result.exit_code, result.stdout) == (2, "")
        line, *others = (line for line in result.stderr.splitlines() if line != COMPILING)
        assert not others, result.stderr
        assert line.startswith("error: ")
        return line

    return invoke


@pytest.fixture
def ask(run):
    """Run a command that must succeed, and return its strict JSON."""

    def invoke(*arguments, stdin=None):
        result = run(*arguments, "--json", stdin=stdin)
        assert result.exit_code == 0, result.stderr
        return json.loads(result.stdout, parse_constant=pytest.fail)

    return invoke


@pytest.fixture
def save(tmp_path):
    """Write a raster with Rasterio alone. By default it has 100 m cells in UTM zone 32."""

    def write(name, values, **profile):
        bands = np.asarray(values).reshape(-1, *np.shape(values)[-2:])
        place = {"crs": "EPSG:32632", "transform": rasterio.Affine(100, 0, 5e5, 0, -100, 5e6)}
        layout = dict(zip(("count", "height", "width"), bands.shape, strict=True))
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", rasterio.errors.NotGeoreferencedWarning)
            options = {"dtype": bands.dtype} | place | layout | profile
            with rasterio.open(tmp_path / name, "w", **options) as target:
                target.write(bands)
        return tmp_path / name

    return write
