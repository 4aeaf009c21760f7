"""The report of ``gridfate connect``, in words and as facts."""

from typing import Any

import numpy as np

import gridfate as gf
from gridfate import io
from gridfate.cli import summary
from gridfate.cli.columns import columns_of, extended, table_of
from gridfate.cli.job import Job
from gridfate.cli.sizes import Sizes
from gridfate.errors import distance_words, percent, plural, warn
from gridfate.grid import Array, finite

QUICK = 2_000_000  # Patches times links, within groups, whose importance takes about a second.


class PatchReport:
    """Each answer adds its lines and facts to the job's report, so they are asked in that order."""

    def __init__(self, job: Job, patches: gf.Patches, sizes: Sizes, is_projected: bool) -> None:
        self.job, self.patches, self._sizes = job, patches, sizes
        self.graphs: list[gf.PatchGraph] = []  # The shortest first.
        self.pair: tuple[int, int] | None = None
        self.ranked = False
        self._is_projected = is_projected
        self._unit = "m" if sizes.in_metres else "map units" if sizes.known else "cells"
        if patches.straight:
            job.assumed.insert(0, "straight lines from edge to edge")
        else:
            unit = "metres" if sizes.in_metres else self._unit
            way = f"a way costs {unit} times cost" if patches.weighted else "ways go round walls"
            job.assumed.insert(0, f"{way}, from centre to centre")
        job.facts |= {"patch_count": patches.count, "unit": self._unit}

    @property
    def graph(self) -> gf.PatchGraph | None:
        """That of the longest distance, which files and pictures show."""
        return self.graphs[-1] if self.graphs else None

    def _named(self, a: int, b: int) -> str:
        return f"patches {self.patches.names[a - 1]} and {self.patches.names[b - 1]}"

    def _ids(self, a: int, b: int) -> dict[str, Any]:
        ids = self.patches.ids
        return (
            {}
            if ids is None
            else dict(zip(("id_a", "id_b"), ids[[a - 1, b - 1]].tolist(), strict=True))
        )

    def length(self, distance: float) -> str:
        return distance_words(self._unit, self.patches.weighted, distance)

    def figure(self, distance: float) -> str:
        return self.length(distance).removeprefix("a cost of ")

    def area(self, size: float) -> str:
        return self._sizes.area(size) if self._sizes.known else plural(round(size), "cell")

    def answer_corridor(self, pair: tuple[int, int]) -> None:
        self.pair, link = pair, self.patches.link(*pair)
        distance = float(link["distance"][0]) if len(link) else None
        self.job.facts["corridor"] = {"a": pair[0], "b": pair[1], "distance": distance}
        self.job.facts["corridor"] |= self._ids(*pair)
        ends = self._named(*pair)
        self.job.lines.append(
            f"No way joins {ends}."
            if distance is None
            else f"The best way between {ends} takes {self.length(distance)}."
        )

    def answer_within(
        self, distances: list[float], probability: float, at: float | None, direct: bool
    ) -> None:
        job = self.job
        for within in distances:
            graph = self.patches.graph(within, probability=probability, at=at, direct=direct)
            self.graphs.append(graph)
            job.facts |= {"within": within, "probability": probability, "at": at or within}
            job.facts |= {"direct": direct, "group_count": graph.count}
            job.facts["link_count"] = len(graph.links)
            job.lines.append(f"{plural(graph.count, 'group')} within {self.length(within)}.")
        length = self.length(at or within) if at or len(distances) == 1 else "each distance"
        job.assumed.insert(1, f"the probability of crossing is {probability:g} at {length}")
        if direct:
            job.assumed.insert(2, "links that cross a third patch are left out")

    def answer_merging(self) -> None:
        job, patches, tree = self.job, self.patches, self.patches.tree
        final, area = patches.count - len(tree), float(patches.patches["area"].sum())
        job.facts |= {"merge_distance": patches.merge_distance, "final_count": final}
        job.facts |= {"habitat_area": area, "landscape_area": patches.landscape_area}
        last = self.length(tree["distance"].max(initial=0))
        if patches.count < 2:
            job.lines.append(f"There is {'only one' if patches.count else 'no'} patch.")
        elif final == 1:
            job.lines.append(f"All one group at {last}.")
        else:
            job.lines.append(
                f"Never one group: {final:,} remain from {last} on, kept apart by walls or nodata."
            )
        job.facts["last_gap"] = self._last_gap() if len(tree) else None
        links = f", with {plural(len(self.graph.links), 'link')}" if self.graph else ""
        if patches.count:
            count = "1 patch" if patches.count == 1 else f"{patches.count:,} patches"
            job.lines.append(f"{count} of {self.area(area)} in all{links}.")

    def _last_gap(self) -> dict[str, Any]:
        link, georef = self.patches.tree[-1:], self.patches.georef
        [line] = self.patches.lines(link)
        middle = (line[len(line) // 2] + line[(len(line) - 1) // 2]) / 2
        gap = io.records(link[["a", "b", "distance"]])[0]
        gap["row"], gap["col"] = np.floor(middle + 0.5).astype(int).tolist()
        if georef:
            gap["x"], gap["y"] = map(float, georef.xy(*middle))
        row = np.array([tuple(gap.values())], [(name, type(value)) for name, value in gap.items()])
        places = " or ".join(f"{k} {v[0]}" for k, v in self._place_columns(row).items())
        self.job.lines.append(
            f"The last gap is between {self._named(gap['a'], gap['b'])}, at {places}."
        )
        return gap | self._ids(gap["a"], gap["b"])

    def _place_columns(self, rows: Array) -> dict[str, list[str]]:
        """Nobody knows the coordinates of a projection that was made for the run."""
        columns = summary.place_columns(rows, self.patches.georef)
        if self._is_projected:
            lon, lat = self._lonlat(rows).values()
            del columns["x,y"]
            columns["lon,lat"] = [f"{x:.5f},{y:.5f}" for x, y in zip(lon, lat, strict=True)]
        return columns

    def _lonlat(self, rows: Array) -> dict[str, Array]:
        assert self.patches.georef
        lon, lat = self.patches.georef.lonlat(rows["x"], rows["y"])
        return {"lon": lon, "lat": lat}

    def answer_indices(self, *, truncated: bool) -> None:
        """`truncated` says that links end at the very length that the probability is for."""
        job, rows = self.job, [self._indices(graph) for graph in self.graphs]
        job.facts |= rows[-1]
        if len(rows) > 1:
            job.facts["distances"] = [row | {"within": finite(row["within"])} for row in rows]
        for row in (row for row in rows if row["pc"] is not None):
            line = f"PC {row['pc']:.4g}, ECA {self.area(row['eca'])}, IIC {row['iic']:.4g}"
            within = f"Within {self.length(row['within'])}: " if len(rows) > 1 else ""
            job.lines.append(
                f"{within}{line}, in a landscape of {self.area(self.patches.landscape_area)}."
            )
        if truncated and not self.graphs[0].complete and rows[0]["pc"] is not None:
            job.later_lines.append(
                "Longer links count for nothing, which lowers PC and ECA. For a median dispersal "
                "of D, pass --at D and a --within of several times D."
            )

    def _indices(self, graph: gf.PatchGraph) -> dict[str, Any]:
        """A graph that is too large for them still has its groups and links."""
        row = {"within": graph.within, "group_count": graph.count, "link_count": len(graph.links)}
        try:
            return row | {"pc": graph.pc, "eca": graph.eca, "iic": graph.iic}
        except gf.InputError as error:
            warn("PC, ECA and IIC are left out: ", *error.parts)
            return row | dict.fromkeys(("pc", "eca", "iic"))

    def is_small(self) -> bool:
        """Whether importance is quick enough to give unasked."""
        assert self.graph
        groups = self.patches.groups_at(self.graph.within)
        return bool(np.bincount(groups)[groups[self.graph.links["a"] - 1]].sum() <= QUICK)

    def answer_importance(self, needed: bool) -> None:
        """Unless it is `needed`, a graph that is too large for it gets only a warning."""
        assert self.graph
        try:
            self.ranked = len(self.graph.importance) > 0
        except gf.InputError as error:
            if needed:
                raise
            warn("the patches are not ranked: ", *error.parts)

    def table(self) -> Array:
        """With several distances, each has columns of its own, named after it."""
        rows = io.patch_table(self.graph or self.patches, importance=self.ranked)
        columns = self._lonlat(rows) if self._is_projected else {}
        for graph in self.graphs if len(self.graphs) > 1 else ():
            own = io.patch_table(graph, importance=self.ranked)
            names = ("group", "dpc", "connector") if self.ranked else ("group",)
            columns |= {f"{name}_{graph.within:.15g}": own[name] for name in names}
        return extended(rows, columns)

    def link_table(self) -> Array:
        return io.patch_link_table(self.graph or self.patches, importance=self.ranked)

    def list_patches(self) -> None:
        """The patches that matter most or, if that is not known, the largest."""
        rows = self.table()
        chosen = np.argsort(-rows["dpc" if self.ranked else "area"], kind="stable")
        main = rows[chosen[: summary.MAIN_ROWS]]
        self.job.facts["main_patches"] = io.records(main)
        if not len(main):
            return
        main["row"], main["col"] = self.patches.middles[main["patch"] - 1].T  # As x and y are.
        columns = {"patch": self.names(main["patch"])} | self._place_columns(main)
        columns["area"] = list(map(self.area, main["area"]))
        title = "The largest patches:"
        if self.graph:
            columns["group"] = list(map(str, main["group"]))
            title = "The largest patches (--importance finds those that matter most):"
        if self.ranked:
            title = "The patches that matter most, by the share of PC that is lost without each:"
            for name in ("dpc", "intra", "flux", "connector"):
                columns[name] = [f"{share:.1%}" for share in main[name]]
        self.job.tables += summary.tabulate(title, columns)

    def list_links(self) -> None:
        if not (self.graph and self.ranked):
            return
        shares = self.graph.link_importance
        chosen = np.argsort(-shares, kind="stable")[: summary.MAIN_ROWS]
        chosen = chosen[shares[chosen] > 0]
        main = table_of(columns_of(self.graph.links[chosen]) | {"dpc": shares[chosen]})
        self.job.facts["main_links"] = io.records(main)
        if len(main):
            columns = {"from": self.names(main["a"]), "to": self.names(main["b"])}
            columns["distance"] = list(map(self.figure, main["distance"]))
            columns["dpc"] = list(map(percent, main["dpc"]))
            self.job.tables += summary.tabulate("The links that matter most, likewise:", columns)

    def names(self, patches: Array) -> list[str]:
        return [self.patches.names[patch - 1] for patch in patches.tolist()]
