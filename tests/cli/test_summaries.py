"""What the raster commands say in words."""

import numpy as np
import pytest
import rasterio


def words(result):
    """The lines of a summary, without the padding of its tables."""
    return [" ".join(line.split()) for line in result.stdout.splitlines()]


@pytest.mark.parametrize(
    ("arguments", "stdin", "line"),
    [
        ("erode", "9 2 9", "1 piece in year 0; 1 split in all; gone in year 3."),
        ("erode", "0 0 0", "Never splits: no cell is solid."),
        ("erode", "1 1 1", "Never splits: each piece stays whole for as long as it lasts."),
        (
            "erode --min-size 2",
            "9 2 9",
            "Never splits: no piece leaves two parts of 2 cells or more.",
        ),
        ("erode --between left right", "9 2 9", "left and right part in year 1."),
        ("erode --from left --at 1", "9 2 9", "2 cells have parted from left in year 1."),
        (
            "erode --wall-values 9 --between 1,1 1,2",
            "9 9 9 9\n9 1 1 9\n9 9 9 9",
            "1,1 and 1,2 never part: walls shield the ice that joins them.",
        ),
        ("grow", "1 0 0 0 1", "All one piece in year 2."),
        ("grow --at 1", "1 0 0 0 1", "2 pieces in year 1."),
        ("grow --between left right", "1 0 0 0 1", "left and right join in year 2."),
        ("grow --from left --at 1", "1 0 0 0 1", "2 cells are joined to left in year 1."),
        (
            "grow --wall-values 9",
            "1 0 1 9 1",
            "Never one piece: 2 remain from year 1 on, kept apart by walls.",
        ),
        ("grow --points", "0,0\n1,0\n7,2", "3 points make 2 pieces in year 0."),
        ("grow --points", "0,0\n1,0\n7,2", "4 1 2 8 4,1"),
        ("flood", "9 2 9 5 9", "The land first splits at level 2, and last at 5."),
        ("flood", "9 2 9 5 9", "2 splits in all; at most 3 pieces at level 5."),
        ("flood --track water", "1 7 3", "The water first merges at level 7, and last at 7."),
        ("flood", "1 2 3", "The land never splits: no two parts are ever linked by a neck."),
        ("flood --nodata 1", "1 1 1", "The land never splits: there is no piece of it to count."),
        ("flood --nodata 0", "9 2 9 0 1 0 1", "1 split in all; at most 3 pieces at the start."),
        (
            "flood --track water --nodata 0 --between left right",
            "1 0 1",
            "left and right never join: nodata keeps them apart.",
        ),
        ("drain", "RLR\nULU", "2 basins, ending: 1 at the edge, 1 in a loop."),
        ("drain", "RLR\nULU", "The largest has 4 cells; the longest path, 2 steps."),
        ("drain --catchment 1,0", "RLR\nULU", "2 cells drain through 1,0."),
        ("drain", "UUUUUR\nUUUUUU\nUUUUUU\nRLDDDD", "Further loops:"),
    ],
)
def test_the_answer(run, arguments, stdin, line):
    assert line in words(run(*arguments.split(), "-", stdin=stdin))


@pytest.mark.parametrize(
    ("arguments", "assumed"),
    [
        ("erode --connectivity 8", "cells join through sides and corners (connectivity 8)"),
        ("erode --rate 2", "rate 2"),
        ("erode --no-lakes", "only the outside melts"),
        ("erode --min-size 2", "pieces under 2 cells are ignored"),
        ("erode --nodata 1", "2 nodata cells, taken as empty"),
        ("grow --nodata 4", "1 nodata cell, taken as walls"),
        ("grow --wall-values 1", "2 wall cells"),
        ("flood", "no nodata"),
        ("drain --encoding esri", "esri directions"),
        ("drain --encoding esri", "north is the previous row"),
        ("drain --encoding esri --south-up", "north is the next row"),
    ],
)
def test_what_was_assumed(ask, arguments, assumed):
    assert assumed in ask(*arguments.split(), "-", stdin="1 4 1")["assumed"]


def test_a_skipped_title_is_listed(ask):
    assumed = ask("flood", "-", stdin="Survey of the bay\n1 4 1")["assumed"]
    assert "Survey of the bay" in " ".join(assumed)


@pytest.mark.parametrize(
    ("crs", "side", "row", "areas"),
    [
        ("EPSG:32632", 10, "25,-5 2 2 (200 m²) 1 (100 m²)", "on the projection"),
        ("EPSG:32632", 1000, "2500,-500 2 2 (2.00 km²) 1 (1.00 km²)", "on the projection"),
        ("EPSG:4326", 1, "2.5,-0.5 2 2 (24,617 km²) 1 (12,308 km²)", "on the ellipsoid"),
        (None, 10, "25,-5 2 2 (200 sq. units) 1 (100 sq. units)", "in map units"),
    ],
)
def test_places_and_areas_are_in_the_units_of_the_map(save, run, crs, side, row, areas):
    transform = rasterio.Affine(side, 0, 0, 0, -side, 0)
    path = save("ridge.tif", np.uint8([[9, 8, 2, 12]]), crs=crs, transform=transform)
    lines = words(run("flood", path))
    assert f"2 0,2 {row}" in lines
    assert lines[-1].endswith(f"{areas}.")


def test_a_value_that_no_cell_holds_gets_one_line_of_warning(run):
    result = run("grow", "-", "--select", "1,7", stdin="1 0 1")
    assert "warning: no cell holds the value 7" in result.stderr.splitlines()
    assert result.stdout.startswith("All one piece in year 1.\n")


@pytest.mark.parametrize(
    ("arguments", "grid", "words"),
    [
        ("drain - --catchment 0,0", "RRL", "1 cell drains through"),
        ("grow - --from 0,0 --at 0", "1 0 0", "1 cell is joined to"),
        ("erode - --from 0,0", "1 0 0", "1 cell parts from"),
        ("grow - --points", "1,1", "1 point makes 1 piece"),
    ],
)
def test_verbs_agree_with_a_count_of_one(run, arguments, grid, words):
    assert words in run(*arguments.split(), stdin=grid).stdout
