"""Each method's own figures, chosen by the names of the tables that it wrote."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from omicstrata.report import marks, style, words
from omicstrata.report.comparison import cluster_colours, counterparts
from omicstrata.report.networks import draw_networks
from omicstrata.report.page import Plot, Section
from omicstrata.report.results import Results, distinct, spread, where
from omicstrata.report.structure import HEATMAP_SAMPLES, seriate, stored_consensus
from omicstrata.tables import Table, take

FEATURES = 10  # in each panel
PANELS = 12
PARAMETERS = {
    "lasso": "Lasso penalty",
    "gamma": "Seeding radius γ",
    "omega": "Weight ω",
    "reach": "Reach",
    "lambda1": "Penalty on means, λ1",
    "lambda2": "Penalty on edges, λ2",
}
INDICES = {"awe": "AWE", "pod": "POD", "davies_bouldin": "Davies–Bouldin"}  # those where lower is better

Drawn = tuple[Figure, str, str] | None  # with its title and caption


@dataclass(frozen=True)
class Bars:
    title: str
    names: Sequence[str]
    values: np.ndarray
    colours: str | Sequence[str]


def section(results: Results) -> Section:
    return Section("own", "Inside the methods", *_plots(results))


def _plots(results: Results) -> Iterator[Plot | str]:
    for run in sorted(results.runs, key=lambda run: run != results.method):
        for name, draw in FIGURES.items():
            table, k = results.own(run, name), results.shown_k(run)
            if table and not len(table["k"]):
                yield f"At k = {k}, {run} has no {name.replace('_', ' ')}."
            elif table and (drawn := draw(results, run, table)):
                fig, title, caption = drawn
                yield Plot(f"{run}.{name}", fig, f"{run}, k = {k}: {title}", caption)


def _cluster_names(results: Results, run: str) -> dict[int, str]:
    if run == results.method:
        return {s: results.short(s) for s in range(1, results.k + 1)}
    return {
        c: f"Cluster {c}" + f" ≈ {results.short(s)}" * bool(s) for c, s in counterparts(results, run).items()
    }


def _bar_panels(panels: Sequence[Bars], label: str, key: marks.Key | None = None) -> Figure:
    panels = panels[:PANELS]
    across = 2 if len(panels) in (1, 2, 4) else 3
    each, height = style.WIDTH / across, 0.105 * max(len(bars.names) for bars in panels)
    down = -(-len(panels) // across) * (height + 0.6)
    fig = style.figure(each * min(across, len(panels)), down + (key.height if key else 0))
    for i, bars in enumerate(panels):
        names = [style.shorten(name, 22) for name in bars.names]
        margin = style.text_width(names, style.SMALL) + 0.1
        left, top = each * (i % across), 0.22 + (height + 0.6) * (i // across)
        ax = style.panel(fig, left + margin, top, each - margin - 0.2, height)
        ax.barh(range(len(names)), bars.values, 0.72, color=bars.colours)
        ax.axvline(0, color=style.INK, linewidth=0.6)
        ax.spines["left"].set_visible(False)
        marks.row_names(ax, names)
        marks.few_ticks(ax, "x", 3)
        ax.set_xlabel(label)
        marks.write(
            fig, left + margin + (each - margin - 0.2) / 2, top - 0.1, bars.title, style.TEXT, ha="center"
        )
    if key:
        key.draw(fig, 0.1, down)
    return fig


def _weights(results: Results, run: str, table: Table) -> Drawn:
    values = table["relevance" if "relevance" in table else "weight"].astype(float)
    for view in distinct(table["view"]):  # a view's weights sum to 1, so a narrow view's are larger
        values[table["view"] == view] /= values[table["view"] == view].mean() or 1
    names, colours, panels = _cluster_names(results, run), cluster_colours(results, run), []
    for subtype in sorted(distinct(table["subtype"])):
        own = np.flatnonzero(table["subtype"] == subtype)
        top = own[np.argsort(-values[own], kind="stable")[:FEATURES]]
        panels.append(Bars(names[subtype], table["feature"][top], values[top], colours[subtype]))
    caption = "The features on which a cluster's samples agree most closely. 1 is the mean weight in a feature's view."
    return _bar_panels(panels, "Relative weight"), "the most relevant features", caption


def _loadings(results: Results, run: str, table: Table) -> Drawn:
    views = results.runs[run]["views"]
    colours = {view: style.LEVELS[i % len(style.LEVELS)] for i, view in enumerate(views)}
    panels = []
    for dimension in sorted(distinct(table["dimension"])):
        own = where(table, dimension=dimension)
        top = take(own, np.argsort(-np.abs(own["loading"]), kind="stable")[:FEATURES])
        title = f"Dimension {dimension}: {words.count(len(own['loading']), 'feature')}"
        panels.append(Bars(title, top["feature"], top["loading"], [colours[view] for view in top["view"]]))
    key = marks.Key(colours.items(), style.HALF) if len(views) > 1 else None
    caption = "The largest loadings of each latent dimension, and how many features the lasso kept in it."
    return _bar_panels(panels, "Loading", key), "loadings", caption


def _grid(results: Results, run: str, table: Table) -> Drawn:
    varied = [name for name in PARAMETERS if name in table and len(np.unique(table[name])) > 1][:2]
    if not varied:
        return None
    index = results.runs[run].get("index", "awe")
    sign = 1 if index in INDICES else -1
    coded = [np.unique(table[name], return_inverse=True) for name in varied]
    xs, x = coded[0]
    ys, y = coded[1] if len(coded) > 1 else (np.zeros(1), np.zeros_like(x))
    best = np.full((len(ys), len(xs)), np.nan)
    np.fmin.at(best, (y, x), np.where(table.get("valid", True), sign * table[index], np.nan))
    low, high = np.nanmin(best), np.nanmax(best)

    height = min(1.9, 0.35 * len(ys))
    fig = style.figure(style.HALF, height + 0.72)
    ax = style.panel(fig, 0.6, 0.08, 2.8, height)
    ax.imshow(marks.shades(best, "viridis_r", low, high), aspect="auto", origin="lower")
    ax.plot(
        x[table["best"]],
        y[table["best"]],
        "*",
        color="white",
        markeredgecolor=style.INK,
        markeredgewidth=0.6,
        markersize=9,
    )
    ax.set_yticks([])
    for axis, name, (values, _) in zip((ax.xaxis, ax.yaxis), varied, coded, strict=False):
        ticks = spread(len(values), 6)
        axis.set_ticks(ticks, [f"{value:.2g}" if value < 10 else f"{value:.0f}" for value in values[ticks]])
        axis.set_label_text(PARAMETERS[name])
    ends = [words.whole(end) if abs(end) > 100 else words.fixed(end, 3) for end in (sign * low, sign * high)]
    marks.colour_key(
        fig, 1.4, height + 0.52, "viridis_r", ends[0], ends[1], INDICES.get(index, words.capital(index))
    )
    caption = (
        "Yellow is better, and the star was chosen. A cell has the best valid fit over any other "
        "parameter, or else is grey."
    )
    return fig, "the search over parameters", caption


def _monti(results: Results, run: str, _: Table) -> Drawn:
    ks, shown = results.ks(run), results.shown_k(run)
    colours = [colormaps["viridis"](x) for x in np.linspace(0, 0.9, len(ks))]
    key = marks.Key(((f"k = {k}", colour) for k, colour in zip(ks, colours, strict=True)), 4.2)
    fig = style.figure(style.WIDTH, 2.3 + key.height)
    cdf, delta = (style.panel(fig, left, 0.15, 1.8, 1.75) for left in (0.5, 2.95))
    for k, colour in zip(ks, colours, strict=True):
        table = results.own(run, "cdf", k)
        cdf.step(
            table["consensus"],
            table["share"],
            where="post",
            color=colour,
            linewidth=1.8 if k == shown else 0.8,
        )
    cdf.set(xlabel="Consensus", ylabel="Share of pairs at or below", xlim=(0, 1), ylim=(0, 1.02))
    areas = [where(results.own(run, "scores", k), score="delta_area")["value"][0] for k in ks]
    delta.plot(ks, areas, "o-", color=style.INK, linewidth=0.9)
    delta.set(xlabel="Number of subtypes, k", ylabel="Relative gain in area", xticks=ks[:: -(-len(ks) // 10)])
    for ax in (cdf, delta):
        marks.few_ticks(ax, "y")
    key.draw(fig, 0.5, 2.27)

    table = results.own(run, "assignments")
    rows = np.argsort(table["subtype"], kind="stable")[spread(len(table["subtype"]), HEATMAP_SAMPLES // 2)]
    matrix, labels = stored_consensus(results, run, table["sample"][rows].tolist()), table["subtype"][rows]
    order = seriate(matrix, labels)
    marks.cells(
        fig,
        marks.painted(labels[None] - 1, list(cluster_colours(results, run).values())),
        5.2,
        0.05,
        1.85,
        0.07,
    )
    marks.cells(
        fig, marks.shades(matrix[np.ix_(order, order)], style.SEQUENTIAL, 0, 1), 5.2, 0.15, 1.85, 1.85
    )
    marks.colour_key(fig, 5.9, 2.08, style.SEQUENTIAL, "0", "1", "Consensus")
    caption = (
        "The distribution of the consensus for each k (a flat middle is a clean split), the gain in "
        "area under it, and the matrix."
    )
    return fig, "consensus over subsamples", caption


def _members(results: Results, run: str, table: Table) -> Drawn:
    views, kinds = distinct(table["view"]), distinct(table["representation"])
    colours = [style.LEVELS[i % len(style.LEVELS)] for i in range(len(kinds))]
    names = [style.shorten(view) if view in results.runs[run]["views"] else "joined views" for view in views]
    left, height = style.text_width(names) + 0.15, 0.2 * len(views) + 0.05
    key = marks.Key(
        zip((str(kind).replace("_", " ") for kind in kinds), colours, strict=True), style.HALF - left
    )
    fig = style.figure(style.HALF, height + 0.48 + key.height)
    ax: Axes = style.panel(fig, left, 0.05, style.HALF - left - 0.15, height)
    weights = 100 * np.array(
        [[where(table, view=v, representation=r)["weight"].sum() for r in kinds] for v in views]
    )
    for row, own in enumerate(weights):
        ax.broken_barh(
            list(zip(np.cumsum(own) - own, own, strict=True)), (row - 0.38, 0.76), facecolors=colours
        )
        ax.text(own.sum(), row, f"\N{NO-BREAK SPACE}{own.sum():.0f}%", size=style.SMALL, va="center_baseline")
    marks.row_names(ax, names, style.TEXT)
    ax.set(xlim=(0, 1.15 * weights.sum(axis=1).max()), xlabel="Weight in the consensus (%)")
    key.draw(fig, left, height + 0.44)
    caption = (
        "Each view's base partitions, by the representation that they were made in. No label or "
        "outcome sets the weights."
    )
    return fig, "what the consensus rests on", caption


def _networks(results: Results, run: str, table: Table) -> Drawn:
    fig, n_features = draw_networks(
        table, results.own(run, "means"), _cluster_names(results, run), cluster_colours(results, run)
    )
    caption = (
        f"The {n_features} features with the strongest edges, at the same places in each network. An "
        "edge's width is its "
        "partial correlation, red if positive and blue if negative; a node's colour is the feature's "
        "mean in the cluster."
    )
    return fig, "each cluster's network", caption


FIGURES: dict[str, Callable[[Results, str, Table], Drawn]] = {
    "members": _members,
    "gene_relevance": _weights,
    "gene_weights": _weights,
    "loadings": _loadings,
    "edges": _networks,
    "grid": _grid,
    "cdf": _monti,
}
