"""The number of photographers who use each tag or title phrase in a cell cluster."""

import polars as pl

from pipeline.core.arrays import factorize_strings
from pipeline.core.geo import to_cartesian, to_lat_lon
from pipeline.core.photo_schema import MIN_PHOTOGRAPHERS_PUBLIC, TAG_SEPARATOR
from pipeline.destinations.config import DestinationConfig, TermCountConfig
from pipeline.text.blacklist import is_blacklisted
from pipeline.text.lexicon import BOUNDARY_WORDS, STOP_WORDS
from pipeline.text.normalization import normalize_column, normalize_series
from pipeline.text.tokenizer import split_title_tokens
from pipeline.text.word_boundaries import join_unspaced_words, separate_unspaced_words

TERM_COUNT_SCHEMA = pl.Schema(
    {
        "cell_cluster": pl.Int64,
        "lat": pl.Float64,  # the cluster's centre: the median of its photographers' medians
        "lon": pl.Float64,
        "sample_size": pl.UInt32,  # photographers sampled in the cluster
        "key": pl.String,  # the normalized term; null in the one row of a cluster without terms
        "term_count": pl.UInt32,  # sampled photographers who use the term
        "label": pl.String,  # its spelling in titles, or else in tags
        "title_count": pl.UInt32,  # sampled photographers who use it in a title
        "capitalized_count": pl.UInt32,  # those of them who capitalize it
    }
)
PHOTOGRAPHER_COLUMNS = "cell_cluster", "photographer_hash"
# Splits a token after each hyphen or elision, so that "Villars-les-Dombes" counts for "Dombes".
# Each part keeps its trailing separator, so concatenated parts keep their spelling.
TOKEN_PART_PATTERN = r"[^'-]+(?:'s )?['-]?"
CAPITALIZED_PATTERN = r"^\P{Ll}(?:.*[ '’-]\P{Ll})?[^ ]*$"  # Checks the first and last words.


def count_cluster_terms(
    photos: pl.DataFrame, config: DestinationConfig = DestinationConfig()
) -> pl.DataFrame:
    """Count the most frequent terms of each `cell_cluster` of `photos`, as `TERM_COUNT_SCHEMA`.

    A term needs `MIN_PHOTOGRAPHERS_PUBLIC` photographers. A cluster's rows depend only on its own
    photos, so they can be reused between builds.
    """
    captions = _sample_captions(photos, config.terms)
    sample_size = pl.col("photographer_hash").n_unique()
    sample_sizes = captions.group_by("cell_cluster").agg(sample_size=sample_size)
    public = captions.filter(sample_size.over("cell_cluster") >= MIN_PHOTOGRAPHERS_PUBLIC)
    occurrences = pl.concat([_extract_tags(public), _extract_title_phrases(public, config.terms)])
    return (
        _compute_cluster_centres(photos)
        .join(sample_sizes, on="cell_cluster")
        .join(_count_terms(occurrences, config.terms), on="cell_cluster", how="left")
        .sort("cell_cluster", "key")
        .select(TERM_COUNT_SCHEMA.names())
        .cast(TERM_COUNT_SCHEMA)
    )


def _compute_cluster_centres(photos: pl.DataFrame) -> pl.DataFrame:
    points = to_cartesian(photos["lat"].to_numpy(), photos["lon"].to_numpy())
    centres = (
        photos.select("cell_cluster", "photographer")
        .hstack(pl.DataFrame(points, ["x", "y", "z"]))
        .group_by("cell_cluster", "photographer")
        .median()
        .group_by("cell_cluster")
        .agg(pl.col("x", "y", "z").median())
    )
    lat, lon = to_lat_lon(centres["x", "y", "z"].to_numpy())
    return centres.select("cell_cluster", lat=lat, lon=lon)


