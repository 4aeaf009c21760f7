"""Binary formats of rasters: those of GDAL, NetCDF, Zarr, NumPy and raw cells."""
