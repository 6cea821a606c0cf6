import pytest

from tests.factories.photo_clusters import (
    detect_from_rows,
    detect_photographer_counts,
    make_cluster_rows,
)

LANDMARK_ROWS = [
    *make_cluster_rows("a", 20, tags="abbey"),
    *make_cluster_rows("b", 15, x=900, tags="castle"),
]


def make_coincident_rows(**columns):
    """Create photos by 9 photographers at one exact coordinate."""
    return make_cluster_rows("z", 9, y=2000, spread_m=0, **columns)


def test_shared_coordinate_with_unrelated_tags_is_filtered():
    tags = ["abbey", "castle", "lunch", "lunch", "party", "river", "train", "hotel", "shoes"]
    rows = [
        row | {"tags": f"testville,{tag}"}
        for row, tag in zip(make_coincident_rows(), tags, strict=True)
    ]
    detection = detect_from_rows(LANDMARK_ROWS + rows)
    assert detection.landmarks["photographer_count"].to_list() == [20, 15]
    assert detection.reliable_photo_indices.tolist() == list(range(len(LANDMARK_ROWS)))


def test_shared_coordinate_with_unrelated_titles_is_filtered():
    titles = ["Abbey", "Castle", "Castle", "Lunch", "Lunch", "Party", "Party", "", ""]
    rows = [
        row | {"title": title} for row, title in zip(make_coincident_rows(), titles, strict=True)
    ]
    assert detect_photographer_counts(LANDMARK_ROWS + rows) == [20, 15]


@pytest.mark.parametrize(
    ("columns", "expected_counts"),
    [
        pytest.param({"tags": "lighthouse"}, [20, 15, 9], id="subject term"),
        pytest.param({"tags": "lighthouse", "accuracy": 11}, [20, 15, 9], id="coarse with subject"),
        pytest.param({}, [20, 15, 9], id="no evidence"),
        pytest.param({"accuracy": 11}, [20, 15], id="coarse"),
        pytest.param({"lat": 45.0333, "lon": 5.05}, [20, 15], id="whole minutes of arc"),
    ],
)
def test_shared_coordinate_is_filtered_if_imprecise_and_without_subject(columns, expected_counts):
    rows = LANDMARK_ROWS + make_coincident_rows(**columns)
    assert detect_photographer_counts(rows) == expected_counts


@pytest.mark.parametrize(("accuracy", "expected_counts"), [(0, [20, 15, 6]), (11, [20, 15])])
def test_coarse_accuracy_is_filtered_and_unknown_accuracy_is_kept(accuracy, expected_counts):
    rows = LANDMARK_ROWS + make_cluster_rows("z", 6, y=2000, accuracy=accuracy)
    assert detect_photographer_counts(rows) == expected_counts
