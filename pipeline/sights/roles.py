"""The division of landmarks into sights and spots, and the parent sight of each spot."""

import math
from collections import defaultdict
from collections.abc import Mapping
from itertools import combinations

import numpy as np
import polars as pl

from pipeline.core.arrays import (
    BoolArray,
    FloatArray,
    IntArray,
    find_roots,
    get_coordinates,
    to_int_array,
)
from pipeline.core.overrides import LandmarkOverrides
from pipeline.core.spatial_index import find_pairs_within
from pipeline.naming.models import NameSource
from pipeline.naming.stage import NamingResult
from pipeline.sights.config import RoleConfig
from pipeline.sights.models import Role
from pipeline.text.lexicon import CAPTION_WORDS
from pipeline.text.phrase_parser import ParsedPhrase, parse_phrase
from pipeline.text.place_types import PLACE_TYPES_BY_NAME

NO_SIGHT = -1

_APPROACH_WORDS = frozenset({"trail", "viewpoint"})


def assign_sights(
    landmarks: pl.DataFrame,
    naming: NamingResult,
    overrides: Mapping[int, LandmarkOverrides],
    are_all_sights: bool,
    config: RoleConfig,
) -> IntArray:
    """Return each landmark's sight: its own rank, its parent's rank, or `NO_SIGHT`.

    `landmarks` has names, `TYPE_SCHEMA` and `PLACE_FACT_SCHEMA`. If `are_all_sights`, only
    `overrides` make a spot.
    """
    ranks, xy = np.arange(landmarks.height), get_coordinates(landmarks)
    is_sight = landmarks["is_named"].to_numpy() | are_all_sights
    is_fixed = (landmarks["name_source"] == NameSource.CURATOR.value).to_numpy() | are_all_sights
    for rank, override in overrides.items():
        if override.role:
            is_sight[rank], is_fixed[rank] = override.role == Role.SIGHT, True
    is_fixed |= landmarks["place_key"].is_not_null().to_numpy()
    counts = to_int_array(landmarks["photographer_count"])
    term_ranks = to_int_array(naming.mentions["landmark_rank"].unique())
    if (
        not is_sight.any()
        or counts[term_ranks].sum() < config.max_wordless_term_share * counts.sum()
    ):
        _promote_unnamed_clusters(is_sight, ~is_fixed, xy, counts, config)

    is_minor = ~is_fixed & landmarks["type_source"].is_null().to_numpy()
    # Each rule proposes (child, parent) pairs, best first. A child takes its first proposal.
    proposals = [
        *_find_duplicates(
            landmarks.filter(is_sight & landmarks["is_named"].to_numpy()), is_fixed, xy, config
        ),
        *_find_members(landmarks, ~is_sight | is_minor),
        *_find_references(landmarks, naming.references, is_sight, is_minor, config),
        *_find_corners(landmarks, is_sight, config),
    ]
    parents = ranks.copy()
    for child, parent in proposals:
        if parents[child] == child and is_sight[parent] and _find_root(parents, parent) != child:
            parents[child] = parent
    roots = find_roots(parents)
    return np.where(is_sight[roots], roots, NO_SIGHT)


def _find_root(parents: IntArray, rank: int) -> int:
    while parents[rank] != rank:
        rank = parents[rank]
    return rank


def _promote_unnamed_clusters(
    is_sight: BoolArray,
    is_eligible: BoolArray,
    xy: FloatArray,
    photographer_counts: IntArray,
    config: RoleConfig,
) -> None:
    """Mark the busiest, mutually distant clusters of `is_eligible` in `is_sight`."""
    is_candidate = is_eligible & ~is_sight
    is_candidate[find_pairs_within(xy[is_sight], xy, config.min_unnamed_spacing_m)[1]] = False
    for _ in range(config.max_unnamed_sights):
        if not is_candidate.any():
            break
        rank = np.argmax(photographer_counts * is_candidate)
        is_sight[rank] = True
        is_candidate &= np.linalg.norm(xy - xy[rank], axis=1) > config.min_unnamed_spacing_m


