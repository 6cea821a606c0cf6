"""Tunable values of the naming stage.

At a landmark, a term's *support* is the share of the landmark's photographers who use it. Its
*concentration* is the landmark's share of the term's photographers over all landmarks. Its
*dominance* is its photographer count relative to that at the landmark where it is highest.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class FormFactors:
    """Multipliers of a phrase's score for the properties of its form."""

    has_place_type: float = 3.0
    """It states its place type: "Place Bellecour" beats "Bellecour" with a ninth of the count."""
    multiword: float = 1.5
    """It has no place type but several words: "Goldener Reiter" beats "Reiter"."""
    no_proper_word: float = 0.7
    """All its words are in the lexicon: "Red Fort"."""
    type_only: float = 0.25
    """It is only a place type: "Zoo"."""
    never_standalone: float = 0.4
    """It occurs almost only inside longer titles."""
    non_latin_script: float = 0.3
    """Most readers of an English guide cannot read its script."""
    tag_only: float = 0.3
    """It occurs only as a tag, at a landmark whose photographers share some title."""
    extends_destination: float = 2.0
    """It extends the destination's name: "Neuschwanstein Castle" for "Neuschwanstein"."""


@dataclass(frozen=True)
class PhraseScoringConfig:
    """Which terms can be names, and how they are scored."""

    factors: FormFactors = FormFactors()
    max_titles_per_visit: int = 4
    """Titles read per photographer and landmark. Further ones repeat the album's words."""
    max_phrases_per_landmark: int = 40
    """Terms scored per landmark, by descending weight."""
    concentration_exponent: float = 0.4
    """Weight = photographers × concentration to this power. Famous names occur everywhere."""
    support_factor: float = 0.45
    """A name's most used word needs this × √(the landmark's photographers): 5 of 100."""
    min_local_dominance: float = 0.5
    """The dominance at which a term counts as local to a landmark."""
    # Evidence thresholds. Rules combine them: a phrase with no place type needs more evidence.
    low_count: int = 3
    """Photographers that are weak evidence."""
    high_count: int = 10
    """Photographers that are strong evidence."""
    low_support: float = 0.1
    """Support that is weak evidence."""
    high_support: float = 0.25
    """Support that is strong evidence."""
    dominant_share: float = 0.7
    """Support or concentration at which a term characterizes the entire landmark."""
    min_specific_concentration: float = 0.3
    """The concentration at which a term denotes one landmark, not an area."""
    min_exclusive_concentration: float = 0.5
    """The concentration at which few photographers suffice for unlisted words."""
    min_peak_concentration: float = 0.12
    """The concentration that an untyped name needs at its top landmark. A river has less."""
    min_fixed_phrase_count: int = 5
    """Photographers whose whole title makes any wording a name: "Tunnel View"."""
    min_fixed_phrase_support: float = 0.4
    """The share of the landmark's photographers that they must be."""
    min_standalone_share: float = 0.2
    """The share of a phrase's title uses below which `never_standalone` applies."""
    min_unspaced_name_length: int = 3
    """Characters from which a Chinese or Japanese name needs no tag or standalone use."""
    max_village_population: int = 5_000
    """Below this population, a destination's name can name its main landmark."""
    max_small_town_population: int = 50_000
    """Below this population it can too, if the landmark has `dominant_share` of its uses."""


@dataclass(frozen=True)
class PhotographerNameConfig:
    """Which scored phrase names which landmark, and in which language."""

    min_relative_score: float = 0.2
    """The score that a phrase needs, relative to the best phrase at its landmark."""
    min_fallback_dominance: float = 0.25
    """The dominance at which a landmark may take a full name that no other landmark took."""
    min_independent_count: int = 8
    """Photographers needed for a second name, or for a shorter name to be a distinct one."""
    min_second_score: float = 0.4
    """The score that a second name needs, relative to the first: "Royal Palace, Dam Square"."""
    min_second_support: float = 0.15
    """The support that a second name needs."""
    max_compound_length: int = 48
    """Characters in a name that joins two names."""
    min_english_ratio: float = 0.4
    """The photographers that an English name needs to be shown first, relative to the local one."""
    min_translation_ratio: float = 0.1
    """The photographers that any translation needs, relative to the best phrase."""
    min_synonym_support: float = 0.3
    """The support at which two dissimilar names of one place type are translations."""
    min_cognate_similarity: float = 0.65
    """The string similarity of cognates: Brandenburg, Brandenburger."""


@dataclass(frozen=True)
class NameLocationConfig:
    """When a pin moves from its cluster's peak to where photographers use its name."""

    radius_m: float = 80.0
    """The radius of the disc in which the photographers who use the name are counted."""
    min_count_ratio: float = 1.5
    """The photographers that a disc needs, relative to the disc around the peak. It also needs
    `MIN_PHOTOGRAPHERS_PUBLIC` more than that disc."""
    max_distance_m: float = 500.0
    """Photos that are farther from the peak are ignored."""
    max_candidates: int = 200
    """Disc centres tested per name."""


