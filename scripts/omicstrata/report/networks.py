"""Subtypes' networks on a ring, where names never overlap and networks can be compared by eye."""

from collections.abc import Mapping

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from omicstrata.report import marks, style
from omicstrata.report.results import where
from omicstrata.report.words import count
from omicstrata.tables import Table, take

NODES = 36
PANELS = 8
POSITIVE, NEGATIVE = "#c0392b", "#2166ac"


def ring(edges: Table) -> list[str]:
    """The features of the strongest edges, those of a connected group next to each other."""
    groups: dict[str, list[str]] = {}
    for i in np.argsort(-np.abs(edges["partial_correlation"]), kind="stable"):
        ends = edges["feature_a"][i], edges["feature_b"][i]
        if len(groups) + sum(end not in groups for end in ends) > NODES:
            break
        first, second = (groups.setdefault(end, [end]) for end in ends)
        if first is not second:
            first += second
            groups |= dict.fromkeys(second, first)
    return [
        feature
        for group in sorted({id(g): g for g in groups.values()}.values(), key=len)[::-1]
        for feature in group
    ]


def draw_networks(
    edges: Table, means: Table, names: Mapping[int, str], colours: Mapping[int, str]
) -> tuple[Figure, int]:
    nodes = ring(edges)
    shown = take(edges, np.isin(edges["feature_a"], nodes) & np.isin(edges["feature_b"], nodes))
    angles = np.pi / 2 - 2 * np.pi * (np.arange(len(nodes)) + 0.5) / len(nodes)
    places = dict(zip(nodes, np.column_stack([np.cos(angles), np.sin(angles)]), strict=True))
    texts = [style.shorten(node, 14) for node in nodes]
    side, subtypes = style.WIDTH / 2, list(names)[:PANELS]
    radius = min(side / 2 - style.text_width(texts, 5.5) - 0.2, 1.2)
    limit = max(float(np.abs(means["mean"][np.isin(means["feature"], nodes)]).max()), 0.1)
    down = side * -(-len(subtypes) // 2)
    fig = style.figure(style.WIDTH, down + 0.2)
    t = np.linspace(0, 1, 14)[:, None]
    for i, subtype in enumerate(subtypes):
        left, top = side * (i % 2), side * (i // 2)
        ax = style.panel(fig, left, top, side, side, bare=True)
        ax.set(xlim=(-side / 2 / radius, side / 2 / radius), ylim=(-side / 2 / radius, side / 2 / radius))
        own = where(shown, subtype=subtype)
        ends = [(places[a], places[b]) for a, b in zip(own["feature_a"], own["feature_b"], strict=True)]
        # Quadratic Bézier curves, pulled toward the centre.
        arcs = [(1 - t) ** 2 * a + 2 * t * (1 - t) * 0.25 * (a + b) + t**2 * b for a, b in ends]
        strength = own["partial_correlation"]
        inks = np.where(strength > 0, POSITIVE, NEGATIVE).tolist()
        ax.add_collection(
            LineCollection(
                arcs, colors=inks or None, linewidths=0.15 + 3 * np.abs(strength), alpha=0.7, zorder=1
            )
        )
        centre = where(means, subtype=subtype)
        mean = dict(zip(centre["feature"], centre["mean"], strict=True))
        fills = marks.shades(np.array([mean[node] for node in nodes]), style.DIVERGING, -limit, limit) / 255
        ax.scatter(
            np.cos(angles), np.sin(angles), s=30, c=fills, edgecolors=style.INK, linewidths=0.4, zorder=2
        )
        for text, angle, (x, y) in zip(texts, np.degrees(angles), places.values(), strict=True):
            turn = {
                "rotation": angle + 180 * (x < 0),
                "ha": "right" if x < 0 else "left",
                "rotation_mode": "anchor",
            }
            ax.text(1.07 * x, 1.07 * y, text, size=5.5, va="center", **turn)
        marks.box(fig, left + 0.05, top + 0.06, 0.08, 0.08, colours[subtype])
        marks.write(fig, left + 0.17, top + 0.1, names[subtype], style.TEXT)
        total = count(np.count_nonzero(edges["subtype"] == subtype), "edge")
        marks.write(fig, left + 0.17, top + 0.23, f"{total} in all", style.SMALL, color=style.MUTED)
    marks.colour_key(fig, 0.5, down + 0.02, style.DIVERGING, f"−{limit:.1f}", f"{limit:.1f}", "Mean")
    return fig, len(nodes)
