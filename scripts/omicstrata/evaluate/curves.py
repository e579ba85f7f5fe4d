"""Kaplan-Meier curves, median survival and pairwise log-rank tests."""

from itertools import combinations
from typing import Any

import numpy as np
from lifelines import KaplanMeierFitter
from lifelines.statistics import logrank_test

from omicstrata.core.contract import Floats, Ints
from omicstrata.evaluate.fdr import fdr
from omicstrata.evaluate.logrank import Survival
from omicstrata.tables import Table


def kaplan_meier(survival: Survival) -> Table:
    """A row for time 0 and each distinct time. The interval is Greenwood's, on the log-log scale."""
    fitted = KaplanMeierFitter().fit(survival.time, survival.event)
    counts, estimate = fitted.event_table, fitted.survival_function_.to_numpy()[:, 0]
    lower, upper = np.where(estimate > 0, fitted.confidence_interval_.to_numpy().T, np.nan)
    return {
        "time": counts.index.to_numpy(float),
        "at_risk": counts["at_risk"].to_numpy(int),
        "events": counts["observed"].to_numpy(int),
        "censored": counts["censored"].to_numpy(int),
        "survival": estimate,
        "lower": lower,
        "upper": upper,
    }


def median_survival(curve: Table) -> dict[str, Any]:
    """Where the curve, and each bound of its interval, comes down to a half."""
    columns = {"median": "survival", "lower": "lower", "upper": "upper"}
    halves = {name: _half_time(curve["time"], curve[column]) for name, column in columns.items()}
    return {"n": curve["at_risk"][0], "events": curve["events"].sum(), **halves}


def pairwise_logrank(survival: Survival, subtypes: Ints) -> list[dict[str, Any]]:
    """The χ² test for each pair of subtypes."""
    rows = []
    for a, b in combinations(np.unique(subtypes).tolist(), 2):
        first, second = survival[subtypes == a], survival[subtypes == b]
        both_followed = min(first.time.max(), second.time.max())
        row = {"subtype_a": a, "subtype_b": b, "chi2": np.nan, "p": np.nan, "fdr": np.nan, "status": ""}
        if any((own.time[own.event] <= both_followed).any() for own in (first, second)):
            test = logrank_test(first.time, second.time, first.event, second.event)
            row |= {"chi2": float(test.test_statistic), "p": float(test.p_value)}
        else:
            row["status"] = "There was no event while both subtypes were followed."
        rows.append(row)
    return [row | {"fdr": q} for row, q in zip(rows, fdr([row["p"] for row in rows]), strict=True)]


def _half_time(time: Floats, curve: Floats) -> float:
    """As in R, a curve that rests at exactly a half gives the middle of that stretch."""
    reached, passed = (np.flatnonzero(curve < 0.5 + margin) for margin in (1e-9, -1e-9))
    if not len(reached):
        return np.nan
    return float(time[reached[0]] + time[passed[0] if len(passed) else reached[0]]) / 2
