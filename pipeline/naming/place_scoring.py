"""The score of a catalog place as the subject of a cluster, and the best one-to-one matching."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
lazy import shapely
lazy from scipy.sparse import coo_array
lazy from scipy.sparse.csgraph import min_weight_full_bipartite_matching

from pipeline.catalog.config import MatchingConfig
from pipeline.catalog.place_names import (
    ComparableName,
    are_types_compatible,
    compute_name_similarity,
)
from pipeline.catalog.uniting import Place


def get_reach_m(place: Place, config: MatchingConfig) -> float:
    stated_type = place.place_type or place.names[0].place_type
    is_area = stated_type is not None and stated_type.extent == "area"
    is_point = isinstance(place.geometry, shapely.Point)
    return config.area_distance_m if is_area and is_point else config.view_distance_m


def score_named_cluster(
    place: Place, names: Sequence[ComparableName], distance_m: float, config: MatchingConfig
) -> float:
    """Return 0, or a score above 1, so that a name outweighs any evidence of an unnamed cluster."""
    similarity, name, place_name = max(
        (
            (compute_name_similarity(name, other), name, other)
            for name in names
            for other in place.names
        ),
        key=lambda comparison: comparison[0],
    )
    if similarity < config.min_name_similarity:
        return 0
    reach_m = _find_name_reach_m(place, place_name, name, similarity, config)
    if distance_m >= reach_m:
        return 0
    return 2 + 2 * similarity + place.notability - distance_m / reach_m


def _find_name_reach_m(
    place: Place,
    place_name: ComparableName,
    used_name: ComparableName,
    similarity: float,
    config: MatchingConfig,
) -> float:
    """Return the distance within which the similar names denote one place, or 0 if never."""
    is_notable = place.notability >= config.min_candidate_notability
    used_type, place_type = used_name.place_type, place.place_type or place_name.place_type
    has_same_type = bool(used_type and place_type) and are_types_compatible(used_type, place_type)
    is_station = place_type is not None and place_type.name == "station"
    if is_station and not used_type and place.notability < config.min_station_notability:
        return 0  # "Croix-Rousse" is the quarter, and not the metro station named after it.
    if similarity == 1 and (has_same_type or is_notable):
        return get_reach_m(place, config)
    if similarity == 1 and not used_type:  # A bar may be named after its quarter.
        return config.adjacent_distance_m
    if (
        place_type
        and place_type.extent == "area"
        and place_type.name != "quarter"
        and not has_same_type
    ):
        return 0  # "Piazza del Pantheon" is named after the Pantheon, and is not it.
    if used_type and place_name.place_type and is_notable:  # A Roman theatre is tagged as ruins.
        has_same_type |= are_types_compatible(used_type, place_name.place_type)
    if has_same_type and used_name.distinctive_words and place_name.distinctive_words:
        return config.view_distance_m * similarity**2
    is_plausible = has_same_type or (is_notable and not (used_type and place_type))
    return config.adjacent_distance_m if is_plausible else 0


def score_unnamed_cluster(
    place: Place, support: float, view_support: float, distance_m: float, config: MatchingConfig
) -> float:
    """Return a score below 1.

    `support` is the share of the cluster's photographers who name `place`, and `view_support` the
    share who name another cluster's subject.
    """
    is_mentioned = support >= config.min_mention_support
    if view_support >= config.min_mention_support and not support:
        return 0  # The cluster is a viewpoint of another subject.
    has_evidence = is_mentioned or distance_m == 0
    if place.notability < (
        config.min_candidate_notability if has_evidence else config.min_wordless_notability
    ):
        return 0
    reach_m = config.mention_distance_m if is_mentioned else config.wordless_distance_m
    return max(1 - distance_m / reach_m, 0) * (math.sqrt(min(support, 1)) + place.notability) / 2


def maximize_total_score(
    scores: Mapping[tuple[int, int], float], place_count: int, cluster_count: int
) -> dict[int, int]:
    """Return the rank of each place index in the one-to-one matching with the best `scores`."""
    if not scores:
        return {}
    # Each place also has a column of its own, which stands for no cluster.
    edges = {(index, cluster_count + index): 0.0 for index in range(place_count)} | dict(scores)
    weights = coo_array((np.add(list(edges.values()), 1), tuple(zip(*edges, strict=True))))
    indices, ranks = min_weight_full_bipartite_matching(weights.tocsr(), maximize=True)
    is_matched = ranks < cluster_count
    return dict(zip(indices[is_matched].tolist(), ranks[is_matched].tolist(), strict=True))
