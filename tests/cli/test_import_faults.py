"""Inputs of the kinds that real exports have, which must be read correctly or refused clearly."""

import gzip
import json
import struct

import polars as pl
import pytest

from pipeline.core.errors import UserError
from pipeline.sources import archives
from pipeline.sources.format_detection import read_photo_files
from pipeline.sources.options import ImportOptions
from tests.factories.photos import to_epoch_seconds
from tests.helpers.importing import read_photo_file
from wanderlens.store.importing import read_external_table

BUENOS_AIRES = {"lat": -34.6, "lon": -58.4}
LYON = {"lat": 45.76, "lon": 4.83}
POSTS = [{"doc": {"by": {"no": 7}, "at": [4.83, 45.76], "labels": [{"text": "old town"}]}}]
POST_COLUMNS = {"photographer": "doc.by.no", "lon": "doc.at.0", "lat": "doc.at.1"}
HEADERLESS_CSV = '45.76,4.83,ann,"gate, wall"\n45.76,4.83,ann,"gate, wall"\n'


def expect_time(text):
    return {"taken": to_epoch_seconds(text), "has_time": True}


@pytest.fixture
def save_file(tmp_path):
    def save_file(content):
        path = tmp_path / ("a.csv" if isinstance(content, str) else "a.json")
        path.write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")
        return path

    return save_file


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        ("user,lat,lat_ref,lon,lon_ref\na,34.6,South,-58.4,W", {}, BUENOS_AIRES),
        ("user,Latitude (°S),lon_W\na,34.6,58.4", {}, BUENOS_AIRES),
        ("user,lat,Longitude (west is negative)\na,45.76,4.83", {}, LYON),
        (
            "user,lat,lon,url_m,url_n,link\na,1,2,,,https://a.example",
            {},
            {"page_url": "https://a.example"},
        ),
        (
            "user,lat,lon,utc_time,timezone\na,35.6,139.7,2024-05-04 01:12,540",
            {},
            expect_time("2024-05-04 10:12"),
        ),
        (
            "user,lat,lon,date_created,date\na,1,2,2025-01-01,2024-05-04 10:12",
            {},
            expect_time("2024-05-04 10:12"),
        ),
        ("user,Latitude (N/S),Longitude (E/W)\na,45.76,4.83", {}, LYON),
        (
            "user,lat,lon,date\na,35.6,139.7,2024-05-04T01:12:00Z",
            {},
            expect_time("2024-05-04 10:12"),
        ),
        ("user,lat,lon,date\na,40.7,-74,2024-01-04T01:12Z", {}, expect_time("2024-01-03 20:12")),
        (
            "user,lat,lon,date\na,40.7,-74,2024-01-04T00:00:00Z",
            {},
            {"taken": to_epoch_seconds("2024-01-04")},
        ),
        (
            "user,lat,lon,date (UTC)\na,35.6,139.7,2024-05-04 01:12",
            {},
            expect_time("2024-05-04 10:12"),
        ),
        (
            "user,lat,lon,tzOffset,utcTimestamp\na,35.6,139.7,540,Mon May 06 23:30:00 +0000 2013",
            {},
            expect_time("2013-05-07 08:30"),
        ),
        (
            "user,lat,lon,created_at,observed_on,time_observed_at\n"
            "a,35.6,139.7,2023-12-24 20:00:00 UTC,2021-04-10,2021-04-09 21:30:00 UTC",
            {},
            expect_time("2021-04-10 06:30"),
        ),
        (
            "user,lat,lon,date\na,1,2,21-05-04 10:12",
            {"year_first": True},
            expect_time("2021-05-04 10:12"),
        ),
        (
            "user,lat,lon,date\na,1,2,21.05.04 10:12",
            {"day_first": True},
            expect_time("2004-05-21 10:12"),
        ),
        ("user,lat,lon,date\na,1,2,99-05-04 10:12", {}, expect_time("1999-05-04 10:12")),
        ("user,lat,lon,date,time\na,1,2,2021-05-04,3 PM", {}, expect_time("2021-05-04 15:00")),
        ("user,lat,lon,date,hour\na,1,2,2021-05-04,15", {}, expect_time("2021-05-04 15:00")),
        (
            "user,lat,lon,hour_taken,day_taken,month_taken,year_taken\na,1,2,14,21,6,2011",
            {},
            expect_time("2011-06-21 14:00"),
        ),
        ("user,lat,lon,tags\na,1,2,old town", {"tag_separator": ","}, {"tags": "old town"}),
        (
            "user,lat,lon,tags\na,1,2,old town/gate",
            {"tag_separator": "/"},
            {"tags": "old town,gate"},
        ),
        ("user,lat,lon,tags\n1@N00,1,2,ghent castle", {}, {"tags": "ghent,castle"}),
        (
            "SourceFile,Artist,Creator,GPSPosition,Keywords,Subject\n"
            """a.jpg,-,Ana,"34 deg 36' 0.00"" S, 58 deg 24' 0.00"" W",,old town""",
            {},
            BUENOS_AIRES | {"photographer": "Ana", "tags": "old town"},
        ),
        (
            [
                {"SourceFile": "a.jpg", "XMP-dc:Creator": ["Ana"], "XMP:Subject": ["a b", 2019]}
                | {"EXIF:GPSLatitude": 34.6, "EXIF:GPSLatitudeRef": "S", "XMP:Title": "Obelisco"}
                | {"Composite:GPSLongitude": -58.4, "EXIF:DateTimeOriginal": "2023:03:04 10:11:00"}
            ],
            {},
            BUENOS_AIRES
            | expect_time("2023-03-04 10:11")
            | {"photographer": "Ana", "title": "Obelisco", "tags": "a b,2019"},
        ),
        (
            "user,lat,lon,Link to it\na,1,2,http://www.flickr.com/photos/a/9000000011/",
            {},
            {"key": "flickr:9000000011", "page_url": "https://www.flickr.com/photos/a/9000000011/"},
        ),
        ("flickr_id,user,lat,lon\n9000000011,a,1,2", {}, {"key": "flickr:9000000011"}),
        ([{"user": "a", "coordinates": [4.83, 45.76]}], {"lon_first": True}, LYON),
        ([{"user": "a", "coordinates": [139.7, 35.6]}], {}, {"lat": 35.6, "lon": 139.7}),
        ([{"user": "a", "latlng": [45.76, 4.83]}], {}, LYON),
        ([{"user": "a", "geometry": {"type": "Point", "coordinates": [4.83, 45.76]}}], {}, LYON),
        ([{"user": "a", "photo": {"width": 1}} | LYON], {}, LYON),
        (
            {"total": 1, "posts": POSTS},
            {"columns": POST_COLUMNS | {"tags": "doc.labels.text"}},
            LYON | {"photographer": "7", "tags": "old town"},
        ),
    ],
)
def test_export_is_read_correctly(save_file, content, options, expected):
    photos, _ = read_photo_file(save_file(content), **options)
    assert photos.select(list(expected)).to_dicts() == [expected]


