"""The clinical side of a cohort, as evaluation and the findings both need it."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from omicstrata.evaluate.covariates import Variable
from omicstrata.evaluate.logrank import Survival
from omicstrata.inputs.cells import name_key
from omicstrata.inputs.clinical import Clinical
from omicstrata.inputs.ids import match
from omicstrata.steps.known import clinical_table, known_labels
from omicstrata.steps.step import Step
from omicstrata.storage import read_table
from omicstrata.tables import Table, take

UNCLASSIFIED = 0  # in place of a subtype's number
SAMPLE_TYPE, KNOWN_LABEL = "sample type", "known label"
RESERVED = ("sample", "subtype", "confidence", SAMPLE_TYPE, KNOWN_LABEL)  # columns of findings/patients


@dataclass
class Outcomes:
    """Everything follows the order of `samples`."""

    columns: Table  # the kept input columns
    samples: list[str]
    labels: list[str | None] | None = None
    survivals: dict[str, Survival] = field(default_factory=dict)  # the headline first
    covariates: list[Variable] = field(default_factory=list)
    strata: list[Variable] = field(default_factory=list)
    confounders: dict[str, list[str | None]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @classmethod
    def load(cls, step: Step) -> "Outcomes":
        columns = read_table(step.folder / "samples.parquet")
        columns = take(columns, columns["kept"])
        samples = sorted(set(columns["sample"]))
        clinical = clinical_table(step, samples)
        outcomes = cls(columns, samples, known_labels(step, samples))
        if clinical:
            outcomes._read(step, clinical)
        return outcomes

    def rows(self, samples: Iterable[str]) -> list[int]:
        position = {sample: i for i, sample in enumerate(self.samples)}
        return [position[sample] for sample in samples]

    def _read(self, step: Step, clinical: Clinical) -> None:
        settings, rows = step.settings["clinical"], match(self.samples, clinical.ids)

        def ordered(cells: Sequence) -> list:
            return [None if row is None else cells[row] for row in rows]

        for name, endpoint in clinical.endpoints(settings).items():
            self.survivals[name] = Survival.of(ordered(endpoint.time), ordered(endpoint.event))
        self.confounders = {
            name: ordered(clinical.column(name)) for name in step.settings.get("confounders", ())
        }
        # A column that is named twice is one variable, and a stratum is no covariate.
        named = {
            name_key(name): name for name in [*settings.get("covariates", ()), *settings.get("strata", ())]
        }
        strata = set(map(name_key, settings.get("strata", ())))
        for key, name in named.items():
            title = f"{name} (clinical)" if name in RESERVED else name
            variable = Variable.of(title, ordered(clinical.column(name)))
            (self.strata if key in strata else self.covariates).append(variable)
        self.notes = [*clinical.notes, *(v.note for v in self.covariates + self.strata if v.note)]
        types = self._sample_types()
        if len(types.levels) > 1:
            self.strata.append(types)

    def _sample_types(self) -> Variable:
        """A patient whose ids tell no type has the commonest."""
        pairs = zip(self.columns["sample"], self.columns["sample_type"], strict=True)
        known = {sample: kind for sample, kind in pairs if kind}
        usual = Counter(known.values()).most_common(1)[0][0] if known else None
        return Variable.categorical(SAMPLE_TYPE, [known.get(sample, usual) for sample in self.samples])
