"""What methods and partition strategies are given, and what they return.

A strategy is `make(cohort, ks, options, rng) -> Partitions`.
A method is `fit(cohort, ks, options, rng, partitions) -> dict[int, Solution]`, keyed by k. It leaves out a k
for which it finds no valid solution. `partitions` answers the requests of its entry in the catalog, in order.
Both are pure functions that work on any subset of the samples.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from omicstrata.tables import Table

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Options = Mapping[str, Any]

ABSENT = -1
"""The label of a sample that a partition does not cover."""

REFIT = "refit"
"""Among the options of a refit for stability, of which only the labels are used."""


@dataclass(frozen=True)
class View:
    """One preprocessed matrix, without gaps."""

    name: str
    values: Floats  # (samples that have this view, features), float32
    rows: Ints  # their positions in the cohort, ascending
    features: Sequence[str]
    kind: str = "other"


@dataclass(frozen=True)
class Cohort:
    """Views over `n_samples` samples, each of which has at least one of them."""

    views: tuple[View, ...]
    n_samples: int

    @classmethod
    def of(cls, *matrices: Floats) -> "Cohort":
        """Complete views, named view1, view2 and so on, from matrices of samples by features."""
        n = len(matrices[0])
        views = (
            View(f"view{i}", np.asarray(x, np.float32), np.arange(n), [f"x{j}" for j in range(x.shape[1])])
            for i, x in enumerate(matrices, 1)
        )
        return cls(tuple(views), n)

    @property
    def n_features(self) -> int:
        return sum(view.values.shape[1] for view in self.views)

    def n_views(self) -> Ints:
        """How many views each sample has."""
        return np.bincount(np.concatenate([view.rows for view in self.views]), minlength=self.n_samples)

    def subset(self, rows: Ints) -> "Cohort":
        """The samples at the ascending positions `rows`, without the views that none of them has."""
        if len(rows) == self.n_samples:
            return self
        position = np.full(self.n_samples, ABSENT)
        position[rows] = np.arange(len(rows))
        views = []
        for view in self.views:
            kept = position[view.rows] != ABSENT
            if kept.any():
                views.append(replace(view, values=view.values[kept], rows=position[view.rows[kept]]))
        return Cohort(tuple(views), len(rows))

    def joined(self) -> Floats:
        """All views side by side, (samples, features), so that none swamps the others.

        One view comes back as it is. Several are each centred and scaled to a total variance of 1, and a
        sample that lacks a view sits at that view's centre.
        """
        if len(self.views) == 1:
            return self.views[0].values
        joined = np.zeros((self.n_samples, self.n_features), np.float32)
        start = 0
        for view in self.views:
            centred = view.values - view.values.mean(axis=0, dtype=np.float64).astype(np.float32)
            total = np.einsum("ij,ij->", centred, centred, dtype=np.float64) / len(centred)
            centred /= np.float32(np.sqrt(total) or 1)
            joined[view.rows, start : start + centred.shape[1]] = centred
            start += centred.shape[1]
        return joined

    def feature_table(self) -> Table:
        """The `view` and `feature` of each column of `joined`."""
        return {
            "view": np.array([view.name for view in self.views for _ in view.features], object),
            "feature": np.array([name for view in self.views for name in view.features], object),
        }


@dataclass(frozen=True)
class Partitions:
    """Base partitions. All of it is stored as Parquet, so `tables` may hold arrays only."""

    labels: Ints  # (partitions, samples), int16; ABSENT where a sample is not covered
    serves: Ints  # (partitions,): the final k that each was made for, or 0 for any
    tables: Mapping[str, Table] = field(default_factory=dict)

    def serving(self, k: int) -> Ints:
        """Positions of the partitions to use for k final clusters."""
        return np.flatnonzero((self.serves == 0) | (self.serves == k))


@dataclass(frozen=True)
class Solution:
    """A method's answer for one k.

    The driver stacks each of `tables` over k and repeats and stores it under its name. In them it turns a
    `sample` column of positions into ids, and renumbers a `subtype` column of labels as it does `labels`.
    """

    labels: Ints  # (samples,), 0 to k - 1
    confidence: Floats | None = None  # (samples,), 0 to 1; by default taken from distances to the centres
    scores: Mapping[str, float] = field(default_factory=dict)  # label-free evidence, kept for every k
    embedding: Floats | None = None  # (samples, dimensions): the method's own space, for indices and plots
    tables: Mapping[str, Table] = field(default_factory=dict)
    tuned: Options = field(default_factory=dict)  # searched options, held fixed when resampling
