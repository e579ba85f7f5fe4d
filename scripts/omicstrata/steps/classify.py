import numpy as np

from omicstrata.core.contract import Ints
from omicstrata.core.gram import principal_components
from omicstrata.core.seeds import generator
from omicstrata.errors import InputError
from omicstrata.inputs.annotation import read_probe_map
from omicstrata.inputs.cells import examples
from omicstrata.interpret.classifier import Calls, Classifier, call
from omicstrata.interpret.model_file import load
from omicstrata.interpret.platforms import Placed, describe, place
from omicstrata.steps.step import Step
from omicstrata.steps.stored import load_selected
from omicstrata.storage import read_table
from omicstrata.tables import from_rows

FOLDER = "methods/classifier"


def run(step: Step) -> None:
    source = step.settings["model_from"]
    classifier = load(
        step.path(source) if source in step.paths else step.folder.parent / source / "model.parquet"
    )
    names = [name for name in step.settings["views"] if name in classifier.views]
    if not names:
        raise InputError(
            f"the model of {source} has the views {examples(classifier.views, 9)}, and this cohort has "
            f"{examples(step.settings['views'], 9)}; name its views as the model does"
        )
    if unused := [name for name in step.settings["views"] if name not in names]:
        step.say(f"The model has no view {examples(unused)}, which took no part in the classification.")
    columns = read_table(step.folder / "samples.parquet")
    samples = sorted(set(columns["sample"][columns["kept"]]))
    position = {sample: i for i, sample in enumerate(samples)}
    placed = {name: _place(step, classifier, name, position) for name in names}
    calls = call(classifier, placed, len(samples))
    _write(step, classifier, calls, samples)
    views = [
        {
            "view": name,
            "n_samples": len(own.scores),
            "n_features": len(classifier.views[name].unit),
            "n_matched": own.n_matched,
            "n_rescaled": 0 if own.aligned else own.n_rescaled,
            "aligned": own.aligned,
            "likeness": own.likeness,
            "note": describe(name, own, classifier.views[name]),
        }
        for name, (_, own) in placed.items()
    ]
    step.write(f"{FOLDER}/views", from_rows(views), tsv=True)
    for note in filter(None, (str(row["note"]) for row in views)):
        step.say(note)
    if count := np.count_nonzero(calls.subtypes == 0):
        start = "Warning: " * int(count > len(samples) / 5)
        step.say(
            f"{start}{count} of {len(samples)} samples are unclassified: unlike every subtype of {source}."
        )


def _place(step: Step, classifier: Classifier, name: str, position: dict[str, int]) -> tuple[Ints, Placed]:
    view, settings = load_selected(step.folder, name), step.settings["views"][name]
    probe_map = read_probe_map(step.path(settings["probe_map"])) if "probe_map" in settings else None
    try:
        placed = place(classifier.views[name], view.matrix, view.rows, probe_map)
    except InputError as error:
        raise InputError(f"view {name} ({', '.join(settings['path'])}) {error}") from None
    return np.array([position[sample] for sample in view.samples]), placed


def _write(step: Step, classifier: Classifier, calls: Calls, samples: list[str]) -> None:
    """The tables that every method has, and the probabilities."""
    n, k = calls.probabilities.shape
    first = {"sample": samples, "k": np.full(n, k), "repeat": np.zeros(n, int)}
    step.write(
        f"{FOLDER}/assignments",
        {**first, "subtype": calls.subtypes, "confidence": calls.confidence, "chosen": np.ones(n, bool)},
        subtype_names={str(i): name for i, name in enumerate(classifier.names, 1) if name != str(i)},
        n_left_out=0,
    )
    scores: dict[str, float] = {
        "n_unclassified": int((calls.subtypes == 0).sum()),
        "training_accuracy": classifier.accuracy,
    }
    rows = [
        {"k": k, "repeat": 0, "chosen": True, "score": name, "value": float(v)} for name, v in scores.items()
    ]
    step.write(f"{FOLDER}/scores", from_rows(rows))
    spreads = [view.subspace.spread for view in classifier.views.values()]
    points = np.nan_to_num(
        calls.scores / np.concatenate([np.full(len(s), np.sqrt(s.sum())) for s in spreads])
    )
    points = principal_components(points, 10, generator(0, "embedding"))
    step.write(f"{FOLDER}/embedding", {**first, "coordinates": points})
    probabilities = {f"subtype_{i}": column.round(6) for i, column in enumerate(calls.probabilities.T, 1)}
    table = {"sample": samples, "remoteness": calls.remoteness.round(3), **probabilities}
    step.write(f"{FOLDER}/probabilities", table, tsv=True)
