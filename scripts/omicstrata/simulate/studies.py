"""The papers' simulations and the clouds, as the files of a cohort."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from omicstrata.catalog.simulators import CLASSES, EXPRESSION, TRUE_EDGES, TRUE_GENES
from omicstrata.core.contract import Floats, Ints
from omicstrata.core.seeds import draw_seed
from omicstrata.errors import InputError
from omicstrata.simulate import clouds, networks, regulation
from omicstrata.tables import Table

# The mean and variance of all genes in each cluster (Yu et al. 2017).
LEUKEMIAS = ((1.3851, 0.2337), (1.2287, 0.1630), (1.3252, 0.2806), (1.2649, 0.2225), (1.2016, 0.2856))


def gene_regulation(
    rng: np.random.Generator,
    *,
    network: str,
    edges: Sequence[tuple[str, str]] | None,
    n_genes: int,
    n_clusters: int,
    cluster_size: int,
    n_knockouts: int,
    molecular_noise: float,
    measurement_noise: float,
) -> dict[str, Table]:
    if edges is None:
        genes = _names("gene", n_genes)
        links = regulation.random_network(rng, n_genes, scale_free=network == "scale_free")
    else:
        genes = sorted({gene for edge in edges for gene in edge})
        position = {gene: j for j, gene in enumerate(genes)}
        links = tuple(sorted({(position[a], position[b]) for a, b in edges}))
    if (n_clusters - 1) * n_knockouts > len(genes):
        raise InputError(
            f"simulate: {n_clusters - 1} groups cannot each lose {n_knockouts} of {len(genes)} genes; "
            "lower `n_knockouts`"
        )
    levels = regulation.knockout_groups(
        draw_seed(rng), len(genes), links, n_clusters, cluster_size, n_knockouts, molecular_noise
    )
    measured = levels + measurement_noise * rng.standard_normal(levels.shape, np.float32)
    return _files(measured, np.repeat(np.arange(n_clusters), cluster_size), genes)


def noisy_genes(
    rng: np.random.Generator, *, cluster_size: int, n_genes: int, n_noise: int
) -> dict[str, Table]:
    """Five normal clusters, and further genes that are uniform over the range of their values."""
    values = np.vstack(
        [rng.normal(mean, variance**0.5, (cluster_size, n_genes)) for mean, variance in LEUKEMIAS]
    )
    noise = rng.uniform(values.min(), values.max(), (len(values), n_noise))
    return _files(np.hstack([values, noise]), np.repeat(np.arange(len(LEUKEMIAS)), cluster_size))


def two_networks(rng: np.random.Generator, **options: Any) -> dict[str, Table]:
    return _with_truth(networks.two_clusters(rng, **options))


def five_networks(rng: np.random.Generator, **options: Any) -> dict[str, Table]:
    return _with_truth(networks.five_clusters(rng, **options))


def cloud(rng: np.random.Generator, *, n_samples: int, n_genes: int, **options: Any) -> dict[str, Table]:
    return _files(clouds.cloud(rng, n_samples, n_genes, **options))


def planted(
    rng: np.random.Generator, *, n_clusters: int, cluster_size: int, n_genes: int, **options: Any
) -> dict[str, Table]:
    if n_genes < (least := n_clusters + options["factors"]):
        raise InputError(f"simulate: `n_genes` is {n_genes}; the clusters and factors need {least} or more")
    return _files(*clouds.planted_clusters(rng, [cluster_size] * n_clusters, n_genes, **options))


def _with_truth(data: networks.Simulated) -> dict[str, Table]:
    edges = [(str(c + 1), *edge) for c, network in enumerate(data.networks) for edge in sorted(network)]
    return {
        **_files(data.values, data.labels, data.features),
        TRUE_GENES: {"feature": data.informative},
        TRUE_EDGES: {
            name: [edge[i] for edge in edges] for i, name in enumerate(("class", "feature_a", "feature_b"))
        },
    }


def _files(values: Floats, classes: Ints | None = None, genes: Sequence[str] = ()) -> dict[str, Table]:
    samples = _names("sample", len(values))
    columns = dict(zip(samples, np.ascontiguousarray(values, np.float32), strict=True))
    files = {EXPRESSION: {"feature": genes or _names("gene", values.shape[1]), **columns}}
    return files if classes is None else files | {CLASSES: {"sample": samples, "class": classes + 1}}


def _names(stem: str, count: int) -> list[str]:
    """Padded, so that sorting keeps their order."""
    return [f"{stem}{i:0{len(str(count))}}" for i in range(1, count + 1)]
