"""A worked example of each switch of the paper preset. docs/papers.md quotes the values."""

import pkgutil
import re
from dataclasses import replace
from math import log
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import wanderlens
from pipeline.build_settings import BuildSettings
from pipeline.core.arrays import to_int_array
from pipeline.datafield.config import RandomSigmaSearchConfig
from pipeline.datafield.entropy import compute_entropy, compute_random_sample_entropy_curve
from pipeline.landmarks.clustering import compute_weighted_points
from pipeline.landmarks.detection import detect_landmarks
from pipeline.recommend.trajectories import build_trajectory_index
from pipeline.recommend.user_knn import UserKnnModel, UserSimilarities, build_neighbor_index
from pipeline.similarity import build_destination_profile
from pipeline.tags.summary import rank_landmark_tags
from pipeline.tags.topics import TagOccurrences, compute_edge_weights
from tests.factories.interactions import make_interactions
from tests.factories.photo_clusters import (
    TEST_DESTINATION,
    make_cluster_rows,
    prepare_photos_and_tags,
)


def make_config(preset, **settings):
    return BuildSettings(preset=preset, **settings).to_config()


def count_photographers(rows, preset, **settings):
    """Return the photographer count of each landmark that is detected in `rows`."""
    config = make_config(preset, **settings).landmarks
    landmarks = detect_landmarks(*prepare_photos_and_tags(rows), config).landmarks
    return landmarks["photographer_count"].to_list()


def rank_tags(rows, preset):
    """Return the `LandmarkTags` of `rows`, which are clustered with σ = 30 m."""
    photos, tags = prepare_photos_and_tags(rows)
    config = make_config(preset, sigma=30)
    detection = detect_landmarks(photos, tags, config.landmarks)
    photos = photos.with_columns(landmark_rank=detection.labels)
    return rank_landmark_tags(photos, tags, detection.landmarks, {}, config.tags)


def list_sampled_tags(rows, preset, **settings):
    """Return the photo count of each tag in the Random dataset of `rows`."""
    photos, tags = prepare_photos_and_tags(rows)
    config = make_config(preset, **settings).similarity
    profile = build_destination_profile(photos, tags, TEST_DESTINATION, config=config)
    return dict(profile.filter(section="random").select("key", "photo_count").rows())


@pytest.mark.parametrize(("preset", "expected_mass"), [("default", 1), ("paper", 10)])
def test_mass_of_ten_photos_by_one_photographer(preset, expected_mass):
    rows = make_cluster_rows("a", 1, x=30, y=30, spread_m=1) * 10
    points = compute_weighted_points(*prepare_photos_and_tags(rows), make_config(preset).landmarks)
    assert points.weights.sum() == pytest.approx(expected_mass)


def test_sigma_minimizes_eq_5_on_a_random_sample():
    rng = np.random.default_rng(1)
    points = np.vstack([rng.normal(0, 40, (300, 2)), rng.uniform(-2000, 2000, (300, 2))])
    config = RandomSigmaSearchConfig(sample_share=0.25, min_sample_size=1)
    curve = compute_random_sample_entropy_curve(points, config)
    sample = np.random.default_rng(config.seed).permutation(points)[:150]
    squared_distances = np.square(sample[:, None] - sample).sum(axis=2)
    expected = [
        compute_entropy(np.exp(-squared_distances / sigma**2).sum(axis=1)) for sigma in curve.sigmas
    ]
    assert curve.entropies == pytest.approx(expected, abs=0.02)
    assert curve.best_sigma == curve.sigmas[np.argmin(expected)] == pytest.approx(80)


@pytest.mark.parametrize(("x", "y", "expected"), [(0, 140, [20]), (140, 0, [10, 10])])
def test_sigma_in_degrees_reaches_less_far_in_longitude(x, y, expected):
    # At 45° N, 0.001° is 111 m by 79 m. Two equal maxima unite within √2 σ.
    rows = make_cluster_rows("a", 10, spread_m=2) + make_cluster_rows("b", 10, x, y, spread_m=2)
    assert count_photographers(rows, "paper", sigma_degrees=0.001) == expected


@pytest.mark.parametrize(("xi", "expected"), [(None, [12, 4]), (5, [12])])
def test_xi_drops_lower_maxima(xi, expected):
    rows = make_cluster_rows("a", 12) + make_cluster_rows("b", 4, x=1000)
    assert count_photographers(rows, "paper", sigma=40, xi=xi) == expected


@pytest.mark.parametrize(("preset", "expected"), [("default", [30]), ("paper", [20, 10])])
def test_clusters_with_one_subject_are_merged_by_default_only(preset, expected):
    rows = make_cluster_rows("a", 20, tags="zwinger") + make_cluster_rows(
        "b", 10, 140, tags="zwinger"
    )
    rows += make_cluster_rows("c", 40, x=5000, tags="harbour")
    assert count_photographers(rows, preset, sigma=30) == [40, *expected]


@pytest.mark.parametrize(("preset", "expected"), [("default", [12]), ("paper", [12, 5])])
def test_city_level_geotags_are_dropped_by_default_only(preset, expected):
    rows = make_cluster_rows("a", 12, accuracy=16) + make_cluster_rows("b", 5, 900, accuracy=10)
    assert count_photographers(rows, preset, sigma=30) == expected


def test_home_of_two_photographers_is_no_landmark():
    rows = make_cluster_rows("a", 3) + make_cluster_rows("b", 2, x=1000) * 100
    assert count_photographers(rows, "paper", sigma=30) == [3]


