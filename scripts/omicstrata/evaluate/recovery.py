"""How well a fit recovers the informative genes and the networks of simulated data."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from omicstrata.core.agreement import contingency
from omicstrata.core.contract import Ints
from omicstrata.tables import Table


def gene_selection(
    biomarkers: Table, informative: Collection[str], features: Collection[str]
) -> dict[str, int]:
    """Informative genes that were missed, and noise genes that were kept out."""
    selected = set(biomarkers["feature"])
    return {
        "false_negatives": len(set(informative) - selected),
        "true_negatives": len(set(features) - set(informative) - selected),
    }


def structural_hamming_distances(
    edges: Table, subtypes: Ints, classes: Ints, networks: Sequence[Collection[tuple[str, str]]]
) -> list[int]:
    """For each true network, the edges to add or remove to reach it from its subtype's.

    `subtypes` numbers the samples as `edges` does, and `classes` by position in `networks`. They are paired
    one to one so as to share the most samples; a class left over gets the subtype that holds most of it.
    """
    names, shared = np.unique(subtypes), contingency(classes, subtypes)
    partner = shared.argmax(axis=1)
    paired, partners = linear_sum_assignment(shared, maximize=True)
    partner[paired] = partners
    estimated: Mapping[int, set[frozenset[str]]] = {name: set() for name in names}
    for subtype, a, b in zip(edges["subtype"], edges["feature_a"], edges["feature_b"], strict=True):
        estimated[subtype].add(frozenset((a, b)))
    return [
        len(estimated[names[partner[c]]] ^ set(map(frozenset, network))) for c, network in enumerate(networks)
    ]
