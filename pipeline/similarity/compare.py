"""The comparison of destinations: every system's vectors, and the neighbor lists they give."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice

import numpy as np
import polars as pl

from pipeline.core.arrays import FloatArray, IntArray
from pipeline.similarity.concept_index import index_destination_concepts
from pipeline.similarity.concept_weighting import (
    compute_concept_vectors,
    detect_insufficient_data,
    factorize_countries,
    is_pair_supported,
)
from pipeline.similarity.config import SimilarityQueryConfig
from pipeline.similarity.neighbors import (
    NEIGHBOR_COUNT,
    Neighbor,
    compute_scores,
    describe_neighbor,
    iterate_score_blocks,
)
from pipeline.similarity.paper_weighting import compute_paper_vectors
from pipeline.similarity.ranking import SparseWeights
from pipeline.similarity.vectors import TagVectors, select_top_indices

SYSTEMS = "A", "B", "C", "D", "E"
NEIGHBORS_SCHEMA = pl.Schema(
    {
        "destination_index": pl.Int64(),
        "neighbor_index": pl.Int64(),
        "score": pl.Float64(),
        "abroad": pl.Boolean(),  # Whether the two are in different countries.
        "shared_tags": pl.List(pl.String()),  # Labels, by descending contribution to `score`.
    }
)


@dataclass(frozen=True, eq=False)
class Similarities:
    """The vectors of destinations. Neighbors are ranked on first use, in linear time."""

    destinations: pl.DataFrame
    """The table to which a destination index refers. Ties in a list go to the lower index."""
    vectors: dict[str, TagVectors]
    """By system. Empty with under two destinations."""
    config: SimilarityQueryConfig
    _neighbor_cache: dict[tuple[str, int, bool], list[Neighbor]] = field(
        default_factory=dict, init=False, repr=False
    )
    """Every survey participant needs the same 200 lists."""

    @cached_property
    def index_by_slug(self) -> dict[str, int]:
        return {slug: index for index, slug in enumerate(self.destinations["slug"].to_list())}

    @cached_property
    def concept_postings(self) -> dict[str, SparseWeights]:
        """The destination indices at which each concept of system E weighs most."""
        if "E" not in self.vectors:
            return {}
        return index_destination_concepts(self.vectors["E"], self.config.concept_index)

    def list_neighbors(self, system: str, slug: str, abroad: bool = False) -> list[Neighbor]:
        """Return the list of `slug` in `system`; with `abroad`, only from other countries."""
        index = self.index_by_slug.get(slug)
        if index is None or system not in self.vectors:
            return []
        if (key := (system, index, abroad)) not in self._neighbor_cache:
            scores = compute_scores(self.vectors[system], index)
            self._neighbor_cache[key] = self._select_neighbors(system, index, scores, abroad)
        return self._neighbor_cache[key]

    def tabulate_neighbors(self, system: str) -> pl.DataFrame:
        """Return every destination's list in `system`, in `NEIGHBORS_SCHEMA`."""
        return pl.DataFrame(self._iterate_neighbor_rows(system), NEIGHBORS_SCHEMA, orient="row")

    @cached_property
    def _country_ids(self) -> IntArray:
        return factorize_countries(self.destinations)

    def _iterate_neighbor_rows(self, system: str) -> Iterator[tuple[object, ...]]:
        country_ids = self._country_ids.tolist()
        for indices, block in iterate_score_blocks(self.vectors[system]):
            for index, scores in zip(indices.tolist(), block, strict=True):
                for other, score, tags, _ in self._select_neighbors(system, index, scores):
                    yield index, other, score, country_ids[index] != country_ids[other], tags

    def _select_neighbors(
        self, system: str, index: int, scores: FloatArray, abroad: bool = False
    ) -> list[Neighbor]:
        config, populations = self.config.concept_weighting, self.destinations["population"]
        candidate_count = config.candidate_count if system == "E" else NEIGHBOR_COUNT
        is_abroad = self._country_ids != self._country_ids[index]
        candidates = select_top_indices(scores * is_abroad, candidate_count)
        if not abroad:
            candidates = np.union1d(candidates, select_top_indices(scores, candidate_count))
            candidates = candidates[select_top_indices(scores[candidates], len(candidates))]
        neighbors = (
            describe_neighbor(self.vectors[system], index, other, scores[other])
            for other in candidates.tolist()
            if system != "E" or scores[other] >= config.min_score
        )

        def is_listed(neighbor: Neighbor) -> bool:
            population = max(populations[index] or 0, populations[neighbor.destination_index] or 0)
            return system != "E" or is_pair_supported(neighbor, population, config)

        return list(islice(filter(is_listed, neighbors), NEIGHBOR_COUNT))


def compare_destinations(
    destinations: pl.DataFrame,
    profiles: pl.DataFrame,
    systems: Collection[str] = SYSTEMS,
    config: SimilarityQueryConfig = SimilarityQueryConfig(),
) -> Similarities:
    """Compute the vectors of `systems` from the stacked `profiles` of `destinations`.

    `destinations` has `slug`, `country_code`, `population`, `lat` and `lon`. System E adds the
    column `has_insufficient_data`, which marks those that it excludes.
    """
    vectors, is_comparable = dict[str, TagVectors](), destinations.height > 1
    if is_comparable and set(systems) - {"E"}:
        vectors |= compute_paper_vectors(profiles, destinations.height)
    if "E" in systems:
        is_excluded = detect_insufficient_data(profiles, config.concept_weighting)
        destinations = destinations.with_columns(has_insufficient_data=is_excluded)
        if is_comparable:
            eligible = profiles.filter(~is_excluded.gather(profiles["destination_index"]))
            vectors["E"] = compute_concept_vectors(eligible, destinations, config.concept_weighting)
    return Similarities(destinations, vectors, config)
