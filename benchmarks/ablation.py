"""Disable each detection and naming rule in turn, and print its effect on sights and names.

python -m benchmarks.ablation DIV400_DATA CITIES_DATA [RULE...]

Both arguments are built data directories; the second holds Lyon, Dresden and Acadia. Only the
development half of Div400 is scored, so the held-out half stays out of every decision.
"""

import sys
from dataclasses import dataclass, fields, replace
from math import inf
from pathlib import Path
from typing import Any

import polars as pl

from benchmarks.datasets import REAL_DATA_DIRECTORY
from pipeline.config import BuildConfig
from pipeline.core.article_schema import ARTICLE_SCHEMA
from pipeline.core.overrides import TagOverrides
from pipeline.evaluate.labelled_places import evaluate_sights, read_labelled_places
from pipeline.evaluate.names import assign_half, evaluate_names, read_ground_truth
from pipeline.guide import describe_landmarks
from pipeline.guide_records import add_geographic_coordinates
from pipeline.landmarks.config import LandmarkConfig
from pipeline.landmarks.detection import LandmarkDetection, detect_destination_landmarks
from pipeline.naming.config import FormFactors
from pipeline.naming.stage import name_landmarks
from pipeline.sights.place_links import PLACE_LINK_SCHEMA
from pipeline.sights.stage import arrange_sights
from pipeline.tags.summary import rank_landmark_tags
from pipeline.tags.vocabulary import build_tags
from wanderlens.store.artifacts import (
    DestinationSnapshot,
    load_destination_snapshot,
    read_destination_table,
)
from wanderlens.store.data_directory import DataDirectory

DIV400_DIRECTORY = REAL_DATA_DIRECTORY / "div400"
NO_ARTICLES = ARTICLE_SCHEMA.to_frame()
LABEL_PATHS = sorted(Path(__file__).with_name("labelled_places").glob("*.csv"))
NEUTRAL_VALUES: dict[str, float] = {
    "landmarks.precision.min_rounded_count": inf,
    "landmarks.geotag_filter.max_candidates": 0,
    "landmarks.geotag_filter.max_coarse_accuracy": 0,
    "landmarks.clustering.sparsity_exponent": 0,
    "landmarks.clustering.min_saddle_ratio": inf,
    "landmarks.clustering.min_potential_ratio": 0,
    "landmarks.merging.min_pair_concentration": inf,
    "landmarks.merging.min_exclusive_concentration": inf,
    **{f"naming.scoring.factors.{field.name}": 1 for field in fields(FormFactors)},
    "naming.scoring.concentration_exponent": 0,
    "naming.scoring.support_factor": 0,
    "naming.scoring.min_peak_concentration": 0,
    "naming.scoring.min_fixed_phrase_count": inf,
    "naming.photographers.min_relative_score": 0,
    "naming.photographers.min_fallback_dominance": inf,
    "naming.photographers.min_second_score": inf,
    "naming.photographers.min_synonym_support": inf,
}
"""The value of each `BuildConfig` field that disables its rule."""


class DestinationRunner:
    """Runs the stages up to the sights for one destination, reusing what a rule does not affect."""

    def __init__(self, snapshot: DestinationSnapshot) -> None:
        self._destination = snapshot.destination
        self.photos = snapshot.photos.drop("landmark_rank")
        self._tags = build_tags(self.photos, self._destination, TagOverrides())
        self._detections: dict[LandmarkConfig, LandmarkDetection] = {}

    def compute_photo_names(self, config: BuildConfig) -> pl.DataFrame:
        """Return the `key, name, local_name, is_named` of each photo in a cluster."""
        detection, photos = self._detect_clusters(config)
        inputs = (
            detection.landmarks,
            rank_landmark_tags(photos, self._tags, detection.landmarks, {}, config.tags),
        )
        naming = name_landmarks(
            photos, self._tags, *inputs, self._destination, {}, NO_ARTICLES, config.naming
        )
        names = naming.landmarks.select(
            "name", "local_name", "is_named", landmark_rank=pl.row_index()
        )
        return photos.select("key", "landmark_rank").join(names, on="landmark_rank")

    def compute_landmarks(self, config: BuildConfig) -> pl.DataFrame:
        """Return the sights and spots under `config`, in their final order."""
        (detection, photos), projection = (
            self._detect_clusters(config),
            self._destination.projection,
        )
        descriptions = describe_landmarks(
            photos, self._tags, detection.landmarks, self._destination, {}, NO_ARTICLES, config
        )
        clusters = detection.landmarks.with_columns(*descriptions.landmarks)
        arrangement = arrange_sights(
            clusters,
            photos,
            descriptions.naming,
            PLACE_LINK_SCHEMA.to_frame(),
            {},
            detection.is_snapped,
            projection,
            config.sights,
        )
        return add_geographic_coordinates(arrangement.landmarks, projection)

    def _detect_clusters(self, config: BuildConfig) -> tuple[LandmarkDetection, pl.DataFrame]:
        if (detection := self._detections.get(config.landmarks)) is None:
            detection = detect_destination_landmarks(
                self.photos, self._tags, self._destination, config.landmarks
            )
            self._detections[config.landmarks] = detection
        return detection, self.photos.with_columns(landmark_rank=detection.labels)


