import datetime
import json
from dataclasses import replace

import pytest
from babel.messages import Catalog

from pipeline.naming.models import Relation, RelativePosition
from tests.helpers.html import (
    INJECTION_PAYLOAD,
    create_test_app,
    create_test_client,
    fetch_html,
    list_public_urls,
    select_texts,
)
from tests.helpers.survey import read_exported_answers, start_survey, submit_answers
from wanderlens.store import landmark_queries
from wanderlens.views import message_extraction, template_filters, translations
from wanderlens.views.context import get_guide_connection
from wanderlens.views.localized_names import format_landmark_name, format_local_name

GERMAN_BROWSER = {"Accept-Language": "de-AT,en;q=0.8"}


def create_request_context(client, language):
    return client.application.test_request_context(headers={"Accept-Language": language})


def load_top_sight(slug):
    return landmark_queries.list_ranked_sights(get_guide_connection(), slug, 1)[0]


@pytest.mark.parametrize(
    "header, expected",
    [
        ("de-AT,en;q=0.8", "de"),
        ("ja,fr;q=0.5,es;q=0.7", "es"),
        ("en-US,de;q=0.9", "en"),
        ("de;q=0", "en"),
        ("../de;;q=x,*", "en"),
        ("", "en"),
    ],
)
def test_browser_selects_language_without_prefix(client, header, expected):
    response = client.get("/about", headers={"Accept-Language": header})
    assert f'<html lang="{expected}">' in response.text
    assert response.headers["Content-Language"] == expected
    assert "Accept-Language" in response.vary


def test_prefix_overrides_browser_and_stays_in_every_link(client):
    for url in [*list_public_urls(client), "/destinations/paris/trip?days=1"]:
        page = fetch_html(client, f"/fr{url}", headers=GERMAN_BROWSER)
        assert page.html["lang"] == "fr"
        assert "modèle de langage" in page.footer.text
        links = page.select("a[href^='/']:not([hreflang])")
        assert [link["href"] for link in links if not link["href"].startswith("/fr/")] == []
    assert "Set-Cookie" not in client.get("/fr/", headers=GERMAN_BROWSER).headers


def test_switch_keeps_path_query_and_proxy_prefix(built_directory):
    client = create_test_client(built_directory, proxies=1)
    page = fetch_html(client, "/de/search?q=a+b", headers={"X-Forwarded-Prefix": "/guide"})
    assert [link["href"] for link in page.select(".language-switch a")] == [
        f"/guide/{language}/search?q=a+b" for language in translations.list_languages()
    ]
    assert select_texts(page, ".language-switch [aria-current]") == ["Deutsch"]


def test_json_routes_and_workbench_ignore_browser_language(client):
    url = "/api/destinations/paris/recommendations"
    assert client.get(url, headers=GERMAN_BROWSER).json == client.get(url).json
    assert client.get(f"{url}?lang=de").json[0]["because"].startswith("Ein Klassiker")
    assert fetch_html(client, "/curate/login", headers=GERMAN_BROWSER).html["lang"] == "en"
    assert client.get("/de/curate/login").location == "/curate/login"


def test_robots_rules_cover_prefixed_urls(client):
    assert "Disallow: /de/destinations/*/walk" in client.get("/robots.txt").text.splitlines()


def test_negotiated_page_requests_json_in_its_language(client):
    page = fetch_html(client, "/destinations/paris", headers=GERMAN_BROWSER)
    assert page.select_one("form.search")["data-source"] == "/api/search?lang=de"
    assert json.loads(page.select_one("#script-messages").text)["Link copied"] == "Link kopiert"


def test_outside_text_is_escaped_in_translated_messages(client):
    page = fetch_html(client, "/de/search", query_string={"q": f'%(x)s "{INJECTION_PAYLOAD}'})
    assert page.h1.text == f'Suche nach „%(x)s "{INJECTION_PAYLOAD}“'
    error_page = fetch_html(client, "/de/destinations?month=<img src=x>", expected_status=400)
    assert "nicht „<img src=x>“" in error_page.select_one("[role=alert]").text
    assert not page.select("img[src=x]") and not error_page.select("img[src=x]")


