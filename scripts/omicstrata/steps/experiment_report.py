"""An experiment's tables and page, from the fits of all its jobs."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from omicstrata.catalog.metrics import metric
from omicstrata.evaluate.comparison import across_cases, within_case
from omicstrata.report.experiments.compared import ALL, Compared, Row
from omicstrata.report.experiments.page import experiment_page
from omicstrata.steps.report import publish
from omicstrata.steps.step import Step
from omicstrata.storage import read_table
from omicstrata.tables import Table, concat, from_rows

COMPARISON = ("method", "metric", "n", "mean", "sd", "sd_repeats", "p_t", "published", "source")
OVERALL = (
    *("cases", "method", "metric", "n_cases", "mean", "published", "performance_score"),
    *("n_best", "n_significant", "p_t", "p_wilcoxon"),
)


def run(step: Step) -> None:
    settings, folder = step.settings, f"experiments/{step.name}"
    tables = _gathered(step)
    cases = {case["case"]: case for case in settings["cases"]}
    place = ["case", "cohort", *settings["sweep"]]
    fits = tables["fits"]
    step.write(f"{folder}/fits", {key: [cases[case][key] for case in fits["case"]] for key in place} | fits)
    if "assignments" in tables:
        step.write(f"{folder}/assignments", tables["assignments"])
    if "failures" in tables:
        step.write(f"{folder}/failures", tables["failures"], tsv=True)
    comparison = _comparison(settings, fits)
    overall = _overall(settings, comparison)
    step.write(f"{folder}/comparison", from_rows(list(comparison.values()), [*place, *COMPARISON]), tsv=True)
    step.write(f"{folder}/overall", from_rows(overall, OVERALL), tsv=True)

    page = experiment_page(Compared(step.name, settings, comparison, overall, tables))
    inside = replace(step, folder=step.folder / folder, written=[])
    publish(inside, page, "index.html")
    step.written += [f"{folder}/{name}" for name in inside.written]
    for warning in page.warnings:
        step.say(f"Warning: {step.name}: {warning}")
    step.say(f"{step.name}: {page.lead} See {folder}/index.html.")


def _gathered(step: Step) -> dict[str, Table]:
    parts = defaultdict(list)
    for part in step.settings["parts"]:
        for name in read_table(step.folder / part / "tables.parquet")["name"]:
            parts[name].append(read_table(step.folder / part / f"{name}.parquet"))
    return {name: concat(some) for name, some in parts.items()}


def _comparison(settings: Mapping[str, Any], fits: Table) -> dict[tuple[str, str, str], Row]:
    """By metric, case and method."""
    values: dict[tuple[str, str, str], dict[tuple[int, int], float]] = defaultdict(dict)
    columns = (fits[key].tolist() for key in ("metric", "case", "method", "draw", "repeat", "value"))
    for name, case, method, draw, repeat, value in zip(*columns, strict=True):
        values[name, case, method][draw, repeat] = value
    published = {(row["metric"], row["case"], row["method"]): row for row in settings["published"]}
    rows = {}
    for name in settings["metrics"]:
        for case in settings["cases"]:
            for method in settings["runs"]:
                key = (name, case["case"], method)
                row = {**dict.fromkeys(COMPARISON, np.nan), **case, "method": method, "metric": name}
                row |= {"n": 0, "source": ""}
                if key in published:
                    row |= {"published": float(published[key]["value"]), "source": published[key]["source"]}
                if values[key]:
                    row |= within_case(values[key], values[*key[:2], settings["baseline"]], metric(name))
                if row["n"] or key in published:
                    rows[key] = row
    return rows


def _overall(settings: Mapping[str, Any], comparison: Mapping[tuple[str, str, str], Row]) -> list[Row]:
    """Over all cases and, with several cohorts, over those of each combination of swept values."""
    cases, runs = settings["cases"], settings["runs"]
    unit = "cohort" if len({case["cohort"] for case in cases}) > 1 else "case"
    groups = {ALL: cases}
    for case in cases if unit == "cohort" and settings["sweep"] else ():
        groups.setdefault(case["case"].partition(" ")[2], []).append(case)
    rows = []
    for name in settings["metrics"]:
        for group, some in groups.items():
            cells = [[comparison.get((name, case["case"], run), {}) for run in runs] for case in some]
            means, published = (
                np.array([[cell.get(column, np.nan) for cell in line] for line in cells])
                for column in ("mean", "published")
            )
            units, baseline = [case[unit] for case in some], runs.index(settings["baseline"])
            ours, theirs = (across_cases(v, units, baseline, metric(name)) for v in (means, published))
            for run, own, other in zip(runs, ours, theirs, strict=True):
                complete = other["n_cases"] == own["n_cases"]
                about = {"cases": group, "method": run, "metric": name}
                if own["n_cases"]:
                    rows.append({**about, **own, "published": other["mean"] if complete else np.nan})
    return rows
