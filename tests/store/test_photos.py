import pytest

from tests.factories.photos import make_photo_table
from wanderlens.store.data_directory import Collection
from wanderlens.store.photos import add_photos, delete_photos

ROUNDED = {"key": "k", "photographer": "ann", "lat": 45.76, "lon": 4.83, "tags": "a,b"}
PRECISE = {"key": "k", "photographer": "ann", "lat": 45.759912, "lon": 4.832311, "title": "t"}


@pytest.fixture
def db(data_directory):
    collection = Collection(data_directory)
    collection.apply_migrations()
    with collection.photos.open_write_transaction() as connection:
        yield connection


def select_rows(db, sql):
    return [tuple(row) for row in db.execute(sql)]


@pytest.mark.parametrize(
    "batches", [[[ROUNDED], [PRECISE]], [[PRECISE], [ROUNDED]], [[ROUNDED, PRECISE]]]
)
def test_duplicates_merge_to_the_same_row_in_any_order(db, batches):
    assert sum(add_photos(db, make_photo_table(batch)) for batch in batches) == 1
    assert select_rows(db, "SELECT lat, title, tags FROM photos") == [(45.759912, "t", "a,b")]
    [(cell,)] = select_rows(db, "SELECT cell FROM photos")
    assert select_rows(db, "SELECT cell, photos FROM cells") == [(cell, 1)]


def test_cells_count_photos_and_distinct_photographers(db):
    add_photos(db, make_photo_table([{"photographer": "ann"}, {"photographer": "bob"}]))
    add_photos(db, make_photo_table([{"key": "k", "photographer": "ann"}]))
    assert select_rows(db, "SELECT photos, photographers FROM cells") == [(3, 2)]


def test_only_changed_cells_get_a_new_revision(db):
    def read_revisions():
        return [revision for (revision,) in db.execute("SELECT revision FROM cells ORDER BY cell")]

    north, middle, south = {"lat": 50.0}, {"lat": 40.0}, {"lat": 30.0}
    add_photos(db, make_photo_table([north | {"tags": "a"}, middle]))
    middle_revision, north_revision = read_revisions()

    assert add_photos(db, make_photo_table([north, middle])) == 0
    assert read_revisions() == [middle_revision, north_revision]

    assert add_photos(db, make_photo_table([north, middle | {"title": "new"}, south])) == 1
    _, new_middle_revision, new_north_revision = read_revisions()
    assert new_middle_revision > middle_revision
    assert new_north_revision == north_revision


def test_an_empty_table_adds_no_rows(db):
    assert add_photos(db, make_photo_table([])) == 0
    assert select_rows(db, "SELECT * FROM cells") == []


def test_deleted_photos_are_not_added_again(db):
    add_photos(db, make_photo_table([{"key": "a"}, {"key": "b", "photographer": "bob"}]))
    assert sorted(delete_photos(db, ["a"], ["bob"])) == ["a", "b"]
    reimported_rows = [{"key": "a"}, {"key": "b", "photographer": "renamed"}, {"key": "c"}]
    assert add_photos(db, make_photo_table(reimported_rows)) == 1
