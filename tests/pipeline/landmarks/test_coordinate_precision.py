import polars as pl
import pytest
from scipy.stats import kstest, uniform

from pipeline.core.overrides import TagOverrides
from pipeline.core.photo_schema import MIN_PHOTOGRAPHERS_PUBLIC
from pipeline.evaluate.trip_benchmarks import load_benchmark_city
from pipeline.landmarks.config import PrecisionConfig
from pipeline.landmarks.coordinate_precision import jitter_rounded_coordinates
from pipeline.landmarks.detection import detect_landmarks
from pipeline.tags.vocabulary import build_tags
from tests.factories.photo_clusters import (
    TEST_DESTINATION,
    detect_photographer_counts,
    make_cluster_rows,
    prepare_photos_and_tags,
)


def round_coordinates(rows, *axes):
    return [row | {axis: round(row[axis], 3) for axis in axes} for row in rows]


def test_exact_coordinates_are_not_jittered():
    photos, _ = prepare_photos_and_tags(make_cluster_rows("a", 200, spread_m=300))
    assert jitter_rounded_coordinates(photos, PrecisionConfig()) is None


def test_rounded_latitudes_are_jittered_uniformly_over_one_step():
    rows = round_coordinates(make_cluster_rows("a", 200, spread_m=300), "lat")
    photos, _ = prepare_photos_and_tags(rows)
    dx, dy = (jitter_rounded_coordinates(photos, PrecisionConfig()) - photos["x", "y"].to_numpy()).T
    assert not dx.any()
    assert kstest(dy, uniform(-55.6, 111.2).cdf).pvalue > 0.05


@pytest.mark.parametrize("axes", [["lat"], ["lat", "lon"]])
def test_rounding_does_not_split_a_wide_cluster(axes):
    rows = round_coordinates(make_cluster_rows("a", 400, spread_m=100), *axes)
    assert detect_photographer_counts(rows, sigma_m=80)[0] > 350


def test_snapped_coordinates_become_landmarks_regardless_of_distance_and_tags():
    counts_by_x = {0: 12, 15: 11, 900: 10, 930: 3, 2000: 2}
    rows = [
        row | {"tags": f"album{index}"}
        for x, count in counts_by_x.items()
        for index, row in enumerate(make_cluster_rows(f"p{x}-", count, x=x, spread_m=0))
    ]
    assert detect_photographer_counts(rows) == [12, 11, 10, 3]


def test_snapping_is_detected_on_round_coordinates():
    rows = [{"lat": 45 + index // 6 * 0.002, "lon": 5 + index % 6 * 0.003} for index in range(30)]
    assert detect_photographer_counts(rows * 3) == [3] * 30


@pytest.mark.parametrize("city_code", ["Melb", "Osak"])
def test_detection_reproduces_the_places_of_the_trip_benchmark(shared_data_directory, city_code):
    city = load_benchmark_city(shared_data_directory / "visits", city_code)
    tags = build_tags(city.photos, TEST_DESTINATION, TagOverrides())
    landmarks = detect_landmarks(city.photos, tags).landmarks
    expected = city.landmarks.filter(pl.col("photographer_count") >= MIN_PHOTOGRAPHERS_PUBLIC)
    columns = ["x", "y", "photo_count", "photographer_count"]
    assert sorted(landmarks[columns].rows()) == sorted(expected[columns].rows())