def _sample_captions(photos: pl.DataFrame, config: TermCountConfig) -> pl.DataFrame:
    """Sample photographers and their captions by hash, so that the row order has no effect."""
    photographer_rank = pl.col("photographer_hash").rank("dense").over("cell_cluster")
    caption_hash = pl.struct("title", "tags").hash()
    caption_rank = caption_hash.rank().over("cell_cluster", "photographer_hash")
    return (
        photos.lazy()
        .select("cell_cluster", "title", "tags", photographer_hash=pl.col("photographer").hash())
        .filter(photographer_rank <= config.max_photographers)
        .unique()
        .filter(caption_rank <= config.max_photos_per_photographer)
        .collect()
    )


def _extract_tags(captions: pl.DataFrame) -> pl.DataFrame:
    uses = captions.select(*PHOTOGRAPHER_COLUMNS, label=pl.col("tags").str.split(TAG_SEPARATOR))
    uses = uses.explode("label").drop_nulls("label")
    labels, codes = factorize_strings(uses["label"])
    return uses.with_columns(key=normalize_series(labels)[codes], in_title=False)


def _extract_title_phrases(captions: pl.DataFrame, config: TermCountConfig) -> pl.DataFrame:
    """Extract the title n-grams that can be names and that span no digit or punctuation."""
    captions = captions.drop_nulls("title")
    titles, title_indices = factorize_strings(captions["title"])
    token, key = pl.col("token"), pl.col("key")
    tokens = (
        separate_unspaced_words(titles)
        .to_frame()
        .lazy()
        .select(token=split_title_tokens(pl.col("title")))
        .with_row_index("title_index")
        .explode("token")
        .with_columns((token + " ").str.extract_all(TOKEN_PART_PATTERN))
        .explode("token")
        .with_columns(token=pl.when(token.str.contains(r"^\p{L}\P{N}*$")).then(token))
        .with_columns(key=normalize_column(token))
        .with_columns(
            can_start=~key.is_in(list(BOUNDARY_WORDS)), can_end=~key.is_in(list(STOP_WORDS))
        )
        .cache()
    )
    phrases = pl.concat(
        tokens.select(
            "title_index",
            label=pl.concat_str(token.shift(-offset) for offset in range(length)),
            key=pl.concat_str(key.shift(-offset) for offset in range(length)),
            in_title=pl.when(pl.col("can_start"), pl.col("can_end").shift(1 - length)).then(True),
        ).drop_nulls()
        for length in range(1, config.max_phrase_words + 1)
    )
    uses = captions.select(*PHOTOGRAPHER_COLUMNS, title_index=title_indices).lazy()
    return uses.join(phrases, on="title_index").drop("title_index").collect()


def _count_terms(occurrences: pl.DataFrame, config: TermCountConfig) -> pl.DataFrame:
    label, photographer_count = pl.col("label"), pl.col("photographer_hash").n_unique()
    term_hash = pl.struct("cell_cluster", "key").hash()
    uses = occurrences.lazy().filter(pl.col("key") != "").with_columns(term_hash=term_hash).cache()
    top_terms = (
        uses.unique(["term_hash", "photographer_hash"])
        .group_by("term_hash")
        .agg(pl.first("cell_cluster", "key"), term_count=pl.len())
        .filter(pl.col("term_count") >= MIN_PHOTOGRAPHERS_PUBLIC)
        .filter(~is_blacklisted(pl.col("key")))
        .sort("term_count", "key", descending=[True, False])
        .filter(pl.int_range(pl.len()).over("cell_cluster") < config.max_terms)
    )
    return (
        uses.join(top_terms.select("term_hash", "term_count"), on="term_hash")
        .with_columns(join_unspaced_words(label.str.strip_chars_end(" .-'’")))
        .group_by("cell_cluster", "key", "term_count", "label", "in_title")
        .agg(label_count=photographer_count)
        .with_columns(is_capitalized=pl.col("in_title") & label.str.contains(CAPITALIZED_PATTERN))
        .sort("is_capitalized", "label_count", "label", descending=[True, True, False])
        .group_by("cell_cluster", "key", "term_count")
        .agg(
            label.first(),
            title_count=(pl.col("label_count") * pl.col("in_title")).sum(),
            capitalized_count=(pl.col("label_count") * pl.col("is_capitalized")).sum(),
        )
        .collect()
    )
