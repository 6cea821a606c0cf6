"""System E's terms besides tags: the words of titles, and the types of the photographed sights."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from pipeline.core.arrays import (
    IntArray,
    compute_index_within_group,
    count_pairs,
    extend_vocabulary,
    factorize_strings,
    mark_members,
    mark_sorted_members,
    sort_unique,
    to_int_array,
)
from pipeline.tags.vocabulary import Tags
from pipeline.text.concepts import load_concepts_by_key, load_concepts_by_place_type
from pipeline.text.lexicon import STOP_WORDS, get_toponyms
from pipeline.text.normalization import normalize_text
from pipeline.text.title_index import TitleIndex

TERM_USE_SCHEMA = pl.Schema({"photo_index": pl.UInt32(), "key": pl.String()})


@dataclass(frozen=True)
class TermCounts:
    """The tags and other terms of a destination. Tags keep their index, and other terms follow."""

    keys: pl.Series
    labels: pl.Series
    photo_counts: IntArray
    """By term; 0 for a dropped tag."""
    use_terms: IntArray
    """With `use_photographers`, the distinct pairs of a term and a photographer who uses it."""
    use_photographers: IntArray


def extract_title_terms(
    photos: pl.DataFrame, titles: TitleIndex, max_title_count: int
) -> pl.DataFrame:
    """Return the words in the `titles` of `photos`, except toponyms, in `TERM_USE_SCHEMA`.

    A photographer's repeated title counts once, and at most `max_title_count` titles are sampled.
    Two words that denote a concept together, such as "town hall", are one term.
    """
    pair_ids = to_int_array(photos["photographer_index"]) * len(titles.texts) + titles.codes
    is_first = compute_index_within_group(pair_ids) == 0
    photo_indices = np.flatnonzero(is_first & (photos["title"] != "").to_numpy())
    photo_indices = photo_indices[:: len(photo_indices) // max_title_count + 1]
    tokens = titles.tokenize(titles.codes[photo_indices])
    pair_keys = tokens.keys + tokens.keys.shift(-1, fill_value="")
    # Every title ends with a delimiter, whose key is empty, so no pair spans two titles.
    is_pair = mark_members(pair_keys.to_list(), load_concepts_by_key().keys())
    has_key = (tokens.keys != "").to_numpy()
    is_pair &= has_key & np.roll(has_key, -1)
    keys = pair_keys.zip_with(pl.Series(is_pair), tokens.keys)
    is_ignored = mark_members(keys.to_list(), STOP_WORDS | get_toponyms(titles.destination))
    rows = np.flatnonzero(~(np.roll(is_pair, 1) | tokens.is_delimiter | is_ignored))
    columns = {"photo_index": photo_indices[tokens.title_indices[rows]], "key": keys[rows]}
    return pl.DataFrame(columns, TERM_USE_SCHEMA)


def extract_place_type_terms(photos: pl.DataFrame, sights: pl.DataFrame) -> pl.DataFrame:
    """Return the type of the suggested sight of each of `photos`, in `TERM_USE_SCHEMA`.

    `sights` is in rank order. Omit the types that are no concept.
    """
    concepts = load_concepts_by_place_type()
    keys = [
        normalize_text(concepts[place_type]) if is_suggested and place_type in concepts else None
        for place_type, is_suggested in sights["place_type", "is_suggested"].iter_rows()
    ]
    photo_keys = pl.Series("key", keys, pl.String).gather(photos["landmark_rank"])
    return pl.DataFrame([photos["photo_index"], photo_keys]).drop_nulls()


def count_terms(tags: Tags, term_uses: pl.DataFrame, photos: pl.DataFrame) -> TermCounts:
    """Count the `tags` of `photos` together with `term_uses`, which has `TERM_USE_SCHEMA`.

    A term that equals a tag shares its index, and so any reason to be dropped.
    """
    vocabulary = tags.vocabulary
    unique_keys, codes = factorize_strings(term_uses["key"])
    keys, term_by_code = extend_vocabulary(vocabulary["key"], unique_keys)
    # A use is one integer that sorts by photo and then by term, as `tags.uses` is sorted.
    tag_uses = to_int_array(tags.uses["photo_index"]) << 32 | tags.uses["tag"].to_numpy()
    added_uses = sort_unique(to_int_array(term_uses["photo_index"]) << 32 | term_by_code[codes])
    added_uses = added_uses[~mark_sorted_members(tag_uses, added_uses)]
    added_photos, added_terms = np.divmod(added_uses, 1 << 32)

    use_terms, use_photographers, photo_counts = count_pairs(
        np.append(tags.uses["tag"].to_numpy(), added_terms.astype(np.uint32)),
        np.append(
            tags.uses["photographer_index"].to_numpy(),
            photos["photographer_index"].to_numpy()[added_photos],
        ),
    )
    photo_counts = np.bincount(use_terms, photo_counts, len(keys)).astype(np.int64)
    photo_counts[: vocabulary.height] *= vocabulary["dropped"].is_null().to_numpy()
    labels = pl.concat([vocabulary["label"], keys[vocabulary.height :]])
    return TermCounts(keys, labels, photo_counts, use_terms, use_photographers)
