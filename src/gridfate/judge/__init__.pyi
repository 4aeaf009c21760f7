# The public names. Type checkers read this, and so does `from_stub`.

from ._languages import SOURCE_SUFFIXES as SOURCE_SUFFIXES
from ._names import MOST_BYTES as MOST_BYTES
from ._names import problem_name as problem_name
from .checking import Report as Report
from .checking import check as check
from .explanations import explain as explain
from .generating import generate as generate
from .generating import list_shapes as list_shapes
from .generating import write_suite as write_suite
from .lessons import save_page as save_page
from .problems import solve as solve
