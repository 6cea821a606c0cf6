"""Tunable parameters of destination and landmark similarity."""

from dataclasses import dataclass


@dataclass(frozen=True)
class SamplingConfig:
    """The Random dataset of Eynard et al., which systems B to D use."""

    day_count: int = 300
    """Days sampled per destination."""
    photos_per_day: int = 10
    """Photos sampled per day."""
    seed: int = 0
    """Seed of the random number generator."""


@dataclass(frozen=True)
class ConceptMatchingConfig:
    """The mapping from tags to concepts."""

    toponym_radius_m: float = 60_000
    """Within this distance of a town such as Bath, its name is a toponym and not a concept."""
    min_town_population: int = 20_000
    """Smaller towns are ignored, because almost any word is the name of some village."""
    min_affix_length: int = 5
    """Shortest prefix or suffix of a compound tag that can match. Excludes free|dom."""
    min_remainder_length: int = 4
    """Characters that must remain besides that prefix or suffix. Excludes market|ing."""


@dataclass(frozen=True)
class ProfileConfig:
    """The tag counts kept in a destination's profile."""

    top_tag_count: int = 100
    """Size of the Top100 dataset, which system A uses."""
    blacklist_substrings: bool = False
    """Whether systems A to D also drop the tags that contain a blacklisted tag, as in the paper."""
    max_unlisted_tags: int = 300
    """Tags outside the concept lexicon that are kept for system E."""
    max_title_count: int = 30_000
    """Distinct titles that system E reads. A destination with more has a systematic sample."""
    max_compound_tags: int = 1000
    """Most-used tags that are searched for partial mentions. Rarer ones barely change a count."""
    partial_mention_ratio: int = 3
    """Cap on a concept's photographer count, per photographer with an exact mention."""


@dataclass(frozen=True)
class ConceptWeightingConfig:
    """System E."""

    min_photographers: int = 5
    """Photographers with any concept that a destination needs. Fewer reflect personal habits."""
    count_discount: float = 0.75
    """Subtracted from each photographer count, to down-weight tags of one photographer."""
    regional_radius_m: float = 500_000
    """Extent of a regional tag such as "Dolomites" or "Baltic"."""
    min_regional_share: float = 0.5
    """Share of a tag's uses elsewhere that must be nearby for the tag to be regional."""
    hub_neighbor_count: int = 5
    """Nearest neighbors whose cosines sum to a destination's hubness."""
    hub_sample_size: int = 1000
    """Evenly spaced destinations among which those neighbors are found. Keeps the time linear."""
    candidate_count: int = 20
    """Nearest neighbors retrieved before the thresholds below are applied."""
    min_reason_photographers: int = 3
    """Photographers that a concept needs in a destination to be a reason for going there."""
    min_reason_share: float = 0.12
    """A reason's photographers, as a share of those of the destination's top major concept."""
    min_score: float = 0.2
    """Lowest score of a listed pair."""
    min_reason_cosine: float = 0.06
    """Lowest contribution of a listed pair's reasons to its cosine."""
    min_single_family_cosine: float = 0.12
    """The same if the reasons are all of one family, as castle and fortress are."""
    min_city_population: int = 500_000
    """A destination this populous needs reasons of two families."""


@dataclass(frozen=True)
class LandmarkConceptConfig:
    """Landmarks' concept vectors."""

    max_concepts: int = 10
    """Concepts kept per landmark."""
    partial_mention_weight: float = 0.5
    """Factor for a word within a tag, which often refers to an adjacent landmark."""
    place_type_weight: float = 3
    """Factor for the concept that the landmark's own name denotes."""
    pseudocount: float = 3
    """Added to a landmark's total count, so that little evidence gives a short vector."""


@dataclass(frozen=True)
class ConceptIndexConfig:
    """The inverted indexes of concepts."""

    minor_concept_weight: float = 0.5
    """Factor for minor concepts, such as a church's clock."""
    indexed_landmark_count: int = 40
    """Top-ranked landmarks per destination that enter the index."""
    max_postings: int = 250
    """Landmarks, and destinations, indexed per concept. Bounds the cost of a query."""


@dataclass(frozen=True)
class SimilarityConfig:
    """All parameters that apply at build time."""

    sampling: SamplingConfig = SamplingConfig()
    concept_matching: ConceptMatchingConfig = ConceptMatchingConfig()
    profile: ProfileConfig = ProfileConfig()
    landmark_concepts: LandmarkConceptConfig = LandmarkConceptConfig()


@dataclass(frozen=True)
class SimilarityQueryConfig:
    """Parameters that apply per request and do not affect a build."""

    concept_weighting: ConceptWeightingConfig = ConceptWeightingConfig()
    concept_index: ConceptIndexConfig = ConceptIndexConfig()
    distinctive_weight_ratio: float = 3
    """A distinctive tag weighs over this many times its weight in the other destination."""
    min_distinctive_share: float = 0.2
    """A distinctive tag has at least this share of its destination's largest public weight."""
    max_minor_concept_share: float = 0.5
    """A match is rejected if minor concepts contribute this share of its score or more."""
    retrieved_landmark_count: int = 100
    """Landmarks retrieved from the index, including up to 40 in the query's own destination."""
    rescored_landmark_count: int = 60
    """Retrieved landmarks in other destinations that are scored exactly."""
    min_landmark_score: float = 0.35
    """Lowest dot product of two similar landmarks. The maximum is 1."""
    min_destination_score: float = 0.15
    """Lowest cosine between a visitor's concept weights and a recommended destination."""
    related_tag_landmark_count: int = 25
    """Landmarks, those with most uses of a tag, at which its co-occurring tags are counted."""
    min_cooccurrence_count: int = 5
    """Photographers that a related tag needs over those landmarks."""
    related_tag_oversampling: int = 4
    """Co-occurring tags retrieved per requested result, since some are filtered out."""
