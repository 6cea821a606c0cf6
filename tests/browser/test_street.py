import re
import shutil

import pytest
from playwright.sync_api import expect
from werkzeug.exceptions import NotFound
from werkzeug.middleware.dispatcher import DispatcherMiddleware

from tests.browser.conftest import run_server
from tests.factories.destinations import build_guide_from_rows, make_destination_rows
from tests.factories.street_guide import CENTRE
from tests.helpers.html import create_test_app

PHONE_VIEWPORT = {"width": 390, "height": 844}


def move_to(page, lat, lon):
    page.context.grant_permissions(["geolocation"])
    page.context.set_geolocation({"latitude": lat, "longitude": lon})


def save_for_offline(page):
    page.get_by_role("button", name="Save for offline").click()
    expect(page.get_by_text("Saved for offline.")).to_be_visible(timeout=30_000)


def list_cached_urls(page):
    return page.evaluate("""async () => {
        const stores = await Promise.all((await caches.keys()).map((name) => caches.open(name)));
        return (await Promise.all(stores.map((store) => store.keys()))).flat().map(({url}) => url);
    }""")


def discard_network_errors(page):
    page.errors[:] = [error for error in page.errors if "Failed to load resource" not in error]


def test_saved_plan_is_followed_with_no_network_under_a_path_prefix(page, street_directory):
    page.set_viewport_size(PHONE_VIEWPORT)
    # The raster tiles are requested from the test server, and fail.
    app = create_test_app(street_directory, offline=False, tile_url="/tiles/{z}/{x}/{y}.png")
    stops = page.locator(".trip-day:not(.print-only) h3 a")
    with run_server(DispatcherMiddleware(NotFound(), {"/guide": app})) as origin:
        page.goto(f"{origin}/guide/destinations/nantes/trip?days=2")
        page.wait_for_url("**plan=*")
        plan_url, expected_names = page.url, stops.all_inner_texts()
        first_day_names = page.locator("[aria-labelledby=day-1] h3 a").all_inner_texts()
        save_for_offline(page)
        page.goto(f"{origin}/guide/survey")
        page.goto(plan_url)
        assert [url for url in list_cached_urls(page) if "survey" in url or "/tiles/" in url] == []

    page.reload()  # The server has stopped.
    assert len(expected_names) == 3
    expect(stops).to_have_text(expected_names)
    expect(page.locator(".has-streets")).to_be_visible()
    expect(page.locator(".leaflet-control-attribution")).to_contain_text("OpenStreetMap")
    page.get_by_role("button", name="Day 1", exact=True).click()
    page.wait_for_url("**day=1*")
    page.reload()
    expect(stops).to_have_text(first_day_names)

    stops.first.click()
    expect(page.locator("h1")).to_have_text(first_day_names[0])
    page.go_back()
    seen_button = page.get_by_role("button", name=f"Already seen: {first_day_names[0]}")
    seen_button.click()
    expect(seen_button).to_have_attribute("aria-pressed", "true")

    move_to(page, *CENTRE)
    page.get_by_role("link", name="Near me").click()
    expect(page.locator("#nearest h3 a").first).to_have_text("Old Cathedral")
    page.get_by_role("link", name="Plan a trip").click()
    expect(stops).to_have_text(expected_names)

    page.goto(f"{origin}/guide/survey")
    expect(page.get_by_role("alert")).to_contain_text("not saved")
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Remove").click()
    expect(page.get_by_text("Nothing is saved")).to_be_visible()
    assert list_cached_urls(page) == []
    page.close()  # Requests that are still pending would fail after the next line.
    discard_network_errors(page)


def test_saved_guide_is_refreshed_after_a_build(page, street_directory, data_directory):
    shutil.copytree(street_directory, data_directory)
    with run_server(create_test_app(data_directory)) as origin:
        page.goto(f"{origin}/destinations/nantes")
        save_for_offline(page)
        rows = make_destination_rows((CENTRE[0], CENTRE[1] + 0.01), 9, [("Glass Tower", "tower")])
        build_guide_from_rows(data_directory, rows)
        with page.expect_request("**/landmarks/*"):
            page.reload()
        # The refresh holds this lock until it is complete.
        page.evaluate("navigator.locks.request('/layers/nantes/offline.json', () => {})")
    page.reload()
    page.locator(".landmark-list").get_by_role("link", name="Glass Tower").click()
    expect(page.locator("h1")).to_have_text("Glass Tower")
    page.close()  # Requests that are still pending would fail after the next line.
    discard_network_errors(page)


def test_near_me_follows_the_visitor_and_sends_no_position(page, start_server, street_directory):
    page.set_viewport_size(PHONE_VIEWPORT)
    requests = []
    page.on("request", lambda request: requests.append(request))
    move_to(page, CENTRE[0] + 0.01, CENTRE[1])
    page.goto(f"{start_server(create_test_app(street_directory))}/near-me")
    names = page.locator("#nearest h3 a")
    expect(names).to_have_text(["Rose Park", "Iron Bridge", "Old Cathedral"])
    expect(page.locator("[data-distance]").first).to_have_text(re.compile(r"^2[123]0 m south$"))
    expect(names.first).to_be_in_viewport()
    expect(page.locator(".position-dot")).to_be_visible()
    move_to(page, *CENTRE)
    expect(names.first).to_have_text("Old Cathedral")
    assert not any(request.post_data or f"{CENTRE[0]:.0f}." in request.url for request in requests)


def test_near_me_takes_a_map_click_if_the_position_is_denied(page, start_server, street_directory):
    page.context.grant_permissions([])
    page.goto(f"{start_server(create_test_app(street_directory))}/destinations/nantes/near-me")
    expect(page.locator("[data-status=failed]")).to_be_visible()
    page.locator(".map[data-ready]").click(position={"x": 200, "y": 30})
    expect(page.locator("#nearest h3 a").first).to_have_text("Rose Park")


@pytest.mark.parametrize(
    ("failed_layer", "expected_selectors"),
    [
        ("density.json", [".map-label", ".has-streets"]),
        ("landmarks.json", [".density canvas", ".has-streets"]),
        ("streets/**", [".map-label", ".density canvas"]),
    ],
)
def test_failed_layer_leaves_the_others(
    page, start_server, street_directory, failed_layer, expected_selectors
):
    page.route(f"**/{failed_layer}", lambda route: route.fulfill(status=500, body="<h1>Error"))
    page.goto(f"{start_server(create_test_app(street_directory))}/destinations/nantes")
    page.wait_for_selector(".map[data-ready]")
    for selector in expected_selectors:
        expect(page.locator(selector).first).to_be_visible()
    discard_network_errors(page)


def test_first_phone_screen_of_for_you_shows_a_suggestion(page, server_url):
    page.set_viewport_size({"width": 390, "height": 664})  # A phone's screen less its toolbars.
    page.goto(f"{server_url}/destinations/paris/for-you")
    expect(page.locator("#results h3").first).to_be_in_viewport(ratio=1)
