from xml.etree import ElementTree

import gpxpy
import icalendar
import numpy as np
import pytest
from flask import get_template_attribute

from tests.helpers.html import fetch_html, fetch_landmarks, select_texts
from wanderlens.views.trip_sketch import Marker, Sketch, separate_markers

PAGE_URL, API_URL = "/destinations/paris/trip", "/api/destinations/paris/trip"


@pytest.fixture(scope="module")
def trip(client):
    return client.get(f"{API_URL}?days=2&date=2027-05-03").json


@pytest.fixture(scope="module")
def query(trip):
    return f"date=2027-05-03&plan={trip['plan']}"


def list_stops(trip):
    return [stop for day in trip["days"] for stop in day["stops"]]


def test_json_has_consecutive_dates_and_paths_that_end_at_stops(trip):
    assert [day["date"] for day in trip["days"]] == ["2027-05-03", "2027-05-04"]
    for stop in list_stops(trip):
        assert "09:00" <= stop["arrive"] < stop["leave"] <= "17:00"
        assert not stop["routed"]
        expected = [] if stop["mode"] == "transfer" else [pytest.approx([stop["lon"], stop["lat"]])]
        assert stop["path"][-1:] == expected


def test_plan_address_ignores_later_selections(client, trip, query):
    first_id, other_id = list_stops(trip)[0]["id"], fetch_landmarks(client, "paris")[15]["id"]
    reopened = client.get(f"{API_URL}?{query}&seen={first_id}&liked={other_id}").json
    assert reopened["days"] == trip["days"]


def test_page_shows_times_estimates_and_unknown_hours(client, trip, query):
    page = fetch_html(client, f"{PAGE_URL}?{query}")
    expected = [f"{stop['arrive']}–{stop['leave']}" for stop in list_stops(trip)]
    assert select_texts(page, ".stop-time") == expected
    assert all(text in page.text for text in ("(estimate)", "Opening hours unknown", "Lunch"))
    assert len(page.select(".trip-day .sketch")) == 2


def test_unknown_hours_are_not_reported_for_open_air_sights(client):
    ids = {sight["place_type"]: sight["id"] for sight in fetch_landmarks(client, "paris")}
    page = fetch_html(client, f"{PAGE_URL}?date=2027-05-03&liked={ids['bridge']},{ids['museum']}")
    bridge, museum = (
        page.select_one(f'.trip-day [data-marker-id="{ids[place_type]}"]').text
        for place_type in ("bridge", "museum")
    )
    assert "unknown" in museum and "unknown" not in bridge


def test_day_summary_separates_its_distances(client):
    page = fetch_html(client, "/destinations/florence/trip?mode=drive&days=1&hours=12")
    assert "by car · " in " ".join(page.select_one(".trip-day h2 + p").text.split())


def test_sketch_explains_distant_stops_once(client):
    markers = [Marker(number, 0j, complex(28 * number), is_outside=True) for number in (1, 2, 3)]
    with client.application.test_request_context():
        render_sketch = get_template_attribute("parts/trip_day.html", "render_sketch")
        assert render_sketch(Sketch([], markers, 100, 90)).count("off the map") == 1


def test_edit_button_moves_stop_without_scripts(client, trip, query):
    page = fetch_html(client, f"{PAGE_URL}?{query}")
    fields = {field["name"]: field["value"] for field in page.select("#trip-edits input")}
    fields["edit"] = page.find("button", string="To day 2")["value"]
    edited_page = fetch_html(client, PAGE_URL, query_string=fields)
    second_day = edited_page.select(".trip-day")[1]
    assert second_day.select(f'[data-marker-id="{list_stops(trip)[0]["id"]}"]')


def test_downloads_hold_stops_and_local_times(client, trip, query):
    gpx, kml, ics = (
        client.get(f"{PAGE_URL}.{name}?{query}").text for name in ("gpx", "kml", "ics")
    )
    stops = list_stops(trip)
    expected = [f"{number}. {stop['name']}" for number, stop in enumerate(stops, 1)]
    document = gpxpy.parse(gpx)
    assert [point.name for route in document.routes for point in route.points] == expected
    drawn_legs = [*stops, *(day["return"] for day in trip["days"])]
    path_count = sum(leg["mode"] == "walk" and leg["metres"] > 0 for leg in drawn_legs)
    assert sum(len(track.segments) for track in document.tracks) == path_count
    assert len(ElementTree.fromstring(kml).findall(".//{*}LineString")) == path_count
    events = icalendar.Calendar.from_ical(ics).events
    assert [event.start.strftime("%H:%M%z") for event in events] == [
        f"{stop['arrive']}+0200" for stop in stops
    ]
    assert all("simulated" in text for text in (gpx, kml, ics))


@pytest.mark.parametrize(
    "bad_query",
    [
        *("days=0", "days=15", "hours=17", "hours=nan", "date=2027-02-30", "date=9999-12-31"),
        *("start_time=25:00", "base=91,0", "base=nan,nan", "base=1,2,3", "base=-48.8,-177.6"),
        *("mode=fly", "pace=x", "plan=a", "plan=" + "_" * 14, "plan=" + "9" * 40, "edit=remove,1"),
        *("plan=_&edit=insert,1,3", "liked=" + ",".join(map(str, range(1001)))),
    ],
    ids=lambda text: text[:24],
)
def test_invalid_parameter_is_refused_with_message(client, bad_query):
    response = client.get(f"{API_URL}?{bad_query}")
    assert (response.status_code, bool(response.json["error"])) == (400, True)


def test_calendar_requires_date(client):
    assert "date" in fetch_html(client, f"{PAGE_URL}.ics?plan=_", expected_status=400).text


def test_printed_numbers_of_coincident_stops_do_not_overlap():
    centres = separate_markers(np.zeros(8, complex))
    assert np.sort(np.abs(centres[:, None] - centres))[:, 1].min() >= 24
