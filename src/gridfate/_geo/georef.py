"""Where a grid lies on the map, and how large its cells are."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike

from gridfate._geo.crs import (
    ELLIPSOID,
    WGS84,
    equivalent,
    pyproj_crs,
    rasterio_crs,
    to_lonlat,
    to_wkt,
    transformer,
    warn_of_ballpark,
)
from gridfate.errors import InputError, Parameter
from gridfate.grid import Array, Cell, Mask


@dataclass(frozen=True)
class Georef:
    """A georeference: a grid's affine transform and coordinate system.

    Parameters
    ----------
    transform : sequence of float
        ``(a, b, c, d, e, f)``, as Rasterio orders them: the corner of a cell is at
        ``x = a * col + b * row + c`` and ``y = d * col + e * row + f``.
    crs : str, optional
        The coordinate system as WKT or a code such as ``"EPSG:4326"``, if it is known.
    degrees : bool, default False
        With no `crs`: the file says that x and y are longitude and latitude.
    shape : tuple of int, optional
        The grid's rows and columns, if they are known. They help `cell` to find a longitude.
    """

    transform: tuple[float, ...]
    crs: str | None = None
    degrees: bool = False
    shape: tuple[int, int] | None = field(default=None, kw_only=True, compare=False, repr=False)

    def __post_init__(self) -> None:
        a, b, _, d, e, _ = terms = tuple(map(float, tuple(self.transform)[:6]))
        if not all(map(math.isfinite, terms)) or a * e == b * d:
            raise InputError(f"the transform {terms} gives cells no finite size")
        object.__setattr__(self, "transform", terms)

    @property
    def south_up(self) -> bool:
        """Whether north is the next row."""
        return self.transform[4] > 0

    @property
    def geographic(self) -> bool:
        """Whether x and y are longitude and latitude."""
        return bool(rasterio_crs(self.crs).is_geographic) if self.crs else self.degrees

    @property
    def unit(self) -> str | None:
        """The name of the unit of x and y, if it is known."""
        return self._unit()[0] if self.crs or self.degrees else None

    @property
    def full_turn(self) -> float:
        """360 degrees, in the unit of a geographic grid."""
        return round(2 * math.pi / self._unit()[1], 6)

    def _unit(self) -> tuple[str, float]:
        """The unit's name, and its size in metres or radians."""
        if not self.crs:
            return "degree", math.radians(1)
        name, size = rasterio_crs(self.crs).units_factor
        return str(name).lower().replace("meters", "meter"), float(size)

    def with_crs(self, crs: str) -> "Georef":
        """The same transform in another coordinate system. Nothing is reprojected.

        Parameters
        ----------
        crs : str
            The system, as WKT or a code such as ``"EPSG:4326"``.

        Returns
        -------
        Georef
            A copy whose `crs` is that system as WKT.
        """
        return replace(self, crs=to_wkt(crs))

    def xy(self, rows: ArrayLike, cols: ArrayLike) -> tuple[Array, Array]:
        """The map coordinates of the centres of cells.

        Parameters
        ----------
        rows, cols : array_like
            The cells, which may lie outside the grid.

        Returns
        -------
        tuple of numpy.ndarray
            ``(x, y)``, in the unit of the map.
        """
        a, b, c, d, e, f = self.transform
        row, col = np.add(rows, 0.5), np.add(cols, 0.5)
        return a * col + b * row + c, d * col + e * row + f

    @overload
    def cell(self, x: float, y: float) -> Cell: ...
    @overload
    def cell(self, x: Array | Sequence[float], y: ArrayLike) -> tuple[Array, Array]: ...
    def cell(self, x: Any, y: Any) -> tuple[Any, Any]:
        """The cell that holds a point, which may lie outside the grid.

        Parameters
        ----------
        x, y : float or array_like
            Map coordinates. A longitude is found whether the grid counts from -180, from 0 or from
            anywhere else.

        Returns
        -------
        tuple
            ``(row, col)``: integers for one point, and arrays for several.
        """
        x, y = np.broadcast_arrays(np.asarray(x, float), np.asarray(y, float))
        found = np.array(self.position(x, y))
        if not np.isfinite(found).all():
            at = np.argmin(np.isfinite(found).all(axis=0))
            raise InputError(f"{x.flat[at]:g}, {y.flat[at]:g} is not a point on the map")
        if self.geographic:
            for longitude in (x - self.full_turn, x + self.full_turn, x):  # The last to fit wins.
                found = np.where(self._spans(longitude, y), self.position(longitude, y), found)
        rows, cols = np.floor(np.clip(found, -(2**62), 2**62)).astype(np.int64)
        return (rows, cols) if x.ndim else (int(rows), int(cols))

    def _spans(self, longitude: Array, latitude: Array) -> Mask:
        """Whether the grid covers a point, with its longitude counted as it is given."""
        if self.shape:
            row, col = self.position(longitude, latitude)
            return (row >= 0) & (row < self.shape[0]) & (col >= 0) & (col < self.shape[1])
        step, _, west = self.transform[:3]
        return (west <= longitude) & (longitude < self.full_turn / (1 if west >= -abs(step) else 2))

    def position(self, x: Array, y: Array) -> tuple[Array, Array]:
        """Points as fractional rows and columns.

        Parameters
        ----------
        x, y : numpy.ndarray
            Map coordinates.

        Returns
        -------
        tuple of numpy.ndarray
            ``(rows, cols)`` from the corner of the first cell, whose centre is at 0.5, 0.5.
        """
        a, b, c, d, e, f = self.transform
        with np.errstate(all="ignore"):
            row = (a * (y - f) - d * (x - c)) / (a * e - b * d)
            col = (e * (x - c) - b * (y - f)) / (a * e - b * d)
            return np.round(row, 9), np.round(col, 9)  # An edge stays an edge.

    def from_lonlat(self, lon: ArrayLike, lat: ArrayLike) -> tuple[Array, Array]:
        """Reproject longitude and latitude to the map, whose system must be known.

        Parameters
        ----------
        lon, lat : array_like
            WGS 84 degrees.

        Returns
        -------
        tuple of numpy.ndarray
            ``(x, y)``, which are infinite where the projection has none.
        """
        self._require_crs()
        if np.any(np.abs(lat) > 90) or np.any(np.abs(lon) > 360):
            raise InputError("these are not a longitude and a latitude, in that order")
        if (to_map := transformer(WGS84, self.crs, "longitude and latitude")) is None:
            raise InputError("the map has no longitude and latitude")
        x, y = map(np.asarray, to_map.transform(lon, lat))
        warn_of_ballpark(self.crs, WGS84, x, y, shortest_side(self))
        return x, y

    def lonlat(self, x: ArrayLike, y: ArrayLike) -> tuple[Array, Array]:
        """Reproject points of the map, whose system must be known, to longitude and latitude.

        Parameters
        ----------
        x, y : array_like
            Map coordinates. A point that has no longitude and latitude is an `InputError`.

        Returns
        -------
        tuple of numpy.ndarray
            ``(lon, lat)`` in WGS 84 degrees, with longitudes from -180 to 180.
        """
        self._require_crs()
        x, y = np.broadcast_arrays(x, y)
        lon, lat = to_lonlat(self.crs, x, y)
        warn_of_ballpark(self.crs, WGS84, x, y, shortest_side(self))
        return lon, lat

    def _require_crs(self) -> None:
        if self.unit is None:
            need = "longitude and latitude need a coordinate system: pass "
            raise InputError(need, Parameter("crs"))

    def cell_areas(self, shape: tuple[int, ...]) -> Array:
        """The areas of cells: on the ellipsoid if they are geographic, else on the projection.

        Parameters
        ----------
        shape : tuple of int
            The grid's rows and columns.

        Returns
        -------
        numpy.ndarray
            Areas that broadcast to the grid: in square metres, or with no `unit` in map units.
        """
        a, b, _, d, e, _ = self.transform
        scale = self._unit()[1] if self.unit else 1.0
        flat = abs(a * e - b * d) * scale**2
        if not self.geographic:
            return np.array(flat)
        rows, cols = np.ogrid[: shape[0], : shape[1] if d else 1]
        latitude = self.xy(rows, cols)[1] * scale
        height = (abs(d) + abs(e)) * scale
        band = self._zone_area(latitude + height / 2) - self._zone_area(latitude - height / 2)
        return np.asarray(flat / height * band)

    def cell_sides(self, rows: int) -> tuple[Array, Array]:
        """The sides of the cells of each row. Geographic cells are measured at their centres.

        Parameters
        ----------
        rows : int
            The number of rows.

        Returns
        -------
        tuple of numpy.ndarray
            ``(heights, widths)``, one for each row: in metres, or with no `unit` in map units.

        Raises
        ------
        InputError
            If the grid is sheared, or is geographic and rotated.
        """
        a, b, _, d, e, _ = self.transform
        scale = self._unit()[1] if self.unit else 1.0
        height, width = math.hypot(b, e), math.hypot(a, d)
        if abs(a * b + d * e) > 1e-6 * height * width or (self.geographic and (b or d)):
            raise InputError(
                "the cells are not rectangles of one size a row: warp the grid so that north is "
                "up, or pass ",
                Parameter("spacing"),
            )
        if not self.geographic:
            return np.full(rows, height * scale), np.full(rows, width * scale)
        radius, squared = self._ellipsoid()
        latitude = self.xy(np.arange(rows), 0)[1] * scale
        # A row that is centred on a pole still has some width.
        latitude = np.minimum(np.abs(latitude), math.pi / 2 - min(height * scale / 4, 1))
        bulge = 1 - squared * np.sin(latitude) ** 2
        northward = radius * (1 - squared) / bulge**1.5
        eastward = radius * np.cos(latitude) / np.sqrt(bulge)
        return northward * height * scale, eastward * width * scale

    def _ellipsoid(self) -> tuple[float, float]:
        """The radius at the equator, and the square of the eccentricity."""
        radius, inverse = ELLIPSOID
        if self.crs:
            ellipsoid = pyproj_crs(self.crs, "a size on the ellipsoid").ellipsoid
            radius, inverse = ellipsoid.semi_major_metre, ellipsoid.inverse_flattening
        return radius, (2 - 1 / inverse) / inverse if inverse else 0.0

    def _zone_area(self, latitude: Array) -> Array:
        """The area from the equator to a latitude, for each radian of longitude."""
        radius, squared = self._ellipsoid()
        sine = np.sin(np.clip(latitude, -math.pi / 2, math.pi / 2))
        if squared == 0:  # A sphere.
            return np.asarray(radius**2 * sine)
        eccentricity = math.sqrt(squared)
        authalic = sine / (1 - squared * sine**2) + np.arctanh(eccentricity * sine) / eccentricity
        return np.asarray(radius**2 * (1 - squared) / 2 * authalic)

    def mismatch(self, other: "Georef", shape: tuple[int, ...]) -> str | None:
        """Check that another grid lines up with this one, to a hundredth of a cell.

        Parameters
        ----------
        other : Georef
            The other grid's georeference.
        shape : tuple of int
            The rows and columns of both.

        Returns
        -------
        str or None
            Why it does not line up, or ``None`` if it does.
        """
        corners = np.array([0, 0, 1, 1]) * shape[0] - 0.5, np.array([0, 1, 0, 1]) * shape[1] - 0.5
        ours, theirs = np.array(self.xy(*corners)), np.array(other.xy(*corners))
        tolerance = 0.01 * shortest_side(self)
        if self.crs and other.crs and not equivalent(self.crs, other.crs, theirs, tolerance):
            return "its coordinate system differs"
        if self.geographic:
            theirs[0] += self.full_turn * np.round((ours[0, 0] - theirs[0, 0]) / self.full_turn)
        shift = np.abs(ours - theirs).max()
        if shift <= tolerance:
            if self.crs and other.crs:
                x, y = ours.mean(axis=1, keepdims=True)
                warn_of_ballpark(self.crs, other.crs, x, y, shortest_side(self))
            return None
        if np.abs(ours - theirs[:, [2, 3, 0, 1]]).max() <= tolerance:
            return "its rows run the other way"
        return f"its corners lie up to {shift:g} map units away"


def shortest_side(georef: Georef) -> float:
    """The shorter side of a cell, in the unit of the map."""
    a, b, _, d, e, _ = georef.transform
    return min(math.hypot(a, d), math.hypot(b, e))
