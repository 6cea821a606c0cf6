from itertools import combinations
from math import dist

from playwright.sync_api import expect


def test_trip_is_edited_by_keyboard_and_keeps_its_address(page, server_url):
    page.set_viewport_size({"width": 390, "height": 844})
    page.goto(f"{server_url}/destinations/paris/trip")
    page.wait_for_url("**plan=*")
    names = page.locator(".trip-day h3 a")
    expect(names.first).to_be_in_viewport()
    first_name, second_name = names.all_inner_texts()[:2]

    page.locator(".stop-editor summary").first.press("Enter")
    later_button = page.get_by_role("button", name=f"Later: {first_name}")
    later_button.press("Enter")
    expect(names.first).to_have_text(second_name)
    expect(later_button).to_be_focused()

    expected = names.all_inner_texts()
    page.get_by_role("button", name=f"Already seen: {first_name}").click()
    page.reload()
    expect(names).to_have_text(expected)


def test_stop_numbers_do_not_overlap_on_a_phone(page, server_url):
    page.set_viewport_size({"width": 390, "height": 844})
    page.goto(f"{server_url}/destinations/paris/trip?days=3")
    page.wait_for_selector(".map[data-ready]")
    corners = page.locator(".map-label.symbol").evaluate_all(
        "labels => labels.map(label => label.getBoundingClientRect()).map(({x, y}) => [x, y])"
    )
    assert len(corners) > 5
    assert min(dist(*pair) for pair in combinations(corners, 2)) > 21


def test_position_is_rounded_before_it_becomes_the_base(page, server_url):
    page.context.grant_permissions(["geolocation"])
    page.context.set_geolocation({"latitude": 48.85871, "longitude": 2.34567})
    page.goto(f"{server_url}/destinations/paris/trip?days=1")
    page.get_by_text("Base, hours").click()
    page.get_by_role("button", name="Where I am").click()
    page.wait_for_url("**base=48.858,2.347*")
    expect(page.locator("#results")).to_contain_text("holds the position of your base")


def test_live_form_shows_hint_for_incomplete_number(page, server_url):
    page.goto(f"{server_url}/destinations/paris/walk")
    field, hint = page.get_by_label("Or stops"), page.locator("[data-form-hint]")
    field.press_sequentially("1")
    expect(hint).to_contain_text("Or stops")
    expect(field).to_be_focused()
    field.press_sequentially("2")
    expect(page.locator("#results h2")).to_contain_text("12 stops")
    expect(hint).to_be_hidden()
