"""Ask three questions of real ground, and leave a page for each in the folder `demo`.

The two grids are among Matplotlib's sample data.
"""

from pathlib import Path

import numpy as np
from matplotlib.cbook import get_sample_data

import gridfate as gf
from gridfate.io import Georef, Raster

SEA_LEVEL, RAINFALL = 40, 50  # In metres, and in millimetres.
TOWNS = Path(__file__).with_name("salish_towns.csv")


def salish_sea() -> Raster:
    sample = get_sample_data("topobathy.npz")
    lon, lat = sample["longitude"].astype(float) - 360, sample["latitude"].astype(float)
    # Its rows run from the south, and are evenly spaced only on Mercator's map.
    even = np.linspace(lat[-1], lat[0], len(lat))
    heights = sample["topo"][np.abs(lat - even[:, np.newaxis]).argmin(axis=1)]
    wide, tall = np.ptp(lon) / (len(lon) - 1), np.ptp(lat) / (len(lat) - 1)
    corner = wide, 0, lon[0] - wide / 2, 0, -tall, lat[-1] + tall / 2
    return Raster(np.ma.array(heights), Georef(corner, degrees=True))


def jacksboro() -> Raster:
    sample = get_sample_data("jacksboro_fault_dem.npz")
    corner = sample["dx"], 0, sample["xmin"], 0, -sample["dy"], max(sample["ymin"], sample["ymax"])
    return Raster(np.ma.array(sample["elevation"]), Georef(corner, degrees=True))


def main(folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    coast, hills = salish_sea(), jacksboro()

    sea = gf.flood(coast, sea="left", sea_level=0)
    towns = gf.io.read_places(TOWNS, coast)
    notes = ["Each cell is over 2 km wide, so a town's level is only that of its surroundings."]
    sea.save_page(folder / "flood.html", at=SEA_LEVEL, places=towns, notes=notes, overwrite=True)
    lost = sea.area_at(SEA_LEVEL) / 1e6
    print(f"Round Vancouver, a sea {SEA_LEVEL} m higher covers {lost:,.0f} km² of land.")

    rivers = gf.route(hills)
    rivers.save_page(folder / "route.html", overwrite=True)
    largest = rivers.upstream_area.max() / 1e6
    print(f"In the hills of Tennessee, the largest river on the map drains {largest:,.0f} km².")

    ponds = gf.rain(hills)
    ponds.save_page(folder / "rain.html", at=RAINFALL, overwrite=True)
    standing = ponds.volume_at(RAINFALL) / 1e6
    print(f"There, {RAINFALL} mm of rain leave {standing:.1f} million m³ standing in hollows.")
    print("Open in a browser:", *sorted(folder.glob("*.html")))


if __name__ == "__main__":
    main(Path("demo"))
