"""Released classes keep their members, and their tables keep their columns."""

import dataclasses
from types import SimpleNamespace

import numpy as np
import pytest

import gridfate as gf
from gridfate.grid import Grid
from gridfate.history import Clock

from support.surface import assert_columns, assert_still_called_as, missing

HISTORY = """clock; connectivity; counts; events; georef; initial_count; min_size; shape; shrinking;
    tiled; times; wrap; _repr_html_(); animate(path, *, frames=40, georef=None, overwrite=False,
    until=None, origin=None); count_at(t); critical_time(a, b); critical_times(a); labels_at(t);
    largest_at(t); neck(a, b); plot(ax=None, *, at=None, georef=None, title=None, between=None,
    origin=None); to_xarray(raster); weighted_events(weights); wrapping_time(axis)"""
DRAINAGE = """cell_areas; cell_count; count; georef; labels; length; longest_path; shape;
    sink_counts; sinks; steps; upstream_area; _repr_html_(); accumulation(weights=None);
    catchment(cell); gauges(cells, *, radius=0, areas=None); largest_basins(count, kind=None);
    path(cell); plot(ax=None, *, georef=None, title=None, streams=None, gauges=None, names=None,
    catchment=None); sinks_of(basins); streams(min_cells=None, *, min_area=None); to_xarray(raster);
    totals(weights)"""
MEMBERS = {
    "History": HISTORY,
    "Erosion": f"{HISTORY}; gone_year; melt_year; split_year; heights_at(year)",
    "Growth": f"{HISTORY}; arrival_year; merge_year; owner",
    "Flooding": f"""{HISTORY}; level; area_at(t); cut_off_at(t, mainland); depth_at(t);
        plot(ax=None, *, at=None, georef=None, title=None, between=None, origin=None, places=None,
        mainland=None); report(places, *, mainland=None, at=None); spill(place); volume_at(t)""",
    "Shrinking": f"{HISTORY}; clearance",
    "PointGrowth": """clock; counts; initial_count; links; merge_year; points; times; _repr_html_();
        count_at(year); linkage(); plot(ax=None, *, at=None, georef=None, title=None)""",
    "Drainage": DRAINAGE,
    "Routing": f"{DRAINAGE}; depressions; filled; directions(encoding='esri')",
    "Gauges": "count; georef; labels; shape; table; _repr_html_(); to_xarray(raster)",
    "Streams": """cells; distance; georef; links; order; shape; _repr_html_();
        height_above(heights); to_xarray(raster)""",
    "Patches": """count; counts; distances; georef; labels; landscape_area; merge_distance; owner;
        patches; reach; shape; spacing; straight; tree; weighted; _repr_html_(); corridor(a, b);
        count_at(distance); graph(within, *, probability=0.5, at=None); groups_at(distance);
        in_tree(links); labels_at(distance); lines(links); link(a, b); linkage(); path(a, b);
        plot(ax=None, *, corridor=None, georef=None, title=None); to_xarray(raster)""",
    "PatchGraph": """count; eca; iic; importance; lines; links; patches; pc; probabilities; within;
        _repr_html_(); plot(ax=None, *, by='group', georef=None, title=None)""",
    "Georef": """full_turn; geographic; south_up; unit; cell(x, y); cell_areas(shape);
        cell_sides(rows); from_lonlat(lon, lat); lonlat(x, y); mismatch(other, shape);
        position(x, y); with_crs(crs); xy(rows, cols)""",
    "Raster": """south_up; aligned(other); holds(classes); select(classes); window(rows, cols);
        with_pits(cells, encoding)""",
    "Places": """cells; names; sizes; beside(rows); flat(); in_slices(); mask(); named(name);
        of_block(block, shape); of_mask(mask); one(parts, shape)""",
    "Grid": "missing; values",
    "Clock": "as_time(time); as_times(times); when(time)",
    "InputError": "parts; spelled(spell)",
    "InputWarning": "parts; spelled(spell)",
    "TooLargeError": "parts; spelled(spell)",
}
FIELDS = {
    "Georef": "transform crs degrees shape",
    "Raster": "values georef nodata encoding notes spacing unit",
    "Places": "shape georef runs notes columns shapes",
    "Encoding": "directions pits nodata edges",
    "Clock": "unit preposition whole start never shrinking",
    "Report": """verdict passed slowest time_limit counterexample expected got stderr reason hints
        shape size seed sides error peak_memory memory_limit language notes""",
}