@pytest.mark.parametrize(
    "language, filter_name, arguments, expected",
    [
        ("de", "format_count", [1001, "photo"], "1.001 Fotos"),
        ("fr", "format_count", [0, "photo"], "0 photo"),
        ("de", "format_distance", [1530], "1,5 km"),
        ("de", "format_duration", [75], "1 Std. 15 Min."),
        ("de", "format_weekday_date", [datetime.date(2027, 5, 3)], "Mo., 3. Mai"),
        ("es", "format_date", ["2027-01-04"], "4 de enero de 2027"),
        ("fr", "format_theme_series", [["castles", "bridges"]], "châteaux et ponts"),
        ("es", "translate_country", ["Germany"], "Alemania"),
        ("de", "translate_term", ["lighthouse"], "Leuchtturm"),
    ],
)
def test_filter_follows_language(client, language, filter_name, arguments, expected):
    with create_request_context(client, language):
        assert getattr(template_filters, filter_name)(*arguments) == expected


@pytest.mark.parametrize(
    "language, name_source, expected",
    [
        ("en", "catalog", ("Iron Tower", "Tour de fer")),
        ("de", "catalog", ("Eisenturm", "Tour de fer")),
        ("es", "catalog", ("Iron Tower", "Tour de fer")),
        ("fr", "catalog", ("Tour de fer", None)),
        ("de", "curator", ("Iron Tower", "Tour de fer")),
    ],
)
def test_sight_takes_catalog_name_with_local_name_beside_it(
    client, language, name_source, expected
):
    with create_request_context(client, language):
        sight = replace(
            load_top_sight("paris"),
            name="Iron Tower",
            local_name="Tour de fer",
            names={"de": "Eisenturm"},
            name_source=name_source,
        )
        assert (format_landmark_name(sight), format_local_name(sight)) == expected


@pytest.mark.parametrize(
    "language, position, expected",
    [
        ("de", (Relation.DISTANCE, None, 90, 1230, "Gate"), "Tor 1,2 km östlich des Zentrums"),
        ("de", (Relation.SIDE, "Zwinger", 45, 80), "Zwinger, Nordostseite"),
        ("fr", (Relation.DIRECTION, "Livie", 270, 400), "À l’ouest de Livie"),
        ("es", (Relation.NEAR, "{side} %s", 0, 50), "Cerca de {side} %s"),
    ],
)  # fmt: skip
def test_positional_name_follows_language(client, language, position, expected):
    name_position = json.dumps(RelativePosition(*position)._asdict())
    with create_request_context(client, language):
        spot = replace(load_top_sight("paris"), name_position=name_position)
        assert format_landmark_name(spot) == expected


def test_survey_resumes_after_switch_and_records_each_language(writable_directory):
    client = start_survey(create_test_app(writable_directory), "/de/survey", age="Under 25")
    for url in "/de/survey", "/fr/survey", "/survey":
        submit_answers(client, "1", url=url)
    rows = read_exported_answers(writable_directory)
    assert [(row["question"], row["language"]) for row in rows] == [
        ("1", "de"),
        ("2", "fr"),
        ("3", "en"),
    ]
    assert {row["age"] for row in rows} == {"Under 25"}


def test_one_catalog_file_adds_a_language(built_directory, tmp_path, monkeypatch, request):
    for module in translations, message_extraction:
        monkeypatch.setattr(module, "CATALOG_DIRECTORY", tmp_path)
    translations.list_languages.cache_clear()
    request.addfinalizer(translations.list_languages.cache_clear)
    template = Catalog()
    template.add("How it works")
    message_extraction.update_catalog("pt-BR", template)
    path = tmp_path / "pt-BR.po"
    text = path.read_text(encoding="utf-8")
    path.write_text(text.replace('works"\nmsgstr "', 'works"\nmsgstr "Como funciona'), "utf-8")
    page = fetch_html(create_test_client(built_directory), "/pt-BR/about")
    assert page.title.text.startswith("Como funciona")
    assert select_texts(page, ".language-switch a") == ["English", "Português (Brasil)"]
