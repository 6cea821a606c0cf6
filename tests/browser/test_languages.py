from playwright.sync_api import expect

from tests.helpers.html import create_test_app


def test_header_with_likes_badge_stays_on_one_line(page, server_url):
    page.set_viewport_size({"width": 390, "height": 844})
    page.goto(f"{server_url}/destinations/paris")
    page.locator(".landmark-list [data-selection=liked]").first.click()
    page.goto(f"{server_url}/about")
    for language_name in "Deutsch", "Español", "Français", "English":
        page.get_by_role("link", name=language_name).click()
        page.wait_for_load_state()
        expect(page.locator(".language-switch [aria-current]")).to_have_text(language_name)
        expect(page.locator("[data-liked-count]")).to_have_text("1")
        assert page.locator(".site-header").bounding_box()["height"] < 64
        assert page.locator(".brand span").evaluate("name => name.scrollWidth <= name.clientWidth")
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_number_key_chooses_survey_list(page, start_server, writable_directory):
    page.goto(f"{start_server(create_test_app(writable_directory))}/de/survey")
    page.get_by_label("einverstanden").check()
    page.get_by_role("button", name="Starten").click()
    page.wait_for_url("**/de/survey/1/1")
    page.keyboard.press("1")
    page.keyboard.press("9")
    expect(page.get_by_label("Liste 1")).to_be_checked()
    page.keyboard.press("Enter")
    page.wait_for_url("**/de/survey/1/2")
