import re

import pytest

from tests.helpers.curation import (
    BRIDGE_ID,
    CATHEDRAL_ID,
    LAWN_ID,
    LYON_CURATION_URL,
    PARK_ID,
    CuratorSession,
)
from tests.helpers.html import INJECTION_PAYLOAD, fetch_html, select_texts
from wanderlens.store import edits
from wanderlens.store.data_directory import DataDirectory


def test_rename_updates_the_api_and_search_and_can_be_undone(curator):
    before = curator.get_public_values("name")
    curator.submit_edit("rename_landmark", landmark=PARK_ID, name="  Jardin\n d'Été ")
    assert curator.get_public_values("name")[PARK_ID] == "Jardin d'Été"
    assert "Jardin d'Été" in fetch_html(curator.visitor_client, "/search?q=jardin").main.text
    curator.undo_last_edit()
    assert curator.get_public_values("name") == before


def test_hidden_landmark_is_removed_and_keeps_its_id_after_undo(curator):
    before = curator.get_public_values("name")
    curator.submit_edit("hide_landmark", landmark=BRIDGE_ID)
    assert list(curator.get_public_values("name")) == [CATHEDRAL_ID, PARK_ID, LAWN_ID]
    fetch_html(curator.visitor_client, f"/destinations/lyon/landmarks/{BRIDGE_ID}", 404)
    assert (
        curator.client.get(f"{LYON_CURATION_URL}/landmarks/{BRIDGE_ID}").location
        == f"{LYON_CURATION_URL}/landmarks"
    )
    assert "No effect" not in curator.get_page("/curate").text
    curator.undo_last_edit()
    assert curator.get_public_values("name") == before


def test_merged_landmark_transfers_its_photos_and_redirects(curator):
    before = curator.get_public_values("photos")
    curator.submit_edit("merge_landmarks", landmark=LAWN_ID, into=PARK_ID)
    assert curator.get_public_values("photos")[PARK_ID] == before[PARK_ID] + before[LAWN_ID]
    assert curator.visitor_client.get(f"/destinations/lyon/landmarks/{LAWN_ID}").location.endswith(
        f"/{PARK_ID}"
    )
    assert curator.client.get(f"{LYON_CURATION_URL}/landmarks/{LAWN_ID}").location.endswith(
        f"/{PARK_ID}"
    )
    curator.undo_last_edit()
    assert curator.get_public_values("photos") == before


@pytest.mark.parametrize(
    ("themes", "expected_labels"), [(["water", "sport"], ["Water", "Sport"]), ([], [])]
)
def test_themes_keep_the_submitted_order(curator, themes, expected_labels):
    curator.submit_edit("set_themes", landmark=CATHEDRAL_ID, theme=themes)
    page = fetch_html(curator.visitor_client, f"/destinations/lyon/landmarks/{CATHEDRAL_ID}")
    assert select_texts(page, "[aria-label=Themes] a") == expected_labels


@pytest.mark.parametrize(
    ("scope", "expected_visibility"),
    [
        ("landmark", [False, True, True]),
        ("destination", [False, False, True]),
        ("everywhere", [False, False, False]),
    ],
)
def test_tag_is_hidden_within_the_requested_scope(curator, scope, expected_visibility):
    def get_visibility():
        lyon = curator.get_public_values("tags")
        turin = [*curator.get_public_values("tags", "turin").values()]
        return ["gothic" in tags for tags in (lyon[CATHEDRAL_ID], lyon[BRIDGE_ID], turin[0])]

    curator.submit_edit("hide_tag", tag="gothic", scope=scope, landmark=CATHEDRAL_ID)
    assert get_visibility() == expected_visibility
    assert (
        "Hidden by a curator"
        in curator.get_page(f"{LYON_CURATION_URL}/landmarks/{CATHEDRAL_ID}?q=gothic").text
    )
    curator.undo_last_edit()
    assert all(get_visibility())


def test_blacklisted_tag_must_be_restored_before_it_is_pinned(curator):
    response = curator.submit_edit("pin_tag", 400, tag="nikon", landmark=PARK_ID)
    assert "restore it first" in response.text
    curator.submit_edit("restore_tag", tag="nikon")
    assert "nikon" in curator.get_public_values("tags")[CATHEDRAL_ID]
    curator.submit_edit("pin_tag", tag="nikon", landmark=PARK_ID)
    assert curator.get_public_values("tags")[PARK_ID][0] == "nikon"


def test_merged_tags_count_as_one(curator):
    curator.submit_edit("merge_tags", tag="kirche", into=" River")
    assert {"kirche", "river"} & set(curator.get_public_values("tags")[CATHEDRAL_ID]) == {"river"}
    assert (
        curator.client.get(f"{LYON_CURATION_URL}/tags/kirche").location
        == f"{LYON_CURATION_URL}/tags/river"
    )
    assert "on 27 photos" in curator.get_page(f"{LYON_CURATION_URL}/tags/river").text


def test_renamed_destination_keeps_its_slug(curator):
    curator.submit_edit("rename_destination", name="Lugdunum")
    assert fetch_html(curator.visitor_client, "/destinations/lyon").h1.text == "Lugdunum"
    assert select_texts(curator.get_page("/curate?q=lugd"), "tbody a") == ["Lugdunum"]


