"""The one way a method is run, by the workflow and by the estimators."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from omicstrata.catalog import METHODS
from omicstrata.catalog.entries import Method, load
from omicstrata.catalog.runs import Slot, check_size, resolve_options, slots
from omicstrata.core.contract import ABSENT, REFIT, Cohort, Floats, Ints, Options, Partitions, Solution
from omicstrata.core.gram import cluster_means, principal_components, squared_distances
from omicstrata.core.indices import indices
from omicstrata.core.memory import require_memory
from omicstrata.core.parallel import parallel_map, use_threads
from omicstrata.core.seeds import generator
from omicstrata.errors import InputError
from omicstrata.selection.stability import draw_resamples, with_stability

COMPONENTS = 20  # of the joined views: the space of the indices, for methods without one of their own


@dataclass(frozen=True)
class Outcome:
    rows: Ints  # positions in the cohort of the samples that were clustered
    solutions: Mapping[int, Solution]  # label 0 is the largest subtype; confidence and embedding are set
    k: int  # the chosen one

    @property
    def chosen(self) -> Solution:
        return self.solutions[self.k]


def solve(
    name: str,
    cohort: Cohort,
    ks: Sequence[int],
    options: Options | None = None,
    seed: int = 0,
    *,
    repeat: int = 0,
    partitions: Sequence[Partitions] | None = None,
    resamples: int = 0,
    threads: int = 1,
) -> Outcome:
    """Cluster for each candidate k and choose among them. `partitions` are those of `make_partitions`."""
    method = METHODS[name]
    options = resolve_options(method, options or {})
    rows: Ints = np.arange(cohort.n_samples)
    if method.missing_views == "left_out":
        rows = complete_rows(cohort, [view.name for view in cohort.views])
    cohort = cohort.subset(rows)
    check_limits(method, cohort)
    ks = feasible(cohort, ks)
    load(method.fit)  # before the thread limit is set, which only reaches libraries already loaded
    with use_threads(threads):
        found = _fit(method, cohort, ks, options, (seed, repeat), partitions)
        if not found:
            raise InputError(f"{name} found no valid solution for k = {_listed(ks)}; try another k or method")
        components = None
        if any(solution.embedding is None for solution in found.values()):
            components = principal_components(cohort.joined(), COMPONENTS, generator(seed, "components"))
        solutions = {k: _described(_renumbered(found[k], k), k, components) for k in sorted(found)}
        if resamples:
            solutions = _resampled(method, cohort, solutions, options, (seed, repeat), resamples)
    return Outcome(rows, solutions, choose_k(solutions, method.k_score))


def make_partitions(slot: Slot, cohort: Cohort, ks: Sequence[int], seed: int, *identity: int) -> Partitions:
    """A slot's base partitions, over its own samples: those of `slot_cohort`."""
    rng = generator(seed, slot.request.strategy, *identity)
    return load(slot.request.make)(slot_cohort(slot, cohort)[0], ks, slot.request.options, rng)


def slot_cohort(slot: Slot, cohort: Cohort) -> tuple[Cohort, Ints]:
    """The views and samples that a slot's partitions are made of, and those samples' positions in `cohort`."""
    part = Cohort(tuple(view for view in cohort.views if view.name in slot.views), cohort.n_samples)
    rows = complete_rows(cohort, slot.complete) if slot.complete else np.flatnonzero(part.n_views())
    return part.subset(rows), rows


def complete_rows(cohort: Cohort, views: Sequence[str]) -> Ints:
    counts = Cohort(tuple(view for view in cohort.views if view.name in views), cohort.n_samples).n_views()
    rows = np.flatnonzero(counts == len(views))
    if len(rows) < min(3, cohort.n_samples):
        raise InputError(
            f"only {len(rows)} samples have all of the views {_listed(views)}, and this method needs them all; "
            "give it fewer `views`, or use one that places incomplete samples, such as strata or ecc"
        )
    return rows


def check_limits(method: Method, cohort: Cohort) -> None:
    check_size(method, cohort.n_samples, cohort.n_features)
    require_memory(method.memory(cohort.n_samples, cohort.n_features), method.name)


