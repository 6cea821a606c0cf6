"""The plan of a build: the destinations that have changed, each with its edits."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, takewhile
from operator import eq

import numpy as np
import polars as pl

from pipeline.core.arrays import IntArray
from pipeline.core.destination_info import DestinationInfo
from pipeline.core.landmark_ids import is_keyed_id
from pipeline.curation.edits import Edit, EditAction
from wanderlens.services.fingerprints import compute_fingerprint
from wanderlens.store.build_record import read_area_info
from wanderlens.store.database import Connection
from wanderlens.store.identifiers import read_slug_successors

TAG_ACTIONS = (EditAction.HIDE_TAG, EditAction.RESTORE_TAG, EditAction.MERGE_TAGS)


@dataclass(frozen=True)
class DestinationPlan:
    """A destination's inputs, other than the content of its photos and articles."""

    slug: str
    destination: DestinationInfo
    cells: IntArray
    photo_count: int
    edits: list[Edit]
    fingerprint: str
    """Covers every input except global tag edits, each of which affects few destinations."""
    catalog_cells: Sequence[int]
    local_catalog_cells: Sequence[int]
    """Those of `catalog_cells` to which no other destination is nearer."""


def is_global_tag_edit(edit: Edit) -> bool:
    """Return whether `edit` changes a tag in every destination."""
    return edit.action in TAG_ACTIONS and edit.destination is None and edit.landmark is None


def plan_changed_destinations(
    guide_db: Connection,
    areas: pl.DataFrame,
    edits: Sequence[Edit],
    cells_by_edit: Mapping[Edit, Sequence[int]],
    reusable_fingerprints: Mapping[str, str],
) -> tuple[list[DestinationPlan], set[str]]:
    """Return a plan for each changed row of `areas`, in order, and the slugs of the other rows.

    `areas` is in `AREA_SCHEMA`. `cells_by_edit` locates the landmark, photo or photographer of each
    of `edits`. A destination is unchanged if `reusable_fingerprints` has its fingerprint.
    """
    slug_successors = read_slug_successors(guide_db)
    edits_by_slug = _group_edits_by_slug(edits, cells_by_edit, slug_successors, areas)
    fingerprints = dict(zip(areas["slug"].to_list(), areas["fingerprint"].to_list(), strict=True))
    for slug in edits_by_slug.keys() & fingerprints.keys():
        fingerprints[slug] = compute_fingerprint(fingerprints[slug], edits_by_slug[slug])
    changed_slugs = {slug for slug, _ in fingerprints.items() - reusable_fingerprints.items()}
    plans = []
    for area in areas.filter(pl.col("slug").is_in(changed_slugs)).iter_rows(named=True):
        local_edits = set(edits_by_slug[area["slug"]])
        plans.append(
            DestinationPlan(
                slug=area["slug"],
                destination=read_area_info(guide_db, area["info_fingerprint"]),
                cells=np.array(area["cells"], np.int64),
                photo_count=area["photo_count"],
                edits=[edit for edit in edits if edit in local_edits or is_global_tag_edit(edit)],
                fingerprint=fingerprints[area["slug"]],
                catalog_cells=area["catalog_cells"],
                local_catalog_cells=area["local_catalog_cells"],
            )
        )
    return plans, fingerprints.keys() - changed_slugs


def find_affected_tags(old_edits: Sequence[Edit], new_edits: Sequence[Edit]) -> set[str]:
    """Return the tags whose treatment may differ between two lists of global tag edits.

    These are the tags of the edits after the lists' common prefix, closed under tag merges.
    """
    prefix_length = sum(takewhile(bool, map(eq, old_edits, new_edits, strict=False)))
    changed_edits = [*old_edits[prefix_length:], *new_edits[prefix_length:]]
    tags = {tag for edit in changed_edits for tag in (edit.subject, edit.value) if tag}
    merged_pairs = [
        {edit.subject, edit.value}
        for edit in (*old_edits, *new_edits)
        if edit.action is EditAction.MERGE_TAGS
    ]
    while linked_pairs := [pair for pair in merged_pairs if len(pair - tags) == 1]:
        tags.update(*linked_pairs)
    return tags


def _group_edits_by_slug(
    edits: Sequence[Edit],
    cells_by_edit: Mapping[Edit, Sequence[int]],
    slug_successors: Mapping[str, str],
    areas: pl.DataFrame,
) -> defaultdict[str, list[Edit]]:
    """Return the `edits` that apply to each of `areas`, in order, except global tag edits."""
    is_edited = pl.col("cells").is_in({*chain.from_iterable(cells_by_edit.values())})
    # A catalog place may lie in a cell with no photos. A cell's photos take precedence.
    slug_by_cell: dict[int, str] = {}
    for column in "local_catalog_cells", "cells":
        area_cells = areas.select(pl.col(column).alias("cells"), "slug").explode("cells")
        slug_by_cell.update(area_cells.filter(is_edited).iter_rows())
    edits_by_slug = defaultdict(list)
    for edit in edits:
        slugs = {slug_by_cell[cell] for cell in cells_by_edit[edit] if cell in slug_by_cell}
        if edit.destination and edit.landmark is None:
            slugs.add(edit.destination)
        # An added sight stays in its destination, which also reports a landmark that is in none.
        elif edit.destination and edit.landmark and (is_keyed_id(edit.landmark) or not slugs):
            slugs.add(slug_successors.get(edit.destination, edit.destination))
        for slug in slugs:
            edits_by_slug[slug].append(edit)
    return edits_by_slug
