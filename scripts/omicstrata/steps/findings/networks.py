"""The subtypes' networks, for methods that have them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from omicstrata.interpret.enrichment import enrich
from omicstrata.interpret.graphml import to_graphml
from omicstrata.steps.findings.reported import Reported, labelled
from omicstrata.steps.step import Step
from omicstrata.storage import read_table
from omicstrata.tables import Table, take


def run(step: Step, reported: Reported, gene_sets: Mapping[str, Sequence[str]] | None) -> None:
    for method in step.settings["networks"]:
        folder = f"methods/{method}"
        k = reported.k_of(method, read_table(step.folder / folder / "assignments.parquet"))
        edges, biomarkers, subnetworks, means = (
            _solution(read_table(step.folder / folder / f"{name}.parquet"), k)
            for name in ("edges", "biomarkers", "subnetworks", "means")
        )
        for subtype in range(1, k + 1):
            text = to_graphml(take(edges, edges["subtype"] == subtype), biomarkers, f"subtype {subtype}")
            with step.file(f"{folder}/network.{subtype}.graphml") as path:
                path.write_text(text, encoding="utf-8")
        if gene_sets:
            table = _enrichment(subnetworks, means["feature"].tolist(), gene_sets)
            step.write(f"{folder}/subnetwork_enrichment", labelled(table, k=k), tsv=True)


def _solution(table: Table, k: int) -> Table:
    return take(table, (table["k"] == k) & (table["repeat"] == 0))


def _enrichment(subnetworks: Table, modelled: list[str], gene_sets: Mapping[str, Sequence[str]]) -> Table:
    groups = defaultdict(list)
    for subtype, number, feature in zip(
        *(subnetworks[c] for c in ("subtype", "subnetwork", "feature")), strict=True
    ):
        groups[f"{subtype} {number}"].append(feature)
    table = enrich(groups, modelled, gene_sets)
    subtypes, numbers = np.array([group.split() for group in table.pop("group")], int).reshape(-1, 2).T
    return {"subtype": subtypes, "subnetwork": numbers, **table}
