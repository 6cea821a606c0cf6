import pytest
from polars.testing import assert_frame_equal

from tests.factories.photos import make_photo_table
from wanderlens.store import photo_columns
from wanderlens.store.data_directory import Collection
from wanderlens.store.importing import PhotoImport
from wanderlens.store.photo_columns import read_photos
from wanderlens.store.photos import add_photos, delete_photos, read_cells

URLS = {"image_url": "https://example.org/a.jpg", "page_url": "https://example.org/a"}
FIRST_BATCH = [
    {"key": "sparse-south", "lat": 10.0},
    {"key": "open", "lat": 20.0, "licence": "cc by 2.0", **URLS},
    {"key": "closed", "lat": 20.0, "licence": "All Rights Reserved", **URLS},
    {"key": "moved", "lat": 30.0, "tags": "a,b"},
    {"key": "sparse-north", "lat": 40.0},
]
SECOND_BATCH = [
    {"key": "no-url", "lat": 20.0, "licence": "CC0", "title": "é🌍", "views": 3},
    {"key": "moved", "lat": 20.0012345, "title": "precise"},
]


@pytest.fixture
def collection(data_directory, monkeypatch):
    monkeypatch.setattr(photo_columns, "MIN_COPIED_CELL_PHOTOS", 2)
    collection = Collection(data_directory)
    collection.photos.apply_migrations()
    return collection


@pytest.fixture
def db(collection):
    with collection.photos.open_write_transaction() as connection:
        import_rows(connection, FIRST_BATCH, SECOND_BATCH)
        yield connection


def import_rows(db, *batches):
    photo_import = PhotoImport(db)
    for rows in batches:
        photo_import.store_batch(make_photo_table(rows), None)
    photo_import.finish()


def count_copies(db):
    return db.execute("SELECT count(*) FROM cell_columns").fetchone()[0]


def test_the_copy_of_an_initial_import_equals_the_rows(db):
    cells = read_cells(db)["cell"]
    assert count_copies(db) == 1
    db.execute("SAVEPOINT with_copy")
    db.execute("DELETE FROM cell_columns")
    expected = read_photos(db, cells)
    db.execute("ROLLBACK TO with_copy")

    photos = read_photos(db, cells)
    assert_frame_equal(photos, expected, check_row_order=False)
    assert photos["cell"].is_sorted()
    assert photos.filter("showable")["key"].to_list() == ["open"]


@pytest.mark.parametrize(
    "change_photos",
    [
        lambda db: add_photos(db, make_photo_table([{"key": "new", "lat": 20.0}])),
        lambda db: import_rows(db, [{"key": f"new-{n}", "lat": 20.0} for n in range(3)]),
        lambda db: delete_photos(db, ["open"], []),
        lambda db: db.execute("UPDATE photos SET title = 'edited' WHERE key = 'open'"),
        lambda db: db.execute("DELETE FROM photos"),
    ],
)
def test_any_change_to_a_cell_deletes_its_copy(db, change_photos):
    change_photos(db)
    assert count_copies(db) == 0


def test_a_copy_holds_no_bytes_of_other_cells():
    def encode_with_neighbor(title):
        rows = [{"title": "a title of over 12 bytes"}] * 200 + [{"lat": 0.0, "title": title}]
        return photo_columns.encode_cell_copies(make_photo_table(rows), [])

    assert encode_with_neighbor("a title to be forgotten") == encode_with_neighbor("")


def test_a_copy_in_another_format_is_ignored(db):
    db.execute("UPDATE cell_columns SET format = format + 1, content = x''")
    assert read_photos(db, read_cells(db)["cell"]).height == 6


def test_the_cell_index_exists_after_a_failed_and_a_finished_initial_import(collection):
    query = "SELECT count(*) FROM sqlite_master WHERE name = 'photos_by_cell'"
    with pytest.raises(KeyboardInterrupt), collection.photos.open_write_transaction() as db:
        PhotoImport(db).store_batch(make_photo_table(FIRST_BATCH), None)
        raise KeyboardInterrupt
    with collection.photos.open_write_transaction() as db:
        assert db.execute(query).fetchone()[0] == 1
        import_rows(db, FIRST_BATCH)
        assert db.execute(query).fetchone()[0] == 1
