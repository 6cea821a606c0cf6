from datetime import UTC, datetime
from types import SimpleNamespace

import pytest

from tests.factories.destinations import GHENT, LYON, build_guide_from_rows, make_destination_rows
from tests.helpers.html import create_test_client, fetch_html, fetch_landmarks, select_texts
from wanderlens.views.template_filters import list_keywords

LANDMARKS = [
    ("Saint Nizier Church", "gothic"),
    ("Morand Bridge", "church,gothic"),
    ("Blandan Park", "roses"),
    ("Bron Airport", "planes"),
    ("Gadagne Museum", "puppets"),
]


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    """Lyon, where a park has an unnamed corner and December a festival, and a partial Ghent."""
    rows = make_destination_rows(LYON, 24, LANDMARKS)
    corner = LYON[0] + 0.008, LYON[1] + 0.0028
    rows += make_destination_rows(corner, 5, [("", "")], prefix="corner", taken=1_500_000_000)
    for year in 2014, 2015:
        taken = int(datetime(year, 12, 8, 20, tzinfo=UTC).timestamp())
        fields = {"taken": taken, "tags": "night,Lumina Festival"}
        rows += make_destination_rows(LYON, 6, LANDMARKS[:1], prefix=str(year), **fields)
    directory = tmp_path_factory.mktemp("sights")
    build_guide_from_rows(directory, rows + make_destination_rows(GHENT))
    return create_test_client(directory)


@pytest.fixture(scope="module")
def landmarks(client):
    """The properties of Lyon's sights by place type, and of its spot under None."""
    return {landmark["place_type"]: landmark for landmark in fetch_landmarks(client, "lyon")}


def fetch_landmark_page(client, landmark):
    return fetch_html(client, f"/destinations/lyon/landmarks/{landmark['id']}")


def test_api_lists_the_spot_last_and_counts_it_for_its_parent(client, landmarks):
    spot = fetch_landmarks(client, "lyon")[-1]
    assert (spot["role"], spot["name_source"]) == ("spot", "position")
    assert spot["parent_id"] == landmarks["park"]["id"]
    assert landmarks["park"]["photographers"] == 22 + 5


def test_filter_lists_what_a_sight_is_and_shows_its_type(client):
    page = fetch_html(client, "/destinations/lyon?theme=churches")
    assert select_texts(page, ".landmark-list h3 a") == ["Saint Nizier Church"]
    assert select_texts(page, ".landmark-list p")[0] == "Church · 36 photographers"


def test_sight_opens_with_a_sentence_and_lists_its_spots(client, landmarks):
    page = fetch_landmark_page(client, landmarks["park"])
    assert select_texts(page, ".lead")[0].startswith("A park 890 m north of Saint Nizier Church")
    assert select_texts(page, "#spots a") == ["210 m east"]
    assert "5 photographers, most often around 2:00" in page.select_one("#spots").text


def test_only_the_most_photographed_sight_says_so(client, landmarks):
    [church], [airport] = (
        select_texts(fetch_landmark_page(client, landmarks[place_type]), ".lead")
        for place_type in ("church", "airport")
    )
    assert church.endswith("No sight in Lyon draws more photographers.")
    assert "photograph" not in airport and "mention" not in airport


def test_setting_is_a_top_sight_if_the_nearest_sights_are_minor(client, landmarks, monkeypatch):
    monkeypatch.setattr("wanderlens.views.landmarks.NEARBY_CANDIDATE_COUNT", 0)
    page = fetch_landmark_page(client, landmarks["park"])
    assert select_texts(page, ".lead a") == ["Saint Nizier Church"]


def test_spot_links_to_its_sight_and_a_like_counts_for_it(client, landmarks):
    spot, park = landmarks[None], landmarks["park"]
    assert select_texts(fetch_landmark_page(client, spot), ".lead a") == [park["name"]]
    url = "/api/destinations/lyon/recommendations?liked="
    assert client.get(f"{url}{spot['id']}").json == client.get(f"{url}{park['id']}").json


def test_airport_is_recommended_only_for_its_theme(client, landmarks):
    def fetch_names(query):
        results = client.get(f"/api/destinations/lyon/recommendations?{query}").json
        return {result["name"] for result in results}

    assert len(fetch_names("gems=1")) == 4
    assert fetch_names("themes=transport") - fetch_names("gems=1") == {"Bron Airport"}


def test_season_names_its_cause(client, landmarks):
    for page in (
        fetch_html(client, "/destinations/lyon"),
        fetch_landmark_page(client, landmarks["church"]),
    ):
        assert select_texts(page, "#when a") == ["Lumina Festival"]
    assert not fetch_landmark_page(client, landmarks["park"]).select("#when a")


def test_partial_guide_says_so_and_is_not_featured(client):
    [ghent], [lyon] = (
        select_texts(fetch_html(client, f"/destinations/{slug}"), ".lead")
        for slug in ("ghent", "lyon")
    )
    assert "partial" in ghent and "Come for" not in ghent
    assert "partial" not in lyon and "Come for" in lyon
    assert select_texts(fetch_html(client, "/"), ".card h3") == ["Lyon"]


def test_keywords_do_not_repeat_the_name():
    landmark = SimpleNamespace(name="Musée Dobrée", tags=["dobree", "manor", "Musée Dobrée"])
    assert list_keywords(landmark) == ["manor"]


def test_saved_guides_are_linked_without_a_survey(client):
    links = select_texts(fetch_html(client, "/"), ".site-footer a")
    assert "Saved guides" in links and "Take the survey" not in links


def test_search_page_has_its_query_in_the_content(client):
    [field] = fetch_html(client, "/search?q=nizier").select("input[type=search]")
    assert field["value"] == "nizier" and field.find_parent("main")
