import re

import gpxpy
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect
from werkzeug.exceptions import NotFound
from werkzeug.middleware.dispatcher import DispatcherMiddleware

from app import create_app
from pipeline.curation.edits import Edit, EditAction
from tests.factories.destinations import LYON, build_guide_from_rows, make_destination_rows
from tests.helpers.html import (
    INJECTION_PAYLOAD,
    create_test_client,
    fetch_landmarks,
    list_public_urls,
)
from wanderlens.settings import Settings
from wanderlens.store import edits
from wanderlens.store.data_directory import DataDirectory

PHONE_VIEWPORT = {"width": 390, "height": 844}


def wait_for_map(page):
    page.wait_for_selector(".map[data-ready]")


def test_navigation_from_home_to_landmark_works_under_path_prefix(
    page, start_server, built_directory
):
    app = create_app(Settings(data=built_directory, offline=True))
    page.goto(start_server(DispatcherMiddleware(NotFound(), {"/guide": app})) + "/guide/")
    wait_for_map(page)
    page.get_by_role("combobox").fill("pari")
    expect(page.get_by_role("option").first).to_contain_text("Paris")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    page.wait_for_url("**/guide/destinations/paris")
    wait_for_map(page)

    top_link = page.locator(".landmark-list h3 a").first
    name = top_link.inner_text()
    top_link.hover()
    expect(page.locator(".leaflet-tooltip")).to_have_text(name)
    top_link.click()
    expect(page.locator("h1")).to_have_text(name)
    wait_for_map(page)


def test_liked_landmark_starts_the_walk_and_its_gpx_file_on_a_phone(page, server_url):
    page.set_viewport_size(PHONE_VIEWPORT)
    page.goto(f"{server_url}/destinations/florence")
    row = page.locator(".landmark-row").nth(5)
    liked_name = row.locator("h3 a").inner_text()
    row.get_by_title("Like").click()
    expect(page.locator(".recommendation-banner")).to_contain_text("Try")
    page.reload()
    expect(row.get_by_title("Like")).to_have_attribute("aria-pressed", "true")

    page.get_by_role("link", name="Walk my likes").click()
    page.get_by_label("Or stops").fill("4")
    expect(page.locator("#results h2")).to_contain_text("4 stops")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download GPX").click()
    stops = gpxpy.parse(download.value.path().read_text(encoding="utf-8")).routes[0].points
    assert len(stops) == 4 and stops[0].name == f"1. {liked_name}"

    # A selection that changes on another page applies after back navigation.
    page.get_by_role("link", name=liked_name, exact=True).click()
    page.wait_for_url("**/landmarks/*")
    like_button = page.get_by_title("Like").first
    wait_for_map(page)  # The button has no handler until the scripts have run.
    like_button.click()
    expect(like_button).to_have_attribute("aria-pressed", "false")
    page.go_back()
    page.wait_for_url(lambda url: "/walk" in url and "liked" not in url)


def test_shared_list_can_be_imported_and_cleared(page, server_url, client):
    page.goto(f"{server_url}/list?liked={fetch_landmarks(client, 'rome')[0]['id']}")
    expect(page.get_by_role("heading", name="A shared list")).to_be_visible()
    expect(page.get_by_role("button", name="Clear my list")).to_be_hidden()
    page.get_by_role("button", name="Add these").click()
    page.goto(f"{server_url}/list")
    expect(page.locator(".landmark-row")).to_have_count(1)
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Clear my list").click()
    expect(page.locator("#results")).to_contain_text("Nothing here yet")


def test_untrusted_text_is_escaped_in_lists_and_maps(page, start_server, data_directory):
    build_guide_from_rows(
        data_directory,
        make_destination_rows(LYON, title=INJECTION_PAYLOAD, author=INJECTION_PAYLOAD),
    )
    landmark_id = fetch_landmarks(create_test_client(data_directory), "lyon")[0]["id"]
    collection = DataDirectory(data_directory).real
    with (
        collection.people.open_write_transaction() as people,
        collection.guide.open_read_transaction() as guide,
    ):
        edit = Edit(EditAction.RENAME_LANDMARK, "lyon", landmark_id, value=INJECTION_PAYLOAD)
        edits.record_edit(people, guide, edit, "renamed", "ada")
    build_guide_from_rows(data_directory)

    page.goto(
        start_server(create_app(Settings(data=data_directory, offline=True))) + "/destinations/lyon"
    )
    wait_for_map(page)
    expect(page.locator(".map-label").first).to_have_text(INJECTION_PAYLOAD)
    page.get_by_role("link", name=INJECTION_PAYLOAD).first.hover()
    tooltip = page.locator(".leaflet-tooltip")
    expect(tooltip).to_have_text(INJECTION_PAYLOAD)
    box = tooltip.bounding_box()
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] + 18)
    expect(page.locator(".leaflet-popup-content a")).to_have_text(INJECTION_PAYLOAD)
    expect(page.locator("img[src=x]")).to_have_count(0)


def test_broken_images_are_removed(page, start_server, data_directory):
    credit = {"licence": "CC0", "page_url": "https://www.flickr.com/p/1"}
    build_guide_from_rows(
        data_directory,
        make_destination_rows(LYON, image_url="https://live.staticflickr.com/1.jpg", **credit),
    )
    page.route(re.compile("^https:"), lambda route: route.fulfill(status=404))
    page.goto(start_server(create_app(Settings(data=data_directory))) + "/destinations/lyon")
    expect(page.locator(".landmark-row img")).to_have_count(0)
    expect(page.locator(".landmark-row svg").first).to_be_visible()
    page.get_by_role("link", name="How it works").scroll_into_view_if_needed()
    expect(page.locator(".credit")).to_have_count(0)
    assert page.errors and all("404" in error for error in page.errors)
    page.close()
    page.errors.clear()


@pytest.mark.parametrize("url_offset, scheme", [(0, "light"), (1, "dark")])
def test_pages_fit_phone_width_and_have_no_serious_accessibility_violations(
    page, server_url, client, url_offset, scheme
):
    page.set_viewport_size(PHONE_VIEWPORT)
    page.emulate_media(color_scheme=scheme)
    for url in list_public_urls(client)[url_offset::2]:
        page.goto(server_url + url)
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE_VIEWPORT["width"], url
        violations = Axe().run(page).response["violations"]
        serious_violations = [
            violation for violation in violations if violation["impact"] in ("serious", "critical")
        ]
        assert [
            (violation["id"], violation["nodes"][0]["html"]) for violation in serious_violations
        ] == [], url
