import numpy as np
import polars as pl
import pytest

from pipeline.core.errors import UserError
from pipeline.evaluate.landmarks import (
    DetectionScore,
    count_matched_sights,
    find_nearest_destination,
    read_reference_sights,
    score_baselines,
    select_best_settings,
)
from tests.factories.photo_clusters import make_cluster_rows, prepare_photos_and_tags


def test_matching_is_one_to_one_and_maximum():
    sights = np.array([[0, 0], [150, 0], [5000, 0], [9000, 0]])
    # A greedy matching would give the first landmark the only sight that the second can reach.
    ranked_xy = np.array([[60, 0], [-50, 0], [0, 10], [9101, 0], *[[0, 7000]] * 16, [5000, 99]])
    assert count_matched_sights(ranked_xy, sights) == (2, 3)


def test_every_baseline_recovers_well_separated_sights():
    photos, _ = prepare_photos_and_tags(
        make_cluster_rows("a", 50, spread_m=3) + make_cluster_rows("b", 45, x=900, spread_m=3)
    )
    best_scores = select_best_settings(
        list(score_baselines(photos, np.array([[0, 0], [900, 0], [0, 900]])))
    )
    assert {score.method: score.match_counts for score in best_scores} == dict.fromkeys(
        ["MeanShift", "DBSCAN", "HDBSCAN"], (2, 2)
    )


def test_best_setting_is_selected_per_rank_cutoff():
    scores = [
        DetectionScore("m", "a", (5, 6)),
        DetectionScore("m", "b", (4, 9)),
        DetectionScore("m", "c", (4, 6)),
    ]
    assert select_best_settings(scores) == scores[:2]


def test_destination_nearest_to_most_sights_is_selected():
    sights = pl.DataFrame({"lat": [45.0, 45.1, 48.0], "lon": [5.0, 5.0, 2.0]})
    assert find_nearest_destination(sights, {"north": (48, 2), "south": (45, 5)}) == "south"
    with pytest.raises(UserError, match="No sight is within 50 km"):
        find_nearest_destination(sights, {"far": (0, 0)})


@pytest.mark.parametrize("text", ["", "name\nAbbey\n", "lat,lon\nnorth,east\n"])
def test_file_without_numeric_coordinates_is_rejected(tmp_path, text):
    (path := tmp_path / "sights.csv").write_text(text, encoding="utf-8")
    with pytest.raises(UserError, match="lat and lon"):
        read_reference_sights(path)
