"""Photographers' visits and tags: the training data and the queries of the recommenders."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self, cast

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from pipeline.core.arrays import (
    IntArray,
    assign_grid_cells,
    count_pairs,
    get_coordinates,
    to_int_array,
)
from pipeline.core.sparse import create_matrix, expand_row_indices, replace_values
from pipeline.core.time_units import SECONDS_PER_DAY
from pipeline.landmarks.trips import extract_trip_stops
from pipeline.tags.vocabulary import Tags

TERM_USE_SCHEMA = pl.Schema(
    {
        "photographer_index": pl.UInt32,
        "landmark_rank": pl.UInt32,  # Null for photos outside every landmark.
        "term_index": pl.UInt32,
        "is_topic": pl.Boolean,  # False for a subtopic. A term can be both, in two rows.
    }
)


@dataclass(frozen=True, eq=False)
class Interactions:
    """The photos and terms of a set of photographers in one destination."""

    photos: pl.DataFrame
    """`photographer_index, taken, has_time` and location columns: `landmark_rank, point_index`
    and optionally others."""
    term_uses: pl.DataFrame
    """Distinct uses of topics and subtopics, in `TERM_USE_SCHEMA`."""
    cardinalities: Mapping[str, int]
    """The number of possible values of each index and location column."""
    trip_gap_hours: float
    _cache: dict[Any, Any] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def from_tables(
        cls,
        photos: pl.DataFrame,
        term_uses: pl.DataFrame,
        landmark_count: int,
        trip_gap_hours: float,
    ) -> Self:
        """Create interactions with cardinalities inferred from `photos` and `term_uses`."""
        cardinalities = {
            column.name: int(column.drop_nulls().to_numpy().astype(int).max(initial=-1)) + 1
            for column in [*photos.drop("taken", "has_time"), term_uses["term_index"]]
        }
        cardinalities["landmark_rank"] = landmark_count
        return cls(photos, term_uses, cardinalities, trip_gap_hours)

    @property
    def photographer_count(self) -> int:
        return self.cardinalities["photographer_index"]

    @property
    def landmark_count(self) -> int:
        return self.cardinalities["landmark_rank"]

    @cached_property
    def visited(self) -> csr_array:
        """The binary matrix of photographers by landmarks."""
        return replace_values(count_photos_per_visit(self.photos, self.get_shape()), 1)

    @cached_property
    def photographer_counts(self) -> IntArray:
        """The number of photographers of each landmark."""
        return np.bincount(self.visited.indices, minlength=self.landmark_count)

    def get_shape(self, column: str = "landmark_rank") -> tuple[int, int]:
        """Return the shape of a matrix of photographers by the values of `column`."""
        return self.photographer_count, self.cardinalities[column]

    def call_cached[T](self, function: Callable[..., T], *arguments: Hashable) -> T:
        """Return `function(self, *arguments)`, memoized for the lifetime of this object."""
        key = function, *arguments
        if key not in self._cache:
            self._cache[key] = function(self, *arguments)
        return cast(T, self._cache[key])

    def count_visits(self, location_column: str) -> csr_array:
        """Count the days with photos per photographer and location (the paper's UP and UL)."""
        photos = self.photos.select("photographer_index", location_column, "taken")
        photos = photos.drop_nulls(location_column)
        location_count = self.cardinalities[location_column]
        days = (photos["taken"] // SECONDS_PER_DAY).fill_null(0).to_numpy()
        photographers = photos["photographer_index"].to_numpy().astype(int)
        flat_indices = photographers * location_count + photos[location_column].to_numpy()
        # Days wrap after 179 years, so that a (flat index, day) pair fits in 64 bits.
        flat_indices = count_pairs(flat_indices, days % 2**16)[0]
        rows, columns = np.divmod(flat_indices, max(location_count, 1))
        return create_matrix(rows, columns, self.get_shape(location_column))

    def extract_stops(self, location_column: str = "landmark_rank") -> pl.DataFrame:
        """Split the photos into trips, with stops at the values of `location_column`."""
        return extract_trip_stops(self.photos, self.trip_gap_hours, location_column)

    def select_photographers(self, indices: IntArray, excluded: csr_array | None = None) -> Self:
        """Return the interactions of the photographers at `indices`, re-indexed from 0.

        `indices` may repeat. `excluded` has one row per element of `indices`; that photographer's
        photos and terms at the row's landmarks are removed.
        """
        mapping = pl.Series("photographer_index", indices, pl.UInt32).to_frame()
        mapping = mapping.with_row_index("new_index")

        def select_rows(table: pl.DataFrame) -> pl.DataFrame:
            table = table.join(mapping, on="photographer_index").drop("photographer_index")
            table = table.rename({"new_index": "photographer_index"})
            if excluded is None:
                return table
            pairs = pl.DataFrame(
                {
                    "photographer_index": expand_row_indices(excluded),
                    "landmark_rank": excluded.indices,
                }
            )
            return table.join(pairs.cast(pl.UInt32), on=pairs.columns, how="anti")

        return replace(
            self,
            photos=select_rows(self.photos),
            term_uses=select_rows(self.term_uses),
            cardinalities={**self.cardinalities, "photographer_index": len(indices)},
        )


def extract_interactions(
    photos: pl.DataFrame,
    tags: Tags,
    landmarks: pl.DataFrame,
    trip_gap_hours: float,
    point_cell_size_m: float,
    landmark_count: int | None = None,
) -> Interactions:
    """Extract the interactions of all photographers from a destination's labelled `photos`.

    `landmarks` supplies the topics. Pass `landmark_count` if the labels are not its rows.
    """
    landmark_count = landmarks.height if landmark_count is None else landmark_count
    points = assign_grid_cells(get_coordinates(photos), point_cell_size_m)
    return Interactions.from_tables(
        photos.select(
            "photographer_index",
            "taken",
            "has_time",
            "landmark_rank",
            point_index=points.astype(np.uint32),
        ),
        _extract_term_uses(photos, tags, landmarks, landmark_count),
        landmark_count,
        trip_gap_hours,
    )


def count_photos_per_visit(photos: pl.DataFrame, shape: tuple[int, int]) -> csr_array:
    """Count `photos` in a matrix of photographers by landmarks with the given `shape`."""
    photographers = to_int_array(photos["photographer_index"])
    ranks = to_int_array(photos["landmark_rank"])
    rows, columns, counts = count_pairs(photographers[ranks >= 0], ranks[ranks >= 0])
    return create_matrix(rows, columns, shape, counts)


def find_most_visited(photographer_counts: IntArray, limit: int | None = None) -> IntArray:
    """Return the ranks of the `limit` landmarks with the largest `photographer_counts`."""
    return np.argsort(-photographer_counts, kind="stable")[:limit]


def _extract_term_uses(
    photos: pl.DataFrame, tags: Tags, landmarks: pl.DataFrame, landmark_count: int
) -> pl.DataFrame:
    """List the distinct uses of the terms that are a topic or subtopic of any landmark."""
    topics = landmarks["topics"].explode(empty_as_null=False).struct
    subtopics = topics["subtopics"].explode(empty_as_null=False).struct
    is_topic, is_subtopic = (
        tags.vocabulary["key"].is_in(level["key"].implode()).to_numpy()
        for level in (topics, subtopics)
    )
    photo_indices, terms = tags.uses["photo_index"].to_numpy(), tags.uses["tag"].to_numpy()
    relevant = np.flatnonzero((is_topic | is_subtopic).take(terms))

    # Encode (photographer, landmark) as one integer; rank `landmark_count` stands for null.
    stride = landmark_count + 1
    visit_codes = photos["photographer_index"].to_numpy().astype(int) * stride
    visit_codes += photos["landmark_rank"].fill_null(landmark_count).to_numpy()
    visit_codes, terms, _ = count_pairs(visit_codes.take(photo_indices[relevant]), terms[relevant])
    photographers, ranks = np.divmod(visit_codes, stride)

    uses = pl.DataFrame(
        {"photographer_index": photographers, "landmark_rank": ranks, "term_index": terms}
    ).with_columns(pl.when(pl.col("landmark_rank") < landmark_count).then("landmark_rank"))
    return pl.concat(
        [
            uses.filter(is_topic[terms]).with_columns(is_topic=True),
            uses.filter(is_subtopic[terms]).with_columns(is_topic=False),
        ]
    ).cast(TERM_USE_SCHEMA)
