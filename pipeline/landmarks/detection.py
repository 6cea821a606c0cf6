"""Landmark detection: cluster the photos, then rank and measure the clusters (Chen §4.1)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from pipeline.core.arrays import (
    FloatArray,
    IntArray,
    compute_photographer_weights,
    count_distinct_per_group,
    count_pairs,
    get_coordinates,
    get_coordinates_and_photographers,
    to_int_array,
    to_nullable_indices,
)
from pipeline.core.destination_info import DestinationInfo
from pipeline.core.geo import LocalProjection
from pipeline.core.photo_schema import MIN_PHOTOGRAPHERS_PUBLIC
from pipeline.datafield.basins import NOISE
from pipeline.landmarks.clustering import PhotoClusters, cluster_photos
from pipeline.landmarks.config import LandmarkConfig
from pipeline.landmarks.districts import find_districts
from pipeline.landmarks.outlines import (
    OUTLINE_DTYPE,
    VERTEX_COUNT,
    compute_padded_hull,
    create_outline_column,
    fit_ellipses,
)
from pipeline.tags.vocabulary import Tags

LANDMARK_SCHEMA = pl.Schema(
    {
        "landmark_rank": pl.UInt32(),  # equals the row index
        "x": pl.Float64(),  # the cluster's peak, in metres
        "y": pl.Float64(),
        "radius": pl.Float64(),  # geometric mean of the outline's semi-axes, in metres
        "photo_count": pl.UInt32(),
        "photographer_count": pl.UInt32(),
        "top_share": pl.Float64(),  # the largest share of the photos by one photographer
        "distinctiveness": pl.Float64(),  # see `compute_distinctiveness`
        "district": pl.UInt32(),  # null outside districts
        "outline": OUTLINE_DTYPE,
        "original_rank": pl.UInt32(),  # the rank before `apply_landmark_merges`
    }
)
DISTRICT_SCHEMA = pl.Schema(
    {
        "district": pl.UInt32(),  # equals the row index
        "x": pl.Float64(),  # mean of the landmarks' peaks, weighted by photographer count
        "y": pl.Float64(),
        "photo_count": pl.UInt32(),
        "photographer_count": pl.UInt32(),
        "outline": OUTLINE_DTYPE,
    }
)


@dataclass(frozen=True)
class LandmarkDetection:
    """The landmarks of one destination, and the assignment of its photos to them."""

    landmarks: pl.DataFrame
    """`LANDMARK_SCHEMA`."""
    districts: pl.DataFrame
    """`DISTRICT_SCHEMA`."""
    labels: pl.Series
    """Each photo's `landmark_rank`, or null."""
    sigma_m: float
    reliable_photo_indices: IntArray
    """The photos that passed the geotag filter."""
    is_snapped: bool
    """Whether the coordinates are those of known places."""


def detect_landmarks(
    photos: pl.DataFrame, tags: Tags, config: LandmarkConfig = LandmarkConfig()
) -> LandmarkDetection:
    """Detect and rank the landmarks in one destination's prepared `photos` and their `tags`."""
    clusters = cluster_photos(photos, tags, config)
    return _reset_original_ranks(_rank_clusters(photos, clusters, config))


def detect_destination_landmarks(
    photos: pl.DataFrame, tags: Tags, destination: DestinationInfo, config: LandmarkConfig
) -> LandmarkDetection:
    """Run `detect_landmarks` on grids that stay fixed when the centre of `destination` moves.

    The grids are aligned with the origin of `x` and `y`, so a centre that follows the photos would
    let any photo move every landmark. Such a centre is replaced with whole degrees for clustering.
    """
    if not destination.is_centre_from_photos:
        return detect_landmarks(photos, tags, config)
    grid_projection = LocalProjection(round(destination.lat), round(destination.lon))
    xy = grid_projection.to_metres(photos["lat"].to_numpy(), photos["lon"].to_numpy())
    clusters = cluster_photos(photos.with_columns(x=xy[:, 0], y=xy[:, 1]), tags, config)
    peaks = destination.projection.to_metres(*grid_projection.to_degrees(clusters.peaks))
    return _reset_original_ranks(_rank_clusters(photos, replace(clusters, peaks=peaks), config))


def apply_landmark_merges(
    detection: LandmarkDetection,
    photos: pl.DataFrame,
    merge_targets: Sequence[int] | IntArray,
    config: LandmarkConfig = LandmarkConfig(),
) -> LandmarkDetection:
    """Merge and hide landmarks of `detection`, then rank and measure the rest again.

    `merge_targets[rank]` is `rank` to keep a landmark, another rank to merge it, or -1 to hide it.
    """
    targets = np.append(np.asarray(merge_targets, dtype=np.int64), NOISE)  # NOISE maps to itself
    if np.array_equal(targets[:-1], np.arange(detection.landmarks.height)):
        return _reset_original_ranks(detection)
    for _ in range(len(targets).bit_length()):  # Pointer jumping resolves chains of merges.
        targets = targets[targets]
    distinctiveness = np.zeros(len(targets))
    np.maximum.at(distinctiveness, targets[:-1], detection.landmarks["distinctiveness"].to_numpy())
    clusters = PhotoClusters(
        peaks=get_coordinates(detection.landmarks),
        distinctiveness=distinctiveness[:-1],
        labels=targets[to_int_array(detection.labels)],
        sigma_m=detection.sigma_m,
        reliable_photo_indices=detection.reliable_photo_indices,
        is_snapped=detection.is_snapped,
    )
    return _rank_clusters(photos, clusters, config)


