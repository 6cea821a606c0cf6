"""The table of Wikipedia articles, which the crawler writes and the naming stage reads."""

import polars as pl

ARTICLE_SCHEMA = pl.Schema(
    {
        "page": pl.Int64(),  # the MediaWiki page id
        "title": pl.String(),
        "lat": pl.Float64(),
        "lon": pl.Float64(),
        "summary": pl.String(),
        "url": pl.String(),
    }
)
