"""Is the cohort one cloud? A Monte Carlo test for a valley of density, in any view."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from omicstrata.core.contract import Cohort, Floats, Ints, View
from omicstrata.core.parallel import parallel_map
from omicstrata.core.seeds import subsample
from omicstrata.selection.valleys import MAX_COMPONENTS, valley_depths

MIN_SAMPLES = 12
MAX_SAMPLES = 1000  # per view; more are subsampled
MIN_MODE_SIZE = 4
MIN_MODE_SHARE = 0.03
DEPTH_SD = 0.5  # about how much a valley's depth varies between Gaussian clouds
FEATURE_BLOCK = 2048


@dataclass(frozen=True)
class NullTest:
    """A small `p` says "not one cloud", and nothing about k. It is NaN where nothing could be tested."""

    p: float  # for the cohort, allowing for the number of views
    floor: float  # the least p that the test can give
    per_view: Mapping[str, float]  # each view's own p


def null_test(cohort: Cohort, rng: np.random.Generator, *, references: int | None = None) -> NullTest:
    """Set each view's valleys against those of `references` Gaussian clouds with its spectrum.

    A view is tested on the samples that have it, so the pattern of missing views plays no part.
    """
    if references is None:  # fewer where each costs more
        work = sum(min(len(view.rows), MAX_SAMPLES) for view in cohort.views)
        references = 199 if work <= MAX_SAMPLES else 99
    evidence = parallel_map(
        lambda job: _evidence(job[0], job[1], references),
        zip(cohort.views, rng.spawn(len(cohort.views)), strict=True),
        "Views",
    )
    tested = [values for values in evidence if values is not None]
    # The views' references are independent, which errs on the safe side where the views agree.
    overall = np.max(tested, axis=0) if tested else None
    per_view = {view.name: _p_value(values) for view, values in zip(cohort.views, evidence, strict=True)}
    return NullTest(_p_value(overall), 1 / (references + 1), per_view)


def _p_value(evidence: Floats | None) -> float:
    return np.nan if evidence is None else float(np.mean(evidence >= evidence[0]))


def _evidence(view: View, rng: np.random.Generator, references: int) -> Floats | None:
    """One number for the view and then one for each reference cloud; None where it cannot be tested."""
    values = view.values[subsample(len(view.values), MAX_SAMPLES, rng)]
    if len(values) < MIN_SAMPLES or view.kind == "mutation" or _two_valued(values):
        return None
    distances = _squared_distances(values)
    for choose in (_distinct, _unreplicated, _inliers):
        rows = choose(distances)
        if len(rows) < MIN_SAMPLES:
            return None
        distances = distances[np.ix_(rows, rows)]
    axes, spread = _principal_axes(distances)
    n, least_size = len(distances), _least_mode_size(len(distances))
    depths = [valley_depths((axes * spread).T, least_size)]
    for _ in range(references):
        # Given its singular values, the sample axes of a Gaussian cloud are uniform on the centred frames.
        noise = rng.standard_normal((n, len(spread)))
        noise -= noise.mean(axis=0)
        frame = np.linalg.inv(np.linalg.cholesky(noise.T @ noise)) @ noise.T
        depths.append(valley_depths(frame * spread[:, None], least_size))
    return _pooled(np.array(depths))


def _two_valued(values: Floats) -> bool:
    """Any frequent yes-or-no feature makes a valley, so such a view would never pass for one cloud."""
    return bool(((values == values.min(axis=0)) | (values == values.max(axis=0))).all())


def _pooled(depths: Floats) -> Floats:
    """For each cloud (row), a soft maximum over the searches (columns) of the depth beyond the usual.

    The view takes part in the means like any reference, which keeps the clouds exchangeable.
    """
    return np.log(np.exp((depths - depths.mean(axis=0)) / DEPTH_SD).mean(axis=1))


def _least_mode_size(n: int) -> int:
    return max(MIN_MODE_SIZE, int(np.ceil(MIN_MODE_SHARE * n)))


def _squared_distances(values: Floats) -> Floats:
    """In float64, so that a wild outlier cannot drown the distances between duplicates in rounding."""
    gram = np.zeros((len(values), len(values)))
    for start in range(0, values.shape[1], FEATURE_BLOCK):
        block = values[:, start : start + FEATURE_BLOCK].astype(np.float64)
        block -= block.mean(axis=0)
        gram += block @ block.T
    norms = np.diag(gram)
    scale = norms[:, None] + norms
    distances = scale - 2 * gram
    return np.where(distances > 1e-13 * scale, distances, 0.0)


def _to_neighbour(distances: Floats, rank: int) -> Floats:
    return np.partition(distances, rank, axis=1)[:, rank]


def _first_of_each(same: NDArray[np.bool_]) -> Ints:
    """The samples that are not the `same` as an earlier one that is kept."""
    kept = np.ones(len(same), bool)
    for i in np.flatnonzero(np.tril(same, -1).any(axis=1)):
        kept[i] = not (same[i, :i] & kept[:i]).any()
    return np.flatnonzero(kept)


def _distinct(distances: Floats) -> Ints:
    return _first_of_each(distances == 0)


def _unreplicated(distances: Floats) -> Ints:
    """One of each set of near copies: samples far closer than their other neighbours, or than is usual."""
    rank = _least_mode_size(len(distances)) - 1
    reach = _to_neighbour(distances, rank)
    # How close is too close depends on the cloud's dimension. Where twice the neighbours take `growth` times
    # the squared distance, chance puts 0.1 of a neighbour within `ratio` times it.
    growth = np.median(_to_neighbour(distances, 2 * rank) / reach)
    ratio = min(0.6, growth ** np.log2(0.1 / rank))
    limit = np.maximum(ratio * np.minimum.outer(reach, reach), min(ratio, 0.05) * np.median(reach))
    return _first_of_each(distances < limit)


def _inliers(distances: Floats) -> Ints:
    """Without the isolated samples, each of which would take up a principal component."""
    reach = _to_neighbour(distances, _least_mode_size(len(distances)) - 1)
    to_centre = distances[np.argmin(np.median(distances, axis=1))]
    # The second condition spares a diffuse cluster, whose members are still nearer each other than the rest.
    return np.flatnonzero((reach <= 2.5 * np.median(reach)) | (reach <= 0.5 * to_centre))


def _principal_axes(distances: Floats) -> tuple[Floats, Floats]:
    """Unit axes (samples, components) and their singular values as fractions of the first."""
    means = distances.mean(axis=0)
    variances, axes = np.linalg.eigh(means[:, None] + means - means.mean() - distances)
    leading = np.flatnonzero(variances > 1e-8 * variances[-1])[::-1][:MAX_COMPONENTS]
    return axes[:, leading], np.sqrt(variances[leading] / variances[-1])
