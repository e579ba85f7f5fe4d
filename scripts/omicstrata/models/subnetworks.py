"""PMT-UC's reading of a mixture: each subtype's network, its subnetworks, and the biomarkers."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from omicstrata.core.contract import Ints
from omicstrata.models.t_mixture import Component
from omicstrata.tables import Table

REASONS = np.array(["mean", "linked", "network"], object)  # a gene gets the first that holds


def network_tables(
    components: Sequence[Component], features: Sequence[str], min_partial_correlation: float
) -> dict[str, Table]:
    """The tables `edges`, `subnetworks` and `biomarkers`. A subtype's largest subnetwork is number 1."""
    names, p = np.array(features, object), len(features)
    edges = [_edges(component, min_partial_correlation) for component in components]
    subtype = np.repeat(np.arange(len(edges)), [len(a) for a, _, _ in edges])
    numbers = np.array([_subnetworks(a, b, p) for a, b, _ in edges])  # (subtypes, p)
    a, b, correlation = map(np.concatenate, zip(*edges, strict=True))
    number = numbers[subtype, a]

    has_mean = np.any([component.mean != 0 for component in components], axis=0)
    _, pair, n_subtypes = np.unique(a * p + b, return_inverse=True, return_counts=True)
    differs = n_subtypes[pair] < len(components)
    holds = np.zeros((len(REASONS), p), bool)
    holds[0] = has_mean
    for c, own in enumerate(numbers):
        holds[1] |= (own > 0) & np.isin(own, own[has_mean])
        holds[2] |= np.isin(own, number[differs & (subtype == c)])
    markers = np.flatnonzero(holds.any(axis=0))
    reason = holds.argmax(axis=0)[markers]
    by_reason = np.argsort(reason, kind="stable")

    by_edge = np.lexsort((-abs(correlation), number, subtype))
    owner, member = np.nonzero(numbers)
    by_member = np.lexsort((numbers[owner, member], owner))
    owner, member = owner[by_member], member[by_member]
    return {
        "edges": {
            "subtype": subtype[by_edge],
            "feature_a": names[a[by_edge]],
            "feature_b": names[b[by_edge]],
            "partial_correlation": correlation[by_edge],
            "subnetwork": number[by_edge],
        },
        "subnetworks": {"subtype": owner, "subnetwork": numbers[owner, member], "feature": names[member]},
        "biomarkers": {"feature": names[markers[by_reason]], "reason": REASONS[reason[by_reason]]},
    }


def _edges(component: Component, threshold: float) -> tuple[Ints, Ints, np.ndarray]:
    precision = component.precision
    correlations = precision.partial_correlations()
    kept = (precision.rows < precision.columns) & (abs(correlations) > threshold)
    return precision.rows[kept], precision.columns[kept], correlations[kept]


def _subnetworks(a: Ints, b: Ints, p: int) -> Ints:
    """Each feature's connected component, numbered by size from 1, or 0 for a feature without edges."""
    _, component = connected_components(coo_array((np.ones(len(a)), (a, b)), shape=(p, p)), directed=False)
    sizes = np.bincount(component)
    rank = np.argsort(np.argsort(-sizes, kind="stable")) + 1
    return np.where(sizes > 1, rank, 0)[component]
