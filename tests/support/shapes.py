"""Shapes on a map of 1 m cells."""

import geopandas

import gridfate as gf

CRS = "EPSG:32632"
MAP = gf.io.Georef((1, 0, 5e5, 0, -1, 5e6), CRS)


def frame(*shapes, **columns):
    """Shapes that are given with x as the column and y as the row, from the map's corner."""
    own = geopandas.GeoSeries.from_wkt(shapes, crs=CRS)
    placed = own.affine_transform([1, 0, 0, 0, -1, 0, 0, 0, 1, 5e5, 5e6, 0])
    return geopandas.GeoDataFrame(columns, geometry=placed)
