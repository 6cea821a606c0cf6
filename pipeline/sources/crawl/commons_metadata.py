"""Conversion of Wikimedia Commons file metadata, which is free text and HTML, to photos."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from html.parser import HTMLParser
from urllib.parse import unquote

import polars as pl

from pipeline.sources.cleaning import clean_photos
from pipeline.sources.columns import Record
from pipeline.sources.crawl.client import JsonObject
from pipeline.sources.crawl.commons_categories import convert_categories_to_tags
from pipeline.sources.urls_and_licenses import HTTP_URL_PATTERN, parse_licences

TEXT_FIELDS = ("id", "photographer", "author", "taken", "title", "licence", "image_url", "page_url")
RAW_TABLE_SCHEMA = pl.Schema(dict.fromkeys(TEXT_FIELDS, pl.String) | {"tags": pl.List(pl.String)})

MIN_YEAR = 1980  # Older files are scans, and do not show the destination as it is today.
MAX_AUTHOR_LENGTH = 300
UNKNOWN_AUTHOR = "Unknown author"  # With no `author`, pages would credit the uploader.
PHOTO_SUFFIX_PATTERN = r"(?i)\.(?:jpe?g|webp)$"  # Other files are maps, drawings, text or audio.
# The category, title and author patterns are model-written.
NON_PHOTO_CATEGORY_PATTERN = re.compile(
    r"^PD[- ](?:Art|scan|old|NASA)|\bscan(?:s|ned)\b|^(?:old )?(?:maps|postcards|engravings"
    r"|lithographs|drawings|floor plans) of|satellite (?:pictures|images)|^ISS Expedition"
    r"|orthophoto|Biodiversity Heritage Library",
    re.IGNORECASE,
)
TITLE_AFFIX_PATTERN = r"^File:|(?: - (?:panoramio|geograph\.org).*| \(\d+\))?\.\w+$"
UNKNOWN_AUTHOR_PATTERN = r"(?i)^(?:unknown|anonymous|own work|self|myself|me|not stated)\b|^$"
USER_PAGE_PATTERN = r"\bUser:([^\"/&?#]+)"
# Commons has both day-first and month-first dates of the form 01/02/2015.
AMBIGUOUS_DATE_PATTERN = r"(?<![\d/.-])\d\d?[-/.]\s?\d\d?[-/.]"


@dataclass(frozen=True)
class FileCredit:
    """The attribution of a file, and the URLs that display it."""

    photographer: str | None
    """The identity for counting. Without an artist it is the uploader, who is often a bot."""
    author: str
    """The credit that the licensor demands, or else the artist. Never the uploader."""
    licence: str
    licence_url: str
    image_url: str | None
    page_url: str | None


def parse_commons_photos(pages: Iterable[JsonObject], files: pl.DataFrame) -> pl.DataFrame:
    """Return the photo table of those `pages` that are photos.

    `files` supplies the `lat` and `lon` of each `page` id.
    """
    records = [record for page in pages if (record := _parse_page(page))]
    coordinates = files.select("lat", "lon", id=pl.col("page").cast(pl.String))
    raw_table = pl.DataFrame(records, RAW_TABLE_SCHEMA)
    raw_table = raw_table.join(coordinates, on="id", maintain_order="left")
    return clean_photos(raw_table, "commons").photos


def parse_licence_urls(pages: Iterable[JsonObject]) -> dict[str, str]:
    """Map the short name of each licence in `pages` to the HTTP or HTTPS URL of its text."""
    credits = [credit for page in pages if (credit := parse_file_credit(page))]
    return {credit.licence: credit.licence_url for credit in credits if credit.licence_url}


def parse_file_credit(page: JsonObject) -> FileCredit | None:
    """Return the credit of the file `page`, or None if the file was deleted."""
    if not page.get("imageinfo"):
        return None
    info, metadata = page["imageinfo"][0], _get_metadata(page)
    artist_html = metadata.get("Artist", "")
    artist = _parse_author(artist_html)
    account_match = re.search(USER_PAGE_PATTERN, artist_html) if artist else None
    account = unquote(account_match[1]).replace("_", " ") if account_match else None
    attribution = _parse_author(metadata.get("Attribution", ""))
    licence_url = re.sub("^//", "https://", metadata.get("LicenseUrl", "").strip())
    licence_url = licence_url if re.search(HTTP_URL_PATTERN, licence_url) else ""
    licence = _extract_visible_text(metadata.get("LicenseShortName", "")) or licence_url
    return FileCredit(
        photographer=account or artist or attribution or info.get("user"),
        author=attribution or artist or UNKNOWN_AUTHOR,
        licence=licence and parse_licences(pl.Series([licence])).item(),
        licence_url=licence_url,
        image_url=info.get("thumburl"),
        page_url=info.get("descriptionurl"),
    )


def _get_metadata(page: JsonObject) -> dict[str, str]:
    items = page["imageinfo"][0].get("extmetadata") or {}
    return {name: str(item["value"]) for name, item in items.items()}


def _parse_page(page: JsonObject) -> Record | None:
    if not (credit := parse_file_credit(page)):
        return None
    metadata = _get_metadata(page)
    categories = metadata.get("Categories", "").split("|")
    taken = _extract_date(metadata.get("DateTimeOriginal", ""))
    year_match = re.search(r"\b(1\d{3}|20\d\d)", taken)
    if (
        not re.search(PHOTO_SUFFIX_PATTERN, page["title"])
        or (year_match and int(year_match[1]) < MIN_YEAR)
        or any(map(NON_PHOTO_CATEGORY_PATTERN.search, categories))
    ):
        return None
    if "categories" in page:  # Unlike `extmetadata`, this excludes hidden categories.
        categories = [category["title"].partition(":")[2] for category in page["categories"]]
    return {
        "id": str(page["pageid"]),
        "photographer": credit.photographer,
        "author": credit.author,
        "taken": taken,
        "title": re.sub(TITLE_AFFIX_PATTERN, "", page["title"]),
        "tags": convert_categories_to_tags(categories),
        "licence": credit.licence,
        "image_url": credit.image_url,
        "page_url": credit.page_url,
    }


def _parse_author(html: str) -> str | None:
    author = _extract_visible_text(html)[:MAX_AUTHOR_LENGTH]
    return None if re.search(UNKNOWN_AUTHOR_PATTERN, author) else author


def _extract_date(html: str) -> str:
    """Return the date text in `html`, or "" if it is an upload date or is ambiguous."""
    text = _extract_visible_text(html)
    iso_match = re.search(r"\d{4}[-:]\d\d[-:]\d\d(?:[ T]\d\d:\d\d(?::\d\d)?)?", text)
    attribute_match = re.search(r'datetime="([^"]+)"', html)
    date = attribute_match[1] if attribute_match else iso_match[0] if iso_match else text
    return "" if "upload" in text.lower() or re.search(AMBIGUOUS_DATE_PATTERN, date) else date


def _extract_visible_text(html: str) -> str:
    parser = _VisibleTextParser()
    parser.feed(html)
    parser.close()
    return " ".join("".join(parser.fragments).split()).encode(errors="ignore").decode()


class _VisibleTextParser(HTMLParser):
    """Skips hidden elements, which hold machine-readable copies of authors and dates."""

    def __init__(self) -> None:
        super().__init__()
        self.fragments: list[str] = []
        self._open_hidden_tags: list[str] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        style = (dict(attrs).get("style") or "").replace(" ", "")
        if "display:none" in style or tag in ("style", "script", *self._open_hidden_tags):
            self._open_hidden_tags.append(tag)
        elif tag in ("br", "p", "div", "li", "td"):
            self.fragments.append(" ")

    def handle_endtag(self, tag: str) -> None:
        if self._open_hidden_tags[-1:] == [tag]:
            self._open_hidden_tags.pop()

    def handle_data(self, data: str) -> None:
        if not self._open_hidden_tags:
            self.fragments.append(data)