@dataclass(frozen=True)
class ArticleMatchingConfig:
    """How Wikipedia articles are matched to landmarks."""

    max_distance_m: float = 300.0
    """An article has its subject's coordinates, and a landmark has its photographers'."""
    max_unnamed_distance_m: float = 40.0
    """Within this distance, an unnamed landmark matches any article with a place type."""
    max_generic_distance_m: float = 100.0
    """Within this distance, "Lyon Cathedral" matches any cathedral."""
    min_frequent_word_titles: int = 3
    """Article titles that make a word uninformative, such as the town's name."""
    min_overlap: float = 0.55
    """The share of a title's words that must match: "Bellecour station" is not "Bellecour"."""
    distance_penalty: float = 0.3
    """The overlap subtracted at `max_distance_m`, in proportion to distance."""
    max_tag_weight: float = 0.9
    """The weight of the words of the most used tag. The words of the name weigh 1."""
    min_strong_support: float = 0.3
    """The support below which an article's title replaces the photographers' name."""


@dataclass(frozen=True)
class LocalityConfig:
    """Which district or village of the gazetteer locates a landmark."""

    max_distance_m: float = 5000.0
    """Without a locality within this distance, the reference is the destination's centre."""
    radius_m: float = 800.0
    """Within this distance of a locality, a name omits the distance."""
    min_population: int = 500
    """The population assumed for a smaller locality, and for the centre."""
    population_exponent: float = 0.2
    """The locality minimizes distance / population to this power, which favours known ones."""
    min_town_population: int = 5_000
    """Below this population, the destination is a locality too: "2 km east of Oingt"."""
    min_metropolis_population: int = 1_000_000
    """From this population, any locality is a better reference than the centre."""


@dataclass(frozen=True)
class PositionConfig:
    """How unnamed landmarks are described relative to named ones."""

    localities: LocalityConfig = LocalityConfig()
    min_reference_support: float = 0.2
    """The share of photographers who must name another landmark for a view or side of it."""
    min_noun_support: float = 0.25
    """The support that a theme needs for its noun to start the name."""
    max_side_distance_m: float = 120.0
    """Within this distance, a landmark is a side of a building and not a view of it."""
    max_area_side_distance_m: float = 1000.0
    """The same for an area: the width of a large park."""
    max_view_distance_m: float = 3000.0
    """The longest view of a building."""
    max_near_distance_m: float = 300.0
    """Within this distance, a name omits the distance."""
    max_reference_distance_m: float = 1500.0
    """Beyond this distance, a locality or the centre is the reference if it is closer."""
    rank_offset: int = 10
    """The reference minimizes distance × (its index among named landmarks + this)^exponent."""
    rank_exponent: float = 0.25
    """That exponent. Higher values prefer a better known reference that is farther away."""
    max_references: int = 2000
    """Named landmarks considered as references, in rank order."""


@dataclass(frozen=True)
class ThemeConfig:
    """How themes are assigned to landmarks."""

    max_themes: int = 3
    """Themes per landmark."""
    min_support: float = 0.09
    """The support that a theme's keywords need."""
    min_lift: float = 1.5
    """The support that they need relative to their support at all other landmarks."""
    sufficient_support: float = 0.4
    """The support at which `min_lift` is waived."""
    min_relative_count: float = 0.3
    """The photographers that a theme needs, relative to the landmark's strongest theme."""
    min_explained_share: float = 0.3
    """The share of a theme's photographers who must name a building elsewhere to explain it."""


@dataclass(frozen=True)
class DistrictNameConfig:
    """Which term names a district."""

    min_landmarks: int = 3
    """Landmarks of the district at which the term must occur."""
    min_coverage: float = 0.2
    """The share of the district's landmarks at which it must occur."""
    min_support: float = 0.06
    """The share of the district's photographers who must use it."""
    min_concentration: float = 0.3
    """The district's share of the term's photographers."""
    max_landmark_share: float = 0.6
    """The share of its uses at one landmark above which it names that landmark."""
    min_reference_count: int = 8
    """Photographers who must use a landmark's name for "Around <name>"."""


@dataclass(frozen=True)
class NamingConfig:
    """All settings of the naming stage."""

    scoring: PhraseScoringConfig = PhraseScoringConfig()
    photographers: PhotographerNameConfig = PhotographerNameConfig()
    locations: NameLocationConfig = NameLocationConfig()
    articles: ArticleMatchingConfig = ArticleMatchingConfig()
    positions: PositionConfig = PositionConfig()
    themes: ThemeConfig = ThemeConfig()
    districts: DistrictNameConfig = DistrictNameConfig()
    max_alternatives_per_source: int = 5
    """Candidate names kept for curators, from the photographers and from the catalog each."""
