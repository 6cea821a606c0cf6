"""Whether ids, edits and positions stay on their places when a collection changes."""

import shutil
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from benchmarks.datasets import REAL_DATA_DIRECTORY, SEED, Datasets
from benchmarks.timing import Row, format_target
from pipeline.core.overrides import TagOverrides
from pipeline.core.photo_schema import PHOTO_SCHEMA, prepare_photos
from pipeline.core.spatial_index import find_pairs_within
from pipeline.curation.edits import Edit, EditAction
from pipeline.landmarks.config import LandmarkConfig
from pipeline.landmarks.detection import detect_destination_landmarks
from pipeline.tags.vocabulary import build_tags
from wanderlens.services.build import build_collection
from wanderlens.store import destination_queries, edits, landmark_queries
from wanderlens.store.artifacts import DestinationSnapshot, read_destination_snapshot
from wanderlens.store.data_directory import Collection
from wanderlens.store.dataframe_io import select_frame
from wanderlens.store.edit_placements import read_placements
from wanderlens.store.photos import add_photos

RENAMED_COUNT = 100
MIN_KEPT_COUNT = 97
REMOVED_PHOTOGRAPHER_COUNT = 20
NEAR_DISTANCE_M = 600
"""Clusters merge over at most about this distance."""
IS_IN_FIRST_HALF = {
    "date": pl.struct("taken", "key").rank("ordinal") <= pl.len() // 2,
    "photographer": pl.col("photographer").hash(1) % 2 == 0,
}


def run(datasets: Datasets) -> Iterator[Row]:
    for city in "lyon", "dresden":
        for split in IS_IN_FIRST_HALF:
            yield from measure_renames(datasets, city, split)
    for city in "lyon", "dresden", "acadia":
        yield measure_locality(datasets, city)


def measure_renames(datasets: Datasets, city: str, split: str) -> Iterator[Row]:
    """Rename the top landmarks of one half of the photos, then add the other half."""
    source = Collection(datasets.get_built_directory(REAL_DATA_DIRECTORY / city))
    with source.photos.open_read_transaction() as db:
        photos = select_frame(db, PHOTO_SCHEMA, f"SELECT {', '.join(PHOTO_SCHEMA)} FROM photos")
    collection = Collection(datasets.get_path("grown"))
    shutil.rmtree(collection.path, ignore_errors=True)
    collection.apply_migrations()
    before = add_photos_and_build(collection, photos.filter(IS_IN_FIRST_HALF[split]))
    renamed_ids = before[0].landmarks["id"].head(RENAMED_COUNT).to_list()
    with (
        collection.people.open_write_transaction() as db,
        collection.guide.open_read_transaction() as guide_db,
    ):
        for landmark_id in renamed_ids:
            edit = Edit(EditAction.RENAME_LANDMARK, city, landmark_id, value=f"No. {landmark_id}")
            edits.record_edit(db, guide_db, edit, "", "benchmark")
    after = add_photos_and_build(collection, photos)

    correct_pairs = find_correct_successors(before, after)
    with collection.guide.open_read_transaction() as db:
        placements, current_ids = (
            read_placements(db),
            landmark_queries.resolve_landmark_ids(db, renamed_ids),
        )
    counts = Counter()
    for placement in placements:
        if placement.landmark_id:
            is_correct = (placement.target_id, placement.landmark_id) in correct_pairs
            counts["hold" if is_correct else "wrong"] += 1
        elif any((placement.target_id, key) in correct_pairs for key in placement.candidate_ids):
            counts["offered"] += 1
        elif placement.candidate_ids and placement.target_id not in dict(correct_pairs):
            counts["dissolved"] += 1  # Its photos are in no landmark, so no candidate is correct.
        else:
            counts["missed"] += 1
    kept_count = counts["hold"] + counts["offered"] + counts["dissolved"]
    is_met = kept_count >= MIN_KEPT_COUNT and not counts["wrong"]
    yield Row(
        f"{city.title()}, split by {split}: the top {RENAMED_COUNT} renames",
        f"{counts['hold']} hold, {counts['offered']} are offered the right landmark, "
        f"{counts['dissolved']} have dissolved and are offered neighbours",
        result=f"{counts['wrong']} wrong, {counts['missed']} missed",
        target=format_target(f"{MIN_KEPT_COUNT}, none wrong", is_met),
    )
    live_ids = {landmark_id for snapshot in after for landmark_id in snapshot.landmarks["id"]}
    live_pairs = {pair for pair in current_ids.items() if pair[1] in live_ids}
    yield Row(
        f"{city.title()}, split by {split}: their ids",
        f"{len(live_pairs & correct_pairs)} lead to the right landmark",
        result=f"{len(live_pairs - correct_pairs)} to another",
    )


