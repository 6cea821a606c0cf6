"""The evidence by which a build names destinations, collected again only in changed clusters."""

from collections.abc import Iterator
from functools import partial

import polars as pl

from pipeline.core.parallel import prefetch_items
from pipeline.core.photographers import unify_photographers
from pipeline.destinations import count_cluster_terms
from pipeline.destinations.cluster_evidence import ClusterEvidence, collect_evidence
from pipeline.destinations.config import DestinationConfig
from wanderlens.store import build_record
from wanderlens.store.database import Connection
from wanderlens.store.photos import CachingPhotoReader

CELL_CHECKSUM = pl.struct(pl.all()).hash().cast(pl.Int128).sum()
"""Aggregates rows of cells, with their revisions, to a value that changes with any of them."""
NAMING_COLUMNS = "key", "cell", "lat", "lon", "photographer", "author", "title", "tags"
BATCH_PHOTO_COUNT = 150_000
"""The approximate number of photos that are read at once to count terms."""
MAX_UNSAMPLED_PHOTOS = 2_000
"""A larger cell cluster counts the terms of only one photo per photographer and cell."""


def update_cluster_evidence(
    guide_db: Connection,
    reader: CachingPhotoReader,
    clustered_cells: pl.DataFrame,
    config: DestinationConfig,
    config_fingerprint: str,
) -> ClusterEvidence:
    """Store and return the evidence for each cluster of `clustered_cells`, which is not empty."""
    clusters = (
        clustered_cells.group_by("cell_cluster")
        .agg(pl.sum("photo_count"), checksum=CELL_CHECKSUM)
        .sort("cell_cluster")
    )
    read_stored_frame = partial(build_record.read_frame, guide_db, fingerprint=config_fingerprint)
    parts, changed_clusters = [], clusters
    if (stored_clusters := read_stored_frame("clusters")) is not None:
        unchanged_ids = clusters.join(stored_clusters, on=clusters.columns)["cell_cluster"]
        is_unchanged = pl.col("cell_cluster").is_in(unchanged_ids.implode())
        changed_clusters = clusters.remove(is_unchanged)
        stored_frames = map(read_stored_frame, ClusterEvidence._fields)
        parts.append([frame.filter(is_unchanged) for frame in stored_frames if frame is not None])
    if changed_clusters.height:
        batches = (
            (reader.read_and_cache(cells["cell"].to_numpy()), cells)
            for cells in _batch_cell_clusters(clustered_cells, changed_clusters)
        )
        term_counts = pl.concat(
            count_cluster_terms(_select_naming_photos(photos, cells), config)
            for photos, cells in prefetch_items(batches)
        )
        parts.append(list(collect_evidence(term_counts, config.towns)))
    evidence = ClusterEvidence(*map(pl.concat, zip(*parts, strict=True)))
    for name, frame in {"clusters": clusters, **evidence._asdict()}.items():
        build_record.save_frame(guide_db, name, config_fingerprint, frame)
    return evidence


def _batch_cell_clusters(
    clustered_cells: pl.DataFrame, clusters: pl.DataFrame
) -> Iterator[pl.DataFrame]:
    """Yield the `clustered_cells` of `clusters`, in memory-bounded batches of whole clusters."""
    photo_offset = pl.col("photo_count").cum_sum() - pl.col("photo_count")
    batches = clusters.select("cell_cluster", batch=photo_offset // BATCH_PHOTO_COUNT)
    yield from (
        clustered_cells.join(batches, on="cell_cluster").sort("batch", "cell").partition_by("batch")
    )


def _select_naming_photos(photos: pl.DataFrame, clustered_cells: pl.DataFrame) -> pl.DataFrame:
    """Return the `photos` whose terms count towards a destination's name, with their cluster."""
    is_small = pl.sum("photo_count").over("cell_cluster") <= MAX_UNSAMPLED_PHOTOS
    is_sampled = pl.col("key") == pl.min("key").over("cell", "photographer")
    photos = photos[NAMING_COLUMNS].join(
        clustered_cells.select("cell", "cell_cluster", is_small=is_small), on="cell"
    )
    photos = unify_photographers(photos, scope=["cell_cluster"])
    return pl.concat([photos.filter("is_small"), photos.remove("is_small").filter(is_sampled)])
