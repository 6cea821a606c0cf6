"""Normalization of a photo's attribution: its licence, image URL and page URL."""

import re

import polars as pl

from pipeline.sources.value_parsing import map_unique_values, repair_matching

FLICKR_NSID_PATTERN = r"^[0-9]+@N[0-9]{2}$"
HTTP_URL_PATTERN = r"^https?://[^\s/\x00-\x1f][^\x00-\x1f]*$"
IMAGE_SUFFIX_PATTERN = r"(?i)\.(?:jpe?g|png|gif|webp)$"
FLICKR_HTML_URL_PATTERN = r"^https?://(?:www\.)?flickr\.com/(?:photos|videos)/"
FLICKR_PAGE_URL_PATTERN = (
    r"^https?://(?:www\.|m\.|secure\.)?flickr\.com/(?:photos/[^/]+/|photo\.gne\?id=)([0-9]+)"
)
FLICKR_IMAGE_HOST_PATTERN = r"^https?://(?:(?:farm[0-9]+|live|c[0-9]+)\.)?static\.?flickr\.com/"
FLICKR_IMAGE_URL_PATTERN = FLICKR_IMAGE_HOST_PATTERN + r"(?:[0-9]+/)+([0-9]+)_"
# Sizes up to 1,024 pixels share one secret, so each determines the URL of the 500-pixel image.
FLICKR_RESIZABLE_URL_PATTERN = (
    FLICKR_IMAGE_HOST_PATTERN
    + r"(?:[0-9]+/)?([0-9]+/[0-9]+_[0-9a-z]+)(?:_[sqtmnwzcb])?\.jpg(?:\?.*)?$"
)
FLICKR_IMAGE_BASE_URL = "https://live.staticflickr.com/"
FLICKR_PAGE_BASE_URL = "https://www.flickr.com/"

FLICKR_LICENCES = {
    0: "All rights reserved",
    1: "CC BY-NC-SA 2.0",
    2: "CC BY-NC 2.0",
    3: "CC BY-NC-ND 2.0",
    4: "CC BY 2.0",
    5: "CC BY-SA 2.0",
    6: "CC BY-ND 2.0",
    7: "No known copyright restrictions",
    8: "United States Government Work",
    9: "CC0 1.0",
    10: "Public Domain Mark",
    11: "CC BY 4.0",
    12: "CC BY-SA 4.0",
    13: "CC BY-ND 4.0",
    14: "CC BY-NC 4.0",
    15: "CC BY-NC-SA 4.0",
    16: "CC BY-NC-ND 4.0",
}
LICENCE_IDS_BY_URL_FRAGMENT = {
    "flickr.com/commons": 7,
    "usa.gov": 8,
    "publicdomain/zero": 9,
    "publicdomain/mark": 10,
}
CC_TERM_CODES = {"Attribution": "BY", "NonCommercial": "NC", "NoDerivs": "ND", "ShareAlike": "SA"}


def parse_licences(cells: pl.Series) -> pl.Series:
    """Convert the Flickr ids, URLs and long names in `cells` to names such as "CC BY 2.0"."""
    return map_unique_values(cells, _normalize_licence)


def parse_urls(cells: pl.DataFrame) -> pl.DataFrame:
    """Return `image_url`, `page_url` and the Flickr id that they contain, as `url_photo_id`.

    A URL in the wrong column of `cells` is moved, and one that is not HTTP or HTTPS is dropped.
    """
    url_columns = pl.col("image_url", "page_url")
    http_urls = pl.when(url_columns.str.contains(HTTP_URL_PATTERN)).then(url_columns)
    urls = cells.select("id", "server", "secret", http_urls)

    image_url, page_url = pl.col("image_url"), pl.col("page_url")
    is_wiki_page = page_url.str.contains("/wiki/", literal=True)
    page_column_has_image = page_url.str.contains(IMAGE_SUFFIX_PATTERN) & ~is_wiki_page
    image_column_has_page = image_url.str.contains(FLICKR_HTML_URL_PATTERN)
    derived_url = pl.format(FLICKR_IMAGE_BASE_URL + "{}/{}_{}.jpg", "server", "id", "secret")
    urls = urls.select(
        image_url=pl.coalesce(
            pl.when(~image_column_has_page).then(image_url),
            pl.when(page_column_has_image).then(page_url),
            pl.when(derived_url.str.contains(FLICKR_RESIZABLE_URL_PATTERN)).then(derived_url),
        ),
        page_url=pl.coalesce(
            pl.when(~page_column_has_image).then(page_url),
            pl.when(image_column_has_page).then(image_url),
        ),
    )
    return urls.with_columns(
        repair_matching(urls["image_url"], FLICKR_RESIZABLE_URL_PATTERN, _select_medium_size),
        url_photo_id=pl.coalesce(
            page_url.str.extract(FLICKR_PAGE_URL_PATTERN),
            image_url.str.extract(FLICKR_IMAGE_URL_PATTERN),
        ),
    ).with_columns(url_columns.str.replace(r"^http:(//[^/]*flickr\.com/)", "https:$1"))


def build_flickr_page_url(photo_id: pl.Expr, photographer: pl.Expr) -> pl.Expr:
    """Build the canonical URL if `photographer` is an NSID, and else Flickr's redirect by id."""
    return (
        pl.when(photographer.str.contains(FLICKR_NSID_PATTERN))
        .then(pl.format(FLICKR_PAGE_BASE_URL + "photos/{}/{}", photographer, photo_id))
        .otherwise(pl.format(FLICKR_PAGE_BASE_URL + "photo.gne?id={}", photo_id))
    )


def _select_medium_size(image_urls: pl.Series) -> pl.Series:
    return image_urls.str.replace(FLICKR_RESIZABLE_URL_PATTERN, FLICKR_IMAGE_BASE_URL + "$1.jpg")


def _normalize_licence(licence: str) -> str | None:
    if match := re.fullmatch(r"(-?\d{1,9})(?:[.,]0+)?", licence):
        return FLICKR_LICENCES.get(int(match[1]))
    if match := re.search(r"creativecommons\.org/licenses/([a-z-]+)/(\d\.\d)", licence):
        return f"CC {match[1].upper()} {match[2]}"
    for url_fragment, licence_id in LICENCE_IDS_BY_URL_FRAGMENT.items():
        if url_fragment in licence:
            return FLICKR_LICENCES[licence_id]
    if re.fullmatch(r"Attribution[\w-]* License", licence):  # Flickr's names for version 2.0
        return f"CC {'-'.join(code for term, code in CC_TERM_CODES.items() if term in licence)} 2.0"
    return licence
