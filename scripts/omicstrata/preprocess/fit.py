"""Decide how a view is preprocessed, from the samples that will be clustered."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from omicstrata.core.contract import Floats, Ints
from omicstrata.errors import InputError
from omicstrata.inputs.annotation import ProbeMap
from omicstrata.inputs.matrix import Matrix
from omicstrata.preprocess import batches as batch_effects
from omicstrata.preprocess.blocks import Chosen, Profile, medians
from omicstrata.preprocess.gaps import UNDETECTED, GapRule
from omicstrata.preprocess.scale import Transform, depth_reference, is_raw_counts
from omicstrata.preprocess.settings import Settings
from omicstrata.preprocess.sex import DOSAGE_KINDS, chromosome_in_name, follows_sex, on_sex_chromosomes
from omicstrata.preprocess.state import GENE_SEPARATOR, State, finished, transformed
from omicstrata.tables import Table

AVERAGED = "averaged into its genes"
ILLUMINA_PROBE = re.compile(r"cg\d{8}")


def fit(
    matrix: Matrix,
    settings: Settings,
    rows: Ints | None = None,
    *,
    probe_map: ProbeMap | None = None,
    sex: Sequence[str | None] | None = None,
    batches: Sequence[str | None] | None = None,
) -> State:
    """Fit on the samples at `rows` (default all). `sex` ("female", "male") and `batches` are those of `rows`."""
    rows = np.arange(len(matrix.samples)) if rows is None else rows
    if settings.kind == "other" and ILLUMINA_PROBE.match(matrix.features[len(matrix.features) // 2]):
        settings = replace(settings, kind="methylation")
    chosen = Chosen(matrix.values, rows)
    profile = Profile.of(chosen)
    gaps = GapRule.of(profile, settings)
    notes = []
    if profile.gaps.any():
        meaning = "read as zero" if gaps.as_zero else "filled with the feature's median"
        notes.append(f"{profile.gaps.mean():.1%} of the values were missing; gaps were {meaning}.")
    if settings.floor is not None or settings.ceiling is not None:
        bounds = (("floor", settings.floor), ("ceiling", settings.ceiling))
        notes.append(
            f"Values were clipped at {' and '.join(f'a {n} of {v:g}' for n, v in bounds if v is not None)}."
        )
    low = np.where(gaps.as_zero & (profile.gaps > 0), np.fmin(profile.low, 0), profile.low)
    low, high = (_clipped(values, settings) for values in (low, profile.high))

    reasons = _screen_values(profile, gaps, low, high, settings)
    _require_features(reasons, len(rows))
    passed = np.flatnonzero(reasons == "")
    sample = _clipped(chosen.spread_over(passed), settings)
    transform = Transform.choose(sample, float(low[passed].min()), float(high[passed].max()), settings)
    reference = np.full(len(reasons), np.nan)
    if is_raw_counts(sample, float(low[passed].min()), settings):
        means = profile.mean * (1 - profile.gaps) if gaps.as_zero else profile.mean
        reference[passed] = depth_reference(means[passed])
        notes.append("Raw counts were divided by each sample's depth (the median of ratios).")
        if transform.name.startswith("log"):  # a count of 1 may now lie below any bound seen so far
            transform = replace(transform, offset=1.0, lowest=0.0)
    notes.append(transform.describe())

    genes = [probe_map.genes.get(name, ()) if probe_map else (name,) for name in matrix.features]
    if settings.sex_chromosomes == "drop":
        notes += _screen_sex(reasons, matrix, chosen, genes, probe_map, sex, settings.kind, transform)
    table = _feature_table(matrix.features, reasons, reference, genes if probe_map else None)
    state = State(settings, gaps.as_zero, transform, table, batch_effects.correctable(batches or []))
    _require_features(table["reason"], len(rows))
    _measure(state, matrix, rows, batch_effects.codes(batches or [None] * len(rows), state.batches))
    _select(table, settings)
    _require_features(table["reason"], len(rows))
    if batches is not None:
        alone = sum(batch not in state.batches for batch in batches)
        notes.append(
            f"The effects of {len(state.batches)} batches were removed"
            + (
                f"; {alone} samples alone in their batch, or without one, were left as they are."
                if alone
                else "."
            )
            if state.batches
            else "No batch effect was removed, since there are not two batches of two or more samples."
        )
    notes.append(f"{len(state.kept):,} features were kept; {_tally(table['reason']) or 'none was left out'}.")
    if settings.standardize:
        notes.append("Each feature was scaled to mean 0 and variance 1.")
    return replace(state, notes=notes)


def _clipped(values: Floats, settings: Settings) -> Floats:
    floor = -np.inf if settings.floor is None else settings.floor
    return np.clip(values, floor, settings.ceiling)


def _screen_values(
    profile: Profile, gaps: GapRule, low: Floats, high: Floats, settings: Settings
) -> np.ndarray:
    """Why each feature is left out, or "". The first reason in the order of the steps stands."""
    reasons = np.full(len(low), "", object)
    if settings.min_range is not None:
        reasons[high - low <= settings.min_range] = "range too small"
    if settings.min_fold is not None:
        reasons[high <= settings.min_fold * np.maximum(low, 0)] = "fold change too small"
    if settings.kind == "mirna" and settings.transform != "none":  # alike whether no reads are blank or zero
        limit = UNDETECTED if settings.max_missing is None else max(settings.max_missing, UNDETECTED)
        reasons[profile.zeros > limit] = "rarely detected"
    reasons[gaps.drops(profile.gaps)] = "rarely detected" if gaps.as_zero else "too many gaps"
    reasons[(reasons == "") & (low == high)] = "constant"
    return reasons


def _screen_sex(
    reasons: np.ndarray,
    matrix: Matrix,
    chosen: Chosen,
    genes: Sequence[Sequence[str]],
    probe_map: ProbeMap | None,
    sex: Sequence[str | None] | None,
    kind: str,
    transform: Transform,
) -> list[str]:
    """Mark features in `reasons` by position or name, and those without a position by the samples' sex."""
    mapped = probe_map.chromosomes if probe_map else {}
    given = matrix.chromosomes or [""] * len(reasons)
    places = [
        own or mapped.get(f) or chromosome_in_name(f) for f, own in zip(matrix.features, given, strict=True)
    ]
    reasons[(reasons == "") & on_sex_chromosomes(genes, places, kind)] = "on a sex chromosome"
    unplaced = np.flatnonzero((reasons == "") & np.array([not place for place in places]))
    if sex is not None and any(sex):
        female = np.array([{"female": 1, "male": 0}.get(value or "", np.nan) for value in sex])
        for span, block in chosen.blocks(unplaced):
            reasons[unplaced[span][follows_sex(transform(block), female, kind)]] = "follows sex"
    elif kind in DOSAGE_KINDS and len(unplaced) > np.count_nonzero(reasons == "") / 2:
        return [
            "Warning: features on chromosome X could not be recognised, so the subtypes may follow sex; "
            "give a probe_map with a chromosome column, or a clinical table with a sex column."
        ]
    return []


