import bz2
import gzip
import io
import json
import lzma
import sqlite3
import zipfile
from contextlib import closing, suppress
from datetime import datetime
from xml.sax.saxutils import quoteattr

import openpyxl
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.core.errors import UserError
from pipeline.sources import archives, json_reader, yfcc
from tests.factories.photos import to_epoch_seconds
from tests.helpers.importing import read_photo_file

RECORD = {
    "id": 5767272397,
    "owner": "12@N00",
    "latitude": 51.5007,
    "longitude": -0.1246,
    "datetaken": "2011-05-28 06:24:45",
    "title": 'Big Ben, "été"',
    "tags": "london clock",
}
EXPECTED_PHOTO = {
    "key": "flickr:5767272397",
    "photographer": "12@N00",
    "lat": 51.5007,
    "lon": -0.1246,
    "taken": to_epoch_seconds("2011-05-28 06:24:45"),
    "title": 'Big Ben, "été"',
    "tags": "london,clock",
}
YFCC_RECORD = dict.fromkeys(yfcc.COLUMNS, "") | {
    "photoid": "5767272397",
    "uid": "12@N00",
    "datetaken": "2011-05-28 06:24:45.0",
    "title": "Big+Ben%2C+%22%C3%A9t%C3%A9%22",
    "usertags": "london,clock",
    "longitude": "-0.1246",
    "latitude": "51.5007",
}
CSV = pl.DataFrame([RECORD]).write_csv().encode()
FLICKR_RESPONSE = json.dumps({"photos": {"page": 1, "photo": [RECORD]}, "stat": "ok"})
ATTRIBUTES = " ".join(f"{name}={quoteattr(str(value))}" for name, value in RECORD.items())
FEATURE = {
    "type": "Feature",
    "id": 0,
    "geometry": {"type": "Point", "coordinates": [-0.1246, 51.5007, 12]},
    "properties": {name: value for name, value in RECORD.items() if "itude" not in name},
}
FLICKR_PHOTO_INFO = {
    "id": "5767272397",
    "owner": {"nsid": "12@N00"},
    "location": {"latitude": "51.5007", "longitude": "-0.1246"},
    "dates": {"taken": RECORD["datetaken"]},
    "title": {"_content": RECORD["title"]},
    "tags": {"tag": [{"raw": "London"}, {"raw": "Clock"}]},
}


def capture_bytes(write_content):
    stream = io.BytesIO()
    write_content(stream)
    return stream.getvalue()


def make_zip(members):
    def write_content(stream):
        with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in members.items():
                archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)

    return capture_bytes(write_content)


def make_workbook():
    workbook = openpyxl.Workbook()
    workbook.active.append(["The photos are on the next sheet"])
    sheet = workbook.create_sheet()
    typed_record = RECORD | {"datetaken": datetime.fromisoformat(RECORD["datetaken"])}
    for row in ["Photos"], [], list(typed_record), list(typed_record.values()):
        sheet.append(row)
    return capture_bytes(workbook.save)


def make_yfcc_database():
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute(f"CREATE TABLE yfcc100m_dataset ({', '.join(YFCC_RECORD)})")
        db.execute(
            f"INSERT INTO yfcc100m_dataset VALUES (?{', ?' * 22})", list(YFCC_RECORD.values())
        )
        return db.serialize()


photo_id, *other_values = YFCC_RECORD.values()
FILES = {
    "a.txt": CSV,
    "a.csv.gz": gzip.compress(CSV, mtime=0),
    "a.csv.xz": lzma.compress(CSV),
    "yfcc100m_dataset-0.bz2": bz2.compress("\t".join(YFCC_RECORD.values()).encode()),
    "yfcc100m_dataset": "\t".join(["0", photo_id, "4e2f", *other_values]).encode(),
    "yfcc100m_dataset.sql": make_yfcc_database(),
    "list.json": json.dumps([RECORD]).encode("utf-8-sig"),
    "pandas.json": json.dumps([RECORD | {"views": float("nan")}]).encode(),
    "wrapped.json": json.dumps({"by": [{"name": "me"}], "pictures": [RECORD]}).encode(),
    "response.json": FLICKR_RESPONSE.encode(),
    "callback.json": f"jsonFlickrApi({FLICKR_RESPONSE})".encode(),
    "responses.json": f"[{FLICKR_RESPONSE}]".encode(),
    "info.json": json.dumps({"photo": FLICKR_PHOTO_INFO, "stat": "ok"}).encode(),
    "a.jsonl": f"\n{json.dumps(RECORD)}\n".encode(),
    "a.geojson": json.dumps({"type": "FeatureCollection", "features": [FEATURE]}).encode(),
    "response.xml": f"<rsp><photos><photo {ATTRIBUTES}/></photos></rsp>".encode(),
    "a.parquet": capture_bytes(pl.DataFrame([RECORD]).write_parquet),
    "a.xlsx": make_workbook(),
    "a.zip": make_zip({"README.md": "Photos", "__MACOSX/._a.csv": "\0", "in/a.csv": CSV}),
    "nested.zip": make_zip({"b.zip": make_zip({"a.xlsx": make_workbook()})}),
}


