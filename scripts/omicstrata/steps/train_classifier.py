import numpy as np

from omicstrata.core.seeds import generator
from omicstrata.interpret.classifier import train, training_samples
from omicstrata.interpret.model_file import save
from omicstrata.interpret.reference import Training
from omicstrata.steps.step import Step, log
from omicstrata.steps.stored import load_selected, load_state
from omicstrata.storage import read_metadata, read_table
from omicstrata.tables import take


def run(step: Step) -> None:
    reported = read_metadata(step.folder / "metrics.parquet")["reported"]
    table = read_table(step.folder / "subtypes.parquet")
    rng = generator(step.settings["seed"], "classifier")
    table = take(table, training_samples(table["subtype"] - 1, rng))
    position = {sample: i for i, sample in enumerate(table["sample"])}
    views = {name: _training(step, name, position) for name in step.settings["views"]}
    classifier = train({n: v for n, v in views.items() if v}, table["subtype"] - 1, reported["names"], rng)
    log.info("Cross-validated agreement with the subtypes: %.1f%%", 100 * classifier.accuracy)
    trained_on = {"cohort": step.cohort, "method": reported["method"], "k": reported["k"]}
    save(classifier, step.claim("model.parquet"), step.metadata(trained_on=trained_on))


def _training(step: Step, name: str, position: dict[str, int]) -> Training | None:
    view = load_selected(step.folder, name)
    own = [i for i, sample in enumerate(view.samples) if sample in position]
    if not own:
        return None
    positions, batches = np.array([position[view.samples[i]] for i in own]), [view.batches[i] for i in own]
    return Training.of(load_state(step.folder, name), view.matrix, view.rows[own], positions, batches)
