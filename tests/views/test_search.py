import pytest

from tests.helpers.html import fetch_html, fetch_landmarks, select_texts


@pytest.mark.parametrize(
    "query, expected_name",
    [
        ("flo", "Florence"),
        ("FLORENCE", "Florence"),
        ("Firenze", "Florence"),
        ("florance", "Florence"),
        ("Roma", "Rome"),
        ("İstanbul", "Istanbul"),
        ("京都", "Kyoto"),
        ("München", "Munich"),
        ("Romme", "Rome"),
        ("Parsi", "Paris"),
        ("Rme", "Rome"),
        ("NYC", "New York City"),
        ("Paris Eiffel Tower", "Eiffel Tower"),
        ("Parsi eiffel", "Eiffel Tower"),
        ("tower eiffel paris france", "Eiffel Tower"),
        ("eiffeltower", "Eiffel Tower"),
        ("Ft Worth", "Fort Worth"),
        ("Saint Louis", "St. Louis"),
        ("eifel", "Eiffel Tower"),
        ("eiffel tower paris", "Eiffel Tower"),
    ],
)
def test_first_autocomplete_result_is_the_intended_match(client, query, expected_name):
    assert client.get("/api/search", query_string={"q": query}).json[0]["name"] == expected_name


@pytest.mark.parametrize("query", ["", "a", "%", "'; --", "\x00", '"*', ",,,", "zzqqzzqq"])
def test_meaningless_query_has_no_results(client, query):
    assert client.get("/api/search", query_string={"q": query}).json == []


def test_homonym_with_a_guide_is_listed_first(client):
    page = fetch_html(client, "/search?q=rome")
    names = select_texts(page, ".links a")
    assert page.h1.text == "Which “rome” do you mean?"
    assert names[:2] == ["Rome, Lazio, Italy", "Rome, Georgia, United States"]


@pytest.mark.parametrize("query", ["Rome, Georgia", "georgia rome", "Rome GA", "Rome, Georgia, US"])
def test_region_disambiguates_homonyms(client, query):
    names = select_texts(fetch_html(client, f"/search?q={query}"), ".links a")
    assert names[0] == "Rome, Georgia, United States"
    assert "Rome, Lazio, Italy" not in names


def test_match_by_another_name_states_it(client):
    notes = {result["name"]: result["note"] for result in client.get("/api/search?q=Venice").json}
    assert notes["Dayton"].endswith("Also called “Venice”")


def test_country_lists_its_destinations(client):
    destinations = client.get("/api/destinations").json
    expected = {item["name"] for item in destinations if item["country"] == "Italy"}
    names = select_texts(fetch_html(client, "/search?q=Italia"), ".links a")
    assert expected <= {name.partition(",")[0] for name in names}
    assert len(expected) > 1


def test_type_word_finds_a_sight_of_that_type_in_any_language(client):
    bridges = [
        item for item in fetch_landmarks(client, "florence") if item["place_type"] == "bridge"
    ]
    assert client.get("/api/search?q=Florenz Brücke").json[0]["name"] == bridges[0]["name"]


def test_town_inside_a_guide_opens_that_guide_there(client):
    result = client.get("/api/search?q=Vatican City").json
    (url,) = (item["url"] for item in result if item["note"] == "In the guide to Rome")
    assert client.get(f"/places/{url.rpartition('=')[2]}").location == url
    page, full_page = fetch_html(client, url), fetch_html(client, "/destinations/rome")
    assert select_texts(page, ".notice")[0].startswith("Vatican City is part of this guide.")
    assert 0 < len(page.select(".landmark-row")) < len(full_page.select(".landmark-row"))


def test_place_without_guide_shows_facts_and_nearest_destinations(client):
    page = fetch_html(client, "/places/4219762")
    assert "America/New_York" in select_texts(page, ".facts dd")
    assert select_texts(page, ".links a")[0].startswith("New York")
    assert page.select(".map")


def test_place_with_guide_redirects_to_it(client):
    assert client.get("/places/3169070").location == "/destinations/rome"
