"""Released names stay where they are, and are called as they were."""

import importlib
import inspect
import math

import pytest

import gridfate as gf
from gridfate.history import LEVELS, RADII, YEARS, Clock

from support.surface import assert_still_called_as, missing

# For each package: the module that holds each name, and how the name is called. A result is made
# by its job, so its constructor is not listed.
NAMES = {
    "gridfate": {
        "": ["__version__"],
        ".drainage": [
            "Drainage",
            "drain(directions, *, encoding=None, nodata=None, south_up=None, tied_sinks=False,"
            " spacing=None, wrap=())",
        ],
        ".encodings": [
            "ENCODINGS",
            "Encoding(directions, pits=(), nodata=(), *, edges=())",
            "fitting_encodings(directions, *, nodata=None, south_up=None)",
        ],
        ".erosion": [
            "Erosion",
            "erode(heights, *, rate=1, lakes=True, walls=None, connectivity=None, min_size=1,"
            " nodata=None)",
        ],
        ".errors": ["InputError", "InputWarning", "MissingExtraError"],
        ".flooding": [
            "Flooding",
            "flood(surface, *, sea=None, track='land', spacing=None, connectivity=None,"
            " min_size=1, nodata=None, wrap=())",
        ],
        ".gauges": ["Gauges"],
        ".grid": ["NEVER"],
        ".growth": [
            "Growth",
            "grow(sources, *, walls=None, connectivity=None, nodata=None, wrap=())",
        ],
        ".history": ["History"],
        ".patches": [
            "PatchGraph",
            "Patches",
            "connect(habitat, *, cost=None, walls=None, spacing=None, connectivity=None,"
            " min_size=1, nodata=None)",
        ],
        ".points": ["PointGrowth", "grow_points(points)"],
        ".routing": [
            "Routing",
            "route(heights, *, outlets=None, spacing=None, nodata=None, south_up=None)",
        ],
        ".runtime": ["get_threads()", "set_threads(count)", "watch(callback)"],
        ".shrinking": [
            "Shrinking",
            "shrink(mask, *, spacing=None, connectivity=None, min_size=1, wrap=(), nodata=None)",
        ],
        ".streams": ["Streams"],
    },
    "gridfate.io": {
        "": ["replacing(path, *, overwrite=False, suffixes=())"],
        ".costs": ["read_costs(path, raster, *, cost_columns=None, walls=None)"],
        ".georef": ["Georef(transform, crs=None, degrees=False, *, shape=None)"],
        ".guarding": [
            "check_output(path, *, overwrite=False, suffixes=(), inputs=(), volume=False)"
        ],
        ".memory": ["TooLargeError"],
        ".patch_tables": [
            "group_table(patches)",
            "patch_lines(result)",
            "patch_link_table(result)",
            "patch_table(result, *, importance=True)",
        ],
        ".places": [
            "Places(shape, georef, runs, notes, columns, shapes=None)",
            "read_places(source, raster, *, columns=None, lonlat=None, place_crs=None)",
        ],
        ".points": ["read_points(path, *, columns=None, cell_size=None, header=None)"],
        ".raster": [
            "Raster(values, georef=None, nodata=None, encoding=None, notes=(), spacing=None,"
            " unit=None)"
        ],
        ".reading": [
            "read(path, *, band=None, nodata='declared', header=None, crs=None, chunks=None,"
            " reserve=0, volume=False, shape=None, dtype=None)"
        ],
        ".rivers": [
            "catchment_polygons(gauges)",
            "depression_table(routing)",
            "stream_lines(streams)",
        ],
        ".shapes": ["polygons(labels, georef=None)"],
        ".table_files": ["write_table"],
        ".tables": [
            "curve_table(result, times=None)",
            "event_table(history, georef=None)",
            "link_table(growth, cell_size=None)",
            "piece_table(labels, georef=None)",
            "sink_table(drainage, georef=None)",
            "write_table(path, rows, georef=None, *, shapes=None, overwrite=False)",
        ],
        ".writing": [
            "write_raster(path, values, georef=None, *, nodata=None, never=2147483647,"
            " overwrite=False, spacing=None, unit=None)"
        ],
    },
    "gridfate.judge": {
        ".checking": [
            "Report(verdict, passed, slowest, time_limit, counterexample=None, expected=None,"
            " got=None, stderr=None, reason=None, hints=(), shape=None, size=None, seed=None,"
            " sides=None, error=None, peak_memory=0.0, memory_limit=None, language=None,"
            " notes=())",
            "check(problem, command, *, runs=100, seed=0, seconds=None, shapes=(), size=None,"
            " shrink_seconds=20, memory=None, data=None, lang='en')",
        ],
        ".explanations": ["explain(problem, data, *, colour=False, lang='en')"],
        ".generating": [
            "generate(problem, *, seed=0, size=None, shape='random')",
            "list_shapes(problem)",
            "write_suite(problem, folder, *, seed=0, runs=30, shapes=(), size=None,"
            " overwrite=False)",
        ],
        ".problems": ["solve(problem, data, *, strict=False)"],
    },
    "gridfate.history": {
        "": [
            "LEVELS",
            "RADII",
            "YEARS",
            "Clock(unit, preposition, whole, start, never, shrinking=False)",
            "History",
        ],
    },
    "gridfate.encodings": {
        ".fitting": ["fitting_encodings(directions, *, nodata=None, south_up=None)"],
        ".known": [
            "EDGE",
            "ENCODINGS",
            "INTO_NODATA",
            "LETTERS",
            "NODATA",
            "PIT",
            "STEPS",
            "Encoding(directions, pits=(), nodata=(), *, edges=())",
        ],
    },
    "gridfate.grid": {
        "": [
            "AXES",
            "NEVER",
            "SIDES",
            "Array",
            "Cell",
            "Grid(values, missing)",
            "Mask",
            "Number",
            "Wrap",
            "as_array(data, name)",
            "as_axis(axis, axes, name)",
            "as_cell(cell, shape)",
            "as_companion(data, name, shape)",
            "as_connectivity(connectivity, axes=2)",
            "as_grid(data, name, nodata=None, *, volume=False)",
            "as_mask(data, name, shape)",
            "as_min_size(min_size)",
            "as_number(value, name)",
            "as_place(place, shape)",
            "as_wrap(wrap, axes)",
            "by_axis(cell)",
            "cast(number, dtype)",
            "either(one, other)",
            "equal_to(values, number)",
            "first_cell(mask)",
            "in_words(cell)",
            "index_type(cells)",
            "is_dask(data)",
            "nodata_advice(value)",
            "refuse_any(faulty, values, complaint, origin=(0, 0), *advice)",
            "without(mask, excluded)",
        ],
    },
    "gridfate.patches": {
        "": [
            "connect(habitat, *, cost=None, walls=None, spacing=None, connectivity=None,"
            " min_size=1, nodata=None)"
        ],
        ".graph": ["PatchGraph"],
        ".ways": ["Patches"],
    },
}
ENCODINGS = {  # Directions, pits, nodata and edges.
    "esri": ((1, 2, 4, 8, 16, 32, 64, 128), (0,), (), ()),
    "merit": ((1, 2, 4, 8, 16, 32, 64, 128), (0, -1, 255), (-9, 247), ()),
    "pysheds": ((1, 2, 4, 8, 16, 32, 64, 128), (-2, -1), (0,), ()),
    "whitebox": ((2, 4, 8, 16, 32, 64, 128, 1), (0,), (-32768,), ()),
    "ldd": ((6, 3, 2, 1, 4, 7, 8, 9), (5,), (255,), ()),
    "taudem": ((1, 8, 7, 6, 5, 4, 3, 2), (), (-32768,), ()),
    "grass": ((8, 7, 6, 5, 4, 3, 2, 1), (0,), (), (-8, -7, -6, -5, -4, -3, -2, -1)),
    "saga": ((2, 3, 4, 5, 6, 7, 0, 1), (), (-1,), ()),
    "richdem": ((5, 6, 7, 8, 1, 2, 3, 4), (0,), (255,), ()),
}
CONSTANTS = {
    "encodings.PIT": 8,
    "encodings.EDGE": 9,
    "encodings.INTO_NODATA": 10,
    "encodings.NODATA": 11,
    "encodings.STEPS": ((0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1)),
    "encodings.LETTERS": {"RrEe>": 0, "DdSsVv": 2, "LlWw<": 4, "UuNn^": 6},
    "grid.AXES": ("plane", "row", "col"),
    "grid.SIDES": ((-1, 0), (1, 0), (0, -1), (0, 1)),
}


