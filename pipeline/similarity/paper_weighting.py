"""Systems A to D of Eynard et al., "Finding similar destinations with Flickr geotags", §3."""

import numpy as np
import polars as pl

from pipeline.similarity.vectors import TagVectors, build_tag_vectors, build_vocabulary
from pipeline.tags.vocabulary import MIN_PHOTOGRAPHERS_PER_TAG


def compute_paper_vectors(profiles: pl.DataFrame, destination_count: int) -> dict[str, TagVectors]:
    """Compute the vectors of systems A to D from the output of `stack_profiles`."""
    top_entries, top_vocabulary = _build_entries(profiles.filter(section="top100"))
    random_entries, random_vocabulary = _build_entries(profiles.filter(section="random"))
    totals = profiles.filter(section="random_total")["photo_count", "photographer_count"]
    entry_totals = totals[random_entries["destination_index"]]
    tag_ids = random_entries["tag_id"].to_numpy()
    collection_frequencies = np.bincount(tag_ids, random_entries["photo_count"].to_numpy())

    # The factors have the paper's names.
    tf = pl.col("photo_count")
    idf = (destination_count / pl.col("document_frequency")).log(2)
    idfp = pl.lit(totals["photo_count"].sum() / collection_frequencies[tag_ids])
    photographer_share = pl.col("photographer_count") / entry_totals["photographer_count"]
    idfu = (entry_totals["photo_count"] / tf) * photographer_share

    systems = {
        "A": (top_entries, tf * idf, top_vocabulary),
        "B": (random_entries, tf * idf, random_vocabulary),
        "C": (random_entries, tf * idfp, random_vocabulary),
        "D": (random_entries, tf * idfu, random_vocabulary),
    }
    return {
        system: build_tag_vectors(
            entries, entries.select(weight).to_series(), vocabulary, destination_count
        )
        for system, (entries, weight, vocabulary) in systems.items()
    }


def _build_entries(counts: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Apply `build_vocabulary`, and mark the tags that several photographers used in one place.

    Any other tag counts towards scores, but displaying it could reveal one photographer's travels.
    """
    entries, vocabulary = build_vocabulary(counts)
    is_public = pl.col("photographer_count").max().over("tag_id") >= MIN_PHOTOGRAPHERS_PER_TAG
    return entries.with_columns(is_public=is_public), vocabulary