def add_photos_and_build(collection: Collection, photos: pl.DataFrame) -> list[DestinationSnapshot]:
    with collection.photos.open_write_transaction() as db:
        add_photos(db, photos)
    build_collection(collection)
    return read_snapshots(collection)


def read_snapshots(collection: Collection) -> list[DestinationSnapshot]:
    """Read every destination, largest first. Growth can move a landmark to a new one."""
    with (
        collection.guide.open_read_transaction() as guide_db,
        collection.photos.open_read_transaction() as photos_db,
    ):
        return [
            read_destination_snapshot(guide_db, photos_db, destination.slug)
            for destination in destination_queries.list_largest_destinations(guide_db)
        ]


def find_correct_successors(
    before: list[DestinationSnapshot], after: list[DestinationSnapshot]
) -> set[tuple[int, int]]:
    """Return pairs of an old and a new id, judged by photos, which the matching does not store.

    A new landmark is correct if it has at least half as many of the old one's photographers as the
    landmark that has most.
    """
    old, new = (
        pl.concat(
            snapshot.photos.join(snapshot.landmarks["landmark_rank", "id"], on="landmark_rank")
            for snapshot in snapshots
        )
        for snapshots in (before, after)
    )
    shared_counts = (
        old.join(new.select("key", new_id="id"), on="key")
        .group_by("id", "new_id")
        .agg(pl.col("photographer").n_unique())
    )
    is_correct = 2 * pl.col("photographer") >= pl.col("photographer").max().over("id")
    return set(shared_counts.filter(is_correct).select("id", "new_id").iter_rows())


def measure_locality(datasets: Datasets, city: str) -> Row:
    """Remove one photographer at a time at a fixed σ, and count the peaks that change elsewhere."""
    directory = datasets.get_built_directory(REAL_DATA_DIRECTORY / city)
    snapshot = read_snapshots(Collection(directory))[0]
    destination, config = snapshot.destination, LandmarkConfig()

    def detect_peaks(photos: pl.DataFrame) -> tuple[set[tuple[float, float]], float]:
        photos = prepare_photos(photos.drop("photo_index"), destination.projection)
        tags = build_tags(photos, destination, TagOverrides())
        detection = detect_destination_landmarks(photos, tags, destination, config)
        peaks = detection.landmarks.select(pl.col("x", "y").round(2))
        return set(peaks.iter_rows()), detection.sigma_m

    peaks, sigma_m = detect_peaks(snapshot.photos)
    config = replace(config, sigma_m=sigma_m)
    photographers = snapshot.photos["photographer"].unique().sort()
    far_count = 0
    for photographer in photographers.sample(REMOVED_PHOTOGRAPHER_COUNT, seed=SEED):
        is_removed = pl.col("photographer") == photographer
        changed_peaks = peaks ^ detect_peaks(snapshot.photos.filter(~is_removed))[0]
        removed_xy = snapshot.photos.filter(is_removed).select("x", "y").to_numpy()
        changed_xy = np.reshape(list(changed_peaks), (-1, 2))
        near_indices, _, _ = find_pairs_within(changed_xy, removed_xy, NEAR_DISTANCE_M)
        far_count += len(changed_peaks) - len(set(near_indices))
    return Row(
        f"{city.title()}: removing each of {REMOVED_PHOTOGRAPHER_COUNT} photographers",
        f"{far_count} changes beyond {NEAR_DISTANCE_M} m, among {len(peaks)} landmarks",
        target=format_target("0", far_count == 0),
    )
