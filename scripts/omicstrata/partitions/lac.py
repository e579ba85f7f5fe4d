"""Locally adaptive clustering (Domeniconi et al. 2007): k-means in which each cluster weights the features.

The squared distance to a centre is Σ_j w_j (x_j − c_j)², with w_j ∝ exp(−V_j / h) and V_j the cluster's mean
squared deviation in feature j. Runs go in batches, so that their distances are one matrix product, and only
the clusters that changed are computed again.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from omicstrata.catalog.lac import ENSEMBLE_OPTIONS
from omicstrata.core.contract import ABSENT, Cohort, Floats, Ints, Options, Partitions
from omicstrata.core.graph import one_hot
from omicstrata.core.jit import kernel
from omicstrata.core.parallel import parallel_map
from omicstrata.tables import Table

MAX_ROUNDS = 30  # LAC's assignment does not descend its objective, so a run can cycle
BATCH_CLUSTERS = 128
POOL = 5  # candidates for each first centre; among all samples, every run would start from the same outliers
MIN_PROFILE = 20  # features below which a sample's own mean and spread are signal, not an artefact
LEAST_EXPONENT = -50.0  # smaller weights would give denormal floats, which slow matrix products manyfold


@dataclass(frozen=True)
class Profiles:
    """The samples as LAC sees them."""

    powers: Floats  # (samples, 2 × features): the centred values, then their squares
    varies: Ints  # the columns of `Cohort.joined` that these features are; a constant would take all weight
    views: tuple[slice, ...]  # each view's features, whose weights sum to an equal share

    @classmethod
    def of(cls, cohort: Cohort, scale: str) -> "Profiles":
        """Every sample must have every view."""
        varying = [np.ptp(view.values, axis=0) > 0 for view in cohort.views]
        if not any(mask.any() for mask in varying):
            varying = [~mask for mask in varying]
        edges = np.cumsum([0, *(mask.sum() for mask in varying)])
        views = [slice(start, stop) for start, stop in pairwise(edges)]
        powers = np.empty((cohort.n_samples, 2 * edges[-1]), np.float32)
        for view, mask, columns in zip(cohort.views, varying, views, strict=True):
            values = powers[:, columns]
            values[:] = view.values if mask.all() else view.values[:, mask]
            _centre(values, axis=0, unit=scale != "none")
            if scale == "samples" and values.shape[1] >= MIN_PROFILE:
                _centre(values, axis=1, unit=True)
        np.square(powers[:, : edges[-1]], out=powers[:, edges[-1] :])
        filled = tuple(view for view in views if view.stop > view.start)
        return cls(powers, np.flatnonzero(np.concatenate(varying)), filled)

    @property
    def values(self) -> Floats:
        return self.powers[:, : len(self.varies)]

    def weights(self, exponents: Floats) -> Floats:
        """Turn −V/h (clusters, features) into weights, in place."""
        for view in self.views:
            part = exponents[:, view]
            part -= part.max(axis=1, keepdims=True)
            np.exp(np.maximum(part, LEAST_EXPONENT, out=part), out=part)
            part /= len(self.views) * part.sum(axis=1, keepdims=True)
        return exponents

    def distances(self, centres: Floats, weights: Floats) -> Floats:
        """Weighted squared distances, (clusters, samples)."""
        coefficients, offsets = _expand(centres, weights)
        return coefficients @ self.powers.T + offsets[:, None]

    def distances_to_means(self, labels: Ints, weights: Floats) -> Floats:
        """The same, (runs, k, samples), to the means of the clusters in `labels` (runs, samples)."""
        members = one_hot(labels, len(weights) // len(labels))
        centres = members @ self.values / np.maximum(members.sum(axis=1, keepdims=True), 1)
        return np.maximum(self.distances(centres, weights), 0).reshape(len(labels), -1, labels.shape[1])

    def widen(self, weights: Floats, n_features: int) -> Floats:
        """`weights` with a column of zeros for each constant feature."""
        if len(self.varies) == n_features:
            return weights
        wide = np.zeros((len(weights), n_features), np.float32)
        wide[:, self.varies] = weights
        return wide


def make(cohort: Cohort, ks: Sequence[int], options: Options, rng: np.random.Generator) -> Partitions:
    """`n_partitions` runs for each k.

    The table `weights` has a row for each `partition` and `cluster`, in that order. Its `weights` are a
    vector over the features of all views.
    """
    options = {name: option.default for name, option in ENSEMBLE_OPTIONS.items()} | dict(options)
    complete = np.flatnonzero(cohort.n_views() == len(cohort.views))
    profiles = Profiles.of(cohort.subset(complete), options["scale"])
    limits = np.atleast_1d(options["inverse_h"])
    inverse_h = np.linspace(limits[0], limits[-1], options["n_partitions"])

    serves = np.repeat(ks, len(inverse_h))
    sizes = np.minimum(serves, len(complete))  # a view may cover fewer samples than there are clusters
    first = np.concatenate([[0], np.cumsum(sizes)])
    labels = np.full((len(serves), cohort.n_samples), ABSENT, np.int16)
    weights = np.empty((first[-1], cohort.n_features), np.float32)

    def run_batch(job: tuple[Ints, np.random.Generator]) -> None:
        runs, child = job
        seeds = scattered(profiles, len(runs), sizes[runs[0]], child)
        labels[np.ix_(runs, complete)], found = lac(profiles, seeds, inverse_h[runs % len(inverse_h)])
        weights[first[runs[0]] : first[runs[-1] + 1]] = profiles.widen(found, cohort.n_features)

    batches = [
        batch
        for k, runs in zip(ks, np.arange(len(serves)).reshape(len(ks), -1), strict=True)
        for batch in np.array_split(runs, min(len(runs), -(-len(runs) * k // BATCH_CLUSTERS)))
    ]
    parallel_map(run_batch, zip(batches, rng.spawn(len(batches)), strict=True), "Batches of LAC runs")
    partition = np.repeat(np.arange(len(serves)), sizes)
    table = {
        "partition": partition,
        "cluster": np.arange(len(partition)) - first[partition],
        "inverse_h": inverse_h[partition % len(inverse_h)],
        "weights": weights,
    }
    return Partitions(labels, serves, {"weights": table})


def ensemble(partitions: Partitions, k: int) -> tuple[Ints, Floats]:
    """The labels (runs, samples) and weights (runs × k, features) of the runs that `make` made for k."""
    runs, table = partitions.serving(k), partitions.tables["weights"]
    start, stop = np.searchsorted(table["partition"], [runs[0], runs[-1] + 1])
    return partitions.labels[runs], table["weights"][start:stop]


def feature_weights(cohort: Cohort, weights: Floats, name: str) -> Table:
    """Weights (subtypes, features) as a table of `subtype`, `view`, `feature` and `name`."""
    features = {column: np.tile(values, len(weights)) for column, values in cohort.feature_table().items()}
    return {"subtype": np.arange(len(weights)).repeat(weights.shape[1]), **features, name: weights.ravel()}


def scattered(profiles: Profiles, runs: int, k: int, rng: np.random.Generator) -> Ints:
    """Well-scattered samples, (runs, k): of a random pool, each time the farthest from those chosen."""
    values = profiles.values
    equal = profiles.weights(np.zeros((1, values.shape[1]), np.float32))[0]
    norms = profiles.powers[:, values.shape[1] :] @ equal
    pools = np.array(
        [rng.choice(len(values), min(POOL * k, len(values)), replace=False) for _ in range(runs)]
    )
    seeds = np.repeat(pools[:, :1], k, axis=1)
    nearest = np.full((runs, len(values)), -np.inf, np.float32)
    np.put_along_axis(nearest, pools, np.inf, axis=1)
    for j in range(1, k):
        last = seeds[:, j - 1]
        np.minimum(nearest, norms + norms[last, None] - 2 * (values[last] * equal) @ values.T, out=nearest)
        nearest[np.arange(runs), last] = -np.inf
        seeds[:, j] = nearest.argmax(axis=1)
    return seeds


def lac(profiles: Profiles, seeds: Ints, inverse_h: Floats) -> tuple[Ints, Floats]:
    """Labels (runs, samples) and weights (runs × k, features), from first centres (runs, k) and each 1/h.

    Each round assigns, reweights, assigns and recentres, until nothing changes.
    """
    runs, k = seeds.shape
    centres = profiles.values[seeds.ravel()]
    weights = profiles.weights(np.zeros_like(centres))
    distances = profiles.distances(centres, weights)
    labels = np.full((runs, len(profiles.powers)), ABSENT, np.int16)
    sums = np.zeros((runs * k, profiles.powers.shape[1]))  # of the members' values and squares
    counts = np.zeros(runs * k, np.intp)
    sharpness = np.repeat(inverse_h, k)
    old_weights, old_centres = np.ones((2, runs * k), bool)

    def assign() -> None:
        changed = _assign(profiles.powers, distances, labels, sums, counts)
        old_weights[changed] = old_centres[changed] = True

    def reweight() -> Ints:
        stale = np.flatnonzero(old_weights)
        weights[stale] = profiles.weights(_exponents(sums, counts, centres, sharpness, stale))
        old_weights[:] = False
        return stale

    def recentre() -> Ints:
        stale = np.flatnonzero(old_centres)
        _recentre(sums, counts, centres, stale)
        old_weights[stale], old_centres[:] = True, False
        return stale

    for _ in range(MAX_ROUNDS):
        for update in (reweight, recentre):
            assign()
            stale = update()
            distances[stale] = profiles.distances(centres[stale], weights[stale])
        if not old_weights.any():
            break
    reweight()  # a run that was cut short still gets the weights of its last clusters
    return labels, weights


def _centre(values: Floats, axis: int, unit: bool) -> None:
    """In place: mean 0 along the axis, and variance 1 if `unit`."""
    values -= values.mean(axis=axis, keepdims=True, dtype=np.float64).astype(np.float32)
    if unit:
        squares = np.einsum("ij,ij->" + "ji"[axis], values, values, dtype=np.float64)
        spread = np.sqrt(np.expand_dims(squares, axis) / values.shape[axis]).astype(np.float32)
        values /= np.where(spread > 0, spread, 1)


@kernel
def _expand(centres: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """Σ w (x − c)² as coefficients of x and x², and a constant."""
    clusters, d = centres.shape
    coefficients = np.empty((clusters, 2 * d), np.float32)
    offsets = np.empty(clusters, np.float32)
    for c in range(clusters):
        linear, square = coefficients[c, :d], coefficients[c, d:]
        offset = np.float32(0)
        for j in range(d):
            product = weights[c, j] * centres[c, j]
            linear[j] = -(product + product)
            offset += product * centres[c, j]
        for j in range(d):
            square[j] = weights[c, j]
        offsets[c] = offset
    return coefficients, offsets


@kernel
def _assign(powers: Floats, distances: Floats, labels: Ints, sums: Floats, counts: Ints) -> np.ndarray:
    """Move each sample to its nearest centre, but never a cluster's last. Says which clusters changed."""
    runs, n = labels.shape
    k = len(distances) // runs
    changed = np.zeros(len(distances), np.bool_)
    for run in range(runs):
        base = run * k
        for i in range(n):
            old = labels[run, i]
            new = max(old, 0)
            for c in range(k):
                if distances[base + c, i] < distances[base + new, i]:
                    new = c
            if new == old or (old != ABSENT and counts[base + old] == 1):
                continue
            labels[run, i] = new
            for cluster, sign in ((base + new, 1), (base + old, -1)):
                if cluster >= base:  # at first a sample has no cluster to leave
                    changed[cluster] = True
                    counts[cluster] += sign
                    total, sample = sums[cluster], powers[i]
                    for j in range(len(sample)):
                        total[j] += sign * sample[j]
    return changed


@kernel
def _exponents(sums: Floats, counts: Ints, centres: Floats, inverse_h: Floats, stale: Ints) -> Floats:
    """−V/h, with V the mean squared deviation of the members from the centre."""
    d = centres.shape[1]
    exponents = np.empty((len(stale), d), np.float32)
    for row, c in enumerate(stale):
        share, sharpness = 1 / max(counts[c], 1), inverse_h[c]
        linear, square = sums[c, :d], sums[c, d:]
        for j in range(d):
            centre = np.float64(centres[c, j])
            exponents[row, j] = -sharpness * (share * (square[j] - 2 * centre * linear[j]) + centre * centre)
    return exponents


@kernel
def _recentre(sums: Floats, counts: Ints, centres: Floats, stale: Ints) -> None:
    for c in stale:
        if counts[c]:  # a start that duplicates another has no members
            share = 1 / counts[c]
            for j in range(centres.shape[1]):
                centres[c, j] = share * sums[c, j]
