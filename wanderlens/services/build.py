"""Build a collection's guide from its photos and edits.

A build is one transaction, so visitors never see part of it. It rebuilds only the destinations
whose photos, edits or configuration changed.
"""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from pipeline.build_settings import BuildChanges
from pipeline.config import BuildConfig
from pipeline.core.arrays import join_sorted_keys
from pipeline.core.parallel import run_jobs
from pipeline.core.progress import ProgressCallback, ignore_progress
from pipeline.curation.edits import Edit, EditAction
from pipeline.destinations.listed import select_photos_within_radius
from pipeline.guide import DestinationGuide, GuideJob, build_destination_guide
from wanderlens.services import build_plan
from wanderlens.services.build_areas import compute_areas
from wanderlens.services.build_plan import DestinationPlan
from wanderlens.services.build_street_tiles import fingerprint_street_tiles
from wanderlens.services.fingerprints import compute_area_fingerprint, compute_input_fingerprint
from wanderlens.services.hidden_photographers import expand_hidden_photographers
from wanderlens.store import (
    artifacts,
    build_record,
    guide_writer,
    identifiers,
    search_index,
)
from wanderlens.store.build_record import BuildRecord
from wanderlens.store.build_settings import read_build_settings, save_build_changes
from wanderlens.store.catalog import read_catalog
from wanderlens.store.crawls import read_articles
from wanderlens.store.credits import save_credits
from wanderlens.store.data_directory import Collection
from wanderlens.store.database import Connection
from wanderlens.store.edits import list_active_edits
from wanderlens.store.photos import (
    CachingPhotoReader,
    PhotoIdentifierColumn,
    find_cells_by_value,
)
from wanderlens.store.street_tiles import restore_stashed_tiles, stash_current_tiles
lazy from wanderlens.services.import_places import extend_cut_extracts

BUILD_LOCK_TIMEOUT_SECONDS = 24 * 3600
DESTINATION_OVERHEAD_PHOTOS = 4_000
"""The fixed cost of a destination, as the number of photos that take equally long."""
WORKER_START_PHOTOS = 75_000
"""The workload that repays the cost of starting one more process."""
PHOTO_COLUMN_BY_ACTION: dict[EditAction, PhotoIdentifierColumn] = {
    EditAction.HIDE_PHOTO: "key",
    EditAction.HIDE_PHOTOGRAPHER: "photographer",
}


@dataclass(frozen=True)
class BuildResult:
    """The number of destinations in the guide, and of those that the build processed."""

    destination_count: int
    rebuilt_count: int


def build_collection(
    collection: Collection,
    changes: BuildChanges | None = None,
    progress: ProgressCallback = ignore_progress,
    *,
    worker_count: int | None = None,
    scheduler: str | None = None,
    rebuild_all: bool = False,
) -> BuildResult:
    """Update the guide of `collection`, after waiting for any concurrent build.

    The build uses the stored settings with `changes` applied, and stores those if it succeeds.
    Destinations are built on the Dask cluster at the address `scheduler`, or else in
    `worker_count` processes, by default chosen from the workload. With `rebuild_all`, unchanged
    destinations are rebuilt too.
    """
    collection.apply_migrations()
    if collection.extracts_path.exists():
        extend_cut_extracts(collection, progress)
    with (
        collection.guide.open_write_transaction(BUILD_LOCK_TIMEOUT_SECONDS) as guide_db,
        collection.photos.open_read_transaction() as photos_db,
    ):
        with collection.people.open_read_transaction() as people_db:
            config = read_build_settings(people_db, changes).to_config()
            edits = list_active_edits(people_db)
        input_fingerprint = compute_input_fingerprint(photos_db, edits, config)
        last_build = None if rebuild_all else build_record.read_last_build(guide_db)
        stored_fingerprints = guide_writer.read_destination_fingerprints(guide_db)
        if last_build and last_build.input_fingerprint == input_fingerprint:
            return BuildResult(len(stored_fingerprints), rebuilt_count=0)

        progress("Finding destinations", 0, None)
        reader = CachingPhotoReader(photos_db)
        if last_build is None:
            build_record.clear_areas(guide_db)
        areas = _load_areas(collection, guide_db, reader, config)
        edits = expand_hidden_photographers(photos_db, edits)
        tag_edits = [edit for edit in edits if build_plan.is_global_tag_edit(edit)]
        plans, unchanged_slugs = build_plan.plan_changed_destinations(
            guide_db,
            areas,
            edits,
            _locate_edits(photos_db, edits),
            _select_reusable_fingerprints(guide_db, stored_fingerprints, last_build, tag_edits),
        )
        stale_slugs = stored_fingerprints.keys() - unchanged_slugs
        rebuilt_cells = [cell for plan in plans for cell in plan.cells.tolist()]
        with collection.people.open_write_transaction() as people_db:
            # The guide may be of release 0.1.0, or newer than a restored people.db.
            identifiers.preserve_anchors(people_db, guide_db, rebuilt_cells)
            anchors = identifiers.read_anchors(people_db, rebuilt_cells)
        tile_fingerprints = fingerprint_street_tiles(photos_db, plans, config)
        tiled_slugs = stash_current_tiles(guide_db, tile_fingerprints if last_build else {})
        guides = run_jobs(
            build_destination_guide,
            _generate_jobs(anchors, reader, plans, tiled_slugs, config),
            worker_count or _choose_worker_count(plans),
            scheduler,
        )
        saved_slugs = _replace_destinations(
            guide_db, stale_slugs, plans, guides, progress, is_complete=not unchanged_slugs
        )
        restore_stashed_tiles(guide_db, tile_fingerprints)

        build_record.save_build(guide_db, BuildRecord(input_fingerprint, tag_edits))
        save_credits(guide_db, photos_db)
        with collection.people.open_write_transaction() as people_db:
            identifiers.preserve_slugs(people_db, guide_db)
            identifiers.preserve_anchors(people_db, guide_db, rebuilt_cells)
            save_build_changes(people_db, changes or {})
        return BuildResult(len(unchanged_slugs) + len(saved_slugs), rebuilt_count=len(plans))


