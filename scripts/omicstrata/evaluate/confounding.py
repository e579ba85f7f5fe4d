"""How far subtypes follow something that is not the tumour's biology."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from omicstrata.core.agreement import contingency, entropy, information
from omicstrata.core.contract import Ints
from omicstrata.evaluate.logrank import Survival, chi2_p
from omicstrata.tables import Table

PERMUTATIONS = 199
MAX_SAMPLES = 5000
STRONG = 0.1  # adjusted mutual information
STRONG_EXPLAINED = 0.25
SMALLEST_LEVEL = 10  # for the χ² log-rank test of a factor


@dataclass(frozen=True)
class Dependence:
    ami: float  # mutual information beyond chance, over the mean of the two entropies
    explained: float  # the same over the subtypes' entropy, which is fair to a factor of many levels
    p: float  # by permutation

    @property
    def strong(self) -> bool:
        return self.p <= 0.01 and (self.ami >= STRONG or self.explained >= STRONG_EXPLAINED)


def factors(columns: Table, samples: Sequence[str], views: Sequence[str]) -> dict[str, np.ndarray]:
    """Each sample's level of every factor that the kept input columns tell of; "" where it is unknown."""
    position = {sample: i for i, sample in enumerate(samples)}
    rows = np.array([position.get(sample, -1) for sample in columns["sample"]])

    def levels(name: str, view: str | None = None) -> np.ndarray:
        own = (rows >= 0) & (columns[name] != "") & (True if view is None else columns["view"] == view)
        found = np.full(len(samples), "", object)
        found[rows[own]] = columns[name][own]
        return found

    found = {"sex": levels("sex"), "sample type": levels("sample_type"), "source site": levels("site")}
    found["missing views"] = np.array(
        ["+".join(has) for has in zip(*(levels("view", v) for v in views), strict=True)], object
    )
    for view in views:
        found |= {f"{name} of {view}": levels(name, view) for name in ("batch", "plate")}
    return found


def dependence(subtypes: Ints, levels: np.ndarray, rng: np.random.Generator) -> Dependence | None:
    """Over the samples whose level is known; None if either side is constant there."""
    known = np.flatnonzero(levels != "")
    known = known[:: max(1, -(-len(known) // MAX_SAMPLES))]
    own, codes = subtypes[known], np.unique(levels[known].astype(str), return_inverse=True)[1]
    if len(np.unique(own)) < 2 or not 1 < len(np.unique(codes)) < len(known):
        return None
    mutual, own_entropy, factor_entropy = information(contingency(own, codes))
    # Shuffling leaves each side's own entropy as it is.
    cells = np.unique(own, return_inverse=True)[1] * (codes.max() + 1)
    joint = [entropy(np.bincount(cells + rng.permutation(codes))) for _ in range(PERMUTATIONS)]
    chance = np.maximum(own_entropy + factor_entropy - np.array(joint), 0)
    expected = float(chance.mean())
    beyond = mutual - expected
    return Dependence(
        beyond / max((own_entropy + factor_entropy) / 2 - expected, 1e-12),
        beyond / max(own_entropy - expected, 1e-12),
        (int(np.count_nonzero(chance >= mutual - 1e-12)) + 1) / (PERMUTATIONS + 1),
    )


def survival_p(levels: np.ndarray, survival: Survival) -> float:
    """Whether the factor itself predicts survival: the χ² log-rank p over its levels that are not small."""
    names, sizes = np.unique(levels[survival.usable].astype(str), return_counts=True)
    large = names[(sizes >= SMALLEST_LEVEL) & (names != "")]
    rows = survival.usable & np.isin(levels.astype(str), large)
    return (
        chi2_p(survival[rows], levels[rows].astype(str))
        if len(large) > 1 and survival.event[rows].any()
        else np.nan
    )


def confounding(
    subtypes: Ints,
    levels: Mapping[str, np.ndarray],
    survival_ps: Mapping[str, float],
    rng: np.random.Generator,
) -> list[dict[str, object]]:
    """A row for each factor that varies, the strongest first."""
    found = {name: dependence(subtypes, own, rng) for name, own in levels.items()}
    ranked = sorted(((name, one) for name, one in found.items() if one), key=lambda pair: -pair[1].ami)
    return [
        {
            "factor": name,
            "n_levels": len(set(levels[name]) - {""}),
            **vars(one),
            "strong": one.strong,
            "survival_p": survival_ps.get(name, np.nan),
        }
        for name, one in ranked
    ]
