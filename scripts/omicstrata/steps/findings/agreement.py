from itertools import combinations, pairwise
from typing import Any

import numpy as np

from omicstrata.evaluate.external import external_indices
from omicstrata.steps.findings.reported import Reported, labelled, write
from omicstrata.steps.step import Step
from omicstrata.storage import read_table
from omicstrata.tables import Table, concat, from_rows, take


def run(step: Step, reported: Reported) -> None:
    shown, neighbours, transitions = {}, [], []
    for method in step.settings["runs"]:
        table = read_table(step.folder / "methods" / method / "assignments.parquet")
        table = take(table, table["repeat"] == 0)
        solutions = {k: take(table, table["k"] == k) for k in np.unique(table["k"]).tolist()}
        k = reported.k_of(method, table)
        shown[method, k] = solutions[k]
        for k, next_k in pairwise(solutions):
            pairs = _paired(solutions[k], solutions[next_k])
            neighbours.append({"method": method, "k": k, "next_k": next_k, **_agreement(pairs)})
            counts = np.bincount(pairs @ [next_k + 1, 1])
            subtype, next_subtype = np.divmod(np.flatnonzero(counts), next_k + 1)
            moves = labelled({"next_subtype": next_subtype, "n": counts[counts > 0]}, next_k=next_k)
            transitions.append(labelled({"subtype": subtype, **moves}, method=method, k=k))
    methods = [
        {
            "method_a": a[0],
            "k_a": a[1],
            "method_b": b[0],
            "k_b": b[1],
            **_agreement(_paired(shown[a], shown[b])),
        }
        for a, b in combinations(shown, 2)
    ]
    for name, rows in (("method_agreement", methods), ("k_agreement", neighbours)):
        write(step, name, from_rows(rows) if rows else {})
    write(step, "k_transitions", concat(transitions))


def _paired(first: Table, second: Table) -> np.ndarray:
    """Both subtypes of each sample that both solutions have, (samples, 2)."""
    other = dict(zip(second["sample"], second["subtype"].tolist(), strict=True))
    pairs = zip(first["sample"], first["subtype"].tolist(), strict=True)
    return np.array([(own, other[id]) for id, own in pairs if id in other], int).reshape(-1, 2)


def _agreement(pairs: np.ndarray) -> dict[str, Any]:
    indices = external_indices(*pairs.T) if len(pairs) else {}
    return {"n": len(pairs), **{name: indices.get(name, np.nan) for name in ("ari", "nmi")}}
