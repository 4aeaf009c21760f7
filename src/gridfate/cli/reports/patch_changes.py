"""What ``gridfate connect --compare`` says of the change, and its tables of both runs."""

from collections import Counter

import numpy as np

from gridfate.cli import summary
from gridfate.cli.columns import columns_of, extended, table_of
from gridfate.cli.reports.patches import PatchReport
from gridfate.errors import percent
from gridfate.grid import Array

KEYS = ("id", "id_a", "id_b")  # A row that is gone keeps these.


class Comparison:
    """Matches the patches and links of two runs, and adds what changed to the later's report."""

    def __init__(self, before: PatchReport, now: PatchReport) -> None:
        self.before, self._now, job = before, now, now.job
        if before.graph and now.graph:
            self.changes = now.graph.changes_since(before.graph)
        else:
            self.changes = now.patches.changes_since(before.patches)
        counts = {
            "patches": Counter(self.changes.patches["change"].tolist()),
            "links": Counter(self.changes.links["change"].tolist()),
        }
        job.facts["changes"] = dict(counts)
        lines = ["", *self._indices()]
        for kind, counted in counts.items():
            listed = ", ".join(f"{n:,} {how}" for how, n in counted.most_common() if how != "same")
            lines.append(f"{kind.capitalize()}: {listed or 'no change'}.")
        job.tables[:0] = lines + self._lost_links()

    def _indices(self) -> list[str]:
        old, new = self.before.job.facts, self._now.job.facts
        if not (old.get("pc") and new.get("pc")):
            return []
        changes = {name: new[name] / old[name] - 1 for name in ("pc", "eca")}
        new["changes"] |= changes
        if max(map(abs, changes.values())) < 1e-12:
            return ["PC and ECA stay as they were."]
        eca, pc = (
            f"{'falls' if changes[name] < 0 else 'rises'} by {percent(abs(changes[name]))}"
            for name in ("eca", "pc")
        )
        return [f"ECA {eca}, or {self._now.area(abs(new['eca'] - old['eca']))}, and PC {pc}."]

    def _lost_links(self) -> list[str]:
        """Those that held most of PC, or else the shortest."""
        before, rows = self.before, self.changes.links
        hit = rows[np.isin(rows["change"], ["lost", "longer"])]
        shares = before.graph.link_importance if before.graph and before.ranked else None
        order = hit["before"] if shares is None else -shares[hit["before"]]
        main = hit[np.argsort(order, kind="stable")[: summary.MAIN_ROWS]]
        if not len(main):
            return []
        old, new = (r.graph.links if r.graph else r.patches.tree for r in (before, self._now))
        old = old[main["before"]]
        columns = {"from": before.names(old["a"]), "to": before.names(old["b"])}
        columns["was"] = list(map(before.figure, old["distance"]))
        columns["is"] = [
            "lost" if at < 0 else before.figure(new["distance"][at]) for at in main["now"]
        ]
        if shares is not None:
            columns["dpc"] = list(map(percent, shares[main["before"]]))
        numbers = "" if before.patches.ids is not None else ", by the patches' numbers before"
        return summary.tabulate(f"The main links that are lost or longer{numbers}:", columns)


def side_by_side(rows: Array, earlier: Array, changes: Array) -> Array:
    """A row for each of `changes`, with today's columns, its ``change``, and those before."""
    now, before = changes["now"], changes["before"]
    columns = {name: _taken(column, now) for name, column in columns_of(rows).items()}
    for name in set(KEYS) & set(columns) & set(earlier.dtype.names or ()):
        columns[name] = np.append(rows[name], earlier[name][before[now < 0]])
    old = {f"before_{name}": _taken(one, before) for name, one in columns_of(earlier).items()}
    return extended(table_of(columns), {"change": changes["change"]} | old)


def _taken(column: Array, which: Array) -> Array:
    """Index -1 is no value."""
    if (which >= 0).all():
        return np.asarray(column[which])
    blank = np.array([np.nan] if column.dtype.kind == "f" else [None])
    return np.asarray(np.append(column, blank)[which])