def _feature_table(
    names: Sequence[str], reasons: np.ndarray, reference: Floats, genes: Sequence[Sequence[str]] | None
) -> Table:
    """Rows with no reason yet are the candidates for the view: the screened features, or their genes."""
    added: list[str] = []
    joined = [""] * len(names)
    if genes is not None:
        if not any(genes):
            raise InputError(
                f"probe_map lists none of the features, such as '{names[0]}'; is it for another array?"
            )
        reasons[(reasons == "") & np.array([not some for some in genes])] = "no gene in the probe map"
        added = sorted({gene for probe in np.flatnonzero(reasons == "").tolist() for gene in genes[probe]})
        joined = [GENE_SEPARATOR.join(some) for some in genes]
    screened = reasons == ""
    if genes is not None:
        reasons[screened] = AVERAGED
    total = len(names) + len(added)
    return {
        "feature": np.array([*names, *added], object),
        "kept": np.zeros(total, bool),
        "reason": np.concatenate([reasons, np.full(len(added), "", object)]),
        **{name: np.full(total, np.nan) for name in ("fill", "variance", "centre", "scale")},
        "measured": np.arange(total) < len(names),
        "screened": np.pad(screened, (0, len(added))),
        "genes": np.array(joined + [""] * len(added), object),
        "depth_reference": np.pad(reference, (0, len(added)), constant_values=np.nan),
    }


def _measure(state: State, matrix: Matrix, rows: Ints, code: Ints) -> None:
    """Fill in the batch corrections, fill values, means and variances of the candidates."""
    table = state.features
    candidates = np.flatnonzero(table["reason"] == "")
    if count := len(state.batches):
        blocks = transformed(state, matrix, rows, candidates)
        means, squares = np.concatenate([batch_effects.moments(block, code, count) for _, block in blocks], 1)
        table["batch_gain"], table["batch_shift"] = np.zeros((2, len(table["feature"]), count), np.float32)
        fitted = batch_effects.corrections(means, squares, np.bincount(code[code >= 0]))
        table["batch_gain"][candidates], table["batch_shift"][candidates] = fitted
    for span, block in transformed(state, matrix, rows, candidates):
        own = candidates[span]
        block = finished(state, block, own, code, fill=False)
        table["fill"][own] = fill = medians(block)
        np.copyto(block, fill[:, None], where=np.isnan(block))
        table["centre"][own] = block.mean(axis=1, dtype=float)
        table["variance"][own] = block.var(axis=1, dtype=float, ddof=min(1, len(rows) - 1))


def _select(table: Table, settings: Settings) -> None:
    """Keep the most variable candidates; ties go by name, in which order the features stand."""
    reasons, variance = table["reason"], table["variance"]
    rounding = np.square(1e-6 * table["centre"])  # what float32 leaves of a constant after a transform
    reasons[(reasons == "") & ~(variance > rounding)] = "constant"
    candidates = np.flatnonzero(reasons == "")
    if settings.top_features != "all":
        ranked = candidates[np.argsort(-variance[candidates], kind="stable")]
        reasons[ranked[int(settings.top_features) :]] = "not among the most variable"
    table["kept"] = reasons == ""
    usable = np.isfinite(variance)
    if settings.standardize:
        table["scale"][usable] = np.sqrt(np.where(variance > rounding, variance, 1))[usable]
    else:
        table["centre"][usable], table["scale"][usable] = 0, 1


def _require_features(reasons: np.ndarray, n_samples: int) -> None:
    if not (reasons == "").any():
        raise InputError(
            f"no feature is left for its {n_samples} samples ({_tally(reasons)}); check the file, or loosen "
            "max_missing, min_fold and min_range"
        )


def _tally(reasons: np.ndarray) -> str:
    return ", ".join(f"{reason}: {count:,}" for reason, count in Counter(reasons).most_common() if reason)
