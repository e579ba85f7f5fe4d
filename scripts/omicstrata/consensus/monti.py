"""Consensus clustering by resampling (Monti et al. 2003), as ConsensusClusterPlus does it with k-means."""

from collections.abc import Sequence

import numpy as np
from scipy.cluster.hierarchy import leaves_list
from scipy.spatial.distance import squareform

from omicstrata.core.contract import ABSENT, Cohort, Floats, Ints, Options, Partitions, Solution
from omicstrata.core.graph import co_association, one_hot
from omicstrata.core.kmeans import Space
from omicstrata.core.linkage import agglomerate, cut_tree
from omicstrata.core.parallel import parallel_map

STEPS = 100  # of the consensus values at which the CDF is given
AMBIGUOUS = (10, 90)  # the steps between which a pair counts toward PAC (Șenbabaoğlu et al. 2014)


def fit(
    cohort: Cohort,
    ks: Sequence[int],
    options: Options,
    rng: np.random.Generator,
    partitions: Sequence[Partitions],
) -> dict[int, Solution]:
    ks = sorted(ks)
    labels = resampled(
        Space.of(cohort.joined(), rng), ks, options["n_resamples"], options["sample_ratio"], rng
    )
    solutions = {}
    previous = 0.0
    for k, runs in zip(ks, labels, strict=True):
        solutions[k] = summarize(co_association(runs), k, previous)
        previous = solutions[k].scores["area"]
    return solutions


def resampled(space: Space, ks: Sequence[int], count: int, ratio: float, rng: np.random.Generator) -> Ints:
    """Labels (ks, resamples, samples). Every k sees the same subsamples."""
    n = space.n_samples
    size = min(max(int(ratio * n), max(ks) + 1), n)

    def cluster(child: np.random.Generator) -> Ints:
        rows = np.sort(child.choice(n, size, replace=False))
        labels = np.full((len(ks), n), ABSENT, np.int16)
        labels[:, rows] = space.subset(rows).partitions(ks, child)[0]
        return labels

    return np.stack(parallel_map(cluster, rng.spawn(count), "Subsamples"), axis=1)


def summarize(consensus: Floats, k: int, previous_area: float) -> Solution:
    """`previous_area` is that under the CDF of the next smaller candidate, or 0 for the smallest."""
    np.fill_diagonal(consensus, 1)
    tree = agglomerate(1 - consensus, "average")
    labels = cut_tree(tree, k)
    samples = np.arange(len(labels))

    pairs = squareform(consensus, checks=False)
    steps = np.ceil(pairs * STEPS - 1e-4).astype(np.intp)  # in float32, 9/10 may lie just above its step
    cdf = np.bincount(steps, minlength=STEPS + 1).cumsum() / len(pairs)
    area = 1 - float(pairs.mean(dtype=np.float64))
    pac = float(cdf[AMBIGUOUS[1]] - cdf[AMBIGUOUS[0]])

    # Monti's item consensus: the mean over the other members of a sample's cluster.
    with_own = (one_hot(labels[None]) @ consensus)[labels, samples] - 1
    return Solution(
        labels,
        confidence=with_own / np.maximum(np.bincount(labels)[labels] - 1, 1),
        scores={
            "area": area,
            "delta_area": area / previous_area - 1 if previous_area else area,
            "pac": pac,
            # PAC alone falls with k, as ever fewer pairs meet, so it is taken relative to the variance that a
            # consensus of only 0 and 1 would have. Of equally clean solutions, the area prefers the finest.
            "clarity": area - pac / (area * (1 - area)),
        },
        tables={
            "consensus_matrix": {
                "sample": samples,
                "order": np.argsort(leaves_list(tree)),
                "consensus": consensus,
            },
            "cdf": {"consensus": np.arange(STEPS + 1) / STEPS, "share": cdf},
        },
    )
