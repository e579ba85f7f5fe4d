import numpy as np

from omicstrata.steps.step import Step
from omicstrata.storage import read_table
from omicstrata.tables import Table, concat

COLUMNS = {
    "cohort": object,
    "method": object,
    "k": int,
    "repeat": int,
    "chosen": bool,
    "metric": object,
    "value": float,
}


def run(step: Step) -> None:
    left_out = step.hints["left_out"]
    tables: list[Table] = [{name: np.empty(0, kind) for name, kind in COLUMNS.items()}]
    for cohort in step.settings["cohorts"]:
        if cohort not in left_out:
            metrics = read_table(step.folder / cohort / "metrics.parquet")
            tables.append({"cohort": np.full(len(metrics["k"]), cohort, object), **metrics})
    step.write("summary", concat(tables), tsv=True, left_out=left_out)
