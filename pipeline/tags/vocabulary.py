"""A destination's tag vocabulary: normalized keys, display labels and filtering."""

from dataclasses import dataclass, replace
from functools import reduce

import numpy as np
import polars as pl

from pipeline.core.arrays import (
    BoolArray,
    IntArray,
    UInt32Array,
    argsort_stable,
    compute_index_within_group,
    count_distinct_per_group,
    expand_ranges,
    factorize_strings,
    find_representative_rows,
    mark_members,
    mark_run_starts,
    sort_unique_pairs,
    to_int_array,
)
from pipeline.core.destination_info import DestinationInfo
from pipeline.core.overrides import TagOverrides
from pipeline.core.photo_schema import TAG_SEPARATOR
from pipeline.tags.config import TagConfig
from pipeline.text.blacklist import has_app_marker, is_app_generated_tag, is_blacklisted
from pipeline.text.lexicon import (
    LEXICON_WORDS,
    SPELLING_CORRECTIONS,
    STOP_WORDS,
    THEME_WORDS,
    get_toponyms,
    restore_spelling,
)
from pipeline.text.normalization import normalize_series, normalize_text
from pipeline.text.phrase_extraction import (
    PhraseOccurrences,
    extract_phrases,
    select_spellings,
)
from pipeline.text.phrase_parser import is_all_caps
from pipeline.text.title_index import TitleIndex
from pipeline.text.word_segmentation import WordSegmenter

MIN_PHOTOGRAPHERS_PER_TAG = 2
"""The privacy threshold of a term. One photographer's terms describe only their own album."""

TAG_USE_SCHEMA = pl.Schema(
    {"photo_index": pl.UInt32(), "photographer_index": pl.UInt32(), "tag": pl.UInt32()}
)
VOCABULARY_SCHEMA = pl.Schema(
    {
        "tag": pl.UInt32(),  # the row index
        "key": pl.String(),  # normalized; rows are sorted by it
        "label": pl.String(),  # for display
        "photo_count": pl.UInt32(),
        "photographer_count": pl.UInt32(),
        "dropped": pl.String(),  # the reason: "curator", "place" or "blacklist"; null if kept
    }
)

_CORRECTED_SPELLING = reduce(
    lambda text, correction: text.str.replace(*correction),
    SPELLING_CORRECTIONS.items(),
    pl.first().str.strip_chars(),
)
_IS_BLACKLISTED = is_blacklisted(pl.first())


@dataclass(frozen=True)
class Tags:
    """The tags of one destination's photos."""

    uses: pl.DataFrame
    """`TAG_USE_SCHEMA`: one row per photo and tag, in that order, including dropped tags."""
    vocabulary: pl.DataFrame
    """`VOCABULARY_SCHEMA`."""
    titles: TitleIndex
    phrases: PhraseOccurrences
    """The title phrases extracted for labels, cached for the naming stage."""


def build_tags(
    photos: pl.DataFrame,
    destination: DestinationInfo,
    overrides: TagOverrides,
    config: TagConfig = TagConfig(),
) -> Tags:
    """Normalize, count, label and filter the tags of `photos`, applying curators' `overrides`."""
    # An album's photos share one string of tags, which is split only once.
    tag_strings, string_by_photo = factorize_strings(photos["tags"])
    string_counts = np.bincount(string_by_photo)
    variants, string_indices, variant_indices = _split_tags(tag_strings, string_counts, overrides)
    # Tags are indexed alphabetically, so that indices do not depend on the order of photos.
    variant_tags = to_int_array(variants["key"].rank("dense")) - 1
    keys = variants["key"][find_representative_rows(variant_tags)]
    tag_by_variant = np.zeros(variant_indices.max(initial=0) + 1, np.uint32)
    tag_by_variant[variants["variant_index"].to_numpy()] = variant_tags

    string_indices, string_tags = sort_unique_pairs(string_indices, tag_by_variant[variant_indices])
    offsets = np.searchsorted(string_indices, np.arange(len(tag_strings) + 1))
    photo_indices, rows = expand_ranges(offsets[string_by_photo], offsets[string_by_photo + 1])
    tag_indices = string_tags[rows]
    photographers = photos["photographer_index"].to_numpy()[photo_indices]
    photographer_counts = count_distinct_per_group(tag_indices, photographers)

    titles = TitleIndex.from_titles(photos["title"], destination, config.phrases)
    phrases = _extract_sampled_phrases(photos, titles, keys, config.max_label_titles)
    labels = _select_variants(variants, keys, variant_tags, config.phrases.accented_weight)
    # No other tag is shown to visitors, so only these need a readable label.
    shared_tags = np.flatnonzero(photographer_counts >= MIN_PHOTOGRAPHERS_PER_TAG)
    if len(shared_tags):
        readable = _build_labels(photos, shared_tags, labels, phrases, destination, config)
        labels = labels.clone().scatter(shared_tags, readable)
    vocabulary = {
        "tag": np.arange(len(keys), dtype=np.uint32),
        "key": keys,
        "label": labels,
        "photo_count": np.bincount(string_tags, string_counts[string_indices]).astype(np.uint32),
        "photographer_count": photographer_counts.astype(np.uint32),
        "dropped": _find_drop_reasons(keys, destination, overrides),
    }
    uses = pl.DataFrame([photo_indices, photographers, tag_indices], TAG_USE_SCHEMA, orient="col")
    return Tags(uses, pl.DataFrame(vocabulary, VOCABULARY_SCHEMA), titles, phrases)


def is_public_tag() -> pl.Expr:
    """Test whether a row of the vocabulary or of the tag scores may be shown to visitors."""
    return pl.col("dropped").is_null() & (pl.col("photographer_count") >= MIN_PHOTOGRAPHERS_PER_TAG)


