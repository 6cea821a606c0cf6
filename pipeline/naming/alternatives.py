"""The names that a landmark could have, which curators see beside the one that it has."""

from collections.abc import Iterator, Sequence

import polars as pl

from pipeline.naming.assignment import NameRegistry
from pipeline.naming.models import NameSource
from pipeline.naming.phrase_scoring import PhrasesByRank
from pipeline.naming.places import PlaceMatch
from pipeline.text.normalization import normalize_column

ALTERNATIVE_SCHEMA = pl.Schema(
    {
        "landmark_rank": pl.UInt32(),
        "text": pl.String(),
        "source": pl.String(),  # a `NameSource`
        "photographer_count": pl.Int64(),  # photographers who use the text at this landmark
        "is_taken": pl.Boolean(),  # it denotes another landmark
        "is_full_name": pl.Boolean(),  # it has a place type and a proper word, or is the catalog's
    }
)


def list_name_alternatives(
    phrases: PhrasesByRank,
    matches: Sequence[PlaceMatch],
    registry: NameRegistry,
    max_per_source: int,
) -> pl.DataFrame:
    """Return the candidates of each landmark in `ALTERNATIVE_SCHEMA`, best first.

    They are its scored `phrases`, then the names of its place in `matches`. The assigned name is
    among them if it came from either. Each of the two gives at most `max_per_source`.
    """
    rows = pl.DataFrame(
        _generate_rows(phrases, matches, registry, max_per_source), ALTERNATIVE_SCHEMA, orient="row"
    )
    is_first = pl.struct("landmark_rank", normalize_column(pl.col("text"))).is_first_distinct()
    return rows.filter(is_first)


def _generate_rows(
    phrases: PhrasesByRank,
    matches: Sequence[PlaceMatch],
    registry: NameRegistry,
    max_per_source: int,
) -> Iterator[tuple[int, str, str, int | None, bool, bool]]:
    for rank, ranked in phrases.items():
        for phrase in ranked[:max_per_source]:
            referent = registry.get_referent(phrase.parsed)
            is_taken = referent is not None and referent.rank != rank
            source, count = NameSource.PHOTOGRAPHERS.value, phrase.photographer_count
            yield rank, phrase.text, source, count, is_taken, phrase.parsed.is_full_name
    for match in matches:
        if match.rank is not None:
            for name in match.place.names[:max_per_source]:
                yield match.rank, name.text, NameSource.CATALOG.value, None, False, True
