"""The gene sets among each subtype's markers."""

import numpy as np

from omicstrata.evaluate.verdict import SIGNIFICANT
from omicstrata.report import marks, style
from omicstrata.report.page import Listing, Plot, Section
from omicstrata.report.results import Results, Row, rows
from omicstrata.report.words import LEAST_P, fixed, p_cell, series, whole
from omicstrata.tables import take

GENE_SETS = 30  # in the figure


def section(results: Results) -> Section:
    matched = results.found("matched_ids")
    if not matched:
        return Section("enrichment", "")
    tally = series(
        f"{whole(row['n_matched'])} of {whole(row['n_measured'])} in {row['view']}" for row in matched
    )
    table = results.table("findings/enrichment")
    significant = take(table, table["fdr"] < SIGNIFICANT) if table and len(table["fdr"]) else {}
    hits = sorted(rows(significant), key=lambda row: row["p"])
    shown = _leading_sets(hits)
    listing = Listing(
        "The gene sets of the figure, with their genes",
        ["Subtype", "View", "Markers", "Gene set", "Overlap", "Fold", "FDR", "Genes"],
        [
            [
                *(marks.chip(results, row["subtype"]), row["view"], row["direction"], row["gene_set"]),
                f"{row['overlap']} of {row['set_size']}",
                *(fixed(row["fold_enrichment"], 1), p_cell(row["fdr"]), style.shorten(row["genes"], 60)),
            ]
            for row in shown
        ],
        "All sets are in",
        "findings/enrichment.tsv",
        numbers=4,
        words=1,
        folded=True,
    )
    text = (
        f"Features that match a gene of the sets: {tally}."
        + f" No set is enriched at an FDR of {SIGNIFICANT}." * (not hits)
    )
    return Section("enrichment", "Enrichment", text, _plot(results, shown) if shown else None, listing)


def _leading_sets(hits: list[Row]) -> list[Row]:
    """The best sets of each subtype and direction, each from the view where it is strongest."""
    groups: dict[tuple[int, bool], dict[str, Row]] = {}
    for row in hits:
        groups.setdefault((row["subtype"], row["direction"] != "up"), {}).setdefault(row["gene_set"], row)
    each = int(np.clip(GENE_SETS // max(len(groups), 1), 1, 5))
    return [row for group in sorted(groups) for row in list(groups[group].values())[:each]]


def _plot(results: Results, shown: list[Row]) -> Plot:
    several = len({row["view"] for row in shown}) > 1
    names = [
        style.shorten(row["gene_set"], 62) + f" ({style.shorten(row['view'], 12)})" * several for row in shown
    ]
    left, step = max(style.text_width(names, style.SMALL) + 0.12, 1.2), 0.125
    right = style.text_width([results.short(row["subtype"]) for row in shown]) + 0.2
    width, height = min(style.WIDTH - left - right - 0.1, 3.6), step * (len(shown) + 0.2)
    fig = style.figure(style.WIDTH, height + 0.65)
    left += (style.WIDTH - left - width - right) / 2
    ax = style.panel(fig, left, 0.22, width, height)
    strength = np.array(
        [-np.log10(max(row["fdr"], LEAST_P)) * (1 if row["direction"] == "up" else -1) for row in shown]
    )
    ax.barh(range(len(shown)), strength, 0.72, color=[style.colour(row["subtype"]) for row in shown])
    ax.axvline(0, color=style.INK, linewidth=0.6)
    marks.row_names(ax, names)
    limit = 1.25 * np.abs(strength).max()
    for i, (row, value) in enumerate(zip(shown, strength, strict=True)):
        side = {"x": value + np.sign(value) * limit / 60, "ha": "left" if value > 0 else "right"}
        ax.text(
            y=i,
            s=f"{row['overlap']}/{row['set_size']}",
            size=5.5,
            color=style.MUTED,
            va="center_baseline",
            **side,
        )
    for subtype, start, end in marks.runs_of(np.array([row["subtype"] for row in shown])):
        marks.box(
            fig,
            left + width + 0.04,
            0.24 + step * start,
            0.04,
            step * (end - start) - 0.02,
            style.colour(subtype),
        )
        marks.write(fig, left + width + 0.12, 0.23 + step * (start + end) / 2, results.short(subtype))
        if start:
            ax.axhline(start - 0.5, color=style.RULE, linewidth=0.5)
    ax.set(xlim=(-limit, limit), xlabel="−log10 FDR")
    ax.spines["left"].set_visible(False)
    marks.few_ticks(ax, "x", 6)
    ax.xaxis.set_major_formatter(lambda value, _: f"{abs(value):g}")
    marks.write(fig, left + width / 2 - 0.08, 0.12, "← lowered markers", ha="right")
    marks.write(fig, left + width / 2 + 0.08, 0.12, "raised markers →")
    caption = (
        f"The leading sets under an FDR of {SIGNIFICANT}, by a hypergeometric test against the measured genes. "
        "Beside each bar: the markers in the set, over its measured genes."
    )
    return Plot("enrichment", fig, "Gene sets among each subtype's markers", caption)
