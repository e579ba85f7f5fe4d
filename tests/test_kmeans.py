import numpy as np
import pytest
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.metrics import adjusted_rand_score

from omicstrata.core.gram import gram, principal_components
from omicstrata.core.kmeans import GRAM_LIMIT, Space
from omicstrata.core.parallel import use_threads


def inertia(x, labels):
    return sum(np.square(x[labels == c] - x[labels == c].mean(axis=0)).sum() for c in np.unique(labels))


def test_gram_is_the_product_of_the_centred_matrix_across_blocks():
    x = np.random.default_rng(0).normal(1000, 1, (12, 9000))
    centred = x - x.mean(axis=0)
    np.testing.assert_allclose(gram(x.astype(np.float32)), centred @ centred.T, atol=0.1)


@pytest.mark.parametrize("shape", [(30, 200), (200, 30), (400, 500)])
def test_principal_components_agree_with_scikit_learn(shape):
    rng = np.random.default_rng(1)
    x = (rng.normal(size=(shape[0], 3)) * [9, 6, 3]) @ rng.normal(size=(3, shape[1])) + rng.normal(size=shape)
    expected = PCA(3, svd_solver="full").fit_transform(x)
    np.testing.assert_allclose(np.abs(principal_components(x, 3, rng)), np.abs(expected), atol=0.05)


@pytest.mark.parametrize("seed", range(8))
def test_no_single_move_lowers_the_inertia(seed):
    rng = np.random.default_rng(seed)
    n, k = rng.integers(8, 30), rng.integers(2, 6)
    x = rng.normal(size=(n, rng.integers(1, 40)))
    space = Space.of(x, rng)
    labels, reported = space.kmeans(k, rng)
    assert set(labels) == set(range(k))
    assert reported == pytest.approx(inertia(x, labels), rel=1e-4)
    for i in range(n):
        for cluster in range(k):
            assert inertia(x, np.where(np.arange(n) == i, cluster, labels)) >= reported * (1 - 1e-4)
    means = np.array([x[labels == c].mean(axis=0) for c in range(k)])
    np.testing.assert_allclose(space.distances(labels), np.square(x[:, None] - means).sum(axis=2), atol=1e-3)


@pytest.mark.parametrize("seed", range(4))
def test_narrow_points_give_the_partitions_of_their_inner_products(seed):
    x = np.random.default_rng(seed).normal(100, 1, (200, 3 + seed)).astype(np.float32)
    spaces = [Space.of(x, None), Space.from_gram(gram(x))]
    assert [space.points is None for space in spaces] == [False, True]
    narrow, plain = (space.partitions(range(2, 9), np.random.default_rng(seed)) for space in spaces)
    np.testing.assert_array_equal(narrow[0], plain[0])
    np.testing.assert_allclose(narrow[1], plain[1], rtol=1e-5)


def test_inertia_is_no_higher_than_scikit_learns():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(120, 300)) + rng.normal(size=(4, 300))[np.arange(120) % 4] * 0.3
    ks = list(range(2, 12))
    theirs = [KMeans(k, n_init=1, random_state=0).fit(x).inertia_ for k in ks]
    assert Space.of(x, rng).partitions(ks, rng)[1].mean() <= np.mean(theirs)


def test_duplicate_samples_leave_no_cluster_empty():
    rng = np.random.default_rng(0)
    labels, loss = Space.of(np.repeat(np.eye(2), 5, axis=0), rng).kmeans(4, rng)
    assert set(labels) == {0, 1, 2, 3}
    assert loss == pytest.approx(0, abs=1e-6)


@pytest.mark.parametrize("n", [200, GRAM_LIMIT + 500])
def test_planted_clusters_are_found_alike_on_any_number_of_threads(n):
    truth = np.arange(n) % 3
    x = np.random.default_rng(0).normal(size=(n, 60)) + 2 * (np.arange(60) % 3 == truth[:, None])
    found = []
    for threads in (1, 3):
        rng = np.random.default_rng(1)
        with use_threads(threads):
            found.append(Space.of(x, rng).kmeans(3, rng, starts=4)[0])
    np.testing.assert_array_equal(*found)
    assert adjusted_rand_score(truth, found[0]) == 1
