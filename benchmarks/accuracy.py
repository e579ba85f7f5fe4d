"""The accuracy of strata on the public data, and what each ingredient adds.

python -m benchmarks.accuracy [--seeds 3] [--sets] [--ablation]
"""

import argparse
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import cache
from typing import Any
from unittest.mock import patch

import numpy as np

from benchmarks import datasets
from omicstrata.core.agreement import adjusted_rand, contingency
from omicstrata.core.contract import Cohort, Floats, Ints, View
from omicstrata.core.gram import principal_components
from omicstrata.evaluate.logrank import Survival, logrank_metrics
from omicstrata.partitions import cuts
from omicstrata.partitions.representations import COMPONENTS, REPRESENTATIONS
from omicstrata.selection.driver import Outcome, choose_k, solve
from omicstrata.tables import Table

CANDIDATES = range(2, 9)
EIGHT = (
    *("breast-b", "dlbcl-a", "novartis-bplc", "stjude-leukemia"),
    *("pomeroy-2002-v2", "ramaswamy-2001", "risinger-2003", "su-2001"),
)
# The design was chosen on these studies, by the first word of their names, and checked on the others.
DESIGN = (
    *("alizadeh", "bhattacharjee", "bredel", "chowdary", "dlbcl", "garber", "gordon", "laiho", "liang"),
    *("pomeroy", "ramaswamy", "risinger", "singh", "stjude", "tomlins", "yeoh"),
    *("BLCA", "COAD", "KIRC", "LGG", "LUSC", "PRAD", "THCA"),
)
NOISE_FEATURES = 1000

Changes = Mapping[str, Any]  # names within omicstrata, and what stands in for them
ABLATIONS: dict[str, Changes] = {
    **{
        f"without `{name}`": {
            "partitions.representations.REPRESENTATIONS": [
                other for other in REPRESENTATIONS if other != name
            ]
        }
        for name in REPRESENTATIONS
    },
    "`distance` alone": {"partitions.representations.REPRESENTATIONS": ["distance"]},
    "no denoising": {
        "partitions.representations.denoised": lambda x, rng: principal_components(x, COMPONENTS, rng)
    },
    "graph cuts alone": {"partitions.cuts.CUTS": ["graph"]},
    "k-means alone": {"partitions.cuts.CUTS": ["kmeans"]},
    "no cuts of the blend": {"consensus.strata.JOINT_WEIGHT": 1e-9},
    "no weight by conductance": {"partitions.cuts.SHARPNESS": 0},
    "no weight by agreement": {"consensus.strata.AGREEMENT_POWER": 0},
}


@dataclass(frozen=True)
class Result:
    true_k: float  # ARI with the known classes, given their number
    own_k: float
    outcome: Outcome
    truth: list[str | None]


tcga = cache(datasets.tcga)


@cache
def labelled(name: str) -> tuple[Cohort, list[str | None]]:
    if not name.isupper():
        return datasets.benchmark(name)
    cohort, samples = tcga(name)
    return cohort, datasets.tcga_column(name, samples, "subtype")


def ari(truth: Sequence[Any] | Ints, labels: Ints) -> float:
    known = [i for i, label in enumerate(truth) if label is not None]
    return adjusted_rand(contingency([truth[i] for i in known], labels[known]))


def measure(name: str, seed: int, method: str = "strata") -> Result:
    cohort, truth = labelled(name)
    k = len(set(truth) - {None})
    outcome = solve(method, cohort, CANDIDATES, seed=seed)
    given = outcome.solutions[k] if k in CANDIDATES else solve(method, cohort, [k], seed=seed).chosen
    return Result(ari(truth, given.labels), ari(truth, outcome.chosen.labels), outcome, truth)


def logrank_p(name: str, result: Result) -> float:
    """Of overall survival, or of the progression-free interval where deaths are too few."""
    endpoint, samples = "pfi" if name in ("PRAD", "THCA") else "os", tcga(name)[1]
    columns = (datasets.tcga_column(name, samples, f"{endpoint}_{part}") for part in ["days", "event"])
    survival = Survival.of(*columns)
    return logrank_metrics(survival, result.outcome.chosen.labels, np.random.default_rng(0))["logrank_p"]


def noise_loss(name: str, seed: int) -> float:
    """The ARI that mRNA alone loses, at k = 4, when a view of pure noise joins it."""
    cohort, truth = labelled(name)
    mrna = next(view for view in cohort.views if view.name == "mrna")
    truth, n = [truth[row] for row in mrna.rows], len(mrna.rows)
    mrna = replace(mrna, rows=np.arange(n))
    values = np.random.default_rng(seed).standard_normal((n, NOISE_FEATURES), np.float32)
    noise = View("noise", values, mrna.rows, [f"x{j}" for j in range(NOISE_FEATURES)])
    alone, joined = (solve("strata", Cohort(v, n), [4], seed=seed).chosen for v in [(mrna,), (mrna, noise)])
    return ari(truth, alone.labels) - ari(truth, joined.labels)


