"""Fitted preprocessing, and its use on any samples: those it was fitted on, or new patients."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from omicstrata.core.contract import Floats, Ints
from omicstrata.inputs.matrix import Matrix
from omicstrata.preprocess import batches as batch_effects
from omicstrata.preprocess.blocks import Chosen
from omicstrata.preprocess.scale import Transform, ranks, size_factors
from omicstrata.preprocess.settings import Settings
from omicstrata.tables import Table

GENE_SEPARATOR = ";"


@dataclass(frozen=True)
class State:
    """`features` has a row for each feature of the input and, with a probe map, one more for each gene.

    Its columns are `feature`, `kept`, `reason`, `fill`, `variance`, `centre` and `scale`; `measured` (it is a
    feature of the input) and `screened` (it passed the filters on raw values); `genes` (those a probe is averaged
    into); `depth_reference`; and with batches, `batch_gain` and `batch_shift`.
    """

    settings: Settings
    gaps_as_zero: bool
    transform: Transform
    features: Table
    batches: Sequence[str] = ()
    notes: Sequence[str] = ()

    @property
    def kept(self) -> Ints:
        """Rows of `features` that make up the view."""
        return np.flatnonzero(self.features["kept"])

    @property
    def usable(self) -> Ints:
        """Rows of `features` that `apply` can compute: the kept ones, and those that only vary too little."""
        return np.flatnonzero(np.isfinite(self.features["fill"]))

    @property
    def names(self) -> list[str]:
        """Of the view's features."""
        return self.features["feature"][self.kept].tolist()

    def recipe(self) -> dict[str, Any]:
        """All but `features`, as JSON."""
        rest = {"gaps_as_zero": self.gaps_as_zero, "batches": list(self.batches), "notes": list(self.notes)}
        return {"settings": asdict(self.settings), "transform": asdict(self.transform), **rest}

    @classmethod
    def restore(cls, recipe: Mapping[str, Any], features: Table) -> "State":
        parts = {"settings": Settings(**recipe["settings"]), "transform": Transform(**recipe["transform"])}
        return cls(**{**recipe, **parts}, features=features)


def apply(
    state: State,
    matrix: Matrix,
    rows: Ints | None = None,
    *,
    batches: Sequence[str | None] | None = None,
    features: Ints | None = None,
    fill: bool = True,
) -> Floats:
    """Preprocess the samples at `rows` (default all), each by itself: (samples, features), float32.

    Features are matched by name. `features` are rows of `state.features` (default `state.kept`), and `batches`
    has the batch of each of `rows`. With `fill=False`, gaps and features that `matrix` lacks stay NaN.
    """
    rows = np.arange(len(matrix.samples)) if rows is None else rows
    wanted = state.kept if features is None else features
    table = state.features
    code = batch_effects.codes(batches or [None] * len(rows), state.batches)
    result = np.empty((len(wanted), len(rows)), np.float32)
    for span, block in transformed(state, matrix, rows, wanted):
        own = wanted[span]
        block = finished(state, block, own, code, fill=fill)
        if state.settings.standardize:
            block = (block - table["centre"][own, None]) / table["scale"][own, None]
        result[span] = block
    return result.T


def finished(state: State, block: Floats, features: Ints, code: Ints, *, fill: bool = True) -> Floats:
    """A transformed block, changed in place: batch effects removed and gaps filled."""
    table = state.features
    for batch in range(len(state.batches)):
        gain, shift = (table[name][features, batch, None] for name in ("batch_gain", "batch_shift"))
        block[:, code == batch] = block[:, code == batch] * gain + shift
    if fill:
        np.copyto(block, table["fill"][features, None].astype(np.float32), where=np.isnan(block))
    return block


def transformed(state: State, matrix: Matrix, rows: Ints, wanted: Ints) -> Iterator[tuple[slice, Floats]]:
    """Each span of `wanted` and its block, (features, samples): clipped, transformed and averaged by gene."""
    table, settings = state.features, state.settings
    chosen = Chosen(matrix.values, rows)
    position = {name: i for i, name in enumerate(matrix.features)}
    column = np.array([position.get(name, -1) for name in table["feature"]])

    def clipped(features: Ints, samples: Chosen = chosen) -> Floats:
        block = samples.block(column[features])
        if state.gaps_as_zero:
            block[np.isnan(block)] = 0
        block[column[features] < 0] = np.nan
        if settings.floor is not None or settings.ceiling is not None:
            np.clip(block, settings.floor, settings.ceiling, out=block)
        return block

    references = np.flatnonzero(np.isfinite(table["depth_reference"]))
    depth = (
        size_factors(clipped(references), table["depth_reference"][references]) if len(references) else None
    )
    if state.transform.name == "rank":
        screened = np.flatnonzero(table["screened"])
        ranked = np.empty((len(table["feature"]), len(rows)), np.float32)
        for i in range(len(rows)):
            ranked[screened, i] = ranks(clipped(screened, Chosen(matrix.values, rows[i : i + 1]))[:, 0])

    def scaled(features: Ints) -> Floats:
        if state.transform.name == "rank":
            return ranked[features]
        block = clipped(features)
        return state.transform(block if depth is None else block / depth)

    if table["measured"].all():
        for span in chosen.spans(len(wanted)):
            yield span, scaled(wanted[span])
        return
    probes: dict[str, list[int]] = {}
    for probe in np.flatnonzero(table["screened"]).tolist():
        for gene in table["genes"][probe].split(GENE_SEPARATOR):
            probes.setdefault(gene, []).append(probe)
    for span in chosen.spans(len(wanted)):
        groups = [probes[gene] for gene in table["feature"][wanted[span]]]
        starts = np.cumsum([0, *map(len, groups)])[:-1]
        block = scaled(np.concatenate(groups))
        present = ~np.isnan(block)
        block[~present] = 0
        counts = np.add.reduceat(present, starts, axis=0, dtype=np.float32)
        counts[counts == 0] = np.nan
        genes = np.add.reduceat(block, starts, axis=0) / counts
        # A new cohort may come already averaged by gene.
        direct = np.flatnonzero(column[wanted[span]] >= 0)
        if len(direct) and state.transform.name != "rank":
            genes[direct] = np.where(np.isnan(genes[direct]), scaled(wanted[span][direct]), genes[direct])
        yield span, genes
