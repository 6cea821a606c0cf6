"""Edits keep applying after later builds."""

from tests.factories.destinations import (
    LYON,
    build_guide_from_rows,
    make_destination_rows,
    store_photo_rows,
)
from tests.helpers.curation import (
    BRIDGE_ID,
    CATHEDRAL_ID,
    LAWN_ID,
    LYON_CURATION_URL,
    PARK_ID,
    SIGHT_CAPTIONS,
)
from tests.helpers.html import select_texts
from wanderlens.store.data_directory import DataDirectory
from wanderlens.store.photos import delete_photos

NEW_LANDMARK_PHOTOS = make_destination_rows(
    (LYON[0], LYON[1] + 0.01), 40, [("Glass Tower", "tower")], "new"
)


def edit_every_landmark(curator):
    curator.submit_edit("rename_landmark", landmark=CATHEDRAL_ID, name="Saint-Jean")
    curator.submit_edit("pin_tag", landmark=CATHEDRAL_ID, tag="river")
    curator.submit_edit("hide_landmark", landmark=BRIDGE_ID)
    curator.submit_edit("merge_landmarks", landmark=LAWN_ID, into=PARK_ID)


def assert_edits_apply(curator):
    names = curator.get_public_values("name")
    assert sorted(names.values())[::2] == ["Glass Tower", "Saint-Jean"]
    assert len(names) == 3
    assert curator.get_public_values("tags")[CATHEDRAL_ID][0] == "river"
    assert "lawn" in curator.get_public_values("tags")[PARK_ID]
    assert not curator.get_page("/curate").select(".notice")


def delete_rows(curator, rows):
    with DataDirectory(curator.data_directory).real.photos.open_write_transaction() as db:
        delete_photos(db, [row["key"] for row in rows], [])


def test_edits_follow_landmarks_that_move_and_change_rank(curator):
    edit_every_landmark(curator)
    shifted_centre = (LYON[0] + 0.0003, LYON[1])
    build_guide_from_rows(
        curator.data_directory,
        NEW_LANDMARK_PHOTOS + make_destination_rows(shifted_centre, 20, SIGHT_CAPTIONS, "later"),
    )
    assert_edits_apply(curator)


def test_edits_apply_after_the_guide_database_is_deleted(curator):
    edit_every_landmark(curator)
    for path in curator.data_directory.glob("guide.db*"):
        path.unlink()
    build_guide_from_rows(curator.data_directory, NEW_LANDMARK_PHOTOS)
    assert_edits_apply(curator)


def test_orphaned_edit_is_listed_and_applies_again_when_its_landmark_returns(curator):
    curator.submit_edit("rename_landmark", landmark=LAWN_ID, name="Great Lawn")
    curator.submit_edit("merge_landmarks", landmark=PARK_ID, into=LAWN_ID)
    delete_rows(
        curator,
        [row for row in make_destination_rows(LYON, 14, SIGHT_CAPTIONS) if "lawn" in row["tags"]],
    )
    build_guide_from_rows(curator.data_directory)
    assert sorted(curator.get_public_values("name")) == [CATHEDRAL_ID, BRIDGE_ID, PARK_ID]
    orphan_lines = select_texts(curator.get_page("/curate"), ".notice .log > li")
    assert [line.split()[0] for line in orphan_lines] == ["Merged", "Renamed"]
    assert all("Its landmark is gone." in line for line in orphan_lines)

    build_guide_from_rows(
        curator.data_directory, make_destination_rows(LYON, 8, SIGHT_CAPTIONS, "later")
    )
    assert curator.get_public_values("name")[LAWN_ID] == "Great Lawn"
    assert not curator.get_page("/curate").select(".notice")


def test_edits_of_a_deleted_destination_are_listed_as_orphaned(curator):
    curator.submit_edit("rename_destination", name="Lugdunum")
    curator.submit_edit("hide_landmark", landmark=PARK_ID)
    curator.submit_edit("hide_tag", tag="gothic", scope="everywhere")
    with DataDirectory(curator.data_directory).real.photos.open_write_transaction() as db:
        keys = [key for (key,) in db.execute("SELECT key FROM photos WHERE lon < 6")]
        delete_photos(db, keys, [])
    build_guide_from_rows(curator.data_directory)
    hidden, renamed = select_texts(curator.get_page("/curate"), ".notice .log > li")
    assert "Its landmark is gone." in hidden
    assert "Its destination is gone." in renamed


def test_hide_of_a_landmark_that_became_much_larger_is_withheld_until_it_is_moved(
    curator, run_command
):
    curator.submit_edit("hide_landmark", landmark=LAWN_ID)
    lawn_position = (LYON[0] + 0.012, LYON[1])
    rows = make_destination_rows(lawn_position, 40, SIGHT_CAPTIONS[3:], "later")
    store_photo_rows(curator.data_directory, rows)
    assert "their landmarks changed: 1." in run_command("build").stderr
    assert LAWN_ID in curator.get_public_values("name")
    assert "1 edit with no effect" in curator.get_page(LYON_CURATION_URL).text

    notice = curator.get_page("/curate").select_one(".notice")
    assert "much larger" in notice.text
    form = notice.select_one("form.move")
    fields = {name: form.select_one(f"[name={name}]")["value"] for name in ("target", "landmark")}
    curator.post_form(form["action"], **fields)
    assert LAWN_ID not in curator.get_public_values("name")
    assert not curator.get_page("/curate").select(".notice")
    curator.post_form(form["action"], expected_status=409, **fields)
