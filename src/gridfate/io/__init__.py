"""Read grids, points and places from files, and write results that lie in the right place."""

from typing import TYPE_CHECKING

from gridfate._base.exports import on_first_use

if TYPE_CHECKING:
    from gridfate._base.files import replacing
    from gridfate._base.georef import Georef
    from gridfate._base.places import Places
    from gridfate.io.costs import read_costs
    from gridfate.io.guarding import check_output
    from gridfate.io.memory import TooLargeError
    from gridfate.io.patch_tables import group_table, patch_lines, patch_link_table, patch_table
    from gridfate.io.places import read_places
    from gridfate.io.points import read_points
    from gridfate.io.raster import Raster
    from gridfate.io.reading import read
    from gridfate.io.rivers import catchment_polygons, depression_table, stream_lines
    from gridfate.io.shapes import polygons
    from gridfate.io.tables import (
        curve_table,
        event_table,
        link_table,
        piece_table,
        sink_table,
        write_table,
    )
    from gridfate.io.writing import write_raster

__all__ = [
    "Georef",
    "Places",
    "Raster",
    "TooLargeError",
    "catchment_polygons",
    "check_output",
    "curve_table",
    "depression_table",
    "event_table",
    "group_table",
    "link_table",
    "patch_lines",
    "patch_link_table",
    "patch_table",
    "piece_table",
    "polygons",
    "read",
    "read_costs",
    "read_places",
    "read_points",
    "replacing",
    "sink_table",
    "stream_lines",
    "write_raster",
    "write_table",
]

_HOMES = {
    "_base.files": "replacing",
    "_base.georef": "Georef",
    "_base.places": "Places",
    "io.costs": "read_costs",
    "io.guarding": "check_output",
    "io.memory": "TooLargeError",
    "io.patch_tables": "group_table patch_lines patch_link_table patch_table",
    "io.places": "read_places",
    "io.points": "read_points",
    "io.raster": "Raster",
    "io.reading": "read",
    "io.rivers": "catchment_polygons depression_table stream_lines",
    "io.shapes": "polygons",
    "io.tables": "curve_table event_table link_table piece_table sink_table write_table",
    "io.writing": "write_raster",
}
__getattr__ = on_first_use(__name__, _HOMES)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
