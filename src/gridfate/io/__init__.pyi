# The public names. Type checkers read this, and so does `from_stub`.

from .costs import read_costs as read_costs
from .georef import Georef as Georef
from .guarding import check_output as check_output
from .guarding import replacing as replacing
from .memory import TooLargeError as TooLargeError
from .patch_tables import group_table as group_table
from .patch_tables import patch_lines as patch_lines
from .patch_tables import patch_link_table as patch_link_table
from .patch_tables import patch_table as patch_table
from .places import Places as Places
from .places import read_places as read_places
from .points import read_points as read_points
from .raster import Raster as Raster
from .reading import read as read
from .rivers import catchment_polygons as catchment_polygons
from .rivers import depression_table as depression_table
from .rivers import stream_lines as stream_lines
from .shapes import polygons as polygons
from .tables import curve_table as curve_table
from .tables import event_table as event_table
from .tables import link_table as link_table
from .tables import piece_table as piece_table
from .tables import sink_table as sink_table
from .tables import write_table as write_table
from .writing import write_raster as write_raster