def feasible(cohort: Cohort, ks: Sequence[int]) -> list[int]:
    """The candidates that the samples can fill: below their number, and at most the number that differ."""
    distinct = 0
    for view in cohort.views:
        seen = set()
        for sample in view.values:
            seen.add(sample.tobytes())
            if len(seen) >= max(ks):
                break
        distinct = max(distinct, len(seen))
    if len(cohort.views) > 1:  # views can tell apart different samples
        distinct = max(ks) if distinct > 1 else distinct
    possible = sorted({k for k in ks if k < cohort.n_samples and k <= distinct})
    if not possible:
        alike = f", of which only {distinct} differ" if distinct < min(cohort.n_samples, *ks) else ""
        raise InputError(
            f"k = {_listed(ks)} needs more samples than the {cohort.n_samples} there are{alike}; "
            "lower k or add samples"
        )
    return possible


def choose_k(solutions: Mapping[int, Solution], score: str) -> int:
    """The highest score, among the k whose smallest subtype is more than a few outliers, if there are any."""

    def merit(k: int) -> tuple[bool, float, int]:
        labels, value = solutions[k].labels, solutions[k].scores[score]
        sound = np.bincount(labels, minlength=k).min() >= np.clip(len(labels) // 100, 3, 10)
        return bool(sound), value if np.isfinite(value) else -np.inf, -k

    return max(solutions, key=merit)


def _fit(
    method: Method,
    cohort: Cohort,
    ks: Sequence[int],
    options: Options,
    identity: tuple[int, ...],
    partitions: Sequence[Partitions] | None = None,
) -> dict[int, Solution]:
    """`identity` is the seed, the repeat and, for a refit, its number."""
    placed = []
    for position, slot in enumerate(slots(method, options, [view.name for view in cohort.views])):
        made = make_partitions(slot, cohort, ks, *identity) if partitions is None else partitions[position]
        labels = np.full((len(made.labels), cohort.n_samples), ABSENT, np.int16)
        labels[:, slot_cohort(slot, cohort)[1]] = made.labels
        placed.append(replace(made, labels=labels))
    return load(method.fit)(cohort, ks, options, generator(identity[0], "fit", *identity[1:]), placed)


def _renumbered(solution: Solution, k: int) -> Solution:
    """By falling size; of two equal subtypes, the one with the first sample comes first."""
    labels = np.asarray(solution.labels)
    first = np.full(k, len(labels))
    np.minimum.at(first, labels, np.arange(len(labels)))
    number = np.argsort(np.lexsort((first, -np.bincount(labels, minlength=k))))
    tables = {
        name: {**table, "subtype": number[np.asarray(table["subtype"], int)]} if "subtype" in table else table
        for name, table in solution.tables.items()
    }
    return replace(solution, labels=number[labels], tables=tables)


def _described(solution: Solution, k: int, components: Floats | None) -> Solution:
    points = components if solution.embedding is None else solution.embedding
    assert points is not None
    labels, confidence = solution.labels, solution.confidence
    if confidence is None:  # the fuzzy c-means membership, were the subtypes' means the centres
        distances = squared_distances(points, cluster_means(points, labels, int(labels.max()) + 1))
        closeness = 1 / (distances.astype(float) + 1e-12 * float(distances.mean()) + 1e-300)
        confidence = closeness[np.arange(len(labels)), labels] / closeness.sum(axis=1)
    scores = {**indices(points, labels), **solution.scores}
    return replace(solution, confidence=np.clip(confidence, 0, 1), embedding=points, scores=scores)


def _resampled(
    method: Method,
    cohort: Cohort,
    solutions: Mapping[int, Solution],
    options: Options,
    identity: tuple[int, int],
    count: int,
) -> dict[int, Solution]:
    alike: dict[str, list[int]] = {}  # the ks that were tuned alike share a refit
    for k, solution in solutions.items():
        alike.setdefault(repr(solution.tuned), []).append(k)
    resamples = draw_resamples(cohort.n_samples, count, generator(identity[0], "resamples", identity[1]))

    def refit(number: int) -> dict[int, Ints]:
        part = cohort.subset(resamples[number])
        labels: dict[int, Ints] = {}
        for ks in alike.values():
            try:
                held = {**options, **solutions[ks[0]].tuned, REFIT: True}
                found = _fit(method, part, feasible(part, ks), held, (*identity, number + 1))
            except InputError:  # too few samples are left for these k
                continue
            labels |= {k: solution.labels for k, solution in found.items()}
        return labels

    refitted = list(zip(resamples, parallel_map(refit, range(count), "Resamples"), strict=True))
    refits = {k: [(rows, labels[k]) for rows, labels in refitted if k in labels] for k in solutions}
    return {k: with_stability(found, k, refits[k]) if refits[k] else found for k, found in solutions.items()}


def _listed(items: Sequence[object]) -> str:
    return ", ".join(map(str, items))
