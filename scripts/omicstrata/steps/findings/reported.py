from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from omicstrata.errors import InputError
from omicstrata.inputs.cells import examples
from omicstrata.steps.outcomes import UNCLASSIFIED
from omicstrata.steps.step import Step
from omicstrata.storage import read_metadata, read_table
from omicstrata.tables import Table, take


@dataclass(frozen=True)
class Reported:
    """The reported solution. `samples`, `subtypes` and `confidence` are without the unclassified."""

    method: str
    k: int
    names: list[str]
    reference: int | None
    table: Table
    samples: np.ndarray
    subtypes: np.ndarray
    confidence: np.ndarray

    @classmethod
    def load(cls, step: Step) -> "Reported":
        about = read_metadata(step.folder / "metrics.parquet")["reported"]
        table = read_table(step.folder / "subtypes.parquet")
        own = take(table, table["subtype"] != UNCLASSIFIED)
        reference = _reference(step.settings.get("reference_subtype"), about["names"])
        method, k, names = about["method"], about["k"], about["names"]
        return cls(method, k, names, reference, table, own["sample"], own["subtype"], own["confidence"])

    def k_of(self, method: str, assignments: Table) -> int:
        """The k at which a method is shown."""
        chosen = assignments["chosen"] & (assignments["repeat"] == 0)
        return self.k if method == self.method else int(assignments["k"][chosen][0])


def write(step: Step, name: str, table: Mapping[str, Any], **metadata: Any) -> None:
    """A table without rows is left out."""
    if table and len(next(iter(table.values()))):
        step.write(f"findings/{name}", table, tsv=True, **metadata)


def labelled(table: Mapping[str, Any], **constants: Any) -> Table:
    """With leading columns that have one value."""
    n = len(next(iter(table.values())))
    kinds = {name: object if isinstance(value, str) else None for name, value in constants.items()}
    return {**{name: np.full(n, value, kinds[name]) for name, value in constants.items()}, **table}


def _reference(given: int | str | None, names: list[str]) -> int | None:
    if isinstance(given, str) and given in names:
        return names.index(given) + 1
    if given is None or (str(given).isdecimal() and 1 <= int(given) <= len(names)):
        return None if given is None else int(given)
    raise InputError(
        f"`reference_subtype` is {given!r}, but the reported subtypes are {examples(names, 12)}; "
        "give the number or the name of one"
    )
