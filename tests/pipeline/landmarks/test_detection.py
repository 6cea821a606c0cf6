from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from pipeline.core.destination_info import DestinationInfo
from pipeline.core.overrides import TagOverrides
from pipeline.core.photo_schema import MIN_PHOTOGRAPHERS_PUBLIC, prepare_photos
from pipeline.landmarks.config import LandmarkConfig, TermConfig
from pipeline.landmarks.detection import (
    DISTRICT_SCHEMA,
    LANDMARK_SCHEMA,
    apply_landmark_merges,
    detect_destination_landmarks,
    detect_landmarks,
)
from pipeline.simulation import create_simulation
from pipeline.tags.vocabulary import build_tags
from tests.factories.photo_clusters import (
    TEST_DESTINATION,
    detect_from_rows,
    detect_photographer_counts,
    make_cluster_rows,
    prepare_photos_and_tags,
)

THREE_CLUSTERS = [
    *make_cluster_rows("a", 30),
    *make_cluster_rows("b", 20, x=600),
    *make_cluster_rows("c", 10, y=900),
]


@pytest.fixture(scope="module")
def simulated_city():
    """The destination, its photos with their true `sight`, and the table of true sights."""
    simulation = create_simulation(photo_count=5_000, destination_count=1, seed=11)
    batch = simulation.generate_all()
    name, lat, lon = simulation.destinations.select("name", "lat", "lon").row(0)
    photos = batch.photos.with_columns(batch.ground_truth["sight"])
    return DestinationInfo(name, lat, lon), photos, simulation.sights


def prepare_and_detect(destination, photos, **config_fields):
    photos = prepare_photos(photos, destination.projection)
    tags = build_tags(photos, destination, TagOverrides())
    return photos, detect_landmarks(photos, tags, config=LandmarkConfig(**config_fields))


@pytest.mark.parametrize("method", ["field", "meanshift"])
def test_simulated_sights_are_recovered(simulated_city, method):
    destination, photos, sights = simulated_city
    photos, detection = prepare_and_detect(destination, photos, method=method)
    counts = photos.group_by("sight").agg(photographer_count=pl.n_unique("photographer_index"))
    sights = sights.join(counts.filter(pl.col("photographer_count") >= 10), on="sight")
    true_xy = destination.projection.to_metres(sights["lat"], sights["lon"])
    detected_xy = detection.landmarks.select("x", "y").to_numpy()[: 2 * len(true_xy)]
    errors_m = np.linalg.norm(true_xy[:, None] - detected_xy, axis=2).min(axis=1)
    assert len(true_xy) > 20
    assert np.mean(errors_m <= sights["radius"].clip(50).to_numpy()) >= 0.95


def test_top_landmarks_are_distinct_simulated_sights(simulated_city):
    photos, detection = prepare_and_detect(*simulated_city[:2])
    photos = photos.with_columns(detection.labels).filter(pl.col("landmark_rank") < 20)
    sights = photos.group_by("landmark_rank").agg(pl.col("sight").mode().first())["sight"]
    assert sights.drop_nulls().n_unique() == 20


def test_detection_is_independent_of_photo_order(simulated_city):
    destination, photos, _ = simulated_city
    _, expected = prepare_and_detect(destination, photos)
    _, actual = prepare_and_detect(destination, photos.sample(fraction=1, shuffle=True, seed=0))
    assert_frame_equal(actual.landmarks, expected.landmarks, check_exact=True)
    assert actual.labels.equals(expected.labels)


def test_landmark_and_district_counts_match_the_photo_labels(simulated_city):
    photos, detection = prepare_and_detect(*simulated_city[:2])
    photos = photos.with_columns(detection.labels).join(detection.landmarks, on="landmark_rank")
    for key, table in [("landmark_rank", detection.landmarks), ("district", detection.districts)]:
        expected = photos.group_by(key).agg(
            photo_count=pl.len(), photographer_count=pl.n_unique("photographer_index")
        )
        assert_frame_equal(table.select(expected.columns), expected.drop_nulls().sort(key))
        assert table["photographer_count"].min() >= MIN_PHOTOGRAPHERS_PUBLIC


def test_landmarks_are_ranked_and_measured():
    landmarks = detect_from_rows(THREE_CLUSTERS + make_cluster_rows("a", 1) * 10).landmarks
    assert landmarks["photographer_count", "photo_count"].rows() == [(30, 40), (20, 20), (10, 10)]
    assert landmarks["top_share"].to_list() == [11 / 40, 1 / 20, 1 / 10]
    expected_xy = np.array([[0, 0], [600, 0], [0, 900]])
    assert landmarks["x", "y"].to_numpy() == pytest.approx(expected_xy, abs=10)


