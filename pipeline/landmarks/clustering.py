"""Clustering of one destination's photos, with one cluster per photographed subject."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl
lazy from sklearn.cluster import MeanShift

from pipeline.core.arrays import (
    FloatArray,
    IntArray,
    assign_grid_cells,
    compute_photographer_weights,
    factorize_pairs,
    get_coordinates_and_photographers,
)
from pipeline.core.geo import METRES_PER_DEGREE
from pipeline.core.photo_schema import MIN_PHOTOGRAPHERS_PUBLIC
from pipeline.datafield.basins import NOISE, Basins, build_merge_tree
from pipeline.datafield.entropy import (
    EntropyCurve,
    compute_entropy_curve,
    compute_random_sample_entropy_curve,
)
from pipeline.datafield.potential import PotentialField
from pipeline.landmarks.cluster_merging import compute_distinctiveness, merge_sides
from pipeline.landmarks.config import ClusteringConfig, LandmarkConfig
from pipeline.landmarks.coordinate_precision import detect_snapping, jitter_rounded_coordinates
from pipeline.landmarks.geotag_filtering import find_unreliable_geotags
from pipeline.landmarks.term_occurrences import TermOccurrences, extract_term_occurrences
from pipeline.tags.vocabulary import Tags

MIN_LONGITUDE_SCALE = 0.01
"""Bounds the length of a degree of longitude, relative to one of latitude, near the poles."""


@dataclass(frozen=True)
class WeightedPoints:
    """The photos with reliable geotags, as parallel arrays, and the terms of all photos."""

    photo_indices: IntArray
    xy: FloatArray
    photographers: IntArray
    weights: FloatArray
    is_snapped: bool
    """Whether the coordinates are those of known places."""
    terms: TermOccurrences


@dataclass(frozen=True)
class PhotoClusters:
    """Unranked clusters. A cluster that was merged into another keeps its peak and has no photo."""

    peaks: FloatArray
    """The x and y of each cluster, in metres."""
    distinctiveness: FloatArray
    """By cluster; see `compute_distinctiveness`."""
    labels: IntArray
    """Each photo's cluster, or NOISE."""
    sigma_m: float
    reliable_photo_indices: IntArray
    is_snapped: bool = False
    """Whether the coordinates are those of known places."""


def cluster_photos(photos: pl.DataFrame, tags: Tags, config: LandmarkConfig) -> PhotoClusters:
    """Cluster `photos` with `config.method`, or by exact coordinates if those are snapped."""
    labels = np.full(photos.height, NOISE)
    if photos["photographer_index"].n_unique() < MIN_PHOTOGRAPHERS_PUBLIC:
        sigma_m = config.sigma_m or config.clustering.sparse_sigma_m
        all_indices = np.arange(photos.height)
        return PhotoClusters(np.empty((0, 2)), np.empty(0), labels, sigma_m, all_indices)
    points = compute_weighted_points(photos, tags, config)
    sigma_m = get_fixed_sigma_m(config) or evaluate_sigma_candidates(points, config).best_sigma
    if points.is_snapped:
        peaks, labels[points.photo_indices] = _cluster_by_coordinates(points)
    else:
        cluster_points = _cluster_by_field if config.method == "field" else _cluster_by_mean_shift
        axis_scales = compute_axis_scales(photos, config)
        scaled_points = replace(points, xy=points.xy * axis_scales)
        peaks, labels[points.photo_indices] = cluster_points(
            scaled_points, sigma_m, config.clustering
        )
        peaks = peaks / axis_scales
    distinctiveness = np.zeros(len(peaks))
    if config.clustering.use_terms:
        if config.method == "field" and not points.is_snapped:
            labels = merge_sides(peaks, labels, points.terms, sigma_m, config.merging)
        distinctiveness = compute_distinctiveness(labels, len(peaks), points.terms)
    return PhotoClusters(
        peaks, distinctiveness, labels, sigma_m, points.photo_indices, points.is_snapped
    )


def get_fixed_sigma_m(config: LandmarkConfig) -> float | None:
    """Return the σ of `config` in metres from north to south, or None if entropy selects it."""
    return config.sigma_degrees * METRES_PER_DEGREE if config.sigma_degrees else config.sigma_m


def compute_axis_scales(photos: pl.DataFrame, config: LandmarkConfig) -> FloatArray:
    """Return the factors of x and y that make the kernel round: 1, unless σ is in degrees."""
    if not config.sigma_degrees:
        return np.ones(2)
    latitude = np.radians(np.median(photos["lat"].to_numpy()))
    return np.array([1 / max(np.cos(latitude), MIN_LONGITUDE_SCALE), 1])


def compute_weighted_points(
    photos: pl.DataFrame, tags: Tags, config: LandmarkConfig
) -> WeightedPoints:
    """Convert `photos` to weighted points for clustering.

    Unless coordinates are snapped to known places, drop unreliable geotags and jitter rounded
    ones. Each photographer's weights sum to 1 per grid cell of `weight_cell_size_m` metres.
    `config.clustering` can disable both steps.
    """
    xy, photographers = get_coordinates_and_photographers(photos)
    terms = extract_term_occurrences(photos, tags, config.terms)
    points = WeightedPoints(np.arange(len(xy)), xy, photographers, np.ones(len(xy)), False, terms)
    if config.clustering.correct_geotags:
        points = _correct_geotags(photos, points, config)
    if config.clustering.use_equal_masses:
        return points
    cells = assign_grid_cells(points.xy, config.clustering.weight_cell_size_m)
    return replace(points, weights=compute_photographer_weights(cells, points.photographers))


