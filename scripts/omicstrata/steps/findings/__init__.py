"""The tables in `findings/`, which describe the reported solution."""

import numpy as np

from omicstrata.core.seeds import generator
from omicstrata.evaluate.covariates import Variable
from omicstrata.inputs.annotation import read_gene_sets
from omicstrata.steps.findings import agreement, features, networks
from omicstrata.steps.findings.reported import Reported, write
from omicstrata.steps.outcomes import KNOWN_LABEL, Outcomes
from omicstrata.steps.step import Step
from omicstrata.tables import from_rows


def run(step: Step) -> None:
    reported, outcomes = Reported.load(step), Outcomes.load(step)
    path = step.optional_path("gene_sets")
    gene_sets = read_gene_sets(path) if path else None
    _patients(step, reported, outcomes)
    if outcomes.survivals:
        from omicstrata.steps.findings import survival  # only a clinical table brings in lifelines

        survival.run(step, reported, outcomes)
    notes = outcomes.notes + features.run(step, reported, gene_sets)
    agreement.run(step, reported)
    networks.run(step, reported, gene_sets)
    sizes = np.bincount(reported.subtypes, minlength=reported.k + 1)[1:]
    write(
        step,
        "sizes",
        {"subtype": np.arange(1, reported.k + 1), "name": reported.names, "n": sizes},
        method=reported.method,
        k=reported.k,
        reference=reported.reference or 1,
        endpoints=list(outcomes.survivals),
        n_unclassified=len(reported.table["sample"]) - len(reported.samples),
        notes=notes,
    )


def _patients(step: Step, reported: Reported, outcomes: Outcomes) -> None:
    variables = outcomes.covariates + outcomes.strata
    if outcomes.labels:
        variables.append(Variable.categorical(KNOWN_LABEL, outcomes.labels))
    everyone, classified = outcomes.rows(reported.table["sample"]), outcomes.rows(reported.samples)
    tracks = [variable[everyone] for variable in variables]
    table = {name: reported.table[name] for name in ("sample", "subtype", "confidence")}
    about = [{"name": v.name, "type": v.type, "levels": v.present_levels()} for v in tracks]
    write(step, "patients", table | {v.name: v.cells() for v in tracks}, variables=about)
    if variables:
        from omicstrata.evaluate.associations import associations  # scipy.stats takes a second

        rng = generator(step.settings["seed"], "associations")
        rows = associations(reported.subtypes, [variable[classified] for variable in variables], rng)
        write(step, "associations", from_rows(rows))