def _reset_original_ranks(detection: LandmarkDetection) -> LandmarkDetection:
    landmarks = detection.landmarks.with_columns(original_rank="landmark_rank")
    return replace(detection, landmarks=landmarks)


def _rank_clusters(
    photos: pl.DataFrame, clusters: PhotoClusters, config: LandmarkConfig
) -> LandmarkDetection:
    """Rank the clusters that reach `MIN_PHOTOGRAPHERS_PUBLIC`, and measure them."""
    xy, photographers = get_coordinates_and_photographers(photos)
    cluster_count = len(clusters.peaks)
    is_clustered = clusters.labels != NOISE
    labels = clusters.labels[is_clustered]
    visit_clusters, _, visit_photo_counts = count_pairs(labels, photographers[is_clustered])
    photographer_counts = np.bincount(visit_clusters, minlength=cluster_count)
    photo_counts = np.bincount(labels, minlength=cluster_count)
    top_photo_counts = np.zeros(cluster_count, dtype=np.int64)
    np.maximum.at(top_photo_counts, visit_clusters, visit_photo_counts)

    # Distinctiveness ranks a named church above an equally busy crossing.
    is_public = photographer_counts >= MIN_PHOTOGRAPHERS_PUBLIC
    scores = is_public * photographer_counts * (1 + clusters.distinctiveness)
    order = np.lexsort((*clusters.peaks.T, -photo_counts, -scores))[: np.count_nonzero(is_public)]
    rank_by_cluster = np.full(cluster_count + 1, NOISE)  # NOISE maps to itself
    rank_by_cluster[order] = np.arange(len(order))
    photo_ranks = rank_by_cluster[clusters.labels]
    peaks, photographer_counts = clusters.peaks[order], photographer_counts[order]

    is_assigned = photo_ranks != NOISE
    ranks, xy, photographers = photo_ranks[is_assigned], xy[is_assigned], photographers[is_assigned]
    outlines, radii = _fit_landmark_outlines(peaks, ranks, xy, photographers, config)
    landmarks = pl.DataFrame(
        {
            "landmark_rank": np.arange(len(order)),
            "x": peaks[:, 0],
            "y": peaks[:, 1],
            "radius": radii,
            "photo_count": photo_counts[order],
            "photographer_count": photographer_counts,
            "top_share": top_photo_counts[order] / photo_counts[order],
            "distinctiveness": clusters.distinctiveness[order],
            "district": to_nullable_indices(
                find_districts(peaks, photographer_counts, config.districts)
            ),
            "outline": create_outline_column(outlines),
            "original_rank": order,
        },
        schema=LANDMARK_SCHEMA,
    )
    return LandmarkDetection(
        landmarks=landmarks,
        districts=_measure_districts(landmarks, ranks, photographers, config),
        labels=to_nullable_indices(photo_ranks).alias("landmark_rank"),
        sigma_m=clusters.sigma_m,
        reliable_photo_indices=clusters.reliable_photo_indices,
        is_snapped=clusters.is_snapped,
    )


def _fit_landmark_outlines(
    peaks: FloatArray,
    ranks: IntArray,
    xy: FloatArray,
    photographers: IntArray,
    config: LandmarkConfig,
) -> tuple[FloatArray, FloatArray]:
    """Return outlines and radii. Weights decay with distance, so merged sides add little width."""
    squared_distances = np.square((xy - peaks[ranks]) / config.merging.side_distance_m) @ [1, 1]
    weights = compute_photographer_weights(ranks, photographers) / (1 + squared_distances**2)
    return fit_ellipses(ranks, xy, weights, config.outlines)


def _measure_districts(
    landmarks: pl.DataFrame, ranks: IntArray, photographers: IntArray, config: LandmarkConfig
) -> pl.DataFrame:
    """Build the district table. `ranks` and `photographers` have one entry per assigned photo."""
    peaks = get_coordinates(landmarks)
    weights = to_int_array(landmarks["photographer_count"])
    district_by_rank = to_int_array(landmarks["district"])
    district_count = district_by_rank.max(initial=NOISE) + 1
    members = [np.flatnonzero(district_by_rank == district) for district in range(district_count)]
    centres = np.reshape([np.average(peaks[rows], 0, weights[rows]) for rows in members], (-1, 2))
    hulls = [compute_padded_hull(peaks[rows], config.outlines.hull_margin_m) for rows in members]
    is_in_district = district_by_rank[ranks] != NOISE
    districts = district_by_rank[ranks[is_in_district]]
    return pl.DataFrame(
        {
            "district": np.arange(district_count),
            "x": centres[:, 0],
            "y": centres[:, 1],
            "photo_count": np.bincount(districts),
            "photographer_count": count_distinct_per_group(
                districts, photographers[is_in_district]
            ),
            "outline": create_outline_column(np.reshape(hulls, (-1, VERTEX_COUNT, 2))),
        },
        schema=DISTRICT_SCHEMA,
    )
