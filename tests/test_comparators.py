import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.metrics import adjusted_rand_score

from omicstrata.catalog import METHODS, comparators, lac
from omicstrata.consensus import link_based, monti, wspa
from omicstrata.core.contract import ABSENT, Cohort
from omicstrata.core.kmeans import Space
from omicstrata.errors import InputError
from omicstrata.selection.driver import solve

NAMES = [method.name for method in (*lac.METHODS, *comparators.METHODS)]


def planted(sizes=(35, 30, 20, 15), d=120, seed=0):
    rng = np.random.default_rng(seed)
    truth = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    return rng.normal(size=(len(truth), d)) + rng.normal(size=(len(sizes), d))[truth], truth


def quick(name):
    return {option: 10 for option in ("n_partitions", "n_resamples") if option in METHODS[name].options}


@pytest.mark.parametrize("name", NAMES)
def test_finds_planted_clusters_and_their_number(name):
    x, truth = planted()
    outcome = solve(name, Cohort.of(x[:, :80], 100 * x[:, 80:]), range(2, 9))
    assert outcome.k == 4
    assert adjusted_rand_score(truth, outcome.chosen.labels) == 1


@pytest.mark.parametrize("name", NAMES)
def test_threads_change_nothing(name):
    cohort = Cohort.of(np.random.default_rng(0).normal(size=(50, 30)))
    one, two = (solve(name, cohort, [3, 4], quick(name), threads=threads) for threads in (1, 2))
    for k in (3, 4):
        assert np.array_equal(one.solutions[k].labels, two.solutions[k].labels)
        assert np.array_equal(one.solutions[k].confidence, two.solutions[k].confidence)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("case", ["duplicates", "constant features", "one feature", "three samples"])
def test_degenerate_data(name, case):
    x, truth = planted((12, 12), d=30)
    if case == "duplicates":
        x = x[:2][truth]
    elif case == "constant features":
        x[:, ::2] = 5
        x[:, 1::2] += 3 * truth[:, None] * np.resize([1, -1], 15)
    elif case == "one feature":
        x = x[:, :1] + 30 * truth[:, None]
    else:
        x, truth = x[[0, 0, 1]] + 0.01 * x[2:5], np.array([0, 0, 1])
    if (name, case) == ("em_pce", "one feature"):  # every cluster gives it the weight 1
        with pytest.raises(InputError, match="no valid solution"):
            solve(name, Cohort.of(x), [2])
        return
    found = solve(name, Cohort.of(x), [2], quick(name)).chosen
    assert adjusted_rand_score(truth, found.labels) == 1
    assert np.isfinite(found.confidence).all()


@pytest.mark.parametrize("kind", ["average", "single", "complete"])
@pytest.mark.parametrize("distance", ["euclidean", "correlation"])
def test_linkage_agrees_with_scipy_on_the_features(kind, distance):
    x = np.random.default_rng(0).normal(10, 1, size=(60, 25))
    found = solve(f"hc_{kind}", Cohort.of(x), [5], {"distance": distance}).chosen
    assert adjusted_rand_score(fcluster(linkage(x, kind, distance), 5, "maxclust"), found.labels) == 1


def test_wspa_follows_the_formula():
    distances = np.random.default_rng(0).uniform(0, 3, (5, 3, 10))
    expected = np.zeros((10, 10))
    for run in distances:
        p = [(d.max() - d + 1) / (3 * d.max() + 3 - d.sum()) for d in run.T]
        expected += [[a @ b / np.linalg.norm(a) / np.linalg.norm(b) / 5 for a in p] for b in p]
    np.testing.assert_allclose(wspa.similarity(distances), expected)


def test_lce_and_asrs_follow_their_formulas():
    rng = np.random.default_rng(0)
    labels = np.array([rng.permutation(np.arange(12) % k) for k in (2, 3, 4, 3)])
    keys = [(p, c) for p, row in enumerate(labels) for c in set(row)]
    members = {(p, c): set(np.flatnonzero(labels[p] == c)) for p, c in keys}
    w = {
        (x, y): len(members[x] & members[y]) / len(members[x] | members[y]) if x != y else 0
        for x in keys
        for y in keys
    }
    degree = {x: sum(w[x, z] > 0 for z in keys) for x in keys}
    triples = {(x, y): sum(min(w[x, z], w[y, z]) for z in keys) for x, y in w if x != y and x[0] == y[0]}
    simrank = {(x, y): sum(w[x, z] * w[y, z] for z in keys) / degree[x] / degree[y] for x, y in w if x != y}

    def expected(similar, pairs):
        top = max(similar.values())
        clusters = [[[((p, a[p]), (q, b[q])) for p, q in pairs] for a in labels.T] for b in labels.T]
        return [
            [np.mean([1 if x == y else 0.8 * similar[x, y] / top for x, y in c]) for c in row]
            for row in clusters
        ]

    np.testing.assert_allclose(
        link_based.lce(labels, 0.8), expected(triples, [(p, p) for p in range(4)]), atol=1e-6
    )
    np.testing.assert_allclose(
        link_based.asrs(labels, 0.8), expected(simrank, list(np.ndindex(4, 4))), atol=1e-6
    )


def test_monti_subsamples_alike_for_every_k():
    rng = np.random.default_rng(0)
    labels = monti.resampled(Space.of(planted()[0], rng), [2, 5], 30, 0.8, rng)
    assert ((labels != ABSENT).sum(axis=2) == 80).all()
    assert np.array_equal(labels[0] == ABSENT, labels[1] == ABSENT)
    assert list(labels.max(axis=(1, 2))) == [1, 4]


def test_monti_reports_what_its_consensus_matrix_implies():
    x = np.random.default_rng(0).normal(size=(40, 5))
    solutions = solve("monti", Cohort.of(x), [2, 3], {"n_resamples": 20}).solutions
    areas = []
    for solution in solutions.values():
        consensus = solution.tables["consensus_matrix"]["consensus"].astype(float).round(6)
        pairs = np.sort(consensus[np.triu_indices(40, 1)])
        cdf = solution.tables["cdf"]
        np.testing.assert_allclose(cdf["share"], [np.mean(pairs <= c) for c in cdf["consensus"]])
        assert solution.scores["pac"] == pytest.approx(np.mean((pairs > 0.1) & (pairs <= 0.9)))
        areas.append(np.diff(pairs, append=1) @ np.arange(1, len(pairs) + 1) / len(pairs))
        others = (solution.labels[:, None] == solution.labels) & ~np.eye(40, dtype=bool)
        np.testing.assert_allclose(solution.confidence, consensus.mean(axis=1, where=others), atol=1e-5)
        in_order = solution.labels[np.argsort(solution.tables["consensus_matrix"]["order"])]
        assert np.count_nonzero(np.diff(in_order)) == solution.labels.max()
    deltas = [solution.scores["delta_area"] for solution in solutions.values()]
    assert deltas == pytest.approx([areas[0], areas[1] / areas[0] - 1], abs=1e-5)