@pytest.mark.parametrize(
    ("preset", "expected"), [("default", [log(3), log(3 / 2)]), ("paper", [log(2), 0])]
)
def test_eq_7_of_tags_at_one_and_at_both_of_two_landmarks(preset, expected):
    rows = make_cluster_rows("a", 6, tags="river,tower") + make_cluster_rows(
        "b", 4, 900, tags="river"
    )
    scores = rank_tags(rows, preset).scores.filter(landmark_rank=0)
    assert scores["idf"].to_list() == pytest.approx(expected)


@pytest.mark.parametrize(("preset", "expected_weight"), [("default", 2 / 4), ("paper", 6 / 8)])
def test_topic_edge_counts_photographers_or_photos(preset, expected_weight):
    # Two photographers put both tags on three photos each, and two others use only "tower".
    rows = make_cluster_rows("a", 2, tags="clock,tower") * 3 + make_cluster_rows(
        "b", 2, tags="tower"
    )
    landmark_tags = rank_tags(rows, preset)
    top_tags = landmark_tags.top_tags
    occurrences = TagOccurrences.from_usage(landmark_tags.usage, top_tags)
    config = make_config(preset).tags
    weights = compute_edge_weights(occurrences, to_int_array(top_tags["tag_rank"]), config)
    clock, tower = map(top_tags["key"].index_of, ["clock", "tower"])
    assert weights[clock, tower] == expected_weight


def test_tag_of_one_photographer_is_not_shown():
    rows = make_cluster_rows("a", 4, tags="tower") + make_cluster_rows("b", 1, tags="myflat") * 50
    assert rank_tags(rows, "paper").top_tags["key"].to_list() == ["tower"]


@pytest.mark.parametrize(
    ("preset", "expected"), [("default", 0), ("paper", 2 * 2 / (2 * 6) * 2 / 6**1.5)]
)
def test_pattern_with_a_gap_and_support_2(preset, expected):
    # 0→3 is in two trips: M (M − 1) × occurrences / (support × visits) × cosine / (N₁ N₂).
    train = make_interactions([[0, 1, 3], [0, 2, 3], [3, 0]], 4)
    patterns = make_config(preset).recommend.user_knn.patterns
    index = build_trajectory_index(train, "landmark_rank", patterns)
    assert len(index.pattern_hashes) == bool(expected)
    similarity = index.compute_similarity(make_interactions([[0, 3]], 4))[0]
    assert similarity == pytest.approx([expected, expected, 0])


@pytest.mark.parametrize(("max_occurrences", "expected_count"), [(100, 9), (1, 4)])
def test_prefixspan_counts_a_pattern_once_per_trip(max_occurrences, expected_count):
    # The subsequences of 0101 are 00, 01, 10, 11, then 001, 010, 011, 101, and 0101.
    patterns = make_config("paper").recommend.user_knn.patterns
    patterns = replace(patterns, max_occurrences=max_occurrences)
    index = build_trajectory_index(
        make_interactions([[0, 1, 0, 1]] * 2, 2), "point_index", patterns
    )
    assert index.occurrence_counts.toarray().tolist() == [[1, 1]] * expected_count


@pytest.mark.parametrize(("preset", "expected"), [("default", 1), ("paper", 0.1013)])
def test_eq_16_with_and_without_scaling(preset, expected):
    config = make_config(preset).recommend.user_knn
    model = UserKnnModel(build_neighbor_index(make_interactions([[0]], 1), config.patterns), config)
    similarities = UserSimilarities(*np.reshape([0.5, 0.5, 0.001, 0.002], (4, 1, 1)))
    assert model.fuse_similarities(similarities).item() == pytest.approx(expected)


@pytest.mark.parametrize(
    ("preset", "expected"), [("default", {"canongate", "doge", "museum"}), ("paper", {"museum"})]
)
def test_substring_blacklist(preset, expected):
    rows = make_cluster_rows("a", 3, tags="canon,canongate,doge,museum")
    assert list_sampled_tags(rows, preset).keys() == expected


@pytest.mark.parametrize(("sample_size", "expected_count"), [(3000, 200), (30, 30)])
def test_sample_size_takes_ten_photos_a_day(sample_size, expected_count):
    rows = [{"tags": "tower", "taken": index // 20 * 86_400} for index in range(200)]
    assert list_sampled_tags(rows, "paper", sample_size=sample_size) == {"tower": expected_count}


@pytest.mark.parametrize(("preset", "expected"), [("default", []), ("paper", ["clock"])])
def test_tag_of_2_of_40_photographers(preset, expected):
    rows = make_cluster_rows("a", 38) + make_cluster_rows("b", 2, tags="clock")
    assert rank_tags(rows, preset).top_tags["key"].to_list() == expected


@pytest.mark.parametrize(("preset", "expected_role"), [("default", "spot"), ("paper", "sight")])
def test_role_of_an_unnamed_cluster(preset, expected_role):
    rows = make_cluster_rows("a", 12, title="Zorn Castle") + make_cluster_rows("c", 5, x=-300)
    rows += make_cluster_rows("b", 8, x=700, title="Quimby Bridge")
    guide = wanderlens.build_guide(pl.DataFrame(rows), preset=preset, sigma=30, progress=False)
    assert guide.landmarks["role"].to_list() == ["sight", "sight", expected_role]


def test_functions_that_the_docs_name_exist():
    manual = (Path(__file__).parents[2] / "docs" / "papers.md").read_text(encoding="utf-8")
    names = re.findall(r"`((?!guide)[a-z]+\.[a-z_]+\.[\w.]+)`", manual)
    assert len(names) > 20
    assert all(callable(pkgutil.resolve_name(f"pipeline.{name}")) for name in names)
