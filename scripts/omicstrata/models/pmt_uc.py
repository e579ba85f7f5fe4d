"""PMT-UC and its two restrictions: screening, starts, and the search over λ₁ and λ₂ by AWE."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from omicstrata.core.contract import Cohort, Floats, Ints, Options, Partitions, Solution
from omicstrata.core.kmeans import Space
from omicstrata.core.memory import require_memory
from omicstrata.core.parallel import parallel_map
from omicstrata.core.seeds import draw_seed
from omicstrata.models.screening import screen
from omicstrata.models.subnetworks import network_tables
from omicstrata.models.t_mixture import Mixture, Model, fit_mixture
from omicstrata.tables import Table

LAMBDA1 = (2, 4, 8)
LAMBDA2 = (3, 5, 10)  # below 3, AWE keeps edges that arise by chance among the thousands of pairs
CLIP = 1.5  # standard deviations, for the robust starts
GENTLE_LAMBDA1 = 0.01
START_LAMBDA1 = 2.0  # light, since a rough partition understates the differences of the means


def fit(
    cohort: Cohort,
    ks: Sequence[int],
    options: Options,
    rng: np.random.Generator,
    partitions: Sequence[Partitions] = (),
    *,
    heavy_tails: bool = True,
    networks: bool = True,
) -> dict[int, Solution]:
    X, features = screen(cohort, options["top_features"])
    if networks:  # one matrix for each cluster, and the graphical lasso's own
        require_memory(4.0 * (max(ks) + 10) * len(features) ** 2, f"top_features = {len(features)}")
    grid = [
        Model(
            heavy_tails,
            networks,
            lambda1,
            lambda2,
            options["epsilon"],
            options["pool_variances"],
            options["max_iterations"],
        )
        for lambda1 in _penalties(options["lambda1"], LAMBDA1, len(X))
        for lambda2 in _penalties(options["lambda2"] if networks else 0, LAMBDA2, len(X))
    ]
    robust = options["start"] == "robust"
    space = Space.of(np.clip(X, -CLIP, CLIP) if robust else X, rng)
    seed = draw_seed(rng)

    def solve(k: int) -> Solution | None:
        generator = np.random.default_rng([seed, k])  # so that k's answer does not depend on the other ks
        starts = [space.kmeans(k, generator)[0] for _ in range(options["starts"])]
        fits = _search(X, k, starts, grid, refine=robust)
        if not fits:  # in a small or weak cohort the means all shrink to zero, and the clusters merge
            gentle = replace(grid[-1], lambda1=GENTLE_LAMBDA1)
            fits = _search(X, k, starts, [gentle], refine=False) if options["lambda1"] is None else []
        return _solution(fits, features, options) if fits else None

    solutions = zip(ks, parallel_map(solve, ks, "Candidates for k"), strict=True)
    return {k: solution for k, solution in solutions if solution}


fit_gaussian = partial(fit, heavy_tails=False)
fit_diagonal = partial(fit, networks=False)


def _penalties(given: float | Sequence[float] | None, default: Sequence[float], n: int) -> list[float]:
    """Ascending. In a large cohort, a penalty must grow as √n to keep out estimates of the same z-score."""
    if given is None:
        return [round(value * max(1.0, (n / 500) ** 0.5), 1) for value in default]
    return np.unique(np.asarray(given, float)).tolist()


def _search(X: Floats, k: int, starts: list[Ints], grid: list[Model], *, refine: bool) -> list[Mixture]:
    """The valid fits of the grid, all from the start that does best at the middle λ₁ and the least λ₂."""
    row = [model for model in grid if model.lambda2 == grid[0].lambda2]
    rough_model = replace(grid[0], networks=False, lambda1=START_LAMBDA1)
    distinct: dict[bytes, tuple[Floats, Floats]] = {}
    for labels in starts:
        start: tuple[Floats, Floats] = np.eye(k)[:, labels], np.ones((k, len(X)))
        # Without networks EM is cheap, drops the noise genes that k-means follows, and finds the outliers.
        if refine and (rough := fit_mixture(X, *start, rough_model)):
            labels, start = rough.labels, (rough.posteriors, rough.weights)
        _, first, inverse = np.unique(labels, return_index=True, return_inverse=True)
        distinct.setdefault(first[inverse].tobytes(), start)

    for anchor in dict.fromkeys([row[(len(row) - 1) // 2], row[0]]):  # the least λ₁ if clusters die out
        if fits := [fit for start in distinct.values() if (fit := fit_mixture(X, *start, anchor))]:
            best = max(fits, key=lambda fit: (_is_sound(fit), fit.penalized_log_likelihood))
            refits = {model: fit_mixture(X, best.posteriors, best.weights, model) for model in grid}
            refits[anchor] = refits[anchor] or best
            # One count for the whole grid, or AWE would reward the penalties that make the clusters alike.
            valid = [fit for fit in refits.values() if fit]
            most = max(fit.variance_sets for fit in valid)
            return [replace(fit, variance_sets=most) for fit in valid]
    return []


def _is_sound(fit: Mixture) -> bool:
    """A few outliers can reach a high likelihood as a cluster of their own, but they are no subtype."""
    k, n = fit.posteriors.shape
    return bool(np.bincount(fit.labels, minlength=k).min() >= min(10, n / (5 * k)))


def _solution(fits: list[Mixture], features: list[str], options: Options) -> Solution:
    best = max(fits, key=lambda fit: (_is_sound(fit), -fit.awe))
    k, n = best.posteriors.shape
    tuned = {"lambda1": best.model.lambda1} | ({"lambda2": best.model.lambda2} if best.model.networks else {})
    tables: dict[str, Table] = {
        "posteriors": {
            "sample": np.repeat(np.arange(n), k),
            "subtype": np.tile(np.arange(k), n),
            "posterior": best.posteriors.T.ravel(),
        },
        "outlier_weights": {"sample": np.arange(n), "weight": (best.posteriors * best.weights).sum(axis=0)},
        "grid": {
            "lambda1": np.array([fit.model.lambda1 for fit in fits]),
            "lambda2": np.array([fit.model.lambda2 for fit in fits]),
            **{
                name: np.array([getattr(fit, name) for fit in fits])
                for name in ("awe", "log_likelihood", "n_parameters", "n_iterations", "converged")
            },
            "best": np.array([fit is best for fit in fits]),
        },
        "components": {
            "subtype": np.arange(k),
            "proportion": np.array([component.proportion for component in best.components]),
            "nu": np.array([component.nu for component in best.components]),
        },
        "means": {
            "subtype": np.repeat(np.arange(k), len(features)),
            "feature": np.tile(np.array(features, object), k),
            "mean": np.concatenate([component.mean for component in best.components]),
        },
        **network_tables(best.components, features, options.get("min_partial_correlation", 0)),
    }
    scores = {"awe": best.awe, "negative_awe": -best.awe}
    return Solution(best.labels, best.posteriors.max(axis=0), scores, tables=tables, tuned=tuned)