@pytest.fixture(scope="module")
def save_file(tmp_path_factory):
    def save_file(name, content):
        path = tmp_path_factory.mktemp("files") / name
        path.write_bytes(content)
        return path

    return save_file


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_identical_photo(save_file, name):
    path = save_file(name, FILES[name])
    for photos, rejections in read_photo_file(path), read_photo_file(path.parent):
        assert photos.select(list(EXPECTED_PHOTO)).to_dicts() == [EXPECTED_PHOTO]
        assert rejections == []


@settings(max_examples=600)
@given(name=st.sampled_from(list(FILES)), rng=st.randoms(use_true_random=True))
def test_corrupt_file_raises_only_user_error(save_file, name, rng):
    # A seeded `rng` spreads the offsets evenly; Hypothesis's integers favour the first bytes.
    content = FILES[name]
    offset = rng.randrange(len(content))
    truncated, with_deletion = b"", content[offset + 3 :]
    with_substitution = rng.choice([b"\xff", b"\0", rng.randbytes(1)]) + content[offset + 1 :]
    suffix = rng.choice([truncated, with_deletion, with_substitution, with_substitution])
    with suppress(UserError):
        read_photo_file(save_file(name, content[:offset] + suffix))


@pytest.mark.parametrize(
    ("name", "content", "expected_message"),
    [
        ("a.csv", b"", "the file is empty"),
        ("a.csv", b"owner,lat,lon\n", "no data rows"),
        ("a.png", b"\x89PNG\r\n\x1a\n\0\0\0", "unsupported file format"),
        ("a.csv.gz", FILES["a.csv.gz"][:-12], "corrupt file"),
        ("a.xml", FILES["response.xml"][:-4], "invalid XML"),
        ("a.xml", b'<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>', "entity declarations"),
        ("a.xml", b'<photo title="' + b"x" * 5_000_000, "an element exceeds"),
        ("a.json", FILES["response.json"][:-4], "invalid JSON"),
        ("a.json", b"[" * 5_000 + b"]" * 5_000, "nested too deeply"),
        ("a.json", b'[{"title": "' + b"x" * 5_000_000, "a value exceeds"),
        ("a.jsonl", FILES["a.jsonl"] + b"{", "invalid JSON on line 3"),
        ("a.zip", make_zip({"a.txt": "notes"}), "contains no photo data"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_invalid_file_error_is_one_line_with_file_name(save_file, name, content, expected_message):
    with pytest.raises(UserError, match=f"{name}.* {expected_message}") as error:
        read_photo_file(save_file(name, content))
    assert "\n" not in str(error.value)


@pytest.mark.parametrize("compress", [gzip.compress, lambda content: make_zip({"a.csv": content})])
def test_compression_ratio_is_limited(save_file, monkeypatch, compress):
    monkeypatch.setattr(archives, "MIN_DECOMPRESSION_QUOTA_BYTES", 1_000)
    with pytest.raises(UserError, match="compression ratio exceeds 200"):
        read_photo_file(save_file("archive", compress(CSV + b"\n" * 2_000_000)))


def test_archive_depth_is_limited(save_file):
    content = CSV
    for _ in range(5):
        content = gzip.compress(content)
    with pytest.raises(UserError, match="over 4 deep"):
        read_photo_file(save_file("a.gz", content))


def test_non_photo_files_in_directory_are_reported_and_ignored(tmp_path):
    files = {"a.csv": CSV, "README.txt": b"caf\xe9", "sights.csv": b"name,lat,lon\nTower,1,2"}
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    ignored_names = []
    photos, _ = read_photo_file(tmp_path, lambda name, expected_message: ignored_names.append(name))
    assert photos.height == 1
    assert sorted(ignored_names) == [str(tmp_path / "README.txt"), str(tmp_path / "sights.csv")]


def test_div400_labels_are_not_read(save_file):
    xml = f'<photos monument="Answer"><photo {ATTRIBUTES}/></photos>'
    assert (
        "answer"
        not in read_photo_file(save_file("Answer.xml", xml.encode()))[0].write_csv().lower()
    )


def test_feature_without_point_geometry_is_rejected(save_file):
    features = [FEATURE, FEATURE | {"geometry": None}]
    path = save_file("a.geojson", json.dumps({"features": features}).encode())
    assert read_photo_file(path)[1] == [(2, "no position")]


@given(titles=st.lists(st.sampled_from(['a": NaN, b', "x,é", "\\", "😀)"]), min_size=1, max_size=5))
@settings(max_examples=60)
def test_json_parsing_is_independent_of_chunk_boundaries(save_file, titles):
    records = [RECORD | {"title": title, "views": float("nan")} for title in titles]
    path = save_file("a.json", json.dumps(records, ensure_ascii=False).encode())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_reader, "CHUNK_LENGTH", 7)
        assert read_photo_file(path)[0]["title"].to_list() == titles


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("sights.csv", b"name;lat;lon\nCaf\xe9;1;2"),
        ("notes.txt", b"[draft] my notes"),
        ("page.xml", b"<html><br></html>"),
    ],
)
def test_parse_error_in_directory_is_fatal_only_for_photo_data(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    (tmp_path / "a.csv").write_bytes(b"owner,lat,lon\nann,1,2")
    assert read_photo_file(tmp_path)[0].height == 1
    (tmp_path / "b.csv").write_bytes(b"owner,lat,lon\nZo\xeb,1,2")
    with pytest.raises(UserError, match=r"b\.csv: .*--encoding"):
        read_photo_file(tmp_path)
