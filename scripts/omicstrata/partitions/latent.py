"""iCluster's latent fits for every k and lasso term, made once and shared by the c-means variants."""

from collections.abc import Mapping
from itertools import product
from typing import Any

import numpy as np

from omicstrata.core.contract import Cohort, Floats, Options, Partitions
from omicstrata.core.latent import JointModel
from omicstrata.core.parallel import parallel_map
from omicstrata.errors import InputError
from omicstrata.tables import Table

# Multiples of the root mean square loading of a view that carries an equal share of a dimension.
LASSO_STRENGTHS = (0.25, 0.5, 1.0)


def make(cohort: Cohort, ks: list[int], options: Options, rng: np.random.Generator) -> Partitions:
    """No labels, but three tables; `fit` in the last two is a row of the first.

    - fits: k, lasso (one for each view), n_dimensions, the least that make it valid, n_iterations, converged
    - latent: fit, and the samples' coordinates, with a row for each dimension that the lasso left
    - loadings: fit, feature (a position in the joined views), dimension, loading; without zeros
    """
    settings = list(product(ks, _lasso_grid(cohort, options["lasso"])))
    model = JointModel(cohort, max(ks) - 1, rng, balance=options["balance_views"])
    fits = parallel_map(
        lambda s: model.fit(s[0] - 1, s[1], options["max_iterations"]), settings, "Latent models"
    )
    selected = [np.nonzero(fit.loadings) for fit in fits]
    positions = np.arange(len(fits), dtype=np.int32)
    tables: dict[str, Table] = {
        "fits": {
            "k": np.array([k for k, _ in settings]),
            "lasso": np.array([lasso for _, lasso in settings]),
            "n_dimensions": np.array([fit.n_independent for fit in fits]),
            "min_dimensions": np.array([1 if k == 2 or model.is_one_dimensional else 2 for k, _ in settings]),
            "n_iterations": np.array([fit.n_iterations for fit in fits]),
            "converged": np.array([fit.converged for fit in fits]),
        },
        "latent": {
            "fit": np.repeat(positions, [fit.latent.shape[1] for fit in fits]),
            "coordinates": np.concatenate([fit.latent.T for fit in fits]),
        },
        "loadings": {
            "fit": np.repeat(positions, [len(features) for features, _ in selected]),
            "feature": np.concatenate([features for features, _ in selected], dtype=np.int32),
            "dimension": np.concatenate([dimensions for _, dimensions in selected], dtype=np.int16),
            "loading": np.concatenate([fit.loadings[fit.loadings != 0] for fit in fits], dtype=np.float32),
        },
    }
    return Partitions(np.zeros((0, cohort.n_samples), np.int16), np.zeros(0, np.int64), tables)


def _lasso_grid(cohort: Cohort, terms: list[Any] | None) -> Floats:
    """(terms, views)."""
    if terms is None:
        widths = np.array([view.values.shape[1] for view in cohort.views])
        return np.outer(LASSO_STRENGTHS, 1 / np.sqrt(len(widths) * widths))
    names = [view.name for view in cohort.views]
    for term in terms:
        if isinstance(term, Mapping) and (absent := [name for name in names if name not in term]):
            raise InputError(
                f"lasso: {dict(term)} has no value for the view {absent[0]}; give one for each view"
            )
    return np.array([[t[name] if isinstance(t, Mapping) else t for name in names] for t in terms], float)
