import re
from collections import Counter

import pytest

from tests.helpers.html import create_test_app
from tests.helpers.survey import (
    build_form_data,
    parse_response_html,
    read_exported_answers,
    start_survey,
    submit_answers,
)
from wanderlens.store import similarity
from wanderlens.store.survey import participants, studies
from wanderlens.views import survey
from wanderlens.views.rate_limits import RateLimit


def get_displayed_lists(response):
    lists = parse_response_html(response).select(".option ol")
    return [[item.contents[0].strip() for item in element.select("li")] for element in lists]


def test_default_study_is_open_after_first_build(client):
    response = client.application.test_client().get("/survey?id=7")
    assert parse_response_html(response).select_one("form")["action"] == "/survey/1"
    assert response.cache_control.no_store


def test_survey_is_unavailable_before_first_build(data_directory):
    response = create_test_app(data_directory).test_client().get("/survey")
    assert parse_response_html(response).h1.text == "The survey is not ready"


def test_enrollment_requires_consent(app):
    client = app.test_client()
    response = client.post("/survey", data=build_form_data(client.get("/survey"), age="Under 25"))
    assert response.status_code == 400
    assert parse_response_html(response).select_one("[selected]").text == "Under 25"
    assert client.get("/survey/1/1").location == "/survey/1"


def test_answers_are_stored_with_lists_in_display_order(app, collection, data_directory):
    client = start_survey(app, age="25 to 34")
    pages = [client.get(f"/survey/1/{number}") for number in range(1, 6)]
    submit_answers(client, "1", "none", "unknown", "1", "1")
    assert parse_response_html(client.get("/survey")).h1.text == "Thank you"

    rows = read_exported_answers(data_directory)
    assert len({row["destination"] for row in rows}) == 5
    assert [row["preferred"] for row in rows[1:3]] == ["none", "unknown"]
    assert {(row["age"], row["gender"], row["simulated"]) for row in rows} == {
        ("25 to 34", "", "True")
    }
    assert rows[0]["preferred"].split("; ") == [
        system for system in "ABCDE" if rows[0][f"{system}_position"] == "1"
    ]
    with collection.guide.open_read_transaction() as db:
        for row, page in zip(rows, pages, strict=True):
            assert not re.search(
                r"(?i)system|\b[BCDE]\b", parse_response_html(page).fieldset.decode()
            )
            for system in "ABCDE":
                neighbors = similarity.list_similar_destinations(db, row["destination"], system)
                displayed = get_displayed_lists(page)[int(row[f"{system}_position"]) - 1]
                assert displayed == [neighbor.name for neighbor in neighbors]
                assert row[f"{system}_list"] == "; ".join(neighbor.slug for neighbor in neighbors)


def test_resubmission_is_idempotent_and_replaces_choice(app, data_directory):
    client = app.test_client()
    form = build_form_data(client.get("/survey"), consent="yes")
    for _ in range(2):
        assert client.post("/survey", data=form).location == "/survey/1/1"
    for choice in ("1", "1", "none"):
        assert client.post("/survey/1/1", data=form | {"choice": choice}).location == "/survey/1/2"
    assert [
        (row["participant"], row["choice"]) for row in read_exported_answers(data_directory)
    ] == [("1", "none")]
    assert parse_response_html(client.get("/survey/1/1")).select_one("[checked]")["value"] == "none"


@pytest.mark.parametrize(
    ("path", "choice", "expected_status"),
    [("1/1", "", 400), ("1/1", "6", 400), ("1/1", "A", 400), ("1/6", "1", 409), ("2/1", "1", 404)],
)
def test_invalid_answer_is_rejected(app, data_directory, path, choice, expected_status):
    client = start_survey(app)
    form = build_form_data(client.get("/survey/1/1"), choice=choice)
    assert client.post(f"/survey/{path}", data=form).status_code == expected_status
    assert read_exported_answers(data_directory) == []


def test_guide_change_does_not_affect_answers_or_assigned_questions(
    app, collection, data_directory
):
    client = start_survey(app)
    submit_answers(client, "1")
    expected_rows, displayed = (
        read_exported_answers(data_directory),
        get_displayed_lists(client.get("/survey/1/2")),
    )
    with collection.guide.open_write_transaction() as db:
        db.execute("DELETE FROM destinations")
    assert get_displayed_lists(client.get("/survey/1/2")) == displayed != []
    assert read_exported_answers(data_directory) == expected_rows
    assert submit_answers(client, "1").status_code == 303


def test_new_simulation_preserves_answers(app, collection, data_directory, run_command):
    submit_answers(start_survey(app), "1", "none")
    expected_rows = read_exported_answers(data_directory)
    run_command("simulate", "--photos", 600, "--destinations", 2)
    run_command("build")
    assert read_exported_answers(data_directory) == expected_rows


def test_coverage_is_balanced_and_no_ip_address_is_stored(app, collection, data_directory):
    for _ in range(5):
        client = start_survey(app)
        submit_answers(client, *"11111")
    counts = Counter(row["destination"] for row in read_exported_answers(data_directory)).values()
    assert len(counts) > 5
    assert max(counts) - min(counts) <= 1
    with collection.people.open_read_transaction() as db:
        assert client.environ_base["REMOTE_ADDR"] not in "".join(db.iterdump())


def test_abandoned_questions_stop_counting_as_assigned(app, collection, data_directory):
    inactive_client = start_survey(app)
    with collection.people.open_write_transaction() as db:
        study = studies.find_public_study(db)
        db.execute("UPDATE participants SET consented_at = datetime('now', '-1 hour')")
        assert participants.count_questions_by_destination(db, study) == {}
    submit_answers(inactive_client, "1")
    with collection.people.open_read_transaction() as db:
        assert participants.count_questions_by_destination(db, study) == {
            read_exported_answers(data_directory)[0]["destination"]: 1
        }
    start_survey(app)
    with collection.people.open_read_transaction() as db:
        assert list(participants.count_questions_by_destination(db, study).values()) == [1] * 6


def test_session_reset_enrolls_new_participant(app, data_directory):
    client = start_survey(app)
    submit_answers(client, *"11111")
    client.post("/survey/1/hand-over", data=build_form_data(client.get("/survey")))
    client.post("/survey", data=build_form_data(client.get("/survey"), consent="yes"))
    submit_answers(client, "none")
    assert Counter(row["participant"] for row in read_exported_answers(data_directory)) == {
        "1": 5,
        "2": 1,
    }


def test_rate_limit_does_not_block_other_enrolled_participants(app, monkeypatch):
    monkeypatch.setattr(survey, "ANSWER_RATE_LIMIT", RateLimit("answers", 2))
    monkeypatch.setattr(survey, "ENROLLMENT_RATE_LIMIT", RateLimit("starts", 2))
    limited_client, other_client, new_client = (
        start_survey(app),
        start_survey(app),
        app.test_client(),
    )
    assert submit_answers(limited_client, *"111").status_code == 429
    assert (
        new_client.post(
            "/survey", data=build_form_data(new_client.get("/survey"), consent="yes")
        ).status_code
        == 429
    )
    assert submit_answers(other_client, "1").status_code == 303
