"""From heights to flow directions, and from those to basins, streams and gauges."""
