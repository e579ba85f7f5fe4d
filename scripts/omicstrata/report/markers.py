"""Marker heatmaps across views under clinical tracks."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import to_hex

from omicstrata.core.contract import Floats
from omicstrata.evaluate.verdict import SIGNIFICANT
from omicstrata.report import marks, style
from omicstrata.report.page import Listing, Plot, Section
from omicstrata.report.results import Results, distinct, locate, rows, where
from omicstrata.report.words import count, figures, fixed, p_cell, whole
from omicstrata.tables import Table, take

NAMED_ROWS = 60  # of the heatmap, over all views
ROW = 0.092  # inches
TRACKS = 8
CONSTANT = 0.99  # the share of a variable's commonest value
LEAST_EFFECT = 0.5
Z_LIMIT = 2
LISTED = 5  # markers for each view and subtype


@dataclass(frozen=True)
class Track:
    name: str
    image: np.ndarray  # RGBA bytes (samples, 4)
    key: marks.Key | tuple[str, str]  # the levels, or the ends of a scale


def level_colours(variable: Mapping[str, Any], values: np.ndarray) -> tuple[list[str], list[str], np.ndarray]:
    """The levels to show, their colours, and each value's position among them or -1. Rare levels are pooled."""
    levels = list(variable["levels"])
    codes = locate(values.tolist(), levels)
    if len(levels) > len(style.LEVELS):
        sizes = np.bincount(codes[codes >= 0], minlength=len(levels))
        common = np.sort(np.argsort(-sizes, kind="stable")[: len(style.LEVELS) - 1])
        codes = np.where(
            codes < 0, -1, np.where(np.isin(codes, common), np.searchsorted(common, codes), len(common))
        )
        return [*(levels[i] for i in common), "others"], list(style.LEVELS), codes
    if variable["type"] == "ordered":
        return levels, [to_hex(c) for c in colormaps["BuPu"](np.linspace(0.25, 0.95, len(levels)))], codes
    return levels, list(style.LEVELS[: len(levels)]), codes


def telling(results: Results) -> list[Mapping[str, Any]]:
    """The variables worth drawing, the known label first: not empty, and not the same for nearly all."""

    def varies(variable: Mapping[str, Any]) -> bool:
        values = results.table("findings/patients")[variable["name"]]
        counts = Counter(value for value in values.tolist() if value is not None and value == value)
        return bool(counts) and max(counts.values()) < CONSTANT * counts.total()

    variables = filter(varies, results.about("findings/patients").get("variables", ()))
    return sorted(variables, key=lambda variable: variable["name"] != "known label")


def strong_markers(results: Results) -> Table:
    table = results.table("findings/markers")
    return table and take(table, (table["fdr"] < SIGNIFICANT) & (np.abs(table["effect"]) >= LEAST_EFFECT))


def _tracks(results: Results, samples: list[str], width: float) -> list[Track]:
    patients = results.table("findings/patients")
    at = locate(samples, patients["sample"])
    tracks = []
    for variable in telling(results)[:TRACKS]:
        name, values = style.shorten(variable["name"], 18), patients[variable["name"]][at]
        if variable["type"] != "numeric":
            levels, colours, codes = level_colours(variable, values)
            tracks.append(
                Track(
                    name, marks.painted(codes, colours), marks.Key(zip(levels, colours, strict=True), width)
                )
            )
        elif np.isfinite(values).any():
            low, high = np.nanmin(values), np.nanmax(values)
            tracks.append(Track(name, marks.shades(values, "YlGn", low, high), (f"{low:.3g}", f"{high:.3g}")))
    return tracks


def _top_markers(table: Table, each: int) -> Table:
    """For each subtype `each` features that no subtype before it took, the raised ones first."""
    taken: dict[str, int] = {}
    for subtype in distinct(table["subtype"]):
        own = [i for i in np.flatnonzero(table["subtype"] == subtype) if table["feature"][i] not in taken]
        own.sort(key=lambda i: table["direction"][i] != "up")
        taken |= {table["feature"][i]: i for i in own[:each]}
    return take(table, np.array(list(taken.values()), int))


