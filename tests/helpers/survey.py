"""Helpers that take the survey through Flask's test client or a `requests` session."""

import csv
import re

from bs4 import BeautifulSoup

from wanderlens.services.survey import export_answers
from wanderlens.store.data_directory import DataDirectory


def parse_response_html(response):
    return BeautifulSoup(response.text, "html.parser")


def build_form_data(response, **fields):
    """Return `fields` with the CSRF token of the form in `response`."""
    return {"csrf_token": re.search(r'name="csrf_token" value="(.*?)"', response.text)[1], **fields}


def start_survey(app, url="/survey", **demographics):
    """Return the client of a new participant who has consented."""
    client = app.test_client()
    form = build_form_data(client.get(url), consent="yes", **demographics)
    assert client.post(url, data=form).status_code == 303
    return client


def submit_answers(client, *choices, url="/survey"):
    """Answer the next unanswered questions with `choices`, and return the last response."""
    for choice in choices:
        page = client.get(url, follow_redirects=True)
        response = client.post(page.request.path, data=build_form_data(page, choice=choice))
    return response


def read_exported_answers(data_directory):
    text = "".join(export_answers(DataDirectory(data_directory).get_active_collection()))
    return list(csv.DictReader(text.removeprefix("\ufeff").splitlines()))
