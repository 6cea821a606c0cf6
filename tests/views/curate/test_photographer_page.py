import pytest

from tests.helpers.curation import LYON_CURATION_URL
from tests.helpers.html import select_texts

URL = f"{LYON_CURATION_URL}/photographer"


@pytest.mark.parametrize("method", ["ours", "paper"])
def test_name_in_any_case_gets_recommendations(curator, method):
    assert select_texts(curator.get_page(f"{URL}?name=P13&method={method}"), ".landmark-list h3")


def test_unknown_name_is_reported(curator):
    page = curator.get_page(f"{URL}?name=nobody")
    assert select_texts(page, "[role=alert]")[0].startswith("Nobody with that name")


def test_visitors_cannot_look_up_a_photographer(curator):
    assert curator.visitor_client.get("/destinations/lyon/photographer?name=p1").status_code == 404
    assert curator.visitor_client.get(f"{URL}?name=p1").location.startswith("/curate/login")