def _find_duplicates(
    sights: pl.DataFrame, is_fixed: BoolArray, xy: FloatArray, config: RoleConfig
) -> list[tuple[int, int]]:
    """Pair each of the named `sights` with a nearby one that denotes the same place."""
    groups = defaultdict(list)
    columns = "landmark_rank", "photographer_count", "name", "local_name"
    for rank, count, *names in sights.select(columns).iter_rows():
        for phrase in map(parse_phrase, filter(None, names)):
            groups[phrase.proper_words or phrase.signature].append((rank, count, phrase))
    pairs = []
    for group in groups.values():
        for (rank, count, phrase), (other_rank, other_count, other) in combinations(group, 2):
            if math.dist(xy[rank], xy[other_rank]) > config.max_duplicate_distance_m:
                continue
            is_comparable = other_count >= config.min_duplicate_ratio * count
            if _is_shorthand(phrase, other) and (is_comparable or is_fixed[other_rank]):
                pairs.append((rank, other_rank))
            elif _is_shorthand(other, phrase) or _is_shorthand(phrase, other):
                pairs.append((other_rank, rank))
    return [(child, parent) for child, parent in pairs if child != parent and not is_fixed[child]]


def _is_shorthand(phrase: ParsedPhrase, other: ParsedPhrase) -> bool:
    """Test whether `phrase` says no more than `other` about which place it denotes.

    "Albrechtsberg" is "Schloss Albrechtsberg", and so is its trail, but "Place Morand" is not
    "Pont Morand".
    """
    words = phrase.signature - _APPROACH_WORDS - CAPTION_WORDS
    other_words = other.signature - _APPROACH_WORDS - CAPTION_WORDS
    if words == other_words:
        return len(phrase.signature) > len(other.signature) or phrase.signature == other.signature
    return words < other_words and words.isdisjoint(PLACE_TYPES_BY_NAME)


def _find_members(landmarks: pl.DataFrame, is_foldable: BoolArray) -> list[tuple[int, int]]:
    """Pair each foldable cluster with the catalog places that contain it, innermost first."""
    containers = landmarks.select("member_ranks", "landmark_rank").drop_nulls()
    containers = containers.sort(pl.col("member_ranks").list.len(), "landmark_rank")
    return [
        (member, rank)
        for members, rank in containers.iter_rows()
        for member in members
        if is_foldable[member]
    ]


def _find_references(
    landmarks: pl.DataFrame,
    references: pl.DataFrame,
    is_sight: BoolArray,
    is_minor: BoolArray,
    config: RoleConfig,
) -> list[tuple[int, int]]:
    """Pair each spot with the sights that its photographers name, most named first.

    A sight with no type is paired too, if its photographers name another sight more than itself.
    """
    ranked = references.sort("photographer_count", "reference_rank", descending=[True, False])
    children, parents, counts = (to_int_array(column) for column in ranked)
    xy = get_coordinates(landmarks)
    supports = counts / to_int_array(landmarks["photographer_count"])[children]
    is_part = is_minor[children] & (supports > landmarks["name_support"].to_numpy()[children])
    is_explained = (
        (~is_sight[children] | is_part)
        & (supports >= config.min_reference_support)
        & (np.linalg.norm(xy[children] - xy[parents], axis=1) <= config.max_view_distance_m)
    )
    return list(zip(children[is_explained].tolist(), parents[is_explained].tolist(), strict=True))


def _find_corners(
    landmarks: pl.DataFrame, is_sight: BoolArray, config: RoleConfig
) -> list[tuple[int, int]]:
    """Pair each spot with the sights that it adjoins, nearest first."""
    wide_types = [
        name
        for name, place_type in PLACE_TYPES_BY_NAME.items()
        if place_type.extent == "area" and place_type.visit_minutes >= config.min_wide_area_minutes
    ]
    is_area = landmarks["place_type"].is_in(wide_types).fill_null(True).to_numpy()
    xy = get_coordinates(landmarks)
    sights, spots = np.flatnonzero(is_sight), np.flatnonzero(~is_sight)
    radii_m = np.where(
        is_area[sights], config.max_area_corner_distance_m, config.max_corner_distance_m
    )
    sight_indices, spot_indices, distances_m = find_pairs_within(xy[sights], xy[spots], radii_m)
    order = np.argsort(distances_m, kind="stable")
    children, parents = spots[spot_indices[order]], sights[sight_indices[order]]
    return list(zip(children.tolist(), parents.tolist(), strict=True))
