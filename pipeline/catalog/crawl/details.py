"""The crawlers of place details: Wikidata's items, their Commons images and Wikipedia summaries.

Each yields tables for `save_place_details`. An item's row stores the URLs of its image page and
its article, from which the other two crawlers resume.
"""

import json
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import batched
from urllib.parse import quote, unquote, urljoin

import polars as pl

from pipeline.catalog.crawl.config import WikidataConfig
from pipeline.core.catalog_schema import PLACE_DETAIL_SCHEMA
from pipeline.core.progress import ProgressCallback
from pipeline.sources.config import WikipediaCrawlConfig
from pipeline.sources.crawl.client import JsonObject
from pipeline.sources.crawl.commons import fetch_file_metadata
from pipeline.sources.crawl.commons_metadata import parse_file_credit
from pipeline.sources.crawl.mediawiki import (
    MAX_PAGES_PER_REQUEST,
    MediaWikiClient,
    isolate_failures,
)
from pipeline.sources.crawl.summaries import truncate_summary
from pipeline.sources.crawl.wikipedia import EXTRACT_PARAMETERS, MAX_EXTRACTS_PER_REQUEST
from pipeline.sources.http_session import get_hostname

ATTRIBUTION = "Descriptions are from Wikidata, under CC0; each image is shown with its author."
ARTICLE_PATH = "/wiki/"
IMAGE_PROPERTY = "P18"
INVALID_ID_ERROR = "no-such-entity"
MAX_FILE_TITLES_PER_REQUEST = 20  # Fifty percent-encoded file names can exceed the URL limit.

type DetailRecord = dict[str, str | int | None]


def crawl_wikidata(
    client: MediaWikiClient,
    item_ids: Sequence[str],
    wikipedia_url: str,
    commons_url: str,
    progress: ProgressCallback,
    config: WikidataConfig = WikidataConfig(),
) -> Iterator[pl.DataFrame]:
    """Yield a row for each of `item_ids`, even one that does not exist, so that none is repeated.

    The language of the descriptions and articles is that of the API at `wikipedia_url`.
    """
    parse = partial(
        parse_entity, wikipedia_url=wikipedia_url, commons_url=commons_url, config=config
    )
    for index, batch in enumerate(batched(item_ids, MAX_PAGES_PER_REQUEST, strict=False)):
        progress("Fetching Wikidata items", index * MAX_PAGES_PER_REQUEST, len(item_ids))
        entities = isolate_failures(client.fetch_entities, batch, INVALID_ID_ERROR, lambda _: [])
        # A merged item is returned under the id of its successor.
        by_id = {item.get("redirects", {}).get("from", item.get("id")): item for item in entities}
        yield _build_table([{"wikidata_id": key} | parse(by_id.get(key, {})) for key in batch])


def parse_entity(
    entity: JsonObject, wikipedia_url: str, commons_url: str, config: WikidataConfig
) -> DetailRecord:
    """Return the columns of `PLACE_DETAIL_SCHEMA` that the Wikidata `entity` determines."""
    subdomain, _, domain = get_hostname(wikipedia_url).partition(".")
    language = subdomain if domain == "wikipedia.org" else "en"
    # PHP encodes an empty object as [].
    labels, descriptions, sitelinks, claims = (
        entity.get(name) or {} for name in ("labels", "descriptions", "sitelinks", "claims")
    )
    languages = labels.keys() & {language, *config.label_languages}
    names = {code: labels[code]["value"] for code in languages}
    description = descriptions.get(language) or descriptions.get("en") or {}
    sitelink = sitelinks.get(f"{language.replace('-', '_')}wiki", {})
    image_name = _select_image_name(claims.get(IMAGE_PROPERTY, []))
    return {
        "labels": json.dumps(names, ensure_ascii=False, sort_keys=True) if names else None,
        "short_description": description.get("value"),
        "sitelink_count": len(sitelinks),
        "article_url": _format_page_url(wikipedia_url, sitelink.get("title")),
        "image_page_url": _format_page_url(commons_url, image_name and f"File:{image_name}"),
    }


def crawl_place_images(
    client: MediaWikiClient, details: pl.DataFrame, progress: ProgressCallback
) -> Iterator[pl.DataFrame]:
    """Yield the thumbnail and credit of each row of `details` that has only an `image_page_url`."""
    pending = details.filter(pl.col("image_url").is_null()).drop_nulls("image_page_url")
    for index, batch in enumerate(pending.iter_slices(MAX_FILE_TITLES_PER_REQUEST)):
        progress("Fetching image credits", index * MAX_FILE_TITLES_PER_REQUEST, pending.height)
        titles = list(map(_parse_page_title, batch["image_page_url"]))
        pages = fetch_file_metadata(client, titles)
        credits = {page.get("title"): parse_file_credit(page) for page in pages}
        records: list[DetailRecord] = [
            {
                "wikidata_id": item_id,
                "image_url": credit.image_url,
                "image_author": credit.author,
                "image_licence": credit.licence,
            }
            for item_id, credit in zip(batch["wikidata_id"], map(credits.get, titles), strict=True)
            if credit and credit.image_url and credit.licence
        ]
        if records:
            yield _build_table(records)


def crawl_place_summaries(
    client: MediaWikiClient,
    details: pl.DataFrame,
    progress: ProgressCallback,
    config: WikipediaCrawlConfig = WikipediaCrawlConfig(),
) -> Iterator[pl.DataFrame]:
    """Yield the summary of each row of `details` that has only an `article_url` on this wiki."""
    is_on_wiki = pl.col("article_url").str.starts_with(urljoin(client.url, ARTICLE_PATH))
    pending = details.filter(is_on_wiki, pl.col("summary").is_null())
    for index, batch in enumerate(pending.iter_slices(MAX_EXTRACTS_PER_REQUEST)):
        progress("Fetching summaries", index * MAX_EXTRACTS_PER_REQUEST, pending.height)
        titles = list(map(_parse_page_title, batch["article_url"]))
        pages = client.fetch_pages(titles, EXTRACT_PARAMETERS)
        extracts = {page.get("title"): page.get("extract") for page in pages}
        records: list[DetailRecord] = [
            {"wikidata_id": item_id, "summary": truncate_summary(extract, config)}
            for item_id, extract in zip(
                batch["wikidata_id"], map(extracts.get, titles), strict=True
            )
            if extract
        ]
        if records:
            yield _build_table(records)


def _select_image_name(statements: list[JsonObject]) -> str | None:
    """Return the file name of the first of the best-ranked `statements` that has a value."""
    names = (
        statement["mainsnak"].get("datavalue", {}).get("value")
        for rank in ("preferred", "normal")
        for statement in statements
        if statement.get("rank") == rank
    )
    return next(filter(None, names), None)


def _format_page_url(api_url: str, title: str | None) -> str | None:
    if not title:
        return None
    return urljoin(api_url, ARTICLE_PATH) + quote(title.replace(" ", "_"), safe=":/(),")


def _parse_page_title(page_url: str) -> str:
    return unquote(page_url.partition(ARTICLE_PATH)[2]).replace("_", " ")


def _build_table(records: list[DetailRecord]) -> pl.DataFrame:
    return pl.DataFrame(records, {name: PLACE_DETAIL_SCHEMA[name] for name in records[0]})
