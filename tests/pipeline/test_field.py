import doctest
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.datasets import make_blobs
from sklearn.exceptions import NotFittedError
from sklearn.metrics import adjusted_rand_score
from sklearn.utils.estimator_checks import check_estimator

import pipeline.field
from pipeline.field import DataFieldClustering

CENTRES = np.array([[0, 0], [400, 0], [0, 500], [-3000, 2000]])
POINTS, EXPECTED_LABELS = make_blobs(
    [400, 300, 200, 100], centers=CENTRES, cluster_std=20, random_state=0
)


class TwoFeatureClustering(DataFieldClustering):
    """Clusters the first and last feature, because scikit-learn's checks vary the feature count."""

    def _check_features(self, points):
        return points[:, [0, -1]]


def test_passes_scikit_learn_estimator_checks():
    results = check_estimator(TwoFeatureClustering(sigma=0.5), on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 45


def test_docstring_example_passes():
    assert doctest.testmod(pipeline.field) == (0, 2)


@pytest.mark.parametrize("sigma", [40, None])
def test_blobs_are_labelled_by_descending_potential(sigma):
    model = DataFieldClustering(sigma).fit(POINTS)
    assert np.mean(model.labels_ == EXPECTED_LABELS) > 0.99
    assert model.cluster_centers_[:4] == pytest.approx(CENTRES, abs=12)


def test_potential_matches_the_direct_sum():
    model = DataFieldClustering(sigma=40).fit(POINTS)
    queries = np.vstack([POINTS[::10], [[200, 0], [1e9, 0]]])
    expected = np.exp(-((cdist(queries, POINTS) / 40) ** 2)).mean(axis=1)
    assert model.potential(queries) == pytest.approx(expected, abs=0.03 * expected.max())
    at_peaks = model.potential(model.cluster_centers_)
    assert model.cluster_potentials_ == pytest.approx(at_peaks, rel=0.1)


def test_labels_match_exact_mean_shift():
    points = np.random.default_rng(0).normal(0, 45, (20, 30, 2))
    points = (points + np.random.default_rng(1).uniform(0, 2500, (20, 1, 2))).reshape(-1, 2)
    modes = points
    for _ in range(60):
        weights = np.exp(-cdist(modes, points, "sqeuclidean") / 60**2)
        modes = weights @ points / weights.sum(axis=1, keepdims=True)
    expected = (cdist(modes, modes) < 15).argmax(axis=1)
    labels = DataFieldClustering(sigma=60, xi=0).fit_predict(points)
    assert adjusted_rand_score(expected, labels) > 0.95


def test_predict_reproduces_labels_and_returns_noise_out_of_range():
    model = pickle.loads(pickle.dumps(DataFieldClustering(sigma=40).fit(POINTS)))
    assert np.array_equal(model.predict(POINTS), model.labels_)
    assert model.predict([[390, 30], [9000, 9000], [1e300, 0]]).tolist() == [1, -1, -1]


def test_hierarchy_merges_adjacent_clusters_at_their_saddle():
    points = np.repeat([[0, 0], [110, 0], [5000, 0]], [30, 20, 10], axis=0)
    model = DataFieldClustering(sigma=40).fit(points)
    assert model.parents_.tolist() == [0, 0, 2]
    saddle = model.merge_potentials_[1]
    assert set(model.labels_at(1.01 * saddle)) == {0, 1, 2}
    assert set(model.labels_at(0.99 * saddle)) == {0, 2}


def test_labels_are_invariant_to_order_and_outliers():
    order = np.random.default_rng(0).permutation(len(POINTS))
    labels = DataFieldClustering(sigma=40).fit_predict(np.vstack([POINTS[order], [4e7, -4e7]]))
    assert labels.tolist() == [*DataFieldClustering(sigma=40).fit_predict(POINTS)[order], -1]


def test_sample_weight_acts_as_a_point_count():
    model = DataFieldClustering(sigma=40).fit([[0, 0], [500, 0], [900, 0]], sample_weight=[2, 5, 0])
    assert model.labels_.tolist() == [1, 0, -1]


@pytest.mark.parametrize("sigma", [40, None])
@pytest.mark.parametrize(
    ("points", "labels"),
    [
        pytest.param([[3, 4]], [-1], id="one point"),
        pytest.param([[3, 4]] * 50, [0] * 50, id="coincident points"),
        pytest.param([[x, 0] for x in range(20)], [0] * 20, id="collinear points"),
        pytest.param([[0, 0], [1e4, 0], [0, 1e7]], [-1] * 3, id="all noise"),
        pytest.param([[10, 10]] * 4, [0] * 4, id="midway between four nodes"),
    ],
)
def test_degenerate_input_gives_consistent_labels(points, labels, sigma):
    model = DataFieldClustering(sigma).fit(points)
    assert model.labels_.tolist() == model.labels_at(0).tolist() == labels
    assert model.predict(points).tolist() == labels


@given(st.lists(st.tuples(*[st.integers(-700, 700)] * 2), min_size=1, max_size=60))
def test_zero_xi_labels_every_point_and_parents_are_higher(points):
    model = DataFieldClustering(sigma=40, xi=0).fit(points)
    assert model.labels_.min() >= 0
    assert (model.parents_ <= np.arange(len(model.parents_))).all()
    assert (model.merge_potentials_ <= model.cluster_potentials_).all()


@pytest.mark.parametrize(
    ("options", "points", "message"),
    [
        ({}, np.empty((0, 2)), "0 sample"),
        ({}, [[0, np.nan]], "NaN"),
        ({}, [[0, 0, 0]], "x and y"),
        ({}, [[0, 1e300]], "metres"),
        ({"sigma": 0}, [[0, 0]], "sigma must be"),
        ({"sigma": np.nan}, [[0, 0]], "sigma must be"),
        ({"sigma_bounds": (50, 20)}, [[0, 0]], "sigma_bounds"),
        ({"xi": -1}, [[0, 0]], "xi"),
    ],
)
def test_invalid_input_raises_value_error(options, points, message):
    with pytest.raises(ValueError, match=message):
        DataFieldClustering(**options).fit(points)


def test_potential_before_fit_raises_not_fitted_error():
    with pytest.raises(NotFittedError):
        DataFieldClustering().potential([[0, 0]])
