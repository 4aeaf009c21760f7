# The public names. Type checkers read this, and so does `from_stub`.

from . import io as io
from . import judge as judge
from ._progress import watch as watch
from .drainage import Drainage as Drainage
from .drainage import drain as drain
from .editing import edit as edit
from .encodings import ENCODINGS as ENCODINGS
from .encodings import Encoding as Encoding
from .encodings import fitting_encodings as fitting_encodings
from .erosion import Erosion as Erosion
from .erosion import erode as erode
from .errors import InputError as InputError
from .errors import InputWarning as InputWarning
from .errors import MissingExtraError as MissingExtraError
from .flooding import Flooding as Flooding
from .flooding import flood as flood
from .gauges import Gauges as Gauges
from .grid import NEVER as NEVER
from .growth import Growth as Growth
from .growth import grow as grow
from .history import History as History
from .patches import Patches as Patches
from .patches import PatchGraph as PatchGraph
from .patches import connect as connect
from .patches.changes import PatchChanges as PatchChanges
from .points import PointGrowth as PointGrowth
from .points import grow_points as grow_points
from .ponding import Ponding as Ponding
from .ponding import rain as rain
from .routing import Routing as Routing
from .routing import route as route
from .runtime import get_threads as get_threads
from .runtime import set_threads as set_threads
from .shrinking import Porosity as Porosity
from .shrinking import Shrinking as Shrinking
from .shrinking import shrink as shrink
from .streams import Streams as Streams
from .voids import fill_voids as fill_voids

__version__: str