def test_hidden_photos_and_photographers_are_excluded_from_counts(curator):
    curator.submit_edit("hide_photo", photo="spam:0")
    assert curator.get_public_values("photos")[CATHEDRAL_ID] == 14 + 39
    curator.submit_edit("hide_photographer", photo="spam:1")
    assert curator.get_public_values("photos")[CATHEDRAL_ID] == 14
    assert "spammer0" in select_texts(curator.get_page("/curate/edits"), ".log li")[0]
    curator.undo_last_edit()
    assert curator.get_public_values("photos")[CATHEDRAL_ID] == 14 + 39


def test_hidden_photographer_is_hidden_in_every_destination(curator):
    photo = curator.get_page(f"{LYON_CURATION_URL}/landmarks/{BRIDGE_ID}/photos").select_one(
        "[name=photo]"
    )
    curator.submit_edit("hide_photographer", photo=photo["value"])
    assert list(curator.get_public_values("photographers", "turin").values()) == [5, 4]


def test_forgotten_photographer_is_removed_from_the_log(curator, run_command):
    curator.submit_edit("hide_photo", photo="spam:2")
    curator.submit_edit("hide_photographer", photo="spam:1")
    run_command("forget", "--photographer", "spammer0")
    assert "spammer0" not in curator.get_page("/curate/edits").text
    with DataDirectory(curator.data_directory).real.people.open_read_transaction() as db:
        assert {(edit.subject, edit.value) for edit in edits.list_active_edits(db)} == {("", "")}


def test_log_records_curator_and_time_and_ignores_a_repeated_submission(curator):
    for _ in range(2):
        curator.submit_edit("hide_tag", tag="zx81")
    CuratorSession(curator.data_directory, "bob").undo_last_edit()
    [line] = select_texts(curator.get_page(f"{LYON_CURATION_URL}/edits"), ".log li")
    timestamp = r"\d{4}-\d\d-\d\d \d\d:\d\d UTC"
    assert re.match(f"Hid “zx81” in Lyon ada, {timestamp}; undone by bob, {timestamp}", line)
    assert not curator.get_page("/curate/destinations/turin/edits").select(".log li")


def test_markup_in_a_name_is_escaped(curator):
    curator.submit_edit("rename_landmark", landmark=PARK_ID, name=INJECTION_PAYLOAD)
    public_page = fetch_html(curator.visitor_client, f"/destinations/lyon/landmarks/{PARK_ID}")
    paths = ["", "/edits", "/landmarks", f"/landmarks/{PARK_ID}", "/tags/park", "/field"]
    for page in [public_page, *(curator.get_page(LYON_CURATION_URL + path) for path in paths)]:
        assert INJECTION_PAYLOAD in page.main.text
        assert not page.select("img[onerror]")


def test_curator_name_replaces_a_generated_duplicate_but_not_a_curated_one(curator):
    curator.submit_edit("rename_landmark", landmark=LAWN_ID, name="Rose Park")
    assert list(curator.get_public_values("name").values()).count("Rose Park") == 1
    assert curator.get_public_values("name")[LAWN_ID] == "Rose Park"
    assert (
        "merge them"
        in curator.submit_edit("rename_landmark", 400, landmark=PARK_ID, name="rose park").text
    )


@pytest.mark.parametrize(
    ("action", "form", "expected_status", "expected_message"),
    [
        ("explode", {}, 400, "no known action"),
        ("rename_landmark", {"landmark": PARK_ID, "name": " ?! "}, 400, "needs a letter"),
        ("rename_destination", {"name": "x" * 81}, 400, "at most 80"),
        ("hide_landmark", {"landmark": "x"}, 400, "No landmark is chosen"),
        ("hide_landmark", {"landmark": 10**30}, 404, "no landmark"),
        ("hide_landmark", {"landmark": LAWN_ID + 1}, 404, "in Lyon"),
        ("merge_landmarks", {"landmark": PARK_ID, "into": PARK_ID}, 400, "one landmark already"),
        ("set_themes", {"landmark": PARK_ID, "theme": "x"}, 400, "not one of the themes"),
        ("hide_tag", {"tag": "unknown"}, 400, "check its spelling"),
        ("merge_tags", {"tag": "park", "into": "PARK"}, 400, "one tag already"),
        ("merge_tags", {"tag": "park", "into": "nikon"}, 400, "restore it first"),
        ("pin_tag", {"tag": "cheappills", "landmark": CATHEDRAL_ID}, 400, "stays private"),
        ("hide_photo", {"photo": "none"}, 400, "no longer in the collection"),
    ],
)
def test_invalid_edit_is_rejected_with_a_message(
    shared_curator, action, form, expected_status, expected_message
):
    assert expected_message in shared_curator.submit_edit(action, expected_status, **form).text
    assert not shared_curator.get_page("/curate/edits").select(".log li")


def test_undoing_an_unknown_edit_returns_404(shared_curator):
    assert "no such edit" in shared_curator.post_form(f"/curate/edits/{10**30}/undo", 404).text


@pytest.mark.parametrize(
    ("back", "expected_location"),
    [
        (f"{LYON_CURATION_URL}?kind=tag",) * 2,
        ("//other.invalid/", "/curate"),
        ("/curate/\n", "/curate"),
    ],
)
def test_redirect_is_limited_to_curation_pages(shared_curator, back, expected_location):
    assert shared_curator.post_form("/curate/rebuild", back=back).location == expected_location