def _load_areas(
    collection: Collection, guide_db: Connection, reader: CachingPhotoReader, config: BuildConfig
) -> pl.DataFrame:
    """Return the stored areas if only edits have changed since, or else compute them."""
    fingerprint = compute_area_fingerprint(reader.db, config)
    if (areas := build_record.read_frame(guide_db, "areas", fingerprint)) is not None:
        return areas
    with collection.people.open_read_transaction() as people_db:
        identifiers.restore_slugs(people_db, guide_db)
    return compute_areas(guide_db, reader, config)


def _locate_edits(photos_db: Connection, edits: Sequence[Edit]) -> dict[Edit, list[int]]:
    """Map each of `edits` to the grid cells of its landmark, photo or photographer."""
    cells_by_edit = {edit: [target.cell for target in edit.targets] for edit in edits}
    for action, column in PHOTO_COLUMN_BY_ACTION.items():
        edits_by_subject = {edit.subject: edit for edit in edits if edit.action is action}
        for subject, cell in find_cells_by_value(photos_db, column, edits_by_subject):
            cells_by_edit[edits_by_subject[subject]].append(cell)
    return cells_by_edit


def _select_reusable_fingerprints(
    guide_db: Connection,
    stored_fingerprints: dict[str, str],
    last_build: BuildRecord | None,
    global_tag_edits: Sequence[Edit],
) -> dict[str, str]:
    """Return the `stored_fingerprints` of the destinations that no changed tag edit affects."""
    if last_build is None:
        return {}
    affected_tags = build_plan.find_affected_tags(last_build.global_tag_edits, global_tag_edits)
    affected_slugs = set(artifacts.find_destinations_with_tags(guide_db, affected_tags))
    return {
        slug: value for slug, value in stored_fingerprints.items() if slug not in affected_slugs
    }


def _generate_jobs(
    anchors: pl.DataFrame,
    reader: CachingPhotoReader,
    plans: Sequence[DestinationPlan],
    tiled_slugs: set[str],
    config: BuildConfig,
) -> Iterator[GuideJob]:
    anchor_cells = anchors["cell"].to_numpy()
    anchor_order = anchor_cells.argsort()
    sorted_cells = anchor_cells[anchor_order]
    for plan in plans:
        _, positions = join_sorted_keys(sorted_cells, plan.cells)
        yield GuideJob(
            destination=plan.destination,
            photos=select_photos_within_radius(reader.read_photos(plan.cells), plan.destination),
            edits=plan.edits,
            anchors=anchors[np.sort(anchor_order[positions])],
            articles=read_articles(reader.db, plan.cells),
            config=config,
            catalog=read_catalog(reader.db, plan.catalog_cells, plan.local_catalog_cells),
            has_street_tiles=plan.slug in tiled_slugs,
        )


def _choose_worker_count(plans: Sequence[DestinationPlan]) -> int:
    """Return the number of processes that `plans`, sorted by descending size, keep busy."""
    workload = sum(plan.photo_count + DESTINATION_OVERHEAD_PHOTOS for plan in plans[1:])
    pool_size = min(workload // WORKER_START_PHOTOS, len(plans) - 1)
    return max(min(1 + pool_size, os.process_cpu_count() or 1), 1)


def _replace_destinations(
    guide_db: Connection,
    stale_slugs: set[str],
    plans: Sequence[DestinationPlan],
    guides: Iterator[DestinationGuide | None],
    progress: ProgressCallback,
    *,
    is_complete: bool,
) -> list[str]:
    """Delete the destinations `stale_slugs`, save `guides`, and return the saved slugs.

    `is_complete` is whether every stored destination is stale.
    """
    old_tag_rows = guide_writer.read_destination_tags(guide_db, stale_slugs)
    if is_complete:
        search_index.clear_name_index(guide_db)
    else:
        search_index.unindex_names(guide_db, stale_slugs)
    guide_writer.delete_destinations(guide_db, stale_slugs)
    saved_slugs = []
    progress("Finding landmarks", 0, len(plans))
    for completed_count, (plan, guide) in enumerate(zip(plans, guides, strict=True), start=1):
        if guide:
            area = artifacts.serialize_destination_area(plan.destination, plan.cells)
            guide_writer.save_guide(guide_db, plan.slug, plan.fingerprint, area, guide)
            saved_slugs.append(plan.slug)
        progress("Finding landmarks", completed_count, len(plans))
    tag_rows = guide_writer.read_destination_tags(guide_db, saved_slugs)
    changed_tag_rows = tag_rows | old_tag_rows if is_complete else tag_rows ^ old_tag_rows
    guide_writer.index_tags(guide_db, {tag for tag, *_ in changed_tag_rows})
    search_index.index_names(guide_db, saved_slugs)
    if is_complete:
        search_index.compact_name_index(guide_db)
    return saved_slugs
