from collections import defaultdict
from typing import Any

import numpy as np

from omicstrata.evaluate.cox import CoxModel, cox_model
from omicstrata.evaluate.curves import kaplan_meier, median_survival, pairwise_logrank
from omicstrata.evaluate.verdict import p_text
from omicstrata.steps.findings.reported import Reported, labelled, write
from omicstrata.steps.outcomes import Outcomes
from omicstrata.steps.step import Step
from omicstrata.tables import concat, from_rows

LEAST_P = 1e-300  # near the end of floating point


def run(step: Step, reported: Reported, outcomes: Outcomes) -> None:
    own = outcomes.rows(reported.samples)
    covariates, strata = ([v[own] for v in some] for some in (outcomes.covariates, outcomes.strata))
    curves = []
    tables: dict[str, list[dict[str, Any]]] = defaultdict(list)
    for position, (endpoint, everyone) in enumerate(outcomes.survivals.items()):
        survival, name = everyone[own], {"endpoint": endpoint}
        followed, subtypes = survival[survival.usable], reported.subtypes[survival.usable]
        for subtype in np.unique(subtypes):
            curve = kaplan_meier(followed[subtypes == subtype])
            curves.append(labelled(curve, endpoint=endpoint, subtype=subtype))
            tables["median_survival"].append({**name, "subtype": subtype, **median_survival(curve)})
        tables["pairwise_logrank"] += [name | row for row in pairwise_logrank(followed, subtypes)]

        models = {"unadjusted": cox_model(survival, reported.subtypes, reference=reported.reference)}
        if covariates or strata:
            models["adjusted"] = cox_model(
                survival, reported.subtypes, covariates, strata, reported.reference
            )
            if position == 0 and not models["adjusted"].status:
                step.say(_sentence(models["adjusted"]))
        for kind, model in models.items():
            about = {**name, "model": kind, **vars(model), "notes": " ".join(model.notes)}
            tables["hazard_ratios"] += [{**name, "model": kind, **row} for row in about.pop("ratios")]
            tables["cox_models"].append(about)
    write(step, "kaplan_meier", concat(curves))
    for table, rows in tables.items():
        write(step, table, from_rows(rows) if rows else {})


def _sentence(model: CoxModel) -> str:
    given = ", ".join(filter(None, (model.covariates, model.strata)))
    return (
        f"Survival by subtype, adjusted for {given}: {p_text(model.lrt_p, LEAST_P)}; "
        f"the C-index changes by {model.c_index_gain:+.3f} to {model.c_index:.3f}."
    )
