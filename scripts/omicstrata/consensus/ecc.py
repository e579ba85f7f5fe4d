"""Entropy-based consensus clustering (Liu et al. 2017).

Minimises Σ_v w_v Σ_k n_kv H(labels of partition v within cluster k), where n_kv counts the members of cluster k
that partition v covers. With f(x) = x log x this is Σ_v w_v Σ_k [f(n_kv) − Σ_j f(n_kvj)], so the exact cost of
moving one sample is a sum of table look-ups, and zero frequencies need no smoothing.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from omicstrata.core.contract import ABSENT, REFIT, Cohort, Floats, Ints, Options, Partitions, Solution
from omicstrata.core.gram import principal_components
from omicstrata.core.graph import one_hot
from omicstrata.core.jit import kernel
from omicstrata.core.kmeans import GRAM_LIMIT, Space
from omicstrata.core.parallel import parallel_map
from omicstrata.core.seeds import draw_seed, generator, subsample

STARTS = 10
MAX_PASSES = 100
UNPLACED = -1


@dataclass(frozen=True)
class Cells:
    """Base partitions as groups of samples: the objective is Σ_c weight_c Σ_k f(members of k in group c).

    Each base cluster is a group of weight −w_v. The samples that a partition covers are a group of weight w_v,
    shared by partitions that cover the same ones. Group 0, of weight 0, takes the samples not covered.
    """

    groups: Ints  # (samples, partitions + patterns of coverage), int32
    weights: Floats  # (groups,)

    @classmethod
    def of(cls, labels: Ints, weights: Floats) -> "Cells":
        coverage: dict[bytes, list[int]] = {}
        for position, covered in enumerate(labels != ABSENT):
            coverage.setdefault(covered.tobytes(), []).append(position)
        covers = np.minimum(labels[[same[0] for same in coverage.values()]], 0)
        members = np.concatenate([labels, covers])
        member_weights = np.concatenate([-weights, [weights[same].sum() for same in coverage.values()]])
        widths = members.max(axis=1).astype(np.int32) + 1
        groups = members.T.astype(np.int32, order="C")
        groups += 1 + np.cumsum(widths, dtype=np.int32) - widths
        groups[members.T == ABSENT] = 0
        return cls(groups, np.concatenate([[0.0], np.repeat(member_weights, widths)]))


def consensus(
    labels: Ints,
    ks: Sequence[int],
    rng: np.random.Generator,
    weights: Floats | None = None,
    starts: int = STARTS,
) -> dict[int, Solution]:
    """Fuse base partitions, (partitions, samples), into each of `ks` clusters.

    `confidence` is the share of a sample's mean co-association with the clusters that goes to its own.
    The score `entropy` is the objective per covered sample and partition.
    """
    n = labels.shape[1]
    weights = np.ones(len(labels)) if weights is None else np.asarray(weights, float)
    seed = draw_seed(rng)
    cells = Cells.of(labels, weights)
    covered = max(float(weights @ (labels != ABSENT).sum(axis=1)), 1e-300)
    rows = subsample(n, GRAM_LIMIT, rng)
    space = Space.from_gram(_one_hot_gram(labels[:, rows], weights))
    groups = cells.groups[rows]
    counts = np.arange(n + 2)
    steps = np.diff(counts * np.log(np.maximum(counts, 1)))  # f(x + 1) − f(x)

    def solve(k: int) -> Solution:
        tried, inertias = space.partitions([k] * starts, generator(seed, k))
        tried = tried[np.unique(inertias.astype(np.float32), return_index=True)[1]]  # starts often coincide
        losses = [_move(groups, cells.weights, steps, k, start) for start in tried]
        final = np.full(n, UNPLACED, np.int16)
        final[rows], loss = tried[np.argmin(losses)], min(losses)
        if len(rows) < n:
            loss = _move(cells.groups, cells.weights, steps, k, final)
        ties = _mean_coassociation(cells.groups, cells.weights, k, final)
        confidence = ties[np.arange(n), final] / np.maximum(ties.sum(axis=1), 1e-300)
        return Solution(final, confidence, {"entropy": loss / covered})

    return dict(zip(ks, parallel_map(solve, ks, "Candidates for k"), strict=True))


def eigengaps(labels: Ints, ks: Sequence[int], rng: np.random.Generator) -> dict[int, float]:
    """The drop after the (k − 1)th eigenvalue of the centred co-association, normalised by cluster size.

    The eigenvalues lie between 0 and 1, and k groups that no partition mixes put k − 1 of them at 1.
    """
    labels = labels[:, subsample(labels.shape[1], GRAM_LIMIT, rng)]
    indicators = _centred_indicators(labels, np.ones(len(labels)), by_size=True)
    spectrum = np.zeros(max(ks))
    scores = principal_components(indicators, max(*ks, 20), rng)[:, : max(ks)]
    spectrum[: scores.shape[1]] = np.square(scores).sum(axis=0) / len(labels)
    return {k: float(spectrum[k - 2] - spectrum[k - 1]) for k in ks}


def fit(
    cohort: Cohort,
    ks: Sequence[int],
    options: Options,
    rng: np.random.Generator,
    partitions: Sequence[Partitions],
) -> dict[int, Solution]:
    seed = draw_seed(rng)
    shared = not any(made.serves.any() for made in partitions)
    solutions: dict[int, Solution] = {}
    for some in [ks] if shared else [[k] for k in ks]:
        labels = np.concatenate([made.labels[made.serving(some[0])] for made in partitions])
        solutions |= consensus(labels, some, generator(seed), starts=options["n_starts"])
        if REFIT not in options:
            for k, gap in eigengaps(labels, some, generator(seed, "spectrum")).items():
                solutions[k] = replace(solutions[k], scores={**solutions[k].scores, "eigengap": gap})
    return solutions


def _centred_indicators(labels: Ints, weights: Floats, *, by_size: bool = False) -> Floats:
    """(samples, base clusters). Each block is centred over the samples it covers, so gaps shape nothing."""
    partition = np.repeat(np.arange(len(labels)), labels.max(axis=1) + 1)
    indicators, covered = one_hot(labels), labels != ABSENT
    sizes = indicators.sum(axis=1, dtype=float)
    indicators -= covered[partition] * (sizes / covered.sum(axis=1)[partition]).astype(np.float32)[:, None]
    squares = weights[partition] / np.maximum(sizes, 1) if by_size else weights[partition]
    indicators *= np.sqrt(squares, dtype=np.float32)[:, None]
    return indicators.T


def _one_hot_gram(labels: Ints, weights: Floats) -> Floats:
    products = np.zeros((labels.shape[1],) * 2, np.float32)
    for start in range(0, len(labels), 100):
        block = _centred_indicators(labels[start : start + 100], weights[start : start + 100])
        products += block @ block.T
    return products


@kernel
def _count(groups: Ints, n_groups: int, k: int, labels: Ints) -> Ints:
    counts = np.zeros((k, n_groups), np.int32)
    for i in range(len(groups)):
        if labels[i] != UNPLACED:
            own = counts[labels[i]]
            for group in groups[i]:
                own[np.uint32(group)] += 1
    counts[:, 0] = 0
    return counts


@kernel
def _move(groups: Ints, weights: Floats, steps: Floats, k: int, labels: Ints) -> float:
    """Place unplaced samples, and move single samples while that lowers the objective, which is returned."""
    n, width = groups.shape
    counts = _count(groups, len(weights), k, labels)
    sizes = np.zeros(k, np.int64)
    for label in labels:
        if label != UNPLACED:
            sizes[label] += 1
    # What one more member of a group costs each cluster, in fours so that a group's costs are summed together.
    joining = np.zeros(((k + 3) // 4, len(weights), 4))
    leaving = np.zeros((k, len(weights)))
    for c in range(k):
        for g in range(1, len(weights)):
            joining[c // 4, g, c % 4] = weights[g] * steps[counts[c, g]]
            leaving[c, g] = weights[g] * steps[max(counts[c, g] - 1, 0)]
    tolerance = 1e-9 * weights.max()
    costs = np.empty(4 * len(joining))
    settled = 0
    for step in range(MAX_PASSES * n):
        if settled == n:
            break
        settled += 1
        i = step % n
        own, row = np.int64(labels[i]), groups[i]
        least = np.inf
        if own != UNPLACED:
            if sizes[own] == 1:
                continue
            least, saved = -tolerance, leaving[own]
            for j in range(width):
                least += saved[np.uint32(row[j])]
        for four in range(len(joining)):
            table = joining[four]
            first = second = third = fourth = 0.0
            for j in range(width):
                group = np.uint32(row[j])
                first += table[group, 0]
                second += table[group, 1]
                third += table[group, 2]
                fourth += table[group, 3]
            costs[4 * four], costs[4 * four + 1] = first, second
            costs[4 * four + 2], costs[4 * four + 3] = third, fourth
        best = own
        for c in range(k):
            if costs[c] < least and c != own:
                best, least = np.int64(c), costs[c]
        if best == own:
            continue
        for c in (int(own), int(best)):
            change = 1 if c == best else -1
            if c != UNPLACED:
                sizes[c] += change
                for g in row:
                    if g:
                        counts[c, g] += change
                        joining[c // 4, g, c % 4] = weights[g] * steps[counts[c, g]]
                        leaving[c, g] = weights[g] * steps[max(counts[c, g] - 1, 0)]
        labels[i], settled = best, 0
    objective = 0.0
    for c in range(k):
        for g in range(1, len(weights)):
            if counts[c, g] > 1:
                objective += weights[g] * counts[c, g] * np.log(counts[c, g])
    return objective


@kernel
def _mean_coassociation(groups: Ints, weights: Floats, k: int, labels: Ints) -> Floats:
    """How often a sample shares a base cluster with each cluster's other members, (samples, k)."""
    counts = _count(groups, len(weights), k, labels)
    ties = np.zeros((len(groups), k))
    for i in range(len(groups)):
        for c in range(k):
            together = compared = 0.0
            itself = int(c == labels[i])
            for group in groups[i]:
                others = weights[np.uint32(group)] * (counts[c, np.uint32(group)] - itself)
                together -= min(others, 0.0)
                compared += max(others, 0.0)
            if compared > 0:
                ties[i, c] = together / compared
    return ties
