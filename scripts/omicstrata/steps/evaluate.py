from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from omicstrata.core.seeds import generator
from omicstrata.errors import InputError
from omicstrata.evaluate import verdict
from omicstrata.evaluate.confounding import confounding, factors, survival_p
from omicstrata.evaluate.external import external_indices
from omicstrata.evaluate.logrank import Survival, logrank_metrics
from omicstrata.steps.outcomes import UNCLASSIFIED, Outcomes
from omicstrata.steps.step import Step
from omicstrata.storage import read_metadata, read_table, write_tsv
from omicstrata.tables import Table, from_rows, take

LABEL_FREE = ("silhouette", "dunn", "davies_bouldin", "pod", "stability", "n_unclassified")
CONFOUNDING = ("method", "k", "factor", "n_levels", "ami", "explained", "p", "strong", "survival_p")


@dataclass(frozen=True)
class Found:
    """One method's subtypes for one k and repeat."""

    run: Mapping[str, Any]
    k: int
    repeat: int
    chosen: bool
    rows: np.ndarray  # positions among the cohort's samples of those that have a subtype
    subtypes: np.ndarray
    assigned: Table  # its rows of `assignments`, unclassified samples included
    metrics: dict[str, float]


def run(step: Step) -> None:
    outcomes = Outcomes.load(step)
    solutions = [found for own in step.settings["runs"] for found in _solutions(step, own, outcomes)]
    reported = _reported(step, solutions)
    names = _names(step, reported)
    confounders: list[dict[str, Any]] = []
    for found in solutions:
        _compare(step, found, outcomes)
        if found is reported or (found.chosen and found.repeat == 0):
            _adjust(found, outcomes)
            rows = _confounders(step, found, outcomes, with_survival=found is reported)
            confounders += [{"method": found.run["name"], "k": found.k, **row} for row in rows]
            if found is reported:
                warnings = verdict.warnings(found.metrics, rows)
    step.write("confounding", from_rows(confounders, CONFOUNDING), tsv=True)

    metrics = [
        {
            "method": found.run["name"],
            "k": found.k,
            "repeat": found.repeat,
            "chosen": found.chosen,
            "metric": name,
            "value": float(value),
        }
        for found in solutions
        for name, value in found.metrics.items()
        if np.isfinite(value)
    ]
    about = {
        "method": reported.run["name"],
        "k": reported.k,
        "names": [names.get(str(number), str(number)) for number in range(1, reported.k + 1)],
        "endpoints": list(outcomes.survivals),
        "warnings": warnings,
    }
    step.write("metrics", from_rows(metrics), reported=about, notes=outcomes.notes)
    _write_subtypes(step, reported, outcomes, about["names"] if names else [])
    sizes = np.bincount(reported.subtypes, minlength=reported.k + 1)[1:].tolist()
    headline = verdict.headline(
        reported.run["name"], sizes, reported.metrics, _null_test(step, reported.run)[1]
    )
    for sentence in [*warnings, headline]:
        step.say(sentence)


def _solutions(step: Step, run: Mapping[str, Any], outcomes: Outcomes) -> Iterator[Found]:
    folder = step.folder / "methods" / run["name"]
    assignments, scores = read_table(folder / "assignments.parquet"), read_table(folder / "scores.parquet")
    assignments["row"] = np.array(outcomes.rows(assignments["sample"]))
    null_p = _null_test(step, run)[0]
    for repeat, k in np.unique(np.column_stack([assignments["repeat"], assignments["k"]]), axis=0).tolist():
        every, scored = (take(t, (t["k"] == k) & (t["repeat"] == repeat)) for t in (assignments, scores))
        own = take(every, every["subtype"] != UNCLASSIFIED)
        metrics = {
            "n_samples": len(own["sample"]),
            "min_subtype_size": np.bincount(own["subtype"], minlength=k + 1)[1:].min(),
            **{
                name: value
                for name, value in zip(scored["score"], scored["value"], strict=True)
                if name in LABEL_FREE
            },
            "null_p": null_p,
        }
        metrics = {name: value for name, value in metrics.items() if not np.isnan(value)}
        yield Found(run, k, repeat, bool(every["chosen"][0]), own["row"], own["subtype"], every, metrics)


