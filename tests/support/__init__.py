"""Oracles and helpers that tests of several subjects share."""
