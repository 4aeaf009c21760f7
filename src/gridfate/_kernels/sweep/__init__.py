"""Loops of the union-find sweep, which finds every split and merge."""
