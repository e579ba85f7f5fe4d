"""The four kinds of c-means in one latent space, and the search over their parameters."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from omicstrata.core.cmeans import fuzzy_cmeans, fuzzy_memberships, possibilistic_cmeans
from omicstrata.core.contract import Floats, Ints
from omicstrata.core.gram import squared_distances
from omicstrata.core.indices import indices_of_partitions
from omicstrata.core.rough import boundary_threshold, dense_seeds, rough_fuzzy_cmeans
from omicstrata.tables import Table

INDEX_SIGNS = {"pod": -1, "silhouette": 1, "dunn": 1, "davies_bouldin": -1}  # 1 where higher is better


@dataclass(frozen=True)
class Clustering:
    labels: Ints
    memberships: Callable[[], Floats]  # (samples, clusters); only the winner's are ever computed
    rivals: Ints | None = None  # the other cluster in whose boundary a sample lies, or -1


@dataclass(frozen=True)
class Variant:
    # From the points and the first centres, a clustering for each value of the parameter.
    cluster: Callable[[Floats, Floats, Sequence[float]], list[Clustering]]
    parameter: str | None = None


def _rough(points: Floats, first: Floats, omega: float, threshold: float) -> Clustering:
    labels, rivals, centres = rough_fuzzy_cmeans(points, first, omega, threshold)
    return Clustering(labels, lambda: fuzzy_memberships(squared_distances(centres, points)).T, rivals)


def _rough_fuzzy(points: Floats, first: Floats, omegas: Sequence[float]) -> list[Clustering]:
    threshold = boundary_threshold(points, first)
    return [_rough(points, first, float(omega), threshold) for omega in omegas]


def _hard(points: Floats, first: Floats, _: Sequence[float]) -> list[Clustering]:
    labels = _rough(points, first, 1.0, 0.0).labels
    return [Clustering(labels, lambda: np.eye(len(first))[labels])]


def _by_highest(memberships: Floats) -> Clustering:
    return Clustering(memberships.argmax(axis=1), lambda: memberships)


def _fuzzy(points: Floats, first: Floats, _: Sequence[float]) -> list[Clustering]:
    return [_by_highest(fuzzy_cmeans(points, first, tolerance=1e-4)[0])]


def _possibilistic(points: Floats, first: Floats, reaches: Sequence[float]) -> list[Clustering]:
    return [_by_highest(possibilistic_cmeans(points, first, reach)[0]) for reach in reaches]


ROUGH_FUZZY = Variant(_rough_fuzzy, "omega")
HARD = Variant(_hard)
FUZZY = Variant(_fuzzy)
POSSIBILISTIC = Variant(_possibilistic, "reach")


def search(
    variant: Variant,
    points: Floats,
    k: int,
    gammas: Sequence[float],
    values: Sequence[float],
    *,
    tied_seeds: bool,
) -> tuple[Table, Ints]:
    """A row for each γ and, within it, each of `values`; and the rows' seeds (rows, k).

    Many radii give the same seeds and many runs the same partition, so each is worked out once.
    A partition with an empty cluster has no indices.
    """
    seeds, n_peaks = dense_seeds(points, k, np.asarray(gammas, float), tied=tied_seeds)
    distinct_seeds, of_gamma = _distinct(np.sort(seeds, axis=1))
    runs = [run.labels for rows in distinct_seeds for run in variant.cluster(points, points[rows], values)]
    partitions, of_run = _distinct(_by_first_appearance(np.array(runs), k))
    of_row = of_run.reshape(len(distinct_seeds), -1)[of_gamma].ravel()

    smallest = np.array([np.bincount(labels, minlength=k).min() for labels in partitions])
    scores = {name: np.full(len(partitions), np.nan) for name in INDEX_SIGNS}
    full = np.flatnonzero(smallest)
    for start in range(0, len(full), 64):  # bounds the memory
        batch = full[start : start + 64]
        for name, column in indices_of_partitions(points, partitions[batch]).items():
            scores[name][batch] = column

    table = {"gamma": np.repeat(np.asarray(gammas, float), len(values))}
    if variant.parameter:
        table[variant.parameter] = np.tile(np.asarray(values, float), len(gammas))
    table |= {"n_peaks": np.repeat(n_peaks, len(values)), "min_subtype_size": smallest[of_row]}
    table |= {name: column[of_row] for name, column in scores.items()}
    return table, np.repeat(distinct_seeds[of_gamma], len(values), axis=0)


def _distinct(rows: Ints) -> tuple[Ints, Ints]:
    """The distinct rows, and which of them each row is."""
    seen: dict[bytes, int] = {}
    which = np.array([seen.setdefault(row.tobytes(), len(seen)) for row in rows])
    return rows[np.unique(which, return_index=True)[1]], which


def _by_first_appearance(partitions: Ints, k: int) -> Ints:
    """Relabel, so that equal partitions have equal labels."""
    first = (partitions[:, None] == np.arange(k)[:, None]).argmax(axis=2)
    return np.take_along_axis(first.argsort(axis=1).argsort(axis=1), partitions, axis=1)
