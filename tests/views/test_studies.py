import pytest

from tests.helpers.curators import create_curator_client
from tests.helpers.survey import (
    build_form_data,
    parse_response_html,
    read_exported_answers,
    start_survey,
    submit_answers,
)
from wanderlens.store.data_directory import DataDirectory


@pytest.fixture
def curator(app):
    return create_curator_client(app)


@pytest.fixture
def slugs(curator):
    checkboxes = parse_response_html(curator.get("/curate/survey/new")).select(
        "[name=destinations]"
    )
    return [checkbox["value"] for checkbox in checkboxes]


def test_study_has_own_systems_destinations_url_and_answers(app, curator, slugs, data_directory):
    form = {"name": "=Class <b>", "systems": "ABCD", "destinations": slugs[:4], "others": slugs[4]}
    page = parse_response_html(curator.post("/curate/survey/new", data=form, follow_redirects=True))
    assert page.h1.text == "=Class <b>"
    url = page.select_one("a[href^=http]").text
    assert url == "http://localhost/survey/2"

    submit_answers(start_survey(app, url), *"11111", url=url)
    rows = read_exported_answers(data_directory)
    assert {row["destination"] for row in rows} == set(slugs[:5])
    assert {(row["study_name"], row["E_list"]) for row in rows} == {("'=Class <b>", "")}
    assert "No answers yet" in curator.get("/curate/survey").text
    with curator.get("/curate/survey/2/answers.csv") as response:
        assert len(response.text.splitlines()) == 6
        assert "simulated" in response.headers["Content-Disposition"]
        assert response.cache_control.no_store
    assert len(curator.get("/curate/survey/1/answers.csv").text.splitlines()) == 1


@pytest.mark.parametrize(
    ("form_overrides", "expected_message"),
    [
        ({"name": " "}, "Give the study a name"),
        ({"systems": "AZ"}, "four systems or all five"),
        ({"others": "atlantis"}, "No destination is called “atlantis”"),
        ({"others": " ".join(map(str, range(301)))}, "at most 300"),
        ({}, "only 2 of these"),
    ],
)
def test_invalid_study_is_rejected_and_form_is_preserved(
    curator, slugs, form_overrides, expected_message
):
    form = {"name": "Class", "systems": "ABCD", "destinations": slugs[:2]} | form_overrides
    page = parse_response_html(curator.post("/curate/survey/new", data=form))
    assert expected_message in page.select_one("[role=alert]").text
    assert [checkbox["value"] for checkbox in page.select(".picker [checked]")] == slugs[:2]
    assert curator.get("/curate/survey/2").status_code == 404


def test_systems_are_immutable_after_first_enrollment(app, curator):
    def save_settings(name, systems):
        form = {"name": name, "systems": systems}
        return curator.post("/curate/survey/1/settings", data=form).status_code

    assert save_settings("Four", "ABCD") == 303
    start_survey(app)
    assert (save_settings("Five", "ABCDE"), save_settings("Renamed", "ABCD")) == (400, 303)
    assert parse_response_html(curator.get("/curate/survey")).h1.text == "Renamed"


def test_closed_study_rejects_answers_until_reopened(app, curator, data_directory):
    client = start_survey(app)
    form = build_form_data(client.get("/survey/1/1"), choice="1")
    curator.post("/curate/survey/1/close")
    assert client.post("/survey/1/1", data=form).status_code == 409
    assert parse_response_html(app.test_client().get("/survey")).h1.text == "This survey has closed"
    assert read_exported_answers(data_directory) == []
    curator.post("/curate/survey/1/open")
    assert client.post("/survey/1/1", data=form).status_code == 303


def test_only_a_curator_changes_the_public_study(app, curator, data_directory):
    curator.post("/curate/survey/new", data={"name": "Second", "systems": "ABCD"})
    curator.post("/curate/survey/1/close")
    assert parse_response_html(app.test_client().get("/survey")).h1.text == "This survey has closed"
    curator.post("/curate/survey/2/publish")
    submit_answers(start_survey(app), "1")
    assert [row["study"] for row in read_exported_answers(data_directory)] == ["2"]


def test_participant_keeps_their_study_when_another_becomes_public(app, curator, data_directory):
    enrolled, consenting = start_survey(app), app.test_client()
    consent_page = consenting.get("/survey")
    curator.post("/curate/survey/new", data={"name": "Second", "systems": "ABCD"})
    curator.post("/curate/survey/2/publish")
    action = parse_response_html(consent_page).select_one("main form")["action"]
    consenting.post(action, data=build_form_data(consent_page, consent="yes"))
    for participant in enrolled, consenting:
        submit_answers(participant, "1")
    assert [row["study"] for row in read_exported_answers(data_directory)] == ["1", "1"]


def test_double_submission_creates_one_study(curator):
    form = {"name": "Class", "systems": "ABCD"}
    locations = [curator.post("/curate/survey/new", data=form).location for _ in range(2)]
    assert locations == ["/curate/survey/2"] * 2


def test_study_is_deleted_only_without_answers_and_its_id_is_not_reused(app, curator):
    form = {"name": "Class", "systems": "ABCD"}
    curator.post("/curate/survey/new", data=form)
    start_survey(app, "/survey/2")
    submit_answers(start_survey(app), "1")
    assert curator.post("/curate/survey/1/delete").status_code == 400
    assert curator.post("/curate/survey/2/delete").status_code == 303
    assert curator.post("/curate/survey/new", data=form).location == "/curate/survey/3"
    assert app.test_client().get("/survey/2").status_code == 404


def test_pages_work_after_the_last_study_is_deleted(app, curator):
    curator.post("/curate/survey/1/delete")
    assert curator.get("/curate/survey").location == "/curate/survey/new"
    assert parse_response_html(app.test_client().get("/survey")).h1.text == "This survey has closed"


def test_destinations_are_accepted_by_name_as_typed(app, curator):
    names = {row["slug"]: row["name"] for row in app.test_client().get("/api/destinations").json}
    typed_names = " ,".join((names | {"rome": "Roma"}).values()).upper()
    curator.post("/curate/survey/new", data={"name": "X", "systems": "ABCD", "others": typed_names})
    page = parse_response_html(curator.get("/curate/survey/2/settings"))
    assert {checkbox["value"] for checkbox in page.select(".picker [checked]")} == names.keys()


def test_results_page_reports_answer_counts(app, curator, data_directory):
    submit_answers(start_survey(app), "unknown")
    assert "Head to head" not in curator.get("/curate/survey").text
    submit_answers(start_survey(app, home="Asia"), "1", "1", "none", "none", "none")
    page = parse_response_html(curator.get("/curate/survey"))
    summary = " ".join(page.select_one(".lead").text.split())
    assert "2 participants began and 1 finished" in summary
    assert "6 answers, 1 of them" in summary
    assert page.select_one(".preferences .none strong").text == "60%"
    assert page.select_one("section h2").text == "No system is clearly ahead"
    asia_cells = page.find("th", string="Asia").find_next_siblings()
    assert [cell.text for cell in (asia_cells[0], *asia_cells[-2:])] == ["1", "3", "0"]


def test_results_page_reports_destinations_without_lists(curator, slugs, data_directory):
    form = {"name": "Six", "systems": "ABCDE", "destinations": slugs[:6]}
    curator.post("/curate/survey/1/settings", data=form)
    with DataDirectory(data_directory).get_active_collection().guide.open_write_transaction() as db:
        db.execute("DELETE FROM profiles WHERE destination = ?", slugs[:1])
    assert "Left out of those chosen: 1 destination " in curator.get("/curate/survey").text
