import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect
from werkzeug.exceptions import NotFound
from werkzeug.middleware.dispatcher import DispatcherMiddleware

from tests.helpers.curation import (
    CATHEDRAL_ID,
    LAWN_ID,
    LYON_CURATION_URL,
    CuratorSession,
    build_curation_guide,
)
from tests.helpers.curators import log_in_with_browser

TAG_ITEM_SELECTOR = ".review-item:has(a[href$='/tags/zx81'])"
REBUILD_TIMEOUT_MS = 60_000


@pytest.fixture
def curator(data_directory):
    build_curation_guide(data_directory)
    curator = CuratorSession(data_directory, "bob")
    yield curator
    curator.wait_for_rebuild()


def test_queue_items_are_resolved_and_undone_under_a_url_prefix(curator, start_server, page):
    base_url = start_server(DispatcherMiddleware(NotFound(), {"/guide": curator.app}))
    log_in_with_browser(page, f"{base_url}/guide", curator.data_directory)
    page.get_by_role("link", name="Lyon").click()
    tag_item = page.locator(TAG_ITEM_SELECTOR)
    name_item = page.locator(f"[data-marker-id='{LAWN_ID}']")

    tag_item.get_by_role("button", name="Hide in Lyon").dblclick()
    expect(page.locator(f"{TAG_ITEM_SELECTOR} + .review-item h2 a")).to_be_focused()
    name_item.get_by_role("textbox").fill("?")
    page.keyboard.press("Enter")
    expect(name_item.get_by_role("alert")).to_contain_text("needs a letter")
    page.errors.clear()  # The browser logs the 400 response.
    name_item.get_by_role("textbox").fill("Great Lawn")
    page.keyboard.press("Enter")
    expect(name_item.locator(".outcome")).to_contain_text("to “Great Lawn”")
    expect(page.locator(".state")).to_have_text("Live", timeout=REBUILD_TIMEOUT_MS)
    assert curator.get_public_values("name")[LAWN_ID] == "Great Lawn"
    assert "zx81" not in curator.get_public_values("tags")[CATHEDRAL_ID]

    tag_item.get_by_role("button", name="Undo").click()
    expect(tag_item.get_by_role("button", name="Hide in Lyon")).to_be_visible()
    expect(page.locator(".state")).to_have_text("Live", timeout=REBUILD_TIMEOUT_MS)
    assert "zx81" in curator.get_public_values("tags")[CATHEDRAL_ID]

    page.get_by_role("link", name="Old Cathedral", exact=True).click()
    row = page.locator("#tags tr", has_text="gothic")
    row.get_by_role("button", name="Pin").click()
    expect(row).to_contain_text("Pinned", timeout=REBUILD_TIMEOUT_MS)


def test_tag_table_on_a_phone_updates_after_typing_and_reports_an_ended_login(
    curator, start_server, page
):
    page.set_viewport_size({"width": 390, "height": 844})
    base_url = start_server(curator.app)
    log_in_with_browser(page, base_url, curator.data_directory)
    page.goto(f"{base_url}{LYON_CURATION_URL}/landmarks/{CATHEDRAL_ID}")
    assert page.locator("#tags .scroll-x").evaluate("box => box.scrollWidth === box.clientWidth")
    page.get_by_label("Find a tag").fill("goth")
    row = page.locator("#tags tr", has_text="gothic")
    row.get_by_role("button", name="Hide here").click()
    expect(row).to_contain_text("Hidden by a curator", timeout=REBUILD_TIMEOUT_MS)

    page.wait_for_load_state()
    page.get_by_role("button", name="Close", exact=True).click()
    expect(page.locator(".progress")).to_be_hidden()
    page.context.clear_cookies()
    row.get_by_role("button", name="Pin").click()
    expect(row.get_by_role("alert")).to_contain_text("Your login has ended, so this was not saved")


def test_edits_work_without_javascript(browser, start_server, curator):
    with browser.new_context(java_script_enabled=False) as context:
        page = log_in_with_browser(
            context.new_page(), start_server(curator.app), curator.data_directory
        )
        page.get_by_role("link", name="Lyon").click()
        page.locator(TAG_ITEM_SELECTOR).get_by_role("button", name="Looks fine").click()
        expect(page.locator(".progress")).to_contain_text("Left “zx81” as it is")
        expect(page.locator(".review-item")).to_have_count(2)


def test_pages_fit_a_phone_viewport_and_pass_accessibility_checks(curator, start_server, page):
    base_url = start_server(curator.app)
    log_in_with_browser(page, base_url, curator.data_directory)
    page.set_viewport_size({"width": 390, "height": 844})
    for index, path in enumerate(["", f"/landmarks/{CATHEDRAL_ID}", "/tags/gothic", "/field"]):
        page.emulate_media(color_scheme="dark" if index % 2 else "light")
        page.goto(base_url + LYON_CURATION_URL + path)
        page.wait_for_selector(".map[data-ready]")
        assert page.evaluate("document.documentElement.scrollWidth") == 390
        for tabs in page.locator(".tabs").all():
            assert tabs.evaluate("tabs => tabs.scrollWidth === tabs.clientWidth")
        violations = Axe().run(page).response["violations"]
        assert [
            rule["id"] for rule in violations if rule["impact"] in ("serious", "critical")
        ] == []
