import numpy as np
import polars as pl
import pytest

from pipeline.core.geo import LocalProjection, compute_cell_ids
from pipeline.core.landmark_ids import decode_position_id
from pipeline.core.overrides import LandmarkOverrides
from pipeline.landmarks.config import IdMatchingConfig
from pipeline.landmarks.id_matching import ANCHOR_SCHEMA, assign_landmark_ids, resolve_merge_targets

PROJECTION = LocalProjection(45.00505, 5.00505)
CELL = int(compute_cell_ids(45.005, 5.005))


def assign_ids(peak_xs, photo_rows, anchor_xs, anchor_radius_m=10.0, anchor_count=5):
    """Assign ids on the x axis, and return them with the rank to which each anchor leads.

    `photo_rows` are (x, landmark rank), each by another photographer. `anchor_xs` maps ids to x.
    """
    landmarks = pl.DataFrame({"x": peak_xs, "y": 0.0, "radius": 10.0, "photographer_count": 5})
    photos = pl.DataFrame(photo_rows, {"x": pl.Float64, "landmark_rank": pl.UInt32}, orient="row")
    photos = photos.with_columns(y=0.0, cell=CELL).with_row_index("photographer_index")
    anchor_rows = [
        (landmark_id, CELL, float(lat), float(lon), anchor_radius_m, anchor_count)
        for landmark_id, x in anchor_xs.items()
        for lat, lon in [PROJECTION.to_degrees(np.array([x, 0]))]
    ]
    anchors = pl.DataFrame(anchor_rows, ANCHOR_SCHEMA, orient="row")
    clusters, ranks = assign_landmark_ids(
        landmarks, photos, anchors, PROJECTION, IdMatchingConfig()
    )
    return clusters["id"].to_list(), ranks.to_list()


def test_stationary_peak_keeps_its_id_despite_a_larger_neighbor():
    ids, _ = assign_ids([10.0, 90.0], [(0, 0)] * 3 + [(20, 1)] * 9, {7: 0})
    assert ids[0] == 7


@pytest.mark.parametrize(
    ("anchor_radius_m", "anchor_count", "expected_rank"),
    [
        pytest.param(90.0, 12, 1, id="split"),
        pytest.param(90.0, 5, 0, id="same size"),
        pytest.param(30.0, 12, 0, id="neighbor outside the radius"),
    ],
)
def test_id_follows_the_major_part_of_a_split(anchor_radius_m, anchor_count, expected_rank):
    photo_rows = [(0, 0)] * 3 + [(50, 1)] * 9
    ids, _ = assign_ids([0.0, 70.0], photo_rows, {7: 0}, anchor_radius_m, anchor_count)
    assert ids[expected_rank] == 7


def test_moved_id_ignores_the_fringe_of_a_distant_landmark():
    ids, _ = assign_ids([-20.0, 120.0], [(-20, 0)] * 4 + [(55, 1)] * 6, {7: 0})
    assert ids[0] == 7


def test_moved_id_matches_by_photographers_rather_than_by_nearest_peak():
    photo_rows = [(-20, 0)] * 3 + [(10, 1)] * 4 + [(0, None)] * 9
    ids, _ = assign_ids([-40.0, 80.0], photo_rows, {7: 0})
    assert ids[1] == 7


def test_id_with_fewer_than_two_photographers_in_its_radius_is_unmatched():
    _, ranks = assign_ids([80.0], [(20, 0), (80, 0), (80, 0)], {7: 0, 8: 900})
    assert ranks == [None, None]


def test_the_oldest_anchor_supplies_the_id_and_the_others_redirect():
    assert assign_ids([0.0], [(0, 0)] * 3, {2: 25, 1: 0, 3: -25}) == ([2], [0, 0, 0])


def test_an_id_redirects_to_a_distant_peak_but_does_not_move_to_it():
    [landmark_id], ranks = assign_ids([200.0], [(0, 0)] * 3, {7: 0})
    assert ranks == [0]
    assert PROJECTION.to_metres(*decode_position_id(landmark_id)) == pytest.approx([200, 0], abs=6)


def test_peaks_in_one_grid_step_get_different_ids():
    ids, _ = assign_ids([0.0, 0.5], [(0, 0), (0.5, 1)], {})
    assert ids[1] == ids[0] + 1


def test_a_peak_outside_the_photos_cells_gets_an_id_inside_them():
    [landmark_id], _ = assign_ids([400.0], [(380, 0)], {})
    assert compute_cell_ids(*decode_position_id(landmark_id)) == CELL


@pytest.mark.parametrize(
    ("merges", "expected_targets"),
    [
        pytest.param({1: 2, 2: 3}, [2, 2, 2, 3], id="chain"),
        pytest.param({2: 3, 1: 2}, [2, 2, 2, 3], id="chain in reverse order"),
        pytest.param({1: 2, 2: 1}, [1, 1, 2, 3], id="cycle"),
        pytest.param({1: 9}, [0, 1, 2, 3], id="unknown target"),
    ],
)
def test_merges_resolve_to_their_final_targets(merges, expected_targets):
    overrides = {source: LandmarkOverrides(merged_into=target) for source, target in merges.items()}
    assert resolve_merge_targets([1, 2, 3, 4], overrides) == expected_targets


def test_hiding_a_landmark_hides_those_merged_into_it():
    overrides = {1: LandmarkOverrides(merged_into=2), 2: LandmarkOverrides(hidden=True)}
    assert resolve_merge_targets([1, 2, 3], overrides) == [-1, -1, 2]
