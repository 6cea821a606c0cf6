from xml.etree import ElementTree

import gpxpy
import numpy as np

from pipeline.routing.network import StreetNetwork
from tests.helpers.html import create_test_client, fetch_html, select_texts


def download_walk(client, page, extension):
    return client.get(page.select_one(f'[href*=".{extension}"]')["href"])


def parse_gpx_stop_names(response):
    return [point.name for point in gpxpy.parse(response.text).routes[0].points]


def format_numbered_stops(page):
    names = select_texts(page, ".landmark-list h3 a")
    return [f"{number}. {name}" for number, name in enumerate(names, 1)]


def test_gpx_and_kml_contain_stops_shown_on_page(client):
    page = fetch_html(client, "/destinations/paris/walk?stops=4")
    expected = format_numbered_stops(page)
    gpx, kml = download_walk(client, page, "gpx"), download_walk(client, page, "kml")
    assert parse_gpx_stop_names(gpx) == expected
    assert set(expected) <= {element.text for element in ElementTree.fromstring(kml.data).iter()}
    assert "simulated" in gpx.headers["Content-Disposition"]


def test_released_second_day_link_repeats_no_stop(client):
    first_page = fetch_html(client, "/destinations/paris/walk?stops=3")
    done_ids = ",".join(row["data-marker-id"] for row in first_page.select(".landmark-row"))
    second_page = fetch_html(client, f"/destinations/paris/walk?stops=3&day=2&done={done_ids}")
    names = select_texts(first_page, ".landmark-list h3 a") + select_texts(
        second_page, ".landmark-list h3 a"
    )
    assert len(set(names)) == 6
    gpx = download_walk(client, second_page, "gpx")
    assert parse_gpx_stop_names(gpx) == format_numbered_stops(second_page)
    assert "day-2" in gpx.headers["Content-Disposition"]


def test_infeasible_request_shows_error_and_form(client):
    page = fetch_html(client, "/destinations/paris/walk?stops=40", expected_status=400)
    assert page.select_one("[role=alert]").text
    assert page.select("form select")


def test_estimates_are_attributed_to_missing_paths_only_where_streets_exist(
    client, street_directory, monkeypatch
):
    explanation = "Our map lacks some of the paths"
    street_client, url = create_test_client(street_directory), "/destinations/nantes/walk"
    assert explanation not in fetch_html(client, "/destinations/paris/walk").text
    assert explanation not in fetch_html(street_client, url).text

    def compute_unreachable_weights(network, origins, targets, max_minutes):
        return np.full((len(origins), len(targets)), np.inf)

    monkeypatch.setattr(StreetNetwork, "compute_weights", compute_unreachable_weights)
    assert explanation in fetch_html(street_client, f"{url}?stops=3").text
