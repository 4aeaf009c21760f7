"""The report of ``gridfate connect``, in words and as facts."""

from typing import Any

import numpy as np

import gridfate as gf
from gridfate import io
from gridfate.cli import summary
from gridfate.cli.job import Job
from gridfate.cli.sizes import Sizes
from gridfate.errors import distance_words, plural, warn
from gridfate.grid import Array

QUICK = 2_000_000  # Patches times links, within groups, whose importance takes about a second.


class PatchReport:
    """Each answer adds its lines and facts to the job's report, so they are asked in that order."""

    def __init__(self, job: Job, patches: gf.Patches, sizes: Sizes) -> None:
        self.job, self.patches, self._sizes = job, patches, sizes
        self.graph: gf.PatchGraph | None = None
        self.ranked = False
        self._unit = "m" if sizes.in_metres else "map units" if sizes.known else "cells"
        if patches.straight:
            job.assumed.insert(0, "straight lines from edge to edge")
        else:
            unit = "metres" if sizes.in_metres else self._unit
            way = f"a way costs {unit} times cost" if patches.weighted else "ways go round walls"
            job.assumed.insert(0, f"{way}, from centre to centre")
        job.facts |= {"patch_count": patches.count, "unit": self._unit}

    def length(self, distance: float) -> str:
        return distance_words(self._unit, self.patches.weighted, distance)

    def _area(self, size: float) -> str:
        return self._sizes.area(size) if self._sizes.known else plural(round(size), "cell")

    def answer_corridor(self, pair: tuple[int, int]) -> None:
        link = self.patches.link(*pair)
        distance = float(link["distance"][0]) if len(link) else None
        self.job.facts["corridor"] = {"a": pair[0], "b": pair[1], "distance": distance}
        ends = f"patches {pair[0]} and {pair[1]}"
        self.job.lines.append(
            f"No way joins {ends}."
            if distance is None
            else f"The best way between {ends} takes {self.length(distance)}."
        )

    def answer_within(self, within: float, probability: float, at: float | None) -> None:
        self.graph = graph = self.patches.graph(within, probability=probability, at=at)
        self.job.facts |= {"within": within, "probability": probability, "at": at or within}
        self.job.facts |= {"group_count": graph.count, "link_count": len(graph.links)}
        self.job.lines.append(f"{plural(graph.count, 'group')} within {self.length(within)}.")
        crossing = f"the probability of crossing is {probability:g} at {self.length(at or within)}"
        self.job.assumed.insert(1, crossing)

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
            job.lines.append(f"{count} of {self._area(area)} in all{links}.")

    def _last_gap(self) -> dict[str, Any]:
        link, georef = self.patches.tree[-1:], self.patches.georef
        [line] = self.patches.lines(link)
        middle = (line[len(line) // 2] + line[(len(line) - 1) // 2]) / 2
        gap = io.records(link[["a", "b", "distance"]])[0]
        gap["row"], gap["col"] = np.floor(middle + 0.5).astype(int).tolist()
        if georef:
            gap["x"], gap["y"] = map(float, georef.xy(*middle))
        row = np.array([tuple(gap.values())], [(name, type(value)) for name, value in gap.items()])
        places = " or ".join(f"{k} {v[0]}" for k, v in summary.place_columns(row, georef).items())
        self.job.lines.append(
            f"The last gap is between patches {gap['a']} and {gap['b']}, at {places}."
        )
        return gap

    def answer_indices(self) -> None:
        """A graph that is too large for them still has its groups and links."""
        assert self.graph
        try:
            pc, eca, iic = self.graph.pc, self.graph.eca, self.graph.iic
        except gf.InputError as error:
            warn("PC, ECA and IIC are left out: ", *error.parts)
            self.job.facts |= dict.fromkeys(("pc", "eca", "iic"))
            return
        self.job.facts |= {"pc": pc, "eca": eca, "iic": iic}
        self.job.lines.append(
            f"PC {pc:.4g}, ECA {self._area(eca)}, IIC {iic:.4g}, in a landscape of "
            f"{self._area(self.patches.landscape_area)}."
        )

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
        return io.patch_table(self.graph or self.patches, importance=self.ranked)

    def list_patches(self) -> None:
        """The patches that matter most or, if that is not known, the largest."""
        rows = self.table()
        main = rows[np.argsort(-rows["dpc" if self.ranked else "area"], kind="stable")]
        main = main[: summary.MAIN_ROWS]
        self.job.facts["main_patches"] = io.records(main)
        if not len(main):
            return
        columns = {"patch": list(map(str, main["patch"]))}
        columns |= summary.place_columns(main, self.patches.georef)
        columns["area"] = list(map(self._area, main["area"]))
        title = "The largest patches:"
        if self.graph:
            columns["group"] = list(map(str, main["group"]))
            title = "The largest patches (--importance finds those that matter most):"
        if self.ranked:
            title = "The patches that matter most, by the share of PC that is lost without each:"
            for name in ("dpc", "intra", "flux", "connector"):
                columns[name] = [f"{share:.1%}" for share in main[name]]
        self.job.lines += summary.tabulate(title, columns)