def print_accuracy(results: Mapping[str, Sequence[Result]], seeds: range) -> None:
    _row("Sets", "True k", "Own k", header=True)
    for title, names in {
        "de Souto": datasets.names("desouto"),
        "EM-PCE": EIGHT,
        "TCGA": datasets.TCGA,
    }.items():
        found = [result for name in names for result in results[name]]
        _row(f"{title} {len(names)}", np.mean([r.true_k for r in found]), np.mean([r.own_k for r in found]))
    if len(seeds) > 1:
        pairs = [[result.outcome.chosen.labels for result in results[name][:2]] for name in datasets.TCGA]
        agreement = [ari(*pair) for pair in pairs]
        print(f"\nTCGA, ARI of two seeds: median {np.median(agreement):.3f}, least {min(agreement):.3f}")
    counts = [sum(logrank_p(name, results[name][seed]) < 0.05 for name in datasets.TCGA) for seed in seeds]
    print(f"TCGA, cohorts with logrank_p below 0.05, by seed: {counts}")
    losses = {name: np.mean([noise_loss(name, seed) for seed in seeds]) for name in datasets.TCGA}
    worst = max(losses, key=losses.__getitem__)
    print(f"TCGA, largest loss to a view of noise: {losses[worst]:.3f} ({worst})\n")


def print_sets(results: Mapping[str, Sequence[Result]]) -> None:
    _row("Set", "True k", "Own k", "k", header=True)
    for name, found in results.items():
        ks = " ".join(str(result.outcome.k) for result in found)
        _row(name, np.mean([r.true_k for r in found]), np.mean([r.own_k for r in found]), ks)
    print()


def print_ablation(results: Mapping[str, Sequence[Result]]) -> None:
    """On the first seed. Each cell is the mean ARI at the true k, then at the method's own."""
    groups = {
        f"{kind}, {part}": [
            name for name in results if name.isupper() == tcga and (name.split("-")[0] in DESIGN) == design
        ]
        for kind, tcga in [("Arrays", False), ("TCGA", True)]
        for part, design in [("design", True), ("check", False)]
    }

    def show(title: str, found: Mapping[str, Result]) -> None:
        means = [
            np.mean([(found[n].true_k, found[n].own_k) for n in names], axis=0) for names in groups.values()
        ]
        _row(title, *(f"{true_k:.3f} / {own_k:.3f}" for true_k, own_k in means))

    _row("Variant", *groups, header=True)
    whole = {name: found[0] for name, found in results.items()}
    show("strata", whole)
    for score in ["eigengap", "modularity", "silhouette"]:
        show(f"k by {score} alone", {name: _chosen_by(score, result) for name, result in whole.items()})
    remembered = _remembered(cuts.cut)
    for title, changes in ABLATIONS.items():
        with ExitStack() as stack:
            stack.enter_context(patch.object(cuts, "cut", remembered))
            for target, value in changes.items():
                stack.enter_context(patch(f"omicstrata.{target}", value))
            show(title, {name: measure(name, 0) for name in results})
    show("`ecc`", {name: measure(name, 0, "ecc") for name in results})


def _remembered(cut: Callable[..., tuple[Ints, Table]]) -> Callable[..., tuple[Ints, Table]]:
    """Most variants cut the same points, which is most of the work."""
    known: dict[Any, tuple[Ints, Table]] = {}

    def recall(points: Floats, distances: Floats, ks: Sequence[int], rng: Any) -> tuple[Ints, Table]:
        key = (hash(points.tobytes()), tuple(ks), tuple(cuts.CUTS), str(rng.bit_generator.state))
        if key not in known:
            known[key] = cut(points, distances, ks, rng)
        return known[key][0], dict(known[key][1])

    return recall


def _chosen_by(score: str, result: Result) -> Result:
    solutions = result.outcome.solutions
    return replace(result, own_k=ari(result.truth, solutions[choose_k(solutions, score)].labels))


def _row(*cells: Any, header: bool = False) -> None:
    print(
        "| " + " | ".join(cell if isinstance(cell, str) else f"{cell:.3f}" for cell in cells) + " |",
        flush=True,
    )
    if header:
        print("|---" * len(cells) + "|")


def main() -> None:
    parser = argparse.ArgumentParser(description="The accuracy of strata on the public data.")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--sets", action="store_true", help="also list every data set")
    parser.add_argument("--ablation", action="store_true", help="also leave out each ingredient in turn")
    arguments = parser.parse_args()
    seeds = range(arguments.seeds)
    names = [*datasets.names("desouto"), *datasets.names("broad"), *datasets.TCGA]
    results = {name: [measure(name, seed) for seed in seeds] for name in names}
    if arguments.sets:
        print_sets(results)
    print_accuracy(results, seeds)
    if arguments.ablation:
        print_ablation(results)


if __name__ == "__main__":
    main()
