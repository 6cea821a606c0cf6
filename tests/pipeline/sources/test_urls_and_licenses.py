import pytest

from tests.helpers.importing import clean_columns

MEDIUM_IMAGE_URL = "https://live.staticflickr.com/53/5767272397_08e5.jpg"


@pytest.mark.parametrize(
    "columns",
    [
        {"image_url": ["http://static.flickr.com/53/5767272397_08e5_b.jpg"]},
        {"image_url": ["http://farm8.staticflickr.com/53/5767272397_08e5.jpg"]},
        {"page_url": ["https://c1.staticflickr.com/9/53/5767272397_08e5_q.jpg"]},
        {"id": ["5767272397"], "server": ["53"], "secret": ["08e5"]},
    ],
)
def test_flickr_photo_gets_medium_image_url_and_page_url(columns):
    assert clean_columns(**columns).photos.select("source", "image_url", "page_url").row(0) == (
        "flickr",
        MEDIUM_IMAGE_URL,
        "https://www.flickr.com/photo.gne?id=5767272397",
    )


def test_page_url_contains_owner_nsid():
    photos = clean_columns(id=["5767272397"], photographer=["12@N00"]).photos
    assert photos["page_url"][0] == "https://www.flickr.com/photos/12@N00/5767272397"


def test_original_size_url_is_not_resized():
    photos = clean_columns(
        image_url=["http://farm8.staticflickr.com/53/5767272397_ffff_o.jpg"]
    ).photos
    assert photos["image_url"][0] == "https://farm8.staticflickr.com/53/5767272397_ffff_o.jpg"


@pytest.mark.parametrize("url", ["javascript:alert(1)", "file:///a.jpg", "a.jpg", "//a.example/b"])
def test_non_http_urls_are_dropped(url):
    photos = clean_columns(image_url=[url], page_url=[url]).photos
    assert photos.select("image_url", "page_url").row(0) == (None, None)


def test_commons_page_url_is_not_treated_as_image_url():
    page_url = "https://commons.wikimedia.org/wiki/File:A.jpg"
    photos = clean_columns("commons", id=["7"], page_url=[page_url]).photos
    assert photos.select("key", "image_url", "page_url").row(0) == ("commons:7", None, page_url)


def test_licences_are_normalized_to_short_names():
    expected_names = {
        "5": "CC BY-SA 2.0",
        "0.0": "All rights reserved",
        "99": None,
        "http://creativecommons.org/licenses/by-nc-nd/2.0/": "CC BY-NC-ND 2.0",
        "https://creativecommons.org/publicdomain/zero/1.0/": "CC0 1.0",
        "Attribution-NonCommercial-ShareAlike License": "CC BY-NC-SA 2.0",
        "GFDL": "GFDL",
    }
    assert clean_columns(licence=list(expected_names)).photos["licence"].to_list() == list(
        expected_names.values()
    )
