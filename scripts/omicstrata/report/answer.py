"""The top of a report: what was found, in plain sentences, and the table of subtypes."""

import numpy as np

from omicstrata.evaluate.verdict import SIGNIFICANT, STABLE, UNSTABLE
from omicstrata.report import words
from omicstrata.report.markers import strong_markers
from omicstrata.report.marks import chip
from omicstrata.report.page import Cell, Listing, Section
from omicstrata.report.results import Results, rows, where
from omicstrata.report.style import shorten
from omicstrata.report.survival import median_text
from omicstrata.report.words import count, fixed, known, p_phrase, series, whole
from omicstrata.tables import take

SMALL_SUBTYPE = 10  # samples
FRAGILE = 0.6  # a subtype's mean Jaccard overlap with its refits (Hennig 2007)
LISTED = 50  # samples
NAMED = 3  # markers


def lead(results: Results) -> str:
    sizes, n = results.sizes, len(results.samples)
    if results.classified:
        model = f"the model of {results.settings['model_from']}"
        if n == 1:
            table = results.table("subtypes")
            if sizes[0]:
                return f"{table['sample'][0]} is unclassified: it is far from every subtype in {model}."
            call = f"{results.label(table['subtype'][0])}, with confidence {fixed(table['confidence'][0])}"
            return f"{table['sample'][0]} was classified as {call}, by {model}."
        parts = [f"{whole(sizes[s])} as {results.label(s)}" for s in range(1, results.k + 1) if sizes[s]]
        placed = f"{whole(n - sizes[0])} of {whole(n)} samples were classified by {model}"
        return f"{placed}{': ' if parts else ''}{series(parts)}."
    listed = series(map(whole, sizes[1:]))
    if results.metrics().get("null_p", 0) >= SIGNIFICANT:
        return f"The {whole(n)} samples were cut into {results.k} groups, of {listed}, but may be one cloud."
    return f"The {whole(n)} samples fall into {results.k} subtypes, of {listed}."


def answers(results: Results) -> list[tuple[str, str]]:
    found = [
        ("Is there structure?", _structure(results)),
        (f"Why {results.k}?", _choice(results)),
        ("Are they stable?", _stability(results)),
        ("Does survival differ?", " ".join(_survival(results, name) for name in results.endpoints)),
        ("Are they known?", _labels(results)),
        ("Be wary", " ".join(_cautions(results))),
    ]
    return [(question, answer) for question, answer in found if answer.strip()]


def _structure(results: Results) -> str:
    if results.classified:
        return ""
    p = results.metrics().get("null_p")
    if p is None:
        return "Not tested: there are too few distinct samples."
    if p >= SIGNIFICANT:
        return f"None was shown. The samples may be one cloud (null test {p_phrase(p)})."
    return (
        f"Yes, the samples are not one cloud (null test {p_phrase(p, results.null_test[1])}). "
        "That is no evidence for any one number of subtypes."
    )


def _choice(results: Results) -> str:
    if results.classified:
        return ""
    run, ks = results.method, results.ks(results.method)
    if results.settings["k"] == "labels":
        return "It is the number of known classes, as the settings ask."
    if len(ks) == 1:
        return (
            "It was the only candidate."
            if len(results.settings["k"]) == 1
            else "No other candidate had a solution."
        )
    if (chosen := results.chosen_k(run)) != results.k:
        return f"The setting `final` asks for it. By its own rule {run} chose {chosen}."
    score = words.score_name(results.about(f"methods/{run}/scores")["k_score"])
    tried = f"{ks[0]} to {ks[-1]}" if ks == list(range(ks[0], ks[-1] + 1)) and len(ks) > 2 else series(ks)
    return f"Among k = {tried}, {run} chose it by the {score}. Labels and survival had no say."


def _stability(results: Results) -> str:
    value = results.metrics().get("stability")
    if value is None:
        return "" if results.classified else "Not measured: there were no refits on resamples."
    verdict = "Yes" if value >= STABLE else "Fairly" if value >= UNSTABLE else "No"
    return (
        f"{verdict}. Clustering again without a fifth of the samples gives a mean adjusted Rand index of "
        f"{fixed(value)} with these subtypes (1 is the same, 0 is chance)."
    )


def _survival(results: Results, endpoint: str) -> str:
    metrics, name, end = results.metrics(), words.endpoint_name(endpoint), results.suffix(endpoint)
    p, floor = words.logrank(metrics, end)
    if p is None:
        return f"{words.capital(name)} could not be compared: there are too few events or subtypes."
    among = f"{count(metrics[f'n_events{end}'], 'event')} in {count(metrics[f'n_survival{end}'], 'patient')}"
    differs = p < SIGNIFICANT
    start = f"Yes, in {name}" if differs else f"No difference was shown in {name}"
    sentence = f"{start} (log-rank {p_phrase(p, floor)}; {among})."
    for model in results.found("cox_models", endpoint=endpoint, model="adjusted"):
        if model["status"] or not known(model["lrt_p"]):
            return f"{sentence} It could not be adjusted: {model['status'] or 'the model gave no test.'}"
        covariates = series(name.strip() for name in (model["covariates"] or model["strata"]).split(","))
        outcome = {
            (True, True): "The difference remains after",
            (True, False): "But it is not significant after",
            (False, True): "There is one after",
            (False, False): "Nor is there one after",
        }[differs, bool(model["lrt_p"] < SIGNIFICANT)]
        gain = model["c_index_gain"]
        change = f"; C-index {'+' * int(gain >= 0)}{fixed(gain, 3)}" if known(gain) else ""
        sentence += f" {outcome} adjusting for {covariates} (Cox {p_phrase(model['lrt_p'])}{change})."
    return sentence


