"""Tests of the response parsers, mostly against recordings of the real services."""

import json
from xml.etree import ElementTree

import polars as pl
import pytest

from pipeline.sources.cleaning import clean_photos
from pipeline.sources.columns import build_raw_table
from pipeline.sources.crawl.commons_metadata import parse_commons_photos
from pipeline.sources.crawl.flickr_api import parse_search_page
from pipeline.sources.crawl.mediawiki import merge_pages, parse_geosearch_response
from pipeline.sources.urls_and_licenses import FLICKR_LICENCES
from tests.factories.photos import to_epoch_seconds
from tests.helpers.importing import read_photo_file


@pytest.fixture
def load_recording(shared_data_directory):
    return lambda name: json.loads((shared_data_directory / "replies" / name).read_bytes())


def test_flickr_json_search_is_parsed(load_recording):
    page = parse_search_page(load_recording("flickr/search_by_upload_date_2020.json"))
    assert len(page.photos) == page.total_count == 30
    geotagged = [photo | {"latitude": "1.5", "longitude": 2} for photo in page.photos]
    photos = clean_photos(build_raw_table(geotagged, {}), "flickr").photos
    assert photos["key"].to_list() == [f"flickr:{photo['id']}" for photo in page.photos]
    assert photos["licence"].str.starts_with("CC").all()
    assert photos["image_url"].str.starts_with("https://live.staticflickr.com/").all()


def test_null_total_is_estimated_from_page_count():
    response = {"stat": "ok", "photos": {"total": None, "pages": "3", "perpage": 250, "photo": []}}
    assert parse_search_page(response).total_count == 750


def test_flickr_xml_search_is_parsed(shared_data_directory):
    photos, rejections = read_photo_file(
        shared_data_directory / "replies/flickr/search_tag_geo_2024.xml"
    )
    assert [reason for _, reason in rejections] == ["no position"] * 2
    assert photos["tags"].str.contains("sunset").sum() == 8
    assert not photos["tags"].str.contains("=").any()


def test_every_flickr_licence_id_has_matching_name(shared_data_directory):
    licences = ElementTree.parse(shared_data_directory / "replies/flickr/licenses_2025.xml").iter(
        "license"
    )
    urls = {int(licence.get("id")): licence.get("url") for licence in licences}
    assert urls.keys() == FLICKR_LICENCES.keys()
    for licence_id, url in urls.items():
        if "creativecommons.org/licenses/" in url:
            assert FLICKR_LICENCES[licence_id].lower().split()[1:] == url.split("/")[4:6]


def test_geosearch_response_is_parsed(load_recording):
    pages = parse_geosearch_response(
        load_recording("commons/wikipedia_geosearch_2018.json")
    ).coordinates
    assert pages["is_primary"].all()
    assert pages.height == 10
    assert pages["lat"].is_between(49.99, 50.02).all()


def test_deprecation_warning_is_not_a_timeout():
    warnings = {"main": {"warnings": 'The parameter "gsmaxdim" has been deprecated.'}}
    assert not parse_geosearch_response({"batchcomplete": True, "warnings": warnings}).is_partial


def test_continued_responses_are_merged_and_scans_excluded(load_recording):
    pages = {}
    for part in 1, 2, 3:
        merge_pages(pages, load_recording(f"commons/imageinfo_continue_{part}.json"))
    photos = parse_commons_photos(
        pages.values(), pl.DataFrame({"page": list(pages), "lat": 1.0, "lon": 2.0})
    )
    assert (len(pages), photos.height, photos["photographer"].n_unique()) == (9, 6, 2)
    assert photos["licence"].str.starts_with("CC BY-SA").all()
    assert photos["taken"].null_count() == 0
    assert not photos["tags"].str.contains("self-published|media with|files by").any()
    assert not photos["author"].str.contains("<").any()


def parse_synthetic_file(title="File:Pont Neuf (123456).jpg", **metadata):
    extmetadata = {name: {"value": value} for name, value in metadata.items()}
    page = {"pageid": 7, "title": title, "imageinfo": [{"user": "Bot", "extmetadata": extmetadata}]}
    return parse_commons_photos([page], pl.DataFrame({"page": [7], "lat": 1.0, "lon": 2.0}))


@pytest.mark.parametrize(
    ("metadata", "field", "expected"),
    [
        ({}, "title", "Pont Neuf"),
        ({"Artist": '<a href="/wiki/User:Ann_B">Ann &amp; co</a>'}, "photographer", "Ann B"),
        ({"Artist": '<b>Ann</b><i style="display: none">Q42</i>'}, "photographer", "Ann"),
        ({"Artist": "Unknown author"}, "photographer", "Bot"),
        ({}, "author", "Unknown author"),
        ({"Artist": "Ann", "Attribution": "© <b>Ann</b> / Studio"}, "author", "© Ann / Studio"),
        ({"Artist": "Ann", "Attribution": "© Ann / Studio"}, "photographer", "Ann"),
        ({"LicenseUrl": "https://creativecommons.org/licenses/by/4.0"}, "licence", "CC BY 4.0"),
        ({"LicenseUrl": "not a URL"}, "licence", None),
        ({"DateTimeOriginal": "Taken on 3 May 2015"}, "taken", to_epoch_seconds("2015-05-03")),
        ({"DateTimeOriginal": "2015"}, "taken", None),
        ({"DateTimeOriginal": "12:30 01/02/2015"}, "taken", None),
        ({"DateTimeOriginal": "2015-05-03 (original upload date)"}, "taken", None),
        ({"Categories": "Views of Pont Neuf (Paris)|Taken with Nikon D90"}, "tags", "pont neuf"),
        ({"Categories": "Bridges in Paris"}, "tags", "bridges,paris"),
    ],
)
def test_commons_metadata_is_extracted_from_html_and_free_text(metadata, field, expected):
    assert parse_synthetic_file(**metadata)[field].item() == expected


@pytest.mark.parametrize(
    "metadata",
    [{"title": "File:Plan.svg"}, {"DateTimeOriginal": "circa 1910"}, {"Categories": "PD-Art (x)"}],
)
def test_non_photo_files_are_excluded(metadata):
    assert parse_synthetic_file(**metadata).is_empty()
