"""Survival curves with numbers at risk, and hazard ratios."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from omicstrata.core.contract import Floats, Ints
from omicstrata.report import marks, style, words
from omicstrata.report.page import Block, Listing, Notes, Plot, Section
from omicstrata.report.results import Results, Row, distinct, spread, where
from omicstrata.report.words import count, figures, fixed, known, p_cell, p_phrase, whole
from omicstrata.tables import Table, take

STEPS = 1000  # of a curve
CENSOR_MARKS = 250
BANDED = 3  # more confidence bands than this hide the curves


def section(results: Results) -> Section:
    blocks: list[Block] = []
    for number, endpoint in enumerate(results.endpoints):
        if f"logrank_p{results.suffix(endpoint)}" not in results.metrics():  # no events, or one subtype
            continue
        suffix = f"_{number + 1}" if number else ""  # an endpoint's name need not suit a file
        models = results.found("cox_models", endpoint=endpoint)
        problems = [
            f"The {model['model']} model: {text}"
            for model in models
            for text in (model["status"], model["notes"])
            if text
        ]
        blocks += [
            _curves(results, endpoint, f"survival{suffix}"),
            _forest(results, endpoint, f"hazard_ratios{suffix}"),
            _models(models),
            Notes("", problems),
            _pairs(results, endpoint),
        ]
    return Section("survival", "Survival", *blocks)


def _unit(results: Results, endpoint: str) -> tuple[str, float]:
    return words.time_unit(where(results.table("findings/kaplan_meier"), endpoint=endpoint)["time"].max())


def median_text(results: Results, row: Row) -> str:
    if not row["n"]:
        return ""
    if not known(row["median"]):
        return "not reached"
    unit, days = _unit(results, row["endpoint"])
    median, lower, upper = (
        fixed(row[name] / days, 1) if known(row[name]) else "∞" for name in ("median", "lower", "upper")
    )
    return f"{median} {unit} ({lower}–{upper})"


def at_risk(curve: Table, times: Floats) -> Ints:
    return np.append(curve["at_risk"], 0)[np.searchsorted(curve["time"], times)]


def draw_curves(
    ax: Axes, results: Results, endpoint: str, *, small: bool = False
) -> tuple[dict[int, Table], Floats]:
    """Each subtype's table, and the ticks' times in days."""
    table = where(results.table("findings/kaplan_meier"), endpoint=endpoint)
    curves = {subtype: where(table, subtype=subtype) for subtype in distinct(table["subtype"])}
    unit, days = _unit(results, endpoint)
    for subtype, curve in curves.items():
        colour = style.colour(subtype)
        changes = curve["events"] > 0
        changes[[0, -1]] = True
        steps = take(curve, np.flatnonzero(changes)[spread(changes.sum(), STEPS)])
        time = steps["time"] / days
        ax.step(
            time,
            steps["survival"],
            where="post",
            color=colour,
            linewidth=0.9 if small else 1.1,
            solid_joinstyle="miter",
        )
        if not small:
            censored = np.flatnonzero(curve["censored"])
            shown = take(curve, censored[spread(len(censored), CENSOR_MARKS)])
            ax.plot(
                shown["time"] / days, shown["survival"], "|", color=colour, markersize=3, markeredgewidth=0.45
            )
            if len(curves) <= BANDED:
                ax.fill_between(
                    time, steps["lower"], steps["upper"], step="post", color=colour, alpha=0.12, linewidth=0
                )
    end = table["time"].max() / days or 1
    locator = MaxNLocator(
        4 if small else 7, steps=[1, 1.2, 3, 6, 10] if unit == "months" else [1, 2, 3, 5, 10], integer=True
    )
    ticks = np.array([tick for tick in locator.tick_values(0, end) if 0 <= tick <= end])
    ax.set(xlim=(-0.02 * end, 1.02 * end), ylim=(0, 1.03), xticks=ticks, xlabel=words.capital(unit))
    ax.set_yticks(np.linspace(0, 1, 3 if small else 5))
    return curves, ticks * days


def _curves(results: Results, endpoint: str, name: str) -> Plot:
    subtypes = distinct(where(results.table("findings/kaplan_meier"), endpoint=endpoint)["subtype"])
    left = max(style.text_width(map(results.short, subtypes), style.SMALL + 0.5) + 0.34, 0.6)
    width, height = style.HALF - left - 0.08, 2.1
    fig = style.figure(style.HALF, height + 0.75 + marks.LINE * len(subtypes))
    ax = style.panel(fig, left, 0.2, width, height)
    curves, times = draw_curves(ax, results, endpoint)
    title = words.capital(style.shorten(words.endpoint_name(endpoint), 36))
    ax.set_ylabel(title)
    p = p_phrase(*words.logrank(results.metrics(), results.suffix(endpoint)))
    marks.write(fig, left + width, 0.1, f"Log-rank {p}", style.TEXT, ha="right")
    top = height + 0.6
    marks.write(fig, 0.02, top, "Number at risk")
    low, high = ax.get_xlim()
    for row, (subtype, curve) in enumerate(curves.items(), 1):
        y = top + marks.LINE * row
        marks.box(fig, 0.02, y - 0.04, 0.08, 0.08, style.colour(subtype))
        marks.write(fig, 0.13, y, results.short(subtype))
        for tick, n in zip(ax.get_xticks(), at_risk(curve, times), strict=True):
            marks.write(
                fig, left + width * (tick - low) / (high - low), y, whole(n), style.SMALL, ha="center"
            )
    caption = "Kaplan–Meier curves" + " with 95% confidence bands" * (len(curves) <= BANDED)
    caption += "; ticks mark censoring. The p is by permutation."
    return Plot(name, fig, f"{title} by subtype", caption)


def _term(results: Results, row: Row) -> str:
    if row["variable"] == "subtype":
        return results.short(int(row["level"]))
    return style.shorten(f"{row['variable']} {row['level'] or '(per unit)'}", 20)


def _forest(results: Results, endpoint: str, name: str) -> Plot | None:
    lines: list[Row | str] = []
    for model in results.found("cox_models", endpoint=endpoint):
        terms = results.found("hazard_ratios", endpoint=endpoint, model=model["model"])
        if not model["status"] and terms:
            lines += [
                f"{words.capital(model['model'])}: {count(model['n'], 'patient')}, {count(model['events'], 'event')}",
                *terms,
            ]
    if not lines:
        return None
    terms = [line for line in lines if not isinstance(line, str)]
    step = float(np.clip(2.4 / len(lines), 0.125, 0.2))
    left, top = style.text_width([_term(results, row) for row in terms], style.SMALL + 0.5) + 0.2, 0.2
    width = style.HALF - left - 1.5
    fig = style.figure(style.HALF, top + step * len(lines) + 0.38)
    ax = style.panel(fig, left, top, width, step * len(lines))
    marks.write(fig, left + width + 0.06, 0.1, "Ratio (95% CI)", color=style.MUTED)
    marks.write(fig, style.HALF - 0.02, 0.1, "p", color=style.MUTED, ha="right")
    for i, row in enumerate(lines):
        y = top + step * (i + 0.5)
        if isinstance(row, str):
            marks.box(fig, 0, y - 0.062, style.HALF, 0.124, "#f0f2f4")
            marks.write(fig, 0.03, y, row)
            continue
        colour = style.colour(int(row["level"])) if row["variable"] == "subtype" else style.MUTED
        marks.write(fig, 0.1, y, _term(results, row))
        if row["is_reference"]:
            ax.plot(1, i, "s", color=colour, markerfacecolor="white", markersize=3.2)
            text = "reference"
        elif known(row["hazard_ratio"]):
            ax.plot([row["lower"], row["upper"]], [i, i], color=colour, linewidth=1)
            ax.plot(row["hazard_ratio"], i, "s", color=colour)
            text = f"{figures(row['hazard_ratio'])} ({figures(row['lower'])}–{figures(row['upper'])})"
            marks.write(fig, style.HALF - 0.02, y, p_cell(row["p"]), style.SMALL, ha="right")
        else:
            text = "no events" if row["events"] == 0 else "not estimable"
        marks.write(fig, left + width + 0.06, y, text, style.SMALL)
    _ratio_axis(ax, width, [row[end] for row in terms for end in ("lower", "upper") if known(row[end])])
    ax.set(ylim=(len(lines) - 0.5, -0.5), yticks=[])
    caption = f"Cox models of {words.endpoint_name(endpoint)}. Open squares are the reference levels."
    return Plot(name, fig, "Hazard ratios", caption)


def _ratio_axis(ax: Axes, width: float, ends: Sequence[float]) -> None:
    low, high = max(min([*ends, 0.5]) / 1.2, 0.01), min(max([*ends, 2]) * 1.2, 100)
    least = (high / low) ** (0.27 / width)  # the ratio between ticks whose numbers just fit
    base = next((base for base in (2, 4, 10) if base >= least), 100)
    ticks = [tick for tick in float(base) ** np.arange(-4, 5) if low <= tick <= high]
    ax.set(xscale="log", xlim=(low, high), xlabel="Hazard ratio")
    ax.minorticks_off()
    ax.set_xticks(ticks, [f"{tick:.2g}" if tick < 1 else f"{tick:.0f}" for tick in ticks])
    ax.axvline(1, color=style.RULE, linewidth=0.7, zorder=0)
    ax.spines["left"].set_visible(False)


def _models(models: list[Row]) -> Listing:
    return Listing(
        "",
        [
            "Cox model",
            "Covariates",
            "Strata",
            "Patients",
            "Events",
            "p of the subtypes",
            "C-index",
            "Gain",
            "Proportional hazards p",
        ],
        [
            [
                *(
                    row["model"],
                    row["covariates"] or "",
                    row["strata"] or "",
                    whole(row["n"]),
                    whole(row["events"]),
                ),
                *(
                    p_cell(row["lrt_p"]),
                    fixed(row["c_index"], 3),
                    fixed(row["c_index_gain"], 3),
                    p_cell(row["ph_p"]),
                ),
            ]
            for row in models
        ],
        "The p and the gain compare the model with and without the subtypes, on the same patients.",
        "findings/cox_models.tsv",
        numbers=3,
    )


def _pairs(results: Results, endpoint: str) -> Listing:
    pairs = results.found("pairwise_logrank", endpoint=endpoint)
    return Listing(
        f"Pairwise log-rank tests of {words.endpoint_name(endpoint)}",
        ["Subtype", "Against", "χ²", "p", "FDR", "Remark"],
        [
            [
                *(marks.chip(results, row["subtype_a"]), marks.chip(results, row["subtype_b"])),
                *(fixed(row["chi2"], 1), p_cell(row["p"]), p_cell(row["fdr"]), row["status"] or ""),
            ]
            for row in pairs
        ],
        file="findings/pairwise_logrank.tsv",
        numbers=2,
        words=1,
        folded=True,
    )
