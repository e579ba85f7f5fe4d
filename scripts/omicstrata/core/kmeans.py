"""k-means in Gram space: greedy k-means++ seeds, then Hartigan's moves of single samples.

Once the inner products are known, a run costs the same for ten features as for sixty thousand.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from omicstrata.core.contract import Floats, Ints
from omicstrata.core.gram import centred, cluster_means, gram, principal_components, squared_distances
from omicstrata.core.jit import kernel
from omicstrata.core.parallel import parallel_map

GRAM_LIMIT = 2500  # samples; beyond it no n × n matrix is formed
COMPONENTS = 50
LANDMARKS = 1000
MAX_PASSES = 100
NARROW = 8  # samples for each dimension


class Space(ABC):
    """Samples, held in the form in which k-means is fastest."""

    n_samples: int

    @staticmethod
    def of(x: Floats, rng: np.random.Generator) -> "Space":
        if len(x) <= GRAM_LIMIT:
            return GramSpace(gram(x), x)
        points = centred(x) if x.shape[1] <= COMPONENTS else principal_components(x, COMPONENTS, rng)
        return PointSpace(points)

    @staticmethod
    def from_gram(products: Floats) -> "Space":
        return GramSpace(products)

    @abstractmethod
    def subset(self, rows: Ints) -> "Space": ...

    @abstractmethod
    def distances(self, labels: Ints) -> Floats:
        """Squared distance of each sample to each cluster's mean, (samples, clusters)."""

    @abstractmethod
    def partitions(self, ks: Sequence[int] | Ints, rng: np.random.Generator) -> tuple[Ints, Floats]:
        """One start for each of `ks`: labels, (len(ks), samples), and inertias. No cluster is empty."""

    def kmeans(self, k: int, rng: np.random.Generator, starts: int = 1) -> tuple[Ints, float]:
        """The labels and inertia of the best of several starts."""
        labels, inertias = self.partitions([k] * starts, rng)
        best = int(np.argmin(inertias))
        return labels[best], float(inertias[best])


class GramSpace(Space):
    def __init__(self, products: Floats, points: Floats | None = None) -> None:
        self.products = np.ascontiguousarray(products, np.float32)
        self.n_samples = len(products)
        self.points = None  # kept where they are so narrow that they give a start's sums sooner
        if points is not None and NARROW * points.shape[1] <= len(points):
            self.points = centred(points).astype(np.float64)

    def subset(self, rows: Ints) -> Space:
        return GramSpace(self.products.take(rows, 0).take(rows, 1))

    def distances(self, labels: Ints) -> Floats:
        k = int(labels.max()) + 1
        to_means = cluster_means(self.products, labels, k).T
        norms = np.diagonal(cluster_means(to_means, labels, k))
        return np.maximum(np.diagonal(self.products)[:, None] - 2 * to_means + norms, 0)

    def partitions(self, ks: Sequence[int] | Ints, rng: np.random.Generator) -> tuple[Ints, Floats]:
        sizes = [min(int(k), self.n_samples) for k in ks]
        draws = [rng.random((k, 2 + int(np.log(k)))) for k in sizes]
        labels = np.empty((len(sizes), self.n_samples), np.int16)

        def run(i: int) -> float:
            _seed(self.products, draws[i], labels[i])
            return _move(self.products, self._sums(labels[i], sizes[i]), labels[i])

        return labels, np.array(parallel_map(run, range(len(sizes)), "Runs of k-means"))

    def _sums(self, labels: Ints, k: int) -> Floats:
        """Each sample's inner products with each cluster's members, added up, (k, samples)."""
        if self.points is None:
            return _cluster_sums(self.products, labels, k)
        return _cluster_sums(self.points, labels, k) @ self.points.T


class PointSpace(Space):
    """Many samples: each run clusters its own landmarks in Gram space, and every sample joins the nearest."""

    def __init__(self, points: Floats) -> None:
        self.points = points
        self.n_samples = len(points)

    def subset(self, rows: Ints) -> Space:
        points = self.points[rows]
        return GramSpace(gram(points), points) if len(points) <= GRAM_LIMIT else PointSpace(points)

    def distances(self, labels: Ints) -> Floats:
        return squared_distances(self.points, cluster_means(self.points, labels, int(labels.max()) + 1))

    def partitions(self, ks: Sequence[int] | Ints, rng: np.random.Generator) -> tuple[Ints, Floats]:
        total = np.einsum("ij,ij->", self.points, self.points, dtype=np.float64)
        labels = np.empty((len(ks), self.n_samples), np.int16)
        generators = rng.spawn(len(ks))

        def run(i: int) -> float:
            k = int(ks[i])
            landmarks = generators[i].choice(self.n_samples, min(LANDMARKS, self.n_samples), replace=False)
            own = self.subset(landmarks).kmeans(k, generators[i])[0]
            labels[i], loss = self._nearest(cluster_means(self.points[landmarks], own, k))
            labels[i, landmarks] = own
            return total + loss

        return labels, np.array(parallel_map(run, range(len(ks)), "Runs of k-means"))

    def kmeans(self, k: int, rng: np.random.Generator, starts: int = 1) -> tuple[Ints, float]:
        """The best start, then Lloyd's passes over all samples."""
        labels = super().kmeans(k, rng, starts)[0]
        for _ in range(MAX_PASSES):
            moved = self._nearest(cluster_means(self.points, labels, k))[0]
            if np.array_equal(moved, labels) or np.bincount(moved, minlength=k).min() == 0:
                break
            labels = moved
        return labels, float(self.distances(labels)[np.arange(self.n_samples), labels].sum(dtype=np.float64))

    def _nearest(self, centres: Floats) -> tuple[Ints, float]:
        """Labels, and the inertia less the samples' own squared norms."""
        costs = self.points @ (-2 * centres.T)
        costs += np.einsum("ij,ij->i", centres, centres)
        labels = costs.argmin(axis=1)
        return labels.astype(np.int16), float(costs[np.arange(len(costs)), labels].sum(dtype=np.float64))


