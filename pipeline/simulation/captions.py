"""Titles and tags with realistic noise. Tags have no spaces, as on Flickr."""

import numpy as np
import polars as pl
from numpy.random import Generator

from pipeline.core.photo_schema import TAG_SEPARATOR
from pipeline.simulation.sampling import generate_pseudowords

EQUIPMENT_TAGS = pl.Series(
    ["canon", "nikon", "iphone", "sony", "d90", "eos", "50mm", "hdr", "instagramapp"]
)
GENERIC_TAGS = pl.Series(
    ["travel", "holiday", "vacation", "trip", "city", "sky", "blue", "light", "people", "bw"]
)
FILE_NAME_PREFIXES = pl.Series(["IMG_", "DSC_", "DSCN", "P101"])
RARE_TAG_RANK_RANGE = (300, 3_000_000)
"""The ranks of the vocabulary's long tail, whose frequencies follow Zipf's law."""


def add_captions(
    rng: Generator, photos: pl.DataFrame, destinations: pl.DataFrame, sights: pl.DataFrame
) -> pl.DataFrame:
    """Add `title` and `tags` to `photos`, from the names and tags of its destination and sight."""
    return photos.with_columns(
        title=_generate_titles(rng, photos, destinations, sights),
        tags=_generate_tags(rng, photos, destinations, sights),
    )


def _generate_titles(
    rng: Generator, photos: pl.DataFrame, destinations: pl.DataFrame, sights: pl.DataFrame
) -> pl.Expr:
    sight_name = _localize_names(sights, photos["sight"])
    destination_name = _localize_names(destinations, photos["destination"])
    prefix = FILE_NAME_PREFIXES.gather(photos["camera"] % len(FILE_NAME_PREFIXES))
    style_draw = pl.Series(rng.random(photos.height))
    return (
        pl.when("keeps_file_names")
        .then(pl.concat_str(prefix, (pl.col("photo_index") % 10_000).cast(str).str.zfill(4)))
        .when(style_draw < 0.5)
        .then(sight_name)
        .when(style_draw < 0.65)
        .then(pl.concat_str(sight_name, destination_name, separator=", "))
        .when(style_draw < 0.8)
        .then(destination_name)
        .fill_null("")
    )


def _generate_tags(
    rng: Generator, photos: pl.DataFrame, destinations: pl.DataFrame, sights: pl.DataFrame
) -> pl.Expr:
    photo_count = photos.height

    def include_tag(probability: float, tag: pl.Expr | pl.Series) -> pl.Expr:
        return pl.when(pl.Series(rng.random(photo_count) < probability)).then(tag)

    def sample_tags(tag_lists: pl.Series, row_indices: pl.Series) -> pl.Series:
        """Sample a tag from the list at each of `row_indices`, favouring earlier tags."""
        lengths = tag_lists.list.len().cast(pl.Int64)
        fractions = pl.Series(rng.random(photo_count) ** 1.5)
        positions = (lengths.gather(row_indices) * fractions).cast(pl.Int64)
        starts = (lengths.cum_sum() - lengths).gather(row_indices)
        return tag_lists.explode().gather(starts + positions)

    def sample_rare_tags() -> pl.Series:
        min_log_rank, max_log_rank = np.log(RARE_TAG_RANK_RANGE)
        ranks = np.exp(rng.uniform(min_log_rank, max_log_rank, photo_count)).astype(np.int64)
        return generate_pseudowords(ranks, syllable_count=4)

    as_tag = pl.all().str.to_lowercase().str.replace_all(r"[^\p{L}\p{N}]", "")
    sight_names = sights.select("name", "local_name").select(as_tag)
    destination_names = destinations.select("name", "local_name", "country").select(as_tag)
    sight, destination = photos["sight"], photos["destination"]
    tags = [
        include_tag(0.85, _localize_names(destination_names, destination)),
        include_tag(0.55, destination_names["country"].gather(destination)),
        include_tag(0.70, _localize_names(sight_names, sight)),
        include_tag(0.15, sight_names["local_name"].gather(sight)),
        *(include_tag(0.5, sample_tags(sights["tags"], sight)) for _ in range(2)),
        *(include_tag(0.5, sample_tags(sights["theme_tags"], sight)) for _ in range(3)),
        *(include_tag(0.4, sample_tags(destinations["tags"], destination)) for _ in range(2)),
        *(include_tag(0.35, sample_rare_tags()) for _ in range(2)),
        include_tag(0.5, GENERIC_TAGS.gather(rng.integers(len(GENERIC_TAGS), size=photo_count))),
        include_tag(0.15, pl.col("day").cast(pl.Date).dt.year().cast(str)),
        pl.when("tags_equipment").then(
            EQUIPMENT_TAGS.gather(photos["camera"] % len(EQUIPMENT_TAGS))
        ),
        pl.when("tags_whole_album").then(_localize_names(sight_names, photos["album_sight"])),
    ]
    tag_lists = pl.concat_list(tags).list.drop_nulls().list.unique(maintain_order=True)
    return pl.when("never_tags").then(pl.lit("")).otherwise(tag_lists.list.join(TAG_SEPARATOR))


def _localize_names(names: pl.DataFrame, row_indices: pl.Series) -> pl.Expr:
    """Select `local_name` or `name` at `row_indices`, according to each photo's photographer."""
    local_name = pl.when("uses_local_names").then(names["local_name"].gather(row_indices))
    return pl.coalesce(local_name, names["name"].gather(row_indices))
