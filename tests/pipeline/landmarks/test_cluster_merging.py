import pytest

from pipeline.landmarks.config import MergeConfig
from tests.factories.photo_clusters import (
    detect_from_rows,
    detect_photographer_counts,
    make_cluster_rows,
)

PALACE_ROWS = make_cluster_rows("a", 30, tags="alhambra")


def test_distinctiveness_is_the_affinity_of_a_term_in_its_home_cluster():
    rows = make_cluster_rows("a", 6, tags="abbey")
    rows += make_cluster_rows("b", 3, x=2000, title="The Abbey")
    assert detect_from_rows(rows).landmarks["distinctiveness"].to_list() == [6 * 6 / 9, 0]


@pytest.mark.parametrize("columns", [{"tags": "testville,nikon"}, {"title": "IMG 1 with"}])
def test_dropped_tags_and_stop_words_add_no_distinctiveness(columns):
    landmarks = detect_from_rows(make_cluster_rows("a", 6, **columns)).landmarks
    assert landmarks["distinctiveness"].to_list() == [0]


@pytest.mark.parametrize(
    ("x", "tags", "expected_counts"),
    [
        pytest.param(180, "alhambra,lions", [40], id="side"),
        pytest.param(180, "cathedral", [30, 10], id="different subject"),
        pytest.param(180, "", [30, 10], id="no terms"),
        pytest.param(380, "alhambra", [30, 10], id="view"),
    ],
)
def test_merging_depends_on_distance_and_shared_terms(x, tags, expected_counts):
    rows = PALACE_ROWS + make_cluster_rows("b", 10, x=x, tags=tags)
    assert detect_photographer_counts(rows, sigma_m=30) == expected_counts


def test_side_distance_is_configurable():
    rows = PALACE_ROWS + make_cluster_rows("b", 10, x=900, tags="alhambra")
    merging = MergeConfig(side_distance_m=900)
    assert detect_photographer_counts(rows, sigma_m=30, merging=merging) == [40]


def test_merged_side_barely_widens_the_outline():
    rows = PALACE_ROWS + make_cluster_rows("b", 4, x=200, tags="alhambra")
    assert detect_from_rows(rows, sigma_m=30).landmarks["radius"].item() < 40


def test_term_spread_over_many_clusters_merges_none():
    rows = [
        row
        for index in range(8)
        for row in make_cluster_rows(f"p{index}-", 5, x=170 * index, tags="graffiti")
    ]
    assert detect_photographer_counts(rows, sigma_m=30) == [5] * 8


def test_clusters_that_target_each_other_merge():
    rows = [
        *make_cluster_rows("a", 9, tags="taj,mahal"),
        *make_cluster_rows("aa", 1, tags="taj"),
        *make_cluster_rows("b", 9, x=170, tags="mahal,taj"),
        *make_cluster_rows("bb", 1, x=170, tags="mahal"),
    ]
    assert detect_photographer_counts(rows, sigma_m=30) == [20]


def test_clusters_with_their_own_names_stay_separate():
    rows = [
        *make_cluster_rows("a", 30, tags="palazzo,madama"),
        *make_cluster_rows("b", 9, x=200, tags="palazzo,carignano"),
        *make_cluster_rows("c", 1, x=200, tags="carignano"),
    ]
    assert detect_photographer_counts(rows, sigma_m=30) == [30, 10]
