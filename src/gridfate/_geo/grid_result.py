"""The base of results that lie on a grid, and can put their rasters back on it."""

from typing import Any, NamedTuple

import numpy as np

from gridfate._base.result import Result
from gridfate._geo.georef import Georef
from gridfate._geo.location import Location
from gridfate.errors import InputError
from gridfate.grid import brief
from gridfate.grid._vertical import Vertical


class Blanks(NamedTuple):
    """Where one of a result's rasters has no value."""

    missing: Any  # A mask, or ``None``.
    never: int | None = None
    own_marker: Any = None  # A value that the raster is known to have there, and nowhere else.


def check_picture(georef: object, title: object = None) -> None:
    """Check the arguments that every picture takes."""
    if not isinstance(georef, Georef | None):
        raise InputError(f"georef must be a Georef, such as a raster's, not {brief(georef)}")
    if not isinstance(title, str | None):
        raise InputError(f"title must be text, not {brief(title)}")


class GridResult(Result):
    """The result of a job on a grid, which remembers where that lies."""

    _location: Location

    @property
    def shape(self) -> tuple[int, ...]:
        """The grid's rows and columns, after its planes if it is a volume."""
        raise NotImplementedError

    @property
    def georef(self) -> Georef | None:
        """The input's place on the map, if it had one. Plots and tables use it by default."""
        return self._location.georef

    def to_xarray(self, raster: Any) -> Any:
        """Put a raster of this result back where the input lay.

        Parameters
        ----------
        raster : array_like
            Cells in the shape of the grid, such as one of this result's rasters.

        Returns
        -------
        xarray.DataArray
            The raster with the input's dimensions, coordinates and coordinate system. Masked
            cells, the input's nodata and years that never come hold its ``_FillValue``.
        """
        from gridfate._base.nodata import fill_missing
        from gridfate._geo.to_xarray import as_data_array

        vertical = self._vertical(raster)
        raster = self._companion(raster, "raster")
        raster = raster if hasattr(raster, "dtype") else np.asarray(raster)
        if raster.shape != self.shape:
            raise InputError(f"raster has shape {raster.shape}, but the grid has {self.shape}")
        missing, never, marker = self._blanks(raster)
        if marker is None:
            raster, marker = fill_missing(raster, missing, never)
        return as_data_array(raster, self._location, marker).assign_attrs(vertical.attributes())

    def _vertical(self, raster: Any) -> Vertical:
        """What one of this result's rasters declares, if it holds heights."""
        return Vertical()

    def _blanks(self, raster: Any) -> Blanks:
        raise NotImplementedError

    def _companion(self, data: Any, name: str) -> Any:
        return self._location.companion(data, name, self.shape)
