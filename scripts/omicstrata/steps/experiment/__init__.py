"""A share of an experiment: all of its fits to some data sets, in one process."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from omicstrata.errors import InputError
from omicstrata.steps.experiment import scoring
from omicstrata.steps.experiment.fitting import Fit, Fitter
from omicstrata.steps.experiment.prepared import Prepared, prepare
from omicstrata.steps.step import Step, log
from omicstrata.tables import Table, concat


def run(step: Step) -> None:
    settings = step.settings
    tables: dict[str, list[Table]] = defaultdict(list)
    for position, (work, orders) in enumerate(zip(settings["data"], step.hints["orders"], strict=True), 1):
        log.info("Data set %d of %d: %s", position, len(settings["data"]), work["cases"][0]["label"])
        for draw in work["draws"]:
            try:
                data = prepare(step, work["cohort"], orders, draw)
            except InputError as error:
                raise InputError(f"cohort {work['cohort']}: {error}") from None
            for repeat in range(work["repeats"]):
                fitter = Fitter(data, settings["seed"], repeat, step.threads, settings["choose_k_by"])
                for case in work["cases"]:
                    for name, method, table in _case(settings, case, fitter, first=draw == repeat == 0):
                        place = {"case": case["label"], "method": method, "draw": draw, "repeat": repeat}
                        if n := len(next(iter(table.values()), ())):
                            tables[name].append({**{key: [v] * n for key, v in place.items()}, **table})
    for name, parts in tables.items():
        step.write(f"{settings['folder']}/{name}", concat(parts))
    step.write(f"{settings['folder']}/tables", {"name": list(tables)})


def _case(
    settings: Mapping[str, Any], case: Mapping[str, Any], fitter: Fitter, *, first: bool
) -> Iterator[tuple[str, str, Table]]:
    """Rows to store, with the name of their table and of their run."""
    data, shown = fitter.data, {figure for figure, some in settings["show"].items() if case["label"] in some}
    ks = [_n_classes(data)] if case["k"] == "labels" else case["k"]
    fits: dict[str, Fit] = {}
    for name, own in case["runs"]:
        fit = fits[name] = fitter.fit(own, ks, fits.get(settings["tuned_by"].get(name)))
        metrics = scoring.measure(fit, data, settings["class_groups"], settings["seed"])
        yield "fits", name, {"metric": list(metrics), "value": list(metrics.values())}
        if fit.failure:
            yield "failures", name, {"reason": [fit.failure]}
        elif first:
            yield "assignments", name, scoring.assignments(fit, data)
        if "edges" in shown:
            yield "edges", name, scoring.class_edges(fit, data)
    if "edges" in shown and data.edges and data.informative:
        yield "true_edges", "", data.edges
        if first:
            yield "informative_genes", "", {"feature": data.informative}
    if first and "surfaces" in shown:
        yield "surfaces", settings["baseline"], scoring.surface(fits[settings["baseline"]])
    if first and "heatmap" in shown:
        yield "profiles", "", scoring.profiles(data, settings["heatmap_features"])


def _n_classes(data: Prepared) -> int:
    return len(np.setdiff1d(data.classes, [""]))