def _null_test(step: Step, run: Mapping[str, Any]) -> tuple[float, float]:
    """Its p, and the least p that it can give. A classified cohort has none."""
    if "null_test" not in run:
        return np.nan, 0
    path = step.folder / "null_tests" / f"{run['null_test']}.parquet"
    return read_table(path)["p"][0], read_metadata(path)["floor"]


def _compare(step: Step, found: Found, outcomes: Outcomes) -> None:
    if outcomes.labels:
        classes = np.array([label or "" for label in outcomes.labels])[found.rows]
        if np.count_nonzero(known := classes != "") > 1:
            found.metrics.update(external_indices(found.subtypes[known], classes[known]))
            found.metrics["n_labelled"] = known.sum()
    for suffix, survival in _endpoints(found, outcomes):
        metrics = logrank_metrics(survival, found.subtypes, generator(step.settings["seed"], "log-rank"))
        found.metrics.update({name + suffix: value for name, value in metrics.items()})


def _adjust(found: Found, outcomes: Outcomes) -> None:
    """What the subtypes add to the covariates."""
    covariates, strata = ([v[found.rows] for v in some] for some in (outcomes.covariates, outcomes.strata))
    for suffix, survival in _endpoints(found, outcomes) if covariates or strata else ():
        from omicstrata.evaluate.cox import cox_model  # only a clinical table brings in lifelines

        model = cox_model(survival, found.subtypes, covariates, strata)
        if not model.status:
            found.metrics.update(
                {f"cox_lrt_p{suffix}": model.lrt_p, f"c_index_gain{suffix}": model.c_index_gain}
            )


def _endpoints(found: Found, outcomes: Outcomes) -> Iterator[tuple[str, Survival]]:
    """With the suffix of their metrics."""
    for position, (name, survival) in enumerate(outcomes.survivals.items()):
        yield f":{name}" if position else "", survival[found.rows]


def _confounders(
    step: Step, found: Found, outcomes: Outcomes, *, with_survival: bool
) -> list[dict[str, Any]]:
    levels = factors(outcomes.columns, outcomes.samples, found.run["views"])
    for name, cells in outcomes.confounders.items():
        levels[name] = np.array([cell or "" for cell in cells], object)
    levels = {name: own[found.rows] for name, own in levels.items()}
    ps = {}
    if with_survival and outcomes.survivals:
        _, headline = next(_endpoints(found, outcomes))
        ps = {name: survival_p(own, headline) for name, own in levels.items()}
    return confounding(found.subtypes, levels, ps, generator(step.settings["seed"], "confounding"))


def _reported(step: Step, solutions: list[Found]) -> Found:
    final = step.settings.get("final", {})
    method = final.get("method", step.settings["runs"][0]["name"])
    own = [found for found in solutions if found.run["name"] == method and found.repeat == 0]
    for found in own:
        if found.k == final["k"] if "k" in final else found.chosen:
            return found
    raise InputError(
        f"`final` asks for k = {final['k']}, but {method} has solutions for {[f.k for f in own]} only"
    )


def _names(step: Step, found: Found) -> dict[str, str]:
    """By number. A classifier brings those of its training cohort."""
    names = step.settings.get("subtype_names", {})
    if extra := [number for number in names if int(number) > found.k]:
        raise InputError(
            f"`subtype_names` names subtype {extra[0]}, but {found.k} are reported; set k in `final`"
        )
    path = step.folder / "methods" / found.run["name"] / "assignments.parquet"
    return read_metadata(path).get("subtype_names", {}) | names


def _write_subtypes(step: Step, found: Found, outcomes: Outcomes, names: list[str]) -> None:
    ids, subtypes = found.assigned["sample"], found.assigned["subtype"]
    n_views: Counter[str] = Counter(outcomes.columns["sample"])
    table = {
        "sample": ids,
        "subtype": subtypes,
        "confidence": found.assigned["confidence"].round(4),
        "n_views": [n_views[id] for id in ids],
    }
    if names:
        table["subtype_name"] = np.array(["unclassified", *names], object)[subtypes]
    step.write("subtypes", table)
    spelled = ["unclassified" if subtype == UNCLASSIFIED else subtype for subtype in subtypes.tolist()]
    write_tsv(step.claim("subtypes.tsv"), table | {"subtype": spelled})
