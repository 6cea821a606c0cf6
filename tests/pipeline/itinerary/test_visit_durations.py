import polars as pl
import pytest

from pipeline.core.overrides import LandmarkOverrides
from pipeline.itinerary.visit_durations import estimate_visit_durations

STOP_COLUMNS = "landmark_rank", "photographer_index", "arrived", "left", "photo_count"


def make_stops(span_minutes, photographers=range(40), photo_count=99):
    return [(0, index, 0, int(span_minutes * 60), photo_count) for index in photographers]


def estimate_duration(typical_minutes, stops=(), photographer_count=0, **override):
    landmarks = pl.DataFrame(
        {"id": 7, "visit_minutes": typical_minutes, "photographer_count": photographer_count}
    )
    table = pl.DataFrame(stops, dict.fromkeys(STOP_COLUMNS, pl.Int64), orient="row")
    return estimate_visit_durations(landmarks, table, {7: LandmarkOverrides(**override)}).row(0)


@pytest.mark.parametrize(
    "stops",
    [
        [],
        make_stops(40, photographers=range(4)),
        make_stops(40, photographers=[0] * 40),
        make_stops(0.5),
        make_stops(40, photo_count=2),
    ],
    ids=["no times", "few photographers", "one photographer", "bursts", "two photos"],
)
def test_duration_is_typical_without_evidence(stops):
    assert estimate_duration(20, stops) == (20, "type")


def test_top_sight_takes_longer_than_its_type():
    assert estimate_duration(60, photographer_count=500) == (105, "type")


def test_photos_move_duration_by_weight_of_evidence():
    assert estimate_duration(20, make_stops(35, range(5))) == (25, "photos")
    assert estimate_duration(20, make_stops(35, range(200))) == (35, "photos")
    assert estimate_duration(20, make_stops(5)) == (15, "photos")


def test_photos_neither_shorten_museum_nor_make_street_an_afternoon():
    assert estimate_duration(90, make_stops(10)) == (90, "type")
    assert estimate_duration(15, make_stops(80)) == (25, "photos")


def test_curator_overrides_type_and_photos():
    assert estimate_duration(20, make_stops(35), stay_minutes=240) == (240, "curator")
