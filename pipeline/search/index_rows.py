"""The rows by which search finds one destination, its sights and the towns inside it."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from pipeline import gazetteer
from pipeline.core.arrays import (
    count_distinct_per_group,
    count_pairs,
    join_sorted_keys,
    sort_unique,
    to_int_array,
)
from pipeline.core.destination_info import DestinationInfo
from pipeline.core.geo import CELLS_PER_ROW, compute_cell_ids
from pipeline.core.photo_schema import MIN_PHOTOGRAPHERS_PUBLIC
from pipeline.naming.places import PlaceMatch
from pipeline.search.words import (
    format_facet,
    list_area_facets,
    list_name_terms,
    list_type_facets,
    split_words,
)
from pipeline.text.normalization import normalize_text

SEARCH_NAME_SCHEMA = pl.Schema(
    {
        "landmark_rank": pl.UInt32,  # Null for a name of the destination.
        "name": pl.String,
        "is_alias": pl.Boolean,  # Whether the result is displayed under another name.
        "weight": pl.Int64,  # In photographers.
        "words": pl.String,  # Normalized, and separated by spaces like the next two.
        "terms": pl.String,
        "facets": pl.String,
    }
)
SEARCH_TERM_SCHEMA = pl.Schema({"kind": pl.String, "term": pl.String, "weight": pl.Int64})
TOWN_SCHEMA = pl.Schema({"geonameid": pl.Int64, "photographer_count": pl.Int64})

_ADJACENT_CELL_OFFSETS = np.add.outer([-CELLS_PER_ROW, 0, CELLS_PER_ROW], [-1, 0, 1]).ravel()


class SearchName(NamedTuple):
    """A text by which search finds a sight or, if `landmark_rank` is None, the destination."""

    landmark_rank: int | None
    text: str
    is_alias: bool
    weight: int
    place_type: str | None


@dataclass(frozen=True)
class SearchRows:
    """One destination's part of the search tables."""

    names: pl.DataFrame
    """`SEARCH_NAME_SCHEMA`."""
    terms: pl.DataFrame
    """`SEARCH_TERM_SCHEMA`: the keys of the destination, and the words to which typos resolve."""
    towns: pl.DataFrame
    """`TOWN_SCHEMA`: the gazetteer's towns that the guide covers."""


def build_search_rows(
    destination: DestinationInfo,
    display_name: str,
    photos: pl.DataFrame,
    sight_names: Sequence[SearchName],
) -> SearchRows:
    """Index `destination`, its `sight_names`, and the towns among its `photos`.

    `display_name` is a curator's name for the destination, or else `destination.name`.
    """
    photographer_count = photos["photographer_index"].n_unique()
    own_names = display_name, destination.name
    aliases = [alias.capitalize() for alias in sorted(destination.aliases)]
    destination_names = [
        SearchName(None, text, text != display_name, photographer_count, None)
        for text in (*own_names, *aliases)
    ]
    area_facets = list_area_facets(destination.country_code, destination.region)
    rows, vocabulary = {}, set[str]()
    for name in *destination_names, *sight_names:
        words = split_words(name.text)
        if not words or (name.landmark_rank, key := "".join(words)) in rows:
            continue
        # A city's dozens of aliases would fill a prefix query, so the gazetteer completes those.
        is_gazetteer_alias = name.landmark_rank is None and name.text not in own_names
        terms = () if is_gazetteer_alias and destination.geonameid else list_name_terms(words)
        facets = format_facet("name", key), *area_facets, *list_type_facets(name.place_type)
        rows[name.landmark_rank, key] = *name[:-1], *map(" ".join, (words, terms, facets))
        vocabulary.update(terms)

    keys = {normalize_text(name.text) for name in destination_names}
    term_rows = [("destination", key, photographer_count) for key in sorted(keys)]
    term_rows += [("word", word, 0) for word in sorted(vocabulary - keys)]
    return SearchRows(
        names=pl.DataFrame(list(rows.values()), SEARCH_NAME_SCHEMA, orient="row"),
        terms=pl.DataFrame(term_rows, SEARCH_TERM_SCHEMA, orient="row"),
        towns=_find_covered_towns(photos),
    )


def iterate_sight_names(
    landmarks: pl.DataFrame, place_matches: Sequence[PlaceMatch]
) -> Iterator[SearchName]:
    """Yield every name of each sight among `landmarks`, and those of its `place_matches`.

    The name of a spot is an alias of its sight.
    """
    place_names = {
        match.place.keys[0]: [name.text for name in match.place.names] for match in place_matches
    }
    columns = "landmark_rank", "sight_rank", "is_named", "name", "local_name", "names", "place_key"
    for row in landmarks[*columns, "photographer_count", "place_type"].to_dicts():
        if not row["is_named"] or row["sight_rank"] is None:
            continue
        translations = json.loads(row["names"] or "{}").values()
        texts = row["name"], row["local_name"], *place_names.get(row["place_key"], ())
        for text in filter(None, [*texts, *translations]):
            is_alias = text != row["name"] or row["landmark_rank"] != row["sight_rank"]
            yield SearchName(
                row["sight_rank"], text, is_alias, row["photographer_count"], row["place_type"]
            )


def _find_covered_towns(photos: pl.DataFrame) -> pl.DataFrame:
    """Return the towns with enough photographers in their own grid cell and the eight around it."""
    cells = compute_cell_ids(photos["lat"].to_numpy(), photos["lon"].to_numpy())
    visit_cells, photographers, _ = count_pairs(cells, to_int_array(photos["photographer_index"]))
    nearby_cells = np.add.outer(sort_unique(visit_cells), _ADJACENT_CELL_OFFSETS)
    geonameids, town_cells = gazetteer.find_towns_in_cells(sort_unique(nearby_cells.ravel()))
    area_cells = np.add.outer(town_cells, _ADJACENT_CELL_OFFSETS).ravel()
    area_indices, visit_indices = join_sorted_keys(visit_cells, area_cells)
    town_indices = area_indices // len(_ADJACENT_CELL_OFFSETS)
    counts = count_distinct_per_group(town_indices, photographers[visit_indices], len(geonameids))
    towns = np.flatnonzero(counts >= MIN_PHOTOGRAPHERS_PUBLIC)
    towns = towns[np.argsort(geonameids[towns])]
    return pl.DataFrame([geonameids[towns], counts[towns]], TOWN_SCHEMA, orient="col")
