"""A data set of an experiment, made by the steps of an ordinary cohort in a folder that is then removed."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from omicstrata.catalog.simulators import RAW, TRUE_EDGES, TRUE_GENES
from omicstrata.core.contract import Cohort, Ints
from omicstrata.evaluate.logrank import Survival
from omicstrata.steps.outcomes import Outcomes
from omicstrata.steps.step import Step
from omicstrata.steps.stored import load_cohort
from omicstrata.storage import read_table
from omicstrata.tables import Table


@dataclass(frozen=True)
class Prepared:
    cohort: Cohort
    samples: np.ndarray
    classes: np.ndarray  # "" where a sample has no label
    survival: Survival | None  # the headline endpoint
    informative: list[str] | None  # this and the edges are known to some simulators
    edges: Table | None

    def with_views(self, names: Sequence[str]) -> tuple[Cohort, Ints]:
        """The samples that have any of these views, and their positions."""
        part = Cohort(tuple(view for view in self.cohort.views if view.name in names), len(self.samples))
        rows = np.flatnonzero(part.n_views())
        return part.subset(rows), rows


def prepare(step: Step, cohort: str, orders: Sequence[Mapping[str, Any]], draw: int) -> Prepared:
    with TemporaryDirectory(prefix="omicstrata-") as name:
        folder = Path(name)
        *steps, last = (_step(step, order, folder, draw) for order in orders)
        for each in steps:
            _run_quietly(each)
            for sentence in each.said:
                if (line := f"{sentence} (cohort {cohort})") not in step.said:
                    step.say(line)
        outcomes = Outcomes.load(last)
        views, samples = load_cohort(folder, [each.name for each in steps if each.rule == "preprocess"])
        rows = outcomes.rows(samples.tolist())
        classes = np.array([label or "" for label in outcomes.labels or [""] * len(outcomes.samples)])
        survival = next((survival[rows] for survival in outcomes.survivals.values()), None)
        genes, edges = (folder / "raw" / file for file in (TRUE_GENES, TRUE_EDGES))
        if not genes.exists():
            return Prepared(views, samples, classes[rows], survival, None, None)
        informative = read_table(genes)["feature"].tolist()
        return Prepared(views, samples, classes[rows], survival, informative, read_table(edges))


def _run_quietly(step: Step) -> None:
    """The notes of hundreds of data sets would bury the job's progress."""
    logging.disable(logging.INFO)
    try:
        import_module(f"omicstrata.steps.{step.rule}").run(step)
    finally:
        logging.disable(logging.NOTSET)


def _step(step: Step, order: Mapping[str, Any], folder: Path, draw: int) -> Step:
    """It shares the job's list of downloads. A draw is what the seed that much higher simulates."""
    settings = dict(order["settings"])
    if order["rule"] == "simulate":
        settings["seed"] += draw
    paths = {
        file: path or str(folder / "raw" / file.removeprefix(RAW)) for file, path in order["paths"].items()
    }
    return replace(
        step, **{**order, "settings": settings, "paths": paths}, folder=folder, written=[], said=[]
    )
