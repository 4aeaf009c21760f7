"""A page as its reader meets it: lists, keys, a phone, odd names, and the commands."""

import re
import runpy
from pathlib import Path

import numpy as np
import pytest

import gridfate as gf
from gridfate import judge

from support.browser import PIXELS

EXAMPLES = Path(__file__).parents[2] / "examples"
ODD = "</script><img src=x onerror=alert(1)> $data {name} <!--"
SLOPE = np.tile(np.arange(200.0) / 10, (120, 1))


@pytest.fixture
def coast(save):
    raster = gf.io.read(save("coast.tif", SLOPE))
    return raster, gf.flood(raster, sea="left")


def houses(folder, raster, rows):
    lines = [f'"{name}",{row},{col}' for name, row, col in rows]
    (folder / "houses.csv").write_text("\n".join(["name,row,col", *lines]), "utf-8")
    return gf.io.read_places(folder / "houses.csv", raster)


def test_finding_a_house(coast, read, tmp_path):
    raster, sea = coast
    places = houses(tmp_path, raster, [("Mill", 9, 150), ("Café", 80, 72), ("Quay", 5, 3)])
    reader = read(sea, places=places, at=1)
    assert reader.text("h1") == "At 1 m, water covers 12 km² and reaches 1 of 3 places"
    assert reader.rows() == [
        ["Quay", "now wet", "0.3 m"],
        ["Café", "now dry", "7.2 m"],
        ["Mill", "now dry", "15 m"],
    ]
    reader.tab.fill("#search", "CAFE")
    reader.tab.click(".row")
    assert (reader.time, reader.rows()) == (7.2, [["Café", "now wet", "7.2 m"]])
    box = reader.tab.locator("#map").bounding_box()
    assert reader.spots([(80, 72)])[0] == pytest.approx(
        [box["width"] / 2, box["height"] / 2], abs=2
    )


def test_the_title_counts_what_water_reaches(coast, read, tmp_path):
    raster, sea = coast
    places = houses(tmp_path, raster, [("12", 9, 5), ("1", 9, 9), ("Far", 999, 9), ("Far", 9, 90)])
    reader = read(sea, places=places, floor=3, at=1)
    assert reader.text("h1").endswith("reaches 2 of 3 places with data")
    assert [row[0] for row in reader.rows()] == ["No. 12", "No. 1", "Far (no. 4)", "Far (no. 3)"]
    reader.tab.fill("#search", "no. 1")
    assert reader.rows()[0][0] == "No. 1"


def test_a_place_with_no_floor_is_said_to_count_as_wet_inside(coast, read, tmp_path):
    raster, sea = coast
    places = houses(tmp_path, raster, [("Mill", 9, 5), ("Shed", 9, 6)])
    reader = read(sea, places=places, floor=[3, np.nan], at=1)
    assert "1 wet inside now" in reader.text("#tally")
    assert "floor is not known" in reader.text("#about")
    assert "floor" not in read(sea, places=places, floor=3).text("#about")


