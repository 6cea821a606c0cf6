"""Placement of edits: which detected landmark, if any, is the one that a curator edited.

Each edit is compared with its own `EditTarget`, a snapshot from the time of the edit. The result
therefore depends on neither the ids nor the builds in between.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import polars as pl

from pipeline.core.arrays import FloatArray, IntArray
from pipeline.core.geo import LocalProjection
from pipeline.core.landmark_ids import is_keyed_id
from pipeline.curation.edits import Edit, EditAction, EditTarget, Placement, PlacementConflict
from pipeline.landmarks.config import IdMatchingConfig
from pipeline.landmarks.id_matching import count_photographers_in_circles, locate_landmarks
from pipeline.text.normalization import normalize_text

REMOVING_ACTIONS = (EditAction.HIDE_LANDMARK, EditAction.MERGE_LANDMARKS)


def place_edits(
    edits: Sequence[Edit],
    landmarks: pl.DataFrame,
    photos: pl.DataFrame,
    generate_names: Callable[[], Sequence[str]],
    projection: LocalProjection,
    config: IdMatchingConfig,
) -> list[Placement]:
    """Return a placement for each target of `edits` that had a cluster.

    `landmarks` is the detection before any edit, with ids, and `photos` has its `landmark_rank`.
    `generate_names` returns the name at each rank, or "" if it is only positional. It is slow, so
    it is called only if a target has changed.
    """
    pairs = [
        (edit, target)
        for edit in edits
        for target in edit.targets
        if not is_keyed_id(target.landmark_id)
    ]
    if not pairs:
        return []
    lat, lon, radii_m = np.array([(t.lat, t.lon, t.radius_m) for _, t in pairs]).T
    target_xy = projection.to_metres(lat, lon)
    former_counts = np.array([target.photographer_count for _, target in pairs])
    ranks = locate_landmarks(landmarks, photos, target_xy, radii_m, former_counts, config)
    local_counts = count_photographers_in_circles(photos, target_xy, radii_m, config)
    detected = _DetectedLandmarks(
        ids=landmarks["id"].to_list(),
        photographer_counts=landmarks["photographer_count"].to_list(),
        get_name_keys=cache(lambda: list(map(normalize_text, generate_names()))),
    )
    peaks = landmarks.select("x", "y").to_numpy()
    placements, rename_distances_m = [], {}
    for index, counts in enumerate(local_counts):
        edit, target = pairs[index]
        distances_m = np.linalg.norm(peaks - target_xy[index], axis=1)
        search = _TargetSearch(edit, target, detected, distances_m, counts, config)
        rank, conflict = search.choose_landmark(ranks[index])
        if rank is None or conflict:
            candidate_ids = search.list_candidate_ids(rank)
            placement = Placement(target.edit_id, target.landmark_id, None, conflict, candidate_ids)
        else:
            placement = Placement(target.edit_id, target.landmark_id, detected.ids[rank])
            if edit.action is EditAction.RENAME_LANDMARK:
                rename_distances_m[index] = distances_m[rank]
        placements.append(placement)
    return _reject_conflicting_renames(placements, rename_distances_m)


@dataclass(frozen=True)
class _DetectedLandmarks:
    """Attributes by rank."""

    ids: list[int]
    photographer_counts: list[int]
    get_name_keys: Callable[[], list[str]]


@dataclass(frozen=True)
class _TargetSearch:
    """The evidence on which of `landmarks` is `target`."""

    edit: Edit
    target: EditTarget
    landmarks: _DetectedLandmarks
    distances_m: FloatArray
    """From the target's peak to each landmark's."""
    local_counts: IntArray
    """Each landmark's photographers within the target's radius."""
    config: IdMatchingConfig

    def choose_landmark(self, rank: int | None) -> tuple[int | None, PlacementConflict | None]:
        """Return the most likely rank and any conflict. `rank` is the one at the old position."""
        if rank is not None and self._is_unchanged(rank):
            return rank, None
        namesakes = self._list_namesakes()
        if namesakes and self.distances_m[namesakes[0]] <= self._get_named_shift_limit():
            rank = namesakes[0]
        if rank is None:
            return None, PlacementConflict.MISSING
        return rank, self._find_conflict(rank, namesakes)

    def list_candidate_ids(self, rank: int | None) -> tuple[int, ...]:
        """Return the ids of `rank`, the target's largest part, its namesakes and its neighbours."""
        majority_rank = int(self.local_counts.argmax()) if self.local_counts.any() else None
        nearby_ranks = self._list_ranks_within(self.config.candidate_radius_m)
        ranks = [rank, majority_rank, *self._list_namesakes(), *nearby_ranks]
        ids = [self.landmarks.ids[rank] for rank in dict.fromkeys(ranks) if rank is not None]
        return tuple(ids[: self.config.candidate_count])

    def _is_unchanged(self, rank: int) -> bool:
        counts = self.landmarks.photographer_counts[rank], self.target.photographer_count
        has_same_size = max(counts) <= self.config.unchanged_size_factor * min(counts)
        return has_same_size and bool(self.distances_m[rank] <= self.config.max_peak_shift_m)

    def _get_named_shift_limit(self) -> float:
        return max(self.target.radius_m, self.config.max_named_shift_m)

    def _list_ranks_within(self, radius_m: float) -> list[int]:
        ranks = np.flatnonzero(self.distances_m <= radius_m)
        return sorted(map(int, ranks), key=lambda rank: float(self.distances_m[rank]))

    def _list_namesakes(self) -> list[int]:
        """List the nearby ranks that have exactly the target's name, nearest first."""
        if not (name_key := normalize_text(self.target.name or "")):
            return []
        name_keys = self.landmarks.get_name_keys()
        nearby_ranks = self._list_ranks_within(self.config.namesake_radius_m)
        return [rank for rank in nearby_ranks if name_keys[rank] == name_key]

    def _find_conflict(self, rank: int, namesakes: list[int]) -> PlacementConflict | None:
        """Return why the landmark `rank` may not be the target, or None if it evidently is."""
        edit, target, config = self.edit, self.target, self.config
        name_key = self.landmarks.get_name_keys()[rank]
        curator_name = edit.value if edit.action is EditAction.RENAME_LANDMARK else None
        has_same_name = any(
            _is_name_variant(name_key, name) for name in (target.name, curator_name) if name
        )
        has_other_name = bool(name_key) and not has_same_name and target.name is not None
        if has_other_name or (namesakes and rank not in namesakes):
            return PlacementConflict.NAME

        is_much_larger = self.landmarks.photographer_counts[rank] > max(
            config.max_growth * target.photographer_count,
            config.max_added_photographers + target.photographer_count,
        )
        # A curator who removed a minor landmark has not judged the major one that it became.
        is_removed = edit.action in REMOVING_ACTIONS and edit.landmark == target.landmark_id
        if is_much_larger and (is_removed or not has_same_name):
            return PlacementConflict.SIZE

        max_shift_m = self._get_named_shift_limit() if has_same_name else config.max_shift_m
        is_largest_part = self.local_counts[rank : rank + 1].sum() == self.local_counts.max()
        is_displaced = self.distances_m[rank] > max_shift_m or not is_largest_part
        return PlacementConflict.POSITION if is_displaced else None


def _is_name_variant(name_key: str, other_name: str) -> bool:
    """Return whether one name contains the other, as "Notre-Dame de Fourvière" does "Fourvière"."""
    other_key = normalize_text(other_name)
    return bool(name_key and other_key) and (name_key in other_key or other_key in name_key)


def _reject_conflicting_renames(
    placements: list[Placement], distances_m: Mapping[int, float]
) -> list[Placement]:
    """Keep only the nearest target's renames where several renamed landmarks became one.

    `distances_m` is keyed by the indices of the renames in `placements`.
    """
    placements = placements.copy()
    nearest_target_ids: dict[int, int] = {}
    for index in sorted(distances_m, key=distances_m.__getitem__):
        placement = placements[index]
        landmark_id, target_id = placement.landmark_id, placement.target_id
        if landmark_id and nearest_target_ids.setdefault(landmark_id, target_id) != target_id:
            placements[index] = replace(
                placement,
                landmark_id=None,
                conflict=PlacementConflict.NAME,
                candidate_ids=(landmark_id,),
            )
    return placements