@kernel
def _seed(products: Floats, draws: Floats, labels: Ints) -> None:
    """Greedy k-means++. `draws` is (k, candidates per centre), uniform on [0, 1)."""
    n = len(products)
    k, candidates = draws.shape
    norms = np.empty(n, np.float32)
    for i in range(n):
        norms[i] = products[i, i]
    nearest = np.full(n, np.inf, np.float32)
    cumulative = np.empty(n)
    seeds = np.empty(k, np.int64)
    taken = np.zeros(n, np.bool_)
    labels[:] = 0
    for cluster in range(k):
        seed = int(draws[0, 0] * n)
        if cluster:
            total = 0.0
            for i in range(n):
                total += nearest[i]
                cumulative[i] = total
            least = np.inf
            for draw in range(candidates):
                candidate = min(int(np.searchsorted(cumulative, draws[cluster, draw] * total)), n - 1)
                row, norm = products[candidate], norms[candidate]
                potential = 0.0
                for i in range(n):
                    potential += min(nearest[i], norms[i] + norm - row[i] - row[i])
                if potential < least:
                    least, seed = potential, candidate
        while taken[seed]:  # only duplicates of earlier seeds are left
            seed = (seed + 1) % n
        seeds[cluster], taken[seed] = seed, True
        row, norm = products[seed], norms[seed]
        for i in range(n):
            distance = max(norms[i] + norm - row[i] - row[i], np.float32(0))
            if distance < nearest[i]:
                nearest[i], labels[i] = distance, cluster
    for cluster in range(k):
        labels[seeds[cluster]] = cluster


@kernel
def _cluster_sums(rows: Floats, labels: Ints, k: int) -> Floats:
    sums = np.zeros((k, rows.shape[1]))
    for i in range(len(rows)):
        row, joined = rows[i], sums[labels[i]]
        for j in range(len(row)):
            joined[j] += row[j]
    return sums


@kernel
def _move(products: Floats, sums: Floats, labels: Ints) -> float:
    """Move single samples while that lowers the inertia, which is returned."""
    k, n = sums.shape
    within = np.zeros(k)  # the inner products of all pairs in a cluster, added up
    sizes = np.zeros(k)
    trace = 0.0
    for i in range(n):
        within[labels[i]] += sums[labels[i], i]
        sizes[labels[i]] += 1
        trace += products[i, i]
    # Joining cluster c adds shrink[c] * norm - slope[c] * sums[c, i] + offset[c] to the inertia.
    shrink, slope, offset = np.empty(k), np.empty(k), np.empty(k)
    changed = True
    tolerance = 1e-7 * trace / n
    settled = 0
    for step in range(MAX_PASSES * n):
        if changed:
            for c in range(k):
                share = 1 / (sizes[c] + 1)
                shrink[c], slope[c], offset[c] = sizes[c] * share, 2 * share, within[c] * share / sizes[c]
            changed, settled = False, 0
        if settled == n:
            break
        settled += 1
        i = step % n
        own, norm = np.int64(labels[i]), np.float64(products[i, i])
        size = sizes[own]
        if size == 1:
            continue
        best, least = own, (size * norm - 2 * sums[own, i] + within[own] / size) / (size - 1) - tolerance
        for c in range(k):
            cost = shrink[c] * norm - slope[c] * sums[c, i] + offset[c]
            if cost < least and c != own:
                best, least = np.int64(c), cost
        if best != own:
            within[own] += norm - 2 * sums[own, i]
            within[best] += norm + 2 * sums[best, i]
            row, left, joined = products[i], sums[own], sums[best]
            for j in range(n):
                left[j] -= row[j]
            for j in range(n):
                joined[j] += row[j]
            sizes[own] -= 1
            sizes[best] += 1
            labels[i], changed = best, True
    for c in range(k):
        trace -= within[c] / sizes[c]
    return max(trace, 0.0)
