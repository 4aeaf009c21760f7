"""Released commands keep the keys of their JSON, and the columns of the tables that they write."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest

from support.surface import assert_columns, missing

HISTORY = "initial_count event_count shape connectivity main_events nodata_cells assumed"
BETWEEN = "critical_time critical_note neck"
DRAINAGE = "count largest longest_path sinks shape main_basins nodata_cells encoding assumed"
PATCHES = """shape connectivity nodata_cells patch_count unit merge_distance final_count
    habitat_area landscape_area last_gap main_patches assumed"""
EVENT = "time row col size parts largest second x y area largest_area second_area"
BASIN = "basin row col kind loop_length size x y area"
SINKS = "pit edge nodata loop"
VERDICT = """verdict passed slowest time_limit counterexample expected got stderr reason hints shape
    size seed sides error peak_memory memory_limit language notes saved replay"""

# For each command: the keys of its JSON under "", and those of each object or list within it.
KEYS = {
    "erode land.tif --between 0,1 right --from 0,1 --at 1": {
        "": f"{HISTORY} {BETWEEN} split_year gone_year from count_at",
        "neck": "row col x y",
        "from": "cells area at",
        "main_events": EVENT,
    },
    "grow mask.tif --between left right --from left --at 1 --wrap y": {
        "": f"{HISTORY} {BETWEEN} final_count merge_year from count_at wrapping_time",
        "neck": "row col x y",
        "from": "cells area at",
        "wrapping_time": "y",
        "main_events": EVENT,
    },
    "grow points.csv --points --at 1": {
        "": """initial_count link_count final_count merge_year point_count main_links count_at
            assumed""",
        "main_links": "a b distance year x y",
    },
    "flood land.tif --between 0,1 right --from right --at 3 --wrap y": {
        "": f"{HISTORY} {BETWEEN} flooded from count_at wrapping_time",
        "flooded": "area volume",
        "neck": "row col x y",
        "from": "cells area at",
        "wrapping_time": "y",
        "main_events": EVENT,
    },
    "flood land.tif --sea left --places places.csv --mainland right --at 3": {
        "": f"{HISTORY} flooded cut_off places count_at",
        "flooded": "area volume",
        "cut_off": "cells area",
        "places": """name x y km2 ground flood_level spill_row spill_col spill_x spill_y
            cut_off_level neck_row neck_col neck_x neck_y depth wet_share state note""",
    },
    "flood land.tif --sea left --between 0,1 right --at 3 --chunks 2": {
        "": f"{BETWEEN} flooded initial_count shape connectivity count_at nodata_cells assumed",
        "flooded": "area volume",
        "neck": "row col x y",
    },
    "flood scan.npy --volume --between left right --wrap z --wrap y": {
        "": f"{HISTORY} {BETWEEN} wrapping_time",
        "neck": "plane row col",
        "wrapping_time": "y z",
        "main_events": "time plane row col size parts largest second",
    },
    "shrink rooms.tif --between left right --from left --at 1 --wrap y": {
        "": f"{HISTORY} {BETWEEN} share unit from count_at wrapping_time",
        "neck": "row col x y",
        "from": "cells area at",
        "wrapping_time": "y",
        "main_events": EVENT,
    },
    "connect mask.tif": {
        "": PATCHES,
        "last_gap": "a b distance row col x y",
        "main_patches": "patch row col size area x y",
    },
    "connect mask.tif --within 200 --corridor 0,0 0,2": {
        "": f"{PATCHES} corridor within probability at group_count link_count pc eca iic",
        "corridor": "a b distance",
        "last_gap": "a b distance row col x y",
        "main_patches": "patch row col size area x y group links dpc intra flux connector",
    },
    "drain d8.tif --encoding esri --catchment 0,1 --snap 100 --stream-cells 1": {
        "": f"{DRAINAGE} catchment streams",
        "catchment": "cells area row col moved",
        "streams": "link_count length order",
        "sinks": SINKS,
        "main_basins": BASIN,
    },
    "drain d8.tif --encoding esri --gauges places.csv --area-column km2 --snap 100": {
        "": f"{DRAINAGE} gauges",
        "gauges": "name gauge row col moved size area downstream complete x y drained_km2 note",
        "sinks": SINKS,
        "main_basins": BASIN,
    },
    "drain d8.tif --encoding esri --chunks 2": {
        "": DRAINAGE,
        "sinks": SINKS,
        "main_basins": BASIN,
    },
    "route bowl.tif --catchment 1,2 --gauges places.csv --stream-cells 1": {
        "": f"{DRAINAGE} depression_count filled_cells catchment streams gauges",
        "catchment": "cells area",
        "streams": "link_count length order",
        "gauges": "name gauge row col moved size area downstream complete x y drained_km2 note",
        "sinks": SINKS,
        "main_basins": BASIN,
    },
    "route bowl.tif --layer directions --out out.tif": {
        "": f"{DRAINAGE} depression_count filled_cells",
        "sinks": SINKS,
        "main_basins": BASIN,
    },
    "route bowl.tif --chunks 2": {
        "": f"{DRAINAGE} depression_count filled_cells",
        "sinks": SINKS,
        "main_basins": BASIN,
    },
}

# For each command: the columns of the table that its last flag writes.
COLUMNS = {
    "erode land.tif --events": EVENT,
    "erode land.tif --curve": "time count",
    "erode land.tif --at 1 --polygons": "piece size area WKT",
    "grow mask.tif --events": EVENT,
    "grow mask.tif --curve": "time count",
    "grow points.csv --points --events": "a b distance year x y",
    "grow points.csv --points --curve": "time count",
    "flood land.tif --events": EVENT,
    "flood land.tif --curve": "time count area volume largest",
    "flood land.tif --chunks 2 --curve": "time count area volume",
    "flood land.tif --sea left --places places.csv --mainland right --at 3 --report": (
        "name x y km2 ground flood_level spill_row spill_col spill_x spill_y cut_off_level"
        " neck_row neck_col neck_x neck_y depth wet_share state note"
    ),
    "flood scan.npy --volume --events": "time plane row col size parts largest second",
    "shrink rooms.tif --events": EVENT,
    "shrink rooms.tif --curve": "time count",
    "connect mask.tif --patches": "patch row col size area x y",
    "connect mask.tif --links": "a b distance length tree row_a col_a row_b col_b x_a y_a x_b y_b",
    "connect mask.tif --curve": "distance count",
    "connect mask.tif --within 200 --patches": (
        "patch row col size area x y group links dpc intra flux connector"
    ),
    "connect mask.tif --within 200 --links": (
        "a b distance length probability tree row_a col_a row_b col_b x_a y_a x_b y_b"
    ),
    "drain d8.tif --encoding esri --sinks": BASIN,
    "drain d8.tif --encoding esri --basins": f"{BASIN} WKT",
    "drain d8.tif --encoding esri --stream-cells 1 --streams": (
        "link downstream order length row col WKT"
    ),
    "drain d8.tif --encoding esri --gauges places.csv --area-column km2 --snap 100 --report": (
        "name own_x own_y km2 gauge row col moved size area downstream complete x y drained_km2"
        " note"
    ),
    "route bowl.tif --gauges places.csv --catchments": (
        "name x y km2 gauge row col moved size area downstream complete outlet_x outlet_y"
        " drained_km2 note WKT"
    ),
    "route bowl.tif --depressions": (
        "row col level depth size area volume spill_row spill_col x y spill_x spill_y"
    ),
}


@pytest.fixture
def files(save, in_empty_folder):
    save("land.tif", [[0, 9, 2, 9]])
    save("mask.tif", [[1, 0, 1]])
    save("rooms.tif", [[1, 0, 1], [1, 1, 1]])
    save("d8.tif", [[1, 1, 0]])
    save("bowl.tif", [[9, 9, 9, 9], [9, 1, 5, 3], [9, 9, 9, 9]])
    np.save("scan.npy", [[[9, 2, 9]], [[9, 2, 9]]])
    Path("points.csv").write_text("0,0\n5,5\n")
    Path("places.csv").write_text("name,x,y,km2\nWeir,500150,4999950,0.02\n")


@pytest.mark.parametrize("command", KEYS)
def test_json(files, ask, command):
    facts = ask(*command.split())
    for name, keys in KEYS[command].items():
        part = facts[name] if name else facts
        assert not missing(keys, part[0] if isinstance(part, list) else part), name


@pytest.mark.parametrize("answer", ["1", "0"], ids=["AC", "WA"])
def test_json_of_a_verdict(run, answer):
    options = ["--shape", "huge-loop", "--size", 2, "--runs", 1, "--shrink-seconds", 0]
    facts = json.loads(run("check", "piper", *options, "--json", "--", "echo", answer).stdout)
    assert not missing(VERDICT, facts)


@pytest.mark.parametrize("command", COLUMNS)
def test_csv(files, ask, command):
    ask(*command.split(), "table.csv")
    header, *_ = csv.reader(Path("table.csv").read_text().splitlines())
    assert_columns(header, COLUMNS[command])
