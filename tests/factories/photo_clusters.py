"""Synthetic photo clusters with coordinates in metres, for tests of landmark detection."""

import numpy as np

from pipeline.core.destination_info import DestinationInfo
from pipeline.core.overrides import TagOverrides
from pipeline.core.photo_schema import prepare_photos
from pipeline.landmarks.config import LandmarkConfig
from pipeline.landmarks.detection import detect_landmarks
from pipeline.tags.vocabulary import build_tags
from tests.factories.photos import make_photo_table

TEST_DESTINATION = DestinationInfo("Testville", 45.0123, 5.0123, aliases=frozenset({"testville"}))


def make_cluster_rows(prefix, photographer_count, x=0, y=0, spread_m=8, **columns):
    """Create one photo each by `prefix0`, `prefix1`..., normally distributed around (x, y)."""
    rng = np.random.default_rng(list(f"{prefix}{x}{y}".encode()))
    xy = rng.normal((x, y), spread_m, (photographer_count, 2))
    lat, lon = TEST_DESTINATION.projection.to_degrees(xy)
    return [
        {"photographer": f"{prefix}{index}", "lat": lat[index], "lon": lon[index], **columns}
        for index in range(photographer_count)
    ]


def prepare_photos_and_tags(rows, destination=TEST_DESTINATION):
    """Return the prepared photos, in the order of `rows`, and their tags."""
    photos = prepare_photos(make_photo_table(rows), destination.projection)
    return photos, build_tags(photos, destination, TagOverrides())


def detect_from_rows(rows, **config_fields):
    """Detect the landmarks of `rows` with `LandmarkConfig(**config_fields)`."""
    return detect_landmarks(*prepare_photos_and_tags(rows), config=LandmarkConfig(**config_fields))


def detect_photographer_counts(rows, **config_fields):
    """Return the photographer count of each detected landmark, in rank order."""
    return detect_from_rows(rows, **config_fields).landmarks["photographer_count"].to_list()
