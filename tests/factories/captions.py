"""Small destinations for tests of tags and names. Each photo's landmark is given, not detected."""

import polars as pl

from pipeline.build_settings import BuildSettings
from pipeline.core.article_schema import ARTICLE_SCHEMA
from pipeline.core.destination_info import DestinationInfo
from pipeline.core.overrides import TagOverrides
from pipeline.core.photo_schema import prepare_photos
from pipeline.guide import describe_landmarks
from pipeline.tags.vocabulary import build_tags
from tests.factories.photos import make_photo_table

NANTES = DestinationInfo(
    "Nantes",
    47.2,
    -1.55,
    country_code="FR",
    country="France",
    region="Loire-Basse-Bretagne",
    population=300_000,
    aliases=frozenset({"nantes", "naoned"}),
    surroundings=frozenset({"france", "europe"}),
)
LANDMARK_SPACING_M = 200.0
"""Landmark 0 is at the centre, and each further one is this far east of the previous."""


def make_photo_rows(photographer_count, rank=0, **fields):
    """Return one photo with `fields` by each of `photographer_count` photographers."""
    return [{"landmark_rank": rank, **fields}] * photographer_count


def make_labeled_photos(rows):
    columns = pl.DataFrame(
        [(row.get("landmark_rank", 0), row.get("showable", True)) for row in rows],
        {"landmark_rank": pl.UInt32, "showable": pl.Boolean},
        orient="row",
    )
    return prepare_photos(make_photo_table(rows).hstack(columns), NANTES.projection)


def make_articles(x_by_title):
    """Return an article for each title, that many metres east of the centre of `NANTES`."""
    rows = [
        (page, title, *map(float, NANTES.projection.to_degrees([x, 0])), title, f"/wiki/{page}")
        for page, (title, x) in enumerate(x_by_title.items())
    ]
    return pl.DataFrame(rows, ARTICLE_SCHEMA, orient="row")


def build_vocabulary(rows, destination=NANTES, overrides=TagOverrides()):
    vocabulary = build_tags(make_labeled_photos(rows), destination, overrides).vocabulary
    return {row["key"]: row for row in vocabulary.to_dicts()}


def describe_rows(
    rows,
    destination=NANTES,
    overrides=None,
    tag_overrides=TagOverrides(),
    articles=None,
    tau=0.5,
    places=None,
):
    photos = make_labeled_photos(rows)
    landmarks = (
        photos.drop_nulls("landmark_rank")
        .group_by("landmark_rank")
        .agg(photo_count=pl.len(), photographer_count=pl.col("photographer_index").n_unique())
        .sort("landmark_rank")
        .with_columns(x=pl.col("landmark_rank") * LANDMARK_SPACING_M, y=0.0, district=0)
    )
    tags, articles = build_tags(photos, destination, tag_overrides), make_articles(articles or {})
    return describe_landmarks(
        photos,
        tags,
        landmarks,
        destination,
        overrides or {},
        articles,
        BuildSettings(tau=tau).to_config(),
        places,
    )


def compute_names(rows, **options):
    return describe_rows(rows, **options).landmarks["name"].to_list()


def get_keys(tags):
    return [tag["key"] for tag in tags]
