"""Conversion of benchmark cities and built destinations to evaluation datasets."""

import numpy as np
import polars as pl

from pipeline.config import BuildConfig
from pipeline.core.arrays import IntArray
from pipeline.core.article_schema import ARTICLE_SCHEMA
from pipeline.core.destination_info import DestinationInfo
from pipeline.core.overrides import TagOverrides
from pipeline.evaluate.recommend.config import ProtocolConfig
from pipeline.evaluate.recommend.splits import EvaluationDataset
from pipeline.evaluate.trip_benchmarks import BenchmarkCity
from pipeline.guide import describe_landmarks
from pipeline.recommend.interactions import Interactions, extract_interactions
from pipeline.recommend.item_features import LandmarkFeatures, extract_landmark_features
from pipeline.similarity import extract_landmark_concepts
from pipeline.tags.vocabulary import build_tags


def prepare_benchmark_dataset(city: BenchmarkCity, build_config: BuildConfig) -> EvaluationDataset:
    """Convert `city`, which has neither raw coordinates nor tags.

    Its landmarks also serve as GPS points. A landmark's first category serves as a topic and
    its other categories as subtopics.
    """
    photos = city.photos.select(
        "photographer_index",
        "taken",
        "has_time",
        "landmark_rank",
        point_index="landmark_rank",
    )
    categories = (
        city.landmarks.select("landmark_rank", "themes", main_theme=pl.col("themes").list.first())
        .explode("themes")
        .drop_nulls()
        .select(
            "landmark_rank",
            term_index=pl.col("themes").rank("dense") - 1,
            is_topic=pl.col("themes") == pl.col("main_theme"),
        )
    )
    visits = photos.select("photographer_index", "landmark_rank").unique()
    term_uses = visits.join(categories, on="landmark_rank")
    interactions = Interactions.from_tables(
        photos, term_uses, city.landmarks.height, build_config.trip_gap_hours
    )
    features = extract_landmark_features(city.landmarks, None, build_config.recommend.features)
    names = [f"Landmark {rank}" for rank in range(city.landmarks.height)]
    return EvaluationDataset(city.name, interactions, lambda _: features, names)


def prepare_destination_dataset(
    name: str,
    destination: DestinationInfo,
    photos: pl.DataFrame,
    landmarks: pl.DataFrame,
    build_config: BuildConfig,
    config: ProtocolConfig = ProtocolConfig(),
) -> EvaluationDataset:
    """Convert the labelled `photos` and top `landmarks` of a destination, without its edits."""
    tag_overrides = TagOverrides()
    landmarks = landmarks.head(config.max_landmarks)
    is_kept = pl.col("landmark_rank") < landmarks.height
    photos = photos.with_columns(pl.when(is_kept).then("landmark_rank"))
    tags = build_tags(photos, destination, tag_overrides, build_config.tags)
    interactions = extract_interactions(
        photos,
        tags,
        landmarks,
        build_config.trip_gap_hours,
        build_config.recommend.user_knn.point_cell_size_m,
    )

    def extract_features(train_users: IntArray) -> LandmarkFeatures:
        is_train = pl.col("photographer_index").is_in(train_users.astype(np.uint32))
        masked_photos = photos.with_columns(
            pl.when(is_train).then(pl.col("tags", "title")).otherwise(pl.lit(""))
        )
        train_tags = build_tags(masked_photos, destination, tag_overrides, build_config.tags)
        descriptions = describe_landmarks(
            masked_photos,
            train_tags,
            landmarks,
            destination,
            {},
            ARTICLE_SCHEMA.to_frame(),
            build_config,
        )
        described = landmarks.with_columns(*descriptions.landmarks)
        concepts = extract_landmark_concepts(described, destination)
        return extract_landmark_features(described, concepts, build_config.recommend.features)

    return EvaluationDataset(name, interactions, extract_features, landmarks["name"].to_list())
