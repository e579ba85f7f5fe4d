"""Markers, the values of the best for a heatmap, and enrichment."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from omicstrata.core.contract import Floats, Ints
from omicstrata.errors import InputError
from omicstrata.inputs.annotation import read_probe_map
from omicstrata.inputs.cells import examples
from omicstrata.interpret.enrichment import count_matched, enrich
from omicstrata.interpret.markers import markers
from omicstrata.preprocess.batches import codes
from omicstrata.preprocess.fit import fit
from omicstrata.preprocess.settings import Settings
from omicstrata.preprocess.state import State, apply, finished, transformed
from omicstrata.steps.findings.reported import Reported, labelled, write
from omicstrata.steps.step import Step
from omicstrata.steps.stored import Selected, load_selected, load_state
from omicstrata.tables import Table, concat, from_rows, take

MOST_MARKERS = (
    25_000  # rows for each view and subtype: a whole transcriptome, or the best of an array's probes
)
HEATMAP_SAMPLES, HEATMAP_FEATURES = 1000, 30
ENRICHED_FDR, ENRICHED_EFFECT, ENRICHED_MOST = 0.05, 0.5, 250
FEW_MATCHED = 0.05  # of the measured genes and of the sets' genes alike


def run(step: Step, reported: Reported, gene_sets: Mapping[str, Sequence[str]] | None) -> list[str]:
    """Returns notes on the views that have no markers."""
    order = np.lexsort((-reported.confidence, reported.subtypes))
    shown = reported.samples[
        order[np.linspace(0, len(order) - 1, min(len(order), HEATMAP_SAMPLES)).astype(int)]
    ]
    tables: dict[str, list[Table]] = defaultdict(list)
    notes, matched = [], []
    for name in step.settings["views"]:
        try:
            found, heatmap, measured = _markers(step, name, reported, shown)
        except _NoMarkers as error:
            notes.append(f"The view {name} has no markers: {error}.")
            continue
        tables["markers"].append(labelled(take(found, found["rank"] <= MOST_MARKERS), view=name))
        tables["marker_values"].append(labelled(heatmap, view=name))
        if gene_sets:
            matched.append({"view": name, **_matched(measured, gene_sets)})
            if matched[-1]["n_matched"]:
                tables["enrichment"].append(labelled(_enrichment(found, measured, gene_sets), view=name))
    for name in ("markers", "enrichment"):
        write(step, name, concat(tables[name]))
    if tables["marker_values"]:
        step.write("findings/marker_values", concat(tables["marker_values"]), samples=shown.tolist())
    if matched:
        write(step, "matched_ids", from_rows(matched))
        if all(row["status"] for row in matched):
            best = max(matched, key=lambda row: row["n_matched"])
            step.say(f"Warning: `gene_sets` fits no view. For {best['view']}: {best['status']}")
    return notes


class _NoMarkers(Exception):
    pass


def _markers(step: Step, name: str, reported: Reported, shown: np.ndarray) -> tuple[Table, Table, list[str]]:
    view = load_selected(step.folder, name)
    subtype_of = dict(zip(reported.samples, reported.subtypes.tolist(), strict=True))
    own = np.flatnonzero([sample in subtype_of for sample in view.samples])
    subtypes = np.array([subtype_of[view.samples[i]] for i in own], int)
    if np.count_nonzero(np.bincount(subtypes) > 1) < 2:
        raise _NoMarkers("it has no two subtypes of two or more samples")
    state = _state(step, name, view)
    usable, rows, code = state.usable, view.rows[own], codes(view.batches, state.batches)[own]
    measured = state.features["feature"][usable].tolist()
    blocks = (
        finished(state, block, usable[span], code, fill=False)
        for span, block in transformed(state, view.matrix, rows, usable)
    )
    found = markers(blocks, measured, subtypes)
    if not len(found["rank"]):
        raise _NoMarkers("no feature varies among the samples that have a subtype")
    heatmap = take({column: found[column] for column in ("subtype", "feature", "direction")}, _best(found))
    row_of = dict(zip(measured, usable.tolist(), strict=True))
    heatmap["values"] = _z_scores(state, view, np.array([row_of[f] for f in heatmap["feature"]]), shown)
    return found, heatmap, measured


def _state(step: Step, name: str, view: Selected) -> State:
    """A classified cohort may be of another platform than its model, so its markers take their own preprocessing."""
    if (settings := step.settings["views"][name]) is None:
        return load_state(step.folder, name)
    probe_map = read_probe_map(step.path(settings["probe_map"])) if "probe_map" in settings else None
    batches = view.batches if "batch" in settings else None
    try:
        own = Settings.of(name, settings)
        return fit(view.matrix, own, view.rows, probe_map=probe_map, sex=view.sex, batches=batches)
    except InputError as error:
        raise _NoMarkers(error) from None


def _best(found: Table) -> list[int]:
    """Rows of each subtype's top markers, raised ones first, without a feature twice."""
    subtypes = np.unique(found["subtype"])
    quota = max(2, HEATMAP_FEATURES // len(subtypes))
    order = np.lexsort((found["rank"], found["effect"] < 0, found["fdr"] >= ENRICHED_FDR))
    best: dict[str, int] = {}
    for subtype in subtypes:
        own = order[found["subtype"][order] == subtype][: quota + len(best)]
        best |= {
            found["feature"][row]: row for row in [r for r in own if found["feature"][r] not in best][:quota]
        }
    return list(best.values())


def _z_scores(state: State, view: Selected, features: Ints, shown: np.ndarray) -> Floats:
    values = apply(state, view.matrix, view.rows, features=features, batches=view.batches, fill=False)
    scores = (values - np.nanmean(values, axis=0)) / np.nanstd(values, axis=0, dtype=float)
    position = {sample: i for i, sample in enumerate(view.samples)}
    padded = np.vstack([scores, np.full(len(features), np.nan)])
    return padded[[position.get(sample, -1) for sample in shown]].T.astype(np.float32)


def _matched(measured: list[str], gene_sets: Mapping[str, Sequence[str]]) -> dict:
    n_matched, n_measured = count_matched(measured, gene_sets)
    listed = dict.fromkeys(gene for genes in gene_sets.values() for gene in genes)
    status = ""
    if n_matched < FEW_MATCHED * min(n_measured, len(listed)):
        status = (
            f"Only {n_matched} of {n_measured} ids, such as {examples(measured[len(measured) // 2 :][:1])}, are in "
            f"the gene sets, which have ids such as {examples(list(listed)[:1])}; a `feature_map` can translate them."
        )
    return {"n_measured": n_measured, "n_matched": n_matched, "status": status}


def _enrichment(found: Table, measured: list[str], gene_sets: Mapping[str, Sequence[str]]) -> Table:
    strong = take(found, (found["fdr"] < ENRICHED_FDR) & (np.abs(found["effect"]) >= ENRICHED_EFFECT))
    groups = {}
    for subtype in np.unique(strong["subtype"]):
        for direction in ("up", "down"):
            own = (strong["subtype"] == subtype) & (strong["direction"] == direction)
            groups[f"{subtype} {direction}"] = strong["feature"][own][:ENRICHED_MOST].tolist()
    table = enrich(groups, measured, gene_sets)
    subtypes, directions = np.array([group.split() for group in table.pop("group")], object).reshape(-1, 2).T
    return {"subtype": subtypes.astype(int), "direction": directions, **table}
