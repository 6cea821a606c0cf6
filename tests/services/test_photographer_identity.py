"""A photographer is one person for counting, hiding and forgetting, however files spell them."""

import pytest

from pipeline.core.errors import UserError
from pipeline.core.photographers import unify_photographers
from pipeline.curation.edits import Edit, EditAction
from pipeline.sources.photo_keys import compute_digest
from tests.factories.destinations import (
    LYON,
    TURIN,
    build_guide_from_rows,
    make_destination_rows,
    store_photo_rows,
)
from tests.factories.photos import make_photo_table
from tests.helpers.html import create_test_client
from wanderlens.services.forget import forget_photos
from wanderlens.services.hidden_photographers import expand_hidden_photographers
from wanderlens.store.data_directory import DataDirectory
from wanderlens.store.edits import record_edit

SPELLINGS = ["Ada Smith", "ada smith", "ADA SMITH", "AdaSmith"]


def make_rows(**credits_by_key):
    """Return a row per keyword, whose value is `photographer` or `photographer/author`."""
    return [
        {"key": key} | dict(zip(["photographer", "author"], credit.split("/"), strict=False))
        for key, credit in credits_by_key.items()
    ]


@pytest.fixture
def collection(data_directory):
    return DataDirectory(data_directory).real


@pytest.fixture
def store_photos(data_directory, collection):
    """Return a function that stores `make_rows(...)` and returns all stored keys, joined."""

    def store_photos(**credits_by_key):
        store_photo_rows(data_directory, make_rows(**credits_by_key))
        with collection.photos.open_read_transaction() as db:
            return "".join(key for (key,) in db.execute("SELECT key FROM photos ORDER BY key"))

    return store_photos


@pytest.mark.parametrize(
    ("credits", "expected_count"),
    [
        (SPELLINGS, 1),
        (["Strauß", "STRAUSS"], 1),
        (["José", "Jose"], 2),
        (["aB3x", "Ab3X"], 2),
        (["ann/Ann Lee", "ANN/Ann Lee"], 2),
        (["1@N00/Sam", "1@N00", "sam"], 1),
        (["1@N00/Sam", "2@N00/Sam", "sam", "SAM"], 3),
    ],
)
def test_photographers_are_counted_by_identity(credits, expected_count):
    photos = make_photo_table(make_rows(**dict(zip("abcd", credits, strict=False))))
    assert unify_photographers(photos)["photographer"].n_unique() == expected_count


def test_commons_accounts_are_compared_exactly():
    photos = make_photo_table(make_rows(**{"commons:1": "Ann", "commons:2": "ANN"}))
    assert unify_photographers(photos)["photographer"].n_unique() == 2


def test_destination_needs_three_people(data_directory):
    landmarks = [("Our home", "garden")]
    rows = make_destination_rows(LYON, 4, landmarks)
    rows = [row | {"photographer": name} for row, name in zip(rows, SPELLINGS, strict=True)]
    rows += make_destination_rows(TURIN, 2, landmarks)
    assert build_guide_from_rows(data_directory, rows).destination_count == 0
    build_guide_from_rows(data_directory, make_destination_rows(TURIN, 1, landmarks, prefix="q"))
    destinations = create_test_client(data_directory).get("/api/destinations").json
    assert [(row["slug"], row["photographers"]) for row in destinations] == [("turin", 3)]