@pytest.mark.parametrize(
    ("content", "expected_message"),
    [
        ("userid,owner,lat,lon\n1,ann,1,2\n2,ann,1,2", "'userid'.*'owner'.*--column photographer="),
        (
            "uid,account_name,lat,lon\n" + "".join(f"{index},ann,1,2\n" for index in range(9)),
            "--column photographer=account_name",
        ),
        ("user,lat,lon,date\na,1,2,21-05-04 10:12", "two-digit year.*--year-first"),
        ("user,lat,lon,tags\na,1,2,old town\nb,1,2,St Bavo Cathedral", "--tag-separator"),
        ([{"user": "a", "coordinates": [4.83, 45.76]}], "order of coordinates.*--lon-first"),
        ('user,coordinates\na,"[4.83, 45.76]"', "order of coordinates"),
        ({"total": 1, "posts": POSTS}, r"'doc\.by\.no, doc\.at, doc\.at\.0.*--column"),
        (HEADERLESS_CSV, "no header row.*--column photographer=NUMBER"),
    ],
)
def test_ambiguous_export_names_option(save_file, content, expected_message):
    with pytest.raises(UserError, match=expected_message):
        read_photo_file(save_file(content))


@pytest.mark.parametrize(
    "text",
    [
        HEADERLESS_CSV,
        "My photos\n\n" + HEADERLESS_CSV,
        "a,b,c,d\n" + HEADERLESS_CSV,
        "45,76;4,83;ann\n" * 2,
    ],
)
def test_column_numbers_keep_every_data_row(save_file, text):
    columns = {"lat": "1", "lon": "2", "photographer": "3"}
    photos, rejections = read_photo_file(save_file(text), columns=columns)
    assert (photos["photographer", "lat"].rows(), rejections) == ([("ann", 45.76)] * 2, [])