def test_a_long_list_draws_only_what_is_in_sight(coast, read, tmp_path):
    raster, sea = coast
    rows = [(f"House {at}", at // 200 % 120, at % 200) for at in range(100_000)]
    reader = read(sea, places=houses(tmp_path, raster, rows), at=9)
    assert len(reader.rows()) < 30
    for (x, y), is_wet in zip(reader.spots([(50, 30), (50, 150)]), (True, False), strict=True):
        near = [[x + across, y + down] for across, down in np.ndindex(8, 8)]
        assert ([0xC1, 0x12, 0x1F] in reader.tab.evaluate(PIXELS, near)) == is_wet
    assert len(re.findall(rb"/Type /Page\b", reader.tab.pdf())) in (1, 2)
    reader.tab.press("#list", "End")
    assert reader.rows()[-1] == ["House 99999", "now wet", "19.9 m"]


def test_pointing_and_zooming(coast, read):
    reader = read(coast[1], at=5)
    reader.click(60, 30)
    said = "Floods at 3 m · now 2 m deep · x 503050, y 4993950 (row 60, column 30)"
    assert reader.text("#readout").lower().endswith(said.lower())
    scale, spot = reader.view()[2], reader.spots([(60, 30)])
    reader.tab.mouse.wheel(0, -600)
    reader.tab.wait_for_selector("#map.zoomed")
    assert reader.view()[2] == pytest.approx(4 * scale)
    assert reader.spots([(60, 30)])[0] == pytest.approx(spot[0], abs=5)
    length, unit = reader.text("#scale").split()
    length = float(length) * {"m": 1, "km": 1000}[unit]
    bar = reader.tab.locator("#scale").bounding_box()["width"]
    assert bar == pytest.approx(length / 100 * 4 * scale, abs=1)


def test_by_keyboard_alone(read):
    ice = gf.erode([[9, 2, 9, 9, 6, 9], [9, 2, 9, 9, 6, 9]])
    reader = read(ice, at=0)
    keys, reached = reader.tab.keyboard, []
    for _ in range(11):
        keys.press("Tab")
        reached.append(reader.tab.evaluate("document.activeElement.id"))
        if reached[-1] == "next":
            keys.press("Enter")
            assert reader.time == ice.split_year
        if reached[-1] == "slider":
            keys.press("End")
            assert reader.figure("count") == 0
        if reached[-1] == "map":
            keys.press("ArrowRight")
            assert "column" in reader.text("#readout")
    assert {"map", "zoom-in", "play", "next", "slider", "typed"} <= set(reached)


def test_play_runs_to_the_end(read):
    reader = read(gf.grow([[1, 0, 0, 1]]), at=0)
    reader.tab.click("#play")
    reader.tab.wait_for_selector("output[name=count][data-value='1']")
    reader.tab.wait_for_selector("#play[aria-label=Play]")


@pytest.mark.parametrize(("typed", "level"), [("2,5", 2.5), (" 3 m", 3), ("high", 1)])
def test_a_time_as_people_type_it(typed, level, coast, read):
    reader = read(coast[1], at=1)
    reader.type(typed)
    assert reader.figure("area") == coast[1].area_at(level)
    assert reader.tab.get_attribute("#typed", "aria-invalid") == str(typed == "high").lower()


def test_text_stays_text(coast, read, tmp_path):
    raster, sea = coast
    reader = read(sea, title=ODD, notes=[ODD], places=houses(tmp_path, raster, [(ODD, 3, 3)]))
    assert reader.tab.title() == reader.text("h1") == reader.rows()[0][0] == ODD
    assert ODD in reader.text("#notes")
    assert reader.tab.locator("img").count() == 0


def test_on_a_phone_nothing_is_wider_than_the_screen(coast, read, tmp_path):
    raster, sea = coast
    places = houses(tmp_path, raster, [("Long" * 40, 3, 3)])
    reader = read(sea, width=360, places=places, before=sea, title="W" * 90)
    assert reader.tab.evaluate("document.documentElement.scrollWidth") == 360
    assert reader.tab.locator("#map").bounding_box()["width"] > 300


def test_with_no_script_it_says_why(coast, browser, tmp_path):
    coast[1].save_page(tmp_path / "sea.html")
    tab = browser.new_page(java_script_enabled=False)
    tab.goto((tmp_path / "sea.html").as_uri())
    assert "JavaScript, which is turned off" in tab.inner_text("body")
    assert not tab.is_visible("#slider")


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("sea.png", {}, "html"),
        ("taken.html", {}, "overwrite"),
        ("sea.html", {"title": 3}, "title must be text"),
        ("sea.html", {"notes": "one"}, "notes must be a list"),
        ("sea.html", {"before": gf.grow([[1]])}, "before"),
        ("sea.html", {"before": gf.flood([[1, 2]], height_unit="ft")}, "same units"),
        ("sea.html", {"at": np.ones((2, 2))}, "level|number"),
    ],
)
def test_bad_arguments_lose_nothing(name, options, cause, tmp_path):
    (tmp_path / "taken.html").write_text("mine")
    with pytest.raises(gf.InputError, match=cause):
        gf.flood([[1, 2]]).save_page(tmp_path / name, **options)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_a_command_s_page_has_its_warnings_and_no_folder(run, save, read, tmp_path):
    dem = save("dem.tif", np.maximum(SLOPE - 5, 0))
    assert "flat at height 0" in run("route", dem, "--page", "rivers.html").stderr
    assert "Warning: dem.tif: a flat at height 0" in read("rivers.html").text("#notes")
    assert str(tmp_path) not in (tmp_path / "rivers.html").read_text("utf-8")


