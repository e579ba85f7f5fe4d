"""RDCFCE, the random double clustering based fuzzy cluster ensemble, as Yu et al. (2017) describe it."""

from collections.abc import Sequence

import numpy as np

from omicstrata.core.cmeans import fuzzy_cmeans
from omicstrata.core.contract import Cohort, Floats, Options, Partitions, Solution
from omicstrata.core.gram import centred, cluster_means, principal_components
from omicstrata.core.graph import normalized_cuts
from omicstrata.core.kmeans import Space
from omicstrata.core.parallel import parallel_map
from omicstrata.core.som import self_organizing_map

COMPONENTS = 30  # of the genes' profiles, on which the maps are trained
TOLERANCE = 1e-2  # of a membership; the mean over the runs hides finer errors


def fit(
    cohort: Cohort,
    ks: Sequence[int],
    options: Options,
    rng: np.random.Generator,
    partitions: Sequence[Partitions],
) -> dict[int, Solution]:
    genes = centred(cohort.joined()).T
    profiles = principal_components(genes, COMPONENTS, rng)
    largest = options["grid_size"]

    def run(child: np.random.Generator) -> list[Floats]:
        side = int(child.integers(max(largest // 2, 2), largest, endpoint=True))
        _, units, sizes = np.unique(
            self_organizing_map(profiles, side, child)[1], return_inverse=True, return_counts=True
        )
        # A unit's mean gene stands for all of its genes, and weighs as much as they do in a distance.
        points = cluster_means(genes, units, len(sizes)).T * np.sqrt(sizes)
        starts = Space.of(points, child).partitions(ks, child)[0]
        return [
            fuzzy_cmeans(points, cluster_means(points, labels, k), options["fuzzifier"], tolerance=TOLERANCE)[
                0
            ]
            for k, labels in zip(ks, starts, strict=True)
        ]

    runs = parallel_map(run, rng.spawn(options["n_partitions"]), "Maps")
    solutions: dict[int, Solution] = {}
    for k, memberships in zip(ks, zip(*runs, strict=True), strict=True):
        stacked = np.hstack(memberships)
        solutions |= normalized_cuts(stacked @ stacked.T / len(runs), [k], rng)
    return solutions
