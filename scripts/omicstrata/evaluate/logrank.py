"""The log-rank test of whether groups differ in survival: by χ², and by permutation."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from omicstrata.core.contract import Floats, Ints
from omicstrata.core.jit import kernel

FIRST_ROUND = 10_000
ENOUGH_HITS = 100  # p is then known to about a tenth of itself
MAX_PERMUTATIONS = 100_000
MAX_DRAWS = 200_000_000  # permutations × patients, which lowers the maximum past 2,000 patients


@dataclass(frozen=True)
class Survival:
    """NaN time where the follow-up is unusable: missing, or not positive."""

    time: Floats
    event: np.ndarray

    @classmethod
    def of(cls, time: Any, event: Any) -> "Survival":
        time, event = np.array(time, float), np.array(event, float)
        return cls(np.where((time > 0) & np.isfinite(time + event), time, np.nan), event == 1)

    @property
    def usable(self) -> np.ndarray:
        return ~np.isnan(self.time)

    def __getitem__(self, rows: Any) -> "Survival":
        return Survival(self.time[rows], self.event[rows])


def logrank_metrics(survival: Survival, groups: Any, rng: np.random.Generator) -> dict[str, float]:
    """Counts, and where there are events and two groups to compare, both p-values."""
    known, groups = survival[survival.usable], np.asarray(groups)[survival.usable]
    metrics = {
        "n_survival": float(len(groups)),
        "n_survival_excluded": float(len(survival.time) - len(groups)),
        "n_events": float(known.event.sum()),
    }
    if known.event.any() and len(np.unique(groups)) > 1:
        p, permutations = permutation_p(known, groups, rng)
        metrics |= {"logrank_p": p, "n_permutations": permutations, "logrank_p_chi2": chi2_p(known, groups)}
    return metrics


def chi2_p(survival: Survival, groups: Any) -> float:
    # It takes 1.5 s, which a cohort without a clinical table is spared.
    from lifelines.statistics import multivariate_logrank_test

    return float(multivariate_logrank_test(survival.time, groups, survival.event).p_value)


def logrank_scores(survival: Survival) -> Floats:
    """Each patient's event less the Nelson-Aalen hazard up to their time. They sum to zero."""
    _, position, leaving = np.unique(survival.time, return_inverse=True, return_counts=True)
    at_risk = np.cumsum(leaving[::-1])[::-1]
    return survival.event - np.cumsum(np.bincount(position, survival.event) / at_risk)[position]


def permutation_p(
    survival: Survival, groups: Any, rng: np.random.Generator, permutations: int | None = None
) -> tuple[float, int]:
    """(hits + 1) / (permutations + 1), and the permutations used: by default more where p is small.

    The statistic is Σ (a group's sum of scores)² / its size, a multiple of coin's quadratic form.
    """
    scores = logrank_scores(survival)
    _, group, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    observed = float((np.bincount(group, scores) ** 2 / sizes).sum())
    threshold = observed - 1e-9 * (observed + scores.var())  # ties are hits, whatever the rounding
    most = permutations or min(MAX_PERMUTATIONS, max(2000, MAX_DRAWS // len(scores)))
    hits = done = 0
    for total in (permutations or min(FIRST_ROUND, most), most):
        if hits < ENOUGH_HITS and total > done:
            seed = rng.integers(2**63, dtype=np.uint64)
            hits += _count_hits(scores.copy(), np.sort(sizes), threshold, total - done, seed)
            done = total
    return (hits + 1) / (done + 1), done


@kernel
def _count_hits(scores: Floats, sizes: Ints, threshold: float, permutations: int, state: Any) -> int:
    """A partial Fisher-Yates shuffle draws all groups but the last and largest, whose sum follows from theirs."""
    n = np.uint64(len(scores))
    one, half = np.uint64(1), np.uint64(32)
    hits = 0
    for _ in range(permutations):
        statistic = drawn = 0.0
        i = np.uint64(0)
        for size in sizes[:-1]:
            total = 0.0
            for _ in range(size):
                # SplitMix64 (Steele, Lea and Flood 2014), inlined since a call to NumPy costs more than the rest.
                state += np.uint64(0x9E3779B97F4A7C15)
                bits = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
                bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
                j = i + (((bits >> half) * (n - i)) >> half)
                score = scores[j]
                scores[j] = scores[i]
                scores[i] = score
                total += score
                i += one
            statistic += total * total / size
            drawn += total
        if statistic + drawn * drawn / sizes[-1] >= threshold:
            hits += 1
    return hits
