"""Zips and gzipped tars: read in memory within the limits, and written reproducibly."""
