"""The base partitions of strata: two cuts of each representation of a view, into each number of clusters."""

from collections.abc import Sequence

import numpy as np

from omicstrata.core.contract import Cohort, Floats, Ints, Options, Partitions
from omicstrata.core.gram import centred, principal_components, squared_distances
from omicstrata.core.graph import pair_distances
from omicstrata.core.kmeans import Space
from omicstrata.core.neighbours import (
    conductance,
    landmarks,
    nearest_neighbours,
    rank_graph,
    sparse_spectrum,
    unit_rows,
)
from omicstrata.core.parallel import parallel_map
from omicstrata.core.seeds import draw_seed, generator
from omicstrata.partitions.representations import (
    COMPONENTS,
    MIN_PROFILE,
    representations,
    scales,
    standardized,
)
from omicstrata.tables import Table, concat

CUTS = ("graph", "kmeans")
NEIGHBOURS = 9
STARTS = 8
FINER = 2  # levels above k that still have a say in it
COMMON_LEVELS = 6  # built whatever the candidates, so that those do not change any weight
CLEAN = 0.02  # a conductance below which one cut is hardly better than another
SHARPNESS = 2
FULL_SIGNAL = 0.2  # by which the first eigenvalue exceeds that of noise in a view that counts in full
BLOCK = 4096


def make(cohort: Cohort, ks: Sequence[int], options: Options, rng: np.random.Generator) -> Partitions:
    """The table `members` describes the partitions, and `coordinates` blends the representations."""
    x, seed = cohort.joined(), draw_seed(rng)
    rows = landmarks(len(x), generator(seed, "landmarks"))
    spaces = representations(x, seed)

    def cut_space(name: str) -> tuple[Ints, Table]:
        own = spaces[name][rows]
        labels, table = cut(own, pair_distances(own @ own.T), ks, generator(seed, "cuts", name))
        table["representation"] = np.full(len(labels), name, object)
        return labels[:, _nearest_landmarks(spaces[name], rows)], table

    labels, tables = zip(*parallel_map(cut_space, spaces, "Representations"), strict=True)
    members = concat(tables)
    members["clarity"] = (members["conductance"] + CLEAN) ** -SHARPNESS
    members["signal"] = np.full(len(members["level"]), signal(x[rows], generator(seed, "signal")))
    shares = members["clarity"] / peer_sums(members["clarity"], members) * (members["level"] <= COMMON_LEVELS)
    blend = [with_variance(spaces[name], shares[members["representation"] == name].sum()) for name in spaces]
    points = principal_components(np.hstack(blend), COMPONENTS, generator(seed, "coordinates"))
    coordinates = {f"pc{i}": column for i, column in enumerate(points.T, 1)}
    serves = np.zeros(len(shares), np.int16)
    return Partitions(np.concatenate(labels), serves, {"members": members, "coordinates": coordinates})


def cut(points: Floats, distances: Floats, ks: Sequence[int], rng: np.random.Generator) -> tuple[Ints, Table]:
    """Partitions at every level, or number of clusters, from 2 to FINER above the largest candidate.

    Spectral cuts of the neighbour graph (Ng, Jordan and Weiss 2002) find small and curved groups, and k-means
    finds faint round ones.
    """
    n, seed = len(points), draw_seed(rng)
    levels = range(2, max(min(max(max(ks) + FINER, COMMON_LEVELS), n), 2) + 1)
    table: Table = {
        "cut": np.repeat(np.array(CUTS, object), len(levels)),
        "level": np.tile(levels, len(CUTS)),
    }
    if n == 1:
        return np.zeros((len(CUTS), 1), np.int16), {**table, "conductance": np.ones(len(CUTS))}
    graph = rank_graph(nearest_neighbours(distances, min(NEIGHBOURS, n // 2)))
    vectors = sparse_spectrum(graph, levels[-1], generator(seed))[1]
    space = Space.of(points, generator(seed))

    def partition(kind: str, k: int) -> Ints:
        own = Space.of(unit_rows(vectors[:, :k]), generator(seed)) if kind == "graph" else space
        return own.kmeans(k, generator(seed, kind, k), STARTS)[0]

    labels = [partition(kind, k) for kind, k in zip(table["cut"], table["level"], strict=True)]
    leaks = [conductance(graph, own, k) for own, k in zip(labels, table["level"], strict=True)]
    return np.array(labels, np.int16), {**table, "conductance": np.array(leaks)}


def signal(x: Floats, rng: np.random.Generator) -> float:
    """0 for features that vary independently, rising to 1 as they vary together.

    The first eigenvalue of the correlation matrix is set against the edge of the Marchenko-Pastur law. A few
    features can hold clusters and be uncorrelated, so they count in full.
    """
    varying = np.ptp(x, axis=0) > 0
    n, d = len(x), int(varying.sum())
    if d < MIN_PROFILE:
        return float(d > 0)
    first = np.square(principal_components(standardized(scales(x[:, varying])[0]), 1, rng)).sum()
    return float(np.clip((first / (1 + np.sqrt(d / (n - 1))) ** 2 - 1) / FULL_SIGNAL, 0, 1))


def peer_sums(values: Floats, members: Table) -> Floats:
    """For each member, the sum over those of its level and cut, among which alone conductances compare."""
    peers = 2 * members["level"] + (members["cut"] == "graph")
    return np.bincount(peers, values)[peers]


def with_variance(points: Floats, variance: float) -> Floats:
    points = centred(points)
    return points * np.float32(np.sqrt(variance / (points.var(axis=0, dtype=np.float64).sum() or 1)))


def _nearest_landmarks(points: Floats, rows: Ints) -> Ints:
    """Each sample's position among the landmarks `rows`, or that of the nearest."""
    if len(rows) == len(points):
        return rows
    blocks = np.split(points, range(BLOCK, len(points), BLOCK))
    return np.concatenate([squared_distances(block, points[rows]).argmin(axis=1) for block in blocks])
