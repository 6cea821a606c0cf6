import pytest

from pipeline.sources.options import ImportOptions
from tests.factories.photos import to_epoch_seconds
from wanderlens.services.import_photos import import_files
from wanderlens.store.data_directory import DataDirectory
from wanderlens.store.photos import delete_photos

HEADER = "id,owner,lat,lon,taken\n"
IN_GHENT = "51.0573,3.7207,2019-05-04 10:12"
IN_PARIS = "48.8584,2.2945,2024-08-01 09:00"
MISREAD_CSV = "owner,lat,lat_ref,lon,taken,subject\nann,33.86,S,151.21,2024-05-04T01:12:00Z,opera\n"
# Version 0.1 stored this row for `MISREAD_CSV`.
RELEASED_ROW = "file:86f39c012be9820cad97-1", 33.86, 151.21, to_epoch_seconds("2024-05-04 01:12")


@pytest.fixture
def directory(tmp_path):
    return DataDirectory(tmp_path / "data")


@pytest.fixture
def import_text(directory, tmp_path):
    def import_text(text):
        (tmp_path / "a.csv").write_text(text, "utf-8")
        paths = [tmp_path / "a.csv"]
        return import_files(directory, paths, ImportOptions(), lambda *_: None, print).added_count

    return import_text


def read_rows(directory, columns):
    with directory.real.photos.open_read_transaction() as db:
        return sorted(map(tuple, db.execute(f"SELECT {columns} FROM photos")))


def store_released_row(directory, key, lat, lon, taken):
    directory.real.apply_migrations()
    with directory.real.photos.open_write_transaction() as db:
        db.execute("INSERT INTO key_versions VALUES ('0.1')")
        db.execute(
            """INSERT INTO photos (key, lat, lon, taken, cell, source, photographer, has_time,
            title, tags) VALUES (?, ?, ?, ?, 0, 'file', 'ann', 1, '', '')""",
            [key, lat, lon, taken],
        )


@pytest.mark.parametrize(
    ("first_row", "second_row", "expected_count"),
    [
        (f"IMG_1,ann,{IN_GHENT}", f"IMG_1,ann,{IN_PARIS}", 2),
        ("IMG_1,ann,51.0573,3.7207,", "IMG_1,ann,51.0531,3.7268,", 2),
        (f"457239020,7001,{IN_GHENT}", f"457239020,7003,{IN_PARIS}", 2),
        (f"457239020,7001,{IN_GHENT}", f"457239020,1@N00,{IN_PARIS}", 2),
        (f"457239020,Ann,{IN_GHENT}", f"457239020,1@N00,{IN_GHENT}", 1),
        (f"IMG_1,ann,{IN_GHENT}", "IMG_1,ann,51.057,3.721,", 1),
        (f"IMG_1,ann,{IN_GHENT}", "IMG_1,ann,51.06,3.70,2019-05-04 10:12:30", 1),
    ],
    ids=["counter", "undated", "owners", "services", "name and id", "rounded", "moved"],
)
@pytest.mark.parametrize("order", ["one file", "forward", "reverse"])
def test_rows_merge_only_if_they_can_be_one_photo(
    import_text, first_row, second_row, expected_count, order
):
    texts = {
        "one file": [f"{first_row}\n{second_row}"],
        "forward": [first_row, second_row],
        "reverse": [second_row, first_row],
    }[order]
    assert sum(import_text(HEADER + text) for text in texts) == expected_count
    assert import_text(f"{HEADER}{second_row}\n{first_row}") == 0


def test_reimport_corrects_released_row_under_its_key(directory, import_text):
    store_released_row(directory, *RELEASED_ROW)
    assert [import_text(MISREAD_CSV) for _ in range(2)] == [0, 0]
    assert read_rows(directory, "key, lat, taken, tags") == [
        (RELEASED_ROW[0], -33.86, to_epoch_seconds("2024-05-04 11:12"), "opera")
    ]


@pytest.mark.parametrize(
    ("row", "text"),
    [
        (RELEASED_ROW, MISREAD_CSV),
        (("flickr:457239020", 51.0573, 3.7207, None), f"{HEADER}457239020,ann,{IN_GHENT}"),
        (("file:id:457239020", 51.0573, 3.7207, None), f"{HEADER}457239020,1@N00,{IN_GHENT}"),
    ],
)
def test_photo_stays_stored_or_forgotten_under_other_key(directory, import_text, row, text):
    store_released_row(directory, *row)
    assert (import_text(text), read_rows(directory, "key")) == (0, [row[:1]])
    with directory.real.photos.open_write_transaction() as db:
        delete_photos(db, row[:1], [])
    assert (import_text(text), read_rows(directory, "key")) == (0, [])
