"""Which samples take part. The functions work on a table with a row for every input column of every view."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from omicstrata.errors import InputError
from omicstrata.inputs.cells import examples
from omicstrata.inputs.clinical import Clinical
from omicstrata.inputs.ids import match, patient_of, require_overlap
from omicstrata.tables import Table

_BOOLEANS = {True: ("true", "yes", "on", "1"), False: ("false", "no", "off", "0")}


def kept_samples(table: Table, view: str | None = None) -> list[str]:
    rows = (table["reason"] == "") & (True if view is None else table["view"] == view)
    return sorted(set(table["sample"][rows]))


def drop(table: Table, reasons: Mapping[str, str], view: str | None = None) -> None:
    """Give the kept columns of some samples a reason, in one view or in all."""
    for row in np.flatnonzero((table["reason"] == "") & (True if view is None else table["view"] == view)):
        table["reason"][row] = reasons.get(table["sample"][row], "")


def lookup(samples: Sequence[str], ids: Sequence[str], values: Sequence[Any]) -> list[Any]:
    """Each sample's value in a table with these `ids`, or None."""
    return [None if row is None else values[row] for row in match(samples, ids)]


def require_connected(views: Mapping[str, Sequence[str]]) -> None:
    """Every view must share patients with the others, be it through a third."""
    waiting = sorted(views, key=lambda name: -len(views[name]))
    joined = [waiting.pop(0)]
    samples = set(views[joined[0]])
    while waiting:
        name = max(waiting, key=lambda name: len(samples.intersection(views[name])) / len(views[name]))
        require_overlap(f"the views {name}", views[name], " + ".join(joined), sorted(samples))
        waiting.remove(name)
        joined.append(name)
        samples.update(views[name])


def listed(samples: Sequence[str], ids: Sequence[object]) -> tuple[list[str], list[str]]:
    """The samples that `ids` name in any spelling, and the ids that name none."""
    names = list(dict.fromkeys(patient_of(str(id)) for id in ids))
    rows = match(names, samples)
    return [samples[row] for row in rows if row is not None], [
        n for n, row in zip(names, rows, strict=True) if row is None
    ]


def failing(samples: Sequence[str], clinical: Clinical, column: str, wanted: Sequence[Any]) -> dict[str, str]:
    """Why each sample fails `where`. Letter case and the spelling of numbers do not matter."""
    cells = clinical.column(column)
    present = set(map(_plain, filter(None, cells)))
    allowed: set[str] = set()
    for value in wanted:
        spellings = _BOOLEANS[value] if isinstance(value, bool) else (_plain(value),)
        if present.isdisjoint(spellings) and len(wanted) == 1:
            raise InputError(
                f"{clinical.path}: no patient has {column} = {value!r}, which `where` asks for; "
                f"the column holds {examples(sorted(set(filter(None, cells))), 6)}"
            )
        allowed.update(spellings)
    return {
        sample: f"{column} is {'unknown' if cell is None else repr(cell)}, which `where` does not keep"
        for sample, cell in zip(samples, lookup(samples, clinical.ids, cells), strict=True)
        if cell is None or _plain(cell) not in allowed
    }


def with_too_few_views(table: Table, min_views: int) -> dict[str, str]:
    counts = Counter(table["sample"][table["reason"] == ""])
    return {
        id: f"has {count} of the {min_views} views that `min_views` asks for"
        for id, count in counts.items()
        if count < min_views
    }


def _plain(value: object) -> str:
    text = str(value).strip().casefold()
    try:
        return f"{float(text):.12g}"
    except ValueError:
        return text
