"""The methods as scikit-learn clusterers: thin wrappers around the driver that the workflow calls."""

import inspect
import os
from collections.abc import Mapping
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import check_array, check_random_state, validate_data

from omicstrata.catalog import METHODS
from omicstrata.core.contract import ABSENT, Cohort, Solution, View
from omicstrata.errors import InputError
from omicstrata.inputs.ids import unify
from omicstrata.preprocess.samples import require_connected
from omicstrata.selection.driver import Outcome, solve
from omicstrata.tables import Table

_COMMON = {
    "n_clusters": ((2, 3, 4, 5, 6, 7, 8), "The number of subtypes, or a list of candidates to choose from."),
    "resamples": (0, "Refits on 80% of the samples, which give `stability` and sharpen `confidence_`."),
    "random_state": (None, "A seed. The same one gives the same subtypes as the workflow's `seed`."),
    "n_jobs": (None, "Threads, or -1 for all cores. They never change the result."),
}
_ATTRIBUTES = """
Attributes
----------
labels_ : each sample's subtype, 0 for the largest; -1 if the method left it out for lacking a view.
confidence_ : from 0 to 1.
n_clusters_ : the chosen number of subtypes.
samples_ : the ids that `labels_` follows.
labels_by_k_, scores_ : DataFrames of the labels and the label-free evidence for every candidate.
embedding_ : the samples in the method's own space, or on principal components.
tables_ : the method's other results at `n_clusters_`, as DataFrames by name.
"""


class _Clusterer(ClusterMixin, BaseEstimator):
    """A subclass names a method, and takes that method's options as its parameters."""

    _method: ClassVar[str]
    n_clusters: Any
    resamples: int
    random_state: Any
    n_jobs: int | None

    def __init_subclass__(cls, method: str | None = None, **more: Any) -> None:
        if method is not None:
            options = {
                name: (tuple(own.default) if isinstance(own.default, list) else own.default, own.description)
                for name, own in METHODS[method].options.items()
            }
            described = {"n_clusters": _COMMON["n_clusters"], **options, **_COMMON}
            cls._method = method
            cls.__init__ = _initializer({name: default for name, (default, _) in described.items()})  # type: ignore[method-assign]
            lines = [
                f"{name} : default {default!r}\n    {text}" for name, (default, text) in described.items()
            ]
            cls.__doc__ = "\n".join([f"{cls.__doc__}\n\nParameters\n----------", *lines, _ATTRIBUTES])
        super().__init_subclass__(**more)

    def fit(self, X: Any, y: Any = None) -> Self:
        """`X` is samples by features, preprocessed, or a dict of DataFrames, one per view, matched by index.

        With a dict, results follow the first view's index if that has every sample, and else the sorted ids.
        """
        if isinstance(X, Mapping) and not issparse(X):  # one sparse format is a dict
            cohort, ids, order = _from_views(X)
        else:
            values = validate_data(self, X, dtype=np.float32, ensure_min_samples=2)
            names = getattr(self, "feature_names_in_", [f"x{j}" for j in range(values.shape[1])])
            order = np.arange(len(values))
            cohort = Cohort((View("X", values, order, list(names)),), len(values))
            ids = np.asarray(X.index) if isinstance(X, pd.DataFrame) else order
        outcome = self._solve(cohort)

        def spread(values: Any, absent: float) -> np.ndarray:
            full = np.full((cohort.n_samples, *np.shape(values)[1:]), absent)
            full[outcome.rows] = values
            return full[order]

        self.samples_ = ids[order]
        self.n_clusters_ = outcome.k
        self.labels_ = spread(outcome.chosen.labels, ABSENT)
        self.confidence_ = spread(outcome.chosen.confidence, np.nan)
        self.embedding_ = spread(outcome.chosen.embedding, np.nan)
        by_k = {k: spread(solution.labels, ABSENT) for k, solution in outcome.solutions.items()}
        self.labels_by_k_ = pd.DataFrame(by_k, self.samples_)
        scores = [solution.scores for solution in outcome.solutions.values()]
        self.scores_ = pd.DataFrame(scores, pd.Index(list(outcome.solutions), name="k"))
        self.tables_ = {
            name: _frame(table, ids[outcome.rows]) for name, table in outcome.chosen.tables.items()
        }
        return self

    def _solve(self, cohort: Cohort) -> Outcome:
        ks = np.atleast_1d(self.n_clusters).tolist()
        if ks == [1]:  # scikit-learn's convention
            ones = np.ones(cohort.n_samples)
            whole = Solution(np.zeros(cohort.n_samples, int), ones, embedding=0 * ones[:, None])
            return Outcome(np.arange(cohort.n_samples), {1: whole}, 1)
        if not ks or not all(isinstance(k, int) and 2 <= k <= 100 for k in ks):
            raise InputError(
                f"n_clusters must be a whole number from 2 to 100, or a list, not {self.n_clusters!r}"
            )
        seed = self.random_state
        if isinstance(seed, np.random.Generator):
            seed = seed.integers(2**31)
        elif not isinstance(seed, Integral):
            seed = check_random_state(seed).randint(2**31)
        options = {name: np.asarray(getattr(self, name)).tolist() for name in METHODS[self._method].options}
        jobs = self.n_jobs or 1
        threads = jobs if jobs > 0 else max(1, (os.cpu_count() or 1) + 1 + jobs)
        return solve(self._method, cohort, ks, options, int(seed), resamples=self.resamples, threads=threads)


