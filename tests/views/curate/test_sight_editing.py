"""Edits to a sight's facts. A rebuild is slow, so each test publishes several at once."""

import shutil
from unittest.mock import patch

import pytest

from pipeline.core.landmark_ids import derive_keyed_id
from tests.factories.destinations import LYON, build_guide_from_rows, make_destination_rows
from tests.helpers.curation import (
    BRIDGE_ID,
    CATHEDRAL_ID,
    LAWN_ID,
    LYON_CURATION_URL,
    PARK_ID,
    CuratorSession,
)
from tests.helpers.html import INJECTION_PAYLOAD, fetch_html, select_texts
from wanderlens.services.import_places import import_place_files
from wanderlens.store.data_directory import DataDirectory
from wanderlens.store.identifiers import read_slug_successors
from wanderlens.store.landmark_queries import get_landmarks_by_id

PLACE_LIST = """name,lat,lon,type,description
Old Cathedral,45.76,4.835,church,A Gothic church.
Silk Museum,45.7725,4.8358,museum,Looms and brocades.
Clock Tower,45.7605,4.838,tower,A belfry.
"""
LICENSED_PHOTOS = [
    row
    | {"page_url": f"https://example.org/{index}", "image_url": f"https://example.org/{index}.jpg"}
    for index, row in enumerate(
        make_destination_rows(
            LYON, 3, [("Cathedral Square", "gothic")], "open", licence="CC BY 2.0"
        )
    )
]
PRIVATE_PHOTO_KEY = f"test:{LYON}:p0:0"
API_URL = "/api/destinations/lyon"


@pytest.fixture(scope="module")
def catalog_curator(shared_curator, tmp_path_factory):
    """A session on the shared guide plus a catalog. Tests must not record edits with it."""
    directory = tmp_path_factory.mktemp("catalog") / "data"
    shutil.copytree(shared_curator.data_directory, directory)
    list_path = directory.with_name("places.csv")
    list_path.write_text(PLACE_LIST)
    import_place_files(DataDirectory(directory).real, [list_path])
    build_guide_from_rows(directory, LICENSED_PHOTOS)
    return CuratorSession(directory, "cataloguer")


@pytest.fixture
def curator(catalog_curator, data_directory):
    shutil.copytree(catalog_curator.data_directory, data_directory)
    return CuratorSession(data_directory)


def post_together(curator, requests):
    """Post each (url, form) of `requests`, and publish them in one rebuild."""
    with patch.object(curator.app.extensions["rebuild_worker"], "request_rebuild"):
        for url, form in requests:
            curator.post_form(url, **form)
    curator.post_form("/curate/rebuild")


def submit_edits(curator, *forms):
    post_together(curator, [(f"{LYON_CURATION_URL}/edits", form) for form in forms])


def undo_all_edits(curator):
    forms = curator.get_page("/curate/edits").select(".log .undo")
    post_together(curator, [(form["action"], {}) for form in forms])


def find_landmark_id(curator, name):
    [landmark_id] = (key for key, text in curator.get_public_values("name").items() if text == name)
    return landmark_id


def read_form(curator, landmark_id, selector, text):
    """Return the fields of the form in the element of `selector` that contains `text`."""
    page = curator.get_page(f"{LYON_CURATION_URL}/landmarks/{landmark_id}")
    [row] = (row for row in page.select(selector) if text in row.strong.text)
    return {field["name"]: field["value"] for field in row.select("input")}


def fetch_features(curator):
    return curator.visitor_client.get(f"{API_URL}/landmarks").json["features"]


def fetch_public_page(curator, landmark_id):
    return fetch_html(curator.visitor_client, f"/destinations/lyon/landmarks/{landmark_id}")


def test_page_explains_the_name_and_lists_the_runners_up(catalog_curator):
    page = catalog_curator.get_page(f"{LYON_CURATION_URL}/landmarks/{CATHEDRAL_ID}")
    source, support = select_texts(page, "#name-evidence dd")
    assert (source, support) == ("The catalog", "14 photographers wrote this name here.")
    assert select_texts(page, "#matched-place strong") == ["Old Cathedral"]
    assert select_texts(page, "#runners-up strong") == ["Cathedral Square", "Zx81"]
    assert select_texts(page, "#place-options strong") == ["Clock Tower"]


