from collections import Counter

import numpy as np

from omicstrata.errors import InputError
from omicstrata.inputs.annotation import read_id_list
from omicstrata.inputs.cells import examples, name_key
from omicstrata.inputs.clinical import Clinical
from omicstrata.inputs.ids import unify
from omicstrata.inputs.matrix import load_matrix
from omicstrata.preprocess.blocks import Chosen
from omicstrata.preprocess.gaps import unusable_samples
from omicstrata.preprocess.samples import (
    drop,
    failing,
    kept_samples,
    listed,
    lookup,
    require_connected,
    with_too_few_views,
)
from omicstrata.preprocess.settings import Settings
from omicstrata.steps.known import clinical_table, known_labels
from omicstrata.steps.step import Step
from omicstrata.storage import read_table, write_tsv
from omicstrata.tables import Table, concat


def run(step: Step) -> None:
    views = step.settings["views"]
    table = _input_columns(step)
    require_connected({view: kept_samples(table, view) for view in views})
    samples = kept_samples(table)
    clinical = clinical_table(step, samples)

    _drop_excluded(step, table)
    if clinical:
        drop(table, dict.fromkeys(listed(samples, clinical.redacted)[0], "the patient is redacted"))
        for column, wanted in step.settings.get("where", {}).items():
            drop(table, failing(samples, clinical, column, wanted))
    for view in views:
        _drop_unusable(step, table, view)
    drop(table, with_too_few_views(table, step.settings["min_views"]))
    for view in views:
        if not kept_samples(table, view):
            reasons = Counter(table["reason"][table["view"] == view]).most_common(3)
            raise InputError(
                f"no sample of the view {view} is left ({'; '.join(f'{n}: {why}' for why, n in reasons)}); "
                "loosen the selection, or remove the view"
            )

    table["kept"] = table["reason"] == ""
    table["sex"] = _column(table, clinical, clinical.sex() if clinical else None)
    table["batch"] = np.full(len(table["view"]), "", object)
    for view, own in views.items():
        if "batch" in own:
            rows = table["view"] == view
            table["batch"][rows] = _batches(step, table, clinical, view)[rows]
    step.write(
        "samples", table, n_classes=_count_classes(step, table), notes=clinical.notes if clinical else []
    )
    write_tsv(step.claim("samples.tsv"), {name: table[name] for name in table if name != "input_id"})


def _input_columns(step: Step) -> Table:
    """`input_id` is a sample's id in `inputs/`, and `sample` the one spelling that all views share."""
    parts = {
        view: read_table(step.folder / "inputs" / f"{view}.columns.parquet")
        for view in step.settings["views"]
    }
    spelled = unify({view: part["sample"].tolist() for view, part in parts.items()})
    return concat(
        [
            {
                "view": np.full(len(part["sample"]), view, object),
                **part,
                "sample": np.array(spelled[view], object),
                "input_id": part["sample"],
            }
            for view, part in parts.items()
        ]
    )


def _drop_excluded(step: Step, table: Table) -> None:
    ids = step.settings.get("exclude", [])
    found, absent = listed(
        sorted(set(table["sample"])), read_id_list(step.path(ids)) if isinstance(ids, str) else ids
    )
    drop(table, dict.fromkeys(found, "listed in `exclude`"))
    if absent:
        step.say(f"Warning: {len(absent)} ids in `exclude` match no sample: {examples(absent)}.")


def _drop_unusable(step: Step, table: Table, view: str) -> None:
    own = np.flatnonzero((table["view"] == view) & (table["reason"] == ""))
    if len(own):
        matrix = load_matrix(step.folder / "inputs" / f"{view}.parquet")
        position = {id: i for i, id in enumerate(matrix.samples)}
        chosen = Chosen(matrix.values, np.array([position[id] for id in table["input_id"][own]]))
        table["reason"][own] = unusable_samples(chosen, Settings.of(view, step.settings["views"][view]))


def _column(table: Table, clinical: Clinical | None, cells: list[str | None] | None) -> np.ndarray:
    samples = sorted(set(table["sample"]))
    known = (
        dict(zip(samples, lookup(samples, clinical.ids, cells), strict=True)) if clinical and cells else {}
    )
    return np.array([known.get(sample) or "" for sample in table["sample"]], object)


def _batches(step: Step, table: Table, clinical: Clinical | None, view: str) -> np.ndarray:
    name = step.settings["views"][view]["batch"]
    rows = (table["view"] == view) & table["kept"]
    if name == "file" or (name in ("plate", "site") and any(table[name][rows])):
        return table[name]
    if clinical is None or (name in ("plate", "site") and clinical.table.find([name]) is None):
        raise InputError(
            f"view {view}: `batch: {name}` needs TCGA barcodes that have a {name}; name a clinical column"
        )
    endpoints = clinical.endpoints(step.settings["outcomes"]).values()
    barred = [column for end in endpoints for column in (end.time_column, end.event_column)]
    if name_key(name) in map(name_key, [*barred, step.settings["label_column"]]):
        raise InputError(
            f"view {view}: `batch: {name}` is a label or an outcome, which must not shape the subtypes; "
            "name a column that says how the samples were measured"
        )
    return _column(table, clinical, clinical.column(name))


def _count_classes(step: Step, table: Table) -> int | None:
    labels = known_labels(step, kept_samples(table))
    if labels is None:
        return None
    count = len(set(labels) - {None})
    if not 2 <= count <= 100:
        path = step.settings["labels"]["path"]
        raise InputError(
            f"{path}: `k: labels` needs 2 to 100 classes, and the samples have {count}; give k as a number"
        )
    return count