def _correct_geotags(
    photos: pl.DataFrame, points: WeightedPoints, config: LandmarkConfig
) -> WeightedPoints:
    """Drop and jitter `points`, which has one point of weight 1 for each of `photos`."""
    xy, photographers, terms = points.xy, points.photographers, points.terms
    coordinate_indices = factorize_pairs(*xy.T)
    unique_xy = np.empty((coordinate_indices.max() + 1, 2))
    unique_xy[coordinate_indices] = xy
    jittered_xy = jitter_rounded_coordinates(photos, config.precision)
    is_rounded = jittered_xy is not None
    is_snapped = detect_snapping(
        unique_xy, coordinate_indices, photographers, config.precision, is_rounded=is_rounded
    )
    photo_indices = points.photo_indices
    if not is_snapped:
        is_unreliable = find_unreliable_geotags(
            photos, terms, unique_xy, coordinate_indices, config.geotag_filter
        )
        if not is_unreliable.all():  # Keep every photo if the filter would remove all of them.
            photo_indices = photo_indices[~is_unreliable]
        xy = (xy if jittered_xy is None else jittered_xy)[photo_indices]
        photographers = photographers[photo_indices]
    return WeightedPoints(photo_indices, xy, photographers, np.ones(len(xy)), is_snapped, terms)


def evaluate_sigma_candidates(points: WeightedPoints, config: LandmarkConfig) -> EntropyCurve:
    """Return the entropy of the field of `points` for each candidate σ.

    The smallest candidate rises as photographers get fewer, since they resolve less detail.
    """
    if config.random_sigma_search:
        return compute_random_sample_entropy_curve(points.xy, config.random_sigma_search)
    min_sigma_m, max_sigma_m = config.clustering.sigma_bounds_m
    photographer_count = points.photographers.max() + 1
    sparsity = max(config.clustering.dense_photographer_count / photographer_count, 1)
    min_sigma_m *= sparsity**config.clustering.sparsity_exponent
    min_sigma_m = min(min_sigma_m, config.clustering.sparse_sigma_m)
    return compute_entropy_curve(points.xy, (min_sigma_m, max_sigma_m), config.sigma_search)


def _cluster_by_coordinates(points: WeightedPoints) -> tuple[FloatArray, IntArray]:
    """Return peaks and point labels with one cluster per unique coordinate."""
    labels = factorize_pairs(*points.xy.T)
    return points.xy[np.unique(labels, return_index=True)[1]], labels


def _cluster_by_field(
    points: WeightedPoints, sigma_m: float, config: ClusteringConfig
) -> tuple[FloatArray, IntArray]:
    """Return peaks and point labels from the field's basins, merged across shallow saddles."""
    field = PotentialField(points.xy, points.weights, sigma_m)
    basins = Basins(field, config.noise_potential)
    # `should_merge` runs once per saddle, and Python scalars are faster there than NumPy's.
    peak_potentials = basins.peak_potentials.tolist()
    complex_peaks = (basins.peaks @ [1, 1j]).tolist()
    max_distance_m = config.max_saddle_merge_sigmas * sigma_m

    def should_merge(higher: int, lower: int, saddle_potential: float) -> bool:
        return bool(
            abs(complex_peaks[higher] - complex_peaks[lower]) <= max_distance_m
            and saddle_potential >= config.min_saddle_ratio * peak_potentials[lower]
        )

    labels = basins.label_nodes(field.nearest_nodes)
    min_potentials = config.min_potential_ratio * np.append(basins.peak_potentials, 0)[labels]
    labels[field.values.take(field.nearest_nodes) < min_potentials] = NOISE
    merge_targets = build_merge_tree(basins, should_merge).cut_at_level()
    return basins.peaks, np.append(merge_targets, NOISE)[labels]


def _cluster_by_mean_shift(
    points: WeightedPoints, sigma_m: float, config: ClusteringConfig
) -> tuple[FloatArray, IntArray]:
    """Return peaks and point labels from mean shift, the paper's baseline."""
    # `MeanShift` takes no weights, so it gets one centroid per photographer and grid cell.
    cells = assign_grid_cells(points.xy, config.weight_cell_size_m)
    centroid_indices = factorize_pairs(cells, points.photographers)
    if config.use_equal_masses:
        centroid_indices = np.arange(len(cells))
    centroids = np.column_stack(
        [np.bincount(centroid_indices, axis * points.weights) for axis in points.xy.T]
    )
    # A flat kernel of radius √2 σ has the variance of the Gaussian kernel.
    bandwidth_m = np.sqrt(2) * sigma_m
    # Like `bin_seeding`, without the single-point bins: they are slow and yield no landmark.
    bins, counts = np.unique(np.round(centroids / bandwidth_m), axis=0, return_counts=True)
    seeds = bins[counts >= min(2, counts.max())] * bandwidth_m
    model = MeanShift(bandwidth=bandwidth_m, seeds=seeds, cluster_all=False).fit(centroids)
    return model.cluster_centers_, model.labels_[centroid_indices]
