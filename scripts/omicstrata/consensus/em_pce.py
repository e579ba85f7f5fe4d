"""EM-PCE, the projective clustering ensemble of Gullo et al. as Yu et al. (2017) apply it to expression.

Λ (samples, features) is the mean, over LAC runs, of the weights of each sample's cluster. The paper's
equations 9 and 12 are fuzzy c-means on the rows of Λ, whose centres are the subtypes' gene relevance.
"""

from collections.abc import Sequence

import numpy as np

from omicstrata.core.cmeans import fuzzy_cmeans
from omicstrata.core.contract import Cohort, Floats, Options, Partitions, Solution
from omicstrata.core.gram import cluster_means
from omicstrata.core.graph import one_hot, pair_distances
from omicstrata.core.kmeans import Space
from omicstrata.core.parallel import parallel_map
from omicstrata.partitions.lac import ensemble, feature_weights

ALPHAS = (2.0, 1.5, 1.25, 1.1, 1.01)  # the paper's, then those to fall back on
COLLAPSED = 0.01  # the share of their squared distance at the start below which two centres have merged
STARTS = 10


def fit(
    cohort: Cohort,
    ks: Sequence[int],
    options: Options,
    rng: np.random.Generator,
    partitions: Sequence[Partitions],
) -> dict[int, Solution]:
    alphas = ALPHAS if options["alpha"] is None else (options["alpha"],)
    # A view's weights are about 1/d each, so in a plain sum of squares the narrowest would swamp the others.
    widths = [view.values.shape[1] for view in cohort.views]
    balance = np.repeat(np.sqrt(widths), widths).astype(np.float32)

    def solve(job: tuple[int, np.random.Generator]) -> Solution:
        k, child = job
        labels, weights = ensemble(partitions[0], k)
        shares = one_hot(labels, k).T / len(labels)  # Λ = shares @ weights
        memberships, alpha = soft_clusters(_coordinates(shares, weights * balance), k, alphas, child)
        pull = (memberships / np.maximum(memberships.max(axis=0), 1e-300)) ** alpha + 1e-300
        relevance = ((pull / pull.sum(axis=0)).T @ shares).astype(np.float32) @ weights
        sample, subtype = np.indices(memberships.shape).reshape(2, -1)
        return Solution(
            memberships.argmax(axis=1),
            confidence=memberships.max(axis=1),
            scores={"alpha": alpha},
            tables={
                "memberships": {"sample": sample, "subtype": subtype, "membership": memberships.ravel()},
                "gene_relevance": feature_weights(cohort, relevance, "relevance"),
            },
        )

    found = parallel_map(solve, zip(ks, rng.spawn(len(ks)), strict=True), "Candidates for k")
    # At an α of the user's, subtypes that merge are the result, so that the paper's sweep of α can be run.
    least = {k: k if options["alpha"] is None else min(k, 2) for k in ks}
    return {k: one for k, one in zip(ks, found, strict=True) if len(np.unique(one.labels)) >= least[k]}


def soft_clusters(
    points: Floats, k: int, alphas: Sequence[float], rng: np.random.Generator
) -> tuple[Floats, float]:
    """Memberships (samples, k) with the first of `alphas` at which the clusters stay apart, and that α.

    In many dimensions fuzzy c-means draws its centres together until memberships are equal, the sooner the
    higher α is. A start from k-means averts most of that.
    """
    labels, _ = Space.of(points, rng).kmeans(k, rng, starts=STARTS)
    start = cluster_means(points, labels, k)
    least = COLLAPSED * pair_distances(start @ start.T)
    for alpha in alphas:
        memberships, centres = fuzzy_cmeans(points, start, alpha)
        apart = (pair_distances(centres @ centres.T) >= least).all()
        if apart and len(np.unique(memberships.argmax(axis=1))) == k:
            break
    return memberships, alpha


def _coordinates(shares: Floats, weights: Floats) -> Floats:
    """Points as far apart as the rows of `shares @ weights`, in no more dimensions than its rank."""
    weights = weights - weights.mean(axis=0)
    weights /= np.abs(weights).max() or 1
    if len(shares) < len(weights):
        return _rotated(shares @ weights)
    return shares @ _rotated(weights)


def _rotated(rows: Floats) -> Floats:
    if rows.shape[1] <= len(rows):
        return rows.astype(np.float64)
    values, vectors = np.linalg.eigh((rows @ rows.T).astype(np.float64))
    kept = values >= 1e-7 * values[-1]  # the rest is float32's rounding
    return vectors[:, kept] * np.sqrt(values[kept])
