"""Factories and accessors for similarity tests, whose destinations consist only of tags."""

import polars as pl

from pipeline.core.destination_info import DestinationInfo
from pipeline.core.overrides import TagOverrides
from pipeline.core.photo_schema import prepare_photos
from pipeline.similarity import build_destination_profile, compare_destinations
from pipeline.similarity.profile import stack_profiles
from pipeline.tags.vocabulary import build_tags
from tests.factories.photos import make_photo_table

REMOTE_DESTINATION = DestinationInfo("Nowhere", -40.0, -130.0)


def make_tagged_rows(photographer_count, tags):
    """Return one photo row with `tags` for each of `photographer_count` photographers."""
    return [{"tags": tags}] * photographer_count


def make_photographer_rows(photographer, *tag_lists):
    """Return one photo row by `photographer` for each of `tag_lists`."""
    return [{"photographer": photographer, "tags": tags} for tags in tag_lists]


def make_profile(rows, destination=REMOTE_DESTINATION, overrides=TagOverrides()):
    photos = prepare_photos(make_photo_table(rows), destination.projection)
    tags = build_tags(photos, destination, overrides)
    return build_destination_profile(photos, tags, destination)


def make_distant_destinations(names, countries=None):
    """Return destinations over 500 km apart, by default each in a different country."""
    indices = range(len(names))
    return pl.DataFrame(
        {
            "slug": names,
            "name": names,
            "country_code": list(countries or names),
            "population": [0] * len(names),
            "lat": [-60.0 + 10 * (index // 30 % 12) for index in indices],
            "lon": [-175.0 + 12 * (index % 30) for index in indices],
        }
    )


def compare_tagged_rows(countries=None, **rows_by_slug):
    destinations = make_distant_destinations(list(rows_by_slug), countries)
    return compare_destinations(
        destinations, stack_profiles([*map(make_profile, rows_by_slug.values())])
    )


def get_tag_weights(similarities, system, slug):
    """Return the unscaled weights of `slug` by label."""
    vectors = similarities.vectors[system]
    row = vectors.weights[[similarities.destinations["slug"].index_of(slug)]]
    labels = vectors.vocabulary["label"].gather(row.indices)
    return dict(zip(labels, row.data.tolist(), strict=True))


def get_neighbors(similarities, system, slug):
    """Return `{neighbor_slug: (score, shared_tags)}` by descending score."""
    slugs = similarities.destinations["slug"]
    neighbors = similarities.list_neighbors(system, slug)
    return {slugs[index]: (score, shared_tags) for index, score, shared_tags, _ in neighbors}