def _heatmap(results: Results) -> Plot | None:
    table = results.table("findings/marker_values")
    if not table:
        return None
    strong = strong_markers(results)
    passed = set(zip(strong["view"], strong["subtype"], strong["feature"], strict=True))
    clear = np.array(
        [key in passed for key in zip(table["view"], table["subtype"], table["feature"], strict=True)]
    )
    table = take(table, clear) if clear.any() else table
    samples, views = results.about("findings/marker_values")["samples"], distinct(table["view"])
    each = int(np.clip(NAMED_ROWS // (len(views) * len(distinct(table["subtype"]))), 1, 12))
    blocks = {view: _top_markers(where(table, view=view), each) for view in views}
    n_rows = sum(len(block["feature"]) for block in blocks.values())
    row = min(ROW, 1.4 * NAMED_ROWS * ROW / n_rows)
    names = {view: [style.shorten(name, 24) for name in block["feature"]] for view, block in blocks.items()}
    labels = results.labels(samples)
    lacks = np.array([np.isnan(block["values"]).all(axis=0) for block in blocks.values()])
    order = np.lexsort((*lacks[np.argsort(-lacks.sum(axis=1), kind="stable")], labels))
    labels, samples = labels[order], [samples[i] for i in order]

    left = 0.95
    width = style.WIDTH - left - max(style.text_width(chain(*names.values()), style.SMALL), 0.3) - 0.12
    tracks = _tracks(results, samples, style.WIDTH - left - 0.05)
    keys = [Track("subtype", np.empty(0), marks.subtype_key(results, style.WIDTH - left - 0.05)), *tracks]
    keys_height = sum(getattr(track.key, "height", marks.LINE) + 0.02 for track in keys) + marks.LINE
    top = marks.STRIP + 0.05 + 0.115 * len(tracks) + 0.05
    fig = style.figure(style.WIDTH, top + row * n_rows + 0.06 * len(views) + 0.12 + keys_height)
    marks.strip(fig, results, labels, left, 0.02, width)
    for i, track in enumerate(tracks):
        y = marks.STRIP + 0.05 + 0.115 * i
        marks.cells(fig, track.image[None], left, y, width, 0.095)
        marks.write(fig, left - 0.08, y + 0.048, track.name, ha="right")
    for view, block in blocks.items():
        height = row * len(names[view])
        values: Floats = block["values"][:, order]
        marks.cells(fig, marks.shades(values, style.DIVERGING, -Z_LIMIT, Z_LIMIT), left, top, width, height)
        marks.write(fig, left - 0.14, top + height / 2, style.shorten(view, 14), style.TEXT, ha="right")
        for subtype, start, end in marks.runs_of(block["subtype"]):
            marks.box(fig, left - 0.08, top + row * start, 0.055, row * (end - start), style.colour(subtype))
        for i, name in enumerate(names[view] if row == ROW else ()):
            marks.write(fig, left + width + 0.04, top + row * (i + 0.5), name, style.SMALL - 0.3)
        top += height + 0.06
    marks.divide(fig, labels, left, 0, width, top)

    top += 0.06
    marks.colour_key(fig, left, top, style.DIVERGING, f"≤ −{Z_LIMIT}", f"≥ {Z_LIMIT}", "z-score")
    if lacks.any():
        marks.Key([("not measured", style.GAP)], 1).draw(fig, left + 1.55, top)
    top += marks.LINE + 0.02
    for track in keys:
        if isinstance(track.key, marks.Key):
            track.key.draw(fig, left, top, track.name)
        else:
            marks.colour_key(fig, left, top, "YlGn", *track.key, track.name)
        top += getattr(track.key, "height", marks.LINE) + 0.02
    n = int(results.sizes[1:].sum())
    each = max(np.bincount(block["subtype"]).max() for block in blocks.values())
    test = f"an FDR under {SIGNIFICANT} and an effect of {LEAST_EFFECT} or more"
    caption = (
        f"For each view and subtype, up to {count(each, 'feature')}, the raised ones first. "
        + (f"All have {test}. " if clear.any() else f"None has {test}. ")
        + "The bar on the left says which subtype they mark. Columns are samples, ordered by subtype, "
        "the views they have, and confidence."
        + f" {whole(len(samples))} of the {whole(n)} are shown."
        * (len(samples) < n)
    )
    return Plot("markers", fig, "Markers of each subtype", caption)


def section(results: Results) -> Section:
    listed = []
    if table := results.table("findings/markers"):
        table = take(table, table["rank"] <= LISTED)
        for row in rows(take(table, np.argsort(table["subtype"], kind="stable"))):
            numbers = [
                fixed(row["effect"]),
                fixed(row["auc"]),
                figures(row["mean_subtype"]),
                figures(row["mean_rest"]),
            ]
            listed.append(
                [
                    marks.chip(results, row["subtype"]),
                    row["view"],
                    row["feature"],
                    *numbers,
                    p_cell(row["fdr"]),
                ]
            )
    table_of_markers = Listing(
        f"The first {LISTED} markers of each subtype and view",
        ["Subtype", "View", "Feature", "Effect", "AUC", "Mean", "Mean of the rest", "FDR"],
        listed,
        "The FDR is descriptive, since the same data made the subtypes. " * (not results.classified)
        + "All features are in",
        "findings/markers.tsv",
        numbers=3,
        folded=True,
    )
    return Section("markers", "Markers", _heatmap(results), table_of_markers)
