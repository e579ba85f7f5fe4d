from collections import defaultdict
from typing import Any

import numpy as np

from omicstrata.catalog import METHODS
from omicstrata.core.contract import Solution
from omicstrata.selection.driver import solve
from omicstrata.selection.shares import view_shares
from omicstrata.steps.step import Step, log
from omicstrata.steps.stored import candidates, load_cohort, load_partitions
from omicstrata.tables import Table, concat

EMBEDDING_DIMENSIONS = 10


def run(step: Step) -> None:
    settings = step.settings
    cohort, ids = load_cohort(step.folder, settings["views"])
    ks = candidates(step)
    stored = [load_partitions(step.folder, name) for name in settings["partitions"]]
    tables: dict[str, list[Table]] = defaultdict(list)
    for repeat in range(settings["repeats"]):
        log.info("Repeat %d of %d, on %d samples", repeat + 1, settings["repeats"], cohort.n_samples)
        outcome = solve(
            settings["method"],
            cohort,
            ks,
            settings["options"],
            settings["seed"],
            repeat=repeat,
            partitions=[next(repeats) for repeats in stored],
            resamples=0 if repeat else settings["resamples"],
            threads=step.threads,
        )
        clustered = cohort.subset(outcome.rows)
        for k, solution in outcome.solutions.items():
            found = {**solution.tables, **_common_tables(solution, k == outcome.k, repeat)}
            if repeat == 0:
                found["view_shares"] = view_shares(clustered, solution.labels)
            for name, table in found.items():
                tables[name].append(_labelled(table, ids[outcome.rows], k, repeat))
        if repeat == 0 and (left_out := cohort.n_samples - len(outcome.rows)):
            step.say(f"{step.name} left out the {left_out} of {cohort.n_samples} samples that lack a view.")
        if repeat == 0 and (unsolved := sorted(set(ks) - set(outcome.solutions))):
            step.say(
                f"{step.name} has no solution for k = {', '.join(map(str, unsolved))} with these samples."
            )
    metadata: dict[str, Any] = {
        "k_score": METHODS[settings["method"]].k_score,
        "n_left_out": cohort.n_samples - len(outcome.rows),
    }
    for name, parts in tables.items():
        step.write(f"methods/{step.name}/{name}", concat(parts), **metadata)


def _common_tables(solution: Solution, chosen: bool, repeat: int) -> dict[str, Table]:
    samples = np.arange(len(solution.labels))
    tables = {
        "assignments": {
            "sample": samples,
            "subtype": solution.labels,
            "confidence": np.asarray(solution.confidence, float),
            "chosen": np.full(len(samples), chosen),
        },
        "scores": {
            "chosen": np.full(len(solution.scores), chosen),
            "score": np.array(list(solution.scores), object),
            "value": np.array(list(solution.scores.values()), float),
        },
    }
    if repeat == 0:
        points = np.asarray(solution.embedding, np.float32)[:, :EMBEDDING_DIMENSIONS]
        tables["embedding"] = {"sample": samples, "coordinates": points}
    return tables


def _labelled(table: Table, ids: np.ndarray, k: int, repeat: int) -> Table:
    """With its k and repeat, ids for positions, and subtypes counted from 1."""
    n = len(next(iter(table.values())))
    first = {"sample": ids[np.asarray(table["sample"], int)]} if "sample" in table else {}
    labelled = {**first, "k": np.full(n, k), "repeat": np.full(n, repeat), **table, **first}
    if "subtype" in table:
        labelled["subtype"] = table["subtype"] + 1
    return labelled