def test_distinctive_cluster_outranks_a_larger_one_without_terms():
    rows = make_cluster_rows("a", 30) + make_cluster_rows("b", 20, x=900, tags="abbey")
    assert detect_photographer_counts(rows) == [20, 30]


@pytest.mark.parametrize("method", ["field", "meanshift"])
def test_landmark_requires_three_photographers_regardless_of_photo_count(method):
    rows = make_cluster_rows("a", 3) + make_cluster_rows("family", 2, x=3000) * 200
    assert detect_photographer_counts(rows, method=method) == [3]


def test_distant_outlier_changes_no_label():
    detection = detect_from_rows(THREE_CLUSTERS + make_cluster_rows("z", 1, x=2_000_000))
    assert detection.labels.to_list() == [*detect_from_rows(THREE_CLUSTERS).labels, None]


def test_evenly_spaced_clusters_stay_separate():
    rows = [
        row
        for index in range(12)
        for row in make_cluster_rows(f"p{index}-", 6, x=400 * index, spread_m=3)
    ]
    assert detect_photographer_counts(rows) == [6] * 12


def test_configured_sigma_sets_the_cluster_scale():
    rows = make_cluster_rows("a", 20) + make_cluster_rows("b", 10, x=200)
    assert detect_photographer_counts(rows, sigma_m=30) == [20, 10]
    assert detect_photographer_counts(rows, sigma_m=300) == [30]


@pytest.mark.parametrize("method", ["field", "meanshift"])
@pytest.mark.parametrize(
    ("rows", "expected_counts"),
    [
        pytest.param([], [], id="no photo"),
        pytest.param(make_cluster_rows("a", 1), [], id="one photo"),
        pytest.param(make_cluster_rows("a", 1) * 50, [], id="one photographer"),
        pytest.param(make_cluster_rows("a", 5, spread_m=0), [5], id="one coordinate"),
        pytest.param(make_cluster_rows("a", 9, spread_m=50_000), [], id="scattered"),
        pytest.param(make_cluster_rows("a", 5, accuracy=3), [5], id="only coarse geotags"),
    ],
)
def test_degenerate_input_yields_tables_with_the_declared_schemas(rows, expected_counts, method):
    detection = detect_from_rows(rows, method=method)
    assert detection.landmarks["photographer_count"].to_list() == expected_counts
    assert detection.landmarks.schema == LANDMARK_SCHEMA
    assert detection.districts.schema == DISTRICT_SCHEMA
    assert len(detection.labels) == len(rows)


@pytest.mark.parametrize(
    ("merge_targets", "expected_counts", "expected_original_ranks"),
    [
        pytest.param([0, 1, 2], [30, 20, 10], [0, 1, 2], id="identity"),
        pytest.param([-1, 1, 2], [20, 10], [1, 2], id="hidden"),
        pytest.param([2, 1, 2], [40, 20], [2, 1], id="merged"),
        pytest.param([1, 2, 2], [60], [2], id="chain"),
        pytest.param([1, -1, 2], [10], [2], id="merged into a hidden landmark"),
        pytest.param([-1, -1, -1], [], [], id="all hidden"),
    ],
)
def test_merges_rerank_the_landmarks(merge_targets, expected_counts, expected_original_ranks):
    photos, tags = prepare_photos_and_tags(THREE_CLUSTERS)
    detection = apply_landmark_merges(detect_landmarks(photos, tags), photos, merge_targets)
    assert detection.landmarks["photographer_count"].to_list() == expected_counts
    assert detection.landmarks["original_rank"].to_list() == expected_original_ranks
    assert detection.labels.count() == sum(expected_counts)


@pytest.mark.parametrize("lat_decimals", [3, 7], ids=["rounded", "exact"])
def test_a_distant_photographer_who_moves_the_centre_moves_no_peak(lat_decimals):
    def detect_peaks(rows, centre_lat):
        destination = replace(TEST_DESTINATION, lat=centre_lat, is_centre_from_photos=True)
        photos, tags = prepare_photos_and_tags(rows, destination)
        config = LandmarkConfig(sigma_m=60, terms=TermConfig(photos_per_stride=50))
        landmarks = detect_destination_landmarks(photos, tags, destination, config).landmarks
        return np.array(destination.projection.to_degrees(landmarks["x", "y"].to_numpy()))

    rows = make_cluster_rows("m", 50, spread_m=60) + make_cluster_rows("n", 30, 900, spread_m=60)
    rows = [
        row | {"key": row["photographer"], "lat": round(row["lat"], lat_decimals)} for row in rows
    ]
    distant_rows = make_cluster_rows("a", 1, y=4000, key="a")
    expected = detect_peaks(rows, 45.012)
    assert expected.size
    assert detect_peaks(distant_rows + rows, 45.013) == pytest.approx(expected, abs=1e-8)