def test_facts_reach_the_public_pages_and_plans_and_can_be_undone(curator):
    before = fetch_features(curator)
    tower_id = find_landmark_id(curator, "Clock Tower")
    photo_key = LICENSED_PHOTOS[2]["key"]
    added_id = derive_keyed_id("curator:45.76020,4.83600:Puppet House")
    submit_edits(
        curator,
        read_form(curator, CATHEDRAL_ID, "#runners-up li", "Cathedral Square"),
        {"action": "add_sight", "name": "Puppet House", "coordinates": "45.7602, 4.836"},
        {"action": "move_pin", "landmark": BRIDGE_ID, "coordinates": "45.7645 4.836"},
        {"action": "set_stay", "landmark": tower_id, "minutes": 35},
        {"action": "set_role", "landmark": PARK_ID, "role": "spot"},
        {"action": "set_role", "landmark": LAWN_ID, "role": "sight"},
    )
    submit_edits(
        curator,
        {"action": "set_description", "landmark": added_id, "description": INJECTION_PAYLOAD},
        {"action": "set_place_type", "landmark": added_id, "place_type": "museum"},
        {"action": "choose_photo", "landmark": added_id, "photo": photo_key},
    )
    assert curator.get_public_values("name")[CATHEDRAL_ID] == "Cathedral Square"
    assert curator.get_public_values("description")[CATHEDRAL_ID] == "A Gothic church."
    roles = curator.get_public_values("role")
    assert (roles[PARK_ID], roles[LAWN_ID], roles[added_id]) == ("spot", "sight", "sight")
    assert INJECTION_PAYLOAD in fetch_public_page(curator, added_id).select_one(".lead").text
    assert "35 min, as our curators advise" in fetch_public_page(curator, tower_id).main.text
    museums = fetch_html(curator.visitor_client, "/destinations/lyon?theme=museums")
    assert "Puppet House" in select_texts(museums, ".landmark-row h3 a")
    trip_url = f"{API_URL}/trip?days=1&liked={added_id},{BRIDGE_ID}"
    stops = {
        stop["id"]: stop for stop in curator.visitor_client.get(trip_url).json["days"][0]["stops"]
    }
    assert (stops[BRIDGE_ID]["lat"], stops[BRIDGE_ID]["lon"]) == pytest.approx((45.7645, 4.836))
    assert added_id in stops
    with DataDirectory(curator.data_directory).real.guide.open_read_transaction() as db:
        assert get_landmarks_by_id(db, [added_id])[added_id].cover_photo_key == photo_key
    picture_page = curator.get_page(f"{LYON_CURATION_URL}/landmarks/{added_id}/picture")
    assert len(picture_page.select(".gallery li")) == len(LICENSED_PHOTOS)
    assert select_texts(picture_page, ".gallery .badge") == ["Current picture"]
    assert len(curator.get_page(f"{LYON_CURATION_URL}/landmarks/{added_id}").select(".log li")) == 4

    undo_all_edits(curator)
    assert fetch_features(curator) == before


def test_closed_sight_says_so_and_is_neither_suggested_nor_planned_even_if_liked(curator):
    submit_edits(curator, {"action": "close_sight", "landmark": CATHEDRAL_ID})
    client = curator.visitor_client
    assert "Closed to visitors" in fetch_public_page(curator, CATHEDRAL_ID).main.text
    rows = select_texts(fetch_html(client, "/destinations/lyon"), ".landmark-row h3")
    assert rows[-1].endswith("Old Cathedral Closed")
    for query in "", "theme=churches", f"method=paper&liked={BRIDGE_ID}":
        ids = [row["id"] for row in client.get(f"{API_URL}/recommendations?{query}").json]
        assert ids and CATHEDRAL_ID not in ids
    walk = client.get(f"{API_URL}/walk?liked={CATHEDRAL_ID}").json
    assert CATHEDRAL_ID not in [stop["id"] for stop in walk["stops"]]
    trip = client.get(f"{API_URL}/trip?liked={CATHEDRAL_ID}").json
    assert {"id": CATHEDRAL_ID, "reason": "closed"} in [
        {"id": row["id"], "reason": row["reason"]} for row in trip["left_out"]
    ]
    saved_plan = fetch_html(client, f"/destinations/lyon/trip?plan={CATHEDRAL_ID},{BRIDGE_ID}")
    assert any("Closed" in text for text in select_texts(saved_plan, ".badge"))

    submit_edits(curator, {"action": "reopen_sight", "landmark": CATHEDRAL_ID})
    assert next(iter(curator.get_public_values("name"))) == CATHEDRAL_ID


