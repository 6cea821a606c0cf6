"""The visitor's own likes across rebuilds, shared links and network failures."""

import json

import pytest
from playwright.sync_api import expect

from tests.helpers.html import fetch_landmarks

STORAGE_KEY = "wanderlens:simulated"


@pytest.fixture(scope="module")
def landmark_ids(client):
    return [landmark["id"] for landmark in fetch_landmarks(client, "rome")]


def store_likes(page, server_url, liked_ids):
    page.goto(f"{server_url}/about")
    arguments = [STORAGE_KEY, json.dumps({"liked": liked_ids})]
    page.evaluate("([key, value]) => localStorage.setItem(key, value)", arguments)


def read_likes(page):
    return page.evaluate("key => JSON.parse(localStorage.getItem(key)).liked", STORAGE_KEY)


def test_stored_ids_follow_merges_and_unknown_ones_are_dropped(page, server_url, landmark_ids):
    target_id, merged_id, unknown_id = landmark_ids[0], 999_998, 999_999
    store_likes(page, server_url, [merged_id, unknown_id])
    page.route("**/list/ids?*", lambda route: route.fulfill(json={merged_id: target_id}))
    page.goto(f"{server_url}/list")
    expect(page.get_by_text("One of your sights is no longer in the guide")).to_be_visible()
    expect(page.locator(".landmark-row [title=Like]")).to_have_attribute("aria-pressed", "true")
    expect(page.locator("h1")).to_have_text("My list")
    assert read_likes(page) == [target_id]


def test_shared_list_stays_apart_from_the_own_list(page, server_url, landmark_ids):
    shared_url = f"{server_url}/list?liked={landmark_ids[0]}"
    page.goto(shared_url)
    page.get_by_title("Like").click()  # Both lists now hold the same landmark.
    page.get_by_role("link", name="Open my own list").click()
    expect(page.locator(".landmark-row")).to_have_count(1)
    expect(page.locator("h1")).to_have_text("My list")
    for open_shared_list in page.go_back, lambda: page.goto(f"{shared_url}&again"):
        open_shared_list()
        expect(page.locator("h1")).to_have_text("A shared list")
    page.get_by_title("Like").click()
    expect(page.locator(".landmark-row")).to_have_count(1)
    assert (page.url, read_likes(page)) == (f"{shared_url}&again", [])


def test_shared_walk_ignores_the_own_likes(page, server_url, landmark_ids):
    store_likes(page, server_url, landmark_ids[5:6])
    page.goto(f"{server_url}/destinations/rome/walk?seen=")
    page.get_by_title("Like").first.click()
    page.get_by_label("Or stops").fill("3")
    expect(page.locator("#results h2")).to_contain_text("3 stops")
    expect(page.locator("#results")).to_contain_text("This is a shared walk")
    assert "liked" not in page.url


def test_list_reports_loading_and_failure(page, server_url, landmark_ids):
    store_likes(page, server_url, landmark_ids[:2])
    held_requests = []
    page.route("**/list?liked=*", lambda route: held_requests.append(route), times=1)
    with page.expect_request("**/list?liked=*"):
        page.goto(f"{server_url}/list")
    expect(page.locator("#results")).to_contain_text("Loading your list")
    held_requests[0].fulfill(body="")
    expect(page.get_by_role("alert")).to_contain_text("could not be loaded")
    expect(page.locator("#results")).not_to_contain_text("Nothing here yet")
    page.get_by_role("button", name="Try again").click()
    expect(page.locator(".landmark-row")).to_have_count(2)