def _labels(results: Results) -> str:
    metrics = results.metrics()
    if metrics.get("n_labelled", 0) < SMALL_SUBTYPE:
        return ""
    ari = round(metrics["ari"], 2)
    degree = "closely" if ari >= 0.75 else "partly" if ari >= 0.2 else "hardly"
    return (
        f"They {degree} match the given labels (adjusted Rand index {fixed(ari)} over "
        f"{count(metrics['n_labelled'], 'labelled sample')})."
    )


def _cautions(results: Results) -> list[str]:
    """Lesser than the warnings."""
    cautions = []
    sizes = results.sizes
    if results.classified:
        if sizes[0] and len(results.samples) > 1:
            cautions.append(f"{count(sizes[0], 'sample')} far from every subtype stayed unclassified.")
        notes = results.table(f"methods/{results.method}/views")["note"]
        cautions += [note for note in notes if note and not note.startswith("Warning")]
        return cautions
    if small := [results.label(s) for s in range(1, results.k + 1) if sizes[s] < SMALL_SUBTYPE]:
        cautions.append(
            f"{series(small)} {'has' if len(small) == 1 else 'have'} fewer than {SMALL_SUBTYPE} samples."
        )
    stability = rows(results.own(results.method, "stability"))
    if fragile := [results.label(row["subtype"]) for row in stability if row["stability"] < FRAGILE]:
        cautions.append(f"Refits often break up {series(fragile)}.")
    if left_out := results.about(f"methods/{results.method}/scores")["n_left_out"]:
        cautions.append(f"{results.method} left out {count(left_out, 'sample')} lacking a view.")
    if any(known(model["ph_p"]) and model["ph_p"] < SIGNIFICANT for model in results.found("cox_models")):
        cautions.append("Hazards are not proportional in a Cox model, so its ratios are averages over time.")
    return cautions


def subtypes_section(results: Results) -> Section:
    stability = {row["subtype"]: row["stability"] for row in rows(results.own(results.method, "stability"))}
    endpoint = results.endpoints[0] if results.endpoints else ""
    medians = {row["subtype"]: row for row in results.found("median_survival", endpoint=endpoint)}
    confidence = results.table("subtypes")["confidence"]
    listed: list[list[str | Cell]] = []
    for subtype in [*range(1, results.k + 1), *[0][: results.sizes[0]]]:
        n = results.sizes[subtype]
        listed.append(
            [
                chip(results, subtype),
                whole(n),
                words.percent(n / len(confidence)),
                fixed(stability.get(subtype)),
                fixed(np.median(confidence[results.subtypes == subtype])) if n and subtype else "",
                median_text(results, medians[subtype]) if subtype in medians else "",
                _signature(results, subtype),
            ]
        )
    header = ["Subtype", "Samples", "Share", "Stability", "Confidence"]
    header += [f"Median {words.endpoint_name(endpoint)} (95%\N{NO-BREAK SPACE}CI)", "Leading markers"]
    note = (
        "A subtype's stability is its mean Jaccard overlap with the closest cluster of each refit. "
        * bool(stability)
    )
    table = Listing(
        "",
        header,
        listed,
        f"{note}Confidence is the median over its samples. Each sample's subtype is in",
        "subtypes.tsv",
        words=1,
    )
    return Section("subtypes", "Subtypes", table, _samples(results))


def _signature(results: Results, subtype: int) -> str:
    """The strongest marker of each of the strongest views, or the first few of a single view."""
    own = where(strong_markers(results), subtype=subtype)
    if not own:
        return ""
    own = take(own, own["rank"] <= -(-NAMED // len(results.settings["views"])))
    best = rows(take(own, np.argsort(-np.abs(own["effect"]))[:NAMED]))
    return ", ".join(shorten(row["feature"]) + ("↑" if row["direction"] == "up" else "↓") for row in best)


def _samples(results: Results) -> Listing:
    table = results.table("subtypes")
    some = len(results.samples) > LISTED
    order = np.argsort(np.nan_to_num(table["confidence"]), kind="stable")[:LISTED] if some else slice(None)
    return Listing(
        f"The {LISTED} least certain samples" if some else "Each sample",
        ["Sample", "Subtype", "Confidence", "Views"],
        [
            [row["sample"], chip(results, row["subtype"]), fixed(row["confidence"]), whole(row["n_views"])]
            for row in rows(take(table, order))
        ],
        numbers=2,
        folded=some or not results.classified,
    )
