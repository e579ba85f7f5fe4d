"""Write and read the files that steps hand to each other."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from omicstrata.core.contract import Cohort, Ints, Partitions, View
from omicstrata.inputs.matrix import Matrix, load_matrix
from omicstrata.preprocess.state import State
from omicstrata.steps.step import Step
from omicstrata.storage import read_metadata, read_table
from omicstrata.tables import concat, take


@dataclass(frozen=True)
class Selected:
    """A view as read, and its selected samples in the order of their cohort-wide ids."""

    matrix: Matrix
    rows: Ints
    samples: list[str]
    sex: list[str]
    batches: list[str]


def load_selected(folder: Path, view: str) -> Selected:
    table = read_table(folder / "samples.parquet")
    table = take(table, (table["view"] == view) & table["kept"])
    table = take(table, np.argsort(table["sample"]))
    matrix = load_matrix(folder / "inputs" / f"{view}.parquet")
    position = {id: i for i, id in enumerate(matrix.samples)}
    rows = np.array([position[id] for id in table["input_id"]])
    return Selected(matrix, rows, *(table[name].tolist() for name in ("sample", "sex", "batch")))


def load_state(folder: Path, view: str) -> State:
    path = folder / "views" / f"{view}.features.parquet"
    return State.restore(read_metadata(path)["recipe"], read_table(path))


def load_cohort(folder: Path, names: Sequence[str]) -> tuple[Cohort, np.ndarray]:
    """Preprocessed views, and the ids of the samples that have any of them."""
    matrices = {name: load_matrix(folder / "views" / f"{name}.parquet") for name in names}
    samples = sorted({sample for matrix in matrices.values() for sample in matrix.samples})
    position = {sample: i for i, sample in enumerate(samples)}
    views = []
    for name, matrix in matrices.items():
        about = read_metadata(folder / "views" / f"{name}.parquet")
        rows = np.array([position[sample] for sample in matrix.samples])
        views.append(View(name, matrix.values, rows, matrix.features, about["kind"]))
    return Cohort(tuple(views), len(samples)), np.array(samples, object)


def candidates(step: Step) -> list[int]:
    ks = step.settings["k"]
    return [read_metadata(step.folder / "samples.parquet")["n_classes"]] if ks == "labels" else ks


def save_partitions(step: Step, repeats: Sequence[Partitions], samples: Sequence[str]) -> None:
    """A row for each partition, its `labels` in the order of the metadata's `samples`."""
    rows = [
        {
            "repeat": np.full(len(made.serves), repeat),
            "serves": np.asarray(made.serves),
            "labels": made.labels,
        }
        for repeat, made in enumerate(repeats)
    ]
    tables = [list(made.tables) for made in repeats]
    step.write(f"partitions/{step.name}", concat(rows), samples=list(samples), tables=tables)
    for repeat, made in enumerate(repeats):
        for name, table in made.tables.items():
            step.write(f"partitions/{step.name}.{name}.{repeat}", table)


def load_partitions(folder: Path, name: str) -> Iterator[Partitions]:
    """Those of each repeat in turn."""
    path = folder / "partitions" / f"{name}.parquet"
    every, metadata = read_table(path), read_metadata(path)
    for repeat, names in enumerate(metadata["tables"]):
        rows = take(every, every["repeat"] == repeat)
        tables = {table: read_table(path.with_name(f"{name}.{table}.{repeat}.parquet")) for table in names}
        yield Partitions(rows["labels"].reshape(-1, len(metadata["samples"])), rows["serves"], tables)
