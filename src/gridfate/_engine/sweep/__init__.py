"""Connected components ("pieces") at every threshold, from one union-find sweep.

A cell's *key* is its time as an integer (see `Scale`), and cells appear in order of key. Each
descends to a local minimum, whose *basin* it is in. A *link* is a saddle cell between two basins,
and a *neck* is the cell at which two pieces merge. *Framed* arrays are flat, with a border (see
`Frame`).
"""
