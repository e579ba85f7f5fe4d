"""The demo's cohorts, with the blemishes of real files. All genes, probes and patients are made up."""

from collections.abc import Sequence

import numpy as np

from omicstrata.core.contract import Floats, Ints
from omicstrata.tables import Table

MODULE = 40  # features that a subtype raises, and as many that it lowers


def tumours(rng: np.random.Generator, n_samples: int) -> dict[str, Table | str]:
    """Three subtypes that differ in three views and in survival, and a strong difference between the sexes."""
    subtype = rng.permutation(np.searchsorted([0.45, 0.77], np.arange(n_samples) / n_samples))
    female = rng.random(n_samples) < 0.5
    patients = [f"TCGA-Z{rng.integers(4)}-{i:04d}" for i in range(1, n_samples + 1)]
    genes = [f"GENE{j:04d}" for j in range(1, 1501)]

    level = rng.normal(7, 1.8, len(genes)) + _signal(subtype, len(genes), 1.1, rng)
    level = np.column_stack([level, np.where(female, 12, 1), np.where(female, 1, 11)])
    normals = rng.normal(level.mean(axis=0), 1.5, (6, level.shape[1]))
    depth = rng.lognormal(0, 0.4, (n_samples + len(normals), 1))
    counts = rng.poisson(np.exp2(np.vstack([level, normals])) * depth)
    barcodes = [f"{p}-01A-11R-A00{rng.integers(3)}-07" for p in patients]
    barcodes += [f"{p}-11A-01R-A000-07" for p in patients[: len(normals)]]

    reads = rng.normal(3, 3, 300) + _signal(subtype, 300, 0.7, rng)
    reads = np.where(reads > 0, np.exp2(reads), np.nan).round(2)  # no reads are left blank

    probe_gene = np.repeat(np.arange(400), 2)
    logit = (rng.normal(0, 1.2, 400) - _signal(subtype, 400, 0.7, rng))[:, probe_gene]
    logit += rng.normal(0, 0.4, logit.shape)
    on_x = probe_gene >= 380
    logit[:, on_x] += np.where(female, 1.5, -1.5)[:, None]
    beta = (1 / (1 + np.exp(-logit))).round(3)
    beta[rng.random(beta.shape) < 0.01] = np.nan
    probes = [f"cg{j:08d}" for j in range(len(probe_gene))]

    def some(values: Floats, ids: Sequence[str], share: float, features: Sequence[str]) -> Table:
        rows = rng.permutation(len(ids))[: round(share * len(ids))]
        return _matrix(values[rows], [ids[i] for i in rows], features)

    stage = np.minimum(rng.poisson(0.8 + 0.25 * subtype), 3)
    age = rng.normal(61, 11, n_samples).round().astype(int)
    death = rng.exponential(4500 / (np.array([1, 2, 4])[subtype] * 1.3**stage * 1.02 ** (age - 61)))
    last_seen = rng.uniform(200, 3600, n_samples)
    modules = {f"MODULE_{j // MODULE + 1}": genes[j : j + MODULE] for j in range(0, 20 * MODULE, MODULE)}
    return {
        "counts.tsv": some(counts, barcodes, 0.95, [*genes, "XIST", "RPS4Y1"]),
        "mirna.tsv": some(reads, [f"{p}-01" for p in patients], 0.8, [f"mir-{j}" for j in range(1, 301)]),
        "beta.tsv": some(beta, [f"{p}-01A".replace("-", ".") for p in patients], 0.7, probes),
        "probes.tsv": {
            "probe": probes,
            "gene": [genes[j] for j in probe_gene],
            "chr": np.where(on_x, "X", 1 + probe_gene % 22).tolist(),
        },
        "clinical.tsv": {
            "patient": patients,
            "os_days": np.ceil(np.minimum(death, last_seen)).astype(int),
            "vital_status": np.where(death < last_seen, "Dead", "Alive").tolist(),
            "age": age,
            "sex": np.where(female, "female", "male").tolist(),
            "stage": [f"Stage {('I', 'II', 'III', 'IV')[s]}" for s in stage],
        },
        "pathways.gmt": "".join("\t".join([name, "simulated", *own]) + "\n" for name, own in modules.items()),
    }


def arrays(rng: np.random.Generator, n_samples: int) -> dict[str, Table | str]:
    """Four classes in linear intensities less a background."""
    classes = rng.permutation(np.arange(n_samples) % 4)
    samples = [f"array{i:03d}" for i in range(1, n_samples + 1)]
    level = rng.normal(8, 1.7, 1200) + _signal(classes, 1200, 1.4, rng)
    values = (np.exp2(level) + rng.normal(0, 25, level.shape)).round(1)
    return {
        "intensities.tsv": _matrix(values, samples, [f"{1000 + j}_at" for j in range(1200)]),
        "classes.tsv": {"sample": samples, "class": ["ABCD"[c] for c in classes]},
    }


def _signal(subtype: Ints, n_features: int, effect: float, rng: np.random.Generator) -> Floats:
    """Noise, three factors that cut across the subtypes, and each subtype's two modules."""
    values = rng.normal(0, 0.7, (len(subtype), n_features))
    values += rng.normal(size=(len(subtype), 3)) @ rng.normal(0, 0.12, (3, n_features))
    for own in np.unique(subtype):
        shifts = effect * rng.uniform(0.5, 1.5, 2 * MODULE) * np.repeat([1, -1], MODULE)
        values[subtype == own, 2 * MODULE * own : 2 * MODULE * (own + 1)] += shifts
    return values


def _matrix(values: Floats, samples: Sequence[str], features: Sequence[str]) -> Table:
    return {"feature": features, **dict(zip(samples, values.tolist(), strict=True))}
