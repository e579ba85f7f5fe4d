"""Each view's share in a result."""

import numpy as np

from omicstrata.core.contract import Cohort, Ints
from omicstrata.core.gram import centred, cluster_means
from omicstrata.tables import Table

MAX_SAMPLES = 5000


def view_shares(cohort: Cohort, labels: Ints) -> Table:
    """`explained` is the share of a view's variance that lies between subtypes, less what chance gives
    (adjusted R²), and `share` is that as a part of the sum over views."""
    explained = []
    for view in cohort.views:
        every = slice(None, None, -(-len(view.rows) // MAX_SAMPLES))
        values, own = centred(view.values[every]), labels[view.rows[every]]
        sizes = np.bincount(own)
        total = np.einsum("ij,ij->", values, values, dtype=float)
        between = sizes @ np.square(cluster_means(values, own, len(sizes)), dtype=float).sum(axis=1)
        freedom = len(own) - np.count_nonzero(sizes)
        explained.append(
            max(1 - (1 - between / total) * (len(own) - 1) / freedom, 0) if freedom and total else 0
        )
    return {
        "view": np.array([view.name for view in cohort.views], object),
        "n_samples": np.array([len(view.rows) for view in cohort.views]),
        "explained": np.array(explained, float),
        "share": np.array(explained, float) / (sum(explained) or 1),
    }