def has_significant_support(
    photographer_counts: IntArray, total_counts: IntArray, support_factor: float
) -> BoolArray:
    """Test whether `photographer_counts` reach `support_factor` × √`total_counts`.

    The threshold grows with the total because coincidental agreement does too.
    """
    return photographer_counts >= support_factor * np.sqrt(total_counts)


def _split_tags(
    tag_strings: pl.Series, photo_counts: IntArray, overrides: TagOverrides
) -> tuple[pl.DataFrame, UInt32Array, UInt32Array]:
    """Return a table of the distinct tag spellings, and each tag's string and variant index.

    `photo_counts` holds the number of photos that have each of `tag_strings`.
    """
    tag_lists = tag_strings.str.split(TAG_SEPARATOR)
    tag_counts = tag_lists.list.len().to_numpy()
    string_indices = np.arange(len(tag_lists), dtype=np.uint32).repeat(tag_counts)
    raw_texts, variant_indices = factorize_strings(tag_lists.explode())
    texts = raw_texts.to_frame().select(_CORRECTED_SPELLING).to_series()
    normalized = normalize_series(texts)
    keys = normalized.replace(dict(overrides.synonyms)) if overrides.synonyms else normalized

    is_restored = mark_members(normalized.to_list(), overrides.restored)
    is_app_tag = is_app_generated_tag(normalized).to_numpy() & ~is_restored
    is_valid = (normalized != "").to_numpy()[variant_indices]
    if is_app_tag.any():
        rows = np.flatnonzero(is_app_tag[variant_indices])
        is_valid[rows] = ~has_app_marker(tag_strings[string_indices[rows]]).to_numpy()
    string_indices, variant_indices = string_indices[is_valid], variant_indices[is_valid]
    use_counts = np.bincount(variant_indices, photo_counts[string_indices], len(texts))
    variants = pl.DataFrame(
        {"text": texts, "normalized": normalized, "key": keys, "use_count": use_counts}
    ).with_row_index("variant_index")
    return variants[np.flatnonzero(use_counts)], string_indices, variant_indices


def _select_variants(
    variants: pl.DataFrame, keys: pl.Series, variant_tags: IntArray, accented_weight: float
) -> pl.Series:
    """Select one spelling per tag: with spaces if any has them, then the most frequent."""
    texts, is_synonym = variants["text"], (variants["normalized"] != variants["key"]).to_numpy()
    has_accents = texts.str.contains("[[:^ascii:]]").to_numpy()
    has_spaces = texts.str.contains("[ -]").to_numpy()
    scores = variants["use_count"].to_numpy() * np.where(has_accents, accented_weight, 1)
    order = np.lexsort((-scores, ~has_spaces, is_synonym, variant_tags))
    best = order[mark_run_starts(variant_tags[order])]
    # The target of a merge may occur on no photo; its key is then its label.
    return texts[best].zip_with(pl.Series(~is_synonym[best]), keys)


def _extract_sampled_phrases(
    photos: pl.DataFrame, titles: TitleIndex, tag_keys: pl.Series, max_title_count: int
) -> PhraseOccurrences:
    """Extract phrases from up to `max_title_count` titles, round-robin by photographer."""
    titled = np.flatnonzero(photos["title"] != "")
    positions = compute_index_within_group(to_int_array(photos["photographer_index"])[titled])
    sample = titled[argsort_stable(positions)[:max_title_count]]
    phrases = extract_phrases(titles, sample[titles.is_descriptive[sample]], tag_keys)
    return replace(phrases, scanned_photo_indices=sample)


def _build_labels(
    photos: pl.DataFrame,
    tag_indices: IntArray,
    tag_texts: pl.Series,
    phrases: PhraseOccurrences,
    destination: DestinationInfo,
    config: TagConfig,
) -> list[str]:
    """Label `tag_indices` with their spelling in titles, or else by segmenting `tag_texts`."""
    photographers = to_int_array(photos["photographer_index"])
    spellings, is_proper = select_spellings(phrases, photographers, tag_indices, config.phrases)
    columns = phrases.keys[tag_indices], tag_texts[tag_indices], spellings
    rows = list(zip(*(column.to_list() for column in columns), is_proper.tolist(), strict=True))
    single_words = {key for key, text, spelling, _ in rows if " " not in (spelling or text)}
    segmenter = WordSegmenter(single_words, destination, config.segmentation)
    return [
        _adjust_case(key, spelling, is_name) if spelling else segmenter.insert_spaces(key, text)
        for key, text, spelling, is_name in rows
    ]


def _adjust_case(key: str, spelling: str, is_proper: bool) -> str:
    """Convert `spelling` to lower case unless it is a name."""
    if key in LEXICON_WORDS or key in THEME_WORDS:
        return restore_spelling(key, spelling.lower())
    is_name = is_proper or " " in spelling or "-" in spelling
    return spelling if is_name and not is_all_caps(spelling) else spelling.lower()


def _find_drop_reasons(
    keys: pl.Series, destination: DestinationInfo, overrides: TagOverrides
) -> pl.Series:
    toponyms, name_key = get_toponyms(destination), normalize_text(destination.name)

    def find_reason(key: str, is_in_blacklist: bool) -> str | None:
        if key in overrides.hidden:
            return "curator"
        if key in overrides.restored:
            return None
        if key in toponyms or key.removeprefix(name_key) in toponyms:  # "lyonfrance"
            return "place"
        return "blacklist" if is_in_blacklist or key in STOP_WORDS else None

    blacklist_flags = keys.to_frame().select(_IS_BLACKLISTED).to_series()
    reasons = map(find_reason, keys.to_list(), blacklist_flags.to_list(), strict=True)
    return pl.Series(list(reasons), dtype=pl.String)
