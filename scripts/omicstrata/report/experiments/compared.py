"""An experiment's results, as its page reads them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from omicstrata.core.contract import Floats
from omicstrata.report.style import colour
from omicstrata.tables import Table

ALL = "all"
Row = dict[str, Any]


@dataclass(frozen=True)
class Compared:
    name: str
    settings: Mapping[str, Any]
    comparison: Mapping[tuple[str, str, str], Row]  # by metric, case and method
    overall: Sequence[Row]
    tables: Mapping[str, Table]  # as the jobs wrote them

    @property
    def runs(self) -> list[str]:
        return self.settings["runs"]

    @property
    def labels(self) -> list[str]:
        return [case["case"] for case in self.settings["cases"]]

    @property
    def metrics(self) -> list[str]:
        """Those that some fit has."""
        return list(dict.fromkeys(row["metric"] for row in self.overall))

    def colour(self, run: str) -> str:
        return colour(self.runs.index(run) + 1)

    def column(self, column: str, metric: str, labels: Sequence[str], run: str) -> Floats:
        return np.array([self.comparison.get((metric, case, run), {}).get(column, np.nan) for case in labels])

    def over(self, metric: str, cases: str = ALL) -> dict[str, Row]:
        return {
            row["method"]: row for row in self.overall if (row["metric"], row["cases"]) == (metric, cases)
        }

    def rows(self, table: str, **values: Any) -> Table:
        """The rows that have these values, or nothing."""
        if not (whole := self.tables.get(table)):
            return {}
        kept = np.flatnonzero(np.all([whole[key] == value for key, value in values.items()], axis=0))
        return {name: np.array([column[i] for i in kept]) for name, column in whole.items() if len(kept)}
