"""When does a grid split, when does it merge, where does it drain?"""

from gridfate.drainage import Drainage, drain
from gridfate.encodings import ENCODINGS, Encoding
from gridfate.erosion import Erosion, erode
from gridfate.errors import InputError, InputWarning, MissingExtraError
from gridfate.flooding import flood
from gridfate.grid import NEVER
from gridfate.growth import Growth, grow
from gridfate.history import History
from gridfate.points import PointGrowth, grow_points
from gridfate.runtime import get_threads, set_threads, watch

__version__ = "0.1.0"

__all__ = [
    "ENCODINGS",
    "NEVER",
    "Drainage",
    "Encoding",
    "Erosion",
    "Growth",
    "History",
    "InputError",
    "InputWarning",
    "MissingExtraError",
    "PointGrowth",
    "__version__",
    "drain",
    "erode",
    "flood",
    "get_threads",
    "grow",
    "grow_points",
    "set_threads",
    "watch",
]
