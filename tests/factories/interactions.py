"""Factories for the inputs and models of the recommenders.

A trip is a list of landmark ranks. Each trip is on its own day and, unless `photographers` gives
an index per trip, by its own photographer.
"""

import numpy as np
import polars as pl

from pipeline.evaluate.trip_benchmarks import TAG_LIST_DTYPE
from pipeline.landmarks.trips import extract_trip_stops
from pipeline.recommend.config import FeatureConfig, RecommendConfig
from pipeline.recommend.interactions import TERM_USE_SCHEMA, Interactions
from pipeline.recommend.item_features import extract_landmark_features
from pipeline.recommend.recommender import fit_recommender
from tests.factories.trips import make_city

TRIP_GAP_HOURS = 8


def make_landmark_table(landmark_count, themes=None, spacing_m=1000, unsuggested_ranks=()):
    """Make landmarks on a line. `themes` has one list per landmark."""
    return pl.DataFrame(
        {
            "x": np.arange(landmark_count) * float(spacing_m),
            "y": np.zeros(landmark_count),
            "themes": pl.Series(themes or [[]] * landmark_count, dtype=pl.List(pl.String)),
            "tags": pl.Series([[]] * landmark_count, dtype=TAG_LIST_DTYPE),
            "is_suggested": ~np.isin(np.arange(landmark_count), unsuggested_ranks),
        }
    )


def make_photos_for_trips(trips, photographers=None, has_time=True):
    """Make one photo per stop of `trips`."""
    return make_city([], trips, photographers, has_time).photos


def make_interactions(trips, landmark_count, photographers=None, term_uses=None, has_time=True):
    """Make interactions. By default each photo has its landmark's rank as a topic."""
    photos = make_photos_for_trips(trips, photographers, has_time).select(
        "photographer_index",
        "taken",
        "has_time",
        "landmark_rank",
        point_index="landmark_rank",
    )
    if term_uses is None:
        term_uses = photos.select(
            "photographer_index", "landmark_rank", term_index="landmark_rank", is_topic=True
        ).rows()
    columns = ["landmark_rank", "point_index", "term_index"]
    cardinalities = dict.fromkeys(columns, landmark_count)
    cardinalities["photographer_index"] = len(set(photographers or range(len(trips))))
    term_table = pl.DataFrame(term_uses, TERM_USE_SCHEMA, orient="row")
    return Interactions(photos, term_table, cardinalities, TRIP_GAP_HOURS)


def make_landmark_features(landmark_count, **table_options):
    landmarks = make_landmark_table(landmark_count, **table_options)
    return extract_landmark_features(landmarks, None, FeatureConfig())


def make_recommender(
    trips, landmark_count, concepts=None, config=RecommendConfig(), **table_options
):
    """Fit a recommender. `concepts` is a list of (landmark rank, concept)."""
    photos = make_photos_for_trips(trips)
    if concepts:
        concepts = pl.DataFrame(concepts, ["landmark_rank", "concept"], orient="row")
        concepts = concepts.with_columns(weight=1.0)
    stops = extract_trip_stops(photos, TRIP_GAP_HOURS)
    landmarks = make_landmark_table(landmark_count, **table_options)
    return fit_recommender(photos, stops, landmarks, concepts, config)


def make_two_group_trips(trip_count=80, seed=0):
    """Make trips to 4 of 12 landmarks, whose ranks have the parity of the trip's index."""
    rng = np.random.default_rng(seed)
    return [(2 * rng.permutation(6)[:4] + index % 2).tolist() for index in range(trip_count)]