@pytest.mark.parametrize(
    "words",
    ["erode", "grow", "flood --at 2", "shrink --above 0", "connect --within 900", "rain", "route"],
)
def test_every_command_has_a_page(words, ask, save, read):
    name, *options = words.split()
    grid = save("grid.tif", np.kron(np.eye(3, dtype=np.uint8), np.ones((4, 4), np.uint8))[::-1])
    ask(name, grid, *options, "--page", "result.html")
    assert read("result.html").tab.is_visible("#map")


@pytest.mark.parametrize(
    ("words", "first"),
    [
        ("flood polder.tif --sea nodata --places towns.csv --edit dyke.csv to=4", "New Polder"),
        ("rain town.tif --fill-voids --places houses.csv --culverts pipe.csv", "St"),
        ("route dem.tif --fill-voids --gauges gauges.csv --snap 400 --edit dam.csv by=9", "Low"),
        ("connect farmland.tif --select 3 --within 900 --edit road.csv to=5", "Patch"),
    ],
)
def test_a_command_s_places_and_its_run_before(words, first, ask, read, tmp_path):
    runpy.run_path(str(EXAMPLES / "make_data.py"))["write_all"](tmp_path)
    Path("dam.csv").write_text("row,col\n100,100\n")
    ask(*words.split(), "--compare", "--page", "both.html")
    reader = read("both.html")
    assert any(first in row[0] for row in reader.rows())
    reader.tab.click("#takes >> text=Before")
    reader.tab.wait_for_url("**run=before")


def test_a_grid_in_chunks_has_no_page(refused, save):
    assert "--page" in refused("flood", save("a.tif", SLOPE), "--chunks", 50, "--page", "a.html")


@pytest.mark.parametrize("lang", ["en", "ko"])
@pytest.mark.parametrize("problem", ["iceberg", "civilization", "piper"])
def test_a_lesson_has_the_terminal_s_sentences(problem, lang, run, read):
    said = run("explain", problem, EXAMPLES / f"{problem}.txt", "--lang", lang, "--page", "a.html")
    reader, shown = read("a.html"), []
    for _ in range(int(reader.tab.get_attribute("#slider", "max")) + 1):
        shown.append(reader.text("body"))
        reader.tab.click("#next")
    sentences = [line for line in said.stdout.splitlines() if re.match(r"[^\s|][^|]*$", line)]
    assert len(sentences) > 5
    assert [one for one in sentences if not any(one in step for step in shown)] == []
    assert reader.tab.get_attribute("html", "lang") == lang


def test_a_lesson_has_the_numbers_in_its_cells(read, tmp_path):
    judge.save_page("iceberg", "3 5\n0 0 0 0 0\n0 9 2 8 0\n0 0 0 0 0\n", tmp_path / "a.html")
    reader = read("a.html")
    assert reader.tab.locator("td").all_inner_texts()[5:10] == [".", "9a", "2a", "8a", "."]
    reader.tab.press("#slider", "End")
    assert reader.tab.locator("td").all_inner_texts()[5:10] == [".", "6a", "~", "5b", "."]
    assert reader.figure("count") == 2


def test_a_counterexample_stands_beside_what_was_printed(run, read):
    Path("main.py").write_text(f"print({ODD!r})")
    assert run("check", "piper", "main.py", "--page", "why.html").exit_code == 1
    reader = read("why.html")
    assert reader.text("h1").startswith("WA")
    assert reader.tab.locator("pre").all_inner_texts()[1].strip() == ODD
    assert set(reader.text("#grid")) & set("←→↑↓")


def test_the_demo(read, tmp_path, capsys):
    runpy.run_path(str(EXAMPLES / "demo.py"))["main"](tmp_path)
    findings = capsys.readouterr().out
    for name, figure in (("flood", "area"), ("route", "area")):
        assert f"{read(f'{name}.html').figure(figure) / 1e6:,.0f} km²" in findings
    assert f"{read('rain.html').figure('volume') / 1e6:.1f} million m³" in findings
