"""Evaluation of planned walks against real trips, following Chen, Ong and Xie (CIKM 2016).

A method receives a trip's start, end and stop count, and is scored on the stops that it predicts.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from pipeline.core.arrays import FloatArray, IntArray
from pipeline.core.errors import UserError
from pipeline.core.progress import ProgressCallback, ignore_progress
from pipeline.evaluate.recommend.metrics import Z_SCORE_95
from pipeline.evaluate.tables import Measurement, Row
from pipeline.evaluate.trip_benchmarks import BenchmarkCity
from pipeline.itinerary import MAX_STOPS, fit_walk_planner
from pipeline.itinerary.trip_statistics import select_first_visits

POIRANK_F1 = {
    "Edinburgh": 0.700,
    "Glasgow": 0.768,
    "Melbourne": 0.637,
    "Osaka": 0.745,
    "Toronto": 0.754,
}
"""The published results of that paper's best method."""

MIN_TRIP_STOPS = 3
MAX_LEAVE_ONE_OUT_TRIPS = 700
"""With more trips, cross-validation uses `FOLD_COUNT` folds."""
FOLD_COUNT = 20

METRIC_NAMES = ("F1", "Popularity's F1", "Interior F1", "Popularity's interior F1")
TRIP_SCORES_SCHEMA = pl.Schema(
    {"photographer_index": pl.UInt32} | dict.fromkeys(METRIC_NAMES, pl.Float64)
)


@dataclass(frozen=True, eq=False)
class WalkMetrics:
    name: str
    trip_count: int
    means: FloatArray
    """In the order of `METRIC_NAMES`."""
    margins: FloatArray
    """Half-width of each mean's 95% confidence interval."""
    poirank_f1: float | None

    def build_row(self) -> Row:
        """Return the metrics as table cells, keyed by column heading."""
        *_, interior_f1, baseline_interior_f1 = self.means
        ratio = interior_f1 / baseline_interior_f1 if baseline_interior_f1 else np.nan
        return {
            "City": self.name,
            "Trips": self.trip_count,
            "PoiRank's F1": Measurement(self.poirank_f1 or np.nan),
            **dict(
                zip(
                    METRIC_NAMES,
                    map(Measurement, self.means, self.margins, strict=True),
                    strict=True,
                )
            ),
            "Ratio": Measurement(ratio, format_spec=".2f"),
        }


def compute_f1(predicted: Sequence[int], actual: Sequence[int]) -> float:
    """Return the F1 score of the `predicted` stops against the `actual` ones, ignoring order."""
    return 2 * len(set(predicted) & set(actual)) / (len(predicted) + len(actual))


def plan_popularity_walk(
    photographer_counts: IntArray, start: int, end: int, stop_count: int
) -> list[int]:
    """Fill a walk from `start` to `end` with the landmarks of highest `photographer_counts`."""
    top_ranks = np.argsort(-photographer_counts, kind="stable")[:stop_count].tolist()
    interior_ranks = [rank for rank in top_ranks if rank not in (start, end)]
    return [start, *interior_ranks[: stop_count - 2], end]


def score_walks(city: BenchmarkCity, progress: ProgressCallback = ignore_progress) -> pl.DataFrame:
    """Cross-validate the planner and the popularity baseline on `city`.

    Return a row of `TRIP_SCORES_SCHEMA` per trip of `MIN_TRIP_STOPS` to `MAX_STOPS` landmarks.
    """
    trips = (
        select_first_visits(city.stops)
        .group_by("trip", "photographer_index", maintain_order=True)
        .agg("landmark_rank")
        .filter(pl.col("landmark_rank").list.len().is_between(MIN_TRIP_STOPS, MAX_STOPS))
    )
    fold_count = trips.height if trips.height <= MAX_LEAVE_ONE_OUT_TRIPS else FOLD_COUNT
    rows: list[tuple[float, ...]] = []
    for fold_index in range(fold_count):
        progress(f"Evaluating walks in {city.name}", len(rows), trips.height)
        holdout_trips = trips.gather_every(fold_count, fold_index)
        planner = fit_walk_planner(*remove_trips(city, holdout_trips["trip"]), city.landmarks)
        for _, photographer_index, actual in holdout_trips.iter_rows():
            query = actual[0], actual[-1], len(actual)
            predictions = (
                planner.plan_walk(*query).landmark_ranks,
                plan_popularity_walk(planner.statistics.photographer_counts, *query),
            )
            scores = [compute_f1(predicted, actual) for predicted in predictions]
            scores += [compute_f1(predicted[1:-1], actual[1:-1]) for predicted in predictions]
            rows.append((photographer_index, *scores))
    return pl.DataFrame(rows, schema=TRIP_SCORES_SCHEMA, orient="row")


def summarize_cities(scores_by_city: Mapping[str, pl.DataFrame]) -> list[WalkMetrics]:
    """Summarize each city that has trips, and append the mean of the cities in `POIRANK_F1`."""
    summaries = [
        summarize_trip_scores(name, scores)
        for name, scores in scores_by_city.items()
        if not scores.is_empty()
    ]
    if not summaries:
        raise UserError(
            f"Found no trip of {MIN_TRIP_STOPS} or more stops to evaluate on; "
            "use a destination whose photos have times of day."
        )
    published = [summary for summary in summaries if summary.poirank_f1]
    if (city_count := len(published)) > 1:
        macro_average = WalkMetrics(
            name=f"Mean of {city_count} with PoiRank",
            trip_count=sum(summary.trip_count for summary in published),
            means=np.mean([summary.means for summary in published], axis=0),
            margins=np.linalg.norm([summary.margins for summary in published], axis=0) / city_count,
            poirank_f1=sum(POIRANK_F1[summary.name] for summary in published) / city_count,
        )
        summaries.append(macro_average)
    return summaries


def summarize_trip_scores(city_name: str, scores: pl.DataFrame) -> WalkMetrics:
    """Average `scores`, with standard errors clustered by photographer."""
    means = scores.select(METRIC_NAMES).to_numpy().mean(axis=0)
    residual_sums = (
        scores.with_columns(pl.col(METRIC_NAMES) - pl.mean(*METRIC_NAMES))
        .group_by("photographer_index", maintain_order=True)
        .sum()
        .select(METRIC_NAMES)
        .to_numpy()
    )
    group_count = len(residual_sums)
    correction = np.sqrt(group_count / (group_count - 1)) if group_count > 1 else np.nan
    margins = Z_SCORE_95 * correction * np.linalg.norm(residual_sums, axis=0) / scores.height
    return WalkMetrics(city_name, scores.height, means, margins, POIRANK_F1.get(city_name))


def remove_trips(city: BenchmarkCity, trip_ids: pl.Series) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return the photos and the stops of `city` that do not belong to `trip_ids`."""
    is_holdout_stop = pl.col("trip").is_in(trip_ids.implode())
    photos = city.photos.select(
        "photo_index", "photographer_index", "landmark_rank", "taken", "has_time"
    )
    holdout_photos = (
        city.stops.filter(is_holdout_stop)
        .join(photos, on=["photographer_index", "landmark_rank"])
        .filter(pl.col("taken").is_between("arrived", "left"))
    )
    is_holdout_photo = pl.col("photo_index").is_in(holdout_photos["photo_index"].implode())
    return photos.filter(~is_holdout_photo), city.stops.filter(~is_holdout_stop)
