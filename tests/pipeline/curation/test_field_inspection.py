import numpy as np
import polars as pl
import pytest

from pipeline.curation.field_inspection import compare_with_mean_shift, inspect_field
from pipeline.landmarks.config import LandmarkConfig
from tests.factories.photo_clusters import (
    detect_from_rows,
    make_cluster_rows,
    prepare_photos_and_tags,
)


def test_contours_of_a_point_mass_are_the_circles_of_its_gaussian():
    photos, tags = prepare_photos_and_tags(make_cluster_rows("a", 30, spread_m=0.1))
    contours = inspect_field(photos, tags, LandmarkConfig(sigma_m=40)).contours
    assert contours[0].level == pytest.approx(3)
    for contour in contours[:4]:
        [line] = contour.lines
        expected_radius_m = 40 * np.sqrt(np.log(30 / contour.level))
        assert np.hypot(*line.T) == pytest.approx(expected_radius_m, abs=4)


def test_inspection_selects_the_same_sigma_as_detection():
    rows = make_cluster_rows("a", 30, spread_m=60) + make_cluster_rows("b", 10, x=500)
    field = inspect_field(*prepare_photos_and_tags(rows))
    assert field.sigma_m == field.entropy_curve.best_sigma == detect_from_rows(rows).sigma_m


def test_field_below_the_privacy_threshold_has_no_contours():
    assert inspect_field(*prepare_photos_and_tags(make_cluster_rows("a", 2))).contours == []


def test_baseline_landmarks_are_matched_by_their_photos():
    rows = make_cluster_rows("a", 9) + make_cluster_rows("b", 7, x=900)
    photos, tags = prepare_photos_and_tags(rows + make_cluster_rows("c", 5, y=900))
    photos = photos.with_columns(landmark_rank=pl.Series([0] * 16 + [None] * 5, dtype=pl.UInt32))
    baseline = compare_with_mean_shift(photos, tags)
    assert baseline["matched_rank", "is_fragment"].rows() == [(0, False), (0, True), (None, False)]
