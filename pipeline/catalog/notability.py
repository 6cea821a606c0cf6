"""The notability of catalog records."""

import math

import polars as pl

from pipeline.catalog.config import NotabilityConfig
from pipeline.catalog.osm_tags import interpret_tags
from pipeline.text.place_types import PLACE_TYPES_BY_NAME

_UNSUGGESTED_TYPES = [name for name, each in PLACE_TYPES_BY_NAME.items() if not each.is_suggested]
_TAG_MEANING_SCHEMA = pl.Schema({"tags": pl.String, "tag_type": pl.String, "interest": pl.Float64})


def score_notability(records: pl.DataFrame, config: NotabilityConfig) -> pl.DataFrame:
    """Add `notability`, from 0 to 1, and `tag_type` to `records` (`DETAILED_PLACE_SCHEMA`)."""
    rows = [
        (tags, *(interpret_tags(tags) or (None, 0.0)))
        for tags in records["tags"].unique().to_list()
    ]
    meanings = pl.DataFrame(rows, _TAG_MEANING_SCHEMA, orient="row")
    language_count = pl.max_horizontal(
        "sitelink_count", pl.col("names").str.count_matches('": '), 0
    )
    fame = pl.max_horizontal(
        pl.col("wikidata_id").is_not_null() * config.wikidata_fame,
        pl.coalesce("wikipedia", "article_url").is_not_null() * config.wikipedia_fame,
        (language_count.log1p() / math.log1p(config.max_language_count)).clip(0, 1),
    )
    # A shop of a chain has many translations, and an airport many articles.
    is_suggested = ~pl.col("tag_type").is_in(_UNSUGGESTED_TYPES).fill_null(False)
    interest = pl.max_horizontal(
        "interest",
        fame * is_suggested * config.fame_interest,
        pl.col("is_listed") * config.listed_interest,
    )
    factor = config.unknown_place_factor + (1 - config.unknown_place_factor) * fame
    records = records.join(meanings, on="tags", maintain_order="left")
    return records.with_columns(notability=interest * factor).drop("interest")
