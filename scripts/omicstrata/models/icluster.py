"""iCluster with rough-fuzzy c-means (Mullick 2014): for each k, the best valid point of the grid."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from omicstrata.catalog.icluster import searched, switch
from omicstrata.core.contract import Cohort, Floats, Ints, Options, Partitions, Solution
from omicstrata.core.gap import gap_statistics
from omicstrata.core.indices import indices
from omicstrata.core.parallel import parallel_map
from omicstrata.errors import InputError
from omicstrata.models import icluster_search
from omicstrata.models.icluster_search import INDEX_SIGNS, Clustering, Variant, search
from omicstrata.tables import Table

MAX_SEARCHED = 1000
"""Seeds and indices look at pairs of samples, so past this many the grid is searched on a random part."""

GAP_PER_SUBTYPE = 0.04
"""What one more subtype must add to the gap, which past the true k levels off or creeps up."""


def _fit(
    variant: Variant,
    cohort: Cohort,
    ks: Sequence[int],
    options: Options,
    rng: np.random.Generator,
    partitions: Sequence[Partitions],
) -> dict[int, Solution]:
    stored = partitions[0].tables
    fits = stored["fits"]
    if (fits["n_dimensions"] < fits["min_dimensions"]).all():
        raise InputError(
            f"iCluster: a lasso of {fits['lasso'].min():.3g} or more leaves too few latent dimensions; "
            "set a lower `lasso`"
        )
    drawn = np.sort(rng.permutation(cohort.n_samples)[:MAX_SEARCHED])
    found = parallel_map(lambda k: _solve(variant, cohort, k, options, stored, drawn), ks, "Candidates for k")
    solutions = {k: solution for k, solution in zip(ks, found, strict=True) if solution}
    return _with_gaps(solutions, rng) if solutions else {}


fit_rfcm = partial(_fit, icluster_search.ROUGH_FUZZY)
fit_hcm = partial(_fit, icluster_search.HARD)
fit_fcm = partial(_fit, icluster_search.FUZZY)
fit_pcm = partial(_fit, icluster_search.POSSIBILISTIC)


def _solve(
    variant: Variant, cohort: Cohort, k: int, options: Options, stored: Mapping[str, Table], drawn: Ints
) -> Solution | None:
    fits, latent = stored["fits"], stored["latent"]
    spaces = {fit: latent["coordinates"][latent["fit"] == fit].T for fit in np.flatnonzero(fits["k"] == k)}
    gammas = searched(options, "gamma")
    values = searched(options, variant.parameter) if variant.parameter else [np.nan]
    tied = switch(options, "tied_seeds")
    searches = [search(variant, x[drawn], k, gammas, values, tied_seeds=tied) for x in spaces.values()]
    tables, seeds = zip(*searches, strict=True)
    of_row = np.repeat(list(spaces), len(gammas) * len(values))
    grid = {
        "lasso": fits["lasso"][of_row].mean(axis=1).round(12),
        **{f"lasso:{view.name}": fits["lasso"][of_row, v] for v, view in enumerate(cohort.views)},
        **{name: np.concatenate([table[name] for table in tables]) for name in tables[0]},
        "n_dimensions": fits["n_dimensions"][of_row],
        "n_features": np.repeat([_n_selected(stored["loadings"], fit) for fit in spaces], len(seeds[0])),
        "n_iterations": fits["n_iterations"][of_row],
        "converged": fits["converged"][of_row],
    }
    # Every index flatters a single dimension, and the splitting off of a few outliers.
    min_size = options["min_subtype_size"] or max(2, cohort.n_samples // 100)
    grid["valid"] = (grid["n_dimensions"] >= fits["min_dimensions"][of_row]) & (
        grid["min_subtype_size"] >= max(1, min_size * len(drawn) // cohort.n_samples)
    )

    ranked = np.argsort(-INDEX_SIGNS[options["index"]] * grid[options["index"]], kind="stable")
    for row in ranked[grid["valid"][ranked]]:
        fit, value = of_row[row], values[row % len(values)]
        points = spaces[fit]
        (clustering,) = variant.cluster(points, points[drawn[np.concatenate(seeds)[row]]], [value])
        if np.bincount(clustering.labels, minlength=k).min() < min_size:  # only after a search on a part
            grid["valid"][row] = False
            continue
        grid["best"] = np.arange(len(of_row)) == row
        tuned = {
            "lasso": {view.name: float(fits["lasso"][fit, v]) for v, view in enumerate(cohort.views)},
            "gamma": float(grid["gamma"][row]),
            **({variant.parameter: value} if variant.parameter else {}),
        }
        memberships = clustering.memberships()
        results = {
            "latent": _latent_table(points),
            "loadings": _loadings_table(cohort, stored["loadings"], fit),
            "memberships": _memberships_table(clustering, memberships),
            "grid": grid,
        }
        confidence = None if variant is icluster_search.HARD else memberships.max(axis=1)
        scores = indices(points, clustering.labels)
        return Solution(clustering.labels, confidence, scores, points, results, tuned)
    return None


def _n_selected(loadings: Table, fit: int | np.integer) -> int:
    return int(np.count_nonzero(np.bincount(loadings["feature"][loadings["fit"] == fit])))


def _latent_table(points: Floats) -> Table:
    samples, dimensions = np.indices(points.shape).reshape(2, -1)
    return {"sample": samples, "dimension": dimensions + 1, "value": points.ravel()}


def _loadings_table(cohort: Cohort, loadings: Table, fit: int) -> Table:
    rows = loadings["fit"] == fit
    names = {name: column[loadings["feature"][rows]] for name, column in cohort.feature_table().items()}
    return names | {"dimension": loadings["dimension"][rows] + 1, "loading": loadings["loading"][rows]}


def _memberships_table(clustering: Clustering, memberships: Floats) -> Table:
    samples, subtypes = np.indices(memberships.shape).reshape(2, -1)
    table = {"sample": samples, "subtype": subtypes, "membership": memberships.ravel()}
    if clustering.rivals is not None:
        rivals = clustering.rivals[samples]
        upper = (subtypes == clustering.labels[samples]) | (subtypes == rivals)
        regions = np.array(["outside", "lower_approximation", "boundary"], object)
        table["region"] = regions[upper * (1 + (rivals >= 0))]
    return table


def _with_gaps(solutions: dict[int, Solution], rng: np.random.Generator) -> dict[int, Solution]:
    """Indices from spaces of different dimension do not compare, so every k is judged in the widest one."""
    spaces = [solutions[k].embedding for k in sorted(solutions, reverse=True)]
    widest = max((points for points in spaces if points is not None), key=lambda points: points.shape[1])
    gaps = gap_statistics(widest, {k: solution.labels for k, solution in solutions.items()}, rng)
    return {
        k: replace(solution, scores={**solution.scores, "penalised_gap": gaps[k] - GAP_PER_SUBTYPE * k})
        for k, solution in solutions.items()
    }
