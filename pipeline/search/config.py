"""Tunable parameters of search. They apply per request and do not affect a build."""

from dataclasses import dataclass


@dataclass(frozen=True)
class SearchConfig:
    """The factors of a result's score, which is its match quality times its prior.

    A quality is 1 for an exact match. The prior is a power of a weight in photographers.
    """

    prefix_quality: float = 0.4
    """The limit for a prefix. It falls to half of this as the matched share of the word shrinks."""
    typo_quality: float = 0.15
    """For one insertion, deletion, substitution or transposition."""
    word_quality: float = 0.7
    """The limit for words in any order. It falls to half of this as fewer of the name's match."""
    type_quality: float = 0.5
    """For a word that states the type of a sight and is not in its name."""
    alias_quality: float = 0.5
    """For any name of a result other than its displayed one."""
    tag_quality: float = 0.3
    """For a tag, which often repeats the name of a sight."""
    area_quality: float = 0.6
    """For a destination, if the whole query names its region or country."""
    qualifier_quality: float = 0.9
    """For words that name the destination, region or country of a result."""
    region_code_quality: float = 0.5
    """For a qualifier that abbreviates a region, as "TX" does."""
    prior_exponent: float = 0.3
    destination_weight: float = 30
    """Factor of the photographers of a destination. That of a sight is 1."""
    covered_town_weight: float = 30
    """Added to the weight of a town that is inside a guide."""
    inhabitants_per_photographer: float = 10_000
    """Converts the population of a town to a weight."""
    town_alias_weight: float = 0.15
    """Factor of that weight for an alias, many of which are historical or transliterations."""
    min_relative_score: float = 0.04
    """Results below this share of the best score are dropped."""
    max_tag_share: float = 0.25
    """Tags retrieved by prefix, per requested result."""
    max_inexact_town_share: float = 0.4
    """Towns retrieved by prefix, and as many by typo, per requested result."""
    min_town_typo_length: int = 4
    """A shorter query is one typo from dozens of towns, so it is corrected only to a guide."""
    candidates_per_result: int = 2
    """The overfetch factor, because the index is ordered by weight and not by score."""