@dataclass(frozen=True)
class AblationScore:
    identified_count: int
    """Monuments of Div400's development half that their landmark's name identifies."""
    top_count: int
    """Correct sights in the top 40, summed over the labelled destinations."""
    reached_count: int
    """Labelled places that a landmark names and pins correctly."""
    names: frozenset[str]


def replace_nested(config: Any, path: str, value: float) -> Any:
    """Return the dataclass `config` with `value` at the dotted `path`."""
    name, _, rest = path.partition(".")
    return replace(
        config, **{name: replace_nested(getattr(config, name), rest, value) if rest else value}
    )


def load_runners(data_directory: str, slugs: list[str] | None = None) -> list[DestinationRunner]:
    collection = DataDirectory(Path(data_directory)).real
    with collection.guide.open_read_transaction() as db:
        slugs = slugs or read_destination_table(db)["slug"].to_list()
    return [DestinationRunner(load_destination_snapshot(collection, slug)) for slug in slugs]


def score_config(
    config: BuildConfig, div400: list[DestinationRunner], cities: list[DestinationRunner]
) -> AblationScore:
    photo_names = pl.concat(runner.compute_photo_names(config) for runner in div400)
    monuments = evaluate_names(DIV400_DIRECTORY, photo_names).monuments.filter(half="development")
    names, top_count, reached_count = set(monuments["name"]), 0, 0
    for runner, path in zip(cities, LABEL_PATHS, strict=True):
        landmarks = runner.compute_landmarks(config)
        scores = evaluate_sights(landmarks, read_labelled_places(path))
        top_count += scores.correct_count
        reached_count += len(scores.reached_places)
        names.update(landmarks.filter("is_named")["name"])
    return AblationScore(
        int(monuments["identified"].sum()), top_count, reached_count, frozenset(names)
    )


def main(div400_directory: str, cities_directory: str, *rules: str) -> None:
    rows = read_ground_truth(DIV400_DIRECTORY).select("key", "monument").rows()
    keys = {key for key, monument in rows if assign_half(monument) == "development"}
    div400 = [
        each for each in load_runners(div400_directory) if not keys.isdisjoint(each.photos["key"])
    ]
    cities = load_runners(cities_directory, [path.stem for path in LABEL_PATHS])
    baseline = score_config(BuildConfig(), div400, cities)
    print("| Disabled | Div400 | Top 40 | Reached | Lost names | New names |\n" + "|---" * 6 + "|")
    print(
        f"| Nothing | {baseline.identified_count} | {baseline.top_count} "
        f"| {baseline.reached_count} | | |"
    )
    for rule in rules or NEUTRAL_VALUES:
        score = score_config(
            replace_nested(BuildConfig(), rule, NEUTRAL_VALUES[rule]), div400, cities
        )
        print(
            f"| {rule} | {score.identified_count - baseline.identified_count:+} "
            f"| {score.top_count - baseline.top_count:+} "
            f"| {score.reached_count - baseline.reached_count:+} "
            f"| {'; '.join(sorted(baseline.names - score.names))} "
            f"| {'; '.join(sorted(score.names - baseline.names))} |",
            flush=True,
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
