"""The provider of names whose photos are split between adjacent clusters."""

from collections.abc import Iterator, Mapping, Set

import polars as pl

from pipeline.core.arrays import FloatArray, IntArray, get_coordinates
from pipeline.core.photo_schema import MIN_PHOTOGRAPHERS_PUBLIC
from pipeline.core.spatial_index import find_pairs_within
from pipeline.naming.assignment import NameCandidate, Referent
from pipeline.naming.config import NamingConfig
from pipeline.naming.models import LandmarkName, NameSource
from pipeline.naming.term_positions import TermPositions
from pipeline.tags.vocabulary import has_significant_support
from pipeline.text.phrase_parser import capitalize_name, parse_phrase
from pipeline.text.subjects import is_subject


def propose_split_names(
    positions: TermPositions,
    mentions: pl.DataFrame,
    names: Mapping[int, LandmarkName],
    peaks: FloatArray,
    photographer_counts: IntArray,
    toponyms: Set[str],
    config: NamingConfig,
) -> Iterator[NameCandidate]:
    """Yield each unused full name for the unnamed cluster around whose peak it is used most.

    `names` has the photographers' names by rank. `peaks` and `photographer_counts` have one entry
    per cluster.
    """
    terms = _list_unused_names(mentions, names, toponyms)
    if terms.is_empty():
        return
    uses = positions.find_uses(terms)
    xy = get_coordinates(uses)
    ranks, use_indices, _ = find_pairs_within(peaks, xy, config.locations.radius_m)
    count = pl.col("count")
    counts = (
        uses[use_indices]
        .with_columns(rank=ranks)
        .group_by("rank", "text")
        .agg(count=pl.col("photographer_index").n_unique())
        .filter(count == count.max().over("text"), count >= MIN_PHOTOGRAPHERS_PUBLIC)
        .sort(-count.cast(pl.Int64), "rank", "text")
    )
    totals = photographer_counts[counts["rank"].to_numpy()]
    is_significant = has_significant_support(
        counts["count"].to_numpy(), totals, config.scoring.support_factor
    )
    for rank, spelling, name_count in counts.filter(is_significant).iter_rows():
        if rank in names:
            continue
        text = capitalize_name(spelling)
        parsed = parse_phrase(text)
        support = min(name_count / photographer_counts[rank], 1.0)
        name = LandmarkName(
            text, NameSource.PHOTOGRAPHERS, support, proper_name=text, theme=parsed.theme
        )
        yield NameCandidate(rank, name, Referent(rank, text, parsed.is_area, name.theme), (parsed,))


def _list_unused_names(
    mentions: pl.DataFrame, names: Mapping[int, LandmarkName], toponyms: Set[str]
) -> pl.DataFrame:
    """Return the `key, text` of the full names in titles that share no proper word with `names`."""
    used_words = set(toponyms).union(
        *(
            parse_phrase(f"{name.text} {name.local_text or ''}").proper_words
            for name in names.values()
        )
    )

    def is_unused_name(text: str) -> bool:
        parsed = parse_phrase(text)
        is_name = parsed.is_full_name and not parsed.is_sentence
        return is_name and used_words.isdisjoint(parsed.proper_words) and not is_subject(text)

    terms = mentions.filter("is_proper", pl.col("standalone_count") > 0).select("key", "text")
    terms = terms.unique("key", keep="first", maintain_order=True)
    return terms.filter(pl.Series(map(is_unused_name, terms["text"]), dtype=pl.Boolean))
