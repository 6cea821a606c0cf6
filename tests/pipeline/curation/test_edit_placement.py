import numpy as np
import polars as pl
import pytest

from pipeline.core.geo import LocalProjection
from pipeline.curation.edit_placement import place_edits
from pipeline.curation.edits import Edit, EditAction, EditTarget, PlacementConflict
from pipeline.landmarks.config import IdMatchingConfig

PROJECTION = LocalProjection(45, 5)
HIDE, RENAME = EditAction.HIDE_LANDMARK, EditAction.RENAME_LANDMARK


def make_edit(action, name, x=0, target_id=99):
    """Return an edit of a landmark at `x` that had 10 photographers and the generated `name`."""
    lat, lon = map(float, PROJECTION.to_degrees(np.array([x, 0])))
    target = EditTarget(target_id, target_id, 0, lat, lon, 30.0, 10, name)
    return Edit(action, "town", target_id, value="Curated Name", targets=(target,))


def compute_placements(edits, landmark_rows):
    """Place `edits` on landmarks (name, x, photographer count), whose ids are 1, 2 and so on."""
    schema = {"name": pl.String, "x": pl.Float64, "photographer_count": pl.Int64}
    landmarks = pl.DataFrame(landmark_rows, schema, orient="row").with_row_index("landmark_rank")
    landmarks = landmarks.with_columns(y=0.0, id=pl.col("landmark_rank") + 1)
    photos = landmarks.select(pl.all().repeat_by("photographer_count").explode(empty_as_null=False))
    photos = photos.with_row_index("photographer_index")
    names = landmarks["name"].to_list
    return place_edits(edits, landmarks, photos, names, PROJECTION, IdMatchingConfig())


@pytest.mark.parametrize(
    ("action", "old_name", "landmark_rows", "expected"),
    [
        pytest.param(HIDE, "", [("", 25, 20)], 1, id="growth"),
        pytest.param(RENAME, "Mill", [("Old Mill", 50, 90)], 1, id="much larger, same name"),
        pytest.param(RENAME, "", [("Curated Name", 0, 20)], 1, id="the curator's name"),
        pytest.param(RENAME, "Mill", [("Tower", 0, 10)], 1, id="only the name changed"),
        pytest.param(RENAME, "Mill", [("Bridge", 5, 6), ("Mill", 50, 14)], 2, id="split"),
        pytest.param(RENAME, None, [("Mill", 20, 20)], 1, id="no recorded name"),
        pytest.param(HIDE, "Mill", [("Mill", 0, 90)], PlacementConflict.SIZE, id="much larger"),
        pytest.param(HIDE, "", [("Old Town", 20, 20)], PlacementConflict.NAME, id="named"),
        pytest.param(
            RENAME, "Church of St George", [("St George Bridge", 20, 15)], PlacementConflict.NAME
        ),
        pytest.param(HIDE, "", [("", 55, 15)], PlacementConflict.POSITION, id="moved"),
        pytest.param(
            HIDE, "", [("", 0, 4), ("", 50, 9)], PlacementConflict.POSITION, id="lesser part"
        ),
        pytest.param(HIDE, "", [("", 200, 10)], PlacementConflict.MISSING, id="gone"),
        pytest.param(RENAME, "", [("", 700, 10)], PlacementConflict.MISSING, id="gone, isolated"),
    ],
)
def test_an_edit_is_placed_or_has_a_conflict(action, old_name, landmark_rows, expected):
    [placement] = compute_placements([make_edit(action, old_name)], landmark_rows)
    assert (placement.conflict or placement.landmark_id) == expected
    assert (1 in placement.candidate_ids) == bool(placement.conflict)


def test_only_the_nearer_of_two_merged_landmarks_keeps_its_rename():
    edits = [make_edit(RENAME, "", 5, target_id=7), make_edit(RENAME, "", 35, target_id=8)]
    nearer, farther = compute_placements(edits, [("", 0, 20)])
    assert (nearer.landmark_id, farther.landmark_id, farther.candidate_ids) == (1, None, (1,))
