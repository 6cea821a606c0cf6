import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.helpers.curators import log_in_with_browser
from tests.helpers.survey import read_exported_answers, start_survey, submit_answers


def assert_accessible(page):
    assert [violation["id"] for violation in Axe().run(page).response["violations"]] == []
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def focus_by_tabbing(page, selector):
    for _ in range(20):
        page.keyboard.press("Tab")
        if page.evaluate("selector => document.activeElement.matches(selector)", selector):
            return
    pytest.fail(f"{selector} did not receive focus after 20 Tab presses")


def test_participant_completes_survey_on_mobile_viewport(page, start_server, app, data_directory):
    base_url = start_server(app)
    page.set_viewport_size({"width": 390, "height": 844})
    page.emulate_media(color_scheme="dark")
    page.goto(f"{base_url}/survey")
    assert_accessible(page)
    page.get_by_label("Home").select_option("Europe")
    page.get_by_label("I agree").check()
    page.get_by_role("button", name="Start").dblclick()

    page.locator(".option").first.click()
    page.get_by_text("Tags in common").last.click()
    expect(page.locator("dd").last).to_be_visible()
    expect(page.get_by_label("List 1")).to_be_checked()
    expect(page.get_by_role("button", name="Next")).to_be_in_viewport()
    assert_accessible(page)
    page.get_by_role("button", name="Next").dblclick()
    page.wait_for_url("**/2")
    page.go_back()
    expect(page.get_by_label("List 1")).to_be_checked()
    page.get_by_label("None of them").check()
    page.get_by_role("button", name="Next").click()
    page.wait_for_url("**/2")

    second_page = page.context.new_page()
    page.close()
    second_page.goto(f"{base_url}/survey")
    for number in range(2, 6):
        expect(second_page.get_by_text(f"Place {number} of 5")).to_be_visible()
        second_page.get_by_label("I don’t know this place").check()
        second_page.locator(".form-actions button").click()
    expect(second_page.locator("h1")).to_have_text("Thank you")
    assert [(row["home"], row["choice"]) for row in read_exported_answers(data_directory)] == [
        ("Europe", choice) for choice in ["none"] + ["unknown"] * 4
    ]


def test_participant_completes_survey_by_keyboard(page, start_server, app, data_directory):
    page.goto(f"{start_server(app)}/survey")
    focus_by_tabbing(page, "[name=consent]")
    page.keyboard.press("Space")
    for number in range(1, 6):
        focus_by_tabbing(page, "main button")
        page.keyboard.press("Enter")
        page.wait_for_url(f"**/survey/1/{number}")
        focus_by_tabbing(page, "[name=choice]")
        page.keyboard.press("ArrowDown")
        focus_by_tabbing(page, "summary")
        page.keyboard.press("Enter")
        expect(page.locator("details[open]")).to_have_count(1)
    focus_by_tabbing(page, "main button")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("Thank you")
    assert [row["choice"] for row in read_exported_answers(data_directory)] == ["2"] * 5


def test_curator_views_results_and_creates_and_closes_study(
    page, start_server, app, data_directory
):
    for _ in range(2):
        submit_answers(start_survey(app), "1", "2", "1", "none", "unknown")
    base_url = start_server(app)
    log_in_with_browser(page, base_url, data_directory).goto(f"{base_url}/curate/survey")
    expect(page.locator(".preferences li")).to_have_count(6)
    assert_accessible(page)

    page.get_by_role("link", name="New study").click()
    page.get_by_label("Name").fill("Tuesday’s class")
    page.get_by_label("The paper’s four").check()
    page.get_by_role("button", name="Open the study").click()
    page.get_by_role("button", name="Close the study").click()
    expect(page.get_by_role("button", name="Reopen the study")).to_be_visible()
    page.get_by_role("link", name=f"{base_url}/survey/2").click()
    expect(page.locator("h1")).to_have_text("This survey has closed")
