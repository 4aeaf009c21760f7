"""Grids and tables that are written as text."""
