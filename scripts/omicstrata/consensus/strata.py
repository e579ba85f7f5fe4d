"""strata: entropy-based consensus over weighted cuts of several representations of each view."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from omicstrata.consensus.ecc import consensus
from omicstrata.consensus.strata_views import Layer, agreements, joint_distances, joint_points
from omicstrata.core.contract import ABSENT, REFIT, Cohort, Floats, Ints, Options, Partitions, Solution
from omicstrata.core.indices import silhouette
from omicstrata.core.neighbours import (
    landmarks,
    modularity,
    nearest_neighbours,
    rank_graph,
    sparse_spectrum,
)
from omicstrata.core.parallel import parallel_map
from omicstrata.core.seeds import draw_seed, generator
from omicstrata.partitions.cuts import COMMON_LEVELS, FINER, cut, peer_sums, with_variance
from omicstrata.tables import Table, concat, take

MIN_SIGNAL = 0.01  # even a view of noise places the samples that have no other
BASE_AGREEMENT = 0.05  # a view that agrees with no other may still be right
AGREEMENT_POWER = 2
JOINT_WEIGHT = 1.0  # a cut of the blend counts as much as all views' own cuts of that kind and level
MAX_NEIGHBOURS = 24  # in the graph that judges k
SUPPORT = {"modularity": 1, "silhouette": 2, "eigengap": 0.5}
JOINT = "(all)"  # no view can have this name


def fit(
    cohort: Cohort,
    ks: Sequence[int],
    options: Options,
    rng: np.random.Generator,
    partitions: Sequence[Partitions],
) -> dict[int, Solution]:
    seed = draw_seed(rng)
    rows = landmarks(cohort.n_samples, generator(seed, "landmarks"))
    members, views = _weighted(cohort, partitions, rows)
    layers = [
        Layer(with_variance(np.column_stack([*made.tables["coordinates"].values()]), share), view.rows, share)
        for view, made, share in zip(cohort.views, partitions, views["weight"], strict=True)
    ]
    points = joint_points(layers, cohort.n_samples, generator(seed, "points"))
    landmark_points, distances = points[rows], joint_distances(layers, rows)

    own, joint = cut(landmark_points, distances, ks, generator(seed, "cuts"))
    joint_labels = np.full((len(own), cohort.n_samples), ABSENT, np.int16)
    joint_labels[:, rows] = own
    labels = np.concatenate([*(made.labels for made in partitions), joint_labels])
    for name, value in {"view": JOINT, "representation": "blend", "weight": JOINT_WEIGHT}.items():
        joint[name] = np.full(len(own), value, members[name].dtype)
    members = concat([members, joint])

    def solve(k: int) -> Solution:
        used = members["level"] <= k + FINER
        table = take(members, used)
        table["weight"] /= table["weight"].sum()
        found = consensus(labels[used], [k], generator(seed), table["weight"])[k]
        return replace(found, embedding=points, tables={"members": table, "view_weights": views})

    solutions = dict(zip(ks, parallel_map(solve, ks, "Candidates for k"), strict=True))
    if REFIT not in options:
        count = min(round(1.7 * np.sqrt(len(rows))), MAX_NEIGHBOURS, len(rows) // 2)
        graph = rank_graph(nearest_neighbours(distances, count))
        spectrum = sparse_spectrum(graph, max(ks) + 1, generator(seed, "spectrum"))[0]
        for k, found in solutions.items():
            scores = support(graph, spectrum, landmark_points, found.labels[rows], k)
            solutions[k] = replace(found, scores={**found.scores, **scores})
    return solutions


def support(graph: csr_array, spectrum: Floats, points: Floats, labels: Ints, k: int) -> dict[str, float]:
    """Three measures of evidence for k, and their weighted sum.

    Alone, modularity splits whatever it can, while the eigengap and the silhouette stop at the coarsest split.
    """
    scores = {
        "eigengap": float(spectrum[k - 1] - spectrum[k]) if k < len(spectrum) else 0.0,
        "modularity": modularity(graph, labels, k),
        "silhouette": silhouette(points, labels),
    }
    return {**scores, "support": sum(SUPPORT[name] * value for name, value in scores.items())}


def _weighted(cohort: Cohort, partitions: Sequence[Partitions], rows: Ints) -> tuple[Table, Table]:
    """The tables of the views' members and of the views, each with a `weight`."""
    tables = [made.tables["members"] for made in partitions]
    names = np.array([view.name for view in cohort.views], object)
    signal = np.array([table["signal"][0] for table in tables])
    agreement = agreements(
        [made.labels[:, rows][made.tables["members"]["level"] <= COMMON_LEVELS] for made in partitions]
    )
    trust = np.maximum(signal, MIN_SIGNAL) * (agreement + BASE_AGREEMENT) ** AGREEMENT_POWER
    members = concat(
        [
            {name: table[name] for name in ["representation", "cut", "level", "conductance"]}
            for table in tables
        ]
    )
    view = np.repeat(np.arange(len(tables)), [len(table["level"]) for table in tables])
    weights = trust[view] * np.concatenate([_within_view(table) for table in tables])
    weights /= peer_sums(weights, members)
    shares = np.bincount(view, weights * (members["level"] <= COMMON_LEVELS))
    views = {"view": names, "weight": shares / shares.sum(), "signal": signal, "agreement": agreement}
    return {"view": names[view], **members, "weight": weights}, views


def _within_view(members: Table) -> Floats:
    """Proportional to clarity, but adding up to only the root of its mean: a view's clean cut may be a batch."""
    clarity = members["clarity"]
    return clarity / np.sqrt(peer_sums(clarity, members) * peer_sums(np.ones(len(clarity)), members))