@pytest.mark.parametrize(
    ("subject", "later_credits", "expected_aliases"),
    [
        ("Sam", {"b": "SAM", "c": "Kim"}, ["SAM", "Sam"]),
        ("Sam", {"b": "1@N00/sam", "c": "1@N00"}, ["1@N00", "Sam"]),
        ("Sam", {"a": "1@N00", "b": "2@N00/Sam"}, ["1@N00"]),
        ("Sam", {"a": "1@N00/Sam", "b": "2@N00/Sam"}, ["1@N00"]),
        ("Sam", {"b": "1@N00/Sam", "c": "2@N00/Sam"}, ["Sam"]),
        ("1@N00", {"a": "1@N00/Sam", "b": "sam"}, ["1@N00", "sam"]),
        ("1@N00", {"a": "1@N00/Sam", "b": "2@N00/Sam", "c": "Sam"}, ["1@N00"]),
    ],
)
def test_hiding_follows_the_person(
    store_photos, collection, subject, later_credits, expected_aliases
):
    store_photos(a=subject)
    store_photos(**later_credits)
    edit = Edit(EditAction.HIDE_PHOTOGRAPHER, subject=subject, value="a")
    with collection.photos.open_read_transaction() as db:
        assert [
            edit.subject for edit in expand_hidden_photographers(db, [edit])
        ] == expected_aliases


def test_forgetting_a_name_removes_and_blocks_every_spelling(store_photos, collection):
    store_photos(**dict(zip("abcd", SPELLINGS, strict=True)), e="Kim")
    assert forget_photos(collection, [], ["ada  SMITH"]) == 4
    assert store_photos(f="aDA sMITH") == "e"


@pytest.mark.parametrize(
    ("later_credits", "expected_keys"),
    [
        ({"b": "1@N00/sam"}, "z"),
        ({"a": "1@N00", "b": "1@N00"}, ""),  # No row tells that this id took the name.
        ({"a": "1@N00/Sam", "b": "1@N00/Sam", "c": "2@N00/Sam"}, "cz"),
        ({"b": "1@N00/Sam", "c": "2@N00/Sam"}, "bcyz"),
    ],
)
def test_forgotten_name_stays_forgotten_under_a_later_id(
    store_photos, collection, later_credits, expected_keys
):
    store_photos(a="Sam")
    forget_photos(collection, [], ["Sam"])
    store_photos(**later_credits)
    assert store_photos(y="1@N00", z="3@N00/Sam") == expected_keys


def test_namesakes_stay_two_people(store_photos, collection):
    store_photos(a="1@N00/Sam", b="2@N00/SAM", c="Sam")
    with pytest.raises(UserError, match="1@N00 or 2@N00"):
        forget_photos(collection, [], ["sam"])
    with pytest.raises(UserError, match="Unknown photographer"):
        forget_photos(collection, [], ["1@n00"])
    assert forget_photos(collection, [], ["1@N00"]) == 1
    assert store_photos(d="1@N00", e="2@N00/Sam") == "bce"


def test_blocklist_entries_of_format_1_still_apply(store_photos, collection):
    collection.apply_migrations()
    with collection.photos.open_write_transaction() as db:
        db.execute(
            "INSERT INTO forgotten VALUES ('photographer', ?)", [compute_digest("Ada Smith")]
        )
    assert store_photos(a="Ada Smith", b="ADA SMITH", c="1@N00/Ada Smith", d="Kim") == "d"


def test_home_photos_by_one_author_make_no_guide(run_command, shared_data_directory):
    run_command("import", shared_data_directory / "faults/home-jpegs")
    assert "0 of 0 destinations" in run_command("build").stdout
    assert run_command("forget", "--photographer", "Ada Smith").stdout == "Forgot 9 photos.\n"


def test_hidden_name_stays_hidden_after_an_import_with_ids(
    run_command, shared_data_directory, data_directory, collection
):
    run_command("import", shared_data_directory / "faults/hide-1-names.csv")
    edit = Edit(EditAction.HIDE_PHOTOGRAPHER, subject="Person 0")
    with (
        collection.people.open_write_transaction() as people_db,
        collection.guide.open_read_transaction() as guide_db,
    ):
        record_edit(people_db, guide_db, edit, "Hid a photographer", "ada")
    run_command("import", shared_data_directory / "faults/hide-2-with-ids.csv")
    run_command("build")
    (destination,) = create_test_client(data_directory).get("/api/destinations").json
    assert (destination["photographers"], destination["photos"]) == (5, 15)
