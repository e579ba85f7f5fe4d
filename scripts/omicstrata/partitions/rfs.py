"""Random feature selection (Liu et al. 2017): k-means with the final k on a random part of the features."""

from collections.abc import Sequence

import numpy as np

from omicstrata.core.contract import Cohort, Ints, Options, Partitions
from omicstrata.core.kmeans import Space
from omicstrata.core.parallel import parallel_map
from omicstrata.core.seeds import draw_seed, generator


def make(cohort: Cohort, ks: Sequence[int], options: Options, rng: np.random.Generator) -> Partitions:
    by_feature = np.ascontiguousarray(cohort.joined().T)
    size = max(1, round(options["feature_ratio"] * len(by_feature)))

    def partition(rng: np.random.Generator) -> Ints:
        """One Gram matrix serves every k."""
        seed = draw_seed(rng)
        features = np.sort(rng.choice(len(by_feature), size, replace=False))
        space = Space.of(by_feature[features].T, rng)
        return np.concatenate([space.partitions([k], generator(seed, k))[0] for k in ks])

    labels = np.concatenate(parallel_map(partition, rng.spawn(options["n_partitions"]), "Partitions"))
    return Partitions(labels, np.tile(np.array(ks, np.int16), options["n_partitions"]))
