"""When does a grid split, when does it merge, where does it drain?"""

from gridfate._base.exports import from_stub

__version__ = "0.1.0"

__getattr__, __dir__, __all__ = from_stub(__name__, __file__)
__all__ += ["__version__"]
