"""What is measured of one fit, and what is kept of it for figures."""

from collections.abc import Mapping, Sequence

import numpy as np

from omicstrata.catalog.metrics import METRICS
from omicstrata.core.seeds import generator
from omicstrata.evaluate.external import external_indices
from omicstrata.evaluate.logrank import logrank_metrics
from omicstrata.evaluate.recovery import gene_selection, structural_hamming_distances
from omicstrata.steps.experiment.fitting import Fit
from omicstrata.steps.experiment.prepared import Prepared
from omicstrata.tables import Table

NO_EDGES = {name: np.empty(0, int) for name in ("subtype", "feature_a", "feature_b")}
SURFACE_AXES = ("lasso", "omega", "gamma")
INDICES = ("silhouette", "dunn", "davies_bouldin", "pod")


def measure(fit: Fit, data: Prepared, groups: Mapping[str, Sequence[str]], seed: int) -> dict[str, float]:
    """A failed fit agrees with the classes as a single cluster does, so that failing gains a method nothing."""
    solution, classes = fit.solution, data.classes[fit.rows]
    metrics = {"n_samples": len(fit.rows), "seconds": fit.seconds}
    if not fit.failure:
        metrics |= {"k": fit.k, "min_subtype_size": np.bincount(solution.labels, minlength=fit.k).min()}
        metrics |= {name: solution.scores[name] for name in INDICES}
        for name, value in solution.tuned.items():  # a value for each view is given as their mean
            if name in METRICS:
                metrics[name] = np.mean(list(value.values())) if isinstance(value, Mapping) else value
    if (known := classes != "").any():
        metrics |= external_indices(solution.labels[known], classes[known])
        metrics["true_k"] = fit.k == len(set(data.classes) - {""})
    for group, members in groups.items():
        if (inside := np.isin(classes, members)).any():
            within = external_indices(solution.labels[inside], classes[inside])
            metrics |= {f"{name}:{group}": value for name, value in within.items()}
    if data.survival:
        metrics |= logrank_metrics(data.survival[fit.rows], solution.labels, generator(seed, "log-rank"))
    if data.informative and data.edges and "biomarkers" in solution.tables:
        metrics |= gene_selection(
            solution.tables["biomarkers"], data.informative, data.cohort.views[0].features
        )
        names, positions = np.unique(classes, return_inverse=True)
        truth = list(zip(*data.edges.values(), strict=True))
        networks = [[(a, b) for owner, a, b in truth if owner == name] for name in names]
        distances = structural_hamming_distances(
            solution.tables["edges"], solution.labels, positions, networks
        )
        metrics["shd"] = float(np.mean(distances))
    return {name: float(value) for name, value in metrics.items() if np.isfinite(value)}


def assignments(fit: Fit, data: Prepared) -> Table:
    return {
        "sample": data.samples[fit.rows],
        "subtype": fit.solution.labels + 1,
        "class": data.classes[fit.rows].astype(object),
    }


def class_edges(fit: Fit, data: Prepared) -> Table:
    """For each known class, the edges of the subtype that holds most of it."""
    edges, classes = fit.solution.tables.get("edges", NO_EDGES), data.classes[fit.rows]
    table: Table = {"class": [], "feature_a": [], "feature_b": []}
    for name in sorted(set(classes) - {""}):
        own = edges["subtype"] == np.bincount(fit.solution.labels[classes == name]).argmax()
        table["class"] += [str(name)] * own.sum()
        table["feature_a"] += edges["feature_a"][own].tolist()
        table["feature_b"] += edges["feature_b"][own].tolist()
    return table


def surface(fit: Fit) -> Table:
    """The valid points of an iCluster search, at the chosen k."""
    grid = fit.solution.tables.get("grid", {})
    if not set(SURFACE_AXES) <= set(grid):
        return {}
    return {
        name: np.where(grid["valid"] | (name in SURFACE_AXES), grid[name], np.nan)
        for name in SURFACE_AXES + INDICES
    }


def profiles(data: Prepared, count: int) -> Table:
    """The first view's most variable features, standardized, as a vector for each sample."""
    view = data.cohort.views[0]
    values = view.values[:, np.argsort(-view.values.var(axis=0), kind="stable")[:count]]
    scaled = (values - values.mean(axis=0)) / np.maximum(values.std(axis=0), 1e-30)
    return {"sample": data.samples[view.rows], "values": scaled}