def test_link_transfers_a_place_with_its_edits_and_unlink_removes_its_facts(curator):
    museum_id = find_landmark_id(curator, "Silk Museum")
    landmark_id = PARK_ID
    submit_edits(
        curator,
        {"action": "set_stay", "landmark": museum_id, "minutes": 35},
        read_form(curator, landmark_id, "#place-options li", "Silk Museum"),
        {"action": "unlink_place", "landmark": CATHEDRAL_ID},
        {"action": "hide_landmark", "landmark": find_landmark_id(curator, "Clock Tower")},
    )
    descriptions = curator.get_public_values("description")
    assert find_landmark_id(curator, "Silk Museum") == landmark_id
    assert (descriptions[landmark_id], descriptions[CATHEDRAL_ID]) == ("Looms and brocades.", None)
    assert "A belfry." not in descriptions.values()
    assert "as our curators advise" in fetch_public_page(curator, landmark_id).main.text
    assert "No effect" not in curator.get_page("/curate").text


def test_hidden_cluster_does_not_return_as_its_place(curator):
    submit_edits(curator, {"action": "hide_landmark", "landmark": CATHEDRAL_ID})
    assert "Old Cathedral" not in curator.get_public_values("name").values()


@pytest.mark.parametrize(
    ("action", "form", "expected_message"),
    [
        ("add_sight", {"name": "Inn", "coordinates": "4.835, 45.76"}, "latitude first"),
        ("add_sight", {"name": "iron bridge", "coordinates": "45.764, 4.835"}, "already"),
        ("move_pin", {"coordinates": "45,76 4,83"}, "like 45.7623"),
        ("move_pin", {"coordinates": "nan, nan"}, "like 45.7623"),
        ("move_pin", {"coordinates": "45.9, 4.835"}, "at most 3"),
        ("set_description", {"description": "x" * 401}, "at most 400"),
        ("set_stay", {"minutes": 481}, "5 to 480"),
        ("set_stay", {"minutes": 30, "landmark": LAWN_ID}, "is a spot"),
        ("set_place_type", {"place_type": "spaceport"}, "not one of"),
        ("set_role", {"role": "hero"}, "not one of"),
        ("choose_photo", {"photo": PRIVATE_PHOTO_KEY}, "no open licence"),
        ("choose_photo", {"photo": LICENSED_PHOTOS[0]["key"], "landmark": PARK_ID}, "not from"),
        ("link_place", {"place": "osm:way/1"}, "no such place"),
    ],
)
def test_invalid_fact_is_rejected_with_its_cause(catalog_curator, action, form, expected_message):
    response = catalog_curator.submit_edit(action, 400, **{"landmark": CATHEDRAL_ID} | form)
    assert expected_message in response.text
    assert not catalog_curator.get_page("/curate/edits").select(".log li")


def test_edits_of_sights_with_no_cluster_follow_them_to_other_destinations(curator):
    tower_id = find_landmark_id(curator, "Clock Tower")
    museum_id = find_landmark_id(curator, "Silk Museum")
    submit_edits(
        curator,
        {"action": "add_sight", "name": "Puppet House", "coordinates": "45.7602, 4.836"},
        {"action": "rename_landmark", "landmark": tower_id, "name": "Belfry"},
        {"action": "rename_landmark", "landmark": museum_id, "name": "Loom Hall"},
    )
    circles = [("Silk Quarter", 45.76, 4.835, 0.9), ("Loom Quarter", 45.776, 4.835, 0.7)]
    rows = make_destination_rows((45.774, 4.835), 4, [("Hill", "hill")], "north")
    build_guide_from_rows(curator.data_directory, rows, changes={"destinations": circles})
    added_id = derive_keyed_id("curator:45.76020,4.83600:Puppet House")
    with DataDirectory(curator.data_directory).real.guide.open_read_transaction() as db:
        landmarks = get_landmarks_by_id(db, [tower_id, museum_id, added_id]).values()
        successor = read_slug_successors(db)["lyon"]
    assert {landmark.name: landmark.destination for landmark in landmarks} == {
        "Belfry": "silk-quarter",
        "Loom Hall": "loom-quarter",
        "Puppet House": successor,
    }
