import pytest

from tests.factories.destinations import (
    GHENT,
    LYON,
    build_guide_from_rows,
    make_destination_rows,
    make_sparse_destination_rows,
)
from tests.helpers.html import (
    create_test_client,
    fetch_html,
    fetch_landmarks,
    list_public_urls,
    select_texts,
)


def test_public_pages_have_unique_title_and_simulated_notice_but_no_cookie(client):
    titles = set()
    for url in list_public_urls(client):
        assert "Set-Cookie" not in client.get(url).headers
        page = fetch_html(client, url)
        assert len(page.select("h1")) == 1
        assert "Simulated data" in page.select_one(".banner").text
        assert "(simulated data)" in page.select_one('[property="og:title"]')["content"]
        titles.add(page.title.text)
    assert len(titles) == len(list_public_urls(client))


def test_internal_links_and_assets_resolve(client):
    linked_urls = set()
    for url in list_public_urls(client):
        page = fetch_html(client, url)
        links = [element.get("href") or element["src"] for element in page.select("[href], [src]")]
        # One link per parent path is sufficient.
        linked_urls.update(
            {link.rpartition("/")[0]: link for link in links if link[0] == "/"}.values()
        )
        linked_urls.update(link for link in links if link.startswith(("/static", "/leaflet")))
        linked_urls.add(page.select_one('[property="og:image"]')["content"])
    for link in sorted(linked_urls):
        with client.get(link.partition("#")[0]) as response:
            assert response.status_code in (200, 302, 303), link


def test_destination_lists_landmarks_in_rank_order_and_filters_by_theme(client):
    landmarks = [each for each in fetch_landmarks(client, "paris") if each["role"] == "sight"]
    page = fetch_html(client, "/destinations/paris")
    assert select_texts(page, ".landmark-list h3 a") == [
        landmark["name"] for landmark in landmarks[:20]
    ]
    churches = [landmark["name"] for landmark in landmarks if "churches" in landmark["themes"]]
    assert (
        select_texts(
            fetch_html(client, "/destinations/paris?theme=churches"), ".landmark-list h3 a"
        )
        == churches
    )
    assert 0 < len(churches) < len(landmarks)


def test_similar_destinations_show_shared_tags_and_filter_by_country(client):
    page = fetch_html(client, "/destinations/florence")
    assert "Italy" in select_texts(page, "#similar .overline")
    assert all(reason.startswith("In common:") for reason in select_texts(page, "#similar .reason"))
    abroad = select_texts(
        fetch_html(client, "/destinations/florence?abroad=1"), "#similar .overline"
    )
    assert abroad and "Italy" not in abroad


def test_systems_page_lists_all_five_systems(client):
    page = fetch_html(client, "/destinations/florence/similar")
    assert select_texts(page, "h2") == [f"System {letter}" for letter in "ABCDE"]


def test_comparison_has_two_maps_and_sorts_shared_tags_by_contribution(client):
    page = fetch_html(client, "/compare/florence/rome")
    shares = [float(meter["value"]) for meter in page.select("meter")]
    assert len(page.select(".map")) == 2
    assert shares == sorted(shares, reverse=True) != []


def test_comparison_pairs_distinct_landmarks_by_main_theme(client):
    themes = {
        landmark["name"]: landmark["themes"]
        for slug in ("florence", "rome")
        for landmark in fetch_landmarks(client, slug)
    }
    names = select_texts(fetch_html(client, "/compare/florence/rome"), ".landmark-pairs td a")
    assert len(set(names)) == len(names) > 2
    assert [themes[name][0] for name in names[::2]] == [themes[name][0] for name in names[1::2]]


def test_tag_page_ranks_destinations_and_ignores_case(client):
    page = fetch_html(client, "/tags/GONDOLA")
    assert select_texts(page, "tbody a")[0] == "Venice"


