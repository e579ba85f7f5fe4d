"""A cohort's stored results, as its pages need them."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from omicstrata.core.contract import Ints
from omicstrata.report.style import shorten
from omicstrata.storage import read_metadata, read_table
from omicstrata.tables import Table, take

Row = dict[str, Any]


def where(table: Table, **values: Any) -> Table:
    """The rows that have these values. A table that was not written is empty, and stays so."""
    if not table:
        return table
    return take(table, np.all([table[name] == value for name, value in values.items()], axis=0))


def rows(table: Table) -> list[Row]:
    return [dict(zip(table, cells, strict=True)) for cells in zip(*table.values(), strict=True)]


def distinct(column: Any) -> list[Any]:
    """In the order of first appearance."""
    return list(dict.fromkeys(column))


def spread(n: int, most: int) -> Ints:
    """At most `most` positions below n, evenly spaced."""
    return np.linspace(0, n - 1, min(n, most)).round().astype(int)


def locate(wanted: Iterable[str], among: Iterable[str]) -> Ints:
    """The position of each id, or -1."""
    position = {id: i for i, id in enumerate(among)}
    return np.array([position.get(id, -1) for id in wanted], int)


@dataclass
class Results:
    name: str
    folder: Path
    files: Collection[str]  # those of the current jobs; the folder may also hold leftovers of other settings
    settings: Mapping[str, Any]  # the cohort's
    seed: int
    partitions: Mapping[str, Sequence[str]] = field(default_factory=dict)  # their names, by run
    said: Sequence[str] = ()  # by the jobs, for the run's closing lines
    _tables: dict[str, Table] = field(default_factory=dict)

    def has(self, name: str) -> bool:
        return f"{name}.parquet" in self.files

    def path(self, name: str) -> Path:
        return self.folder / f"{name}.parquet"

    def table(self, name: str) -> Table:
        if name not in self._tables:
            self._tables[name] = read_table(self.path(name)) if self.has(name) else {}
        return self._tables[name]

    def about(self, name: str) -> Mapping[str, Any]:
        return read_metadata(self.path(name)) if self.has(name) else {}

    def found(self, name: str, **values: Any) -> list[Row]:
        """Rows of a table of the findings."""
        table = self.table(f"findings/{name}")
        return rows(where(table, **values) if values else table)

    @cached_property
    def _evaluated(self) -> Mapping[str, Any]:
        return self.about("metrics")

    @property
    def method(self) -> str:
        """The name of the reported run."""
        return self._evaluated["reported"]["method"]

    @property
    def k(self) -> int:
        return self._evaluated["reported"]["k"]

    @property
    def endpoints(self) -> list[str]:
        return self._evaluated["reported"]["endpoints"]

    def suffix(self, endpoint: str) -> str:
        """Of an endpoint's metrics."""
        return "" if endpoint == self.endpoints[0] else f":{endpoint}"

    @property
    def classified(self) -> bool:
        return "model_from" in self.settings

    @property
    def runs(self) -> Mapping[str, Mapping[str, Any]]:
        return {} if self.classified else self.settings["methods"]

    @property
    def views(self) -> list[str]:
        """Those that the reported subtypes rest on."""
        if self.classified:
            return self.table(f"methods/{self.method}/views")["view"].tolist()
        return self.runs[self.method]["views"]

    @property
    def warnings(self) -> list[str]:
        """Those about the subtypes first."""
        said = distinct([*self._evaluated["reported"]["warnings"], *self.said])
        return [line.removeprefix("Warning: ") for line in said if line.startswith("Warning")]

    def ks(self, run: str) -> list[int]:
        return np.unique(where(self.table("metrics"), method=run, repeat=0)["k"]).tolist()

    def chosen_k(self, run: str) -> int:
        return int(where(self.table("metrics"), method=run, repeat=0, chosen=True)["k"][0])

    def shown_k(self, run: str) -> int:
        return self.k if run == self.method else self.chosen_k(run)

    def metrics(self, run: str | None = None, k: int | None = None) -> dict[str, float]:
        run = run or self.method
        own = where(self.table("metrics"), method=run, k=k or self.shown_k(run), repeat=0)
        return dict(zip(own["metric"], own["value"].tolist(), strict=True))

    def own(self, run: str, name: str, k: int | None = None) -> Table:
        """A table that a run wrote, by default for the k that is shown."""
        return where(self.table(f"methods/{run}/{name}"), k=k or self.shown_k(run), repeat=0)

    def labels(self, samples: Iterable[str], run: str | None = None, k: int | None = None) -> Ints:
        """Each sample's subtype, by default the reported one; 0 where it has none."""
        table = self.own(run, "assignments", k) if run else self.table("subtypes")
        return np.append(table["subtype"], 0)[locate(samples, table["sample"])]

    @property
    def samples(self) -> np.ndarray:
        return self.table("subtypes")["sample"]

    @property
    def subtypes(self) -> Ints:
        """Of `samples`; 0 is unclassified."""
        return self.table("subtypes")["subtype"]

    @property
    def sizes(self) -> Ints:
        """By the subtype's number, so the first counts the unclassified."""
        return np.bincount(self.subtypes, minlength=self.k + 1)

    @cached_property
    def _names(self) -> dict[int, str]:
        return {
            row["subtype"]: row["name"] for row in self.found("sizes") if row["name"] != str(row["subtype"])
        }

    def label(self, subtype: int) -> str:
        if subtype == 0:
            return "Unclassified" if self.classified else "Left out"
        return self._names.get(subtype, f"Subtype {subtype}")

    def short(self, subtype: int) -> str:
        """For figures."""
        return shorten(self.label(subtype), 18)

    def tag(self, subtype: int) -> str:
        """For where a figure has little room."""
        return shorten(self._names.get(subtype, subtype or "–"), 16)

    @cached_property
    def null_test(self) -> tuple[dict[str, float], float]:
        """Each view's own p, and the least that the reported run's test can give."""
        for run in self.about("metrics")["settings"].get("runs", ()):
            if run["name"] == self.method and self.has(name := f"null_tests/{run.get('null_test')}"):
                return {row["view"]: row["p"] for row in rows(self.table(name))}, self.about(name)["floor"]
        return {}, 0
