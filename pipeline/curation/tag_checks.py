"""Checks for displayed tags that resemble camera gear, spam or a fragment of another tag."""

from collections.abc import Iterator

import polars as pl

from pipeline.curation.config import TagCheckConfig
from pipeline.curation.review_items import ReviewCategory, ReviewItem
from pipeline.text.blacklist import is_blacklisted
from pipeline.text.lexicon import LEXICON_WORDS
from pipeline.text.normalization import normalize_column
from pipeline.text.tokenizer import WORD_PATTERN


def check_tags(
    vocabulary: pl.DataFrame,
    scores: pl.DataFrame,
    displayed_keys: pl.Series,
    config: TagCheckConfig = TagCheckConfig(),
) -> Iterator[ReviewItem]:
    """Yield review items for the tags of `vocabulary` that are in `displayed_keys`."""
    tags = vocabulary.filter(
        pl.col("key").is_in(displayed_keys.implode()), pl.col("dropped").is_null()
    )
    fragments = _find_fragments(tags, scores, config)
    flagged = (
        tags.join(fragments, on="tag", how="left", maintain_order="left")
        .with_columns(problem=_describe_first_problem(config))
        .drop_nulls("problem")
    )
    for tag in flagged.iter_rows(named=True):
        yield ReviewItem(
            category=ReviewCategory.TAG,
            subject=tag["key"],
            label=tag["label"],
            reason=f"{tag['problem']} It has {tag['photographer_count']:,} photographers.",
            priority=config.weight * tag["photographer_count"] ** 0.5,
            suggestions=[tag["phrase"]] if tag["phrase"] else [],
        )


def _describe_first_problem(config: TagCheckConfig) -> pl.Expr:
    """Return an expression for the message of the first check that a tag fails, or null."""
    key, photographer_count = pl.col("key"), pl.col("photographer_count")
    photos_per_photographer = pl.col("photo_count") // photographer_count
    is_spam = (photos_per_photographer >= config.min_spam_photos_per_photographer) & (
        photographer_count <= config.max_spam_photographers
    )
    return (
        pl.when(pl.col("phrase").is_not_null())
        .then(pl.format("It looks like a piece of “{}”.", "phrase"))
        .when(_has_blacklisted_affix(key, config))
        .then(pl.lit("It looks like gear, an app or a date."))
        .when(key.str.contains(r"\d"))
        .then(pl.lit("It has digits, like a model number or a date."))
        .when(key.str.contains("^[a-z]{2}$"))
        .then(pl.lit("It is only two letters, like a code."))
        .when(pl.col("label").str.contains(rf"\w{{{config.min_concatenation_length}}}"))
        .then(pl.lit("It is many words run together."))
        .when(is_spam)
        .then(
            pl.format(
                "Like spam, it is on {} photos for each photographer.", photos_per_photographer
            )
        )
    )


def _has_blacklisted_affix(key: pl.Expr, config: TagCheckConfig) -> pl.Expr:
    min_length, max_length = config.affix_length_bounds
    affixes = [
        affix
        for length in range(min_length, max_length + 1)
        for affix in (key.str.head(length), key.str.tail(length))
    ]
    return ~key.is_in(LEXICON_WORDS) & pl.any_horizontal(map(is_blacklisted, affixes))


def _find_fragments(
    tags: pl.DataFrame, scores: pl.DataFrame, config: TagCheckConfig
) -> pl.DataFrame:
    """Find tags that are a word of a longer tag and are rarely used without it.

    Return the columns `tag` and `phrase`, the label of the most used such longer tag.
    """
    count = pl.col("photographer_count")
    words = pl.col("label").str.extract_all(WORD_PATTERN.pattern)
    pairs = (
        tags.select(key=words, phrase="label", phrase_tag="tag", phrase_total_count=count)
        .explode("key")
        .with_columns(normalize_column(pl.col("key")))
        .join(tags.select("key", "tag"), on="key")
        .filter(pl.col("tag") != pl.col("phrase_tag"), ~pl.col("key").is_in(LEXICON_WORDS))
    )
    tag_counts = scores.select("landmark_rank", "tag", count)
    phrase_counts = scores.select("landmark_rank", phrase_tag="tag", phrase_count=count)
    return (
        pairs.join(tag_counts, on="tag")
        .join(phrase_counts, on=["landmark_rank", "phrase_tag"], how="left")
        .group_by("tag", "phrase", "phrase_total_count")
        .agg(cooccurrence=count.filter(pl.col("phrase_count") >= count / 2).sum() / count.sum())
        .filter(pl.col("cooccurrence") >= config.min_fragment_cooccurrence)
        .sort("phrase_total_count", "phrase", descending=True)
        .unique("tag", keep="first")
        .select("tag", "phrase")
    )
