from pipeline.landmarks.trips import extract_trip_stops
from tests.factories.trips import make_trip_photos

SECONDS_PER_HOUR = 3600


def extract_stops(*rows):
    """Extract stops from `rows` of (photographer, landmark rank, timestamp, has_time)."""
    return extract_trip_stops(make_trip_photos(rows), gap_hours=8)


def test_consecutive_photos_at_one_landmark_form_one_stop():
    stops = extract_stops((0, 4, 10, True), (0, 4, 70, True), (0, 2, 500, True), (0, 4, 900, True))
    assert stops.columns == [
        "trip",
        "photographer_index",
        "landmark_rank",
        "arrived",
        "left",
        "photo_count",
    ]
    assert stops.rows() == [(0, 0, 4, 10, 70, 2), (0, 0, 2, 500, 500, 1), (0, 0, 4, 900, 900, 1)]


def test_gap_of_exactly_gap_hours_ends_a_trip_at_the_same_landmark():
    stops = extract_stops(
        (0, 1, 0, True),
        (0, 2, 8 * SECONDS_PER_HOUR - 1, True),
        (0, 2, 16 * SECONDS_PER_HOUR - 1, True),
    )
    assert stops["trip"].to_list() == [0, 0, 1]


def test_photographers_never_share_a_trip():
    assert extract_stops((0, 1, 0, True), (1, 1, 5, True))["trip"].to_list() == [0, 1]


def test_photos_without_location_or_time_of_day_are_ignored():
    assert extract_stops((0, None, 0, True), (0, 1, 0, False), (0, 1, None, False)).is_empty()
    assert extract_stops().is_empty()


def test_stops_are_independent_of_photo_order_with_tied_timestamps():
    rows = [(0, 3, 0, True), (0, 1, 0, True), (1, 2, 9, True), (0, 2, 60, True)]
    assert extract_stops(*rows).equals(extract_stops(*reversed(rows)))


def test_location_column_is_configurable():
    photos = make_trip_photos([(0, 1, 0, True), (0, 2, 5, True)]).with_columns(cell=7)
    stops = extract_trip_stops(photos, 8, location_column="cell")
    assert stops.select("cell", "photo_count").rows() == [(7, 2)]
