"""What every layer above builds on: results, runs of cells, nodata, text and safe writing."""
