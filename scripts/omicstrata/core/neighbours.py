"""Sparse nearest-neighbour graphs, their spectra and the quality of their cuts.

`core.graph` serves dense affinities. An ensemble cuts hundreds of graphs, which takes these cheaper forms.
"""

import numpy as np
from scipy.sparse import csr_array

from omicstrata.core.contract import Floats, Ints
from omicstrata.core.seeds import subsample

LANDMARKS = 2000  # samples in a graph; its distances are the only square matrix
LOCAL_SCALE = 10  # neighbours whose mean squared distance is a sample's own unit
DIRECT_LIMIT = 150  # samples up to which all eigenvectors cost less than searching for the first few
FILTER_DEGREE = 10
FILTER_ROUNDS = 12
RESIDUAL = 1e-3


def landmarks(n: int, rng: np.random.Generator) -> Ints:
    return subsample(n, LANDMARKS, rng)


def nearest_neighbours(distances: Floats, count: int) -> Ints:
    """Each sample's `count` nearest others, nearest first, (samples, count), from squared distances.

    Distances are scaled locally (Zelnik-Manor and Perona 2004), so that the members of a small, diffuse group
    choose each other and not the edge of a dense one.
    """
    distances = distances.copy()
    floor = 1e-6 * float(distances.mean()) or 1.0  # duplicates have no scale of their own
    np.fill_diagonal(distances, np.inf)
    local = min(LOCAL_SCALE, len(distances) - 1)
    distances /= np.sqrt(np.partition(distances, local - 1, axis=1)[:, :local].mean(axis=1) + floor)
    nearest = np.argpartition(distances, count - 1, axis=1)[:, :count]
    order = np.lexsort((nearest, np.take_along_axis(distances, nearest, axis=1)))
    return np.take_along_axis(nearest, order, axis=1)


def rank_graph(neighbours: Ints) -> csr_array:
    """Symmetric affinities that fall in equal steps with a neighbour's rank."""
    n, count = neighbours.shape
    weights = np.tile(np.arange(count, 0, -1) / (count * (count + 1)), n)
    directed = csr_array((weights, neighbours.ravel(), np.arange(n + 1) * count), shape=(n, n))
    return directed + directed.T


def sparse_spectrum(graph: csr_array, m: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """The m largest eigenvalues of D^-½ A D^-½, descending, and their eigenvectors (samples, m).

    Chebyshev-filtered subspace iteration (Zhou and Saad 2007), which finds repeated eigenvalues too.
    """
    n, width = graph.shape[0], m + 8
    scale = 1 / np.sqrt(graph.sum(axis=1))
    walk = graph.copy()
    walk.data *= np.repeat(scale, np.diff(walk.indptr)) * scale[walk.indices]
    if n <= max(DIRECT_LIMIT, 4 * width):
        values, vectors = np.linalg.eigh(walk.toarray())
        return values[::-1][:m], vectors[:, ::-1][:, :m]
    vectors, unwanted = rng.standard_normal((n, width)), 0.5
    for _ in range(FILTER_ROUNDS):
        centre, radius = (unwanted - 1) / 2, (unwanted + 1) / 2  # of the eigenvalues to damp
        before, vectors = vectors, (walk @ vectors - centre * vectors) / radius
        for _ in range(FILTER_DEGREE - 1):
            before, vectors = vectors, (walk @ vectors - centre * vectors) * (2 / radius) - before
        basis = np.linalg.qr(vectors)[0]
        image = walk @ basis
        values, rotation = np.linalg.eigh(basis.T @ image)
        vectors, unwanted = basis @ rotation, float(np.clip(values[0], 0, 0.99))
        if np.abs(np.linalg.norm((image @ rotation - vectors * values)[:, -m:], axis=0)).max() < RESIDUAL:
            break
    return values[::-1][:m], vectors[:, ::-1][:, :m]


def conductance(graph: csr_array, labels: Ints, k: int) -> float:
    """The mean, over the clusters, of the share of their affinity that leaves them. An empty one counts as 1."""
    within, volume = _affinities(graph, labels, k)
    return float(1 - np.mean(within / np.maximum(volume, 1e-300)))


def modularity(graph: csr_array, labels: Ints, k: int) -> float:
    """The share of affinity that lies within clusters, less that expected of their sizes (Newman 2004)."""
    within, volume = _affinities(graph, labels, k)
    return float(within.sum() / volume.sum() - np.square(volume / volume.sum()).sum())


def unit_rows(x: Floats) -> Floats:
    return x / np.maximum(np.sqrt(np.einsum("ij,ij->i", x, x)), 1e-30)[:, None]


def _affinities(graph: csr_array, labels: Ints, k: int) -> Floats:
    """Each cluster's affinity with itself and with all samples, (2, k)."""
    source = np.repeat(labels, np.diff(graph.indptr))
    within = graph.data * (source == labels[graph.indices])
    return np.array([np.bincount(source, weights, k) for weights in (within, graph.data)], float)
