import json
from urllib.parse import urlsplit
from xml.etree import ElementTree

import pytest

from pipeline.core.errors import UserError
from tests.factories.destinations import LYON, build_guide_from_rows, make_destination_rows
from tests.helpers.html import INJECTION_PAYLOAD, create_test_client, fetch_html, select_texts
from wanderlens.settings import Settings
from wanderlens.views import site

WRONG_CLOCK_TIMESTAMP = 950_000_000
PARTNER_ORIGIN = "https://visit.example.org"
MAP_URL, API_URL = "/destinations/lyon/map", "/api/destinations/lyon/landmarks"


@pytest.fixture(scope="module")
def town_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("town")
    rows = make_destination_rows(LYON, 60)
    rows[0]["taken"] = WRONG_CLOCK_TIMESTAMP
    build_guide_from_rows(directory, rows)
    return directory


@pytest.fixture(scope="module")
def town_client(town_directory):
    return create_test_client(
        town_directory,
        cache_mb=0,
        site_name=INJECTION_PAYLOAD,
        removal_contact="photos@example.org",
        allowed_origins="https://blog.example.org, HTTPS://Visit.example.org:443/",
    )


def get_frame_ancestors(client, url):
    return client.get(url).headers["Content-Security-Policy"].partition("frame-ancestors ")[2]


def get_allowed_origin(client, url, origin):
    return client.get(url, headers={"Origin": origin}).access_control_allow_origin


def fetch_sitemap_urls(client, url="/sitemap.xml"):
    root = ElementTree.fromstring(client.get(url).data)
    return [element.text for element in root.iter(f"{{{site.SITEMAP_NAMESPACE}}}loc")]


def test_pages_show_the_site_name_and_the_removal_contact(town_client):
    page = fetch_html(town_client, "/about")
    assert select_texts(page, ".brand") == [INJECTION_PAYLOAD]
    assert page.title.text.endswith(INJECTION_PAYLOAD)
    assert page.select_one("#privacy a[href='mailto:photos@example.org']")


def test_no_origin_may_embed_or_call_by_default(town_directory):
    client = create_test_client(town_directory)
    assert get_frame_ancestors(client, MAP_URL) == "'none'"
    assert get_allowed_origin(client, API_URL, PARTNER_ORIGIN) is None


def test_allowed_origins_may_embed_only_the_map_and_call_only_the_api(town_client):
    assert get_frame_ancestors(town_client, MAP_URL) == f"https://blog.example.org {PARTNER_ORIGIN}"
    for url in "/", "/destinations/lyon", "/survey", "/curate/login":
        assert get_frame_ancestors(town_client, url) == "'none'"
        assert get_allowed_origin(town_client, url, PARTNER_ORIGIN) is None
    for url in API_URL, "/api/missing":
        assert get_allowed_origin(town_client, url, PARTNER_ORIGIN) == PARTNER_ORIGIN
    assert get_allowed_origin(town_client, API_URL, f"{PARTNER_ORIGIN}.test") is None
    assert "Origin" in town_client.get(API_URL).vary


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("allowed_origins", "example.org"),
        ("allowed_origins", "https://example.org/blog"),
        ("allowed_origins", "https://example.org; script-src *"),
        ("removal_contact", "javascript:alert(1)"),
        ("site_name", "x" * 61),
    ],
)
def test_invalid_site_setting_is_rejected_by_name(name, value):
    with pytest.raises(UserError, match=f"WANDERLENS_{name.upper()} must be"):
        Settings(**{name: value})


def test_home_page_of_one_town_opens_on_its_sights(town_client, client):
    page = fetch_html(town_client, "/")
    (south, west), (north, east) = json.loads(page.select_one("[data-map-config]").text)["bounds"]
    assert south < LYON[0] < north < south + 0.1
    assert west < LYON[1] < east
    assert {*select_texts(page, "#top-sights h3 a")} == {
        "Old Cathedral",
        "Iron Bridge",
        "Rose Park",
    }
    assert not fetch_html(client, "/").select("#top-sights")


def test_destination_states_its_years_without_a_wrong_clock(town_client):
    lead = fetch_html(town_client, "/destinations/lyon").select_one(".lead").text
    assert "60 photographers between 2017 and 2021." in lead


def test_survey_is_linked_only_if_it_has_questions(town_client, client):
    assert not fetch_html(town_client, "/").select("a[href='/survey']")
    assert fetch_html(client, "/").select("a[href='/survey']")


def test_sitemap_lists_working_pages_and_splits_into_an_index(town_client, monkeypatch):
    assert "Sitemap: http://localhost/sitemap.xml" in town_client.get("/robots.txt").text
    urls = fetch_sitemap_urls(town_client)
    assert len(urls) == len(site.GENERAL_ENDPOINTS) + 1 + 3
    assert {town_client.get(urlsplit(url).path).status_code for url in urls} == {200}
    monkeypatch.setattr(site, "SITEMAP_PAGE_SIZE", 3)
    first_url, second_url = fetch_sitemap_urls(town_client)
    assert [
        *fetch_sitemap_urls(town_client, first_url),
        *fetch_sitemap_urls(town_client, second_url),
    ] == urls
    assert town_client.get("/sitemap.xml?page=3").status_code == 404
