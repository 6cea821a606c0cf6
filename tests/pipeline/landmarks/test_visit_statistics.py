import polars as pl
import pytest

from pipeline.landmarks.visit_statistics import compute_visit_statistics
from tests.factories.photos import to_epoch_seconds


def compute_statistics(rows, has_time=True):
    """Compute statistics from `rows` of (landmark rank, photographer, date and time)."""
    rows = [
        (rank, photographer, taken and to_epoch_seconds(taken), has_time)
        for rank, photographer, taken in rows
    ]
    schema = {
        "landmark_rank": pl.UInt32,
        "photographer_index": pl.UInt32,
        "taken": pl.Int64,
        "has_time": pl.Boolean,
    }
    return compute_visit_statistics(pl.DataFrame(rows, schema, orient="row"))


def make_visits(rank, photographers, taken):
    return [(rank, photographer, taken) for photographer in photographers]


def make_year_round_visits(rank, photographers):
    return [
        (rank, index, f"2015-{index % 12 + 1:02}-{index % 27 + 2:02} 12:00")
        for index in photographers
    ]


def detect_event(rows):
    """Return the event columns of landmark 1, against a year-round background at landmark 0."""
    table = compute_statistics(make_year_round_visits(0, range(100, 160)) + rows).landmarks
    assert not table["is_event"][0]
    return table.select("is_event", "is_yearly", "event_start", "event_end").row(1)


def test_months_and_hours_count_distinct_photographers():
    album = make_visits(0, [0] * 50, "2015-03-07 09:10")
    statistics = compute_statistics(
        album + make_visits(0, [1, 2], "2016-07-02 21:30") + [(None, 3, "2016-12-24 09:00")]
    )
    landmark = statistics.landmarks.row(0, named=True)
    assert landmark["months"] == [0, 0, 1, 0, 0, 0, 2, 0, 0, 0, 0, 0]
    assert {hour: count for hour, count in enumerate(landmark["hours"]) if count} == {9: 1, 21: 2}
    assert (statistics.destination["months"][11], statistics.destination["hours"][9]) == (1, 2)


@pytest.mark.parametrize(("time", "has_time"), [("10:00", False), ("00:00", True)])
def test_date_without_time_counts_for_months_only(time, has_time):
    statistics = compute_statistics(
        make_visits(0, range(3), f"2015-03-07 {time}"), has_time
    ).destination
    assert (sum(statistics["months"]), sum(statistics["hours"])) == (3, 0)


@pytest.mark.parametrize("taken", [None, "1970-01-02", "2012-01-01", "2099-05-05"])
def test_counts_are_suppressed_below_three_plausibly_dated_photographers(taken):
    statistics = compute_statistics(
        make_visits(0, [0, 1], "2015-03-07 10:00") + make_visits(0, [2], taken)
    ).landmarks
    assert statistics.select("months", "hours", "local_share").row(0) == ([0] * 12, [0] * 24, None)


def test_undated_unassigned_photos_yield_empty_statistics():
    statistics = compute_statistics(make_visits(None, range(3), None))
    assert statistics.landmarks.is_empty()
    assert statistics.destination["best_months"] == []


def test_local_has_photos_spanning_thirty_days_in_the_destination():
    elsewhere = [(None, 0, "2015-03-31 10:00"), (None, 1, "2015-03-30 10:00")]
    statistics = compute_statistics(make_visits(0, range(4), "2015-03-01 10:00") + elsewhere)
    assert statistics.landmarks["local_share"].to_list() == [0.25]


def test_best_months_require_a_peak_and_enough_photographers():
    summer = make_visits(0, range(24, 34), "2015-08-09") + make_visits(
        0, range(34, 40), "2015-06-09"
    )
    rows = (
        make_year_round_visits(0, range(24))
        + summer
        + make_year_round_visits(1, range(48))
        + make_visits(2, range(9), "2015-08-09")
    )
    assert compute_statistics(rows).landmarks["best_months"].to_list() == [[6, 8], [], []]


def test_visits_concentrated_in_one_week_are_an_event():
    rows = make_visits(1, range(4), "2014-05-10") + make_visits(1, range(4, 8), "2014-05-12")
    assert detect_event(rows) == (True, False, "2014-05-10", "2014-05-12")


def test_yearly_event_across_new_year_reports_its_latest_dates():
    days = ["2013-12-31", "2015-12-30", "2016-01-02"]
    rows = [
        row
        for index, day in enumerate(days)
        for row in make_visits(1, range(3 * index, 3 * index + 3), day)
    ]
    assert detect_event(rows) == (True, True, "2015-12-30", "2016-01-02")


@pytest.mark.parametrize(
    "rows",
    [
        pytest.param(make_visits(1, range(3), "2014-05-10"), id="too few photographers"),
        pytest.param(
            make_visits(1, range(9), "2014-05-10") + make_year_round_visits(1, range(20, 29)),
            id="half in one week",
        ),
        pytest.param(
            make_visits(1, [0] * 99, "2014-05-10") + make_year_round_visits(1, range(1, 6)),
            id="one photographer",
        ),
    ],
)
def test_weak_temporal_concentration_is_not_an_event(rows):
    assert detect_event(rows) == (False, False, None, None)


def test_collection_that_covers_one_week_has_no_events():
    rows = make_visits(0, range(20), "2014-05-10") + make_visits(1, range(20, 40), "2014-05-13")
    assert not compute_statistics(rows).landmarks["is_event"].any()