def test_destination_list_filters_by_theme_and_month(client):
    all_names = select_texts(fetch_html(client, "/destinations"), ".card h3")
    april_names = select_texts(fetch_html(client, "/destinations?month=4"), ".card h3")
    assert "Kyoto" in april_names and len(april_names) < len(all_names)
    assert (
        "Kyoto" in select_texts(fetch_html(client, "/destinations?theme=temples"), ".card h3")[:2]
    )


def test_landmark_under_wrong_destination_redirects_to_canonical_url(client):
    landmark_id = fetch_landmarks(client, "paris")[0]["id"]
    response = client.get(f"/destinations/rome/landmarks/{landmark_id}")
    assert response.location == f"/destinations/paris/landmarks/{landmark_id}"


@pytest.mark.parametrize(
    "url, status, expected_message",
    [
        ("/nowhere", 404, "no page at this address"),
        ("/destinations/atlantis", 404, "no guide to that destination"),
        (
            "/destinations/paris/landmarks/99999999999999999999999",
            404,
            "no landmark 99999999999999999999999",
        ),
        ("/destinations/paris?page=99", 404, "no such page"),
        ("/destinations/paris?theme=nonsense", 400, "“theme” must be one of"),
        ("/destinations?month=13", 400, "“month” takes an integer from 1 to 12, not “13”"),
        ("/destinations/paris/downloads/secrets.csv", 404, "no such download"),
        ("/compare/paris/atlantis", 404, "no guide to that destination"),
        ("/tags/nosuchtag", 404, "“nosuchtag”"),
        ("/places/99999999999999999999", 404, "no such place"),
        ("/search?q=" + "a" * 201, 400, "at most 200 characters"),
    ],
)
def test_invalid_url_gets_error_page_with_reason(client, url, status, expected_message):
    assert expected_message in fetch_html(client, url, status).select_one("[role=alert]").text


def test_empty_site_shows_notice_and_still_searches_gazetteer(data_directory):
    client = create_test_client(data_directory)
    assert "No destinations yet" in fetch_html(client, "/").text
    assert client.get("/api/destinations").json == []
    assert "Rome, Lazio, Italy" in fetch_html(client, "/search?q=rome").text


def test_destinations_with_little_data_show_notices(data_directory):
    build_guide_from_rows(
        data_directory,
        make_destination_rows(LYON, 3, tags="", title="", taken=None)
        + make_sparse_destination_rows(GHENT),
    )
    client = create_test_client(data_directory)
    assert "No sights yet" in fetch_html(client, "/destinations/ghent").text
    assert "Too few people" in fetch_html(client, "/destinations/lyon").text
    for slug in ("ghent", "lyon"):
        assert not fetch_html(client, f"/destinations/{slug}").select('[href$="/walk"]')
    [landmark] = fetch_landmarks(client, "lyon")
    for suffix in ("/for-you", "/walk", "/similar", f"/landmarks/{landmark['id']}"):
        assert not fetch_html(client, f"/destinations/lyon{suffix}").select(".banner")


def test_real_import_replaces_simulated_data_while_serving(writable_directory):
    client = create_test_client(writable_directory)
    assert fetch_html(client, "/").select(".banner")
    build_guide_from_rows(writable_directory, make_destination_rows(LYON))
    assert not fetch_html(client, "/").select(".banner")
    assert [destination["slug"] for destination in client.get("/api/destinations").json] == ["lyon"]


def test_every_route_answers_for_a_destination_without_landmarks(data_directory):
    build_guide_from_rows(data_directory, make_sparse_destination_rows(GHENT))
    client = create_test_client(data_directory)
    urls = [
        rule.rule.replace("<slug>", "ghent")
        for rule in client.application.url_map.iter_rules()
        if rule.arguments == {"slug"} and "GET" in rule.methods
    ]
    assert "/api/destinations/ghent/trip" in urls
    assert [url for url in urls if client.get(url).status_code >= 500] == []
