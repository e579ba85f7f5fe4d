"""Over-representation of gene sets in groups of genes, by the hypergeometric test."""

import re
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from omicstrata.core.contract import Floats, Ints
from omicstrata.evaluate.fdr import fdr
from omicstrata.tables import Table

COLUMNS = {
    "group": object,
    "gene_set": object,
    "overlap": np.int64,
    "group_size": np.int64,
    "set_size": np.int64,
    "fold_enrichment": np.float64,
    "p": np.float64,
    "fdr": np.float64,
    "genes": object,
}
ENSEMBL_VERSION = re.compile(r"^(ens[a-z]*\d+)\.\d+$")


class Universe:
    """The measured genes. Features that share their first id, such as one gene in two views, are one gene."""

    def __init__(self, measured: Sequence[str]) -> None:
        first_ids = {feature: _ids(feature)[0] for feature in sorted(set(measured))}
        self.names: list[str] = []
        self._positions: dict[str, int] = {}
        for feature, first in first_ids.items():
            if first not in self._positions:
                self._positions[first] = len(self.names)
                self.names.append(feature)
        for feature, first in first_ids.items():
            for alias in _ids(feature)[1:]:
                self._positions.setdefault(alias, self._positions[first])
        self._seen: dict[str, int | None] = {}  # a collection repeats each gene in dozens of sets

    def find(self, genes: Iterable[str]) -> Ints:
        """Ascending positions of those of `genes` that were measured."""
        found = set()
        for gene in genes:
            if gene not in self._seen:
                known = (self._positions[name] for name in _ids(gene) if name in self._positions)
                self._seen[gene] = next(known, None)
            found.add(self._seen[gene])
        return np.array(sorted(position for position in found if position is not None), np.intp)


def count_matched(measured: Sequence[str], gene_sets: Mapping[str, Sequence[str]]) -> tuple[int, int]:
    """How many measured genes are in any set, and how many were measured. Few means another kind of id."""
    universe = Universe(measured)
    return len(universe.find(gene for genes in gene_sets.values() for gene in genes)), len(universe.names)


def enrich(
    groups: Mapping[str, Sequence[str]], measured: Sequence[str], gene_sets: Mapping[str, Sequence[str]]
) -> Table:
    """One row of `COLUMNS` for each group and set that share a gene, the least p first within a group.

    Sizes count measured genes only. `fdr` is taken within a group, over every set with a measured gene,
    whether or not it overlaps. `genes` lists the shared ones by their measured names, separated by commas.
    """
    universe = Universe(measured)
    n_genes = len(universe.names)
    members = {name: found for name in sorted(gene_sets) if len(found := universe.find(gene_sets[name]))}
    set_names = list(members)
    set_sizes = np.array([len(genes) for genes in members.values()], np.intp)
    # One entry for each membership of a gene in a set.
    gene_of = np.concatenate([np.empty(0, np.intp), *members.values()])
    set_of = np.repeat(np.arange(len(members)), set_sizes)
    log_factorial = np.concatenate([[0.0], np.cumsum(np.log(np.arange(1, n_genes + 1)))])

    rows = []
    for group, features in groups.items():
        in_group = np.zeros(n_genes, bool)
        in_group[universe.find(features)] = True
        size = int(in_group.sum())
        hits = in_group[gene_of]
        overlaps = np.bincount(set_of[hits], minlength=len(members))
        shared, ends = gene_of[hits].tolist(), np.cumsum(overlaps)
        touched = np.flatnonzero(overlaps)
        p = np.ones(len(members))
        for set_size in np.unique(set_sizes[touched]):
            alike = touched[set_sizes[touched] == set_size]
            p[alike] = _upper_tails(n_genes, set_size, size, log_factorial)[overlaps[alike]]
        adjusted = fdr(p)
        for s in touched[np.argsort(p[touched], kind="stable")]:
            genes = ",".join(universe.names[gene] for gene in shared[ends[s] - overlaps[s] : ends[s]])
            fold = overlaps[s] * n_genes / (size * set_sizes[s])
            rows.append(
                (group, set_names[s], overlaps[s], size, set_sizes[s], fold, p[s], adjusted[s], genes)
            )
    return {name: np.array([row[i] for row in rows], kind) for i, (name, kind) in enumerate(COLUMNS.items())}


def _ids(feature: str) -> list[str]:
    """The ids in a name such as `TP53|7157`, `?|10357` or `ENSG00000141510.18`, in lower case."""
    parts = (ENSEMBL_VERSION.sub(r"\1", part.strip()) for part in feature.casefold().split("|"))
    return [part for part in parts if part not in ("", "?")] or [feature]


def _upper_tails(n_genes: int, set_size: int, group_size: int, log_factorial: Floats) -> Floats:
    """The chance of an overlap of at least 0, 1, and so on up to the largest possible."""

    def log_choose(n: int, k: Ints | int) -> Floats:
        return log_factorial[n] - log_factorial[k] - log_factorial[n - k]

    least = max(0, set_size + group_size - n_genes)
    overlap = np.arange(least, min(set_size, group_size) + 1)
    ways = log_choose(set_size, overlap) + log_choose(n_genes - set_size, group_size - overlap)
    tails = np.cumsum(np.exp(ways - ways.max())[::-1])[::-1]
    return np.concatenate([np.ones(least), tails / tails[0]])
