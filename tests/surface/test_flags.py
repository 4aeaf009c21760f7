"""Released commands keep their arguments and flags, with their choices and defaults."""

import pytest

import gridfate as gf
from gridfate.cli import COMMANDS, cli

from support.surface import missing

# A flag is followed by one "=" for each value that it takes, and by "*" if it may be repeated.
RASTER = """--band= --nodata= --header --no-header --crs= --volume --shape= --dtype= --xy --lonlat
    --columns= --place-crs= --layer= --out= --plot= --overwrite --json --threads="""
TIMED = "--connectivity= --between== --from=* --at= --events= --polygons= --curve= --animate="
RIVERS = """--encoding= --south-up --north-up --spacing= --catchment=* --gauges= --snap=
    --area-column= --catchments= --report= --stream-area= --stream-cells= --streams= --sinks=
    --basins= --chunks= --scheduler="""
CASES = "--seed= --size= --shape=* --runs= --overwrite"
FLAGS = {
    "erode": f"""{RASTER} {TIMED} --select= --wall-values= --walls= --rate= --lakes --no-lakes
        --min-size=""",
    "grow": f"{RASTER} {TIMED} --select= --wall-values= --walls= --points --cell-size= --wrap=*",
    "flood": f"""{RASTER} {TIMED} --sea=* --track= --places= --mainland=* --report= --curve-step=
        --min-size= --wrap=* --chunks= --scheduler=""",
    "shrink": f"{RASTER} {TIMED} --select= --below= --above= --spacing= --min-size= --wrap=*",
    "connect": f"""{RASTER} --select= --wall-values= --walls= --cost= --cost-columns= --spacing=
        --connectivity= --min-area= --min-size= --within= --probability= --at= --importance
        --no-importance --corridor== --patches= --links= --curve= --colour=""",
    "drain": f"{RASTER} {RIVERS} --tied-sinks --repair= --wrap=*",
    "route": f"{RASTER} {RIVERS} --outlets=* --depressions=",
    "solve": "--strict",
    "explain": "--lang=",
    "generate": f"{CASES} --list-shapes --suite=",
    "check": f"""{CASES} -t= --time-limit= --memory= --input= --shrink-seconds= --save= --json
        --lang=""",
}
ARGUMENTS = {  # How many values each takes, where -1 is any number, and whether it is required.
    "erode": [(1, True)],
    "grow": [(1, True)],
    "flood": [(1, True)],
    "shrink": [(1, True)],
    "connect": [(1, True)],
    "drain": [(1, True)],
    "route": [(1, True)],
    "solve": [(1, True), (1, False)],
    "explain": [(1, True), (1, False)],
    "generate": [(1, True)],
    "check": [(1, True), (-1, True)],
}
ENCODINGS = "esri merit pysheds whitebox ldd taudem grass saga richdem"
RIVER_LAYERS = "labels steps accumulation catchment area length gauges order distance"
CHOICES = {
    "erode": {"--connectivity": "4 8 6 18 26", "--layer": "melt-year labels heights critical"},
    "grow": {"--connectivity": "4 8 6 18 26", "--layer": "arrival-year owner labels critical"},
    "flood": {
        "--track": "land water",
        "--connectivity": "4 8 6 18 26",
        "--layer": "labels level depth critical",
    },
    "shrink": {"--connectivity": "4 8 6 18 26", "--layer": "clearance labels critical"},
    "connect": {
        "--connectivity": "4 8",
        "--colour": "group importance",
        "--layer": "labels groups reach owner corridor",
    },
    "drain": {"--encoding": ENCODINGS, "--layer": RIVER_LAYERS},
    "route": {"--encoding": ENCODINGS, "--layer": f"{RIVER_LAYERS} hand filled directions"},
    "explain": {"--lang": "en ko"},
    "check": {"--lang": "en ko"},
}
DEFAULTS = {
    "erode": {"--nodata": "declared", "--lakes": True, "--min-size": 1},
    "grow": {"--nodata": "declared"},
    "flood": {"--nodata": "declared", "--min-size": 1},
    "shrink": {"--nodata": "declared", "--min-size": 1},
    "connect": {"--nodata": "declared", "--min-size": 1},
    "drain": {"--nodata": "declared"},
    "route": {"--nodata": "declared"},
    "explain": {"--lang": "en"},
    "generate": {"--runs": 30},
    "check": {"--runs": 100, "--shrink-seconds": 20, "--lang": "en"},
}


def options_of(name):
    return {option.opts[0]: option for option in cli.get_command(None, name).params}


@pytest.mark.parametrize("name", FLAGS)
def test_flags(run, name):
    assert name in COMMANDS
    flags = []
    for option in options_of(name).values():
        values = "" if getattr(option, "is_flag", False) else "=" * option.nargs
        flags += [flag + values for flag in option.opts + option.secondary_opts]
        if option.multiple:
            flags += [f"{flag}{values}*" for flag in option.opts]
    assert not missing(FLAGS[name], flags)
    assert run(name, "-h").stdout == run(name, "--help").stdout != ""


@pytest.mark.parametrize("name", ARGUMENTS)
def test_arguments(name):
    arguments = [each for each in options_of(name).values() if each.param_type_name == "argument"]
    assert [(each.nargs, each.required) for each in arguments] == ARGUMENTS[name]


@pytest.mark.parametrize("name", CHOICES)
def test_choices(name):
    options = options_of(name)
    for flag, choices in CHOICES[name].items():
        assert not missing(choices, map(str, options[flag].type.choices)), flag


@pytest.mark.parametrize("name", DEFAULTS)
def test_defaults(name):
    options = options_of(name)
    assert {flag: options[flag].default for flag in DEFAULTS[name]} == DEFAULTS[name]


def test_help_and_version(run):
    assert not missing(" ".join(FLAGS), run("--help").stdout.split())
    assert run("--version").stdout == f"gridfate, version {gf.__version__}\n"
