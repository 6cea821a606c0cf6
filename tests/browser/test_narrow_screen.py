from itertools import product

from playwright.sync_api import expect

from tests.helpers.html import fetch_html

NARROW_VIEWPORT = {"width": 320, "height": 640}


def test_chosen_theme_is_in_view_and_survives_the_abroad_filter(page, server_url, client):
    last_chip = fetch_html(client, "/destinations/paris").select(".scroll-row a")[-1]
    page.set_viewport_size(NARROW_VIEWPORT)
    page.goto(server_url + last_chip["href"])
    chosen_chip = page.locator(".scroll-row [aria-current]")
    expect(chosen_chip).to_be_in_viewport(ratio=0.9)
    page.get_by_role("link", name="In another country").click()
    page.wait_for_url("**abroad=1*")
    expect(chosen_chip).to_have_text(last_chip.text)


def test_comparison_does_not_scroll_sideways(page, server_url):
    page.set_viewport_size(NARROW_VIEWPORT)
    page.goto(f"{server_url}/compare/paris/prague")
    assert page.evaluate("document.documentElement.scrollWidth") == NARROW_VIEWPORT["width"]


def test_tabs_fit_and_ring_labels_cover_no_name_on_a_phone(page, server_url):
    page.set_viewport_size({"width": 390, "height": 844})
    page.goto(f"{server_url}/es/destinations/paris")
    page.wait_for_selector(".map[data-ready]")
    expect(page.locator(".tabs a").last).to_be_in_viewport(ratio=0.99)
    rings, names = (
        [label.bounding_box() for label in page.locator(f".map-label{selector}").all()]
        for selector in (".walking-time", ":not(.walking-time)")
    )
    assert rings and names
    for ring, name in product(rings, names):
        assert any(
            ring[axis] + ring[size] <= name[axis] + 1 or name[axis] + name[size] <= ring[axis] + 1
            for axis, size in (("x", "width"), ("y", "height"))
        )
