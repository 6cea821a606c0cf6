"""The division of a collection into destinations, which does not depend on curators' edits.

Cell clusters are always grouped anew, which is quick. The slow steps before and after that depend
on one cluster or one group each, and are repeated only where a fingerprint has changed.
"""

from collections.abc import Callable, Iterable
from functools import partial

import numpy as np
import polars as pl

from pipeline.catalog.config import CoverageConfig
from pipeline.catalog.coverage import assign_catalog_cells
from pipeline.config import BuildConfig
from pipeline.core.arrays import to_int_array
from pipeline.core.destination_info import DestinationInfo
from pipeline.destinations import cluster_cells, describe_groups, group_clusters
from pipeline.destinations.config import DestinationConfig
from pipeline.destinations.listed import assemble_listed_destinations
from pipeline.destinations.slugs import IssuedSlug, assign_slugs
from wanderlens.services.build_terms import CELL_CHECKSUM, update_cluster_evidence
from wanderlens.services.fingerprints import compute_area_fingerprint, compute_config_fingerprint
from wanderlens.store import build_record, identifiers
from wanderlens.store.artifacts import serialize_destination_info
from wanderlens.store.catalog import read_catalog_cells
from wanderlens.store.database import Connection
from wanderlens.store.photos import CachingPhotoReader, read_cells

type GroupDescriber = Callable[[pl.DataFrame], Iterable[DestinationInfo]]


def compute_areas(
    guide_db: Connection, reader: CachingPhotoReader, config: BuildConfig
) -> pl.DataFrame:
    """Store and return a row of `AREA_SCHEMA` per destination, largest first, and issue slugs."""
    cells, config_fingerprint = read_cells(reader.db), compute_config_fingerprint(config)
    describe: GroupDescriber
    if config.destinations.listed or cells.is_empty():
        build_record.clear_areas(guide_db)  # Stored evidence may be of forgotten photos.
        groups, describe = _group_listed_cells(cells, config.destinations)
    else:
        cells = cluster_cells(cells, config.destinations)
        evidence = update_cluster_evidence(
            guide_db, reader, cells, config.destinations, config_fingerprint
        )
        groups = group_clusters(cells, evidence, config.destinations)
        describe = partial(
            describe_groups, term_counts=evidence.term_counts, config=config.destinations.naming
        )
    groups = _summarize_groups(groups, cells, config_fingerprint)
    missing_fingerprints = build_record.retain_area_infos(guide_db, groups["info_fingerprint"])
    changed_groups = groups.filter(pl.col("info_fingerprint").is_in(missing_fingerprints))
    infos = zip(changed_groups["info_fingerprint"], describe(changed_groups), strict=True)
    build_record.save_area_infos(guide_db, infos)

    catalog = _assign_catalog(groups, read_catalog_cells(reader.db), config.catalog.coverage)
    areas = (
        groups.join(catalog, on="group_index", how="left", maintain_order="left")
        .with_columns(
            pl.col("catalog_cells", "local_catalog_cells").fill_null([]),
            slug=pl.Series(_issue_slugs(guide_db, groups), dtype=pl.String),
            fingerprint=_hash_values("info_fingerprint", "catalog_checksum"),
        )
        .select(build_record.AREA_SCHEMA.names())
    )
    build_record.save_frame(guide_db, "areas", compute_area_fingerprint(reader.db, config), areas)
    return areas


def _group_listed_cells(
    cells: pl.DataFrame, config: DestinationConfig
) -> tuple[pl.DataFrame, GroupDescriber]:
    """Return the columns of `group_clusters` for `config.listed`, and a matching describer."""
    destinations = assemble_listed_destinations(to_int_array(cells["cell"]), config)
    infos = {serialize_destination_info(info): info for info, _ in destinations}
    rows = [
        (cell_ids.tolist(), info.geonameid, root)
        for root, (info, cell_ids) in zip(infos, destinations, strict=True)
    ]
    schema = pl.Schema({"cells": pl.List(pl.Int64), "geonameid": pl.Int64(), "root": pl.String()})
    groups = pl.DataFrame(rows, schema, orient="row")
    return groups, lambda selected_groups: [infos[root] for root in selected_groups["root"]]


def _summarize_groups(
    groups: pl.DataFrame, cells: pl.DataFrame, config_fingerprint: str
) -> pl.DataFrame:
    """Sort `groups` by size, and add the columns that derive from their rows of `cells`."""
    totals = (
        groups.select(first_cell=pl.col("cells").list.first(), cell="cells")
        .explode("cell")
        .join(cells, on="cell", maintain_order="left")
        .group_by("first_cell", maintain_order=True)
        .agg(
            pl.sum("photo_count"),
            densest_cell=pl.col("cell").get(pl.col("photo_count").arg_max()),
            checksum=CELL_CHECKSUM,
        )
    )
    return (
        groups.hstack(totals)
        .with_columns(info_fingerprint=_hash_values(pl.lit(config_fingerprint), "root", "checksum"))
        .sort(-pl.col("photo_count"), "first_cell")
        .with_row_index("group_index")
    )


def _assign_catalog(
    groups: pl.DataFrame, catalog_cells: pl.DataFrame, config: CoverageConfig
) -> pl.DataFrame:
    """Return the catalog's cells and their checksum for each `group_index` that has any."""
    cell_arrays = [] if catalog_cells.is_empty() else list(map(to_int_array, groups["cells"]))
    assignments = assign_catalog_cells(to_int_array(catalog_cells["cell"]), cell_arrays, config)
    rows = np.concatenate([np.empty(0, int), *(rows for rows, _ in assignments)])
    is_local = np.concatenate([np.empty(0, bool), *(is_local for _, is_local in assignments)])
    row_counts = np.array([len(rows) for rows, _ in assignments], int)
    group_indices = np.arange(len(assignments), dtype=np.uint32).repeat(row_counts)
    return (
        catalog_cells[rows]
        .with_columns(group_index=group_indices, is_local=is_local)
        .group_by("group_index")
        .agg(
            catalog_cells="cell",
            local_catalog_cells=pl.col("cell").filter("is_local"),
            catalog_checksum=CELL_CHECKSUM,
        )
    )


def _hash_values(*values: pl.Expr | str) -> pl.Expr:
    return pl.struct(*values).hash().cast(pl.String)


def _issue_slugs(guide_db: Connection, groups: pl.DataFrame) -> list[str]:
    """Store and return a slug for each of `groups`, and redirect the retired slugs."""
    issued_slugs, geonameids = (
        identifiers.read_issued_slugs(guide_db),
        groups["geonameid"].to_list(),
    )
    index_by_cell = dict(groups["cells", "group_index"].explode("cells").iter_rows())
    slugs = assign_slugs(
        geonameids,
        lambda index: build_record.read_area_info(guide_db, groups["info_fingerprint"][index]),
        index_by_cell,
        issued_slugs,
    )
    densest_cells = groups["densest_cell"].to_list()
    current_slugs = map(IssuedSlug, slugs, geonameids, densest_cells, strict=True)
    retired_slugs = {issued.text for issued in issued_slugs} - set(slugs)
    successors = {
        issued.text: slugs[index_by_cell[issued.cell]]
        for issued in issued_slugs
        if issued.text in retired_slugs and issued.cell in index_by_cell
    }
    identifiers.save_slugs(guide_db, current_slugs, successors)
    return slugs