# Each table, as an expression over the examples below, and its columns in their order.
COLUMNS = {
    "History.events": "time row col size parts largest second",
    "History.weighted_events(1)": "time row col size parts largest second",
    "volume.events": "time plane row col size parts largest second",
    "Shrinking.events": "time row col size parts largest second",
    "PointGrowth.links": "a b distance year",
    "Flooding.report((0, 2))": "ground flood_level spill_row spill_col spill_x spill_y note",
    "Flooding.report((0, 2), mainland=(0, 0), at=1)": """ground flood_level spill_row spill_col
        spill_x spill_y cut_off_level neck_row neck_col neck_x neck_y depth wet_share state note""",
    "volume.report((1, 1, 1), mainland='back', at=1)": """ground flood_level spill_plane spill_row
        spill_col cut_off_level neck_plane neck_row neck_col depth wet_share state note""",
    "Drainage.sinks": "basin row col kind loop_length size",
    "Drainage.sinks_of([1])": "basin row col kind loop_length size",
    "Routing.depressions": "row col level depth size area volume spill_row spill_col",
    "Gauges.table": "gauge row col moved size area downstream complete",
    "Streams.links": "link downstream order length row col",
    "Streams.cells": "link row col",
    "Patches.patches": "patch row col size area",
    "Patches.tree": "a b distance row_a col_a row_b col_b",
    "Patches.link(1, 2)": "a b distance row_a col_a row_b col_b",
    "PatchGraph.links": "a b distance row_a col_a row_b col_b",
    "PatchGraph.importance": "patch dpc intra flux connector",
    "io.event_table(History)": """time row col size parts largest second x y area largest_area
        second_area""",
    "io.sink_table(Drainage)": "basin row col kind loop_length size x y area",
    "io.link_table(PointGrowth)": "a b distance year x y",
    "io.curve_table(Erosion)": "time count",
    "io.curve_table(Growth)": "time count",
    "io.curve_table(PointGrowth)": "time count",
    "io.curve_table(Flooding)": "time count area volume largest",
    "io.curve_table(Shrinking)": "time count",
    "io.piece_table(Patches.labels)": "piece size",
    "io.piece_table(Patches.labels, Georef)": "piece size area",
    "io.depression_table(Routing)": """row col level depth size area volume spill_row spill_col x y
        spill_x spill_y""",
    "io.stream_lines(Streams)[0]": "link downstream order length row col",
    "io.group_table(Patches)": "distance count",
    "io.patch_table(Patches)": "patch row col size area x y",
    "io.patch_table(PatchGraph)": """patch row col size area x y group links dpc intra flux
        connector""",
    "io.patch_link_table(Patches)": """a b distance length tree row_a col_a row_b col_b x_a y_a x_b
        y_b""",
    "io.patch_link_table(PatchGraph)": """a b distance length probability tree row_a col_a row_b
        col_b x_a y_a x_b y_b""",
}


@pytest.fixture(scope="module")
def examples():
    """An instance of each class, by its name. Those that can lie on a map do."""
    georef = gf.io.Georef((100, 0, 5e5, 0, -100, 5e6), "EPSG:32632")
    raster = gf.io.Raster(np.ma.array([[9, 0, 9]]), georef)
    walks, patches = gf.drain(gf.io.Raster([[1, 0]], georef), encoding="esri"), gf.connect(raster)
    found = [job(raster) for job in (gf.erode, gf.grow, gf.shrink, gf.route)]
    found += [gf.flood(raster, sea="left"), gf.grow_points([(0, 0)]), patches, patches.graph(200)]
    found += [walks, walks.gauges((0, 1)), walks.streams(1), georef, raster]
    found += [gf.io.read_places(raster.values, raster), gf.ENCODINGS["esri"], Grid([[1]], None)]
    found += [found[0].clock, gf.judge.Report("AC", 1, 0.0, 1.0)]
    found += [kind("why") for kind in (gf.InputError, gf.InputWarning, gf.io.TooLargeError)]
    by_name = {type(example).__name__: example for example in found}
    volume = gf.flood(np.arange(8).reshape(2, 2, 2), sea="front")
    return SimpleNamespace(**by_name, History=gf.flood(raster), volume=volume)


@pytest.mark.parametrize("kind", MEMBERS)
def test_members(examples, kind):
    classes = {"Clock": Clock, "Grid": Grid}
    for package in (gf, gf.io, gf.judge):
        classes |= {name: getattr(package, name) for name in package.__all__}
    example = getattr(examples, kind)
    assert isinstance(example, classes[kind])
    for call in map(str.strip, MEMBERS[kind].split(";")):
        member = getattr(example, call.partition("(")[0])
        assert callable(member) == ("(" in call), call
        if callable(member):
            assert_still_called_as(member, call)


@pytest.mark.parametrize("kind", FIELDS)
def test_fields(examples, kind):
    fields = dataclasses.fields(getattr(examples, kind))
    assert not missing(FIELDS[kind], (field.name for field in fields))


def test_places_are_counted_indexed_and_united(examples):
    places = examples.Places
    assert len(places) == len(places[0]) == len(places | places) == 1


@pytest.mark.parametrize("table", COLUMNS)
def test_columns(examples, table):
    rows = eval(table, {"io": gf.io, **vars(examples)})
    assert_columns(rows.dtype.names, COLUMNS[table])