@pytest.mark.parametrize(
    ("package", "module"), [(package, module) for package in NAMES for module in NAMES[package]]
)
def test_names_import_paths_and_parameters(package, module):
    front, home = map(importlib.import_module, (package, package + module))
    for call in NAMES[package][module]:
        name = call.partition("(")[0]
        assert name in front.__all__
        assert getattr(front, name) is getattr(home, name)
        if name != call:
            assert_still_called_as(getattr(front, name), call)


@pytest.mark.parametrize("package", ["gridfate", "gridfate.io", "gridfate.judge"])
def test_a_star_import_gives_no_module(package):
    """``gridfate.io`` would hide Python's ``io``."""
    names = {}
    exec(f"from {package} import *", names)
    assert [name for name, value in names.items() if inspect.ismodule(value)] == []
    assert not missing(" ".join(importlib.import_module(package).__all__), names)


def test_base_classes_and_constants():
    for kind, base in [
        (gf.Erosion, gf.History),
        (gf.Growth, gf.History),
        (gf.Flooding, gf.History),
        (gf.Shrinking, gf.History),
        (gf.Routing, gf.Drainage),
        (gf.InputError, ValueError),
        (gf.InputWarning, UserWarning),
        (gf.MissingExtraError, ImportError),
        (gf.io.TooLargeError, gf.InputError),
    ]:
        assert issubclass(kind, base)
    assert gf.NEVER == 2**31 - 1
    assert not missing(" ".join(ENCODINGS), gf.ENCODINGS)


@pytest.mark.parametrize("name", ENCODINGS)
def test_the_codes_of_each_encoding(name):
    known = gf.ENCODINGS[name]
    assert (known.directions, known.pits, known.nodata, known.edges) == ENCODINGS[name]


@pytest.mark.parametrize("path", CONSTANTS)
def test_the_constants_of_modules(path):
    module, name = path.split(".")
    assert getattr(importlib.import_module(f"gridfate.{module}"), name) == CONSTANTS[path]


def test_the_clocks():
    assert Clock("level", "at", False, -math.inf, None) == LEVELS
    assert Clock("radius", "at", False, 0.0, None, shrinking=True) == RADII
    assert Clock("year", "in", True, 0, gf.NEVER) == YEARS