@pytest.mark.parametrize(
    ("name", "content", "expected_message"),
    [
        ("a.xml", '<photo id="1"/>\n<photo id="2"/>', "junk after document element: line 2"),
        ("a.json", "[{'owner': 'ann'}]", r"invalid JSON \(lexical error.*near"),
        ("a.json", 'photos = [{"owner": "ann"}]', r"invalid JSON \(lexical error"),
        ("a.jsonl", '{"owner" 1}', "line 1 .Expecting ':' delimiter at column 10"),
        ("a.json", '[{"title": "]]\\"]", "a":' * 51, "depth limit is 100"),
        ("a.jsonl", "[" * 101 + "]" * 101, "depth limit is 100"),
    ],
)
def test_malformed_document_error_gives_cause(tmp_path, name, content, expected_message):
    (tmp_path / name).write_text(content, "utf-8")
    with pytest.raises(UserError, match=expected_message):
        read_photo_file(tmp_path / name)


def test_brackets_inside_strings_do_not_count_as_depth(save_file):
    title = '\\"' + "[" * 200
    assert (
        read_photo_file(save_file([LYON | {"user": "a", "title": title}]))[0]["title"][0] == title
    )


def test_excessive_compression_is_refused_before_first_batch(tmp_path, monkeypatch):
    monkeypatch.setattr(archives, "MIN_DECOMPRESSION_QUOTA_BYTES", 20_000_000)
    path = tmp_path / "a.csv.gz"
    path.write_bytes(gzip.compress(b"owner,lat,lon\n" + b"ann,1,2\n" * 3_000_000))
    with pytest.raises(UserError, match="compression ratio exceeds 200"):
        next(read_photo_files([path], ImportOptions(), read_external_table, print))


@pytest.mark.parametrize(
    "geometry", [struct.pack("<BIdd", 1, 1, 4.83, 45.76), {"x": 4.83, "y": 45.76}]
)
def test_geoparquet_points_are_read(tmp_path, geometry):
    table = pl.DataFrame({"user": [{"id": "ann"}] * 2, "shape": [geometry, None]})

    def read_with_crs(crs):
        metadata = {"primary_column": "shape", "columns": {"shape": {"crs": crs}}}
        table.write_parquet(tmp_path / "a.parquet", metadata={"geo": json.dumps(metadata)})
        return read_photo_file(tmp_path / "a.parquet")

    photos, rejections = read_with_crs({"type": "GeographicCRS"})
    assert (photos["lat", "lon"].to_dicts(), rejections) == ([LYON], [(2, "no position")])
    with pytest.raises(UserError, match="EPSG:4326"):
        read_with_crs({"type": "ProjectedCRS", "name": "Lambert-93"})


def test_dry_run_reports_columns_and_counts_but_stores_nothing(
    run_command, save_file, data_directory
):
    path = save_file(
        "owner,lat,lon,title,Zeit,iso\nann,1,2,a,2020-01-02,100\nbob,1,2,,2020-01-03,200"
    )
    result = run_command("import", "--dry-run", path)
    assert result.stdout.splitlines()[1:] == [
        "Photos: 2 (0 dated, 1 titled, 0 tagged). Photographers: 2.",
        "Columns: photographer=owner; lat=lat; lon=lon; title=title",
        "  unused: Zeit, iso",
        "Dry run: nothing was stored.",
    ]
    assert "--column taken=Zeit" in result.stderr
    assert not (data_directory / "photos.db").exists()

    run_command("import", path)
    arguments = "import", "--json", "--dry-run", "--column", "taken=Zeit", path
    for summary in (json.loads(run_command(*arguments).stdout) for _ in range(2)):
        assert (summary["added"], summary["dated"], summary["photographers"]) == (2, 2, 2)
        assert summary["tables"][0]["unused_columns"] == ["iso"]