def _initializer(defaults: Mapping[str, Any]) -> Any:
    """An `__init__` with these parameters. scikit-learn reads them from its signature."""
    kinds = inspect.Parameter
    signature = inspect.Signature(
        [
            kinds("self", kinds.POSITIONAL_OR_KEYWORD),
            *(
                kinds(name, kinds.KEYWORD_ONLY if position else kinds.POSITIONAL_OR_KEYWORD, default=default)
                for position, (name, default) in enumerate(defaults.items())
            ),
        ]
    )

    def __init__(self: Any, *arguments: Any, **keywords: Any) -> None:
        given = signature.bind(self, *arguments, **keywords).arguments
        for name, default in defaults.items():
            setattr(self, name, given.get(name, default))

    __init__.__signature__ = signature  # type: ignore[attr-defined]
    return __init__


def _from_views(frames: Mapping[str, Any]) -> tuple[Cohort, np.ndarray, np.ndarray]:
    """The cohort with its samples sorted by id, those ids, and the order in which to report them."""
    if not frames:
        raise InputError("X has no views; give at least one DataFrame")
    for name, frame in frames.items():
        if not isinstance(frame, pd.DataFrame):
            raise InputError(
                f"view {name!r} is not a DataFrame; views are matched by index, never by position"
            )
        if not frame.index.is_unique:
            raise InputError(
                f"view {name!r} has the sample {frame.index[frame.index.duplicated()][0]!r} twice"
            )
    frames = {str(name): frame.dropna(how="all") for name, frame in frames.items()}
    spelled = unify({name: list(map(str, frame.index)) for name, frame in frames.items()})
    require_connected(spelled)
    originals = {
        id: own
        for name in reversed(spelled)
        for id, own in zip(spelled[name], frames[name].index, strict=True)
    }
    position = {id: i for i, id in enumerate(sorted(originals))}
    views = []
    for name in sorted(frames):
        rows = np.array([position[id] for id in spelled[name]])
        values = check_array(frames[name], dtype=np.float32, input_name=name)[np.argsort(rows)]
        views.append(View(name, values, np.sort(rows), list(map(str, frames[name].columns))))
    ids = np.fromiter((originals[id] for id in position), object)
    first = [position[id] for id in next(iter(spelled.values()))]
    numbered = all(isinstance(id, Integral) for id in ids)
    order = first if len(first) == len(ids) else np.argsort(ids) if numbered else range(len(ids))
    return Cohort(tuple(views), len(ids)), ids, np.array(order)


def _frame(table: Table, ids: np.ndarray) -> pd.DataFrame:
    frame = pd.DataFrame({name: list(own) if np.ndim(own) > 1 else own for name, own in table.items()})
    return frame.assign(sample=ids[np.asarray(table["sample"], int)]) if "sample" in table else frame


class Strata(_Clusterer, method="strata"):
    """The default method: entropy-based consensus over a diverse ensemble."""


class ECC(_Clusterer, method="ecc"):
    """Entropy-based consensus clustering (Liu et al. 2017)."""


class EMPCE(_Clusterer, method="em_pce"):
    """Projective clustering ensemble, solved by EM (Yu et al. 2017)."""


class LAC(_Clusterer, method="lac"):
    """Locally adaptive clustering: k-means with feature weights for each cluster."""


class IClusterRFCM(_Clusterer, method="icluster_rfcm"):
    """iCluster's sparse joint latent model, with rough-fuzzy c-means on its latent space (Mullick 2014)."""


class PMTUC(_Clusterer, method="pmt_uc"):
    """A penalized mixture of Student's t distributions with a network for each subtype (Wu et al. 2013)."""
